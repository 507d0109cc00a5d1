//! Waiting ever longer before trying again what has failed.

/// Keeps the searches of a run that has converged from costing more than its steps.
#[derive(Debug, Default)]
pub(super) struct Backoff {
    left: u64,
    wait: u64,
}

impl Backoff {
    /// Whether to let this turn pass, which counts as one turn of the wait.
    pub fn is_waiting(&mut self) -> bool {
        let is_waiting = self.left > 0;
        self.left -= u64::from(is_waiting);
        is_waiting
    }

    /// Whether the last try failed.
    pub fn has_failed(&self) -> bool {
        self.wait > 0
    }

    pub fn fail(&mut self) {
        self.wait = 2 * self.wait + 1;
        self.left = self.wait;
    }

    pub fn succeed(&mut self) {
        self.wait = 0;
    }
}
