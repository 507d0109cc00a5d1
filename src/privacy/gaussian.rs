//! Exact samples of the continuous normal distribution, rounded to a grid, from random bits alone.
//!
//! The method is Algorithm N of C. Karney, "Sampling exactly from the normal distribution" (2016). It uses no
//! floating point, so the low bits and the tails of a sample carry no artefact.

use rand::distr::{Distribution, Uniform};
use rand::{Rng, RngExt};

/// The most binary places that [`sample`] keeps.
pub(super) const MAX_PLACES: u32 = 63;

/// 2^`places`·Z rounded to the nearest integer, for a standard normal Z.
pub(super) fn sample(rng: &mut impl Rng, places: u32) -> i128 {
    let (whole, fraction) = magnitude(rng);
    // The first dropped bit decides the rounding: the endless rest is almost surely not all zero.
    let halves = (i128::from(whole) << 64 | i128::from(fraction.first)) >> (MAX_PLACES - places);
    let rounded = (halves + 1) >> 1;
    if rng.random() { rounded } else { -rounded }
}

/// |Z| as k + x, by rejection: k with weight exp(−k²/2), then a uniform x with weight exp(−x(2k + x)/2).
fn magnitude(rng: &mut impl Rng) -> (u32, Deviate) {
    loop {
        let mut k: u32 = 0;
        while with_probability_exp_minus_half(rng) {
            k += 1;
        }
        if !(0..u64::from(k) * u64::from(k.saturating_sub(1))).all(|_| with_probability_exp_minus_half(rng)) {
            continue;
        }
        let mut x = Deviate::new(rng);
        if (0..=k).all(|_| with_probability_exp_share(rng, k, &mut x)) {
            return (k, x);
        }
    }
}

fn with_probability_exp_minus_half<G: Rng>(rng: &mut G) -> bool {
    let first = Deviate::new(rng);
    first.first >> 63 == 1 || !run_is_even(rng, first, |_| true)
}

/// True with probability exp(−x(2k + x)/(2k + 2)).
fn with_probability_exp_share<G: Rng>(rng: &mut G, k: u32, x: &mut Deviate) -> bool {
    let mut first = Deviate::new(rng);
    if !first.is_below(x, rng) {
        return true;
    }
    // `Uniform` is exactly uniform, which `random_range` is not.
    let slots = Uniform::new_inclusive(0, 2 * k + 1).expect("the range is not empty");
    let mut survives = |rng: &mut G| match slots.sample(rng) {
        0 => false,
        1 => Deviate::new(rng).is_below(x, rng),
        _ => true,
    };
    !survives(rng) || !run_is_even(rng, first, survives)
}

/// Von Neumann's test: draws deviates while each is below the last and `survives`, and tells whether their
/// number is even. If each survives with probability p, that has probability exp(−p·`last`).
fn run_is_even<G: Rng>(rng: &mut G, mut last: Deviate, mut survives: impl FnMut(&mut G) -> bool) -> bool {
    let mut is_even = true;
    loop {
        let mut next = Deviate::new(rng);
        if !next.is_below(&mut last, rng) || !survives(rng) {
            return is_even;
        }
        (last, is_even) = (next, !is_even);
    }
}

/// A uniform real in (0, 1), of which only the words that a comparison has needed are drawn.
struct Deviate {
    first: u64,
    rest: Vec<u64>,
}

impl Deviate {
    fn new(rng: &mut impl Rng) -> Self {
        Self { first: rng.next_u64(), rest: Vec::new() }
    }

    fn is_below(&mut self, other: &mut Self, rng: &mut impl Rng) -> bool {
        let (mut own, mut theirs, mut index) = (self.first, other.first, 0);
        while own == theirs {
            (own, theirs, index) = (self.later_word(index, rng), other.later_word(index, rng), index + 1);
        }
        own < theirs
    }

    fn later_word(&mut self, index: usize, rng: &mut impl Rng) -> u64 {
        if index == self.rest.len() {
            self.rest.push(rng.next_u64());
        }
        self.rest[index]
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand::rngs::StdRng;
    use rug::Float;

    use super::*;

    /// By Hoeffding's bound in its relative-entropy form, a right sampler fails a cell with probability
    /// below 2e-12.
    #[test]
    fn every_cell_of_a_coarse_grid_has_its_normal_probability() {
        const SAMPLES: f64 = 2e6;
        let mut rng = StdRng::seed_from_u64(1);
        let mut counts = [0.0_f64; 33];
        for _ in 0..SAMPLES as u32 {
            counts[(sample(&mut rng, 2).clamp(-16, 16) + 16) as usize] += 1.0;
        }
        let above = |edge: f64| Float::with_val(53, edge / 4.0 / 2_f64.sqrt()).erfc().to_f64() / 2.0;
        for (cell, count) in (-16..=16).zip(counts) {
            let distance = f64::from(i32::abs(cell));
            let p = above(distance - 0.5) - if distance < 16.0 { above(distance + 0.5) } else { 0.0 };
            let seen = count / SAMPLES;
            let surprise =
                SAMPLES * (seen * (seen / p).ln() + (1.0 - seen) * ((1.0 - seen) / (1.0 - p)).ln());
            assert!(surprise < 28.0, "cell {cell}: saw {seen}, expected {p}");
        }
    }

    #[test]
    fn the_finest_grid_has_unit_variance_and_random_low_bits() {
        let mut rng = StdRng::seed_from_u64(2);
        let samples: Vec<i128> = (0..100_000).map(|_| sample(&mut rng, MAX_PLACES)).collect();
        let variance = samples.iter().map(|&z| (z as f64 / 2_f64.powi(63)).powi(2)).sum::<f64>() / 1e5;
        let odd = samples.iter().filter(|&&z| z & 1 == 1).count();
        assert!((variance - 1.0).abs() < 0.03 && odd.abs_diff(50_000) < 1000, "{variance} {odd}");
    }

    #[test]
    fn deviates_that_tie_on_their_first_word_are_ordered_consistently() {
        let mut rng = StdRng::seed_from_u64(3);
        for _ in 0..20 {
            let [mut a, mut b] = [0; 2].map(|first| Deviate { first, rest: Vec::new() });
            assert_ne!(a.is_below(&mut b, &mut rng), b.is_below(&mut a, &mut rng));
        }
    }
}
