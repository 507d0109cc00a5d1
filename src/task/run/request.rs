//! What a run is asked for, and which requests make sense.

use std::ffi::OsString;
use std::fmt;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::str::FromStr;

use super::RunError;
use crate::data::{Decimal, Format, IndexBase, LabelPair, Missing, Reader, Rows, ScaleRule, Separator};
use crate::geometry::{Reading, Selection, Setting};
use crate::privacy::{self, Guarantee};
use crate::solver::StepRule;

/// The built-in models.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum ModelKind {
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

impl fmt::Display for ModelKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Portfolio => "portfolio",
            Self::LeastSquares => "least-squares",
            Self::Logistic => "logistic",
            Self::Sigmoid => "sigmoid",
            Self::Autoencoder => "autoencoder",
            Self::Mdp => "mdp",
        })
    }
}

/// The flags of `run`, under their own names. The default gives none.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args), command(about = None, long_about = None))]
pub struct RunRequest {
    /// What the rows of a portfolio's file hold
    #[cfg_attr(feature = "cli", arg(long, help_heading = "Model"))]
    pub rows: Option<Rows>,
    /// The number of hidden units of an autoencoder
    #[cfg_attr(feature = "cli", arg(long, value_name = "K", help_heading = "Model"))]
    pub rank: Option<usize>,
    /// The discount of an MDP, at least 0 and below 1
    #[cfg_attr(
        feature = "cli",
        arg(long, value_name = "G", allow_negative_numbers = true, help_heading = "Model")
    )]
    pub gamma: Option<f64>,
    /// Fit an intercept, which is neither penalised nor constrained
    #[cfg_attr(feature = "cli", arg(long, help_heading = "Model"))]
    pub intercept: bool,
    /// Bring the columns to one scale; the solution then refers to the scaled columns
    #[cfg_attr(feature = "cli", arg(long, value_name = "HOW", num_args = 0..=1, default_missing_value = "standard", help_heading = "Model"))]
    pub scale: Option<ScaleRule>,
    /// Divide each row by its own length, which a private run may do too
    #[cfg_attr(feature = "cli", arg(long, alias = "normalize", help_heading = "Model"))]
    pub normalise: bool,

    /// The column to predict, by name or number from 1 [default: the last]
    #[cfg_attr(feature = "cli", arg(long, value_name = "COLUMN", help_heading = "File"))]
    pub target: Option<String>,
    /// Columns to leave out, by name or number from 1; repeat the flag or use commas
    #[cfg_attr(feature = "cli", arg(long, value_name = "COLUMNS", help_heading = "File"))]
    pub drop: Vec<String>,
    /// The labels that count as -1 and as +1 [default: the lesser and the greater; if private, -1/0/no/false
    /// and 1/yes/true]
    #[cfg_attr(
        feature = "cli",
        arg(long, value_name = "NEG,POS", allow_hyphen_values = true, help_heading = "File")
    )]
    pub labels: Option<LabelPair>,
    /// What to do with a row in which a value is missing [default: refuse]
    #[cfg_attr(feature = "cli", arg(long, value_name = "HOW", help_heading = "File"))]
    pub missing: Option<Missing>,
    /// The table begins with the names of its columns, even if they are numbers
    #[cfg_attr(feature = "cli", arg(long, help_heading = "File"))]
    pub header: bool,
    /// The file begins with data
    #[cfg_attr(feature = "cli", arg(long, help_heading = "File"))]
    pub no_header: bool,
    /// Use the columns as the flags say, even if they look like row numbers, fields of a quote or other --rows
    #[cfg_attr(feature = "cli", arg(long, help_heading = "File"))]
    pub as_given: bool,
    /// Pass over this many lines at the top
    #[cfg_attr(feature = "cli", arg(long, value_name = "LINES", help_heading = "File"))]
    pub skip: Option<u64>,
    /// What stands between the columns, where the file leaves it in doubt
    #[cfg_attr(feature = "cli", arg(long, value_name = "MARK", help_heading = "File"))]
    pub separator: Option<Separator>,
    /// The decimal mark, where the file leaves it in doubt
    #[cfg_attr(feature = "cli", arg(long, value_name = "MARK", help_heading = "File"))]
    pub decimal: Option<Decimal>,
    /// The first index of a LIBSVM file [default: 0 if the file has one; if private, 1]
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", help_heading = "File"))]
    pub index_base: Option<IndexBase>,

    /// Take exactly this many steps [default: until converged]
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", help_heading = "Solver"))]
    pub steps: Option<u64>,
    /// The records, or trajectories, in each stochastic gradient
    #[cfg_attr(
        feature = "cli",
        arg(long, value_name = "N|full", default_value = "full", help_heading = "Solver")
    )]
    pub batch: Batch,
    /// `backtracking`, `adaptive`, `constant[:ETA]`, `sqrt[:ETA]` or `theorem1[:SIGMA2[:LAMBDA0]]` [default: backtracking;
    /// with a batch, adaptive]
    #[cfg_attr(
        feature = "cli",
        arg(long, value_name = "RULE", allow_negative_numbers = true, help_heading = "Solver")
    )]
    pub step: Option<StepRule>,
    /// Stop when the objective changes by less than this fraction of itself
    #[cfg_attr(feature = "cli", arg(long, value_name = "T", help_heading = "Solver"))]
    pub tolerance: Option<f64>,
    /// Take mirror steps alone, with no Newton or quasi-Newton steps between them
    #[cfg_attr(feature = "cli", arg(long, alias = "no-leaps", help_heading = "Solver"))]
    pub no_second_order: bool,
    /// Continue from a file that --out wrote
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE", help_heading = "Solver"))]
    pub start: Option<Start>,

    /// Train logistic regression with (EPS, DELTA)-differential privacy, and print nothing else about the data
    #[cfg_attr(
        feature = "cli",
        arg(long, value_name = "EPS,DELTA", allow_hyphen_values = true, help_heading = "Privacy")
    )]
    pub private: Option<Guarantee>,
    /// The greatest length of one record's gradient; choose it without looking at the data
    #[cfg_attr(
        feature = "cli",
        arg(long, value_name = "G", allow_negative_numbers = true, help_heading = "Privacy")
    )]
    pub clip: Option<f64>,

    /// Certify this many evenly spread steps, and the result
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", help_heading = "Output"))]
    pub certify: Option<usize>,
    /// Write the solution as CSV
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE", help_heading = "Output"))]
    pub out: Option<PathBuf>,
    /// Write a page with charts, the certificates and the solution
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE.html", help_heading = "Output"))]
    pub report: Option<PathBuf>,

    /// ω, spelled as for `--geometry`; by default the model's own.
    #[cfg_attr(feature = "cli", arg(skip))]
    pub geometry: Option<String>,
    /// X, spelled as for `--domain`; by default the model's or the geometry's own.
    #[cfg_attr(feature = "cli", arg(skip))]
    pub domain: Option<String>,
    /// r, spelled as for `--reg`.
    #[cfg_attr(feature = "cli", arg(skip))]
    pub reg: Option<String>,
    /// The number of features of a LIBSVM file.
    #[cfg_attr(feature = "cli", arg(skip))]
    pub dim: Option<NonZeroUsize>,
    /// The seed of the samples and of a random start.
    #[cfg_attr(feature = "cli", arg(skip))]
    pub seed: Option<u64>,
    /// Whether to record the path for the charts of [`Solved::page`](super::Solved::page), as `report` does.
    #[cfg_attr(feature = "cli", arg(skip))]
    pub trace: bool,
}

