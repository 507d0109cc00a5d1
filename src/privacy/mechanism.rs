//! The Gaussian mechanism on a sum of clipped vectors, carried out in integers.
//!
//! Vectors are measured in units of σ/2ᵖ. Each record is truncated to an integer vector whose length is checked,
//! exactly, to be at most C, so replacing a record moves the exact sum by at most 2C. Adding round(2ᵖ·Z) to an
//! integer is the same as rounding the continuous mechanism's output, which costs no privacy. No floating-point
//! error can therefore enter the sensitivity or the noise.

use rand::Rng;
use rayon::prelude::*;

use super::gaussian;
use crate::data::{Matrix, Row};
use crate::number::{Elementary, Enclosure, Interval64, Real};

/// C is at most 2^30, so that a square fits 64 bits, and so does a sum over 2^32 records.
const CLIP_BITS: u32 = 30;

pub(super) struct Mechanism<'a> {
    rows: &'a Matrix,
    /// The ℓ₂ length of each row.
    lengths: Vec<f64>,
    /// p.
    places: u32,
    /// C.
    clip: u64,
    /// σ/2ᵖ.
    unit: f64,
}

impl<'a> Mechanism<'a> {
    /// For `releases` sums that together are as private as one release of sensitivity 1 with noise `sigma`:
    /// Gaussian mechanisms compose exactly, to the sensitivity 2C√releases.
    pub(super) fn new(rows: &'a Matrix, clip: f64, sigma: f64, releases: u64) -> Self {
        let noise_per_clip =
            (Interval64::from_f64((releases as f64).next_up()).sqrt() * sigma * 2.0).bounds().1;
        let places =
            ((noise_per_clip.log2().floor() + f64::from(CLIP_BITS)) as u32).min(gaussian::MAX_PLACES);
        let noise = (1_u64 << places) as f64;
        Self {
            rows,
            lengths: rows
                .iter()
                .map(|row| row.values().iter().fold(0.0, |length, a| a.hypot(length)))
                .collect(),
            places,
            clip: ((Interval64::from_f64(noise) / noise_per_clip).bounds().0 as u64).min(1 << CLIP_BITS),
            unit: clip * noise_per_clip / noise,
        }
    }

    /// The standard deviation of the noise in each coordinate of the mean.
    pub(super) fn deviation(&self) -> f64 {
        self.unit * (1_u64 << self.places) as f64 / self.rows.rows() as f64
    }

    /// Overwrites `mean` with the noisy mean of the clipped vectors `slope(i, row)`·row.
    pub(super) fn release(
        &self,
        slope: impl Fn(usize, Row) -> f64 + Sync,
        rng: &mut impl Rng,
        mean: &mut [f64],
    ) {
        let records = self.rows.rows() as f64;
        for (mean, sum) in mean.iter_mut().zip(self.clipped_sum(slope)) {
            *mean = (i128::from(sum) + gaussian::sample(rng, self.places)) as f64 * (self.unit / records);
        }
    }

    /// Integer sums do not depend on their order, and so not on the number of threads.
    fn clipped_sum(&self, slope: impl Fn(usize, Row) -> f64 + Sync) -> Vec<i64> {
        let (records, columns) = (self.rows.rows(), self.rows.columns());
        let least_records = (16 * columns).max(1 << 15) / (self.rows.values().len() / records + 1);
        let add_record = |(mut sum, mut entries): (Vec<i64>, Vec<i32>), index| {
            let row = self.rows.row(index);
            self.truncate(row.values(), self.lengths[index], slope(index, row), &mut entries);
            for ((column, _), &entry) in row.entries().zip(&entries) {
                sum[column] += i64::from(entry);
            }
            (sum, entries)
        };
        (0..records)
            .into_par_iter()
            .with_min_len(least_records.max(1))
            .fold(|| (vec![0; columns], Vec::new()), add_record)
            .map(|(sum, _)| sum)
            .reduce_with(|a, b| a.iter().zip(b).map(|(a, b)| a + b).collect())
            .unwrap_or_default()
    }

    /// `slope`·`values` in units, clipped and truncated; empty if overflow left it too long.
    fn truncate(&self, values: &[f64], length: f64, slope: f64, entries: &mut Vec<i32>) {
        // A little inside C, so that the rounding of `length` does not fail the check below.
        let most = self.clip as f64 * (1.0 - 1e-9) / length;
        let factor = (slope.abs() / self.unit).min(most).copysign(slope);
        entries.clear();
        entries.extend(values.iter().map(|value| (value * factor) as i32));
        let squared_length: u128 =
            entries.iter().map(|&entry| u128::from(i64::from(entry).pow(2) as u64)).sum();
        if squared_length > u128::from(self.clip).pow(2) {
            entries.clear();
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand::rngs::StdRng;
    use rug::Rational;

    use super::*;

    #[test]
    fn the_noise_covers_the_sensitivity_exactly_and_barely() {
        let rows = Matrix::dense(1, vec![1.0]).unwrap();
        for sigma in [7e-4, 0.29, 1.0, 3.7, 1e9, 4e17, 1e200] {
            for releases in [1, 2, 1000, 1 << 40] {
                let Mechanism { places, clip, .. } = Mechanism::new(&rows, 1.0, sigma, releases);
                let needed =
                    |clip: u64| (Rational::from_f64(sigma).unwrap() * 2_u8 * clip).square() * releases;
                assert!(needed(clip) <= 1_u128 << (2 * places), "{sigma} {releases}");
                assert!(needed(clip + 2) > 1_u128 << (2 * places), "{sigma} {releases}");
            }
        }
    }

    #[test]
    fn no_record_exceeds_the_clip_whatever_it_holds() {
        let entries = [0.0, 5e-324, 1e-200, 0.3, -1.0, 1e154, -f64::MAX];
        for (a, b) in entries.iter().flat_map(|&a| entries.map(|b| (a, b))) {
            let rows = Matrix::dense(3, vec![a, b, b]).unwrap();
            let mechanism = Mechanism::new(&rows, 0.5, 2.0, 9);
            for slope in [0.0, 1e-300, -1.0, 1e300, f64::INFINITY, f64::NAN] {
                let square: i128 =
                    mechanism.clipped_sum(|_, _| slope).iter().map(|&q| i128::from(q).pow(2)).sum();
                assert!(square <= i128::from(mechanism.clip).pow(2), "{a} {b} {slope}");
            }
        }
    }

    #[test]
    fn a_release_is_the_clipped_mean_plus_noise_of_the_stated_size() {
        // The first row is clipped from length 5 to 1; the second is short enough.
        let rows = Matrix::dense(2, vec![3.0, 4.0, 0.5, 0.0]).unwrap();
        let (mechanism, mut rng) = (Mechanism::new(&rows, 1.0, 0.05, 4), StdRng::seed_from_u64(1));
        assert!((mechanism.deviation() - 0.1).abs() < 1e-12);
        let (mut release, mut sums, mut squares) = ([0.0; 2], [0.0; 2], 0.0);
        for _ in 0..10_000 {
            mechanism.release(|_, _| -1.0, &mut rng, &mut release);
            sums = [sums[0] + release[0] + 0.55, sums[1] + release[1] + 0.4];
            squares += (release[0] + 0.55).powi(2);
        }
        assert!(sums.iter().all(|sum| (sum / 1e4).abs() < 0.005), "{sums:?}");
        assert!(((squares / 1e4).sqrt() - 0.1).abs() < 0.004, "{squares}");
    }
}
