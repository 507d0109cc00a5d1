//! The linear systems (I − γP)·v = b and (I − γP)ᵀ·ν = b of a policy's Markov chain P.

use super::pattern::Pattern;
use crate::linalg::dot;
use crate::number::{Enclosure, MAX_PRECISION, Real, vector};

/// The most iterations before an iterative solve starts afresh from its true residual, and the most such starts.
const ITERATIONS: usize = 64;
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

/// The LU factors of a chain if its pattern is filled, and otherwise incomplete ones that change only the diagonal.
pub(super) struct Factors<'a, R> {
    eliminated: Chain<'a, R>,
    /// The reciprocal of each pivot.
    inverses: Vec<R>,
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
        for (low, here) in v.iter().enumerate() {
            let mut sum = product[low].clone();
            for (high, [up, down]) in self.above(low) {
                let (at_low, at_high) = if side == Side::Values {
                    let fall = here.clone() - &v[high];
                    (fall.clone() * up, -fall * down)
                } else {
                    let net = here.clone() * up - v[high].clone() * down;
                    (net.clone(), -net)
                };
                sum = at_low + sum;
                product[high] = at_high + &product[high];
            }
            product[low] = sum;
        }
        product
    }

    /// Each higher neighbour of `vertex`, with the flows to it and back.
    #[inline(always)]
    fn above(&self, vertex: usize) -> impl Iterator<Item = (usize, &[R; 2])> {
        let (edges, ends) = self.pattern.row(vertex);
        ends.iter().map(|&end| end as usize).zip(&self.flows[edges])
    }

    /// Gaussian elimination in the form of Grassmann, Taksar and Heyman, which neither subtracts nor pivots:
    /// what flowed into an eliminated state flows on to where that state led.
    pub fn factor(mut self) -> Factors<'a, R> {
        let pattern = self.pattern;
        let mut inverses = Vec::with_capacity(pattern.vertices());
        for k in 0..pattern.vertices() {
            let mut edges = pattern.edges_above(k);
            let pivot = self.above(k).fold(self.leaks[k].clone(), |sum, (_, flows)| sum + &flows[0]);
            let inverse = pivot.recip();
            while let Some((ki, i)) = edges.next() {
                if !pattern.is_filled {
                    // What flows from i to k and does not come straight back counts as lost.
                    let [back, there] = &self.flows[ki];
                    self.leaks[i] =
                        (pivot.clone() - back).max(&self.leaks[k]) * &inverse * there + &self.leaks[i];
                    continue;
                }
                if self.flows[ki].iter().all(R::is_zero) {
                    continue;
                }
                let [out_share, in_share] = self.flows[ki].clone().map(|flow| flow * &inverse);
                self.leaks[i] = in_share.clone() * &self.leaks[k] + &self.leaks[i];
                let mut targets = pattern.edges_above(i);
                for (kj, j) in edges.clone() {
                    let Some((ij, _)) = targets.find(|&(_, end)| end == j) else { break };
                    let ([k_to_j, j_to_k], [i_to_j, j_to_i]) = (&self.flows[kj], &self.flows[ij]);
                    self.flows[ij] =
                        [in_share.clone() * k_to_j + i_to_j, out_share.clone() * j_to_k + j_to_i];
                }
            }
            inverses.push(inverse);
        }
        Factors { eliminated: self, inverses }
    }
}

impl<R: Real> Factors<'_, R> {
    /// Forward and back substitution, which solves the system exactly if the pattern is filled.
    pub fn substitute(&self, b: &[R], side: Side) -> Vec<R> {
        let mut v = b.to_vec();
        for (k, inverse) in self.inverses.iter().enumerate() {
            let share = v[k].clone() * inverse;
            for (i, flows) in self.eliminated.above(k) {
                v[i] = share.clone() * &flows[1 - side as usize] + &v[i];
            }
        }
        for (k, inverse) in self.inverses.iter().enumerate().rev() {
            let later = self.eliminated.above(k).map(|(j, flows)| v[j].clone() * &flows[side as usize]);
            v[k] = later.fold(v[k].clone(), |sum, term| sum + term) * inverse;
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

    /// Restarted BiCGStab. That can stall or break down, so a cycle that does not halve the residual is dropped for as
    /// many plain sweeps as the horizon, which always converge since the splitting is regular.
    fn iterate(&self, factors: &Factors<f64>, b: &[f64], side: Side) -> Vec<f64> {
        let residual_at = |v: &[f64]| vector::difference(b, &self.times(v, side));
        let horizon = vector::min(self.leaks.iter().copied()).recip().min(1e4) as usize;
        let mut v = factors.substitute(b, side);
        let mut residual = residual_at(&v);
        for _ in 0..MAX_RESTARTS {
            let (size, rounding) = (largest(&residual), f64::EPSILON * largest(&v));
            if size <= 2.0 * rounding || !size.is_finite() {
                break;
            }
            let correction = self.stabilised_cycle(
                factors,
                vector::scaled(&residual, &size.recip()),
                side,
                rounding / size,
            );
            let trial = vector::add_scaled(&v, &size, &correction);
            let left = residual_at(&trial);
            if largest(&left) <= size / 2.0 && dot(&left, &left).is_finite() {
                (v, residual) = (trial, left);
            } else if size <= 256.0 * rounding {
                break;
            } else {
                for _ in 0..horizon {
                    v = vector::add_scaled(&v, &1.0, &factors.substitute(&residual, side));
                    residual = residual_at(&v);
                }
            }
        }
        v
    }

    /// One cycle of BiCGStab (van der Vorst 1992) from zero, for a right side of size 1, to a residual of `target`.
    fn stabilised_cycle(
        &self,
        factors: &Factors<f64>,
        mut residual: Vec<f64>,
        side: Side,
        target: f64,
    ) -> Vec<f64> {
        let add = |sum: &mut [f64], factor: f64, terms: &[f64]| {
            sum.iter_mut().zip(terms).for_each(|(sum, term)| *sum += factor * term);
        };
        // A shadow residual with no structure is seldom orthogonal to anything.
        let shadow: Vec<f64> =
            (1..=residual.len()).map(|i| (i as f64 * 0.618_033_988_749_895).fract() + 0.5).collect();
        let (mut v, mut direction) = (vec![0.0; residual.len()], residual.clone());
        let mut overlap = dot(&shadow, &residual);
        for _ in 0..ITERATIONS {
            let first = factors.substitute(&direction, side);
            let image = self.times(&first, side);
            let alpha = overlap / dot(&shadow, &image);
            if !alpha.is_normal() {
                break;
            }
            add(&mut v, alpha, &first);
            add(&mut residual, -alpha, &image);
            let second = factors.substitute(&residual, side);
            let second_image = self.times(&second, side);
            let omega = dot(&second_image, &residual) / dot(&second_image, &second_image);
            if !omega.is_normal() {
                break;
            }
            add(&mut v, omega, &second);
            add(&mut residual, -omega, &second_image);
            if largest(&residual) <= target.max(f64::EPSILON * largest(&v)) / 2.0 {
                break;
            }
            let before = std::mem::replace(&mut overlap, dot(&shadow, &residual));
            let beta = overlap / before * (alpha / omega);
            for ((direction, residual), image) in direction.iter_mut().zip(&residual).zip(&image) {
                *direction = residual + beta * (*direction - omega * image);
            }
        }
        v
    }
}

/// ‖v‖∞. Magnitudes are ordered as their bits are, which makes this a vector loop and puts NaN on top.
fn largest(v: &[f64]) -> f64 {
    f64::from_bits(v.iter().map(|entry| entry.abs().to_bits()).max().unwrap_or_default())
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
