//! A list of names that stays small when there are millions.

use std::borrow::Cow;
use std::fmt::{Display, Write};
use std::ops::Range;

/// The names of columns or coordinates: a run of numbers, which takes no memory, and then any words.
#[derive(Clone, Debug, Default)]
pub struct Names {
    numbers: Range<usize>,
    /// The numbers that are left out, in rising order.
    gaps: Vec<usize>,
    text: String,
    ends: Vec<usize>,
}

impl Names {
    /// The `numbers`, but for the `gaps` among them, which rise.
    pub(crate) fn numbered(numbers: Range<usize>, gaps: Vec<usize>) -> Self {
        Self { numbers, gaps, ..Self::default() }
    }

    /// The number of names.
    pub fn count(&self) -> usize {
        self.numbers.len() - self.gaps.len() + self.ends.len()
    }

    /// The name at `index`. Like indexing a slice, it panics past the end.
    pub fn get(&self, index: usize) -> Cow<'_, str> {
        let Some(word) = index.checked_sub(self.count() - self.ends.len()) else {
            let past_gap = |number, &gap| number + usize::from(gap <= number);
            return self.gaps.iter().fold(self.numbers.start + index, past_gap).to_string().into();
        };
        self.text[word.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[word]].into()
    }

    /// The names in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Cow<'_, str>> + Clone {
        (0..self.count()).map(|index| self.get(index))
    }

    /// Appends a name.
    pub fn push(&mut self, name: impl Display) {
        // Writing to a string fails only if `name` does, which then leaves it short.
        let _ = write!(self.text, "{name}");
        self.ends.push(self.text.len());
    }
}

impl PartialEq for Names {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl Eq for Names {}

impl<T: Display> FromIterator<T> for Names {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut names = Self::default();
        items.into_iter().for_each(|name| names.push(name));
        names
    }
}
