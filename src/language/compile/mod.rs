//! From syntax to nodes: checks shapes, and writes out sums, coins and `all`.

mod call;
mod declare;

use std::collections::HashMap;
use std::ops::{Range, RangeInclusive};

use super::builder::Builder;
use super::names::Names;
use super::syntax::{Condition, Counter, Expr, ExprKind, Fold};
use super::{Diagnostic, MAX_DIM, MAX_DRAWS, NodeId, Op, Operator, Relation, Result, Shape};
use crate::number::{Constant, Real};

/// The operations of a claim at one horizon, once everything is written out.
const MAX_OPERATIONS: usize = 1_000_000;

/// How many of them may wait on each other, as the steps of a recurrence do.
const MAX_DEPTH: usize = 20_000;

/// The stack that this depth may take. Only the part that is used costs memory.
pub(super) const STACK_BYTES: usize = MAX_DEPTH << 13;

/// What the evaluator may assume of a point variable.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Points {
    InTheDomain,
    /// They may miss it by rounding, so steps and measures move them there first.
    AsGiven,
}

/// The text being compiled, and the values of its parameters and counters.
#[derive(Clone)]
pub(super) struct Scope<'a> {
    text: &'a str,
    locals: Vec<(&'a str, NodeId)>,
}

impl<'a> Scope<'a> {
    pub(super) fn of(text: &'a str) -> Self {
        Self { text, locals: Vec::new() }
    }

    fn with(&self, name: &'a str, value: NodeId) -> Self {
        Self { text: self.text, locals: [self.locals.as_slice(), &[(name, value)]].concat() }
    }

    fn fault(&self, span: &Range<usize>, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(self.text, span.clone(), message)
    }
}

/// Compiles texts whose names [`Names`] has checked.
pub(super) struct Compiler<'a> {
    names: &'a Names,
    points: Points,
    pub builder: Builder,
    /// Each use of a name of `let` or `vars` with its arguments; `None` while it is being written out.
    written: HashMap<(&'a str, Vec<NodeId>), Option<NodeId>>,
    draws: u8,
    depth: usize,
    operations: usize,
}

impl<'a> Compiler<'a> {
    pub(super) fn new(names: &'a Names, points: Points, horizon: Vec<(String, i64)>) -> Self {
        let mut builder = Builder::default();
        builder.program.horizon = horizon;
        builder.program.declared = names.declared().cloned().collect();
        Self { names, points, builder, written: HashMap::new(), draws: 0, depth: 0, operations: 0 }
    }

    /// The relations that `condition` comes to.
    pub(super) fn condition(&mut self, condition: &'a Condition, scope: &Scope<'a>) -> Result<Vec<Relation>> {
        let mut relations = Vec::new();
        match condition {
            Condition::All(counter, inner) => {
                for value in self.range(counter, scope)? {
                    self.count(&counter.last.span, scope)?;
                    let scope = scope.with(&counter.name, self.builder.integer(value));
                    relations.append(&mut self.condition(inner, &scope)?);
                }
            }
            Condition::Chain(first, rest) => {
                let counters =
                    scope.locals.iter().map(|&(name, id)| Some((name, self.builder.as_integer(id)?)));
                let counters = super::assignments(counters.flatten());
                let lefts = [first].into_iter().chain(rest.iter().map(|(_, side)| side));
                for (link, (left, &(comparison, ref right))) in lefts.zip(rest).enumerate() {
                    let texts = [left, right].map(|side| scope.text[side.span.clone()].to_owned());
                    let (left, right) = (self.expression(left, scope)?, self.expression(right, scope)?);
                    relations.push(Relation {
                        left,
                        comparison,
                        right,
                        link,
                        texts,
                        counters: counters.clone(),
                    });
                }
            }
        }
        Ok(relations)
    }

    pub(super) fn expression(&mut self, expr: &'a Expr, scope: &Scope<'a>) -> Result<NodeId> {
        self.count(&expr.span, scope)?;
        self.depth += 1;
        let node = self.lower(expr, scope)?;
        self.depth -= 1;
        Ok(node)
    }