/// The draws in each gradient, or `None` for full gradients. It parses from a number, or `full`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Batch(pub Option<NonZeroUsize>);

impl FromStr for Batch {
    type Err = RunError;

    fn from_str(text: &str) -> Result<Self, RunError> {
        let size = (text != "full").then(|| text.parse()).transpose();
        size.map(Self).or(Err(RunError::Needs {
            subject: "a batch",
            requirement: "a positive whole number, or `full`",
        }))
    }
}

/// Where a run begins.
#[derive(Clone, Debug, PartialEq)]
pub enum Start {
    /// A file that `out` wrote, or a bare column of numbers.
    File(PathBuf),
    /// A value for each entry of the result's `x`.
    Values(Vec<f64>),
}

impl From<OsString> for Start {
    fn from(path: OsString) -> Self {
        Self::File(path.into())
    }
}

impl RunRequest {
    /// Refuses any flag that would have no effect, or would break a guarantee. `None` is a user's own model.
    pub(super) fn validate(&self, kind: Option<ModelKind>) -> Result<(), RunError> {
        self.check_models(kind)?;
        self.check_privacy()?;
        let backtracks =
            self.batch.0.is_none() && self.step.is_none_or(|rule| rule == StepRule::Backtracking);
        first_conflict([
            (self.header && self.no_header, "--header", "--no-header", "only one can be true"),
            (
                self.tolerance.is_some() && self.steps.is_some(),
                "--tolerance",
                "--steps",
                "nothing would test it",
            ),
            (
                self.no_second_order && !backtracks,
                "--no-second-order",
                "this step rule",
                "it applies only to backtracking",
            ),
        ])
    }

