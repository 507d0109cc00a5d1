//! The storage of a data matrix: one row for each record.

use super::Error;

/// A matrix of finite numbers with at least one row and one column, stored dense or sparse by rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Matrix {
    columns: usize,
    values: Vec<f64>,
    pattern: Option<Pattern>,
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
    pub fn dense(columns: usize, values: Vec<f64>) -> Result<Self, Error> {
        if values.is_empty() || !values.len().is_multiple_of(columns) {
            return Err(Error::Shape("one or more rows of the same positive length"));
        }
        Self { columns, values, pattern: None }.finite()
    }

    /// The sparse matrix with the arrays of [`Layout::Sparse`].
    pub fn sparse(
        columns: usize,
        starts: Vec<usize>,
        indices: Vec<u32>,
        values: Vec<f64>,
    ) -> Result<Self, Error> {
        if columns == 0 || starts.len() < 2 {
            return Err(Error::Shape("at least one row and one column"));
        }
        let ends = [starts[starts.len() - 1], indices.len()];
        if starts[0] != 0 || !starts.is_sorted() || ends != [values.len(); 2] {
            return Err(Error::Shape("row starts that rise from 0 to the number of indices and values"));
        }
        let is_valid = |row: &[u32]| {
            row.is_sorted_by(|a, b| a < b) && row.last().is_none_or(|&last| (last as usize) < columns)
        };
        if !starts.windows(2).all(|span| is_valid(&indices[span[0]..span[1]])) {
            return Err(Error::Shape("indices that increase within a row and stay below its length"));
        }
        Self { columns, values, pattern: Some(Pattern { starts, indices }) }.finite()
    }

    fn finite(self) -> Result<Self, Error> {
        let stray = self.iter().enumerate().find_map(|(row, entries)| {
            let (column, value) = entries.entries().find(|(_, value)| !value.is_finite())?;
            Some(Error::NotFinite { row, column, value })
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
    #[inline]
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
