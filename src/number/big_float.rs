//! Interval endpoints on `dashu-float`, which rounds each operation correctly in a chosen direction.

use std::cmp::Ordering;

use dashu_float::round::mode::{Down, HalfEven, Up};
use dashu_float::{Context, FBig, Repr};
use num_bigint::BigInt;

use super::Constant;
use super::interval::{Endpoint, Round};

/// A binary float of any precision.
#[derive(Clone, Debug, PartialEq, PartialOrd)]
pub struct BigFloat(FBig<HalfEven>);

/// Past this argument eˣ counts as an overflow or an underflow, so that exponents stay machine words.
const EXP_LIMIT: f64 = (1_u64 << 28) as f64;

/// Calls a `Context` method at precision `$bits`, rounding towards `$round`.
macro_rules! directed {
    ($bits:expr, $round:expr, $method:ident($($argument:expr),*)) => {{
        let bits = $bits;
        let repr = match $round {
            Round::Down => Context::<Down>::new(bits as usize).$method($($argument),*).ok()?.value().into_repr(),
            Round::Up => Context::<Up>::new(bits as usize).$method($($argument),*).ok()?.value().into_repr(),
        };
        repr.is_finite().then(|| BigFloat::new(repr, bits))
    }};
}

impl BigFloat {
    fn new(repr: Repr<2>, bits: u32) -> Self {
        Self(FBig::from_repr(repr, Context::new(bits as usize)))
    }

    fn repr(&self) -> &Repr<2> {
        self.0.repr()
    }
}

fn integer(value: &BigInt) -> Option<Repr<2>> {
    Some(Repr::new(value.to_string().parse().ok()?, 0))
}

impl Endpoint for BigFloat {
    type Ends = Option<(Self, Self)>;

    fn exactly(value: f64) -> Option<Self> {
        Some(Self::new(Repr::try_from(f64::exactly(value)?).ok()?, f64::MANTISSA_DIGITS))
    }

    fn rounded(&self, value: &Constant, round: Round) -> Option<Self> {
        if let Some(value) = value.as_f64() {
            return Some(Self::exactly(value)?.raised_to_precision(self.precision()));
        }
        let (numerator, denominator) = (integer(value.exact().numer())?, integer(value.exact().denom())?);
        // The library expects operands no longer than the precision.
        let bits = self.precision().max(numerator.digits().max(denominator.digits()) as u32);
        directed!(bits, round, div(&numerator, &denominator))
    }

    fn precision(&self) -> u32 {
        self.0.precision() as u32
    }

    fn raised_to_precision(&self, bits: u32) -> Self {
        Self::new(self.repr().clone(), bits.max(self.precision()))
    }

    fn nearest_f64(&self) -> f64 {
        self.0.to_f64().value()
    }

    fn order_to_zero(&self) -> Ordering {
        self.repr().significand().cmp(&0.into())
    }

    fn negated(&self) -> Self {
        Self(-self.0.clone())
    }

    fn add(&self, other: &Self, round: Round) -> Option<Self> {
        directed!(self.precision().max(other.precision()), round, add(self.repr(), other.repr()))
    }

    fn mul(&self, other: &Self, round: Round) -> Option<Self> {
        directed!(self.precision().max(other.precision()), round, mul(self.repr(), other.repr()))
    }

    fn div(&self, other: &Self, round: Round) -> Option<Self> {
        directed!(self.precision().max(other.precision()), round, div(self.repr(), other.repr()))
    }

    fn sqrt(&self, round: Round) -> Option<Self> {
        directed!(self.precision(), round, sqrt(self.repr()))
    }

    fn exp(&self, round: Round) -> Option<Self> {
        match self.nearest_f64() {
            EXP_LIMIT.. => None,
            x if x < -EXP_LIMIT => {
                let bound =
                    if round == Round::Up { Repr::new(1.into(), -EXP_LIMIT as isize) } else { Repr::zero() };
                Some(Self::new(bound, self.precision()))
            }
            _ => directed!(self.precision(), round, exp(self.repr(), None)),
        }
    }

    fn ln(&self, round: Round) -> Option<Self> {
        directed!(self.precision(), round, ln(self.repr(), None))
    }

    fn exp_m1(&self, round: Round) -> Option<Self> {
        if self.nearest_f64().abs() > 1.0 {
            return self.exp(round)?.add(&Self::exactly(-1.0)?, round);
        }
        directed!(self.precision(), round, exp_m1(self.repr(), None))
    }

    fn ln_1p(&self, round: Round) -> Option<Self> {
        directed!(self.precision(), round, ln_1p(self.repr(), None))
    }
}
