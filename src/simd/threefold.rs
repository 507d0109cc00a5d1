//! A sum in three times the working precision, for totals that cancel down to rounding errors.

use super::{Lanes, Simd, Wide};

/// A sum in three parts, each of which takes the rounding errors of the one before.
#[derive(Clone, Copy)]
pub(crate) struct Threefold<S: Simd> {
    parts: [Lanes<S>; 3],
    /// The sum of the magnitudes that the last part has had. Only that part rounds, by u of each.
    rounded: Lanes<S>,
}

impl<S: Simd> Threefold<S> {
    /// The same sum in each lane.
    #[inline(always)]
    pub(crate) fn new(simd: S, [first, second, third]: [f64; 3]) -> Self {
        let parts = [Lanes::splat(simd, first), Lanes::splat(simd, second), Lanes::splat(simd, third)];
        Self { parts, rounded: parts[2].abs() }
    }

    #[inline(always)]
    pub(crate) fn add(&mut self, term: Lanes<S>) {
        let sum = Wide::sum(self.parts[0], term);
        self.parts[0] = sum.hi;
        self.add_small(sum.lo);
    }

    #[inline(always)]
    pub(crate) fn add_wide(&mut self, term: Wide<Lanes<S>>) {
        self.add(term.hi);
        self.add_small(term.lo);
    }

    /// Adds a term that is small beside the others, and whose low part may have been rounded.
    #[inline(always)]
    pub(crate) fn add_correction(&mut self, term: Wide<Lanes<S>>) {
        self.add_small(term.hi);
        self.add_least(term.lo);
        self.rounded += term.lo.abs();
    }

    /// The value in each lane, and an e such that it errs by at most 2u of itself and 2u·e.
    /// If nothing was rounded on the way, e is zero.
    #[inline(always)]
    pub(crate) fn value(self) -> (Lanes<S>, Lanes<S>) {
        ((self.parts[0] + self.parts[1]) + self.parts[2], self.rounded)
    }

    /// The total of the lanes less `target`, and an e such that it errs by at most u·e and u² of itself.
    #[inline(always)]
    pub(crate) fn excess_over(mut self, target: Wide<f64>) -> (Wide<f64>, f64) {
        if const { Lanes::<S>::LEN > 4 } {
            self.fold::<4>();
        }
        if const { Lanes::<S>::LEN > 2 } {
            self.fold::<2>();
        }
        self.fold::<1>();
        self.add_wide(-target.splat(self.rounded.simd()));
        let [first, second, third] = self.parts;
        ((Wide::sum(first, second) + third).normalised().lane(0), 2.0 * self.rounded.lane(0))
    }

    #[inline(always)]
    fn add_small(&mut self, term: Lanes<S>) {
        let sum = Wide::sum(self.parts[1], term);
        self.parts[1] = sum.hi;
        self.add_least(sum.lo);
    }

    #[inline(always)]
    fn add_least(&mut self, term: Lanes<S>) {
        self.parts[2] += term;
        self.rounded += self.parts[2].abs();
    }

    /// Adds to each lane the one `N` places on.
    #[inline(always)]
    fn fold<const N: usize>(&mut self) {
        let [first, second, third] = self.parts;
        self.rounded += self.rounded.rotated::<N>();
        self.add_least(third.rotated::<N>());
        self.add_wide(Wide { hi: first.rotated::<N>(), lo: second.rotated::<N>() });
    }
}
