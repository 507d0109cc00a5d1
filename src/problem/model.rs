//! What the solver needs to know about an objective, beyond its value and gradient.

use std::num::NonZeroUsize;

use ndarray::Array2;

#[cfg(feature = "exact")]
use super::Certifiable;
use super::{Error, Objective};
use crate::geometry::Setting;
#[cfg(feature = "exact")]
use crate::number::Exact;
use crate::number::{Interval64, Real};

/// The generator behind every random choice of a run. A seed gives the same stream on every platform.
pub type Random = rand::rngs::Xoshiro256PlusPlus;

/// Multiplies a vector by an estimate of the inverse of F's Hessian, up to a positive factor.
pub type Preconditioner<'a> = Box<dyn Fn(&mut [f64]) + 'a>;

/// F(x) in floating point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Evaluation {
    /// The computed value.
    pub value: f64,
    /// The size of the terms that `value` came from, so that it is off by a few ULP of this at most.
    pub magnitude: f64,
}

/// How a [`Hessian`] is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HessianForm {
    /// Its lower triangle.
    Matrix,
    /// A lower triangular L with L·Lᵀ = H, found without forming H, so that it keeps twice the digits.
    Root,
}

/// F's Hessian among some variables, or a positive semidefinite stand-in where F is not convex.
#[derive(Clone, Debug, PartialEq)]
pub struct Hessian {
    /// The square matrix of the [`HessianForm`], in standard layout, for the variables times their `units`.
    pub entries: Array2<f64>,
    /// A positive number for each variable, which keeps the entries in range.
    pub units: Vec<f64>,
    /// A bound on the length of a vector r with ∇F = L·r. For least squares, that of the residual.
    pub residual: f64,
    /// Whether it is the same at every point.
    pub is_constant: bool,
}

/// An [`Objective`] with its dimension and a valid ℓ. For your own, [`Declared`] is the short way to one.
///
/// Only those two methods are required. The rest make a run faster, or let a certificate say more.
#[allow(unused_variables, reason = "the defaults know nothing about the objective")]
pub trait Model: Objective {
    /// The number of variables.
    fn dim(&self) -> usize;

    /// An ℓ > 0 with |F(x) − F(y) − ⟨∇F(y), x − y⟩| ≤ ℓ·D(x, y) on the whole domain, rounding included;
    /// an error if the setting does not fit the model.
    fn smoothness(&self, setting: &Setting) -> Result<f64, Error>;

    /// The setting that `setting` stands for with this model, if that is another.
    fn fitted(&self, setting: &Setting) -> Option<Setting> {
        None
    }

    /// Where a run starts by default.
    fn start(&self, setting: &Setting, random: &mut Random) -> Vec<f64> {
        setting.center(self.dim())
    }

    /// A convex model whose minimiser is a better default start still.
    fn relaxation(&self) -> Option<Box<dyn Model>> {
        None
    }

    /// The model in these rising `variables` alone, with the others at zero, if that is much cheaper to evaluate.
    fn among(&self, variables: &[usize]) -> Option<Box<dyn Model>> {
        None
    }

    /// About the time of one evaluation, in entries of a dense matrix that a pass would get through.
    fn cost(&self) -> f64 {
        self.dim() as f64 * self.records() as f64
    }

    /// F(x), overwriting `gradient` with ∇F(x).
    fn evaluate(&self, x: &[f64], gradient: &mut [f64]) -> Evaluation {
        self.gradient(x, gradient);
        let value = self.value(x);
        Evaluation { value, magnitude: value.abs() }
    }

    /// Overwrites `gradient` with an unbiased estimate of ∇F(x) from `batch` independent draws.
    ///
    /// The same state of `random` should give the same draws at every `x`, or variance reduction gains nothing.
    fn sample_gradient(&self, x: &[f64], batch: NonZeroUsize, random: &mut Random, gradient: &mut [f64]) {
        self.gradient(x, gradient);
    }

    /// About how many draws cost as much as one full gradient.
    fn records(&self) -> usize {
        1
    }

    /// A bound on E‖ψ‖₂² over the whole domain, where ψ is the error of a gradient from one draw.
    fn variance_bound(&self) -> Option<f64> {
        None
    }

    /// The typical curvature of the loss of one draw, if its gradient is unbounded. A stochastic run raises ℓ
    /// where a step of 1/(2ℓ) along such a gradient would overshoot and blow up.
    fn draw_curvature(&self) -> Option<f64> {
        None
    }

    /// Encloses ∇²F(ξ)·`direction` for every ξ in the box `region`. It spares a certificate big floats near convergence.
    fn curvature_over(&self, region: &[Interval64], direction: &[Interval64]) -> Option<Vec<Interval64>> {
        None
    }

    /// Whether F is convex. A certificate takes this on trust.
    fn is_convex(&self) -> bool {
        false
    }

    /// Whether every local minimum is global, so that it does not matter which way a run goes first.
    fn has_one_basin(&self) -> bool {
        self.is_convex()
    }

    /// Whether the point `x` at which a run ended shows that the classes are separable, and Φ has no minimiser.
    fn is_separable(&self, setting: &Setting, x: &[f64]) -> bool {
        false
    }

