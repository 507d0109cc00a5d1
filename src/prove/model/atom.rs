//! What a claim is linear in.

use crate::language::{FunctionId, NodeId};
use crate::prove::algebra::{Linear, Ratio};

/// A place in [`Model::points`](super::Model::points).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct PointId(pub usize);

/// A function or an operator that a claim applies to points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Map {
    Objective,
    Regulariser,
    Omega,
    Declared(FunctionId),
}

/// The geometry's norm, or its dual.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Side {
    Primal,
    Dual,
}

/// A scalar of which coefficients are rational functions. None is random.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Symbol {
    Ell,
    Mu,
    /// A scalar variable, or a value that is not rational in the others, such as a root. Premises say what it is.
    Node(NodeId),
    /// The norm of a vector.
    Length(Side, Vector),
}

/// A vector that is no combination of the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Basis {
    /// A variable, `argmin(f)`, or a value of which nothing is known.
    Node(NodeId),
    /// The result of a [step](super::Step).
    Point(PointId),
    /// ∇ω.
    Mirror(PointId),
    /// ∇F.
    Gradient(PointId),
    /// The slope of this entry of [`Model::samples`](super::Model::samples), for a declared function.
    Slope(usize),
}

pub(crate) type Vector = Linear<Basis>;

/// A scalar that enters a claim linearly.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Atom {
    One,
    Value(Map, PointId),
    /// The lesser comes first. In the Euclidean geometry these are the entries of the Gram matrix.
    Dot(Basis, Basis),
    /// Of a [primitive](Linear::primitive) vector, outside the Euclidean geometry.
    SquaredNorm(Side, Vector),
    /// A minimum, a maximum, or a value of which nothing is known.
    Node(NodeId),
    /// The expectation of a random atom.
    Mean(Box<Atom>),
}

pub(crate) type Form = Linear<Atom>;

impl From<Ratio> for Form {
    fn from(value: Ratio) -> Self {
        [(Atom::One, value)].into_iter().collect()
    }
}

impl Form {
    /// Its value, if it is a function of the symbols alone.
    pub(crate) fn as_scalar(&self) -> Option<Ratio> {
        self.keys().all(|atom| *atom == Atom::One).then(|| self.get(&Atom::One).cloned().unwrap_or_default())
    }
}

impl Vector {
    pub(crate) fn dot(&self, other: &Self) -> Form {
        let pairs = self.terms().flat_map(|left| other.terms().map(move |right| (left, right)));
        pairs.map(|((&u, a), (&v, b))| (Atom::Dot(u.min(v), u.max(v)), a * b)).collect()
    }
}
