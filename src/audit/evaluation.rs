//! One expression at one case: its fast value, its exact value and the distance between them.

use std::fmt;

use serde::{Serialize, Serializer};

use super::json::Number;
use super::oracle::{Certified, Oracle};
use super::ulp::Target;
use super::{Dtype, Grade, Subject, Value, decimal, format_ulps};
use crate::claim::{Case, ClaimError, Doubt};
use crate::geometry::{Budget, Setting};
use crate::number::{Exact, MAX_PRECISION, precisions};

/// What `mirrorcheck eval` prints.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Evaluated {
    /// The value in `f64`, on the tuned kernels.
    pub fast: Value,
    /// Decimals within one unit of their last digit, `0` or `inf`; or why there are none. A value that cannot
    /// be told from zero is a zero with the place of its last digit, such as `0e-4900`.
    pub exact: Result<Value<String>, Doubt>,
    /// The exact value as fractions in lowest terms, if no operation left the rationals.
    pub fractions: Option<Value<String>>,
    /// The error of the fast value, in the ULP of [`Subject::budget`].
    pub ulps: Option<f64>,
}

impl Evaluated {
    /// The most significant digits, which leaves room for cancellation under [`MAX_PRECISION`].
    pub const MAX_DIGITS: usize = 4000;

    /// Evaluates `subject` to so many significant digits, from 1 to [`MAX_DIGITS`](Self::MAX_DIGITS).
    pub fn new(subject: &Subject, setting: &Setting, case: &Case, digits: usize) -> Result<Self, ClaimError> {
        let fast = subject.shaped(subject.expression.fast(&mut setting.kernels(), case)?);
        let budget = Budget { ulps: f64::INFINITY, ..subject.budget(setting) };
        let oracle = Oracle { setting, subject, dtype: Dtype::F64, budget, accept: Grade::Accurate };
        let digits = digits.clamp(1, Self::MAX_DIGITS);
        // A digit takes over three bits.
        for bits in precisions().filter(|&bits| bits as usize > 3 * digits) {
            match oracle.certify_at(case, bits) {
                Ok(Some(exact)) => {
                    if let Some(texts) = decimals(&exact, digits) {
                        let ulps = oracle.error(&exact, &fast).0.least;
                        let fractions = subject.exact(setting, case, bits)?.ok().and_then(|value| {
                            value.try_map(|entry| Exact::as_rational(entry).map(ToString::to_string))
                        });
                        return Ok(Self { fast, exact: Ok(texts), fractions, ulps: Some(ulps) });
                    }
                }
                Err(Doubt::Undefined) => {
                    return Ok(Self { fast, exact: Err(Doubt::Undefined), fractions: None, ulps: None });
                }
                _ => {}
            }
        }
        Ok(Self { fast, exact: Err(Doubt::Undecided), fractions: None, ulps: None })
    }
}

fn decimals(exact: &Certified, digits: usize) -> Option<Value<String>> {
    let Certified::Finite { targets, bits } = exact else { return Some(Value::Scalar("inf".to_owned())) };
    let text = |Target { value, .. }: &Target| {
        decimal::significant(value, digits)
            .or_else(|| decimal::zero(value).filter(|_| *bits == MAX_PRECISION))
    };
    targets.try_map(text)
}

impl Serialize for Evaluated {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Json<'a> {
            fast: &'a Value,
            exact: Option<&'a Value<String>>,
            ulp: Option<Number>,
        }
        Json { fast: &self.fast, exact: self.exact.as_ref().ok(), ulp: self.ulps.map(Number) }
            .serialize(serializer)
    }
}

impl fmt::Display for Evaluated {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = |value: &Value<String>| match value {
            Value::Scalar(text) => text.clone(),
            Value::Vector(texts) => format!("[{}]", texts.join(", ")),
        };
        let fast = text(&self.fast.map(|entry| format!("{entry:?}")));
        let exact = self.exact.as_ref().map_or_else(
            |_| format!("unresolved: it may be undefined, or out of reach of {MAX_PRECISION}-bit floats"),
            text,
        );
        write!(formatter, "fast   {fast}\nexact  {exact}\nulp    {}", format_ulps(self.ulps))
    }
}
