//! From lines to rows of cells.

use csv_core::{ReadRecordResult, ReaderBuilder};
use fearless_simd::prelude::*;
use fearless_simd::u8x64;

use super::separator::{Separator, collapse_blanks};
use crate::data::lines::{Lines, MAX_FEATURES, check_length};
use crate::data::{DataError, Fault};
use crate::simd::{Level, dispatch};

/// The zeros after a row's bytes, so that they can be loaded in whole vectors and words.
const PADDING: usize = 64;

/// One row of cells.
#[derive(Clone, Debug, Default)]
pub(in crate::data) struct Record {
    /// The line on which it begins.
    pub line: u64,
    /// The blanks before its first cell, where blanks separate the cells.
    pub indent: usize,
    bytes: Vec<u8>,
    ends: Vec<usize>,
    /// The bytes between one cell and the next: the separator, or nothing once quotes are removed.
    gap: usize,
}

impl Record {
    /// The number of cells, empty ones included.
    pub fn width(&self) -> usize {
        self.ends.len()
    }

    /// The number of cells up to the last that is not empty.
    pub fn extent(&self) -> usize {
        (0..self.width()).rfind(|&column| !self.cell(column).is_empty()).map_or(0, |last| last + 1)
    }

    /// A cell without the blanks around it; empty past the end of the row.
    #[inline]
    pub fn cell(&self, column: usize) -> &[u8] {
        let (window, length) = self.window(column);
        match window[..length].trim_ascii() {
            // A blank before the quote hides it from the CSV parser.
            [b'"', inner @ .., b'"'] => inner,
            cell => cell,
        }
    }

    /// The cells that are not empty.
    pub fn filled(&self) -> impl Iterator<Item = &[u8]> + Clone {
        (0..self.width()).map(|column| self.cell(column)).filter(|cell| !cell.is_empty())
    }

    /// The bytes from the start of a cell to the end of the padding, and the cell's length, blanks included.
    #[inline(always)]
    pub fn window(&self, column: usize) -> (&[u8], usize) {
        let Some(&end) = self.ends.get(column) else { return (&[], 0) };
        let start = column.checked_sub(1).map_or(0, |before| self.ends[before] + self.gap);
        (&self.bytes[start..], end - start)
    }

    /// Whether the line has a quote.
    pub fn is_quoted(&self) -> bool {
        self.gap == 0
    }

    /// Puts an empty cell in front.
    pub fn shift(&mut self) {
        self.bytes.splice(..0, vec![0; self.gap]);
        self.ends.iter_mut().for_each(|end| *end += self.gap);
        self.ends.insert(0, 0);
    }

    /// Finds the cells of a line without quotes, several times as fast as the general parser.
    fn split(&mut self, level: Level, separator: u8) {
        let length = self.bytes.len();
        self.bytes.extend([0; PADDING]);
        self.ends.clear();
        dispatch!(level, simd => for (block, bytes) in self.bytes.chunks_exact(PADDING).enumerate() {
            let mut found = u8x64::from_slice(simd, bytes).simd_eq(separator).to_bitmask();
            self.ends.extend((0..found.count_ones()).map(|_| {
                let offset = found.trailing_zeros() as usize;
                found &= found - 1;
                block * PADDING + offset
            }));
        });
        self.ends.push(length);
        self.gap = 1;
    }
}

/// How much one line may depend on the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Isolation {
    /// A quote may run over several lines, and a row of empty cells is passed over.
    None,
    /// Each line that is not blank is one row.
    Lines,
    /// Also, each must show the table's separator on its own, so that it does not matter which line chose it.
    LinesAndSeparator,
}

/// The rows of a table that are not empty.
pub(super) struct Records<'a> {
    lines: Lines<'a>,
    separator: Separator,
    isolation: Isolation,
    level: Level,
    parser: csv_core::Reader,
    quoted: Vec<u8>,
}

impl<'a> Records<'a> {
    pub fn new(lines: Lines<'a>, separator: Separator, isolation: Isolation) -> Self {
        Self {
            lines,
            separator,
            isolation,
            level: Level::best(),
            parser: ReaderBuilder::new().delimiter(separator.byte()).build(),
            quoted: Vec::new(),
        }
    }

    /// Overwrites `record` with the next row. False at the end of the file.
    pub fn read(&mut self, record: &mut Record) -> Result<bool, DataError> {
        while self.lines.read(&mut record.bytes)? {
            record.line = self.lines.number();
            self.prepare(record).map_err(|fault| DataError::Line { line: record.line, fault })?;
            match memchr::memchr(b'"', &record.bytes) {
                None => record.split(self.level, self.separator.byte()),
                Some(_) => self.unquote(record)?,
            }
            if record.extent() > 0 || (self.isolation != Isolation::None && record.width() > 1) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Checks a line before memory is set aside for its cells, and leaves one byte between them.
    fn prepare(&self, Record { bytes: line, indent, .. }: &mut Record) -> Result<(), Fault> {
        let must_agree = self.isolation == Isolation::LinesAndSeparator && !line.trim_ascii().is_empty();
        if must_agree && Separator::of_line(line) != self.separator {
            return Err(Fault::OtherSeparator);
        }
        if self.separator == Separator::Blank {
            *indent = line.len() - line.trim_ascii_start().len();
            collapse_blanks(line);
        }
        let is_too_wide = line.len() > MAX_FEATURES
            && memchr::memchr_iter(self.separator.byte(), line).count() > MAX_FEATURES;
        if is_too_wide { Err(Fault::TooWide(MAX_FEATURES)) } else { Ok(()) }
    }

    /// Finds the cells of a line with quotes, and reads on while one is open.
    fn unquote(&mut self, record: &mut Record) -> Result<(), DataError> {
        std::mem::swap(&mut self.quoted, &mut record.bytes);
        let (mut length, mut cells, separator) = (0, 0, self.separator.byte());
        loop {
            self.quoted.push(b'\n');
            record.bytes.resize(length + self.quoted.len() + PADDING, 0);
            record.ends.resize(cells + memchr::memchr_iter(separator, &self.quoted).count() + 1, 0);
            let (result, _, written, ended) =
                self.parser.read_record(&self.quoted, &mut record.bytes[length..], &mut record.ends[cells..]);
            (length, cells) = (length + written, cells + ended);
            if result == ReadRecordResult::Record {
                record.ends.truncate(cells);
                record.gap = 0;
                return Ok(());
            }
            check_length(length, record.line)?;
            let goes_on = self.isolation == Isolation::None && self.separator != Separator::Blank;
            if !goes_on || !self.lines.read(&mut self.quoted)? || closes_within_cell(&self.quoted, separator)
            {
                return Err(DataError::Line { line: record.line, fault: Fault::OpenQuote });
            }
        }
    }
}

/// Whether a line that begins inside a quote closes it in the middle of a cell. The quote was then a stray
/// one, which would swallow the rows between.
fn closes_within_cell(mut line: &[u8], separator: u8) -> bool {
    while let Some(quote) = memchr::memchr(b'"', line) {
        match &line[quote + 1..] {
            [b'"', rest @ ..] => line = rest,
            rest => return rest.first().is_some_and(|&next| next != separator),
        }
    }
    false
}
