//! `mirrorcheck check`.

use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use mirrorcheck::claim::Objectives;
use mirrorcheck::task::check::{CheckRequest, Surprise, check};

use super::options::Common;
use super::{Result, Status};

const EXAMPLES: &str = "\
Examples:
  mirrorcheck check
  mirrorcheck check lemma-1a --effort 10
  mirrorcheck check my-claims/
  mirrorcheck check --geometry entropy --claim 'D(x,y) >= 0.501*norm(x-y)^2'
  mirrorcheck check --claim 'Phi(next) <= Phi(x)' --let 'next = step(x,grad(x),eta)' --assume 'eta <= 1/ell'
  mirrorcheck check --var 'N in 1..50' --var 'a(k) in reals' --claim 'sum(k in 1..N, a(k))^2 <= N*sum(k in 1..N, a(k)^2)'

Names: points x y z; vectors g h; positive reals rho eta s t; noise, sigma2, E(); d, ell, mu;
F grad r Phi omega grad_omega D step bfbe bgm prox moreau norm dual_norm dot sum prod min max abs sqrt exp log
expm1 log1p tanh unit argmin resolvent. Declare any other with --var.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct CheckFlags {
    /// Entries of the ledger, claim files, or folders of them [default: the whole ledger]
    #[arg(value_name = "ID|FILE")]
    targets: Vec<String>,
    /// A claim of your own, such as 'D(x,y) >= norm(x-y)^2/2'
    #[arg(long, value_name = "A >= B", allow_hyphen_values = true)]
    claim: Option<String>,
    /// A condition that every case must meet
    #[arg(long, value_name = "COND", allow_hyphen_values = true)]
    assume: Vec<String>,
    /// Declare names, as in 'beta in [0, 1)', 'a(k) in positive' or 'N in 1..10'
    #[arg(long = "var", value_name = "NAME in SET")]
    vars: Vec<String>,
    /// Name a value or a function, or give a start or the rule of a recurrence
    #[arg(long = "let", value_name = "NAME = EXPR")]
    bindings: Vec<String>,
    /// Fix a variable, or the objective's A, b, c or hinge; numbers are exact decimals
    #[arg(long, value_name = "NAME=JSON")]
    set: Vec<String>,
    /// Narrow the objectives F [default: any]
    #[arg(long, value_name = "FAMILY")]
    objective: Option<Objectives>,
    /// The work of each search, as a multiple of the default
    #[arg(long, value_name = "X", default_value = "1")]
    effort: f64,
    /// Run the long versions of the statistical checks
    #[arg(long)]
    long: bool,
    /// Find the sharp value of a scalar in the claim: one that is proved, and one that is refuted
    #[arg(long, value_name = "NAME")]
    best: Option<String>,
    /// Write the theorem and its proof to a folder, which `make -C DIR` checks with Coq; demands a proof
    #[arg(long, value_name = "DIR")]
    coq: Option<PathBuf>,
    /// Write the statement with its proof or its counterexample
    #[arg(long, value_name = "FILE")]
    latex: Option<PathBuf>,
}

impl CheckFlags {
    pub fn request(&self, common: &Common) -> CheckRequest {
        let mut request = CheckRequest::default();
        request.targets.clone_from(&self.targets);
        request.claim.clone_from(&self.claim);
        request.vars.clone_from(&self.vars);
        request.bindings.clone_from(&self.bindings);
        request.assume.clone_from(&self.assume);
        request.set.clone_from(&self.set);
        request.objective = self.objective;
        request.best.clone_from(&self.best);
        request.coq.clone_from(&self.coq);
        request.latex.clone_from(&self.latex);
        request.long = self.long;
        request.search.selection = common.selection();
        request.search.dim = common.dim;
        request.search.seed = common.seed.unwrap_or(0);
        request.search.effort = self.effort;
        request
    }
}

pub fn execute(flags: &CheckFlags, common: &Common, out: &mut dyn Write) -> Result<Status> {
    let style = ProgressStyle::with_template("checking {pos}/{len} {bar:30} {elapsed}")?;
    let progress = ProgressBar::new(1).with_style(style);
    progress.enable_steady_tick(Duration::from_millis(500));
    let results = check(&flags.request(common), |done, all| {
        progress.set_length(all as u64);
        progress.set_position(done as u64);
    });
    progress.finish_and_clear();
    let results = results?;
    if common.json {
        for result in &results.all {
            writeln!(out, "{}", serde_json::to_string(result)?)?;
        }
    } else {
        write!(out, "{results}")?;
    }
    Ok(match results.surprise() {
        None => Status::AsExpected,
        Some(Surprise::Unsettled) => Status::Inconclusive,
        Some(Surprise::Contrary) => Status::Failed,
    })
}
