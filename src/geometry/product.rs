//! The product of settings on consecutive blocks of a vector: ω and r are sums, so every step separates.
//!
//! It gives an intercept a free coordinate of its own, and each state of an MDP a simplex of its own size.

use std::cell::Cell;
use std::ops::Range;

use super::{Definition, Domain, Geometry, Level, Measure, Number, Setting, Space, Tuned};
use crate::number::vector;
use crate::simd::Wide;

/// Its norm is ℓ₂, which every block's norm dominates.
#[derive(Debug)]
pub(super) struct Product {
    pub blocks: Vec<(Range<usize>, Setting)>,
    space: Space,
}

impl Product {
    /// From one or more settings with their dimensions. Only the first may have a regulariser.
    pub fn new(parts: Vec<(Setting, usize)>) -> Self {
        let domain = Domain::Product(parts.iter().map(|(part, dim)| (part.domain().clone(), *dim)).collect());
        let space = Space { domain, regulariser: parts[0].0.regulariser().on_first(parts[0].1) };
        let blocks = parts.into_iter().scan(0, |end, (part, dim)| {
            *end += dim;
            Some((*end - dim..*end, part))
        });
        Self { blocks: blocks.collect(), space }
    }

    fn each<T>(&self, mut f: impl FnMut(Range<usize>, &dyn Geometry) -> T) -> impl Iterator<Item = T> {
        self.blocks.iter().map(move |(block, part)| f(block.clone(), part.geometry()))
    }

    /// Steps each block in place, and leaves `x` as it was if any declines.
    fn step_each(
        &self,
        x: &mut [f64],
        mut step: impl FnMut(Range<usize>, &dyn Geometry, &mut [f64]) -> Option<()>,
    ) -> Option<()> {
        thread_local!(static SAVED: Cell<Vec<f64>> = const { Cell::new(Vec::new()) });
        // The first block goes last, and so needs no copy.
        let (mut saved, rest) = (SAVED.take(), self.blocks[0].0.end);
        x[rest..].clone_into(&mut saved);
        let mut blocks = self.blocks.iter().rev();
        let done = blocks.try_for_each(|(at, part)| step(at.clone(), part.geometry(), &mut x[at.clone()]));
        if done.is_none() {
            x[rest..].copy_from_slice(&saved);
        }
        SAVED.set(saved);
        done
    }
}

impl Geometry for Product {
    fn name(&self) -> String {
        self.blocks[0].1.geometry().name()
    }

    fn space(&self) -> &Space {
        &self.space
    }

    fn is_strongly_convex(&self) -> bool {
        self.each(|_, part| part.is_strongly_convex()).all(|holds| holds)
    }

    fn is_half_squared_distance(&self) -> bool {
        self.each(|_, part| part.is_half_squared_distance()).all(|holds| holds)
    }

    fn needs_positive_points(&self) -> bool {
        self.each(|_, part| part.needs_positive_points()).all(|holds| holds)
    }

    fn has_multiplicative_step(&self) -> bool {
        self.each(|_, part| part.has_multiplicative_step()).all(|holds| holds)
    }
}

impl<R: Number> Definition<R> for Product {
    fn omega(&self, x: &[R]) -> R {
        vector::sum(self.each(|at, part| R::definition(part).omega(&x[at])))
    }

    fn grad_omega(&self, x: &[R]) -> Vec<R> {
        self.each(|at, part| R::definition(part).grad_omega(&x[at])).flatten().collect()
    }

    fn step(&self, x: &[R], g: &[R], eta: &R) -> Vec<R> {
        self.each(|at, part| R::definition(part).step(&x[at.clone()], &g[at], eta)).flatten().collect()
    }

    fn divergence(&self, x: &[R], anchor: &[R]) -> R {
        vector::sum(self.each(|at, part| R::definition(part).divergence(&x[at.clone()], &anchor[at])))
    }

    fn divergence_is_infinite(&self, x: &[R], anchor: &[R]) -> bool {
        self.each(|at, part| R::definition(part).divergence_is_infinite(&x[at.clone()], &anchor[at]))
            .any(|holds| holds)
    }

    fn symmetric_divergence_of_step(&self, x: &[R], g: &[R], eta: &R, next: &[R]) -> R {
        vector::sum(self.each(|at, part| {
            R::definition(part).symmetric_divergence_of_step(&x[at.clone()], &g[at.clone()], eta, &next[at])
        }))
    }
}

/// The terms are not negative, so their compensated sum adds one rounding to the worst relative error.
fn total(mut terms: impl Iterator<Item = Option<f64>>) -> Option<f64> {
    let sum = terms.try_fold(Wide::new(0.0), |sum, term| Some(sum + term?))?;
    Some(if sum.hi.is_finite() { sum.value() } else { sum.hi })
}

impl Tuned for Product {
    fn tuned_divergence(&self, level: Level, x: &[f64], anchor: &[f64]) -> Option<f64> {
        total(self.each(|at, part| part.tuned_divergence(level, &x[at.clone()], &anchor[at])))
    }

    fn tuned_step(
        &self,
        level: Level,
        x: &mut [f64],
        g: &[f64],
        eta: f64,
        scratch: &mut Vec<f64>,
    ) -> Option<()> {
        self.step_each(x, |at, part, x| part.tuned_step(level, x, &g[at], eta, scratch))
    }

    fn tuned_measure(
        &self,
        level: Level,
        measure: Measure,
        x: &[f64],
        g: &[f64],
        rho: f64,
        scratch: &mut Vec<f64>,
    ) -> Option<f64> {
        total(self.each(|at, part| part.tuned_measure(level, measure, &x[at.clone()], &g[at], rho, scratch)))
    }
}
