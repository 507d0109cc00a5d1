//! `mirrorcheck run`.

mod interrupt;
mod progress;

use std::io::{BufWriter, Write};
use std::path::PathBuf;

use mirrorcheck::certify::Ruling;
use mirrorcheck::task::run::{self, ModelKind, RunData, RunError, RunRequest};

use super::options::Common;
use super::{Result, Status};

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// What to solve
    model: ModelKind,
    /// A CSV or LIBSVM file; - for standard input
    data: PathBuf,
    #[command(flatten)]
    request: RunRequest,
}

const EXAMPLES: &str = "\
Examples:
  mirrorcheck run portfolio prices.csv --rows prices --certify 10 --report report.html
  mirrorcheck run logistic patients.csv --target outcome --drop id --scale --intercept --reg l1:0.01
  mirrorcheck run least-squares train.libsvm --batch 32 --steps 100000 --out weights.csv
  mirrorcheck run logistic patients.csv --header --normalise --private 1,1e-6 --clip 1
  mirrorcheck run mdp transitions.csv --gamma 0.9

Exit status: 0 done; 1 a certificate fails; 2 bad usage or input; 3 stopped short, or a certificate is undecided.";

/// The flags of `run` with those that every command takes.
pub fn run_request(flags: &RunRequest, common: &Common) -> RunRequest {
    RunRequest {
        geometry: common.geometry.clone(),
        domain: common.domain.clone(),
        reg: common.reg.clone(),
        dim: common.dim,
        seed: common.seed,
        ..flags.clone()
    }
}

pub fn execute(args: &Args, common: &Common, out: &mut dyn Write) -> Result<Status> {
    let request = run_request(&args.request, common);
    let data = RunData::File(args.data.clone());
    let ended = run::run(args.model, data, &request, &mut progress::watcher(request.steps.is_some()));
    let (result, unsaved) = match ended {
        Err(RunError::Unsaved { result, cause }) => (result, Err(cause)),
        ended => (ended?, Ok(())),
    };
    let mut out = BufWriter::new(out);
    if common.json {
        serde_json::to_writer(&mut out, &result)?;
        writeln!(out)?;
    } else {
        write!(out, "{result}")?;
    }
    out.flush()?;
    unsaved?;
    Ok(match result.outcome() {
        Ruling::Held => Status::AsExpected,
        Ruling::Undecided => Status::Inconclusive,
        Ruling::Failed => Status::Failed,
    })
}
