//! Linear models: F(x) is the mean over the rows aᵢ of a loss of ⟨aᵢ, x⟩.

mod ball;
mod enclosed;
mod fast;
mod floating;
mod loss;
mod moments;
mod portfolio;

use std::num::NonZeroUsize;
use std::ops::Range;

#[cfg(feature = "exact")]
pub(crate) use enclosed::FLOATING_BITS;
pub(super) use enclosed::{Enclosed, EnclosedMoment, Pass};
pub(crate) use loss::Loss;
pub(super) use moments::Moments;

use super::inverse::Inverse;
use super::{Error, Evaluation, Model, Objective, Preconditioner, Random};
use crate::data::Matrix;
use crate::geometry::Setting;
use crate::number::Interval64;
use crate::simd::{Level, dispatch};

/// The mean of a loss of ⟨aᵢ, x⟩ over the rows aᵢ of a dense or sparse matrix.
///
/// Its passes over the data use every thread of the `rayon` pool, and give the same bits on any number.
///
/// ```
/// use mirrorcheck::data::Matrix;
/// use mirrorcheck::geometry::Setting;
/// use mirrorcheck::problem::Linear;
/// use mirrorcheck::solver::{Options, solve};
///
/// let model = Linear::least_squares(Matrix::dense(2, vec![1.0, 0.0, 1.0, 1.0])?, vec![2.0, 5.0])?;
/// let solution = solve(&model, &Setting::parse("euclidean", None, None)?, &Options::default())?;
/// assert!((solution.x[0] - 2.0).abs() < 1e-9 && (solution.x[1] - 3.0).abs() < 1e-9);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Linear {
    loss: Loss,
    matrix: Matrix,
    rows: usize,
    targets: Vec<f64>,
    /// `None` for a portfolio, whose constants come from ratios within each row.
    moments: Option<Moments>,
    lower_bound: f64,
    level: Level,
}

impl Linear {
    /// The log-optimal portfolio, −mean ln⟨aᵢ, x⟩, for positive price relatives aᵢ. It needs the simplex.
    pub fn portfolio(relatives: Matrix) -> Result<Self, Error> {
        portfolio::check_positive(&relatives)?;
        let lower_bound = portfolio::lower_bound(&relatives);
        Ok(Self { lower_bound, ..Self::new(Loss::NegativeLog, relatives, Vec::new(), None) })
    }

    /// ½ mean (⟨aᵢ, x⟩ − yᵢ)².
    pub fn least_squares(features: Matrix, targets: Vec<f64>) -> Result<Self, Error> {
        Self::supervised(Loss::Square, features, targets)
    }

    /// mean ln(1 + exp(−yᵢ⟨aᵢ, x⟩)), for labels yᵢ = ±1.
    pub fn logistic(features: Matrix, labels: Vec<f64>) -> Result<Self, Error> {
        Self::supervised(Loss::Logistic, features, labels)
    }

    /// mean 1/(1 + exp(yᵢ⟨aᵢ, x⟩)), for labels yᵢ = ±1: a smooth count of mistakes, and not convex.
    pub fn sigmoid(features: Matrix, labels: Vec<f64>) -> Result<Self, Error> {
        Self::supervised(Loss::Sigmoid, features, labels)
    }

    fn supervised(loss: Loss, matrix: Matrix, targets: Vec<f64>) -> Result<Self, Error> {
        let rows = matrix.rows();
        if targets.len() != rows {
            return Err(Error::Targets { rows, targets: targets.len() });
        }
        let (is_valid, requirement): (fn(f64) -> bool, _) = match loss {
            Loss::Square => (|target| target.abs() < 1e130, "targets below 1e130"),
            _ => (|label| label.abs() == 1.0, "the labels 1 and -1"),
        };
        if let Some(row) = targets.iter().position(|&target| !is_valid(target)) {
            return Err(Error::Target { model: loss.model(), row, value: targets[row], requirement });
        }
        let moments = Moments::new(&matrix, 25)?;
        Ok(Self::new(loss, matrix, targets, Some(moments)))
    }

    fn new(loss: Loss, matrix: Matrix, targets: Vec<f64>, moments: Option<Moments>) -> Self {
        Self { loss, rows: matrix.rows(), matrix, targets, moments, lower_bound: 0.0, level: Level::best() }
    }

    #[inline(always)]
    fn view(&self) -> Records<'_> {
        Records { loss: self.loss, matrix: &self.matrix, targets: &self.targets }
    }
}

impl Objective for Linear {
    fn value(&self, x: &[f64]) -> f64 {
        self.evaluate(x, &mut []).value
    }

    fn gradient(&self, x: &[f64], gradient: &mut [f64]) {
        self.evaluate(x, gradient);
    }
}

impl<R: Enclosed> Objective<R> for Linear {
    fn value(&self, x: &[R]) -> R {
        R::pass(self.view(), Pass::Value, x).swap_remove(0)
    }

