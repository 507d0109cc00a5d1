//! The files that a run reads and writes.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use mirrorcheck::data;

use super::args::Args;
use super::progress;
use crate::cli::Result;
use crate::cli::destination::Destination;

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
        let (data, start) = (Some(args.data.as_path()), args.start.as_deref());
        let (out, report) = (args.out.as_deref(), args.report.as_deref());
        let clashes = [
            ("--out", out, "the data", data),
            ("--report", report, "the data", data),
            ("--report", report, "--start", start),
            ("--report", report, "--out", out),
        ];
        for (flag, written, other, kept) in clashes {
            if let Some((written, kept)) = written.zip(kept)
                && resolved(written) == resolved(kept)
            {
                return Err(format!("{flag} and {other} are the same file, {}", kept.display()).into());
            }
        }
        let destination = |path: Option<&Path>| path.map(Destination::new).transpose();
        Ok(Self { solution: destination(out)?, report: destination(report)? })
    }
}

fn resolved(path: &Path) -> PathBuf {
    path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.to_owned())
}
