//! The families of adversarial inputs, and how a case of each is drawn.

use std::fmt;
use std::ops::RangeInclusive;

use rand::RngExt;

use super::{Case, Inputs, Value, grid};
use crate::claim::{Datum, Sort};
use crate::geometry::{Domain, Setting};
use crate::language::Bounds;
use crate::number::vector;
use crate::problem::Random;
use crate::search::sorts::Dice;

/// A kind of input, aimed at one way in which floating-point code goes wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Family {
    /// Unrelated numbers of moderate size.
    Ordinary,
    /// Points that share their leading digits, and gradients near stationarity: cancellation.
    Close,
    /// Points that are equal or a few ULP apart, and gradients as near to stationarity.
    Adjacent,
    /// Numbers up to the largest float: overflow.
    Huge,
    /// Numbers down to the least subnormal, and points near a vertex: underflow.
    Tiny,
    /// Entries of very different sizes in one vector.
    Wide,
    /// Zeros, and points on the boundary of the domain.
    Zeros,
    /// A few round numbers, repeated.
    Ties,
    /// Gradients that land the step on a kink of the regulariser or on the boundary.
    Kinks,
    /// Gradients with a large common offset.
    Offset,
    /// The patterns of the other families at the scales of the extreme ones.
    Mixed,
    /// Every binade from the square of the precision to its reciprocal, and both sides of the limits of `exp`: a
    /// threshold in the wrong place.
    Sweep,
}
use Family::{Adjacent, Close, Huge, Kinks, Mixed, Offset, Ordinary, Sweep, Ties, Tiny, Wide, Zeros};

impl Family {
    /// Every family.
    pub const ALL: [Self; 12] =
        [Ordinary, Close, Adjacent, Huge, Tiny, Wide, Zeros, Ties, Kinks, Offset, Mixed, Sweep];

    pub(super) fn needs_gradient(self) -> bool {
        matches!(self, Kinks | Offset)
    }
}

impl fmt::Display for Family {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&format!("{self:?}").to_lowercase())
    }
}

/// One case in the making: a family is a range of exponents and a pattern laid over it.
pub(super) struct Draw<'a> {
    inputs: &'a Inputs,
    random: &'a mut Random,
    dim: usize,
    exponents: RangeInclusive<i32>,
    pattern: Family,
}

impl<'a> Draw<'a> {
    pub fn new(inputs: &'a Inputs, family: Family, random: &'a mut Random) -> Self {
        let (least, most, digits) =
            (inputs.dtype.min_exponent(), inputs.dtype.max_exponent(), inputs.dtype.digits());
        let (scale, pattern) = match family {
            Mixed => {
                (random.pick(&[Huge, Tiny, Wide]), random.pick(&[Close, Adjacent, Zeros, Kinks, Offset]))
            }
            _ => (family, family),
        };
        // Squares leave the range at half the extreme exponent.
        let mut towards = |end: i32| {
            let near = [end, end - end.signum() * digits, end / 2, end * random.random_range(1..64) / 64];
            let centre = random.pick(&near) + random.random_range(-digits / 2..=digits / 2);
            ((centre - 3).clamp(least, most - 2), centre.clamp(least + 2, most))
        };
        let (low, high) = match scale {
            Huge => towards(most),
            Tiny => towards(least),
            Wide => random.pick(&[(least, most), (least, 0), (-2 * digits, digits), (-20, 20)]),
            Sweep => (-2 * digits, digits),
            Ordinary | Ties => (-4, 1),
            _ => random.pick(&[(-4, 1), (-4, 1), (-16, 0), (8, 14)]),
        };
        Self { inputs, dim: random.pick(&inputs.dims), random, exponents: low..=high, pattern }
    }

