//! Interval arithmetic, written once over any endpoint type with directed rounding.

use std::cmp::Ordering;
use std::fmt::Debug;
use std::hint::select_unpredictable;
use std::ops::Neg;

use super::enclosure::newton_enclosure;
use super::real::operators;
use super::{Constant, Elementary, Enclosure, Real};

/// The side of the true value on which a rounded result must lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Round {
    Down,
    Up,
}
use Round::{Down, Up};

impl Round {
    pub fn reversed(self) -> Self {
        if self == Up { Down } else { Up }
    }
}

/// A finite float whose operations round in a given direction, and give `None` on overflow.
///
/// A result never has the wrong sign. The caller keeps arguments inside each operation's domain.
pub trait Endpoint: Clone + Debug + PartialOrd + Send + Sync + 'static {
    type Ends: Ends<Self>;

    fn exactly(value: f64) -> Option<Self>;
    /// `value` at the precision of `self`.
    fn rounded(&self, value: &Constant, round: Round) -> Option<Self>;
    fn precision(&self) -> u32;
    fn raised_to_precision(&self, bits: u32) -> Self;
    fn nearest_f64(&self) -> f64;
    fn order_to_zero(&self) -> Ordering;
    fn negated(&self) -> Self;
    fn add(&self, other: &Self, round: Round) -> Option<Self>;
    fn mul(&self, other: &Self, round: Round) -> Option<Self>;
    fn div(&self, other: &Self, round: Round) -> Option<Self>;
    fn sqrt(&self, round: Round) -> Option<Self>;
    fn exp(&self, round: Round) -> Option<Self>;
    fn ln(&self, round: Round) -> Option<Self>;
    fn exp_m1(&self, round: Round) -> Option<Self>;
    fn ln_1p(&self, round: Round) -> Option<Self>;
}

/// How two ends, or none, are stored.
pub trait Ends<E>: Clone + Debug + Send + Sync {
    fn new(ends: Option<(E, E)>) -> Self;
    fn get(&self) -> Option<(&E, &E)>;
}

impl<E: Endpoint> Ends<E> for Option<(E, E)> {
    fn new(ends: Self) -> Self {
        ends
    }

    fn get(&self) -> Option<(&E, &E)> {
        self.as_ref().map(|(low, high)| (low, high))
    }
}

/// A closed, bounded interval that contains the true value, or unknown.
#[derive(Clone, Debug)]
pub struct Interval<E: Endpoint>(E::Ends);

impl<E: Endpoint<Ends: Copy>> Copy for Interval<E> {}

impl<E: Endpoint> Interval<E> {
    #[inline]
    fn new(ends: Option<(E, E)>) -> Self {
        Self(E::Ends::new(ends))
    }

    /// The lower and upper end, unless the value is unknown.
    #[inline]
    pub fn ends(&self) -> Option<(&E, &E)> {
        self.0.get()
    }

    /// The interval between one computation rounded down and up.
    #[inline]
    pub(super) fn outward(compute: impl Fn(Round) -> Option<E>) -> Self {
        Self::new(compute(Down).zip(compute(Up)))
    }

    #[inline]
    fn map(&self, f: impl FnOnce(&E, &E) -> Option<(E, E)>) -> Self {
        Self::new(self.ends().and_then(|(low, high)| f(low, high)))
    }

    #[inline]
    fn zip(&self, other: &Self, f: impl FnOnce(&E, &E, &E, &E) -> Option<(E, E)>) -> Self {
        Self::new(self.ends().zip(other.ends()).and_then(|((a, b), (c, d))| f(a, b, c, d)))
    }

    /// The image under an increasing function, unknown unless the lower end is in its domain.
    #[inline]
    fn increasing(&self, in_domain: impl Fn(Ordering) -> bool, f: impl Fn(&E, Round) -> Option<E>) -> Self {
        self.map(
            |low, high| if in_domain(low.order_to_zero()) { f(low, Down).zip(f(high, Up)) } else { None },
        )
    }

    fn lower_sign(&self) -> Option<Ordering> {
        self.ends().map(|(low, _)| low.order_to_zero())
    }

    /// The value as an `i32`, if it is exactly one.
    fn as_integer(&self) -> Option<i32> {
        let integer = self.ends()?.0.nearest_f64() as i32;
        (self.compare(&Self::from_f64(integer.into()))? == Ordering::Equal).then_some(integer)
    }

    #[inline]
    pub(super) fn plus(&self, other: &Self) -> Self {
        self.zip(other, |a, b, c, d| a.add(c, Down).zip(b.add(d, Up)))
    }

