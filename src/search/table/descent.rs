//! Moves the unknowns until they meet their conditions, by Levenberg and Marquardt's method on the shortfalls.
//!
//! Each inequality is asked to hold with a margin, measured as a distance among the unknowns, so that the solution
//! survives rounding. The margin shrinks whenever the method stalls.

use super::candidate::Candidate;
use super::conditions::Conditions;
use crate::sdp::{Float, Matrix, Sense};

/// The step of a finite difference, and the least margin that `f64` can show, both in the unknowns' units.
const NUDGE: f64 = 1e-7;
const LEAST_MARGIN: f64 = 1e-14;

/// The entries of a Jacobian, and the work after which a candidate takes no more steps.
const MAX_SLOPES: usize = 1 << 23;
const MAX_WORK: f64 = 2e9;

/// The conditions near a point, as linear functions of a step of the free unknowns.
pub(super) struct Linearisation {
    /// One row of unit length for each condition that moves.
    pub slopes: Matrix<f64>,
    /// Its place among the conditions, its sense, and what it was multiplied by.
    pub rows: Vec<(usize, Sense, f64)>,
}

impl Linearisation {
    fn scaled(&self, conditions: &Conditions<f64>) -> Vec<f64> {
        self.rows.iter().map(|&(index, _, weight)| conditions[index].0 * weight).collect()
    }

    fn shortfalls(&self, values: &[f64], margin: f64) -> Vec<f64> {
        let shortfall = |(&(_, sense, _), value): (&(usize, Sense, f64), &f64)| match sense {
            Sense::Zero => *value,
            Sense::Nonnegative | Sense::Positive => (value - margin).min(0.0),
        };
        self.rows.iter().zip(values).map(shortfall).collect()
    }

    fn cost(&self, values: &[f64], margin: f64) -> f64 {
        self.shortfalls(values, margin).iter().map(|shortfall| shortfall * shortfall).sum()
    }

    /// The step that minimises the linearised cost plus `damping` times its squared length, by Newton's method.
    fn step(&self, values: &[f64], margin: f64, damping: f64, work: &mut f64) -> Option<Vec<f64>> {
        let size = self.slopes.columns;
        let after =
            |step: &[f64]| self.slopes.apply(step).iter().zip(values).map(|(a, b)| a + b).collect::<Vec<_>>();
        let total = |step: &[f64]| {
            self.cost(&after(step), margin) + damping * step.iter().map(|s| s * s).sum::<f64>()
        };
        let (mut step, mut least) = (vec![0.0; size], self.cost(values, margin));
        for _ in 0..12 {
            let shortfalls = self.shortfalls(&after(&step), margin);
            let active: Vec<usize> = (0..values.len())
                .filter(|&i| shortfalls[i] != 0.0 || self.rows[i].1 == Sense::Zero)
                .collect();
            let slopes = Matrix::from_fn(active.len(), size, |i, j| self.slopes[(active[i], j)]);
            let normal = slopes.transposed().times(&slopes).plus(damping, &Matrix::identity(size));
            *work += (size * (size * (active.len() + size) / 10 + 4 * values.len())) as f64;
            let mut change = self.slopes.apply_transposed(&shortfalls);
            change.iter_mut().zip(&step).for_each(|(change, step)| *change += damping * step);
            f64::cholesky(&normal)?.solve(&mut change);
            let shorter = (0..10).map(|halvings| {
                let next: Vec<f64> =
                    step.iter().zip(&change).map(|(s, c)| s - c * 0.5_f64.powi(halvings)).collect();
                (total(&next), halvings, next)
            });
            let Some((cost, halvings, next)) = shorter.into_iter().find(|(cost, ..)| *cost < least) else {
                break;
            };
            let is_settled = halvings == 0 && cost > 0.99 * least;
            (least, step) = (cost, next);
            if is_settled {
                break;
            }
        }
        Some(step)
    }
}

/// Whether an inequality holds; an equality is taken to.
fn holds(&(value, sense): &(f64, Sense)) -> bool {
    sense == Sense::Zero || value > 0.0 || (value == 0.0 && sense == Sense::Nonnegative)
}

impl Candidate<'_> {
    /// `None` if a condition fails and no free unknown moves it, or past the limits.
    pub(super) fn linearise(&mut self, free: &[usize], here: &Conditions<f64>) -> Option<Linearisation> {
        if free.len() * here.len().max(free.len()) > MAX_SLOPES || self.work > MAX_WORK {
            return None;
        }
        let mut columns = Matrix::zeros(free.len(), here.len());
        for (column, &unknown) in free.iter().enumerate() {
            let nudged = [NUDGE, -NUDGE]
                .into_iter()
                .find_map(|nudge| Some((self.conditions_after(&[(unknown, nudge)])?, nudge)));
            let (there, nudge) = nudged?;
            for ((slope, there), here) in columns.row_mut(column).iter_mut().zip(there).zip(here) {
                *slope = (there.0 - here.0) / nudge;
            }
        }
        let (all, mut rows) = (columns.transposed(), Vec::new());
        for (index, condition) in here.iter().enumerate() {
            let length = all.row(index).iter().map(|slope| slope * slope).sum::<f64>().sqrt();
            if length > 0.0 {
                rows.push((index, condition.1, length.recip()));
            } else if !holds(condition) || (condition.1 == Sense::Zero && condition.0 != 0.0) {
                return None;
            }
        }
        Some(Linearisation {
            slopes: Matrix::from_fn(rows.len(), free.len(), |i, j| all[(rows[i].0, j)] * rows[i].2),
            rows,
        })
    }

    /// Whether it meets its conditions after at most `iterations` steps. The first `margin` is given.
    pub(super) fn descend(&mut self, mut margin: f64, iterations: usize) -> bool {
        let (free, mut damping) = (self.free(), 1e-4);
        let Some(mut here) = self.conditions_after(&[]) else { return false };
        for iteration in 0..=iterations {
            let inequalities_hold = here.iter().all(holds);
            if inequalities_hold && here.iter().all(|&(value, sense)| sense != Sense::Zero || value == 0.0) {
                return true;
            }
            if free.is_empty() || (iteration == iterations && !inequalities_hold) {
                break;
            }
            let Some(linear) = self.linearise(&free, &here) else { break };
            let values = linear.scaled(&here);
            if inequalities_hold && linear.cost(&values, 0.0) < LEAST_MARGIN.powi(2) {
                return true;
            }
            let mut cost = linear.cost(&values, margin);
            let mut gain = 0.0;
            for _ in 0..8 {
                let Some(step) = linear.step(&values, margin, damping, &mut self.work) else { return false };
                let moves: Vec<(usize, f64)> = free.iter().copied().zip(step).collect();
                let there = self
                    .conditions_after(&moves)
                    .map(|there| (linear.cost(&linear.scaled(&there), margin), there));
                if let Some((lower, there)) = there.filter(|(lower, _)| *lower < cost) {
                    self.shift(&moves);
                    (gain, cost, here, damping) =
                        (1.0 - lower / cost, lower, there, (damping / 30.0).max(1e-14));
                    break;
                }
                damping *= 20.0;
            }
            if gain < 0.1 {
                // Were there a solution nearby, the margin would explain all of the cost.
                if margin < LEAST_MARGIN || (gain < 0.02 && cost > values.len() as f64 * margin * margin) {
                    break;
                }
                margin /= 10.0;
            }
        }
        false
    }
}
