//! The value of a policy, its gradient and its Bellman residual, from two linear solves.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use super::chain::{Chain, Side};
use super::pattern::{Move, Pattern};
use super::{Mdp, Outcome};
use crate::linalg;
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

/// A deterministic policy has a pattern of its own from this many states, and up to this horizon. Otherwise elimination
/// in a good order is cheap, or needed.
const OWN_PATTERN: (usize, usize) = (128, 1000);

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
        linalg::largest(&self.action_values)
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
        let evaluation = known.map_or_else(
            || Arc::new(mdp.evaluate_with(&x, &mdp.pattern_of(&x), Chain::approximate_solver)),
            |known| known.1,
        );
        let mut recent = recent();
        recent.truncate(1);
        recent.push_front((x, evaluation.clone()));
        evaluation
    }
}

impl Evaluate for Interval64 {
    fn evaluate(mdp: &Mdp, x: &[Self]) -> Arc<PolicyEvaluation<Self>> {
        Arc::new(mdp.evaluate_with(x, &mdp.pattern_of(x), Chain::enclosing_solver))
    }
}

#[cfg(feature = "exact")]
impl Evaluate for Exact {
    fn evaluate(mdp: &Mdp, x: &[Self]) -> Arc<PolicyEvaluation<Self>> {
        if mdp.rows.len() <= MAX_RATIONAL_STATES {
            return Arc::new(mdp.evaluate_with(x, &mdp.pattern_of(x), |chain| {
                let factors = chain.factor();
                move |b: &[Self], side| factors.substitute(b, side)
            }));
        }
        let bits = x.iter().map(Self::precision).max().unwrap_or_default();
        let x: Vec<MpfrInterval> = x.iter().map(|x| x.with_precision(bits).to_interval()).collect();
        let PolicyEvaluation { value, occupancy, action_values } =
            mdp.evaluate_with(&x, &mdp.pattern_of(&x), Chain::enclosing_solver);
        let [occupancy, action_values] =
            [occupancy, action_values].map(|part| part.into_iter().map(Self::from).collect());
        Arc::new(PolicyEvaluation { value: value.into(), occupancy, action_values })
    }
}

impl Mdp {
    /// V solves (I − γP)·V = the policy's reward, ν solves (I − γP)ᵀ·ν = the start, and Q = E[reward + γ·V].
    fn evaluate_with<'a, R: Real, S: Fn(&[R], Side) -> Vec<R>>(
        &self,
        x: &[R],
        pattern: &'a Pattern,
        solver: impl FnOnce(Chain<'a, R>) -> S,
    ) -> PolicyEvaluation<R> {
        let like = x.first().cloned().unwrap_or_else(R::zero);
        let (gamma, zero) = (like.constant(&self.gamma), like * 0.0);
        let ((chain, rewards), mut start) = (self.chain(x, pattern), vec![zero.clone(); self.rows.len()]);
        for &vertex in pattern.vertex_of.iter().take(self.starts.end) {
            start[vertex as usize] = (zero.clone() + 1.0) / self.starts.len() as f64;
        }

        let solve = solver(chain);
        let (values, occupancy) = (solve(&rewards, Side::Values), solve(&start, Side::Occupancy));
        let future = pattern.by_state(&values).map(|value| value * &gamma);
        let future: Vec<R> = future.chain([zero.clone()]).collect();
        let action_values = (0..self.choices.len())
            .map(|choice| self.mean(choice, &zero, |outcome| future[outcome.row].clone() + outcome.reward))
            .collect();
        let occupancy = pattern.by_state(&occupancy).collect();
        PolicyEvaluation { value: -vector::dot(&start, &values), occupancy, action_values }
    }

    /// A pattern that holds the chain of the policy `x`.
    pub(super) fn pattern_of<R: Real>(&self, x: &[R]) -> Cow<'_, Pattern> {
        let (size, horizon) = (self.rows.len(), self.horizon(&0.0) as usize);
        let is_taken = |choice: usize| !x[choice].is_zero();
        let is_deterministic = || (0..x.len()).filter(|&choice| is_taken(choice)).count() == size;
        if size >= OWN_PATTERN.0 && horizon <= OWN_PATTERN.1 && is_deterministic() {
            return Cow::Owned(Pattern::passing(size, &self.moves(is_taken)));
        }
        Cow::Borrowed(self.pattern.get_or_init(|| Pattern::lasting(size, horizon, &self.moves(|_| true))))
    }

    /// Where the choices that are taken may lead.
    fn moves(&self, is_taken: impl Fn(usize) -> bool) -> Vec<Move> {
        let mut moves = Vec::new();
        for (from, row) in (0..).zip(&self.rows) {
            for choice in row.choices.clone().filter(|&choice| is_taken(choice)) {
                moves.extend(self.outcomes_of(choice).iter().map(|outcome| (from, outcome.row as u32)));
            }
        }
        moves
    }

    /// The Markov chain of the policy `x`, and the expected reward at each of its vertices.
    pub(super) fn chain<'a, R: Real>(&self, x: &[R], pattern: &'a Pattern) -> (Chain<'a, R>, Vec<R>) {
        let like = x.first().cloned().unwrap_or_else(R::zero);
        let (gamma, zero) = (like.constant(&self.gamma), like * 0.0);
        let (mut chain, mut rewards) = (Chain::still(pattern, &gamma), vec![zero.clone(); self.rows.len()]);
        for (row, &vertex) in self.rows.iter().zip(&pattern.vertex_of) {
            let mut reward = zero.clone();
            for choice in row.choices.clone().filter(|&choice| !x[choice].is_zero()) {
                let share = x[choice].clone() / self.total_weight(choice, &zero);
                for outcome in self.outcomes_of(choice) {
                    let probability = share.clone() * outcome.weight;
                    reward = probability.clone() * outcome.reward + reward;
                    chain.add(vertex, pattern.vertex_of.get(outcome.row).copied(), probability * &gamma);
                }
            }
            rewards[vertex as usize] = reward;
        }
        (chain, rewards)
    }

    /// The expectation of `f` over the outcomes of `choice`, at the precision of `like`.
    #[inline]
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
