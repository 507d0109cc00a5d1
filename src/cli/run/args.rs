//! The flags of `run`, and the models to which each applies.

use std::fmt;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::ValueEnum;
use mirrorcheck::data::{Decimal, Format, Reader, Rows, Scale};
use mirrorcheck::privacy::{self, Guarantee};
use mirrorcheck::solver::{Options, StepRule};

use crate::cli::Result;
use crate::cli::options::Common;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Kind {
    /// The log-optimal portfolio of a table of prices; needs --rows
    Portfolio,
    /// Linear regression
    LeastSquares,
    /// Logistic regression on two labels
    Logistic,
    /// A classifier with the nonconvex sigmoid loss
    Sigmoid,
    /// A linear autoencoder; needs --rank
    Autoencoder,
    /// The best policy for a table of transitions; needs --gamma
    Mdp,
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.to_possible_value().ok_or(fmt::Error)?.get_name())
    }
}

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// What to solve
    pub model: Kind,
    /// A CSV or LIBSVM file; - for standard input
    pub data: PathBuf,

    /// What the rows of a portfolio's file hold
    #[arg(long, help_heading = "Model")]
    pub rows: Option<Rows>,
    /// The number of hidden units of an autoencoder
    #[arg(long, value_name = "K", help_heading = "Model")]
    pub rank: Option<usize>,
    /// The discount of an MDP, at least 0 and below 1
    #[arg(long, value_name = "G", allow_negative_numbers = true, help_heading = "Model")]
    pub gamma: Option<f64>,
    /// Add a column of ones; the domain and the regulariser cover its coefficient too
    #[arg(long, help_heading = "Model")]
    pub intercept: bool,
    /// Bring the columns to one scale; the solution then refers to the scaled columns
    #[arg(long, value_name = "HOW", num_args = 0..=1, default_missing_value = "standard", help_heading = "Model")]
    pub scale: Option<Scale>,

    /// The column to predict, by name or number from 1 [default: the last]
    #[arg(long, value_name = "COLUMN", help_heading = "File")]
    target: Option<String>,
    /// Columns to leave out, by name or number from 1; repeat the flag or use commas
    #[arg(long, value_name = "COLUMNS", help_heading = "File")]
    drop: Vec<String>,
    /// The table begins with the names of its columns, even if they are numbers
    #[arg(long, conflicts_with = "no_header", help_heading = "File")]
    header: bool,
    /// The file begins with data
    #[arg(long, help_heading = "File")]
    no_header: bool,
    /// Pass over this many lines at the top
    #[arg(long, value_name = "LINES", help_heading = "File")]
    skip: Option<u64>,
    /// The decimal mark, where the file leaves it in doubt
    #[arg(long, value_name = "MARK", help_heading = "File")]
    decimal: Option<Decimal>,

    /// Take exactly this many steps [default: until converged]
    #[arg(long, value_name = "N", help_heading = "Solver")]
    pub steps: Option<u64>,
    /// The records, or trajectories, in each stochastic gradient
    #[arg(long, value_name = "N|full", default_value = "full", value_parser = parse_batch, help_heading = "Solver")]
    batch: Batch,
    /// backtracking, constant[:ETA], sqrt[:ETA] or theorem1[:SIGMA2[:LAMBDA0]] [default: backtracking; with a
    /// batch, sqrt]
    #[arg(long, value_name = "RULE", allow_negative_numbers = true, help_heading = "Solver")]
    step: Option<StepRule>,
    /// Stop when the objective changes by less than this fraction of itself
    #[arg(long, value_name = "T", conflicts_with = "steps", help_heading = "Solver")]
    tolerance: Option<f64>,
    /// Take mirror steps alone, with no quasi-Newton leaps between them when backtracking is slow
    #[arg(long, help_heading = "Solver")]
    no_leaps: bool,
    /// Continue from a file that --out wrote
    #[arg(long, value_name = "FILE", help_heading = "Solver")]
    pub start: Option<PathBuf>,

    /// Train logistic regression with (EPS, DELTA)-differential privacy, and print nothing else about the data
    #[arg(long, value_name = "EPS,DELTA", allow_hyphen_values = true, requires = "clip", help_heading = "Privacy",
          conflicts_with_all = ["certify", "report", "scale", "tolerance", "no_leaps"])]
    private: Option<Guarantee>,
    /// The greatest length of one record's gradient; choose it without looking at the data
    #[arg(
        long,
        value_name = "G",
        allow_negative_numbers = true,
        requires = "private",
        help_heading = "Privacy"
    )]
    clip: Option<f64>,

    /// Certify this many evenly spread steps, and the result
    #[arg(long, value_name = "N", help_heading = "Output")]
    pub certify: Option<usize>,
    /// Write the solution as CSV
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub out: Option<PathBuf>,
    /// Write a page with charts, the certificates and the solution
    #[arg(long, value_name = "FILE.html", help_heading = "Output")]
    pub report: Option<PathBuf>,
}