    /// The point, the gradient and the step size are drawn to fit each other; the others of their sorts follow them.
    pub fn case(mut self) -> Case {
        let Inputs { variables, roles, fixed, .. } = self.inputs;
        let given = |role: Option<usize>| {
            role.map(|slot| variables[slot].name.as_str())
                .filter(|name| fixed.binds(name))
                .map(|name| &fixed[name])
        };
        let point = given(roles.point).map_or_else(|| self.point(), <[f64]>::to_vec);
        let scalar = given(roles.scalar).and_then(<[f64]>::first).copied().unwrap_or_else(|| {
            let bounds = roles.scalar.map_or_else(Bounds::positive, |slot| variables[slot].bounds.clone());
            grid::scalar(&bounds, self.scalar(), self.inputs.dtype)
        });
        let gradient = self.gradient(&point, if roles.is_rho { scalar.recip() } else { scalar });
        let follows = matches!(self.pattern, Close | Adjacent);
        let mut case = Case::default();
        for (slot, variable) in variables.iter().enumerate() {
            let has_role = [roles.point, roles.gradient, roles.scalar].contains(&Some(slot));
            let value = match variable.sort {
                Sort::Point if has_role => Value::Vector(point.clone()),
                Sort::Point if follows => Value::Vector(self.near(&point)),
                Sort::Point => Value::Vector(self.point()),
                Sort::Vector if has_role => Value::Vector(gradient.clone()),
                Sort::Vector if follows => Value::Vector(self.near(&gradient)),
                Sort::Vector => Value::Vector(self.vector()),
                Sort::Scalar if has_role => Value::Scalar(scalar),
                Sort::Scalar if follows => Value::Scalar(self.near(&[scalar])[0]),
                Sort::Scalar => Value::Scalar(self.scalar()),
                Sort::Noise => {
                    case.insert(&variable.name, self.noise());
                    continue;
                }
            };
            case.insert(&variable.name, (&self.inputs.fitted(variable, value)).into());
        }
        case.extend(fixed);
        case
    }

    /// A fair coin between a vector and its opposite, which is exactly centred in any format.
    fn noise(&mut self) -> Datum {
        let heads = Value::Vector(self.vector()).map(|&entry| self.inputs.dtype.finite(entry));
        let outcome = |vector: Value| Datum::List(vec![(&Value::Scalar(0.5)).into(), (&vector).into()]);
        Datum::List([heads.clone(), heads.map(|entry| -entry)].map(outcome).into())
    }

