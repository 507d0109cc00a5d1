//! Resolves names, checks shapes, inlines `let` and merges equal subexpressions.

use std::collections::HashMap;
use std::ops::Range;

use num_rational::BigRational;

use super::names::Function;
use super::parse::MAX_HEIGHT;
use super::program::Node;
use super::scope::{Scope, check_binding};
use super::syntax::{Binding, Chain, Expr, ExprKind, Operator, Parsed};
use super::{Diagnostic, Kind, NodeId, Op, Program, Relation, Shape, Variable};
use crate::claim::MAX_DIM;
use crate::number::{Constant, Elementary, GmpFraction, Real};

/// The operations of a claim once its functions are inlined.
const MAX_OPERATIONS: usize = 100_000;

/// The bits of a number that literals alone determine.
const MAX_CONSTANT_BITS: u64 = 1 << 17;

type Result<T> = std::result::Result<T, Diagnostic>;

/// What the evaluator may assume of a point variable.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Points {
    InTheDomain,
    /// They may miss it by rounding, so steps and measures move them there first.
    AsGiven,
}

pub(crate) struct Compiler<'a> {
    bindings: &'a [Parsed<Binding>],
    points: Points,
    program: Program,
    known_nodes: HashMap<(Op, Vec<NodeId>), NodeId>,
    known_constants: HashMap<BigRational, usize>,
    /// The values of the nodes that literals alone determine, where they are rational.
    rationals: HashMap<NodeId, GmpFraction>,
    /// Each inlined binding, by its name and arguments.
    inlined: HashMap<(String, Vec<NodeId>), NodeId>,
    depth: usize,
    operations: usize,
}

impl<'a> Compiler<'a> {
    /// Checks the bindings, whether or not they are used. Only those that are used reach the program.
    pub(crate) fn new(bindings: &'a [Parsed<Binding>], points: Points) -> Result<Self> {
        let mut trial = Self::unchecked(bindings, points);
        for (index, binding) in bindings.iter().enumerate() {
            check_binding(binding, &bindings[..index], &bindings[index..])?;
            if binding.tree.parameters.is_empty() {
                trial.name(&binding.tree.name, &[], Scope::top(&binding.text, bindings))?;
            }
        }
        Ok(Self::unchecked(bindings, points))
    }

    fn unchecked(bindings: &'a [Parsed<Binding>], points: Points) -> Self {
        Self {
            bindings,
            points,
            program: Program::default(),
            known_nodes: HashMap::new(),
            known_constants: HashMap::new(),
            rationals: HashMap::new(),
            inlined: HashMap::new(),
            depth: 0,
            operations: 0,
        }
    }

    pub(crate) fn finish(self) -> Program {
        self.program
    }

    pub(crate) fn expression(&mut self, text: &str, expr: &Expr) -> Result<NodeId> {
        let scope = Scope::top(text, self.bindings);
        scope.check_names(expr)?;
        self.lower(expr, scope)
    }

    pub(crate) fn chain(&mut self, Parsed { text, tree }: &Parsed<Chain>) -> Result<Vec<Relation>> {
        tree.links()
            .map(|(left, comparison, right)| {
                let texts = [left, right].map(|side| text[side.span.clone()].to_owned());
                Ok(Relation {
                    left: self.expression(text, left)?,
                    comparison,
                    right: self.expression(text, right)?,
                    texts,
                })
            })
            .collect()
    }

    fn lower(&mut self, expr: &Expr, scope: Scope) -> Result<NodeId> {
        (self.depth, self.operations) = (self.depth + 1, self.operations + 1);
        if self.depth > MAX_HEIGHT || self.operations > MAX_OPERATIONS {
            let limits = format!("{MAX_OPERATIONS} operations, and chain at most {MAX_HEIGHT}");
            return Err(scope.fault(&expr.span, format!("written out, a claim may have at most {limits}")));
        }
        let node = match &expr.kind {
            ExprKind::Number(value) => self.constant(value),
            ExprKind::Name(name) => self.name(name, &[], scope)?,
            ExprKind::Call(name, arguments) => self.call(name, arguments, scope)?,
            ExprKind::Negate(operand) => {
                let operand = self.lower(operand, scope)?;
                self.node(Op::Negate, &[operand])
            }
            ExprKind::Binary(operator, left, right) => {
                let operands = [self.lower(left, scope)?, self.lower(right, scope)?];
                self.binary(*operator, operands).map_err(|message| scope.fault(&expr.span, message))?
            }
            ExprKind::Index(vector, index) => self.index(vector, *index, &expr.span, scope)?,
        };
        self.depth -= 1;
        Ok(node)
    }

