//! The file of a solution: a row for each coordinate, with its name.

use std::collections::HashMap;
use std::io::{Read, Write};

use super::error::excerpt;
use super::lines::Source;
use super::table::{Format, Table};
use super::{Error, Fault, Names};

/// What each coordinate of a solution stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Coordinates {
    /// The columns that together name a coordinate, such as its state and its action, with their headings.
    keys: Vec<(&'static str, Names)>,
    value: &'static str,
}

impl Coordinates {
    /// Coordinates that have one name each, under the heading `key`, and their values under `value`.
    pub fn new(key: &'static str, names: Names, value: &'static str) -> Self {
        Self { keys: vec![(key, names)], value }
    }

    /// Adds a further part to the name of each coordinate.
    pub fn and(mut self, key: &'static str, names: Names) -> Self {
        self.keys.push((key, names));
        self
    }

    /// The number of coordinates.
    pub fn count(&self) -> usize {
        self.keys.iter().map(|(_, names)| names.iter().len()).min().unwrap_or(0)
    }

    /// The headings of the parts of a name, and last that of the value.
    pub fn headings(&self) -> impl Iterator<Item = &'static str> {
        self.keys.iter().map(|&(heading, _)| heading).chain([self.value])
    }

    /// The parts of the name of a coordinate below [`count`](Self::count).
    pub fn name(&self, coordinate: usize) -> impl Iterator<Item = &str> {
        self.keys.iter().map(move |(_, names)| names.get(coordinate))
    }

    /// Writes `x` as CSV, with every digit that its values need. A name that a spreadsheet would run as a
    /// formula gets an apostrophe in front.
    pub fn write(&self, x: &[f64], output: impl Write) -> Result<(), Error> {
        self.check_count(x.len())?;
        let mut writer = csv::Writer::from_writer(output);
        writer.write_record(self.headings()).map_err(std::io::Error::from)?;
        for (coordinate, value) in x.iter().enumerate() {
            let cells = self.name(coordinate).map(defused).chain([format!("{value:?}")]);
            writer.write_record(cells).map_err(std::io::Error::from)?;
        }
        Ok(writer.flush()?)
    }

    /// Reads what [`write`](Self::write) wrote, with its rows in any order, or a bare column of values.
    pub fn read(&self, input: impl Read) -> Result<Vec<f64>, Error> {
        let mut table = Table::open(Source::new(input, 0)?, Format::default(), &mut Vec::new())?;
        let mut x = Vec::with_capacity(self.count());
        if table.width() == 1 {
            while table.advance()? {
                x.push(table.number(0)?);
            }
            return self.check_count(x.len()).map(|()| x);
        }
        let by_position = table.heading(0).is_none() && table.width() == self.keys.len() + 1;
        let columns =
            self.headings().enumerate().map(|(at, name)| if by_position { Ok(at) } else { table.find(name) });
        let columns = columns.collect::<Result<Vec<usize>, _>>()?;
        let (keys, value) = (&columns[..self.keys.len()], columns[self.keys.len()]);

        // Coordinates that share a name are filled in their order.
        let mut unread: HashMap<Vec<String>, Vec<usize>> = HashMap::new();
        for coordinate in (0..self.count()).rev() {
            unread.entry(self.name(coordinate).map(comparable).collect()).or_default().push(coordinate);
        }
        x.resize(self.count(), 0.0);
        let mut found = 0;
        while table.advance()? {
            let name =
                keys.iter().map(|&key| table.text(key).map(comparable)).collect::<Result<Vec<_>, _>>()?;
            let Some(coordinate) = unread.get_mut(&name).and_then(Vec::pop) else {
                return Err(table.row_fault(Fault::UnknownCoordinate(excerpt(name.join(", ").as_bytes()))));
            };
            x[coordinate] = table.number(value)?;
            found += 1;
        }
        self.check_count(found).map(|()| x)
    }

    fn check_count(&self, found: usize) -> Result<(), Error> {
        if found == self.count() { Ok(()) } else { Err(Error::Coordinates { found, expected: self.count() }) }
    }
}

fn defused(name: &str) -> String {
    if name.trim_start().starts_with(['=', '+', '-', '@', '\'']) {
        format!("'{name}")
    } else {
        name.to_owned()
    }
}

/// A name with or without the apostrophe of [`defused`], which a spreadsheet may keep or remove.
fn comparable(name: &str) -> String {
    name.trim_start_matches('\'').trim().to_owned()
}
