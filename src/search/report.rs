//! What a search found.

use std::fmt;

use super::space::SearchSpace;
use super::table;
use crate::claim::{Doubtful, Example, Objectives, Tally, Verdict};
use crate::geometry::{RidgeProfile, Setting};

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
    /// Without a witness: a case at which the claim had no value.
    pub undefined: Option<Doubtful>,
    /// Without a witness: a case that was not decided.
    pub undecided: Option<Doubtful>,
    /// The settings in which the sides of a `<` or `>` could not be told apart at a case of moderate numbers. They
    /// are all but certainly equal there, so the claim has not survived.
    pub tied_in: Vec<Setting>,
    /// If the claim has several horizons: at how many a case was tested, and how many there are.
    pub horizons: Option<(u64, u64)>,
    /// The objectives searched, unless the claim has none or fixes its own.
    pub family: Option<SearchedObjectives>,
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
        self.verdict_of(&self.tally(), !self.tied_in.is_empty())
    }

    fn verdict_of(&self, tally: &Tally, is_tied: bool) -> Verdict {
        match if self.is_identity { tally.verdict_on_identity() } else { tally.verdict() } {
            Verdict::NotRefuted if is_tied => Verdict::Inconclusive,
            verdict => verdict,
        }
    }

    /// Why the verdict is inconclusive, if it is.
    pub fn why_inconclusive(&self) -> Option<&'static str> {
        let Tally { held, tied, undecided, undefined, excluded, .. } = self.tally();
        Some(match self.verdict() {
            verdict if verdict != Verdict::Inconclusive => return None,
            _ if !self.tied_in.is_empty() => {
                "The sides of a strict comparison seem equal at a case, which would break it, but no enclosure can show that."
            }
            _ if undecided > held + tied => {
                "Most cases were undecided: the enclosures of two sides overlapped, or a value had none."
            }
            _ if tied > 0 => {
                "The sides were tied in every case, which is no evidence of an inequality. If they are equal, claim `==`."
            }
            _ if undefined > 0 => "The claim had no value at any case that the assumptions left.",
            _ if excluded > 0 => "No case met the assumptions.",
            _ => "The search could build no case of this claim.",
        })
    }

    /// The settings whose own cases come to `verdict`.
    pub fn settings_with(&self, verdict: Verdict) -> impl Iterator<Item = &Setting> {
        let is_tied =
            |setting: &Setting| self.tied_in.iter().any(|own| own.to_string() == setting.to_string());
        self.settings
            .iter()
            .filter(move |(setting, tally)| self.verdict_of(tally, is_tied(setting)) == verdict)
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
        self.undefined
            .iter()
            .try_for_each(|case| write!(formatter, "An undefined case, which does not count:\n{case}"))?;
        if let Some(reason) = self.why_inconclusive() {
            writeln!(formatter, "{reason}")?;
        }
        self.undecided.iter().try_for_each(|case| write!(formatter, "An undecided case:\n{case}"))?;
        if self.verdict() == Verdict::Inconclusive {
            return Ok(());
        }
        let horizons =
            self.horizons.map(|(tested, all)| format!(" and {tested} of {all} horizons")).unwrap_or_default();
        let objectives = self.family.map(|family| format!(", with {family}")).unwrap_or_default();
        writeln!(
            formatter,
            "This is a search, not a proof. It reached dimension {}{horizons}{objectives}.",
            self.max_dim
        )?;
        self.list(formatter, "Survived in", Verdict::NotRefuted)?;
        self.list(formatter, "Untested in", Verdict::Inconclusive)?;
        self.tightest.iter().try_for_each(|example| write!(formatter, "Tightest case:\n{example}"))
    }
}

/// The functions that a search really ranged over. It displays as their formula.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SearchedObjectives {
    asked: Objectives,
    /// Whether formulas were searched, and whether tables were.
    has_formulas: bool,
    has_tables: bool,
    has_matrix: bool,
    /// For each of [`RidgeProfile::ALL`], whether a setting had such ridges.
    has_ridges: [bool; 3],
}

impl SearchedObjectives {
    /// `None` if the claim has no function, or fixes each.
    pub(super) fn of<'s, 'a: 's>(spaces: impl Iterator<Item = &'s SearchSpace<'a>> + Clone) -> Option<Self> {
        let first =
            spaces.clone().next().filter(|space| space.free.objective || space.has_free_function())?;
        Some(Self {
            asked: first.brief.claim.spec().objective,
            has_formulas: !first.has_free_function(),
            has_tables: spaces.clone().any(|space| table::applies(space.brief.claim, space.setting)),
            has_matrix: spaces.clone().any(SearchSpace::has_matrix),
            has_ridges: RidgeProfile::ALL
                .map(|own| spaces.clone().any(|space| space.ridge_profile() == Some(own))),
        })
    }
}

impl fmt::Display for SearchedObjectives {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.has_formulas {
            return formatter.write_str("each function as a table of any member of its class");
        }
        match self.asked {
            Objectives::Linear | Objectives::Quadratic if !self.has_matrix => {
                Objectives::Linear.fmt(formatter)
            }
            _ if !self.has_matrix => formatter.write_str("F = linear + c*omega"),
            Objectives::Any => formatter.write_str("F = quadratic + c*omega + squared hinges"),
            asked => asked.fmt(formatter),
        }?;
        let profiles = RidgeProfile::ALL.into_iter().zip(self.has_ridges).filter(|(_, has)| *has);
        let terms: Vec<String> = profiles.map(|(profile, _)| profile.written("(a'x)")).collect();
        match terms.as_slice() {
            [] => Ok(()),
            [term] => write!(formatter, " + terms {term} where omega bounds them"),
            [others @ .., last] => {
                write!(formatter, " + terms {} or {last} where omega bounds them", others.join(", "))
            }
        }?;
        if self.has_tables {
            formatter.write_str(", and in the Euclidean geometry as a table of any F of its class")?;
        }
        Ok(())
    }
}
