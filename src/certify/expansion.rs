//! F near a point, from its gradient there and enclosures of its Hessian.
//!
//! Near convergence two values of F agree to thirty digits, and only big floats would enclose their difference.
//! Taylor's theorem gives that difference to nearly the relative accuracy of `f64`, however small it is.

use super::points::settled;
use crate::geometry::Setting;
use crate::number::{Enclosure, Exact, Interval64, Real, vector};
use crate::problem::{CertifiableModel, FLOATING_BITS, Objective};

/// The precisions at which an [`Expansion`] is tried. The second tells moves apart that are as small as a weight on
/// the floor. Neither bears on the passes over the data.
pub(super) const EXPANSION_BITS: [u32; 2] = [192, 2048];

/// F − F(x), which serves for F in any inequality that a constant leaves alone.
pub(super) struct Expansion<'a> {
    model: &'a dyn CertifiableModel,
    x: Vec<Exact>,
    gradient: Vec<Exact>,
}

impl<'a> Expansion<'a> {
    /// About the point of the domain that `x` stands for; `None` if the model does not enclose its Hessian there.
    pub fn new(model: &'a dyn CertifiableModel, setting: &Setting, x: &[f64]) -> Option<Self> {
        let region = settled(setting, x, f64::MANTISSA_DIGITS);
        model.curvature_over(&region, &region)?;
        let gradient = model.gradient_at(&settled(setting, x, FLOATING_BITS));
        Some(Self { model, x: settled(setting, x, EXPANSION_BITS[0]), gradient })
    }

    /// h = y − x, and ∇²F(ξ)·h for every ξ between the two.
    fn bend(&self, y: &[Exact]) -> (Vec<Exact>, Vec<Exact>) {
        let h = vector::difference(y, &self.x);
        if h.iter().all(Real::is_zero) {
            return (h.clone(), h);
        }
        let region: Vec<Interval64> = self.x.iter().zip(y).map(|(x, y)| convert(&x.hull(y))).collect();
        let direction: Vec<Interval64> = h.iter().map(convert).collect();
        let bend = self.model.curvature_over(&region, &direction);
        let bend =
            bend.map_or_else(|| vec![Exact::unknown(); h.len()], |bend| bend.iter().map(convert).collect());
        (h, bend)
    }
}

impl Objective<Exact> for Expansion<'_> {
    fn value(&self, y: &[Exact]) -> Exact {
        let (h, bend) = self.bend(y);
        vector::dot(&self.gradient, &h) + vector::dot(&h, &bend) / 2.0
    }

    fn gradient(&self, y: &[Exact], gradient: &mut [Exact]) {
        gradient.clone_from_slice(&vector::add_scaled(&self.gradient, &Exact::one(), &self.bend(y).1));
    }
}

fn convert<From: Enclosure, To: Enclosure>(value: &From) -> To {
    let (low, high) = value.bounds();
    To::from_f64(low).hull(&To::from_f64(high))
}
