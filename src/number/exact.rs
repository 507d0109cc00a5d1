//! Numbers that stay rational until an operation forces an interval.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::ops::Neg;

use super::fraction::Rational;
use super::gmp::directed;
use super::interval::Endpoint;
use super::real::operators;
use super::{Constant, Elementary, Enclosure, GmpFraction, MpfrInterval, Real};

/// The precision of a value that was given none.
const BASE_PRECISION: u32 = 64;

/// A longer rational becomes an interval, which bounds the cost of an operation; at a higher precision it
/// stays exact.
fn size_limit(precision: u32) -> u64 {
    64 * u64::from(precision)
}

/// An exact rational or, once an operation has left the rationals, an MPFR interval.
#[derive(Clone, Debug)]
pub struct Exact(Form);

#[derive(Clone, Debug)]
enum Form {
    /// A known value, with the precision of any interval computed from it.
    Rational(GmpFraction, u32),
    Interval(MpfrInterval),
}

impl From<MpfrInterval> for Exact {
    fn from(interval: MpfrInterval) -> Self {
        Self(Form::Interval(interval))
    }
}

impl Exact {
    /// Exactly `value`; what is irrational in later results is enclosed to `bits`.
    pub fn new(value: rug::Rational, bits: u32) -> Self {
        Self(Form::Rational(value.into(), bits.max(BASE_PRECISION)))
    }

    /// The value, while it is rational.
    pub fn as_rational(&self) -> Option<&rug::Rational> {
        match &self.0 {
            Form::Rational(value, _) => value.value(),
            Form::Interval(_) => None,
        }
    }

    /// The value if it is rational, and otherwise the lower end of its enclosure, if that is of ordinary size.
    pub(crate) fn nearby_rational(&self) -> Option<rug::Rational> {
        self.as_rational().cloned().or_else(|| {
            let interval = self.to_interval();
            let (significand, scale) = interval.ends()?.0.parts();
            significand
                .to_rational()
                .filter(|_| scale.is_zero() && significand.get_exp().is_none_or(|own| own.abs() < 1 << 12))
        })
    }

    /// The value as an interval, on which long sums are much cheaper than on rationals.
    pub fn to_interval(&self) -> MpfrInterval {
        self.interval(BASE_PRECISION).into_owned()
    }

    /// The working precision in bits.
    pub fn precision(&self) -> u32 {
        match &self.0 {
            Form::Rational(_, bits) => *bits,
            Form::Interval(interval) => interval.ends().map_or(BASE_PRECISION, |(low, _)| low.precision()),
        }
    }

    fn interval(&self, least_bits: u32) -> Cow<'_, MpfrInterval> {
        match &self.0 {
            Form::Rational(value, bits) => Cow::Owned(MpfrInterval::outward(|round| {
                directed(least_bits.max(*bits), value.value()?, round).map(Into::into)
            })),
            Form::Interval(interval) => Cow::Borrowed(interval),
        }
    }

    /// Keeps a result if it is rational and of a bearable size.
    fn rational(result: GmpFraction, bits: u32) -> Option<Self> {
        let size = result.value()?.size();
        let result = Self(Form::Rational(result, bits));
        Some(if size <= size_limit(bits) { result } else { result.to_interval().into() })
    }

    fn unary(
        &self,
        exactly: fn(&GmpFraction) -> GmpFraction,
        enclosed: fn(&MpfrInterval) -> MpfrInterval,
    ) -> Self {
        if let Form::Rational(value, bits) = &self.0
            && let Some(result) = Self::rational(exactly(value), *bits)
        {
            return result;
        }
        Self::from(enclosed(&self.interval(BASE_PRECISION))).sharpened()
    }

    fn binary(
        &self,
        other: &Self,
        exactly: impl FnOnce(&GmpFraction, &GmpFraction) -> GmpFraction,
        enclosed: fn(&MpfrInterval, &MpfrInterval) -> MpfrInterval,
    ) -> Self {
        let bits = self.precision().max(other.precision());
        if let (Form::Rational(a, _), Form::Rational(b, _)) = (&self.0, &other.0)
            && let Some(result) = Self::rational(exactly(a, b), bits)
        {
            return result;
        }
        Self::from(enclosed(&self.interval(bits), &other.interval(bits))).sharpened()
    }

    /// An interval that is exactly zero is rational again, so that a dropped term spoils no later tie.
    fn sharpened(self) -> Self {
        if self.is_zero() { Self::new(rug::Rational::new(), self.precision()) } else { self }
    }

    /// The operand that `min` or `max` picks when their order is certain, so that it stays rational.
    fn pick(&self, other: &Self, wanted: Ordering) -> Option<Self> {
        let picked = if self.compare(other)? == wanted { self } else { other };
        Some(picked.with_precision(self.precision().max(other.precision())))
    }

    fn plus(&self, other: &Self) -> Self {
        self.binary(other, GmpFraction::plus, MpfrInterval::plus)
    }

    fn minus(&self, other: &Self) -> Self {
        self.binary(other, GmpFraction::minus, MpfrInterval::minus)
    }

    fn times(&self, other: &Self) -> Self {
        self.binary(other, GmpFraction::times, MpfrInterval::times)
    }

    fn over(&self, other: &Self) -> Self {
        self.binary(other, GmpFraction::over, MpfrInterval::over)
    }
}

