//! The flags that give `eval` and `audit` their cases.

use std::path::PathBuf;

use mirrorcheck::task::cases::{CaseList, Cases};

#[derive(clap::Args)]
pub struct CaseArgs {
    /// Declare names, as in 's in reals' or 'p in [0, 1]'; otherwise every scalar is positive
    #[arg(long = "var", value_name = "NAME in SET")]
    vars: Vec<String>,
    /// Give a variable a value in every case; a number is the nearest f64, a string is exact
    #[arg(long, value_name = "NAME=JSON")]
    set: Vec<String>,
    /// Take the cases from a file with one JSON object a line, or `-` for standard input
    #[arg(long, value_name = "FILE.jsonl")]
    cases: Option<PathBuf>,
}

impl From<&CaseArgs> for Cases {
    fn from(args: &CaseArgs) -> Self {
        Self { vars: args.vars.clone(), set: args.set.clone(), list: args.cases.clone().map(CaseList::File) }
    }
}
