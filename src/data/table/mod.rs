//! The CSV front end of every reader of tables.

mod dates;
mod digits;
mod glance;
mod head;
mod header;
mod notation;
mod numeric_names;
mod records;
mod separator;

pub(super) use dates::{Calendar, is_date, is_date_name};
pub(super) use header::is_saved_index;
pub use notation::Decimal;
pub(super) use notation::{absence, finite, is_missing, is_number, not_a_number, truth, whole_number};
pub use separator::Separator;

use self::head::Head;
use self::header::Header;
use self::notation::Notation;
use self::records::{Isolation, Record, Records};
use super::error::{counted, excerpt};
use super::lines::Source;
use super::{DataError, Fault, Names};

/// What to assume about a file, where it cannot be told from its first lines.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Format {
    /// The number of lines to pass over unread.
    pub skip: u64,
    /// Whether the columns have names.
    pub header: Option<bool>,
    /// What stands between the columns.
    pub separator: Option<Separator>,
    /// The decimal mark; the other mark may then separate thousands.
    pub decimal: Option<Decimal>,
}

/// A table that is read row by row. The methods for cells refer to the current row.
pub(super) struct Table<'a> {
    head: Head,
    notation: Notation,
    records: Records<'a>,
    row: Record,
    /// The buffer for the next row, so that `row` is still the last one at the end of the file.
    next: Record,
}

impl<'a> Table<'a> {
    pub fn open(source: Source<'a>, format: Format, notes: &mut Vec<String>) -> Result<Self, DataError> {
        let head = Head::inferred(&source, format)?;
        if let Some(title) = head.titles.first() {
            let (lines, text) =
                (counted(head.titles.len(), "line"), excerpt(title.filled().next().unwrap_or_default()));
            notes.push(format!("passed over {lines} of text above the table, from `{text}`"));
        }
        if head.header.rows.len() > 1 {
            notes.push(format!("the header has {} rows", head.header.rows.len()));
        }
        if head.header.rows.iter().flat_map(Record::filled).any(|name| str::from_utf8(name).is_err()) {
            notes.push("the header is not UTF-8, so some letters of the names are lost".to_owned());
        }
        Self::below(head, source, format)
    }

    /// A table in which no valid row changes how another is read: every line must agree with the first on the separator
    /// and the width. It has no [sample](Self::sample), and a header only if `format` says so.
    pub fn isolated(source: Source<'a>, format: Format) -> Result<Self, DataError> {
        let (separator, isolation) = match format.separator {
            Some(separator) => (separator, Isolation::Lines),
            None => (Separator::of_line(&source.first_line()?), Isolation::LinesAndSeparator),
        };
        Self::below(Head::stated(&source, separator, isolation, format.header)?, source, format)
    }

    /// A table with commas and one row of names.
    pub fn plain(source: Source<'a>) -> Result<Self, DataError> {
        Self::below(
            Head::stated(&source, Separator::Comma, Isolation::None, Some(true))?,
            source,
            Format::default(),
        )
    }

    /// The words over some columns in the first line of an isolated table, if that was passed over without a flag.
    pub fn possible_names(&self, columns: &[usize]) -> Option<Names> {
        let header = || Header { rows: self.head.titles.clone(), naming: 1, width: self.width() };
        (self.is_isolated() && !self.head.titles.is_empty()).then(|| header().names(columns))
    }

    fn below(head: Head, source: Source<'a>, format: Format) -> Result<Self, DataError> {
        let inferred = || Notation::infer(head.sample.iter().flat_map(Record::filled), head.separator);
        let notation = format.decimal.map_or_else(inferred, Notation::given);
        let (mut records, mut row) =
            (Records::new(source.lines(), head.separator, head.isolation), Record::default());
        for _ in head.titles.iter().chain(&head.header.rows) {
            records.read(&mut row)?;
        }
        Ok(Self { head, notation, records, row, next: Record::default() })
    }

    /// Infers the notation again from these columns alone, where the others hold names such as `0,1`.
    pub fn infer_notation_from(&mut self, columns: &[usize]) {
        let cells = columns.iter().flat_map(|&column| self.sample(column));
        self.notation = Notation::infer(cells, self.head.separator);
    }

