//! One expression, evaluated exactly and on the fast path.

use super::evaluate::{Evaluator, Scalar};
use super::inputs::{self, Inputs};
use super::language::syntax::{Expr, Parsed};
use super::language::{Compiler, Diagnostic, NodeId, Op, Points, Program};
use super::{Case, Doubt, Error, Shape, Variable};
use crate::geometry::{Kernels, Setting};
use crate::number::{Enclosure, Exact, Real};

/// An expression of the claim language. Steps and measures are those of the point moved exactly into the
/// domain; all else takes the numbers as given.
#[derive(Clone, Debug)]
pub struct Expression {
    syntax: Parsed<Expr>,
    program: Program,
    root: NodeId,
    schedule: Vec<NodeId>,
}

impl Expression {
    /// Parses and checks `text`, in which noise may stand only within `E(...)`.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let syntax = Parsed::expression(text)?;
        let mut compiler = Compiler::new(&[], Points::AsGiven)?;
        let root = compiler.expression(text, &syntax.tree)?;
        let program = compiler.finish();
        if program.nodes[root].is_random {
            let fault =
                Diagnostic::new(text, syntax.tree.span, "this has a value for each outcome of the noise");
            return Err(fault.with_hint("take its expectation with E(...)".to_owned()).into());
        }
        Ok(Self { schedule: program.schedule(&[root]), syntax, program, root })
    }

    /// The text and its syntax tree.
    pub(crate) fn syntax(&self) -> &Parsed<Expr> {
        &self.syntax
    }

    /// Whether the value is one number or one for each dimension.
    pub fn shape(&self) -> Shape {
        self.program.nodes[self.root].shape
    }

    /// The variables that a case must bind, in the order of their first use.
    pub fn variables(&self) -> &[Variable] {
        &self.program.variables
    }

    /// Whether the value depends on the objective: on `A`, `b`, `c` and `hinge`.
    pub(crate) fn uses_objective(&self) -> bool {
        self.program.uses(Op::uses_objective)
    }

    /// The least dimension in which each of its indices exists.
    pub(crate) fn least_dim(&self) -> usize {
        inputs::least_dim(&self.program)
    }

    /// The value, exact while it is rational and enclosed to about `bits` after that. Raise `bits` while
    /// it is too wide or [`Doubt::Undecided`]. The outer error is a case that does not fit.
    pub fn exact(
        &self,
        setting: &Setting,
        case: &Case,
        bits: u32,
    ) -> Result<Result<Vec<Exact>, Doubt>, Error> {
        let inputs = self.read(setting, case, bits)?;
        let mut evaluator = Evaluator::new(&self.program, None);
        Ok(self.run(&mut evaluator, &inputs).map_err(|doubt| {
            // Nothing is said of arithmetic on an infinite divergence.
            let root = &self.program.nodes[self.root];
            let failed_at_root = root.operands.iter().all(|&operand| !evaluator.values(operand).is_empty());
            if doubt == Doubt::Infinite && !failed_at_root { Doubt::Undefined } else { doubt }
        }))
    }

    /// The value in `f64`, with D, `step`, `bfbe` and `bgm` on the tuned kernels; NaN where they refuse.
    pub fn fast(&self, kernels: &mut Kernels, case: &Case) -> Result<Vec<f64>, Error> {
        let inputs = self.read(kernels.setting(), case, 0)?.map(Exact::to_f64);
        let values = self.run(&mut Evaluator::new(&self.program, Some(kernels)), &inputs);
        Ok(values.unwrap_or_else(|_| vec![f64::NAN]))
    }

    fn read(&self, setting: &Setting, case: &Case, bits: u32) -> Result<Inputs<Exact>, Error> {
        let dim = inputs::check(&self.program, setting, case)?;
        let mut inputs = Inputs::read(&self.program, setting, case, dim, Exact::one().with_precision(bits));
        inputs.certify(case)?;
        inputs.settle_noise(&self.program);
        Ok(inputs)
    }

    fn run<R: Scalar>(&self, evaluator: &mut Evaluator<R>, inputs: &Inputs<R>) -> Result<Vec<R>, Doubt> {
        evaluator.run(&self.schedule, inputs, &inputs.objective)?;
        Ok(evaluator.values(self.root).to_vec())
    }
}
