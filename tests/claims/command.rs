//! `mirrorcheck check`.

use std::process::Stdio;

use serde_json::{Value as Json, json};

fn check(arguments: &str) -> (i32, String, String) {
    crate::binary::mirrorcheck(&format!("check --effort 0.01 {arguments}"), Stdio::null())
}

fn rows(arguments: &str) -> Vec<Json> {
    check(&format!("{arguments} --json")).1.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn the_exit_status_gives_the_verdict() {
    for (arguments, status) in [
        ("--claim '-s <= 0'", 0),
        ("erratum-lemma-1b", 0),
        ("--claim 's <= 1'", 1),
        ("--claim 's <= 1' --assume 's < 0'", 3),
        ("--claim 's <= 1' --assume '-s >= -1'", 0),
        ("--claim 's <= 0.1' --set s=0.1", 0),
        ("--claim 's < 1/3' --set s=1/3", 1),
        ("--claim 'twice(s) > s' --let 'twice(u) = 2*u'", 0),
        ("--claim 'grad(x) == grad(y)' --objective linear", 0),
        ("--claim 'grad(x) == grad(y)' --set b=[1,2]", 0),
        ("--claim 'grad(x) == grad(y)'", 1),
        ("--claim 'norm(grad(x) - grad(y)) <= 2*norm(x - y)' --geometry euclidean --set ell=2", 0),
        ("--claim 'sum(abs(g)) <= 2*norm(g)' --geometry euclidean --dim 4", 0),
        ("--claim 'sum(abs(g)) <= 2*norm(g)' --geometry euclidean --dim 300", 1),
        ("--claim 'exp(log(s)) >= s + 1e-1000' --set s=2", 1),
    ] {
        assert_eq!(check(arguments).0, status, "{arguments}");
    }
}

#[test]
fn bad_input_is_named() {
    for (arguments, complaint) in [
        ("lema-1a", "did you mean `lemma-1a`?"),
        ("missing.toml", "cannot read missing.toml"),
        ("--claim 'D(x,y) >= nrm(x)'", "did you mean `norm`?"),
        ("--claim 'x >= 0' --geometry entropy --domain ball:1", "supported combinations"),
        ("--claim 'x >= 0' --geometry entropy --set x=[2,3]", "outside the domain"),
        ("--claim 'x >= 0' --set x=[1,2] --dim 3", "dimension 2"),
        ("--claim 'x >= 0' --dim 99999999999", "limit"),
        ("--claim 'x >= 0' --set x=[1/3]", "needs quotes"),
        ("--claim 'ell > 0' --set A=[[2]] --set ell=1", "cannot be certified"),
        ("remark --geometry entropy", "does not apply"),
        ("--assume 's > 0'", "need --claim"),
    ] {
        let (status, out, error) = check(arguments);
        assert!(status == 2 && out.is_empty() && error.contains(complaint), "{arguments}: {error}");
    }
}

#[test]
fn a_refutation_can_be_replayed() {
    let arguments =
        "--geometry entropy --let 'm = bgm(x,rho)' --assume 'rho <= ell' --claim 'bfbe(x,rho) >= m'";
    let (row, text) = (rows(arguments).remove(0), check(arguments).1);
    assert_eq!(row["setting"], json!({"geometry": "entropy", "domain": "simplex", "reg": "none", "dim": 2}));
    assert_eq!(
        (&row["id"], &row["verdict"], &row["proof"]),
        (&json!("claim"), &json!("refuted"), &Json::Null)
    );
    let replay = text.lines().find_map(|line| line.trim().strip_prefix("mirrorcheck check")).unwrap();
    let again = rows(replay).remove(0);
    assert_eq!((&again["witness"], &again["held"]), (&row["witness"], &json!(0)));
}

#[test]
fn a_file_has_the_verdict_that_it_expects_and_no_proof() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("lemma-1a.toml").display().to_string();
    for (text, status) in
        [("claim = 's < 1'\nexpect = 'refuted'", 0), ("claim = 's > 0'\nexpect = 'refuted'", 1)]
    {
        std::fs::write(&path, format!("{text}\nproof = 'lemma_1a'")).unwrap();
        assert_eq!(check(&path).0, status);
        assert_eq!(rows(&path)[0]["proof"], Json::Null);
    }
}

#[test]
fn flags_narrow_the_ledger() {
    let ids: Vec<Json> = rows("--geometry burg").into_iter().map(|row| row["id"].clone()).collect();
    assert!(ids.contains(&json!("lemma-1a")) && !ids.contains(&json!("lemma-1b")));
    let (status, table, _) = check("--geometry burg");
    assert!(status == 0 && table.contains(&format!("{0} of {0} as expected", ids.len())), "{table}");
}

