//! The minimum of a convex quadratic plus an ℓ₁ term, within bounds and one constraint on a sum.
//!
//! This is a primal active-set method in the manner of Lawson and Hanson. It works on a root L of the Hessian, in
//! variables scaled so that L has rows of unit length, and keeps the rows of the free variables triangular by
//! orthogonal transformations. The condition number is never squared, and a diagonal entry of L, a *pivot*, is the
//! distance of a variable's column from the span of those before it.

use ndarray::Array2;

use crate::linalg::{self, Reflection};
use crate::simd::{Level, dispatch, dot};

/// A pivot that is lost in rounding may be zero or merely small. If another is below this, the spectrum shows no gap
/// that would tell.
const GAP: f64 = 1e-7;

/// One variable, in the units of the model.
#[derive(Clone, Copy, Debug)]
pub(super) struct Variable {
    /// The coordinate that it stands for.
    pub index: usize,
    pub value: f64,
    /// The square root of the curvature along it.
    pub scale: f64,
    /// The derivative of the quadratic at `value`.
    pub slope: f64,
    pub l1: f64,
    pub low: f64,
    pub high: f64,
    /// Whether it can come to rest at zero.
    pub has_kink: bool,
    /// Whether its magnitude counts towards the [`Sum`].
    pub is_summed: bool,
}

impl Variable {
    /// Whether it is at no bound and no kink.
    pub fn is_inside(&self) -> bool {
        self.low < self.value && self.value < self.high && !(self.has_kink && self.value == 0.0)
    }

    /// The sign that it has on setting out towards `heading`.
    fn side(&self, heading: f64) -> f64 {
        if self.value == 0.0 { heading } else { self.value }.signum()
    }

    /// Where a move towards `heading` must stop, while it has the sign of `side`.
    fn limit(&self, heading: f64, side: f64) -> f64 {
        match (heading > 0.0, self.has_kink && side * heading < 0.0) {
            (true, true) => self.high.min(0.0),
            (true, false) => self.high,
            (false, true) => self.low.max(0.0),
            (false, false) => self.low,
        }
    }

    /// The scaled derivative of the sum.
    fn normal(&self, side: f64) -> f64 {
        if self.is_summed { side / self.scale } else { 0.0 }
    }

    /// The scaled derivative of the objective.
    fn rate(&self, side: f64) -> f64 {
        (self.slope + self.l1 * side) / self.scale
    }
}

/// The constraint on the sum of the magnitudes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Sum {
    /// It stays as it is.
    Fixed,
    /// It may grow by this much.
    Slack(f64),
    /// It may only fall.
    Tight,
}

/// What is known of the rounding in a root.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rounding {
    /// A pivot below this may be zero.
    pub pivot: f64,
    /// A slope along a direction is at most this times the direction's pivot, unless r or a constraint adds to it.
    pub residual: f64,
}

#[derive(Debug)]
pub(super) struct ActiveSet {
    /// The free ones first, in the order of the rows of `root`.
    pub variables: Vec<Variable>,
    /// By how much the objective has fallen.
    pub gain: f64,
    root: Array2<f64>,
    /// The sign of each free variable.
    sides: Vec<f64>,
    sum: Sum,
    multiplier: f64,
    rounding: Rounding,
    /// The coordinates that were refused since one last left, and the steepest slope among them.
    refused: Vec<usize>,
    hidden_slope: f64,
}

impl ActiveSet {
    /// For a square `root`. If the first `triangular` variables have sound pivots already, they are taken as they are.
    pub fn new(
        variables: Vec<Variable>,
        root: Array2<f64>,
        triangular: usize,
        sum: Sum,
        rounding: Rounding,
    ) -> Self {
        let sides = variables[..triangular].iter().map(|variable| variable.side(1.0)).collect();
        let (gain, multiplier, refused, hidden_slope) = (0.0, 0.0, Vec::new(), 0.0);
        let mut set = Self { variables, gain, root, sides, sum, multiplier, rounding, refused, hidden_slope };
        // The greatest pivot first, which leaves the dependent columns to the end.
        loop {
            let inside = (set.sides.len()..set.variables.len()).filter(|&j| set.variables[j].is_inside());
            match inside.map(|j| (j, set.pivot(j))).max_by(|a, b| a.1.total_cmp(&b.1)) {
                Some((j, pivot)) if pivot > rounding.pivot => set.enter(j, set.variables[j].side(1.0)),
                _ => return set,
            }
        }
    }

