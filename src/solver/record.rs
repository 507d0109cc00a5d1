//! What a run remembers of its path, in memory that does not grow with its length.

/// One mirror step, as a certificate needs it.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// t, counted from zero.
    pub index: u64,
    /// x_t.
    pub x: Vec<f64>,
    /// The solver's own gradient at `x`.
    pub gradient: Vec<f64>,
    /// Whether that is a full gradient, not a sample.
    pub is_full: bool,
    /// η_t.
    pub eta: f64,
    /// The result of the step.
    pub next: Vec<f64>,
}

/// The objective and the measures at one iterate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TracePoint {
    /// t.
    pub step: u64,
    /// Φ(x_t).
    pub objective: f64,
    /// bfbe(x_t, 3ℓ).
    pub envelope: f64,
    /// bgm(x_t, 3ℓ).
    pub gradient_mapping: f64,
    /// Where the theory gives one, its bound on the η-weighted mean of E bfbe(x_s, 3ℓ) over s ≤ t.
    pub bound: Option<f64>,
}

/// Picks evenly spread steps from a run whose length may not be known in advance.
#[derive(Debug)]
pub(super) struct Keeper {
    wanted: u64,
    total: Option<u64>,
    /// Without a total, every `stride`-th step is kept, and the stride doubles when there are too many.
    stride: u64,
    steps: Vec<Step>,
}

impl Keeper {
    pub fn new(wanted: usize, total: Option<u64>) -> Self {
        let wanted = total.map_or(wanted as u64, |total| total.min(wanted as u64));
        Self { wanted, total, stride: 1, steps: Vec::new() }
    }

    /// The index of the next step to keep; `u64::MAX` for none.
    pub fn due(&self) -> u64 {
        let kept = self.steps.len() as u64;
        match self.total {
            None if self.wanted > 0 => kept * self.stride,
            Some(total) if kept < self.wanted => spread(kept, self.wanted, total),
            _ => u64::MAX,
        }
    }

    pub fn keep(&mut self, step: Step) {
        self.steps.push(step);
        if self.total.is_none() && self.steps.len() as u64 == self.wanted.saturating_mul(4) {
            self.stride *= 2;
            self.steps.retain(|step| step.index.is_multiple_of(self.stride));
        }
    }

    pub fn finish(self) -> Vec<Step> {
        let available = self.steps.len() as u64;
        let wanted = self.wanted.min(available);
        let mut picks = (0..wanted).map(|pick| spread(pick, wanted, available)).peekable();
        (0..)
            .zip(self.steps)
            .filter_map(|(position, step)| picks.next_if_eq(&position).map(|_| step))
            .collect()
    }
}

/// The `pick`-th of `count` positions that spread evenly from the first to the last of `total`.
fn spread(pick: u64, count: u64, total: u64) -> u64 {
    (u128::from(pick) * u128::from(total - 1) / u128::from((count - 1).max(1))) as u64
}