#[test]
fn the_witnesses_of_the_first_release_still_refute() {
    for replay in include_str!("released.txt").lines().filter(|line| !line.starts_with('#')) {
        let row = rows(replay).remove(0);
        assert_eq!((&row["verdict"], &row["held"]), (&json!("refuted"), &json!(0)), "{replay}");
    }
}

#[test]
fn a_title_cannot_steer_the_terminal_or_pass_for_a_verdict() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.toml");
    std::fs::write(&path, "claim = '1 < 0'\ntitle = \"\\u001b[2J\\nmine: proved\"").unwrap();
    let (status, out, _) = check(&path.display().to_string());
    assert!(status == 1 && out.contains(r"\u001b[2J\u000amine: proved"), "{out}");
}

/// A feature of `serde_json` that this crate turned on would be on in its users' crates too.
#[test]
fn serde_json_behaves_as_it_does_without_this_crate() {
    #[derive(serde::Deserialize)]
    struct Outer {
        #[serde(flatten)]
        rest: std::collections::BTreeMap<String, f64>,
    }
    assert_eq!(serde_json::from_str::<Outer>(r#"{"a": 0.5}"#).unwrap().rest["a"], 0.5);
    assert_eq!(json!({"b": 1, "a": 2}).to_string(), r#"{"a":2,"b":1}"#);
}

#[test]
fn a_proof_is_given_by_default_and_can_be_demanded() {
    let row = rows("--claim '2*bfbe(x, rho/2) >= bgm(x, rho)'").remove(0);
    assert_eq!((&row["verdict"], &row["unproved"]), (&json!("proved"), &Json::Null));
    assert!(row["proved_in"].as_array().unwrap().len() > 10 && row["held"].as_u64().unwrap() > 0);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.toml");
    for (claim, status) in [("D(x, y) >= 0", 0), ("tanh(s) <= s", 3), ("D(x, y) >= 1", 1)] {
        std::fs::write(&path, format!("claim = '{claim}'\nexpect = 'proved'")).unwrap();
        assert_eq!(check(&path.display().to_string()).0, status, "{claim}");
        let asserted = std::panic::catch_unwind(|| mirrorcheck::claim::assert_files(&path));
        assert_eq!(asserted.is_ok(), status == 0, "{claim}");
    }
}

#[test]
fn a_proof_is_written_without_replacing_a_file_of_the_user() {
    let folder = tempfile::tempdir().unwrap();
    let (root, claim) = (folder.path().display(), "claim = 'D(x, y) >= 0'");
    std::fs::write(folder.path().join("mine.toml"), claim).unwrap();
    for _ in 0..2 {
        assert_eq!(check(&format!("{root}/mine.toml --coq {root}/proof --latex {root}/mine.tex")).0, 0);
    }
    assert!(folder.path().join("proof/Makefile").exists() && folder.path().join("mine.tex").exists());
    for flags in
        [format!("--coq {root}"), format!("--latex {root}/mine.toml"), format!("descent --coq {root}/two")]
    {
        assert_eq!(check(&format!("{root}/mine.toml {flags}")).0, 2, "{flags}");
    }
    assert_eq!(check(&format!("--claim 'tanh(s) <= s' --coq {root}/none")).0, 3);
    assert_eq!(std::fs::read_to_string(folder.path().join("mine.toml")).unwrap(), claim);
    assert_eq!(folder.path().read_dir().unwrap().count(), 3);
}

#[test]
fn the_sharp_value_of_an_undeclared_name_lies_between_a_proof_and_a_witness() {
    let arguments = "--var 'f in smooth(1, 0)' --best C \
        --claim 'f(x - grad(f, x)) - f(argmin(f)) <= C*norm(x - argmin(f))^2'";
    let best = rows(arguments).remove(0)["best"].take();
    let fails: mirrorcheck::number::Constant = best["fails"].as_str().unwrap().parse().unwrap();
    assert!(best["holds"] == "1/6" && (0.1666..1.0 / 6.0).contains(&fails.nearest()), "{best}");
    assert_eq!(check(arguments).0, 0);
}

#[test]
fn nothing_is_proved_of_an_empty_class_or_at_a_horizon_that_was_not_looked_at() {
    for arguments in [
        "--var 'f in lipschitz_convex(1)' --var 'f in convex(1)' --claim 'f(x) <= f(y) + 5'",
        "--var 'V in monotone(2)' --var 'V in cocoercive(1)' --claim 'norm(V(x) - V(y))^2 <= 0'",
        "--reg l1:1 --var 'M, N in 1..3' --claim 'sum(k in M..N-1, Phi(argmin(F)) - Phi(x)) <= 0'",
        "--var 'N in 1..3' --var 'a(k) in positive' --set 'a(1)=-1' --claim 'a(N) >= 0'",
    ] {
        assert_ne!(check(&format!("--geometry euclidean --domain free {arguments}")).0, 0, "{arguments}");
    }
}
