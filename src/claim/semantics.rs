//! The value of each operation at one outcome, and where it has none.

use super::inputs::Inputs;
use super::scalar::{Scalar, is_at_least_zero, is_at_most_zero, is_negative};
use crate::language::{Op, Operator};
use crate::measure::Proximal;
use crate::number::vector;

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

impl Doubt {
    /// `Ok` if a condition of being defined certainly holds.
    pub(super) fn unless(holds: Option<bool>) -> Result<(), Self> {
        match holds {
            Some(true) => Ok(()),
            Some(false) => Err(Self::Undefined),
            None => Err(Self::Undecided),
        }
    }
}

/// Pairs of entries, in which a scalar stands beside every entry of a vector.
#[inline]
pub(super) fn broadcast<'a, R>(a: &'a [R], b: &'a [R]) -> impl Iterator<Item = (&'a R, &'a R)> {
    (0..a.len().max(b.len())).map(|i| (&a[i.min(a.len() - 1)], &b[i.min(b.len() - 1)]))
}

/// [`apply`], unless the result is not certainly defined.
#[inline]
pub(super) fn apply_checked<R: Scalar>(
    op: Op,
    operands: [&[R]; 3],
    inputs: &Inputs<R>,
    result: &mut Vec<R>,
) -> Result<(), Doubt> {
    let start = result.len();
    if op == Op::Argmin && R::IS_ENCLOSURE {
        Doubt::unless(inputs.is_minimiser(operands[0]))?;
    }
    if has_meaning(op, operands, inputs) {
        apply(op, operands, inputs, result);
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
pub(super) fn has_meaning<R: Scalar>(op: Op, [a, b, c]: [&[R]; 3], inputs: &Inputs<R>) -> bool {
    let is_inside =
        |x: &[R]| !inputs.setting().geometry().needs_positive_points() || x.iter().all(is_at_least_zero);
    match op {
        Op::Step => is_at_least_zero(&c[0]) && is_inside(a),
        Op::Envelope | Op::GradientMapping => c[0].is_positive() && is_inside(a),
        Op::Divergence => is_inside(a) && is_inside(b),
        Op::Omega | Op::GradOmega | Op::Objective | Op::Gradient | Op::Proximal => is_inside(a),
        Op::Coin => is_at_least_zero(&a[0]) && is_at_most_zero(&(a[0].clone() - 1.0)),
        _ => true,
    }
}

/// Why `op` gave no value on operands that have one. A doubt that is not listed stays undecided, which is safe.
fn diagnose<R: Scalar>(op: Op, [a, b, c]: [&[R]; 3], inputs: &Inputs<R>) -> Doubt {
    let setting = inputs.setting();
    let leaves =
        |x: &[R], test: fn(&R) -> bool| setting.geometry().needs_positive_points() && x.iter().any(test);
    // Entropy has a value at a zero entry, and Burg's ω has none.
    let lacks_omega =
        |x: &[R]| leaves(x, is_negative) || (leaves(x, R::is_zero) && !setting.omega(x).is_defined());
    let is_undefined = match op {
        Op::Binary(Operator::Divide) => b.iter().any(R::is_zero),
        Op::Binary(Operator::Power) => broadcast(a, b).any(|(base, exponent)| {
            let above = exponent.clone() - exponent.to_f64().floor();
            let is_fractional = above.is_positive() && (R::one() - above).is_positive();
            (base.is_zero() && is_negative(exponent)) || (is_negative(base) && is_fractional)
        }),
        Op::Sqrt => a.iter().any(is_negative),
        Op::Log => a.iter().any(is_at_most_zero),
        Op::Log1p => a.iter().any(|a| is_at_most_zero(&(a.clone() + 1.0))),
        Op::Coin => is_negative(&a[0]) || (a[0].clone() - 1.0).is_positive(),
        Op::Omega | Op::Objective => lacks_omega(a),
        Op::GradOmega | Op::Gradient => leaves(a, is_at_most_zero),
        Op::Divergence if leaves(a, is_negative) || leaves(b, is_negative) => true,
        Op::Divergence if setting.divergence_is_infinite(a, b) => return Doubt::Infinite,
        Op::Divergence => lacks_omega(a) || lacks_omega(b),
        Op::Step => is_negative(&c[0]) || leaves(a, is_negative) || setting.step_is_undefined(a, b, &c[0]),
        Op::Envelope | Op::GradientMapping => {
            is_at_most_zero(&c[0]) || leaves(a, is_negative) || setting.step_is_undefined(a, b, &c[0].recip())
        }
        Op::Proximal => is_at_most_zero(&(b[0].clone() - &inputs.ell)) || leaves(a, is_negative),
        _ => false,
    };
    if is_undefined { Doubt::Undefined } else { Doubt::Undecided }
}

/// Appends the value of `op` at one outcome.
#[inline]
pub(super) fn apply<R: Scalar>(op: Op, [a, b, c]: [&[R]; 3], inputs: &Inputs<R>, result: &mut Vec<R>) {
    let setting = inputs.setting();
    match op {
        Op::Constant(_) | Op::Variable(_) | Op::Expectation | Op::Drawn(_) | Op::Average(_) => {
            unreachable!("the evaluator has these from the case and its outcomes")
        }
        Op::Member(_) | Op::Value(_) | Op::Slope(_) | Op::Resolvent(_) | Op::Minimiser(_) => {
            unreachable!("the evaluator has these from a table")
        }
        Op::Dimension => result.push(inputs.unit.clone() * inputs.dim as f64),
        Op::Ell => result.push(inputs.ell.clone()),
        Op::Mu => result.push(inputs.mu.clone()),
        Op::Negate => result.extend(a.iter().map(|a| -a.clone())),
        Op::Binary(operator) => result.extend(broadcast(a, b).map(|(a, b)| operator.apply(a, b))),
        Op::Abs => result.extend(a.iter().map(R::abs)),
        Op::Sqrt => result.extend(a.iter().map(R::sqrt)),
        Op::Exp => result.extend(a.iter().map(R::exp)),
        Op::ExpM1 => result.extend(a.iter().map(R::exp_m1)),
        Op::Log => result.extend(a.iter().map(R::ln)),
        Op::Log1p => result.extend(a.iter().map(R::ln_1p)),
        Op::Tanh => result.extend(a.iter().map(R::tanh)),
        Op::Min => result.extend(broadcast(a, b).map(|(a, b)| a.min(b))),
        Op::Max => result.extend(broadcast(a, b).map(|(a, b)| a.max(b))),
        Op::Least => result.push(vector::min(a.iter().cloned())),
        Op::Greatest => result.push(vector::max(a.iter().cloned())),
        Op::Index(index) => result.push(a[index].clone()),
        Op::Unit => {
            let index = a[0].to_f64().round() as usize;
            result.extend((0..inputs.dim).map(|entry| inputs.unit.clone() * f64::from(entry == index)));
        }
        Op::Fill => result.extend(std::iter::repeat_n(a[0].clone(), inputs.dim)),
        Op::Sum => result.push(vector::sum(a.iter().cloned())),
        Op::Dot => result.push(vector::dot(a, b)),
        Op::Norm => result.push(setting.geometry().norm().of(a)),
        Op::DualNorm => result.push(setting.geometry().norm().dual_of(a)),
        Op::SquaredNorm => result.push(setting.geometry().norm().squared(a)),
        Op::SquaredDualNorm => result.push(setting.geometry().norm().dual_squared(a)),
        Op::Coin => result
            .extend(broadcast(b, c).map(|(heads, tails)| heads.clone() * &a[0] + (R::one() - &a[0]) * tails)),
        Op::Objective => result.push(inputs.oracle().value(inputs, a)),
        Op::Gradient => result.extend(inputs.oracle().gradient(inputs, a)),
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
            let Proximal { point, value } = inputs.oracle().prox(inputs, a, &b[0]);
            result.extend(point.into_iter().chain([value]));
        }
        Op::ProxPoint => result.extend_from_slice(&a[..inputs.dim]),
        Op::Moreau => result.push(a[inputs.dim].clone()),
        Op::Argmin => result.extend_from_slice(a),
    }
}
