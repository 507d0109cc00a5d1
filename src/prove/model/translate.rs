//! Gives each node of a program its value, with the premises that its meaning and its definedness imply.

use std::sync::Arc;

use super::{
    Atom, Basis, Form, Map, Model, Parts, PointId, Premise, Scope, Sense, Side, Source, Symbol, Value, Vector,
};
use crate::claim::class::Class;
use crate::claim::{Case, Part};
use crate::language::{End, Need, NodeId, Op, Operator, Program, Property, Shape, Sort, Variable};
use crate::number::{Constant, GmpFraction, Real};
use crate::prove::Obstacle;
use crate::prove::algebra::Ratio;

/// The limits of a model: the [size](Ratio::size) of one coefficient and of all values together, and counts.
pub(super) const MAX_COEFFICIENT: usize = 400;
const MAX_TOTAL: usize = 2_000_000;
const MAX_POINTS: usize = 200;
const MAX_SYMBOLS: usize = 200;

pub(super) fn exact(constant: &Constant) -> Ratio {
    GmpFraction::zero().constant(constant).value().expect("a constant is rational").clone().into()
}

/// The m of a class that is m-convex or m-monotone, if nothing else in it bounds the curvature from below.
fn sole_modulus(class: &Class<Ratio>) -> Option<Ratio> {
    let mut bounds = class.properties.iter().filter(|(property, _)| *property != Property::BoundedSlope);
    let (property, modulus) = bounds.next().filter(|_| bounds.next().is_none())?;
    matches!(property, Property::Convex | Property::Monotone).then(|| modulus.clone())
}

impl Model {
    /// The scalars that `set` fixes become numbers. Whatever else it fixes stays arbitrary.
    pub(crate) fn new(program: Arc<Program>, scope: Scope, set: &Case) -> Result<Self, Obstacle> {
        Self::translated(program, scope, set, false)
    }

    /// Likewise, but each irrational constant is [enclosed](super::enclosed), if the geometry is Euclidean and there is one.
    pub(crate) fn enclosing(program: Arc<Program>, scope: Scope, set: &Case) -> Option<Self> {
        let is_irrational = |op| matches!(op, Op::Sqrt | Op::Exp | Op::Log | Op::Binary(Operator::Power));
        let model = (scope.euclidean && program.uses(is_irrational))
            .then(|| Self::translated(program, scope, set, true))?;
        model.ok().filter(|model| !model.irrationals.is_empty())
    }

    fn translated(program: Arc<Program>, scope: Scope, set: &Case, encloses: bool) -> Result<Self, Obstacle> {
        if program.needs.contains(&Need::EuclideanGeometry) && !scope.euclidean {
            return Err(Obstacle::Unknown("declared functions outside the Euclidean geometry".to_owned()));
        }
        let mut model = Self(Parts {
            averages: program.uses(|op| op == Op::Expectation),
            program: program.clone(),
            scope,
            ..Parts::default()
        });
        // Such a value would be a false premise, from which anything follows.
        for Variable { name, bounds, .. } in &program.variables {
            if set.numbers(name).into_iter().flatten().any(|value| !bounds.contains(value.exact())) {
                return Err(Obstacle::Unsuited(format!("`{name}` must be a number in {bounds}")));
            }
        }
        let fixed = |name: &str| match set.numbers(name).as_deref() {
            Some([value]) => Some(exact(value)),
            _ => None,
        };
        model.curvature(fixed(Part::Ell.key(&program)), fixed(Part::Mu.key(&program)));
        let mut total = 0;
        for id in (0..program.nodes.len()).map(NodeId) {
            let value = match program[id].op {
                _ if program[id].randomness.draws != 0 => Value::Unread,
                Op::Variable(slot) => model.variable(id, slot, fixed(&program.variables[slot].name)),
                _ if encloses && let Some(value) = model.enclose(id) => value,
                _ => model.translate(id)?.unwrap_or_else(|| model.arbitrary(id)),
            };
            let sizes: Vec<usize> = match &value {
                Value::Scalar(form) => form.terms().map(|(_, value)| value.size()).collect(),
                Value::Vector(vector) => vector.terms().map(|(_, value)| value.size()).collect(),
                Value::Proximal(_) | Value::Unread => Vec::new(),
            };
            total += sizes.iter().sum::<usize>();
            let is_crowded = model.points.len() > MAX_POINTS || model.symbols.len() > MAX_SYMBOLS;
            if is_crowded || total > MAX_TOTAL || sizes.iter().any(|&size| size > MAX_COEFFICIENT) {
                return Err(Obstacle::TooLarge);
            }
            model.0.values.push(value);
        }
        // A declared function has a slope wherever it has a value.
        for node in &program.nodes {
            if let Op::Value(function) = node.op
                && let Some(point) = model.vector(node.operands[0]).and_then(|at| model.find_point(&at))
            {
                model.slope(function, point, None);
            }
        }
        model.read_assumptions();
        model.read_conclusions()?;
        Ok(model)
    }

