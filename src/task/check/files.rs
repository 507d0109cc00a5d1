//! The files that `--coq` and `--latex` ask for.

use std::fs;
use std::io;
use std::path::Path;

use super::request::Job;
use super::{CheckError, CheckRequest, CheckResult};
use crate::prove::{coq, latex};
use crate::task::output::{Destination, OutputError, Outputs};

pub(super) struct Files<'a> {
    outputs: Outputs,
    coq: Option<&'a Path>,
    latex: Option<Destination>,
}

impl<'a> Files<'a> {
    /// Fails before the work if a file could not be written, or would replace one of the user's.
    pub(super) fn reserve(
        request: &'a CheckRequest,
        jobs: &[Job],
        mut outputs: Outputs,
    ) -> Result<Self, CheckError> {
        let (coq, latex) = (request.coq.as_deref(), request.latex.as_deref());
        if coq.or(latex).is_some() && !matches!(jobs, [Job::Own(_) | Job::Shipped(_)]) {
            return Err(CheckError::NotOneClaim);
        }
        if let Some(folder) = coq.filter(|folder| !is_free(folder)) {
            return Err(CheckError::Occupied(folder.to_owned()));
        }
        let latex = latex.map(|path| outputs.reserve("--latex", path)).transpose()?;
        Ok(Self { outputs, coq, latex })
    }

    pub(super) fn write(mut self, result: &CheckResult) -> Result<(), CheckError> {
        let Some(claim) = &result.claim else { return Ok(()) };
        let mut files =
            Vec::from_iter(self.latex.map(|file| (file, latex::document(claim, result.evidence()))));
        if let Some((folder, proof)) = self.coq.zip(result.certificate.as_ref()) {
            for (name, text) in coq::folder(claim, proof)? {
                let path = folder.join(name);
                let made = fs::create_dir_all(path.parent().unwrap_or(folder));
                made.map_err(|cause| OutputError::Unwritable { path: path.clone(), cause })?;
                files.push((self.outputs.reserve("--coq", &path)?, text));
            }
        }
        Ok(files.iter().try_for_each(|(file, text)| file.write(|out| out.write_all(text.as_bytes())))?)
    }
}

/// Whether the folder has nothing of the user's that a Makefile or a Coq file of ours could replace.
fn is_free(folder: &Path) -> bool {
    let is_ours = || {
        fs::read_to_string(folder.join(coq::CLAIM_FILE))
            .is_ok_and(|text| text.contains("Written by mirrorcheck"))
    };
    match folder.read_dir() {
        Ok(mut entries) => entries.next().is_none() || is_ours(),
        Err(error) => error.kind() == io::ErrorKind::NotFound,
    }
}
