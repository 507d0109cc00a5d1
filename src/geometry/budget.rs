//! The accuracy contract: the one table of how far each `f64` kernel may be from the exact value.

use std::fmt;

use super::Setting;

/// What a kernel computes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantity {
    /// D(x, y), whose anchor is y.
    Divergence,
    /// The mirror step.
    Step,
    /// `bfbe`.
    Envelope,
    /// `bgm`.
    GradientMapping,
}

impl Quantity {
    /// The four kernels of every geometry.
    pub const ALL: [Self; 4] = [Self::Divergence, Self::Step, Self::Envelope, Self::GradientMapping];
}

/// Writes the name that claims use.
impl fmt::Display for Quantity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Divergence => "D",
            Self::Step => "step",
            Self::Envelope => "bfbe",
            Self::GradientMapping => "bgm",
        })
    }
}

/// The number whose unit in the last place (ULP) measures an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scale {
    /// The exact value itself, in each component.
    Componentwise,
    /// The largest magnitude in the starting point and the exact result.
    Largest,
}

/// The greatest error of a kernel against the exact value at its inputs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Budget {
    /// In units in the last place.
    pub ulps: f64,
    /// Whose last place.
    pub scale: Scale,
}

impl Setting {
    /// The budget that the kernel for `quantity` meets on all finite inputs in the domain.
    pub fn budget(&self, quantity: Quantity) -> Budget {
        let (ulps, scale) = match quantity {
            Quantity::Divergence => (8.0, Scale::Componentwise),
            Quantity::Step if self.geometry().has_multiplicative_step() => (8.0, Scale::Componentwise),
            // An additive step can cancel, which leaves a component far below the error of its terms.
            Quantity::Step => (8.0, Scale::Largest),
            Quantity::Envelope | Quantity::GradientMapping => (64.0, Scale::Componentwise),
        };
        Budget { ulps, scale }
    }
}