    /// A.1 is assumed only of a program that speaks of ℓ: otherwise F may have no such constant.
    fn curvature(&mut self, ell: Option<Ratio>, mu: Option<Ratio>) {
        self.0.ell = self.program.uses_ell().then(|| ell.unwrap_or_else(|| self.symbol(Symbol::Ell)));
        self.0.mu =
            self.program.uses(|op| op == Op::Mu).then(|| mu.unwrap_or_else(|| self.symbol(Symbol::Mu)));
        let (ell, mu) = (self.ell.clone(), self.mu.clone());
        if let Some(ell) = &ell {
            self.know(ell.clone(), Sense::Positive, Source::Curvature);
        }
        if let Some((ell, mu)) = ell.as_ref().zip(mu.as_ref()) {
            self.know(ell - mu, Sense::Nonnegative, Source::Curvature);
        }
        if self.scope.euclidean && self.scope.free {
            let stated = [(Property::Smooth, ell), (Property::Convex, mu)];
            let properties =
                stated.into_iter().filter_map(|(property, value)| Some((property, value?))).collect();
            self.0.classes.push((Map::Objective, Class { properties, one: 1.into() }));
        }
    }

    pub(super) fn symbol(&mut self, symbol: Symbol) -> Ratio {
        Ratio::symbol(self.symbols.iter().position(|known| *known == symbol).unwrap_or_else(|| {
            self.0.symbols.push(symbol);
            self.symbols.len() - 1
        }))
    }

    /// Adds a premise, unless it is there already, and gives its place.
    pub(super) fn know(&mut self, form: impl Into<Form>, sense: Sense, source: Source) -> usize {
        let form = form.into();
        self.premises.iter().position(|known| known.sense == sense && known.form == form).unwrap_or_else(
            || {
                self.0.premises.push(Premise { form, sense, source });
                self.premises.len() - 1
            },
        )
    }

    pub(super) fn form(&self, id: NodeId) -> Option<Form> {
        if let Value::Scalar(form) = &self.values[id.0] { Some(form.clone()) } else { None }
    }

    /// The scalar zero stands for the zero vector.
    pub(super) fn vector(&self, id: NodeId) -> Option<Vector> {
        match &self.values[id.0] {
            Value::Vector(vector) => Some(vector.clone()),
            Value::Scalar(form) => form.is_zero().then(Vector::default),
            Value::Proximal(_) | Value::Unread => None,
        }
    }

    fn variable(&mut self, id: NodeId, slot: usize, fixed: Option<Ratio>) -> Value {
        let (variable, vector) = (self.program.variables[slot].clone(), Vector::of(Basis::Node(id)));
        match variable.sort {
            Sort::Vector | Sort::Noise => Value::Vector(vector),
            Sort::Point => {
                let point = self.point(&vector);
                self.admit(point);
                Value::Vector(vector)
            }
            Sort::Scalar => {
                let value = fixed.unwrap_or_else(|| self.symbol(Symbol::Node(id)));
                let sense = |end: &End| if end.is_closed { Sense::Nonnegative } else { Sense::Positive };
                if let Some(low) = &variable.bounds.low {
                    self.know(&value - &exact(&low.value), sense(low), Source::Bound(id));
                }
                if let Some(high) = &variable.bounds.high {
                    self.know(&exact(&high.value) - &value, sense(high), Source::Bound(id));
                }
                Value::Scalar(value.into())
            }
        }
    }

    /// A value of which nothing is known but its shape and the noise on which it depends.
    fn arbitrary(&mut self, id: NodeId) -> Value {
        self.0.opaque.push(id);
        match self.program[id].shape {
            Shape::Scalar => Value::Scalar(Form::of(Atom::Node(id))),
            Shape::Vector => Value::Vector(Vector::of(Basis::Node(id))),
        }
    }

