//! A program as the prover reads it: premises and goals that are linear forms over atoms. It is trusted.
//!
//! Wherever the program's assumptions hold and its nodes are defined, every coefficient has a value, every
//! premise holds, and the goals imply the conclusions. Only this module can make or change a [`Model`].

mod atom;
mod enclosed;
mod points;
mod relations;
mod scalars;
mod translate;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub(crate) use atom::{Atom, Basis, Form, Map, PointId, Side, Symbol, Vector};

use super::algebra::Ratio;
use crate::claim::class::Class;
use crate::geometry::{Domain, Norm, Setting};
use crate::language::{NodeId, Op, Program, Sort};

/// What a proof may assume of the setting. It then covers every setting that has these properties.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Scope {
    /// ω = ‖·‖₂²/2, and both norms are ℓ₂.
    pub euclidean: bool,
    /// Every vector is a point of the domain.
    pub free: bool,
    /// r = 0.
    pub unregularised: bool,
    /// D(u, v) ≥ ‖u − v‖²/2.
    pub strongly_convex: bool,
}

impl Scope {
    pub(crate) fn of(setting: &Setting) -> Self {
        let geometry = setting.geometry();
        Self {
            euclidean: geometry.is_half_squared_distance()
                && [Norm::Euclidean, Norm::Power(2.into())].contains(&geometry.norm()),
            free: *setting.domain() == Domain::Free && !geometry.needs_positive_points(),
            unregularised: setting.regulariser().is_none(),
            strongly_convex: geometry.is_strongly_convex(),
        }
    }

    /// What both have.
    pub(crate) fn meet(self, other: Self) -> Self {
        Self {
            euclidean: self.euclidean && other.euclidean,
            free: self.free && other.free,
            unregularised: self.unregularised && other.unregularised,
            strongly_convex: self.strongly_convex && other.strongly_convex,
        }
    }

    pub(crate) fn covers(self, setting: &Setting) -> bool {
        self.meet(Self::of(setting)) == self
    }

    /// Whether a step solves ∇ω(p) = ∇ω(x) − ηg, and a minimiser ∇F = 0.
    pub(crate) fn is_unconstrained(self) -> bool {
        self.free && self.unregularised
    }
}

/// How a form compares with zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sense {
    Nonnegative,
    Positive,
    Zero,
    Nonzero,
}

/// Why a premise holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    /// An entry of [`Program::assumptions`], as high side minus low side.
    Assumption(usize),
    /// The high side of that assumption is not negative, since the low side is a norm or a root.
    AssumptionSign(usize),
    /// That assumption with both sides squared.
    AssumptionSquared(usize),
    /// The declared interval of this node's variable.
    Bound(NodeId),
    /// ℓ > 0 and μ ≤ ℓ.
    Curvature,
    /// Without it this node would be undefined.
    Defined(NodeId),
    /// It holds of this node by what its operation means, as max(a, b) ≥ a or sqrt(a)² = a.
    Meaning(NodeId),
    /// This [`Symbol::Length`] is not negative, or its square is the squared norm.
    Length(usize),
    /// The hypothesis of a case of the certificate.
    Case,
}

/// Something known, at every outcome of the noise. Those that are [scalar](Form::as_scalar) make up the region.
#[derive(Clone, Debug)]
pub(crate) struct Premise {
    pub form: Form,
    pub sense: Sense,
    pub source: Source,
}

/// How a goal comes from its conclusion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    /// The high side minus the low side; for `==`, right minus left.
    Difference,
    /// For `==`, left minus right.
    Converse,
    /// The high side, where the next goal compares squares.
    Sign,
    /// The square of the high side minus that of the low side.
    Squares,
    /// For `==` on vectors, minus the squared norm of right minus left.
    Distance,
}

/// A form to be shown nonnegative, or positive, at every outcome of the noise.
#[derive(Clone, Debug)]
pub(crate) struct Goal {
    pub form: Form,
    pub is_strict: bool,
    /// Its place in [`Program::conclusions`].
    pub conclusion: usize,
    pub part: Part,
}

/// A vector at which something is evaluated.
#[derive(Clone, Debug)]
pub(crate) struct Point {
    pub vector: Vector,
    /// ∇ω and ∇F there.
    pub mirror: Vector,
    pub gradient: Vector,
    /// Whether it is in the domain, with ω differentiable there. An argument of a declared function need not be.
    pub in_domain: bool,
    /// The latest stage of noise on which it depends.
    pub stage: usize,
}

