//! What the workers of one setting have found.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::candidate::Candidate;
use super::climb::Score;
use super::slack::Goal;
use super::space::SearchSpace;
use crate::claim::inputs::Inputs;
use crate::claim::{Case, Tally};
use crate::number::Exact;

/// A relative slack below this is a tie, from which there is little more to gain.
pub(super) const TIE: f64 = 1e-9;

/// How many undecided cases are kept for a second look.
const KEPT_UNDECIDED: usize = 4;

/// Where a climb stands.
#[derive(Clone)]
pub(super) struct Incumbent<'a> {
    pub space: Arc<SearchSpace<'a>>,
    pub candidate: Candidate,
    pub goal: Goal,
    pub score: Score,
}

/// A case that was judged, and the candidate that it came from.
#[derive(Clone)]
pub(super) struct Judged<'a> {
    pub space: Arc<SearchSpace<'a>>,
    pub candidate: Candidate,
    pub inputs: Inputs<Exact>,
}

impl Judged<'_> {
    pub(super) fn case(&self) -> Case {
        self.space.case(&self.inputs)
    }

    /// Lower is smaller: by the horizon, then by the dimension.
    pub(super) fn size(&self) -> (i64, usize) {
        (self.space.horizon.iter().sum(), self.inputs.dim)
    }
}

/// The tested case that came closest to breaking one inequality.
#[derive(Clone)]
pub(super) struct Closest<'a> {
    pub inequality: usize,
    pub slack: f64,
    pub judged: Judged<'a>,
}

impl Closest<'_> {
    /// Lower is closer. Among slacks that differ only by rounding, a low dimension wins, though not the first:
    /// a simplex is one point there.
    pub(super) fn rank(&self) -> (u64, usize, i64) {
        let (horizon, dim) = self.judged.size();
        ((self.slack * 1e6) as u64, dim.max(2), horizon)
    }
}

#[derive(Clone, Default)]
pub(super) struct Findings<'a> {
    pub tally: Tally,
    /// What the workers have spent on it.
    pub work: u64,
    /// The largest dimension of a tested case, and the horizons at which there was one.
    pub max_dim: usize,
    pub horizons: BTreeSet<Vec<i64>>,
    /// A case that certainly fails.
    pub failure: Option<Judged<'a>>,
    /// One in which a function is a table. It is already as small as it gets.
    pub table_failure: Option<Case>,
    pub undefined: Option<Judged<'a>>,
    pub undecided: Vec<Judged<'a>>,
    /// A case of moderate numbers at which the sides of a `<` or `>` could not be told apart.
    pub strict_tie: Option<Judged<'a>>,
    /// For each goal, the best end of a climb that is a tie and the best that is not.
    pub incumbents: Vec<Incumbent<'a>>,
    /// For each inequality.
    pub closest: Vec<Closest<'a>>,
}

impl<'a> Findings<'a> {
    pub(super) fn merge(&mut self, other: Self) {
        self.tally += other.tally;
        self.work += other.work;
        self.max_dim = self.max_dim.max(other.max_dim);
        self.horizons.extend(other.horizons);
        keep_smaller(&mut self.failure, other.failure);
        self.table_failure = self.table_failure.take().or(other.table_failure);
        keep_smaller(&mut self.undefined, other.undefined);
        keep_smaller(&mut self.strict_tie, other.strict_tie);
        other.undecided.into_iter().for_each(|judged| self.note_undecided(judged));
        other.incumbents.into_iter().for_each(|incumbent| self.note_incumbent(incumbent));
        other.closest.into_iter().for_each(|closest| self.note_closest(closest));
    }

    pub(super) fn note_undecided(&mut self, judged: Judged<'a>) {
        self.undecided.push(judged);
        self.undecided.sort_by_key(Judged::size);
        self.undecided.truncate(KEPT_UNDECIDED);
    }

    pub(super) fn note_incumbent(&mut self, new: Incumbent<'a>) {
        let is_tie = new.score.is_below(TIE);
        let kind =
            |Goal { inequality, member, gauge }| (inequality, member.map(|member| member.min(1)), gauge);
        let is_rival =
            |old: &&mut Incumbent| kind(old.goal) == kind(new.goal) && old.score.is_below(TIE) == is_tie;
        match self.incumbents.iter_mut().find(is_rival) {
            Some(old) if is_tie || new.score < old.score => *old = new,
            Some(_) => {}
            None => self.incumbents.push(new),
        }
    }

    pub(super) fn note_closest(&mut self, closest: Closest<'a>) {
        match self.closest.iter_mut().find(|old| old.inequality == closest.inequality) {
            Some(old) if closest.rank() < old.rank() => *old = closest,
            Some(_) => {}
            None => self.closest.push(closest),
        }
    }
}

pub(super) fn keep_smaller<'a>(kept: &mut Option<Judged<'a>>, other: Option<Judged<'a>>) {
    *kept = kept.take().into_iter().chain(other).min_by_key(Judged::size);
}
