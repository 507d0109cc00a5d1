//! What a case may bind besides the names of its claim.

use super::{Case, Datum};
use crate::language::Program;

/// A part of the [formula](crate::problem::Quadratic) for F, a table of F instead, or a built-in value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    Matrix,
    Linear,
    OmegaWeight,
    Centre,
    Hinge,
    Ridges,
    Table,
    Ell,
    Mu,
    Dimension,
}

impl Part {
    /// The terms of a formula. Binding one of them fixes F, with zero for the others.
    pub(crate) const FORMULA: [Self; 6] =
        [Self::Matrix, Self::Linear, Self::OmegaWeight, Self::Centre, Self::Hinge, Self::Ridges];

    pub(crate) fn all() -> impl Iterator<Item = Self> {
        Self::FORMULA.into_iter().chain([Self::Table, Self::Ell, Self::Mu, Self::Dimension])
    }

    /// Its name in a case, which starts with `F.` where `vars` has taken the plain one.
    pub(crate) fn key(self, program: &Program) -> &'static str {
        let qualified = match self {
            Self::Matrix => "F.A",
            Self::Linear => "F.b",
            Self::OmegaWeight => "F.c",
            Self::Centre => "F.centre",
            Self::Hinge => "F.hinge",
            Self::Ridges => "F.ridges",
            Self::Table => "F.F",
            Self::Ell => "F.ell",
            Self::Mu => "F.mu",
            Self::Dimension => "F.d",
        };
        let plain = &qualified["F.".len()..];
        if program.declared.contains(plain) { qualified } else { plain }
    }

    pub(crate) fn of<'a>(self, program: &Program, case: &'a Case) -> Option<&'a Datum> {
        case.get(self.key(program))
    }

    pub(crate) fn is_in(self, program: &Program, case: &Case) -> bool {
        self.of(program, case).is_some()
    }
}

impl Case {
    /// Whether it fixes F, by a formula or by a table.
    pub(crate) fn binds_objective(&self, program: &Program) -> bool {
        Part::FORMULA.into_iter().chain([Part::Table]).any(|part| part.is_in(program, self))
    }
}
