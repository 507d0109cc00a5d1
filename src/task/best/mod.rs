//! `check --best`: the sharp value of a scalar, between one that is proved and one that is refuted.
//!
//! Each end rests on the same checker or judge as a verdict does. Only the choice of values to try is heuristic, and
//! it supposes that the claim gets no harder as the scalar moves one way.
//!
//! ```
//! use mirrorcheck::claim::{Claim, Search, Spec};
//! use mirrorcheck::task::best::best;
//!
//! let claim = Claim::new(Spec {
//!     vars: vec!["f in smooth(1, 0)".to_owned(), "C in reals".to_owned()],
//!     claim: "f(x - grad(f, x)) - f(argmin(f)) <= C*norm(x - argmin(f))^2".to_owned(),
//!     ..Spec::default()
//! })?;
//! assert_eq!(best(&claim, "C", &Search::default())?.holds.unwrap().value.to_string(), "1/6");
//! # Ok::<(), mirrorcheck::claim::ClaimError>(())
//! ```

mod bisect;
mod estimate;

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};

use rug::Rational;
use serde::{Serialize, Serializer};

use crate::claim::{Bounds, Case, Claim, ClaimError, Example, Sort};
use crate::geometry::Setting;
use crate::language::nearest;
use crate::number::Constant;
use crate::prove::{Obstacle, Proof, prove};
use crate::sdp::{Float, simplest_between};
use crate::search::Search;

/// The two ends are close enough at this relative distance.
const CLOSE: f64 = 1e-6;

/// What is known of the sharp value. It serialises as `{holds, fails}`, each an exact string or null.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Best {
    /// The scalar.
    pub name: String,
    /// The most daring value at which the claim was proved, in every setting and at every horizon.
    pub holds: Option<Attained<Proof>>,
    /// The most cautious one at which it was refuted.
    pub fails: Option<Attained<Example>>,
    /// Why there is no proof at the last value that lacks one.
    pub obstacle: Option<Obstacle>,
}

/// A value of the scalar, with what shows the verdict there.
#[derive(Clone, Debug)]
pub struct Attained<Evidence> {
    /// The value.
    pub value: Constant,
    /// A proof, or a counterexample.
    pub evidence: Evidence,
}

impl Serialize for Best {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Ends {
            holds: Option<String>,
            fails: Option<String>,
        }
        let holds = self.holds.as_ref().map(|end| end.value.to_string());
        Ends { holds, fails: self.fails.as_ref().map(|end| end.value.to_string()) }.serialize(serializer)
    }
}

impl fmt::Display for Best {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let at = |value: &Constant| match value.to_string() {
            fraction if fraction.contains('/') => {
                format!("{} = {fraction} (about {:.9})", self.name, value.nearest())
            }
            decimal => format!("{} = {decimal}", self.name),
        };
        match (&self.holds, &self.obstacle) {
            (Some(holds), _) => writeln!(formatter, "Proved at  {}", at(&holds.value))?,
            (None, Some(obstacle)) => {
                writeln!(formatter, "The prover reached no value of {}: {obstacle}.", self.name)?
            }
            (None, None) => writeln!(formatter, "No value of {} was proved.", self.name)?,
        }
        match &self.fails {
            Some(fails) => writeln!(formatter, "Refuted at {}", at(&fails.value)),
            None => writeln!(formatter, "No value of {} was refuted.", self.name),
        }
    }
}

/// Closes in on the value of the scalar variable `name` at which `claim` turns from false to true. A value
/// that the claim sets for it is passed over.
pub fn best(claim: &Claim, name: &str, search: &Search) -> Result<Best, ClaimError> {
    let last = claim.program(&claim.horizons().last())?;
    let scalars = || last.variables.iter().filter(|variable| variable.sort == Sort::Scalar);
    let Some(variable) = scalars().find(|variable| variable.name == name) else {
        let nearest = nearest(name, scalars().map(|variable| variable.name.as_str())).map(str::to_owned);
        return Err(ClaimError::NoSuchScalar { name: name.to_owned(), nearest });
    };
    let best = Best { name: name.to_owned(), holds: None, fails: None, obstacle: None };
    let (settings, bounds, cancel) = (search.settings(claim)?, variable.bounds.clone(), &*search.cancel);
    let mut bracket =
        Bracket { claim, search, settings, cancel, bounds, easier: None, unproved: Vec::new(), best };
    bracket.by_semidefinite_programs()?;
    if !bracket.is_closed() {
        bracket.by_bisection()?;
    }
    if bracket.is_cancelled() { Err(ClaimError::Cancelled) } else { Ok(bracket.best) }
}

