//! Passes that are enclosed in floating point alone: sums on a [`Ball`], and losses in double-double on lanes.
//!
//! A loss is evaluated at the centre of its score, and its next derivative there says how far the score's radius
//! moves it. That needs a narrow score; a wide one leaves the result unknown, and intervals must take over.

use std::ops::Range;

use super::ball::{Accumulator, Ball};
use super::{Loss, Records};
use crate::number::{Enclosure, Interval64, Real};
use crate::simd::{Lanes, Level, Simd, Wide, blocks, dispatch, two_to};

/// The rows whose losses are computed together.
const GROUP: usize = 32;

/// The widest radius of a score, or for −ln z its greatest share of z.
const NARROW: f64 = two_to(-10);

/// No bound on a derivative grows by more over a [`NARROW`] score.
const DRIFT: f64 = 1.01;

/// Sixty times the error of `exp` and `ln` in double-double, which covers the few operations around them.
const ROUNDING: f64 = two_to(-78);

/// Which derivative of the mean loss a pass encloses.
#[derive(Clone, Copy)]
pub(super) enum Derivative<V> {
    /// The value, as a vector of one entry.
    Value,
    Gradient,
    /// The Hessian times this vector.
    Hessian(V),
}

impl Records<'_> {
    /// The `derivative` over the box `x`, with sums of `K` ≤ 2 limbs; `None` if `x` is too wide or too large.
    pub(super) fn enclose_floating<R: Enclosure, const K: usize>(
        self,
        derivative: Derivative<&[R]>,
        x: &[R],
        zero: &R,
    ) -> Option<Vec<R>> {
        let balls = |v: &[R]| -> Vec<Ball<K>> { v.iter().map(Ball::enclose).collect() };
        let direction;
        let derivative = match derivative {
            Derivative::Value => Derivative::Value,
            Derivative::Gradient => Derivative::Gradient,
            Derivative::Hessian(h) => {
                direction = balls(h);
                Derivative::Hessian(&direction[..])
            }
        };
        let x = balls(x);
        let part = |rows| dispatch!(Level::best(), simd => self.floating_sums(simd, derivative, rows, &x));
        Some(self.mean_of_parts(&part, zero)).filter(|mean| mean.iter().all(R::is_known))
    }

    /// ∇²F(ξ)·`direction` for every ξ in `region`.
    pub(super) fn enclose_curvature(
        self,
        region: &[Interval64],
        direction: &[Interval64],
    ) -> Option<Vec<Interval64>> {
        self.enclose_floating::<_, 1>(Derivative::Hessian(direction), region, &Interval64::zero())
    }

    #[inline(always)]
    fn floating_sums<S: Simd, const K: usize>(
        self,
        simd: S,
        derivative: Derivative<&[Ball<K>]>,
        rows: Range<usize>,
        x: &[Ball<K>],
    ) -> Vec<Ball<K>> {
        let mut sums = vec![Ball::ZERO; if matches!(derivative, Derivative::Value) { 1 } else { x.len() }];
        for first in rows.clone().step_by(GROUP) {
            let group = first..rows.end.min(first + GROUP);
            // First the scores, and then the losses in their place.
            let [mut high, mut low, mut radii, mut targets] = [[1.0; GROUP]; 4];
            for (i, row) in group.clone().enumerate() {
                // A residual cancels, which the ball keeps track of.
                let offset = if self.loss == Loss::Square { -self.target(row) } else { 0.0 };
                let score = Ball::point(offset).plus_dot(self.matrix.row(row), x);
                (Wide { hi: high[i], lo: low[i] }, radii[i]) = score.centre_and_radius();
                targets[i] = self.target(row);
            }
            for at in blocks(simd, GROUP) {
                let score = Wide { hi: at.load(&high, 0.0), lo: at.load(&low, 0.0) };
                let (centre, radius) =
                    self.loss.enclose(derivative, score, at.load(&radii, 0.0), at.load(&targets, 0.0));
                at.store(&mut high, centre.hi);
                at.store(&mut low, centre.lo);
                at.store(&mut radii, radius);
            }
            let mut total = Ball::ZERO;
            for (i, row) in group.enumerate() {
                let (loss, row) =
                    (Ball::around(Wide { hi: high[i], lo: low[i] }, radii[i]), self.matrix.row(row));
                match derivative {
                    Derivative::Value => total.add_multiple(1.0, &loss),
                    Derivative::Gradient => loss.add_along(row, &mut sums),
                    Derivative::Hessian(h) => {
                        Ball::ZERO.plus_dot(row, h).times(&loss).add_along(row, &mut sums)
                    }
                }
            }
            if matches!(derivative, Derivative::Value) {
                sums[0].add_multiple(1.0, &total.inflated());
            }
        }
        sums
    }
}

