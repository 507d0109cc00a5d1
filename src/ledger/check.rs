//! A statement of the ledger that Rust code checks, and what it finds.

use serde_json::Value as Json;

use crate::claim::{Expectation, Tally, Verdict};
use crate::geometry::Setting;

/// What a [`Check`] is told.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sampling {
    /// The seed of all its random choices.
    pub seed: u64,
    /// Whether to run the long version of a statistical check.
    pub long: bool,
}

/// A statement that Rust code checks.
#[derive(Clone, Copy, Debug)]
pub struct Check {
    /// The name by which `mirrorcheck check` takes it.
    pub id: &'static str,
    /// What it says, in words.
    pub title: &'static str,
    /// Where it comes from.
    pub source: &'static str,
    /// The verdict that counts as success.
    pub expect: Expectation,
    /// Runs it. The result may not depend on the number of threads.
    pub run: fn(Sampling) -> Finding,
}

/// The evidence that one check gathered.
#[derive(Clone, Debug)]
pub struct Finding {
    /// What it comes to.
    pub verdict: Verdict,
    /// The cases, or for a statistical check the comparisons made.
    pub tally: Tally,
    /// What refutes the statement, with every number as an exact string.
    pub witness: Option<Json>,
    /// The setting of the witness, or the only one checked.
    pub setting: Option<Setting>,
    /// A few lines for people, such as the slack or a fitted rate.
    pub details: Vec<String>,
}

impl From<Tally> for Finding {
    fn from(tally: Tally) -> Self {
        Self { verdict: tally.verdict(), tally, witness: None, setting: None, details: Vec::new() }
    }
}
