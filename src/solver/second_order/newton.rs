//! Proximal Newton steps on a working set.
//!
//! A step minimises r plus F's quadratic model over the domain, so on least squares it lands on the optimum. What the
//! model promises, the *decrement*, does not depend on how the columns are scaled or mixed. That makes it the one
//! estimate of Φ − Φ* that ill-conditioned data cannot fool.

use super::face::Constraints;
use super::quadratic::{Minimum, Subproblem};
use super::working_set::{CANDIDATES, WorkingSet};
use crate::geometry::{Domain, Setting};
use crate::number::vector;
use crate::problem::{Hessian, HessianForm, Model};
use crate::solver::point::Point;

/// The most variables in a working set, which takes a few square matrices of this order.
const MAX_VARIABLES: usize = 2048;

/// Where the whole working set costs too much, an examination looks at this many variables.
const SUSPECTS: usize = 96;

/// A pivot among the suspects that is this small means that the other steps cannot be trusted to have converged.
const SUSPICIOUS: f64 = 1e-6;

/// What an examination may cost: a few seconds in the units of [`Model::cost`], or so many evaluations.
const EXAMINATION: (f64, f64) = (1e10, 1000.0);

/// The most evaluations in one line search.
const TRIALS: usize = 16;

/// The most, relatively, by which a step too small to measure may seem to raise Φ.
const MAX_RISE: f64 = 1e-10;

/// A decrement counts only if its step has at most this [`Model::curvature_drift`].
const MAX_DRIFT: f64 = 0.25;

/// What a Newton step has left to gain.
#[derive(Clone, Copy, Debug)]
pub(in crate::solver) struct Decrement {
    pub gain: f64,
    /// Whether more may be hidden in directions that `f64` cannot resolve.
    pub is_in_doubt: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct NewtonStep {
    /// Whether Φ fell by more than rounding.
    pub has_moved: bool,
    /// `None` if the working set or the factorisation leaves part of the gain out.
    pub decrement: Option<Decrement>,
    least_pivot: f64,
}

pub(super) struct Newton<'a> {
    model: &'a dyn Model,
    setting: &'a Setting,
    constraints: Constraints<'a>,
    sets: WorkingSet<'a>,
    /// A Cholesky factor is cheap, and serves until it has gained all that it can see.
    form: HessianForm,
    last_gain: f64,
    /// A constant Hessian, with its working set and its form.
    kept: Option<(Vec<usize>, HessianForm, Hessian)>,
    /// On wide data a mirror step wakes far more variables than the optimum has. The Newton steps then go on from
    /// their own last point, and the iterate joins them once that is the better one.
    sparse: Option<Point>,
}

impl<'a> Newton<'a> {
    /// `None` if the model has no Hessian.
    pub fn new(model: &'a dyn Model, setting: &'a Setting) -> Option<Self> {
        model.hessian_cost(1, HessianForm::Matrix)?;
        Some(Self {
            model,
            setting,
            constraints: Constraints::new(setting, model.dim()),
            sets: WorkingSet::new(model, setting),
            form: HessianForm::Matrix,
            last_gain: f64::INFINITY,
            kept: None,
            sparse: None,
        })
    }

    /// Takes a step, unless it costs more than `budget`.
    pub fn step(&mut self, here: &mut Point, budget: f64) -> Option<NewtonStep> {
        // With no tangent's bound, no run can end without the root of a constant Hessian that needs one, so it need not wait.
        let is_last = self.form == HessianForm::Root && self.kept.is_some() && !self.constraints.confines();
        let budget = if is_last { budget.max(EXAMINATION.0) } else { budget };
        let inside = (0..here.x.len()).filter(|&j| self.sets.is_inside(j, here.x[j])).count();
        if inside <= self.model.records().max(CANDIDATES) || !self.is_sparsifying() {
            let step = self.step_from(here, budget)?;
            self.sparse = self.is_sparsifying().then(|| here.clone());
            return Some(step);
        }
        let mut sparse = self.sparse.take().unwrap_or_else(|| self.sparsest(here));
        let step = sparse.is_finite().then(|| self.step_from(&mut sparse, budget)).flatten();
        let is_better = step.is_some() && sparse.objective <= here.objective + here.noise();
        if is_better {
            here.clone_from(&sparse);
        }
        self.sparse = Some(sparse);
        step.map(|step| NewtonStep { decrement: step.decrement.filter(|_| is_better), ..step })
    }