impl Loss {
    /// The centre and the radius of a derivative, for scores within `radius` of `z`. For the square, `z` is the residual.
    #[inline(always)]
    fn enclose<S: Simd, V>(
        self,
        derivative: Derivative<V>,
        z: Wide<Lanes<S>>,
        radius: Lanes<S>,
        y: Lanes<S>,
    ) -> (Wide<Lanes<S>>, Lanes<S>) {
        let [zero, one] = [Lanes::splat(y.simd(), 0.0), Lanes::splat(y.simd(), 1.0)];
        // With the size of the next derivative, and that of any term whose rounding is not relative to the result.
        let ((centre, steepness, size), is_narrow) = match self {
            Self::Square => {
                let terms = match derivative {
                    Derivative::Value => (z * z * (one * 0.5), z.hi.abs() + radius, zero),
                    Derivative::Gradient => (z, one, zero),
                    Derivative::Hessian(_) => (Wide::new(one), zero, zero),
                };
                (terms, z.hi.is_finite() & radius.is_finite())
            }
            Self::NegativeLog => {
                let inverse = z.recip();
                let square = inverse.hi * inverse.hi;
                let terms = match derivative {
                    Derivative::Value => (-z.ln(), inverse.hi, one),
                    Derivative::Gradient => (-inverse, square, zero),
                    Derivative::Hessian(_) => (inverse * inverse, square * inverse.hi * 2.0, zero),
                };
                (terms, z.hi.gt(two_to(-300)) & z.hi.lt(two_to(300)) & radius.le(z.hi * NARROW))
            }
            // In the margin m, let p = 1/(1 + eᵐ) and c = p(1 − p). Then p′ = −c, |c′| ≤ c and |c″| ≤ c, and neither
            // p nor c grows by more than a factor eᵗ over a distance t.
            Self::Logistic | Self::Sigmoid => {
                let margin = Wide { hi: z.hi * y, lo: z.lo * y };
                let is_right = margin.hi.gt(0.0);
                let e = Wide::select(is_right, -margin, margin).exp();
                let share = (e + one).recip();
                let (p, c) = (Wide::select(is_right, e * share, share), e * share * share);
                let terms = match (self == Self::Logistic, derivative) {
                    (true, Derivative::Value) => {
                        let excess = Wide::select(is_right, Wide::new(zero), -margin);
                        ((e + one).ln() + excess, p.hi, one)
                    }
                    (true, Derivative::Gradient) => (p * -y, c.hi, zero),
                    (true, Derivative::Hessian(_)) => (c, c.hi, zero),
                    (false, Derivative::Value) => (p, c.hi, zero),
                    (false, Derivative::Gradient) => (c * -y, c.hi, zero),
                    (false, Derivative::Hessian(_)) => (c * (-(p + p) + one).normalised(), c.hi, c.hi),
                };
                (terms, z.hi.is_finite() & radius.le(NARROW))
            }
        };
        let centre = centre.normalised();
        let error = radius * steepness * DRIFT + (centre.hi.abs() + size) * ROUNDING + f64::MIN_POSITIVE;
        (centre, is_narrow.select(error, f64::NAN))
    }
}

#[cfg(all(test, feature = "exact"))]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::data::Matrix;
    use crate::number::{MpfrInterval, vector};
    use crate::problem::Random;

    const LOSSES: [Loss; 4] = [Loss::NegativeLog, Loss::Square, Loss::Logistic, Loss::Sigmoid];

    fn precise(value: f64) -> MpfrInterval {
        MpfrInterval::from_f64(value).with_precision(1600)
    }

    /// One record, so that no error hides behind another's radius.
    #[test]
    fn each_derivative_contains_its_value_at_both_ends_of_a_score() {
        let (mut random, matrix) = (Random::seed_from_u64(1), Matrix::dense(1, vec![1.0]).unwrap());
        for (case, loss) in (0..1200).flat_map(|case| LOSSES.map(|loss| (case, loss))) {
            let [y, sign] = [0; 2].map(|_| if random.random() { 1.0 } else { -1.0 });
            let size = 10_f64.powf(random.random_range(if case % 2 == 0 { -12.0..3.0 } else { -1.0..1.7 }));
            let centre = precise(if loss == Loss::NegativeLog { size } else { size * sign }) / 3.0;
            let radius = precise([0.0, 1e-15, 3e-4][case % 3] * size.min(1.0));
            let (records, x) = (Records { loss, matrix: &matrix, targets: &[y] }, [centre.widen(&radius)]);
            let [value, slope, curvature] =
                [Derivative::Value, Derivative::Gradient, Derivative::Hessian(&[precise(1.0)][..])].map(
                    |derivative| {
                        records.enclose_floating::<_, 2>(derivative, &x, &precise(0.0)).unwrap().remove(0)
                    },
                );
            for z in [x[0].lower(), x[0].upper()] {
                let (step, at_z) = (precise(two_to(-200)), loss.slope(z.clone(), y));
                let secant = (loss.slope(z.clone() + &step, y) - &at_z) / &step;
                for (enclosure, exact) in [(&value, loss.value(z, y)), (&slope, at_z), (&curvature, secant)] {
                    let is_inside =
                        enclosure.lower().is_at_most(&exact) && exact.is_at_most(&enclosure.upper());
                    assert!(is_inside, "{loss:?} at {centre:?}");
                    assert!(
                        case % 3 > 0 || enclosure.width().to_f64() < 1e-22 * exact.abs().to_f64().max(1.0)
                    );
                }
            }
        }
    }

    #[test]
    fn a_wide_score_is_declined() {
        let matrix = Matrix::dense(1, vec![1.0]).unwrap();
        let x = vector::from_f64::<Interval64>(&[1.0]).remove(0).widen(&Interval64::from_f64(0.01));
        let is_enclosed = LOSSES.map(|loss| {
            Records { loss, matrix: &matrix, targets: &[1.0] }.enclose_curvature(&[x], &[x]).is_some()
        });
        assert_eq!(is_enclosed, [false, true, false, false]);
    }
}