/// `to` = step(`from`, `direction`, `eta`).
#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub from: PointId,
    pub direction: Vector,
    pub eta: Ratio,
    pub to: PointId,
    /// Whether `to` is prox(`from`, 1/`eta`). The direction is then the gradient at `to`.
    pub is_prox: bool,
}

/// A point with a slope there: F's gradient, a subgradient, or an operator's value.
#[derive(Clone, Debug)]
pub(crate) struct Sample {
    pub map: Map,
    pub point: PointId,
    pub slope: Vector,
    /// The `Slope`, `Resolvent` or `Minimiser` that gives the slope. With none it is any slope at the point.
    pub node: Option<NodeId>,
}

/// The value of a `min`, `max` or `abs`, which is one of two operands. It is not random.
#[derive(Clone, Debug)]
pub(crate) struct Choice {
    pub node: NodeId,
    /// The premises that compare it with each operand. One of the two holds with equality.
    pub bounds: [usize; 2],
}

/// The value of a node.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Value {
    Scalar(Form),
    Vector(Vector),
    /// An [`Op::Proximal`]: its place in [`Model::steps`].
    Proximal(usize),
    /// A class's `Member`, or a node under a drawn index.
    Unread,
}

impl Value {
    pub(crate) fn as_vector(&self) -> Option<&Vector> {
        if let Self::Vector(vector) = self { Some(vector) } else { None }
    }

    /// Its value, if it is a function of the symbols alone.
    pub(crate) fn as_scalar(&self) -> Option<Ratio> {
        if let Self::Scalar(form) = self { form.as_scalar() } else { None }
    }
}

/// The parts of a [`Model`], which anyone may read.
#[derive(Clone, Debug, Default)]
pub(crate) struct Parts {
    pub program: Arc<Program>,
    pub scope: Scope,
    /// One for each node.
    pub values: Vec<Value>,
    /// [`Ratio::symbol`] numbers them.
    pub symbols: Vec<Symbol>,
    /// Each is a symbol or a value of `set`, if the program speaks of it.
    pub ell: Option<Ratio>,
    pub mu: Option<Ratio>,
    pub points: Vec<Point>,
    pub steps: Vec<Step>,
    pub samples: Vec<Sample>,
    /// The class of each declared function, and of F where it is Euclidean on all of ℝᵈ.
    pub classes: Vec<(Map, Class<Ratio>)>,
    /// The global minimisers. That of [`Map::Objective`] minimises Φ over the domain.
    pub minimisers: Vec<(Map, PointId)>,
    pub choices: Vec<Choice>,
    pub premises: Vec<Premise>,
    /// Vectors that are zero, each by an entry of [`Program::assumptions`], as right minus left.
    pub equations: Vec<(usize, Vector)>,
    /// What the points need in order to be points, which a certificate must show: that the weights of a convex
    /// combination are not negative, and that η, or ρ − ℓ, is positive at a step or a prox point that the claim
    /// does not name.
    pub obligations: Vec<(Ratio, Sense)>,
    pub goals: Vec<Goal>,
    /// The nodes that were taken as arbitrary values.
    pub opaque: Vec<NodeId>,
    /// The scalar nodes that were [enclosed](Model::enclosing).
    pub irrationals: BTreeMap<NodeId, enclosed::Multiple>,
    /// The nodes whose [`Basis::Node`] or [`Atom::Node`] is not their value, but the error of a decimal in it.
    pub errors: BTreeSet<NodeId>,
    /// Whether the program takes an expectation. If not, noise is a vector like any other.
    pub averages: bool,
}

/// A program at one horizon, in one scope.
#[derive(Clone, Debug)]
pub(crate) struct Model(Parts);

impl std::ops::Deref for Model {
    type Target = Parts;

    fn deref(&self) -> &Parts {
        &self.0
    }
}

impl Model {
    pub(crate) fn class(&self, map: Map) -> Option<&Class<Ratio>> {
        self.classes.iter().find(|(own, _)| *own == map).map(|(_, class)| class)
    }

    /// F, r, ω or a declared function at a point.
    pub(crate) fn value(&self, map: Map, point: PointId) -> Form {
        match map {
            Map::Regulariser if self.scope.unregularised => Form::default(),
            Map::Omega if self.scope.euclidean => {
                self.squared_norm(Side::Primal, &self.points[point.0].vector) * &Ratio::half()
            }
            Map::Objective | Map::Regulariser | Map::Omega | Map::Declared(_) => {
                Form::of(Atom::Value(map, point))
            }
        }
    }

