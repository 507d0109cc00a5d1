//! A child process that ends with its owner, together with all that it started.

use std::ffi::OsString;
use std::io;
use std::process::{Child, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};

pub struct Process(Child);

impl Process {
    /// Starts a program with its arguments, in a process group of its own. Its standard error is ours.
    pub fn start(words: &[OsString]) -> io::Result<(Self, ChildStdin, ChildStdout)> {
        let (program, arguments) = words.split_first().ok_or(io::ErrorKind::NotFound)?;
        let mut command = Command::new(program);
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut process = Self(command.spawn()?);
        let (input, output) =
            process.0.stdin.take().zip(process.0.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        Ok((process, input, output))
    }

    /// The exit status, if it has exited.
    pub fn status(&mut self) -> io::Result<Option<ExitStatus>> {
        self.0.try_wait()
    }
}

/// Each call can fail only if there is nothing left to end.
impl Drop for Process {
    fn drop(&mut self) {
        #[cfg(unix)]
        {
            use rustix::process::{Pid, Signal, kill_process_group};
            let _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
        }
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
