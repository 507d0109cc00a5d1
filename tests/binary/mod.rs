//! Runs the `mirrorcheck` binary, for the tests of every command.

use std::process::{Command, Stdio};

/// The exit status, standard output and standard error, for arguments written as in a shell.
pub fn mirrorcheck(arguments: &str, input: Stdio) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mirrorcheck"));
    let output = command.args(shlex::split(arguments).unwrap()).stdin(input).output().unwrap();
    let [out, error] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code().unwrap(), out, error)
}
