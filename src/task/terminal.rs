//! Users' text stays text on a terminal.
//!
//! A character that would steer the terminal is written as its escape, such as `\u001b`. JSON reads that as the
//! character itself, so the same writer serves `--json`.
//!
//! ```
//! use mirrorcheck::task::terminal::printable;
//!
//! assert_eq!(printable("a\x1b[2Jb\nc"), r"a\u001b[2Jb\u000ac");
//! ```

use std::borrow::Cow;
use std::fmt::Write as _;
use std::io::{self, Write};

/// A title, name, path or record as one line, which cannot pass for other lines of the output.
pub fn printable(text: &str) -> Cow<'_, str> {
    escaped(text, steers)
}

/// A writer of UTF-8 text that lets no control character through but the line feed and the tab.
#[derive(Debug)]
pub struct Terminal<W>(pub W);

impl<W: Write> Write for Terminal<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let text = String::from_utf8_lossy(bytes);
        self.0.write_all(escaped(&text, |c| steers(c) && !matches!(c, '\n' | '\t')).as_bytes())?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// The control characters, the line and paragraph separators, and the marks that reorder text.
fn steers(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn escaped(text: &str, is_escaped: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(&is_escaped) {
        return Cow::Borrowed(text);
    }
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        // Writing to a string cannot fail.
        let _ = if is_escaped(c) { write!(safe, "\\u{:04x}", u32::from(c)) } else { safe.write_char(c) };
    }
    Cow::Owned(safe)
}
