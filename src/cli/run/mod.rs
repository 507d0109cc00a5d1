//! `mirrorcheck run`: load a model, solve it, certify the run, and tell of the result.

mod args;
mod files;
mod json;
mod page;
mod private;
mod progress;
mod task;
mod text;

use std::io::{BufWriter, Write};

pub use args::Args;
use mirrorcheck::certify::{self, Certificate, Outcome};
use mirrorcheck::solver::{self, Options, Schedule, Solution, Stop};

use self::files::Outputs;
use self::task::Task;
use super::options::Common;
use super::{Result, Status};
use mirrorcheck::task::report::rounded;

pub fn execute(args: &Args, common: &Common, out: &mut dyn Write) -> Result<Status> {
    args.validate()?;
    if let Some(options) = args.private_options() {
        return private::execute(args, options, common, out);
    }
    let outputs = Outputs::new(args)?;
    let task = Task::load(args, common)?;
    let options = args.options(common, args.start.as_deref().map(|path| task.read_start(path)).transpose()?);

    progress::catch_interrupts()?;
    let solution = solver::solve_watched(
        &*task.model,
        &task.setting,
        &options,
        &mut progress::solving(args.steps.is_some()),
    )?;
    let values = task.values(&solution.x);
    // The solution is saved before the certificates, which may be slow; and printed even if it cannot be saved.
    let saved = outputs
        .solution
        .map(|out| out.write(|file| task.coordinates.write(&values, file).map_err(std::io::Error::other)));
    let certificate = match args.certify {
        Some(_) if solution.stop != Stop::Interrupted => {
            let (model, setting, solution) = (task.model.clone(), task.setting.clone(), solution.clone());
            progress::unless_interrupted("certifying", move || certify::run(&*model, &setting, &solution))
        }
        _ => None,
    };

    let run = Run { args, common, task, options, solution, values, certificate };
    let mut out = BufWriter::new(out);
    let print = if common.json { json::write } else { text::write };
    let printed = print(&run, &mut out).and_then(|()| out.flush());
    let reported = outputs.report.map(|report| -> Result<()> { Ok(page::of(&run)?.save(&report)?) });
    saved.transpose()?;
    reported.transpose()?;
    printed?;
    Ok(run.status())
}

/// A run that has ended.
struct Run<'a> {
    args: &'a Args,
    common: &'a Common,
    task: Task,
    options: Options,
    solution: Solution,
    /// The solution, by the task's coordinates.
    values: Vec<f64>,
    /// `None` if it was not asked for, or if Ctrl-C came first.
    certificate: Option<Certificate>,
}

impl Run<'_> {
    fn status(&self) -> Status {
        match self.certificate.as_ref().map(Certificate::outcome) {
            Some(Outcome::Failed) => Status::Failed,
            _ if self.solution.stop.is_short() => Status::Inconclusive,
            Some(Outcome::Held) => Status::AsExpected,
            None if self.args.certify.is_none() => Status::AsExpected,
            Some(Outcome::Undecided) | None => Status::Inconclusive,
        }
    }

    /// The flags of the setting. Those that were typed stay as typed: `0.01` is a long fraction as an `f64`.
    fn setting(&self) -> String {
        let (Common { geometry, domain, reg, .. }, setting) = (self.common, &self.task.setting);
        format!(
            "--geometry {} --domain {} --reg {}",
            geometry.clone().unwrap_or_else(|| setting.geometry().name()),
            domain.clone().unwrap_or_else(|| setting.domain().to_string()),
            reg.as_deref().unwrap_or("none")
        )
    }

    /// How the steps were taken.
    fn method(&self) -> String {
        let gradients =
            self.options.batch.map_or("full gradients".to_owned(), |size| format!("batches of {size}"));
        match (self.solution.schedule, self.solution.leaps) {
            (Some(Schedule::Constant(eta)), _) => format!("{gradients}, step size {}", rounded(eta, 4)),
            (Some(Schedule::InverseRoot(eta)), _) => {
                format!("{gradients}, step size {}/√(t+1)", rounded(eta, 4))
            }
            (None, 0) => format!("{gradients}, backtracking"),
            (None, leaps) => format!("{gradients}, backtracking, quasi-Newton leaps: {leaps}"),
        }
    }

    /// What the user should know about how the file was read.
    fn notes(&self) -> Vec<String> {
        let input = &self.task.input;
        let renamed = input.labels.iter().filter(|(label, sign)| label.parse() != Ok(*sign));
        let labels: Vec<String> =
            renamed.map(|(label, sign)| format!("`{label}` counts as {sign:+}")).collect();
        let labels = (!labels.is_empty()).then(|| format!("the label {}", labels.join(", and ")));
        let scaled = input
            .scaling
            .as_ref()
            .map(|_| "the weights refer to the scaled columns; --json gives the scaling");
        labels.into_iter().chain(scaled.map(str::to_owned)).chain(input.notes.iter().cloned()).collect()
    }

    /// Why there is no certificate.
    fn why_uncertified(&self) -> &'static str {
        if self.args.certify.is_some() {
            "the run was interrupted"
        } else {
            "--certify N checks N steps and the result"
        }
    }
}