    /// The value of an expression that has to be an integer by now.
    pub(super) fn integer(&mut self, expr: &'a Expr, scope: &Scope<'a>) -> Result<i64> {
        let node = self.expression(expr, scope)?;
        self.builder.as_integer(node).ok_or_else(|| not_an_integer(&expr.span, scope))
    }

    fn count(&mut self, span: &Range<usize>, scope: &Scope) -> Result<()> {
        self.operations += 1;
        if self.depth > MAX_DEPTH || self.operations > MAX_OPERATIONS {
            let limits = format!("{MAX_OPERATIONS} operations, and chain at most {MAX_DEPTH}");
            return Err(scope.fault(span, format!("written out, a claim may have at most {limits}")));
        }
        Ok(())
    }

    fn lower(&mut self, expr: &'a Expr, scope: &Scope<'a>) -> Result<NodeId> {
        match &expr.kind {
            ExprKind::Number(value) => Ok(self.builder.constant(value)),
            ExprKind::Name(name) => self.call(name, &[], &expr.span, scope),
            ExprKind::Call(name, arguments) => self.call(name, arguments, &expr.span, scope),
            ExprKind::Negate(operand) => {
                let operand = self.expression(operand, scope)?;
                Ok(self.builder.node(Op::Negate, &[operand]))
            }
            ExprKind::Binary(operator, left, right) => {
                let (left, right) = (self.expression(left, scope)?, self.expression(right, scope)?);
                let (limit, exponent) = (Constant::MAX_EXPONENT, self.builder.value(right).map(Real::to_f64));
                if *operator == Operator::Power
                    && exponent.is_some_and(|power| power.abs() > f64::from(limit))
                {
                    return Err(
                        scope.fault(&expr.span, format!("this exponent is past the limit of ±{limit}"))
                    );
                }
                Ok(self.builder.binary(*operator, left, right))
            }
            ExprKind::Index(vector, index) => self.entry(vector, index, scope),
            ExprKind::Fold(fold, counter, body) => self.fold(*fold, counter, body, scope),
            ExprKind::Draw(drawn, law, body) => self.draw(drawn, law, body, scope),
        }
    }

    fn entry(&mut self, vector: &'a Expr, index: &'a Expr, scope: &Scope<'a>) -> Result<NodeId> {
        let operand = self.expression(vector, scope)?;
        let operand = self.shaped(operand, Shape::Vector);
        let operand = operand
            .ok_or_else(|| scope.fault(&vector.span, "only a vector has entries, but this is a scalar"))?;
        let place = self.expression(index, scope)?;
        Ok(match self.index(place, &index.span, scope)? {
            Some(index) => self.builder.node(Op::Index(index), &[operand]),
            None => {
                let unit = self.builder.node(Op::Unit, &[place]);
                self.builder.node(Op::Dot, &[operand, unit])
            }
        })
    }

    /// The entry that a node picks, or `None` if it is drawn.
    fn index(&self, node: NodeId, span: &Range<usize>, scope: &Scope) -> Result<Option<usize>> {
        match self.builder.as_integer(node).map(usize::try_from) {
            Some(Ok(index)) if index < MAX_DIM => Ok(Some(index)),
            _ if matches!(self.builder.program[node].op, Op::Drawn(_)) => Ok(None),
            _ => Err(scope
                .fault(
                    span,
                    format!("an index must be an integer from 0, below the largest dimension, {MAX_DIM}"),
                )
                .with_hint("or one that is drawn, as in E(i ~ x, g[i])".to_owned())),
        }
    }

    /// The node, if it has this shape. Zero also stands for the zero vector, as an empty sum of vectors must.
    fn shaped(&mut self, node: NodeId, wanted: Shape) -> Option<NodeId> {
        match self.builder.shape(node) {
            found if found == wanted => Some(node),
            Shape::Scalar if self.is_zero(node) => Some(self.builder.node(Op::Fill, &[node])),
            Shape::Scalar | Shape::Vector => None,
        }
    }

