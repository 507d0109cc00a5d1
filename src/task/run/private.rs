//! A private run. It shows only the flags, the shape of the data and what [`Training`] does: even the reader's
//! notes and the spelling of the labels can come from a single record.

use std::fmt;

use serde::Serialize;

use super::{ModelKind, RunData, RunError, RunEvent, RunRequest, Watcher, Weights, input};
use crate::data::{Coordinates, PrivateDataset};
use crate::privacy::{PrivateOptions, Training};
use crate::task::report::rounded;
use crate::task::terminal::printable;

/// What a private run releases. It serialises to the object of `--json`, and displays as the command's text.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Release {
    /// The model's name.
    pub model: String,
    /// The setting, as flags take it.
    pub setting: String,
    /// ε.
    pub epsilon: f64,
    /// δ.
    pub delta: f64,
    /// The greatest length of one record's gradient.
    pub clip: f64,
    /// The standard deviation of the noise in each coordinate of each mean gradient.
    pub sigma: f64,
    /// The number of records.
    pub records: usize,
    /// The steps taken.
    pub steps: u64,
    /// Why the run ended, in words.
    pub status: &'static str,
    /// The step rule, as its flag takes it.
    pub step: String,
    /// The last iterate.
    #[serde(flatten)]
    pub weights: Weights,
    /// Whether all the planned steps were taken.
    #[serde(skip)]
    pub is_finished: bool,
    #[serde(skip)]
    data: String,
}

pub(super) fn train(
    data: RunData,
    request: &RunRequest,
    mut options: PrivateOptions,
    watcher: Watcher,
) -> Result<Release, RunError> {
    let (name, reader, setting) = (data.name(), request.reader(), request.setting(None, None)?);
    let PrivateDataset { mut data, possible_names } = data.read(
        watcher,
        |text| reader.private_dataset(text),
        |features, names, targets| reader.private_arrays(features, names, targets),
    )?;
    input::prepare(&mut data, request)?;
    if possible_names.is_some() {
        // Without even the intercept's 1, the row has no gradient.
        data.features.clear_first_row();
    }
    let coordinates = |names| Coordinates::new("feature", names, "weight");
    let names = coordinates(data.names);
    options.start = input::start(request, &names).or_else(|error| {
        let Some(mut names) = possible_names else { return Err(error) };
        if request.intercept {
            names.push("intercept");
        }
        input::start(request, &coordinates(names)).or(Err(error))
    })?;
    if let Some(start) = options.start.as_mut().filter(|_| request.intercept) {
        input::free_stored_intercept(&setting, start);
    }
    let setting = input::with_intercept(setting, request, data.features.columns())?;

    let mut training = Training::new(&data.features, &data.targets, &setting, &options)?;
    let (plan, mut flow) = (training.plan(), watcher(RunEvent::Ready));
    while flow.is_continue() && training.step()? {
        flow = watcher(RunEvent::Training { steps: training.steps(), limit: plan.steps });
    }
    let is_finished = training.steps() == plan.steps;
    Ok(Release {
        model: ModelKind::Logistic.to_string(),
        setting: request.flags_of(&setting),
        epsilon: options.guarantee.epsilon().nearest(),
        delta: options.guarantee.delta().nearest(),
        clip: options.clip,
        sigma: plan.sigma,
        records: data.features.rows(),
        steps: training.steps(),
        status: if is_finished { "took the planned steps" } else { "stopped short: interrupted" },
        step: plan.schedule.to_string(),
        weights: Weights { names, x: training.x().to_vec(), is_policy: false },
        is_finished,
        data: name,
    })
}

impl fmt::Display for Release {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { model, epsilon, delta, clip, records, steps, step, weights, .. } = self;
        writeln!(
            out,
            "model      {model} on {}: {records} rows, {} features",
            printable(&self.data),
            weights.x.len()
        )?;
        writeln!(out, "setting    {}", printable(&self.setting))?;
        let [epsilon, delta] = [epsilon, delta].map(|value| rounded(*value, 17));
        writeln!(out, "private    epsilon {epsilon}, delta {delta}, for replacing one row")?;
        writeln!(out, "public     the number of rows and of columns, and that every row is valid")?;
        writeln!(
            out,
            "noise      sigma {} on each mean of gradients clipped to {clip}",
            rounded(self.sigma, 6)
        )?;
        writeln!(out, "steps      {steps} (full gradients, {step})")?;
        writeln!(out, "status     {}", self.status)?;
        weights.fmt(out)
    }
}
