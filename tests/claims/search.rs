//! The search: what it finds, what it never finds, and how it reports either.

mod declared;
mod doubts;
mod objectives;

use std::sync::atomic::Ordering;

use mirrorcheck::claim::{
    Case, Claim, ClaimError, Judge, Outcome, Report, Search, Spec, Verdict, assert_files,
};
use mirrorcheck::geometry::{Reading, Selection};
use rayon::prelude::*;
use serde_json::json;

/// A claim in the setting `geometry domain reg`, where `*` leaves a part open, with `;` between assumptions.
fn claim(setting: &str, assume: &str, claim: &str) -> Claim {
    let mut parts =
        setting.split_whitespace().map(|part| Vec::from_iter((part != "*").then(|| part.to_owned())));
    let [geometry, domain, reg] = [(); 3].map(|()| parts.next().unwrap_or_default());
    let assume = assume.split(';').filter(|text| !text.trim().is_empty()).map(str::to_owned).collect();
    Claim::new(Spec { claim: claim.to_owned(), assume, geometry, domain, reg, ..Spec::default() }).unwrap()
}

fn toml(text: &str) -> Claim {
    Claim::new(Spec::from_toml("claim", text).unwrap()).unwrap()
}

fn search(claim: &Claim, seed: u64, effort: f64) -> Report {
    Search { seed, effort, ..Search::default() }.run(claim).unwrap()
}

/// The claims of `conjectures.txt`, with the constants of one column.
fn conjectures(column: usize) -> Vec<Claim> {
    let lines =
        include_str!("conjectures.txt").lines().filter(|line| !line.starts_with('#') && line.contains('|'));
    let cells = lines.map(|line| line.split('|').map(str::trim).collect::<Vec<_>>());
    (cells.filter(|cells| cells[column] != "-"))
        .map(|cells| claim(cells[0], cells[1], &cells[2].replace('K', &format!("({})", cells[column]))))
        .collect()
}

/// The texts of the claims that are `is_wrong`.
fn mistakes(claims: &[Claim], is_wrong: impl Fn(&Claim) -> bool + Sync) -> Vec<&str> {
    claims.par_iter().filter(|claim| is_wrong(claim)).map(|claim| claim.spec().claim.as_str()).collect()
}

/// Whether the search gives a witness that still fails after a round trip through JSON.
fn refutes(claim: &Claim, seed: u64, effort: f64) -> bool {
    search(claim, seed, effort).witness.is_some_and(|witness| {
        let case = Case::from_json(&witness.case.to_json(), Reading::Exact).unwrap();
        let alone = Claim::new(Spec { set: case, ..claim.spec().clone() }).unwrap();
        Search::default().run_in(&alone, &[witness.setting]).unwrap().verdict() == Verdict::Refuted
    })
}

/// Whether some effort up to the default refutes it. Most claims need far less, which keeps the tests quick.
fn is_refuted(claim: &Claim, seed: u64) -> bool {
    [0.004, 0.02, 0.1, 0.3, 1.0].into_iter().any(|effort| refutes(claim, seed, effort))
}

fn assert_verdicts_on_conjectures(seed: u64) {
    assert_eq!(mistakes(&conjectures(4), |claim| !is_refuted(claim, seed)), [""; 0], "seed {seed}");
    // So little effort may not meet two equalities at once.
    let is_doubted = |claim: &Claim| {
        let mut verdicts = [0.003, 0.03, 1.0].into_iter().map(|effort| search(claim, seed, effort).verdict());
        verdicts.find(|&verdict| verdict != Verdict::Inconclusive) != Some(Verdict::NotRefuted)
    };
    assert_eq!(mistakes(&conjectures(3), is_doubted), [""; 0], "seed {seed}");
}

#[test]
fn every_constant_that_is_too_strong_is_refuted_and_no_sharp_one() {
    assert_verdicts_on_conjectures(0);
}

#[test]
#[ignore = "slow; `make test` runs it"]
fn the_conjectures_get_their_verdicts_on_nine_more_seeds() {
    (1..10).for_each(assert_verdicts_on_conjectures);
}

#[test]
fn a_cancelled_search_gives_no_verdict() {
    let (endless, claim) =
        (Search { effort: 1e6, ..Search::default() }, Claim::parse("s + 1/s >= 2").unwrap());
    let result = std::thread::scope(|scope| {
        // In a pool of its own, so that the other tests do not queue behind it.
        let run =
            scope.spawn(|| rayon::ThreadPoolBuilder::new().build().unwrap().install(|| endless.run(&claim)));
        std::thread::sleep(std::time::Duration::from_millis(20));
        endless.cancel.store(true, Ordering::Relaxed);
        run.join().unwrap()
    });
    assert!(matches!(result, Err(ClaimError::Cancelled)));
}

