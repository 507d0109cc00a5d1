//! The scalar part of the kernels: ω as a function of the squared length, in double-double.

use crate::simd::{BINOMIAL_RANGE, Simd, Wide, binomial_tail, two_to};

/// A squared length below this may have underflowed. For q ≥ ¼ its growth is below 2⁻⁶², and is ignored.
const TINY: f64 = two_to(-500);

/// The exponent q.
#[derive(Clone, Copy)]
pub(super) struct Radial(pub(super) f64);

/// A squared length u = ‖x‖² with its growth G(u) = u^(q/2), so that ∇ω(x) = (1 + G)x.
#[derive(Clone, Copy)]
pub(super) struct Shell {
    pub(super) square: Wide<f64>,
    pub(super) growth: Wide<f64>,
}

impl Shell {
    /// 1 + G.
    #[inline(always)]
    pub(super) fn factor(self) -> Wide<f64> {
        self.growth + 1.0
    }
}

impl Radial {
    /// `None` if the growth is above 2⁴⁰⁰, or depends on a square that may have underflowed. `is_origin` tells
    /// whether the vector is zero, and is asked only in that doubt.
    #[inline(always)]
    pub(super) fn shell<S: Simd>(
        self,
        simd: S,
        square: Wide<f64>,
        is_origin: impl Fn() -> bool,
    ) -> Option<Shell> {
        let growth = match self.0 {
            2.0 => square,
            0.0 => Wide::new(1.0),
            1.0 if square.hi >= TINY => square.sqrt(),
            4.0 => square * square,
            _ if square.hi >= TINY => square.pow(simd, Wide::new(self.0 / 2.0)),
            q if q >= 0.25 || is_origin() => Wide::new(0.0),
            _ => return None,
        };
        (growth.hi <= two_to(400) && square.value().is_finite()).then_some(Shell { square, growth })
    }

    /// The shell of the point whose ∇ω has the squared length `dual`.
    ///
    /// Its factor β solves β = 1 + G(`dual`/β²). One Newton step in double-double doubles the digits of a plain
    /// estimate, and moves the square and the growth to first order.
    #[inline(always)]
    pub(super) fn inverse<S: Simd>(self, simd: S, dual: Wide<f64>, is_origin: bool) -> Option<Shell> {
        let estimate = self.plain_factor(dual.hi);
        let near = self.shell(simd, dual * Wide::product(estimate, estimate).recip(), || is_origin)?;
        let change = (near.factor() + -estimate).value() / self.0.mul_add(near.growth.hi, estimate);
        Some(Shell {
            square: near.square + -2.0 * change * near.square.hi,
            growth: near.growth + -self.0 * change * near.growth.hi,
        })
    }

    /// The β of [`inverse`](Self::inverse), within 2⁻⁴⁴/max(q, 1) or a few u.
    #[inline(always)]
    fn plain_factor(self, dual: f64) -> f64 {
        let q = self.0;
        if q == 2.0 {
            // β³ − β² = `dual`. A third of the exponent gives ∛ within 4 %, and ⅓ + ∛(`dual` + 8/27) is
            // within 3 % of the root. Halley's method then triples the digits twice, and Newton's doubles them.
            let third_of_bias = (1023.0 * 2.0 / 3.0 - 0.034) * two_to(52);
            let mut root =
                f64::from_bits((dual + 8.0 / 27.0).to_bits() / 3 + third_of_bias as u64) + 1.0 / 3.0;
            for is_halley in [true, true, false] {
                let (value, slope) =
                    ((root * root).mul_add(root - 1.0, -dual), root * root.mul_add(3.0, -2.0));
                let bend = root.mul_add(3.0, -1.0);
                root -= if is_halley {
                    value * slope / slope.mul_add(slope, -value * bend)
                } else {
                    value / slope
                };
            }
            return root;
        }
        // The equation is concave in β, so Newton's method rises to the root from this lower bound.
        let mut factor = dual.powf(q / (2.0 * q + 2.0)).max(1.0);
        loop {
            let growth = (dual / (factor * factor)).powf(q / 2.0);
            let change = (1.0 + growth - factor) / q.mul_add(growth, factor);
            factor = factor.mul_add(change, factor);
            if change.is_nan() || change.abs() * (q + 1.0) < two_to(-26) {
                return factor;
            }
        }
    }

    /// Two divided differences between shells u and v, with Δ = u − v: the secant (G(u) − G(v))/Δ, and the
    /// bend, which is the Bregman divergence of u·G(u)/(q + 2) at the anchor v over Δ².
    ///
    /// Neither is sensitive to the error of Δ. A series serves for close shells; for others the differences
    /// lose at most 15 of the 84 bits of a growth.
    #[inline(always)]
    pub(super) fn differences(self, u: Shell, v: Shell) -> (Wide<f64>, Wide<f64>) {
        let half = self.0 / 2.0;
        if half == 1.0 {
            return (Wide::new(1.0), Wide::new(0.25));
        }
        if half == 0.0 || u.square.hi.max(v.square.hi) < TINY {
            return (Wide::new(0.0), Wide::new(0.0));
        }
        let (gap, tangent) = ((u.square - v.square).normalised(), v.growth * half);
        let order = Wide::sum(self.0, 2.0);
        let z = gap.hi / v.square.hi;
        if z.abs() * (half + 1.0) < BINOMIAL_RANGE {
            let bend = tangent * v.square.recip() * Wide::sum(1.0, binomial_tail(half + 1.0, z)) * 0.25;
            return ((bend * gap * order + tangent) * u.square.recip(), bend);
        }
        let secant = (u.growth - v.growth).normalised() * gap.recip();
        (secant, (u.square * secant - tangent).normalised() * (gap * order).recip())
    }
}
