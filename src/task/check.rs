//! `check`.

use std::path::Path;

use crate::claim::{Claim, Error};
use crate::search::Search;

/// Checks a claim file, or every `.toml` file of a folder, in a test of your own.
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
    let surprise = |claim: &Claim| {
        let (spec, report) = (claim.spec(), Search::default().run(claim)?);
        let verdict = report.verdict();
        Ok((!spec.expect.is_met_by(verdict)).then(|| format!("{}: {verdict}\n{report}", spec.id)))
    };
    let surprises: Result<Vec<String>, Error> = Claim::load_all(path)
        .and_then(|claims| claims.iter().map(surprise).filter_map(Result::transpose).collect());
    match surprises {
        Ok(surprises) => assert!(surprises.is_empty(), "{}", surprises.join("\n")),
        Err(error) => panic!("{error}"),
    }
}