    fn index(&mut self, vector: &Expr, index: usize, span: &Range<usize>, scope: Scope) -> Result<NodeId> {
        let operand = self.lower(vector, scope)?;
        if self.program.nodes[operand].shape == Shape::Scalar {
            return Err(scope.fault(&vector.span, "only a vector has entries, but this is a scalar".into()));
        }
        if index >= MAX_DIM {
            return Err(scope.fault(span, format!("an index must be below the largest dimension, {MAX_DIM}")));
        }
        Ok(self.node(Op::Index(index), &[operand]))
    }

    /// A name that [`Scope::check_names`] has passed, other than a built-in function.
    fn name(&mut self, name: &str, arguments: &[NodeId], scope: Scope) -> Result<NodeId> {
        if let Some(position) = scope.parameters.iter().position(|parameter| parameter == name) {
            return Ok(scope.arguments[position]);
        }
        if let Some((body, inner)) = scope.inside(name, arguments) {
            let key = (name.to_owned(), arguments.to_vec());
            if let Some(&node) = self.inlined.get(&key) {
                return Ok(node);
            }
            let node = self.lower(body, inner)?;
            self.inlined.insert(key, node);
            return Ok(node);
        }
        Ok(match (name, Kind::of(name)) {
            (_, Some(kind)) => self.variable(name, kind),
            ("d", _) => self.node(Op::Dimension, &[]),
            ("ell", _) => self.node(Op::Ell, &[]),
            ("mu", _) => self.node(Op::Mu, &[]),
            _ => {
                let noise = self.variable("noise", Kind::Noise);
                let square = self.node(Op::SquaredDualNorm, &[noise]);
                self.node(Op::Expectation, &[square])
            }
        })
    }

    fn call(&mut self, name: &str, arguments: &[Expr], scope: Scope) -> Result<NodeId> {
        let operands: Vec<NodeId> =
            arguments.iter().map(|argument| self.lower(argument, scope)).collect::<Result<_>>()?;
        let Some(function) = Function::named(name).find(|known| known.parameters.len() == operands.len())
        else {
            return self.name(name, &operands, scope);
        };
        for ((argument, &operand), wanted) in arguments.iter().zip(&operands).zip(function.parameters) {
            let found = self.program.nodes[operand].shape;
            if let Some(wanted) = wanted.filter(|&wanted| wanted != found) {
                return Err(scope
                    .fault(&argument.span, format!("`{name}` needs {wanted} here, but this is {found}"))
                    .with_hint(format!("as in {}", function.usage)));
            }
        }
        Ok(self.apply(function.op, operands))
    }

    /// Splits a built-in function into the parts that others may share.
    fn apply(&mut self, op: Op, mut operands: Vec<NodeId>) -> NodeId {
        let needs_domain =
            matches!(op, Op::Step | Op::Envelope | Op::GradientMapping | Op::ProxPoint | Op::Moreau);
        if needs_domain && self.points == Points::AsGiven && self.is_point_variable(operands[0]) {
            operands[0] = self.node(Op::Settled, &operands[..1]);
        }
        let operands = match op {
            Op::Composite => vec![self.node(Op::Objective, &operands), self.node(Op::Regulariser, &operands)],
            Op::Envelope | Op::GradientMapping => {
                vec![operands[0], self.node(Op::Gradient, &operands[..1]), operands[1]]
            }
            Op::ProxPoint | Op::Moreau => vec![self.node(Op::Proximal, &operands)],
            Op::Expectation if !self.program.nodes[operands[0]].is_random => return operands[0],
            _ => operands,
        };
        self.node(op, &operands)
    }

