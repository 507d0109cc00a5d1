//! The page behind `--report`: one HTML file with no script and nothing to fetch.
//!
//! A command describes its [`Page`] in plain text, and the template escapes all of it.
#![allow(missing_docs, reason = "the parts of a page are named as they appear on it")]

mod chart;

use askama::Template;

pub use chart::{Axis, Chart, Series, Stroke};

use super::output::{Destination, OutputError};

/// A whole page. Its `Display` is the HTML.
#[derive(Template)]
#[template(path = "report.html")]
pub struct Page {
    pub title: String,
    pub subtitle: String,
    /// The outcomes, in a few words each.
    pub verdicts: Vec<Cell>,
    /// The headline figures, each with its label.
    pub figures: Vec<(String, String)>,
    pub sections: Vec<Section>,
}

impl Page {
    pub fn save(&self, destination: &Destination) -> Result<(), OutputError> {
        destination.write(|file| self.write_into(file))
    }
}

pub struct Section {
    pub title: String,
    pub blocks: Vec<Block>,
}

impl Section {
    pub fn new(title: &str, blocks: impl IntoIterator<Item = Block>) -> Self {
        Self { title: title.to_owned(), blocks: blocks.into_iter().collect() }
    }
}

pub enum Block {
    Text(String),
    /// Text to copy, such as a command.
    Code(String),
    /// Charts side by side.
    Charts(Vec<Chart>),
    Table(Table),
}

/// A table whose size on the page is bounded: rows past [`Table::MAX_ROWS`] are only counted.
pub struct Table {
    headings: Vec<String>,
    rows: Vec<Vec<Cell>>,
    omitted: usize,
}

impl Table {
    pub const MAX_ROWS: usize = 100;

    pub fn new<'a>(
        headings: impl IntoIterator<Item = &'a str>,
        mut rows: impl ExactSizeIterator<Item = Vec<Cell>>,
    ) -> Self {
        Self {
            headings: headings.into_iter().map(str::to_owned).collect(),
            rows: rows.by_ref().take(Self::MAX_ROWS).collect(),
            omitted: rows.len(),
        }
    }

    /// A heading is aligned like the cells below it.
    fn is_numeric(&self, column: &usize) -> bool {
        self.rows.first().and_then(|row| row.get(*column)).is_some_and(|cell| matches!(cell, Cell::Number(_)))
    }
}

pub enum Cell {
    Text(String),
    Number(String),
    Badge(Tone, String),
    /// A bar that fills this share of its cell, from 0 to 1.
    Bar(Tone, f64),
}

/// What a colour says. Its name is its class in the style sheet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Plain,
    Good,
    Doubtful,
    Bad,
}

/// A number with at most this many significant digits, and an exponent only if it is very large or small.
pub fn rounded(value: f64, digits: usize) -> String {
    let value = format!("{value:.*e}", digits - 1).parse().unwrap_or(value);
    if value == 0.0 || (1e-4..1e7).contains(&value.abs()) { format!("{value}") } else { format!("{value:e}") }
}
