//! `check`: proves or refutes claims, or says that it did neither.
//!
//! ```
//! use mirrorcheck::claim::Verdict;
//! use mirrorcheck::task::check::{CheckRequest, check};
//!
//! let mut request = CheckRequest::default();
//! request.claim = Some("s + 1/s >= 2.001".to_owned());
//! assert_eq!(check(&request, |_, _| {})?.all[0].finding.verdict, Verdict::Refuted);
//! # Ok::<(), mirrorcheck::task::check::CheckError>(())
//! ```

mod files;
mod json;
mod request;
mod result;
mod text;

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use files::Files;
use rayon::prelude::*;
use request::Job;
pub use request::{CheckError, CheckRequest};
pub use result::{CheckResult, Surprise};

use crate::ledger::Sampling;
use crate::task::output::Outputs;

/// The results of one request, in its order.
#[derive(Clone, Debug)]
pub struct CheckResults {
    /// One for each claim.
    pub all: Vec<CheckResult>,
    /// The whole ledger is shown as a table.
    is_ledger: bool,
}

impl CheckResults {
    /// The worst way in which a verdict differs from the expected one.
    pub fn surprise(&self) -> Option<Surprise> {
        self.all.iter().filter_map(CheckResult::surprise).max()
    }
}

/// Checks all that the request names. `progress` is told how many claims are done, and of how many.
pub fn check(
    request: &CheckRequest,
    progress: impl Fn(usize, usize) + Sync,
) -> Result<CheckResults, CheckError> {
    let (mut outputs, done, search) = (Outputs::default(), AtomicUsize::new(0), &request.search);
    let jobs = request.jobs(&mut outputs)?;
    let files = Files::reserve(request, &jobs, outputs)?;
    progress(0, jobs.len());
    let run = |job: &Job| {
        let result = match (job, &request.best) {
            (Job::Own(claim) | Job::Shipped(claim), Some(name)) => CheckResult::of_best(claim, name, search),
            (Job::Own(claim), None) => CheckResult::of_claim(claim, search),
            (Job::Shipped(claim), None) => CheckResult::of_shipped(claim, search),
            (Job::Check(check), _) => {
                Ok(CheckResult::of_check(check, Sampling { seed: search.seed, long: request.long }))
            }
        };
        progress(done.fetch_add(1, Ordering::Relaxed) + 1, jobs.len());
        result
    };
    let results: Vec<_> = jobs.par_iter().with_max_len(1).map(run).collect();
    // Flags that narrow the whole ledger leave out the claims that they do not fit.
    let is_ledger = request.is_whole_ledger();
    let skips_misfits = is_ledger && request.is_narrowed() && results.iter().any(Result::is_ok);
    let all: Vec<CheckResult> =
        results.into_iter().filter(|result| result.is_ok() || !skips_misfits).collect::<Result<_, _>>()?;
    files.write(&all[0])?;
    Ok(CheckResults { all, is_ledger })
}

/// Checks a claim file, or every `.toml` file of a folder, in a test of your own. A file with
/// `expect = "proved"` passes only with a proof.
///
/// ```no_run
/// mirrorcheck::claim::assert_files("tests/claims");
/// ```
///
/// # Panics
///
/// With the report of each claim whose verdict is not the one that it expects, or if there is no claim, or if
/// a file cannot be read.
#[track_caller]
pub fn assert_files(path: impl AsRef<Path>) {
    // With a folder in front, no path is taken for an entry of the ledger.
    let targets = vec![Path::new(".").join(path).display().to_string()];
    match check(&CheckRequest { targets, ..CheckRequest::default() }, |_, _| {}) {
        Ok(mut results) => {
            results.all.retain(|result| result.surprise().is_some());
            assert!(results.all.is_empty(), "{results}");
        }
        Err(error) => panic!("{error}"),
    }
}
