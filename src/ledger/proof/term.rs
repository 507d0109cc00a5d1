//! From the expressions of a claim to Coq terms.
//!
//! `let` is written out, as it is when a claim is evaluated, so no name that an author chose reaches Coq.
//! A vector is a function of the index `i`, and noise is a function of the outcome `w`, which `E` binds.

use super::Untranslatable;
use crate::language::{Comparison, NodeId, Op, Operator, Program, Relation, Shape};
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

/// The Coq proposition of a link, with the smaller side on the left.
pub(super) fn link(program: &Program, relation: &Relation) -> Result<String, Untranslatable> {
    let symbol = match relation.comparison {
        Comparison::AtMost | Comparison::AtLeast => "<=",
        Comparison::Less | Comparison::Greater => "<",
        Comparison::Equal => "=",
    };
    let (low, high) = relation.low_and_high();
    let sides = [term(program, low)?, term(program, high)?];
    let text = format!("{} {symbol} {}", sides[0].entry("i").text, sides[1].entry("i").text);
    let is_scalar = sides.iter().all(|side| side.shape == Shape::Scalar);
    Ok(if is_scalar { text } else { format!("(forall i, (i < dim)%nat -> {text})") })
}

fn term(program: &Program, id: NodeId) -> Result<Term, Untranslatable> {
    let node = &program[id];
    let operands = match node.op {
        Op::Composite | Op::ProxPoint | Op::Moreau => program[node.operands[0]].operands.clone(),
        Op::Envelope | Op::GradientMapping => vec![node.operands[0], node.operands[2]],
        _ => node.operands.clone(),
    };
    let terms: Vec<Term> = operands.iter().map(|&id| term(program, id)).collect::<Result<_, _>>()?;
    let (name, shape) = (node.op.name().unwrap_or_default(), node.shape);
    let on_entries = |function: &str| {
        Term::elementwise(&terms, |entries| {
            (Term::apply(function, entries, Shape::Scalar).text, Level::Application)
        })
    };
    let infix = |symbol: char, level: Level, right: Level| {
        Term::elementwise(&terms, |sides| {
            (format!("{} {symbol} {}", sides[0].at(level), sides[1].at(right)), level)
        })
    };
    let square =
        |norm: &str| Term::new(format!("{} ^ 2", Term::apply(norm, &terms, shape).text), Level::Power, shape);
    Ok(match node.op {
        Op::Constant(slot) => Term::new(number(&program.constants[slot]), Level::Atom, shape),
        Op::Variable(slot) if node.randomness.stage > 0 => {
            Term::new(format!("{} w", program.variables[slot].name), Level::Application, shape)
        }
        Op::Variable(slot) => Term::new(&program.variables[slot].name, Level::Atom, shape),
        Op::Ell => Term::new(name, Level::Atom, shape),
        Op::Dimension => Term::new("INR dim", Level::Application, shape),
        Op::Index(index) => terms[0].entry(&format!("{index}%nat")),
        Op::Negate => {
            Term::elementwise(&terms, |own| (format!("- {}", own[0].at(Level::Application)), Level::Negation))
        }
        Op::Binary(Operator::Add) => infix('+', Level::Sum, Level::Product),
        Op::Binary(Operator::Subtract) => infix('-', Level::Sum, Level::Product),
        Op::Binary(Operator::Multiply) => infix('*', Level::Product, Level::Power),
        Op::Binary(Operator::Divide) => infix('/', Level::Product, Level::Power),
        Op::Binary(Operator::Power)
            if program.constant(operands[1]).is_some_and(|power| power.exact().is_integer()) =>
        {
            Term::elementwise(&terms, |own| {
                (format!("{} ^ {}", own[0].at(Level::Application), own[1].text), Level::Power)
            })
        }
        Op::SquaredNorm => square("norm"),
        Op::SquaredDualNorm => square("dual_norm"),
        Op::Objective
        | Op::Regulariser
        | Op::Composite
        | Op::Omega
        | Op::Divergence
        | Op::Envelope
        | Op::GradientMapping
        | Op::Moreau
        | Op::Norm
        | Op::DualNorm
        | Op::Gradient
        | Op::GradOmega
        | Op::Step
        | Op::ProxPoint => Term::apply(name, &terms, shape),
        Op::Dot | Op::Sum => Term::apply(&format!("{name} dim"), &terms, shape),
        Op::Min | Op::Max | Op::Abs => on_entries(&format!("R{name}")),
        Op::Log => on_entries("ln"),
        Op::Sqrt | Op::Exp => on_entries(name),
        Op::Expectation => Term::elementwise(&terms, |value| {
            (format!("E space (fun w => {})", value[0].text), Level::Application)
        }),
        Op::Binary(Operator::Power) => {
            return Err(Untranslatable("an exponent other than a whole number".into()));
        }
        other => {
            return Err(Untranslatable(format!("this use of `{}`", other.name().unwrap_or("an operation"))));
        }
    })
}
