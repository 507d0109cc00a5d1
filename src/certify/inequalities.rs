//! The poster's inequalities at one step of a run, from the solver's own x, gradient g, η and next iterate x′.
//!
//! No enclosure of an irrational number can show that two sides are equal. They are equal where the run is at
//! rest, so each inequality recognises that case on rationals, and says why it holds there.

use super::MAX_BITS;
use super::expansion::Expansion;
use super::points::{coincide, settled};
use super::ruling::{Inequality, Ruling};
use crate::geometry::{Domain, Number, Setting};
use crate::measure::{Composite, centred};
use crate::number::{Enclosure, Exact, Real, vector};
use crate::problem::{Certifiable, CertifiableModel, Objective, remainder};
use crate::solver::Step;

/// Lemma 1a for the solver's gradient and ρ = 1/η: 2·bfbe(x, ρ/2) ≥ bgm(x, ρ), and D(x′, x) + D(x, x′) ≥ ‖x′ − x‖².
///
/// The first half compares two exact steps. The second is the lemma's bgm ≥ ρ²‖x⁺ − x‖², with x′ for x⁺.
pub(super) struct Lemma1a<'a> {
    pub setting: &'a Setting,
    pub step: &'a Step,
}

impl Lemma1a<'_> {
    pub fn rule(&self, objective: &dyn Certifiable) -> Ruling {
        let Self { setting, step } = *self;
        let geometry = setting.geometry();
        let x = settled(setting, &step.x, MAX_BITS);
        // Both measures are zero at a stationary point.
        let measures = match is_stationary(setting, &x, &vector::from_f64(&step.gradient)) {
            true => Ruling::Held,
            false => self.decide(objective),
        };
        // The second half is an identity for D = ‖·‖²/2, and is claimed only for a strongly convex ω.
        if geometry.is_half_squared_distance()
            || !geometry.is_strongly_convex()
            || coincide(setting, &step.x, &step.next)
        {
            return measures;
        }
        measures.max(StrongConvexity { setting, step }.decide(objective))
    }
}

impl Inequality for Lemma1a<'_> {
    fn slack<R: Number + Enclosure>(&self, _: &dyn Objective<R>, bits: u32) -> R {
        let Self { setting, step } = *self;
        let (x, g) = (settled::<R>(setting, &step.x, bits), vector::from_f64(&step.gradient));
        let rho = R::from_f64(step.eta).with_precision(bits).recip();
        setting.envelope(&x, &g, &(rho.clone() / 2.0)) * 2.0 - setting.gradient_mapping(&x, &g, &rho)
    }
}

struct StrongConvexity<'a> {
    setting: &'a Setting,
    step: &'a Step,
}

impl Inequality for StrongConvexity<'_> {
    fn slack<R: Number + Enclosure>(&self, _: &dyn Objective<R>, bits: u32) -> R {
        let Self { setting, step } = *self;
        let [x, next] = [&step.x, &step.next].map(|point| settled::<R>(setting, point, bits));
        setting.divergence(&next, &x) + setting.divergence(&x, &next)
            - setting.geometry().norm().squared(&vector::difference(&next, &x))
    }
}

/// Φ(x′) ≤ Φ(x) + ⟨∇F(x), x′ − x⟩ + r(x′) − r(x) + ρ·D(x′, x), for ρ = 1/η. It is tested whether or not ρ ≥ ℓ.
///
/// At the exact step along ∇F(x) the right side is Φ(x) − bfbe(x, ρ)/(2ρ).
pub(super) struct Descent<'a> {
    pub setting: &'a Setting,
    pub step: &'a Step,
    pub ell: f64,
}

impl Descent<'_> {
    pub fn rule(&self, model: &dyn CertifiableModel) -> Ruling {
        // If x′ = x, both sides are Φ(x).
        if coincide(self.setting, &self.step.x, &self.step.next) {
            Ruling::Held
        } else {
            self.decide_with(model, || Expansion::new(model, self.setting, &self.step.x))
        }
    }
}

impl Inequality for Descent<'_> {
    fn slack<R: Number + Enclosure>(&self, objective: &dyn Objective<R>, bits: u32) -> R {
        let Self { setting, step, ell } = *self;
        let [x, next] = [&step.x, &step.next].map(|point| settled::<R>(setting, point, bits));
        let divergence = setting.divergence(&next, &x);
        // The step 1/ℓ is that number rounded, which must not decide a case where ℓ is sharp.
        let allowance = if step.eta == ell.recip() { divergence * ell } else { divergence / step.eta };
        allowance - remainder(objective, &next, &x, &objective.gradient_at(&x))
    }
}

/// (L) from x to x′, for ρ = 2ℓ, ηℓ < 1 and ψ = g − ∇F(x).
///
/// Its proof uses the step only through the three-point inequality at x̂ = prox(x, ρ). Where x′ misses that by
/// ε > 0, as a rounded step may, the right side gains ρε.
pub(super) struct Lyapunov<'a> {
    pub setting: &'a Setting,
    pub step: &'a Step,
    pub ell: f64,
}

