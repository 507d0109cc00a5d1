//! The search for a counterexample. It may be as heuristic as it likes: only the judge gives verdicts.
//!
//! A *search space* is a claim in one setting at one horizon, and a *candidate* is a short list of unconstrained
//! genes that decodes to a case of it. *Repairs* move that case onto the assumptions. *Workers* climb from candidate
//! to candidate, lowering the slack of an inequality, and hand the ends of their climbs to the judge.

mod candidate;
mod chart;
mod climb;
mod exact;
mod feasibility;
mod findings;
mod ladder;
mod layout;
mod moves;
mod noise;
mod objective;
mod repair;
mod report;
mod rounds;
mod sample;
mod scope;
mod shrink;
pub(crate) mod simpler;
mod slack;
pub(crate) mod sorts;
mod space;
pub(crate) mod table;
mod terms;
mod tie;
mod unknown;
mod worker;

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use self::ladder::Ladder;
pub use self::report::{Report, SearchedObjectives};
use self::rounds::Rounds;
use self::space::Brief;
use crate::claim::{Claim, ClaimError, fit};
use crate::geometry::{Selection, Setting};

/// The work of a search at effort 1, in the units of [`SearchSpace::work`](space::SearchSpace::work).
const WORK: f64 = 3.2e9;

/// How to search.
///
/// ```
/// use mirrorcheck::claim::{Claim, Search, Verdict};
///
/// let report = Search::default().run(&Claim::parse("s + 1/s >= 2.001")?)?;
/// assert_eq!(report.verdict(), Verdict::Refuted);
/// assert_eq!(report.witness.unwrap().case.to_json()["s"], "1");
/// # Ok::<(), mirrorcheck::claim::ClaimError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Search {
    /// Narrows the settings to which the claim applies.
    pub selection: Selection,
    /// The only dimension to search.
    pub dim: Option<NonZeroUsize>,
    /// The seed of every random choice.
    pub seed: u64,
    /// The work, as a multiple of the default. It is counted in operations, not in seconds.
    pub effort: f64,
    /// Set it from any thread to end the search with [`ClaimError::Cancelled`].
    pub cancel: Arc<AtomicBool>,
}

impl Default for Search {
    fn default() -> Self {
        Self { selection: Selection::default(), dim: None, seed: 0, effort: 1.0, cancel: Arc::default() }
    }
}

impl Search {
    /// Searches every built-in setting that the claim and the selection allow.
    pub fn run(&self, claim: &Claim) -> Result<Report, ClaimError> {
        self.run_in(claim, &self.settings(claim)?)
    }

    /// The settings that [`run`](Self::run) searches. Of several that the claim cannot tell apart, as when it
    /// does not use r, there is only the first.
    pub fn settings(&self, claim: &Claim) -> Result<Vec<Setting>, ClaimError> {
        scope::distinct(claim, self.all_settings(claim)?)
    }

    /// Every built-in setting that the claim and the selection allow, also those that it cannot tell apart.
    pub fn all_settings(&self, claim: &Claim) -> Result<Vec<Setting>, ClaimError> {
        scope::settings(claim, &self.selection)
    }

    /// Searches the given settings, which may have geometries of your own. Those that the claim's values or
    /// the dimension do not fit are left out; it is an error if that leaves none.
    pub fn run_in(&self, claim: &Claim, settings: &[Setting]) -> Result<Report, ClaimError> {
        let brief = Brief::new(claim, self.dim(claim)?, self)?;
        let (mut ladders, mut misfit) = (Vec::new(), None);
        for setting in settings {
            match Ladder::new(&brief, setting) {
                Ok(ladder) => ladders.push(ladder),
                Err(error) => misfit = misfit.or(Some(error)),
            }
        }
        if ladders.is_empty() {
            return Err(misfit.unwrap_or_else(|| ClaimError::NotApplicable(claim.spec().id.clone())));
        }
        let report = Rounds::new(&brief, &ladders).run();
        if self.is_cancelled() { Err(ClaimError::Cancelled) } else { report }
    }

    fn is_cancelled(&self) -> bool {
        self.cancel.load(Ordering::Relaxed)
    }

    fn work(&self) -> f64 {
        WORK * self.effort
    }

    /// The dimension on which the search, the claim and its values agree, if any names one.
    fn dim(&self, claim: &Claim) -> Result<Option<usize>, ClaimError> {
        let spec = claim.spec();
        if self.dim.zip(spec.dim).is_some_and(|(asked, own)| asked != own) {
            return Err(ClaimError::NotApplicable(spec.id.clone()));
        }
        let dim = self.dim.or(spec.dim).map(NonZeroUsize::get);
        match dim.zip(fit::dimension(&*claim.program(&claim.horizons().last())?, &spec.set)?) {
            Some((expected, (found, name))) if expected != found => Err(ClaimError::Dimension {
                name: name.to_owned(),
                found,
                other: "the search".to_owned(),
                expected,
            }),
            _ => Ok(dim),
        }
    }
}
