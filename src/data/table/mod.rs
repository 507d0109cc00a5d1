//! The CSV front end of every reader of tables.

mod dates;
mod digits;
mod head;
mod notation;
mod records;

pub(super) use dates::{Calendar, is_date, is_date_name};
pub use notation::Decimal;
pub(super) use notation::{absence, finite, is_number, not_a_number, whole_number};

use self::head::Head;
use self::notation::Notation;
use self::records::{Record, Records};
use super::error::{excerpt, listing};
use super::lines::Source;
use super::{Error, Fault, Names};

/// What to assume about a file, where it cannot be told from its first lines.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Format {
    /// The number of lines to pass over unread.
    pub skip: u64,
    /// Whether the columns have names.
    pub header: Option<bool>,
    /// The decimal mark; the other mark may then separate thousands.
    pub decimal: Option<Decimal>,
}

/// A table that is read row by row. The methods for cells refer to the current row.
pub(super) struct Table<'a> {
    head: Head,
    names: Names,
    notation: Notation,
    records: Records<'a>,
    row: Record,
    /// The buffer for the next row, so that `row` is still the last one at the end of the file.
    next: Record,
}

impl<'a> Table<'a> {
    pub fn open(source: Source<'a>, format: Format, notes: &mut Vec<String>) -> Result<Self, Error> {
        let head = Head::new(&source, format.header)?;
        let inferred = || Notation::infer(head.sample.iter().flat_map(Record::filled), head.separator);
        let notation = format.decimal.map_or_else(inferred, Notation::given);
        let name = |column: usize| match head.header.as_ref().map(|header| header.cell(column)) {
            // NumPy writes its header as a comment.
            Some(name @ [_, ..]) => {
                String::from_utf8_lossy(name.strip_prefix(b"# ").unwrap_or(name)).into_owned()
            }
            _ => (column + 1).to_string(),
        };
        let names: Names = (0..head.width).map(name).collect();
        if let Some(title) = head.titles.first() {
            let (count, text) = (head.titles.len(), excerpt(title.filled().next().unwrap_or_default()));
            let lines = if count == 1 { "line" } else { "lines" };
            notes.push(format!("passed over {count} {lines} of text above the table, from `{text}`"));
        }
        if names.iter().any(|name| name.contains(char::REPLACEMENT_CHARACTER)) {
            notes.push("the header is not UTF-8, so some letters of the names are lost".to_owned());
        }
        let (mut records, mut row) = (Records::new(source.lines(), head.separator), Record::default());
        for _ in head.titles.iter().chain(&head.header) {
            records.read(&mut row)?;
        }
        Ok(Self { head, names, notation, records, row, next: Record::default() })
    }

    pub fn width(&self) -> usize {
        self.head.width
    }

    /// A column's header, or else its number.
    pub fn name(&self, column: usize) -> &str {
        self.names.get(column)
    }

    /// A column's header as it is written, if the table has a header.
    pub fn heading(&self, column: usize) -> Option<&[u8]> {
        self.head.header.as_ref().map(|header| header.cell(column))
    }

    /// The first cells of a column; at least one.
    pub fn sample(&self, column: usize) -> impl ExactSizeIterator<Item = &[u8]> + Clone {
        self.head.sample.iter().map(move |row| row.cell(column))
    }

    /// The column with this name, in any letter case if none has it exactly; or else with this number.
    pub fn find(&self, wanted: &str) -> Result<usize, Error> {
        let wanted = wanted.trim();
        for fold in [str::to_owned as fn(&str) -> String, str::to_lowercase] {
            let mut named = (0..self.width()).filter(|&column| fold(self.name(column)) == fold(wanted));
            match (named.next(), named.next()) {
                (Some(column), None) => return Ok(column),
                (Some(first), Some(second)) => {
                    return Err(Error::SameName {
                        name: wanted.to_owned(),
                        first: first + 1,
                        second: second + 1,
                    });
                }
                _ => {}
            }
        }
        let number = wanted.parse::<usize>().ok().filter(|number| (1..=self.width()).contains(number));
        number
            .map(|number| number - 1)
            .ok_or_else(|| Error::NoColumn { wanted: wanted.to_owned(), known: listing(self.names.iter()) })
    }

    /// Moves to the next row. False at the end of the file.
    pub fn advance(&mut self) -> Result<bool, Error> {
        if !self.records.read(&mut self.next)? {
            return Ok(false);
        }
        std::mem::swap(&mut self.row, &mut self.next);
        let (row, expected) = (&self.row, self.width());
        if row.width() == expected || (row.width() > expected && row.extent() <= expected) {
            return Ok(true);
        }
        let found = if row.width() < expected { row.width() } else { row.extent() };
        let start = excerpt(&row.filled().take(30).collect::<Vec<_>>().join(&self.head.separator));
        let misfits_header =
            self.head.header.is_some() && self.head.sample.iter().all(|row| row.width() != expected);
        let advice =
            if misfits_header { "; if the line above is a title, --skip passes over it" } else { "" };
        Err(self.fault(found.min(expected), Fault::Ragged { start, found, expected, advice }))
    }

    #[inline]
    pub fn cell(&self, column: usize) -> &[u8] {
        self.row.cell(column)
    }

    /// A cell that must not be empty, as text.
    pub fn text(&self, column: usize) -> Result<&str, Error> {
        match str::from_utf8(self.cell(column)) {
            Ok("") => Err(self.fault(column, Fault::Missing)),
            Ok(text) => Ok(text),
            Err(_) => Err(self.fault(column, Fault::Encoding)),
        }
    }

    /// The finite value of any text, in this file's notation.
    pub fn value_of(&self, text: &[u8]) -> Option<f64> {
        self.notation.read(text).ok()
    }

    /// A cell that must be a finite number.
    #[inline(always)]
    pub fn number(&self, column: usize) -> Result<f64, Error> {
        let (window, length) = self.row.window(column);
        match self.notation.plain_in(window, length) {
            Some(value) => Ok(value),
            None => self.formatted_number(column),
        }
    }

    #[cold]
    fn formatted_number(&self, column: usize) -> Result<f64, Error> {
        self.notation.read(self.cell(column)).map_err(|mut fault| {
            if let Fault::NotANumber { advice, .. } = &mut fault {
                *advice = self.advice(column);
            }
            self.fault(column, fault)
        })
    }

    /// What may help with a cell that is not a number.
    fn advice(&self, column: usize) -> &'static str {
        let is_first = self.row.line == self.head.sample[0].line;
        if self.width() == 1 {
            "; columns are separated by commas, semicolons or tabs"
        } else if !self.sample(column).any(is_number) {
            "; --drop leaves a column out, and --target names the one to predict"
        } else if is_first && self.head.header.is_none() {
            "; if this line names the columns, pass --header"
        } else if is_first && !self.row.filled().any(is_number) {
            "; only one line can name the columns, and --skip passes over any above it"
        } else {
            ""
        }
    }

    /// The error for a fault in a cell.
    pub fn fault(&self, column: usize, fault: Fault) -> Error {
        let name = self.heading(column).filter(|name| !name.is_empty()).map(excerpt);
        Error::Cell { line: self.row.line, column: column + 1, name, fault }
    }

    /// The error for a number in a cell that does not meet a requirement.
    pub fn out_of_range(&self, column: usize, requirement: &'static str) -> Error {
        self.fault(column, Fault::OutOfRange { text: excerpt(self.cell(column)), requirement })
    }

    /// The error for a fault in the row as a whole.
    pub fn row_fault(&self, fault: Fault) -> Error {
        Error::Line { line: self.row.line, fault }
    }
}
