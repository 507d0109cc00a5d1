//! The library's tasks, each giving its result as JSON and as it is shown.

use std::ffi::OsString;
use std::fmt::Display;
use std::ops::ControlFlow;
use std::sync::Arc;

use clap::ValueEnum;
use mirrorcheck::audit::{Case, Value, case_line};
use mirrorcheck::cli;
use mirrorcheck::geometry::Setting;
use mirrorcheck::problem::{self, Model, Objective};
use mirrorcheck::task;
use mirrorcheck::task::audit::Kernel;
use mirrorcheck::task::cases::CaseList;
use mirrorcheck::task::run::{ModelKind, RunData, RunRequest, RunResult, Start};
use numpy::PyArray1;
use pyo3::prelude::*;
use serde::Serialize;

use crate::arrays::{Data, Vector};
use crate::flags::{Flags, parse};
use crate::refused;
use crate::worker::{Caller, Cancelled, Failure, supervise};

/// A result as JSON, as text, and as a notebook shows it.
#[derive(IntoPyObject)]
pub struct Shown(String, String, Option<String>);

impl Shown {
    fn new(result: &(impl Serialize + Display), rich: Option<String>) -> Result<Self, Failure> {
        Ok(Self(serde_json::to_string(result)?, result.to_string(), rich))
    }
}

/// The `mirrorcheck` command.
#[pyfunction]
pub fn main(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| cli::main(arguments))
}

#[pyfunction]
pub fn check(py: Python, targets: Vec<String>, flags: Flags) -> PyResult<Vec<Shown>> {
    let (args, common) = parse::<cli::CheckFlags>(&flags, &targets)?;
    let mut request = args.request(&common);
    supervise(py, common.threads, move |caller| {
        request.search.cancel = caller.cancelled.clone();
        task::check::check(&request, |_, _| {})?
            .all
            .iter()
            .map(|result| Shown::new(result, result.mathematics()))
            .collect()
    })
}

/// Each evaluation, with its value as fractions if it is rational.
#[pyfunction]
pub fn evaluate(
    py: Python,
    expression: String,
    cases: Option<String>,
    flags: Flags,
) -> PyResult<Vec<(Shown, String)>> {
    let (args, common) = parse::<cli::EvalFlags>(&flags, &[expression])?;
    let mut request = args.request(&common);
    request.cases.list = cases.map(CaseList::Text).or(request.cases.list);
    supervise(py, common.threads, move |caller| {
        let mut results = Vec::new();
        task::eval::eval::<Failure>(&request, |evaluation| {
            results.push((Shown::new(&evaluation, None)?, serde_json::to_string(&evaluation.fractions)?));
            Ok(caller.checkpoint()?)
        })?;
        Ok(results)
    })
}

/// A command's words, or a function from a case's JSON to an array or `None`.
#[derive(FromPyObject)]
pub enum Tested {
    Command(Vec<OsString>),
    Callable(Py<PyAny>),
}

#[derive(FromPyObject)]
enum Answer {
    Vector(Vec<f64>),
    Scalar(f64),
}

#[pyfunction]
pub fn audit(
    py: Python,
    expression: String,
    kernel: Tested,
    cases: Option<String>,
    flags: Flags,
) -> PyResult<Shown> {
    let (args, common) = parse::<cli::AuditFlags>(&flags, &[expression])?;
    let (mut request, timeout) = (args.request(&common), args.timeout());
    request.cases.list = cases.map(CaseList::Text).or(request.cases.list);
    supervise(py, common.threads, move |caller| {
        let watch = |_| Ok::<_, Failure>(caller.checkpoint()?);
        let audited = match kernel {
            Tested::Command(words) => {
                task::audit::audit(&request, Kernel::Command { words: &words, timeout }, watch)
            }
            Tested::Callable(function) => {
                let function = Arc::new(function);
                let mut call = |case: &Case| {
                    let (function, case) = (function.clone(), case_line(case));
                    let answer: Option<Answer> =
                        caller.ask(move |py| function.call1(py, (case,))?.extract(py))?;
                    Ok(answer.map(|answer| match answer {
                        Answer::Vector(entries) => Value::Vector(entries),
                        Answer::Scalar(value) => Value::Scalar(value),
                    }))
                };
                task::audit::audit(&request, Kernel::Callable(&mut call), watch)
            }
        }?;
        Shown::new(&audited, Some(audited.page().to_string()))
    })
}

