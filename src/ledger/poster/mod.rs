//! The rows that the claim language cannot state: theorems about whole runs, and the two applications.

mod ensemble;
mod errata;
mod evidence;
mod horizon;
mod instance;
mod policy;
mod privacy;
mod runs;
pub(super) mod theorems;
mod tree;

pub use privacy::PrivateRate;
pub use runs::Rate;

use super::{Check, Finding};
use crate::claim::{Expectation, Tally};
use crate::problem::MdpError;
use crate::{data, geometry, problem, solver};
use evidence::Evidence;

/// Why a check could not run to its end.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum ExperimentError {
    #[error(transparent)]
    Setting(#[from] geometry::SettingError),
    #[error(transparent)]
    Solver(#[from] solver::SolverError),
    #[error(transparent)]
    Mdp(#[from] MdpError),
    #[error(transparent)]
    Model(#[from] problem::Error),
    #[error(transparent)]
    Data(#[from] data::DataError),
    #[error(transparent)]
    Privacy(#[from] crate::privacy::PrivacyError),
    #[error("a run reached a point where its measure is undefined")]
    Undefined,
    #[error("the ledger has no problem called `{0}`")]
    Unknown(String),
}

/// A check that could not run is inconclusive, and says why.
fn finding(result: Result<Evidence, ExperimentError>) -> Finding {
    result.map_or_else(
        |error| Finding { details: vec![error.to_string()], ..Tally::default().into() },
        Into::into,
    )
}

macro_rules! checks {
    ($($name:ident = $run:path, $expect:ident, $id:literal, $item:literal, $title:literal;)*) => {$(
        pub(super) static $name: Check = Check {
            id: $id,
            title: $title,
            source: concat!("Fatkhullin & He 2024, ", $item),
            expect: Expectation::$expect,
            run: |options| finding($run(options)),
        };
    )*};
}

checks! {
    ASSUMPTION_2 = tree::assumption_2, NotRefuted, "bounded-variance", "A.2",
        "The theorems' instances are smooth, with centred sub-Gaussian noise";
    THEOREM_1_RUNS = runs::theorem_1, NotRefuted, "theorem-1-runs", "Theorem 1",
        "Convergence in expectation, on long runs";
    THEOREM_2_RUNS = runs::theorem_2, NotRefuted, "theorem-2-runs", "Theorem 2",
        "Convergence with high probability, on long runs";
    ASSUMPTION_3 = tree::assumption_3, NotRefuted, "proximal-pl", "A.3",
        "Theorem 3's instances satisfy the proximal PL inequality";
    THEOREM_3 = tree::theorem_3, NotRefuted, "theorem-3", "Theorem 3, repaired",
        "Global convergence, on whole trees of trajectories";
    THEOREM_3_RUNS = runs::theorem_3, NotRefuted, "theorem-3-runs", "Theorem 3, repaired",
        "Global convergence, on long runs";
    COROLLARY_1 = privacy::corollary_1, NotRefuted, "corollary-1", "Corollary 1, repaired",
        "DP-MD is private with the stated noise";
    COROLLARY_1_RUNS = privacy::corollary_1_runs, NotRefuted, "corollary-1-runs", "Corollary 1, repaired",
        "DP-MD's error meets its bound and grows at most like log d; DP-GD's grows faster";
    ERRATUM_COROLLARY_1 = privacy::corollary_1_as_printed, Refuted, "erratum-corollary-1",
        "Corollary 1, as printed on the poster",
        "DP-MD is private with any positive noise";
    FACT_1 = policy::fact_1, NotRefuted, "fact-1", "Fact 1, repaired",
        "With bounded rewards the policy gradient is Lipschitz";
    ERRATUM_FACT_1 = errata::fact_1, Refuted, "erratum-fact-1", "Fact 1, as printed on the poster",
        "The policy gradient's Lipschitz constant holds for any rewards";
    MDP_SMOOTHNESS = policy::smoothness, NotRefuted, "mdp-smoothness", "A.1 for policy optimisation",
        "The value of a policy is relatively smooth, with the ell of `run mdp`";
    COROLLARY_2 = errata::corollary_2_repaired, NotRefuted, "corollary-2", "Corollary 2, repaired",
        "SMPG needs at most the horizon to the fourth, with exact gradients";
    COROLLARY_2_RUNS = horizon::corollary_2, NotRefuted, "corollary-2-runs", "Corollary 2, repaired",
        "SMPG needs at most the horizon to the fourth, with sampled trajectories";
    ERRATUM_COROLLARY_2 = errata::corollary_2, Refuted, "erratum-corollary-2",
        "Corollary 2, as printed on the poster",
        "100 times the printed number of steps, with the horizon cubed, is enough";
    EUCLIDEAN_POLICY = errata::euclidean_smoothness, Refuted, "smooth-euclidean-policy",
        "the implication of Corollary 2, negated",
        "Fact 1's constant serves the Euclidean method for any number of actions";
}