/// The search for the sharp value.
struct Bracket<'a> {
    claim: &'a Claim,
    search: &'a Search,
    /// Those that a search tells apart. A proof must cover the others too.
    settings: Vec<Setting>,
    cancel: &'a AtomicBool,
    bounds: Bounds,
    /// 1 if a greater value makes the claim easier, and −1 if a lesser does.
    easier: Option<f64>,
    /// The values at which the prover failed.
    unproved: Vec<Rational>,
    best: Best,
}

/// The size against which a distance from `value` is relative.
fn size(value: &Rational) -> f64 {
    if *value == 0 { 1.0 } else { value.to_f64().abs() }
}

/// The simplest fraction between two offsets from `value`, relative to its size.
fn simplest_near(value: &Rational, offsets: [f64; 2]) -> Rational {
    let [a, b] = offsets.map(|offset| value + (offset * size(value)).to_rational());
    if a <= b { simplest_between(&a, &b) } else { simplest_between(&b, &a) }
}

impl Bracket<'_> {
    fn holds(&self) -> Option<Rational> {
        self.best.holds.as_ref().map(|end| (&end.value).into())
    }

    fn fails(&self) -> Option<Rational> {
        self.best.fails.as_ref().map(|end| (&end.value).into())
    }

    fn is_cancelled(&self) -> bool {
        self.cancel.load(Ordering::Relaxed)
    }

    fn is_closed(&self) -> bool {
        self.holds()
            .zip(self.fails())
            .is_some_and(|(holds, fails)| (fails - &holds).to_f64().abs() <= CLOSE * size(&holds))
    }

    fn admits(&self, value: &Rational) -> bool {
        self.bounds.contains(Constant::from(value).exact())
    }

    /// Whether `value` makes the claim easier than `other` does.
    fn is_easier(&self, value: &Rational, other: &Rational) -> bool {
        self.easier.is_some_and(|easier| if easier > 0.0 { value > other } else { value < other })
    }

    /// Values to begin with, the likeliest first.
    fn probes(&self) -> Vec<Rational> {
        let ends = [&self.bounds.low, &self.bounds.high]
            .map(|end| end.as_ref().map(|end| Rational::from(&end.value)));
        let shares =
            [(1, 1000), (1, 1), (100, 1), (1, 1_000_000_000), (1_000_000, 1), (0, 1)].map(Rational::from);
        let mut probes: Vec<Rational> = match ends {
            [Some(low), Some(high)] => {
                let shares = [(1, 1000), (999, 1000), (1, 2), (0, 1), (1, 1)].map(Rational::from);
                shares.map(|share| (high.clone() - &low) * share + &low).into()
            }
            [Some(low), None] => shares.map(|share| share + &low).into(),
            [None, Some(high)] => shares.map(|share| &high - share).into(),
            [None, None] => shares.into_iter().chain([-1, -1_000_000].map(Rational::from)).collect(),
        };
        probes.retain(|value| self.admits(value));
        probes
    }

    fn with_value(&self, case: &Case, value: &Rational) -> Result<Case, ClaimError> {
        let mut case = case.clone();
        case.set_scalar(&self.best.name, value)?;
        Ok(case)
    }

    fn claim_at(&self, value: &Rational) -> Result<Claim, ClaimError> {
        self.claim.with_set(self.with_value(&self.claim.spec().set, value)?)
    }

    /// Whether the claim is proved at `value`, which then becomes the end that holds.
    fn proves(&mut self, value: &Rational) -> Result<bool, ClaimError> {
        if !self.admits(value) || self.unproved.contains(value) {
            return Ok(false);
        }
        let attempt = prove(&self.claim_at(value)?, &self.search.all_settings(self.claim)?, self.cancel);
        let Some(evidence) = attempt.proof.filter(|_| attempt.obstacle.is_none()) else {
            self.unproved.push(value.clone());
            self.best.obstacle = attempt.obstacle;
            return Ok(false);
        };
        self.best.holds = Some(Attained { value: value.into(), evidence });
        Ok(true)
    }

    /// Takes a counterexample at `value` for the end that fails, unless that is further already.
    fn record(&mut self, value: &Rational, evidence: Example) {
        if !self.fails().is_some_and(|known| self.is_easier(&known, value)) {
            self.best.fails = Some(Attained { value: value.into(), evidence });
        }
    }
}
