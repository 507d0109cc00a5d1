//! The convex part r of the objective.

use std::fmt;

use super::SettingError;
use super::norm::parameter;
use crate::number::{Constant, Elementary, vector};

/// r(x) = l1·‖x‖₁ + l2·‖x‖₂²/2, with weights that are not negative. The default is r = 0.
#[derive(Clone, Debug, PartialEq)]
pub struct Regulariser {
    l1: Constant,
    l2: Constant,
    /// The most entries that r covers, from the first on.
    covered: usize,
}

impl Default for Regulariser {
    fn default() -> Self {
        Self { l1: 0.into(), l2: 0.into(), covered: usize::MAX }
    }
}

impl Regulariser {
    /// The elastic net with these weights, either of which may be zero.
    pub fn new(l1: Constant, l2: Constant) -> Result<Self, SettingError> {
        let regulariser = Self { l1, l2, covered: usize::MAX };
        if regulariser.l1.is_negative() || regulariser.l2.is_negative() {
            return Err(SettingError::OutOfRange {
                text: regulariser.to_string(),
                requirement: "weights of at least 0",
            });
        }
        Ok(regulariser)
    }

    /// The same function of the first `covered` entries alone.
    pub(super) fn on_first(&self, covered: usize) -> Self {
        Self { covered, ..self.clone() }
    }

    /// The weight of ‖x‖₁.
    pub fn l1(&self) -> &Constant {
        &self.l1
    }

    /// The weight of ‖x‖₂²/2.
    pub fn l2(&self) -> &Constant {
        &self.l2
    }

    /// Whether r = 0.
    pub fn is_none(&self) -> bool {
        self.l1.is_zero() && self.l2.is_zero()
    }

    /// r(x).
    pub fn value<R: Elementary>(&self, x: &[R]) -> R {
        let (x, mut value) = (&x[..self.covered.min(x.len())], R::zero());
        if !self.l1.is_zero() {
            value = value + vector::absolute_sum(x) * parameter(x, &self.l1);
        }
        if !self.l2.is_zero() {
            value = value + vector::squared_length(x) * parameter(x, &self.l2) / 2.0;
        }
        value
    }

    /// The prox of η·l1·‖·‖₁: soft thresholding.
    pub fn shrink<R: Elementary>(&self, v: Vec<R>, eta: &R) -> Vec<R> {
        self.apply(&self.l1, v, |v, l1| vector::soft_threshold(v, &(l1 * eta)))
    }

    /// The prox of η·l2·‖·‖₂²/2: division by 1 + η·l2. After [`shrink`](Self::shrink) it completes r's prox.
    pub fn damp<R: Elementary>(&self, v: Vec<R>, eta: &R) -> Vec<R> {
        self.apply(&self.l2, v, |v, l2| vector::scaled(v, &(l2 * eta + 1.0).recip()))
    }

    /// Maps the covered entries by the `prox` of a term with this `weight`.
    fn apply<R: Elementary>(
        &self,
        weight: &Constant,
        mut v: Vec<R>,
        prox: impl Fn(&[R], R) -> Vec<R>,
    ) -> Vec<R> {
        if weight.is_zero() {
            return v;
        }
        let exempt = v.split_off(self.covered.min(v.len()));
        let mut moved = prox(&v, parameter(&v, weight));
        moved.extend(exempt);
        moved
    }

    /// The name without the weights.
    pub(super) fn kind(&self) -> &'static str {
        match (self.l1.is_zero(), self.l2.is_zero()) {
            (true, true) => "none",
            (false, true) => "l1",
            (_, false) => "elastic",
        }
    }
}

impl fmt::Display for Regulariser {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind() {
            "none" => write!(formatter, "none"),
            "l1" => write!(formatter, "l1:{}", self.l1),
            _ => write!(formatter, "elastic:{}:{}", self.l1, self.l2),
        }
    }
}
