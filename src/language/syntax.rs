//! The syntax tree of the claim language. Only the compiler reads it.

use std::ops::Range;

use super::{Comparison, Op, Operator, Property, Sort};
use crate::number::Constant;

/// A syntax tree with the text that its spans point into.
#[derive(Clone, Debug)]
pub(super) struct Parsed<T> {
    pub text: String,
    pub tree: T,
}

/// An expression and the bytes that it covers.
#[derive(Clone, Debug)]
pub(super) struct Expr {
    pub kind: ExprKind,
    pub span: Range<usize>,
}

/// The constructs of an expression. Brackets leave no trace.
#[derive(Clone, Debug)]
pub(super) enum ExprKind {
    /// An exact decimal, never negative.
    Number(Box<Constant>),
    Name(String),
    Call(String, Vec<Expr>),
    Negate(Box<Expr>),
    Binary(Operator, Box<Expr>, Box<Expr>),
    /// `v[i]`.
    Index(Box<Expr>, Box<Expr>),
    /// `sum(k in A..B, e)` and the like.
    Fold(Fold, Box<Counter>, Box<Expr>),
    /// `E(i ~ law, e)`.
    Draw(String, Box<Expr>, Box<Expr>),
}

/// How the terms of a range are combined.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fold {
    pub op: Op,
    /// The value over an empty range, if there is one.
    pub empty: Option<i32>,
}

impl Fold {
    pub(super) fn named(name: &str) -> Option<Self> {
        let (op, empty) = match name {
            "sum" => (Op::Binary(Operator::Add), Some(0)),
            "prod" => (Op::Binary(Operator::Multiply), Some(1)),
            "min" => (Op::Min, None),
            "max" => (Op::Max, None),
            _ => return None,
        };
        Some(Self { op, empty })
    }
}

/// `k in A..B`, with both ends included.
#[derive(Clone, Debug)]
pub(super) struct Counter {
    pub name: String,
    pub first: Expr,
    pub last: Expr,
}

/// A claim or an assumption.
#[derive(Clone, Debug)]
pub(super) enum Condition {
    /// `a <= b < c`: the leftmost expression, then each comparison with the expression to its right.
    Chain(Expr, Vec<(Comparison, Expr)>),
    All(Counter, Box<Condition>),
}

/// What an entry defines or declares: `next`, `B(u, v)`, `p(0)` or `p(k+1)`.
#[derive(Clone, Debug)]
pub(super) struct Head {
    pub name: String,
    pub patterns: Vec<Pattern>,
    pub span: Range<usize>,
}

/// `u`, `k+1` or `0`: an argument is the parameter plus the offset.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Pattern {
    pub parameter: Option<String>,
    pub offset: i32,
}

impl Pattern {
    pub(super) fn needs_an_integer(&self) -> bool {
        self.parameter.is_none() || self.offset != 0
    }
}

impl Head {
    pub(super) fn parameters(&self) -> impl Iterator<Item = &str> {
        self.patterns.iter().filter_map(|pattern| pattern.parameter.as_deref())
    }
}

/// An entry of `let`.
#[derive(Clone, Debug)]
pub(super) struct Binding {
    pub head: Head,
    pub body: Expr,
}

/// An entry of `vars`.
#[derive(Clone, Debug)]
pub(super) struct Declaration {
    pub heads: Vec<Head>,
    pub set: Set,
}

/// What follows `in`.
#[derive(Clone, Debug)]
pub(super) enum Set {
    /// All of a sort.
    Every(Sort),
    Positive,
    /// Each end, and whether it is closed.
    Interval([(Expr, bool); 2]),
    Integers([Expr; 2]),
    /// Each property with its parameter, which is zero if it is left out.
    Class(Vec<(Property, Option<Expr>)>),
}

const SORTS: [(&str, Set); 5] = [
    ("reals", Set::Every(Sort::Scalar)),
    ("positive", Set::Positive),
    ("points", Set::Every(Sort::Point)),
    ("vectors", Set::Every(Sort::Vector)),
    ("noises", Set::Every(Sort::Noise)),
];

/// Each class as the manual writes it, with its properties in the order of its parameters.
const CLASSES: [(&str, &[Property]); 9] = [
    ("convex", &[Property::Convex]),
    ("convex(m)", &[Property::Convex]),
    ("lipschitz_convex(G)", &[Property::BoundedSlope, Property::Convex]),
    ("smooth(L)", &[Property::Smooth]),
    ("smooth(L, m)", &[Property::Smooth, Property::Convex]),
    ("monotone", &[Property::Monotone]),
    ("monotone(m)", &[Property::Monotone]),
    ("lipschitz(L)", &[Property::Lipschitz]),
    ("cocoercive(b)", &[Property::Cocoercive]),
];

impl Set {
    pub(super) fn named(name: &str, parameters: Vec<Expr>) -> Option<Self> {
        let is_called = |usage: &str| {
            usage.split('(').next() == Some(name) && usage.matches(['(', ',']).count() == parameters.len()
        };
        if let Some((_, set)) = SORTS.iter().find(|(usage, _)| is_called(usage)) {
            return Some(set.clone());
        }
        let (_, properties) = CLASSES.iter().find(|(usage, _)| is_called(usage))?;
        let mut parameters = parameters.into_iter();
        Some(Self::Class(properties.iter().map(|&property| (property, parameters.next())).collect()))
    }

    pub(super) fn choices() -> String {
        let names: Vec<&str> =
            SORTS.map(|(name, _)| name).into_iter().chain(CLASSES.map(|(name, _)| name)).collect();
        format!("write an interval such as [0, 1), integers such as 1..10, or one of {}", names.join(", "))
    }

    /// The expressions within it.
    pub(super) fn parts(&self) -> Vec<&Expr> {
        match self {
            Self::Every(_) | Self::Positive => Vec::new(),
            Self::Interval(ends) => {
                ends.iter().map(|(end, _)| end).filter(|end| end.infinity().is_none()).collect()
            }
            Self::Integers(ends) => ends.iter().collect(),
            Self::Class(properties) => {
                properties.iter().filter_map(|(_, parameter)| parameter.as_ref()).collect()
            }
        }
    }
}

impl Expr {
    /// If it spells an infinite end of an interval, whether that is +∞.
    pub(super) fn infinity(&self) -> Option<bool> {
        match &self.kind {
            ExprKind::Negate(operand) => operand.infinity().map(|is_positive| !is_positive),
            _ => matches!(self.as_name(), Some("inf" | "infinity")).then_some(true),
        }
    }

    pub(super) fn as_name(&self) -> Option<&str> {
        if let ExprKind::Name(name) = &self.kind { Some(name) } else { None }
    }
}
