//! The use of a name: built-in functions, entries of `let`, recurrences, and calls that take a function.

use std::ops::Range;

use super::{Argument, Compiler, Points, Scope, not_an_integer};
use crate::language::derivative::NoDerivative;
use crate::language::names::{Functional, Meaning};
use crate::language::operation::BuiltIn;
use crate::language::syntax::{Binding, Expr, Parsed, Pattern};
use crate::language::{Bounds, Need, NodeId, Op, Operator, Result, Shape, Sort, Variable};

/// The variable behind `argmin(Phi)`, by the name under which a case binds it.
const MINIMISER: &str = "argmin(Phi)";

impl<'a> Compiler<'a> {
    pub(in crate::language) fn call(
        &mut self,
        name: &'a str,
        arguments: &'a [Expr],
        span: &Range<usize>,
        scope: &Scope<'a>,
    ) -> Result<NodeId> {
        if let Some(&(_, value)) = scope.locals.iter().rfind(|(local, _)| *local == name) {
            return Ok(value);
        }
        if let Some(Meaning::Functional(functional)) = self.names.meaning(name, arguments.len()) {
            return self.functional(functional, name, arguments, scope);
        }
        let compiled = |expr: &'a Expr| Ok((self.expression(expr, scope)?, &expr.span));
        let arguments: Vec<Argument> = arguments.iter().map(compiled).collect::<Result<_>>()?;
        self.apply(name, &arguments, span, scope)
    }

    fn apply(
        &mut self,
        name: &'a str,
        arguments: &[Argument],
        span: &Range<usize>,
        scope: &Scope,
    ) -> Result<NodeId> {
        match self.names.meaning(name, arguments.len()) {
            Some(Meaning::BuiltIn(built_in)) => self.built_in(built_in, arguments, scope),
            Some(Meaning::Let(entries)) => self.once(name, arguments, span, scope, |compiler| {
                let (body, inner) = compiler.select(name, &entries, arguments, span, scope)?;
                let node = compiler.expression(body, &inner)?;
                let member = compiler.member_name(name, arguments);
                compiler.builder.program.names.extend(member.map(|member| (member, node)));
                Ok(node)
            }),
            Some(Meaning::Variable(declared)) => self.once(name, arguments, span, scope, |compiler| {
                compiler.variable(name, declared, arguments, span, scope)
            }),
            Some(Meaning::Function(_)) => {
                let (function, member) = self.function(name, span, scope)?;
                let point = self.fitted(name, arguments[0], Shape::Vector, scope)?;
                let is_operator = self.builder.program.functions[function.0].is_operator();
                let op = if is_operator { Op::Slope(function) } else { Op::Value(function) };
                Ok(self.builder.node(op, &[point, member]))
            }
            Some(Meaning::Variance) => {
                let noise = self.apply("noise", &[], span, scope)?;
                let noise = self.fitted(name, (noise, span), Shape::Vector, scope)?;
                let square = self.builder.node(Op::SquaredDualNorm, &[noise]);
                Ok(self.builder.node(Op::Expectation, &[square]))
            }
            Some(Meaning::Functional(_)) | None => {
                Err(scope.fault(span, format!("`{name}` cannot stand here")))
            }
        }
    }

    /// What `write` gives the first time that `name` has these arguments.
    pub(super) fn once(
        &mut self,
        name: &'a str,
        arguments: &[Argument],
        span: &Range<usize>,
        scope: &Scope,
        write: impl FnOnce(&mut Self) -> Result<NodeId>,
    ) -> Result<NodeId> {
        let key = (name, arguments.iter().map(|&(node, _)| node).collect::<Vec<_>>());
        if let Some(&written) = self.written.get(&key) {
            let member = || self.member_name(name, arguments).unwrap_or_else(|| name.to_owned());
            return written.ok_or_else(|| scope.fault(span, format!("`{}` depends on itself", member())));
        }
        self.written.insert(key.clone(), None);
        let node = write(self)?;
        self.written.insert(key, Some(node));
        Ok(node)
    }

