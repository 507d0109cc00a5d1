//! Policy optimisation in a finite Markov decision process: the objective of the poster's SMPG.

mod chain;
mod evaluation;
mod improvement;
mod iteration;
mod pattern;
mod sample;

use std::cmp::Reverse;
use std::num::NonZeroUsize;
use std::ops::Range;
use std::sync::OnceLock;

use rand::RngExt;

use super::{Error, Evaluation, Model, Random};
use crate::data::{DataError, Transition, TransitionTable};
use crate::geometry::{Domain, Norm, Setting};
#[cfg(feature = "exact")]
use crate::number::Exact;
use crate::number::{Constant, Enclosure, Interval64, Real, vector};
use evaluation::{Evaluate, Recent};
use pattern::Pattern;

/// Why a table and a discount make no [`Mdp`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum MdpError {
    #[error("the discount must be at least 0 and below 1, not {0}")]
    Discount(f64),
    #[error("a reward of {0:e} is past the limit of ±{max:e}; rescale the rewards", max = Mdp::MAX_REWARD)]
    Reward(f64),
    #[error(
        "{states} states and {actions} actions are past the limit of {max} pairs of a state and an action that it offers",
        max = Mdp::MAX_PAIRS
    )]
    TooLarge { states: usize, actions: usize },
    #[error(transparent)]
    Table(#[from] DataError),
}

/// F(π) = −E Σₕ γʰ·reward, from a start that is uniform over all states, terminal ones included.
///
/// A point has one row, a simplex, for each state that is not terminal, with an entry for each action that it
/// offers. The longest rows come first, so that rows of one length share a kernel; [`policy`](Self::policy) gives the
/// entries in the order of the table.
#[derive(Debug)]
pub struct Mdp {
    gamma: Constant,
    rows: Vec<Row>,
    /// The outcomes of each pair of a state and an action that it offers, which is an entry of a point.
    choices: Vec<Range<usize>>,
    outcomes: Vec<Outcome>,
    /// That of all policies.
    pattern: OnceLock<Pattern>,
    /// The equally likely first states, as rows. Here and in an [`Outcome`], a row past the last is terminal.
    starts: Range<usize>,
    recent: Recent,
    rewards: OnceLock<(f64, f64)>,
}

/// A state that is not terminal.
#[derive(Debug)]
struct Row {
    choices: Range<usize>,
    /// Where its choices begin among those of the table.
    in_table: usize,
}

#[derive(Debug)]
struct Outcome {
    /// The probability, before it is divided by its choice's total.
    weight: f64,
    reward: f64,
    /// Where it leads.
    row: usize,
}

impl Mdp {
    /// The most entries in a point: pairs of a state and an action that it offers.
    pub const MAX_PAIRS: usize = 1 << 24;

    /// The largest magnitude of a reward, which keeps squared gradients finite.
    pub const MAX_REWARD: f64 = 1e100;

    /// The process of `table`, discounted by `gamma`. Each action's probabilities are divided by their sum.
    pub fn new(table: &TransitionTable, gamma: Constant) -> Result<Self, MdpError> {
        if gamma.is_negative() || gamma.nearest() >= 1.0 {
            return Err(MdpError::Discount(gamma.nearest()));
        }
        if let Some(large) = table.transitions().iter().find(|t| t.reward.abs() > Self::MAX_REWARD) {
            return Err(MdpError::Reward(large.reward));
        }
        let mut by_state = Vec::new();
        let mut pairs = 0;
        for transitions in table.transitions().chunk_by(|a, b| a.state == b.state) {
            let offered = 1 + transitions.windows(2).filter(|two| two[0].action != two[1].action).count();
            by_state.push((pairs..pairs + offered, transitions));
            pairs += offered;
        }
        if pairs > Self::MAX_PAIRS {
            return Err(MdpError::TooLarge { states: table.states().len(), actions: table.actions().len() });
        }
        by_state.sort_by_key(|(in_table, _)| Reverse(in_table.len()));
        let mut row_of = vec![by_state.len(); table.states().len()];
        by_state.iter().enumerate().for_each(|(row, (_, transitions))| row_of[transitions[0].state] = row);
        let (mut rows, mut choices) = (Vec::with_capacity(by_state.len()), Vec::with_capacity(pairs));
        let mut outcomes = Vec::with_capacity(table.transitions().len());
        let outcome =
            |t: &Transition| Outcome { weight: t.probability, reward: t.reward, row: row_of[t.next_state] };
        for (in_table, transitions) in by_state {
            rows.push(Row {
                choices: choices.len()..choices.len() + in_table.len(),
                in_table: in_table.start,
            });
            for of_choice in transitions.chunk_by(|a, b| a.action == b.action) {
                choices.push(outcomes.len()..outcomes.len() + of_choice.len());
                outcomes.extend(of_choice.iter().map(outcome));
            }
        }
        Ok(Self {
            gamma,
            rows,
            choices,
            outcomes,
            pattern: OnceLock::new(),
            starts: 0..table.states().len(),
            recent: Recent::default(),
            rewards: OnceLock::new(),
        })
    }

