//! The files that a run reads and writes.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use mirrorcheck::data;

use super::args::Args;
use super::progress;
use crate::cli::Result;
use mirrorcheck::task::output::{self, Destination};

/// Passes a file, or standard input for `-`, to a reader, and names it in any error.
pub fn read<T>(
    path: &Path,
    reader: impl FnOnce(&mut dyn Read) -> std::result::Result<T, data::Error>,
) -> Result<T> {
    let attempt = || {
        if path == Path::new("-") {
            return reader(&mut io::stdin().lock());
        }
        let file = File::open(path)?;
        reader(&mut progress::reading(file.metadata()?.len()).wrap_read(file))
    };
    attempt().map_err(|error| format!("{}: {error}", name(path)).into())
}

/// What to call an input.
pub fn name(path: &Path) -> String {
    if path == Path::new("-") { "standard input".to_owned() } else { path.display().to_string() }
}

/// The files of `--out` and `--report`.
pub struct Outputs {
    pub solution: Option<Destination>,
    pub report: Option<Destination>,
}

impl Outputs {
    /// Checks that they can be written, and that they replace no input but the start, which `--out` continues.
    pub fn new(args: &Args) -> Result<Self> {
        let mut outputs = output::Outputs::default();
        outputs.protect("the data", &args.data);
        let solution = args.out.as_deref().map(|path| outputs.reserve("--out", path)).transpose()?;
        if let Some(start) = &args.start {
            outputs.protect("--start", start);
        }
        let report = args.report.as_deref().map(|path| outputs.reserve("--report", path)).transpose()?;
        Ok(Self { solution, report })
    }
}
