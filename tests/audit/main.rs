//! The audit must be right in both directions: it catches each planted fault, and passes what is right.

mod closures;
mod commands;
mod eval;
mod strategies;

use std::process::Command;

use mirrorcheck::geometry::Setting;
use serde_json::Value as Json;

fn setting(geometry: &str, domain: &str) -> Setting {
    Setting::parse(geometry, Some(domain), None).unwrap()
}

/// What a run of the binary left behind.
#[derive(Debug)]
struct Run {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Run {
    /// Runs `mirrorcheck` with arguments as a shell would split them.
    fn new(arguments: &str) -> Self {
        let words = shlex::split(arguments).unwrap();
        let output = Command::new(env!("CARGO_BIN_EXE_mirrorcheck")).args(words).output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code().unwrap(), stdout, stderr }
    }

    #[track_caller]
    fn json(&self, status: i32) -> Json {
        assert_eq!(self.status, status, "{self:?}");
        serde_json::from_str(&self.stdout).unwrap()
    }

    #[track_caller]
    fn assert_error(&self, message: &str) {
        assert!(self.status == 2 && self.stderr.contains(message), "no `{message}` in {self:?}");
    }
}

fn file_with(text: &str) -> tempfile::TempPath {
    let path = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    std::fs::write(&path, text).unwrap();
    path
}
