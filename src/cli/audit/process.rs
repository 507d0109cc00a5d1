//! A child process that ends with its owner, together with all that it started.

use std::ffi::OsString;
use std::io;
use std::process::{Child, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

/// The one process that is running, where the signal handler can reach it.
static RUNNING: Mutex<Option<Child>> = Mutex::new(None);

/// Owns [`RUNNING`].
pub struct Process(());

impl Process {
    /// The child has a process group of its own, which Ctrl-C does not reach unless it is passed on.
    pub fn end_on_signals() -> io::Result<()> {
        #[cfg(unix)]
        {
            use signal_hook::consts::{SIGINT, SIGTERM};
            let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM])?;
            thread::spawn(move || {
                for signal in &mut signals {
                    // The lock is kept, so that no next batch starts.
                    let mut running = running();
                    end(&mut running);
                    let _ = signal_hook::low_level::emulate_default_handler(signal);
                }
            });
        }
        Ok(())
    }

    /// Starts a program with its arguments. Its standard error is ours.
    pub fn start(words: &[OsString]) -> io::Result<(Self, ChildStdin, ChildStdout)> {
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).stdin(Stdio::piped()).stdout(Stdio::piped());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut running = running();
        let child = running.insert(command.spawn()?);
        let (input, output) = child.stdin.take().zip(child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        Ok((Self(()), input, output))
    }

    /// The exit status, if it exits in time.
    pub fn status_within(&mut self, time: Duration) -> io::Result<Option<ExitStatus>> {
        let start = Instant::now();
        loop {
            let status = running().as_mut().map_or(Ok(None), Child::try_wait)?;
            if status.is_some() || start.elapsed() >= time {
                return Ok(status);
            }
            thread::sleep(Duration::from_millis(2));
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        end(&mut running());
    }
}

fn running() -> MutexGuard<'static, Option<Child>> {
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Each call can fail only if there is nothing left to end.
fn end(running: &mut Option<Child>) {
    let Some(mut child) = running.take() else { return };
    #[cfg(unix)]
    {
        use rustix::process::{Pid, Signal, kill_process_group};
        let _ = kill_process_group(Pid::from_child(&child), Signal::KILL);
    }
    let _ = child.kill();
    let _ = child.wait();
}
