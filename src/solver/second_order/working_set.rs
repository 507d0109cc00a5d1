//! The variables that are off their bounds, and as many again that are most eager to leave theirs.

use super::face::{Constraints, Face};
use super::quadratic::SPECK;
use crate::geometry::Setting;
use crate::problem::Model;
use crate::solver::point::Point;

/// The fewest held variables that a working set takes in.
pub(super) const CANDIDATES: usize = 48;

/// Chooses working sets, in a setting that [`Face::fits`].
pub(in crate::solver) struct WorkingSet<'a> {
    setting: &'a Setting,
    constraints: Constraints<'a>,
    scales: Option<&'a [f64]>,
    face: Face,
}

impl<'a> WorkingSet<'a> {
    pub fn new(model: &'a dyn Model, setting: &'a Setting) -> Self {
        let constraints = Constraints::new(setting, model.dim());
        Self { setting, constraints, scales: model.scales(), face: Face::default() }
    }

    /// The rising variables of the set at `here`, and whether no other can go downhill.
    pub fn around(&mut self, here: &Point) -> (Vec<usize>, bool) {
        self.face.locate(self.setting, &here.x, &here.gradient);
        let (mut set, held): (Vec<usize>, Vec<usize>) =
            (0..here.x.len()).partition(|&j| self.is_inside(j, here.x[j]));
        let mut held: Vec<(f64, usize)> = held.into_iter().map(|j| (self.eagerness(j, here), j)).collect();
        let (count, mut is_whole) = (set.len().max(CANDIDATES), true);
        if count < held.len() {
            is_whole = held.select_nth_unstable_by(count, |a, b| b.0.total_cmp(&a.0)).1.0 <= 0.0;
        }
        set.extend(held.iter().take(count).map(|&(_, j)| j));
        set.sort_unstable();
        (set, is_whole)
    }

    /// Whether no variable outside the rising `set` can go downhill from `here`.
    pub fn is_enough(&mut self, set: &[usize], here: &Point) -> bool {
        self.face.locate(self.setting, &here.x, &here.gradient);
        (0..here.x.len()).all(|j| self.eagerness(j, here) <= 0.0 || set.binary_search(&j).is_ok())
    }

    /// Whether variable `j` is off its bounds, and off a kink, at the value `x`.
    pub fn is_inside(&self, j: usize, x: f64) -> bool {
        let Constraints { covered, low, high, .. } = self.constraints;
        let low = if low > 0.0 { low.max(SPECK) } else { low };
        j >= covered || (low < x && x < high && !(x == 0.0 && self.constraints.has_kink()))
    }

    pub fn scale(&self, j: usize) -> f64 {
        self.scales.map_or(1.0, |scales| scales[j].max(f64::MIN_POSITIVE))
    }

    /// The slope in the variable's own units, and negative where it presses against a bound.
    fn eagerness(&self, j: usize, here: &Point) -> f64 {
        let slope = self.face.slope[j];
        (slope / self.scale(j)).abs().copysign(self.face.room(j, here.x[j], -slope) - SPECK)
    }
}