operators!([] Exact);

impl Neg for Exact {
    type Output = Self;

    fn neg(self) -> Self {
        Self(match self.0 {
            Form::Rational(value, bits) => Form::Rational(-value, bits),
            Form::Interval(interval) => Form::Interval(-interval),
        })
    }
}

impl Real for Exact {
    fn from_f64(value: f64) -> Self {
        rug::Rational::from_f64(value).map_or_else(Self::unknown, |value| Self::new(value, BASE_PRECISION))
    }

    fn constant(&self, value: &Constant) -> Self {
        Self::new(value.into(), self.precision())
    }

    fn to_f64(&self) -> f64 {
        match &self.0 {
            Form::Rational(value, _) => value.to_f64(),
            Form::Interval(interval) => interval.to_f64(),
        }
    }

    fn is_zero(&self) -> bool {
        self.sign() == Some(Ordering::Equal)
    }

    fn is_positive(&self) -> bool {
        self.sign() == Some(Ordering::Greater)
    }

    fn min(&self, other: &Self) -> Self {
        self.pick(other, Ordering::Less).unwrap_or_else(|| self.binary(other, Real::min, Real::min))
    }

    fn max(&self, other: &Self) -> Self {
        self.pick(other, Ordering::Greater).unwrap_or_else(|| self.binary(other, Real::max, Real::max))
    }

    fn abs(&self) -> Self {
        self.unary(Real::abs, Real::abs)
    }

    fn sort(values: &mut [Self]) {
        if values.iter().all(|value| value.as_rational().is_some()) {
            return values.sort_unstable_by(|a, b| a.as_rational().cmp(&b.as_rational()));
        }
        let bits = values.iter().map(Self::precision).max().unwrap_or(BASE_PRECISION);
        let mut intervals: Vec<MpfrInterval> =
            values.iter().map(|value| value.interval(bits).into_owned()).collect();
        MpfrInterval::sort(&mut intervals);
        for (value, interval) in values.iter_mut().zip(intervals) {
            *value = interval.into();
        }
    }
}

impl Elementary for Exact {
    fn exp(&self) -> Self {
        self.unary(Elementary::exp, Elementary::exp)
    }

    fn ln(&self) -> Self {
        self.unary(Elementary::ln, Elementary::ln)
    }

    fn exp_m1(&self) -> Self {
        self.unary(Elementary::exp_m1, Elementary::exp_m1)
    }

    fn ln_1p(&self) -> Self {
        self.unary(Elementary::ln_1p, Elementary::ln_1p)
    }

    fn tanh(&self) -> Self {
        self.unary(Elementary::tanh, Elementary::tanh)
    }

    fn sqrt(&self) -> Self {
        self.unary(Elementary::sqrt, Elementary::sqrt)
    }

    fn pow(&self, exponent: &Self) -> Self {
        let limit = size_limit(self.precision().max(exponent.precision()));
        self.binary(exponent, |base, exponent| base.pow_within(exponent, limit), Elementary::pow)
    }

    fn x_ln_ratio(&self, y: &Self) -> Self {
        self.binary(y, Elementary::x_ln_ratio, Elementary::x_ln_ratio)
    }

    fn root(start: &Self, f: &dyn Fn(&Self) -> (Self, Self)) -> Self {
        if start.as_rational().is_some() && f(start).0.is_zero() {
            return start.clone();
        }
        // Newton's method on rationals would double their size at each step.
        let on_intervals = |point: &MpfrInterval| {
            let (value, slope) = f(&point.clone().into());
            (value.to_interval(), slope.to_interval())
        };
        MpfrInterval::root(&start.to_interval(), &on_intervals).into()
    }
}

impl Enclosure for Exact {
    fn unknown() -> Self {
        MpfrInterval::unknown().into()
    }

    fn is_known(&self) -> bool {
        match &self.0 {
            Form::Rational(..) => true,
            Form::Interval(interval) => interval.is_known(),
        }
    }

    fn with_precision(&self, bits: u32) -> Self {
        Self(match &self.0 {
            Form::Rational(value, own) => Form::Rational(value.clone(), bits.max(*own)),
            Form::Interval(interval) => Form::Interval(interval.with_precision(bits)),
        })
    }

    fn compare(&self, other: &Self) -> Option<Ordering> {
        match (&self.0, &other.0) {
            (Form::Rational(a, _), Form::Rational(b, _)) => a.compare(b),
            _ => self.interval(other.precision()).compare(&other.interval(self.precision())),
        }
    }

    fn sign(&self) -> Option<Ordering> {
        match &self.0 {
            Form::Rational(value, _) => value.sign(),
            Form::Interval(interval) => interval.sign(),
        }
    }

    fn lower(&self) -> Self {
        if let Form::Interval(interval) = &self.0 { interval.lower().into() } else { self.clone() }
    }

    fn upper(&self) -> Self {
        if let Form::Interval(interval) = &self.0 { interval.upper().into() } else { self.clone() }
    }

    /// Rounded to a float, so that an iteration on midpoints does not grow its rationals.
    fn midpoint(&self) -> Self {
        self.to_interval().midpoint().into()
    }

    fn hull(&self, other: &Self) -> Self {
        self.binary(other, Enclosure::hull, Enclosure::hull)
    }

    fn bounds(&self) -> (f64, f64) {
        self.to_interval().bounds()
    }
}
