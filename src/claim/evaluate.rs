//! Runs a program on any number type.

use ndarray::{ArrayView1, ArrayViewMut1};

use super::inputs::{Inputs, expectation};
use super::language::syntax::Operator;
use super::language::{NodeId, Op, Program, Shape, Term};
use crate::geometry::{Kernels, Number, Setting};
use crate::measure::{Composite, Proximal};
use crate::number::{Enclosure, Exact, Interval64, NumFraction, Real, vector};
use crate::problem::Objective;

/// Why an expression has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// An operation is certainly outside its domain, as in `log(0)`.
    Undefined,
    /// A divergence is certainly +∞.
    Infinite,
    /// The precision or the range did not suffice to tell.
    Undecided,
}

/// What the evaluator needs of a number type beyond the definitions.
pub(super) trait Scalar: Number {
    fn is_defined(&self) -> bool;

    fn prox(objective: &dyn Objective<Self>, inputs: &Inputs<Self>, x: &[Self], rho: &Self)
    -> Proximal<Self>;

    /// The result of `op` on the tuned kernels, if they have it for this type.
    fn tuned(_kernels: &mut Kernels, _op: Op, _operands: [&[Self]; 3]) -> Option<Vec<Self>> {
        None
    }
}

macro_rules! enclosures {
    ($($number:ty),*) => {$(
        impl Scalar for $number {
            #[inline]
            fn is_defined(&self) -> bool {
                self.is_known()
            }

            fn prox(objective: &dyn Objective<Self>, inputs: &Inputs<Self>, x: &[Self], rho: &Self) -> Proximal<Self> {
                Composite { setting: &inputs.objective.setting, objective, ell: inputs.ell.clone() }.prox(x, rho)
            }
        }
    )*};
}
enclosures!(Interval64, Exact, NumFraction);

impl Scalar for f64 {
    #[inline]
    fn is_defined(&self) -> bool {
        self.is_finite()
    }

    fn prox(_objective: &dyn Objective, inputs: &Inputs<f64>, x: &[f64], rho: &f64) -> Proximal<f64> {
        let inputs = inputs.map(|&value| Interval64::from_f64(value));
        let Proximal { point, value } =
            Interval64::prox(&inputs.objective, &inputs, &vector::from_f64(x), &Interval64::from_f64(*rho));
        Proximal { point: point.iter().map(Real::to_f64).collect(), value: value.to_f64() }
    }

    fn tuned(kernels: &mut Kernels, op: Op, [x, second, third]: [&[f64]; 3]) -> Option<Vec<f64>> {
        let (view, second) = (ArrayView1::from(x), ArrayView1::from(second));
        let scalar = match op {
            // The kernels move a point into the domain themselves.
            Op::Settled => return Some(x.to_vec()),
            // The kernels take positive step sizes only.
            Op::Step if third[0] == 0.0 => return None,
            Op::Step => {
                let mut next = x.to_vec();
                if kernels.step(ArrayViewMut1::from(&mut next[..]), second, third[0]).is_err() {
                    next.fill(f64::NAN);
                }
                return Some(next);
            }
            Op::Divergence => kernels.divergence(view, second),
            Op::Envelope => kernels.envelope(view, second, third[0]),
            Op::GradientMapping => kernels.gradient_mapping(view, second, third[0]),
            _ => return None,
        };
        Some(vec![scalar.unwrap_or(f64::NAN)])
    }
}

/// The values of a program's nodes at one case. It keeps its memory from case to case.
pub(super) struct Evaluator<'a, R> {
    program: &'a Program,
    /// With kernels it is plain floating point: infinities and NaN spread, and nothing stops it.
    kernels: Option<&'a mut Kernels>,
    /// A random node lists its outcomes one after another. Empty until computed.
    values: Vec<Vec<R>>,
    outcomes: usize,
}

impl<'a, R: Scalar> Evaluator<'a, R> {
    pub(super) fn new(program: &'a Program, kernels: Option<&'a mut Kernels>) -> Self {
        Self { program, kernels, values: vec![Vec::new(); program.nodes.len()], outcomes: 1 }
    }

    /// Forgets the last case.
    pub(super) fn reset(&mut self) {
        self.values.iter_mut().for_each(Vec::clear);
    }

    /// Computes the scheduled nodes that have no value yet.
    pub(super) fn run(
        &mut self,
        schedule: &[NodeId],
        inputs: &Inputs<R>,
        objective: &dyn Objective<R>,
    ) -> Result<(), Doubt> {
        self.outcomes = inputs.probabilities.len();
        for &id in schedule {
            if self.values[id].is_empty() {
                let mut result = std::mem::take(&mut self.values[id]);
                self.compute(id, inputs, objective, &mut result)?;
                self.values[id] = result;
            }
        }
        Ok(())
    }

    /// All that a computed node holds.
    pub(super) fn values(&self, id: NodeId) -> &[R] {
        &self.values[id]
    }

    /// The value of a node at one outcome of the noise.
    #[inline]
    pub(super) fn at(&self, id: NodeId, outcome: usize) -> &[R] {
        let values = &self.values[id];
        if !self.program.nodes[id].is_random {
            return values;
        }
        let width = values.len() / self.outcomes;
        &values[outcome * width..][..width]
    }

