//! The names of a table's columns, in any number of rows.

use std::borrow::Cow;
use std::collections::HashSet;

use super::records::Record;
use crate::data::error::listing;
use crate::data::{DataError, Names};

/// The rows of a header, the main one first; none if the columns are only numbered.
pub(in crate::data) struct Header {
    pub(super) rows: Vec<Record>,
    /// How many of them give the names; a last row from above them only groups the columns.
    pub(super) naming: usize,
    pub(super) width: usize,
}

impl Header {
    /// The headings of a column, one from each row.
    pub fn levels(&self, column: usize) -> impl Iterator<Item = Cow<'_, str>> {
        self.rows.iter().map(move |row| heading(row, column))
    }

    /// The main heading of a column, if there is a header.
    pub fn heading(&self, column: usize) -> Option<Cow<'_, str>> {
        self.levels(column).next()
    }

    /// Whether a column has one of these headings, in any letter case.
    pub fn is_headed(&self, column: usize, names: &[&str]) -> bool {
        self.levels(column).any(|heading| names.iter().any(|name| heading.eq_ignore_ascii_case(name)))
    }

    /// A column's headings, or else its number.
    pub fn name(&self, column: usize) -> String {
        let levels: Vec<_> =
            self.levels(column).take(self.naming).filter(|heading| !heading.is_empty()).collect();
        if levels.is_empty() { (column + 1).to_string() } else { levels.join(" ") }
    }

    /// The names of some columns: from the first row that tells them apart, or else from all rows.
    pub fn names(&self, columns: &[usize]) -> Names {
        let tells_apart = |row: &&Record| {
            let mut seen = HashSet::from([&b""[..]]);
            self.naming > 1 && columns.iter().all(|&column| seen.insert(row.cell(column)))
        };
        match self.rows[..self.naming].iter().find(tells_apart) {
            Some(row) => columns.iter().map(|&column| heading(row, column)).collect(),
            None => columns.iter().map(|&column| self.name(column)).collect(),
        }
    }

    /// The one column that [`find_all`](Self::find_all) gives.
    pub fn find(&self, wanted: &str) -> Result<usize, DataError> {
        only(wanted, &self.find_all(wanted)?)
    }

    /// The column with this name, in any letter case if none has it exactly; or else with this number. In a
    /// header of several rows, a heading may stand for a group of columns.
    pub fn find_all(&self, wanted: &str) -> Result<Vec<usize>, DataError> {
        let wanted = wanted.trim();
        for fold in [str::to_owned as fn(&str) -> String, str::to_lowercase] {
            let folded = fold(wanted);
            let is_named = |&column: &usize| {
                self.levels(column).chain([self.name(column).into()]).any(|name| fold(&name) == folded)
            };
            let named: Vec<usize> = (0..self.width).filter(is_named).collect();
            if named.len() > 1 && self.rows.len() == 1 {
                only(wanted, &named)?;
            } else if !named.is_empty() {
                return Ok(named);
            }
        }
        let number = wanted.parse::<usize>().ok().filter(|number| (1..=self.width).contains(number));
        number.map(|number| vec![number - 1]).ok_or_else(|| DataError::NoColumn {
            wanted: wanted.to_owned(),
            known: listing((0..self.width).map(|column| self.name(column))),
        })
    }
}

/// Whether a heading is pandas' for an index that was saved, read back as a column and saved again.
pub(in crate::data) fn is_saved_index(heading: &[u8]) -> bool {
    heading.starts_with(b"Unnamed: 0")
}

fn heading(row: &Record, column: usize) -> Cow<'_, str> {
    // NumPy writes its header as a comment.
    let cell = row.cell(column);
    String::from_utf8_lossy(cell.strip_prefix(b"# ").unwrap_or(cell))
}

/// The only one of some columns, of which there is at least one.
fn only(name: &str, columns: &[usize]) -> Result<usize, DataError> {
    match *columns {
        [first, second, ..] => {
            Err(DataError::SameName { name: name.to_owned(), first: first + 1, second: second + 1 })
        }
        _ => Ok(columns[0]),
    }
}
