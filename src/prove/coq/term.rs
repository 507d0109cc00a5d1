//! Coq terms, with no more brackets than Coq needs.
//!
//! A vector is a function of the index `i`. Noise is a function of the outcome `w`.

use std::fmt;
use std::ops::{Add, Div, Mul, Neg, Sub};

use crate::language::Shape::{self, Scalar, Vector};

/// How tightly a term binds in Coq's grammar, from the loosest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Sum,
    Product,
    Negation,
    Power,
    Application,
    Atom,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Term {
    text: String,
    level: Level,
    shape: Shape,
    /// Whether `text` is a vector's entry `i`, and not the vector.
    is_entry: bool,
}

impl Term {
    fn new(text: String, level: Level, shape: Shape) -> Self {
        Self { text, level, shape, is_entry: false }
    }

    pub(super) fn name(name: impl Into<String>, shape: Shape) -> Self {
        Self::new(name.into(), Level::Atom, shape)
    }

    /// An integer or a fraction.
    pub(super) fn number(value: impl fmt::Display) -> Self {
        let text = value.to_string();
        Self::name(if text.contains(['-', '/']) { format!("({text})") } else { text }, Scalar)
    }

    /// `function` may come with its first arguments.
    pub(super) fn apply(function: &str, arguments: &[Self], shape: Shape) -> Self {
        let text = arguments.iter().fold(function.to_owned(), |text, next| text + " " + &next.argument());
        let level = if text.contains(' ') { Level::Application } else { Level::Atom };
        Self::new(text, level, shape)
    }

    /// The function from `binder` to this, as an argument.
    pub(super) fn bound(&self, binder: &str) -> Self {
        Self::name(format!("(fun {binder} => {self})"), self.shape)
    }

    /// Applies an operation on scalars, entry by entry if an operand is a vector.
    pub(super) fn entrywise(operands: &[Self], operation: impl FnOnce(&[Self]) -> Self) -> Self {
        let result = operation(&operands.iter().map(Self::entry).collect::<Vec<_>>());
        if operands.iter().all(|operand| operand.shape == Scalar) { result } else { result.filled() }
    }

    /// The vector whose entry `i` this is.
    pub(super) fn filled(self) -> Self {
        Self { shape: Vector, is_entry: true, ..self }
    }

    /// The entry `i` of a vector. A scalar stands for each of them.
    pub(super) fn entry(&self) -> Self {
        if self.shape == Scalar || self.is_entry {
            return Self::new(self.text.clone(), self.level, Scalar);
        }
        self.at("i")
    }

    /// An entry of a vector.
    pub(super) fn at(&self, index: &str) -> Self {
        Self::new(format!("{} {index}", self.within(Level::Application)), Level::Application, Scalar)
    }

    pub(super) fn power(&self, exponent: impl fmt::Display) -> Self {
        Self::entrywise(std::slice::from_ref(self), |base| {
            Self::new(format!("{} ^ {exponent}", base[0].within(Level::Application)), Level::Power, Scalar)
        })
    }

    pub(super) fn shape(&self) -> Shape {
        self.shape
    }

    /// Its type in Coq.
    pub(super) fn sort(&self) -> &'static str {
        if self.shape == Vector { "vec" } else { "R" }
    }

    pub(super) fn len(&self) -> usize {
        self.text.len()
    }

    /// The text, fit to follow a function.
    pub(super) fn argument(&self) -> String {
        self.within(Level::Atom)
    }

    /// The text, in brackets if it binds less tightly than `level`.
    fn within(&self, level: Level) -> String {
        if self.is_entry || self.level < level { format!("({self})") } else { self.text.clone() }
    }
}

impl fmt::Display for Term {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}{}", if self.is_entry { "fun i : nat => " } else { "" }, self.text)
    }
}

macro_rules! infix {
    ($($operation:ident $method:ident $symbol:literal $level:ident $right:ident;)*) => {$(
        impl $operation for Term {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                Self::entrywise(&[self, other], |sides| {
                    let [left, right] = [sides[0].within(Level::$level), sides[1].within(Level::$right)];
                    Self::new(format!("{left} {} {right}", $symbol), Level::$level, Scalar)
                })
            }
        }
    )*};
}

infix! {
    Add add '+' Sum Product;
    Sub sub '-' Sum Product;
    Mul mul '*' Product Power;
    Div div '/' Product Power;
}

impl Neg for Term {
    type Output = Self;

    fn neg(self) -> Self {
        Self::entrywise(&[self], |operand| {
            Self::new(format!("- {}", operand[0].within(Level::Application)), Level::Negation, Scalar)
        })
    }
}
