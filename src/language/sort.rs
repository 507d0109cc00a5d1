//! What the names of a claim range over.

use std::fmt;

use num_rational::BigRational;

use super::NodeId;
use crate::number::Constant;

/// Whether a value is one number, or one for each dimension.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Shape {
    Scalar,
    Vector,
}

impl fmt::Display for Shape {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(if *self == Self::Scalar { "a scalar" } else { "a vector" })
    }
}

/// What a variable is declared to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sort {
    /// A point of the domain at which ω is differentiable.
    Point,
    /// Any vector.
    Vector,
    /// A real within the variable's [`Bounds`].
    Scalar,
    /// A random vector of finite support, centred given all earlier noise.
    Noise,
}

impl Sort {
    pub(crate) fn shape(self) -> Shape {
        match self {
            Self::Scalar => Shape::Scalar,
            Self::Point | Self::Vector | Self::Noise => Shape::Vector,
        }
    }
}

/// A finite end of an interval.
#[derive(Clone, Debug, PartialEq)]
pub struct End {
    /// Where it lies.
    pub value: Constant,
    /// Whether it belongs to the interval.
    pub is_closed: bool,
}

/// The interval in which a scalar lies. A declared end that is not a number is among the assumptions instead.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bounds {
    /// `None` for −∞.
    pub low: Option<End>,
    /// `None` for +∞.
    pub high: Option<End>,
}

impl Bounds {
    /// (0, ∞).
    pub fn positive() -> Self {
        Self { low: Some(End { value: 0.into(), is_closed: false }), high: None }
    }

    /// Whether `value` lies within them.
    pub fn contains(&self, value: &BigRational) -> bool {
        let admits = |end: &End, is_beyond: bool| is_beyond || (end.is_closed && end.value.exact() == value);
        self.low.as_ref().is_none_or(|low| admits(low, value > low.value.exact()))
            && self.high.as_ref().is_none_or(|high| admits(high, value < high.value.exact()))
    }
}

impl fmt::Display for Bounds {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.low {
            Some(End { value, is_closed }) => {
                write!(formatter, "{}{value}", if *is_closed { '[' } else { '(' })?
            }
            None => formatter.write_str("(-inf")?,
        }
        match &self.high {
            Some(End { value, is_closed }) => {
                write!(formatter, ", {value}{}", if *is_closed { ']' } else { ')' })
            }
            None => formatter.write_str(", inf)"),
        }
    }
}

/// A variable that a claim or an expression uses.
#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    /// The name by which a case binds it, such as `x1`, or `a(3)` for a member of a sequence.
    pub name: String,
    /// What it is.
    pub sort: Sort,
    /// Where a scalar lies.
    pub bounds: Bounds,
    /// For noise, its level in the tree of outcomes, from 1; otherwise 0. Noise of one stage shares its outcomes,
    /// and each outcome of a stage branches into those of the next.
    pub stage: usize,
}

/// One thing that is declared of a function or an operator, with a scalar parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Property {
    /// f − m‖·‖²/2 is convex.
    Convex,
    /// ∇f is L-Lipschitz.
    Smooth,
    /// Every subgradient has a norm of at most G.
    BoundedSlope,
    /// ⟨V(u) − V(v), u − v⟩ ≥ m‖u − v‖².
    Monotone,
    /// ‖V(u) − V(v)‖ ≤ L‖u − v‖.
    Lipschitz,
    /// ⟨V(u) − V(v), u − v⟩ ≥ b‖V(u) − V(v)‖².
    Cocoercive,
}

impl Property {
    pub(crate) fn is_of_operators(self) -> bool {
        match self {
            Self::Convex | Self::Smooth | Self::BoundedSlope => false,
            Self::Monotone | Self::Lipschitz | Self::Cocoercive => true,
        }
    }
}

/// A declared function or operator on all of ℝᵈ, in the Euclidean geometry.
///
/// What its class needs of the parameters, as L > 0 and m ≤ L, is among the program's assumptions.
#[derive(Clone, Debug)]
pub(crate) struct Function {
    pub name: String,
    /// At least one, and all of functions or all of operators.
    pub properties: Vec<(Property, NodeId)>,
}

impl Function {
    /// Whether it is an operator that is declared more than once.
    pub(crate) fn is_of_several_classes(&self) -> bool {
        self.is_operator() && self.properties.len() > 1
    }

    pub(crate) fn is_operator(&self) -> bool {
        self.properties.iter().any(|(property, _)| property.is_of_operators())
    }
}
