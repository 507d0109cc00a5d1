//! What stands between the cells of a line.

/// The mark between two columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Separator {
    /// 1,2
    Comma,
    /// 1;2
    Semicolon,
    /// One tab
    Tab,
    /// 1|2
    Pipe,
    /// Any run of spaces and tabs
    Blank,
}

impl Separator {
    /// The byte between two cells, once any blanks are [collapsed](collapse_blanks).
    pub(super) fn byte(self) -> u8 {
        match self {
            Self::Comma => b',',
            Self::Semicolon => b';',
            Self::Tab | Self::Blank => b'\t',
            Self::Pipe => b'|',
        }
    }

    /// The separator that one line shows on its own: the first of these that it has outside quotes.
    pub(super) fn of_line(line: &[u8]) -> Self {
        let has =
            |mark: &Self| line.split(|&byte| byte == b'"').step_by(2).any(|part| part.contains(&mark.byte()));
        [Self::Tab, Self::Semicolon, Self::Comma, Self::Pipe].into_iter().find(has).unwrap_or(Self::Blank)
    }
}

/// Makes each run of blanks between two cells one tab. The blank of a comment's `# ` stays.
pub(super) fn collapse_blanks(line: &mut Vec<u8>) {
    let (mut is_quoted, mut last, mut kept) = (false, b'\t', 0);
    line.retain_mut(|byte| {
        is_quoted ^= *byte == b'"';
        if byte.is_ascii_whitespace() && !is_quoted {
            if last.is_ascii_whitespace() {
                return false;
            }
            *byte = if (kept, last) == (1, b'#') { b' ' } else { b'\t' };
        }
        (last, kept) = (*byte, kept + 1);
        true
    });
    line.pop_if(|byte| *byte == b'\t');
}
