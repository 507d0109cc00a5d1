//! Changes to which columns a matrix has, to the order of its rows, and to its layout.

use super::{Matrix, Pattern, Values};
use crate::data::DataError;

impl Matrix {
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
    pub(in crate::data) fn append_ones(&mut self) -> Result<(), DataError> {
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
    pub(in crate::data) fn compacted(mut self) -> Self {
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
