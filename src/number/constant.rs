//! Exact numbers as people write them: `3`, `0.1`, `1e-400`, `1/3`.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;
use std::sync::OnceLock;

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{Signed, ToPrimitive, Zero};

/// An exact rational, kept with its nearest `f64` so that every number type takes it cheaply.
#[derive(Clone, Debug)]
pub struct Constant {
    /// For an `f64` it is filled in on first use, which `f64` intervals never make.
    exact: OnceLock<Box<BigRational>>,
    nearest: f64,
    is_f64: bool,
}

/// Why a text is not a [`Constant`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ParseConstantError {
    /// Neither a decimal nor a fraction of decimals.
    #[error("`{0}` is not a number; write it like 3, 0.1, 1e-9 or 1/3")]
    Malformed(String),
    /// Longer than [`Constant::MAX_DIGITS`].
    #[error("a number may have at most {} digits", Constant::MAX_DIGITS)]
    TooLong,
    /// An exponent past [`Constant::MAX_EXPONENT`].
    #[error("the exponent of `{0}` is past the limit of ±{max}", max = Constant::MAX_EXPONENT)]
    ExponentTooLarge(String),
    /// A fraction over zero.
    #[error("`{0}` divides by zero")]
    ZeroDenominator(String),
}

impl Constant {
    /// The most characters in a decimal, or in either part of a fraction.
    pub const MAX_DIGITS: usize = 10_000;

    /// The largest decimal exponent.
    pub const MAX_EXPONENT: u32 = 10_000;

    /// Exactly `value`, if it is finite.
    pub fn from_f64(value: f64) -> Option<Self> {
        // Adding zero turns −0 into 0.
        value.is_finite().then(|| Self { exact: OnceLock::new(), nearest: value + 0.0, is_f64: true })
    }

    /// The exact value.
    pub fn exact(&self) -> &BigRational {
        self.exact.get_or_init(|| BigRational::from_float(self.nearest).unwrap_or_default().into())
    }

    /// The nearest `f64`, which is infinite past the largest one.
    pub fn nearest(&self) -> f64 {
        self.nearest
    }

    /// The value as an `f64`, if it is exactly one.
    pub fn as_f64(&self) -> Option<f64> {
        self.is_f64.then_some(self.nearest)
    }

    /// Whether the value is zero.
    pub fn is_zero(&self) -> bool {
        self.as_f64() == Some(0.0)
    }

    /// Whether the value is above zero.
    pub fn is_positive(&self) -> bool {
        self.as_f64().map_or_else(|| self.exact().is_positive(), |value| value > 0.0)
    }

    /// Whether the value is below zero.
    pub fn is_negative(&self) -> bool {
        !self.is_zero() && !self.is_positive()
    }
}

impl PartialEq for Constant {
    fn eq(&self, other: &Self) -> bool {
        self.partial_cmp(other) == Some(Ordering::Equal)
    }
}

impl PartialOrd for Constant {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        match self.as_f64().zip(other.as_f64()) {
            Some((own, theirs)) => own.partial_cmp(&theirs),
            None => self.exact().partial_cmp(other.exact()),
        }
    }
}

impl From<BigRational> for Constant {
    fn from(exact: BigRational) -> Self {
        let nearest = exact.to_f64().unwrap_or(f64::NAN);
        let is_f64 = BigRational::from_float(nearest).is_some_and(|rounded| rounded == exact);
        Self { exact: Box::new(exact).into(), nearest, is_f64 }
    }
}

impl From<i32> for Constant {
    fn from(value: i32) -> Self {
        Self { exact: OnceLock::new(), nearest: value.into(), is_f64: true }
    }
}

impl FromStr for Constant {
    type Err = ParseConstantError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let Some((numerator, denominator)) = text.split_once('/') else {
            return Ok(parse_decimal(text)?.into());
        };
        let (numerator, denominator) = (parse_decimal(numerator)?, parse_decimal(denominator)?);
        if denominator.is_zero() {
            return Err(ParseConstantError::ZeroDenominator(text.to_owned()));
        }
        Ok((numerator / denominator).into())
    }
}

fn parse_decimal(text: &str) -> Result<BigRational, ParseConstantError> {
    let text = text.trim();
    if text.len() > Constant::MAX_DIGITS {
        return Err(ParseConstantError::TooLong);
    }
    let malformed = || ParseConstantError::Malformed(text.to_owned());
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, decimals) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    if text.contains('_') || !decimals.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(malformed());
    }
    let digits: BigInt = format!("{whole}{decimals}").parse().map_err(|_| malformed())?;
    let exponent = (exponent.parse::<BigInt>().map_err(|_| malformed())?.to_i32())
        .filter(|exponent| exponent.unsigned_abs() <= Constant::MAX_EXPONENT)
        .ok_or_else(|| ParseConstantError::ExponentTooLarge(text.to_owned()))?;
    Ok(BigRational::from_integer(10.into()).pow(exponent - decimals.len() as i32) * digits)
}

/// Writes the exact value, as a decimal or a fraction, whichever is shorter; it parses back.
impl fmt::Display for Constant {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let decimals = [format!("{}", self.nearest), format!("{:e}", self.nearest)]
            .into_iter()
            .filter(|text| parse_decimal(text).is_ok_and(|value| value == *self.exact()));
        // A plain decimal reads best, so it wins unless it is much longer.
        let cost = |text: &String| text.len() + if text.contains(['e', '/']) { 3 } else { 0 };
        formatter.pad(&decimals.chain([self.exact().to_string()]).min_by_key(cost).unwrap_or_default())
    }
}