const EXAMPLES: &str = "\
Examples:
  mirrorcheck run portfolio prices.csv --rows prices --certify 10 --report report.html
  mirrorcheck run logistic patients.csv --target outcome --drop id --scale --intercept --reg l1:0.01
  mirrorcheck run least-squares train.libsvm --batch 32 --steps 100000 --out weights.csv
  mirrorcheck run logistic patients.csv --geometry entropy --private 1,1e-6 --clip 1
  mirrorcheck run mdp transitions.csv --gamma 0.9

Exit status: 0 done; 1 a certificate fails; 2 bad usage or input; 3 stopped short, or a certificate is undecided.";

/// `None` for full gradients.
#[derive(Clone, Copy)]
struct Batch(Option<NonZeroUsize>);

fn parse_batch(text: &str) -> std::result::Result<Batch, &'static str> {
    match text {
        "full" => Ok(Batch(None)),
        _ => {
            text.parse().map(|size| Batch(Some(size))).or(Err("expected a positive whole number, or `full`"))
        }
    }
}

impl Args {
    /// Refuses any flag that would have no effect.
    pub fn validate(&self) -> Result<()> {
        use Kind::{Autoencoder, LeastSquares, Logistic, Mdp, Portfolio, Sigmoid};
        let flags: [(&str, bool, &[Kind]); 7] = [
            ("--private", self.private.is_some(), &[Logistic]),
            ("--rows", self.rows.is_some(), &[Portfolio]),
            ("--rank", self.rank.is_some(), &[Autoencoder]),
            ("--gamma", self.gamma.is_some(), &[Mdp]),
            ("--target", self.target.is_some(), &[LeastSquares, Logistic, Sigmoid]),
            ("--intercept", self.intercept, &[LeastSquares, Logistic, Sigmoid]),
            ("--scale", self.scale.is_some(), &[LeastSquares, Logistic, Sigmoid, Autoencoder]),
        ];
        for (flag, is_given, models) in flags {
            if is_given && !models.contains(&self.model) {
                let models = models.iter().map(Kind::to_string).collect::<Vec<_>>().join(", ");
                return Err(format!("{flag} does not apply to {}, only to {models}", self.model).into());
            }
        }
        if self.private.is_some() && self.batch.0.is_some() {
            return Err("--batch cannot be used with --private, whose guarantee is for full gradients".into());
        }
        let backtracks =
            self.batch.0.is_none() && self.step.is_none_or(|rule| rule == StepRule::Backtracking);
        if self.no_leaps && !backtracks {
            return Err("--no-leaps applies only to backtracking, since no other step rule leaps".into());
        }
        Ok(())
    }

    pub fn reader(&self, common: &Common) -> Reader {
        let header = (self.header || self.no_header).then_some(self.header);
        Reader {
            format: Format { skip: self.skip.unwrap_or(0), header, decimal: self.decimal },
            target: self.target.clone(),
            drop: self.drop.clone(),
            features: common.dim.map(NonZeroUsize::get),
        }
    }

    pub fn private_options(&self) -> Option<privacy::Options> {
        let defaults = privacy::Options::new(self.private.clone()?, self.clip?);
        Some(privacy::Options { steps: self.steps, rule: self.step, ..defaults })
    }

    pub fn options(&self, common: &Common, start: Option<Vec<f64>>) -> Options {
        let default = Options::default();
        Options {
            steps: self.steps,
            batch: self.batch.0,
            rule: self.step,
            leaps: !self.no_leaps,
            tolerance: self.tolerance.unwrap_or(default.tolerance),
            seed: common.seed.unwrap_or(default.seed),
            start,
            keep: self.certify.unwrap_or(0),
            trace: self.report.is_some(),
        }
    }
}
