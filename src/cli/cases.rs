//! The cases that `eval` and `audit` take: `--set`, and a file with one JSON object a line.

use std::error::Error;
use std::io;
use std::path::{Path, PathBuf};

use mirrorcheck::claim::Case;
use mirrorcheck::geometry::Reading;

use super::Result;

#[derive(clap::Args)]
pub struct Cases {
    /// Give a variable a value in every case; a number is the nearest f64, a string is exact
    #[arg(long, value_name = "NAME=JSON")]
    set: Vec<String>,
    /// Take the cases from a file with one JSON object a line, or `-` for standard input
    #[arg(long = "cases", value_name = "FILE.jsonl")]
    file: Option<PathBuf>,
}

/// A line of the file that is not blank.
pub struct Line<'a> {
    path: &'a Path,
    number: usize,
    text: String,
}

impl Cases {
    /// What `--set` binds.
    pub fn shared(&self) -> Result<Case> {
        Ok(Case::from_assignments(&self.set, Reading::Nearest)?)
    }

    /// The lines of the file, if there is a file; at least one.
    pub fn lines(&self) -> Result<Option<Vec<Line<'_>>>> {
        let Some(path) = &self.file else { return Ok(None) };
        let text = if path == "-" { io::read_to_string(io::stdin()) } else { std::fs::read_to_string(path) };
        let text = text.map_err(|error| format!("cannot read the cases in {}: {error}", path.display()))?;
        let lines: Vec<Line> = (text.trim_start_matches('\u{feff}').lines().zip(1..))
            .filter(|(text, _)| !text.trim().is_empty())
            .map(|(text, number)| Line { path, number, text: text.to_owned() })
            .collect();
        if lines.is_empty() {
            return Err(format!("there are no cases in {}", path.display()).into());
        }
        Ok(Some(lines))
    }
}

impl Line<'_> {
    /// Applies `f` to the line's case, whose values win over the shared ones. An error names the line.
    pub fn with_case<T>(&self, shared: &Case, f: impl FnOnce(&Case) -> Result<T>) -> Result<T> {
        let attempt = || {
            let json = serde_json::from_str(&self.text).map_err(|error| {
                let cause = error.to_string().replace("line 1 ", "");
                format!("this is not one JSON object on one line: {cause}")
            })?;
            let mut case = shared.clone();
            case.extend(&Case::from_json(&json, Reading::Nearest)?);
            f(&case)
        };
        attempt().map_err(|error: Box<dyn Error + Send + Sync>| {
            format!("{}, line {}: {error}", self.path.display(), self.number).into()
        })
    }
}
