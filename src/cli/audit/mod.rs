//! `mirrorcheck audit`.

mod command;
mod page;
mod process;

use std::ffi::OsString;
use std::io::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use mirrorcheck::audit::{Audit, Case, Dtype, Family, Report, Subject, Verdict};
use mirrorcheck::geometry::{Reading, Setting};
use mirrorcheck::task::output::Outputs;
use serde_json::Value as Json;

use super::cases::Cases;
use super::options::Common;
use super::{Result, Status};
use command::Command;
use process::Process;

/// The largest dimension in which cases are drawn.
const MAX_DIM: usize = 1_000_000;

#[derive(clap::Args)]
#[command(after_help = "\
COMMAND reads one JSON case a line, such as {\"x\": [0.5, 0.5], \"y\": [0.25, 0.75]}, and prints one JSON
answer a line: a number, a list of numbers, or null to decline. It is started once for each batch.

Examples:
  mirrorcheck audit 'D(x,y)' --geometry entropy -- python3 examples/python/kl_scipy.py
  mirrorcheck audit 'step(x,g,eta)' --geometry entropy --dtype f32 --assume 'abs(eta*g) <= 10' -- ./step

Exit status: 0 passed; 1 failed; 2 bad usage, or COMMAND broke down; 3 no case was graded.")]
pub struct Args {
    /// What the kernel computes, in the claim language; the gradient of `bfbe` and `bgm` is `b`
    #[arg(allow_hyphen_values = true)]
    expr: String,
    /// The largest error that passes [default: the budget of mirrorcheck's own kernel]
    #[arg(long, value_name = "N", value_parser = not_negative, allow_negative_numbers = true)]
    max_ulp: Option<f64>,
    /// The format of the kernel's inputs, its answers and their ULP
    #[arg(long, default_value = "f64")]
    dtype: Dtype,
    /// Only cases that meet this condition
    #[arg(long, value_name = "COND", allow_hyphen_values = true)]
    assume: Vec<String>,
    #[command(flatten)]
    cases: Cases,
    /// The number of cases to generate [default: 1200; fewer in high dimensions]
    #[arg(long, value_name = "N", conflicts_with = "file")]
    count: Option<NonZeroUsize>,
    /// Generate only these families of inputs
    #[arg(long, value_name = "NAME", value_delimiter = ',', conflicts_with = "file")]
    family: Vec<Family>,
    /// Give up on a command that neither reads nor answers for this long
    #[arg(long, value_name = "SECONDS", default_value_t = 20.0, value_parser = not_negative)]
    timeout: f64,
    /// Also write the result as a page
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// The kernel, with its arguments
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

fn not_negative(text: &str) -> std::result::Result<f64, &'static str> {
    text.parse().ok().filter(|value| *value >= 0.0).ok_or("expected a number of at least 0")
}

pub fn execute(args: &Args, common: &Common, out: &mut dyn Write) -> Result<Status> {
    let setting = common.selection().natural(Reading::Nearest)?;
    let destination =
        args.report.as_deref().map(|path| Outputs::default().reserve("--report", path)).transpose()?;
    let (audit, subject) = plan(args, common, &setting)?;
    Process::end_on_signals()?;
    let patience = Duration::try_from_secs_f64(args.timeout).unwrap_or(Duration::MAX);
    let command = Command { words: &args.command, patience };
    let progress = ProgressBar::new_spinner()
        .with_style(ProgressStyle::with_template("{spinner} {pos} cases answered")?)
        .with_finish(ProgressFinish::AndClear);
    progress.enable_steady_tick(Duration::from_millis(100));
    let report = audit.run_batches(subject, args.dtype, move |cases| {
        command.answer(cases).inspect(|answers| progress.inc(answers.len() as u64))
    })?;

    let replay = replay(args, &setting, &report);
    if common.json {
        let mut json = Json::from(&report);
        json["setting"] = setting.to_string().into();
        writeln!(out, "{json}")?;
    } else {
        writeln!(out, "{} with {setting}\n\n{report}", args.expr)?;
        if let Some(replay) = &replay {
            writeln!(out, "\nThe exact value of the worst case:\n  {replay}")?;
        }
    }
    if let Some(destination) = destination {
        page::page(args, &setting, &report, replay).save(&destination)?;
    }
    Ok(match report.verdict() {
        Verdict::Passed => Status::AsExpected,
        Verdict::Failed => Status::Failed,
        Verdict::Inconclusive => Status::Inconclusive,
    })
}

fn plan(args: &Args, common: &Common, setting: &Setting) -> Result<(Audit, Subject)> {
    let shared = args.cases.shared()?;
    let subject = Subject::parse(&args.expr)?.fixing(&shared);
    let subject = args.assume.iter().try_fold(subject, |subject, condition| subject.assuming(condition))?;
    let mut audit = Audit::new(setting).seed(common.seed.unwrap_or(0)).families(args.family.iter().copied());
    if let Some(ulps) = args.max_ulp {
        audit = audit.max_ulp(ulps);
    }
    if let Some(lines) = args.cases.lines()? {
        let read = |exact: &_| {
            let case = Case::rounded(exact, args.dtype);
            subject.check(setting, &case).map_err(|error| format!("as {}, {error}", args.dtype))?;
            Ok(case)
        };
        let cases: Result<Vec<Case>> = lines.iter().map(|line| line.with_case(&shared, read)).collect();
        return Ok((audit.given(cases?), subject));
    }
    if let Some(dim) = common.dim.map(NonZeroUsize::get) {
        if dim > MAX_DIM {
            return Err(format!("--dim {dim} is past the limit of {MAX_DIM}").into());
        }
        // Past a hundred dimensions, keep the work about the same.
        audit = audit
            .dims([dim])
            .cases((Audit::DEFAULT_CASES * 100 / dim).clamp(Family::ALL.len(), Audit::DEFAULT_CASES));
    }
    if let Some(count) = args.count {
        audit = audit.cases(count.get());
    }
    audit.check(&subject, args.dtype)?;
    Ok((audit, subject))
}

/// A command that evaluates the worst failure.
fn replay(args: &Args, setting: &Setting, report: &Report) -> Option<String> {
    let case = Json::from(&report.failures.first()?.case);
    let quoted = |word: &str| shlex::try_quote(word).map(String::from).ok();
    let assignment = |(name, value)| Some(format!(" --set {}", quoted(&format!("{name}={value}"))?));
    let assignments: Option<String> = case.as_object()?.iter().map(assignment).collect();
    Some(format!("mirrorcheck eval {} {setting}{}", quoted(&args.expr)?, assignments?))
}
