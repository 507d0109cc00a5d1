//! From the expressions of a claim to Coq terms.
//!
//! `let` is written out, as it is when a claim is evaluated, so no name that an author chose reaches Coq.
//! A vector is a function of the index `i`, and noise is a function of the outcome `w`, which `E` binds.

use super::Untranslatable;
use crate::claim::syntax::{Binding, Chain, Comparison, Expr, ExprKind, Operator, Parsed};
use crate::claim::{Kind, Shape};
use crate::number::Constant;

/// How tightly a term binds in Coq's grammar, from the loosest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Sum,
    Product,
    Negation,
    Power,
    Application,
    Atom,
}

#[derive(Clone)]
struct Term {
    text: String,
    level: Level,
    shape: Shape,
}

impl Term {
    fn new(text: impl Into<String>, level: Level, shape: Shape) -> Self {
        Self { text: text.into(), level, shape }
    }

    fn apply(function: &str, arguments: &[Self], shape: Shape) -> Self {
        let arguments: Vec<String> = arguments.iter().map(|argument| argument.at(Level::Atom)).collect();
        Self::new(format!("{function} {}", arguments.join(" ")), Level::Application, shape)
    }

    /// The text, in brackets if it binds less tightly than `level`.
    fn at(&self, level: Level) -> String {
        if self.level < level { format!("({})", self.text) } else { self.text.clone() }
    }

    /// An entry of a vector. A scalar stands for each of them.
    fn entry(&self, index: &str) -> Self {
        match self.shape {
            Shape::Scalar => self.clone(),
            Shape::Vector => Self::new(format!("{} {index}", self.text), Level::Application, Shape::Scalar),
        }
    }

    /// Applies an operation on scalars, entry by entry if an operand is a vector.
    fn elementwise(operands: &[Self], operation: impl Fn(&[Self]) -> (String, Level)) -> Self {
        let (text, level) = operation(&operands.iter().map(|operand| operand.entry("i")).collect::<Vec<_>>());
        if operands.iter().all(|operand| operand.shape == Shape::Scalar) {
            return Self::new(text, level, Shape::Scalar);
        }
        Self::new(format!("(fun i => {text})"), Level::Atom, Shape::Vector)
    }
}

/// An exact number, as an operand of anything.
pub(super) fn number(value: &Constant) -> String {
    let exact = value.exact();
    if exact.is_integer() && !value.is_negative() { exact.to_string() } else { format!("({exact})") }
}

/// The names that an expression may use besides the built-in ones.
#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    bindings: &'a [Parsed<Binding>],
    parameters: &'a [(&'a String, Term)],
}

impl<'a> Scope<'a> {
    pub(super) fn new(bindings: &'a [Parsed<Binding>]) -> Self {
        Self { bindings, parameters: &[] }
    }

    /// One Coq proposition for each link, with the smaller side on the left.
    pub(super) fn links(self, chain: &Chain) -> Result<Vec<String>, Untranslatable> {
        let link = |(left, comparison, right)| {
            let (sides, relation) = match comparison {
                Comparison::AtMost => ([left, right], "<="),
                Comparison::AtLeast => ([right, left], "<="),
                Comparison::Less => ([left, right], "<"),
                Comparison::Greater => ([right, left], "<"),
                Comparison::Equal => ([left, right], "="),
            };
            let sides = self.terms(sides)?;
            let text = format!("{} {relation} {}", sides[0].entry("i").text, sides[1].entry("i").text);
            let is_scalar = sides.iter().all(|side| side.shape == Shape::Scalar);
            Ok(if is_scalar { text } else { format!("(forall i, (i < dim)%nat -> {text})") })
        };
        chain.links().map(link).collect()
    }

