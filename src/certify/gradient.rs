//! Whether a gradient is right: the exact one against the values, and the fast one against the exact one.

use std::fmt;

use rayon::prelude::*;

use super::points::{pair, settled};
use super::step::Measured;
use super::{Ruling, fitted};
use crate::claim::{Tally, Verdict};
use crate::geometry::Setting;
use crate::number::{Enclosure, Exact, Interval64, Real, vector};
use crate::problem::{Certifiable, CertifiableModel};

const POINTS: u64 = 32;
const BITS: u32 = 256;

/// The length of the segment in the mean value theorem, relative to the direction.
const SEGMENT: f64 = 1.0 / (1_u128 << 80) as f64;

/// A slope counts as tested once it is enclosed to this share of its terms.
const SHARP: f64 = 1e-12;

/// The budget of a computed gradient: this many widths of its `f64` enclosure, and this share of its largest entry.
const WIDTHS: f64 = 256.0;
const SHARE: f64 = 1.0 / (1_u64 << 40) as f64;

/// What [`check_gradient`] found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GradientCheck {
    /// The outcome at each point.
    pub tally: Tally,
    /// A point at which the gradient is certainly wrong.
    pub witness: Option<Vec<f64>>,
    /// The first entry that is wrong there, if the fault can be pinned on one.
    pub entry: Option<usize>,
}

impl GradientCheck {
    /// Refuted if the gradient is certainly wrong at some point.
    pub fn verdict(&self) -> Verdict {
        self.tally.verdict()
    }
}

impl fmt::Display for GradientCheck {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "gradient: {}; ", self.verdict())?;
        match (&self.witness, self.entry) {
            (Some(x), Some(entry)) => write!(formatter, "entry {entry} is wrong at x = {x:?}"),
            (Some(x), None) => write!(formatter, "it is wrong at x = {x:?}"),
            _ => write!(formatter, "it matches the values at {} of {POINTS} points", self.tally.held),
        }
    }
}

/// Checks `gradient` against `value` at random points of the domain, and its `f64` form against its exact one.
///
/// There are no finite differences to tune. By the mean value theorem the slope of F over a short segment lies
/// in the enclosure of the gradient over that segment; if the two are disjoint, the gradient is wrong.
pub fn check_gradient(model: &dyn CertifiableModel, setting: &Setting, seed: u64) -> GradientCheck {
    let setting = &fitted(model, setting);
    let at = |index| {
        let [x, toward] = pair(setting, model.dim(), seed, index);
        let start = settled::<Exact>(setting, &x, BITS);
        let direction = vector::difference(&settled::<Exact>(setting, &toward, BITS), &start);
        let fast = agreement(model, setting, &x, &model.gradient_at(&x)).outcome;
        (mean_value(model, &start, &direction).max(fast), x)
    };
    let mut check = GradientCheck { tally: Tally::default(), witness: None, entry: None };
    for (outcome, x) in (0..POINTS).into_par_iter().map(at).collect::<Vec<_>>() {
        check.tally.record(outcome.into());
        if outcome == Ruling::Failed && check.witness.is_none() {
            let start = settled::<Exact>(setting, &x, BITS);
            check.entry = (0..x.len()).find(|&entry| {
                let axis: Vec<Exact> = (0..x.len()).map(|j| Exact::from_f64(f64::from(j == entry))).collect();
                mean_value(model, &start, &axis) == Ruling::Failed
            });
            check.witness = Some(x);
        }
    }
    check
}

fn mean_value(objective: &dyn Certifiable, x: &[Exact], direction: &[Exact]) -> Ruling {
    let end = vector::add_scaled(x, &Exact::from_f64(SEGMENT), direction);
    let segment: Vec<Exact> = x.iter().zip(&end).map(|(x, end)| x.hull(end)).collect();
    let gradient = objective.gradient_at(&segment);
    let excess = (objective.value(&end) - objective.value(x)) / SEGMENT - vector::dot(&gradient, direction);
    let size = vector::sum(gradient.iter().zip(direction).map(|(g, step)| (g.clone() * step).abs()));
    if excess.abs().is_positive() {
        Ruling::Failed
    } else if size.is_positive() && excess.abs().is_at_most(&(size * SHARP)) {
        Ruling::Held
    } else {
        Ruling::Undecided
    }
}

/// A gradient computed in `f64` against the exact one.
///
/// No budget in ULP fits, since at an optimum the gradient is all cancellation. The width of its enclosure on
/// `f64` intervals measures just that: how far rounding can move each entry.
pub(super) fn agreement(
    objective: &dyn Certifiable,
    setting: &Setting,
    x: &[f64],
    computed: &[f64],
) -> Measured {
    let quick: Vec<Interval64> = objective.gradient_at(&settled(setting, x, BITS));
    if quick.iter().all(Enclosure::is_known) {
        compare(&quick, computed)
    } else {
        compare(&objective.gradient_at(&settled::<Exact>(setting, x, BITS)), computed)
    }
}

fn compare<R: Enclosure>(exact: &[R], computed: &[f64]) -> Measured {
    let common = vector::max(exact.iter().map(|entry| entry.abs().lower())) * SHARE + f64::MIN_POSITIVE;
    let mut worst = Measured { outcome: Ruling::Held, error: 0.0 };
    for (exact, &computed) in exact.iter().zip(computed) {
        let (error, budget) = ((exact.clone() - computed).abs(), exact.width() * WIDTHS + &common);
        worst.error = worst.error.max(error.bounds().1);
        if !error.is_at_most(&budget) {
            let has_failed = (error - budget).is_positive();
            worst.outcome = worst.outcome.max(if has_failed { Ruling::Failed } else { Ruling::Undecided });
        }
    }
    worst
}
