//! What the cases of a claim come to.

use std::fmt;
use std::ops::AddAssign;

use super::Outcome;

/// The result of a check. None of them is a proof.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// A case certainly fails.
    Refuted,
    /// Some cases were tested, and none failed.
    NotRefuted,
    /// No case was tested.
    Inconclusive,
    /// A statistical check saw nothing against the statement.
    Consistent,
    /// A statistical check saw what the statement makes all but impossible.
    Rejected,
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Refuted => "refuted",
            Self::NotRefuted => "not-refuted",
            Self::Inconclusive => "inconclusive",
            Self::Consistent => "consistent",
            Self::Rejected => "rejected",
        })
    }
}

/// The number of cases with each [`Outcome`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs, reason = "each field counts the outcome of its name")]
pub struct Tally {
    pub held: u64,
    pub tied: u64,
    pub failed: u64,
    pub undecided: u64,
    pub undefined: u64,
    pub excluded: u64,
}

impl Tally {
    /// Counts one case.
    pub fn record(&mut self, outcome: Outcome) {
        *match outcome {
            Outcome::Held => &mut self.held,
            Outcome::Tied => &mut self.tied,
            Outcome::Failed => &mut self.failed,
            Outcome::Undecided => &mut self.undecided,
            Outcome::Undefined => &mut self.undefined,
            Outcome::Excluded => &mut self.excluded,
        } += 1;
    }

    /// Refuted by any failure; otherwise inconclusive unless a case held or was tied.
    pub fn verdict(&self) -> Verdict {
        match (self.failed, self.held + self.tied) {
            (1.., _) => Verdict::Refuted,
            (0, 0) => Verdict::Inconclusive,
            (0, _) => Verdict::NotRefuted,
        }
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.held += other.held;
        self.tied += other.tied;
        self.failed += other.failed;
        self.undecided += other.undecided;
        self.undefined += other.undefined;
        self.excluded += other.excluded;
    }
}

/// The held and tied cases, and each other count that is not zero.
impl fmt::Display for Tally {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} held, {} tied", self.held, self.tied)?;
        let others = [
            (self.failed, "failed"),
            (self.undecided, "undecided"),
            (self.undefined, "undefined"),
            (self.excluded, "outside the assumptions"),
        ];
        let mut others = others.iter().filter(|(count, _)| *count > 0);
        others.try_for_each(|(count, name)| write!(formatter, ", {count} {name}"))
    }
}
