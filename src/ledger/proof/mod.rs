//! The tie between the rows of the ledger and their Coq proofs.
//!
//! A claim file is translated into a Coq statement, which the theorem that its `proof` key names must close. A row
//! in Rust has its statement written from the constants that it tests. All are committed in
//! `verify/coq/Ledger/Statements.v`, where Coq checks them, and a row shows a theorem only if its statement stands
//! in that file.

mod instances;
mod statement;

use std::fmt;

use instances::{INSTANCES, Reach};
pub use statement::theorem;

use super::poster::theorems::{self, Stated};
use super::{Check, ENTRIES};
use crate::claim::{Claim, Expectation, Report, Spec};
use crate::geometry::Setting;
pub use crate::prove::coq::Untranslatable;

/// The statements that the Coq build checks.
const CHECKED: &str = include_str!("../../../verify/coq/Ledger/Statements.v");

/// The Coq theorem behind a row of the ledger.
#[derive(Clone, Debug)]
pub struct CoqTheorem {
    /// Its name. For a claim that is expected to be refuted, it proves the negation.
    pub name: String,
    /// The settings searched that it covers: at least one, unless Rust code checks the row.
    pub covered: Vec<Setting>,
    /// The settings searched that it does not cover.
    pub uncovered: Vec<Setting>,
}

impl CoqTheorem {
    /// The proof of a shipped claim. There is none unless Coq checks exactly the statement that `claim` makes,
    /// in a setting of the `report`.
    pub(crate) fn of(claim: &Claim, report: &Report) -> Option<Self> {
        let Spec { proof, expect, .. } = claim.spec();
        // Coq's counterexample may lie outside a search that flags have narrowed.
        let is_relevant = *expect != Expectation::Refuted || report.witness.is_some();
        if !is_relevant || !CHECKED.contains(&theorem(claim).ok()?) {
            return None;
        }
        let reaches = Reach::all(claim).ok()?;
        let (covered, uncovered): (Vec<_>, _) = (report.settings.iter().map(|(setting, _)| setting.clone()))
            .partition(|setting| reaches.iter().any(|reach| reach.covers(setting)));
        (!covered.is_empty()).then_some(Self { name: proof.clone()?, covered, uncovered })
    }

    /// The theorem that covers every case of a row in Rust.
    pub(crate) fn of_check(check: &Check) -> Option<Self> {
        let stated = theorems::all().into_iter().find(|stated| stated.rows.contains(&check.id))?;
        let name = stated.theorem.to_owned();
        CHECKED.contains(&closed(&stated)).then_some(Self {
            name,
            covered: Vec::new(),
            uncovered: Vec::new(),
        })
    }

    /// How many of the settings searched it covers, as in `3/4 settings`.
    pub fn share(&self) -> String {
        format!("{}/{} settings", self.covered.len(), self.covered.len() + self.uncovered.len())
    }
}

/// Writes the theorem, the geometries that it covers, and a line for each setting that it leaves out.
impl fmt::Display for CoqTheorem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.covered.is_empty() {
            return writeln!(formatter, "Coq theorem `{}`.", self.name);
        }
        let mut geometries: Vec<String> =
            self.covered.iter().map(|setting| setting.geometry().name()).collect();
        geometries.dedup();
        writeln!(
            formatter,
            "Coq theorem `{}`, in {}:\n  {}",
            self.name,
            self.share(),
            geometries.join(", ")
        )?;
        self.uncovered.iter().try_for_each(|setting| writeln!(formatter, "  not in {setting}"))
    }
}

/// The Coq text that states a theorem about runs, and closes it.
fn closed(Stated { theorem, proposition, .. }: &Stated) -> String {
    format!("Theorem row_{theorem} :\n  {proposition}.\nProof. restates @{theorem}. Qed.\n")
}

/// The first lines of a Coq file that holds the output of [`theorem`].
pub const PREAMBLE: &str = "From Mirrorcheck Require Import Ledger.Tie.\n";

/// What `verify/coq/Ledger/Statements.v` must say: that each setting which earns a proof mark is an instance
/// of the theory, then the theorem of every shipped claim with a `proof` key, and then those of the rows in Rust.
pub fn statements() -> Result<String, Untranslatable> {
    let mut parts = vec![
        "(** Generated from the ledger by `UPDATE_STATEMENTS=1 cargo test --test proofs`. *)\n".to_owned(),
        PREAMBLE.to_owned(),
    ];
    parts.extend(INSTANCES.iter().map(|instance| instance.definition()));
    for claim in ENTRIES.iter().filter_map(|entry| super::claim(entry.id()).ok()) {
        if claim.spec().proof.is_some() {
            parts.push(theorem(&claim)?);
        }
    }
    parts.extend(theorems::all().iter().map(closed));
    Ok(parts.join("\n"))
}