    /// Takes steps that cost up to `budget`, or else almost anything, until one has a decrement.
    pub fn examine(&mut self, here: &mut Point, budget: Option<f64>) -> Option<Decrement> {
        let budget = budget.unwrap_or(EXAMINATION.0.max(EXAMINATION.1 * self.model.cost()));
        let decrement = (0..8).map_while(|_| self.step(here, budget)).find_map(|step| step.decrement)?;
        if decrement.gain > 1e-9 * here.objective.abs() {
            self.round_well(here);
        }
        Some(decrement)
    }

    /// Lets the variables with the finest last digits make up for the rounding of the others (Babai 1986).
    fn round_well(&mut self, here: &mut Point) {
        let (mut finest, form) = (self.sets.around(here).0, self.form);
        let grain = |j: usize| self.sets.scale(j) * here.x[j].abs();
        finest.sort_by(|&a, &b| grain(a).total_cmp(&grain(b)));
        finest.truncate(2 * SUSPECTS);
        while finest.len() > 1 {
            finest.truncate(finest.len() / 2);
            let mut set = finest.clone();
            set.sort_unstable();
            self.step_among(here, &set, false);
        }
        self.form = form;
    }

    /// The decrement among a few variables. Years, dates and their powers are large columns, and near dependence shows
    /// in large weights.
    pub fn examine_suspects(&mut self, here: &mut Point) -> Option<Decrement> {
        let mut suspects = self.sets.around(here).0;
        let size = |j: usize| self.sets.scale(j) * (1.0 + here.x[j].abs());
        suspects.sort_by(|&a, &b| size(b).total_cmp(&size(a)));
        suspects.truncate(SUSPECTS);
        suspects.sort_unstable();
        self.form = HessianForm::Matrix;
        let step = (0..2)
            .filter_map(|_| self.step_among(here, &suspects, true))
            .find(|step| step.decrement.is_some())?;
        Some(Decrement { is_in_doubt: step.least_pivot < SUSPICIOUS, ..step.decrement? })
    }

    /// Whether an optimum has at most about as many variables off their bounds as there are records.
    fn is_sparsifying(&self) -> bool {
        self.constraints.has_kink()
            || matches!(self.constraints.domain, Domain::Orthant | Domain::Simplices(_))
    }

    /// The origin, or on a simplex the vertex that is most downhill from `here`.
    fn sparsest(&self, here: &Point) -> Point {
        let mut x = vec![0.0; here.x.len()];
        if let Domain::Simplices(_) = self.constraints.domain {
            let vertex =
                (0..self.constraints.covered).min_by(|&a, &b| here.gradient[a].total_cmp(&here.gradient[b]));
            x[vertex.unwrap_or_default()] = 1.0;
        }
        self.point_near(x)
    }

    fn point_near(&self, x: Vec<f64>) -> Point {
        let mut x = self.setting.domain().settle(&x);
        self.setting.floor(&mut x);
        Point::new(self.model, self.setting, &x)
    }

    fn step_from(&mut self, here: &mut Point, budget: f64) -> Option<NewtonStep> {
        let (set, is_whole) = self.sets.around(here);
        let is_kept = self.kept.as_ref().is_some_and(|kept| (&kept.0, kept.1) == (&set, self.form));
        let hessian = if is_kept { 0.0 } else { self.model.hessian_cost(set.len(), self.form)? };
        // Cholesky runs at the speed of a matrix product, and reflections at a sixth of it.
        let is_plain = *self.constraints.domain == Domain::Free && !self.constraints.has_kink();
        let speed = if is_plain && self.form == HessianForm::Matrix { 40.0 } else { 6.0 };
        let is_affordable =
            set.len() <= MAX_VARIABLES && hessian + (set.len() as f64).powi(3) / speed <= budget;
        is_affordable.then(|| self.step_among(here, &set, is_whole))?
    }