#[test]
fn a_witness_has_the_lowest_dimension_and_simple_numbers() {
    let witness = search(&claim("euclidean", "", "sum(abs(g)) <= 2.2*norm(g)"), 0, 0.1).witness.unwrap();
    let magnitudes: Vec<f64> = witness.case.numbers("g").unwrap().iter().map(|g| g.nearest().abs()).collect();
    assert_eq!(magnitudes, [1.0; 5]);
    let witness = search(&claim("", "", "s + 49/(9*s) > 14/3"), 0, 0.1).witness.unwrap();
    assert_eq!(witness.case.to_json(), json!({"s": "7/3"}));
}

#[test]
fn a_witness_binds_all_that_the_claim_reads() {
    let conjecture = claim("entropy", "mu > 0", "E(moreau(step(x, noise, eta), 2*ell)) <= moreau(x, 2*ell)");
    let witness = search(&conjecture, 0, 0.1).witness.unwrap();
    assert!(["x", "noise", "eta", "b", "ell", "mu"].iter().all(|name| witness.case.binds(name)));
    assert_eq!(Judge::new(&conjecture, &witness.setting).judge(&witness.case).unwrap(), Outcome::Failed);
    assert_eq!(search(&claim("", "", "d <= 6"), 0, 0.1).witness.unwrap().case.to_json(), json!({"d": "7"}));
}

#[test]
fn a_survivor_shows_how_sharp_its_constant_is() {
    let report = search(&claim("euclidean box:-1:1 none", "", "2*bfbe(x,rho/2) >= bgm(x,rho)"), 0, 0.05);
    assert!((report.tightest[0].ratio().unwrap() - 1.5).abs() < 1e-3, "{report}");
}

#[test]
fn a_refutation_says_where_the_claim_survived() {
    let report = search(&claim("* simplex none", "", "bfbe(x,rho) >= bgm(x,rho)"), 0, 0.05);
    let names =
        |verdict| report.settings_with(verdict).map(|setting| setting.geometry().name()).collect::<Vec<_>>();
    assert_eq!(names(Verdict::Refuted), ["entropy", "burg"]);
    assert_eq!(names(Verdict::NotRefuted), ["euclidean"]);
}

#[test]
fn an_open_parameter_is_varied_and_weak_convexity_must_be_asked_for() {
    let verdict = |setting, text| search(&claim(setting, "", text), 0, 0.02).verdict();
    assert_eq!(verdict("euclidean ball:1", "norm(x) <= 1"), Verdict::NotRefuted);
    assert_eq!(verdict("euclidean ball", "norm(x) <= 1"), Verdict::Refuted);
    assert_eq!(verdict("entropy", "D(x,y) >= norm(x-y)^2/2"), Verdict::NotRefuted);
    assert_eq!(verdict("entropy orthant", "D(x,y) >= norm(x-y)^2/2"), Verdict::Refuted);
}

#[test]
fn the_result_does_not_depend_on_the_number_of_threads() {
    for text in ["1.9*bfbe(x,rho/2) >= bgm(x,rho)", "2*bfbe(x,rho/2) >= bgm(x,rho)"] {
        let selection = Selection { geometry: Some("entropy".to_owned()), ..Selection::default() };
        let search = Search { selection, seed: 7, effort: 0.03, ..Search::default() };
        let on = |threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| search.run(&Claim::parse(text).unwrap()).unwrap().to_string())
        };
        assert_eq!(on(1), on(5));
    }
}

#[test]
fn the_examples_get_the_verdicts_that_they_expect() {
    let claims = Claim::load_all("examples/claims").unwrap();
    assert_eq!(
        mistakes(&claims, |claim| !claim.spec().expect.is_met_by(search(claim, 0, 0.02).verdict())),
        [""; 0]
    );
}

#[test]
fn one_call_checks_a_users_files() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name, text| std::fs::write(folder.path().join(name), text).unwrap();
    let panics = || std::panic::catch_unwind(|| assert_files(folder.path())).is_err();
    assert!(panics(), "a folder without claims passes");
    write("known.toml", "claim = 's <= 1'\nexpect = 'refuted'");
    assert!(!panics());
    write("hoped.toml", "claim = 's >= 1'");
    assert!(panics());
}
