//! Modified policy iteration (Puterman and Shin 1978), which is Newton's method on the Bellman equation.

use std::hint::select_unpredictable;

use super::evaluation::Evaluate;
use super::{Mdp, Row};
use crate::number::vector;

/// The sweeps between two looks at their progress. An even number, since they go both ways.
const ROUND: usize = 6;

/// A round that leaves more than this share of the last one's rise is slow, and from then on each ends in a linear solve.
const SLOW: f64 = 0.25;

/// The share of its residual that such a solve leaves. The policy is about to change, so more digits would be wasted.
const FORCING: f64 = 1e-3;

/// The most rounds for one policy.
const MAX_ROUNDS: usize = 48;

impl Mdp {
    /// The greedy policy for the values of `x` after some sweeps. They only raise the values of a policy, so it is at
    /// least as good as `x` from every state.
    pub(super) fn improved_policy(&self, x: &[f64]) -> Vec<f64> {
        let known = &f64::evaluate(self, x).action_values;
        let value = |row: &Row| vector::dot(&x[row.choices.clone()], &known[row.choices.clone()]);
        let mut iteration = ValueIteration::new(self);
        iteration.values.iter_mut().zip(&self.rows).for_each(|(entry, row)| *entry = value(row));
        for _ in 0..MAX_ROUNDS {
            let Round { has_changed, rise } = iteration.round();
            if !has_changed || rise == 0.0 {
                break;
            }
        }
        iteration.policy()
    }

    /// A policy that is most often optimal, from values alone. Its solves are inexact, so it promises nothing.
    pub(super) fn iterated_policy(&self) -> Vec<f64> {
        let mut iteration = ValueIteration::new(self);
        iteration.assume_no_goal();
        let (mut last, mut is_slow) = (iteration.round(), false);
        for _ in 0..MAX_ROUNDS {
            let round = iteration.round();
            if round.rise == 0.0 || !(round.has_changed || last.has_changed) {
                break;
            }
            is_slow |= round.rise > SLOW * last.rise;
            if is_slow {
                iteration.solve_roughly();
            }
            last = round;
        }
        iteration.policy()
    }
}

/// Gauss–Seidel value iteration, on a compact copy of the process in which no state leads to itself.
struct ValueIteration<'a> {
    mdp: &'a Mdp,
    /// After a blank, each choice's expected reward and the end of its moves.
    choices: Vec<(f64, usize)>,
    /// For each move, its row and its discounted chance.
    moves: Vec<(u32, f64)>,
    /// For each row, its value and its best choice.
    values: Vec<f64>,
    greedy: Vec<usize>,
}

/// What some sweeps did.
struct Round {
    /// Whether any state found a better action.
    has_changed: bool,
    /// The most by which a value moved in the last of them, beyond its rounding.
    rise: f64,
}

impl<'a> ValueIteration<'a> {
    fn new(mdp: &'a Mdp) -> Self {
        let (gamma, size) = (mdp.gamma.nearest(), mdp.rows.len());
        let mut choices = Vec::with_capacity(mdp.choices.len() + 1);
        let mut moves = Vec::with_capacity(mdp.outcomes.len());
        choices.push((0.0, 0));
        for (index, row) in mdp.rows.iter().enumerate() {
            for outcomes in row.choices.clone().map(|choice| mdp.outcomes_of(choice)) {
                // A choice that leads back to its own state is repeated until it does not.
                let (mut leaving, mut reward) = (0.0, 0.0);
                for outcome in outcomes {
                    leaving += outcome.weight * if outcome.row == index { 1.0 - gamma } else { 1.0 };
                    reward += outcome.weight * outcome.reward;
                }
                let onward = outcomes.iter().filter(|outcome| outcome.row != index && outcome.row < size);
                let share = leaving.recip();
                moves.extend(onward.map(|outcome| (outcome.row as u32, outcome.weight * gamma * share)));
                choices.push((reward * share, moves.len()));
            }
        }
        let greedy = mdp.rows.iter().map(|row| row.choices.start).collect();
        Self { mdp, choices, moves, values: vec![0.0; size], greedy }
    }

    /// Gives every state the value of earning a typical reward for ever. A goal is better than that, and good news crosses
    /// the process in one sweep, while values that are too high fall only by a step's cost at a time.
    fn assume_no_goal(&mut self) {
        let endless = |choice: usize| {
            let [(_, start), (reward, end)] = [self.choices[choice], self.choices[choice + 1]];
            reward / (1.0 - self.moves[start..end].iter().map(|(_, chance)| chance).sum::<f64>())
        };
        let mut values: Vec<f64> =
            self.mdp.rows.iter().map(|row| vector::max(row.choices.clone().map(endless))).collect();
        let typical = *values.select_nth_unstable_by(self.values.len() / 4, f64::total_cmp).1;
        self.values.fill(typical);
    }

    /// Each other sweep runs backwards, so that news travels quickly both ways.
    fn round(&mut self) -> Round {
        let (size, mut round) = (self.greedy.len(), Round { has_changed: false, rise: 0.0 });
        for sweep in 0..ROUND {
            round.rise = 0.0;
            for turn in 0..size {
                self.update(if sweep % 2 == 0 { turn } else { size - 1 - turn }, &mut round);
            }
            if round.rise == 0.0 {
                break;
            }
        }
        round
    }

    #[inline(always)]
    fn update(&mut self, row: usize, round: &mut Round) {
        let (offered, taken) = (&self.mdp.rows[row].choices, self.greedy[row]);
        let (mut start, mut best, mut choice, mut held) =
            (self.choices[offered.start].1, f64::MIN, taken, 0.0);
        for (candidate, &(reward, end)) in
            (offered.start..).zip(&self.choices[offered.start + 1..=offered.end])
        {
            let moves = self.moves[start..end].iter();
            let q = moves.fold(reward, |q, &(to, chance)| q + chance * self.values[to as usize]);
            choice = select_unpredictable(q > best, candidate, choice);
            best = if q > best { q } else { best };
            held = select_unpredictable(candidate == taken, q, held);
            start = end;
        }
        let rounding = 4.0 * f64::EPSILON * best.abs();
        let rise = (best - self.values[row]).abs() - rounding;
        round.has_changed |= best - held > rounding;
        round.rise = if rise > round.rise { rise } else { round.rise };
        (self.values[row], self.greedy[row]) = (best, choice);
    }

    /// Moves the values most of the way to those of the greedy policy.
    fn solve_roughly(&mut self) {
        let policy = self.policy();
        let pattern = self.mdp.pattern_of(&policy);
        let ((chain, rewards), mut values) =
            (self.mdp.chain(&policy, &pattern), vec![0.0; self.values.len()]);
        pattern
            .vertex_of
            .iter()
            .zip(&self.values)
            .for_each(|(&vertex, &value)| values[vertex as usize] = value);
        self.values = pattern.by_state(&chain.improved_values(&rewards, values, FORCING)).collect();
    }

    fn policy(&self) -> Vec<f64> {
        let mut policy = vec![0.0; self.mdp.choices.len()];
        self.greedy.iter().for_each(|&choice| policy[choice] = 1.0);
        policy
    }
}
