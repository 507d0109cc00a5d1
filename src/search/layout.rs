//! How the few genes of a candidate fill a large case: in runs of equal coordinates, and of equal members.

use std::ops::RangeInclusive;

use super::candidate::{Candidate, Role};
use super::sorts::Dice;
use super::space::SearchSpace;
use crate::problem::Random;

/// The most columns, and the most phases.
const MAX_RUNS: usize = 48;

#[derive(Clone, Debug)]
pub(super) struct Layout {
    /// How many coordinates of a row each column fills.
    pub columns: Vec<usize>,
    /// How many members of a sequence each phase fills. They start over if the sequence is longer.
    pub phases: Vec<usize>,
    /// Whether the phases are a period, instead of being stretched over the longest sequence.
    pub is_periodic: bool,
    /// The stages of noise branch while the tree has at most this many leaves; the others have no noise.
    pub leaves: usize,
    /// Whether the last stages have the first right to branch.
    pub branches_late: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Axis {
    Columns,
    Phases,
}

impl Layout {
    /// A random layout whose rows have at most `max_width` entries.
    pub(super) fn sample(space: &SearchSpace, max_width: usize, random: &mut Random) -> Self {
        let width = match random.below(10) {
            0..6 => random.pick(&[1, 2, 2, 2, 3]),
            6..8 => 3 + random.below(6),
            _ => random.decades(0.0, (max_width as f64).log10() + 0.1) as usize,
        };
        let (span, style) = (space.span(), random.below(10));
        let is_periodic = style < 2;
        let phases = match style {
            0..2 => runs(random.pick(&[2, 2, 2, 3, 4]).min(span), random),
            2..5 => vec![span],
            _ => runs(span, random),
        };
        Self {
            columns: runs(width.clamp(*space.widths.start(), max_width), random),
            phases,
            is_periodic,
            leaves: random.pick(&[2, 4, 4, 8, 8, 16, 16, 32, 64, 256, 1024]),
            branches_late: random.chance(0.3),
        }
    }

    pub(super) fn phase_of_each_member(&self) -> impl Iterator<Item = usize> {
        self.phases.iter().enumerate().flat_map(|(phase, &count)| std::iter::repeat_n(phase, count)).cycle()
    }

    fn along(&mut self, axis: Axis) -> &mut Vec<usize> {
        match axis {
            Axis::Columns => &mut self.columns,
            Axis::Phases => &mut self.phases,
        }
    }
}

/// Random runs that add up to `length`.
fn runs(length: usize, random: &mut Random) -> Vec<usize> {
    let count = match length {
        ..=3 => length,
        _ => random.pick(&[1, 2, 2, 2, 3, 3, 4, length]).min(length).min(MAX_RUNS),
    };
    let (mut runs, mut left) = (vec![1; count], length - count);
    if random.chance(0.4) {
        runs.fill(length / count);
        left = length % count;
    }
    while left > 0 {
        let share = if random.chance(0.5) { left } else { 1 + random.below(left) };
        runs[random.below(count)] += share;
        left -= share;
    }
    runs
}

impl Candidate {
    /// Lengthens, shortens, splits or drops a run. The caller then brings it to [`fit`](Self::fit).
    pub(super) fn change_runs(&mut self, axis: Axis, random: &mut Random) {
        let runs = self.layout.along(axis);
        let [run, other] = [(); 2].map(|()| random.below(runs.len()));
        let count = runs[run];
        let some = if random.chance(0.5) { 1 } else { 1 + random.below(count) };
        match random.below(9) {
            0 | 1 => runs[run] += some,
            2 => runs[run] -= some,
            3 => runs[run] = random.pick(&[0, count * 4]),
            4 => runs.iter_mut().for_each(|count| *count *= 2),
            5 => {
                runs[run] -= some;
                runs[other] += some;
            }
            _ if runs.len() < MAX_RUNS => {
                let place = if axis == Axis::Columns { runs.len() } else { run + random.below(2) };
                let blur = random.pick(&[0.0, 0.1, 1.0]);
                self.edit_runs(axis, |genes, length| {
                    let copy = genes[run * length..][..length].iter();
                    let copy: Vec<f64> = copy.map(|gene| gene * (1.0 + blur * random.bell())).collect();
                    genes.splice(place * length..place * length, copy);
                });
                let runs = self.layout.along(axis);
                runs[run] -= random.pick(&[0, some]);
                runs.insert(place, some);
            }
            _ => {}
        }
    }

