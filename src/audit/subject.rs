//! What an audit grades: its variables, and its exact value at a case.

use super::{Case, Value};
use crate::geometry::{Quantity, Setting};
use crate::number::{Enclosure, Exact, Real};

/// What a kernel is meant to compute.
#[derive(Clone, Debug)]
pub struct Subject(Quantity);

/// The values that a variable ranges over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Point,
    Vector,
    Positive,
}

/// An exact value at one precision.
pub(super) enum Truth {
    Infinite,
    Enclosed(Value<Exact>),
}

/// `D(x,y)`, `step(x,g,eta)`, or `bfbe(x,rho)` or `bgm(x,rho)` with the gradient `b`.
impl From<Quantity> for Subject {
    fn from(quantity: Quantity) -> Self {
        Self(quantity)
    }
}

impl Subject {
    pub(super) fn quantity(&self) -> Option<Quantity> {
        Some(self.0)
    }

    pub(super) fn variables(&self) -> Vec<(String, Role)> {
        let others: &[_] = match self.0 {
            Quantity::Divergence => &[("y", Role::Point)],
            Quantity::Step => &[("g", Role::Vector), ("eta", Role::Positive)],
            _ => &[("b", Role::Vector), ("rho", Role::Positive)],
        };
        [("x", Role::Point)].iter().chain(others).map(|&(name, role)| (name.to_owned(), role)).collect()
    }

    pub(super) fn exact(&self, setting: &Setting, case: &Case, bits: u32) -> Option<Truth> {
        let lift = |(name, _): &(String, Role)| -> Option<Vec<Exact>> {
            Some(case.get(name)?.entries().iter().map(|&v| Exact::from_f64(v).with_precision(bits)).collect())
        };
        let inputs: Vec<Vec<Exact>> = self.variables().iter().map(lift).collect::<Option<_>>()?;
        let (x, other) = (&inputs[0], &inputs[1]);
        let moved = || setting.domain().settle(x);
        Some(Truth::Enclosed(match self.0 {
            Quantity::Divergence if setting.divergence_is_infinite(x, other) => return Some(Truth::Infinite),
            Quantity::Divergence => Value::Scalar(setting.divergence(x, other)),
            Quantity::Step => Value::Vector(setting.step(&moved(), other, &inputs[2][0])),
            Quantity::Envelope => Value::Scalar(setting.envelope(&moved(), other, &inputs[2][0])),
            Quantity::GradientMapping => {
                Value::Scalar(setting.gradient_mapping(&moved(), other, &inputs[2][0]))
            }
        }))
    }
}
