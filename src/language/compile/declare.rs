//! The first use of a declared name, which adds its variable or function, and what its declaration assumes.

use std::ops::Range;

use super::{Argument, Compiler, Scope, not_an_integer};
use crate::language::names::{Declared, Meaning};
use crate::language::syntax::{Expr, Set};
use crate::language::{
    Bounds, Comparison, End, Function, FunctionId, Need, NodeId, Op, Operator, Property, Relation, Result,
    Shape, Sort, Variable,
};

/// A scalar, and how it is written.
type Side = (NodeId, String);

impl<'a> Compiler<'a> {
    pub(super) fn variable(
        &mut self,
        name: &str,
        Declared { text, patterns, set }: Declared<'a>,
        arguments: &[Argument],
        span: &Range<usize>,
        scope: &Scope,
    ) -> Result<NodeId> {
        let index =
            |&(node, at): &Argument| self.builder.as_integer(node).ok_or_else(|| not_an_integer(at, scope));
        let indices: Vec<i64> = arguments.iter().map(index).collect::<Result<_>>()?;
        let member = self.member_name(name, arguments).unwrap_or_default();
        let mut variable = Variable { name: member, sort: Sort::Scalar, bounds: Bounds::default(), stage: 0 };
        match set {
            Set::Integers(_) | Set::Class(_) => {
                let value = self.builder.program.horizon.iter().find(|(integer, _)| integer == name);
                let value =
                    value.ok_or_else(|| scope.fault(span, "the ends of a declared range must be numbers"))?.1;
                return Ok(self.builder.integer(value));
            }
            // Noise without an index comes first. Only the order counts here: the builder numbers the stages.
            Set::Every(Sort::Noise) => {
                variable.sort = Sort::Noise;
                variable.stage = indices.first().map_or(1, |time| (time - i64::from(i32::MIN)) as usize + 2);
            }
            Set::Every(sort) => variable.sort = *sort,
            Set::Positive => variable.bounds = Bounds::positive(),
            Set::Interval(ends) => {
                let parameters = patterns.iter().filter_map(|pattern| pattern.parameter.as_deref());
                let locals = parameters.zip(arguments.iter().map(|&(node, _)| node)).collect();
                return self.bounded(variable, ends, &Scope { text, locals });
            }
        }
        Ok(self.builder.variable(variable))
    }

    /// A variable within an interval. An end that is a number bounds it, and any other is assumed.
    fn bounded(
        &mut self,
        mut variable: Variable,
        ends: &'a [(Expr, bool); 2],
        scope: &Scope<'a>,
    ) -> Result<NodeId> {
        let (mut assumed, span) = (Vec::new(), ends[0].0.span.start..ends[1].0.span.end);
        let empty = |name: &str| Err(scope.fault(&span, format!("the interval of `{name}` is empty")));
        for (&(ref end, is_closed), is_high) in ends.iter().zip([false, true]) {
            match end.infinity() {
                Some(is_positive) if is_positive == is_high => continue,
                Some(_) => return empty(&variable.name),
                None => {}
            }
            let side = self.parameter(end, scope)?;
            let bound = if is_high { &mut variable.bounds.high } else { &mut variable.bounds.low };
            match self.builder.program.constant(side.0) {
                Some(value) => *bound = Some(End { value: value.clone(), is_closed }),
                None => assumed.push((side, is_closed, is_high)),
            }
        }
        if let Bounds { low: Some(low), high: Some(high) } = &variable.bounds
            && low.value >= high.value
            && !variable.bounds.contains(low.value.exact())
        {
            return empty(&variable.name);
        }
        let own = (variable.name.clone(), self.builder.variable(variable));
        for (end, is_closed, is_high) in assumed {
            let comparison = if is_closed { Comparison::AtMost } else { Comparison::Less };
            let own = (own.1, own.0.clone());
            if is_high { self.assume(own, comparison, end) } else { self.assume(end, comparison, own) }
        }
        Ok(own.1)
    }

    /// The declared function or operator `name`, with its [`Op::Member`] node.
    pub(super) fn function(
        &mut self,
        name: &'a str,
        span: &Range<usize>,
        scope: &Scope,
    ) -> Result<(FunctionId, NodeId)> {
        let Some(Meaning::Function(declarations)) = self.names.meaning(name, 1) else {
            let hint = "declare one as in --var 'f in convex' or --var 'V in monotone'".to_owned();
            return Err(scope
                .fault(span, format!("`{name}` is not a declared function or operator"))
                .with_hint(hint));
        };
        let member = self.once(name, &[], span, scope, |compiler| compiler.class(name, &declarations))?;
        let place = self.builder.program.functions.iter().position(|function| function.name == name);
        Ok((FunctionId(place.expect("its class is compiled")), member))
    }

    fn class(&mut self, name: &str, declarations: &[Declared<'a>]) -> Result<NodeId> {
        let (zero, mut stated) = ((self.builder.integer(0), "0".to_owned()), Vec::new());
        for &Declared { text, set, .. } in declarations {
            let Set::Class(properties) = set else { continue };
            for (property, parameter) in properties {
                let side = parameter.as_ref().map(|parameter| self.parameter(parameter, &Scope::of(text)));
                stated.push((*property, side.transpose()?.unwrap_or_else(|| zero.clone())));
            }
        }
        for (property, side) in &stated {
            if !matches!(property, Property::Convex | Property::Monotone) {
                self.assume(zero.clone(), Comparison::Less, side.clone());
            } else if side.0 != zero.0 {
                stated.iter().for_each(|other| self.assume_compatible(side, other));
            }
        }
        let properties: Vec<(Property, NodeId)> =
            stated.iter().map(|(property, side)| (*property, side.0)).collect();
        let parameters: Vec<NodeId> = properties.iter().map(|&(_, node)| node).collect();
        let program = &mut self.builder.program;
        program.needs.insert(Need::EuclideanGeometry);
        program.functions.push(Function { name: name.to_owned(), properties });
        let function = FunctionId(program.functions.len() - 1);
        Ok(self.builder.node(Op::Member(function), &parameters))
    }

    /// Assumes that the `modulus` of convexity or monotonicity leaves some member with the other property too.
    fn assume_compatible(&mut self, modulus: &Side, (other, parameter): &(Property, Side)) {
        let [zero, one] = [0, 1].map(|value| self.builder.integer(value));
        let ceiling = match other {
            Property::Smooth | Property::Lipschitz => parameter.clone(),
            Property::BoundedSlope => (zero, "0".to_owned()),
            Property::Cocoercive => {
                (self.builder.binary(Operator::Divide, one, parameter.0), format!("1/({})", parameter.1))
            }
            Property::Convex | Property::Monotone => return,
        };
        self.assume(modulus.clone(), Comparison::AtMost, ceiling);
    }

    fn parameter(&mut self, expr: &'a Expr, scope: &Scope<'a>) -> Result<Side> {
        let node = self.operand("in", expr, Shape::Scalar, scope)?;
        if !self.builder.program[node].randomness.is_certain() {
            return Err(scope.fault(&expr.span, "a declaration cannot depend on the outcome of noise"));
        }
        Ok((node, scope.text[expr.span.clone()].to_owned()))
    }

    fn assume(&mut self, (left, low): Side, comparison: Comparison, (right, high): Side) {
        let program = &mut self.builder.program;
        if program.constant(left).zip(program.constant(right)).is_none_or(|(left, right)| left >= right) {
            let (texts, counters) = ([low, high], String::new());
            program.assumptions.push(Relation { left, comparison, right, link: 0, texts, counters });
        }
    }
}
