//! The budget of a search, which counts operations so that a claim has one verdict on every machine.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering};

/// A unit is about one operation on rational functions.
pub(crate) struct Work<'a> {
    left: Cell<usize>,
    pub cancel: &'a AtomicBool,
}

impl<'a> Work<'a> {
    pub(crate) fn new(units: usize, cancel: &'a AtomicBool) -> Self {
        Self { left: units.into(), cancel }
    }

    /// `None` once the search should stop.
    pub(crate) fn spend(&self, units: usize) -> Option<()> {
        self.left.set(self.left.get().saturating_sub(units));
        (!self.is_spent()).then_some(())
    }

    pub(crate) fn is_spent(&self) -> bool {
        self.left.get() == 0 || self.cancel.load(Ordering::Relaxed)
    }
}