    fn is_point_variable(&self, id: NodeId) -> bool {
        matches!(self.program.nodes[id].op, Op::Variable(slot) if self.program.variables[slot].kind == Kind::Point)
    }

    fn binary(
        &mut self,
        operator: Operator,
        [left, right]: [NodeId; 2],
    ) -> std::result::Result<NodeId, String> {
        let exponent = self.rationals.get(&right).filter(|_| operator == Operator::Power).map(Real::to_f64);
        if exponent.is_some_and(|exponent| exponent.abs() > f64::from(Constant::MAX_EXPONENT)) {
            return Err(format!("this exponent is past the limit of ±{}", Constant::MAX_EXPONENT));
        }
        let is_square = exponent.is_some() && self.rationals[&right].value().is_some_and(|power| *power == 2);
        let (base, inner) = (self.program.nodes[left].op, self.program.nodes[left].operands.clone());
        match base {
            Op::Norm if is_square => return Ok(self.node(Op::SquaredNorm, &inner)),
            Op::DualNorm if is_square => return Ok(self.node(Op::SquaredDualNorm, &inner)),
            _ => {}
        }
        let node = self.node(Op::Binary(operator), &[left, right]);
        if let Some((a, b)) = self.rationals.get(&left).zip(self.rationals.get(&right)) {
            let too_large = || format!("this number is past the limit of {MAX_CONSTANT_BITS} bits");
            if exponent
                .is_some_and(|exponent| exponent.abs() * (bits(a) - 1) as f64 > MAX_CONSTANT_BITS as f64)
            {
                return Err(too_large());
            }
            let value = operator.apply(a, b);
            if bits(&value) > MAX_CONSTANT_BITS {
                return Err(too_large());
            }
            self.rationals.insert(node, value);
        }
        Ok(node)
    }

    fn constant(&mut self, value: &Constant) -> NodeId {
        let constants = &mut self.program.constants;
        let slot = *self.known_constants.entry(value.exact().clone()).or_insert_with(|| {
            constants.push(value.clone());
            constants.len() - 1
        });
        let node = self.node(Op::Constant(slot), &[]);
        self.rationals.insert(node, GmpFraction::zero().constant(value));
        node
    }

    fn variable(&mut self, name: &str, kind: Kind) -> NodeId {
        let variables = &mut self.program.variables;
        let slot = variables.iter().position(|variable| variable.name == name).unwrap_or_else(|| {
            variables.push(Variable { name: name.to_owned(), kind });
            variables.len() - 1
        });
        self.node(Op::Variable(slot), &[])
    }

    fn node(&mut self, op: Op, operands: &[NodeId]) -> NodeId {
        let Program { nodes, variables, .. } = &mut self.program;
        let id = *self.known_nodes.entry((op, operands.to_vec())).or_insert_with(|| {
            let inputs = || operands.iter().map(|&operand| &nodes[operand]);
            let (shape, is_random) = match op {
                Op::Variable(slot) => (variables[slot].kind.shape(), variables[slot].kind == Kind::Noise),
                _ => (
                    op.shape(inputs().map(|node| node.shape).max().unwrap_or(Shape::Scalar)),
                    op != Op::Expectation && inputs().any(|node| node.is_random),
                ),
            };
            nodes.push(Node { op, operands: operands.to_vec(), shape, is_random });
            nodes.len() - 1
        });
        if op == Op::Negate
            && let Some(value) = self.rationals.get(&operands[0])
        {
            self.rationals.insert(id, -value.clone());
        }
        id
    }
}

/// The length of the longer of numerator and denominator, and at least one.
fn bits(value: &GmpFraction) -> u64 {
    value
        .value()
        .map_or(1, |value| value.numer().significant_bits().max(value.denom().significant_bits()).into())
}

impl Operator {
    #[inline]
    pub(crate) fn apply<R: Elementary>(self, left: &R, right: &R) -> R {
        match self {
            Self::Add => left.clone() + right,
            Self::Subtract => left.clone() - right,
            Self::Multiply => left.clone() * right,
            Self::Divide => left.clone() / right,
            Self::Power => left.pow(right),
        }
    }
}
