//! The value of a policy, its gradient and its Bellman residual, from two linear solves.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use super::chain::{Chain, Side};
use super::{Mdp, Outcome};
#[cfg(feature = "exact")]
use crate::number::{Enclosure, Exact, MpfrInterval};
use crate::number::{Interval64, Real, vector};
use crate::problem::Objective;

/// Up to this many states, a rational policy has a rational value and gradient. Past it they are enclosed.
#[cfg(feature = "exact")]
const MAX_RATIONAL_STATES: usize = 16;

/// A generous bound on the relative error of an `f64` solve.
const SOLVE_ERROR: f64 = 256.0 * f64::EPSILON;

/// An `f64` solve leaves out an action that is less likely than this. It changes no digit, and would fill in the factors.
const UNTAKEN: f64 = 1e-150;

/// All that is asked of a policy.
#[derive(Debug)]
pub struct PolicyEvaluation<R> {
    /// F.
    pub(super) value: R,
    /// ν for each row.
    occupancy: Vec<R>,
    /// Q for each entry of a point.
    pub(super) action_values: Vec<R>,
}

impl PolicyEvaluation<f64> {
    /// max |Q|, the size of the terms that all else is computed from.
    pub(super) fn largest_action_value(&self) -> f64 {
        vector::largest_magnitude(&self.action_values)
    }
}

/// A number type on which policies are evaluated.
pub trait Evaluate: Real {
    /// The evaluation of the point `x`.
    fn evaluate(mdp: &Mdp, x: &[Self]) -> Arc<PolicyEvaluation<Self>>;
}

/// The last two `f64` evaluations, since a step asks for several things at its two ends.
#[derive(Debug, Default)]
pub(super) struct Recent(Mutex<VecDeque<Remembered>>);

type Remembered = (Vec<f64>, Arc<PolicyEvaluation<f64>>);

impl Evaluate for f64 {
    fn evaluate(mdp: &Mdp, x: &[f64]) -> Arc<PolicyEvaluation<f64>> {
        let recent = || mdp.recent.0.lock().unwrap_or_else(PoisonError::into_inner);
        let x: Vec<f64> = x.iter().map(|&weight| if weight.abs() < UNTAKEN { 0.0 } else { weight }).collect();
        let known = {
            let mut recent = recent();
            recent.iter().position(|(point, _)| *point == x).and_then(|at| recent.remove(at))
        };
        let evaluation =
            known.map_or_else(|| Arc::new(mdp.evaluate_with(&x, Chain::approximate_solver)), |known| known.1);
        let mut recent = recent();
        recent.truncate(1);
        recent.push_front((x, evaluation.clone()));
        evaluation
    }
}

impl Evaluate for Interval64 {
    fn evaluate(mdp: &Mdp, x: &[Self]) -> Arc<PolicyEvaluation<Self>> {
        Arc::new(mdp.evaluate_with(x, Chain::enclosing_solver))
    }
}

#[cfg(feature = "exact")]
impl Evaluate for Exact {
    fn evaluate(mdp: &Mdp, x: &[Self]) -> Arc<PolicyEvaluation<Self>> {
        if mdp.rows.len() <= MAX_RATIONAL_STATES && mdp.pattern.is_filled {
            return Arc::new(mdp.evaluate_with(x, |chain| {
                let factors = chain.factor();
                move |b: &[Self], side| factors.substitute(b, side)
            }));
        }
        let bits = x.iter().map(Self::precision).max().unwrap_or_default();
        let x: Vec<MpfrInterval> = x.iter().map(|x| x.with_precision(bits).to_interval()).collect();
        let PolicyEvaluation { value, occupancy, action_values } =
            mdp.evaluate_with(&x, Chain::enclosing_solver);
        let [occupancy, action_values] =
            [occupancy, action_values].map(|part| part.into_iter().map(Self::from).collect());
        Arc::new(PolicyEvaluation { value: value.into(), occupancy, action_values })
    }
}

