//! What the ledger says of one statement.

use std::fmt;

use serde_json::{Value as Json, json};

use super::EFFORT;
use super::proof::Proof;
use crate::claim::{self, Claim, Expectation, Report, Search, SettingFlags, Spec, Tally, Verdict};
use crate::geometry::Setting;

/// What a [`Check`] is told.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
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
    pub run: fn(Options) -> Finding,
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

/// A statement with its evidence.
#[derive(Clone, Debug)]
pub struct Row {
    /// The name by which `mirrorcheck check` takes it.
    pub id: String,
    /// What it says, in words.
    pub title: String,
    /// Where it comes from.
    pub source: String,
    /// The verdict that counts as success.
    pub expect: Expectation,
    /// What the check found.
    pub finding: Finding,
    /// The search behind the finding, unless Rust code checked the statement.
    pub report: Option<Report>,
    /// The Coq theorem, which only a shipped claim file can have.
    pub proof: Option<Proof>,
}

impl Row {
    /// Runs a check.
    pub fn of_check(&Check { id, title, source, expect, run }: &Check, options: Options) -> Self {
        let [id, title, source] = [id, title, source].map(str::to_owned);
        Self { id, title, source, expect, finding: run(options), report: None, proof: None }
    }

    /// Searches a claim. Its `proof` key counts for nothing.
    pub fn of_claim(claim: &Claim, search: &Search) -> Result<Self, claim::Error> {
        let (Spec { id, title, source, expect, .. }, report) = (claim.spec().clone(), search.run(claim)?);
        let only_setting = if let [(setting, _)] = report.settings.as_slice() { Some(setting) } else { None };
        let finding = Finding {
            witness: report.witness.as_ref().map(|witness| witness.case.to_json()),
            setting: report.witness.as_ref().map(|witness| &witness.setting).or(only_setting).cloned(),
            verdict: report.verdict(),
            ..report.tally().into()
        };
        Ok(Self { id, title, source, expect, finding, report: Some(report), proof: None })
    }

    /// Searches a claim of the ledger, with the ledger's share of the effort, and looks up its proof.
    pub fn of_shipped(claim: &Claim, search: &Search) -> Result<Self, claim::Error> {
        let row = Self::of_claim(claim, &Search { effort: search.effort * EFFORT, ..search.clone() })?;
        Ok(Self { proof: row.report.as_ref().and_then(|report| Proof::of(claim, report)), ..row })
    }

    /// Whether the verdict is the expected one.
    pub fn is_as_expected(&self) -> bool {
        self.expect.is_met_by(self.finding.verdict)
    }

    /// What to add to the verdict of a statement that is expected to fail.
    pub fn remark(&self) -> &'static str {
        match self.expect {
            Expectation::Proved | Expectation::NotRefuted => "",
            Expectation::Refuted if self.is_as_expected() => ", as expected",
            Expectation::Refuted => ", UNEXPECTEDLY",
        }
    }

    /// The object that `mirrorcheck check --json` prints.
    pub fn to_json(&self) -> Json {
        let Finding { verdict, tally, witness, setting, details } = &self.finding;
        let no_search = Report::default();
        let report = self.report.as_ref().unwrap_or(&no_search);
        let settings = |verdict| -> Vec<_> {
            report.settings_with(verdict).map(|setting| SettingFlags::new(setting, None)).collect()
        };
        let proved_in = self.proof.iter().flat_map(|proof| &proof.covered);
        json!({
            "id": self.id,
            "title": self.title,
            "source": self.source,
            "verdict": verdict.to_string(),
            "as_expected": self.is_as_expected(),
            "held": tally.held,
            "tied": tally.tied,
            "undecided": tally.undecided,
            "undefined": tally.undefined,
            "excluded": tally.excluded,
            "proof": self.proof.as_ref().map(|proof| &proof.theorem),
            "proved_in": proved_in.map(|setting| SettingFlags::new(setting, None)).collect::<Vec<_>>(),
            "witness": witness,
            "setting": setting.as_ref().map(|setting| SettingFlags::new(setting, report.witness.as_ref().map(|case| case.dim))),
            "failure": report.witness,
            "tightest": report.tightest,
            "refuted_in": settings(Verdict::Refuted),
            "survived_in": settings(Verdict::NotRefuted),
            "objectives": report.family.map(|family| family.to_string()),
            "details": details,
        })
    }
}

/// The verdict with all its evidence.
impl fmt::Display for Row {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Finding { verdict, tally, witness, setting, details } = &self.finding;
        writeln!(formatter, "{}: {verdict}{}", self.id, self.remark())?;
        match [self.title.as_str(), &self.source] {
            ["", ""] => {}
            [text, ""] | ["", text] => writeln!(formatter, "{text}")?,
            [title, source] => writeln!(formatter, "{title} ({source})")?,
        }
        if let Some(report) = &self.report {
            report.fmt(formatter)?;
            let outcome = if self.expect == Expectation::Refuted { "Disproved" } else { "Proved" };
            return self.proof.iter().try_for_each(|proof| write!(formatter, "{outcome} by the {proof}"));
        }
        writeln!(formatter, "Cases: {tally}.")?;
        setting.iter().try_for_each(|setting| writeln!(formatter, "Setting: {setting}"))?;
        witness.iter().try_for_each(|witness| writeln!(formatter, "Witness: {witness}"))?;
        details.iter().try_for_each(|line| writeln!(formatter, "{line}"))
    }
}
