//! The one writer of every command's files: none destroys an input, and none is left half written.
//!
//! ```
//! use mirrorcheck::task::output::Outputs;
//!
//! let folder = tempfile::tempdir()?;
//! let (data, result) = (folder.path().join("data.csv"), folder.path().join("result.csv"));
//! std::fs::write(&data, "1,2\n")?;
//!
//! let mut outputs = Outputs::default();
//! outputs.protect("the data", &data);
//! assert!(outputs.reserve("--out", &data).is_err());
//! outputs.reserve("--out", &result)?.write(|file| writeln!(file, "3"))?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{self, Path, PathBuf};

use same_file::Handle;
use tempfile::NamedTempFile;

/// The longest chain of links that is followed, as in Linux.
const MAX_LINKS: usize = 40;

/// A file that may not, or could not, be written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum OutputError {
    #[error("{flag} and {other} are the same file, {}", path.display())]
    SameFile { flag: String, other: String, path: PathBuf },
    #[error("cannot write {}: {cause}", path.display())]
    Unwritable { path: PathBuf, cause: io::Error },
}

/// The files of one command. Name its inputs, and then reserve its outputs, before the work begins.
///
/// Standard input always counts as an input.
#[derive(Debug, Default)]
pub struct Outputs {
    /// Each file that is spoken for, with what a message calls it.
    taken: Vec<(String, PathBuf)>,
}

impl Outputs {
    /// Keeps an input from being written, under any of its names. `role` is what a message calls it.
    pub fn protect(&mut self, role: &str, path: impl Into<PathBuf>) {
        self.taken.push((role.to_owned(), path.into()));
    }

    /// Protects every file that a command names, also within a word such as `--script=k.py` or `python3 k.py`.
    pub fn protect_command(&mut self, role: &str, words: &[impl AsRef<OsStr>]) {
        for word in words.iter().map(AsRef::as_ref) {
            let text = word.to_string_lossy();
            let parts = text.split(|c: char| c.is_whitespace() || "=,;<|&()'\"".contains(c)).map(Path::new);
            for path in parts.chain([Path::new(word)]).filter(|path| path.is_file()) {
                self.protect(role, path);
            }
        }
    }

    /// Fails now, and not after a long run, if `path` cannot be written or is spoken for.
    pub fn reserve(&mut self, flag: &str, path: &Path) -> Result<Destination, OutputError> {
        let clash = |other: &str| OutputError::SameFile {
            flag: flag.to_owned(),
            other: other.to_owned(),
            path: path.to_owned(),
        };
        if path.is_file() && is_open_as(path, Handle::stdin()) {
            return Err(clash("standard input"));
        }
        if let Some((role, _)) = self.taken.iter().find(|(_, taken)| is_same_file(path, taken)) {
            return Err(clash(role));
        }
        let sink =
            Sink::at(path).map_err(|cause| OutputError::Unwritable { path: path.to_owned(), cause })?;
        // A stream can take one output after another.
        if let Sink::File(_) = sink {
            self.protect(flag, path);
        }
        Ok(Destination { path: path.to_owned(), sink })
    }
}

/// A file to be written when the work is done.
#[derive(Debug)]
pub struct Destination {
    path: PathBuf,
    sink: Sink,
}

impl Destination {
    /// Replaces a file with what `fill` writes, or adds that to a stream. On any error a file stays as it was.
    pub fn write(&self, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), OutputError> {
        self.sink.write(fill).map_err(|cause| OutputError::Unwritable { path: self.path.clone(), cause })
    }
}

#[derive(Debug)]
enum Sink {
    /// A regular file, or a new one, by a name that is no link.
    File(PathBuf),
    /// A pipe, a device, or a descriptor such as `/dev/fd/3`.
    Stream(PathBuf),
    /// The file behind one of our own streams, which opening it again would write at another offset.
    Stdout,
    Stderr,
}

impl Sink {
    fn at(path: &Path) -> io::Result<Self> {
        if path.is_dir() || path.to_string_lossy().ends_with(path::is_separator) {
            return Err(io::Error::other("it names a folder"));
        }
        let target = followed(path)?;
        if path.is_file() && is_open_as(path, Handle::stdout()) {
            return Ok(Self::Stdout);
        } else if path.is_file() && is_open_as(path, Handle::stderr()) {
            return Ok(Self::Stderr);
        } else if path.exists() && (is_descriptor(&target) || !path.is_file()) {
            return Ok(Self::Stream(target));
        }
        if let Ok(old) = fs::metadata(&target) {
            // Renaming asks only the folder's leave, and root can open anything.
            if old.permissions().readonly() {
                return Err(io::Error::other("it is read-only"));
            }
            File::options().write(true).open(&target)?;
        }
        draft(&target)?;
        Ok(Self::File(target))
    }

    fn write(&self, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        let fill = |sink: &mut dyn Write| {
            let mut writer = BufWriter::new(sink);
            fill(&mut writer).and_then(|()| writer.flush())
        };
        match self {
            Self::Stdout => fill(&mut io::stdout()),
            Self::Stderr => fill(&mut io::stderr()),
            Self::Stream(path) => fill(&mut File::options().append(true).open(path)?),
            Self::File(path) => {
                let mut draft = draft(path)?;
                if let Ok(old) = fs::metadata(path) {
                    draft.as_file().set_permissions(old.permissions())?;
                }
                fill(draft.as_file_mut())?;
                draft.as_file().sync_all()?;
                Ok(draft.persist(path).map(drop)?)
            }
        }
    }
}

/// A temporary file beside `path`, with the permissions of any new file.
fn draft(path: &Path) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(path);
    // The draft's random name would only confuse a message.
    tempfile::Builder::new()
        .make_in(folder, |path| File::create_new(path))
        .map_err(|error| error.kind().into())
}

/// Where the links from `path` end, whether or not a file is there. A descriptor is an end.
fn followed(path: &Path) -> io::Result<PathBuf> {
    let mut path = path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return Ok(path) };
        let folder = folder.canonicalize()?;
        path = folder.join(name);
        if !path.is_symlink() || is_descriptor(&path) {
            return Ok(path);
        }
        path = folder.join(path.read_link()?);
    }
    Err(io::Error::other("its links form a loop"))
}

fn is_descriptor(path: &Path) -> bool {
    Path::new("/dev/fd").canonicalize().is_ok_and(|descriptors| path.parent() == Some(&descriptors))
}

fn is_open_as(file: &Path, stream: io::Result<Handle>) -> bool {
    stream.is_ok_and(|stream| Handle::from_path(file).is_ok_and(|file| file == stream))
}

/// Whether two paths name one regular file, now or once it is made. Opening a pipe to compare it could block.
fn is_same_file(a: &Path, b: &Path) -> bool {
    if a.exists() {
        a.is_file() && b.is_file() && same_file::is_same_file(a, b).unwrap_or(false)
    } else {
        followed(a).is_ok_and(|a| followed(b).is_ok_and(|b| a == b))
    }
}
