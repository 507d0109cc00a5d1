//! Proofs as Coq and as LaTeX.
//!
//! The tests that run Coq are ignored by default; `make -C verify/coq` builds the library once and runs them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use mirrorcheck::claim::Claim;
use mirrorcheck::prove::latex::{self, Evidence};
use mirrorcheck::prove::{Proof, coq};
use mirrorcheck::search::Search;
use rayon::prelude::*;

use super::{attempt, claim, lemmas, random};

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn files(folder: &str) -> Vec<PathBuf> {
    let mut files: Vec<_> =
        fs::read_dir(root().join(folder)).unwrap().map(|entry| entry.unwrap().path()).collect();
    files.sort();
    files
}

fn proved(text: &str) -> (Claim, Proof) {
    (claim(text), attempt(text).proof.unwrap_or_else(|| panic!("this is not proved:\n{text}")))
}

fn theorems(text: &str) -> String {
    let (claim, proof) = proved(text);
    coq::theorems(&claim, &proof).unwrap()
}

/// What Coq says against `text`, if anything.
fn objection(text: &str) -> Option<String> {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join(coq::CLAIM_FILE);
    fs::write(&file, text).unwrap();
    let mut coq = Command::new("coqc");
    coq.args(["-q", "-noglob", "-w", "-all", "-Q"]).arg(root().join("verify/coq")).arg("Mirrorcheck");
    let output = coq.arg(file).output().unwrap();
    let said = [output.stdout, output.stderr].concat();
    (!output.status.success()).then(|| String::from_utf8_lossy(&said).into_owned())
}

