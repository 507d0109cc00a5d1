//! The cases that `eval` and `audit` take: values for all of them, and one JSON object for each.

use std::error::Error;
use std::path::PathBuf;
use std::{fs, io};

use crate::claim::{Case, ClaimError};
use crate::geometry::Reading;

/// Values of variables. A JSON number means the nearest `f64`, and a string such as `"1/3"` is exact.
#[derive(Clone, Debug, Default)]
pub struct Cases {
    /// Declarations such as `s in reals`.
    pub vars: Vec<String>,
    /// Assignments `NAME=JSON`, which hold in every case.
    pub set: Vec<String>,
    /// The cases, whose values win over those of `set`.
    pub list: Option<CaseList>,
}

/// One JSON object a line.
#[derive(Clone, Debug)]
pub enum CaseList {
    /// In a file, or on standard input for `-`.
    File(PathBuf),
    /// In memory.
    Text(String),
}

/// A list of cases that cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum CasesError {
    #[error("cannot read the cases in {list}: {cause}")]
    Unreadable { list: String, cause: io::Error },
    #[error("there are no cases in {0}")]
    Empty(String),
    #[error("{list}, line {line}: {cause}")]
    Line { list: String, line: usize, cause: Box<dyn Error + Send + Sync> },
}

/// A line of the list that is not blank.
pub(super) struct Line<'a> {
    list: &'a CaseList,
    number: usize,
    text: String,
}

impl Cases {
    pub(super) fn shared(&self) -> Result<Case, ClaimError> {
        Case::from_assignments(&self.set, Reading::Nearest)
    }

    /// The lines of the list, if there is a list; at least one.
    pub(super) fn lines(&self) -> Result<Option<Vec<Line<'_>>>, CasesError> {
        let Some(list) = &self.list else { return Ok(None) };
        let text = list.read().map_err(|cause| CasesError::Unreadable { list: list.name(), cause })?;
        let lines: Vec<Line> = (text.trim_start_matches('\u{feff}').lines().zip(1..))
            .filter(|(text, _)| !text.trim().is_empty())
            .map(|(text, number)| Line { list, number, text: text.to_owned() })
            .collect();
        if lines.is_empty() { Err(CasesError::Empty(list.name())) } else { Ok(Some(lines)) }
    }
}

impl CaseList {
    fn name(&self) -> String {
        match self {
            Self::File(path) => path.display().to_string(),
            Self::Text(_) => "the list".to_owned(),
        }
    }

    fn read(&self) -> io::Result<String> {
        match self {
            Self::File(path) if path == "-" => io::read_to_string(io::stdin()),
            Self::File(path) => fs::read_to_string(path),
            Self::Text(text) => Ok(text.clone()),
        }
    }
}

impl Line<'_> {
    /// Applies `f` to the line's case, whose values win over the shared ones. An error names the line.
    pub fn with_case<T, E: Error + Send + Sync + 'static>(
        &self,
        shared: &Case,
        f: impl FnOnce(&Case) -> Result<T, E>,
    ) -> Result<T, CasesError> {
        let attempt = || {
            let mut case = shared.clone();
            case.extend(&Case::parse(&self.text, Reading::Nearest)?);
            Ok(f(&case)?)
        };
        attempt().map_err(|cause| CasesError::Line { list: self.list.name(), line: self.number, cause })
    }
}
