//! The two kinds of result.

use std::fmt;

use serde::Serialize;

use super::private::Release;
use super::solved::Solved;
use super::weights::Weights;
use crate::certify::Ruling;

/// What a run gives. It serialises to the object of `--json`, and displays as the command's text.
#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum RunResult {
    /// The result of any run that is not private.
    Solved(Box<Solved>),
    /// All that a private run may show.
    Private(Box<Release>),
}

impl RunResult {
    /// Held if the run did all that was asked, failed if a certificate failed, and otherwise undecided.
    pub fn outcome(&self) -> Ruling {
        match self {
            Self::Solved(solved) => solved.outcome(),
            Self::Private(release) if release.is_finished => Ruling::Held,
            Self::Private(_) => Ruling::Undecided,
        }
    }

    /// The solution.
    pub fn weights(&self) -> &Weights {
        match self {
            Self::Solved(solved) => &solved.weights,
            Self::Private(release) => &release.weights,
        }
    }
}

impl fmt::Display for RunResult {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Solved(solved) => solved.fmt(formatter),
            Self::Private(release) => release.fmt(formatter),
        }
    }
}
