//! The audit must be right in both directions: it catches each planted fault, and passes what is right.

#[path = "../binary/mod.rs"]
mod binary;
mod closures;
mod commands;
mod eval;
mod grades;
#[path = "../binary/json.rs"]
mod json;
mod strategies;
mod task;

use std::process::Stdio;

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
        let (status, stdout, stderr) = binary::mirrorcheck(arguments, Stdio::null());
        Self { status, stdout, stderr }
    }

    #[track_caller]
    fn json(&self, status: i32) -> Json {
        assert_eq!(self.status, status, "{self:?}");
        json::parse(&self.stdout)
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
