//! The storage of a data matrix: one row for each record.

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

    /// The sparse matrix of these `columns`, which rise and hold every stored entry. A dense one stays as it is.
    #[cfg(feature = "exact")]
    pub(crate) fn narrowed(mut self, columns: &[u32]) -> Self {
        if let Some(Pattern { indices, .. }) = &mut self.pattern {
            indices
                .iter_mut()
                .for_each(|index| *index = columns.partition_point(|column| column < index) as u32);
            self.columns = columns.len();
        }
        self.compacted()
    }

    /// A copy of these rising `columns` of a sparse matrix.
    pub(crate) fn sparse_columns(&self, columns: &[usize]) -> Option<Self> {
        let Pattern { starts, indices } = self.pattern.as_ref()?;
        let mut places = vec![u32::MAX; self.columns];
        (0..).zip(columns).for_each(|(place, &column)| places[column] = place);
        let count = indices.iter().filter(|&&index| places[index as usize] != u32::MAX).count();
        // Every entry is written, and only those that are kept are passed, since a branch would be a toss-up.
        let (mut kept, mut values, mut end) = (vec![0; count + 1], vec![0.0; count + 1], 0);
        let ends = starts.windows(2).map(|span| {
            for (&index, &value) in indices[span[0]..span[1]].iter().zip(&self.values[span[0]..span[1]]) {
                (kept[end], values[end]) = (places[index as usize], value);
                end += usize::from(places[index as usize] != u32::MAX);
            }
            end
        });
        let starts = [0].into_iter().chain(ends).collect();
        kept.pop();
        values.pop();
        let pattern = Some(Pattern { starts, indices: kept });
        Some(Self { columns: columns.len(), values: Values::Owned(values), pattern }.compacted())
    }

    /// Reorders the rows of a large sparse matrix, and their `targets`, so that rows of one length follow one another. A
    /// loop over a short row then ends where the processor expects it to.
    pub(crate) fn group_rows(&mut self, targets: &mut [f64]) {
        const BLOCK: usize = 4096;
        const LONG: usize = 64;
        let is_worthwhile = targets.len() >= BLOCK && self.values.len() < LONG * targets.len();
        let Some(Pattern { starts, indices }) = self.pattern.as_mut().filter(|_| is_worthwhile) else {
            return;
        };
        let (values, mut old_indices, mut old_values) = (self.values.to_mut(), Vec::new(), Vec::new());
        for (targets, first) in targets.chunks_mut(BLOCK).zip((0..).step_by(BLOCK)) {
            let starts = &mut starts[first..=first + targets.len()];
            let block = starts[0]..starts[targets.len()];
            indices[block.clone()].clone_into(&mut old_indices);
            values[block.clone()].clone_into(&mut old_values);
            let mut rows = vec![Vec::new(); LONG + 1];
            for (span, &target) in starts.windows(2).zip(&*targets) {
                rows[(span[1] - span[0]).min(LONG)]
                    .push((span[0] - block.start..span[1] - block.start, target));
            }
            for (row, (old, target)) in rows.into_iter().flatten().enumerate() {
                let new = starts[row]..starts[row] + old.len();
                (starts[row + 1], targets[row]) = (new.end, target);
                indices[new.clone()].copy_from_slice(&old_indices[old.clone()]);
                values[new].copy_from_slice(&old_values[old]);
            }
        }
    }

    /// Appends a column of ones, in place.
    pub(super) fn append_ones(&mut self) -> Result<(), DataError> {
        let (rows, columns) = (self.rows(), self.columns);
        match &mut self.pattern {
            None => append_to_rows(self.values.to_mut(), rows, |row| row * columns, 1.0),
            Some(Pattern { starts, indices }) => {
                let last = u32::try_from(columns).map_err(|_| DataError::Shape("fewer than 2³² columns"))?;
                append_to_rows(self.values.to_mut(), rows, |row| starts[row], 1.0);
                append_to_rows(indices, rows, |row| starts[row], last);
                starts.iter_mut().enumerate().for_each(|(row, start)| *start += row);
            }
        }
        self.columns += 1;
        Ok(())
    }

    /// The same matrix, made dense in place if two thirds of it are stored: dense is then no larger.
    pub(super) fn compacted(mut self) -> Self {
        let (columns, size) = (self.columns, self.rows().saturating_mul(self.columns));
        let Some(Pattern { starts, indices }) = self.pattern.take_if(|p| p.indices.len() / 2 * 3 >= size)
        else {
            return self;
        };
        let values = self.values.to_mut();
        values.resize(size, 0.0);
        // No value moves to the left, so going backwards overwrites none.
        for (row, span) in starts.windows(2).enumerate().rev() {
            for stored in (span[0]..span[1]).rev() {
                values.swap(stored, row * columns + indices[stored] as usize);
            }
        }
        self
    }
}

/// Puts `item` after each row of `items`; row i begins at `start(i)`.
fn append_to_rows<T: Copy>(items: &mut Vec<T>, rows: usize, start: impl Fn(usize) -> usize, item: T) {
    items.resize(items.len() + rows, item);
    for row in (0..rows).rev() {
        items.copy_within(start(row)..start(row + 1), start(row) + row);
        items[start(row + 1) + row] = item;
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
