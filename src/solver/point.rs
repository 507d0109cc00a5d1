//! An iterate with the objective and the full gradient there.

use crate::geometry::Setting;
use crate::problem::Model;

/// Values of Φ are trusted to this many times their magnitude.
const ROUNDING: f64 = 32.0 * f64::EPSILON;

#[derive(Clone, Debug)]
pub(super) struct Point {
    pub x: Vec<f64>,
    pub gradient: Vec<f64>,
    /// F(x).
    pub value: f64,
    /// Φ(x).
    pub objective: f64,
    /// The size of the terms of Φ(x), and of the change that rounding x makes.
    pub magnitude: f64,
}

impl Point {
    pub fn new(model: &dyn Model, setting: &Setting, x: &[f64]) -> Self {
        let gradient = vec![0.0; x.len()];
        let mut point = Self { x: x.to_vec(), gradient, value: 0.0, objective: 0.0, magnitude: 0.0 };
        point.evaluate(model, setting);
        point
    }

    /// Brings the other fields up to date with `x`.
    pub fn evaluate(&mut self, model: &dyn Model, setting: &Setting) {
        let evaluation = model.evaluate(&self.x, &mut self.gradient);
        let penalty = setting.regulariser().value(&self.x);
        let sensitivity: f64 = self.x.iter().zip(&self.gradient).map(|(x, g)| (x * g).abs()).sum();
        self.value = evaluation.value;
        self.objective = evaluation.value + penalty;
        self.magnitude = evaluation.magnitude + penalty + sensitivity;
    }

    /// Whether the value and the gradient are finite.
    pub fn is_finite(&self) -> bool {
        self.objective.is_finite() && self.magnitude.is_finite()
    }

    /// A change in Φ this small may be rounding alone.
    pub fn noise(&self) -> f64 {
        ROUNDING * self.magnitude + f64::MIN_POSITIVE
    }

    /// A change in Φ that does not count, under a relative `tolerance`.
    pub fn negligible(&self, tolerance: f64) -> f64 {
        self.noise().max(tolerance * self.objective.abs())
    }
}
