//! Restarted Anderson acceleration, on midpoints, of the iteration v ← v + damping·residual(v).

use crate::number::{Enclosure, vector};

/// The secants kept before a restart. With as many as dimensions, an affine residual is solved exactly.
const MEMORY: usize = 8;

pub(super) struct Anderson<R> {
    damping: R,
    /// Their changes of the residual are orthogonal.
    secants: Vec<Secant<R>>,
}

/// A move of v, and the change of the residual that it caused.
struct Secant<R> {
    moved: Vec<R>,
    change: Vec<R>,
    squared_change: R,
}

impl<R: Enclosure> Anderson<R> {
    pub(super) fn new(damping: R) -> Self {
        Self { damping, secants: Vec::new() }
    }

    pub(super) fn extrapolates(&self) -> bool {
        !self.secants.is_empty()
    }

    pub(super) fn forget(&mut self) {
        self.secants.clear();
    }

    /// The next v: the secants cancel what they can of the residual, and a damped move takes the rest.
    pub(super) fn propose(&self, v: &[R], residual: &[R]) -> Vec<R> {
        let (v, residual) = self.eliminate(v.to_vec(), residual.to_vec());
        midpoints(&vector::add_scaled(&v, &self.damping, &residual))
    }

    pub(super) fn learn(&mut self, moved: Vec<R>, change: Vec<R>) {
        if self.secants.len() >= MEMORY.min(moved.len()) {
            self.forget();
        }
        let negligible = vector::squared_length(&change) * 1e-20;
        let (moved, change) = self.eliminate(moved, change);
        let squared_change = vector::squared_length(&change);
        if (squared_change.clone() - negligible).is_positive() {
            self.secants.push(Secant {
                moved: midpoints(&moved),
                change: midpoints(&change),
                squared_change,
            });
        } else {
            self.forget();
        }
    }

    /// Removes the secants' changes from `residual`, and moves `v` to match.
    fn eliminate(&self, mut v: Vec<R>, mut residual: Vec<R>) -> (Vec<R>, Vec<R>) {
        for secant in &self.secants {
            let factor = -(vector::dot(&secant.change, &residual) / &secant.squared_change).midpoint();
            v = vector::add_scaled(&v, &factor, &secant.moved);
            residual = vector::add_scaled(&residual, &factor, &secant.change);
        }
        (v, residual)
    }
}

fn midpoints<R: Enclosure>(values: &[R]) -> Vec<R> {
    values.iter().map(R::midpoint).collect()
}
