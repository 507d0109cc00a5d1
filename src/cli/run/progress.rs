//! Progress bars, which show only on a terminal, and Ctrl-C.

use std::ops::ControlFlow;
use std::panic::resume_unwind;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, LazyLock};
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use mirrorcheck::solver::Progress;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use crate::cli::Result;
use mirrorcheck::task::report::rounded;

static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// The time between two looks at [`INTERRUPTED`].
const GLANCE: Duration = Duration::from_millis(100);

/// From now on Ctrl-C or `kill` ends the work in hand, so that its result can be printed; a second one ends
/// the program. A hang-up is left alone, for `nohup`.
pub fn catch_interrupts() -> Result<()> {
    let is_impatient = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        flag::register_conditional_default(signal, is_impatient.clone())?;
        flag::register(signal, INTERRUPTED.clone())?;
    }
    thread::spawn(move || {
        while !INTERRUPTED.load(Ordering::Relaxed) {
            thread::sleep(GLANCE);
        }
        // `timeout` sends its signal twice in a row, which is one request.
        thread::sleep(GLANCE);
        is_impatient.store(true, Ordering::Relaxed);
    });
    Ok(())
}

/// A bar that clears itself when it is dropped.
fn bar(length: u64, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(length).with_style(style).with_finish(ProgressFinish::AndClear)
}

/// A bar for a file that takes long enough to read.
pub fn reading(bytes: u64) -> ProgressBar {
    if bytes < 1 << 26 {
        ProgressBar::hidden()
    } else {
        bar(bytes, "{wide_bar} read {bytes} of {total_bytes}")
    }
}

/// A watcher for the solver. Unless the run `has_length`, its limit on steps bounds the time left.
pub fn solving(has_length: bool) -> impl FnMut(Progress) -> ControlFlow<()> {
    let left = if has_length { "{eta}" } else { "at most {eta}" };
    let bar = bar(0, &format!("{{wide_bar}} step {{human_pos}}, objective {{msg}}, {left} left"));
    move |progress| {
        bar.update(|state| {
            state.set_len(progress.limit);
            state.set_pos(progress.steps);
        });
        bar.set_message(rounded(progress.objective, 10));
        unless_stopped()
    }
}

/// A watcher that counts its calls and shows nothing else, not even a time, which would tell of the data.
pub fn counting(steps: u64) -> impl FnMut() -> ControlFlow<()> {
    let bar = bar(steps, "{wide_bar} step {human_pos} of {human_len}");
    move || {
        bar.inc(1);
        unless_stopped()
    }
}

fn unless_stopped() -> ControlFlow<()> {
    if INTERRUPTED.load(Ordering::Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
}

/// The result of `work`, unless Ctrl-C comes first.
pub fn unless_interrupted<T: Send + 'static>(
    label: &str,
    work: impl FnOnce() -> T + Send + 'static,
) -> Option<T> {
    let spinner = bar(0, &format!("{{spinner}} {label}, {{elapsed}}"));
    let (alive, ended) = mpsc::channel::<()>();
    let worker = thread::spawn(move || {
        let _until_it_ends = alive;
        work()
    });
    while ended.recv_timeout(GLANCE) == Err(RecvTimeoutError::Timeout) {
        if INTERRUPTED.load(Ordering::Relaxed) {
            return None;
        }
        spinner.tick();
    }
    Some(worker.join().unwrap_or_else(|panic| resume_unwind(panic)))
}
