//! How a caller follows a run, and ends it.

use std::ops::ControlFlow;

use crate::solver::Progress;

/// Is told of a run several times a second, on the calling thread, and may end it. A run that has begun to take
/// steps then still gives its result so far.
pub type Watcher<'a> = &'a mut dyn FnMut(RunEvent) -> ControlFlow<()>;

/// What a run is doing.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "each variant documents its fields")]
pub enum RunEvent<'a> {
    /// It has read `bytes` of a file, whose `length` is 0 if it is not known.
    Reading { bytes: u64, length: u64 },
    /// It is about to take its first step, so from now on there is a result to lose.
    Ready,
    /// It is taking steps.
    Solving(Progress<'a>),
    /// It has taken `steps` of the `limit` of a private run, which shows no objective.
    Training { steps: u64, limit: u64 },
    /// It is checking the steps that it kept.
    Certifying,
}
