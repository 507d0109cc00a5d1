//! The family of objectives over which claims range, and its certified curvature bounds.

use std::cmp::Ordering;

use super::Objective;
use crate::geometry::{Norm, Number, Setting};
use crate::number::{Enclosure, vector};

/// F(x) = ½xᵀAx + ⟨b, x⟩ + c·ω(x) + ½w·max(0, ⟨a, x⟩ − k)².
///
/// The term in ω makes A.1 tight without a Lipschitz gradient. The hinge is there because some false claims
/// hold for every quadratic.
#[derive(Clone, Debug)]
pub struct Quadratic<R> {
    /// The setting whose ω this is, and to which the curvature bounds are relative.
    pub setting: Setting,
    /// A, which must be symmetric, row by row; empty for zero.
    pub matrix: Vec<R>,
    /// b, whose length is the dimension.
    pub linear: Vec<R>,
    /// c.
    pub omega_weight: R,
    /// The last term, if any.
    pub hinge: Option<Hinge<R>>,
}

/// ½·weight·max(0, ⟨normal, x⟩ − offset)².
#[derive(Clone, Debug)]
pub struct Hinge<R> {
    /// w, of either sign.
    pub weight: R,
    /// a.
    pub normal: Vec<R>,
    /// k.
    pub offset: R,
}

impl<R: Number> Hinge<R> {
    fn excess(&self, x: &[R]) -> R {
        (vector::dot(&self.normal, x) - &self.offset).positive_part()
    }
}

impl<R> Quadratic<R> {
    /// The same objective on another number type.
    pub fn map<S>(&self, convert: impl Fn(&R) -> S) -> Quadratic<S> {
        Quadratic {
            setting: self.setting.clone(),
            matrix: self.matrix.iter().map(&convert).collect(),
            linear: self.linear.iter().map(&convert).collect(),
            omega_weight: convert(&self.omega_weight),
            hinge: self.hinge.as_ref().map(|Hinge { weight, normal, offset }| Hinge {
                weight: convert(weight),
                normal: normal.iter().map(&convert).collect(),
                offset: convert(offset),
            }),
        }
    }
}

impl<R: Number> Objective<R> for Quadratic<R> {
    fn value(&self, x: &[R]) -> R {
        let mut value = vector::dot(&self.linear, x);
        for (row, x_i) in self.matrix.chunks(x.len()).zip(x) {
            value = value + vector::dot(row, x) * x_i / 2.0;
        }
        if !self.omega_weight.is_zero() {
            value = value + self.setting.omega(x) * &self.omega_weight;
        }
        if let Some(hinge) = &self.hinge {
            value = value + hinge.excess(x).square() * &hinge.weight / 2.0;
        }
        value
    }

    fn gradient(&self, x: &[R], gradient: &mut [R]) {
        gradient.clone_from_slice(&self.linear);
        let mut add = |factor: &R, direction: &[R]| {
            for (entry, term) in gradient.iter_mut().zip(direction) {
                *entry = term.clone() * factor + &*entry;
            }
        };
        for (row, x_i) in self.matrix.chunks(x.len()).zip(x) {
            add(x_i, row);
        }
        if !self.omega_weight.is_zero() {
            add(&self.omega_weight, &self.setting.grad_omega(x));
        }
        if let Some(hinge) = &self.hinge {
            add(&(hinge.excess(x) * &hinge.weight), &hinge.normal);
        }
    }
}

/// With δ = x − y, F(x) − F(y) − ⟨∇F(y), δ⟩ = c·D(x, y) + ½δᵀMδ for some M between A and A + w·aaᵀ. Every
/// bound below is therefore c plus a bound on ½δᵀMδ/D at those two matrices, through D ≥ ½‖δ‖².
impl<R: Number + Enclosure> Quadratic<R> {
    /// A valid ℓ in closed form, |c| plus a bound on the matrices; unknown if none exists.
    ///
    /// In ℓ₂ it is the least such ℓ for a diagonal A with a hinge along an axis, and for a multiple of the
    /// identity with any hinge.
    pub fn smoothness(&self) -> R {
        let matrices = self
            .entry_bound()
            .unwrap_or_else(|| self.eigenvalue_bound(1.0).max(&self.eigenvalue_bound(-1.0)));
        self.relative_to_divergence(matrices) + self.omega_weight.abs()
    }

    /// A valid μ in closed form, with μ·D(x, y) ≤ F(x) − F(y) − ⟨∇F(y), x − y⟩; unknown if none exists.
    pub fn convexity(&self) -> R {
        let concavity = self.eigenvalue_bound(-1.0);
        let concavity = self.entry_bound().map_or(concavity.clone(), |bound| bound.min(&concavity));
        self.omega_weight.clone() - self.relative_to_divergence(concavity)
    }

