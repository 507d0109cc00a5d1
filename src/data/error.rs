//! What can be wrong with data, and where.

use std::io;

/// Data that cannot be read or used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum DataError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("line {line}: {fault}")]
    Line { line: u64, fault: Fault },
    /// `column` counts from 1: cells in a table, characters in a LIBSVM line.
    #[error("line {line}, column {column}{}: {fault}{advice}", name.as_ref().map_or(String::new(), |name| format!(" ({name})")))]
    Cell { line: u64, column: usize, name: Option<String>, fault: Fault, advice: &'static str },
    #[error("the target of row {row}: {fault}")]
    Target { row: usize, fault: Fault },
    #[error("this is not a text file; save a workbook as CSV, and unpack an archive first")]
    Binary,
    #[error("the file has no rows of numbers separated by commas, semicolons, tabs or blanks")]
    NoRows,
    #[error("there is no column `{wanted}`; the columns are {known}")]
    NoColumn { wanted: String, known: String },
    #[error("columns {first} and {second} are both named `{name}`; give the number of the one you mean")]
    SameName { name: String, first: usize, second: usize },
    #[error("{option} does not apply to {file}")]
    Inapplicable { option: &'static str, file: &'static str },
    #[error("--dim {asked} is above the limit of {limit}")]
    Features { asked: usize, limit: usize },
    #[error(
        "a private run of a LIBSVM file needs --dim, since one record could change the number of features"
    )]
    NoDimension,
    #[error("--labels takes two different labels as NEG,POS, not `{0}`")]
    LabelPair(String),
    #[error(
        "the columns {0} are fields of one quote, not different assets; keep one price of each, with --drop, or pass --as-given"
    )]
    Fields(String),
    #[error(
        "column `{0}` may be row numbers that were saved once before; leave it out with --drop, or pass --as-given"
    )]
    SavedIndex(String),
    #[error(
        "the headings are dates, but the periods must run down the rows; transpose the table, or pass --as-given"
    )]
    Transposed,
    #[error("--rows seems wrong: {sign}; for {likely}, pass --rows {likely}, and if it is right, --as-given")]
    Implausible { sign: &'static str, likely: &'static str },
    #[error("the data needs {0}")]
    Shape(&'static str),
    #[error("entry ({row}, {column}) of the matrix is {value}, which is not finite")]
    NotFinite { row: usize, column: usize, value: f64 },
    #[error("the probabilities of state `{state}` and action `{action}` sum to {sum}, not 1")]
    Probabilities { state: String, action: String, sum: f64 },
    #[error(
        "the columns must be state, action, next_state, probability and reward or cost, but they are {0}; rename them, \
         leave others out with --drop, or pass over the header with --skip if they stand in this order"
    )]
    NotTransitions(String),
    #[error(
        "`{terminal}` has no rows, and differs from the state `{state}` only in letter case; correct it, or give it a row"
    )]
    Misspelled { terminal: String, state: String },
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
    #[error("the table has {expected} columns, but the row `{start}` has {found}")]
    Ragged { start: String, found: usize, expected: usize },
    #[error("the row has more than {0} columns")]
    TooWide(usize),
    #[error("the line seems to have another separator than the first; pass --separator")]
    OtherSeparator,
    #[error("these numbers may be column names or data; pass --header or --no-header")]
    HeaderOrData,
    #[error("this row looks like a total of the rows above it; delete it")]
    Totals,
    #[error("the value is missing")]
    Missing,
    #[error("`{0}` marks a missing value")]
    MissingMark(String),
    #[error("`{0}` is not a finite number")]
    NotFinite(String),
    #[error("`{0}` is not a number")]
    NotANumber(String),
    #[error("`{0}` may have decimals or thousands; pass --decimal point or --decimal comma")]
    DecimalOrThousands(String),
    #[error("`{0}` has another decimal mark than the rest of the file; correct it, or pass --decimal")]
    OtherDecimal(String),
    #[error("`{text}` is out of range: {requirement}")]
    OutOfRange { text: String, requirement: &'static str },
    #[error("`{third}` is a third label, after `{}` and `{}`", known[0], known[1])]
    ThirdLabel { third: String, known: Box<[String; 2]> },
    #[error("`{0}` is not one of the labels; --labels NEG,POS names them")]
    UnknownLabel(String),
    #[error("`{0}` is several labels, and a line may have only one")]
    SeveralLabels(String),
    #[error("every asset loses all in this period, and so would every portfolio")]
    Ruin,
    #[error("every row has the label `{0}`; two labels are needed")]
    OneLabel(String),
    #[error(
        "`{0}` is not a date in a known spelling that fits the whole column; write 2024-01-31, or put the oldest row first and --drop the column"
    )]
    NotADate(String),
    #[error("the date `{0}` repeats the one above it")]
    RepeatedDate(String),
    #[error("the date `{0}` is out of order; sort the rows, oldest or newest first")]
    UnsortedDate(String),
    #[error(
        "`{0}` may have the day or the month first, and the order of the rows depends on it; write dates as 2024-01-31"
    )]
    DayOrMonth(String),
    #[error(
        "this column looks like row numbers or dates; name it Date, leave it out with --drop, or pass --as-given"
    )]
    Counter,
    #[error("the line begins with a feature; its target is missing")]
    NoTarget,
    #[error("`{0}` is not of the form index:value, with a whole index")]
    NotAFeature(String),
    #[error("the index {index} is above the limit of {limit}")]
    HugeIndex { index: String, limit: usize },
    #[error("the index {index} is not among those that --index-base and --dim allow, {first} to {last}")]
    StrayIndex { index: u32, first: u32, last: u32 },
    #[error("the index {0} is repeated")]
    RepeatedIndex(u32),
    #[error("the model has no coordinate `{0}`, or it is given twice")]
    UnknownCoordinate(String),
    /// Another fault, told without what the record holds.
    #[error("{0}")]
    Withheld(&'static str),
}

