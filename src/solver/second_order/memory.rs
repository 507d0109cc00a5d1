//! The limited-memory BFGS estimate of the inverse Hessian (Nocedal 1980), restricted to a face.

use std::collections::VecDeque;

use super::face::{Face, refill};
use super::metric::Metric;
use crate::simd::{Level, Simd, axpy, dispatch, dot};
use crate::solver::point::Point;

/// A move, and the change in the gradient that it made.
#[derive(Debug, Default)]
pub(super) struct Pair {
    pub moved: Vec<f64>,
    pub change: Vec<f64>,
}

#[derive(Debug)]
pub(super) struct Memory {
    /// The newest first.
    pairs: VecDeque<Pair>,
    capacity: usize,
    /// The factor on the metric, the estimate that the pairs correct.
    pub scale: f64,
    scratch: Vec<f64>,
}

impl Memory {
    /// A small problem can afford a long memory, which then does as well as a full Hessian.
    pub fn new(dim: usize) -> Self {
        Self {
            pairs: VecDeque::new(),
            capacity: ((1 << 14) / dim).clamp(8, 100),
            scale: 0.0,
            scratch: Vec::new(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.pairs.is_empty()
    }

    pub fn forget(&mut self) {
        self.pairs.clear();
    }

    pub fn learn(&mut self, face: &Face, from: &Point, to: &Point) {
        let oldest = if self.pairs.len() == self.capacity { self.pairs.pop_back() } else { None };
        let mut pair = oldest.unwrap_or_default();
        refill(&mut pair.moved, to.x.iter().zip(&from.x).map(|(after, before)| after - before));
        let changes = to.gradient.iter().zip(&from.gradient).zip(&pair.moved).enumerate();
        refill(
            &mut pair.change,
            changes.map(|(j, ((after, before), moved))| after - before + face.stiffness_of(j) * moved),
        );
        self.pairs.push_front(pair);
    }

    /// Multiplies `v` by the estimate.
    pub fn apply(&mut self, metric: &Metric, v: &mut [f64]) {
        dispatch!(Level::best(), simd => self.two_loops(simd, metric, v));
    }

    #[inline(always)]
    fn two_loops<S: Simd>(&mut self, simd: S, metric: &Metric, v: &mut [f64]) {
        let mut weights = Vec::with_capacity(self.pairs.len());
        metric.confine(v);
        for pair in &self.pairs {
            self.scratch.clone_from(&pair.change);
            metric.confine(&mut self.scratch);
            let curvature = dot(simd, &pair.moved, &self.scratch);
            if !(curvature > 0.0 && curvature.is_normal()) {
                continue;
            }
            let weight = dot(simd, &pair.moved, v) / curvature;
            axpy(simd, -weight, &self.scratch, v);
            if weights.is_empty() {
                metric.apply(&mut self.scratch);
                let scale = curvature / dot(simd, &pair.change, &self.scratch);
                if scale > 0.0 && scale.is_finite() {
                    self.scale = scale;
                }
            }
            weights.push((pair, curvature, weight));
        }
        metric.apply(v);
        v.iter_mut().for_each(|entry| *entry *= self.scale);
        for &(pair, curvature, weight) in weights.iter().rev() {
            axpy(simd, weight - dot(simd, &pair.change, v) / curvature, &pair.moved, v);
            metric.confine(v);
        }
    }
}
