//! The tie between the claim files and the Coq proofs.
//!
//! The tests that run Coq are ignored by default; `make -C verify/coq` builds the proofs and runs them.

mod binary;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use mirrorcheck::claim::{Claim, Expectation, Spec};
use mirrorcheck::ledger::{self, ENTRIES, proof};
use serde_json::Value;

fn coq_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("verify/coq")
}

fn proved_claims() -> Vec<Spec> {
    let claims = ENTRIES.iter().filter_map(|entry| ledger::claim(entry.id()).ok());
    claims.map(|claim| claim.spec().clone()).filter(|spec| spec.proof.is_some()).collect()
}

/// The Coq theorem of a shipped claim after an edit.
fn edited(id: &str, edit: impl FnOnce(&mut Spec)) -> Result<String, proof::Untranslatable> {
    let mut spec = ledger::claim(id).unwrap().spec().clone();
    edit(&mut spec);
    proof::theorem(&Claim::new(spec).unwrap())
}

#[test]
fn the_coq_statements_are_those_of_the_claim_files() {
    let (path, generated) = (coq_folder().join("Ledger/Statements.v"), proof::statements().unwrap());
    if std::env::var_os("UPDATE_STATEMENTS").is_some() {
        fs::write(&path, &generated).unwrap();
    }
    let committed = fs::read_to_string(&path).unwrap();
    let difference = generated.lines().zip(committed.lines()).find(|(new, old)| new != old);
    assert!(
        generated == committed,
        "a claim and its Coq statement differ, first at {difference:#?}\n\
         run `UPDATE_STATEMENTS=1 cargo test --test proofs`, then `make -C verify/coq`"
    );
}

#[test]
fn brackets_vectors_and_noise_keep_their_meaning() {
    for (text, expected) in [
        ("s - (t - 1) > -s^2/(t*0.1)", "- (s0 ^ 2) / (s1 * (1/10)) < s0 - (s1 - 1)."),
        ("max(g, 0) >= s*h[1]", "(forall i, (i < dim)%nat -> s1 * g2 1%nat <= Rmax (g0 i) 0)."),
        (
            "E(norm(noise)) <= norm(noise)",
            "forall w : nat,\n  E space (fun w => norm (w0 w)) <= norm (w0 w).",
        ),
        ("twice(y) == d", "D x0 x0 + D x0 x0 = INR dim."),
        ("s^(t - 1) > log(1 - s)", "0 < 1 - s0 ->\n  ln (1 - s0) < power s0 (s1 - 1)."),
        ("E(i ~ x, g[i]) <= mu", "average dim x0 (fun j0 => dot dim g1 (basis (INR j0))) <= mu."),
    ] {
        let theorem = edited("three-point", |spec| {
            spec.bindings = vec!["twice(x) = D(x, y) + D(x, x)".to_owned()];
            spec.claim = text.to_owned();
        });
        assert!(theorem.as_ref().unwrap().contains(expected), "{theorem:?}");
    }
}

#[test]
fn what_has_no_translation_is_refused_by_name() {
    let refusal = |edit: fn(&mut Spec)| edited("lemma-1a", edit).unwrap_err().to_string();
    assert!(refusal(|spec| spec.vars.push("N in 1..2".into())).contains("horizons"));
    assert!(refusal(|spec| spec.set.set_f64s("centre", &[1.0]).unwrap()).contains("`centre`"));
    assert!(refusal(|spec| spec.proof = Some("I. Admitted".into())).contains("`I. Admitted`"));
    assert!(refusal(|spec| spec.expect = Expectation::Refuted).contains("more than one setting"));
    let on_the_orthant =
        |spec: &mut Spec| (spec.geometry, spec.domain) = (vec!["burg".into()], vec!["orthant".into()]);
    assert!(refusal(on_the_orthant).contains("`burg orthant`"));
}

/// The row that a short `mirrorcheck check --json` prints.
fn row(arguments: &[&str]) -> Value {
    let arguments = shlex::try_join(arguments.iter().copied()).unwrap();
    let (_, out, error) =
        binary::mirrorcheck(&format!("check --json --effort 0.05 {arguments}"), Stdio::null());
    serde_json::from_str(&out).unwrap_or_else(|_| panic!("{out}{error}"))
}

#[test]
fn a_shipped_claim_shows_its_proof_and_the_settings_that_it_covers() {
    assert!(proved_claims().len() >= 12);
    let lemma = row(&["lemma-1a"]);
    assert_eq!(lemma["proof"], "lemma_1a");
    assert_eq!(lemma["proved_in"], lemma["survived_in"]);
    assert_eq!(row(&["erratum-entropy-divergence"])["proof"], "erratum_entropy_divergence");
}

