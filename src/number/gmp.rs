//! GMP's rationals and MPFR's directed rounding, through `rug`.

use std::cmp::Ordering;

use num_bigint::{BigInt, Sign};
use num_rational::BigRational;
use rug::integer::Order;
use rug::ops::AssignRound;
use rug::{Float, Integer};

use super::Constant;
use super::fraction::Rational;
use super::interval::Round;

/// `value`, correctly rounded to `bits` towards `round`; `None` on overflow.
pub(super) fn directed<T>(bits: u32, value: T, round: Round) -> Option<Float>
where
    Float: AssignRound<T, Round = rug::float::Round, Ordering = Ordering>,
{
    let mode = if round == Round::Up { rug::float::Round::Up } else { rug::float::Round::Down };
    Some(Float::with_val_round(bits, value, mode).0).filter(Float::is_finite)
}

impl Rational for rug::Rational {
    const MAX_SIZE: u64 = 1 << 20;

    fn exactly(value: f64) -> Option<Self> {
        Self::from_f64(value)
    }

    fn from_constant(value: &Constant) -> Self {
        if let Some(rational) = value.as_f64().and_then(Self::from_f64) {
            return rational;
        }
        let to_gmp = |integer: &BigInt| {
            let (sign, digits) = integer.to_u64_digits();
            Integer::from_digits(&digits, Order::Lsf) * if sign == Sign::Minus { -1 } else { 1 }
        };
        Self::from((to_gmp(value.exact().numer()), to_gmp(value.exact().denom())))
    }

    /// `rug`'s own conversion truncates.
    fn approximate(&self) -> f64 {
        Float::with_val(f64::MANTISSA_DIGITS, self).to_f64()
    }

    fn order_to_zero(&self) -> Ordering {
        self.cmp0()
    }

    fn size(&self) -> u64 {
        u64::from(self.numer().significant_bits()) + u64::from(self.denom().significant_bits())
    }

    fn small_parts(&self) -> Option<(i32, u32)> {
        self.numer().to_i32().zip(self.denom().to_u32())
    }

    fn truncated_root(&self, degree: u32) -> Self {
        Self::from((self.numer().clone().root(degree), self.denom().clone().root(degree)))
    }
}

impl From<&rug::Rational> for Constant {
    fn from(value: &rug::Rational) -> Self {
        let from_gmp = |integer: &Integer| {
            BigInt::new(
                if integer.is_negative() { Sign::Minus } else { Sign::Plus },
                integer.to_digits(Order::Lsf),
            )
        };
        BigRational::new_raw(from_gmp(value.numer()), from_gmp(value.denom())).into()
    }
}

impl From<&Constant> for rug::Rational {
    fn from(value: &Constant) -> Self {
        Self::from_constant(value)
    }
}