    fn gradient(&self, x: &[R], gradient: &mut [R]) {
        gradient.clone_from_slice(&R::pass(self.view(), Pass::Gradient, x));
    }
}

impl Model for Linear {
    fn dim(&self) -> usize {
        self.matrix.columns()
    }

    /// κ·max hᵀSh/‖h‖², where κ bounds the loss's curvature and S is the mean of aᵢaᵢᵀ.
    fn smoothness(&self, setting: &Setting) -> Result<f64, Error> {
        let Some((kappa, moments)) = self.loss.curvature().zip(self.moments.as_ref()) else {
            return portfolio::smoothness(&self.matrix, setting);
        };
        if !setting.geometry().is_strongly_convex() {
            return Err(Error::unfit(
                self.loss.model(),
                setting,
                "a geometry that is strongly convex on the domain",
            ));
        }
        Ok((kappa * moments.curvature(&self.matrix, &setting.geometry().norm())).next_up())
    }

    fn evaluate(&self, x: &[f64], gradient: &mut [f64]) -> Evaluation {
        self.view().evaluate(x, gradient)
    }

    fn sample_gradient(&self, x: &[f64], batch: NonZeroUsize, random: &mut Random, gradient: &mut [f64]) {
        dispatch!(self.level, simd => self.view().sample(simd, self.rows, x, batch, random, gradient));
    }

    fn records(&self) -> usize {
        self.rows
    }

    fn variance_bound(&self) -> Option<f64> {
        match &self.moments {
            Some(moments) => Some(self.loss.steepness()?.powi(2) * moments.trace()),
            None => Some(portfolio::variance_bound(&self.matrix)).filter(|bound| bound.is_finite()),
        }
    }

    fn draw_curvature(&self) -> Option<f64> {
        self.moments.as_ref().filter(|_| self.loss == Loss::Square).map(Moments::trace)
    }

    fn curvature_over(&self, region: &[Interval64], direction: &[Interval64]) -> Option<Vec<Interval64>> {
        self.view().enclose_curvature(region, direction)
    }

    fn is_convex(&self) -> bool {
        self.loss != Loss::Sigmoid
    }

    fn lower_bound(&self) -> Option<f64> {
        Some(self.lower_bound)
    }

    fn scales(&self) -> Option<&[f64]> {
        self.moments.as_ref().map(|moments| moments.scales.as_slice())
    }

    /// The inverse of S, while it costs no more than a few gradients.
    fn preconditioner(&self, _x: &[f64], free: &[usize], stiffness: f64) -> Option<Preconditioner<'_>> {
        let moments = self.moments.as_ref()?;
        if free.len().saturating_pow(3) > (8 * self.matrix.values().len()).max(1 << 22) {
            return None;
        }
        let (second, floor) = (moments.second(&self.matrix)?, (stiffness / self.loss.curvature()?).sqrt());
        let scales = free.iter().map(|&j| moments.scales[j].hypot(floor));
        let (inverse, free) = (Inverse::new(scales, |i, j| second[(free[i], free[j])]), free.to_vec());
        Some(Box::new(move |v| inverse.apply(v, free.iter().copied())))
    }
}

/// A loss with its data. Without targets, every target is zero.
#[derive(Clone, Copy, Debug)]
pub struct Records<'a> {
    pub(super) loss: Loss,
    pub(super) matrix: &'a Matrix,
    pub(super) targets: &'a [f64],
}

impl Records<'_> {
    #[inline(always)]
    fn target(self, row: usize) -> f64 {
        self.targets.get(row).copied().unwrap_or_default()
    }
}

/// Maps runs of rows with about `entries` entries each, in parallel, and merges the results pairwise.
///
/// The tree depends on the matrix alone, so the result does not depend on the number of threads.
fn in_parts<T: Send>(
    matrix: &Matrix,
    entries: usize,
    map: &(impl Fn(Range<usize>) -> T + Sync),
    merge: &(impl Fn(T, T) -> T + Sync),
) -> T {
    fn halve<T: Send>(
        rows: Range<usize>,
        most: usize,
        map: &(impl Fn(Range<usize>) -> T + Sync),
        merge: &(impl Fn(T, T) -> T + Sync),
    ) -> T {
        if rows.len() <= most {
            return map(rows);
        }
        let middle = rows.start.midpoint(rows.end);
        let (left, right) = rayon::join(
            || halve(rows.start..middle, most, map, merge),
            || halve(middle..rows.end, most, map, merge),
        );
        merge(left, right)
    }
    // Each part clears and merges a whole gradient, which must stay a small share of its work.
    let entries = entries.max(16 * matrix.columns());
    halve(0..matrix.rows(), entries.div_ceil(matrix.values().len() / matrix.rows() + 1), map, merge)
}
