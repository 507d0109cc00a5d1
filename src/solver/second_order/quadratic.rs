//! The minimum over the domain of r plus F's quadratic model, among the variables of a working set.

use ndarray::Array2;

use super::active_set::{ActiveSet, Rounding, Sum, Variable};
use super::face::Constraints;
use crate::geometry::Domain;
use crate::linalg;
use crate::number::vector;
use crate::problem::{Hessian, HessianForm};
use crate::solver::point::Point;

/// Added to a unit diagonal, so that a singular matrix has a Cholesky factor too.
const RIDGE: f64 = 1e-11;

/// The most multipliers tried for a ball.
const MULTIPLIERS: usize = 40;

/// A positive weight this small counts as on its floor.
pub(super) const SPECK: f64 = 1e-100;

#[derive(Debug)]
pub(super) struct Minimum {
    pub x: Vec<f64>,
    /// By how much the model falls.
    pub gain: f64,
    /// Whether that is all there is to gain in the working set, as far as `f64` can tell.
    pub is_sharp: bool,
    pub is_rank_in_doubt: bool,
    pub least_pivot: f64,
}

pub(super) struct Subproblem<'a> {
    pub constraints: Constraints<'a>,
    pub here: &'a Point,
    pub working_set: &'a [usize],
    pub hessian: &'a Hessian,
    pub form: HessianForm,
    /// The rounding of a pivot.
    pub rounding: f64,
}