    /// The entries of two nodes side by side, in every component and outcome, each with its place.
    pub(super) fn pairs(&self, left: NodeId, right: NodeId) -> impl Iterator<Item = (Place, &R, &R)> {
        let nodes = [left, right].map(|side| &self.program.nodes[side]);
        let is_random = nodes.iter().any(|node| node.is_random);
        let is_vector = nodes.iter().any(|node| node.shape == Shape::Vector);
        (0..if is_random { self.outcomes } else { 1 }).flat_map(move |outcome| {
            let place = move |entry| Place {
                outcome: is_random.then_some(outcome),
                entry: is_vector.then_some(entry),
            };
            let pairs = broadcast(self.at(left, outcome), self.at(right, outcome)).enumerate();
            pairs.map(move |(entry, (a, b))| (place(entry), a, b))
        })
    }

    /// The magnitude of a term at `place`. A factor that has no such place counts with its largest entry.
    pub(super) fn size(&self, term: &Term, place: Place) -> f64 {
        let factor = |&(id, exponent): &(NodeId, i32)| {
            let values = self.at(id, place.outcome.unwrap_or(0));
            let magnitude = match place.entry.and_then(|entry| values.get(entry)) {
                Some(value) => value.to_f64().abs(),
                None if place.outcome.is_some() => largest(values),
                None => largest(self.values(id)),
            };
            if exponent == 1 { magnitude } else { magnitude.powi(exponent) }
        };
        term.iter().map(factor).product()
    }

    fn compute(
        &mut self,
        id: NodeId,
        inputs: &Inputs<R>,
        objective: &dyn Objective<R>,
        result: &mut Vec<R>,
    ) -> Result<(), Doubt> {
        let node = &self.program.nodes[id];
        match node.op {
            Op::Constant(slot) => result.push(inputs.unit.constant(&self.program.constants[slot])),
            Op::Variable(slot) => result.extend_from_slice(&inputs.variables[slot]),
            Op::Expectation => {
                result.extend(expectation(&inputs.probabilities, &self.values[node.operands[0]]))
            }
            op => {
                let mut kernels = self.kernels.take();
                for outcome in 0..if node.is_random { self.outcomes } else { 1 } {
                    let operand =
                        |index: usize| node.operands.get(index).map_or(&[][..], |&id| self.at(id, outcome));
                    let operands = [operand(0), operand(1), operand(2)];
                    let Some(kernels) = &mut kernels else {
                        apply_checked(op, operands, inputs, objective, result)?;
                        continue;
                    };
                    match R::tuned(kernels, op, operands) {
                        Some(values) => result.extend(values),
                        None => apply(op, operands, inputs, objective, result),
                    }
                }
                self.kernels = kernels;
                return Ok(());
            }
        }
        if self.kernels.is_some() || result.iter().all(R::is_defined) {
            Ok(())
        } else {
            Err(Doubt::Undecided)
        }
    }
}

/// One number among those that a relation compares.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Place {
    /// Unless neither side is random.
    pub outcome: Option<usize>,
    /// Unless both sides are scalars.
    pub entry: Option<usize>,
}

fn largest<R: Real>(values: &[R]) -> f64 {
    values.iter().fold(0.0, |size, value| f64::max(size, value.to_f64().abs()))
}

/// Pairs of entries, in which a scalar stands beside every entry of a vector.
#[inline]
fn broadcast<'a, R>(a: &'a [R], b: &'a [R]) -> impl Iterator<Item = (&'a R, &'a R)> {
    (0..a.len().max(b.len())).map(|i| (&a[i.min(a.len() - 1)], &b[i.min(b.len() - 1)]))
}

fn is_negative<R: Real>(value: &R) -> bool {
    (-value.clone()).is_positive()
}

fn is_at_least_zero<R: Real>(value: &R) -> bool {
    value.is_positive() || value.min(&R::zero()).is_zero()
}

fn is_at_most_zero<R: Real>(value: &R) -> bool {
    is_at_least_zero(&-value.clone())
}

/// [`apply`], unless the result is not certainly defined.
#[inline]
fn apply_checked<R: Scalar>(
    op: Op,
    operands: [&[R]; 3],
    inputs: &Inputs<R>,
    objective: &dyn Objective<R>,
    result: &mut Vec<R>,
) -> Result<(), Doubt> {
    let start = result.len();
    if has_meaning(op, operands, &inputs.objective.setting) {
        apply(op, operands, inputs, objective, result);
        // The Moreau envelope may be known where the prox point is not.
        let needed = if op == Op::Proximal { result.len() - 1 } else { start };
        if result[needed..].iter().all(R::is_defined) {
            return Ok(());
        }
    }
    Err(diagnose(op, operands, inputs))
}