    /// Φ at a point.
    pub(crate) fn composite(&self, point: PointId) -> Form {
        self.value(Map::Objective, point) + self.value(Map::Regulariser, point)
    }

    /// u − v.
    pub(crate) fn difference(&self, u: PointId, v: PointId) -> Vector {
        self.points[u.0].vector.clone() - self.points[v.0].vector.clone()
    }

    /// f(u) − f(v) − ⟨slope, u − v⟩.
    pub(crate) fn remainder(&self, map: Map, u: PointId, v: PointId, slope: &Vector) -> Form {
        self.value(map, u) - self.value(map, v) - slope.dot(&self.difference(u, v))
    }

    /// D(u, v).
    pub(crate) fn divergence(&self, u: PointId, v: PointId) -> Form {
        if self.scope.euclidean {
            return self.squared_norm(Side::Primal, &self.difference(u, v)) * &Ratio::half();
        }
        self.remainder(Map::Omega, u, v, &self.points[v.0].mirror)
    }

    pub(crate) fn squared_norm(&self, side: Side, vector: &Vector) -> Form {
        if self.scope.euclidean || vector.is_zero() {
            return vector.dot(vector);
        }
        let (factor, primitive) = vector.primitive();
        Form::of(Atom::SquaredNorm(side, primitive)) * &factor.squared()
    }

    /// The norm of a vector, if it is a number times one whose norm is a symbol.
    pub(crate) fn length(&self, side: Side, vector: &Vector) -> Option<Ratio> {
        let Some((basis, coefficient)) = vector.terms().next() else { return Some(0.into()) };
        self.symbols.iter().enumerate().find_map(|(index, symbol)| {
            let Symbol::Length(own, known) = symbol else { return None };
            let factor = coefficient.over(known.get(basis)?)?;
            let size = factor.as_number()?.clone().abs();
            let is_parallel = (*own == side || self.scope.euclidean) && known.clone() * &factor == *vector;
            is_parallel.then(|| Ratio::symbol(index) * size.into())
        })
    }

    /// The expectation over all of the noise.
    pub(crate) fn mean(&self, form: &Form) -> Form {
        let is_centred =
            |noise: Basis, other: Basis| self.is_noise(noise) && self.stage(other) < self.stage(noise);
        let term = |(atom, coefficient): (&Atom, &Ratio)| match atom {
            Atom::Dot(u, v) if is_centred(*u, *v) || is_centred(*v, *u) => None,
            _ if self.is_random(atom) => Some((Atom::Mean(atom.clone().into()), coefficient.clone())),
            _ => Some((atom.clone(), coefficient.clone())),
        };
        form.terms().filter_map(term).collect()
    }

    fn is_noise(&self, basis: Basis) -> bool {
        let Basis::Node(node) = basis else { return false };
        matches!(self.program[node].op, Op::Variable(slot) if self.program.variables[slot].sort == Sort::Noise)
    }

    /// The latest stage of noise on which it may depend, or 0.
    pub(crate) fn stage(&self, basis: Basis) -> usize {
        match basis {
            Basis::Node(node) => self.stage_of_node(node),
            Basis::Point(point) | Basis::Mirror(point) | Basis::Gradient(point) => self.points[point.0].stage,
            Basis::Slope(sample) => {
                let Sample { point, node, .. } = self.samples[sample];
                self.points[point.0].stage.max(node.map_or(0, |node| self.stage_of_node(node)))
            }
        }
    }

    fn stage_of_node(&self, node: NodeId) -> usize {
        if self.averages { self.program[node].randomness.stage } else { 0 }
    }

    fn stage_of_vector(&self, vector: &Vector) -> usize {
        vector.keys().map(|&basis| self.stage(basis)).max().unwrap_or(0)
    }

    pub(crate) fn is_random(&self, atom: &Atom) -> bool {
        match atom {
            Atom::One | Atom::Mean(_) => false,
            Atom::Value(_, point) => self.points[point.0].stage > 0,
            Atom::Dot(u, v) => self.stage(*u).max(self.stage(*v)) > 0,
            Atom::SquaredNorm(_, vector) => self.stage_of_vector(vector) > 0,
            Atom::Node(node) => self.stage_of_node(*node) > 0,
        }
    }
}
