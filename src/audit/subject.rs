//! What an audit grades: an expression of the claim language, and the cases on which it is asked.

use super::{Dtype, Value, value};
use crate::claim::{Case, ClaimError, Doubt, Expression, Part, Shape, Sort, Variable};
use crate::geometry::{Budget, Quantity, Scale, Setting};
use crate::language::{Bounds, NodeId, Op, Program};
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
    pub(super) fixed: Case,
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
    pub fn parse(expression: &str) -> Result<Self, ClaimError> {
        Self::declaring(expression, &[])
    }

    /// [`parse`](Self::parse) with declarations such as `s in reals`, without which a scalar is positive.
    pub fn declaring(expression: &str, vars: &[String]) -> Result<Self, ClaimError> {
        Ok(Self { expression: Expression::declaring(expression, vars)?, fixed: Case::default() })
    }

    /// Each scalar that is drawn, with the interval in which it lies.
    pub(crate) fn ranges(&self) -> Vec<String> {
        let drawn = self
            .expression
            .variables()
            .iter()
            .filter(|each| each.sort == Sort::Scalar && !self.fixed.binds(&each.name));
        drawn.map(|Variable { name, bounds, .. }| format!("{name} in {bounds}")).collect()
    }

    /// Only the cases whose numbers, as the kernel gets them, certainly meet a condition such as `0 < x <= 1`.
    pub fn assuming(mut self, condition: &str) -> Result<Self, ClaimError> {
        self.expression = self.expression.assuming(condition)?;
        Ok(self)
    }

    /// Every drawn case takes these values, rounded to the format of the audit.
    #[must_use]
    pub fn fixing(mut self, values: &Case) -> Self {
        self.fixed.extend(values);
        self
    }

    /// The contract's budget for a kernel. Any other expression gets, in each component, the largest budget
    /// among D and the kernels that it calls.
    pub fn budget(&self, setting: &Setting) -> Budget {
        if let Some(quantity) = self.quantity() {
            return setting.budget(quantity);
        }
        let called =
            self.program().nodes.iter().filter_map(|node| kernel(node.op)).chain([Quantity::Divergence]);
        let ulps = called.map(|quantity| setting.budget(quantity).ulps).fold(0.0, f64::max);
        Budget { ulps, scale: Scale::Componentwise }
    }

    /// Checks that `case` binds all that the subject needs, to values that fit the setting.
    pub fn check(&self, setting: &Setting, case: &Case) -> Result<(), ClaimError> {
        self.expression.exact(setting, case, 0).map(drop)
    }

    /// `case` as a kernel gets it: in the nearest numbers of the format, with the variables in the order of first use.
    pub(crate) fn rounded(&self, case: &Case, dtype: Dtype) -> Result<Case, ClaimError> {
        let (mut rounded, variables) = (Case::default(), self.variables());
        let own =
            variables.iter().filter_map(|variable| Some((variable.name.as_str(), case.get(&variable.name)?)));
        let others =
            case.entries().filter(|(name, _)| variables.iter().all(|variable| variable.name != *name));
        for (name, datum) in own.chain(others) {
            let overflow = || ClaimError::form(name, "in floating-point range");
            rounded.insert(name, value::rounded(datum, dtype).ok_or_else(overflow)?);
        }
        Ok(rounded)
    }

    /// The kernel that the whole expression is a call of.
    pub(super) fn quantity(&self) -> Option<Quantity> {
        kernel(self.program()[self.expression.root].op)
    }

    /// What a drawn case binds, in the order of first use.
    pub(super) fn variables(&self) -> Vec<Variable> {
        let name = Part::Linear.key(self.program()).to_owned();
        let gradient = Variable { name, sort: Sort::Vector, bounds: Bounds::default(), stage: 0 };
        let own = self.expression.variables().iter().cloned();
        own.chain(self.program().uses(Op::uses_objective).then_some(gradient)).collect()
    }

    /// The operands of the first step or measure. Any that is not a plain variable is stood in for by the first
    /// variable of its sort.
    pub(super) fn roles(&self) -> Roles {
        let (program, variables) = (self.program(), self.variables());
        let call =
            program.nodes.iter().find(|node| kernel(node.op).is_some_and(|own| own != Quantity::Divergence));
        let role = |operand: usize, sort: Sort| {
            let own = call.and_then(|call| self.slot(call.operands[operand]));
            own.filter(|&slot| variables[slot].sort == sort)
                .or_else(|| variables.iter().position(|each| each.sort == sort))
        };
        Roles {
            point: role(0, Sort::Point),
            gradient: role(1, Sort::Vector),
            scalar: role(2, Sort::Scalar),
            is_rho: call.is_some_and(|call| call.op != Op::Step),
        }
    }

    /// Where a subject that is a step starts: the numbers of the first variable in its first operand.
    pub(super) fn start<'a>(&self, case: &'a Case) -> &'a [f64] {
        let program = self.program();
        let nodes = program.schedule(&program[self.expression.root].operands[..1]);
        let variable = nodes.into_iter().find_map(|id| program.variables.get(self.slot(id)?));
        variable.map_or(&[], |variable| &case[&variable.name])
    }

    /// The place among the [`variables`](Self::variables) of the one that a node stands for.
    fn slot(&self, id: NodeId) -> Option<usize> {
        let node = &self.program()[id];
        if let Op::Variable(slot) = node.op {
            Some(slot)
        } else if node.op == Op::Settled {
            self.slot(node.operands[0])
        } else {
            (node.op == Op::Gradient).then_some(self.program().variables.len())
        }
    }

    /// Whether `name` is a variable that ranges over the domain.
    pub(super) fn is_point(&self, name: &str) -> bool {
        let mut variables = self.expression.variables().iter();
        variables.any(|variable| variable.name == name && variable.sort == Sort::Point)
    }

    /// The least dimension in which every index exists.
    pub(super) fn least_dim(&self) -> usize {
        self.program().least_dim()
    }

    pub(super) fn admits(&self, setting: &Setting, case: &Case) -> bool {
        self.program().assumptions.is_empty() || self.expression.admits(setting, case, ASSUMPTION_BITS)
    }

    pub(super) fn exact(
        &self,
        setting: &Setting,
        case: &Case,
        bits: u32,
    ) -> Result<Result<Value<Exact>, Doubt>, ClaimError> {
        Ok(self.expression.exact(setting, case, bits)?.map(|entries| self.shaped(entries)))
    }

    /// The two variables of a subject such as `D(x,y)`, which is zero where they coincide.
    pub(super) fn coinciding(&self) -> Option<[&str; 2]> {
        let root = &self.program()[self.expression.root];
        let name = |id| Some(self.expression.variables().get(self.slot(id)?)?.name.as_str());
        let (Op::Divergence, &[x, y]) = (root.op, root.operands.as_slice()) else { return None };
        Some([name(x)?, name(y)?])
    }

    pub(super) fn shaped<T>(&self, mut entries: Vec<T>) -> Value<T> {
        match self.expression.shape() {
            Shape::Scalar => Value::Scalar(entries.swap_remove(0)),
            Shape::Vector => Value::Vector(entries),
        }
    }

    fn program(&self) -> &Program {
        &self.expression.program
    }
}

/// The variables that are drawn to fit each other, by their places among [`Subject::variables`].
#[derive(Clone, Copy, Debug)]
pub(super) struct Roles {
    pub point: Option<usize>,
    pub gradient: Option<usize>,
    /// The step size, or else its reciprocal ρ.
    pub scalar: Option<usize>,
    pub is_rho: bool,
}

fn kernel(op: Op) -> Option<Quantity> {
    const KERNELS: [(Op, Quantity); 4] = [
        (Op::Divergence, Quantity::Divergence),
        (Op::Step, Quantity::Step),
        (Op::Envelope, Quantity::Envelope),
        (Op::GradientMapping, Quantity::GradientMapping),
    ];
    KERNELS.into_iter().find_map(|(own, quantity)| (own == op).then_some(quantity))
}