impl Lyapunov<'_> {
    pub fn rule(&self, model: &dyn CertifiableModel) -> Ruling {
        let Self { setting, step, .. } = *self;
        // If x′ = x is stationary, then x̂ = x and bfbe = 0, which leaves the terms in ‖ψ‖*² and ε alone.
        let is_at_rest = || {
            let x = settled::<Exact>(setting, &step.x, MAX_BITS);
            coincide(setting, &step.x, &step.next) && is_stationary(setting, &x, &model.gradient_at(&x))
        };
        match self.decide_with(model, || Expansion::new(model, self.setting, &self.step.x)) {
            Ruling::Undecided if is_at_rest() => Ruling::Held,
            ruling => ruling,
        }
    }
}

impl Inequality for Lyapunov<'_> {
    fn slack<R: Number + Enclosure>(&self, objective: &dyn Objective<R>, bits: u32) -> R {
        let Self { setting, step, ell } = *self;
        let [x, next] = [&step.x, &step.next].map(|point| settled::<R>(setting, point, bits));
        let [eta, ell] = [step.eta, ell].map(|scalar| R::from_f64(scalar).with_precision(bits));
        let (rho, g, r) = (ell.clone() * 2.0, vector::from_f64::<R>(&step.gradient), setting.regulariser());
        let composite = Composite { setting, objective, ell: ell.clone() };
        let (hat, gradient) = (composite.prox(&x, &rho), objective.gradient_at(&x));
        let psi = vector::difference(&g, &gradient);

        let fall = hat.value - composite.prox(&next, &rho).value
            + (composite.value(&x) - composite.value(&next)) * &eta * &rho;
        let progress = centred::envelope(setting, &x, &gradient, &(ell.clone() * 3.0)) / &ell / 6.0
            + centred::divergence(setting, &hat.point, &x) * &ell;
        let noise = vector::dot(&psi, &vector::difference(&hat.point, &x))
            + setting.geometry().norm().dual_squared(&psi) * &eta / (-(ell * &eta) + 1.0) / 2.0;
        let pull = vector::difference(&setting.grad_omega(&next), &setting.grad_omega(&x));
        let miss = vector::dot(&vector::add_scaled(&pull, &eta, &g), &vector::difference(&next, &hat.point))
            + (r.value(&next) - r.value(&hat.point)) * &eta;
        fall + ((noise - progress) * eta + miss.positive_part()) * rho
    }
}

/// A.1 at two points x and y: |F(x) − F(y) − ⟨∇F(y), x − y⟩| ≤ ℓ·D(x, y).
pub(super) struct RelativeSmoothness<'a> {
    pub setting: &'a Setting,
    pub points: [&'a [f64]; 2],
    pub ell: f64,
}

impl RelativeSmoothness<'_> {
    /// `None` if the points are the same, which tests nothing.
    pub fn rule(&self, model: &dyn CertifiableModel) -> Option<Ruling> {
        let [x, y] = self.points;
        (!coincide(self.setting, x, y))
            .then(|| self.decide_with(model, || Expansion::new(model, self.setting, y)))
    }
}

impl Inequality for RelativeSmoothness<'_> {
    fn slack<R: Number + Enclosure>(&self, objective: &dyn Objective<R>, bits: u32) -> R {
        let [x, y] = self.points.map(|point| settled::<R>(self.setting, point, bits));
        self.setting.divergence(&x, &y) * self.ell
            - remainder(objective, &x, &y, &objective.gradient_at(&y)).abs()
    }
}

/// Whether −`gradient` is certainly a subgradient of r at `x`, or normal to the simplices. In any geometry the
/// step and the prox point are then `x` itself.
fn is_stationary(setting: &Setting, x: &[Exact], gradient: &[Exact]) -> bool {
    setting.blocks(x.len()).all(|(at, block)| is_block_stationary(block, &x[at.clone()], &gradient[at]))
}

fn is_block_stationary(setting: &Setting, x: &[Exact], gradient: &[Exact]) -> bool {
    let (domain, regulariser) = (setting.domain(), setting.regulariser());
    let is_equal = |a: &Exact, b: &Exact| (a.clone() - b).is_zero();
    if matches!(domain, Domain::Simplices(_)) && regulariser.l2().is_zero() {
        let mut rows = gradient.chunks(domain.row_length(x.len()));
        return rows.all(|row| row.iter().all(|entry| is_equal(entry, &row[0])));
    }
    let eta = Exact::one();
    let moved = regulariser.damp(regulariser.shrink(vector::difference(x, gradient), &eta), &eta);
    moved.iter().zip(x).all(|(moved, x)| is_equal(moved, x))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_exactly_stationary_point_counts() {
        let rests = |geometry, regulariser, x: &[f64], g: &[f64]| {
            let setting = Setting::parse(geometry, None, regulariser).unwrap();
            is_stationary(&setting, &settled(&setting, x, MAX_BITS), &vector::from_f64(g))
        };
        assert!(rests("burg", None, &[0.1, 0.9], &[3.0, 3.0]));
        assert!(!rests("burg", None, &[0.1, 0.9], &[3.0, 3.0_f64.next_up()]));
        assert!(!rests("polynomial:2", None, &[1.0, 2.0], &[0.0, 5e-324]));
        assert!(rests("pnorm:1.5", Some("l1:0.5"), &[2.0, 0.0], &[-0.5, 0.25]));
        assert!(!rests("pnorm:1.5", Some("l1:0.5"), &[2.0, 0.0], &[0.5, 0.25]));
        assert!(!rests("pnorm:1.5", Some("l1:0.5"), &[2.0, 0.0], &[-0.5, 0.75]));
    }
}
