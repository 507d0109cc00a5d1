//! Modified policy iteration (Puterman and Shin 1978), which is Newton's method on the Bellman equation.

use super::Mdp;
use super::evaluation::Evaluate;
use crate::number::vector;

/// The sweeps end once this many in a row have changed no action.
const STABLE: usize = 8;

/// The sweeps may cost this many evaluations.
const EVALUATIONS: f64 = 4.0;

impl Mdp {
    /// The greedy policy for the values of `x` after some Gauss–Seidel sweeps of value iteration. The sweeps only raise
    /// the values of a policy, so it is at least as good as `x` from every state.
    pub(super) fn improved_policy(&self, x: &[f64]) -> Vec<f64> {
        let (gamma, known) = (self.gamma.nearest(), &f64::evaluate(self, x).action_values);
        let value = |row: &super::Row| vector::dot(&x[row.choices.clone()], &known[row.choices.clone()]);
        let mut values: Vec<f64> = self.rows.iter().map(value).chain([0.0]).collect();
        // For each choice its expected reward and its number of moves; for each move its row and its discounted chance.
        let (mut choices, mut moves) = (Vec::with_capacity(x.len()), Vec::with_capacity(self.outcomes.len()));
        for choice in 0..x.len() {
            let share = gamma / self.total_weight(choice, &0.0);
            moves.extend(
                self.outcomes_of(choice).iter().map(|outcome| (outcome.row as u32, outcome.weight * share)),
            );
            choices.push((self.mean(choice, &0.0, |outcome| outcome.reward), self.choices[choice].clone()));
        }
        let mut greedy: Vec<usize> = self.rows.iter().map(|row| row.choices.start).collect();
        let (sweeps, mut stable) = (EVALUATIONS * self.evaluation_cost() / (6 * moves.len()) as f64, 0);
        for sweep in 0..sweeps as usize {
            let (mut has_changed, mut has_risen) = (false, false);
            // Each other sweep runs backwards, so that news travels quickly both ways.
            for turn in 0..greedy.len() {
                let row = if sweep % 2 == 0 { turn } else { greedy.len() - 1 - turn };
                let (mut best, mut choice, mut held) = (f64::NEG_INFINITY, greedy[row], 0.0);
                for candidate in self.rows[row].choices.clone() {
                    let (reward, span) = &choices[candidate];
                    let q = moves[span.clone()]
                        .iter()
                        .fold(*reward, |q, &(to, chance)| q + chance * values[to as usize]);
                    (best, choice) = if q > best { (q, candidate) } else { (best, choice) };
                    held = if candidate == greedy[row] { q } else { held };
                }
                let rounding = 4.0 * f64::EPSILON * best.abs();
                has_changed |= best - held > rounding;
                has_risen |= best - values[row] > rounding;
                (values[row], greedy[row]) = (best, choice);
            }
            stable = if has_changed { 0 } else { stable + 1 };
            if stable == STABLE || !has_risen {
                break;
            }
        }
        let mut policy = vec![0.0; x.len()];
        greedy.into_iter().for_each(|choice| policy[choice] = 1.0);
        policy
    }
}