    /// Moves the variables to the minimum; `false` if it gave up on the way.
    pub fn minimise(&mut self) -> bool {
        for _ in 0..8 * self.variables.len() + 32 {
            if self.descend() && !self.release() {
                return self.gain.is_finite();
            }
        }
        false
    }

    /// The least pivot of a free variable.
    pub fn least_pivot(&self) -> f64 {
        self.root.diag().iter().take(self.sides.len()).fold(1.0, |least, pivot| pivot.abs().min(least))
    }

    /// Whether a column that was left out as dependent may be merely close to the others. An exact dependence leaves
    /// a slope far below the rounding of the data.
    pub fn is_rank_in_doubt(&self) -> bool {
        self.hidden_slope > 1e-5 * f64::EPSILON * self.rounding.residual && self.least_pivot() < GAP
    }

    /// vᵀH⁻¹v over the free variables.
    pub fn inverse_form(&self, v: impl Fn(&Variable) -> f64) -> f64 {
        let mut v: Vec<f64> = self.free().map(|(variable, _)| v(variable) / variable.scale).collect();
        linalg::solve_lower(&self.root, &mut v);
        linalg::dot(&v, &v)
    }

    fn free(&self) -> impl Iterator<Item = (&Variable, f64)> {
        self.variables.iter().zip(self.sides.iter().copied())
    }

    /// The pivot that variable `j` would have on entering.
    fn pivot(&self, j: usize) -> f64 {
        let size = self.variables.len();
        let rest = &linalg::entries(&self.root)[j * size..][self.sides.len()..size];
        linalg::dot(rest, rest).sqrt()
    }

    /// Lᵀ times the move to the minimum over the free variables.
    fn newton_image(&mut self) -> Vec<f64> {
        let mut image: Vec<f64> = self.free().map(|(variable, side)| -variable.rate(side)).collect();
        linalg::solve_lower(&self.root, &mut image);
        self.multiplier = 0.0;
        if matches!(self.sum, Sum::Slack(_)) {
            return image;
        }
        let mut normal: Vec<f64> = self.free().map(|(variable, side)| variable.normal(side)).collect();
        linalg::solve_lower(&self.root, &mut normal);
        let square = linalg::dot(&normal, &normal);
        // A tiny pivot makes both vectors huge, and then one projection is not enough.
        for _ in 0..if square > 0.0 { 2 } else { 0 } {
            let share = linalg::dot(&image, &normal) / square;
            image.iter_mut().zip(&normal).for_each(|(entry, normal)| *entry -= share * normal);
            self.multiplier += share;
        }
        image
    }

    /// Gives the flattest summed variable the move that balances the others'. Its own may be all rounding, which
    /// its tiny scale would turn into any distance.
    fn keep_sum(&self, direction: &mut [f64]) {
        let normals: Vec<f64> = self.free().map(|(variable, side)| variable.normal(side)).collect();
        let summed = (0..normals.len()).filter(|&i| normals[i] != 0.0);
        if let Some(flattest) = summed.max_by(|&a, &b| normals[a].abs().total_cmp(&normals[b].abs())) {
            direction[flattest] = 0.0;
            direction[flattest] = -linalg::dot(&normals, direction) / normals[flattest];
        }
    }

    /// Moves towards the minimum over the free variables; `false` if a constraint stopped the move, and now holds.
    fn descend(&mut self) -> bool {
        let image = self.newton_image();
        let mut direction = image.clone();
        linalg::solve_lower_transposed(&self.root, &mut direction);
        if !matches!(self.sum, Sum::Slack(_)) {
            self.keep_sum(&mut direction);
        }
        let (mut length, mut blocker, mut growth) = (1.0, None, 0.0);
        for (i, ((variable, side), heading)) in self.free().zip(&mut direction).enumerate() {
            growth += variable.normal(side) * *heading;
            *heading /= variable.scale;
            let limit = variable.limit(*heading, side);
            let reach = ((limit - variable.value) / *heading).abs();
            if reach < length {
                (length, blocker) = (reach, Some((i, limit)));
            }
        }
        if let Sum::Slack(slack) = self.sum {
            self.sum = Sum::Slack(slack - length * growth);
            if length * growth > slack {
                (length, blocker, self.sum) = (slack / growth, None, Sum::Tight);
            }
        }
        self.gain += length * (1.0 - length / 2.0) * linalg::dot(&image, &image);
        for ((variable, &side), heading) in self.variables.iter_mut().zip(&self.sides).zip(direction) {
            let (low, high) = (variable.limit(-1.0, side), variable.limit(1.0, side));
            variable.value = (variable.value + length * heading).max(low).min(high);
        }
        let rows = linalg::entries(&self.root).chunks(self.variables.len());
        dispatch!(Level::best(), simd => {
            for (variable, row) in self.variables.iter_mut().zip(rows) {
                variable.slope += length * variable.scale * dot(simd, &image, row);
            }
        });
        if let Some((i, limit)) = blocker {
            self.variables[i].value = limit;
            self.leave(i, length > 0.0);
        }
        length == 1.0
    }