    /// Whether the node is zero, or sums and multiples of it.
    fn is_zero(&self, root: NodeId) -> bool {
        let (program, mut zeros) = (&self.builder.program, Vec::new());
        for id in program.schedule(&[root]) {
            let mut operands =
                program[id].operands.iter().map(|operand| zeros.binary_search(operand).is_ok());
            let is_zero = match program[id].op {
                Op::Binary(Operator::Multiply) => operands.any(|is_zero| is_zero),
                Op::Binary(Operator::Add | Operator::Subtract) => operands.all(|is_zero| is_zero),
                Op::Binary(Operator::Divide) | Op::Negate => operands.next() == Some(true),
                _ => self.builder.as_integer(id) == Some(0),
            };
            zeros.extend(is_zero.then_some(id));
        }
        zeros.last() == Some(&root)
    }

    fn range(&mut self, counter: &'a Counter, scope: &Scope<'a>) -> Result<RangeInclusive<i64>> {
        Ok(self.integer(&counter.first, scope)?..=self.integer(&counter.last, scope)?)
    }

    fn fold(
        &mut self,
        fold: Fold,
        counter: &'a Counter,
        body: &'a Expr,
        scope: &Scope<'a>,
    ) -> Result<NodeId> {
        let (range, mut total) = (self.range(counter, scope)?, None);
        for value in range.clone() {
            let scope = scope.with(&counter.name, self.builder.integer(value));
            let term = self.expression(body, &scope)?;
            total = Some(total.map_or(term, |total| self.builder.node(fold.op, &[total, term])));
        }
        total.or_else(|| Some(self.builder.integer(fold.empty?.into()))).ok_or_else(|| {
            let message = format!(
                "the range {}..{} is empty, and has no least or greatest",
                range.start(),
                range.end()
            );
            scope.fault(&(counter.first.span.start..counter.last.span.end), message)
        })
    }

    fn draw(&mut self, drawn: &'a str, law: &'a Expr, body: &'a Expr, scope: &Scope<'a>) -> Result<NodeId> {
        if let Some(chance) = self.names.coin(law) {
            let mut operands = vec![self.operand("coin", chance, Shape::Scalar, scope)?];
            for side in [1, 0] {
                let scope = scope.with(drawn, self.builder.integer(side));
                operands.push(self.expression(body, &scope)?);
            }
            return Ok(self.builder.node(Op::Coin, &operands));
        }
        let (weights, level) = (self.operand("~", law, Shape::Vector, scope)?, self.draws);
        if level == MAX_DRAWS {
            return Err(scope.fault(&law.span, format!("at most {MAX_DRAWS} drawn indices may nest")));
        }
        let scope = scope.with(drawn, self.builder.node(Op::Drawn(level), &[]));
        self.draws += 1;
        let value = self.expression(body, &scope)?;
        self.draws -= 1;
        Ok(self.builder.node(Op::Average(level), &[weights, value]))
    }

    /// An argument of `callee`, which has to have this shape.
    fn operand(&mut self, callee: &str, expr: &'a Expr, wanted: Shape, scope: &Scope<'a>) -> Result<NodeId> {
        let node = self.expression(expr, scope)?;
        self.fitted(callee, (node, &expr.span), wanted, scope)
    }

    fn fitted(
        &mut self,
        callee: &str,
        (node, span): Argument,
        wanted: Shape,
        scope: &Scope,
    ) -> Result<NodeId> {
        let found = self.builder.shape(node);
        let misfit = || scope.fault(span, format!("`{callee}` needs {wanted} here, but this is {found}"));
        self.shaped(node, wanted).ok_or_else(misfit)
    }
}

/// A compiled argument, and where it was written.
type Argument<'s> = (NodeId, &'s Range<usize>);

fn not_an_integer(span: &Range<usize>, scope: &Scope) -> Diagnostic {
    let hint =
        "use numbers, counters, and names declared as in `N in 1..10`; for all entries of a vector, sum(v)";
    scope.fault(span, format!("this must be an integer, within ±{}", i32::MAX)).with_hint(hint.to_owned())
}
