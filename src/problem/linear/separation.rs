//! Whether two classes are separable, so that the loss falls for ever along some direction and has no minimiser.
//!
//! Such a direction v lies in the domain's recession cone, is not penalised, and has margins yᵢ⟨aᵢ, v⟩ that are all at
//! least zero and not all zero (Albert and Anderson 1984).

use super::hessian::{Weighted, units};
use super::{Loss, Records};
use crate::geometry::{Domain, Setting};
use crate::number::vector;
use crate::problem::inverse::Inverse;

/// A run that has settled leaves every separated record with a margin above this.
const SATURATED: f64 = 12.0;

/// The most columns among which a combination is sought.
const MAX_COLUMNS: usize = 1024;

impl Records<'_> {
    /// Whether there is such a direction, as far as the point `x` at which a run has settled shows.
    pub(super) fn are_separable(self, setting: &Setting, x: &[f64], scales: &[f64]) -> bool {
        // For each coordinate, whether it may fall and whether it may rise without end.
        let ways = |block: &Setting| match block.domain() {
            Domain::Free if block.regulariser().is_none() => [true, true],
            Domain::Orthant if block.regulariser().is_none() => [false, true],
            _ => [false, false],
        };
        let ways: Vec<[bool; 2]> =
            setting.blocks(x.len()).flat_map(|(at, block)| vec![ways(block); at.len()]).collect();
        if !ways.iter().any(|way| way[1]) {
            return false;
        }
        let (margins, is_open) = (self.margins(x), ways.iter().all(|way| way[1]));
        if is_open && margins.iter().all(|&margin| margin > 0.0) {
            return true;
        }
        // The sigmoid loss is bounded, so a record on the wrong side does not show that a run must come to rest.
        self.loss == Loss::Logistic
            && margins.iter().any(|&margin| margin > SATURATED)
            && (self.has_separating_column(&ways)
                || (is_open && self.has_separating_combination(x, &margins, &ways, scales)))
    }

    fn margins(self, v: &[f64]) -> Vec<f64> {
        self.scores(v).iter().zip(self.targets).map(|(score, label)| score * label).collect()
    }

    /// Such as a rare category whose records all have one label.
    fn has_separating_column(self, ways: &[[bool; 2]]) -> bool {
        let mut signs = vec![[false; 2]; ways.len()];
        for (row, label) in self.matrix.iter().zip(self.targets) {
            for (column, entry) in row.entries().filter(|entry| entry.1 != 0.0) {
                signs[column][usize::from(entry * label > 0.0)] = true;
            }
        }
        signs.iter().zip(ways).any(|(signs, ways)| signs[0] != signs[1] && ways[usize::from(signs[1])])
    }

    /// Tries the part of `x` that the records near the boundary do not see.
    fn has_separating_combination(
        self,
        x: &[f64],
        margins: &[f64],
        ways: &[[bool; 2]],
        scales: &[f64],
    ) -> bool {
        let columns: Vec<usize> = (0..x.len()).filter(|&j| x[j] != 0.0).collect();
        if columns.len() > MAX_COLUMNS {
            return false;
        }
        let near: Vec<f64> = margins.iter().map(|&margin| f64::from(margin <= SATURATED)).collect();
        let units = units(columns.iter().map(|&j| scales[j]));
        let gram = Weighted::new(self.matrix, &columns, &units, &near).gram();
        let entry = |i: usize, j: usize| gram[(i.max(j), i.min(j))];
        let Some(inverse) = Inverse::new(gram.diag().iter().map(|entry| entry.sqrt()), entry) else {
            return false;
        };
        let mut part: Vec<f64> = columns.iter().zip(&units).map(|(&j, unit)| x[j] * unit).collect();
        for _ in 0..3 {
            let row = |i| part.iter().enumerate().map(|(j, part)| entry(i, j) * part).sum();
            let mut seen: Vec<f64> = (0..part.len()).map(row).collect();
            inverse.apply(&mut seen, 0..part.len());
            part = vector::difference(&part, &seen);
        }
        let mut v = vec![0.0; x.len()];
        for ((&j, part), unit) in columns.iter().zip(part).zip(units) {
            v[j] = if ways[j][0] { part } else { part.max(0.0) } / unit;
        }
        let margins = self.margins(&v);
        let widest = vector::max(margins.iter().copied());
        widest > 1.0 && margins.iter().all(|&margin| margin >= -1e-9 * widest)
    }
}