    /// A gain in F that steps along gradients may overlook, however long they run.
    fn blind_spot(&self) -> f64 {
        0.0
    }

    /// A number that F is never below. A certificate takes this on trust.
    fn lower_bound(&self) -> Option<f64> {
        None
    }

    /// Whether each record or column is fitted at `x` to this share of its own size. F alone cannot show that: beside
    /// one huge part, the errors of all others vanish.
    fn fits_every_part(&self, x: &[f64], share: f64) -> bool {
        true
    }

    /// For each variable, about the square root of F's curvature along it, up to a common factor.
    fn scales(&self) -> Option<&[f64]> {
        None
    }

    /// Something better than [`scales`](Self::scales) at `x`, for the variables in `free`, and with `stiffness`
    /// added to each one's curvature. Only quasi-Newton steps use it.
    fn preconditioner(&self, x: &[f64], free: &[usize], stiffness: f64) -> Option<Preconditioner<'_>> {
        None
    }

    /// The [`cost`](Self::cost) of a [`hessian`](Self::hessian) among `count` variables; `None` if there is none.
    fn hessian_cost(&self, count: usize, form: HessianForm) -> Option<f64> {
        None
    }

    /// The Hessian at `x` among the rising `variables`. With it a run takes Newton steps, and can tell an optimum from
    /// a stall on ill-conditioned data.
    fn hessian(&self, x: &[f64], variables: &[usize], form: HessianForm) -> Option<Hessian> {
        None
    }

    /// The logarithm of the greatest factor by which the curvature of a record may change along `step`. Newton's
    /// model says nothing of what lies beyond a step for which this is not small.
    fn curvature_drift(&self, step: &[f64]) -> f64 {
        0.0
    }

    /// A [`proposal`](Self::proposal) that needs no iterate. A run on a large model with one basin starts there, if it
    /// may take second-order steps, which spares it the evaluations at the default start.
    fn head_start(&self) -> Option<Vec<f64>> {
        None
    }

    /// A point of the domain that the model's own structure suggests after `x`. A run moves there if Φ is lower.
    fn proposal(&self, setting: &Setting, x: &[f64]) -> Option<Vec<f64>> {
        None
    }

    /// An upper bound, rounding included, on F(next) − F(x) − ⟨gradient, next − x⟩. Backtracking uses it in
    /// place of a difference of values, which says nothing on a plateau.
    fn remainder(&self, x: &[f64], gradient: &[f64], next: &[f64]) -> Option<f64> {
        None
    }

    /// A bound on Φ(x) − Φ* that vanishes at the optimum. A run does not stop as converged until it is small.
    fn optimality_gap(&self, x: &[f64], gradient: &[f64]) -> Option<f64> {
        None
    }

    /// [`optimality_gap`](Self::optimality_gap) without rounding doubt, at a point exactly in the domain.
    #[cfg(feature = "exact")]
    fn certified_gap(&self, x: &[Exact]) -> Option<Exact> {
        None
    }
}

/// A [`Model`] whose runs can be certified, as is any whose objective is generic over the number type.
#[cfg(feature = "exact")]
pub trait CertifiableModel: Model + Certifiable {}

#[cfg(feature = "exact")]
impl<T: Model + Certifiable> CertifiableModel for T {}

/// Your own objective as a [`Model`], with the ℓ that you claim for it in the setting where you use it.
#[derive(Clone, Debug)]
pub struct Declared<F> {
    objective: F,
    dim: usize,
    ell: f64,
    is_convex: bool,
    lower_bound: Option<f64>,
}

impl<F: Objective> Declared<F> {
    /// `objective` in `dim` variables, claimed to be `ell`-smooth relative to ω.
    pub fn new(objective: F, dim: usize, ell: f64) -> Self {
        Self { objective, dim, ell, is_convex: false, lower_bound: None }
    }

    /// Declares F convex, so that a certificate can bound the distance from the optimum.
    #[must_use]
    pub fn convex(self) -> Self {
        Self { is_convex: true, ..self }
    }

    /// Declares that F is never below `bound`.
    #[must_use]
    pub fn at_least(self, bound: f64) -> Self {
        Self { lower_bound: Some(bound), ..self }
    }
}

impl<R: Real, F: Objective<R>> Objective<R> for Declared<F> {
    fn value(&self, x: &[R]) -> R {
        self.objective.value(x)
    }

    fn gradient(&self, x: &[R], gradient: &mut [R]) {
        self.objective.gradient(x, gradient);
    }
}

impl<F: Objective> Model for Declared<F> {
    fn dim(&self) -> usize {
        self.dim
    }

    fn smoothness(&self, _setting: &Setting) -> Result<f64, Error> {
        Ok(self.ell)
    }

    fn is_convex(&self) -> bool {
        self.is_convex
    }

    fn lower_bound(&self) -> Option<f64> {
        self.lower_bound
    }
}

/// The lower median of the magnitudes that are not zero: a size for the parts that have none of their own.
pub(super) fn typical_size(values: &[f64]) -> f64 {
    let mut sizes: Vec<f64> = values.iter().map(|value| value.abs()).filter(|&size| size > 0.0).collect();
    sizes.len().checked_sub(1).map_or(0.0, |last| *sizes.select_nth_unstable_by(last / 2, f64::total_cmp).1)
}
