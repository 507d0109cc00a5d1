//! Which way a column of dates runs.
//!
//! Every spelling that reads the whole column in strict order is kept. `01/02/2024` then needs no guess:
//! all that matters is whether the spellings that remain agree on the direction.

use std::cmp::Ordering;
use std::sync::LazyLock;

use jiff::Timestamp;
use jiff::civil::{DateTime, Time};
use jiff::fmt::strtime::BrokenDownTime;

use super::notation::{finite, whole_number};
use crate::data::Fault;
use crate::data::error::excerpt;

#[derive(Clone, Debug)]
enum Spelling {
    /// A spreadsheet's serial number, a year, `20240131` or a Unix time.
    Number,
    /// ISO 8601 with an offset from UTC.
    Instant,
    /// A year and one of its parts, such as `2024Q1`, `2024 H2`, `2024M01` or `2024-W05`.
    Period,
    /// A `strptime` format, which a time of day may follow.
    Format(String),
}

impl Spelling {
    /// All but [`Spelling::Number`].
    fn of_calendars() -> impl Iterator<Item = Self> {
        #[rustfmt::skip]
        const PATTERNS: [&str; 10] = [
            "%Y_{m}_%d", "%y_%m_%d", "%d_{m}_{y}", "{m}_%d_{y}", "%Y_{m}", "{m}_{y}",
            "{m} %d, {y}", "%d. {m} {y}", "%a, %d {m} {y}", "%A, {m} %d, {y}",
        ];
        let fill = |formats: Vec<String>, (blank, choices): (&str, &[&str])| {
            let filled =
                formats.iter().flat_map(|format| choices.iter().map(|choice| format.replace(blank, choice)));
            let mut filled: Vec<String> = filled.collect();
            filled.dedup();
            filled
        };
        let blanks: [(&str, &[&str]); 3] =
            [("{y}", &["%Y", "%y"]), ("{m}", &["%m", "%b", "%B"]), ("_", &["-", "/", ".", " "])];
        let formats = blanks.into_iter().fold(PATTERNS.map(String::from).to_vec(), fill);
        formats
            .into_iter()
            .chain(["%Y年%m月%d日".to_owned()])
            .map(Self::Format)
            .chain([Self::Instant, Self::Period])
    }

    /// A number that grows with the date.
    fn read(&self, cell: &[u8]) -> Option<f64> {
        match self {
            Self::Number => finite(cell),
            Self::Instant => {
                Some(str::from_utf8(cell).ok()?.parse::<Timestamp>().ok()?.as_duration().as_secs_f64())
            }
            Self::Period => {
                let (year, rest) = cell.split_at_checked(4)?;
                let (letter, part) = rest.strip_prefix(b"-").unwrap_or(rest).trim_ascii().split_first()?;
                let part = whole_number(part)
                    .filter(|&part| part <= 53 && b"HQMW".contains(&letter.to_ascii_uppercase()))?;
                Some((100 * whole_number(year)? + part) as f64)
            }
            Self::Format(format) => {
                let (mut date, length) = BrokenDownTime::parse_prefix(format, cell).ok()?;
                date.set_day(date.day().or(Some(1))).ok()?;
                let date = date.to_date().ok().filter(|date| date.year() >= 1000)?;
                let moment = date.to_datetime(time_of_day(&cell[length..])?);
                Some(moment.duration_since(DateTime::default()).as_secs_f64())
            }
        }
    }
}

fn time_of_day(text: &[u8]) -> Option<Time> {
    const FORMATS: [&str; 4] = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S %p", "%I:%M %p"];
    match text {
        [] => Some(Time::midnight()),
        [b' ' | b'T' | b',', time @ ..] => {
            FORMATS.iter().find_map(|format| Time::strptime(format, time.trim_ascii()).ok())
        }
        _ => None,
    }
}

/// Whether a cell that is no number is a date.
pub(in crate::data) fn is_date(cell: &[u8]) -> bool {
    static SPELLINGS: LazyLock<Vec<Spelling>> = LazyLock::new(|| Spelling::of_calendars().collect());
    cell.iter().any(u8::is_ascii_digit)
        && !super::is_number(cell)
        && SPELLINGS.iter().any(|spelling| spelling.read(cell).is_some())
}

/// Whether a column of this name holds dates.
pub(in crate::data) fn is_date_name(name: &[u8]) -> bool {
    const NAMES: [&str; 10] =
        ["date", "dates", "yyyymm", "yyyymmdd", "datetime", "timestamp", "datum", "fecha", "日期", "日付"];
    let mut words = name.split(|byte| b" _-/".contains(byte));
    words.any(|word| NAMES.iter().any(|known| word.eq_ignore_ascii_case(known.as_bytes())))
}

/// One spelling that has fitted every date so far.
#[derive(Clone, Debug)]
struct Reading {
    spelling: Spelling,
    last: Option<f64>,
    direction: Option<Ordering>,
}

/// The dates of a column, taken one at a time.
pub(in crate::data) struct Calendar(Vec<Reading>);

impl Calendar {
    pub fn new() -> Self {
        let spellings = Spelling::of_calendars().chain([Spelling::Number]);
        Self(spellings.map(|spelling| Reading { spelling, last: None, direction: None }).collect())
    }

    /// Takes the next date, which must go on in the same direction.
    pub fn push(&mut self, cell: &[u8]) -> Result<(), Fault> {
        let mut fault: fn(String) -> Fault = Fault::NotADate;
        self.0.retain_mut(|reading| {
            let Some(date) = reading.spelling.read(cell) else { return false };
            let Some(last) = reading.last.replace(date) else { return true };
            let direction = date.total_cmp(&last);
            fault = if direction.is_eq() { Fault::RepeatedDate } else { Fault::UnsortedDate };
            direction.is_ne() && *reading.direction.get_or_insert(direction) == direction
        });
        if self.0.is_empty() {
            Err(super::absence(cell).unwrap_or_else(|| fault(excerpt(cell))))
        } else {
            Ok(())
        }
    }

    /// Whether the newest date came first, unless that depends on the spelling.
    pub fn is_newest_first(&self) -> Option<bool> {
        let mut verdicts = self.0.iter().map(|reading| reading.direction == Some(Ordering::Less));
        verdicts.next().filter(|&first| verdicts.all(|verdict| verdict == first))
    }
}
