//! A solution with the names of its entries.

use std::io::{self, Write};
use std::{fmt, iter};

use serde::{Serialize, Serializer};

use crate::data::Coordinates;
use crate::task::report::rounded;
use crate::task::terminal::printable;

/// The most entries that the text shows.
const SHOWN: usize = 20;

/// The solution of a run. It displays as its most telling entries.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Weights {
    /// A name for each entry: in JSON a string, or a list of strings where it has several parts.
    #[serde(serialize_with = "names")]
    pub names: Coordinates,
    /// The weights, or an MDP's probability for each state and action.
    pub x: Vec<f64>,
    #[serde(skip)]
    pub(super) is_policy: bool,
}

/// The entries of a solution that a reader wants to see.
pub(super) struct Highlights {
    pub description: &'static str,
    /// The first of them.
    pub first: Vec<usize>,
    pub count: usize,
}

impl Weights {
    /// Writes the file of `--out`.
    pub fn write_csv(&self, output: impl Write) -> io::Result<()> {
        self.names.write(&self.x, output).map_err(io::Error::other)
    }

    /// The highlights, of which only the first `most` are put in order.
    pub(super) fn highlights(&self, most: usize) -> Highlights {
        let by_size = |a: &usize, b: &usize| self.x[*b].abs().total_cmp(&self.x[*a].abs()).then(a.cmp(b));
        let entries = 0..self.x.len();
        if self.is_policy {
            let (entries, state) = (Vec::from_iter(entries), |entry| self.names.name(entry).next());
            let states = entries.chunk_by(|&a, &b| state(a) == state(b));
            let first: Vec<usize> = states.filter_map(|row| row.iter().copied().min_by(by_size)).collect();
            let count = first.len();
            return Highlights { description: "the likeliest action in each state", first, count };
        }
        let mut first = Vec::with_capacity(most + 1);
        for entry in entries {
            if first.len() < most || first.last().is_some_and(|last| by_size(&entry, last).is_lt()) {
                first.insert(first.partition_point(|other| by_size(other, &entry).is_lt()), entry);
                first.truncate(most);
            }
        }
        Highlights { description: "the weights, largest first", first, count: self.x.len() }
    }
}

impl fmt::Display for Weights {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Highlights { description, first, count } = self.highlights(SHOWN);
        writeln!(out, "solution   {description}")?;
        let name =
            |&entry: &usize| printable(&self.names.name(entry).collect::<Vec<_>>().join("  ")).into_owned();
        let names: Vec<String> = first.iter().take(SHOWN).map(name).collect();
        let width = names.iter().map(|name| name.chars().count()).max().unwrap_or(0).min(40);
        for (name, entry) in iter::zip(&names, first) {
            let sign = if self.x[entry].is_sign_negative() { "" } else { " " };
            writeln!(out, "  {name:width$.200}  {sign}{}", rounded(self.x[entry], 6))?;
        }
        match count - names.len() {
            0 => Ok(()),
            more => writeln!(out, "  and {more} more; --out and --json give them all"),
        }
    }
}

fn names<S: Serializer>(coordinates: &Coordinates, serializer: S) -> Result<S::Ok, S::Error> {
    let all = 0..coordinates.count();
    if coordinates.headings().count() == 2 {
        serializer.collect_seq(all.flat_map(|coordinate| coordinates.name(coordinate)))
    } else {
        serializer.collect_seq(all.map(|coordinate| coordinates.name(coordinate).collect::<Vec<_>>()))
    }
}
