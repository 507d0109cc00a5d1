//! Linear models: F(x) is the mean over the rows aᵢ of a loss of ⟨aᵢ, x⟩.

mod ball;
mod common;
mod compensated;
mod enclosed;
mod fast;
mod floating;
mod hessian;
mod loss;
mod moments;
mod portfolio;
mod preconditioner;
mod separation;

use std::num::NonZeroUsize;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use ndarray::Array2;

#[cfg(feature = "exact")]
pub(crate) use enclosed::FLOATING_BITS;
pub(super) use enclosed::{Enclosed, EnclosedMoment, Pass};
pub(super) use hessian::{Weighted, units};
pub(crate) use loss::Loss;
pub(super) use moments::Moments;

use self::preconditioner::InverseMoment;
use super::model::typical_size;
use super::{Error, Evaluation, Hessian, HessianForm, Model, Objective, Preconditioner, Random};
use crate::data::{Layout, Matrix, Row};
use crate::geometry::Setting;
use crate::number::{Interval64, vector};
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
    matrix: Arc<Matrix>,
    rows: usize,
    targets: Vec<f64>,
    /// `None` for a portfolio, whose constants come from ratios within each row.
    moments: Option<Moments>,
    lower_bound: f64,
    level: Level,
    /// The last preconditioner, which serves again while the free variables stay the same.
    inverse: Arc<Mutex<Option<Arc<InverseMoment>>>>,
}

