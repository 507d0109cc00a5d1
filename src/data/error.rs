//! What can be wrong with data, and where.

use std::io;

/// Data that cannot be read or used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("line {line}: {fault}")]
    Line { line: u64, fault: Fault },
    /// `column` counts from 1: cells in a table, characters in a LIBSVM line.
    #[error("line {line}, column {column}{}: {fault}", name.as_ref().map_or(String::new(), |name| format!(" ({name})")))]
    Cell { line: u64, column: usize, name: Option<String>, fault: Fault },
    #[error("this is not a text file; save a workbook as CSV, and unpack an archive first")]
    Binary,
    #[error("the file has no rows of numbers separated by commas, semicolons or tabs")]
    NoRows,
    #[error("there is no column `{wanted}`; the columns are {known}")]
    NoColumn { wanted: String, known: String },
    #[error("columns {first} and {second} are both named `{name}`; give the number of the one you mean")]
    SameName { name: String, first: usize, second: usize },
    #[error("{option} does not apply to {file}")]
    Inapplicable { option: &'static str, file: &'static str },
    #[error("--dim {asked} must be at least the file's {used} features, and at most {limit}")]
    Features { asked: usize, used: usize, limit: usize },
    #[error("the data needs {0}")]
    Shape(&'static str),
    #[error("entry ({row}, {column}) of the matrix is {value}, which is not finite")]
    NotFinite { row: usize, column: usize, value: f64 },
    #[error("the probabilities of state `{state}` and action `{action}` sum to {sum}, not 1")]
    Probabilities { state: String, action: String, sum: f64 },
    #[error(
        "the columns must be state, action, next_state, probability and reward, but they are {0}; --drop leaves any others out"
    )]
    NotTransitions(String),
    #[error("the model has {expected} coordinates, but the file has {found}")]
    Coordinates { found: usize, expected: usize },
}

/// What is wrong at one place in a file.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Fault {
    #[error("the line is longer than {0} MiB")]
    TooLong(usize),
    #[error("a quote opens here and is not closed at the end of a cell")]
    OpenQuote,
    #[error("the text is not UTF-8; save the file as UTF-8")]
    Encoding,
    #[error("the table has {expected} columns, but the row `{start}` has {found}{advice}")]
    Ragged { start: String, found: usize, expected: usize, advice: &'static str },
    #[error("these consecutive numbers may be column names or data; pass --header or --no-header")]
    HeaderOrData,
    #[error("this row looks like a total of the rows above it; delete it")]
    Totals,
    #[error("the value is missing")]
    Missing,
    #[error("`{0}` marks a missing value")]
    MissingMark(String),
    #[error("`{0}` is not a finite number")]
    NotFinite(String),
    #[error("`{text}` is not a number{advice}")]
    NotANumber { text: String, advice: &'static str },
    #[error("`{0}` may have decimals or thousands; pass --decimal point or --decimal comma")]
    DecimalOrThousands(String),
    #[error("`{0}` has another decimal mark than the rest of the file; correct it, or pass --decimal")]
    OtherDecimal(String),
    #[error("`{text}` is out of range: {requirement}")]
    OutOfRange { text: String, requirement: &'static str },
    #[error("`{third}` is a third label, after `{first}` and `{second}`")]
    ThirdLabel { first: String, second: String, third: String },
    #[error("every row has the label `{0}`; two labels are needed")]
    OneLabel(String),
    #[error("`{0}` is not a date in a known spelling that fits the whole column; 2024-01-31 always is")]
    NotADate(String),
    #[error("the date `{0}` repeats the one above it")]
    RepeatedDate(String),
    #[error("the date `{0}` is out of order; sort the rows, oldest or newest first")]
    UnsortedDate(String),
    #[error(
        "`{0}` may have the day or the month first, and the order of the rows depends on it; write dates as 2024-01-31"
    )]
    DayOrMonth(String),
    #[error("this column looks like row numbers or dates; name it Date, or leave it out with --drop")]
    Counter,
    #[error("the line begins with a feature; its target is missing")]
    NoTarget,
    #[error("`{0}` is not of the form index:value, with a whole index")]
    NotAFeature(String),
    #[error("the index {index} is above the limit of {limit}")]
    HugeIndex { index: String, limit: usize },
    #[error("the index {0} is repeated")]
    RepeatedIndex(u32),
    #[error("the model has no coordinate `{0}`, or it is given twice")]
    UnknownCoordinate(String),
}

/// Text from a file, made short and harmless enough for a message.
pub(super) fn excerpt(bytes: &[u8]) -> String {
    const LENGTH: usize = 60;
    let text = String::from_utf8_lossy(bytes);
    let shown = text.chars().take(LENGTH).map(|c| if c.is_control() { ' ' } else { c });
    shown.chain(text.chars().nth(LENGTH).map(|_| '…')).collect()
}

/// The first few of `names`, for a message.
pub(super) fn listing<T: AsRef<str>>(names: impl IntoIterator<Item = T>) -> String {
    let mut names = names.into_iter();
    let shown: Vec<String> = names.by_ref().take(12).map(|name| excerpt(name.as_ref().as_bytes())).collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
