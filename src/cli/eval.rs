//! `mirrorcheck eval`.

use std::io::Write;

use mirrorcheck::task::eval::{EvalRequest, eval};

use super::cases::CaseArgs;
use super::options::Common;
use super::{Result, Status};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  mirrorcheck eval 'D(x,y)' --geometry entropy --set 'x=[0.3,0.7]' --set 'y=[0.300000001,0.699999999]'
  mirrorcheck eval 'bfbe(x,rho)' --domain box:0:1 --set 'x=[0.5]' --set 'b=[1]' --set rho=1
  mirrorcheck eval 'step(x,g,eta)' --geometry entropy --cases cases.jsonl --digits 50 --json")]
pub struct EvalFlags {
    /// An expression of the claim language; the objective's `b` alone gives the gradient
    #[arg(allow_hyphen_values = true)]
    expr: String,
    #[command(flatten)]
    cases: CaseArgs,
    /// The significant digits of the exact value
    #[arg(long, value_name = "N", default_value_t = EvalRequest::DEFAULT_DIGITS)]
    digits: usize,
}

impl EvalFlags {
    pub fn request(&self, common: &Common) -> EvalRequest {
        let mut request = EvalRequest::new(&self.expr);
        request.selection = common.selection();
        request.dim = common.dim.map(Into::into);
        request.cases = (&self.cases).into();
        request.digits = self.digits;
        request
    }
}

pub fn execute(flags: &EvalFlags, common: &Common, out: &mut dyn Write) -> Result<Status> {
    let (mut status, mut separator) = (Status::AsExpected, "");
    eval(&flags.request(common), |evaluation| -> Result<()> {
        if evaluation.exact.is_err() {
            status = Status::Inconclusive;
        }
        if common.json {
            writeln!(out, "{}", serde_json::to_string(&evaluation)?)?;
        } else {
            writeln!(out, "{}{evaluation}", std::mem::replace(&mut separator, "\n"))?;
        }
        Ok(())
    })?;
    Ok(status)
}
