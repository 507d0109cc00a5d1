//! The sharp value as the root of a semidefinite program's margin, by Newton's method from the side that fails.

use rug::Rational;

use super::{Bracket, CLOSE, simplest_near, size};
use crate::claim::{ClaimError, Example};
use crate::geometry::Setting;
use crate::language::Op;
use crate::prove::{Instance, Worst};
use crate::sdp::{Float, rounded};
use crate::search::table::{Tables, applies};

/// How many values of the other scalars are tried for a worse case, and how often one may turn up.
const ROUNDS: usize = 60;
const RESTARTS: usize = 8;

/// The last step of Newton's method, relative to the root, when `f64` is enough and when 106 bits are used. The
/// root's error is some 10⁻³ and 10⁻⁹ times that.
const COARSE: f64 = 2e-5;
const FINE: f64 = 1e-11;

/// A value at which the claim fails, with its worst case.
struct Failing {
    value: Rational,
    instance: Instance,
    worst: Worst,
}

impl Bracket<'_> {
    /// Does what it can where the claim is linear in a Gram matrix.
    pub(super) fn by_semidefinite_programs(&mut self) -> Result<(), ClaimError> {
        let has_objective = self.claim.program(&self.claim.horizons().last())?.uses(Op::uses_objective);
        let suits = |own: &&Setting| {
            applies(self.claim, own) || (!has_objective && own.geometry().is_half_squared_distance())
        };
        let Some(setting) = self.settings.iter().find(suits).cloned() else {
            return Ok(());
        };
        let mut failing = None;
        for (rounds, value) in [0, ROUNDS / 4]
            .into_iter()
            .flat_map(|rounds| self.probes().into_iter().map(move |value| (rounds, value)))
        {
            if failing.is_none() {
                failing = self.failing(&setting, value, rounds)?;
            }
        }
        let Some(mut failing) = failing else { return Ok(()) };
        for restart in 0..=RESTARTS {
            let Some(mut root) = self.newton(&mut failing, COARSE)? else { return Ok(()) };
            let easier = self.easier.unwrap_or(1.0);
            let mut is_proved = self.proves_recognised(&mut root, 1e-7)?;
            if !is_proved && restart < RESTARTS && !self.is_cancelled() {
                // Another horizon, another link or other scalars may fail for longer.
                let beyond = simplest_near(&root, [easier * 1e-5, easier * 2e-5]);
                if let Some(worse) = self.failing(&setting, beyond, ROUNDS)? {
                    failing = worse;
                    continue;
                }
            }
            self.refute_near(&root, &failing)?;
            if !is_proved
                && failing.worst.is_small()
                && let Some(fine) = self.newton(&mut failing, FINE)?
            {
                root = fine;
                is_proved = self.proves_recognised(&mut root, 1e-17)?;
            }
            if !is_proved {
                self.proves(&short(&root, easier))?;
            }
            break;
        }
        Ok(())
    }

    fn failing(
        &self,
        setting: &Setting,
        value: Rational,
        rounds: usize,
    ) -> Result<Option<Failing>, ClaimError> {
        if !self.admits(&value) {
            return Ok(None);
        }
        let found = Tables::new(&self.claim_at(&value)?, setting, None, self.search.seed).worst(rounds);
        Ok(found.filter(|(_, worst)| worst.margin.is_positive()).map(|(instance, worst)| Failing {
            value,
            instance,
            worst,
        }))
    }

    fn instance_at(&self, instance: &Instance, value: &Rational) -> Result<Instance, ClaimError> {
        Ok(Instance { scalars: self.with_value(&instance.scalars, value)?, ..instance.clone() })
    }

    /// Moves `failing` on until the root is within `tolerance` of it, and gives that root.
    fn newton(&mut self, failing: &mut Failing, tolerance: f64) -> Result<Option<Rational>, ClaimError> {
        // Where the root is zero, only the start gives a scale.
        let (start, mut ceiling) = (failing.value.to_f64(), None::<Rational>);
        for _ in 0..60 {
            let Failing { value, instance, worst } = &*failing;
            let nudge = rounded(&(1e-10 * size(value)).to_rational(), 1);
            let nudge = if self.admits(&(value + nudge.clone())) { nudge } else { -nudge };
            let slope = worst
                .gain(&self.instance_at(instance, &(value + nudge.clone()))?)
                .map(|gain| gain / nudge.to_f64());
            // The margin lies between its value and that plus its error.
            let step = slope.map(|slope| -(worst.margin.value + worst.margin.error / 4.0) / slope);
            let Some(step) = step.filter(|step| step.is_normal() && !self.is_cancelled()) else {
                return Ok(None);
            };
            let step = step.abs() * *self.easier.get_or_insert(step.signum());
            let root = value + step.to_rational();
            let floor = if start * step < 0.0 { 1e-6 * start.abs() } else { 0.0 };
            let scale = root.to_f64().abs().max(floor);
            if step.abs() <= tolerance * scale {
                return Ok(Some(if root.to_f64().abs() < 1e-2 * step.abs() {
                    Rational::new()
                } else {
                    root
                }));
            }
            // Stopping short keeps to the side where the margin has a slope.
            let shortfall =
                (0.3 * tolerance * scale / step.abs()).max(if tolerance < COARSE { 1e-4 } else { 1e-3 });
            let mut next = value + (step * (1.0 - shortfall)).to_rational();
            for halving in 0..=40 {
                if halving == 40 {
                    return Ok(ceiling);
                }
                if let Some(ceiling) = ceiling.as_ref().filter(|ceiling| !self.is_easier(ceiling, &next)) {
                    if (ceiling.clone() - value).to_f64().abs() <= 1e-3 * tolerance * scale {
                        return Ok(Some(ceiling.clone()));
                    }
                    next = (value.clone() + ceiling) / 2;
                }
                next = rounded(
                    &next,
                    4 - (1e-3 * (next.clone() - value).to_f64().abs() / size(&next)).log10() as i32,
                );
                let instance = self.instance_at(instance, &next)?;
                let again = self.admits(&next).then(|| worst.again(&instance, tolerance < COARSE)).flatten();
                if let Some(worst) = again.filter(|worst| worst.margin.is_positive()) {
                    *failing = Failing { value: next, instance, worst };
                    break;
                }
                ceiling = Some(next.clone());
            }
        }
        Ok(None)
    }

    /// Whether `root` is a fraction, up to a relative `error`, at which the claim is proved. It then becomes that.
    fn proves_recognised(&mut self, root: &mut Rational, error: f64) -> Result<bool, ClaimError> {
        let near = simplest_near(root, [-error, error]);
        // Among so many fractions as there are with this denominator, one would be this near by chance.
        let chance = (near.clone() - &*root).to_f64().abs() * near.denom().to_f64().powi(2);
        let is_proved = chance < 2e-3 && self.proves(&near)?;
        if is_proved {
            *root = near;
        }
        Ok(is_proved)
    }

    /// Looks for a counterexample just short of `root`, and failing that ever further from it.
    fn refute_near(&mut self, root: &Rational, failing: &Failing) -> Result<(), ClaimError> {
        for distance in [1.0, 1e2, 1e4] {
            let value = short(root, -distance * self.easier.unwrap_or(1.0));
            let Some(claim) = self.admits(&value).then(|| self.claim_at(&value)).transpose()? else {
                continue;
            };
            let (instance, dim) =
                (self.instance_at(&failing.instance, &value)?, self.search.dim.or(claim.spec().dim));
            let Some(worst) = failing.worst.again(&instance, false) else { continue };
            let case = Tables::new(&claim, &instance.setting, dim.map(usize::from), self.search.seed)
                .witness(&instance, &worst, false);
            if let Some(example) = case.and_then(|case| Example::new(&claim, &instance.setting, case, None)) {
                self.record(&value, example);
                break;
            }
        }
        Ok(())
    }
}

/// A short decimal beside `root`. Those at the distances 1 and −1 are [`CLOSE`] enough to each other.
fn short(root: &Rational, distance: f64) -> Rational {
    let offset = |value: &Rational| (value.clone() - root).to_f64() / (distance * CLOSE * size(root));
    let aim = root + (0.37 * distance * CLOSE * size(root)).to_rational();
    let decimals = (1..20).map(|digits| rounded(&aim, digits));
    decimals.into_iter().find(|value| (0.25..0.49).contains(&offset(value))).unwrap_or(aim)
}
