//! `mirrorcheck eval`.

use std::io::Write;

use mirrorcheck::audit::{Evaluation, Subject, Value, format_ulps};
use mirrorcheck::claim::{Case, Doubt};
use mirrorcheck::geometry::Reading;
use mirrorcheck::number::MAX_PRECISION;
use rayon::prelude::*;
use serde_json::Value as Json;

use super::cases::Cases;
use super::options::Common;
use super::{Result, Status};

/// The cases that are evaluated together before their results are printed.
const BATCH: usize = 256;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  mirrorcheck eval 'D(x,y)' --geometry entropy --set 'x=[0.3,0.7]' --set 'y=[0.300000001,0.699999999]'
  mirrorcheck eval 'bfbe(x,rho)' --domain box:0:1 --set 'x=[0.5]' --set 'b=[1]' --set rho=1
  mirrorcheck eval 'step(x,g,eta)' --geometry entropy --cases cases.jsonl --digits 50 --json")]
pub struct Args {
    /// An expression of the claim language; the objective's `b` alone gives the gradient
    #[arg(allow_hyphen_values = true)]
    expr: String,
    #[command(flatten)]
    cases: Cases,
    /// The significant digits of the exact value
    #[arg(long, value_name = "N", default_value_t = 30)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=Evaluation::MAX_DIGITS as i64))]
    digits: u16,
}

pub fn execute(args: &Args, common: &Common, out: &mut dyn Write) -> Result<Status> {
    let setting = common.selection().natural(Reading::Nearest)?;
    let (subject, mut shared) = (Subject::parse(&args.expr)?, args.cases.shared()?);
    if let Some(dim) = common.dim {
        shared.set_f64("d", dim.get() as f64)?;
    }
    let evaluate = |case: &Case| -> Result<Evaluation> {
        let evaluation = Evaluation::new(&subject, &setting, case, args.digits.into())?;
        if evaluation.exact == Err(Doubt::Undefined) {
            return Err(format!("`{}` is undefined at these values", args.expr).into());
        }
        Ok(evaluation)
    };
    let (mut status, mut separator) = (Status::AsExpected, "");
    let mut print = |evaluation: Evaluation| {
        if evaluation.exact.is_err() {
            status = Status::Inconclusive;
        }
        if common.json {
            return writeln!(out, "{}", Json::from(&evaluation));
        }
        write!(out, "{}{}", std::mem::replace(&mut separator, "\n"), describe(&evaluation))
    };
    match args.cases.lines()? {
        None => print(evaluate(&shared)?)?,
        Some(lines) => {
            for batch in lines.chunks(BATCH) {
                let results: Vec<_> =
                    batch.par_iter().map(|line| line.with_case(&shared, evaluate)).collect();
                for result in results {
                    print(result?)?;
                }
            }
        }
    }
    Ok(status)
}

fn describe(Evaluation { fast, exact, ulps, .. }: &Evaluation) -> String {
    let text = |value: &Value<String>| match value {
        Value::Scalar(text) => text.clone(),
        Value::Vector(texts) => format!("[{}]", texts.join(", ")),
    };
    let exact = exact.as_ref().map_or_else(
        |_| format!("unresolved: it may be undefined, or out of reach of {MAX_PRECISION}-bit floats"),
        text,
    );
    format!(
        "fast   {}\nexact  {exact}\nulp    {}\n",
        text(&fast.map(|entry| format!("{entry:?}"))),
        format_ulps(*ulps)
    )
}