    /// `next`, or `p(3)`; `None` unless every argument is an integer.
    pub(super) fn member_name(&self, name: &str, arguments: &[Argument]) -> Option<String> {
        let index = |&(node, _): &Argument| Some(self.builder.as_integer(node)?.to_string());
        let indices: Vec<String> = arguments.iter().map(index).collect::<Option<_>>()?;
        Some(if indices.is_empty() { name.to_owned() } else { format!("{name}({})", indices.join(",")) })
    }

    /// The body of the entry that applies to these arguments, and its scope. A start comes before a rule, and a
    /// rule applies only after the first start.
    fn select(
        &mut self,
        name: &str,
        entries: &[&'a Parsed<Binding>],
        arguments: &[Argument],
        span: &Range<usize>,
        scope: &Scope,
    ) -> Result<(&'a Expr, Scope<'a>)> {
        let mut indices = Vec::new();
        for (place, &(node, at)) in arguments.iter().enumerate() {
            let patterns = || entries.iter().map(|entry| &entry.tree.head.patterns[place]);
            let index = self.builder.as_integer(node);
            let first =
                patterns().filter(|own| own.parameter.is_none()).map(|own| i64::from(own.offset)).min();
            if index.is_none() && patterns().any(Pattern::needs_an_integer) {
                return Err(not_an_integer(at, scope));
            }
            if let Some((index, first)) = index.zip(first).filter(|(index, first)| index < first) {
                return Err(
                    scope.fault(span, format!("`{name}` starts at {first}, but this is its member {index}"))
                );
            }
            indices.push(index);
        }
        let fits = |entry: &&&Parsed<Binding>| {
            let mut pairs = entry.tree.head.patterns.iter().zip(&indices);
            pairs.all(|(pattern, &index)| pattern.parameter.is_some() || index == Some(pattern.offset.into()))
        };
        let Some(Parsed { text, tree }) =
            entries.iter().filter(fits).min_by_key(|entry| entry.tree.head.parameters().count())
        else {
            let member = self.member_name(name, arguments).unwrap_or_else(|| name.to_owned());
            return Err(scope.fault(span, format!("no entry of `let` defines `{member}`")));
        };
        let mut inner = Scope::of(text);
        for ((pattern, &(node, _)), index) in tree.head.patterns.iter().zip(arguments).zip(indices) {
            let value = index.map_or(node, |index| self.builder.integer(index - i64::from(pattern.offset)));
            inner.locals.extend(pattern.parameter.as_deref().map(|parameter| (parameter, value)));
        }
        Ok((&tree.body, inner))
    }

    /// Splits a built-in function into the parts that others may share.
    fn built_in(&mut self, built_in: &BuiltIn, arguments: &[Argument], scope: &Scope) -> Result<NodeId> {
        let fitted = |(&argument, wanted): (&Argument, &Option<Shape>)| match wanted {
            Some(wanted) => (self.fitted(built_in.name(), argument, *wanted, scope))
                .map_err(|fault| fault.with_hint(format!("as in {}", built_in.usage))),
            None => Ok(argument.0),
        };
        let mut operands: Vec<NodeId> =
            arguments.iter().zip(built_in.parameters).map(fitted).collect::<Result<_>>()?;
        let op = built_in.op;
        if op == Op::Unit {
            self.index(operands[0], arguments[0].1, scope)?;
        }
        let needs_domain =
            matches!(op, Op::Step | Op::Envelope | Op::GradientMapping | Op::ProxPoint | Op::Moreau);
        let builder = &mut self.builder;
        if needs_domain
            && self.points == Points::AsGiven
            && let Op::Variable(slot) = builder.program[operands[0]].op
            && builder.program.variables[slot].sort == Sort::Point
        {
            operands[0] = builder.node(Op::Settled, &operands[..1]);
        }
        let operands = match op {
            Op::Composite => {
                vec![builder.node(Op::Objective, &operands), builder.node(Op::Regulariser, &operands)]
            }
            Op::Envelope | Op::GradientMapping => {
                vec![operands[0], builder.node(Op::Gradient, &operands[..1]), operands[1]]
            }
            Op::ProxPoint | Op::Moreau => vec![builder.node(Op::Proximal, &operands)],
            _ => operands,
        };
        Ok(builder.node(op, &operands))
    }

    fn functional(
        &mut self,
        kind: Functional,
        name: &str,
        arguments: &'a [Expr],
        scope: &Scope<'a>,
    ) -> Result<NodeId> {
        let (callee, span) = (arguments[0].as_name().unwrap_or_default(), &arguments[0].span);
        match (kind, self.names.meaning(callee, 1)) {
            (Functional::Derivative, _) => return self.derivative(callee, span, &arguments[1], scope),
            (
                Functional::Argmin,
                Some(Meaning::BuiltIn(BuiltIn { op: op @ (Op::Composite | Op::Objective), .. })),
            ) => {
                self.builder.program.needs.extend((*op == Op::Objective).then_some(Need::NoRegulariser));
                return self.once(MINIMISER, &[], span, scope, |compiler| {
                    let point = compiler.unbounded(MINIMISER, Sort::Point);
                    Ok(compiler.builder.node(Op::Argmin, &[point]))
                });
            }
            _ => {}
        }
        let (function, member) = self.function(callee, span, scope)?;
        if self.builder.program.functions[function.0].is_operator() != (kind == Functional::Resolvent) {
            let wanted = if kind == Functional::Resolvent { "an operator" } else { "a function" };
            return Err(scope.fault(span, format!("`{name}` needs {wanted} here")));
        }
        if kind == Functional::Argmin {
            return Ok(self.builder.node(Op::Minimiser(function), &[member]));
        }
        let anchor = self.operand(name, &arguments[1], Shape::Vector, scope)?;
        let weight = self.operand(name, &arguments[2], Shape::Scalar, scope)?;
        let builder = &mut self.builder;
        let one = builder.integer(1);
        let eta = if kind == Functional::Resolvent {
            weight
        } else {
            builder.binary(Operator::Divide, one, weight)
        };
        let point = builder.node(Op::Resolvent(function), &[anchor, eta, member]);
        if kind != Functional::Moreau {
            return Ok(point);
        }
        let (value, distance) = (
            builder.node(Op::Value(function), &[point, member]),
            builder.node(Op::Divergence, &[point, anchor]),
        );
        let penalty = builder.binary(Operator::Multiply, weight, distance);
        Ok(builder.binary(Operator::Add, value, penalty))
    }

    /// `grad(callee, at)`: the derivative by a fresh variable, which `at` then replaces.
    fn derivative(
        &mut self,
        callee: &'a str,
        span: &Range<usize>,
        at: &'a Expr,
        scope: &Scope<'a>,
    ) -> Result<NodeId> {
        let mut point = self.expression(at, scope)?;
        if let Some(Meaning::Function(_)) = self.names.meaning(callee, 1) {
            point = self.fitted("grad", (point, &at.span), Shape::Vector, scope)?;
        }
        let sort = if self.builder.shape(point) == Shape::Scalar { Sort::Scalar } else { Sort::Vector };
        let (variable, before) = (self.unbounded("", sort), self.builder.program.nodes.len());
        let value = self.apply(callee, &[(variable, &at.span)], span, scope)?;
        if self.builder.shape(value) == Shape::Vector {
            return Err(
                scope.fault(span, format!("`grad` needs a scalar function, but `{callee}` gives a vector"))
            );
        }
        let derivative = self.builder.derivative(value, variable).map_err(|NoDerivative(op)| {
            let part = op
                .name()
                .map_or("a prox point or a slope".to_owned(), |name| format!("this use of `{name}`"));
            scope.fault(span, format!("`{callee}` has {part}, which `grad` cannot differentiate"))
        })?;
        let derivative = self.builder.substitute(derivative, variable, point);
        self.operations += self.builder.program.nodes.len() - before;
        Ok(derivative)
    }

    fn unbounded(&mut self, name: &str, sort: Sort) -> NodeId {
        self.builder.variable(Variable { name: name.to_owned(), sort, bounds: Bounds::default(), stage: 0 })
    }
}