    /// Brings the length of a row within `widths`, and the phases to the length of the sequences.
    pub(super) fn fit(&mut self, space: &SearchSpace, widths: &RangeInclusive<usize>, random: &mut Random) {
        let span = space.span();
        self.fit_runs(Axis::Columns, widths, random);
        self.fit_runs(Axis::Phases, &(if self.layout.is_periodic { 1 } else { span }..=span), random);
    }

    /// Brings the total of the runs within `lengths`, and drops those that fill nothing.
    fn fit_runs(&mut self, axis: Axis, lengths: &RangeInclusive<usize>, random: &mut Random) {
        let runs = self.layout.along(axis);
        let (total, count) = (|runs: &[usize]| runs.iter().sum::<usize>(), runs.len());
        let length = total(runs);
        if length > *lengths.end() {
            runs.iter_mut().for_each(|run| *run = (*run * lengths.end()).div_ceil(length));
        } else if (1..*lengths.start()).contains(&length) && random.chance(0.5) {
            runs.iter_mut().for_each(|run| *run = *run * lengths.start() / length);
        }
        while total(runs) > *lengths.end() {
            let [a, b] = [(); 2].map(|()| random.below(count));
            let fuller = if runs[a] > runs[b] { a } else { b };
            runs[fuller] = runs[fuller].saturating_sub(1);
        }
        runs[random.below(count)] += lengths.start().saturating_sub(total(runs));
        while let Some(run) = self.layout.along(axis).iter().position(|&count| count == 0) {
            self.edit_runs(axis, |genes, length| _ = genes.drain(run * length..(run + 1) * length));
            self.layout.along(axis).remove(run);
        }
    }

    /// Edits each list of genes that has so many for each run. The caller then brings the layout into line.
    fn edit_runs(&mut self, axis: Axis, mut edit: impl FnMut(&mut Vec<f64>, usize)) {
        let count = self.layout.along(axis).len();
        for block in &mut self.blocks {
            match axis {
                Axis::Phases if block.has_phases => {
                    let length = block.genes.len() / count;
                    edit(&mut block.genes, length);
                }
                Axis::Columns if block.role.has_columns() => {
                    let edited = |row: &[f64]| {
                        let mut row = row.to_vec();
                        edit(&mut row, 1);
                        row
                    };
                    block.genes = block.genes.chunks(count).flat_map(edited).collect();
                }
                Axis::Phases | Axis::Columns => {}
            }
        }
    }

    /// The candidate of another setting or horizon that is most like this one. Both must have as many rows.
    pub(super) fn moved(&self, from: &SearchSpace, to: &SearchSpace, random: &mut Random) -> Self {
        if std::ptr::addr_eq(from, to) {
            return self.clone();
        }
        let mut blocks = self.layout.sample_blocks(to, self.outcomes(), random);
        for block in &mut blocks {
            let place =
                |unknown: usize| from.unknowns.iter().position(|own| own.name == to.unknowns[unknown].name);
            let role = match block.role {
                Role::Variable(unknown, sort) => place(unknown).map(|place| Role::Variable(place, sort)),
                Role::Trend(unknown) => place(unknown).map(Role::Trend),
                Role::Response(unknown) => place(unknown).map(Role::Response),
                Role::Probabilities | Role::Objective(_) => Some(block.role),
            };
            match role.and_then(|role| self.block(role)) {
                Some(own) => block.genes.clone_from(&own.genes),
                None if block.role.sort().is_none() => block.genes.fill(0.0),
                None => {}
            }
        }
        Self { blocks, ..self.clone() }
    }
}
