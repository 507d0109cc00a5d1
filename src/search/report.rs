//! What a search found.

use std::fmt;

use crate::claim::{Example, Objectives, Tally, Verdict};
use crate::geometry::Setting;

/// The result of a search.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// Each setting searched, with the cases judged in it.
    pub settings: Vec<(Setting, Tally)>,
    /// A case that certainly fails, shrunk.
    pub witness: Option<Example>,
    /// Without a witness: for each link of the claim, the tested case that came closest to breaking it.
    pub tightest: Vec<Example>,
    /// The largest dimension of a tested case.
    pub max_dim: usize,
    /// The objectives searched, unless the claim has none or fixes its own.
    pub family: Option<Objectives>,
    /// Whether the claim has an `==`, for which ties count.
    pub is_identity: bool,
}

impl Report {
    /// The cases of all settings together.
    pub fn tally(&self) -> Tally {
        let mut total = Tally::default();
        self.settings.iter().for_each(|(_, tally)| total += *tally);
        total
    }

    /// What they come to.
    pub fn verdict(&self) -> Verdict {
        self.verdict_of(&self.tally())
    }

    fn verdict_of(&self, tally: &Tally) -> Verdict {
        if self.is_identity { tally.verdict_on_identity() } else { tally.verdict() }
    }

    /// The settings whose own cases come to `verdict`.
    pub fn settings_with(&self, verdict: Verdict) -> impl Iterator<Item = &Setting> {
        self.settings
            .iter()
            .filter(move |(_, tally)| self.verdict_of(tally) == verdict)
            .map(|(setting, _)| setting)
    }

    /// Lists those settings under a heading, as few lines as their common parts allow.
    fn list(&self, formatter: &mut fmt::Formatter<'_>, heading: &str, verdict: Verdict) -> fmt::Result {
        let settings: Vec<&Setting> = self.settings_with(verdict).collect();
        if settings.is_empty() {
            return Ok(());
        }
        match self.settings.len() {
            1 => writeln!(formatter, "{heading} the one setting:")?,
            all => writeln!(formatter, "{heading} {} of {all} settings:", settings.len())?,
        }
        for of_geometry in settings.chunk_by(|a, b| a.geometry().name() == b.geometry().name()) {
            let regularisers = |settings: &[&Setting]| {
                settings
                    .iter()
                    .map(|setting| setting.regulariser().to_string())
                    .collect::<Vec<_>>()
                    .join(", ")
            };
            let by_domain: Vec<&[&Setting]> = of_geometry.chunk_by(|a, b| a.domain() == b.domain()).collect();
            for alike in by_domain.chunk_by(|a, b| regularisers(a) == regularisers(b)) {
                let domains: Vec<String> =
                    alike.iter().map(|settings| settings[0].domain().to_string()).collect();
                let name = of_geometry[0].geometry().name();
                writeln!(formatter, "  {name} on {}; reg {}", domains.join(", "), regularisers(alike[0]))?;
            }
        }
        Ok(())
    }
}

/// All but the verdict: the witness or the tightest cases, and what was searched.
impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(witness) = &self.witness {
            write!(formatter, "Certified counterexample:\n{witness}Replay it:\n  {}\n", witness.replay())?;
            if self.settings.len() > 1 {
                self.list(formatter, "Refuted in", Verdict::Refuted)?;
                self.list(formatter, "Survived in", Verdict::NotRefuted)?;
                self.list(formatter, "Untested in", Verdict::Inconclusive)?;
            }
            return Ok(());
        }
        writeln!(formatter, "Cases: {}.", self.tally())?;
        if self.verdict() == Verdict::Inconclusive {
            return writeln!(formatter, "No case certainly met the assumptions and decided the claim.");
        }
        let objectives = self.family.map(|family| format!(", with {family}")).unwrap_or_default();
        writeln!(
            formatter,
            "This is a search, not a proof. It reached dimension {}{objectives}.",
            self.max_dim
        )?;
        self.list(formatter, "Survived in", Verdict::NotRefuted)?;
        self.list(formatter, "Untested in", Verdict::Inconclusive)?;
        self.tightest.iter().try_for_each(|example| write!(formatter, "Tightest case:\n{example}"))
    }
}
