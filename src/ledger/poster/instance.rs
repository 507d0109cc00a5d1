//! The small problems on which the theorems are checked, exactly and statistically alike.

use serde_json::{Value as Json, json};

use super::theorems::{theorem_1, theorem_3};
use crate::geometry::{Number, Setting, SettingError};
use crate::measure::Composite;
use crate::number::{Elementary, Interval64, Real, vector};
use crate::problem::{Objective, Quadratic};

/// A member of the claims' family with a start, a known minimiser and noise of finite support.
#[derive(Clone, Copy, Debug)]
pub(super) struct Spec {
    pub name: &'static str,
    /// The geometry, the domain and the regulariser.
    flags: [&'static str; 3],
    /// A, b and c of [`Quadratic`].
    terms: (&'static [f64], &'static [f64], f64),
    ell: f64,
    /// On a simplex these two are weights, to be divided by their sum.
    start: &'static [f64],
    minimiser: &'static [f64],
    pub growth: Option<Growth>,
}

/// The constants of A.3 at ρ = 3ℓ. They hold wherever noise of the size [`Growth::NOISE`] can lead.
#[derive(Clone, Copy, Debug)]
pub(super) struct Growth {
    /// 2/α.
    pub power: f64,
    pub mu: f64,
    /// An ε that Theorem 3's step reaches within a tree's depth.
    pub epsilon: f64,
}

impl Growth {
    pub const NOISE: f64 = 0.125;

    /// Theorem 3's step η, and the rate ημε^((2 − α)/α)/6 at which it contracts the Lyapunov function.
    pub fn step_and_rate(&self, instance: &Instance, epsilon: f64) -> (Interval64, Interval64) {
        let kappa = instance.ell() * 2.0;
        let level = Interval64::from_f64(epsilon).pow(&Real::from_f64(self.power)) * self.mu;
        let eta = kappa.recip().min(&(level / (kappa * instance.variance() * theorem_3::NOISE)));
        (eta, eta * level / epsilon / theorem_3::STEPS)
    }

    /// Theorem 3's T = 6·ln(2δ₀/(ηκε))/(ημε^((2 − α)/α)).
    pub fn steps(&self, instance: &Instance, epsilon: f64) -> Interval64 {
        let (eta, rate) = self.step_and_rate(instance, epsilon);
        (instance.gap(&instance.start()) / (eta * instance.ell() * epsilon)).ln() / rate
    }
}

pub(super) const SPECS: [Spec; 7] = [
    // A has the eigenvalues 1 and 2, and strong convexity gives A.3 with the lesser.
    Spec {
        name: "lasso",
        flags: ["euclidean", "free", "l1:0.5"],
        terms: (&[1.5, 0.5, 0.5, 1.5], &[-2.0, -0.25], 0.0),
        ell: 2.0,
        start: &[3.0, -2.0],
        minimiser: &[1.0, 0.0],
        growth: Some(Growth { power: 1.0, mu: 1.0, epsilon: 0.25 }),
    },
    // Concave along x₂, with slopes from 1.5 to 4.5: at a distance u from its side of the box the gap is at most
    // 4.5u, and a move of u/4 shows bfbe ≥ 1.125u.
    Spec {
        name: "saddle",
        flags: ["euclidean", "box:-1:1", "l1:0.5"],
        terms: (&[1.0, 0.0, 0.0, -1.0], &[-1.1, 3.0], 0.0),
        ell: 1.0,
        start: &[-1.0, 1.0],
        minimiser: &[1.1 - 0.5, -1.0],
        growth: Some(Growth { power: 1.0, mu: 0.125, epsilon: 0.375 }),
    },
    // One step reaches the side of the box, where Theorem 1 without noise is sharp.
    Spec {
        name: "edge",
        flags: ["euclidean", "box:0:1", "none"],
        terms: (&[], &[1.0], 0.0),
        ell: 1.0,
        start: &[1.0 / 1024.0],
        minimiser: &[0.0],
        growth: None,
    },
    // F = ω. No ratio of two weights grows past 4, so each is at least 1/9, χ²(x*, x) ≤ 4·D(x*, x), and a move of
    // 1/(4ρ) of the way to x* shows A.3.
    Spec {
        name: "bowl",
        flags: ["entropy", "simplex", "none"],
        terms: (&[], &[0.0; 3], 1.0),
        ell: 1.0,
        start: &[4.0, 1.0, 1.0],
        minimiser: &[1.0; 3],
        growth: Some(Growth { power: 1.0, mu: 0.25, epsilon: 0.0625 }),
    },
    // The mean-field Potts energy ω − a‖x‖²/2 is not convex for a > 2, and least at the centre for a < 4 ln 2.
    Spec {
        name: "potts",
        flags: ["entropy", "simplex", "none"],
        terms: (&[-2.5, 0.0, 0.0, 0.0, -2.5, 0.0, 0.0, 0.0, -2.5], &[0.0; 3], 1.0),
        ell: 4.0,
        start: &[16.0, 15.0, 1.0],
        minimiser: &[1.0; 3],
        growth: None,
    },
    // F = x⁴/4 has no α = 2. The iterates stay in [−1, 1], where bfbe ≥ x⁶/ω″ ≥ x⁶/4 = 2F^(3/2).
    Spec {
        name: "quartic",
        flags: ["polynomial:2", "free", "none"],
        terms: (&[-1.0], &[0.0], 1.0),
        ell: 2.0,
        start: &[1.0],
        minimiser: &[0.0],
        growth: Some(Growth { power: 1.5, mu: 1.0, epsilon: 0.125 }),
    },
    // F = ‖x‖⁴/4 − ‖x‖²/2 is least on the unit circle.
    Spec {
        name: "ring",
        flags: ["polynomial:2", "free", "none"],
        terms: (&[-2.0, 0.0, 0.0, -2.0], &[0.0; 2], 1.0),
        ell: 4.0,
        start: &[1.5, -0.5],
        minimiser: &[1.0, 0.0],
        growth: None,
    },
];

/// Three equally likely values of ψ, centred and lopsided, of which an instance takes the first coordinates.
const NOISE: [[f64; 3]; 3] = [[1.0, -0.25, 0.0], [-0.25, 0.75, -1.0], [-0.75, -0.5, 1.0]];

/// A [`Spec`] made ready, with its objective on `f64` for the solver and on intervals for all else.
#[derive(Clone, Debug)]
pub(super) struct Instance {
    pub spec: Spec,
    pub setting: Setting,
    pub fast: Quadratic<f64>,
    pub enclosed: Quadratic<Interval64>,
    /// The equally likely values of ψ.
    pub noise: Vec<Vec<f64>>,
    /// ‖ψ‖*² for each of them.
    pub squared_noise: Vec<Interval64>,
}

impl Spec {
    /// The instance whose noise has about this `size`.
    pub fn with_noise(self, size: f64) -> Result<Instance, SettingError> {
        let [geometry, domain, regulariser] = self.flags;
        let setting = Setting::parse(geometry, Some(domain), Some(regulariser))?;
        let outcomes = NOISE.iter().take(if size == 0.0 { 1 } else { NOISE.len() });
        let noise: Vec<_> =
            outcomes.map(|outcome| vector::scaled(&outcome[..self.start.len()], &size)).collect();
        let norm = setting.geometry().norm();
        let squared_noise = noise.iter().map(|psi| norm.dual_squared(&vector::from_f64(psi))).collect();
        let (fast, enclosed) = (self.objective(&setting), self.objective(&setting));
        Ok(Instance { spec: self, setting, fast, enclosed, noise, squared_noise })
    }