    /// The value of a node from those of its operands; `None` if it must be taken as arbitrary.
    fn translate(&mut self, id: NodeId) -> Result<Option<Value>, Obstacle> {
        let program = self.program.clone();
        let (op, operands) = (program[id].op, &program[id].operands[..]);
        let is_scalar = program[id].shape == Shape::Scalar;
        let vector = |model: &Self, k: usize| model.vector(operands[k]).ok_or_else(|| model.unknown(id));
        let scalar = |form: Form| Some(Value::Scalar(form));
        Ok(match op {
            Op::Constant(slot) => scalar(exact(&program.constants[slot]).into()),
            Op::Ell => self.ell.clone().and_then(|ell| scalar(ell.into())),
            Op::Mu => self.mu.clone().and_then(|mu| scalar(mu.into())),

            Op::Negate
            | Op::Binary(Operator::Add | Operator::Subtract | Operator::Multiply | Operator::Divide)
            | Op::Coin => self.arithmetic(id),
            Op::Binary(Operator::Power) if is_scalar => self.power(id)?.and_then(scalar),
            Op::Abs | Op::Min | Op::Max if is_scalar => self.extreme(id).and_then(scalar),
            Op::Sqrt | Op::Exp | Op::Log if is_scalar => {
                self.elementary(id).and_then(|value| scalar(value.into()))
            }
            Op::Fill => self.vector(operands[0]).map(Value::Vector),

            Op::Dot => {
                let (u, v) = (vector(self, 0)?, vector(self, 1)?);
                if u.size() * v.size() > MAX_TOTAL {
                    return Err(Obstacle::TooLarge);
                }
                scalar(u.dot(&v))
            }
            Op::SquaredNorm | Op::SquaredDualNorm | Op::Norm | Op::DualNorm => {
                let side = if matches!(op, Op::SquaredNorm | Op::Norm) { Side::Primal } else { Side::Dual };
                let of = vector(self, 0)?;
                if of.size().pow(2) > MAX_TOTAL {
                    return Err(Obstacle::TooLarge);
                }
                if matches!(op, Op::Norm | Op::DualNorm) {
                    self.new_length(side, of).and_then(|length| scalar(length.into()))
                } else {
                    scalar(self.squared_norm(side, &of))
                }
            }

            Op::Expectation if is_scalar => self.form(operands[0]).and_then(|form| scalar(self.mean(&form))),
            Op::Expectation => {
                let random = vector(self, 0)?;
                let terms = random.terms().filter(|(basis, _)| !self.is_noise(**basis));
                let mean: Vector = terms.map(|(&basis, coefficient)| (basis, coefficient.clone())).collect();
                (self.stage_of_vector(&mean) == 0).then_some(Value::Vector(mean))
            }

            Op::Objective | Op::Gradient => {
                let at = self.argument(id, 0, true)?;
                self.sample_objective(at);
                let gradient = Value::Vector(self.points[at.0].gradient.clone());
                if op == Op::Gradient { Some(gradient) } else { scalar(self.value(Map::Objective, at)) }
            }
            Op::Regulariser => {
                let at = self.argument(id, 0, true).or_else(|_| self.argument(id, 0, false))?;
                scalar(self.value(Map::Regulariser, at))
            }
            Op::Composite => {
                self.form(operands[0]).zip(self.form(operands[1])).and_then(|(f, r)| scalar(f + r))
            }
            // The Euclidean formulas hold outside the domain too.
            Op::Omega | Op::GradOmega => {
                let at = self.argument(id, 0, !self.scope.euclidean)?;
                let mirror = Value::Vector(self.points[at.0].mirror.clone());
                if op == Op::GradOmega { Some(mirror) } else { scalar(self.value(Map::Omega, at)) }
            }
            Op::Divergence => {
                let in_domain = !self.scope.euclidean;
                let (u, v) = (self.argument(id, 0, in_domain)?, self.argument(id, 1, in_domain)?);
                scalar(self.divergence(u, v))
            }
            Op::Step => {
                let (from, eta) =
                    (self.argument(id, 0, !self.scope.euclidean)?, self.parameter(operands[2])?);
                self.know(eta.clone(), Sense::Nonnegative, Source::Defined(id));
                let step = self.step(from, vector(self, 1)?, eta);
                Some(Value::Vector(self.points[self.steps[step].to.0].vector.clone()))
            }
            Op::Envelope | Op::GradientMapping => {
                let (x, gradient, rho) =
                    (self.argument(id, 0, true)?, vector(self, 1)?, self.parameter(operands[2])?);
                self.know(rho.clone(), Sense::Positive, Source::Defined(id));
                let step =
                    self.step(x, gradient.clone(), Ratio::from(1).over(&rho).ok_or(Obstacle::Vacuous)?);
                let next = self.steps[step].to;
                self.sample_objective(next);
                scalar(if op == Op::Envelope {
                    let penalty = self.value(Map::Regulariser, next) - self.value(Map::Regulariser, x);
                    let model =
                        gradient.dot(&self.difference(next, x)) + self.divergence(next, x) * &rho + penalty;
                    model * &(rho * (-2).into())
                } else {
                    (self.divergence(next, x) + self.divergence(x, next)) * &rho.squared()
                })
            }
            Op::Proximal => {
                let (x, rho) = (self.argument(id, 0, true)?, self.parameter(operands[1])?);
                let ell = self.ell.clone().ok_or_else(|| self.unknown(id))?;
                self.know(&rho - &ell, Sense::Positive, Source::Defined(id));
                Some(Value::Proximal(self.prox(x, Ratio::from(1).over(&rho).ok_or(Obstacle::Vacuous)?)))
            }
            Op::ProxPoint | Op::Moreau => {
                let Value::Proximal(step) = self.values[operands[0].0] else { return Ok(None) };
                let super::Step { from, to, eta, .. } = &self.steps[step];
                if op == Op::ProxPoint {
                    Some(Value::Vector(self.points[to.0].vector.clone()))
                } else {
                    Ratio::from(1)
                        .over(eta)
                        .and_then(|rho| scalar(self.composite(*to) + self.divergence(*to, *from) * &rho))
                }
            }
            Op::Argmin => {
                let best = self.argument(id, 0, true)?;
                self.minimise_objective(best);
                Some(Value::Vector(vector(self, 0)?))
            }

            Op::Member(function) => {
                let stated = program.functions[function.0].properties.iter();
                let properties = stated.map(|&(property, node)| Ok((property, self.parameter(node)?)));
                let class = Class { properties: properties.collect::<Result<_, Obstacle>>()?, one: 1.into() };
                self.0.classes.push((Map::Declared(function), class));
                Some(Value::Unread)
            }
            Op::Value(function) => {
                let at = self.argument(id, 0, false)?;
                scalar(self.value(Map::Declared(function), at))
            }
            Op::Slope(function) => {
                let at = self.argument(id, 0, false)?;
                Some(Value::Vector(self.slope(function, at, Some(id))))
            }
            Op::Resolvent(function) => {
                let (from, eta) = (vector(self, 0)?, self.parameter(operands[1])?);
                self.know(eta.clone(), Sense::Nonnegative, Source::Defined(id));
                if let Some(modulus) = self.class(Map::Declared(function)).and_then(sole_modulus) {
                    self.know(Ratio::from(1) + &eta * &modulus, Sense::Positive, Source::Defined(id));
                }
                Some(Value::Vector(self.resolvent(function, &from, &eta, id)))
            }
            Op::Minimiser(function) => Some(Value::Vector(self.minimiser(function, id))),

            Op::Variable(_)
            | Op::Dimension
            | Op::Binary(Operator::Power)
            | Op::Abs
            | Op::Min
            | Op::Max
            | Op::Sqrt
            | Op::Exp
            | Op::ExpM1
            | Op::Log
            | Op::Log1p
            | Op::Tanh
            | Op::Least
            | Op::Greatest
            | Op::Index(_)
            | Op::Unit
            | Op::Sum
            | Op::Drawn(_)
            | Op::Average(_)
            | Op::Settled => None,
        })
    }

