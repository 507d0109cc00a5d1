//! The prover: what it must prove, and what it must not.

mod export;
mod random;

use std::path::Path;
use std::sync::atomic::AtomicBool;

use mirrorcheck::claim::{Claim, Verdict};
use mirrorcheck::geometry::Setting;
use mirrorcheck::prove::{Attempt, Obstacle, prove};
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
        let (changes, lines): (Vec<&str>, Vec<&str>) =
            rest.lines().filter(|line| !line.starts_with('#')).partition(|line| line.starts_with("!! "));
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

#[test]
fn so_are_the_claims_at_the_edge_of_each_rule() {
    check_lemmas("edges.txt");
}

fn is_refuted(text: &str) -> bool {
    Search { effort: 0.02, ..Search::default() }.run(&claim(text)).unwrap().verdict() == Verdict::Refuted
}

/// The prover and the search check each other.
#[test]
#[ignore = "slow; `make test` runs it"]
fn no_random_claim_is_both_proved_and_refuted() {
    let seeds = 20;
    let (mut sums, mut proved, mut refuted) = (0, 0, 0);
    for (sum, mutant) in (0..seeds).map(random::draw) {
        match attempt(&sum).obstacle {
            None => sums += 1,
            Some(obstacle) => println!("{obstacle}:\n{sum}"),
        }
        assert!(!is_refuted(&sum), "a sum of facts is refuted:\n{sum}");
        let verdicts = (attempt(&mutant).obstacle.is_none(), is_refuted(&mutant));
        assert_ne!(verdicts, (true, true), "both proved and refuted:\n{mutant}");
        (proved, refuted) = (proved + u64::from(verdicts.0), refuted + u64::from(verdicts.1));
    }
    println!("of {seeds} sums {sums} are proved; of their mutants {proved} are proved and {refuted} refuted");
    assert!(sums * 10 >= seeds * 9 && proved * 10 >= seeds && refuted * 10 >= seeds);
}

#[test]
fn the_prover_says_why_it_has_no_proof() {
    for (text, reason) in [
        (r#"claim = "D(x, y) <= D(y, x)""#, "no combination of its facts gives `D(x, y) <= D(y, x)`"),
        ("vars = 'N in 1..5'\nclaim = 'N*s <= 3*s'", "gives `N*s <= 3*s` at N = 4"),
        (r#"claim = "sum(x*g) <= 1""#, "it has no facts about `sum`"),
        (r#"claim = "x >= 0""#, "it has no facts about the entries of a vector"),
        (r#"claim = "F(x + g) <= 1""#, "an argument of `F` may lie outside the domain"),
        (r#"claim = "E(D(x, step(x, g, dual_norm(noise)))) >= 0""#, "a step size depends on the noise"),
        ("assume = 's < 0'\nclaim = 's >= 1'", "no case in which the assumptions hold"),
        (r#"claim = "(s + t + eta + rho)^1000 >= 0""#, "too large"),
    ] {
        let obstacle = attempt(text).obstacle.expect(text).to_string();
        assert!(obstacle.contains(reason), "{text}: {obstacle}");
    }
    let claim = claim(r#"claim = "D(x, y) >= 0""#);
    let cancelled = prove(&claim, &Search::default().settings(&claim).unwrap(), &AtomicBool::new(true));
    assert_eq!(cancelled.obstacle, Some(Obstacle::Cancelled));
}

#[test]
fn a_proof_for_some_settings_says_which() {
    let Attempt { proof, obstacle } = attempt(r#"claim = "D(x, y) == D(y, x)""#);
    let covers = |geometry| proof.as_ref().unwrap().covers(&Setting::parse(geometry, None, None).unwrap());
    assert!(obstacle.is_some() && covers("euclidean") && !covers("entropy") && !covers("polynomial:2"));
}

#[test]
fn a_proof_names_its_facts_points_and_multipliers() {
    let proof = attempt(&read("examples/claims/regret-step.toml")).proof.unwrap();
    let text = "\
Proof for every strongly convex omega, every domain and r = 0.
eta*dot(g, x - y) <= D(y, x) - D(y, next) + eta^2/2 * dual_norm(g)^2
  the slack is the sum of
    1 * strong convexity  next; x
    1 * three-point       next; y
    1 * Young             g; x - next; weight eta";
    assert_eq!(proof.to_string(), text);
    let term = &serde_json::to_value(&proof).unwrap()[0]["sums"][0]["terms"][1];
    assert_eq!(
        *term,
        serde_json::json!({"fact": "three-point", "at": ["next", "y"], "multiplier": "1", "averaged": false})
    );
}

#[test]
fn a_horizon_in_the_middle_has_its_own_needs_and_values() {
    let is_unsuited = |text: &str, geometry, regulariser| {
        let settings = [Setting::parse(geometry, None, regulariser).unwrap()];
        // The claim itself may be refused, which is as good.
        Claim::from_toml(Path::new("lemma.toml"), text).ok().is_none_or(|claim| {
            matches!(prove(&claim, &settings, &AtomicBool::new(false)).obstacle, Some(Obstacle::Unsuited(_)))
        })
    };
    let minimum = "vars = 'M, N in 1..3'\nclaim = 'sum(k in M..N-1, Phi(argmin(F)) - Phi(x)) <= 0'";
    assert!(is_unsuited(minimum, "euclidean", Some("l1:1")) && !is_unsuited(minimum, "euclidean", None));
    let slope = "vars = 'M, N in 1..3'\nlet = 'f(u) = norm(u)^2'\nclaim = 'sum(k in M..N-1, dot(grad(f, g) - 2*g, h)) == 0'";
    assert!(is_unsuited(slope, "entropy", None));
    let outside = "vars = ['N in 1..3', 'a in [0, 1]']\nset = { a = 5 }\nclaim = 'sum(k in N..2, a) <= 2'";
    assert!(is_unsuited(outside, "euclidean", None));
}

#[test]
fn a_proof_by_contradiction_of_the_assumptions_is_none() {
    let text = "geometry = 'euclidean'\nassume = ['x == y', 'norm(x - y) >= 1']\nclaim = 'F(x) <= F(y)'";
    assert_eq!(attempt(text).obstacle, Some(Obstacle::Vacuous));
}
