//! The neighbours of a case: random ones for the climb, and simpler ones for shrinking.

use rand::RngExt;

use super::value::{changed, positions};
use super::{Case, Dtype, Inputs, Value};
use crate::claim::Sort;
use crate::geometry::Domain;
use crate::number::Constant;
use crate::problem::Random;
use crate::search::simpler::{TOLERANCES, shortest_decimal, simpler};
use crate::search::sorts::Dice;

/// The most simplifications of one kind that are offered at once, which bounds the work in high dimensions.
const BREADTH: usize = 40;

/// The simpler values that are tried for one number.
const BOLDEST: usize = 5;

/// A longer case is not shrunk: it would be slow, and no easier to read.
const LONGEST: usize = 1024;

impl Inputs {
    /// A random neighbour, at any distance from one ULP to a few binades, unless it breaks an assumption.
    pub(super) fn mutation(&self, case: &Case, random: &mut Random) -> Option<Case> {
        let values = self.free_values(case);
        let all = positions(&values);
        if all.is_empty() {
            return Some(case.clone());
        }
        let one = random.pick(&all);
        let reach = -random.random_range(0..self.dtype.digits());
        let jitter = |value: f64, random: &mut Random| value + value * random.signed(reach - 2..=reach);
        let moved = match random.below(6) {
            0 => changed(&values, &[one], |value| self.dtype.nudged(value, random.random_range(-4..=4))),
            1 => changed(&values, &[one], |value| value * random.signed(-8..=8).abs()),
            2 => changed(&values, &[one], |value| jitter(value, random)),
            3 => changed(&values, &all, |value| jitter(value, random)),
            // One factor for several variables keeps the cancellation between them.
            kind => {
                let factor = jitter(1.0, random);
                let scaled: Vec<_> =
                    all.into_iter().filter(|(index, _)| kind == 4 || *index == one.0).collect();
                changed(&values, &scaled, |value| value * factor)
            }
        };
        Some(self.with_values(case, moved)).filter(|case| self.admits(case))
    }

    /// Valid cases that are strictly simpler than `case`, the simplest first.
    pub(super) fn simplifications(&self, case: &Case) -> Vec<Case> {
        let (values, mut candidates) = (self.free_values(case), Vec::new());
        if dim(&values) > LONGEST {
            return Vec::new();
        }
        let all = positions(&values);
        for tolerance in TOLERANCES.into_iter().step_by(2) {
            let round = |positions: &[_]| changed(&values, positions, |entry| shortened(entry, tolerance));
            candidates.extend([round(&all), with_round_gaps(&values, tolerance)]);
            candidates.extend(all.chunk_by(|a, b| a.0 == b.0).map(round));
        }
        for &(index, entry) in all.iter().take(BREADTH / 2) {
            let targets = simpler(values[index].entries()[entry].abs()).into_iter().take(BOLDEST);
            let replaced =
                |target: Constant| changed(&values, &[(index, entry)], |old| target.nearest().copysign(old));
            candidates.extend(targets.map(replaced));
        }
        let candidates = candidates
            .into_iter()
            .map(|values| self.balanced(values))
            .chain(self.with_fewer_columns(&values));
        let own = self.complexity(case);
        let mut ranked: Vec<_> = candidates
            .map(|values| self.with_values(case, values))
            .map(|case| (self.complexity(&case), case))
            .collect();
        ranked.retain(|(complexity, case)| *complexity < own && self.admits(case));
        ranked.sort_by_key(|(complexity, _)| *complexity);
        ranked.dedup();
        ranked.into_iter().map(|(_, case)| case).collect()
    }

    /// On a simplex the largest entry takes up the rest, since dividing by the sum would spoil round numbers.
    fn balanced(&self, mut values: Vec<Value>) -> Vec<Value> {
        let domain = self.setting.domain();
        for (variable, value) in self.free().zip(&mut values) {
            if matches!(domain, Domain::Simplices(_)) && variable.sort == Sort::Point {
                let length = domain.row_length(value.entries().len());
                for row in value.entries_mut().chunks_mut(length) {
                    let excess = row.iter().sum::<f64>() - 1.0;
                    if let Some(largest) = row.iter_mut().max_by(|a, b| a.total_cmp(b)) {
                        *largest = shortened(*largest - excess, 4.0 * f64::EPSILON);
                    }
                }
            }
        }
        values
    }

    /// The case on one or two columns, on half of them, or without one; in the allowed dimensions only.
    fn with_fewer_columns(&self, values: &[Value]) -> Vec<Vec<Value>> {
        let domain = self.setting.domain();
        let width = domain.row_length(dim(values)).max(1);
        let mut choices: Vec<Vec<usize>> = vec![(0..width / 2).collect(), (width / 2..width).collect()];
        for column in (0..width).step_by(width.div_ceil(BREADTH)) {
            let others = (0..width).filter(|&other| other != column).collect();
            choices.extend([vec![column], vec![column, (column + 1) % width], others]);
        }
        choices.retain(|columns| self.dims.contains(&(columns.len() * domain.rows())));
        let keep = |value: &Value, columns: &[usize]| match value {
            Value::Scalar(_) => value.clone(),
            Value::Vector(v) => {
                Value::Vector(v.chunks(width).flat_map(|row| columns.iter().map(|&i| row[i])).collect())
            }
        };
        choices.iter().map(|columns| values.iter().map(|value| keep(value, columns)).collect()).collect()
    }

    /// The dimension, then the characters that the numbers take.
    fn complexity(&self, case: &Case) -> (usize, usize) {
        let characters = |&entry: &f64| match self.dtype {
            Dtype::F16 | Dtype::Bf16 | Dtype::F32 => format!("{:e}", entry as f32).len(),
            Dtype::F64 => format!("{entry:e}").len(),
        };
        let values = self.free_values(case);
        (dim(&values), values.iter().flat_map(Value::entries).map(characters).sum())
    }
}

fn dim(values: &[Value]) -> usize {
    values.iter().find_map(Value::dim).unwrap_or(1)
}

/// The first value rounded, and each like value at a round distance from that, so that near points stay near.
fn with_round_gaps(values: &[Value], tolerance: f64) -> Vec<Value> {
    let beside_the_first = |value: &Value| {
        let mut bases = values[0].entries().iter().filter(|_| values[0].dim() == value.dim());
        value.map(|&entry| {
            bases
                .next()
                .map_or(entry, |&base| shortened(base, tolerance) + shortened(entry - base, TOLERANCES[0]))
        })
    };
    values.iter().map(beside_the_first).collect()
}

fn shortened(value: f64, tolerance: f64) -> f64 {
    shortest_decimal(value, tolerance).and_then(|text| text.parse().ok()).unwrap_or(value)
}
