//! A table with a row for each transition.

use std::collections::HashMap;

use super::columns;
use crate::data::error::listing;
use crate::data::table::Table;
use crate::data::{Error, Transition, TransitionTable};

pub(super) fn read(
    mut table: Table,
    drop: &[String],
    notes: &mut Vec<String>,
) -> Result<TransitionTable, Error> {
    let mut kept = columns::kept(&table, drop)?;
    if kept.len() > ROLES.len() {
        columns::remove_row_labels(&table, &mut kept, notes);
    }
    let [state, action, next_state, probability, reward] = roles(&table, &kept)
        .ok_or_else(|| Error::NotTransitions(listing(kept.iter().map(|&column| table.name(column)))))?;

    let (mut states, mut actions, mut transitions) = (Register::default(), Register::default(), Vec::new());
    while table.advance()? {
        transitions.push(Transition {
            state: states.number(table.text(state)?),
            action: actions.number(table.text(action)?),
            next_state: states.number(table.text(next_state)?),
            probability: read_probability(&table, probability)?,
            reward: table.number(reward)?,
        });
    }
    let (states, state_at) = states.sorted(transitions.iter().map(|t| t.state));
    let (actions, action_at) = actions.sorted(transitions.iter().map(|t| t.action));
    let mut is_terminal = vec![true; states.len()];
    for t in &mut transitions {
        (t.state, t.action, t.next_state) = (state_at[t.state], action_at[t.action], state_at[t.next_state]);
        is_terminal[t.state] = false;
    }
    // A misspelled next state would be terminal too, so the user should see the list.
    if is_terminal.contains(&true) {
        let names =
            states.iter().zip(is_terminal).filter_map(|(name, is_terminal)| is_terminal.then_some(name));
        notes.push(format!("states without rows are terminal: {}", listing(names)));
    }
    TransitionTable::new(states, actions, transitions)
}

/// The names of the five columns, in lower case and without punctuation.
const ROLES: [&[&str]; 5] = [
    &["state", "s", "from"],
    &["action", "a"],
    &["nextstate", "next", "to"],
    &["probability", "prob", "p"],
    &["reward", "r"],
];

/// The column of each role: by name, or by position if no name speaks against that.
fn roles(table: &Table, columns: &[usize]) -> Option<[usize; 5]> {
    let columns: [usize; 5] = columns.try_into().ok()?;
    let named = columns.map(|column| {
        let name = table.name(column).to_lowercase().replace([' ', '_', '-', '.'], "");
        ROLES.iter().position(|names| names.contains(&name.as_str()))
    });
    if named.iter().enumerate().all(|(position, role)| role.is_none_or(|role| role == position)) {
        return Some(columns);
    }
    let by_name = (0..5).map(|role| Some(columns[named.iter().position(|&named| named == Some(role))?]));
    by_name.collect::<Option<Vec<_>>>()?.try_into().ok()
}

/// A probability, which may be written as a fraction.
fn read_probability(table: &Table, column: usize) -> Result<f64, Error> {
    let fraction = table.text(column)?.split_once('/').and_then(|(above, below)| {
        Some(table.value_of(above.as_bytes())? / table.value_of(below.as_bytes())?)
    });
    let probability = fraction.map_or_else(|| table.number(column), Ok)?;
    // The sum is checked later, and names the state and the action.
    if probability >= 0.0 {
        Ok(probability)
    } else {
        Err(table.out_of_range(column, "a probability is at least 0"))
    }
}

/// Numbers names as they appear.
#[derive(Default)]
struct Register(HashMap<String, usize>);

impl Register {
    fn number(&mut self, name: &str) -> usize {
        // A column of floats spells state 3 as 3.0.
        let name = match name.split_once(['.', ',']) {
            Some((whole, zeros)) if whole.parse::<i64>().is_ok() && matches!(zeros, "0" | "00") => whole,
            _ => name,
        };
        self.0.get(name).copied().unwrap_or_else(|| {
            self.0.insert(name.to_owned(), self.0.len());
            self.0.len() - 1
        })
    }

    /// The names in their final order, and the place in it of each number. Whole numbers go by value; other
    /// names go by their first use in `uses`, and the unused ones last.
    fn sorted(self, uses: impl Iterator<Item = usize>) -> (Vec<String>, Vec<usize>) {
        let mut first_use = vec![usize::MAX; self.0.len()];
        uses.enumerate().for_each(|(row, number)| first_use[number] = first_use[number].min(row));
        let mut entries: Vec<(String, usize)> = self.0.into_iter().collect();
        entries.sort_by_cached_key(|(name, number)| {
            (name.parse().unwrap_or(i64::MAX), first_use[*number], *number)
        });
        let mut places = vec![0; entries.len()];
        entries.iter().enumerate().for_each(|(place, (_, number))| places[*number] = place);
        (entries.into_iter().map(|(name, _)| name).collect(), places)
    }
}