impl Linear {
    /// The log-optimal portfolio, −mean ln⟨aᵢ, x⟩, for price relatives aᵢ ≥ 0. It needs the simplex, and
    /// the Burg geometry if a relative is zero.
    pub fn portfolio(relatives: Matrix) -> Result<Self, Error> {
        portfolio::check_relatives(&relatives)?;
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

    fn supervised(loss: Loss, mut matrix: Matrix, mut targets: Vec<f64>) -> Result<Self, Error> {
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
        matrix.group_rows(&mut targets);
        Ok(Self::new(loss, matrix, targets, Some(moments)))
    }

    fn new(loss: Loss, matrix: Matrix, targets: Vec<f64>, moments: Option<Moments>) -> Self {
        let (rows, matrix, inverse) = (matrix.rows(), Arc::new(matrix), Arc::default());
        Self { loss, rows, matrix, targets, moments, lower_bound: 0.0, level: Level::best(), inverse }
    }

    /// S, where it is the Hessian and nothing in it has underflowed.
    fn constant_hessian(&self) -> Option<&Array2<f64>> {
        let moments = self.moments.as_ref().filter(|_| self.loss == Loss::Square)?;
        moments
            .second(&self.matrix)
            .filter(|_| moments.scales.iter().all(|&scale| scale == 0.0 || scale > 1e-140))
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

    /// The sigmoid loss is flat wherever a record is far from the boundary, on either side, so from the origin it often
    /// ends at a constant classifier.
    fn relaxation(&self) -> Option<Box<dyn Model>> {
        let logistic =
            || Box::new(Self { loss: Loss::Logistic, inverse: Arc::default(), ..self.clone() }) as _;
        (self.loss == Loss::Sigmoid).then(logistic)
    }

    fn among(&self, variables: &[usize]) -> Option<Box<dyn Model>> {
        let moments = self.moments.as_ref()?.among(variables);
        let (mut matrix, mut targets) = (self.matrix.sparse_columns(variables)?, self.targets.clone());
        matrix.group_rows(&mut targets);
        Some(Box::new(Self::new(self.loss, matrix, targets, Some(moments))))
    }

    fn cost(&self) -> f64 {
        let per_entry = if matches!(self.matrix.layout(), Layout::Dense(_)) { 1 } else { 4 };
        (per_entry * self.matrix.values().len() + 24 * (self.rows + self.dim())) as f64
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

    fn is_separable(&self, setting: &Setting, x: &[f64]) -> bool {
        let scales = self.scales().filter(|_| matches!(self.loss, Loss::Logistic | Loss::Sigmoid));
        scales.is_some_and(|scales| self.view().are_separable(setting, x, scales))
    }

    /// A column that is all but constant, as dates are, shows nothing of its slope beside any that add up to a constant.
    fn blind_spot(&self) -> f64 {
        let mut ranges = vec![(0, f64::INFINITY, f64::NEG_INFINITY); self.dim()];
        for (column, entry) in self.matrix.iter().flat_map(Row::entries) {
            let (count, low, high) = ranges[column];
            ranges[column] = (count + 1, low.min(entry), high.max(entry));
        }
        let is_level = |&(count, low, high): &(usize, f64, f64)| {
            count == self.rows && low < high && high - low < 1e-4 * high.abs()
        };
        if self.loss != Loss::NegativeLog && ranges.iter().any(is_level) { f64::INFINITY } else { 0.0 }
    }

    fn fits_every_part(&self, x: &[f64], share: f64) -> bool {
        let typical = typical_size(&self.targets);
        let fits = |(row, target): (Row, &f64)| {
            let terms = || row.entries().map(|(column, entry)| entry * x[column]).chain([-target]);
            terms().sum::<f64>().abs() <= share * (terms().map(f64::abs).sum::<f64>() + typical)
        };
        self.loss != Loss::Square || self.matrix.iter().zip(&self.targets).all(fits)
    }

    fn lower_bound(&self) -> Option<f64> {
        Some(self.lower_bound)
    }

    fn scales(&self) -> Option<&[f64]> {
        self.moments.as_ref().map(|moments| moments.scales.as_slice())
    }

    fn preconditioner(&self, _x: &[f64], free: &[usize], stiffness: f64) -> Option<Preconditioner<'_>> {
        let (moments, stiffness) = (self.moments.as_ref()?, stiffness / self.loss.curvature()?);
        let last = || self.inverse.lock().unwrap_or_else(PoisonError::into_inner);
        let known = last().clone().filter(|last| last.free == free && last.stiffness == stiffness);
        let inverse =
            known.or_else(|| InverseMoment::new(&self.matrix, moments, free, stiffness).map(Arc::new))?;
        *last() = Some(inverse.clone());
        Some(Box::new(move |v| inverse.apply(v)))
    }

    /// The third derivative of the logistic loss is at most the second (Bach 2010).
    fn curvature_drift(&self, step: &[f64]) -> f64 {
        if self.loss == Loss::Logistic { vector::largest_magnitude(&self.view().scores(step)) } else { 0.0 }
    }

    fn hessian_cost(&self, count: usize, form: HessianForm) -> Option<f64> {
        let is_known = form == HessianForm::Matrix && self.constant_hessian().is_some();
        Some(if is_known { 0.0 } else { 2.0 * self.cost() + Weighted::cost(&self.matrix, count, form) })
    }

    fn hessian(&self, x: &[f64], variables: &[usize], form: HessianForm) -> Option<Hessian> {
        let (records, count) = (self.view(), self.rows as f64);
        let units = units(variables.iter().map(|&j| self.scales().map_or(1.0, |scales| scales[j])));
        let (mut factors, mut square) = (records.scores(x), 0.0);
        for (row, entry) in factors.iter_mut().enumerate() {
            let weight = self.loss.weight(*entry, records.target(row));
            square += self.loss.slope(*entry, records.target(row)).powi(2) / weight;
            *entry = weight.sqrt();
        }
        // The mean is taken last, since a rounded entry would spoil an exact dependence between columns.
        let weighted = Weighted::new(&self.matrix, variables, &units, &factors);
        let entries = match (form, self.constant_hessian()) {
            (HessianForm::Matrix, Some(second)) => {
                Array2::from_shape_fn((units.len(), units.len()), |(i, j)| {
                    second[(variables[i], variables[j])] / (units[i] * units[j])
                })
            }
            (HessianForm::Matrix, None) => weighted.gram() / count,
            (HessianForm::Root, _) => weighted.root() / count.sqrt(),
        };
        Some(Hessian {
            entries,
            units,
            residual: (square / count).sqrt(),
            is_constant: self.loss == Loss::Square,
        })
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
