//! The family of objectives over which claims range, and its certified curvature bounds.

use std::cmp::Ordering;

use super::Objective;
use crate::geometry::{Norm, Number, RidgeProfile, Setting};
use crate::number::{Enclosure, vector};

/// F(x) = ½xᵀAx + ⟨b, x⟩ + c·ω(x) + ½w·max(0, ⟨a, x⟩ − k)² + Σ w·φ(⟨a, x⟩).
///
/// The term in ω makes A.1 tight without a Lipschitz gradient. The hinge and the ridges are there because some
/// false claims hold for every quadratic.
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
    /// A point at which ω is differentiable, if the term in ω is c·D(x, centre) instead. The gradient at that point
    /// is then rational, even where ∇ω is not.
    pub centre: Option<Vec<R>>,
    /// The squared hinge, if any.
    pub hinge: Option<Hinge<R>>,
    /// The terms of the last sum. They count only in a geometry that has a [`RidgeProfile`], which is their φ.
    pub ridges: Vec<Ridge<R>>,
}

/// ½·weight·Σ ±max(0, ⟨normal, x⟩ − k)² over the kinks k, with signs that alternate from +. So each kink
/// switches the Hessian weight·normal·normalᵀ on or off.
#[derive(Clone, Debug)]
pub struct Hinge<R> {
    /// w, of either sign.
    pub weight: R,
    /// a.
    pub normal: Vec<R>,
    /// In rising order.
    pub kinks: Vec<R>,
}

/// weight·φ(⟨normal, x⟩).
#[derive(Clone, Debug)]
pub struct Ridge<R> {
    /// w, of either sign.
    pub weight: R,
    /// a.
    pub normal: Vec<R>,
}

impl<R: Number> Hinge<R> {
    /// The weight times the alternating sum of `f` at each excess over a kink.
    fn total(&self, x: &[R], f: impl Fn(R) -> R) -> R {
        let height = vector::dot(&self.normal, x);
        let terms = self.kinks.iter().rev().map(|kink| f((height.clone() - kink).positive_part()));
        terms.reduce(|later, term| term - later).unwrap_or_else(R::zero) * &self.weight
    }
}

impl<R> Quadratic<R> {
    /// The same objective on another number type.
    pub fn map<S>(&self, convert: impl Fn(&R) -> S) -> Quadratic<S> {
        let list = |values: &[R]| values.iter().map(&convert).collect();
        Quadratic {
            setting: self.setting.clone(),
            matrix: list(&self.matrix),
            linear: list(&self.linear),
            omega_weight: convert(&self.omega_weight),
            centre: self.centre.as_deref().map(list),
            hinge: (self.hinge.as_ref()).map(|own| Hinge {
                weight: convert(&own.weight),
                normal: list(&own.normal),
                kinks: list(&own.kinks),
            }),
            ridges: (self.ridges.iter())
                .map(|own| Ridge { weight: convert(&own.weight), normal: list(&own.normal) })
                .collect(),
        }
    }

    /// Every number of the formula.
    pub fn numbers(&self) -> impl Iterator<Item = &R> {
        let hinge =
            self.hinge.iter().flat_map(|own| own.normal.iter().chain(&own.kinks).chain([&own.weight]));
        let ridges = self.ridges.iter().flat_map(|own| own.normal.iter().chain([&own.weight]));
        let lists = [&self.matrix, &self.linear].into_iter().chain(&self.centre);
        lists.flatten().chain([&self.omega_weight]).chain(hinge).chain(ridges)
    }

    fn profiled_ridges(&self) -> impl Iterator<Item = (RidgeProfile, &Ridge<R>)> {
        self.ridges.iter().filter_map(|ridge| Some((self.setting.geometry().ridge_profile()?, ridge)))
    }
}