    /// The process of `rows` that read (state, action, next state, probability, reward), numbered from 0.
    pub fn from_rows(rows: &[(usize, usize, usize, f64, f64)], gamma: Constant) -> Result<Self, MdpError> {
        let states = rows.iter().map(|row| row.0.max(row.2)).max().unwrap_or(0);
        let actions = rows.iter().map(|row| row.1).max().unwrap_or(0);
        if states.max(actions) >= Self::MAX_PAIRS {
            return Err(MdpError::TooLarge { states, actions });
        }
        let [states, actions] = [states, actions].map(|last| (0..=last).map(|i| i.to_string()).collect());
        let transitions = rows.iter().map(|&(state, action, next_state, probability, reward)| Transition {
            state,
            action,
            next_state,
            probability,
            reward,
        });
        Self::new(&TransitionTable::new(states, actions, transitions.collect())?, gamma)
    }

    /// A random process. In each state, action a pays `reward(a, random)` and leads to one of two random states.
    pub fn random(
        (states, actions): (usize, usize),
        gamma: Constant,
        random: &mut Random,
        reward: impl Fn(usize, &mut Random) -> f64,
    ) -> Result<Self, MdpError> {
        let mut rows = Vec::new();
        for (state, action) in (0..states).flat_map(|state| (0..actions).map(move |action| (state, action))) {
            let (paid, chance) = (reward(action, random), f64::from(random.random_range(0..=4)) / 4.0);
            rows.extend(
                [chance, 1.0 - chance].map(|p| (state, action, random.random_range(0..states), p, paid)),
            );
        }
        Self::from_rows(&rows, gamma)
    }

    /// The same process, always started in the state of the first row.
    #[cfg(feature = "exact")]
    pub(crate) fn started_in_first_state(self) -> Self {
        Self { starts: 0..1, recent: Recent::default(), ..self }
    }

    /// The product of simplices in which the points lie.
    pub fn domain(&self) -> Domain {
        let mut parts: Vec<_> = self.blocks().collect();
        if parts.len() == 1 { parts.swap_remove(0).0 } else { Domain::Product(parts) }
    }

    /// The domain and the dimension of each run of equally long rows.
    fn blocks(&self) -> impl Iterator<Item = (Domain, usize)> {
        let runs = self.rows.chunk_by(|a, b| a.choices.len() == b.choices.len());
        runs.map(|rows| (Domain::Simplices(rows.len()), rows.len() * rows[0].choices.len()))
    }

    /// The policy of the point `x`: a probability for each of the table's [choices](TransitionTable::choices).
    pub fn policy(&self, x: &[f64]) -> Vec<f64> {
        let mut policy = vec![0.0; self.choices.len()];
        self.places().zip(x).for_each(|(place, &weight)| policy[place] = weight);
        policy
    }

    /// The point of a `policy`, which has a probability for each of the table's choices.
    pub fn point(&self, policy: &[f64]) -> Vec<f64> {
        self.places().filter_map(|place| policy.get(place).copied()).collect()
    }

    /// H = 1/(1 − γ), at the precision of `like`.
    pub(crate) fn horizon<R: Real>(&self, like: &R) -> R {
        (R::one() - like.constant(&self.gamma)).recip()
    }

    /// Fact 1's constant 2γH³ for rewards of at most 1 in magnitude, at the precision of `like`.
    pub(crate) fn lipschitz_constant<R: Real>(&self, like: &R) -> R {
        like.constant(&self.gamma) * self.horizon(like).powi(3) * 2.0
    }

    /// Bounds on the expected reward of every choice.
    fn rewards(&self) -> (f64, f64) {
        let of_choice = |choice: usize| match self.outcomes_of(choice) {
            [first, rest @ ..] if rest.iter().all(|outcome| outcome.reward == first.reward) => {
                (first.reward, first.reward)
            }
            _ => self
                .mean(choice, &Interval64::zero(), |outcome| Interval64::from_f64(outcome.reward))
                .bounds(),
        };
        let hull = |a: (f64, f64), b: (f64, f64)| (f64::min(a.0, b.0), f64::max(a.1, b.1));
        *self.rewards.get_or_init(|| (0..self.choices.len()).map(of_choice).reduce(hull).unwrap_or_default())
    }

    /// Where each entry of a point stands among the table's choices.
    fn places(&self) -> impl Iterator<Item = usize> {
        self.rows.iter().flat_map(|row| row.in_table..row.in_table + row.choices.len())
    }

