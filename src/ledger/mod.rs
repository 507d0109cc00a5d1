//! Every statement of the poster, with its evidence.

mod models;
mod row;

use std::path::Path;

pub use row::{Check, Finding, Options, Row};

use crate::claim::{self, Claim};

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
    claim_file!("remark"),
    claim_file!("lemma-1a"),
    claim_file!("lemma-1a-strong"),
    claim_file!("lemma-1b"),
    claim_file!("erratum-lemma-1b"),
    claim_file!("relative-smoothness"),
    claim_file!("lipschitz-criterion"),
    Entry::Check(&models::PORTFOLIO),
    Entry::Check(&models::LEAST_SQUARES),
    Entry::Check(&models::LOGISTIC),
    Entry::Check(&models::SIGMOID),
    Entry::Check(&models::AUTOENCODER),
    claim_file!("sandwich"),
    claim_file!("descent"),
    claim_file!("lyapunov-descent"),
    claim_file!("expected-descent"),
];

impl Entry {
    /// The entry called `id`.
    pub fn find(id: &str) -> Option<&'static Self> {
        ENTRIES.iter().find(|entry| entry.id() == id)
    }

    /// The name by which `mirrorcheck check` takes it.
    pub fn id(&self) -> &'static str {
        match self {
            Self::File { id, .. } => id,
            Self::Check(check) => check.id,
        }
    }
}

/// The shipped claim called `id`.
pub fn claim(id: &str) -> Result<Claim, claim::Error> {
    match Entry::find(id) {
        Some(Entry::File { text, .. }) => {
            Claim::from_toml(Path::new(&format!("verify/claims/{id}.toml")), text)
        }
        _ => Err(claim::Error::NotShipped(id.to_owned())),
    }
}
