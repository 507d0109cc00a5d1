//! The loss of one record, as a function of its score z = ⟨a, x⟩ and its target y.

use crate::number::Elementary;
use crate::simd::{Lanes, Simd};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Loss {
    /// −ln z.
    NegativeLog,
    /// (z − y)²/2.
    Square,
    /// ln(1 + exp(−yz)).
    Logistic,
    /// 1/(1 + exp(yz)).
    Sigmoid,
}

// The last two are written in e = exp(−|z|), which cannot overflow.
impl Loss {
    /// The name of the model.
    pub fn model(self) -> &'static str {
        match self {
            Self::NegativeLog => "portfolio",
            Self::Square => "least-squares",
            Self::Logistic => "logistic",
            Self::Sigmoid => "sigmoid",
        }
    }

    pub fn value<R: Elementary>(self, z: R, y: f64) -> R {
        match self {
            Self::NegativeLog => -z.ln(),
            Self::Square => (z - y).square() / 2.0,
            Self::Logistic => ((-z.abs()).exp() + 1.0).ln() + (z * -y).positive_part(),
            Self::Sigmoid => falling(z * y),
        }
    }

    /// The derivative in z.
    #[inline(always)]
    pub fn slope<R: Elementary>(self, z: R, y: f64) -> R {
        match self {
            Self::NegativeLog => -z.recip(),
            Self::Square => z - y,
            Self::Logistic => falling(z * y) * -y,
            Self::Sigmoid => {
                let e = (-z.abs()).exp();
                e.clone() * -y / (e + 1.0).square()
            }
        }
    }

    /// The value and the slope, a register at a time.
    #[inline(always)]
    pub fn lanes<S: Simd>(self, z: Lanes<S>, y: Lanes<S>) -> (Lanes<S>, Lanes<S>) {
        match self {
            Self::NegativeLog => (z.gt(0.0).select(-z.ln(), f64::NAN), -1.0 / z),
            Self::Square => ((z - y) * (z - y) * 0.5, z - y),
            Self::Logistic | Self::Sigmoid => {
                let (margin, e) = (z * y, (-z.abs()).exp());
                let share = 1.0 / (e + 1.0);
                let falling = margin.gt(0.0).select(e * share, share);
                if self == Self::Logistic {
                    (e.ln_1p() + (-margin).max(0.0), -y * falling)
                } else {
                    (falling, -y * e * share * share)
                }
            }
        }
    }

    /// The weight of a record in the Hessian: the magnitude of the second derivative, kept off zero where the slope is
    /// not, since a Newton step divides the one by the other.
    pub fn weight(self, z: f64, y: f64) -> f64 {
        match self {
            Self::NegativeLog => z.powi(-2),
            Self::Square => 1.0,
            Self::Logistic | Self::Sigmoid => {
                let e = (-z.abs()).exp();
                let bell = e / (1.0 + e).powi(2);
                if self == Self::Logistic {
                    bell.max(if z * y < 0.0 { 1e-6 } else { 1e-60 })
                } else {
                    (bell * ((1.0 - e) / (1.0 + e)).max(0.1)).max(1e-60)
                }
            }
        }
    }

    /// A bound on the magnitude of the slope, for y = ±1.
    pub fn steepness(self) -> Option<f64> {
        match self {
            Self::NegativeLog | Self::Square => None,
            Self::Logistic => Some(1.0),
            Self::Sigmoid => Some(0.25),
        }
    }

    /// A bound κ on the magnitude of the second derivative, for y = ±1.
    pub fn curvature(self) -> Option<f64> {
        match self {
            Self::NegativeLog => None,
            Self::Square => Some(1.0),
            Self::Logistic => Some(0.25),
            // 1/(6√3), rounded up.
            Self::Sigmoid => Some(0.096_225_045),
        }
    }
}

/// 1/(1 + eᵗ).
#[inline(always)]
fn falling<R: Elementary>(t: R) -> R {
    if t.is_positive() {
        let e = (-t).exp();
        e.clone() / (e + 1.0)
    } else {
        (t.exp() + 1.0).recip()
    }
}
