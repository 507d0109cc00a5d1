//! Points of a domain: drawn at random, and moved exactly into it.

use rand::{RngExt, SeedableRng};

use super::MAX_BITS;
use crate::geometry::{Domain, Kernels, Setting};
use crate::number::{Enclosure, Exact, Interval64, Real, vector};
use crate::problem::Random;

/// The point of the domain that `x` stands for, with `bits` for all that is computed from it.
pub(super) fn settled<R: Enclosure>(setting: &Setting, x: &[f64], bits: u32) -> Vec<R> {
    setting.domain().settle(&vector::with_precision(x, bits))
}

/// Whether `x` and `y` stand for the same point of the domain.
pub(super) fn coincide(setting: &Setting, x: &[f64], y: &[f64]) -> bool {
    fn gaps<R: Enclosure>(setting: &Setting, x: &[f64], y: &[f64]) -> Vec<R> {
        vector::difference(&settled(setting, x, MAX_BITS), &settled(setting, y, MAX_BITS))
    }
    let is_apart = || gaps::<Interval64>(setting, x, y).iter().any(|gap| gap.abs().is_positive());
    x == y || (!is_apart() && gaps::<Exact>(setting, x, y).iter().all(Real::is_zero))
}

/// Two points of the domain, the same for a seed and an index. They range over six orders of magnitude, from
/// the middle of a simplex to near its vertices, and from close together to unrelated.
pub(super) fn pair(setting: &Setting, dim: usize, seed: u64, index: u64) -> [Vec<f64>; 2] {
    let mut random = Random::seed_from_u64(seed.rotate_left(32) ^ index);
    let blocks = setting.blocks(dim).map(|(at, block)| pair_in_block(block, at.len(), &mut random));
    let (first, second): (Vec<_>, Vec<_>) = blocks.map(<(_, _)>::from).unzip();
    [first.concat(), second.concat()]
}

fn pair_in_block(setting: &Setting, dim: usize, random: &mut Random) -> [Vec<f64>; 2] {
    let domain = setting.domain();
    let is_positive = setting.geometry().needs_positive_points() || matches!(domain, Domain::Simplices(_));
    let scale = 10_f64.powf(random.random_range(if is_positive { -1.0..1.5 } else { -3.0..3.0 }));
    let distance = scale * 10_f64.powf(random.random_range(-2.0..0.5));
    let first: Vec<f64> = (0..dim).map(|_| scale * random.random_range(-1.0..1.0)).collect();
    let second = first.iter().map(|entry| entry + distance * random.random_range(-1.0..1.0)).collect();
    [first, second].map(|raw| {
        let weight = |entry: f64| entry.exp().max(Kernels::WEIGHT_FLOOR);
        if is_positive {
            domain.settle(&raw.into_iter().map(weight).collect::<Vec<_>>())
        } else {
            domain.project(raw)
        }
    })
}