    #[inline]
    pub(super) fn minus(&self, other: &Self) -> Self {
        self.zip(other, |a, b, c, d| a.add(&d.negated(), Down).zip(b.add(&c.negated(), Up)))
    }

    /// [a, b]·[c, d]: the sign of each end of the first picks the end of the second that is extreme.
    #[inline]
    pub(super) fn times(&self, other: &Self) -> Self {
        self.zip(other, |a, b, c, d| {
            if is_negative(a) != is_negative(b) {
                return straddling_product(a, b, c, d);
            }
            let (c, d) = select_unpredictable(is_negative(a), (d, c), (c, d));
            let (low, high) =
                (select_unpredictable(is_negative(c), b, a), select_unpredictable(is_negative(d), a, b));
            low.mul(c, Down).zip(high.mul(d, Up))
        })
    }

    #[inline]
    pub(super) fn over(&self, other: &Self) -> Self {
        let by_positive = |a: &E, b: &E, c: &E, d: &E| {
            let (low, high) = (if is_negative(a) { c } else { d }, if is_negative(b) { d } else { c });
            a.div(low, Down).zip(b.div(high, Up))
        };
        self.zip(other, |a, b, c, d| match (c.order_to_zero(), d.order_to_zero()) {
            (Ordering::Greater, _) => by_positive(a, b, c, d),
            (_, Ordering::Less) => by_positive(&b.negated(), &a.negated(), &d.negated(), &c.negated()),
            _ => None,
        })
    }
}

/// The ends of [a, b]·[c, d] for a < 0 ≤ b.
fn straddling_product<E: Endpoint>(a: &E, b: &E, c: &E, d: &E) -> Option<(E, E)> {
    Some((lesser(&a.mul(d, Down)?, &b.mul(c, Down)?), greater(&a.mul(c, Up)?, &b.mul(d, Up)?)))
}

#[inline]
fn is_negative<E: Endpoint>(end: &E) -> bool {
    end.order_to_zero() == Ordering::Less
}

#[inline]
fn lesser<E: Endpoint>(a: &E, b: &E) -> E {
    if a <= b { a.raised_to_precision(b.precision()) } else { b.raised_to_precision(a.precision()) }
}

#[inline]
fn greater<E: Endpoint>(a: &E, b: &E) -> E {
    if a >= b { a.raised_to_precision(b.precision()) } else { b.raised_to_precision(a.precision()) }
}

/// tanh is odd, and for x ≥ 0 it is t/(2 − t), which increases with t = 1 − e⁻²ˣ ∈ [0, 1).
fn tanh<E: Endpoint>(x: &E, round: Round) -> Option<E> {
    if is_negative(x) {
        return tanh(&x.negated(), round.reversed()).map(|end| end.negated());
    }
    let minus_t = x.add(x, round)?.negated().exp_m1(round.reversed())?;
    minus_t.negated().div(&minus_t.add(&E::exactly(2.0)?, round.reversed())?, round)
}

operators!([E: Endpoint] Interval<E>);

impl<E: Endpoint> Neg for Interval<E> {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        self.map(|low, high| Some((high.negated(), low.negated())))
    }
}

impl<E: Endpoint> Real for Interval<E> {
    #[inline]
    fn from_f64(value: f64) -> Self {
        Self::new(E::exactly(value).map(|end| (end.clone(), end)))
    }

    fn constant(&self, value: &Constant) -> Self {
        Self::outward(|round| self.ends()?.0.rounded(value, round))
    }

    fn to_f64(&self) -> f64 {
        self.ends().map_or(f64::NAN, |(low, high)| low.nearest_f64().midpoint(high.nearest_f64()))
    }

    #[inline]
    fn is_zero(&self) -> bool {
        self.sign() == Some(Ordering::Equal)
    }

    fn is_positive(&self) -> bool {
        self.sign() == Some(Ordering::Greater)
    }

    #[inline]
    fn min(&self, other: &Self) -> Self {
        self.zip(other, |a, b, c, d| Some((lesser(a, c), lesser(b, d))))
    }

    #[inline]
    fn max(&self, other: &Self) -> Self {
        self.zip(other, |a, b, c, d| Some((greater(a, c), greater(b, d))))
    }

    #[inline]
    fn abs(&self) -> Self {
        self.map(|low, high| match (is_negative(low), is_negative(high)) {
            (false, _) => Some((low.clone(), high.clone())),
            (true, true) => Some((high.negated(), low.negated())),
            (true, false) => {
                Some((E::exactly(0.0)?.raised_to_precision(low.precision()), greater(&low.negated(), high)))
            }
        })
    }

