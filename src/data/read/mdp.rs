//! A table with a row for each transition.

use std::collections::HashMap;

use super::{Reader, columns};
use crate::data::error::{excerpt, listing};
use crate::data::table::{Table, whole_number};
use crate::data::{DataError, Transition, TransitionTable};

pub(super) fn read(
    mut table: Table,
    reader: &Reader,
    notes: &mut Vec<String>,
) -> Result<TransitionTable, DataError> {
    let mut kept = columns::kept(&table, &reader.drop)?;
    if kept.len() > ROLES.len() {
        columns::remove_row_labels(&table, &mut kept, notes);
    }
    let [state, action, next_state, probability, reward] = roles(&table, &kept).ok_or_else(|| {
        DataError::NotTransitions(listing(kept.iter().map(|&column| table.header().name(column))))
    })?;
    let is_cost = table.header().levels(reward).any(|heading| matches!(&*plain(&heading), "cost" | "costs"));
    if is_cost {
        notes.push("the costs are minimised, so the objective is the discounted cost".to_owned());
    }
    if reader.format.decimal.is_none() {
        table.infer_notation_from(&[probability, reward]);
    }

    let (mut states, mut actions, mut transitions) = (Register::default(), Register::default(), Vec::new());
    while table.advance()? {
        transitions.push(Transition {
            state: states.number(table.text(state)?),
            action: actions.number(table.text(action)?),
            next_state: states.number(table.text(next_state)?),
            probability: read_probability(&table, probability)?,
            reward: table.number(reward)? * if is_cost { -1.0 } else { 1.0 },
        });
    }
    let (states, state_at) = states.sorted(table.decimal_mark(), transitions.iter().map(|t| t.state));
    let (actions, action_at) = actions.sorted(table.decimal_mark(), transitions.iter().map(|t| t.action));
    let mut is_terminal = vec![true; states.len()];
    for t in &mut transitions {
        (t.state, t.action, t.next_state) = (state_at[t.state], action_at[t.action], state_at[t.next_state]);
        is_terminal[t.state] = false;
    }
    check_terminals(&states, &is_terminal, notes)?;
    TransitionTable::new(states, actions, transitions)
}

/// A misspelled next state would be terminal too, so the plainest case is refused, and the user sees the others.
fn check_terminals(
    states: &[String],
    is_terminal: &[bool],
    notes: &mut Vec<String>,
) -> Result<(), DataError> {
    let having =
        |wanted| states.iter().zip(is_terminal).filter(move |pair| *pair.1 == wanted).map(|pair| pair.0);
    let terminals: HashMap<String, &String> = having(true).map(|name| (name.to_lowercase(), name)).collect();
    if let Some((terminal, state)) =
        having(false).find_map(|state| Some((terminals.get(&state.to_lowercase())?, state)))
    {
        return Err(DataError::Misspelled {
            terminal: excerpt(terminal.as_bytes()),
            state: excerpt(state.as_bytes()),
        });
    }
    notes.extend(
        (!terminals.is_empty())
            .then(|| format!("states without rows are terminal: {}", listing(having(true)))),
    );
    Ok(())
}

/// The names of the five columns, as [`plain`] leaves them.
const ROLES: [&str; 5] = [
    "state s from fromstate statefrom currentstate source",
    "action a",
    "nextstate next to tostate stateto statenext newstate successor s2 s' sp sprime snext nexts",
    "probability prob p transitionprobability transitionprob",
    "reward rewards r cost costs",
];

fn plain(heading: &str) -> String {
    heading.to_lowercase().replace([' ', '_', '-', '.'], "")
}

/// The column of each role: by name, or by position if the columns are only numbered.
fn roles(table: &Table, columns: &[usize]) -> Option<[usize; 5]> {
    let (columns, header): ([usize; 5], _) = (columns.try_into().ok()?, table.header());
    if columns.iter().all(|&column| whole_number(header.name(column).as_bytes()).is_some()) {
        return Some(columns);
    }
    let role_of =
        |heading: &str| ROLES.iter().position(|names| names.split(' ').any(|name| name == plain(heading)));
    let named = columns.map(|column| header.levels(column).find_map(|heading| role_of(&heading)));
    let by_name = (0..5).map(|role| Some(columns[named.iter().position(|&named| named == Some(role))?]));
    by_name.collect::<Option<Vec<_>>>()?.try_into().ok()
}

/// A probability, which may be written as a fraction.
fn read_probability(table: &Table, column: usize) -> Result<f64, DataError> {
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
        self.0.get(name).copied().unwrap_or_else(|| {
            self.0.insert(name.to_owned(), self.0.len());
            self.0.len() - 1
        })
    }

    /// The names in their final order, and the place in it of each number. Whole numbers go by value; other
    /// names go by their first use in `uses`, and the unused ones last.
    ///
    /// A column of floats spells state 3 as `3.0`. Beside a name such as `3.1`, though, `3.0` is only text, and is
    /// joined with `3` only if one of the two is never used.
    fn sorted(self, mark: char, uses: impl Iterator<Item = usize>) -> (Vec<String>, Vec<usize>) {
        let mut first_use = vec![usize::MAX; self.0.len()];
        uses.enumerate().for_each(|(row, number)| first_use[number] = first_use[number].min(row));
        let has_fractions =
            self.0.keys().any(|name| decimals(name, mark).is_some() && whole_part(name, mark).is_none());
        let is_used = |name: &str| self.0.get(name).map(|&number| first_use[number] < usize::MAX);
        let is_joined = |name, whole| {
            !has_fractions || is_used(whole).is_some_and(|used| !used || is_used(name) == Some(false))
        };
        let mut entries: Vec<(&str, usize)> = Vec::with_capacity(self.0.len());
        for (name, &number) in &self.0 {
            entries.push((
                whole_part(name, mark).filter(|&whole| is_joined(name, whole)).unwrap_or(name),
                number,
            ));
        }
        entries.sort_by_cached_key(|&(name, number)| {
            (name.parse().unwrap_or(i64::MAX), first_use[number], number)
        });
        let (mut names, mut place_of, mut places) = (Vec::new(), HashMap::new(), vec![0; entries.len()]);
        for (name, number) in entries {
            places[number] = *place_of.entry(name).or_insert_with(|| {
                names.push(name.to_owned());
                names.len() - 1
            });
        }
        (names, places)
    }
}

/// The digits after the mark, if a name looks like a decimal.
fn decimals(name: &str, mark: char) -> Option<&str> {
    let (whole, decimals) = name.split_once(mark)?;
    (whole.parse::<i64>().is_ok() && whole_number(decimals.as_bytes()).is_some()).then_some(decimals)
}

/// `3` for `3.0`.
pub(in crate::data) fn whole_part(name: &str, mark: char) -> Option<&str> {
    decimals(name, mark).filter(|decimals| decimals.bytes().all(|digit| digit == b'0'))?;
    name.split(mark).next()
}
