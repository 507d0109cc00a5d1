//! What `check` is asked, and the claims that this comes to.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use crate::claim::{Case, Claim, ClaimError, ClaimFile, Expectation, Objectives, Spec};
use crate::geometry::{Reading, Selection, SettingError};
use crate::ledger::{self, Check, Entry};
use crate::prove::coq::Untranslatable;
use crate::search::Search;
use crate::task::output::{OutputError, Outputs};

const EFFORTS: RangeInclusive<f64> = 1e-3..=1e6;

/// What to check. With neither `targets` nor `claim`, it is the whole ledger.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CheckRequest {
    /// Entries of the ledger, claim files, or folders of them.
    pub targets: Vec<String>,
    /// A claim of your own.
    pub claim: Option<String>,
    /// Declarations to add to each claim.
    pub vars: Vec<String>,
    /// Entries of `let` to add.
    pub bindings: Vec<String>,
    /// Assumptions to add.
    pub assume: Vec<String>,
    /// Assignments `NAME=JSON`, whose numbers are exact decimals.
    pub set: Vec<String>,
    /// Narrows F.
    pub objective: Option<Objectives>,
    /// The settings, the dimension, the seed and the effort.
    pub search: Search,
    /// Whether to run the long versions of the ledger's statistical checks.
    pub long: bool,
    /// A scalar whose sharp value to find. It is any real unless the claim declares it.
    pub best: Option<String>,
    /// A folder for the claim's Coq theorem and proof. Asking for it demands a proof.
    pub coq: Option<PathBuf>,
    /// A file for the claim and its proof or its counterexample.
    pub latex: Option<PathBuf>,
}

/// Why a request could not be checked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum CheckError {
    #[error(transparent)]
    Claim(#[from] ClaimError),
    #[error(transparent)]
    Setting(#[from] SettingError),
    #[error("--effort is {0}, but must be from {least} to {most:e}", least = EFFORTS.start(), most = EFFORTS.end())]
    Effort(f64),
    #[error("--var, --let, --assume, --set, --objective and --best need --claim, an ID or a file")]
    NothingToAmend,
    #[error("`{0}` chooses its own settings and values")]
    Fixed(String),
    #[error("--coq and --latex need exactly one claim, from --claim or a claim file")]
    NotOneClaim,
    #[error("--coq needs a folder that is new, empty or written by it before, but {} is not", .0.display())]
    Occupied(PathBuf),
    #[error(transparent)]
    Output(#[from] OutputError),
    #[error(transparent)]
    Coq(#[from] Untranslatable),
    #[error(
        "`{id}` is both proved and refuted in {setting}. This is a fault in mirrorcheck: please report it"
    )]
    Contradiction { id: String, setting: String },
}

pub(super) enum Job {
    Own(Claim),
    Shipped(Claim),
    Check(&'static Check),
}

impl CheckRequest {
    pub(super) fn is_whole_ledger(&self) -> bool {
        self.targets.is_empty() && self.claim.is_none()
    }

    /// Whether it fixes a part of the setting, or the dimension.
    pub(super) fn is_narrowed(&self) -> bool {
        self.search.selection != Selection::default() || self.search.dim.is_some()
    }

    fn amends(&self) -> bool {
        [&self.vars, &self.bindings, &self.assume, &self.set].iter().any(|entries| !entries.is_empty())
            || self.objective.is_some()
            || self.best.is_some()
    }

    /// Reads everything before anything runs, so that a mistake costs no wait.
    pub(super) fn jobs(&self, outputs: &mut Outputs) -> Result<Vec<Job>, CheckError> {
        if !EFFORTS.contains(&self.search.effort) {
            return Err(CheckError::Effort(self.search.effort));
        }
        self.search.selection.all(Reading::Exact)?;
        if self.is_whole_ledger() {
            if self.amends() {
                return Err(CheckError::NothingToAmend);
            }
            let applies = |entry: &&Entry| !self.is_narrowed() || matches!(entry, Entry::File { .. });
            return ledger::ENTRIES.iter().filter(applies).map(|entry| self.shipped(entry)).collect();
        }
        let mut jobs = Vec::new();
        for target in &self.targets {
            let is_path =
                target.contains(['/', '\\']) || target.ends_with(".toml") || Path::new(target).exists();
            match Entry::find(target) {
                Ok(entry) => jobs.push(self.shipped(entry)?),
                Err(_) if is_path => {
                    for file in ClaimFile::read_all(target.as_ref())? {
                        outputs.protect("a claim file", &file.path);
                        jobs.push(Job::Own(file.claim(|spec| self.amend(spec))?));
                    }
                }
                Err(unknown) => return Err(unknown.into()),
            }
        }
        if let Some(claim) = self.claim.clone() {
            jobs.push(Job::Own(self.amend(Spec { id: "claim".to_owned(), claim, ..Spec::default() })?));
        }
        Ok(jobs)
    }

    fn shipped(&self, entry: &Entry) -> Result<Job, CheckError> {
        match (entry, entry.file()) {
            (_, Some(file)) => Ok(Job::Shipped(file.claim(|spec| self.amend(spec))?)),
            (Entry::Check(check), None) if !self.is_narrowed() && !self.amends() => Ok(Job::Check(check)),
            (_, None) => Err(CheckError::Fixed(entry.id().to_owned())),
        }
    }

    fn amend(&self, mut spec: Spec) -> Result<Claim, ClaimError> {
        spec.vars.extend_from_slice(&self.vars);
        spec.bindings.extend_from_slice(&self.bindings);
        spec.assume.extend_from_slice(&self.assume);
        spec.set.extend(&Case::from_assignments(&self.set, Reading::Exact)?);
        spec.objective = self.objective.unwrap_or(spec.objective);
        if self.coq.is_some() {
            spec.expect = Expectation::Proved;
        }
        match (Claim::new(spec.clone()), &self.best) {
            (Err(ClaimError::Text(fault)), Some(name)) if fault.culprit() == name => {
                spec.vars.push(format!("{name} in reals"));
                Claim::new(spec)
            }
            (claim, _) => claim,
        }
    }
}
