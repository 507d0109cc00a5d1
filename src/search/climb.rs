//! Local minimisation of a score: bursts of jumps, and Rosenbrock's method in random charts between them.

use std::cmp::Ordering;
use std::ops::RangeInclusive;

use super::candidate::Candidate;
use super::chart::Chart;
use super::sorts::Dice;
use super::space::SearchSpace;
use crate::number::vector;
use crate::problem::Random;

/// A stretch of a climb that lowers the score by less than this part has stalled.
const PROGRESS: f64 = 0.005;

/// Lower is better, and any candidate that meets the assumptions beats any that does not.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) struct Score {
    pub violation: f64,
    pub value: f64,
}

impl Score {
    pub(super) const WORST: Self = Self { violation: f64::INFINITY, value: f64::INFINITY };

    pub(super) fn is_below(self, value: f64) -> bool {
        self < Self { violation: 0.0, value }
    }

    fn has_progressed_from(self, earlier: Self) -> bool {
        let is_lower = |now: f64, then: f64| now < then && then - now >= PROGRESS * then.abs();
        is_lower(self.violation, earlier.violation)
            || (self.violation == 0.0 && is_lower(self.value, earlier.value))
    }
}

/// What a climb minimises.
pub(super) trait Landscape {
    /// The score of `candidate`. If that is above `bound`, any score above `bound` will do.
    fn score(&mut self, candidate: &Candidate, bound: Score) -> Score;

    /// Whether to stop at `best`, because it is low enough or the work is spent.
    fn is_done(&self, best: Score) -> bool;
}

pub(super) struct Climb<'a, L> {
    pub space: &'a SearchSpace<'a>,
    pub widths: RangeInclusive<usize>,
    pub landscape: L,
    pub random: &'a mut Random,
    pub candidate: Candidate,
    pub score: Score,
}

impl<L: Landscape> Climb<'_, L> {
    /// Climbs until it is done, or has stalled `patience` times in a row, or is below `floor`.
    pub(super) fn run(&mut self, patience: usize, floor: f64) {
        let mut stalls = 0;
        while stalls < patience && !self.landscape.is_done(self.score) {
            let before = self.score;
            if !self.score.is_below(floor) {
                self.descend(floor);
            }
            // Even at a tie: a jump may leave it for a failure.
            self.jump_about();
            stalls = if self.score.has_progressed_from(before) && !before.is_below(floor) {
                0
            } else {
                stalls + 1
            };
        }
    }

    /// Moves to `candidate` unless it is worse. A higher dimension is slower, so it must be clearly better, and a
    /// lower one may be worse by rounding.
    fn offer(&mut self, candidate: Candidate) {
        let Score { violation, value } = self.score;
        let allowance = match candidate.width().cmp(&self.candidate.width()) {
            _ if value >= f64::MAX => 0.0,
            Ordering::Less if value > 0.0 => 1e-12 * value + 1e-15,
            Ordering::Greater => -1e-4 * value.abs() - 1e-13,
            _ => 0.0,
        };
        let bound = Score { violation, value: value + allowance };
        let score = self.landscape.score(&candidate, bound);
        if score < bound || (score == bound && candidate.width() <= self.candidate.width()) {
            (self.candidate, self.score) = (candidate, score);
        }
    }

    fn jump_about(&mut self) {
        for _ in 0..16 + 3 * self.candidate.genes().min(24) {
            if self.landscape.is_done(self.score) {
                return;
            }
            let mut candidate = self.candidate.clone();
            for _ in 0..self.random.pick(&[1, 1, 1, 2, 2, 3]) {
                candidate.jump(self.space, &self.widths, self.random);
            }
            self.offer(candidate);
        }
    }

    /// Steps along each of a set of orthogonal directions, trebling a step that helps and reversing and halving
    /// one that does not. The set then turns towards the ground gained (Rosenbrock, 1960).
    fn descend(&mut self, floor: f64) {
        let chart = Chart::around(&self.candidate, self.random);
        let dim = chart.dim();
        let mut directions: Vec<Vec<f64>> =
            (0..dim).map(|i| (0..dim).map(|j| f64::from(i == j)).collect()).collect();
        let reach = self.random.decades(-2.0, 0.0);
        let mut steps: Vec<f64> = (0..dim).map(|_| reach * self.random.sign()).collect();
        let (mut position, mut stalls) = (vec![0.0; dim], 0);
        while stalls < 3 {
            let (before, mut gained) = (self.score, vec![0.0; dim]);
            for i in (0..3).flat_map(|_| 0..dim) {
                if self.landscape.is_done(self.score) || self.score.is_below(floor) {
                    return;
                }
                let next = vector::add_scaled(&position, &steps[i], &directions[i]);
                let candidate = chart.at(&next);
                let score = self.landscape.score(&candidate, self.score);
                if score < self.score {
                    (self.candidate, self.score, position) = (candidate, score, next);
                    gained[i] += steps[i];
                    steps[i] *= 3.0;
                } else {
                    steps[i] *= -0.4;
                }
            }
            turn(&mut directions, &mut steps, &gained);
            stalls = if self.score.has_progressed_from(before) { 0 } else { stalls + 1 };
        }
    }
}

/// Rotates the directions that `gained` ground among themselves, so that the first points along the gain.
fn turn(directions: &mut [Vec<f64>], steps: &mut [f64], gained: &[f64]) {
    let mut moved: Vec<usize> = (0..gained.len()).filter(|&i| gained[i] != 0.0).collect();
    moved.sort_by(|&a, &b| gained[b].abs().total_cmp(&gained[a].abs()));
    let Some((&lead, rest)) = moved.split_first() else { return };
    let mut length = gained[lead];
    for &i in rest {
        let longer = length.hypot(gained[i]);
        let (cos, sin) = (length / longer, gained[i] / longer);
        let (along, across) = (directions[lead].clone(), directions[i].clone());
        directions[lead] = vector::add_scaled(&vector::scaled(&along, &cos), &sin, &across);
        directions[i] = vector::add_scaled(&vector::scaled(&across, &cos), &-sin, &along);
        length = longer;
    }
    steps[lead] = length;
}