impl Subproblem<'_> {
    pub fn solve(&self) -> Option<Minimum> {
        let Constraints { domain, covered, .. } = self.constraints;
        let Domain::Ball(radius) = domain else { return Some(self.with_multiplier(0.0)?.0) };
        // Newton's method on 1/‖x‖ − 1/R as a function of the multiplier (Moré and Sorensen 1983), within a bracket.
        let (radius, mut multiplier) = (radius.nearest(), 0.0);
        let room = (radius * radius - vector::squared_length(&self.here.x[..covered])).max(0.0);
        let (mut low, mut high, mut inside) = (0.0, f64::INFINITY, None);
        for _ in 0..MULTIPLIERS {
            let (mut minimum, set) = self.with_multiplier(multiplier)?;
            // For any multiplier this bounds the gain within the ball.
            minimum.gain += multiplier * room / 2.0;
            let length = vector::squared_length(&minimum.x[..covered]).sqrt();
            let unused = multiplier * (radius - length) * radius;
            if (length / radius - 1.0).abs() <= 1e-13 || (length < radius && unused <= 1e-3 * minimum.gain) {
                return Some(minimum);
            }
            if length < radius {
                (high, inside) = (multiplier, Some(minimum));
            } else {
                low = multiplier;
            }
            let form =
                set.inverse_form(|variable| if variable.index < covered { variable.value } else { 0.0 });
            let next = multiplier + (length / radius - 1.0) * (length * length / form);
            multiplier = match (low < next && next < high, high.is_finite()) {
                (true, _) => next,
                (false, true) if high > low * (1.0 + 1e-9) => (low * high).sqrt().max(1e-4 * high),
                (false, true) => break,
                (false, false) => low * (1.0 + 1e-9),
            };
        }
        inside
    }

    /// The minimum with `multiplier`·‖x‖²/2 added in place of a ball.
    fn with_multiplier(&self, multiplier: f64) -> Option<(Minimum, ActiveSet)> {
        let Constraints { domain, covered, l2, .. } = self.constraints;
        let stiffness = |index: usize| if index < covered { l2 + multiplier } else { 0.0 };
        let mut variables: Vec<(usize, Variable)> = (0..self.working_set.len())
            .map(|at| (at, self.variable(at, stiffness(self.working_set[at]))))
            .collect();
        let (root, triangular, is_sharp) = match self.form {
            HessianForm::Matrix => {
                variables.sort_by_key(|(_, variable)| !variable.is_inside());
                let root = self.cholesky(&variables, stiffness)?;
                let is_sharp = least_eigenvalue(&root) > 100.0 * RIDGE;
                (root, variables.partition_point(|(_, variable)| variable.is_inside()), is_sharp)
            }
            HessianForm::Root => (self.stiffened_root(&variables, stiffness), 0, true),
        };
        let sum = match domain {
            Domain::Simplices(_) => Sum::Fixed,
            Domain::L1Ball(radius) => {
                Sum::Slack((radius.nearest() - vector::absolute_sum(&self.here.x[..covered])).max(0.0))
            }
            _ => Sum::Slack(f64::INFINITY),
        };
        let rounding = Rounding { pivot: self.rounding, residual: self.hessian.residual };
        let variables = variables.into_iter().map(|(_, variable)| variable).collect();
        let mut set = ActiveSet::new(variables, root, triangular, sum, rounding);
        let is_sharp = set.minimise() && is_sharp;
        let mut x = self.here.x.clone();
        set.variables.iter().for_each(|variable| x[variable.index] = variable.value);
        let (is_rank_in_doubt, least_pivot) = (set.is_rank_in_doubt(), set.least_pivot());
        Some((Minimum { x, gain: set.gain, is_sharp, is_rank_in_doubt, least_pivot }, set))
    }

    /// The variable at a position of the working set.
    fn variable(&self, at: usize, stiffness: f64) -> Variable {
        let (index, Hessian { entries, units, .. }) = (self.working_set[at], self.hessian);
        let square = match self.form {
            HessianForm::Matrix => entries[(at, at)],
            HessianForm::Root => entries.row(at).dot(&entries.row(at)),
        };
        let scale = (square.sqrt() * units[at]).hypot(stiffness.sqrt());
        let (value, constraints) = (self.here.x[index], &self.constraints);
        let free = Variable {
            index,
            value,
            scale: if scale.is_normal() { scale } else { 1.0 },
            slope: self.here.gradient[index] + stiffness * value,
            l1: 0.0,
            low: f64::NEG_INFINITY,
            high: f64::INFINITY,
            has_kink: false,
            is_summed: false,
        };
        if index >= constraints.covered {
            return free;
        }
        Variable {
            l1: constraints.l1,
            low: if constraints.low > 0.0 && value < SPECK { value } else { constraints.low },
            high: constraints.high,
            has_kink: constraints.has_kink(),
            is_summed: matches!(constraints.domain, Domain::Simplices(_) | Domain::L1Ball(_)),
            ..free
        }
    }

    fn cholesky(
        &self,
        variables: &[(usize, Variable)],
        stiffness: impl Fn(usize) -> f64,
    ) -> Option<Array2<f64>> {
        let (Hessian { entries, units, .. }, size) = (self.hessian, variables.len());
        let factors: Vec<(usize, f64)> =
            variables.iter().map(|&(at, variable)| (at, units[at] / variable.scale)).collect();
        let (mut matrix, entries) = (Array2::zeros((size, size)), linalg::entries(entries));
        for (i, row) in linalg::entries_mut(&mut matrix).chunks_mut(size).enumerate() {
            let ((a, left), variable) = (factors[i], variables[i].1);
            for (entry, &(b, right)) in row.iter_mut().zip(&factors[..=i]) {
                *entry = entries[a.max(b) * size + a.min(b)] * left * right;
            }
            row[i] += (stiffness(variable.index).sqrt() / variable.scale).powi(2) + RIDGE;
        }
        linalg::cholesky(matrix.view())
    }

    fn stiffened_root(
        &self,
        variables: &[(usize, Variable)],
        stiffness: impl Fn(usize) -> f64,
    ) -> Array2<f64> {
        let mut root = self.hessian.entries.clone();
        for (mut row, (at, variable)) in root.rows_mut().into_iter().zip(variables) {
            row *= self.hessian.units[*at] / variable.scale;
        }
        let added: Vec<f64> = variables.iter().map(|(_, v)| stiffness(v.index).sqrt() / v.scale).collect();
        if added.iter().any(|&entry| entry > 0.0) {
            linalg::absorb(&mut root, &mut Array2::from_diag(&ndarray::aview1(&added)));
        }
        root
    }
}

/// About the least eigenvalue of the matrix with this Cholesky factor, by inverse iteration.
fn least_eigenvalue(root: &Array2<f64>) -> f64 {
    let mut v: Vec<f64> = (1..=root.nrows()).map(|i| (i as f64).sin()).collect();
    let mut lengths = [0.0; 3];
    for length in &mut lengths {
        linalg::solve(root, &mut v);
        *length = linalg::dot(&v, &v).sqrt();
    }
    lengths[1] / lengths[2]
}
