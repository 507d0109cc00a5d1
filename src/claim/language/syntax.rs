//! The syntax tree of the claim language.

use std::fmt;
use std::ops::Range;

use crate::number::Constant;

/// A syntax tree with the text that its spans point into.
#[derive(Clone, Debug, PartialEq)]
pub struct Parsed<T> {
    /// The text as written.
    pub text: String,
    /// What it says.
    pub tree: T,
}

/// An expression and the bytes that it covers.
#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    /// The outermost construct.
    pub kind: ExprKind,
    /// Its place in the text.
    pub span: Range<usize>,
}

/// The constructs of an expression. Brackets leave no trace.
#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    /// An exact decimal, never negative.
    Number(Box<Constant>),
    /// A variable, a parameter, a built-in value or a `let` value.
    Name(String),
    /// A built-in or `let` function with its arguments.
    Call(String, Vec<Expr>),
    /// `-a`.
    Negate(Box<Expr>),
    /// `a + b` and the like.
    Binary(Operator, Box<Expr>, Box<Expr>),
    /// `v[i]`, counted from zero.
    Index(Box<Expr>, usize),
}

/// `+ - * / ^`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
}

/// `<= >= < > ==`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    AtMost,
    AtLeast,
    Less,
    Greater,
    Equal,
}

impl Comparison {
    /// Whether equal sides fail it.
    pub fn is_strict(self) -> bool {
        matches!(self, Self::Less | Self::Greater)
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::AtMost => "<=",
            Self::AtLeast => ">=",
            Self::Less => "<",
            Self::Greater => ">",
            Self::Equal => "==",
        })
    }
}

/// `a <= b < c`: a claim or an assumption.
#[derive(Clone, Debug, PartialEq)]
pub struct Chain {
    /// The leftmost expression.
    pub first: Expr,
    /// Each comparison with the expression to its right; at least one.
    pub rest: Vec<(Comparison, Expr)>,
}

impl Chain {
    /// Each comparison between its two neighbours.
    pub fn links(&self) -> impl Iterator<Item = (&Expr, Comparison, &Expr)> {
        let lefts = std::iter::once(&self.first).chain(self.rest.iter().map(|(_, expr)| expr));
        lefts.zip(&self.rest).map(|(left, (comparison, right))| (left, *comparison, right))
    }
}

/// `name = body` or `name(u, v) = body`: an entry of `let`.
#[derive(Clone, Debug, PartialEq)]
pub struct Binding {
    /// The name being defined.
    pub name: String,
    /// Empty for a value.
    pub parameters: Vec<String>,
    /// It may use the parameters and earlier bindings.
    pub body: Expr,
}
