//! An unbiased policy gradient from sampled trajectories.

use rand::{Rng, RngExt, SeedableRng};

use super::{Mdp, Outcome};
use crate::problem::Random;

impl Mdp {
    /// Overwrites `gradient` with the mean of `batch` unbiased estimates of ∇F(x).
    ///
    /// Each follows the policy for a geometric time, which draws a state from ν/H, and then rolls out every
    /// action there for a second geometric time, which estimates Q. No estimate is divided by a probability of
    /// the policy, so the variance stays bounded at the edge of the simplex: for rewards in [0, 1] and in the
    /// norm ‖·‖₂,∞ it is at most 3H⁴.
    pub(super) fn roll_out(&self, x: &[f64], batch: usize, random: &mut Random, gradient: &mut [f64]) {
        gradient.fill(0.0);
        let scale = self.horizon(&0.0) / batch as f64;
        for _ in 0..batch {
            // With a stream of its own, each draw stays the same at a nearby policy however the others change.
            let random = &mut Random::seed_from_u64(random.next_u64());
            let (start, time) = (random.random_range(self.starts.clone()), self.geometric_time(random));
            let (visited, _) = self.follow(x, start, time, random);
            let Some(row) = self.rows.get(visited) else { continue };
            let time = self.geometric_time(random);
            for choice in row.choices.clone() {
                let outcome = self.draw_outcome(choice, random);
                let earned = outcome.reward + self.follow(x, outcome.row, time, random).1;
                gradient[choice] -= scale * earned;
            }
        }
    }

    /// A time that is at least h with probability γʰ.
    fn geometric_time(&self, random: &mut Random) -> usize {
        ((1.0 - random.random::<f64>()).ln() / self.gamma.nearest().ln()) as usize
    }

    /// The row that the policy `x` reaches from `row` after `time` steps, and the rewards on the way.
    fn follow(&self, x: &[f64], mut row: usize, time: usize, random: &mut Random) -> (usize, f64) {
        let mut earned = 0.0;
        for _ in 0..time {
            let Some(state) = self.rows.get(row) else { break };
            let entry = position_of(random.random(), x[state.choices.clone()].iter().copied());
            let outcome = self.draw_outcome(state.choices.start + entry, random);
            earned += outcome.reward;
            row = outcome.row;
        }
        (row, earned)
    }

    fn draw_outcome(&self, choice: usize, random: &mut Random) -> &Outcome {
        let outcomes = self.outcomes_of(choice);
        let mass = random.random::<f64>() * self.total_weight(choice, &0.0);
        &outcomes[position_of(mass, outcomes.iter().map(|outcome| outcome.weight))]
    }
}

/// The first of the `weights` at which their running sum passes `mass`, or the last of them.
fn position_of(mut mass: f64, weights: impl ExactSizeIterator<Item = f64>) -> usize {
    let last = weights.len() - 1;
    let is_passed = |weight: &f64| {
        mass -= weight;
        mass >= 0.0
    };
    weights.take(last).take_while(is_passed).count()
}
