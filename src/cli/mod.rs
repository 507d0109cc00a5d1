//! The command line: one module for each command, and what they share.

mod audit;
mod cases;
mod check;
mod eval;
mod options;
mod run;
mod signals;

use std::ffi::OsString;
use std::io::{self, Write};

use clap::{CommandFactory, Parser, Subcommand};
use mirrorcheck::task::terminal::Terminal;

pub use audit::AuditFlags;
pub use check::CheckFlags;
pub use eval::EvalFlags;
pub use options::Common;
pub use run::run_request;

/// Checks the theory of stochastic mirror descent exactly, grades numerical kernels, and certifies runs.
#[derive(Parser)]
#[command(version, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    common: options::Common,
}

const AFTER_HELP: &str = "\
Examples:
  mirrorcheck check
  mirrorcheck check --geometry entropy --claim 'bfbe(x,rho) >= bgm(x,rho)'
  mirrorcheck eval 'D(x,y)' --geometry entropy --set 'x=[0.3,0.7]' --set 'y=[0.4,0.6]'
  mirrorcheck audit 'D(x,y)' --geometry entropy -- python3 my_kernel.py
  mirrorcheck run portfolio prices.csv --rows prices --certify 10

Exit status: 0 as expected; 1 refuted or failed; 2 bad usage or input; 3 inconclusive.";

#[derive(Subcommand)]
enum Command {
    /// Prove or refute your own claims, or those of the built-in ledger
    Check(Box<CheckFlags>),
    /// Print an expression's fast value, its exact value and the distance between them
    Eval(EvalFlags),
    /// Grade a kernel in any language against the exact value
    Audit(audit::Args),
    /// Solve a model on your data, and certify the result
    Run(Box<run::Args>),
    /// Print the completion script for a shell
    Completions {
        /// The shell to complete in
        shell: clap_complete::Shell,
    },
}

/// How a command ended; the value is its exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Status {
    AsExpected = 0,
    Failed = 1,
    BadInput = 2,
    Inconclusive = 3,
}

/// Any error ends the command with its message and [`Status::BadInput`].
type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Runs a command, whose first word is the program's name, and gives its exit status.
pub fn main(words: impl IntoIterator<Item = OsString>) -> u8 {
    let status = execute(Cli::parse_from(words), &mut Terminal(Output)).unwrap_or_else(|error| {
        // With standard error closed too, the status is all that is left to say.
        let _ = writeln!(Terminal(io::stderr()), "error: {error}");
        Status::BadInput
    });
    status as u8
}

fn execute(Cli { command, common }: Cli, out: &mut dyn Write) -> Result<Status> {
    common.start_threads()?;
    match command {
        Command::Check(args) => check::execute(&args, &common, out),
        Command::Eval(args) => eval::execute(&args, &common, out),
        Command::Audit(args) => audit::execute(&args, &common, out),
        Command::Run(args) => run::execute(&args, &common, out),
        Command::Completions { shell } => {
            clap_complete::generate(shell, &mut Cli::command(), "mirrorcheck", out);
            Ok(Status::AsExpected)
        }
    }
}

/// Standard output, on which a closed pipe is not an error: the exit status still gives the verdict.
struct Output;

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        unless_closed(io::stdout().write(bytes), bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        unless_closed(io::stdout().flush(), ())
    }
}

fn unless_closed<T>(result: io::Result<T>, when_closed: T) -> io::Result<T> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(when_closed),
        other => other,
    }
}