    /// An operand as a point.
    fn argument(&mut self, id: NodeId, operand: usize, in_domain: bool) -> Result<PointId, Obstacle> {
        let vector = self.vector(self.program[id].operands[operand]).ok_or_else(|| self.unknown(id))?;
        if !in_domain {
            return Ok(self.point(&vector));
        }
        self.domain_point(&vector).ok_or_else(|| Obstacle::OutsideDomain(self.operation(id)))
    }

    fn parameter(&mut self, id: NodeId) -> Result<Ratio, Obstacle> {
        self.coefficient(id).ok_or(Obstacle::RandomStep)
    }

    /// What a message calls a node's operation.
    fn operation(&self, id: NodeId) -> String {
        match (self.program[id].op.name(), self.program[id].op) {
            (Some(name), _) if self.program[id].shape == Shape::Vector && self.opaque.contains(&id) => {
                format!("`{name}` of a vector")
            }
            (Some(name), _) => format!("`{name}`"),
            (None, Op::Proximal) => "`prox`".to_owned(),
            (None, Op::Index(_) | Op::Average(_)) => "the entries of a vector".to_owned(),
            (None, _) if self.program[id].shape == Shape::Vector => {
                "arithmetic on the entries of a vector".to_owned()
            }
            (None, _) => "products of random scalars".to_owned(),
        }
    }

    pub(crate) fn unknown(&self, id: NodeId) -> Obstacle {
        Obstacle::Unknown(self.operation(id))
    }
}