impl DataError {
    /// The same error with its place, but with nothing from a record or from a line that may be one.
    pub(super) fn without_records(self) -> Self {
        match self {
            Self::Line { line, fault } => Self::Line { line, fault: fault.withheld() },
            Self::Cell { line, column, fault, advice, .. } => {
                Self::Cell { line, column, name: None, fault: fault.withheld(), advice }
            }
            Self::Target { row, fault } => Self::Target { row, fault: fault.withheld() },
            Self::NoColumn { wanted, .. } => {
                Self::NoColumn { wanted, known: "not shown in a private run".to_owned() }
            }
            Self::Io(_)
            | Self::Binary
            | Self::NoRows
            | Self::SameName { .. }
            | Self::Inapplicable { .. }
            | Self::Features { .. }
            | Self::NoDimension
            | Self::LabelPair(_)
            | Self::Shape(_) => self,
            _ => Self::Shape("valid records"),
        }
    }

    /// The same error, which names `--missing` if that would help.
    pub(super) fn offering_to_drop(mut self) -> Self {
        if let Self::Cell { fault: Fault::Missing | Fault::MissingMark(_), advice, .. } = &mut self {
            *advice = "; --missing drop leaves such rows out";
        }
        self
    }
}

impl Fault {
    /// Only what is listed here is told, so that a new kind of fault cannot leak.
    fn withheld(self) -> Self {
        Self::Withheld(match self {
            Self::TooLong(_)
            | Self::TooWide(_)
            | Self::OpenQuote
            | Self::Encoding
            | Self::OtherSeparator
            | Self::NoTarget => return self,
            Self::Ragged { .. } => "the row does not have as many columns as the table",
            Self::Missing | Self::MissingMark(_) | Self::NotFinite(_) | Self::NotANumber(_) => {
                "this is not a finite number or a label"
            }
            Self::DecimalOrThousands(_) | Self::OtherDecimal(_) => {
                "a private run does not guess the decimal mark; pass --decimal point or --decimal comma"
            }
            Self::UnknownLabel(_) | Self::SeveralLabels(_) => {
                "this is not one of the labels, which are -1/0/no/false and 1/yes/true unless --labels NEG,POS names others"
            }
            Self::StrayIndex { .. } | Self::HugeIndex { .. } => {
                "this index is not among those that --index-base, by default 1, and --dim allow"
            }
            Self::RepeatedIndex(_) => "this index is repeated",
            _ => "the record is not valid",
        })
    }
}

/// Text from a file, made short and harmless enough for a message.
pub(super) fn excerpt(bytes: &[u8]) -> String {
    const LENGTH: usize = 60;
    let text = String::from_utf8_lossy(&bytes[..bytes.len().min(4 * LENGTH + 1)]);
    let shown = text.chars().take(LENGTH).map(|c| if c.is_control() { ' ' } else { c });
    shown.chain(text.chars().nth(LENGTH).map(|_| '…')).collect()
}

/// Such as `1 row` or `2 rows`.
pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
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
