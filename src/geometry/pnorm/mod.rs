//! The p-norm geometry, ω = ‖x‖ₚ²/(2(p − 1)) for 1 < p ≤ 2, which is 1-strongly convex in ℓₚ.

mod kernels;
mod powers;

use super::norm::{conjugate, parameter, power_norm};
use super::registry::Family;
use super::{Definition, Geometry, Norm, Setting, SettingError, Space};
use crate::number::{Constant, Elementary, vector};

pub(super) const FAMILY: Family = Family {
    usage: "pnorm:P",
    examples: &["pnorm:1.5", "pnorm:1.125"],
    domains: &["free"],
    regularisers: &["none", "l1:0.5"],
    build: |parameters, space| {
        let geometry = PNorm { p: parameters[0].clone(), space };
        if geometry.p <= 1.into() || geometry.p > 2.into() {
            return Err(SettingError::OutOfRange { text: geometry.name(), requirement: "1 < P <= 2" });
        }
        Setting::new(geometry)
    },
};

#[derive(Debug)]
struct PNorm {
    p: Constant,
    space: Space,
}

impl Geometry for PNorm {
    fn name(&self) -> String {
        format!("pnorm:{}", self.p)
    }

    fn space(&self) -> &Space {
        &self.space
    }

    fn norm(&self) -> Norm {
        Norm::Power(self.p.clone())
    }

    fn is_half_squared_distance(&self) -> bool {
        self.p == 2.into()
    }
}

impl<R: Elementary> Definition<R> for PNorm {
    fn omega(&self, x: &[R]) -> R {
        let p = parameter(x, &self.p);
        power_norm(x, &p).square() / (p - 1.0) / 2.0
    }

    fn grad_omega(&self, x: &[R]) -> Vec<R> {
        let p = parameter(x, &self.p);
        let scale = power_norm(x, &p).pow(&(-p.clone() + 2.0)) / (p.clone() - 1.0);
        vector::scaled(&signed_powers(x, &(p - 1.0)), &scale)
    }

    /// ∇ω⁻¹ at the soft-thresholded c = ∇ω(x) − ηg: (p − 1)·sign(cᵢ)·|cᵢ|^(q−1)/‖c‖_q^(q−2), with 1/p + 1/q = 1.
    fn step(&self, x: &[R], g: &[R], eta: &R) -> Vec<R> {
        let c = self.space.regulariser.shrink(vector::add_scaled(&self.grad_omega(x), &-eta.clone(), g), eta);
        let p = parameter(x, &self.p);
        let q = conjugate(p.clone());
        let length = power_norm(&c, &q);
        if length.is_zero() {
            return c;
        }
        let direction: Vec<R> = c.into_iter().map(|c| c / &length).collect();
        vector::scaled(&signed_powers(&direction, &(q - 1.0)), &(length * (p - 1.0)))
    }
}

/// sign(vᵢ)·|vᵢ|^exponent, for a positive exponent.
fn signed_powers<R: Elementary>(v: &[R], exponent: &R) -> Vec<R> {
    v.iter().map(|v| v.positive_part().pow(exponent) - (-v.clone()).positive_part().pow(exponent)).collect()
}
