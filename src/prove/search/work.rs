//! The budget of a search, which counts operations so that a claim has one verdict on every machine.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::prove::algebra::effort;

/// A unit is one term of a polynomial, which is counted by itself, or as much other work.
pub(crate) struct Work<'a> {
    /// The [`effort`] at which to stop.
    limit: Cell<usize>,
    /// The other work.
    spent: Cell<usize>,
    pub cancel: &'a AtomicBool,
}

impl<'a> Work<'a> {
    pub(crate) fn new(units: usize, cancel: &'a AtomicBool) -> Self {
        Self { limit: (effort() + units).into(), spent: 0.into(), cancel }
    }

    /// `None` once the search should stop.
    pub(crate) fn spend(&self, units: usize) -> Option<()> {
        self.spent.set(self.spent.get() + units);
        (!self.is_spent()).then_some(())
    }

    pub(crate) fn is_spent(&self) -> bool {
        effort() + self.spent.get() >= self.limit.get() || self.cancel.load(Ordering::Relaxed)
    }

    /// Runs `task` on at most so many of the units that are left.
    pub(crate) fn within<T>(&self, units: usize, task: impl FnOnce() -> T) -> T {
        let limit = self.limit.replace(self.limit.get().min(effort() + self.spent.get() + units));
        let result = task();
        self.limit.set(limit);
        result
    }
}
