//! Results for people to read.

use std::fmt;

use super::{CheckResult, CheckResults};
use crate::claim::{Expectation, Verdict};
use crate::ledger::Finding;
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

    /// What proves it, and in how many of the settings unless in all.
    fn provers(&self) -> String {
        let provers =
            [self.certificate.as_ref().map(|_| "certificate"), self.theorem.as_ref().map(|_| "Coq")];
        let provers = provers.into_iter().flatten().collect::<Vec<_>>().join(", ");
        match (self.settings().filter(|setting| self.is_proved_in(setting)).count(), self.settings().count())
        {
            _ if provers.is_empty() => "-".to_owned(),
            (proved, all) if proved < all => format!("{provers} in {proved}/{all}"),
            _ => provers,
        }
    }

    fn write_evidence(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Finding { verdict, tally, witness, setting, details } = &self.finding;
        let Some(report) = &self.report else {
            writeln!(formatter, "Cases: {tally}.")?;
            setting.iter().try_for_each(|setting| writeln!(formatter, "Setting: {setting}"))?;
            witness.iter().try_for_each(|witness| writeln!(formatter, "Witness: {witness}"))?;
            return details.iter().try_for_each(|line| writeln!(formatter, "{line}"));
        };
        let certificate = self.certificate.as_ref().filter(|_| *verdict != Verdict::Refuted);
        match (verdict, &self.obstacle) {
            (Verdict::Proved, _) | (_, None) => {}
            (Verdict::Refuted, _) => write!(formatter, "{report}")?,
            (_, Some(obstacle)) if certificate.is_some() => {
                writeln!(formatter, "{report}The prover covers only some settings; in others, {obstacle}.")?;
            }
            (_, Some(obstacle)) => write!(formatter, "The prover gave up: {obstacle}.\n{report}")?,
        }
        certificate.iter().try_for_each(|certificate| writeln!(formatter, "{certificate}"))?;
        if *verdict == Verdict::Proved {
            writeln!(formatter, "Cases tested as well: {tally}.")?;
            if tally.held + tally.tied == 0 && tally.excluded > 0 {
                writeln!(
                    formatter,
                    "None of them met the assumptions. If nothing can, the claim is true but empty."
                )?;
            }
            report.undefined.iter().try_for_each(|case| {
                write!(formatter, "An undefined case, which the proof leaves out:\n{case}")
            })?;
        }
        Ok(())
    }
}

/// The verdict with all its evidence.
impl fmt::Display for CheckResult {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(best) = &self.best {
            write!(formatter, "{}: the sharp value of {}\n{best}", printable(&self.id), best.name)?;
            return best.fails.iter().try_for_each(|fails| write!(formatter, "{}", fails.evidence));
        }
        writeln!(formatter, "{}: {}", printable(&self.id), self.headline())?;
        match [&*printable(&self.title), &*printable(&self.source)] {
            ["", ""] => {}
            [text, ""] | ["", text] => writeln!(formatter, "{text}")?,
            [title, source] => writeln!(formatter, "{title} ({source})")?,
        }
        self.write_evidence(formatter)?;
        let outcome = if self.expect == Expectation::Refuted { "Disproved" } else { "Proved" };
        self.theorem.iter().try_for_each(|theorem| write!(formatter, "{outcome} by the {theorem}"))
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
            let proof = result.provers();
            [id, result.headline(), tally.held.to_string(), tally.tied.to_string(), proof, title]
        };
        let header = ["id", "verdict", "held", "tied", "proof", "statement"].map(str::to_owned);
        let table: Vec<_> = [header].into_iter().chain(self.all.iter().map(cells)).collect();
        let [a, b, c, d, e] =
            std::array::from_fn(|column| table.iter().map(|line| line[column].len()).max().unwrap_or(0));
        for [id, verdict, held, tied, proof, title] in &table {
            writeln!(formatter, "{id:a$}  {verdict:b$}  {held:>c$}  {tied:>d$}  {proof:e$}  {title}")?;
        }
        let surprises: Vec<&CheckResult> =
            self.all.iter().filter(|result| result.surprise().is_some()).collect();
        writeln!(formatter, "\n{} of {} as expected.", self.all.len() - surprises.len(), self.all.len())?;
        writeln!(
            formatter,
            "not-refuted means searched, not proved; `proof` is what proves the verdict, in all settings or in some."
        )?;
        writeln!(formatter, "`mirrorcheck check ID` shows the evidence.")?;
        surprises.iter().try_for_each(|result| write!(formatter, "\n{result}"))
    }
}