    /// Whether A.1 certainly holds with this `ell`. On rationals the test is sharp in the Euclidean geometry.
    pub fn certifies_smoothness(&self, ell: &R) -> bool {
        ell.is_positive()
            && self.is_dominated(1.0, &(ell.clone() - &self.omega_weight))
            && self.certifies_convexity(&-ell.clone())
    }

    /// Whether `mu`·D(x, y) ≤ F(x) − F(y) − ⟨∇F(y), x − y⟩ certainly holds.
    pub fn certifies_convexity(&self, mu: &R) -> bool {
        self.is_dominated(-1.0, &(self.omega_weight.clone() - mu))
    }

    /// Whether sign·½δᵀMδ ≤ `bound`·D is certain for both matrices.
    fn is_dominated(&self, sign: f64, bound: &R) -> bool {
        let geometry = self.setting.geometry();
        if !geometry.is_half_squared_distance() && !R::zero().is_at_most(bound) {
            return false;
        }
        let bound = if geometry.is_strongly_convex() { bound.clone() } else { R::zero() };
        let dim = self.linear.len();
        self.entry_bound().is_some_and(|entries| entries.is_at_most(&bound))
            || self.eigenvalue_bound(sign).is_at_most(&bound)
            || self.hessians().into_iter().all(|mut matrix| {
                matrix.resize(dim * dim, R::zero());
                for (index, entry) in matrix.iter_mut().enumerate() {
                    *entry = entry.clone() * -sign
                        + if index % (dim + 1) == 0 { bound.clone() } else { R::zero() };
                }
                is_positive_semidefinite(matrix, dim)
            })
    }

    /// Turns a bound on δᵀMδ/‖δ‖² into one on ½δᵀMδ/D.
    fn relative_to_divergence(&self, bound: R) -> R {
        let geometry = self.setting.geometry();
        if geometry.is_half_squared_distance() {
            bound
        } else if geometry.is_strongly_convex() || bound.is_at_most(&R::zero()) {
            bound.positive_part()
        } else {
            R::unknown()
        }
    }

    /// On m simplices, |δᵀMδ| ≤ max |Mᵢⱼ|·‖δ‖₁² ≤ m·max |Mᵢⱼ|·‖δ‖².
    fn entry_bound(&self) -> Option<R> {
        let Norm::RowSums(rows) = self.setting.geometry().norm() else { return None };
        Some(vector::max(self.hessians().iter().flatten().map(R::abs)) * rows as f64)
    }

    /// A bound on the eigenvalues of sign·M: Gershgorin's, or Weyl's for the hinge if that is lower.
    fn eigenvalue_bound(&self, sign: f64) -> R {
        let dim = self.linear.len();
        let gershgorin = |matrix: &[R]| {
            vector::max(matrix.chunks(dim).enumerate().map(|(i, row)| {
                vector::sum(
                    row.iter()
                        .enumerate()
                        .map(|(j, entry)| if i == j { entry.clone() * sign } else { entry.abs() }),
                )
            }))
        };
        let plain = gershgorin(&self.matrix);
        let Some(hinge) = &self.hinge else { return plain };
        let weyl =
            (hinge.weight.clone() * sign).positive_part() * vector::squared_length(&hinge.normal) + &plain;
        plain.max(&weyl.min(&gershgorin(&self.hinged(hinge))))
    }

    fn hessians(&self) -> Vec<Vec<R>> {
        std::iter::once(self.matrix.clone())
            .chain(self.hinge.iter().map(|hinge| self.hinged(hinge)))
            .collect()
    }

    /// A + w·aaᵀ.
    fn hinged(&self, hinge: &Hinge<R>) -> Vec<R> {
        let outer =
            hinge.normal.iter().flat_map(|a| vector::scaled(&hinge.normal, &(a.clone() * &hinge.weight)));
        outer
            .zip(self.matrix.iter().cloned().chain(std::iter::repeat(R::zero())))
            .map(|(a, b)| a + b)
            .collect()
    }
}

/// Whether the symmetric `matrix`, given row by row, is certainly positive semidefinite: in its LDLᵀ
/// factorisation each pivot is positive, or zero with the rest of its row.
pub fn is_positive_semidefinite<R: Enclosure>(mut matrix: Vec<R>, dim: usize) -> bool {
    if dim.checked_mul(dim) != Some(matrix.len()) {
        return false;
    }
    for k in 0..dim {
        let (above, below) = matrix.split_at_mut((k + 1) * dim);
        let pivot_row = &above[k * dim..];
        match pivot_row[k].sign() {
            Some(Ordering::Greater) => {}
            Some(Ordering::Equal) if pivot_row[k..].iter().all(R::is_zero) => continue,
            _ => return false,
        }
        for (row, i) in below.chunks_mut(dim).zip(k + 1..) {
            let factor = pivot_row[i].clone() / &pivot_row[k];
            for (entry, pivot_entry) in row[i..].iter_mut().zip(&pivot_row[i..]) {
                *entry = entry.clone() - pivot_entry.clone() * &factor;
            }
        }
    }
    true
}