    pub fn decimal_mark(&self) -> char {
        self.notation.mark()
    }

    pub fn is_isolated(&self) -> bool {
        self.head.isolation != Isolation::None
    }

    pub fn width(&self) -> usize {
        self.head.header.width
    }

    pub fn header(&self) -> &Header {
        &self.head.header
    }

    /// The first cells of a column.
    pub fn sample(&self, column: usize) -> impl ExactSizeIterator<Item = &[u8]> + Clone {
        self.head.sample.iter().map(move |row| row.cell(column))
    }

    /// Moves to the next row. False at the end of the file.
    pub fn advance(&mut self) -> Result<bool, DataError> {
        if !self.records.read(&mut self.next)? {
            return Ok(false);
        }
        std::mem::swap(&mut self.row, &mut self.next);
        let (row, expected) = (&self.row, self.width());
        if row.width() == expected
            || (row.width() > expected && row.extent() <= expected && !self.is_isolated())
        {
            return Ok(true);
        }
        let found = if row.width() < expected { row.width() } else { row.extent() };
        let start = excerpt(&row.filled().take(30).collect::<Vec<_>>().join(&self.head.separator.byte()));
        let misfits_header =
            !self.header().rows.is_empty() && self.head.sample.iter().all(|row| row.width() != expected);
        let advice = match (misfits_header, self.is_isolated()) {
            (false, _) => "",
            (true, false) => {
                "; if the line above is a title, --skip passes over it; row names need an empty heading"
            }
            (true, true) => "; a title needs --skip, and R's row names need --header",
        };
        Err(self.advised(found.min(expected), Fault::Ragged { start, found, expected }, advice))
    }

    /// Whether the current row is the first, and has no header above it.
    fn may_be_header(&self) -> bool {
        self.next.line == 0 && self.header().rows.is_empty()
    }

    /// The number of the line on which the row begins.
    pub fn line(&self) -> u64 {
        self.row.line
    }

    #[inline]
    pub fn cell(&self, column: usize) -> &[u8] {
        self.row.cell(column)
    }

    /// A cell that must not be empty, as text.
    pub fn text(&self, column: usize) -> Result<&str, DataError> {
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
    pub fn number(&self, column: usize) -> Result<f64, DataError> {
        let (window, length) = self.row.window(column);
        match self.notation.plain_in(window, length) {
            Some(value) => Ok(value),
            None => self.formatted_number(column),
        }
    }

    #[cold]
    fn formatted_number(&self, column: usize) -> Result<f64, DataError> {
        self.notation.read(self.cell(column)).map_err(|fault| {
            let is_word =
                matches!(fault, Fault::NotANumber(_)) || (self.is_isolated() && self.may_be_header());
            let advice = if is_word { self.advice(column) } else { "" };
            self.advised(column, fault, advice)
        })
    }

    /// What may help with a cell that is not a number.
    fn advice(&self, column: usize) -> &'static str {
        let is_private_head = self.is_isolated() && self.may_be_header();
        if self.width() == 1 {
            "; columns are separated by commas, semicolons, tabs or blanks"
        } else if !is_private_head && !self.sample(column).any(is_number) {
            "; --drop leaves a column out, and --target names the one to predict"
        } else if self.may_be_header() {
            "; if this line names the columns, pass --header"
        } else {
            ""
        }
    }

    /// The error for a fault in a cell.
    pub fn fault(&self, column: usize, fault: Fault) -> DataError {
        self.advised(column, fault, "")
    }

    fn advised(&self, column: usize, fault: Fault, advice: &'static str) -> DataError {
        let is_named = self.header().levels(column).any(|heading| !heading.is_empty());
        let name = is_named.then(|| excerpt(self.header().name(column).as_bytes()));
        DataError::Cell { line: self.row.line, column: column + 1, name, fault, advice }
    }

    /// The error for a number in a cell that does not meet a requirement.
    pub fn out_of_range(&self, column: usize, requirement: &'static str) -> DataError {
        self.fault(column, Fault::OutOfRange { text: excerpt(self.cell(column)), requirement })
    }

    /// The error for a fault in the row as a whole.
    pub fn row_fault(&self, fault: Fault) -> DataError {
        DataError::Line { line: self.row.line, fault }
    }
}