    /// The most actions that a state offers.
    fn width(&self) -> usize {
        self.rows[0].choices.len()
    }

    fn outcomes_of(&self, choice: usize) -> &[Outcome] {
        &self.outcomes[self.choices[choice].clone()]
    }
}

impl Model for Mdp {
    fn dim(&self) -> usize {
        self.choices.len()
    }

    /// `simplices:ROWS` stands for a simplex for each state, however many actions each offers.
    fn fitted(&self, setting: &Setting) -> Option<Setting> {
        let is_plain =
            *setting.domain() == Domain::Simplices(self.rows.len()) && setting.regulariser().is_none();
        (is_plain && *setting.domain() != self.domain()).then_some(())?;
        let on =
            |domain: Domain| Setting::parse(&setting.geometry().name(), Some(&domain.to_string()), None).ok();
        Setting::product(self.blocks().map(|(domain, dim)| Some((on(domain)?, dim))).collect::<Option<_>>()?)
            .ok()
    }

    /// Fact 1's constant times the largest expected reward. A norm that only dominates ℓ₂, and not ‖·‖₂,₁, pays
    /// the number of actions on top.
    fn smoothness(&self, setting: &Setting) -> Result<f64, Error> {
        let setting = &self.fitted(setting).unwrap_or_else(|| setting.clone());
        if *setting.domain() != self.domain() || !setting.regulariser().is_none() {
            let requirement = "one simplex for each state that is not terminal, and no regulariser";
            return Err(Error::unfit("mdp", setting, requirement));
        }
        let sums_rows =
            setting.blocks(self.dim()).all(|(_, block)| matches!(block.geometry().norm(), Norm::RowSums(_)));
        let actions = if sums_rows { 1 } else { self.width() };
        let reward = Interval64::from_f64(f64::max(-self.rewards().0, self.rewards().1));
        // At γ = 0 F is linear, and any ℓ > 0 serves. With a far smaller one, exp(−g/ℓ) would underflow even in MPFR.
        let ell =
            self.lipschitz_constant(&reward).max(&Real::from_f64(1.0 / 1024.0)) * reward * actions as f64;
        Ok(if ell.is_zero() { 1.0 } else { ell.bounds().1 })
    }

    /// Every state takes its actions equally often.
    fn start(&self, _setting: &Setting, _random: &mut Random) -> Vec<f64> {
        let shares = |row: &Row| std::iter::repeat_n(1.0 / row.choices.len() as f64, row.choices.len());
        self.rows.iter().flat_map(shares).collect()
    }

    /// With the backtracking that goes with it.
    fn cost(&self) -> f64 {
        200.0 * self.outcomes.len() as f64
    }

    fn has_one_basin(&self) -> bool {
        true
    }

    fn head_start(&self) -> Option<Vec<f64>> {
        Some(self.iterated_policy())
    }

    fn proposal(&self, _setting: &Setting, x: &[f64]) -> Option<Vec<f64>> {
        Some(self.improved_policy(x))
    }

    fn evaluate(&self, x: &[f64], gradient: &mut [f64]) -> Evaluation {
        let evaluation = f64::evaluate(self, x);
        self.write_gradient(&evaluation, gradient);
        // A huge penalty on an action that is not taken costs the value no digits.
        let taken = x.iter().zip(&evaluation.action_values).map(|(weight, value)| weight * value.abs());
        Evaluation { value: evaluation.value, magnitude: evaluation.largest_action_value().min(taken.sum()) }
    }

    fn sample_gradient(&self, x: &[f64], batch: NonZeroUsize, random: &mut Random, gradient: &mut [f64]) {
        self.roll_out(x, batch.get(), random, gradient);
    }

    fn records(&self) -> usize {
        self.rows.len()
    }

    /// A draw has one row, whose entries are at most H·|reward|·n for a geometric n with E n² ≤ 2H².
    fn variance_bound(&self) -> Option<f64> {
        let reward = vector::max(self.outcomes.iter().map(|outcome| outcome.reward.abs()));
        Some(2.0 * self.width() as f64 * (reward * self.horizon(&0.0).powi(2)).powi(2))
    }

    fn lower_bound(&self) -> Option<f64> {
        let best = Interval64::from_f64(self.rewards().1).positive_part();
        Some((-best * self.horizon(&best)).bounds().0)
    }

    fn remainder(&self, x: &[f64], _gradient: &[f64], next: &[f64]) -> Option<f64> {
        Some(self.remainder_bound(x, next))
    }

    fn optimality_gap(&self, x: &[f64], _gradient: &[f64]) -> Option<f64> {
        Some(self.bellman_gap(x))
    }

    #[cfg(feature = "exact")]
    fn certified_gap(&self, x: &[Exact]) -> Option<Exact> {
        Some(self.bellman_gap(x))
    }
}
