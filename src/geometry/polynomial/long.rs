//! The passes over long vectors for q ≤ 2, where the cheapest sums that the budget allows are worth their set-up.

use super::radial::{Radial, Shell};
use crate::geometry::additive::moderate;
use crate::simd::{Batch, Lanes, Simd, Tile, Wide, in_batches, two_to};

/// The length from which they pay.
pub(super) const LONG: usize = 64;

/// An inner product that is compensated once in eight terms. It errs by 4u of the sum of their magnitudes, which
/// costs about half the operations of [`SplitDot`].
#[derive(Clone, Copy)]
struct BatchedDot<S: Simd>(Wide<Lanes<S>>);

impl<S: Simd> BatchedDot<S> {
    #[inline(always)]
    fn add<const N: usize>(&mut self, a: Batch<S, N>, b: Batch<S, N>) {
        self.0 += a.dot(b);
    }

    #[inline(always)]
    fn total(self) -> Wide<f64> {
        self.0.reduce_sum().normalised()
    }
}

/// An inner product by [`Wide::add_product`], within u of the sum of the magnitudes. Its leading part is in two halves,
/// so that neither waits for its last term.
#[derive(Clone, Copy)]
struct SplitDot<S: Simd> {
    halves: [Lanes<S>; 2],
    errors: Lanes<S>,
}

impl<S: Simd> SplitDot<S> {
    #[inline(always)]
    fn zero(simd: S) -> Self {
        Self { halves: [Lanes::splat(simd, 0.0); 2], errors: Lanes::splat(simd, 0.0) }
    }

    #[inline(always)]
    fn add<const N: usize>(&mut self, a: Batch<S, N>, b: Batch<S, N>) {
        let mut errors = a;
        for index in 0..N {
            let (a, b, half) = (a.0[index], b.0[index], &mut self.halves[index % 2]);
            let sum = a.mul_add(b, *half);
            (*half, errors.0[index]) = (sum, a.mul_add(b, *half - sum));
        }
        self.errors += errors.sum();
    }

    #[inline(always)]
    fn in_lanes(self) -> Wide<Lanes<S>> {
        Wide { hi: self.halves[0], lo: self.errors } + self.halves[1]
    }
}

/// ‖x‖², ⟨x, g⟩ and ‖g‖² in each lane, by [`BatchedDot`]; the first by [`SplitDot`] if it must be `SHARP`.
#[inline(always)]
pub(super) fn products<S: Simd, const SHARP: bool>(simd: S, x: &[f64], g: &[f64]) -> [Wide<Lanes<S>>; 3] {
    let ([mut square, mut along, mut drop], mut sharp) =
        ([BatchedDot(Wide::zero(simd)); 3], SplitDot::zero(simd));
    in_batches!(Tile::row(simd, x.len()), 8, at => {
        let (x, g) = (at.load(x, 0.0), at.load(g, 0.0));
        if SHARP { sharp.add(x, x) } else { square.add(x, x) }
        along.add(x, g);
        drop.add(g, g);
    });
    [if SHARP { sharp.in_lanes() } else { square.0 }, along.0, drop.0]
}

/// Whether x⁺ = `keep`·x − `rate`·g, from sharp [`products`] and the leading parts of the two, is within 8 ULP of the largest
/// entry M of x and x⁺. `pull` is η‖g‖. The bound fails for a long step that lies along x.
///
/// Relative errors a of α and b of β move an entry by at most (a·`keep` + b)·M, where a is u times the share that G has of α.
/// With P = α‖x‖ and Q = `pull`, the sums move β²‖x⁺‖² by at most ((1 + 2a)(P² + PQ) + 7PQ + 4Q²)·u, and b is G/(β + 2G) of that
/// share. The term in g is at most (`keep` + 1)·M. Two roundings remain: of the term in x, and of the result.
#[inline(always)]
pub(super) fn is_step_accurate([from, to]: [Shell; 2], [keep, rate]: [Wide<f64>; 2], pull: f64) -> bool {
    let (alpha, beta) = (from.factor().hi, to.factor().hi);
    let (start, a) = (alpha * from.square.hi.sqrt(), from.growth.hi / alpha);
    let moved = start * ((1.0 + 2.0 * a) * (start + pull) + 7.0 * pull) + 4.0 * pull * pull;
    let b = moved / (beta * beta * to.square.hi) * to.growth.hi / (beta + 2.0 * to.growth.hi);
    let dropped = (keep.lo.abs() + (keep.hi + 1.0) * (rate.lo / rate.hi).abs()) * two_to(53);
    (a + 1.0) * keep.hi + b + dropped + 0.5 <= 7.9
}

/// D with Δ = ‖x − y‖² + 2⟨x − y, y⟩ and cheaper sums; `None` unless its error bound meets the budget.
///
/// The first term errs by 6u, and by the u of ‖y‖² in the share that G has of 1 + G. The bound fails where x − y lies
/// along y and D is just below a power of two, since a ULP is least there.
#[inline(always)]
pub(super) fn divergence<S: Simd>(simd: S, radial: Radial, x: &[f64], y: &[f64]) -> Option<f64> {
    let (tile, y, zero) = (Tile::row(simd, x.len()), &y[..x.len()], Wide::zero(simd));
    let ([mut distance, mut along], mut anchor) = ([BatchedDot(zero); 2], SplitDot::zero(simd));
    in_batches!(tile, 8, at => {
        let y = at.load(y, 0.0);
        let difference = at.load(x, 0.0) - y;
        anchor.add(y, y);
        distance.add(difference, difference);
        along.add(difference, y);
    });
    let (distance, anchor) =
        (distance.total(), radial.shell(simd, anchor.in_lanes().reduce_sum().normalised(), || false)?);
    let gap = (distance + along.total() * 2.0).normalised();
    let shell = radial.shell(simd, (anchor.square + gap).normalised(), || false)?;
    let (first, (secant, bend)) = (anchor.factor() * distance * 0.5, radial.differences(shell, anchor));
    let value = (first + bend * gap * gap).value();

    // In units of u. The second term's derivative in Δ is secant·Δ/2. It is homogeneous, of a degree up to 2, so
    // a relative error in ‖y‖² moves it no more than one in Δ does.
    let gap_error = 6.0 * distance.hi + 10.0 * (distance.hi * anchor.square.hi).sqrt();
    let second_error = 0.5 * secant.hi * gap.hi.abs() * (gap_error + gap.hi.abs());
    let error = first.hi * 6.0 + anchor.growth.hi * distance.hi * 0.5 + second_error;
    // A ULP is 2u of the power of two below, and the last rounding takes half of one.
    let power = f64::from_bits((value * (1.0 - two_to(-40))).to_bits() & (0x7ff << 52));
    (error <= 14.9 * power && moderate(distance.hi).and(moderate(value)).is_some()).then_some(value)
}
