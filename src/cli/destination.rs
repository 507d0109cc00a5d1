//! Files that a command writes: whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::Result;

/// A file to be written when the work is done.
pub struct Destination(PathBuf);

impl Destination {
    /// Fails now, and not after a long run, if the file cannot be written.
    pub fn new(path: &Path) -> Result<Self> {
        // Follow a link, so that the file is replaced and not the link.
        let destination = Self(path.canonicalize().unwrap_or_else(|_| path.to_owned()));
        if path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator) {
            return Err(destination.failure("it names a folder"));
        }
        if !destination.is_stream() {
            destination.draft().map_err(|error| destination.failure(error.kind()))?;
        }
        Ok(destination)
    }

    /// Replaces the file with what `fill` writes. On any error the old file stays as it was.
    pub fn write(&self, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        let fill = |file: &File| -> Result<()> {
            let mut writer = BufWriter::new(file);
            fill(&mut writer)?;
            Ok(writer.flush()?)
        };
        let attempt = || -> Result<()> {
            if self.is_stream() {
                return fill(&File::options().write(true).open(&self.0)?);
            }
            let draft = self.draft()?;
            fill(draft.as_file())?;
            if let Ok(old) = fs::metadata(&self.0) {
                draft.as_file().set_permissions(old.permissions())?;
            }
            draft.as_file().sync_all()?;
            Ok(draft.persist(&self.0).map(drop)?)
        };
        attempt().map_err(|error| self.failure(error))
    }

    /// Whether this is a pipe or a device, which can be written to but must not be replaced.
    fn is_stream(&self) -> bool {
        fs::metadata(&self.0).is_ok_and(|metadata| !metadata.is_file())
    }

    /// A temporary file beside the real one, with the permissions of any new file.
    fn draft(&self) -> io::Result<NamedTempFile> {
        let folder = self.0.parent().unwrap_or(Path::new("."));
        tempfile::Builder::new().make_in(folder, |path| File::create_new(path))
    }

    fn failure(&self, cause: impl std::fmt::Display) -> Box<dyn std::error::Error + Send + Sync> {
        format!("cannot write {}: {cause}", self.0.display()).into()
    }
}
