//! The linear systems (I − γP)·v = b and (I − γP)ᵀ·ν = b of a policy's Markov chain P.

use super::pattern::Pattern;
use crate::number::{Enclosure, MAX_PRECISION, Real, vector};

/// The directions kept before an iterative solve restarts, and the most restarts.
const DIRECTIONS: usize = 24;
const MAX_RESTARTS: usize = 200;

/// Which of the two systems is meant.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    /// (I − γP)·v = b, which gives the values.
    Values = 0,
    /// (I − γP)ᵀ·ν = b, which gives the occupancy.
    Occupancy = 1,
}

/// I − γP as non-negative flows. The diagonal is implied: it is all that leaves a state. No sum of flows
/// cancels, so nothing is lost as γ nears 1.
#[derive(Clone)]
pub(super) struct Chain<'a, R> {
    pattern: &'a Pattern,
    /// γP along each edge: from its lower vertex to its higher, and back.
    flows: Vec<[R; 2]>,
    /// What leaves each state for none: 1 − γ, plus γ times the chance of terminating.
    leaks: Vec<R>,
}

/// The LU factors of a chain if its pattern is filled, and otherwise those of symmetric Gauss–Seidel.
pub(super) struct Factors<'a, R> {
    eliminated: Chain<'a, R>,
    pivots: Vec<R>,
}

impl<'a, R: Real> Chain<'a, R> {
    /// The chain in which every state stays where it is.
    pub fn still(pattern: &'a Pattern, gamma: &R) -> Self {
        let leaks = vec![R::one() - gamma; pattern.vertices()];
        Self { pattern, flows: vec![[R::zero(), R::zero()]; pattern.edges()], leaks }
    }

    /// Adds a flow along `edge`, or out of the chain if `to` is no vertex.
    pub fn add(&mut self, from: usize, to: usize, edge: usize, flow: R) {
        if to >= self.leaks.len() {
            self.leaks[from] = flow + &self.leaks[from];
        } else if to != from {
            let total = &mut self.flows[edge][usize::from(to < from)];
            *total = flow + &*total;
        }
    }

    /// The matrix of `side` times `v`.
    fn times(&self, v: &[R], side: Side) -> Vec<R> {
        let mut product: Vec<R> = v.iter().zip(&self.leaks).map(|(v, leak)| v.clone() * leak).collect();
        for low in 0..v.len() {
            for (edge, high) in self.pattern.edges_above(low) {
                let [up, down] = &self.flows[edge];
                if up.is_zero() && down.is_zero() {
                    continue;
                }
                let (at_low, at_high) = if side == Side::Values {
                    let fall = v[low].clone() - &v[high];
                    (fall.clone() * up, -fall * down)
                } else {
                    let net = v[low].clone() * up - v[high].clone() * down;
                    (net.clone(), -net)
                };
                product[low] = at_low + &product[low];
                product[high] = at_high + &product[high];
            }
        }
        product
    }

    /// Gaussian elimination in the form of Grassmann, Taksar and Heyman, which neither subtracts nor pivots:
    /// what flowed into an eliminated state flows on to where that state led.
    pub fn factor(mut self) -> Factors<'a, R> {
        let pattern = self.pattern;
        let mut pivots = Vec::with_capacity(pattern.vertices());
        for k in 0..pattern.vertices() {
            let mut edges = pattern.edges_above(k);
            let pivot =
                edges.clone().fold(self.leaks[k].clone(), |sum, (edge, _)| sum + &self.flows[edge][0]);
            while let Some((ki, i)) = edges.next() {
                if !pattern.is_filled {
                    self.leaks[i] = self.flows[ki][1].clone() + &self.leaks[i];
                    continue;
                }
                if self.flows[ki].iter().all(R::is_zero) {
                    continue;
                }
                let [out_share, in_share] = self.flows[ki].clone().map(|flow| flow / &pivot);
                self.leaks[i] = in_share.clone() * &self.leaks[k] + &self.leaks[i];
                let mut targets = pattern.edges_above(i);
                for (kj, j) in edges.clone() {
                    let Some((ij, _)) = targets.find(|&(_, end)| end == j) else { break };
                    let ([k_to_j, j_to_k], [i_to_j, j_to_i]) = (&self.flows[kj], &self.flows[ij]);
                    self.flows[ij] =
                        [in_share.clone() * k_to_j + i_to_j, out_share.clone() * j_to_k + j_to_i];
                }
            }
            pivots.push(pivot);
        }
        Factors { eliminated: self, pivots }
    }
}

impl<R: Real> Factors<'_, R> {
    /// Forward and back substitution, which solves the system exactly if the pattern is filled.
    pub fn substitute(&self, b: &[R], side: Side) -> Vec<R> {
        let Chain { pattern, flows, .. } = &self.eliminated;
        let mut v = b.to_vec();
        for (k, pivot) in self.pivots.iter().enumerate() {
            let share = v[k].clone() / pivot;
            for (edge, i) in pattern.edges_above(k) {
                v[i] = share.clone() * &flows[edge][1 - side as usize] + &v[i];
            }
        }
        for (k, pivot) in self.pivots.iter().enumerate().rev() {
            let later = pattern.edges_above(k).map(|(edge, j)| v[j].clone() * &flows[edge][side as usize]);
            v[k] = later.fold(v[k].clone(), |sum, term| sum + term) / pivot;
        }
        v
    }
}

