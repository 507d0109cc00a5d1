//! Results for people to read.

use std::fmt;

use super::{CheckResult, CheckResults};
use crate::claim::Expectation;
use crate::ledger::Finding;
use crate::ledger::proof::CoqTheorem;
use crate::task::terminal::printable;

impl CheckResult {
    /// The verdict, and how it stands to an expectation other than the default.
    fn headline(&self) -> String {
        let remark = match (self.expect, self.surprise()) {
            (Expectation::NotRefuted, _) | (Expectation::Proved, None) => "",
            (Expectation::Proved, Some(_)) => ", but a proof is expected",
            (Expectation::Refuted, None) => ", as expected",
            (Expectation::Refuted, Some(_)) => ", UNEXPECTEDLY",
        };
        format!("{}{remark}", self.finding.verdict)
    }
}

/// The verdict with all its evidence.
impl fmt::Display for CheckResult {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(formatter, "{}: {}", printable(&self.id), self.headline())?;
        match [&*printable(&self.title), &*printable(&self.source)] {
            ["", ""] => {}
            [text, ""] | ["", text] => writeln!(formatter, "{text}")?,
            [title, source] => writeln!(formatter, "{title} ({source})")?,
        }
        if let Some(report) = &self.report {
            report.fmt(formatter)?;
            let outcome = if self.expect == Expectation::Refuted { "Disproved" } else { "Proved" };
            return self
                .theorem
                .iter()
                .try_for_each(|theorem| write!(formatter, "{outcome} by the {theorem}"));
        }
        let Finding { tally, witness, setting, details, .. } = &self.finding;
        writeln!(formatter, "Cases: {tally}.")?;
        setting.iter().try_for_each(|setting| writeln!(formatter, "Setting: {setting}"))?;
        witness.iter().try_for_each(|witness| writeln!(formatter, "Witness: {witness}"))?;
        details.iter().try_for_each(|line| writeln!(formatter, "{line}"))
    }
}

/// Each result in full; or for the whole ledger a line for each, and then the evidence for each surprise.
impl fmt::Display for CheckResults {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.is_ledger {
            return formatter
                .write_str(&self.all.iter().map(CheckResult::to_string).collect::<Vec<_>>().join("\n"));
        }
        let cells = |result: &CheckResult| {
            let (id, title, tally) = (result.id.clone(), result.title.clone(), result.finding.tally);
            let proof = result.theorem.as_ref().map_or("-".to_owned(), CoqTheorem::share);
            [id, result.headline(), tally.held.to_string(), tally.tied.to_string(), proof, title]
        };
        let header = ["id", "verdict", "held", "tied", "proof", "statement"].map(str::to_owned);
        let table: Vec<_> = [header].into_iter().chain(self.all.iter().map(cells)).collect();
        let [a, b, c, d, e] =
            std::array::from_fn(|column| table.iter().map(|line| line[column].len()).max().unwrap_or(0));
        for [id, verdict, held, tied, proof, title] in &table {
            writeln!(formatter, "{id:a$}  {verdict:b$}  {held:>c$}  {tied:>d$}  {proof:>e$}  {title}")?;
        }
        let surprises: Vec<&CheckResult> =
            self.all.iter().filter(|result| result.surprise().is_some()).collect();
        writeln!(formatter, "\n{} of {} as expected.", self.all.len() - surprises.len(), self.all.len())?;
        writeln!(
            formatter,
            "not-refuted means searched, not proved; `proof` counts the settings in which Coq proves the verdict."
        )?;
        writeln!(formatter, "`mirrorcheck check ID` shows the evidence.")?;
        surprises.iter().try_for_each(|result| write!(formatter, "\n{result}"))
    }
}
