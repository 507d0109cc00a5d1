//! Claim files.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::{Claim, ClaimError, Spec};

const MAX_FILE_BYTES: u64 = 16 << 20;

/// The text of a claim. Its path gives the claim its id, and appears in errors.
pub(crate) struct ClaimFile {
    pub path: PathBuf,
    pub text: String,
}

impl ClaimFile {
    fn read(path: &Path) -> Result<Self, ClaimError> {
        let text = File::open(path).and_then(|file| io::read_to_string(file.take(MAX_FILE_BYTES)));
        let text = text.map_err(unreadable(path))?;
        if text.len() as u64 == MAX_FILE_BYTES {
            return Err(unreadable(path)(io::Error::other("a claim file must be under 16 MiB")));
        }
        Ok(Self { path: path.to_owned(), text })
    }

    /// A file, or every `.toml` file of a folder in the order of their names; at least one.
    pub(crate) fn read_all(path: &Path) -> Result<Vec<Self>, ClaimError> {
        if !path.is_dir() {
            return Ok(vec![Self::read(path)?]);
        }
        let entries = path.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut files: Vec<PathBuf> = entries.map_err(unreadable(path))?;
        files.retain(|file| file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")));
        files.sort();
        if files.is_empty() {
            return Err(ClaimError::NoClaims(path.display().to_string()));
        }
        files.iter().map(|file| Self::read(file)).collect()
    }

    /// The claim that `make` makes of the file's keys.
    pub(crate) fn claim(
        &self,
        make: impl FnOnce(Spec) -> Result<Claim, ClaimError>,
    ) -> Result<Claim, ClaimError> {
        let (id, path) = (self.path.file_stem().unwrap_or_default(), self.path.display().to_string());
        Spec::from_toml(&id.to_string_lossy(), &self.text).and_then(make).map_err(|error| match error {
            ClaimError::Text(fault) => fault.in_file(&path, &self.text).into(),
            other => ClaimError::InFile { path, source: Box::new(other) },
        })
    }
}

impl Claim {
    /// Reads the text of a claim file. `path` gives the claim its id, and appears in errors.
    pub fn from_toml(path: &Path, text: &str) -> Result<Self, ClaimError> {
        ClaimFile { path: path.to_owned(), text: text.to_owned() }.claim(Self::new)
    }

    /// Reads a claim file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, ClaimError> {
        ClaimFile::read(path.as_ref())?.claim(Self::new)
    }

    /// Reads a claim file, or every `.toml` file of a folder in the order of their names; at least one.
    pub fn load_all(path: impl AsRef<Path>) -> Result<Vec<Self>, ClaimError> {
        ClaimFile::read_all(path.as_ref())?.iter().map(|file| file.claim(Self::new)).collect()
    }
}

fn unreadable(path: &Path) -> impl Fn(io::Error) -> ClaimError {
    |source| ClaimError::Read { path: path.display().to_string(), source }
}
