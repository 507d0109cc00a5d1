//! Times the library for `compare.py`: one JSON request as the argument, and one JSON list of timings out.

mod solvers;

use std::fs::{self, File};
use std::hint::black_box;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use mirrorcheck::claim::{Case, Judge, Outcome};
use mirrorcheck::data::{Reader, Target};
use mirrorcheck::geometry::{Level, Setting};
use mirrorcheck::ledger;
use optimization_engine::constraints::{Constraint, Simplex};
use serde::{Deserialize, Serialize};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// `file` holds rows of `dim` native doubles, except where it is a data file to read.
#[derive(Deserialize)]
struct Request {
    work: String,
    file: PathBuf,
    #[serde(default)]
    dim: usize,
    #[serde(default)]
    geometry: String,
    /// The name of a [`Level`], if not the fastest.
    level: Option<String>,
}

#[derive(Serialize)]
struct Timing {
    name: String,
    seconds: f64,
    answer: f64,
}

fn main() -> Result<()> {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let text = std::env::args().nth(1).ok_or("expected a request")?;
    let request: Request = serde_json::from_str(&text)?;
    if let Some(name) = &request.level {
        let level = Level::available().into_iter().find(|level| level.to_string() == *name);
        level.filter(|level| level.make_default()).ok_or("this processor lacks the level")?;
    }
    let timings = match request.work.as_str() {
        "projection" => projection(&request)?,
        "certify" => vec![certify(&request)?],
        "read" => vec![read(&request)?],
        "solve" => vec![solvers::solve(&text)?],
        _ => vec![kernel(&request)?],
    };
    println!("{}", serde_json::to_string(&timings)?);
    Ok(())
}

/// The least time a call, over batches of at least 5 ms that last 0.1 s in all, as `timing.py` takes it.
fn time(name: &str, calls_in_one: usize, mut work: impl FnMut() -> Result<f64>) -> Result<Timing> {
    let answer = work()?;
    let (mut calls, mut batches, mut best, begun) = (1, 0, f64::INFINITY, Instant::now());
    while batches < 3 || begun.elapsed() < Duration::from_millis(100) {
        let start = Instant::now();
        for _ in 0..calls {
            black_box(work()?);
        }
        let seconds = start.elapsed().as_secs_f64();
        if seconds < 5e-3 {
            calls *= 2;
        } else {
            (batches, best) = (batches + 1, best.min(seconds / f64::from(calls)));
        }
    }
    Ok(Timing { name: name.to_string(), seconds: best / calls_in_one as f64, answer })
}

fn numbers(request: &Request) -> Result<Vec<f64>> {
    Ok(fs::read(&request.file)?.as_chunks().0.iter().map(|&bytes| f64::from_ne_bytes(bytes)).collect())
}

/// The rows are x, y and g; η = ρ = 1. A vector answers with its first entry.
fn kernel(request: &Request) -> Result<Timing> {
    let rows: Vec<Vec<f64>> = numbers(request)?.chunks(request.dim).map(<[f64]>::to_vec).collect();
    let [x, y, g] = [0, 1, 2].map(|row| &rows[row][..]);
    let mut kernels = Setting::parse(&request.geometry, None, None)?.kernels();
    let (mut point, back): (Vec<f64>, Vec<f64>) = (x.to_vec(), g.iter().map(|g| -g).collect());
    match request.work.as_str() {
        "D" => time("library", 1, || Ok(kernels.divergence(black_box(x).into(), y.into())?)),
        "bfbe" => time("library", 1, || Ok(kernels.envelope(black_box(x).into(), g.into(), 1.0)?)),
        "bgm" => time("library", 1, || Ok(kernels.gradient_mapping(black_box(x).into(), g.into(), 1.0)?)),
        // The step is in place, so every second one goes back.
        "step" => time("library", 2, || {
            kernels.step((&mut point).into(), g.into(), 1.0)?;
            let answer = point[0];
            kernels.step((&mut point).into(), (&back).into(), 1.0)?;
            Ok(answer)
        }),
        other => Err(format!("unknown work `{other}`").into()),
    }
}

/// Projects each row v; ours is the step from the centre along −v. Several rows keep a small case from being
/// learnt by the branch predictor. The answer is the largest entry of the last projection.
fn projection(request: &Request) -> Result<Vec<Timing>> {
    let (points, dim) = (numbers(request)?, request.dim);
    let (gradients, mut point): (Vec<f64>, _) = (points.iter().map(|v| -v).collect(), vec![0.0; dim]);
    let last = &points[points.len() - dim..];
    let top = (0..dim).max_by(|&i, &j| last[i].total_cmp(&last[j])).unwrap_or(0);
    let peer = time("optimization_engine", points.len() / dim, || {
        for v in points.chunks(dim) {
            point.copy_from_slice(v);
            Simplex::new(1.0).project(&mut point).map_err(|error| format!("{error:?}"))?;
        }
        Ok(point[top])
    })?;
    let mut kernels = Setting::parse("euclidean", Some("simplex"), None)?.kernels();
    let own = time("library", points.len() / dim, || {
        for g in gradients.chunks(dim) {
            point.fill((dim as f64).recip());
            kernels.step((&mut point).into(), g.into(), 1.0)?;
        }
        Ok(point[top])
    })?;
    Ok(vec![own, peer])
}

/// Lemma 1a from doubles to a verdict, for each pair of rows x and ∇F(x). The answer is the number that held.
fn certify(request: &Request) -> Result<Timing> {
    let (claim, setting) = (ledger::claim("lemma-1a")?, Setting::parse("entropy", None, None)?);
    let (mut judge, mut case, numbers) = (Judge::new(&claim, &setting), Case::default(), numbers(request)?);
    case.set_f64("rho", 1.0)?;
    time("library", numbers.len() / request.dim / 2, || {
        let mut held = 0;
        for (x, gradient) in numbers.chunks(2 * request.dim).map(|pair| pair.split_at(request.dim)) {
            case.set_f64s("x", x)?;
            case.set_f64s("b", gradient)?;
            held += u32::from(judge.judge(&case)? == Outcome::Held);
        }
        Ok(held.into())
    })
}

/// The answer is the sum of the features.
fn read(request: &Request) -> Result<Timing> {
    let read = || Reader::default().dataset(File::open(&request.file)?, Target::Numbers);
    let answer = read()?.data.features.values().iter().sum();
    Ok(Timing { answer, ..time("library", 1, || Ok(read()?.data.targets[0]))? })
}
