//! The face of the domain on which Φ is smooth around an iterate.

use crate::geometry::{Domain, Kernels, Setting};
use crate::number::vector;

/// A point this near to the radius of a ball, relatively, is on its boundary.
const BOUNDARY: f64 = 1e-9;

/// What a setting asks of the first `covered` coordinates. An intercept after them is free.
#[derive(Clone, Copy, Debug)]
pub(super) struct Constraints<'a> {
    pub domain: &'a Domain,
    pub covered: usize,
    pub l1: f64,
    pub l2: f64,
    pub low: f64,
    pub high: f64,
}

impl<'a> Constraints<'a> {
    pub fn new(setting: &'a Setting, dim: usize) -> Self {
        let (weights, setting) = setting.blocks(dim).next().unwrap_or((0..dim, setting));
        let (domain, regulariser) = (setting.domain(), setting.regulariser());
        let (low, high) = match domain {
            _ if setting.geometry().needs_positive_points() => (Kernels::WEIGHT_FLOOR, f64::INFINITY),
            Domain::Orthant | Domain::Simplices(_) => (0.0, f64::INFINITY),
            Domain::Box(low, high) => (low.nearest(), high.nearest()),
            Domain::Free | Domain::Ball(_) | Domain::L1Ball(_) | Domain::Product(_) => {
                (f64::NEG_INFINITY, f64::INFINITY)
            }
        };
        let (l1, l2) = (regulariser.l1().nearest(), regulariser.l2().nearest());
        Self { domain, covered: weights.end, l1, l2, low, high }
    }

    /// Whether a tangent plane can bound Φ − Φ*.
    pub fn confines(&self) -> bool {
        self.l1 > 0.0 || self.l2 > 0.0 || !matches!(self.domain, Domain::Free | Domain::Orthant)
    }

    /// Whether a coordinate can come to rest at zero.
    pub fn has_kink(&self) -> bool {
        self.l1 > 0.0 || matches!(self.domain, Domain::L1Ball(_))
    }
}

/// Bounds on each coordinate, within which r is smooth, and at most one constraint ⟨normal, x⟩ = constant.
#[derive(Debug, Default)]
pub(in crate::solver) struct Face {
    pub low: Vec<f64>,
    pub high: Vec<f64>,
    /// Empty if no constraint on a sum or a radius is active.
    pub normal: Vec<f64>,
    /// The gradient of the Lagrangian: that of Φ on this face, plus the constraint's multiple of its normal.
    pub slope: Vec<f64>,
    /// The curvature that r and a round constraint add to that of F, in the `covered` coordinates.
    pub stiffness: f64,
    covered: usize,
}

impl Face {
    /// Whether a setting has faces of this kind.
    pub fn fits(setting: &Setting, dim: usize) -> bool {
        let mut domains = setting.blocks(dim).map(|(_, block)| block.domain());
        domains.next().is_some_and(|first| first.rows() == 1) && domains.all(|rest| *rest == Domain::Free)
    }

    /// Becomes the face at `x`, where F has the gradient `g`. A coordinate at a kink takes its downhill side.
    pub fn locate(&mut self, setting: &Setting, x: &[f64], g: &[f64]) {
        let Constraints { domain, covered, l1, l2, low, high } = Constraints::new(setting, x.len());
        let (dim, x) = (x.len(), &x[..covered]);
        let side = |(&x, &g): (&f64, &f64)| match x {
            0.0 if low >= 0.0 => 1.0,
            0.0 if high <= 0.0 => -1.0,
            0.0 => -g.signum(),
            _ => x.signum(),
        };
        let sides = x.iter().zip(g).map(side);
        refill(
            &mut self.slope,
            x.iter().zip(g).zip(sides.clone()).map(|((x, g), side)| g + l2 * x + l1 * side),
        );
        let reaches = |length: f64, radius: f64| length >= radius * (1.0 - BOUNDARY);
        match domain {
            Domain::Simplices(_) => refill(&mut self.normal, x.iter().map(|_| 1.0)),
            Domain::L1Ball(radius) if reaches(vector::absolute_sum(x), radius.nearest()) => {
                refill(&mut self.normal, sides.clone());
            }
            Domain::Ball(radius) if reaches(vector::squared_length(x).sqrt(), radius.nearest()) => {
                refill(&mut self.normal, x.iter().copied());
            }
            _ => self.normal.clear(),
        }
        (self.stiffness, self.covered) = (l2, covered);
        if !self.normal.is_empty() {
            let multiplier = -vector::dot(x, &self.slope) / vector::dot(x, &self.normal);
            if multiplier > 0.0 || matches!(domain, Domain::Simplices(_)) {
                self.slope
                    .iter_mut()
                    .zip(&self.normal)
                    .for_each(|(slope, normal)| *slope += multiplier * normal);
                self.stiffness += if matches!(domain, Domain::Ball(_)) { multiplier } else { 0.0 };
                self.normal.resize(dim, 0.0);
            } else {
                self.normal.clear();
            }
        }
        let has_kink = l1 > 0.0 || (matches!(domain, Domain::L1Ball(_)) && !self.normal.is_empty());
        refill(
            &mut self.low,
            sides.clone().map(|side| if has_kink && side > 0.0 { low.max(0.0) } else { low }),
        );
        refill(&mut self.high, sides.map(|side| if has_kink && side < 0.0 { high.min(0.0) } else { high }));
        self.slope.extend(&g[covered..]);
        self.low.resize(dim, f64::NEG_INFINITY);
        self.high.resize(dim, f64::INFINITY);
    }

    /// The curvature that the setting adds along coordinate `j`.
    pub fn stiffness_of(&self, j: usize) -> f64 {
        if j < self.covered { self.stiffness } else { 0.0 }
    }

    /// How far coordinate `j` can move from `x` in the direction of the sign of `heading`.
    pub fn room(&self, j: usize, x: f64, heading: f64) -> f64 {
        if heading < 0.0 { x - self.low[j] } else { self.high[j] - x }
    }

    /// Brings `x` back within the bounds, and scales it back to the domain's sum or radius.
    pub fn retract(&self, setting: &Setting, x: &mut [f64]) {
        let (domain, x) = (Constraints::new(setting, x.len()).domain, &mut x[..self.covered]);
        let clamp = |x: &mut [f64], factor: f64| {
            for ((x, low), high) in x.iter_mut().zip(&self.low).zip(&self.high) {
                *x = (*x * factor).max(*low).min(*high);
            }
        };
        clamp(x, 1.0);
        let factor = match domain {
            Domain::Simplices(_) => vector::absolute_sum(x).recip(),
            Domain::L1Ball(radius) => radius.nearest() / vector::absolute_sum(x),
            Domain::Ball(radius) => radius.nearest() / vector::squared_length(x).sqrt(),
            Domain::Free | Domain::Orthant | Domain::Box(..) | Domain::Product(_) => return,
        };
        if factor < 1.0 || !self.normal.is_empty() {
            clamp(x, factor);
        }
    }
}

pub(super) fn refill(vector: &mut Vec<f64>, entries: impl Iterator<Item = f64>) {
    vector.clear();
    vector.extend(entries);
}
