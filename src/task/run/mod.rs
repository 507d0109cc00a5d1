//! `run`: read the data, solve a model, certify the run, and save the result.
//!
//! ```
//! use std::ops::ControlFlow;
//!
//! use mirrorcheck::data::{Matrix, Rows, Targets};
//! use mirrorcheck::task::run::{ModelKind, RunData, RunRequest, run};
//!
//! let features = Matrix::dense(2, vec![1.0, 2.0, 1.0, 0.6])?;
//! let data = RunData::Arrays { features, names: None, targets: Targets::None };
//! let request = RunRequest { rows: Some(Rows::Relatives), ..RunRequest::default() };
//! let result = run(ModelKind::Portfolio, data, &request, &mut |_| ControlFlow::Continue(()))?;
//! assert!((result.weights().x[1] - 0.75).abs() < 1e-6);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod error;
mod input;
mod model;
mod page;
mod private;
mod probe;
mod request;
mod result;
mod solve;
mod solved;
mod support;
mod watch;
mod weights;

use std::panic::resume_unwind;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

pub use error::RunError;
pub use input::RunData;
pub use private::Release;
pub use request::{Batch, ModelKind, RunRequest, Start};
pub use result::RunResult;
pub use solve::Ending;
pub use solved::{Certified, Solved};
pub use watch::{RunEvent, Watcher};
pub use weights::Weights;

use self::model::{Description, Problem};
use super::output::{Destination, OutputError, Outputs};
use crate::certify::{self, Certificate};
use crate::data::{Coordinates, Names};
use crate::problem::Model;
use crate::solver::{Solution, Stop};

/// Solves a built-in model on `data`, and writes the files that the request names.
pub fn run(
    kind: ModelKind,
    data: RunData,
    request: &RunRequest,
    watcher: Watcher,
) -> Result<RunResult, RunError> {
    request.validate(Some(kind))?;
    let files = Files::reserve(request, Some(&data))?;
    if let Some(options) = request.private_options() {
        let release = private::train(data, request, options, watcher)?;
        let saved = files.save_solution(&release.weights);
        return unless_unsaved(RunResult::Private(Box::new(release)), saved);
    }
    let (problem, description) = Problem::load(kind, data, request, watcher)?;
    let solution = solve::solve(&*problem.model, &problem.setting, problem.start.clone(), request, watcher)?;
    let values = problem.values(&solution.x);
    let mut solved = Solved::new(description, &problem.setting, request, &solution, values);
    // The solution is saved before the certificates, which may be slow.
    let saved = files.save_solution(&solved.weights);
    if request.certify.is_some() {
        solved.certified =
            certified(problem, solution, watcher).map_or(Certified::Interrupted, Certified::Checked);
    }
    files.finish(solved, saved)
}

/// Solves a model of your own as [`run`] does a built-in one. The flags that concern data do not apply, nor does
/// `certify`, for which [`certify::run`] needs an objective that also runs on intervals.
pub fn minimize(model: &dyn Model, request: &RunRequest, watcher: Watcher) -> Result<RunResult, RunError> {
    request.validate(None)?;
    let files = Files::reserve(request, None)?;
    let setting = request.setting(None, None)?;
    let coordinates = Coordinates::new("variable", Names::numbered(1..model.dim() + 1, Vec::new()), "value");
    let start = input::start(request, &coordinates)?;
    let mut solution = solve::solve(model, &setting, start.clone(), request, watcher)?;
    let (start, tolerance) = (start.as_ref().unwrap_or(&solution.x), request.tolerance.unwrap_or(0.0));
    if solution.stop == Stop::Converged && probe::finds_lower(model, &setting, &solution.x, start, tolerance)
    {
        solution.stop = Stop::Stalled;
    }
    let description = Description::new("custom", &[(model.dim(), "variable")], coordinates);
    let solved = Solved::new(description, &setting, request, &solution, solution.x.clone());
    let saved = files.save_solution(&solved.weights);
    files.finish(solved, saved)
}

/// The certificate, unless the watcher ends the run first. The work is then left to finish unseen.
fn certified(problem: Problem, solution: Solution, watcher: Watcher) -> Option<Certificate> {
    if solution.stop == Stop::Interrupted {
        return None;
    }
    let (alive, ended) = mpsc::channel::<()>();
    let worker = thread::spawn(move || {
        let _until_it_ends = alive;
        certify::run(&*problem.model, &problem.setting, &solution)
    });
    while ended.recv_timeout(Duration::from_millis(100)) == Err(RecvTimeoutError::Timeout) {
        watcher(RunEvent::Certifying).continue_value()?;
    }
    Some(worker.join().unwrap_or_else(|panic| resume_unwind(panic)))
}

/// The files of `--out` and `--report`.
struct Files {
    solution: Option<Destination>,
    report: Option<Destination>,
}

impl Files {
    fn reserve(request: &RunRequest, data: Option<&RunData>) -> Result<Self, OutputError> {
        let mut outputs = Outputs::default();
        if let Some(RunData::File(path)) = data {
            outputs.protect("the data", path);
        }
        let solution = request.out.as_deref().map(|path| outputs.reserve("--out", path)).transpose()?;
        // Only now, since `--out` may continue the start in place.
        if let Some(Start::File(path)) = &request.start {
            outputs.protect("--start", path);
        }
        let report = request.report.as_deref().map(|path| outputs.reserve("--report", path)).transpose()?;
        Ok(Self { solution, report })
    }

    fn save_solution(&self, weights: &Weights) -> Result<(), OutputError> {
        self.solution.as_ref().map_or(Ok(()), |out| out.write(|file| weights.write_csv(file)))
    }

    fn finish(self, solved: Solved, saved: Result<(), OutputError>) -> Result<RunResult, RunError> {
        let reported = self.report.map_or(Ok(()), |report| solved.page().save(&report));
        unless_unsaved(RunResult::Solved(Box::new(solved)), saved.and(reported))
    }
}

fn unless_unsaved(result: RunResult, saved: Result<(), OutputError>) -> Result<RunResult, RunError> {
    match saved {
        Ok(()) => Ok(result),
        Err(cause) => Err(RunError::Unsaved { result, cause }),
    }
}
