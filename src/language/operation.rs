//! The operations of a program, each declared once with its spelling, its types and what it reads.

use super::Shape::{self, Scalar, Vector};
use crate::number::Elementary;

/// A declared function's place in [`Program::functions`](super::Program::functions).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct FunctionId(pub usize);

/// `+ - * / ^`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
}

impl Operator {
    #[inline]
    pub(crate) fn apply<R: Elementary>(self, left: &R, right: &R) -> R {
        match self {
            Self::Add => left.clone() + right,
            Self::Subtract => left.clone() - right,
            Self::Multiply => left.clone() * right,
            Self::Divide => left.clone() / right,
            Self::Power => left.pow(right),
        }
    }
}

/// What the value of an operation depends on besides its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Reads {
    Norm,
    Omega,
    Regulariser,
    Objective,
}

/// A built-in function, as it is called.
pub(super) struct BuiltIn {
    /// A call as the manual writes it.
    pub usage: &'static str,
    /// `None` takes either shape.
    pub parameters: &'static [Option<Shape>],
    pub op: Op,
}

const V: Option<Shape> = Some(Vector);
const S: Option<Shape> = Some(Scalar);
/// As a parameter, either shape; as a result, the widest among the operands.
const ANY: Option<Shape> = None;

macro_rules! operations {
    ($(
        $(#[$doc:meta])*
        $name:ident $(($field:ty))? $(= $usage:literal $parameters:tt)? -> $result:ident $(reads $($reads:ident)+)?;
    )*) => {
        /// What a node computes. Its operands are the parameters of the call, unless a comment lists them.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum Op {
            $($(#[$doc])* $name $(($field))?,)*
        }

        pub(super) const BUILT_INS: &[BuiltIn] =
            &[$($(BuiltIn { usage: $usage, parameters: &$parameters, op: Op::$name },)?)*];

        impl Op {
            /// The shape of the result, given the widest among the operands.
            pub(super) fn shape(self, operands: Shape) -> Shape {
                match self {
                    $(Self::$name { .. } => $result.unwrap_or(operands),)*
                }
            }

            fn reads(self) -> &'static [Reads] {
                match self {
                    $(Self::$name { .. } => &[$($(Reads::$reads),+)?],)*
                }
            }
        }
    };
}

operations! {
    /// An entry of [`Program::constants`](super::Program::constants).
    Constant(usize) -> S;
    /// An entry of [`Program::variables`](super::Program::variables), whose sort gives the shape.
    Variable(usize) -> ANY;
    Dimension = "d" [] -> S;
    Ell = "ell" [] -> S reads Objective Omega;
    Mu = "mu" [] -> S reads Objective Omega;

    Negate -> ANY;
    Binary(Operator) -> ANY;
    Abs = "abs(a)" [ANY] -> ANY;
    Sqrt = "sqrt(a)" [ANY] -> ANY;
    Exp = "exp(a)" [ANY] -> ANY;
    ExpM1 = "expm1(a)" [ANY] -> ANY;
    Log = "log(a)" [ANY] -> ANY;
    Log1p = "log1p(a)" [ANY] -> ANY;
    Tanh = "tanh(a)" [ANY] -> ANY;
    Least = "min(v)" [V] -> S;
    Min = "min(a, b)" [ANY, ANY] -> ANY;
    Greatest = "max(v)" [V] -> S;
    Max = "max(a, b)" [ANY, ANY] -> ANY;

    /// An entry of a vector, counted from zero.
    Index(usize) -> S;
    /// The operand is a constant or [`Op::Drawn`].
    Unit = "unit(i)" [S] -> V;
    /// The vector with a scalar in every entry.
    Fill -> V;
    Sum = "sum(v)" [V] -> S;
    Dot = "dot(u, v)" [V, V] -> S;
    Norm = "norm(v)" [V] -> S reads Norm;
    DualNorm = "dual_norm(v)" [V] -> S reads Norm;
    /// `norm(v)^2`, which stays rational where the norm does not.
    SquaredNorm -> S reads Norm;
    SquaredDualNorm -> S reads Norm;

    /// Over all of the noise.
    Expectation = "E(a)" [ANY] -> ANY;
    /// From t, a and b: t·a + (1 − t)·b, the mean over a coin. It is defined for t in [0, 1].
    Coin -> ANY;
    /// The index that the [`Op::Average`] of this level draws.
    Drawn(u8) -> S;
    /// From weights and a value: its mean over an index drawn in proportion to the weights. It has the value's shape.
    Average(u8) -> ANY;

    Objective = "F(x)" [V] -> S reads Objective Omega;
    Gradient = "grad(x)" [V] -> V reads Objective Omega;
    Regulariser = "r(x)" [V] -> S reads Regulariser;
    /// From the nodes of F(x) and r(x).
    Composite = "Phi(x)" [V] -> S;
    Omega = "omega(x)" [V] -> S reads Omega;
    GradOmega = "grad_omega(x)" [V] -> V reads Omega;
    Divergence = "D(x, y)" [V, V] -> S reads Omega;
    /// A point moved exactly into the domain. Only expressions have it, not claims.
    Settled -> V;
    Step = "step(x, g, eta)" [V, V, S] -> V reads Omega Regulariser;
    /// From x, the node of ∇F(x), and ρ.
    Envelope = "bfbe(x, rho)" [V, S] -> S reads Omega Regulariser;
    /// Likewise.
    GradientMapping = "bgm(x, rho)" [V, S] -> S reads Omega Regulariser;
    /// From x and ρ: the prox point followed by the Moreau envelope, which one computation gives.
    Proximal -> V reads Objective Omega Regulariser;
    /// From the [`Op::Proximal`] node.
    ProxPoint = "prox(x, rho)" [V, S] -> V;
    /// Likewise.
    Moreau = "moreau(x, rho)" [V, S] -> S;
    /// `argmin(Phi)`: its operand, a point variable, which is defined only where that minimises Φ.
    Argmin -> V reads Objective Omega Regulariser;

    /// From the class's parameters: defined where the case's function belongs to the class. It is the last
    /// operand of each of the next four.
    Member(FunctionId) -> S;
    /// `f(u)`.
    Value(FunctionId) -> S;
    /// `grad(f, u)`, or an operator's `V(u)`.
    Slope(FunctionId) -> V;
    /// From u and η: the v at which (u − v)/η is a slope. `prox(f, u, rho)` has η = 1/ρ.
    Resolvent(FunctionId) -> V;
    /// `argmin(f)`.
    Minimiser(FunctionId) -> V;
}

impl Op {
    /// Whether the result may depend on ω.
    pub(crate) fn uses_omega(self) -> bool {
        self.reads().contains(&Reads::Omega)
    }

    pub(crate) fn is_norm(self) -> bool {
        self.reads().contains(&Reads::Norm)
    }

    pub(crate) fn uses_regulariser(self) -> bool {
        self.reads().contains(&Reads::Regulariser)
    }

    pub(crate) fn uses_objective(self) -> bool {
        self.reads().contains(&Reads::Objective)
    }

    /// What a claim calls it, if it is a built-in name.
    pub(crate) fn name(self) -> Option<&'static str> {
        BUILT_INS.iter().find(|built_in| built_in.op == self).map(BuiltIn::name)
    }
}

impl BuiltIn {
    pub(super) fn name(&self) -> &'static str {
        self.usage.split('(').next().unwrap_or_default()
    }

    /// Those of this name, which differ in their number of arguments.
    pub(super) fn named(name: &str) -> impl Iterator<Item = &'static Self> {
        BUILT_INS.iter().filter(move |built_in| built_in.name() == name)
    }
}