    /// Each order statistic is increasing in every value, so the ends are sorted apart.
    fn sort(values: &mut [Self]) {
        let ends: Option<(Vec<E>, Vec<E>)> =
            values.iter().map(|value| value.ends().map(|(low, high)| (low.clone(), high.clone()))).collect();
        let Some((mut lows, mut highs)) = ends else { return values.fill(Self::unknown()) };
        for ends in [&mut lows, &mut highs] {
            ends.sort_unstable_by(|a, b| a.partial_cmp(b).unwrap_or(Ordering::Equal));
        }
        for (value, ends) in values.iter_mut().zip(lows.into_iter().zip(highs)) {
            *value = Self::new(Some(ends));
        }
    }
}

impl<E: Endpoint> Elementary for Interval<E> {
    fn exp(&self) -> Self {
        self.increasing(|_| true, E::exp)
    }

    fn ln(&self) -> Self {
        self.increasing(Ordering::is_gt, E::ln)
    }

    fn exp_m1(&self) -> Self {
        self.increasing(|_| true, E::exp_m1)
    }

    fn ln_1p(&self) -> Self {
        let is_defined = self.compare(&Self::from_f64(-1.0)) == Some(Ordering::Greater);
        self.increasing(|_| is_defined, E::ln_1p)
    }

    fn tanh(&self) -> Self {
        self.increasing(|_| true, tanh)
    }

    fn sqrt(&self) -> Self {
        self.increasing(Ordering::is_ge, E::sqrt)
    }

    fn pow(&self, exponent: &Self) -> Self {
        if let Some(integer) = exponent.as_integer() {
            return self.powi(integer);
        }
        if let Some(halves) = (exponent.clone() * 2.0).as_integer() {
            return self.sqrt().powi(halves);
        }
        match self.lower_sign() {
            Some(Ordering::Greater) => (self.ln() * exponent).exp(),
            Some(Ordering::Equal) if exponent.sign() == Some(Ordering::Greater) => {
                if self.is_zero() {
                    self.clone()
                } else {
                    self.lower().hull(&self.upper().pow(exponent))
                }
            }
            _ => Self::unknown(),
        }
    }

    fn x_ln_ratio(&self, y: &Self) -> Self {
        match self.lower_sign() {
            Some(Ordering::Equal) if self.is_zero() => self.times(y),
            // At x = 0 the logarithm is out of reach, but ln u ≥ −1/√u, and the product is convex in x.
            Some(Ordering::Equal) => (-self.times(y).sqrt()).hull(&self.upper().x_ln_ratio(y)),
            Some(Ordering::Greater) => self.over(y).ln() * self,
            _ => Self::unknown(),
        }
    }

    fn root(start: &Self, f: &dyn Fn(&Self) -> (Self, Self)) -> Self {
        newton_enclosure(start, f)
    }
}

impl<E: Endpoint> Enclosure for Interval<E> {
    fn unknown() -> Self {
        Self::new(None)
    }

    #[inline]
    fn is_known(&self) -> bool {
        self.ends().is_some()
    }

    fn with_precision(&self, bits: u32) -> Self {
        self.map(|low, high| Some((low.raised_to_precision(bits), high.raised_to_precision(bits))))
    }

    #[inline]
    fn compare(&self, other: &Self) -> Option<Ordering> {
        let ((a, b), (c, d)) = self.ends().zip(other.ends())?;
        let order = b.partial_cmp(c)?;
        (order == a.partial_cmp(d)?).then_some(order)
    }

    #[inline]
    fn sign(&self) -> Option<Ordering> {
        let (low, high) = self.ends()?;
        (low.order_to_zero() == high.order_to_zero()).then(|| low.order_to_zero())
    }

    fn lower(&self) -> Self {
        self.map(|low, _| Some((low.clone(), low.clone())))
    }

    fn upper(&self) -> Self {
        self.map(|_, high| Some((high.clone(), high.clone())))
    }

    fn hull(&self, other: &Self) -> Self {
        self.zip(other, |a, b, c, d| Some((lesser(a, c), greater(b, d))))
    }

    fn bounds(&self) -> (f64, f64) {
        let Some((low, high)) = self.ends() else { return (f64::NAN, f64::NAN) };
        let (below, above) = (low.nearest_f64(), high.nearest_f64());
        (
            if E::exactly(below).is_some_and(|end| end <= *low) { below } else { below.next_down() },
            if E::exactly(above).is_some_and(|end| end >= *high) { above } else { above.next_up() },
        )
    }
}
