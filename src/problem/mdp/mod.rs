//! Policy optimisation in a finite Markov decision process: the objective of the poster's SMPG.

mod chain;
mod evaluation;
mod improvement;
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
    pattern: Pattern,
    /// The equally likely first states, as rows. Here and in an [`Outcome`], a row past the last is terminal.
    starts: Range<usize>,
    recent: Recent,
    rewards: OnceLock<(f64, f64)>,
}

/// A state that is not terminal.
#[derive(Debug)]
struct Row {
    vertex: usize,
    choices: Range<usize>,
    /// Where its choices begin among those of the table.
    in_table: usize,
}

#[derive(Debug)]
struct Outcome {
    /// The probability, before it is divided by its choice's total.
    weight: f64,
    reward: f64,
    /// Where it leads, and by which edge of the pattern.
    row: usize,
    vertex: usize,
    edge: usize,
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
        let in_table: Vec<_> = table.choices().collect();
        if in_table.len() > Self::MAX_PAIRS {
            return Err(MdpError::TooLarge { states: table.states().len(), actions: table.actions().len() });
        }
        let by_state: Vec<_> = in_table.chunk_by(|a, b| a[0].state == b[0].state).collect();
        let mut by_state: Vec<_> = spans(&by_state).zip(by_state.iter().copied()).collect();
        by_state.sort_by_key(|(span, _)| Reverse(span.len()));
        let (places, by_state): (Vec<_>, Vec<_>) = by_state.into_iter().unzip();
        let (size, offered) = (by_state.len(), by_state.concat());
        let mut row_of = vec![size; table.states().len()];
        for (row, choices) in by_state.iter().enumerate() {
            row_of[choices[0][0].state] = row;
        }
        let transitions = offered.iter().copied().flatten();
        let moves = transitions.clone().map(|t| (row_of[t.state], row_of[t.next_state]));
        let horizon = (1.0 - gamma.nearest()).recip() as usize;
        let (pattern, mut vertices) = Pattern::new(size, horizon, moves.clone().filter(|&(_, to)| to < size));
        vertices.push(size);
        let outcomes = transitions.zip(moves).map(|(t, (from, row))| {
            let (vertex, edge) = (vertices[row], pattern.edge(vertices[from], vertices[row]));
            Outcome { weight: t.probability, reward: t.reward, row, vertex, edge }
        });
        let rows = spans(&by_state).zip(&vertices).zip(places);
        let rows = rows.map(|((choices, &vertex), place)| Row { vertex, choices, in_table: place.start });
        Ok(Self {
            gamma,
            rows: rows.collect(),
            choices: spans(&offered).collect(),
            outcomes: outcomes.collect(),
            pattern,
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

    /// In the units of [`Model::cost`], with the backtracking that goes with it.
    fn evaluation_cost(&self) -> f64 {
        200.0 * self.outcomes.len() as f64 + 4.0 * self.pattern.work as f64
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
        let shares = |row: &Row| vec![1.0 / row.choices.len() as f64; row.choices.len()];
        self.rows.iter().flat_map(shares).collect()
    }

    fn cost(&self) -> f64 {
        self.evaluation_cost()
    }

    fn has_one_basin(&self) -> bool {
        true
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

/// Where each of these consecutive parts lies in their concatenation.
fn spans<T>(parts: &[&[T]]) -> impl Iterator<Item = Range<usize>> {
    parts.iter().scan(0, |end, part| {
        *end += part.len();
        Some(*end - part.len()..*end)
    })
}
