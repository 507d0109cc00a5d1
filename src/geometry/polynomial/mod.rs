//! The polynomial geometry, ω = ‖x‖₂²/2 + ‖x‖₂^(q+2)/(q+2), for objectives whose curvature grows like ‖x‖^q.

mod kernels;
mod long;
mod radial;

use super::norm::parameter;
use super::registry::Family;
use super::{Definition, Geometry, RidgeProfile, Setting, SettingError, Space};
use crate::number::{Constant, Elementary, vector};

pub(super) const FAMILY: Family = Family {
    usage: "polynomial:Q",
    examples: &["polynomial:2", "polynomial:0", "polynomial:0.5", "polynomial:1"],
    domains: &["free"],
    regularisers: &["none", "l1:0.5"],
    build: |parameters, space| {
        let geometry = Polynomial { q: parameters[0].clone(), space };
        if geometry.q.is_negative() || geometry.q > 1000.into() {
            return Err(SettingError::OutOfRange { text: geometry.name(), requirement: "0 <= Q <= 1000" });
        }
        Setting::new(geometry)
    },
};

#[derive(Debug)]
struct Polynomial {
    q: Constant,
    space: Space,
}

impl Geometry for Polynomial {
    fn name(&self) -> String {
        format!("polynomial:{}", self.q)
    }

    fn space(&self) -> &Space {
        &self.space
    }

    fn ridge_profile(&self) -> Option<RidgeProfile> {
        (self.q == 2.into()).then_some(RidgeProfile::Quartic)
    }
}

impl<R: Elementary> Definition<R> for Polynomial {
    fn omega(&self, x: &[R]) -> R {
        let (q, square) = (parameter(x, &self.q), vector::squared_length(x));
        let growth = square.pow(&(q.clone() / 2.0));
        (growth / (q + 2.0) + 0.5) * square
    }

    fn grad_omega(&self, x: &[R]) -> Vec<R> {
        let growth = vector::squared_length(x).pow(&(parameter(x, &self.q) / 2.0));
        vector::scaled(x, &(growth + 1.0))
    }

    /// t·c, where c is ∇ω(x) − ηg soft-thresholded and t(1 + (t‖c‖)^q) = 1.
    fn step(&self, x: &[R], g: &[R], eta: &R) -> Vec<R> {
        let c = self.space.regulariser.shrink(vector::add_scaled(&self.grad_omega(x), &-eta.clone(), g), eta);
        let (q, square) = (parameter(x, &self.q), vector::squared_length(&c));
        let half_q = q.clone() / 2.0;
        // The equation is convex in t, and t ≤ min(1, ‖c‖^(−q/(q+1))).
        let above = square.max(&R::one()).pow(&(-half_q.clone() / (q.clone() + 1.0)));
        let t = R::root(&above, &|t| {
            let growth = (t.square() * &square).pow(&half_q);
            ((growth.clone() + 1.0) * t - 1.0, growth * (q.clone() + 1.0) + 1.0)
        });
        vector::scaled(&c, &t)
    }
}
