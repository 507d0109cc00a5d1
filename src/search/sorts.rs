//! Random floats, and the map from any floats to a value of each sort. Samplers differ only in what they draw.

use std::ops::RangeInclusive;

use rand::RngExt;

use crate::geometry::Domain;
use crate::language::{Bounds, End};
use crate::number::vector;
use crate::problem::Random;

/// The draws that samplers make.
pub(crate) trait Dice: RngExt {
    fn chance(&mut self, probability: f64) -> bool {
        self.random::<f64>() < probability
    }

    fn below(&mut self, bound: usize) -> usize {
        self.random_range(0..bound)
    }

    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }

    fn sign(&mut self) -> f64 {
        self.pick(&[-1.0, 1.0])
    }

    /// A bell-shaped value in (−2, 2).
    fn bell(&mut self) -> f64 {
        2.0 * (self.random::<f64>() - self.random::<f64>())
    }

    /// A power of ten, with an exponent uniform between the two.
    fn decades(&mut self, low: f64, high: f64) -> f64 {
        10_f64.powf(self.random_range(low..=high))
    }

    /// A number of either sign, with a random significand and a binary exponent in the range.
    fn signed(&mut self, exponents: RangeInclusive<i32>) -> f64 {
        let significand = self.sign() * self.random_range(1.0..2.0);
        significand * f64::from(self.random_range(exponents)).exp2()
    }

    /// A factor that is mostly moderate, and now and then as extreme as `f64` allows.
    fn factor(&mut self) -> f64 {
        let reach = self.pick(&[0.5, 1.0, 1.0, 2.0, 3.0, 6.0, 12.0, 30.0, 100.0, 300.0]);
        self.decades(-reach, reach)
    }
}

impl Dice for Random {}

/// `raw` itself if it is within the bounds, or else its reflection in the end that it passes, or else that end.
/// It stays one place short of an open end.
pub(crate) fn scalar(Bounds { low, high }: &Bounds, raw: f64) -> f64 {
    let limit = |end: &Option<End>, unbounded: f64, inwards: fn(f64) -> f64| {
        end.as_ref().map_or((unbounded, unbounded), |End { value, is_closed }| {
            (value.nearest(), if *is_closed { value.nearest() } else { inwards(value.nearest()) })
        })
    };
    let ((low, least), (high, most)) =
        (limit(low, f64::MIN, f64::next_up), limit(high, f64::MAX, f64::next_down));
    let raised = if raw < low { low + (low - raw) } else { raw };
    if raised > high { high - (raised - high) } else { raised }.max(least).min(most)
}

/// Finite floats themselves if they are a point of the domain, or else a point like them, up to rounding.
pub(crate) fn point(domain: &Domain, mut raw: Vec<f64>) -> Vec<f64> {
    let mut rescale_beyond = |radius: f64, norm: fn(&[f64]) -> f64| {
        let (largest, own) = scale_and_length(&raw, norm);
        if largest * own > radius {
            raw.iter_mut().for_each(|entry| *entry = *entry / largest / own * radius);
        }
    };
    match domain {
        Domain::Free => {}
        Domain::Ball(radius) => rescale_beyond(radius.nearest(), |v| vector::squared_length(v).sqrt()),
        Domain::L1Ball(radius) => rescale_beyond(radius.nearest(), vector::absolute_sum),
        Domain::Orthant => raw.iter_mut().for_each(|entry| *entry = entry.abs()),
        Domain::Box(..) | Domain::Product(_) => return domain.project(raw),
        Domain::Simplices(_) => {
            let length = domain.row_length(raw.len());
            for row in raw.chunks_mut(length) {
                if row.iter().all(|&entry| entry == 0.0) {
                    row[0] = 1.0;
                }
                let (largest, total) = scale_and_length(row, vector::absolute_sum);
                row.iter_mut().for_each(|entry| *entry = entry.abs() / largest / total);
            }
        }
    }
    raw
}

/// The largest magnitude, and the norm in units of it, which cannot overflow.
fn scale_and_length(v: &[f64], norm: fn(&[f64]) -> f64) -> (f64, f64) {
    let largest = vector::largest_magnitude(v);
    (largest, norm(&Vec::from_iter(v.iter().map(|entry| entry / largest))))
}
