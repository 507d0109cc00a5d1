//! A list of names that stays small when there are millions.

use std::fmt::{Display, Write};

/// The names of columns or coordinates.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Names {
    text: String,
    ends: Vec<usize>,
}

impl Names {
    /// The name at `index`. Like indexing a slice, it panics past the end.
    pub fn get(&self, index: usize) -> &str {
        &self.text[index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]]
    }

    /// The names in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.ends.len()).map(|index| self.get(index))
    }

    /// Appends a name.
    pub fn push(&mut self, name: impl Display) {
        // Writing to a string fails only if `name` does, which then leaves it short.
        let _ = write!(self.text, "{name}");
        self.ends.push(self.text.len());
    }
}

impl<T: Display> FromIterator<T> for Names {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut names = Self::default();
        items.into_iter().for_each(|name| names.push(name));
        names
    }
}