#[test]
fn no_proof_is_shown_where_coq_checks_something_else() {
    let folder = tempfile::tempdir().unwrap();
    let copy = folder.path().join("lemma-1a.toml");
    fs::copy(coq_folder().join("../claims/lemma-1a.toml"), &copy).unwrap();
    for arguments in [
        &[copy.to_str().unwrap()][..],
        &["three-point", "--geometry", "entropy", "--domain", "orthant"],
        &["three-point", "--geometry", "burg", "--domain", "orthant"],
        &["lemma-1b", "--set", "A=[[3]]"],
        &["lipschitz-criterion", "--objective", "hinged"],
        &["smooth-entropy", "--dim", "1"],
    ] {
        assert_eq!(row(arguments)["proof"], Value::Null, "{arguments:?}");
    }
}

/// Those of the texts whose theorems Coq accepts. All must be well formed, and share one run.
fn accepted(texts: &[String]) -> Vec<&String> {
    let attempts = texts.iter().enumerate().map(|(index, text)| {
        let otherwise = format!("] then idtac else idtac \"rejected {index}.\". Abort.");
        text.replace("Proof. ", "Proof. tryif solve [").replace(". Qed.", &otherwise)
    });
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("Edited.v");
    fs::write(&file, [proof::PREAMBLE.to_owned()].into_iter().chain(attempts).collect::<String>()).unwrap();
    let mut coq = Command::new("coqc");
    let output = coq.args(["-q", "-Q"]).arg(coq_folder()).arg("Mirrorcheck").arg(&file).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let said = String::from_utf8_lossy(&output.stdout);
    (0..texts.len())
        .filter(|index| !said.contains(&format!("rejected {index}.")))
        .map(|index| &texts[index])
        .collect()
}

/// `text` with each of its numbers in turn raised by one.
fn with_one_constant_changed(text: &str) -> Vec<String> {
    let starts_number = |&(start, _): &(usize, &str)| {
        !text[..start].ends_with(|c: char| c.is_alphanumeric() || "[.".contains(c))
    };
    let changed = |(start, digit): (usize, &str)| {
        format!("{}{}{}", &text[..start], digit.parse::<u8>().unwrap() + 1, &text[start + 1..])
    };
    text.match_indices(|c: char| c.is_ascii_digit()).filter(starts_number).map(changed).collect()
}

#[test]
#[ignore = "needs Coq and the compiled proofs"]
fn changing_any_constant_breaks_the_coq_build() {
    let mut edits = Vec::new();
    for spec in proved_claims() {
        let variants = with_one_constant_changed(&spec.claim);
        edits.extend(variants.into_iter().map(|claim| Spec { claim, ..spec.clone() }));
    }
    assert!(edits.len() >= 20);
    let theorems: Vec<_> =
        edits.into_iter().map(|spec| proof::theorem(&Claim::new(spec).unwrap()).unwrap()).collect();
    assert_eq!(accepted(&theorems), [""; 0]);
}

#[test]
#[ignore = "needs Coq and the compiled proofs"]
fn so_does_changing_a_constant_of_a_row_in_rust() {
    let statements = proof::statements().unwrap();
    let rows: Vec<String> =
        statements.split("Theorem row_").skip(1).map(|row| format!("Theorem row_{row}")).collect();
    let constants = [
        "6 * ell",
        "9 * sqrt",
        "(5 * ell",
        "(15/2)",
        "10 * ell",
        "3 * kappa",
        "6 * ln",
        "2 * gamma",
        "(3/2)",
        "48",
        "1296",
    ];
    let mut edits = Vec::new();
    for constant in constants {
        let changed = &with_one_constant_changed(constant)[0];
        let before = edits.len();
        edits.extend(
            rows.iter().filter(|row| row.contains(constant)).map(|row| row.replace(constant, changed)),
        );
        assert!(edits.len() > before, "no row has {constant}");
    }
    assert_eq!(accepted(&[edits, rows.clone()].concat()), Vec::from_iter(&rows));
}

#[test]
#[ignore = "needs Coq and the compiled proofs"]
fn changing_any_other_key_breaks_the_coq_build() {
    type Edit = fn(&mut Spec);
    let edits: [(&str, Edit); 8] = [
        ("lemma-1a", |spec| spec.bindings[0] = spec.bindings[0].replace("1/rho", "2/rho")),
        ("lemma-1a", |spec| spec.proof = Some("three_point".into())),
        ("descent", |spec| spec.assume.clear()),
        ("lipschitz-criterion", |spec| spec.objective = Default::default()),
        ("remark", |spec| spec.domain.push("box:0:1".into())),
        ("lemma-1b", |spec| spec.reg = vec!["l1:2".into()]),
        ("lemma-1b", |spec| spec.set.set_f64s("b", &[1.0]).unwrap()),
        ("erratum-lemma-1b", |spec| spec.expect = Expectation::NotRefuted),
    ];
    let mut theorems = vec![edited("lemma-1b", |_| {}).unwrap()];
    theorems.extend(edits.map(|(id, edit)| edited(id, edit).unwrap()));
    assert_eq!(accepted(&theorems), [&theorems[0]]);
}
