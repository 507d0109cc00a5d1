//! Rigorous enclosures of the minimiser x̂ and the minimum of G(y) = Φ(y) + ρ·D(y, x).

use super::anderson::Anderson;
use super::{Composite, centred};
use crate::geometry::Number;
use crate::number::{Enclosure, vector};

/// An approximation that has not settled by then still gives a valid enclosure, only a wider one.
const MAX_ITERATIONS: usize = 120;

/// The prox point and the Moreau envelope.
#[derive(Clone, Debug)]
pub struct Proximal<R> {
    /// `prox(x, rho)`.
    pub point: Vec<R>,
    /// `moreau(x, rho)`, the poster's Φ_{1/ρ}(x).
    pub value: R,
}

impl<R: Number + Enclosure> Composite<'_, R> {
    /// The minimiser and the minimum over y in X of Φ(y) + ρ·D(y, x); unknown unless ρ > ℓ is certain.
    ///
    /// G is (ρ − ℓ)-strongly convex relative to ω. So for any y in X, with gap = bfbe_G(y, ρ − ℓ)/(2(ρ − ℓ)),
    /// the minimum lies in [G(y) − gap, G(y)], and (ρ − ℓ)·D(y, x̂) ≤ gap.
    pub fn prox(&self, x: &[R], rho: &R) -> Proximal<R> {
        let modulus = rho.clone() - &self.ell;
        if !modulus.is_positive() {
            return Proximal { point: vec![R::unknown(); x.len()], value: R::unknown() };
        }
        let setting = self.setting;
        let (y, gradient) = self.approximate_prox(x, rho);
        // Enclosures of ∇ω would not cancel, and leave a stationary x undecided.
        let is_stationary = y.iter().zip(x).all(|(y, x)| (y.clone() - x).is_zero());
        let pull = if is_stationary {
            vec![R::zero(); x.len()]
        } else {
            vector::difference(&setting.grad_omega(&y), &setting.grad_omega(x))
        };
        let envelope = centred::envelope(setting, &y, &vector::add_scaled(&gradient, rho, &pull), &modulus);
        let gap = envelope.positive_part().upper() / &modulus / 2.0;
        let above = self.value(&y) + setting.divergence(&y, x) * rho;
        let value = (above.clone() - &gap).hull(&above);
        Proximal { point: self.enclose_point(x, rho, &y, &(gap / modulus)), value }
    }

    /// x̂, given D(y, x̂) ≤ `divergence`.
    fn enclose_point(&self, x: &[R], rho: &R, y: &[R], divergence: &R) -> Vec<R> {
        let geometry = self.setting.geometry();
        if !geometry.is_strongly_convex() {
            return vec![R::unknown(); x.len()];
        }
        // D ≥ ½‖y − x̂‖², and every norm here bounds each coordinate.
        let radius = (divergence.clone() * 2.0).sqrt();
        let around = |y: &R| {
            if geometry.needs_positive_points() { y.widen(&radius).positive_part() } else { y.widen(&radius) }
        };
        let coarse: Vec<R> = y.iter().map(around).collect();
        // x̂ = step(x, ∇F(x̂), 1/ρ), which pins a tiny coordinate far better than a common radius does.
        let fine = self.setting.step(x, &self.objective.gradient_at(&coarse), &rho.recip());
        let narrower =
            |(coarse, fine): (R, R)| if fine.width().is_at_most(&coarse.width()) { fine } else { coarse };
        coarse.into_iter().zip(fine).map(narrower).collect()
    }

    /// A point of X near x̂, with its gradient. Nothing here needs to be rigorous.
    ///
    /// It solves v = ∇F(step(x, v, 1/ρ)) for v, so that even an extrapolated v gives a point of X. Moving
    /// ρ/(ρ + ℓ) of the way is dual averaging on G, which converges linearly.
    fn approximate_prox(&self, x: &[R], rho: &R) -> (Vec<R>, Vec<R>) {
        let eta = rho.recip();
        let trial = |v: Vec<R>| {
            let point = self.setting.step(x, &v, &eta);
            let gradient = self.objective.gradient_at(&point);
            let residual = vector::difference(&gradient, &v);
            let size = vector::largest_magnitude(&residual);
            Trial { v, point, gradient, residual, size }
        };
        let mut current = trial(centred::centre(&self.objective.gradient_at(x)));
        let (first_size, mut least_size) = (current.size.upper(), current.size.upper());
        let mut anderson = Anderson::new(rho.clone() / (rho.clone() + &self.ell));
        for _ in 0..MAX_ITERATIONS {
            // The gap is quadratic in the residual, so half the digits bring it down to the rounding error.
            let noise = current.size.width();
            if !noise.is_known()
                || current.size.lower().square().is_at_most(&((first_size.clone() + &noise) * noise))
            {
                break;
            }
            let next = trial(anderson.propose(&current.v, &current.residual));
            if anderson.extrapolates() && !next.size.is_at_most(&least_size) {
                anderson.forget();
                continue;
            }
            anderson.learn(
                vector::difference(&next.v, &current.v),
                vector::difference(&next.residual, &current.residual),
            );
            least_size = least_size.min(&next.size.upper());
            current = next;
        }
        (current.point, current.gradient)
    }
}

/// One guess v at ∇F(x̂), and how it fares.
struct Trial<R> {
    v: Vec<R>,
    point: Vec<R>,
    gradient: Vec<R>,
    /// `gradient − v`, and its largest magnitude.
    residual: Vec<R>,
    size: R,
}