    /// Lets go of the constraint that holds the objective up the most; `false` if none does.
    fn release(&mut self) -> bool {
        if self.sum == Sum::Tight && self.multiplier < 0.0 {
            self.sum = Sum::Slack(0.0);
            return true;
        }
        while let Some((j, side, slope)) = self.steepest() {
            let Rounding { pivot, residual } = self.rounding;
            let terms = residual + (2.0 * self.gain).sqrt() + self.terms(&self.variables[j]);
            if slope > 16.0 * pivot * terms || self.pivot(j) > pivot {
                self.enter(j, side);
                return true;
            }
            self.refused.push(self.variables[j].index);
            self.hidden_slope = self.hidden_slope.max(slope);
        }
        false
    }

    /// The size of the scaled terms that r and the sum add to a variable's slope.
    fn terms(&self, variable: &Variable) -> f64 {
        variable.l1 / variable.scale + (self.multiplier * variable.normal(1.0)).abs()
    }

    /// The held variable that can go downhill most steeply, with its side and that slope.
    fn steepest(&self) -> Option<(usize, f64, f64)> {
        let mut steepest = None;
        for (j, variable) in self.variables.iter().enumerate().skip(self.sides.len()) {
            for heading in [-1.0, 1.0] {
                let side = variable.side(heading);
                let slope = -heading * (variable.rate(side) + self.multiplier * variable.normal(side));
                if slope > steepest.map_or(0.0, |(_, _, slope)| slope)
                    && slope > 8.0 * f64::EPSILON * self.terms(variable)
                    && variable.limit(heading, side) != variable.value
                    && !self.refused.contains(&variable.index)
                {
                    steepest = Some((j, side, slope));
                }
            }
        }
        steepest
    }

    /// Frees variable `j`. A dependent one gets a tiny pivot, and so slides until some variable meets a bound.
    fn enter(&mut self, j: usize, side: f64) {
        let (size, at) = (self.variables.len(), self.sides.len());
        let (row, later) = linalg::entries_mut(&mut self.root)[at * size..].split_at_mut(size);
        if j > at {
            row.swap_with_slice(&mut later[(j - at - 1) * size..][..size]);
            self.variables.swap(at, j);
        }
        let (head, tail) = row.split_at_mut(at + 1);
        dispatch!(Level::best(), simd => {
            if let Some(reflection) = Reflection::new(simd, &mut head[at], tail) {
                for other in later.chunks_mut(size) {
                    let (head, tail) = other.split_at_mut(at + 1);
                    reflection.apply(simd, &mut head[at], tail);
                }
            }
        });
        tail.fill(0.0);
        head[at] = head[at].abs().max(self.rounding.pivot).copysign(head[at]);
        self.sides.push(side);
    }

    /// Holds the free variable `i`, and restores the triangle by Givens rotations.
    fn leave(&mut self, i: usize, has_moved: bool) {
        if has_moved {
            (self.refused, self.hidden_slope) = (Vec::new(), 0.0);
        } else {
            // Rounding alone let it in, and would again.
            self.refused.push(self.variables[i].index);
        }
        let (size, end) = (self.variables.len(), self.sides.len());
        self.sides.remove(i);
        self.variables[i..end].rotate_left(1);
        let root = linalg::entries_mut(&mut self.root);
        root[i * size..end * size].rotate_left(size);
        for column in i..end - 1 {
            let (a, b) = (root[column * size + column], root[column * size + column + 1]);
            let length = (a * a + b * b).sqrt();
            let (cosine, sine) = (a / length, b / length);
            for row in root[column * size..].chunks_exact_mut(size) {
                let (a, b) = (row[column], row[column + 1]);
                (row[column], row[column + 1]) = (cosine * a + sine * b, cosine * b - sine * a);
            }
            root[column * size + column + 1] = 0.0;
        }
    }
}
