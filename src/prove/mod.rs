//! Proofs of claims, for every value of their variables and every setting of a kind at once.
//!
//! A claim becomes a linear form in atoms such as F(x) and ⟨g, y⟩, whose coefficients are rational functions of its
//! scalars. A proof writes that form as a sum of known facts with nonnegative multipliers.
//!
//! | Part | Job | Trusted |
//! |---|---|---|
//! | `algebra`, `model`, `fact` | exact arithmetic, the claim as forms, and the facts | yes |
//! | `check` | accepts or rejects a certificate | yes |
//! | `search` | finds a certificate | no |
//!
//! ```
//! use std::sync::atomic::AtomicBool;
//! use mirrorcheck::{claim::Claim, geometry::Setting, prove::prove};
//!
//! let claim = Claim::parse("2*bfbe(x, rho/2) >= bgm(x, rho)")?;
//! let attempt = prove(&claim, &[Setting::parse("entropy", None, None)?], &AtomicBool::new(false));
//! assert_eq!(attempt.obstacle, None);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod algebra;
mod arguments;
mod certificate;
mod check;
pub mod coq;
mod fact;
pub mod latex;
mod model;
mod obstacle;
mod proof;
mod search;
mod spelling;
#[cfg(test)]
mod tests;
mod written;

use std::cell::OnceCell;
use std::sync::atomic::{AtomicBool, Ordering};

pub use obstacle::Obstacle;
pub use proof::Proof;
pub(crate) use search::gram::{Instance, Outline, Worst};

use crate::claim::{Claim, fit};
use crate::geometry::Setting;
use crate::language::Need;
use certificate::Argument;
use check::Theorem;
use model::{Model, Scope};
use search::Work;

/// The work for all horizons, and for proofs in only some of the settings. Four million units take about a second.
const WORK: usize = 40_000_000;
const PARTIAL_WORK: usize = 600_000;

/// Each horizon gets a proof of its own.
const MAX_HORIZONS: u64 = 10_000;

/// What the prover made of a claim.
#[derive(Clone, Debug)]
pub struct Attempt {
    /// A proof for some or all of the settings, at every horizon.
    pub proof: Option<Proof>,
    /// Why there is none for all of them; `None` if there is.
    pub obstacle: Option<Obstacle>,
}

/// Tries to prove `claim` in each of `settings`. The work is bounded by a count, so the result is reproducible.
pub fn prove(claim: &Claim, settings: &[Setting], cancel: &AtomicBool) -> Attempt {
    let mut open: Vec<Scope> = settings.iter().map(Scope::of).collect();
    let Some(common) = open.iter().copied().reduce(Scope::meet) else {
        return Attempt { proof: None, obstacle: Some(Obstacle::Vacuous) };
    };
    let (whole, partial) = (Work::new(WORK, cancel), OnceCell::new());
    let (mut theorems, mut obstacle) = (Vec::new(), None);
    for scope in scopes(claim, &open) {
        let is_covered = |own: &Scope| scope.meet(*own) == scope;
        if !open.iter().any(is_covered) {
            continue;
        }
        let work = if is_covered(&common) {
            &whole
        } else {
            partial.get_or_init(|| Work::new(PARTIAL_WORK, cancel))
        };
        match at_every_horizon(claim, settings, scope, work) {
            Ok(found) => {
                theorems.extend(found);
                open.retain(|own| !is_covered(own));
            }
            Err(_) if cancel.load(Ordering::Relaxed) => obstacle = Some(Obstacle::Cancelled),
            Err(Obstacle::Vacuous) if is_covered(&common) => {
                return Attempt { proof: None, obstacle: Some(Obstacle::Vacuous) };
            }
            Err(own) if is_covered(&common) => obstacle = Some(own),
            Err(_) => {}
        }
    }
    let obstacle = (!open.is_empty()).then(|| obstacle.unwrap_or(Obstacle::TooLarge));
    Attempt { proof: (!theorems.is_empty()).then(|| Proof::new(theorems)), obstacle }
}

/// The scopes to try, from the widest: a proof that assumes less is simpler, and says more.
fn scopes(claim: &Claim, settings: &[Scope]) -> Vec<Scope> {
    let needs_euclidean = claim.first_program().needs.contains(&Need::EuclideanGeometry);
    let mut scopes = Vec::new();
    for flags in [0b0000, 0b0001, 0b0011, 0b1001, 0b1011, 0b0111, 0b1101, 0b1111] {
        let has = |bit: u8| flags & (1_u8 << bit) != 0;
        let least = Scope { strongly_convex: has(0), unregularised: has(1), free: has(2), euclidean: has(3) };
        let Some(scope) =
            settings.iter().copied().filter(|own| least.meet(*own) == least).reduce(Scope::meet)
        else {
            continue;
        };
        let general = Scope { euclidean: false, free: false, ..scope };
        for scope in [general, scope] {
            if !scopes.contains(&scope) && (scope.euclidean || !needs_euclidean) {
                scopes.push(scope);
            }
        }
    }
    scopes
}

/// A horizon at which the assumptions cannot hold is proved like any other, but they must hold at some.
fn at_every_horizon(
    claim: &Claim,
    settings: &[Setting],
    scope: Scope,
    work: &Work,
) -> Result<Vec<Theorem>, Obstacle> {
    let mut theorems = Vec::new();
    if claim.horizons().count() > MAX_HORIZONS {
        return Err(Obstacle::TooLarge);
    }
    for horizon in claim.horizons().all() {
        let program = claim.program(&horizon).map_err(|_| Obstacle::TooLarge)?;
        let mut covered = settings.iter().filter(|setting| scope.covers(setting));
        covered
            .try_for_each(|setting| fit::check_setting(&program, setting))
            .map_err(|error| Obstacle::Unsuited(error.to_string()))?;
        work.spend(100 + 10 * program.nodes.len()).ok_or(Obstacle::TooLarge)?;
        let (set, program) = (&claim.spec().set, &program);
        let exactly = || within_its_share(Model::new(program.clone(), scope, set)?, work);
        // A proof from the algebra of a few roots is shorter, and can be sharp. Many make the coefficients explode.
        theorems.push(match Model::enclosing(program.clone(), scope, set) {
            Some(model) if model.points.len() > 4 => {
                within_its_share(model, work).or_else(|own| exactly().or(Err(own)))?
            }
            Some(model) => exactly().or_else(|own| within_its_share(model, work).or(Err(own)))?,
            None => exactly()?,
        });
    }
    let is_vacuous = |theorem: &Theorem| {
        theorem.model().goals.is_empty()
            || theorem.certificate().arguments.iter().any(is_absurd)
            || search::is_vacuous(theorem.model(), work)
    };
    if theorems.iter().all(is_vacuous) { Err(Obstacle::Vacuous) } else { Ok(theorems) }
}

/// Whether none of its cases can arise.
fn is_absurd(argument: &Argument) -> bool {
    match argument {
        Argument::Sum(combination) => combination.is_absurd,
        Argument::Cases(_, cases) => cases.iter().all(is_absurd),
    }
}

/// A small claim that is out of reach should not hold up the search for a counterexample.
fn within_its_share(model: Model, work: &Work) -> Result<Theorem, Obstacle> {
    work.within(1_000_000 + 10_000 * model.points.len().pow(3), || {
        search::prove(model, work).map_err(|own| if work.is_spent() { Obstacle::TooLarge } else { own })
    })
}
