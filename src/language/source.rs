//! The texts of a claim or an expression, and the programs that they mean.

use std::ops::RangeInclusive;
use std::panic::resume_unwind;
use std::thread;

use super::compile::{Compiler, Points, STACK_BYTES, Scope};
use super::names::{Names, default_set};
use super::syntax::{Condition, Parsed, Set};
use super::{Bounds, Diagnostic, NodeId, Program, Result, Sort, Variable, assignments};

/// A claim's texts, parsed, with every name known.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    names: Names,
    assumptions: Vec<Parsed<Condition>>,
    claim: Parsed<Condition>,
    /// The declared integers, in the order of their declarations.
    pub integers: Vec<(String, RangeInclusive<i64>)>,
}

fn each<T>(texts: &[String], parse: fn(&str) -> Result<T>) -> Result<Vec<T>> {
    texts.iter().map(|text| parse(text)).collect()
}

impl Source {
    pub(crate) fn parse(
        vars: &[String],
        bindings: &[String],
        assume: &[String],
        claim: &str,
    ) -> Result<Self> {
        let names = Names::new(each(vars, Parsed::declaration)?, each(bindings, Parsed::binding)?)?;
        let (assumptions, claim) = (each(assume, Parsed::condition)?, Parsed::condition(claim)?);
        [&claim]
            .into_iter()
            .chain(&assumptions)
            .try_for_each(|condition| names.check_condition(condition))?;
        let (mut integers, mut compiler) =
            (Vec::new(), Compiler::new(&names, Points::InTheDomain, Vec::new()));
        for Parsed { text, tree } in &names.declarations {
            let Set::Integers([first, last]) = &tree.set else { continue };
            let range =
                compiler.integer(first, &Scope::of(text))?..=compiler.integer(last, &Scope::of(text))?;
            if range.is_empty() {
                return Err(Diagnostic::new(text, first.span.start..last.span.end, "this range is empty"));
            }
            integers.extend(tree.heads.iter().map(|head| (head.name.clone(), range.clone())));
        }
        Ok(Self { names, assumptions, claim, integers })
    }

    /// The program at these values of the declared integers.
    pub(crate) fn program(&self, horizon: &[i64]) -> Result<Program> {
        self.compile(horizon, |mut compiler| {
            compiler.builder.program.conclusions =
                compiler.condition(&self.claim.tree, &Scope::of(&self.claim.text))?;
            assume(&mut compiler, &self.assumptions)?;
            let program = compiler.builder.finish(&mut []);
            self.names.check_redefinitions(&program).map(|()| program)
        })
    }

    /// Checks the types of the values of `let`, of which only those that are used reach a program.
    pub(crate) fn check_values(&self, horizon: &[i64]) -> Result<()> {
        self.compile(horizon, |mut compiler| {
            let mut values =
                self.names.bindings.iter().filter(|binding| binding.tree.head.patterns.is_empty());
            values.try_for_each(|Parsed { text, tree }| {
                compiler.call(&tree.head.name, &[], &tree.head.span, &Scope::of(text)).map(drop)
            })
        })
    }

    /// Runs `work` on a thread of its own, since a recurrence nests as deep as its horizon.
    fn compile<'a, T: Send>(
        &'a self,
        horizon: &[i64],
        work: impl FnOnce(Compiler<'a>) -> Result<T> + Send,
    ) -> Result<T> {
        let named = || self.integers.iter().map(|(name, _)| name.clone()).zip(horizon.iter().copied());
        let compiled = thread::scope(|scope| {
            let work = || work(Compiler::new(&self.names, Points::InTheDomain, named().collect()));
            let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
            let worker = worker
                .map_err(|error| Diagnostic::new("", 0..0, format!("cannot start a thread: {error}")))?;
            worker.join().unwrap_or_else(|panic| resume_unwind(panic))
        });
        compiled.map_err(|fault| fault.when(&assignments(named())))
    }
}

fn assume<'a>(compiler: &mut Compiler<'a>, conditions: &'a [Parsed<Condition>]) -> Result<()> {
    for Parsed { text, tree } in conditions {
        let mut relations = compiler.condition(tree, &Scope::of(text))?;
        compiler.builder.program.assumptions.append(&mut relations);
    }
    Ok(())
}

impl Program {
    /// The program of an expression over the default declarations, with the node of its value.
    pub(crate) fn of_expression(
        text: &str,
        vars: &[String],
        assumptions: &[String],
    ) -> Result<(Self, NodeId)> {
        let (names, expression) =
            (Names::new(each(vars, Parsed::declaration)?, Vec::new())?, Parsed::expression(text)?);
        if let Some(Parsed { text, .. }) =
            names.declarations.iter().find(|each| matches!(each.tree.set, Set::Integers(_)))
        {
            return Err(Diagnostic::new(
                text,
                0..text.len(),
                "only a claim ranges over integers: write the number",
            ));
        }
        let assumptions = each(assumptions, Parsed::condition)?;
        names.check_expression(&expression)?;
        assumptions.iter().try_for_each(|condition| names.check_condition(condition))?;
        let mut compiler = Compiler::new(&names, Points::AsGiven, Vec::new());
        let mut root = [compiler.expression(&expression.tree, &Scope::of(text))?];
        if !compiler.builder.program[root[0]].randomness.is_certain() {
            let fault =
                Diagnostic::new(text, expression.tree.span, "this has a value for each outcome of the noise");
            return Err(fault.with_hint("take its expectation with E(...)".to_owned()));
        }
        assume(&mut compiler, &assumptions)?;
        Ok((compiler.builder.finish(&mut root), root[0]))
    }
}

impl Variable {
    /// The variable that `name` is where nothing declares it, if it is one.
    pub(crate) fn by_default(name: &str) -> Option<Self> {
        let (sort, bounds) = match default_set(name)? {
            Set::Every(sort) => (*sort, Bounds::default()),
            _ => (Sort::Scalar, Bounds::positive()),
        };
        Some(Self { name: name.to_owned(), sort, bounds, stage: usize::from(sort == Sort::Noise) })
    }
}