impl<R: Number> Objective<R> for Quadratic<R> {
    fn value(&self, x: &[R]) -> R {
        let mut value = vector::dot(&self.linear, x);
        for (row, x_i) in self.matrix.chunks(x.len()).zip(x) {
            value = value + vector::dot(row, x) * x_i / 2.0;
        }
        if !self.omega_weight.is_zero() {
            let setting = &self.setting;
            let omega = match &self.centre {
                None => setting.omega(x),
                Some(centre) if is_same(x, centre) => R::zero(),
                Some(centre) => {
                    let tangent = vector::dot(&setting.grad_omega(centre), &vector::difference(x, centre));
                    setting.omega(x) - setting.omega(centre) - tangent
                }
            };
            value = value + omega * &self.omega_weight;
        }
        if let Some(hinge) = &self.hinge {
            value = value + hinge.total(x, |excess| excess.square()) / 2.0;
        }
        for (profile, Ridge { weight, normal }) in self.profiled_ridges() {
            value = value + profile.value(&vector::dot(normal, x)) * weight;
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
        if !self.omega_weight.is_zero() && !self.centre.as_ref().is_some_and(|centre| is_same(x, centre)) {
            add(&self.omega_weight, &self.setting.grad_omega(x));
            self.centre
                .iter()
                .for_each(|centre| add(&-self.omega_weight.clone(), &self.setting.grad_omega(centre)));
        }
        if let Some(hinge) = &self.hinge {
            add(&hinge.total(x, |excess| excess), &hinge.normal);
        }
        for (profile, Ridge { weight, normal }) in self.profiled_ridges() {
            add(&(profile.slope(&vector::dot(normal, x)) * weight), normal);
        }
    }
}

/// Whether two points are certainly equal. Enclosures of what is computed from each would not cancel.
fn is_same<R: Number>(x: &[R], y: &[R]) -> bool {
    x.iter().zip(y).all(|(x, y)| (x.clone() - y).is_zero())
}

/// With δ = x − y, F(x) − F(y) − ⟨∇F(y), δ⟩ = c′·D(x, y) + ½δᵀMδ for some M between A and A + w·aaᵀ, and some
/// c′ that the ridges move from c. Every bound below is therefore one on c′ plus one on ½δᵀMδ/D at those two
/// matrices, through D ≥ ½‖δ‖².
impl<R: Number + Enclosure> Quadratic<R> {
    /// A valid ℓ in closed form, |c′| plus a bound on the matrices; unknown if none exists.
    ///
    /// In ℓ₂ it is the least such ℓ for a diagonal A with a hinge along an axis, and for a multiple of the
    /// identity with any hinge.
    pub fn smoothness(&self) -> R {
        let matrices = self
            .entry_bound()
            .unwrap_or_else(|| self.eigenvalue_bound(1.0).max(&self.eigenvalue_bound(-1.0)));
        self.relative_to_divergence(matrices) + self.weight_bound(1.0).max(&self.weight_bound(-1.0))
    }

    /// A valid μ in closed form, with μ·D(x, y) ≤ F(x) − F(y) − ⟨∇F(y), x − y⟩; unknown if none exists.
    pub fn convexity(&self) -> R {
        -self.curvature_bound(-1.0)
    }

    /// That μ, and the like bound from above; unknown where none exists.
    pub fn curvature(&self) -> (R, R) {
        (self.convexity(), self.curvature_bound(1.0))
    }

    /// A bound on sign·(F(x) − F(y) − ⟨∇F(y), δ⟩)/D.
    fn curvature_bound(&self, sign: f64) -> R {
        let eigenvalues = self.eigenvalue_bound(sign);
        let matrices = self.entry_bound().map_or(eigenvalues.clone(), |bound| bound.min(&eigenvalues));
        self.weight_bound(sign) + self.relative_to_divergence(matrices)
    }

    /// A bound on sign·c′. The profiles are convex, so only the ridges whose weight has that sign count.
    fn weight_bound(&self, sign: f64) -> R {
        let curvatures = self.profiled_ridges().map(|(profile, Ridge { weight, normal })| {
            vector::scaled(&profile.curvatures(normal), &(weight.clone() * sign).positive_part())
        });
        let total = curvatures.reduce(|total, more| vector::add_scaled(&total, &R::one(), &more));
        vector::max(total.unwrap_or_default()) + self.omega_weight.clone() * sign
    }

    /// Whether A.1 certainly holds with this `ell`. On rationals the test is sharp in the Euclidean geometry.
    pub fn certifies_smoothness(&self, ell: &R) -> bool {
        ell.is_positive()
            && self.is_dominated(1.0, &(ell.clone() - self.weight_bound(1.0)))
            && self.certifies_convexity(&-ell.clone())
    }

    /// Whether `mu`·D(x, y) ≤ F(x) − F(y) − ⟨∇F(y), x − y⟩ certainly holds.
    pub fn certifies_convexity(&self, mu: &R) -> bool {
        self.is_dominated(-1.0, &-(self.weight_bound(-1.0) + mu))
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
