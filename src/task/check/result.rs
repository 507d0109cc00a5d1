//! The verdict on one statement, from all the evidence there is.

use crate::claim::{self, Claim, Expectation, Spec, Verdict};
use crate::ledger::proof::CoqTheorem;
use crate::ledger::{Check, Finding, Options};
use crate::search::{Report, Search};

/// The part of a search's effort that a shipped claim gets, so that the whole ledger takes seconds.
const SHIPPED_EFFORT: f64 = 0.25;

/// A statement with its evidence. It serialises as `mirrorcheck check --json` prints it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CheckResult {
    /// The name by which `mirrorcheck check` takes it.
    pub id: String,
    /// What it says, in words.
    pub title: String,
    /// Where it comes from.
    pub source: String,
    /// The verdict that counts as success.
    pub expect: Expectation,
    /// The verdict, and the cases behind it.
    pub finding: Finding,
    /// The search, unless Rust code checked the statement.
    pub report: Option<Report>,
    /// The Coq theorem, which only a statement of the ledger can have.
    pub theorem: Option<CoqTheorem>,
}

/// How a verdict differs from the expected one, the milder way first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Surprise {
    /// Too little was shown: nothing, or no proof where one is expected.
    Unsettled,
    /// The evidence is against the expectation.
    Contrary,
}

impl CheckResult {
    /// Runs a check of the ledger.
    pub fn of_check(&Check { id, title, source, expect, run }: &Check, options: Options) -> Self {
        let [id, title, source] = [id, title, source].map(str::to_owned);
        Self { id, title, source, expect, finding: run(options), report: None, theorem: None }
    }

    /// Checks a claim. Its `proof` key counts for nothing.
    pub fn of_claim(claim: &Claim, search: &Search) -> Result<Self, claim::Error> {
        let (Spec { id, title, source, expect, .. }, report) = (claim.spec().clone(), search.run(claim)?);
        let only_setting = if let [(setting, _)] = report.settings.as_slice() { Some(setting) } else { None };
        let finding = Finding {
            verdict: report.verdict(),
            witness: report.witness.as_ref().map(|witness| witness.case.to_json()),
            setting: report.witness.as_ref().map(|witness| &witness.setting).or(only_setting).cloned(),
            ..report.tally().into()
        };
        Ok(Self { id, title, source, expect, finding, report: Some(report), theorem: None })
    }

    /// Checks a claim of the ledger, with the ledger's share of the effort, and looks up its theorem.
    pub fn of_shipped(claim: &Claim, search: &Search) -> Result<Self, claim::Error> {
        let result =
            Self::of_claim(claim, &Search { effort: search.effort * SHIPPED_EFFORT, ..search.clone() })?;
        Ok(Self {
            theorem: result.report.as_ref().and_then(|report| CoqTheorem::of(claim, report)),
            ..result
        })
    }

    /// `None` if the verdict is the expected one.
    pub fn surprise(&self) -> Option<Surprise> {
        match (self.expect, self.finding.verdict) {
            (expect, verdict) if expect.is_met_by(verdict) => None,
            (_, Verdict::Inconclusive) | (Expectation::Proved, Verdict::NotRefuted | Verdict::Consistent) => {
                Some(Surprise::Unsettled)
            }
            _ => Some(Surprise::Contrary),
        }
    }
}
