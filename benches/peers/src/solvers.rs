//! Times whole runs for `solvers.py`, from data in memory to the result, with the model's set-up included.

use std::fs::File;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use mirrorcheck::data::{Reader, Target};
use mirrorcheck::geometry::Setting;
use mirrorcheck::problem::{Linear, Mdp, Model};
use mirrorcheck::solver::{self, Options, Stop};
use serde::Deserialize;

use super::{Result, Timing, time};

/// The flags of `run`.
#[derive(Deserialize)]
struct Run {
    model: String,
    file: PathBuf,
    reg: Option<String>,
    gamma: Option<String>,
    batch: Option<NonZeroUsize>,
    step: Option<String>,
    steps: Option<u64>,
    tolerance: Option<f64>,
    #[serde(default)]
    seed: u64,
}

/// The answer is the objective.
pub fn solve(request: &str) -> Result<Timing> {
    let (run, default): (Run, _) = (serde_json::from_str(request)?, Options::default());
    let options = Options {
        steps: run.steps,
        batch: run.batch,
        rule: run.step.map(|rule| rule.parse()).transpose()?,
        tolerance: run.tolerance.unwrap_or(default.tolerance),
        seed: run.seed,
        ..default
    };
    let objective = |model: &dyn Model, geometry, domain: Option<&str>| {
        let solution =
            solver::solve(model, &Setting::parse(geometry, domain, run.reg.as_deref())?, &options)?;
        match solution.stop {
            Stop::Converged | Stop::Finished => Ok(solution.objective),
            stop => Err(stop.to_string().into()),
        }
    };
    let (reader, file) = (Reader::default(), File::open(&run.file)?);
    if let Some(gamma) = &run.gamma {
        let table = reader.transitions(file)?.data;
        return time("library", 1, || {
            let mdp = Mdp::new(&table, gamma.parse()?)?;
            objective(&mdp, "entropy", Some(&mdp.domain().to_string()))
        });
    }
    let data =
        reader.dataset(file, if run.model == "portfolio" { Target::None } else { Target::Numbers })?.data;
    time("library", 1, || {
        let (features, targets) = (data.features.clone(), data.targets.clone());
        match run.model.as_str() {
            "portfolio" => objective(&Linear::portfolio(features)?, "entropy", None),
            "least-squares" => objective(&Linear::least_squares(features, targets)?, "euclidean", None),
            "logistic" => objective(&Linear::logistic(features, targets)?, "euclidean", None),
            other => Err(format!("unknown model `{other}`").into()),
        }
    })
}
