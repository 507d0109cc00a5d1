//! The prover: what it must prove, and what it must not.

use std::path::Path;
use std::sync::atomic::AtomicBool;

use mirrorcheck::claim::Claim;
use mirrorcheck::prove::{Attempt, prove};
use mirrorcheck::search::Search;

/// A true claim, and variants of it that are false.
struct Lemma {
    name: String,
    text: String,
    variants: Vec<String>,
}

fn read(path: &str) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

fn lemmas(file: &str) -> Vec<Lemma> {
    let lemma = |entry: &str| {
        let (name, rest) = entry.split_once('\n').unwrap();
        let (changes, lines): (Vec<&str>, Vec<&str>) = rest.lines().partition(|line| line.starts_with("!! "));
        let text = if name.ends_with(".toml") { read(name) } else { lines.join("\n") };
        let variant = |change: &&str| {
            let (old, new) = change[3..].split_once(" -> ").unwrap();
            let (before, after) = text.rsplit_once(old).unwrap_or_else(|| panic!("{name} has no `{old}`"));
            [before, new, after].concat()
        };
        Lemma { name: name.to_owned(), variants: changes.iter().map(variant).collect(), text }
    };
    read(&format!("tests/claims/lemmas/{file}")).split("\n== ").skip(1).map(lemma).collect()
}

fn claim(text: &str) -> Claim {
    Claim::from_toml(Path::new("lemma.toml"), text).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn attempt(text: &str) -> Attempt {
    let claim = claim(text);
    prove(&claim, &Search::default().settings(&claim).unwrap(), &AtomicBool::new(false))
}

/// With `--nocapture` it prints each proof, and the time that it took.
fn check_lemmas(file: &str) {
    let mut faults = Vec::new();
    for Lemma { name, text, variants } in lemmas(file) {
        let start = std::time::Instant::now();
        let Attempt { proof, obstacle } = attempt(&text);
        println!(
            "== {name}: {:.0?}\n{}",
            start.elapsed(),
            proof.map(|proof| proof.to_string()).unwrap_or_default()
        );
        faults.extend(obstacle.map(|obstacle| format!("{name} is not proved: {obstacle}")));
        for variant in variants {
            let start = std::time::Instant::now();
            faults
                .extend(attempt(&variant).obstacle.is_none().then(|| format!("this is proved:\n{variant}")));
            println!("!! {:.0?}", start.elapsed());
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn the_core_lemmas_are_proved_and_their_false_variants_are_not() {
    check_lemmas("core.txt");
}

#[test]
fn so_are_the_unseen_lemmas() {
    check_lemmas("unseen.txt");
}
