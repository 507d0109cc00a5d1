//! Long work on threads of its own, while the calling thread answers Ctrl-C and runs the user's callables.
//!
//! A callable thus sees its caller's thread-local state, and a forked process inherits no pool without threads.

use std::panic::resume_unwind;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use pyo3::prelude::*;

use crate::refused;

/// The longest that a signal waits.
const POLL: Duration = Duration::from_millis(20);

/// How long cancelled work has to end a child process or to finish a file. After that it ends unseen.
const GRACE: Duration = Duration::from_secs(1);

/// That of a main thread.
const STACK_BYTES: usize = 8 << 20;

/// Whatever ends a task becomes a `ValueError`.
pub type Failure = Box<dyn std::error::Error + Send + Sync>;

type Errand = Box<dyn FnOnce(Python) -> PyResult<()> + Send>;

/// The calling thread, as the work sees it.
pub struct Caller {
    errands: Sender<Errand>,
    pub cancelled: Arc<AtomicBool>,
}

/// The caller has an exception to raise, and wants no result.
#[derive(Debug)]
pub struct Cancelled;

impl From<Cancelled> for Failure {
    fn from(Cancelled: Cancelled) -> Self {
        "cancelled".into()
    }
}

impl Caller {
    pub fn checkpoint(&self) -> Result<(), Cancelled> {
        if self.cancelled.load(Ordering::Relaxed) { Err(Cancelled) } else { Ok(()) }
    }

    /// Runs `errand` on the calling thread. Its exception cancels the work, and is raised as it is.
    pub fn ask<T: Send + 'static>(
        &self,
        errand: impl FnOnce(Python) -> PyResult<T> + Send + 'static,
    ) -> Result<T, Cancelled> {
        let (sender, reply) = mpsc::channel();
        let errand: Errand = Box::new(move |py| errand(py).map(|answer| drop(sender.send(answer))));
        self.errands.send(errand).or(Err(Cancelled))?;
        reply.recv().or(Err(Cancelled))
    }
}

/// Does `work` on so many threads, by default one for each core, without the interpreter's lock.
pub fn supervise<T: Send + 'static>(
    py: Python,
    threads: Option<u16>,
    work: impl FnOnce(&Caller) -> Result<T, Failure> + Send + 'static,
) -> PyResult<T> {
    let pool =
        rayon::ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0).into()).stack_size(STACK_BYTES);
    let (pool, (errands, inbox)) = (pool.build().map_err(refused)?, mpsc::channel::<Errand>());
    let cancelled = Arc::<AtomicBool>::default();
    let caller = Caller { errands, cancelled: cancelled.clone() };
    let worker = thread::Builder::new().spawn(move || pool.install(|| work(&caller)))?;
    py.detach(move || {
        let raised = loop {
            let errand = match inbox.recv_timeout(POLL) {
                Ok(errand) => Some(errand),
                Err(RecvTimeoutError::Timeout) => None,
                Err(RecvTimeoutError::Disconnected) => {
                    return worker.join().unwrap_or_else(|panic| resume_unwind(panic)).map_err(refused);
                }
            };
            if let Err(raised) = Python::attach(|py| {
                py.check_signals().and_then(|()| errand.map_or(Ok(()), |errand| errand(py)))
            }) {
                break raised;
            }
        };
        cancelled.store(true, Ordering::Relaxed);
        // Errands are now dropped unanswered, until the work ends.
        let deadline = Instant::now() + GRACE;
        while deadline
            .checked_duration_since(Instant::now())
            .is_some_and(|left| inbox.recv_timeout(left).is_ok())
        {}
        Err(raised)
    })
}
