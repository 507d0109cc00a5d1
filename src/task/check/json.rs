//! The object that `mirrorcheck check --json` prints for each claim.

use serde::{Serialize, Serializer};

use super::CheckResult;
use crate::claim::{Case, Doubtful, Example, SettingFlags, Verdict};
use crate::geometry::Setting;
use crate::ledger::Finding;
use crate::prove::Proof;
use crate::search::Report;
use crate::task::best::Best;

#[derive(Serialize)]
struct Written<'a> {
    id: &'a str,
    title: &'a str,
    source: &'a str,
    verdict: Verdict,
    as_expected: bool,
    held: u64,
    tied: u64,
    undecided: u64,
    undefined: u64,
    excluded: u64,
    proof: Option<&'a str>,
    proved_in: Vec<SettingFlags>,
    certificate: Option<&'a Proof>,
    unproved: Option<String>,
    best: Option<&'a Best>,
    witness: Option<Witness<'a>>,
    setting: Option<SettingFlags>,
    failure: Option<&'a Example>,
    tightest: &'a [Example],
    refuted_in: Vec<SettingFlags>,
    survived_in: Vec<SettingFlags>,
    objectives: Option<String>,
    horizons: Option<(u64, u64)>,
    reason: Option<&'a str>,
    undefined_case: Option<&'a Doubtful>,
    undecided_case: Option<&'a Doubtful>,
    details: &'a [String],
}

#[derive(Serialize)]
#[serde(untagged)]
enum Witness<'a> {
    Case(&'a Case),
    OfCheck(&'a serde_json::Value),
}

fn flags<'a>(settings: impl Iterator<Item = &'a Setting>) -> Vec<SettingFlags> {
    settings.map(|setting| SettingFlags::new(setting, None)).collect()
}

impl Serialize for CheckResult {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Finding { verdict, tally, witness, setting, details } = &self.finding;
        let no_search = Report::default();
        let report = self.report.as_ref().unwrap_or(&no_search);
        let failure = report.witness.as_ref();
        Written {
            id: &self.id,
            title: &self.title,
            source: &self.source,
            verdict: *verdict,
            as_expected: self.surprise().is_none(),
            held: tally.held,
            tied: tally.tied,
            undecided: tally.undecided,
            undefined: tally.undefined,
            excluded: tally.excluded,
            proof: self.theorem.as_ref().map(|theorem| theorem.name.as_str()),
            proved_in: flags(self.settings().filter(|setting| self.is_proved_in(setting))),
            best: self.best.as_ref(),
            certificate: self.certificate.as_ref(),
            unproved: self.obstacle.as_ref().map(ToString::to_string),
            witness: failure
                .map(|failure| Witness::Case(&failure.case))
                .or(witness.as_ref().map(Witness::OfCheck)),
            setting: setting
                .as_ref()
                .map(|setting| SettingFlags::new(setting, failure.map(|failure| failure.dim))),
            failure,
            tightest: &report.tightest,
            refuted_in: flags(report.settings_with(Verdict::Refuted)),
            survived_in: flags(report.settings_with(Verdict::NotRefuted)),
            objectives: report.family.map(|family| family.to_string()),
            horizons: report.horizons,
            reason: self
                .report
                .as_ref()
                .filter(|_| *verdict == Verdict::Inconclusive)
                .and_then(Report::why_inconclusive),
            undefined_case: report.undefined.as_ref(),
            undecided_case: report.undecided.as_ref(),
            details,
        }
        .serialize(serializer)
    }
}