    fn check_models(&self, kind: Option<ModelKind>) -> Result<(), RunError> {
        use ModelKind::{Autoencoder, LeastSquares, Logistic, Mdp, Portfolio, Sigmoid};
        const ALL: [ModelKind; 6] = [Logistic, Sigmoid, LeastSquares, Autoencoder, Portfolio, Mdp];
        let (classifiers, linear, of_features, of_rows) = (&ALL[..2], &ALL[..3], &ALL[..4], &ALL[..5]);
        let flags: [(&str, bool, &[ModelKind]); _] = [
            ("--private", self.private.is_some(), &[Logistic]),
            ("--rows", self.rows.is_some(), &[Portfolio]),
            ("--as-given", self.as_given, of_rows),
            ("--rank", self.rank.is_some(), &[Autoencoder]),
            ("--gamma", self.gamma.is_some(), &[Mdp]),
            ("--labels", self.labels.is_some(), classifiers),
            ("--target", self.target.is_some(), linear),
            ("--intercept", self.intercept, linear),
            ("--scale", self.scale.is_some(), of_features),
            ("--normalise", self.normalise, of_features),
            ("--missing", self.missing.is_some(), of_rows),
            ("--certify", self.certify.is_some(), &ALL),
            ("a flag for files", self.reader() != Reader::default(), &ALL),
        ];
        let applies = |models: &[ModelKind]| kind.is_some_and(|kind| models.contains(&kind));
        flags.into_iter().find(|&(_, is_given, models)| is_given && !applies(models)).map_or(
            Ok(()),
            |(flag, _, models)| {
                Err(RunError::Inapplicable {
                    flag,
                    model: kind.map_or("a model of your own".to_owned(), |kind| kind.to_string()),
                    models: models.iter().map(ModelKind::to_string).collect::<Vec<_>>().join(", "),
                })
            },
        )
    }

    fn check_privacy(&self) -> Result<(), RunError> {
        match (&self.private, self.clip) {
            (None, None) => return Ok(()),
            (None, Some(_)) => return Err(RunError::Needs { subject: "--clip", requirement: "--private" }),
            (Some(_), None) => return Err(RunError::Needs { subject: "--private", requirement: "--clip" }),
            (Some(_), Some(_)) => {}
        }
        let (shows, plans) = ("it would show the objective", "the steps are planned in advance");
        let flags = [
            (self.seed.is_some(), "--seed", "whoever knew the seed could remove the noise"),
            (self.batch.0.is_some(), "--batch", "the guarantee is for full gradients"),
            (self.scale.is_some(), "--scale", "one record would change the scale of all; use --normalise"),
            (self.certify.is_some(), "--certify", shows),
            (self.report.is_some(), "--report", shows),
            (self.tolerance.is_some(), "--tolerance", plans),
            (self.no_second_order, "--no-second-order", plans),
        ];
        first_conflict(flags.map(|(is_given, flag, reason)| (is_given, flag, "--private", reason)))
    }

    pub(super) fn reader(&self) -> Reader {
        let header = (self.header || self.no_header).then_some(self.header);
        Reader {
            format: Format {
                skip: self.skip.unwrap_or(0),
                header,
                separator: self.separator,
                decimal: self.decimal,
            },
            target: self.target.clone(),
            drop: self.drop.clone(),
            labels: self.labels.clone(),
            missing: self.missing.unwrap_or_default(),
            features: self.dim.map(NonZeroUsize::get),
            index_base: self.index_base,
            as_given: self.as_given,
        }
    }

    /// The setting of the flags, with a model's own defaults for those that are left open.
    pub(super) fn setting(&self, geometry: Option<&str>, domain: Option<&str>) -> Result<Setting, RunError> {
        let selection = Selection {
            geometry: self.geometry.as_deref().or(geometry).map(str::to_owned),
            domain: self.domain.as_deref().or(domain).map(str::to_owned),
            regulariser: self.reg.clone(),
        };
        Ok(selection.natural(Reading::Nearest)?)
    }

    /// The flags of `setting`. Those that were typed stay as typed: `0.01` is a long fraction as an `f64`.
    pub(super) fn flags_of(&self, setting: &Setting) -> String {
        format!(
            "--geometry {} --domain {} --reg {}",
            self.geometry.clone().unwrap_or_else(|| setting.geometry().name()),
            self.domain.clone().unwrap_or_else(|| setting.domain().to_string()),
            self.reg.as_deref().unwrap_or("none")
        )
    }

    pub(super) fn private_options(&self) -> Option<privacy::PrivateOptions> {
        let defaults = privacy::PrivateOptions::new(self.private.clone()?, self.clip?);
        Some(privacy::PrivateOptions { steps: self.steps, rule: self.step, ..defaults })
    }
}

/// Each row is whether two flags clash, the flags, and why.
fn first_conflict(
    rows: impl IntoIterator<Item = (bool, &'static str, &'static str, &'static str)>,
) -> Result<(), RunError> {
    let conflict = rows.into_iter().find(|&(clashes, ..)| clashes);
    conflict.map_or(Ok(()), |(_, flag, other, reason)| Err(RunError::Conflict { flag, other, reason }))
}
