//! Values of each sort that are also values of a floating-point format.

use std::cmp::Ordering;

use super::Dtype;
use crate::geometry::Domain;
use crate::language::Bounds;
use crate::number::{Constant, Enclosure, GmpFraction, vector};
use crate::search::sorts;

/// `raw` itself if it is within the bounds, or else a scalar like it.
pub(super) fn scalar(bounds: &Bounds, raw: f64, dtype: Dtype) -> f64 {
    let value = sorts::scalar(bounds, dtype.finite(raw));
    let nearest = dtype.finite(value);
    let is_inside =
        nearest == value || Constant::from_f64(nearest).is_some_and(|own| bounds.contains(own.exact()));
    if is_inside { nearest } else { dtype.nudged(nearest, if nearest < value { 1 } else { -1 }) }
}

/// `raw` itself if it is a point of the domain, or else a point like it. On a simplex, that is up to rounding.
pub(super) fn point(domain: &Domain, raw: &[f64], dtype: Dtype) -> Vec<f64> {
    let rounded = |x: &[f64]| Vec::from_iter(x.iter().map(|&entry| dtype.finite(entry)));
    let raw = rounded(raw);
    if is_inside(domain, &raw, dtype) {
        return raw;
    }
    let mut x = rounded(&sorts::point(domain, raw));
    match domain {
        Domain::Free | Domain::Orthant | Domain::Product(_) => {}
        Domain::Box(low, high) => {
            let side = |entry: f64| i32::from(entry < low.nearest()) - i32::from(entry > high.nearest());
            x.iter_mut().for_each(|entry| *entry = dtype.finite(dtype.nudged(*entry, side(*entry))));
        }
        Domain::Simplices(_) => {
            let length = domain.row_length(x.len());
            x.chunks_mut(length).for_each(|row| close_sum(row, dtype));
        }
        Domain::Ball(_) | Domain::L1Ball(_) => {
            while !is_inside(domain, &x, dtype) {
                x.iter_mut()
                    .for_each(|entry| *entry = dtype.nudged(entry.abs(), -1).max(0.0).copysign(*entry));
            }
        }
    }
    x
}

fn is_inside(domain: &Domain, x: &[f64], dtype: Dtype) -> bool {
    match domain {
        Domain::Free | Domain::Orthant | Domain::Box(..) | Domain::Product(_) => domain.settle(x) == x,
        Domain::Simplices(_) => x.chunks(domain.row_length(x.len())).all(|row| {
            let slack = f64::min(2.0 * dtype.epsilon(), Domain::ROUNDING_SLACK / 2.0);
            row.iter().all(|&weight| weight >= 0.0) && (vector::absolute_sum(row) - 1.0).abs() <= slack
        }),
        Domain::Ball(_) | Domain::L1Ball(_) => {
            let exact: Vec<GmpFraction> = vector::from_f64(x);
            domain
                .settle(&exact)
                .iter()
                .zip(&exact)
                .all(|(moved, own)| moved.compare(own).is_some_and(Ordering::is_eq))
        }
    }
}

/// In a short format, rounding leaves a row too far from the simplex. Each weight in turn, from the largest,
/// takes up what it can of the rest.
fn close_sum(row: &mut [f64], dtype: Dtype) {
    let mut missing = 1.0 - vector::absolute_sum(row);
    if missing.abs() <= Domain::ROUNDING_SLACK / 2.0 {
        return;
    }
    let mut weights: Vec<&mut f64> = row.iter_mut().filter(|weight| **weight > 0.0).collect();
    weights.sort_by(|a, b| b.total_cmp(a));
    // Rounding down keeps the rest positive. A weight that grows can become coarser, hence a second pass.
    for index in (0..weights.len()).cycle().take(2 * weights.len()) {
        let weight = &mut *weights[index];
        let (wanted, nearest) = (*weight + missing, dtype.rounded(*weight + missing));
        *weight = if nearest > wanted { dtype.nudged(nearest, -1) } else { nearest }.max(0.0);
        missing = wanted - *weight;
    }
}