/// The conditions without which a formula would give a number all the same, but a meaningless one.
#[inline]
fn has_meaning<R: Real>(op: Op, [x, second, third]: [&[R]; 3], setting: &Setting) -> bool {
    let is_inside = |x: &[R]| !setting.geometry().needs_positive_points() || x.iter().all(is_at_least_zero);
    match op {
        Op::Step => is_at_least_zero(&third[0]) && is_inside(x),
        Op::Envelope | Op::GradientMapping => third[0].is_positive() && is_inside(x),
        Op::Divergence => is_inside(x) && is_inside(second),
        Op::Proximal => is_inside(x),
        _ => true,
    }
}

/// Why `op` gave no value on operands that have one.
fn diagnose<R: Number>(op: Op, [a, b, c]: [&[R]; 3], inputs: &Inputs<R>) -> Doubt {
    let setting = &inputs.objective.setting;
    let leaves =
        |x: &[R], test: fn(&R) -> bool| setting.geometry().needs_positive_points() && x.iter().any(test);
    let is_undefined = match op {
        Op::Binary(Operator::Divide) => b.iter().any(R::is_zero),
        Op::Binary(Operator::Power) => broadcast(a, b).any(|(base, exponent)| {
            let above = exponent.clone() - exponent.to_f64().floor();
            let is_fractional = above.is_positive() && (R::one() - above).is_positive();
            (base.is_zero() && is_negative(exponent)) || (is_negative(base) && is_fractional)
        }),
        Op::Sqrt => a.iter().any(is_negative),
        Op::Log => a.iter().any(is_at_most_zero),
        Op::Omega | Op::Objective => leaves(a, is_negative),
        Op::GradOmega | Op::Gradient => leaves(a, is_at_most_zero),
        Op::Divergence if leaves(a, is_negative) || leaves(b, is_negative) => true,
        Op::Divergence if setting.divergence_is_infinite(a, b) => return Doubt::Infinite,
        Op::Step => is_negative(&c[0]) || leaves(a, is_negative),
        Op::Envelope | Op::GradientMapping => is_at_most_zero(&c[0]) || leaves(a, is_negative),
        Op::Proximal => is_at_most_zero(&(b[0].clone() - &inputs.ell)) || leaves(a, is_negative),
        _ => false,
    };
    if is_undefined { Doubt::Undefined } else { Doubt::Undecided }
}

/// Appends the value of `op` at one outcome of the noise.
#[inline]
fn apply<R: Scalar>(
    op: Op,
    [a, b, c]: [&[R]; 3],
    inputs: &Inputs<R>,
    objective: &dyn Objective<R>,
    result: &mut Vec<R>,
) {
    let setting = &inputs.objective.setting;
    match op {
        Op::Constant(_) | Op::Variable(_) | Op::Expectation => unreachable!("these do not go by outcomes"),
        Op::Dimension => result.push(inputs.unit.clone() * inputs.dim as f64),
        Op::Ell => result.push(inputs.ell.clone()),
        Op::Mu => result.push(inputs.mu.clone()),
        Op::Negate => result.extend(a.iter().map(|a| -a.clone())),
        Op::Binary(operator) => result.extend(broadcast(a, b).map(|(a, b)| operator.apply(a, b))),
        Op::Index(index) => result.push(a[index].clone()),
        Op::Abs => result.extend(a.iter().map(R::abs)),
        Op::Sqrt => result.extend(a.iter().map(R::sqrt)),
        Op::Exp => result.extend(a.iter().map(R::exp)),
        Op::Log => result.extend(a.iter().map(R::ln)),
        Op::Min => result.extend(broadcast(a, b).map(|(a, b)| a.min(b))),
        Op::Max => result.extend(broadcast(a, b).map(|(a, b)| a.max(b))),
        Op::Least => result.push(vector::min(a.iter().cloned())),
        Op::Greatest => result.push(vector::max(a.iter().cloned())),
        Op::Sum => result.push(vector::sum(a.iter().cloned())),
        Op::Dot => result.push(vector::dot(a, b)),
        Op::Norm => result.push(setting.geometry().norm().of(a)),
        Op::DualNorm => result.push(setting.geometry().norm().dual_of(a)),
        Op::SquaredNorm => result.push(setting.geometry().norm().squared(a)),
        Op::SquaredDualNorm => result.push(setting.geometry().norm().dual_squared(a)),
        Op::Objective => result.push(objective.value(a)),
        Op::Gradient => result.extend(objective.gradient_at(a)),
        Op::Regulariser => result.push(setting.regulariser().value(a) * &inputs.unit),
        Op::Composite => result.push(a[0].clone() + &b[0]),
        Op::Omega => result.push(setting.omega(a)),
        Op::GradOmega => result.extend(setting.grad_omega(a)),
        Op::Divergence => result.push(setting.divergence(a, b)),
        Op::Settled => result.extend(setting.domain().settle(a)),
        Op::Step => result.extend(setting.step(a, b, &c[0])),
        Op::Envelope => result.push(setting.envelope(a, b, &c[0])),
        Op::GradientMapping => result.push(setting.gradient_mapping(a, b, &c[0])),
        Op::Proximal => {
            let Proximal { point, value } = R::prox(objective, inputs, a, &b[0]);
            result.extend(point.into_iter().chain([value]));
        }
        Op::ProxPoint => result.extend_from_slice(&a[..inputs.dim]),
        Op::Moreau => result.push(a[inputs.dim].clone()),
    }
}