impl Mdp {
    /// V solves (I − γP)·V = the policy's reward, ν solves (I − γP)ᵀ·ν = the start, and Q = E[reward + γ·V].
    fn evaluate_with<'a, R: Real, S: Fn(&[R], Side) -> Vec<R>>(
        &'a self,
        x: &[R],
        solver: impl FnOnce(Chain<'a, R>) -> S,
    ) -> PolicyEvaluation<R> {
        let like = x.first().cloned().unwrap_or_else(R::zero);
        let (gamma, zero) = (like.constant(&self.gamma), like * 0.0);
        let mut chain = Chain::still(&self.pattern, &gamma);
        let (mut rewards, mut start) =
            (vec![zero.clone(); self.rows.len()], vec![zero.clone(); self.rows.len()]);
        for row in &self.rows {
            for (choice, weight) in
                row.choices.clone().zip(&x[row.choices.clone()]).filter(|(_, x)| !x.is_zero())
            {
                let share = weight.clone() / self.total_weight(choice, &zero);
                for outcome in self.outcomes_of(choice) {
                    let probability = share.clone() * outcome.weight;
                    rewards[row.vertex] = probability.clone() * outcome.reward + &rewards[row.vertex];
                    chain.add(row.vertex, outcome.vertex, outcome.edge, probability * &gamma);
                }
            }
        }
        for row in self.rows.iter().take(self.starts.end) {
            start[row.vertex] = (zero.clone() + 1.0) / self.starts.len() as f64;
        }

        let solve = solver(chain);
        let (mut values, occupancy) = (solve(&rewards, Side::Values), solve(&start, Side::Occupancy));
        let value = -vector::dot(&start, &values);
        values.push(zero.clone());
        let future = vector::scaled(&values, &gamma);
        let action_values = (0..self.choices.len())
            .map(|choice| self.mean(choice, &zero, |outcome| future[outcome.vertex].clone() + outcome.reward))
            .collect();
        PolicyEvaluation {
            value,
            occupancy: self.rows.iter().map(|row| occupancy[row.vertex].clone()).collect(),
            action_values,
        }
    }

    /// The expectation of `f` over the outcomes of `choice`, at the precision of `like`.
    pub(super) fn mean<R: Real>(&self, choice: usize, like: &R, f: impl Fn(&Outcome) -> R) -> R {
        let terms = self.outcomes_of(choice).iter().map(|outcome| f(outcome) * outcome.weight);
        vector::sum(terms) / self.total_weight(choice, like)
    }

    pub(super) fn total_weight<R: Real>(&self, choice: usize, like: &R) -> R {
        self.outcomes_of(choice).iter().fold(like.clone() * 0.0, |total, outcome| total + outcome.weight)
    }

    /// ∂F/∂π(a|s) = −ν(s)·Q(s, a).
    pub(super) fn write_gradient<R: Real>(&self, evaluation: &PolicyEvaluation<R>, gradient: &mut [R]) {
        for (row, occupancy) in self.rows.iter().zip(&evaluation.occupancy) {
            for choice in row.choices.clone() {
                gradient[choice] = -(evaluation.action_values[choice].clone() * occupancy);
            }
        }
    }

    /// H times the Bellman residual, the most that any state gains by its best action. It bounds F(x) − F\*,
    /// and the loss from every start; unlike `bfbe`, it is not small on a plateau.
    pub(super) fn bellman_gap<R: Evaluate>(&self, x: &[R]) -> R {
        let evaluation = R::evaluate(self, x);
        let gains = self.rows.iter().map(|row| {
            let (weights, q) = (&x[row.choices.clone()], &evaluation.action_values[row.choices.clone()]);
            let best = vector::max(q.iter().cloned());
            vector::sum(weights.iter().zip(q).map(|(weight, q)| (best.clone() - q) * weight))
        });
        let residual = vector::max(gains).positive_part();
        self.horizon(&residual) * residual
    }

    /// A bound on F(next) − F(x) − ⟨∇F(x), next − x⟩, with room for rounding, that stays sharp on a plateau,
    /// where the two values of F agree to every digit.
    ///
    /// By the performance difference lemma it is Σ (ν(s) − ν_next(s))·⟨Q(s, ·), next(s) − x(s)⟩.
    pub(super) fn remainder_bound(&self, x: &[f64], next: &[f64]) -> f64 {
        let (here, there) = (f64::evaluate(self, x), f64::evaluate(self, next));
        let q_error = SOLVE_ERROR * here.largest_action_value();
        let row = |row: usize| {
            let entries = self.rows[row].choices.clone();
            // Both rows sum to one, so Q may be measured from the likeliest action, whose move is all rounding.
            let likeliest = entries.clone().max_by(|&a, &b| x[a].total_cmp(&x[b])).unwrap_or_default();
            let (before, after) = (here.occupancy[row], there.occupancy[row]);
            let term = |entry: usize| {
                let advantage = here.action_values[entry] - here.action_values[likeliest];
                let error =
                    (SOLVE_ERROR * (before + after) * advantage).abs() + q_error * (before - after).abs();
                let moved = next[entry] - x[entry];
                (before - after) * advantage * moved + error * moved.abs()
            };
            entries.filter(|&entry| entry != likeliest).map(term).sum::<f64>()
        };
        (0..self.rows.len()).map(row).sum()
    }
}

impl<R: Evaluate> Objective<R> for Mdp {
    fn value(&self, x: &[R]) -> R {
        R::evaluate(self, x).value.clone()
    }

    fn gradient(&self, x: &[R], gradient: &mut [R]) {
        self.write_gradient(&R::evaluate(self, x), gradient);
    }
}
