//! Ctrl-C, `kill` and a hang-up end the work in hand, so that its result can be saved.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::Duration;
use std::{io, thread};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use crate::cli::signals;

static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// The time between two looks at [`INTERRUPTED`].
const GLANCE: Duration = Duration::from_millis(100);

/// From now on the first signal only shows in [`flow`]; a second Ctrl-C or `kill` ends the program.
pub fn catch() -> io::Result<()> {
    let is_impatient = Arc::new(AtomicBool::new(false));
    for signal in signals::ending() {
        // A closing terminal and its shell may each send a hang-up.
        if matches!(signal, SIGINT | SIGTERM) {
            flag::register_conditional_default(signal, is_impatient.clone())?;
        }
        flag::register(signal, INTERRUPTED.clone())?;
    }
    thread::spawn(move || {
        while flow().is_continue() {
            thread::sleep(GLANCE);
        }
        // `timeout` sends its signal twice in a row, which is one request.
        thread::sleep(GLANCE);
        is_impatient.store(true, Ordering::Relaxed);
    });
    Ok(())
}

/// Whether the work may go on.
pub fn flow() -> ControlFlow<()> {
    if INTERRUPTED.load(Ordering::Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
}
