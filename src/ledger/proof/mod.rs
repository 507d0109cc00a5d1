//! The tie between the shipped claims and their Coq proofs.
//!
//! A claim's own text is translated into a Coq statement, which the theorem that its `proof` key names must
//! close. The statements are committed in `verify/coq/Ledger/Statements.v`, where Coq checks them, and the
//! ledger shows a proof only for a claim whose translation stands in that file.

mod instances;
mod statement;
mod term;

use std::fmt;

use instances::{INSTANCES, Reach};
pub use statement::theorem;

use super::ENTRIES;
use crate::claim::{Claim, Expectation, Report, Spec};
use crate::geometry::Setting;

/// The statements that the Coq build checks.
const CHECKED: &str = include_str!("../../../verify/coq/Ledger/Statements.v");

/// A part of a claim that has no translation into Coq.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("no Coq statement can be generated for {0}")]
pub struct Untranslatable(String);

/// The Coq theorem behind a row of the ledger.
#[derive(Clone, Debug)]
pub struct Proof {
    /// Its name. For a claim that is expected to be refuted, it proves the negation.
    pub theorem: String,
    /// The settings searched that it covers; at least one.
    pub covered: Vec<Setting>,
    /// The settings searched that it does not cover.
    pub uncovered: Vec<Setting>,
}

impl Proof {
    /// The proof of a shipped claim. There is none unless Coq checks exactly the statement that `claim` makes,
    /// in a setting of the `report`.
    pub(crate) fn of(claim: &Claim, report: &Report) -> Option<Self> {
        let Spec { proof, expect, .. } = claim.spec();
        // Coq's counterexample may lie outside a search that flags have narrowed.
        let is_relevant = *expect == Expectation::NotRefuted || report.witness.is_some();
        if !is_relevant || !CHECKED.contains(&theorem(claim).ok()?) {
            return None;
        }
        let reaches = Reach::all(claim).ok()?;
        let (covered, uncovered): (Vec<_>, _) = (report.settings.iter().map(|(setting, _)| setting.clone()))
            .partition(|setting| reaches.iter().any(|reach| reach.covers(setting)));
        (!covered.is_empty()).then_some(Self { theorem: proof.clone()?, covered, uncovered })
    }

    /// How many of the settings searched it covers, as in `3/4 settings`.
    pub fn share(&self) -> String {
        format!("{}/{} settings", self.covered.len(), self.covered.len() + self.uncovered.len())
    }
}

/// Writes the theorem, the geometries that it covers, and a line for each setting that it leaves out.
impl fmt::Display for Proof {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut geometries: Vec<String> =
            self.covered.iter().map(|setting| setting.geometry().name()).collect();
        geometries.dedup();
        writeln!(
            formatter,
            "Coq theorem `{}`, in {}:\n  {}",
            self.theorem,
            self.share(),
            geometries.join(", ")
        )?;
        self.uncovered.iter().try_for_each(|setting| writeln!(formatter, "  not in {setting}"))
    }
}

/// The first lines of a Coq file that holds the output of [`theorem`].
pub const PREAMBLE: &str = "From Mirrorcheck Require Import Ledger.Tie.\n";

/// What `verify/coq/Ledger/Statements.v` must say: that each setting which earns a proof mark is an instance
/// of the theory, and then the theorem of every shipped claim with a `proof` key.
pub fn statements() -> Result<String, Untranslatable> {
    let mut parts = vec![
        "(** Generated from verify/claims by `UPDATE_STATEMENTS=1 cargo test --test proofs`. *)\n".to_owned(),
        PREAMBLE.to_owned(),
    ];
    parts.extend(INSTANCES.iter().map(|instance| instance.definition()));
    for claim in ENTRIES.iter().filter_map(|entry| super::claim(entry.id()).ok()) {
        if claim.spec().proof.is_some() {
            parts.push(theorem(&claim)?);
        }
    }
    Ok(parts.join("\n"))
}
