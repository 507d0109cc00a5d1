//! `mirrorcheck audit`.

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use mirrorcheck::audit::{AuditVerdict, Dtype, Family, Grade};
use mirrorcheck::task::audit::{AuditRequest, Kernel, audit};

use super::cases::CaseArgs;
use super::options::Common;
use super::signals::Deferral;
use super::{Result, Status};

#[derive(clap::Args)]
#[command(after_help = "\
COMMAND reads one JSON case a line, such as {\"x\": [0.5, 0.5], \"y\": [0.25, 0.75]}, and prints one JSON
answer a line: a number, a list of numbers, or null to decline. It is started once for each batch.

Examples:
  mirrorcheck audit 'D(x,y)' --geometry entropy -- python3 examples/python/kl_scipy.py
  mirrorcheck audit 'step(x,g,eta)' --geometry entropy --dtype f32 --assume 'abs(eta*g) <= 10' -- ./step
  mirrorcheck audit 'exp(g)/sum(exp(g))' --accept stable -- python3 softmax.py

Exit status: 0 passed; 1 failed; 2 bad usage, or COMMAND broke down; 3 some case could not be graded.")]
pub struct Args {
    #[command(flatten)]
    flags: AuditFlags,
    /// The kernel, with its arguments
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

#[derive(clap::Args)]
pub struct AuditFlags {
    /// What the kernel computes, in the claim language; the gradient of `bfbe` and `bgm` is `b`
    #[arg(allow_hyphen_values = true)]
    expr: String,
    /// The worst grade that passes
    #[arg(long, value_name = "GRADE", default_value = "accurate")]
    accept: Grade,
    /// The largest error that is accurate [default: the budget of mirrorcheck's own kernel]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    max_ulp: Option<f64>,
    /// The format of the kernel's inputs, its answers and their ULP
    #[arg(long, default_value = "f64")]
    dtype: Dtype,
    /// Only cases that meet this condition
    #[arg(long, value_name = "COND", allow_hyphen_values = true)]
    assume: Vec<String>,
    #[command(flatten)]
    cases: CaseArgs,
    /// The number of cases to generate [default: 1200; fewer in high dimensions]
    #[arg(long, value_name = "N")]
    count: Option<usize>,
    /// Generate only these families of inputs
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    family: Vec<Family>,
    /// Give up on a command that neither reads nor answers for this long
    #[arg(long, value_name = "SECONDS", default_value_t = 20.0, value_parser = not_negative)]
    timeout: f64,
    /// Also write the result as a page
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
}

fn not_negative(text: &str) -> std::result::Result<f64, &'static str> {
    text.parse().ok().filter(|value| *value >= 0.0).ok_or("expected a number of at least 0")
}

impl AuditFlags {
    pub fn request(&self, common: &Common) -> AuditRequest {
        let mut request = AuditRequest::new(&self.expr);
        request.selection = common.selection();
        request.dtype = self.dtype;
        request.accept = self.accept;
        request.max_ulp = self.max_ulp;
        request.assume = self.assume.clone();
        request.cases = (&self.cases).into();
        request.count = self.count;
        request.families = self.family.clone();
        request.dim = common.dim.map(Into::into);
        request.seed = common.seed.unwrap_or(0);
        request.report = self.report.clone();
        request
    }

    pub fn timeout(&self) -> Duration {
        Duration::try_from_secs_f64(self.timeout).unwrap_or(Duration::MAX)
    }
}

pub fn execute(args: &Args, common: &Common, out: &mut dyn Write) -> Result<Status> {
    let signals = Deferral::start()?;
    let progress = ProgressBar::new_spinner()
        .with_style(ProgressStyle::with_template("{spinner} {pos} cases answered")?)
        .with_finish(ProgressFinish::AndClear);
    let signals = &signals;
    let watch = move |answered| -> Result<()> {
        progress.set_position(answered as u64);
        if signals.is_signalled() { Err("interrupted".into()) } else { Ok(()) }
    };
    let kernel = Kernel::Command { words: &args.command, timeout: args.flags.timeout() };
    let audited = audit(&args.flags.request(common), kernel, watch)?;

    writeln!(out, "{}", if common.json { serde_json::to_string(&audited)? } else { audited.to_string() })?;
    Ok(match audited.report.verdict() {
        AuditVerdict::Passed => Status::AsExpected,
        AuditVerdict::Failed => Status::Failed,
        AuditVerdict::Inconclusive => Status::Inconclusive,
    })
}
