//! The neighbours of a case: random ones for the climb, and simpler ones for shrinking.

use rand::RngExt;

use super::family::{pick, signed};
use super::{Case, Dtype, Inputs, Value};
use crate::claim::{Sort, Variable};
use crate::geometry::Domain;
use crate::problem::Random;

/// The most simplifications of one kind that are offered at once, which bounds the work in high dimensions.
const BREADTH: usize = 40;

/// A longer case is not shrunk: it would be slow, and no easier to read.
const LONGEST: usize = 1024;

impl Inputs {
    /// A random neighbour, at any distance from one ULP to a few binades, unless it breaks an assumption.
    pub(super) fn mutation(&self, case: &Case, random: &mut Random) -> Option<Case> {
        let positions = case.positions();
        if positions.is_empty() {
            return Some(case.clone());
        }
        let (variable, entry) = pick(random, &positions);
        let reach = -random.random_range(0..self.dtype.digits());
        let jitter = |value: f64, random: &mut Random| value + value * signed(random, reach - 2..=reach);
        let moved = match random.random_range(0..6) {
            0 => case
                .with_entry(variable, entry, |value| self.dtype.nudged(value, random.random_range(-4..=4))),
            1 => case.with_entry(variable, entry, |value| value * signed(random, -8..=8).abs()),
            2 => case.with_entry(variable, entry, |value| jitter(value, random)),
            3 => case.map(|_, value| value.map(|&entry| jitter(entry, random))),
            // One factor for several variables keeps the cancellation between them.
            kind => {
                let factor = jitter(1.0, random);
                let is_scaled = |index: usize| kind == 4 || index == variable;
                case.map(|index, value| {
                    value.map(|entry| if is_scaled(index) { entry * factor } else { *entry })
                })
            }
        };
        Some(self.fitted(&moved)).filter(|case| self.admits(case))
    }

    /// Valid cases that are strictly simpler than `case`, the simplest first.
    pub(super) fn simplifications(&self, case: &Case) -> Vec<Case> {
        let mut candidates = Vec::new();
        if case.dim() > Some(LONGEST) {
            return candidates;
        }
        for digits in [1, 2, 4, 7, 10, 13] {
            let round = |value: &Value| value.map(|&entry| to_digits(entry, digits));
            candidates.push(case.map(|_, value| round(value)));
            candidates.push(with_round_gaps(case, digits));
            let one =
                |only| case.map(|index, value| if index == only { round(value) } else { value.clone() });
            candidates.extend((0..case.values().count()).map(one));
        }
        let plainer: [fn(f64) -> f64; 3] = [|_| 0.0, f64::signum, |value| to_digits(value, 1)];
        for (variable, entry) in case.positions().into_iter().take(BREADTH / 2) {
            candidates.extend(plainer.map(|f| case.with_entry(variable, entry, f)));
        }
        let candidates =
            candidates.iter().map(|case| self.balanced(case)).chain(self.with_fewer_columns(case));
        let own = self.complexity(case);
        let mut ranked: Vec<_> =
            candidates.map(|case| self.fitted(&case)).map(|case| (self.complexity(&case), case)).collect();
        ranked.retain(|(complexity, case)| *complexity < own && self.admits(case));
        ranked.sort_by_key(|(complexity, _)| *complexity);
        ranked.dedup();
        ranked.into_iter().map(|(_, case)| case).collect()
    }

    /// On a simplex the largest entry takes up the rest, since dividing by the sum would spoil round numbers.
    fn balanced(&self, case: &Case) -> Case {
        let (domain, mut case) = (self.setting.domain(), case.clone());
        for (name, value) in &mut case.variables {
            if matches!(domain, Domain::Simplices(_))
                && Variable::by_default(name).map(|variable| variable.sort) == Some(Sort::Point)
            {
                let length = domain.row_length(value.entries().len());
                for row in value.entries_mut().chunks_mut(length) {
                    let excess = row.iter().sum::<f64>() - 1.0;
                    if let Some(largest) = row.iter_mut().max_by(|a, b| a.total_cmp(b)) {
                        *largest = to_digits(*largest - excess, f64::DIGITS as usize);
                    }
                }
            }
        }
        case
    }

    /// The case on one or two columns, on half of them, or without one; in the allowed dimensions only.
    fn with_fewer_columns(&self, case: &Case) -> Vec<Case> {
        let domain = self.setting.domain();
        let width = domain.row_length(case.dim().unwrap_or(1));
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
        choices.iter().map(|columns| case.map(|_, value| keep(value, columns))).collect()
    }

    /// The dimension, then the characters that the numbers take.
    fn complexity(&self, case: &Case) -> (Option<usize>, usize) {
        let characters = |&entry: &f64| match self.dtype {
            Dtype::F16 | Dtype::Bf16 | Dtype::F32 => format!("{:e}", entry as f32).len(),
            Dtype::F64 => format!("{entry:e}").len(),
        };
        (case.dim(), case.values().flat_map(Value::entries).map(characters).sum())
    }
}

/// The case with its first value rounded, and each like value at a round distance from that, so that near
/// points stay near.
fn with_round_gaps(case: &Case, digits: usize) -> Case {
    let Some(first) = case.values().next() else { return case.clone() };
    case.map(|_, value| {
        let mut bases = first.entries().iter().filter(|_| first.dim() == value.dim());
        value.map(|&entry| {
            bases.next().map_or(entry, |&base| to_digits(base, digits) + to_digits(entry - base, 1))
        })
    })
}

/// `value` rounded to so many significant decimal digits.
fn to_digits(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1).parse().unwrap_or(value)
}
