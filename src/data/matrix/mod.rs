//! The storage of a data matrix: one row for each record.

mod rearrange;

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use super::DataError;

/// A matrix of finite numbers with at least one row and one column, stored dense or sparse by rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Matrix {
    columns: usize,
    values: Values,
    pattern: Option<Pattern>,
}

/// The stored values: our own, or a caller's until the first change.
#[derive(Clone)]
enum Values {
    Owned(Vec<f64>),
    Shared(Arc<dyn AsRef<[f64]> + Send + Sync>),
}

impl Values {
    fn to_mut(&mut self) -> &mut Vec<f64> {
        match self {
            Self::Owned(values) => values,
            Self::Shared(_) => {
                *self = Self::Owned(self.to_vec());
                self.to_mut()
            }
        }
    }
}

impl Deref for Values {
    type Target = [f64];

    #[inline(always)]
    fn deref(&self) -> &[f64] {
        match self {
            Self::Owned(values) => values,
            Self::Shared(values) => (**values).as_ref(),
        }
    }
}

impl fmt::Debug for Values {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(formatter)
    }
}

impl PartialEq for Values {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

/// Where the values of a sparse matrix stand.
#[derive(Clone, Debug, PartialEq)]
struct Pattern {
    starts: Vec<usize>,
    indices: Vec<u32>,
}

/// The arrays behind a [`Matrix`], for kernels that pass over many rows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout<'a> {
    /// Every entry, row after row.
    Dense(&'a [f64]),
    /// Compressed sparse rows.
    Sparse {
        /// Row i occupies `starts[i]..starts[i + 1]` of the other two arrays.
        starts: &'a [usize],
        /// The column of each value, increasing within a row.
        indices: &'a [u32],
        /// The stored values; all other entries are zero.
        values: &'a [f64],
    },
}

/// One row of a [`Matrix`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Row<'a> {
    /// Every entry.
    Dense(&'a [f64]),
    /// The stored entries; all others are zero.
    Sparse {
        /// The column of each value, increasing.
        indices: &'a [u32],
        /// The values.
        values: &'a [f64],
    },
}

impl Matrix {
    /// The dense matrix whose rows, of length `columns`, follow one another in `values`.
    pub fn dense(columns: usize, values: Vec<f64>) -> Result<Self, DataError> {
        Self::of_rows(columns, Values::Owned(values))
    }

    /// [`dense`](Self::dense) on memory that stays the caller's, such as a NumPy array's, and that must not change
    /// meanwhile. It is copied only if the matrix is scaled or extended.
    pub fn shared(columns: usize, values: Arc<dyn AsRef<[f64]> + Send + Sync>) -> Result<Self, DataError> {
        Self::of_rows(columns, Values::Shared(values))
    }

    fn of_rows(columns: usize, values: Values) -> Result<Self, DataError> {
        if values.is_empty() || !values.len().is_multiple_of(columns) {
            return Err(DataError::Shape("one or more rows of the same positive length"));
        }
        Self { columns, values, pattern: None }.finite()
    }

    /// The sparse matrix with the arrays of [`Layout::Sparse`].
    pub fn sparse(
        columns: usize,
        starts: Vec<usize>,
        indices: Vec<u32>,
        values: Vec<f64>,
    ) -> Result<Self, DataError> {
        if columns == 0 || starts.len() < 2 {
            return Err(DataError::Shape("at least one row and one column"));
        }
        let ends = [starts[starts.len() - 1], indices.len()];
        if starts[0] != 0 || !starts.is_sorted() || ends != [values.len(); 2] {
            return Err(DataError::Shape("row starts that rise from 0 to the number of indices and values"));
        }
        let is_valid = |row: &[u32]| {
            row.is_sorted_by(|a, b| a < b) && row.last().is_none_or(|&last| (last as usize) < columns)
        };
        if !starts.windows(2).all(|span| is_valid(&indices[span[0]..span[1]])) {
            return Err(DataError::Shape("indices that increase within a row and stay below its length"));
        }
        Self { columns, values: Values::Owned(values), pattern: Some(Pattern { starts, indices }) }.finite()
    }

    fn finite(self) -> Result<Self, DataError> {
        // Without an early exit this is a vector loop.
        if self.values.iter().fold(true, |all, value| all & value.is_finite()) {
            return Ok(self);
        }
        let stray = self.iter().enumerate().find_map(|(row, entries)| {
            let (column, value) = entries.entries().find(|(_, value)| !value.is_finite())?;
            Some(DataError::NotFinite { row, column, value })
        });
        stray.map_or(Ok(self), Err)
    }

    /// The number of rows.
    #[inline]
    pub fn rows(&self) -> usize {
        self.pattern.as_ref().map_or(self.values.len() / self.columns, |pattern| pattern.starts.len() - 1)
    }

    /// The number of columns.
    #[inline]
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// The stored values, row after row.
    #[inline]
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The arrays behind the matrix.
    #[inline]
    pub fn layout(&self) -> Layout<'_> {
        match &self.pattern {
            None => Layout::Dense(&self.values),
            Some(Pattern { starts, indices }) => Layout::Sparse { starts, indices, values: &self.values },
        }
    }

    /// The row at `index`. Like indexing a slice, it panics past the end.
    #[inline(always)]
    pub fn row(&self, index: usize) -> Row<'_> {
        match self.layout() {
            Layout::Dense(values) => Row::Dense(&values[index * self.columns..][..self.columns]),
            Layout::Sparse { starts, indices, values } => {
                let span = starts[index]..starts[index + 1];
                Row::Sparse { indices: &indices[span.clone()], values: &values[span] }
            }
        }
    }

    /// The rows in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Row<'_>> + Clone {
        (0..self.rows()).map(|index| self.row(index))
    }

    /// Replaces each stored entry with `f(column, entry)`, which must be finite.
    pub(super) fn map_entries(&mut self, f: impl Fn(usize, f64) -> f64) {
        let values = self.values.to_mut().iter_mut();
        match &self.pattern {
            None => values.zip((0..self.columns).cycle()).for_each(|(v, column)| *v = f(column, *v)),
            Some(pattern) => {
                values.zip(&pattern.indices).for_each(|(v, &column)| *v = f(column as usize, *v))
            }
        }
    }

    /// The stored values of each row, which must stay finite.
    pub(super) fn for_each_row(&mut self, change: impl Fn(&mut [f64])) {
        let values = self.values.to_mut();
        match &self.pattern {
            None => values.chunks_mut(self.columns).for_each(change),
            Some(pattern) => pattern.starts.windows(2).for_each(|span| change(&mut values[span[0]..span[1]])),
        }
    }

    /// Makes the first row of a dense matrix zero.
    #[cfg(feature = "exact")]
    pub(crate) fn clear_first_row(&mut self) {
        self.values.to_mut()[..self.columns].fill(0.0);
    }
}

impl<'a> Row<'a> {
    /// The stored values.
    #[inline]
    pub fn values(self) -> &'a [f64] {
        let (Self::Dense(values) | Self::Sparse { values, .. }) = self;
        values
    }

    /// The stored entries as (column, value), from left to right.
    #[inline]
    pub fn entries(self) -> impl ExactSizeIterator<Item = (usize, f64)> + Clone + 'a {
        self.values().iter().enumerate().map(move |(position, &value)| match self {
            Self::Dense(_) => (position, value),
            Self::Sparse { indices, .. } => (indices[position] as usize, value),
        })
    }
}
