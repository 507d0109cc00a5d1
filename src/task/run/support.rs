//! Leaves the empty columns of sparse data out of a run, so that they cost next to nothing.
//!
//! F does not depend on the weight of an empty column. Where the domain holds the origin, setting that weight to
//! zero keeps a point in the domain and does not raise r, so the minimum is the same without it. On a simplex
//! without a regulariser, one empty column can take the weight of them all.

use crate::data::{Layout, Matrix};
use crate::geometry::{Domain, Setting};

/// So few empty columns cost nothing, and stay in.
const FEW: usize = 10_000;

/// The columns that take part in a run, which has one or more blocks of variables, each with a weight per column.
pub(super) struct Support {
    /// In rising order.
    columns: Vec<u32>,
    width: usize,
}

impl Support {
    /// The columns that have an entry or a weight at the start, and `spare` more; `None` if all must take part.
    pub fn of(matrix: &Matrix, setting: &Setting, start: Option<&[f64]>, spare: usize) -> Option<Self> {
        let (Layout::Sparse { indices, .. }, width) = (matrix.layout(), matrix.columns()) else {
            return None;
        };
        let has_slack = *setting.domain() == Domain::SIMPLEX && setting.regulariser().is_none() && spare == 1;
        if width <= FEW || !(has_slack || setting.domain().check(&[0.0]).is_ok()) {
            return None;
        }
        let mut is_used = vec![false; width];
        indices.iter().for_each(|&column| is_used[column as usize] = true);
        let started = start.unwrap_or_default().iter().enumerate().filter(|(_, weight)| **weight != 0.0);
        started.for_each(|(entry, _)| is_used[entry % width] = true);
        is_used.iter_mut().filter(|is_used| !**is_used).take(spare).for_each(|is_used| *is_used = true);
        let columns: Vec<u32> =
            (0..).zip(is_used).filter_map(|(column, is_used)| is_used.then_some(column)).collect();
        (width - columns.len() > FEW).then_some(Self { columns, width })
    }

    pub fn columns(&self) -> &[u32] {
        &self.columns
    }

    pub fn note(&self) -> String {
        format!(
            "{} features that are zero in every row were given the weight 0",
            self.width - self.columns.len()
        )
    }

    /// The solver's point for these weights of all the columns.
    pub fn narrow(&self, weights: &[f64]) -> Vec<f64> {
        weights
            .chunks(self.width)
            .flat_map(|block| self.columns.iter().map(|&column| block[column as usize]))
            .collect()
    }

    /// The weights of all the columns at the solver's point. Pages of zeros are not touched, and so take no memory.
    pub fn widen(&self, x: &[f64]) -> Vec<f64> {
        let mut weights = vec![0.0; x.len() / self.columns.len() * self.width];
        for (block, values) in weights.chunks_mut(self.width).zip(x.chunks(self.columns.len())) {
            self.columns.iter().zip(values).for_each(|(&column, &value)| block[column as usize] = value);
        }
        weights
    }
}