    fn step_among(&mut self, here: &mut Point, set: &[usize], is_whole: bool) -> Option<NewtonStep> {
        let form = self.form;
        let kept = self.kept.take().filter(|kept| (&kept.0[..], kept.1) == (set, form));
        let hessian = kept.map(|kept| kept.2).or_else(|| self.model.hessian(&here.x, set, form))?;
        // The error of a sum over the records grows like the root of their number.
        let rounding = f64::EPSILON * (32.0 + (self.model.records() as f64).sqrt());
        let constraints = self.constraints;
        let minimum =
            Subproblem { constraints, here, working_set: set, hessian: &hessian, form, rounding }.solve();
        let is_constant = hessian.is_constant;
        self.kept = is_constant.then(|| (set.to_vec(), form, hessian));
        let Some(minimum) = minimum else {
            self.form = HessianForm::Root;
            return Some(NewtonStep { has_moved: false, decrement: None, least_pivot: 0.0 });
        };
        let (before, target) = (here.objective, here.objective - here.noise());
        // One large record far out on the tail of its loss can supply all the curvature, and so hide what the others gain.
        let is_small = minimum.gain <= 1e-6 * before.abs();
        let step = is_small.then(|| vector::difference(&minimum.x, &here.x));
        let tail = step.filter(|step| self.model.curvature_drift(step) > MAX_DRIFT);
        self.search(here, &minimum);
        tail.iter().for_each(|step| self.leave_tail(here, step));
        let Minimum { gain, is_sharp, is_rank_in_doubt, least_pivot, .. } = minimum;
        let (has_moved, size) = (here.objective < target, here.objective.abs());
        let is_spent =
            !has_moved || gain <= 1e-9 * size || (gain <= 1e-3 * size && gain > self.last_gain / 2.0);
        if !is_sharp && is_whole && (is_spent || (is_constant && set.len() <= self.model.records())) {
            self.form = HessianForm::Root;
        }
        self.last_gain = gain;
        let gain = gain + (here.objective - before).max(0.0);
        let decrement = (is_sharp && is_whole && tail.is_none())
            .then_some(Decrement { gain, is_in_doubt: is_rank_in_doubt });
        Some(NewtonStep { has_moved, decrement, least_pivot })
    }

    /// Goes on along a step that changed Φ by next to nothing, as far as that does no harm.
    fn leave_tail(&self, here: &mut Point, step: &[f64]) {
        let mut trials =
            [64.0, 8.0].into_iter().map(|length| self.point_near(vector::add_scaled(&here.x, &length, step)));
        if let Some(trial) = trials.find(|trial| trial.is_finite() && trial.objective <= here.objective) {
            *here = trial;
        }
    }

    /// Moves `here` towards the minimum of the model, or past it, if that lowers Φ.
    fn search(&self, here: &mut Point, minimum: &Minimum) {
        let (from, objective, gain) = (here.x.clone(), here.objective, minimum.gain);
        let at = |length: f64| {
            self.point_near(
                minimum.x.iter().zip(&from).map(|(to, from)| to + (length - 1.0) * (to - from)).collect(),
            )
        };
        // Near the optimum the values differ by rounding alone, and the model must speak for them.
        let is_rounding = gain <= 16.0 * here.noise();
        let mut length = 1.0;
        for _ in 0..TRIALS {
            let trial = at(length);
            let least_fall = if is_rounding {
                -here.noise().min(MAX_RISE * objective.abs())
            } else {
                1e-4 * length * gain
            };
            if trial.is_finite() && objective - trial.objective >= least_fall {
                *here = trial;
                break;
            }
            if is_rounding {
                return;
            }
            length *= if length > 0.1 { 0.4 } else { 0.05 };
        }
        // On the exponential tail of a loss a Newton step gains only a factor of e, a quarter more than it promises.
        let is_on_tail = length == 1.0 && !is_rounding && objective - here.objective > 1.1 * gain;
        for length in [2.0, 4.0, 8.0].into_iter().take_while(|_| is_on_tail) {
            let trial = at(length);
            if !(trial.is_finite() && trial.objective < here.objective - here.noise()) {
                break;
            }
            *here = trial;
        }
    }
}