impl<'a> Chain<'a, f64> {
    /// Solves either system to rounding: by elimination, or by iteration where that would fill in too much.
    pub fn approximate_solver(self) -> impl Fn(&[f64], Side) -> Vec<f64> + 'a {
        let unfilled = (!self.pattern.is_filled).then(|| self.clone());
        let factors = self.factor();
        move |b, side| match &unfilled {
            Some(chain) => chain.iterate(&factors, b, side),
            None => factors.substitute(b, side),
        }
    }

    /// Restarted generalised conjugate residuals. Those can stall, so a cycle that does not halve the residual
    /// is followed by as many Gauss–Seidel sweeps as the horizon, which always converge.
    fn iterate(&self, factors: &Factors<f64>, b: &[f64], side: Side) -> Vec<f64> {
        let residual_at = |v: &[f64]| vector::difference(b, &self.times(v, side));
        let horizon = vector::min(self.leaks.iter().copied()).recip().min(1e4) as usize;
        let (mut v, mut previous) = (factors.substitute(b, side), f64::INFINITY);
        for _ in 0..MAX_RESTARTS {
            let mut residual = residual_at(&v);
            let (size, rounding) =
                (vector::largest_magnitude(&residual), f64::EPSILON * vector::largest_magnitude(&v));
            let has_stalled = size > previous / 2.0;
            if size <= rounding * if has_stalled { 256.0 } else { 1.0 } || size.is_nan() {
                break;
            }
            previous = size;
            for _ in 0..if has_stalled { horizon } else { 0 } {
                v = vector::add_scaled(&v, &1.0, &factors.substitute(&residual, side));
                residual = residual_at(&v);
            }
            let mut directions: Vec<(Vec<f64>, Vec<f64>)> = Vec::new();
            while directions.len() < DIRECTIONS && vector::largest_magnitude(&residual) > rounding / 2.0 {
                let mut direction = factors.substitute(&vector::scaled(&residual, &size.recip()), side);
                let mut image = self.times(&direction, side);
                for (earlier, its_image) in &directions {
                    let overlap = -vector::dot(&image, its_image);
                    direction = vector::add_scaled(&direction, &overlap, earlier);
                    image = vector::add_scaled(&image, &overlap, its_image);
                }
                let scale = vector::squared_length(&image).sqrt().recip();
                if !scale.is_finite() {
                    break;
                }
                let (direction, image) = (vector::scaled(&direction, &scale), vector::scaled(&image, &scale));
                let length = vector::dot(&residual, &image);
                v = vector::add_scaled(&v, &length, &direction);
                residual = vector::add_scaled(&residual, &-length, &image);
                directions.push((direction, image));
            }
        }
        v
    }
}

impl<'a, R: Enclosure> Chain<'a, R> {
    /// Encloses either solution. `f64` solves refine a guess until its residual is lost in rounding; then
    /// ‖(I − γP)⁻¹‖∞ ≤ 1/min leak bounds the error of the values in ℓ∞, and of the occupancy in ℓ₁.
    pub fn enclosing_solver(self) -> impl Fn(&[R], Side) -> Vec<R> + 'a {
        let flows = self.flows.iter().map(|flows| flows.each_ref().map(R::to_f64)).collect();
        let leaks = self.leaks.iter().map(R::to_f64).collect();
        let approximate = Chain { pattern: self.pattern, flows, leaks }.approximate_solver();
        let least_leak = vector::min(self.leaks.iter().cloned());
        move |b, side| {
            let (mut v, mut residual) = (vec![R::zero(); b.len()], b.to_vec());
            // A round gains some forty bits.
            for _ in 0..MAX_PRECISION / 16 {
                let size = vector::largest_magnitude(&residual).upper();
                if !size.is_known() || size.is_at_most(&(vector::max(residual.iter().map(R::width)) * 2.0)) {
                    break;
                }
                let scaled: Vec<f64> =
                    residual.iter().map(|entry| (entry.clone() / &size).to_f64()).collect();
                let refined = vector::add_scaled(&v, &size, &vector::from_f64(&approximate(&scaled, side)));
                v = refined.iter().map(R::midpoint).collect();
                residual = vector::difference(b, &self.times(&v, side));
                if !vector::largest_magnitude(&residual).is_at_most(&(size / 2.0)) {
                    break;
                }
            }
            let size = if side == Side::Values {
                vector::largest_magnitude(&residual)
            } else {
                vector::absolute_sum(&residual)
            };
            let radius = (size / &least_leak).upper();
            v.iter().map(|entry| entry.widen(&radius)).collect()
        }
    }
}
