//! Long sums of products, enclosed in floating point.
//!
//! A pass over the data multiplies enclosures by `f64`s and adds them up, and does little else. On MPFR
//! intervals each entry would cost two allocations and four roundings; on a [`Ball`] it costs a few flops.

use crate::data::Row;
use crate::number::Enclosure;
use crate::simd::Wide;

/// What holds a number of type `R` during a pass.
pub(super) trait Accumulator<R>: Clone + Send + Sync {
    fn enclose(value: &R) -> Self;

    /// `value`, at the precision of `zero`.
    fn exactly(value: f64, zero: &R) -> Self;

    /// Adds `factor`·`other`.
    fn add_product(&mut self, factor: f64, other: &Self);

    /// A finished sum, fit to be the `other` of a further product.
    fn closed(self) -> Self {
        self
    }

    /// The sum so far, added to `zero`, which carries the precision.
    fn total(&self, zero: &R) -> R;
}

/// The textbook way, for precisions that no [`Ball`] reaches.
impl<R: Enclosure> Accumulator<R> for R {
    fn enclose(value: &R) -> Self {
        value.clone()
    }

    fn exactly(value: f64, zero: &R) -> Self {
        zero.clone() + value
    }

    fn add_product(&mut self, factor: f64, other: &Self) {
        *self = other.clone() * factor + &*self;
    }

    fn total(&self, zero: &R) -> R {
        self.clone() + zero
    }
}

/// All within `radius` of the exact sum of `K` limbs, each about 53 bits below the one before.
///
/// Every rounding error is itself computed exactly and added to the next limb. Only the last limb loses any,
/// at most u = 2⁻⁵³ of each result, and the radius counts that. An overflow leaves a limb that is not finite.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ball<const K: usize> {
    limbs: [f64; K],
    radius: f64,
}

const UNIT: f64 = f64::EPSILON / 2.0;

impl<const K: usize> Ball<K> {
    pub const ZERO: Self = Self::point(0.0);

    #[inline(always)]
    pub const fn point(value: f64) -> Self {
        let mut limbs = [0.0; K];
        limbs[0] = value;
        Self { limbs, radius: 0.0 }
    }

    /// All within `radius` of `centre`.
    #[inline(always)]
    pub fn around(centre: Wide<f64>, radius: f64) -> Self {
        let mut ball = Self { radius, ..Self::point(centre.hi) };
        match ball.limbs.get_mut(1) {
            Some(limb) => *limb = centre.lo,
            None => ball.radius += centre.lo.abs(),
        }
        ball.inflated()
    }

    /// The ball as a normalised double-double and a radius.
    #[inline(always)]
    pub fn centre_and_radius(self) -> (Wide<f64>, f64) {
        const { assert!(K <= 2) };
        (Wide::sum(self.limbs[0], self.limbs.get(1).copied().unwrap_or_default()), self.radius)
    }

    /// Allows for the roundings of the radius itself, of which there are under 2⁴⁰, and for all underflow.
    #[inline(always)]
    pub fn inflated(self) -> Self {
        Self { radius: self.radius * (1.0 + 1.0 / 1024.0) + f64::MIN_POSITIVE, ..self }
    }

    /// Adds `factor`·`other`.
    #[inline(always)]
    pub fn add_multiple(&mut self, factor: f64, other: &Self) {
        let last = factor * other.limbs[K - 1];
        let mut rounded = last.abs() + self.add(K - 1, last);
        for level in 0..K - 1 {
            let product = Wide::product(factor, other.limbs[level]);
            rounded += self.add(level, product.hi) + self.add(level + 1, product.lo);
        }
        self.radius += factor.abs() * other.radius + UNIT * rounded;
    }

    /// Adds a·b, whose rounding error is known exactly.
    #[inline(always)]
    pub fn add_exact_product(&mut self, a: f64, b: f64) {
        let product = Wide::product(a, b);
        self.radius += UNIT * (self.add(0, product.hi) + self.add(1, product.lo));
    }

    /// Adds `factor`·`other`, where both are balls.
    #[inline(always)]
    pub fn add_ball_product<const L: usize>(&mut self, factor: &Ball<L>, other: &Self) {
        factor.limbs.iter().for_each(|&limb| self.add_multiple(limb, other));
        self.radius += factor.radius * other.limbs.iter().fold(other.radius, |size, limb| size + limb.abs());
    }

    /// The product, ready for a further one.
    #[inline(always)]
    pub fn times(&self, other: &Self) -> Self {
        let mut product = Self::ZERO;
        product.add_ball_product(self, other);
        product.inflated()
    }

    /// This plus ⟨`row`, `x`⟩, ready for a further product.
    #[inline(always)]
    pub fn plus_dot(mut self, row: Row, x: &[Self]) -> Self {
        match row {
            Row::Dense(values) => values.iter().zip(x).for_each(|(&entry, x)| self.add_multiple(entry, x)),
            Row::Sparse { .. } => {
                row.entries().for_each(|(column, entry)| self.add_multiple(entry, &x[column]))
            }
        }
        self.inflated()
    }

    /// Adds this multiple of `row` to `sums`.
    #[inline(always)]
    pub fn add_along(&self, row: Row, sums: &mut [Self]) {
        match row {
            Row::Dense(values) => {
                values.iter().zip(sums).for_each(|(&entry, sum)| sum.add_multiple(entry, self))
            }
            Row::Sparse { .. } => {
                row.entries().for_each(|(column, entry)| sums[column].add_multiple(entry, self))
            }
        }
    }

    /// Adds `term` from limb `level` down, and returns the magnitude of the one result that was rounded.
    #[inline(always)]
    fn add(&mut self, level: usize, mut term: f64) -> f64 {
        for limb in &mut self.limbs[level..K - 1] {
            Wide { hi: *limb, lo: term } = Wide::sum(*limb, term);
        }
        self.limbs[K - 1] += term;
        self.limbs[K - 1].abs()
    }
}

impl<R: Enclosure, const K: usize> Accumulator<R> for Ball<K> {
    fn enclose(value: &R) -> Self {
        let mut rest = value.clone();
        let limbs = [(); K].map(|()| {
            let limb = rest.to_f64();
            rest = rest.clone() - limb;
            limb
        });
        Self { limbs, radius: rest.abs().bounds().1 }
    }

    #[inline(always)]
    fn exactly(value: f64, _zero: &R) -> Self {
        Self::point(value)
    }

    #[inline(always)]
    fn add_product(&mut self, factor: f64, other: &Self) {
        self.add_multiple(factor, other);
    }

    #[inline(always)]
    fn closed(self) -> Self {
        self.inflated()
    }

    fn total(&self, zero: &R) -> R {
        let centre = self.limbs.iter().rev().fold(zero.clone(), |sum, &limb| sum + limb);
        centre.widen(&R::from_f64(self.inflated().radius))
    }
}
