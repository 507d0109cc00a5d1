//! The names that the language defines.

use std::fmt;

use super::program::Op;

/// Whether a value is one number, or one for each dimension.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Shape {
    Scalar,
    Vector,
}
use Shape::{Scalar, Vector};

impl fmt::Display for Shape {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(if *self == Scalar { "a scalar" } else { "a vector" })
    }
}

/// What a variable ranges over, which its name decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// `x y z`: a point of the domain.
    Point,
    /// `g h`: any vector.
    Vector,
    /// `rho eta s t`: a positive real.
    Positive,
    /// `noise`: a centred random vector of finite support.
    Noise,
}

const STEMS: [(&str, Kind); 10] = [
    ("x", Kind::Point),
    ("y", Kind::Point),
    ("z", Kind::Point),
    ("g", Kind::Vector),
    ("h", Kind::Vector),
    ("rho", Kind::Positive),
    ("eta", Kind::Positive),
    ("s", Kind::Positive),
    ("t", Kind::Positive),
    ("noise", Kind::Noise),
];

impl Kind {
    /// The kind of the variable `name`, which may end in digits; `None` if it is no variable.
    pub fn of(name: &str) -> Option<Self> {
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
        STEMS.iter().find(|(known, _)| *known == stem).map(|&(_, kind)| kind)
    }

    /// The name of every variable, without digits.
    pub(crate) fn stems() -> [&'static str; STEMS.len()] {
        STEMS.map(|(stem, _)| stem)
    }

    pub(crate) fn shape(self) -> Shape {
        if self == Self::Positive { Scalar } else { Vector }
    }
}

/// A variable that a claim or an expression uses.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    /// Its name, such as `x1`.
    pub name: String,
    /// What it ranges over.
    pub kind: Kind,
}

/// The built-in values that are not variables.
pub(super) const VALUES: [&str; 4] = ["d", "ell", "mu", "sigma2"];

/// A built-in function.
pub(super) struct Function {
    /// A call as the manual writes it.
    pub usage: &'static str,
    /// `None` takes either shape.
    pub parameters: &'static [Option<Shape>],
    pub op: Op,
}

const V: Option<Shape> = Some(Vector);
const S: Option<Shape> = Some(Scalar);

const fn function(usage: &'static str, parameters: &'static [Option<Shape>], op: Op) -> Function {
    Function { usage, parameters, op }
}

const FUNCTIONS: &[Function] = &[
    function("F(x)", &[V], Op::Objective),
    function("grad(x)", &[V], Op::Gradient),
    function("r(x)", &[V], Op::Regulariser),
    function("Phi(x)", &[V], Op::Composite),
    function("omega(x)", &[V], Op::Omega),
    function("grad_omega(x)", &[V], Op::GradOmega),
    function("D(x, y)", &[V, V], Op::Divergence),
    function("step(x, g, eta)", &[V, V, S], Op::Step),
    function("bfbe(x, rho)", &[V, S], Op::Envelope),
    function("bgm(x, rho)", &[V, S], Op::GradientMapping),
    function("prox(x, rho)", &[V, S], Op::ProxPoint),
    function("moreau(x, rho)", &[V, S], Op::Moreau),
    function("norm(v)", &[V], Op::Norm),
    function("dual_norm(v)", &[V], Op::DualNorm),
    function("dot(u, v)", &[V, V], Op::Dot),
    function("sum(v)", &[V], Op::Sum),
    function("min(v)", &[V], Op::Least),
    function("min(a, b)", &[None, None], Op::Min),
    function("max(v)", &[V], Op::Greatest),
    function("max(a, b)", &[None, None], Op::Max),
    function("abs(a)", &[None], Op::Abs),
    function("sqrt(a)", &[None], Op::Sqrt),
    function("exp(a)", &[None], Op::Exp),
    function("log(a)", &[None], Op::Log),
    function("E(a)", &[None], Op::Expectation),
];

impl Function {
    fn name(&self) -> &'static str {
        self.usage.split('(').next().unwrap_or_default()
    }

    /// The functions of this name, which differ in their number of arguments.
    pub(super) fn named(name: &str) -> impl Iterator<Item = &'static Self> {
        FUNCTIONS.iter().filter(move |function| function.name() == name)
    }
}

/// Every built-in name, without digits.
pub(super) fn built_in<'a>() -> impl Iterator<Item = &'a str> {
    FUNCTIONS.iter().map(Function::name).chain(VALUES).chain(Kind::stems()).map(|name| name as &str)
}

pub(super) fn is_built_in(name: &str) -> bool {
    Kind::of(name).is_some() || built_in().any(|known| known == name)
}

/// What other notations call the built-in names.
const SYNONYMS: [(&str, &str); 12] = [
    ("ln", "log"),
    ("L", "ell"),
    ("l", "ell"),
    ("ℓ", "ell"),
    ("KL", "D"),
    ("n", "d"),
    ("dim", "d"),
    ("ρ", "rho"),
    ("η", "eta"),
    ("μ", "mu"),
    ("ω", "omega"),
    ("Φ", "Phi"),
];

/// The candidate that `name` most likely stands for.
pub(crate) fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let synonym = SYNONYMS.iter().find(|(other, _)| *other == name).map(|&(_, ours)| ours);
    // No one misspells by more than this, and the distance costs the product of the lengths.
    let name: String = synonym.unwrap_or(name).to_lowercase().chars().take(64).collect();
    let distance = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        let unlikeness = 1.0 - strsim::jaro_winkler(&name, &candidate);
        strsim::damerau_levenshtein(&name, &candidate) as f64 / name.len().max(candidate.len()) as f64
            + unlikeness
    };
    candidates.into_iter().min_by(|a, b| distance(a).total_cmp(&distance(b)))
}
