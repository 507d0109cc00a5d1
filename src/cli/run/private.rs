//! `run logistic --private`. It prints only the flags, the shape of the file and what [`Training`] shows: even
//! the reader's notes and the spelling of the labels can come from a single record.

use std::io::{self, BufWriter, Write};

use mirrorcheck::data::{Coordinates, Target};
use mirrorcheck::geometry::Setting;
use mirrorcheck::privacy::{Options, Training};
use serde_json::json;

use super::args::Args;
use super::files::{self, Outputs};
use super::{progress, task, text};
use crate::cli::options::Common;
use crate::cli::{Result, Status};
use mirrorcheck::task::report::rounded;

pub fn execute(args: &Args, mut options: Options, common: &Common, out: &mut dyn Write) -> Result<Status> {
    if common.seed.is_some() {
        return Err(
            "--seed cannot be used with --private: whoever knew the seed could remove the noise".into()
        );
    }
    let outputs = Outputs::new(args)?;
    let setting = task::setting(common, None, None)?;
    let (data, _) = task::dataset(args, common, Target::Labels)?;
    let coordinates = Coordinates::new("feature", data.names, "weight");
    options.start =
        args.start.as_deref().map(|path| files::read(path, |file| coordinates.read(file))).transpose()?;

    let mut training = Training::new(&data.features, &data.targets, &setting, &options)?;
    progress::catch_interrupts()?;
    let mut watcher = progress::counting(training.plan().steps);
    while training.step()? && watcher().is_continue() {}
    drop(watcher);

    let saved = outputs
        .solution
        .map(|out| out.write(|file| coordinates.write(training.x(), file).map_err(io::Error::other)));
    let release = Release { args, options, setting, records: data.features.rows(), coordinates, training };
    let mut out = BufWriter::new(out);
    if common.json { release.write_json(&mut out) } else { release.write_text(&mut out) }?;
    out.flush()?;
    saved.transpose()?;
    Ok(if release.is_finished() { Status::AsExpected } else { Status::Inconclusive })
}

struct Release<'a> {
    args: &'a Args,
    options: Options,
    setting: Setting,
    records: usize,
    coordinates: Coordinates,
    training: Training<'a>,
}

impl Release<'_> {
    fn is_finished(&self) -> bool {
        self.training.steps() == self.training.plan().steps
    }

    fn status(&self) -> &'static str {
        if self.is_finished() { "took the planned steps" } else { "stopped short: interrupted" }
    }

    fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let (plan, guarantee) = (self.training.plan(), &self.options.guarantee);
        let names: Vec<&str> =
            (0..self.coordinates.count()).flat_map(|index| self.coordinates.name(index)).collect();
        let line = json!({
            "model": self.args.model.to_string(),
            "setting": self.setting.to_string(),
            "epsilon": guarantee.epsilon().nearest(),
            "delta": guarantee.delta().nearest(),
            "clip": self.options.clip,
            "sigma": plan.sigma,
            "records": self.records,
            "steps": self.training.steps(),
            "status": self.status(),
            "step": plan.schedule.to_string(),
            "names": names,
            "x": self.training.x(),
        });
        writeln!(out, "{line}")
    }

    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let (plan, guarantee, x) = (self.training.plan(), &self.options.guarantee, self.training.x());
        let (model, path) = (self.args.model, self.args.data.display());
        writeln!(out, "model      {model} on {path}: {} rows, {} features", self.records, x.len())?;
        writeln!(out, "setting    {}", self.setting)?;
        writeln!(
            out,
            "private    epsilon {}, delta {}, for replacing one row",
            guarantee.epsilon(),
            guarantee.delta()
        )?;
        writeln!(out, "public     the number of rows, the columns and the two labels")?;
        writeln!(
            out,
            "noise      sigma {} on each mean of gradients clipped to {}",
            rounded(plan.sigma, 6),
            self.options.clip
        )?;
        writeln!(out, "steps      {} (full gradients, {})", self.training.steps(), plan.schedule)?;
        writeln!(out, "status     {}", self.status())?;
        text::write_solution(&self.coordinates, x, task::largest_first(x), out)
    }
}
