//! Every statement of the poster, with its evidence.

mod check;
mod models;
mod poster;
pub mod proof;

pub use check::{Check, Finding, Sampling};
pub use poster::{ExperimentError, PrivateRate, Rate};

use crate::claim::{Claim, ClaimError, ClaimFile};

/// A statement of the ledger.
#[derive(Clone, Copy, Debug)]
pub enum Entry {
    /// A file of `verify/claims`.
    File {
        /// Its name without `.toml`.
        id: &'static str,
        /// Its contents.
        text: &'static str,
    },
    /// A statement about whole runs, which Rust code checks.
    Check(&'static Check),
}

macro_rules! claim_file {
    ($id:literal) => {
        Entry::File { id: $id, text: include_str!(concat!("../../verify/claims/", $id, ".toml")) }
    };
}

/// The ledger, in the order of the poster.
pub const ENTRIES: &[Entry] = &[
    claim_file!("strong-convexity"),
    claim_file!("three-point"),
    claim_file!("euclidean-divergence"),
    claim_file!("entropy-divergence"),
    claim_file!("erratum-entropy-divergence"),
    claim_file!("smooth-entropy"),
    claim_file!("smooth-polynomial"),
    claim_file!("remark"),
    claim_file!("erratum-remark"),
    claim_file!("lemma-1a"),
    claim_file!("lemma-1a-strong"),
    claim_file!("lemma-1b"),
    claim_file!("erratum-lemma-1b"),
    claim_file!("claim-1"),
    claim_file!("relative-smoothness"),
    claim_file!("lipschitz-criterion"),
    Entry::Check(&models::PORTFOLIO),
    Entry::Check(&models::LEAST_SQUARES),
    Entry::Check(&models::LOGISTIC),
    Entry::Check(&models::SIGMOID),
    Entry::Check(&models::AUTOENCODER),
    Entry::Check(&poster::ASSUMPTION_2),
    claim_file!("sandwich"),
    claim_file!("descent"),
    claim_file!("lyapunov-descent"),
    claim_file!("expected-descent"),
    claim_file!("theorem-1"),
    Entry::Check(&poster::THEOREM_1_RUNS),
    Entry::Check(&poster::THEOREM_2_RUNS),
    Entry::Check(&poster::ASSUMPTION_3),
    Entry::Check(&poster::THEOREM_3),
    Entry::Check(&poster::THEOREM_3_RUNS),
    claim_file!("erratum-theorem-3"),
    Entry::Check(&poster::COROLLARY_1),
    Entry::Check(&poster::COROLLARY_1_RUNS),
    Entry::Check(&poster::ERRATUM_COROLLARY_1),
    Entry::Check(&poster::FACT_1),
    Entry::Check(&poster::ERRATUM_FACT_1),
    Entry::Check(&poster::MDP_SMOOTHNESS),
    claim_file!("smpg-update"),
    claim_file!("erratum-smpg-update"),
    Entry::Check(&poster::COROLLARY_2),
    Entry::Check(&poster::COROLLARY_2_RUNS),
    Entry::Check(&poster::ERRATUM_COROLLARY_2),
    Entry::Check(&poster::EUCLIDEAN_POLICY),
];

impl Entry {
    /// The entry called `id`.
    pub fn find(id: &str) -> Result<&'static Self, ClaimError> {
        ENTRIES.iter().find(|entry| entry.id() == id).ok_or_else(|| not_shipped(id))
    }

    /// Its claim file, unless Rust code checks it.
    pub(crate) fn file(&self) -> Option<ClaimFile> {
        let Self::File { id, text } = self else { return None };
        Some(ClaimFile { path: format!("verify/claims/{id}.toml").into(), text: (*text).to_owned() })
    }

    /// The name by which `mirrorcheck check` takes it.
    pub fn id(&self) -> &'static str {
        match self {
            Self::File { id, .. } => id,
            Self::Check(check) => check.id,
        }
    }
}

/// The shipped claim file called `id`.
pub fn claim(id: &str) -> Result<Claim, ClaimError> {
    Entry::find(id)?.file().ok_or_else(|| not_shipped(id))?.claim(Claim::new)
}

fn not_shipped(id: &str) -> ClaimError {
    let nearest = crate::language::nearest(id, ENTRIES.iter().map(Entry::id)).unwrap_or_default();
    ClaimError::NotShipped { id: id.to_owned(), nearest: nearest.to_owned() }
}
