//! From bytes to numbered lines, in one pass that a pipe allows.

use std::io::{BufRead, BufReader, Cursor, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::{DataError, Fault};

/// The most columns of a table, and the greatest index in a LIBSVM file.
pub const MAX_FEATURES: usize = 10_000_000;

/// The longest line or quoted row, in MiB: room for ten million numbers.
const MAX_LINE_MIB: usize = 256;

/// A file's layout is judged from its head, which is read in blocks of this many bytes.
const BLOCK: u64 = 1 << 16;

/// The head is complete once it has the lines and the bytes of one of these pairs: it takes fewer long lines.
const ENOUGH: [(u64, usize); 3] = [(16, 0), (4, 1 << 20), (0, (MAX_LINE_MIB << 20) + 1)];

/// A text file whose first lines can be looked at before it is read.
pub(super) struct Source<'a> {
    head: Vec<u8>,
    /// How much of `head` is whole lines.
    whole: usize,
    rest: Box<dyn Read + 'a>,
    skip: u64,
}

impl<'a> Source<'a> {
    /// The text of `input` below its first `skip` lines.
    pub fn new(input: impl Read + 'a, skip: u64) -> Result<Self, DataError> {
        let mut rest = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input);
        let (mut head, mut lines, mut line_start) = (Vec::new(), 0, 0);
        let whole = loop {
            let start = head.len();
            let length = rest.by_ref().take(BLOCK).read_to_end(&mut head)?;
            if head[start..].contains(&0) {
                return Err(DataError::Binary);
            }
            if (length as u64) < BLOCK {
                break head.len();
            }
            if let Some(end) = memchr::memrchr2(b'\n', b'\r', &head[start..]) {
                line_start = start + end + 1;
            }
            let count = |end| memchr::memchr_iter(end, &head[start..]).count() as u64;
            lines += count(b'\n').max(count(b'\r'));
            check_length(head.len() - line_start, lines + 1)?;
            if ENOUGH
                .iter()
                .any(|&(wanted, bytes)| lines.saturating_sub(skip) >= wanted && head.len() >= bytes)
            {
                break line_start;
            }
        };
        head.shrink_to_fit();
        Ok(Self { head, whole, rest: Box::new(rest), skip })
    }

    /// The first lines.
    pub fn head(&self) -> Lines<'_> {
        Lines::new(&self.head[..self.whole], self.skip)
    }

    /// The first line that is not blank, if any.
    pub fn first_line(&self) -> Result<Vec<u8>, DataError> {
        let (mut lines, mut line) = (self.head(), Vec::new());
        while lines.read(&mut line)? && line.trim_ascii().is_empty() {}
        Ok(line)
    }

    /// All lines.
    pub fn lines(self) -> Lines<'a> {
        Lines::new(Cursor::new(self.head).chain(self.rest), self.skip)
    }
}

/// Lines that end in LF, CRLF or CR.
pub(super) struct Lines<'a> {
    input: BufReader<Box<dyn Read + 'a>>,
    number: u64,
    skip: u64,
    after_cr: bool,
}

impl<'a> Lines<'a> {
    fn new(input: impl Read + 'a, skip: u64) -> Self {
        Self { input: BufReader::with_capacity(1 << 16, Box::new(input)), number: 0, skip, after_cr: false }
    }

    /// The number of the last line read, from 1.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// Overwrites `line` with the next line, without its end. False at the end of the file.
    pub fn read(&mut self, line: &mut Vec<u8>) -> Result<bool, DataError> {
        while self.read_any(line)? {
            if self.number > self.skip {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn read_any(&mut self, line: &mut Vec<u8>) -> Result<bool, DataError> {
        line.clear();
        self.number += 1;
        if std::mem::take(&mut self.after_cr) && self.input.fill_buf()?.starts_with(b"\n") {
            self.input.consume(1);
        }
        loop {
            let buffer = self.input.fill_buf()?;
            if buffer.is_empty() {
                return Ok(!line.is_empty());
            }
            let end = memchr::memchr2(b'\n', b'\r', buffer);
            let length = end.unwrap_or(buffer.len());
            check_length(line.len() + length, self.number)?;
            line.extend_from_slice(&buffer[..length]);
            self.after_cr = end.is_some_and(|end| buffer[end] == b'\r');
            self.input.consume(length + usize::from(end.is_some()));
            if end.is_some() {
                return Ok(true);
            }
        }
    }
}

pub(super) fn check_length(bytes: usize, line: u64) -> Result<(), DataError> {
    if bytes > MAX_LINE_MIB << 20 {
        Err(DataError::Line { line, fault: Fault::TooLong(MAX_LINE_MIB) })
    } else {
        Ok(())
    }
}