    fn setting(&self) -> &'a Setting {
        &self.inputs.setting
    }

    fn number(&mut self) -> f64 {
        match self.pattern {
            Ties => self.random.pick(&[-2.0, -1.0, -0.5, 0.25, 0.5, 0.5, 1.0, 1.0, 3.0]),
            Sweep if self.random.chance(0.25) => self.near_a_limit_of_exp(),
            _ => self.random.signed(self.exponents.clone()),
        }
    }

    /// Just to one side of where eˣ or its square overflows, where it underflows, or where it is lost beside 1.
    fn near_a_limit_of_exp(&mut self) -> f64 {
        let dtype = self.inputs.dtype;
        let limits =
            [dtype.max(), dtype.max().sqrt(), dtype.least_normal(), dtype.nudged(0.0, 1), dtype.epsilon()];
        self.random.sign() * self.random.pick(&limits).ln() * (1.0 + self.random.signed(-10..=-4))
    }

    /// Of either sign, until it is fitted to its variable.
    fn scalar(&mut self) -> f64 {
        let is_moderate = !matches!(self.pattern, Ties | Sweep) && self.random.chance(0.6);
        if is_moderate { self.random.signed(-6..=3) } else { self.number() }
    }

    fn vector(&mut self) -> Vec<f64> {
        let zeros = if self.pattern == Zeros { self.random.pick(&[0.1, 0.3, 0.8]) } else { 0.0 };
        (0..self.dim).map(|_| if self.random.chance(zeros) { 0.0 } else { self.number() }).collect()
    }

    fn point(&mut self) -> Vec<f64> {
        let mut x = self.vector();
        let interior = self.random.random_range(0.05..1.0);
        match self.setting().domain() {
            Domain::Box(low, high) if self.pattern != Ties => {
                let (low, high) = (low.nearest(), high.nearest());
                let keeps_sides = self.pattern != Ordinary && self.random.chance(0.5);
                for entry in x.iter_mut().filter(|entry| !keeps_sides && !(low..=high).contains(*entry)) {
                    let share: f64 = self.random.random();
                    *entry = low * share + high * (1.0 - share);
                }
            }
            // Normalising tiny numbers would make them ordinary.
            domain @ Domain::Simplices(_) if *self.exponents.end() < 0 => {
                for row in x.chunks_mut(domain.row_length(self.dim)) {
                    row[self.random.random_range(0..row.len())] = 1.0;
                }
            }
            Domain::Ball(_) | Domain::L1Ball(_) if self.random.chance(0.5) => {
                x = vector::scaled(&self.inputs.point(&x), &interior);
            }
            _ => {}
        }
        self.inputs.point(&x)
    }

    /// `v` with some of its entries, or all, changed in their last digits.
    fn near(&mut self, v: &[f64]) -> Vec<f64> {
        let dtype = self.inputs.dtype;
        let share = self.random.pick(&[if self.pattern == Close { 1.0 } else { 0.0 }, 0.4, 1.0]);
        let gap = -self.random.random_range(1..dtype.digits());
        // A common factor moves along the ray, where a radial ω cancels in its own way.
        let factor = self.random.chance(0.15).then(|| self.random.signed(gap - 1..=gap));
        let moved = |&entry: &f64| match factor {
            _ if !self.random.chance(share) => entry,
            _ if self.pattern != Close && entry == 0.0 => entry,
            _ if self.pattern != Close => dtype.nudged(entry, self.random.random_range(-3..=3)),
            Some(factor) => entry + entry * factor,
            None => entry + entry * self.random.signed(gap - 2..=gap),
        };
        v.iter().map(moved).collect()
    }

    fn gradient(&mut self, x: &[f64], eta: f64) -> Vec<f64> {
        match self.pattern {
            Close | Adjacent => {
                let g = self.aimed(x, x, eta);
                let gap = -self.random.random_range(1..2 * self.inputs.dtype.digits());
                let size = self.number() / eta * f64::from(u8::from(self.pattern == Close));
                self.near(&g).into_iter().map(|g| g + size * self.random.signed(gap - 2..=gap)).collect()
            }
            Kinks => {
                let sliver = self.random.pick(&[0.0, 0.0, self.inputs.dtype.epsilon(), 1e-6]);
                let mut target = self.point();
                let share = self.random.pick(&[0.3, 0.6, 1.0]);
                target
                    .iter_mut()
                    .for_each(|entry| *entry *= if self.random.chance(share) { sliver } else { 1.0 });
                let g = self.aimed(x, &self.inputs.point(&target), eta);
                self.near(&g)
            }
            Offset => {
                let offset = self.random.signed(4..=self.inputs.dtype.digits() + 4);
                (0..self.dim).map(|_| (offset + self.random.signed(-4..=1)) / eta).collect()
            }
            Ordinary | Ties | Sweep => self.vector(),
            _ => match self.random.random_range(0..3) {
                0 => self.vector(),
                1 => self.vector().into_iter().map(|g| g / eta).collect(),
                _ => (0..self.dim).map(|_| self.random.signed(-2..=9) / eta).collect(),
            },
        }
    }

    /// A gradient that takes `x` to `target`, up to rounding: the step's optimality condition solved for g.
    fn aimed(&mut self, x: &[f64], target: &[f64], eta: f64) -> Vec<f64> {
        let (setting, dtype) = (self.setting(), self.inputs.dtype);
        let (l1, l2) = (setting.regulariser().l1().nearest(), setting.regulariser().l2().nearest());
        let multiplier = self.random.pick(&[0.0, 1.0]) * self.random.signed(-4..=4).abs();
        let on_sphere = |length: f64, radius: f64| f64::from(u8::from(length > radius * 0.999)) * multiplier;
        let (l1, l2) = match setting.domain() {
            Domain::Ball(radius) => {
                (l1, l2 + on_sphere(vector::squared_length(target).sqrt(), radius.nearest()))
            }
            Domain::L1Ball(radius) => (l1 + on_sphere(vector::absolute_sum(target), radius.nearest()), l2),
            _ => (l1, l2),
        };
        let pulls = vector::difference(&setting.grad_omega(x), &setting.grad_omega(target));
        // The exponent that just takes a weight from one end of the range to the other.
        let steep = f64::from(-dtype.min_exponent()) * std::f64::consts::LN_2;
        let entry = |(pull, &target): (f64, &f64)| {
            let slack = self.random.pick(&[0.0, multiplier]);
            let normal = match setting.domain() {
                Domain::Simplices(_) => multiplier - if target == 0.0 { slack } else { 0.0 },
                Domain::Orthant if target == 0.0 => -slack,
                Domain::Box(low, _) if target <= low.nearest() => -slack,
                Domain::Box(_, high) if target >= high.nearest() => slack,
                _ => 0.0,
            };
            let sign = if target == 0.0 { self.random.pick(&[-1.0, 0.3, 1.0]) } else { target.signum() };
            let pull = if pull.is_finite() {
                pull
            } else {
                pull.signum() * steep * self.random.random_range(0.9..1.1)
            };
            dtype.finite(pull / eta - l1 * sign - l2 * target - normal)
        };
        pulls.into_iter().zip(target).map(entry).collect()
    }
}
