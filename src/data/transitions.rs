//! The transition table of a Markov decision process.

use super::DataError;
use super::error::excerpt;

/// One outcome of taking an action in a state. States and actions are positions in the table's lists.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transition {
    /// Where the action is taken.
    pub state: usize,
    /// The action.
    pub action: usize,
    /// Where it leads.
    pub next_state: usize,
    /// The probability of this outcome.
    pub probability: f64,
    /// The reward on this outcome.
    pub reward: f64,
}

/// Named states and actions, and transitions whose probabilities sum to 1 up to rounding.
///
/// Transitions that repeat add up. A state with no transitions is terminal, and a state need not offer
/// every action.
#[derive(Clone, Debug, PartialEq)]
pub struct TransitionTable {
    states: Vec<String>,
    actions: Vec<String>,
    transitions: Vec<Transition>,
}

impl TransitionTable {
    /// By how much each probability may miss its true value: it may be rounded to six decimals.
    const ROUNDING: f64 = 1e-6;

    /// Checks the table, and orders its transitions by state, action and next state.
    pub fn new(
        states: Vec<String>,
        actions: Vec<String>,
        mut transitions: Vec<Transition>,
    ) -> Result<Self, DataError> {
        let is_listed = |t: &Transition| t.state.max(t.next_state) < states.len() && t.action < actions.len();
        if transitions.is_empty() || !transitions.iter().all(is_listed) {
            return Err(DataError::Shape("one or more transitions, all among the listed states and actions"));
        }
        if !transitions.iter().all(|t| t.probability >= 0.0 && t.reward.is_finite()) {
            return Err(DataError::Shape("probabilities that are not negative, and finite rewards"));
        }
        transitions.sort_by_key(|t| (t.state, t.action, t.next_state));
        let table = Self { states, actions, transitions };
        for outcomes in table.choices() {
            let sum: f64 = outcomes.iter().map(|t| t.probability).sum();
            let rounded = outcomes.iter().map(|t| t.probability.min(Self::ROUNDING));
            if (sum - 1.0).abs() > rounded.sum::<f64>() {
                let names = [&table.states[outcomes[0].state], &table.actions[outcomes[0].action]];
                let [state, action] = names.map(|name| excerpt(name.as_bytes()));
                return Err(DataError::Probabilities { state, action, sum });
            }
        }
        Ok(table)
    }

    /// The names of the states, terminal ones included.
    pub fn states(&self) -> &[String] {
        &self.states
    }

    /// The names of the actions.
    pub fn actions(&self) -> &[String] {
        &self.actions
    }

    /// The transitions, ordered by state, action and next state.
    pub fn transitions(&self) -> &[Transition] {
        &self.transitions
    }

    /// The outcomes of each pair of a state and an action that it offers, in the same order.
    pub fn choices(&self) -> impl Iterator<Item = &[Transition]> {
        self.transitions.chunk_by(|a, b| (a.state, a.action) == (b.state, b.action))
    }
}
