//! The data and the start of a run, from a file or from memory.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::{RunError, RunEvent, RunRequest, Start, Watcher};
use crate::data::{Coordinates, DataError, Dataset, Matrix, Names, Scaling, Targets};
use crate::geometry::{Domain, Setting};

/// What a model is fitted to.
#[derive(Clone, Debug)]
pub enum RunData {
    /// A CSV or LIBSVM file; `-` is standard input.
    File(PathBuf),
    /// The bytes of such a file: the way in for a table with dates or text, such as an MDP's.
    Text(Vec<u8>),
    /// Numbers that are already in memory. [`Matrix::shared`] takes them without a copy.
    Arrays {
        /// A row for each record or period.
        features: Matrix,
        /// A name for each column; by default its number, from 1.
        names: Option<Names>,
        /// What the model is to predict.
        targets: Targets,
    },
}

impl RunData {
    /// What to call the data.
    pub(super) fn name(&self) -> String {
        match self {
            Self::File(path) => name_of(path),
            Self::Text(_) | Self::Arrays { .. } => "data in memory".to_owned(),
        }
    }

    /// Gives the data to whichever of the two readers fits it.
    pub(super) fn read<T>(
        self,
        watcher: Watcher,
        of_text: impl FnOnce(&mut dyn Read) -> Result<T, DataError>,
        of_arrays: impl FnOnce(Matrix, Option<Names>, Targets) -> Result<T, DataError>,
    ) -> Result<T, RunError> {
        let watched =
            |input: &mut dyn Read, length| of_text(&mut Watched { input, bytes: 0, length, watcher });
        match self {
            Self::File(path) => read_file(&path, watched),
            Self::Text(text) => Ok(watched(&mut text.as_slice(), text.len() as u64)?),
            Self::Arrays { features, names, targets } => Ok(of_arrays(features, names, targets)?),
        }
    }
}

/// Changes the features as the request asks, and gives the scaling of the columns.
pub(super) fn prepare(data: &mut Dataset, request: &RunRequest) -> Result<Option<Scaling>, RunError> {
    let scaling = request.scale.map(|scale| data.scale(scale)).transpose()?;
    if request.normalise {
        data.normalise();
    }
    if request.intercept {
        data.add_intercept()?;
    }
    Ok(scaling)
}

/// The setting for this many `columns`, in which the last is free and not penalised if it is the intercept.
pub(super) fn with_intercept(
    setting: Setting,
    request: &RunRequest,
    columns: usize,
) -> Result<Setting, RunError> {
    Ok(if request.intercept { setting.with_intercept(columns - 1)? } else { setting })
}

/// Version 0.1 counted the intercept towards the simplex. Scales the weights of such a `start` up to it, and says
/// whether it did.
pub(super) fn free_stored_intercept(setting: &Setting, start: &mut [f64]) -> bool {
    let (domain, weights) = (setting.domain(), ..start.len().saturating_sub(1));
    let is_stored =
        *domain == Domain::SIMPLEX && domain.check(start).is_ok() && domain.check(&start[weights]).is_err();
    if is_stored {
        let positive: Vec<f64> = start[weights].iter().map(|weight| weight.max(f64::MIN_POSITIVE)).collect();
        start[weights].copy_from_slice(&domain.settle(&positive));
    }
    is_stored
}

/// The value of each coordinate at the start, if the request gives one.
pub(super) fn start(request: &RunRequest, coordinates: &Coordinates) -> Result<Option<Vec<f64>>, RunError> {
    let values = request.start.as_ref().map(|start| match start {
        Start::File(path) => read_file(path, |input, _| coordinates.read(input)),
        Start::Values(values) => Ok(coordinates.check_count(values.len()).map(|()| values.clone())?),
    });
    values.transpose()
}

/// What to call the start.
pub(super) fn start_name(request: &RunRequest) -> String {
    if let Some(Start::File(path)) = &request.start { name_of(path) } else { "the start".to_owned() }
}

fn name_of(path: &Path) -> String {
    if path == Path::new("-") { "standard input".to_owned() } else { path.display().to_string() }
}

/// Passes a file and its length to a reader, and names the file in any error.
fn read_file<T>(
    path: &Path,
    reader: impl FnOnce(&mut dyn Read, u64) -> Result<T, DataError>,
) -> Result<T, RunError> {
    let attempt = || {
        if path == Path::new("-") {
            return reader(&mut io::stdin().lock(), 0);
        }
        let mut file = File::open(path)?;
        let length = file.metadata()?.len();
        reader(&mut file, length)
    };
    attempt().map_err(|cause| RunError::File { file: name_of(path), cause: Box::new(cause) })
}

/// Tells the watcher of every few megabytes that are read.
struct Watched<'a, 'b> {
    input: &'a mut dyn Read,
    bytes: u64,
    length: u64,
    watcher: Watcher<'b>,
}

impl Read for Watched<'_, '_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        const STRETCH: u64 = 1 << 24;
        let (before, count) = (self.bytes, self.input.read(buffer)?);
        self.bytes += count as u64;
        let event = RunEvent::Reading { bytes: self.bytes, length: self.length };
        if self.bytes / STRETCH > before / STRETCH && (self.watcher)(event).is_break() {
            return Err(io::Error::other("the reading was interrupted"));
        }
        Ok(count)
    }
}
