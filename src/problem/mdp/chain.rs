//! The linear systems (I − γP)·v = b and (I − γP)ᵀ·ν = b of a policy's Markov chain P.

use super::pattern::Pattern;
use crate::number::{Enclosure, MAX_PRECISION, Real, vector};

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
    pub pattern: &'a Pattern,
    /// γP along each edge: from its lower vertex to its higher, and back.
    flows: Vec<[R; 2]>,
    /// What leaves each state for none: 1 − γ, plus γ times the chance of terminating.
    pub leaks: Vec<R>,
}

/// The LU factors of a chain if its pattern is filled, and otherwise incomplete ones that change only the diagonal.
pub(super) struct Factors<'a, R> {
    eliminated: Chain<'a, R>,
    /// The reciprocal of each pivot.
    pub inverses: Vec<R>,
}

impl<'a, R: Real> Chain<'a, R> {
    /// The chain in which every state stays where it is.
    pub fn still(pattern: &'a Pattern, gamma: &R) -> Self {
        let leaks = vec![R::one() - gamma; pattern.vertices()];
        Self { pattern, flows: vec![[R::zero(), R::zero()]; pattern.edges()], leaks }
    }

    /// Adds a flow from one vertex to another, or out of the chain.
    #[inline]
    pub fn add(&mut self, from: u32, to: Option<u32>, flow: R) {
        let total = match to {
            Some(to) if to == from => return,
            Some(to) => &mut self.flows[self.pattern.edge(from, to)][usize::from(to < from)],
            None => &mut self.leaks[from as usize],
        };
        *total = flow + &*total;
    }

    /// The matrix of `side` times `v`.
    pub fn times(&self, v: &[R], side: Side) -> Vec<R> {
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

    /// All that leaves each state.
    pub fn diagonal(&self) -> Vec<R> {
        let mut diagonal = self.leaks.clone();
        for low in 0..diagonal.len() {
            for (high, [up, down]) in self.above(low) {
                diagonal[low] = up.clone() + &diagonal[low];
                diagonal[high] = down.clone() + &diagonal[high];
            }
        }
        diagonal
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
        self.forward(&mut v, side);
        self.backward(&mut v, side);
        v
    }

    /// Overwrites `v` with (I − L·Π⁻¹)⁻¹·v, where the factors are (Π − L)·Π⁻¹·(Π − U) and Π holds the pivots.
    pub fn forward(&self, v: &mut [R], side: Side) {
        for (k, inverse) in self.inverses.iter().enumerate() {
            let share = v[k].clone() * inverse;
            for (i, flows) in self.eliminated.above(k) {
                v[i] = share.clone() * &flows[1 - side as usize] + &v[i];
            }
        }
    }

    /// Overwrites `v` with (Π − U)⁻¹·v.
    pub fn backward(&self, v: &mut [R], side: Side) {
        for (k, inverse) in self.inverses.iter().enumerate().rev() {
            let later = self.eliminated.above(k).map(|(j, flows)| v[j].clone() * &flows[side as usize]);
            v[k] = later.fold(v[k].clone(), |sum, term| sum + term) * inverse;
        }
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
