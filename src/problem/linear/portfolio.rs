//! The constants of the log-optimal portfolio, whose loss has no bound on its curvature.
//!
//! Along h, one record's second derivative is (⟨a, h⟩/⟨a, x⟩)². On the simplex h sums to zero, so any constant
//! may be taken off a, and ⟨a, x⟩ lies between the least and the greatest entry of a.

use crate::data::{Matrix, Row};
use crate::geometry::{Domain, Norm, Setting};
use crate::number::{Elementary, Enclosure, Interval64, Real, vector};
use crate::problem::Error;

/// A relative of zero is a total loss, which the other assets of its row can make up for.
pub(super) fn check_relatives(relatives: &Matrix) -> Result<(), Error> {
    for (row, entries) in relatives.iter().enumerate() {
        let is_lost = entries.values().iter().all(|&entry| entry == 0.0);
        if let Some((column, value)) =
            entries.entries().find(|entry| entry.1 < 0.0).or(is_lost.then_some((0, 0.0)))
        {
            return Err(Error::NotPositive { row, column, value });
        }
    }
    Ok(())
}

pub(super) fn smoothness(relatives: &Matrix, setting: &Setting) -> Result<f64, Error> {
    let geometry = setting.geometry();
    if *setting.domain() != Domain::SIMPLEX || !geometry.is_strongly_convex() {
        return Err(Error::unfit("portfolio", setting, "the simplex"));
    }
    let ell = match (geometry.name().as_str(), geometry.norm()) {
        // (Σ aⱼhⱼ/Σ aⱼxⱼ)² is the square of a weighted mean of the hⱼ/xⱼ, so at most Σ hⱼ²/xⱼ².
        ("burg", _) => return Ok(1.0),
        // Cauchy–Schwarz against Σ hⱼ²/xⱼ leaves the variance of a under x over its squared mean.
        ("entropy", _) => mean_bound(relatives, |low, high| spread(low, high) * ((high - low) / high) / 4.0),
        (_, Norm::RowSums(1)) => mean_bound(relatives, |low, high| spread(low, high).square() / 4.0),
        _ => mean_bound(relatives, |low, high| spread(low, high).square() / 4.0 * relatives.columns() as f64),
    };
    match ell {
        0.0 => Ok(1.0),
        ..1e300 => Ok(ell),
        _ => Err(Error::unfit(
            "portfolio",
            setting,
            "--geometry burg for price relatives that are zero, or as far apart as these",
        )),
    }
}

/// A bound on E‖ψ‖₂²: each entry of a/⟨a, x⟩ is within max a/min a − 1 of one.
pub(super) fn variance_bound(relatives: &Matrix) -> f64 {
    mean_bound(relatives, |low, high| spread(low, high).square() * relatives.columns() as f64)
}

/// A lower bound on F: no mix of assets does better on any day than that day's best.
pub(super) fn lower_bound(relatives: &Matrix) -> f64 {
    -mean_bound(relatives, |_, high| high.ln())
}

fn spread(low: Interval64, high: Interval64) -> Interval64 {
    (high - low) / low
}

/// At least the mean over the rows of `term(min a, max a)`; NaN if it overflows.
fn mean_bound(relatives: &Matrix, term: impl Fn(Interval64, Interval64) -> Interval64) -> f64 {
    let of_row = |row: Row| {
        let extend = |(low, high): (f64, f64), &entry| (f64::min(entry, low), f64::max(entry, high));
        let (low, high) = row.values().iter().fold((f64::INFINITY, 0.0), extend);
        let low = if row.values().len() < relatives.columns() { 0.0 } else { low };
        term(Interval64::from_f64(low), Interval64::from_f64(high))
    };
    (vector::sum(relatives.iter().map(of_row)) / relatives.rows() as f64).bounds().1
}
