//! One expression, evaluated exactly and on the fast path.

use std::sync::Arc;

use super::evaluate::Evaluator;
use super::inputs::Inputs;
use super::scalar::Scalar;
use super::{Case, ClaimError, Doubt, Outcome, fit, judge};
use crate::geometry::{Kernels, Setting};
use crate::language::{NodeId, Program, Shape, Variable};
use crate::number::{Enclosure, Exact, Real};

/// An expression of the claim language. Steps and measures are those of the point moved exactly into the
/// domain; all else takes the numbers as given.
#[derive(Clone, Debug)]
pub struct Expression {
    text: String,
    vars: Vec<String>,
    assumptions: Vec<String>,
    /// It has assumptions, and no conclusions.
    pub(crate) program: Arc<Program>,
    pub(crate) root: NodeId,
}

impl Expression {
    /// Parses and checks `text`, in which noise may stand only within `E(...)`.
    pub fn parse(text: &str) -> Result<Self, ClaimError> {
        Self::declaring(text, &[])
    }

    /// [`parse`](Self::parse) with declarations such as `a in reals`.
    pub fn declaring(text: &str, vars: &[String]) -> Result<Self, ClaimError> {
        Self::new(text.to_owned(), vars.to_vec(), Vec::new())
    }

    /// The same expression, with one more condition for [`admits`](Self::admits).
    pub(crate) fn assuming(&self, condition: &str) -> Result<Self, ClaimError> {
        Self::new(
            self.text.clone(),
            self.vars.clone(),
            [self.assumptions.as_slice(), &[condition.to_owned()]].concat(),
        )
    }

    fn new(text: String, vars: Vec<String>, assumptions: Vec<String>) -> Result<Self, ClaimError> {
        let (program, root) = Program::of_expression(&text, &vars, &assumptions)?;
        Ok(Self { text, vars, assumptions, program: Arc::new(program), root })
    }

    /// The expression as written.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Whether the value is one number or one for each dimension.
    pub fn shape(&self) -> Shape {
        self.program[self.root].shape
    }

    /// The variables that a case must bind, in the order of their first use.
    pub fn variables(&self) -> &[Variable] {
        &self.program.variables
    }

    /// The dimension that the values of a case agree on, with the name of one that shows it.
    pub(crate) fn dimension<'a>(&self, case: &'a Case) -> Result<Option<(usize, &'a str)>, ClaimError> {
        fit::dimension(&self.program, case)
    }

    /// Whether the case fits, and `bits` of precision show that it meets the conditions.
    pub(crate) fn admits(&self, setting: &Setting, case: &Case, bits: u32) -> bool {
        let assumed =
            |inputs| judge::assumed(&self.program, &mut Evaluator::new(&self.program, None), &inputs);
        self.read(setting, case, bits).is_ok_and(|inputs| assumed(inputs) == Outcome::Held)
    }

    /// The value, exact while it is rational and enclosed to about `bits` after that. Raise `bits` while
    /// it is too wide or [`Doubt::Undecided`]. The outer error is a case that does not fit.
    pub fn exact(
        &self,
        setting: &Setting,
        case: &Case,
        bits: u32,
    ) -> Result<Result<Vec<Exact>, Doubt>, ClaimError> {
        let inputs = self.read(setting, case, bits)?;
        let mut evaluator = Evaluator::new(&self.program, None);
        Ok(self.run(&mut evaluator, &inputs).map_err(|doubt| {
            // Nothing is said of arithmetic on an infinite divergence.
            if doubt == Doubt::Infinite && evaluator.culprit() != Some(self.root) {
                Doubt::Undefined
            } else {
                doubt
            }
        }))
    }

    /// The value in `f64`, with D, `step`, `bfbe` and `bgm` on the tuned kernels where they apply.
    pub fn fast(&self, kernels: &mut Kernels, case: &Case) -> Result<Vec<f64>, ClaimError> {
        let inputs = self.read(kernels.setting(), case, 0)?.map(Exact::to_f64);
        let values = self.run(&mut Evaluator::new(&self.program, Some(kernels)), &inputs);
        Ok(values.unwrap_or_else(|_| vec![f64::NAN]))
    }

    fn read(&self, setting: &Setting, case: &Case, bits: u32) -> Result<Inputs<Exact>, ClaimError> {
        let dim = fit::check(&self.program, setting, case)?;
        let mut inputs = Inputs::read(&self.program, setting, case, dim, Exact::one().with_precision(bits));
        inputs.certify(&self.program, case)?;
        inputs.settle_noise(&self.program);
        Ok(inputs)
    }

    fn run<R: Scalar>(&self, evaluator: &mut Evaluator<R>, inputs: &Inputs<R>) -> Result<Vec<R>, Doubt> {
        evaluator.run(&[self.root], inputs)?;
        Ok(evaluator.values(self.root).to_vec())
    }
}
