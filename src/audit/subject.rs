//! What an audit grades: an expression of the claim language, and the cases on which it is asked.

use super::{Case, Value};
use crate::claim::syntax::{Comparison, Expr, ExprKind};
use crate::claim::{self, Claim, Doubt, Error, Expression, Kind, Shape};
use crate::geometry::{Budget, Quantity, Scale, Setting};
use crate::number::{Exact, Real};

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
    /// Each link of each assumption, as the difference of its sides.
    assumptions: Vec<(Expression, Comparison)>,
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
        Ok(Self {
            expression: Expression::parse(expression)?,
            assumptions: Vec::new(),
            fixed: claim::Case::default(),
        })
    }

    /// Only the cases whose numbers, as the kernel gets them, certainly meet a condition such as `0 < x <= 1`.
    pub fn assuming(mut self, condition: &str) -> Result<Self, Error> {
        for (left, comparison, right) in Claim::parse(condition)?.statement().tree.links() {
            let [left, right] = [left, right].map(|side| &condition[side.span.clone()]);
            self.assumptions.push((Expression::parse(&format!("({left}) - ({right})"))?, comparison));
        }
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
        let called = parts(self.root()).into_iter().filter_map(kernel).chain([Quantity::Divergence]);
        let ulps = called.map(|quantity| setting.budget(quantity).ulps).fold(0.0, f64::max);
        Budget { ulps, scale: Scale::Componentwise }
    }

    /// Checks that `case` binds all that the subject needs, to values that fit the setting.
    pub fn check(&self, setting: &Setting, case: &Case) -> Result<(), Error> {
        let case = case.to_exact()?;
        self.expressions().try_for_each(|expression| expression.exact(setting, &case, 0).map(drop))
    }

    /// The kernel that the whole expression is a call of.
    pub(super) fn quantity(&self) -> Option<Quantity> {
        kernel(self.root())
    }

    /// What a drawn case binds, in the order of first use.
    pub(super) fn variables(&self) -> Vec<(String, Kind)> {
        let mut variables: Vec<(String, Kind)> = Vec::new();
        for expression in self.expressions() {
            let own = expression.variables().iter().map(|variable| (variable.name.clone(), variable.kind));
            for variable in own.chain(expression.uses_objective().then(|| ("b".to_owned(), Kind::Vector))) {
                if !variables.contains(&variable) {
                    variables.push(variable);
                }
            }
        }
        variables
    }

    /// Whether `name` is a variable that ranges over the domain.
    pub(super) fn is_point(&self, name: &str) -> bool {
        let mut variables = self.expressions().flat_map(Expression::variables);
        variables.any(|variable| variable.name == name && variable.kind == Kind::Point)
    }

    /// The least dimension in which every index exists.
    pub(super) fn least_dim(&self) -> usize {
        self.expressions().map(Expression::least_dim).fold(1, usize::max)
    }

    pub(super) fn admits(&self, setting: &Setting, case: &Case) -> bool {
        let holds = |case: &claim::Case, (difference, comparison): &(Expression, Comparison)| {
            let Ok(Ok(entries)) = difference.exact(setting, case, ASSUMPTION_BITS) else { return false };
            entries.iter().all(|entry| comparison.decide(entry, &Exact::zero()) == Some(true))
        };
        self.assumptions.is_empty()
            || case.to_exact().is_ok_and(|case| self.assumptions.iter().all(|link| holds(&case, link)))
    }

    pub(super) fn exact(
        &self,
        setting: &Setting,
        case: &claim::Case,
        bits: u32,
    ) -> Result<Result<Value<Exact>, Doubt>, Error> {
        Ok(match self.expression.exact(setting, case, bits)? {
            Err(Doubt::Undecided) if self.lacks_its_step(setting, case) == Some(true) => {
                Err(Doubt::Undefined)
            }
            value => value.map(|entries| self.shaped(entries)),
        })
    }

    /// For a call of a step or a measure on variables, whether that step certainly does not exist.
    fn lacks_its_step(&self, setting: &Setting, case: &claim::Case) -> Option<bool> {
        let ExprKind::Call(_, operands) = &self.root().kind else { return None };
        let read = |name: &str| {
            Some(Vec::from_iter(case.numbers(name)?.into_iter().map(|v| Exact::one().constant(v))))
        };
        let operand = |index: usize| {
            if let ExprKind::Name(name) = &operands.get(index)?.kind { read(name) } else { None }
        };
        let (g, eta) = match self.quantity()? {
            Quantity::Divergence => return None,
            Quantity::Step => (operand(1)?, operand(2)?.pop()?),
            _ if ["A", "c", "hinge"].iter().any(|name| case.binds(name)) => return None,
            Quantity::Envelope | Quantity::GradientMapping => (read("b")?, operand(1)?.pop()?.recip()),
        };
        Some(setting.step_is_undefined(&operand(0)?, &g, &eta))
    }

    /// The two variables of a subject such as `D(x,y)`, which is zero where they coincide.
    pub(super) fn coinciding(&self) -> Option<[&str; 2]> {
        let ExprKind::Call(_, operands) = &self.root().kind else { return None };
        let (Quantity::Divergence, [x, y]) = (self.quantity()?, operands.as_slice()) else { return None };
        let (ExprKind::Name(x), ExprKind::Name(y)) = (&x.kind, &y.kind) else { return None };
        Some([x, y])
    }

    pub(super) fn shaped<T>(&self, mut entries: Vec<T>) -> Value<T> {
        match self.expression.shape() {
            Shape::Scalar => Value::Scalar(entries.swap_remove(0)),
            Shape::Vector => Value::Vector(entries),
        }
    }

    fn root(&self) -> &Expr {
        &self.expression.syntax().tree
    }

    fn expressions(&self) -> impl Iterator<Item = &Expression> {
        [&self.expression].into_iter().chain(self.assumptions.iter().map(|(difference, _)| difference))
    }
}

fn kernel(expr: &Expr) -> Option<Quantity> {
    let ExprKind::Call(name, _) = &expr.kind else { return None };
    Quantity::ALL.into_iter().find(|quantity| quantity.to_string() == *name)
}

/// `expr` and every expression within it.
fn parts(expr: &Expr) -> Vec<&Expr> {
    let operands = match &expr.kind {
        ExprKind::Number(_) | ExprKind::Name(_) => Vec::new(),
        ExprKind::Call(_, operands) => operands.iter().collect(),
        ExprKind::Negate(operand) | ExprKind::Index(operand, _) => vec![&**operand],
        ExprKind::Binary(_, left, right) => vec![&**left, &**right],
    };
    operands.into_iter().flat_map(parts).chain([expr]).collect()
}
