//! The first estimate of the inverse Hessian on a face, which the memory of past steps then corrects.

use crate::number::vector;
use crate::problem::Preconditioner;

pub(super) struct Metric<'a> {
    /// The square roots of a diagonal estimate; zero for a coordinate that is not free.
    units: &'a [f64],
    /// The model's estimate, in place of the diagonal one.
    preconditioner: Option<Preconditioner<'a>>,
    /// Every move is orthogonal to this, unless it is empty.
    normal: &'a [f64],
    /// The cheapest move that changes ⟨normal, x⟩ by one.
    lifted: Vec<f64>,
}

impl<'a> Metric<'a> {
    pub fn new(units: &'a [f64], preconditioner: Option<Preconditioner<'a>>, normal: &'a [f64]) -> Self {
        let (mut metric, mut lifted) =
            (Self { units, preconditioner, normal: &[], lifted: Vec::new() }, normal.to_vec());
        if !normal.is_empty() {
            metric.apply(&mut lifted);
            let length = vector::dot(&lifted, normal);
            if length > 0.0 {
                (metric.normal, metric.lifted) = (normal, vector::scaled(&lifted, &length.recip()));
            }
        }
        metric
    }

    /// Clears the coordinates that are not free.
    #[inline(always)]
    pub fn confine(&self, v: &mut [f64]) {
        for (entry, &unit) in v.iter_mut().zip(self.units) {
            *entry = if unit == 0.0 { 0.0 } else { *entry };
        }
    }

    /// Turns a slope into a move.
    #[inline(always)]
    pub fn apply(&self, v: &mut [f64]) {
        if let Some(preconditioner) = &self.preconditioner {
            self.confine(v);
            preconditioner(v);
            self.confine(v);
        } else {
            v.iter_mut().zip(self.units).for_each(|(entry, unit)| *entry = *entry * unit * unit);
        }
        self.project(v);
    }

    /// Corrects the move `v` so that it is orthogonal to the normal.
    pub fn project(&self, v: &mut [f64]) {
        let share = vector::dot(self.normal, v);
        v.iter_mut().zip(&self.lifted).for_each(|(entry, lifted)| *entry -= share * lifted);
    }
}
