//! What an audit grades: an expression of the claim language, and the cases on which it is asked.

use super::{Case, Value};
use crate::claim::{self, Doubt, Error, Expression, Shape, Sort};
use crate::geometry::{Budget, Quantity, Scale, Setting};
use crate::language::{NodeId, Op};
use crate::number::Exact;

/// An assumption that this many bits do not decide is not met.
const ASSUMPTION_BITS: u32 = 256;

/// What a kernel is meant to compute: one of the four [`Quantity`] kernels, or any expression.
///
/// ```
/// use mirrorcheck::audit::{Audit, Dtype, Subject, Value};
/// use mirrorcheck::geometry::Setting;
///
/// let softplus = Subject::parse("log(1 + exp(t))")?.assuming("t <= 700")?;
/// Audit::new(&Setting::parse("euclidean", None, None)?)
///     .run(softplus, Dtype::F64, |case| Some(Value::Scalar(case["t"][0].exp().ln_1p())))
///     .assert_passed();
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Subject {
    pub(super) expression: Expression,
    pub(super) fixed: claim::Case,
}

/// `D(x,y)`, `step(x,g,eta)`, or `bfbe(x,rho)` or `bgm(x,rho)` with the gradient `b`.
impl From<Quantity> for Subject {
    fn from(quantity: Quantity) -> Self {
        let operands = match quantity {
            Quantity::Divergence => "x,y",
            Quantity::Step => "x,g,eta",
            Quantity::Envelope | Quantity::GradientMapping => "x,rho",
        };
        Self::parse(&format!("{quantity}({operands})")).expect("the language has every kernel")
    }
}

impl From<&Subject> for Subject {
    fn from(subject: &Subject) -> Self {
        subject.clone()
    }
}

impl Subject {
    /// An expression of the claim language. Where it needs an objective, drawn cases give the gradient `b`.
    pub fn parse(expression: &str) -> Result<Self, Error> {
        Ok(Self { expression: Expression::parse(expression)?, fixed: claim::Case::default() })
    }

    /// Only the cases whose numbers, as the kernel gets them, certainly meet a condition such as `0 < x <= 1`.
    pub fn assuming(mut self, condition: &str) -> Result<Self, Error> {
        self.expression = self.expression.assuming(condition)?;
        Ok(self)
    }

    /// Every drawn case takes these values, rounded to the format of the audit.
    #[must_use]
    pub fn fixing(mut self, values: &claim::Case) -> Self {
        self.fixed.extend(values);
        self
    }

    /// The contract's budget for a kernel. Any other expression gets, in each component, the largest budget
    /// among D and the kernels that it calls.
    pub fn budget(&self, setting: &Setting) -> Budget {
        if let Some(quantity) = self.quantity() {
            return setting.budget(quantity);
        }
        let called = self
            .expression
            .program
            .nodes
            .iter()
            .filter_map(|node| kernel(node.op))
            .chain([Quantity::Divergence]);
        let ulps = called.map(|quantity| setting.budget(quantity).ulps).fold(0.0, f64::max);
        Budget { ulps, scale: Scale::Componentwise }
    }

    /// Checks that `case` binds all that the subject needs, to values that fit the setting.
    pub fn check(&self, setting: &Setting, case: &Case) -> Result<(), Error> {
        let case = case.to_exact()?;
        self.expression.exact(setting, &case, 0).map(drop)
    }

    /// The kernel that the whole expression is a call of.
    pub(super) fn quantity(&self) -> Option<Quantity> {
        kernel(self.expression.program[self.expression.root].op)
    }

    /// What a drawn case binds, in the order of first use.
    pub(super) fn variables(&self) -> Vec<(String, Sort)> {
        let own = self.expression.variables().iter().map(|variable| (variable.name.clone(), variable.sort));
        own.chain(self.expression.program.uses(Op::uses_objective).then(|| ("b".to_owned(), Sort::Vector)))
            .collect()
    }

    /// Whether `name` is a variable that ranges over the domain.
    pub(super) fn is_point(&self, name: &str) -> bool {
        let mut variables = self.expression.variables().iter();
        variables.any(|variable| variable.name == name && variable.sort == Sort::Point)
    }

    /// The least dimension in which every index exists.
    pub(super) fn least_dim(&self) -> usize {
        self.expression.program.least_dim()
    }

    pub(super) fn admits(&self, setting: &Setting, case: &Case) -> bool {
        self.expression.program.assumptions.is_empty()
            || case.to_exact().is_ok_and(|case| self.expression.admits(setting, &case, ASSUMPTION_BITS))
    }

    pub(super) fn exact(
        &self,
        setting: &Setting,
        case: &claim::Case,
        bits: u32,
    ) -> Result<Result<Value<Exact>, Doubt>, Error> {
        Ok(self.expression.exact(setting, case, bits)?.map(|entries| self.shaped(entries)))
    }

    /// The two variables of a subject such as `D(x,y)`, which is zero where they coincide.
    pub(super) fn coinciding(&self) -> Option<[&str; 2]> {
        let (program, root) = (&self.expression.program, &self.expression.program[self.expression.root]);
        let name = |id: NodeId| {
            if let Op::Variable(slot) = program[id].op {
                Some(program.variables[slot].name.as_str())
            } else {
                None
            }
        };
        let (Op::Divergence, &[x, y]) = (root.op, root.operands.as_slice()) else { return None };
        Some([name(x)?, name(y)?])
    }

    pub(super) fn shaped<T>(&self, mut entries: Vec<T>) -> Value<T> {
        match self.expression.shape() {
            Shape::Scalar => Value::Scalar(entries.swap_remove(0)),
            Shape::Vector => Value::Vector(entries),
        }
    }
}

fn kernel(op: Op) -> Option<Quantity> {
    Quantity::ALL.into_iter().find(|quantity| Some(quantity.to_string().as_str()) == op.name())
}
