//! The verdict on one statement, from all the evidence there is.

use super::CheckError;
use crate::claim::{Claim, ClaimError, Expectation, Spec, Tally, Verdict};
use crate::geometry::Setting;
use crate::ledger::proof::CoqTheorem;
use crate::ledger::{Check, Finding, Sampling};
use crate::prove::latex::{self, Evidence};
use crate::prove::{Attempt, Obstacle, Proof, prove};
use crate::search::{Report, Search};
use crate::task::best::{Best, best};

/// The part of a search's effort that a shipped claim gets, so that the whole ledger takes seconds.
const SHIPPED_EFFORT: f64 = 0.25;

/// The part that a proved claim still gets: the search and the prover check each other.
const CROSS_CHECK_EFFORT: f64 = 0.01;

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
    /// The claim, unless Rust code checked the statement.
    pub claim: Option<Claim>,
    /// Its search.
    pub report: Option<Report>,
    /// The prover's certificates, for some or all of the settings.
    pub certificate: Option<Proof>,
    /// Why the prover has none for all of them.
    pub obstacle: Option<Obstacle>,
    /// The Coq theorem, which only a statement of the ledger can have.
    pub theorem: Option<CoqTheorem>,
    /// The sharp value, if one was asked for. The rest is then about the claim at the value that holds, or
    /// without one at the value that fails.
    pub best: Option<Best>,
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
    pub fn of_check(check: &Check, options: Sampling) -> Self {
        let (mut finding, theorem) = ((check.run)(options), CoqTheorem::of_check(check));
        if theorem.is_some() && matches!(finding.verdict, Verdict::NotRefuted | Verdict::Consistent) {
            finding.verdict = Verdict::Proved;
        }
        Self { theorem, ..Self::bare([check.id, check.title, check.source], check.expect, finding) }
    }

    fn bare(texts: [&str; 3], expect: Expectation, finding: Finding) -> Self {
        let [id, title, source] = texts.map(str::to_owned);
        let (claim, report, certificate, obstacle, theorem, best) = (None, None, None, None, None, None);
        Self { id, title, source, expect, finding, claim, report, certificate, obstacle, theorem, best }
    }

    /// Closes in on the sharp value of the scalar `name`.
    pub fn of_best(claim: &Claim, name: &str, search: &Search) -> Result<Self, CheckError> {
        let (best, mut set) = (best(claim, name, search)?, claim.spec().set.clone());
        let (mut report, mut certificate) = (Report::default(), None);
        if let Some(holds) = &best.holds {
            set.set_scalar(name, holds.value.clone())?;
            certificate = Some(holds.evidence.clone());
        } else if let Some(fails) = &best.fails {
            set.set_scalar(name, fails.value.clone())?;
            report.settings.push((fails.evidence.setting.clone(), Tally { failed: 1, ..Tally::default() }));
            report.witness = Some(fails.evidence.clone());
        }
        let verdict = if certificate.is_some() { Verdict::Proved } else { report.verdict() };
        let obstacle = best.obstacle.clone().filter(|_| certificate.is_none());
        Ok(Self {
            certificate,
            obstacle,
            best: Some(best),
            ..Self::of_report(claim.with_set(set)?, report, verdict)
        })
    }

    /// Tries to prove a claim, and then to refute it. Its `proof` key counts for nothing.
    pub fn of_claim(claim: &Claim, search: &Search) -> Result<Self, CheckError> {
        Self::new(
            claim,
            search,
            |is_proved| if is_proved { cross_check(claim, search) } else { search.run(claim) },
        )
    }

    /// The same for a claim of the ledger, whose Coq theorem counts too. It is searched even if it is proved, which
    /// tests the kernels' definitions against it.
    pub fn of_shipped(claim: &Claim, search: &Search) -> Result<Self, CheckError> {
        let mut result = Self::new(claim, search, |_| with_share(search, SHIPPED_EFFORT).run(claim))?;
        result.theorem = result.report.as_ref().and_then(|report| CoqTheorem::of(claim, report));
        if result.finding.verdict != Verdict::Refuted && result.settings().all(|own| result.is_proved_in(own))
        {
            result.finding.verdict = Verdict::Proved;
        }
        Ok(result)
    }

    /// `refute` searches, given whether the claim is proved.
    fn new(
        claim: &Claim,
        search: &Search,
        refute: impl FnOnce(bool) -> Result<Report, ClaimError>,
    ) -> Result<Self, CheckError> {
        let Attempt { proof: certificate, obstacle } =
            prove(claim, &search.all_settings(claim)?, &search.cancel);
        let report = refute(obstacle.is_none())?;
        let is_covered = |setting: &Setting| certificate.as_ref().is_some_and(|proof| proof.covers(setting));
        if let Some(setting) = report.settings_with(Verdict::Refuted).find(|setting| is_covered(setting)) {
            return Err(CheckError::Contradiction {
                id: claim.spec().id.clone(),
                setting: setting.to_string(),
            });
        }
        let verdict = if obstacle.is_none() { Verdict::Proved } else { report.verdict() };
        Ok(Self { certificate, obstacle, ..Self::of_report(claim.clone(), report, verdict) })
    }

    fn of_report(claim: Claim, report: Report, verdict: Verdict) -> Self {
        let only_setting = if let [(setting, _)] = report.settings.as_slice() { Some(setting) } else { None };
        let finding = Finding {
            verdict,
            witness: report.witness.as_ref().map(|witness| witness.case.to_json()),
            setting: report.witness.as_ref().map(|witness| &witness.setting).or(only_setting).cloned(),
            ..report.tally().into()
        };
        let Spec { id, title, source, expect, .. } = claim.spec();
        let bare = Self::bare([id, title, source], *expect, finding);
        Self { claim: Some(claim), report: Some(report), ..bare }
    }

    /// The settings searched.
    pub(super) fn settings(&self) -> impl Iterator<Item = &Setting> {
        self.report.iter().flat_map(|report| &report.settings).map(|(setting, _)| setting)
    }

    /// Whether a certificate or a Coq theorem settles the statement in `setting`.
    pub(super) fn is_proved_in(&self, setting: &Setting) -> bool {
        let is_own = |covered: &Setting| covered.to_string() == setting.to_string();
        self.certificate.as_ref().is_some_and(|proof| proof.covers(setting))
            || self.theorem.as_ref().is_some_and(|theorem| theorem.covered.iter().any(is_own))
    }

    /// The claim with its proof or its counterexample, for MathJax; `None` for a statement that Rust code checks.
    pub fn mathematics(&self) -> Option<String> {
        Some(latex::fragment(self.claim.as_ref()?, self.evidence()))
    }

    pub(super) fn evidence(&self) -> Evidence<'_> {
        let witness = self.report.as_ref().and_then(|report| report.witness.as_ref());
        witness
            .map(Evidence::Counterexample)
            .or(self.certificate.as_ref().map(Evidence::Proof))
            .unwrap_or(Evidence::None)
    }

    /// `None` if the verdict is the expected one.
    pub fn surprise(&self) -> Option<Surprise> {
        match (self.expect, self.finding.verdict) {
            _ if self.best.is_some() => None,
            (expect, verdict) if expect.is_met_by(verdict) => None,
            (_, Verdict::Inconclusive) | (Expectation::Proved, Verdict::NotRefuted | Verdict::Consistent) => {
                Some(Surprise::Unsettled)
            }
            _ => Some(Surprise::Contrary),
        }
    }
}

fn with_share(search: &Search, share: f64) -> Search {
    Search { effort: search.effort * share, ..search.clone() }
}

/// A brief search of a proved claim, in the first setting of each geometry if the claim's values fit one of those.
fn cross_check(claim: &Claim, search: &Search) -> Result<Report, ClaimError> {
    let (search, settings) = (with_share(search, CROSS_CHECK_EFFORT), search.settings(claim)?);
    let geometries = settings.chunk_by(|a, b| a.geometry().name() == b.geometry().name());
    let first: Vec<Setting> = geometries.clone().map(|alike| alike[0].clone()).collect();
    let Ok(mut report) = search.run_in(claim, &first) else { return search.run(claim) };
    let others = geometries.flat_map(|alike| &alike[1..]);
    report.settings.extend(others.map(|setting| (setting.clone(), Tally::default())));
    Ok(report)
}
