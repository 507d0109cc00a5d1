//! Leaves the empty columns of sparse data out of a run, so that they cost next to nothing.
//!
//! F does not depend on the weight of an empty column. Where the domain holds the origin, setting that weight to
//! zero keeps a point in the domain and does not raise r, so the minimum is the same without it. In another box
//! without a regulariser any weight will do. On a simplex, where ‖x‖₁ is constant, one empty column can take the
//! weight of them all, unless r has squares.

use crate::data::{Layout, Matrix};
use crate::geometry::{Domain, Setting};

/// So few weights of empty columns cost nothing, and stay in.
const FEW: usize = 10_000;

/// The columns that take part in a run, which has one or more blocks of variables, each with a weight per column.
pub(super) struct Support {
    /// In rising order.
    columns: Vec<u32>,
    width: usize,
    /// The weight of each of the others.
    rest: f64,
}

impl Support {
    /// The columns that have an entry or a weight of their own at the start, and a spare one for each unit of an
    /// autoencoder of this `rank`, or else one. `None` if all must take part.
    pub fn of(
        matrix: &Matrix,
        setting: &Setting,
        start: Option<&[f64]>,
        rank: Option<usize>,
    ) -> Option<Self> {
        let (Layout::Sparse { indices, .. }, width) = (matrix.layout(), matrix.columns()) else {
            return None;
        };
        let (domain, regulariser, spare) = (setting.domain(), setting.regulariser(), rank.unwrap_or(1));
        let rest = match domain {
            _ if domain.check(&[0.0]).is_ok() => 0.0,
            Domain::Simplices(1) if rank.is_none() && regulariser.l2().is_zero() => 0.0,
            Domain::Box(..) if rank.is_none() && regulariser.is_none() => setting.center(1)[0],
            _ => return None,
        };
        let mut is_used = vec![false; width];
        indices.iter().for_each(|&column| is_used[column as usize] = true);
        let started = start.unwrap_or_default().iter().enumerate().filter(|(_, weight)| **weight != rest);
        started.for_each(|(entry, _)| is_used[entry % width] = true);
        is_used.iter_mut().filter(|is_used| !**is_used).take(spare).for_each(|is_used| *is_used = true);
        let columns: Vec<u32> =
            (0..).zip(is_used).filter_map(|(column, is_used)| is_used.then_some(column)).collect();
        ((width - columns.len()).saturating_mul(spare) > FEW).then_some(Self { columns, width, rest })
    }

    pub fn columns(&self) -> &[u32] {
        &self.columns
    }

    pub fn note(&self) -> String {
        format!(
            "{} features that are zero in every row were given the weight {}",
            self.width - self.columns.len(),
            self.rest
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
        let mut weights = vec![self.rest; x.len() / self.columns.len() * self.width];
        for (block, values) in weights.chunks_mut(self.width).zip(x.chunks(self.columns.len())) {
            self.columns.iter().zip(values).for_each(|(&column, &value)| block[column as usize] = value);
        }
        weights
    }
}