    fn terms<'e>(self, exprs: impl IntoIterator<Item = &'e Expr>) -> Result<Vec<Term>, Untranslatable> {
        exprs.into_iter().map(|expr| self.term(expr)).collect()
    }

    fn term(self, expr: &Expr) -> Result<Term, Untranslatable> {
        Ok(match &expr.kind {
            ExprKind::Number(value) => Term::new(number(value), Level::Atom, Shape::Scalar),
            ExprKind::Name(name) => self.name(name, Vec::new())?,
            ExprKind::Call(name, arguments) => self.name(name, self.terms(arguments)?)?,
            ExprKind::Index(vector, index) => self.term(vector)?.entry(&format!("{index}%nat")),
            ExprKind::Negate(operand) => Term::elementwise(&[self.term(operand)?], |operand| {
                (format!("- {}", operand[0].at(Level::Application)), Level::Negation)
            }),
            ExprKind::Binary(operator, left, right) => {
                let (symbol, level, right_level) = match operator {
                    Operator::Add => ('+', Level::Sum, Level::Product),
                    Operator::Subtract => ('-', Level::Sum, Level::Product),
                    Operator::Multiply => ('*', Level::Product, Level::Power),
                    Operator::Divide => ('/', Level::Product, Level::Power),
                    Operator::Power => return self.power(left, right),
                };
                Term::elementwise(&self.terms([&**left, right])?, |sides| {
                    (format!("{} {symbol} {}", sides[0].at(level), sides[1].at(right_level)), level)
                })
            }
        })
    }

    fn power(self, base: &Expr, exponent: &Expr) -> Result<Term, Untranslatable> {
        match &exponent.kind {
            ExprKind::Number(power) if power.exact().is_integer() => {
                let raise = |base: &[Term]| format!("{} ^ {}", base[0].at(Level::Application), number(power));
                Ok(Term::elementwise(&[self.term(base)?], |base| (raise(base), Level::Power)))
            }
            _ => Err(Untranslatable("an exponent other than a literal whole number".to_owned())),
        }
    }

    fn name(self, name: &str, arguments: Vec<Term>) -> Result<Term, Untranslatable> {
        if let Some((_, value)) = self.parameters.iter().find(|(parameter, _)| *parameter == name) {
            return Ok(value.clone());
        }
        let Some(index) = self.bindings.iter().position(|binding| binding.tree.name == name) else {
            return built_in(name, &arguments);
        };
        let Binding { parameters, body, .. } = &self.bindings[index].tree;
        let parameters: Vec<_> = parameters.iter().zip(arguments).collect();
        Scope { bindings: &self.bindings[..index], parameters: &parameters }.term(body)
    }
}

fn built_in(name: &str, arguments: &[Term]) -> Result<Term, Untranslatable> {
    use Shape::{Scalar, Vector};
    let on_entries = |function: &str| {
        Term::elementwise(arguments, |entries| {
            (Term::apply(function, entries, Scalar).text, Level::Application)
        })
    };
    Ok(match (name, Kind::of(name)) {
        (_, Some(Kind::Noise)) => Term::new(format!("{name} w"), Level::Application, Vector),
        (_, Some(kind)) => Term::new(name, Level::Atom, kind.shape()),
        ("ell", _) => Term::new(name, Level::Atom, Scalar),
        ("d", _) => Term::new("INR dim", Level::Application, Scalar),
        ("sigma2", _) => Term::new("E space (fun w => dual_norm (noise w) ^ 2)", Level::Application, Scalar),
        ("F" | "r" | "Phi" | "omega" | "D" | "bfbe" | "bgm" | "moreau" | "norm" | "dual_norm", _) => {
            Term::apply(name, arguments, Scalar)
        }
        ("grad" | "grad_omega" | "step" | "prox", _) => Term::apply(name, arguments, Vector),
        ("dot" | "sum", _) => Term::apply(&format!("{name} dim"), arguments, Scalar),
        ("min" | "max", _) if arguments.len() == 2 => on_entries(&format!("R{name}")),
        ("abs", _) => on_entries("Rabs"),
        ("log", _) => on_entries("ln"),
        ("sqrt" | "exp", _) => on_entries(name),
        ("E", _) => Term::elementwise(arguments, |value| {
            (format!("E space (fun w => {})", value[0].text), Level::Application)
        }),
        _ => return Err(Untranslatable(format!("this use of `{name}`"))),
    })
}