#[pyfunction]
pub fn run(py: Python, model: &str, data: Data, start: Option<Vec<f64>>, flags: Flags) -> PyResult<Shown> {
    let kind = ModelKind::from_str(model, false).map_err(|_| {
        let models: Vec<String> = ModelKind::value_variants().iter().map(ToString::to_string).collect();
        refused(format!("unknown model `{model}`; expected one of {}", models.join(", ")))
    })?;
    let (data, (request, threads)) = (RunData::try_from(data)?, run_request(&flags, start)?);
    supervise(py, threads, move |caller| shown(&task::run::run(kind, data, &request, &mut |_| flow(caller))?))
}

#[pyfunction]
pub fn minimize(
    py: Python,
    function: Py<PyAny>,
    start: Vec<f64>,
    known: Known,
    flags: Flags,
) -> PyResult<Shown> {
    let dim = start.len();
    let (request, threads) = run_request(&flags, Some(start))?;
    supervise(py, threads, move |caller| {
        let model = Callable { caller, function: function.into(), dim, known };
        shown(&task::run::minimize(&model, &request, &mut |_| flow(caller))?)
    })
}

fn run_request(flags: &Flags, start: Option<Vec<f64>>) -> PyResult<(RunRequest, Option<u16>)> {
    let (request, common) = parse::<RunRequest>(flags, &[])?;
    let request = cli::run_request(&request, &common);
    Ok((
        RunRequest { start: start.map(Start::Values).or(request.start), trace: true, ..request },
        common.threads,
    ))
}

fn flow(caller: &Caller) -> ControlFlow<()> {
    caller.checkpoint().map_or(ControlFlow::Break(()), ControlFlow::Continue)
}

fn shown(result: &RunResult) -> Result<Shown, Failure> {
    let page = match result {
        RunResult::Solved(solved) => Some(solved.page().to_string()),
        RunResult::Private(_) => None,
    };
    Shown::new(result, page)
}

/// What the user declares of an objective: ℓ, convexity and a lower bound.
#[derive(FromPyObject)]
pub struct Known(f64, bool, Option<f64>);

/// A Python function from x to the value and the gradient.
struct Callable<'a> {
    caller: &'a Caller,
    function: Arc<Py<PyAny>>,
    dim: usize,
    known: Known,
}

impl Model for Callable<'_> {
    fn dim(&self) -> usize {
        self.dim
    }

    fn smoothness(&self, _setting: &Setting) -> Result<f64, problem::Error> {
        Ok(self.known.0)
    }

    fn is_convex(&self) -> bool {
        self.known.1
    }

    fn lower_bound(&self) -> Option<f64> {
        self.known.2
    }

    /// After an exception it is NaN, on which the run ends.
    fn evaluate(&self, x: &[f64], gradient: &mut [f64]) -> problem::Evaluation {
        let (function, x) = (self.function.clone(), x.to_vec());
        let answer = self.caller.ask(move |py| {
            let (value, slopes): (f64, Bound<PyAny>) =
                function.bind(py).call1((PyArray1::from_slice(py, &x),))?.extract()?;
            match Vector::new("the gradient", &slopes)?.view() {
                slopes if slopes.len() == x.len() => Ok((value, slopes.to_vec())),
                slopes => {
                    Err(refused(format!("the gradient has {} entries, but x has {}", slopes.len(), x.len())))
                }
            }
        });
        let (value, slopes) = answer.unwrap_or_else(|Cancelled| (f64::NAN, vec![f64::NAN; self.dim]));
        gradient.copy_from_slice(&slopes);
        problem::Evaluation { value, magnitude: value.abs() }
    }
}

impl Objective for Callable<'_> {
    fn value(&self, x: &[f64]) -> f64 {
        self.evaluate(x, &mut vec![0.0; self.dim]).value
    }

    fn gradient(&self, x: &[f64], gradient: &mut [f64]) {
        self.evaluate(x, gradient);
    }
}