    fn objective<R: Real>(&self, setting: &Setting) -> Quadratic<R> {
        let (matrix, linear, omega_weight) = self.terms;
        Quadratic {
            setting: setting.clone(),
            matrix: vector::from_f64(matrix),
            linear: vector::from_f64(linear),
            omega_weight: R::from_f64(omega_weight),
            centre: None,
            hinge: None,
            ridges: Vec::new(),
        }
    }
}

impl Instance {
    pub fn ell(&self) -> Interval64 {
        Interval64::from_f64(self.spec.ell)
    }

    pub fn composite(&self) -> Composite<'_, Interval64> {
        Composite { setting: &self.setting, objective: &self.enclosed, ell: self.ell() }
    }

    /// x₀.
    pub fn start<R: Number>(&self) -> Vec<R> {
        self.setting.domain().settle(&vector::from_f64(self.spec.start))
    }

    /// Φ*.
    pub fn minimum(&self) -> Interval64 {
        self.composite().value(&self.setting.domain().settle(&vector::from_f64(self.spec.minimiser)))
    }

    /// Φ(x) − Φ*.
    pub fn gap(&self, x: &[Interval64]) -> Interval64 {
        self.composite().value(x) - self.minimum()
    }

    /// Φ(x⁺) − Φ*, with ρ = 3ℓ.
    pub fn gap_after_step(&self, x: &[Interval64]) -> Interval64 {
        self.gap(&self.setting.step(x, &self.enclosed.gradient_at(x), &(self.ell() * 3.0).recip()))
    }

    /// λ with ρ = 2ℓ, after a step of size `eta`.
    pub fn lyapunov(&self, x: &[Interval64], eta: Interval64) -> Interval64 {
        self.composite().lyapunov(x, &(self.ell() * 2.0), &eta, &self.minimum())
    }

    /// λ₀ of Theorem 1.
    pub fn lambda0(&self) -> Interval64 {
        self.lyapunov(&self.start(), (self.ell() * 2.0).recip())
    }

    /// The σ² of A.2.
    pub fn variance(&self) -> Interval64 {
        mean(self.squared_noise.clone())
    }

    /// The σ² of Theorem 2: a little over the largest ‖ψ‖*².
    pub fn noise_bound(&self) -> Interval64 {
        vector::max(self.squared_noise.clone()) * 1.0078125
    }

    /// Theorem 1's bound 6ℓλ₀/T + 9√(σ²ℓλ₀/T) on the mean of E bfbe(x_t, 3ℓ), for its own step.
    pub fn mean_envelope_bound(&self, steps: u64) -> Interval64 {
        let ratio = self.ell() * self.lambda0() / steps as f64;
        ratio * theorem_1::GAP + (ratio * self.variance()).sqrt() * theorem_1::NOISE
    }

    /// `details` with the instance's name and noise, which together pin a case down.
    pub fn case(&self, mut details: Json) -> Json {
        details["instance"] = json!(self.spec.name);
        details["noise"] = json!(self.noise);
        details
    }

    /// The instance with a planted fault: its gradients push the first coordinate away from the minimiser.
    #[cfg(test)]
    pub fn biased(mut self, size: f64) -> Self {
        let bias = size.copysign(self.spec.minimiser[0] - self.spec.start[0]);
        self.noise.iter_mut().for_each(|psi| psi[0] += bias);
        self
    }
}

/// The expectation over equally likely values.
pub(super) fn mean<R: Real>(values: Vec<R>) -> R {
    let count = values.len() as f64;
    vector::sum(values) / count
}