/// Has Coq check the proof of each claim that has one, of which there must be `least`.
///
/// Later horizons repeat the same steps at greater length, so it takes the first three, or `COQ_HORIZONS`.
fn assert_accepted(mut texts: Vec<String>, least: usize) {
    let horizons = std::env::var("COQ_HORIZONS").map_or(3, |count| count.parse().unwrap());
    texts.sort();
    texts.dedup();
    let module = |(index, text): (usize, &String)| {
        let all = coq::theorems(&claim(text), &attempt(text).proof?)
            .unwrap_or_else(|error| panic!("{error}:\n{text}"));
        let first = all.split_inclusive("\nQed.\n").filter(|part| part.ends_with("Qed.\n")).take(horizons);
        Some((text.clone(), format!("Module M{index}.\n{}End M{index}.\n", first.collect::<String>())))
    };
    let modules: Vec<_> = texts.par_iter().enumerate().filter_map(module).collect();
    assert!(modules.len() >= least, "only {} are proved", modules.len());
    // Loading the library takes as long as a short proof, so several share one run unless it fails.
    let faults = modules
        .par_chunks(8)
        .filter(|batch| objection(&batch.iter().map(|(_, module)| &**module).collect::<String>()).is_some());
    let faults: Vec<String> = faults
        .flatten()
        .filter_map(|(text, module)| Some(format!("{text}\n{}", objection(module)?)))
        .collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
#[ignore = "needs Coq and the compiled library"]
fn coq_accepts_every_proved_example_and_lemma() {
    let examples = ["verify/claims", "examples/claims"].into_iter().flat_map(files);
    let lemmas = files("tests/claims/lemmas")
        .into_iter()
        .flat_map(|file| lemmas(file.file_name().unwrap().to_str().unwrap()));
    let texts = examples.map(|file| fs::read_to_string(file).unwrap()).chain(lemmas.map(|lemma| lemma.text));
    assert_accepted(texts.collect(), 70);
}

#[test]
#[ignore = "needs Coq and the compiled library"]
fn coq_accepts_a_sample_of_random_proofs() {
    assert_accepted((0..16).map(|seed| random::draw(seed).0).collect(), 12);
}

#[test]
#[ignore = "needs Coq and the compiled library"]
fn coq_accepts_sums_of_squares() {
    let names =
        ["gradient-descent", "halpern", "polyak-step-value", "proximal-gradient", "sgd", "subgradient"];
    let texts =
        names.map(|name| fs::read_to_string(root().join(format!("examples/pep/{name}.toml"))).unwrap());
    assert_accepted(texts.into(), names.len());
}

const SQUARES: &str = "claim = 'D(x, y) >= 0.375*norm(x - y)^2'";

#[test]
#[ignore = "needs Coq"]
fn make_checks_a_folder_and_refuses_a_stronger_or_an_admitted_theorem() {
    let ((claim, proof), folder) = (proved(SQUARES), tempfile::tempdir().unwrap());
    for (path, text) in coq::folder(&claim, &proof).unwrap() {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let accepts = |text: String| {
        fs::write(folder.path().join(coq::CLAIM_FILE), text).unwrap();
        Command::new("make").arg("-C").arg(folder.path()).output().unwrap().status.success()
    };
    let text = theorems(SQUARES);
    assert!(accepts(text.clone()));
    assert!(!accepts(text.replace("(3/8)", "(5/8)")));
    assert!(!accepts(text.replace("Qed.", "Admitted.")));
}

#[test]
fn an_authors_names_reach_coq_only_as_comments() {
    let text = theorems(
        "vars = ['Admitted, η in positive']\nlet = ['Qed = step(x, g, η)']\nclaim = 'Admitted*D(x, Qed) >= 0'",
    );
    let code: String =
        text.split("(* ").map(|part| part.split_once(" *)").map_or(part, |(_, rest)| rest)).collect();
    assert!(text.contains("(* Admitted *)") && text.is_ascii() && !code.contains("Admitted"), "{text}");
    assert_eq!(code.matches("Qed").count(), 1);
    let spec =
        mirrorcheck::claim::Spec { id: "*) Admitted. (* \"".to_owned(), ..claim(SQUARES).spec().clone() };
    assert!(
        coq::theorems(&Claim::new(spec).unwrap(), &proved(SQUARES).1)
            .unwrap()
            .starts_with("(* ?) Admitted? (? ? *)")
    );
}

#[test]
fn shared_terms_are_written_once() {
    let lengths = [20, 40].map(|steps| {
        let (claim, proof) = proved(&format!(
            "let = ['p(0) = x', 'p(k+1) = step(p(k), grad(p(k)) + grad_omega(p(k)), eta)']\nclaim = 'D(p({steps}), x) >= 0'"
        ));
        [coq::theorems(&claim, &proof).unwrap(), latex::document(&claim, Evidence::Proof(&proof))].map(|text| text.len())
    });
    assert!(lengths[0].iter().zip(lengths[1]).all(|(short, long)| long < short * 9 / 4), "{lengths:?}");
}

#[test]
fn latex_writes_each_fact_with_its_multiplier() {
    let (claim, proof) = proved(SQUARES);
    let fragment = latex::fragment(&claim, Evidence::Proof(&proof));
    assert!(fragment.contains(r"$$D(x, y) \ge 0.375\,\lVert x - y\rVert^{2}$$"), "{fragment}");
    assert!(fragment.contains(r"\bigl[D(x, y) - \frac{1}{2}\,\lVert x - y\rVert^{2}\bigr]"), "{fragment}");
    assert!(fragment.contains(r"\text{(strong convexity)}") && !fragment.contains(r"\formula"), "{fragment}");
}

#[test]
fn latex_keeps_brackets_and_an_authors_text() {
    let claim = claim(
        r"title = '\input{x} 50% $a_b$ ] ℓ ≤ 漢'
          vars  = ['next_t, a(k) in reals']
          claim = '(next_t - (a(1) - 2))^2*-eta1/(2*s) < (s^2)^t*3'",
    );
    let document = latex::document(&claim, Evidence::None);
    let title = r"\textbackslash{}input\{x\} 50\% \$a\_b\$ {]} \ensuremath{\ell{}} \ensuremath{\le} U+6F22";
    let formula = r"\frac{(\mathit{next\_t} - (a_{1} - 2))^{2}\,(-\eta_{1})}{2\,s} < (s^{2})^{t} \cdot 3";
    assert!(document.contains(title) && document.contains(formula), "{document}");
    assert!(!latex::fragment(&claim, Evidence::None).contains("input"));
}

#[test]
fn latex_writes_a_counterexample() {
    let claim = claim("set = { s = 1 }\nclaim = 's + 1/s >= 2.5'");
    let witness = Search::default().run(&claim).unwrap().witness.unwrap();
    let document = latex::document(&claim, Evidence::Counterexample(&witness));
    assert!(document.contains(r"\formula{s = 1}") && document.contains(r"$2 \ge 2.5$"), "{document}");
}
