//! The file of a solution: a row for each coordinate, with its name.

use std::borrow::Cow;
use std::collections::{HashMap, VecDeque};
use std::io::{Read, Write};

use super::error::excerpt;
use super::lines::Source;
use super::read::whole_part;
use super::table::{Format, Table};
use super::{DataError, Fault, Names};

/// What each coordinate of a solution stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Coordinates {
    keys: Vec<Key>,
    value: &'static str,
    count: usize,
}

/// One of the columns that together name a coordinate, such as its state or its action.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Key {
    heading: &'static str,
    /// They are gone through again and again.
    names: Names,
    /// The number of consecutive coordinates that share each name.
    stride: usize,
}

impl Coordinates {
    /// Coordinates that have one name each, under the heading `key`, and their values under `value`.
    pub fn new(key: &'static str, names: Names, value: &'static str) -> Self {
        Self { count: names.count(), keys: vec![Key { heading: key, names, stride: 1 }], value }
    }

    /// Adds a further part to the name of each coordinate.
    pub fn and(mut self, key: &'static str, names: Names) -> Self {
        self.count = self.count.min(names.count());
        self.keys.push(Key { heading: key, names, stride: 1 });
        self
    }

    /// All the coordinates once for each of `groups`, whose name comes first.
    pub fn within(mut self, key: &'static str, groups: Names) -> Self {
        let stride = self.count;
        self.count = stride.saturating_mul(groups.count());
        self.keys.insert(0, Key { heading: key, names: groups, stride });
        self
    }

    /// The number of coordinates.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The headings of the parts of a name, and last that of the value.
    pub fn headings(&self) -> impl Iterator<Item = &'static str> {
        self.keys.iter().map(|key| key.heading).chain([self.value])
    }

    /// The parts of the name of a coordinate below [`count`](Self::count).
    pub fn name(&self, coordinate: usize) -> impl Iterator<Item = Cow<'_, str>> + Clone {
        self.keys.iter().map(move |key| key.names.get(coordinate / key.stride % key.names.count()))
    }

    /// Writes `x` as CSV, with every digit that its values need. A name that a spreadsheet would run as a
    /// formula gets an apostrophe in front.
    pub fn write(&self, x: &[f64], output: impl Write) -> Result<(), DataError> {
        self.check_count(x.len())?;
        let mut writer = csv::Writer::from_writer(output);
        writer.write_record(self.headings()).map_err(std::io::Error::from)?;
        for (coordinate, value) in x.iter().enumerate() {
            let cells = self.name(coordinate).map(|part| defused(&part)).chain([format!("{value:?}")]);
            writer.write_record(cells).map_err(std::io::Error::from)?;
        }
        Ok(writer.flush()?)
    }

    /// Reads what [`write`](Self::write) wrote, with its rows in any order, or a bare column of values.
    pub fn read(&self, input: impl Read) -> Result<Vec<f64>, DataError> {
        let mut table = self.open(Source::new(input, 0)?)?;
        let mut x = Vec::new();
        if table.width() == 1 {
            while table.advance()? {
                x.push(table.number(0)?);
            }
            return self.check_count(x.len()).map(|()| x);
        }
        let header = table.header();
        let by_position = header.heading(0).is_none() && table.width() == self.keys.len() + 1;
        let columns = self
            .headings()
            .enumerate()
            .map(|(at, name)| if by_position { Ok(at) } else { header.find(name) });
        let columns = columns.collect::<Result<Vec<usize>, _>>()?;
        let (keys, value) = (&columns[..self.keys.len()], columns[self.keys.len()]);

        // Only the rows from the first that is out of order need to be looked up.
        let mut others: HashMap<Vec<String>, VecDeque<Entry>> = HashMap::new();
        while table.advance()? {
            let name = keys.iter().map(|&key| table.text(key).map(bare)).collect::<Result<Vec<_>, _>>()?;
            let (value, line) = (table.number(value)?, table.line());
            if others.is_empty() && x.len() < self.count && self.has_name(x.len(), &name) {
                x.push(value);
            } else {
                let entry = Entry { name: name.iter().map(|&part| part.to_owned()).collect(), value, line };
                others.entry(name.into_iter().map(loose).collect()).or_default().push_back(entry);
            }
        }
        for coordinate in x.len()..self.count {
            let name: Vec<String> = self.name(coordinate).map(|part| loose(&part)).collect();
            let Some(entries) = others.get_mut(&name) else { continue };
            // Coordinates that share a name are filled in their order.
            let exact = entries.iter().position(|entry| self.has_name(coordinate, &entry.name));
            x.extend(entries.remove(exact.unwrap_or(0)).map(|entry| entry.value));
        }
        match others.into_values().flatten().min_by_key(|entry| entry.line) {
            Some(Entry { name, line, .. }) => Err(DataError::Line {
                line,
                fault: Fault::UnknownCoordinate(excerpt(name.join(", ").as_bytes())),
            }),
            None => self.check_count(x.len()).map(|()| x),
        }
    }

    /// A file that begins as ours do is read as ours are written, so that no name can mislead a guess.
    fn open<'a>(&self, source: Source<'a>) -> Result<Table<'a>, DataError> {
        let mut table = if source.first_line()? == self.headings().collect::<Vec<_>>().join(",").as_bytes() {
            Table::plain(source)?
        } else {
            Table::open(source, Format::default(), &mut Vec::new())?
        };
        table.infer_notation_from(&[table.header().find(self.value).unwrap_or(table.width() - 1)]);
        Ok(table)
    }

    fn has_name(&self, coordinate: usize, name: &[impl AsRef<str>]) -> bool {
        self.name(coordinate).zip(name).all(|(own, part)| bare(&own) == part.as_ref())
    }

    /// Checks that there are as many values as coordinates.
    pub fn check_count(&self, found: usize) -> Result<(), DataError> {
        if found == self.count { Ok(()) } else { Err(DataError::Coordinates { found, expected: self.count }) }
    }
}

/// A row of the file.
struct Entry {
    name: Vec<String>,
    value: f64,
    line: u64,
}

fn defused(name: &str) -> String {
    if name.trim_start().starts_with(['=', '+', '-', '@', '\'']) {
        format!("'{name}")
    } else {
        name.to_owned()
    }
}

/// A name with or without the apostrophe of [`defused`], which a spreadsheet may keep or remove.
fn bare(name: &str) -> &str {
    name.trim_start_matches('\'').trim()
}

/// A bare name without zero decimals. A spreadsheet removes them, and so did release 0.1.0 from the state `1,0`.
fn loose(name: &str) -> String {
    let name = bare(name);
    whole_part(name, '.').or_else(|| whole_part(name, ',')).unwrap_or(name).to_owned()
}
