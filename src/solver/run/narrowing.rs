//! Solving a large sparse problem among the few variables that are not zero, and those about to join them.

use std::ops::ControlFlow;

use super::Run;
use crate::solver::point::Point;
use crate::solver::second_order::{COSTLY, WorkingSet};
use crate::solver::{Options, Progress, SolverError, Stop};

/// A working set is worth a copy of its data if it has at most this share of the variables.
const SHARE: f64 = 0.25;

/// The most mirror steps within a working set.
const NARROW_STEPS: u64 = 100;

impl Run<'_> {
    /// Moves the iterate to the optimum of its working set, unless that is too large: `None`. The run is over if no other variable can go
    /// downhill from there; otherwise the next mirror step wakes them.
    pub(super) fn narrow(&mut self) -> Result<Option<ControlFlow<Stop>>, SolverError> {
        let (model, setting, dim) = (self.model, self.setting, self.model.dim());
        let most = (SHARE * dim as f64) as usize;
        let is_sparse = || self.point.x.iter().filter(|&&entry| entry != 0.0).count() <= most / 2;
        if !(self.may_narrow && model.cost() > COSTLY && is_sparse()) {
            return Ok(None);
        }
        let mut working_set = WorkingSet::new(model, setting);
        let set = working_set.around(&self.point).0;
        let outside =
            |point: &Point| (0..dim).filter(|j| set.binary_search(j).is_err()).any(|j| point.x[j] != 0.0);
        let Some(part) = (set.len() <= most && !outside(&self.point)).then(|| model.among(&set)).flatten()
        else {
            return Ok(None);
        };
        let part_setting = match setting.blocks(dim).next() {
            Some((weights, block)) if weights.end < dim => block.with_intercept(set.len() - 1)?,
            _ => setting.clone(),
        };
        let options = Options { tolerance: self.options.tolerance, ..Options::default() };
        let (steps, limit, mut x) = (self.descent.steps, self.limit(), self.point.x.clone());
        let mut watcher = |progress: Progress| -> ControlFlow<()> {
            (self.watcher)(Progress { steps, limit, x: &x, ..progress })
        };
        let start = set.iter().map(|&j| x[j]).collect();
        let mut run = Run::at(&*part, &part_setting, &options, &mut watcher, self.ell, start)?;
        (run.reference, run.may_narrow) = (self.reference, false);
        let stop = run.backtrack(NARROW_STEPS)?;
        self.second_order_steps += run.descent.steps + run.second_order_steps;
        let optimum = run.point.x;
        set.iter().zip(optimum).for_each(|(&j, entry)| x[j] = entry);
        self.point = Point::new(model, setting, &x);
        self.may_narrow = stop == Stop::Converged;
        let is_over =
            stop == Stop::Interrupted || (self.may_narrow && working_set.is_enough(&set, &self.point));
        Ok(Some(if is_over { ControlFlow::Break(stop) } else { ControlFlow::Continue(()) }))
    }
}
