//! One expression at one case: its fast value, its exact value and the distance between them.

use serde_json::{Value as Json, json};

use super::oracle::{Certified, Oracle};
use super::ulp::Target;
use super::{Dtype, Subject, Value, decimal, json_float};
use crate::claim::{self, Doubt, Error};
use crate::geometry::{Budget, Setting};
use crate::number::{MAX_PRECISION, precisions};

/// What `mirrorcheck eval` prints.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Evaluation {
    /// The value in `f64`, on the tuned kernels.
    pub fast: Value,
    /// Decimals within one unit of their last digit, `0` or `inf`; or why there are none. A value that cannot
    /// be told from zero is a zero with the place of its last digit, such as `0e-4900`.
    pub exact: Result<Value<String>, Doubt>,
    /// The error of the fast value, in the ULP of [`Subject::budget`].
    pub ulps: Option<f64>,
}

impl Evaluation {
    /// The most significant digits, which leaves room for cancellation under [`MAX_PRECISION`].
    pub const MAX_DIGITS: usize = 4000;

    /// Evaluates `subject` to so many significant digits, from 1 to [`MAX_DIGITS`](Self::MAX_DIGITS).
    pub fn new(
        subject: &Subject,
        setting: &Setting,
        case: &claim::Case,
        digits: usize,
    ) -> Result<Self, Error> {
        let fast = subject.shaped(subject.expression.fast(&mut setting.kernels(), case)?);
        let budget = Budget { ulps: f64::INFINITY, ..subject.budget(setting) };
        let oracle = Oracle { setting, subject, dtype: Dtype::F64, budget };
        let digits = digits.clamp(1, Self::MAX_DIGITS);
        // A digit takes over three bits.
        for bits in precisions().filter(|&bits| bits as usize > 3 * digits) {
            match oracle.certify_at(case, bits) {
                Ok(Some(exact)) => {
                    if let Some(texts) = decimals(&exact, digits) {
                        let ulps = oracle.error(&exact, &fast).0.least;
                        return Ok(Self { fast, exact: Ok(texts), ulps: Some(ulps) });
                    }
                }
                Err(Doubt::Undefined) => return Ok(Self { fast, exact: Err(Doubt::Undefined), ulps: None }),
                _ => {}
            }
        }
        Ok(Self { fast, exact: Err(Doubt::Undecided), ulps: None })
    }
}

fn decimals(exact: &Certified, digits: usize) -> Option<Value<String>> {
    let Certified::Finite { targets, bits } = exact else { return Some(Value::Scalar("inf".to_owned())) };
    let text = |Target { value, .. }: &Target| {
        decimal::significant(value, digits)
            .or_else(|| decimal::zero(value).filter(|_| *bits == MAX_PRECISION))
    };
    match targets {
        Value::Scalar(target) => text(target).map(Value::Scalar),
        Value::Vector(targets) => targets.iter().map(text).collect::<Option<_>>().map(Value::Vector),
    }
}

impl From<&Evaluation> for Json {
    fn from(Evaluation { fast, exact, ulps }: &Evaluation) -> Self {
        let exact = exact.as_ref().ok().map(|texts| match texts {
            Value::Scalar(text) => json!(text),
            Value::Vector(texts) => json!(texts),
        });
        json!({ "fast": Self::from(fast), "exact": exact, "ulp": ulps.map(json_float) })
    }
}
