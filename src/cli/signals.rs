//! The signals that ask a command to end.

use std::ffi::c_int;
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use std::{io, thread};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::low_level::emulate_default_handler;

/// How long a command has to tidy up before the signal takes its course.
const GRACE: Duration = Duration::from_secs(1);

/// Ctrl-C, a request to terminate, and a hang-up unless `nohup` has us ignore it.
pub fn ending() -> Vec<c_int> {
    #[cfg(unix)]
    if !is_ignored(signal_hook::consts::SIGHUP) {
        return vec![SIGINT, SIGTERM, signal_hook::consts::SIGHUP];
    }
    vec![SIGINT, SIGTERM]
}

/// Only Linux tells without `unsafe`.
#[cfg(unix)]
fn is_ignored(signal: c_int) -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask =
        status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    mask.is_some_and(|mask| mask >> (signal - 1) & 1 == 1)
}

/// Holds back an [`ending`] signal until this is dropped, for a moment at most, so that a child is ended first.
#[derive(Default)]
pub struct Deferral(Arc<OnceLock<c_int>>);

impl Deferral {
    pub fn start() -> io::Result<Self> {
        let deferral = Self::default();
        #[cfg(unix)]
        {
            let (mut signals, caught) = (signal_hook::iterator::Signals::new(ending())?, deferral.0.clone());
            thread::spawn(move || {
                if let Some(signal) = signals.forever().next() {
                    caught.get_or_init(|| signal);
                    thread::sleep(GRACE);
                    drop(Self(caught));
                }
            });
        }
        Ok(deferral)
    }

    pub fn is_signalled(&self) -> bool {
        self.0.get().is_some()
    }
}

impl Drop for Deferral {
    fn drop(&mut self) {
        if let Some(&signal) = self.0.get() {
            // It fails only for a signal that it does not know.
            let _ = emulate_default_handler(signal);
        }
    }
}
