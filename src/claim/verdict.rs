//! What the cases of a claim come to.

use std::fmt;
use std::ops::AddAssign;

use serde::Serialize;

use super::Outcome;

/// The result of a check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// An exact certificate or a Coq theorem covers every case.
    Proved,
    /// A case certainly fails.
    Refuted,
    /// Most cases were decided, some held, and none failed. This is not a proof.
    NotRefuted,
    /// Too little was decided to say.
    Inconclusive,
    /// A statistical check saw nothing against the statement.
    Consistent,
    /// A statistical check saw what the statement makes all but impossible.
    Rejected,
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Proved => "proved",
            Self::Refuted => "refuted",
            Self::NotRefuted => "not-refuted",
            Self::Inconclusive => "inconclusive",
            Self::Consistent => "consistent",
            Self::Rejected => "rejected",
        })
    }
}

/// The number of cases with each [`Outcome`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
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

    /// The verdict on an inequality, for which a tie is no evidence.
    pub fn verdict(&self) -> Verdict {
        self.verdict_given(self.held)
    }

    /// The verdict on a claim with `==`, for which a tie is all the evidence that irrational sides can give.
    pub fn verdict_on_identity(&self) -> Verdict {
        self.verdict_given(self.held + self.tied)
    }

    fn verdict_given(&self, evidence: u64) -> Verdict {
        if self.failed > 0 {
            Verdict::Refuted
        } else if evidence == 0 || self.undecided > self.held + self.tied {
            Verdict::Inconclusive
        } else {
            Verdict::NotRefuted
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
