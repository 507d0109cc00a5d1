//! No output destroys a file, and no text steers the terminal.
#![cfg(unix)]

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Command, Output};

use mirrorcheck::task::output::Outputs;

use crate::{BET, Folder};

/// Solves the bet in a shell, so that the arguments may redirect.
fn shell(folder: &Folder, arguments: &str) -> Output {
    let script = format!("\"$0\" run portfolio --rows relatives {arguments}");
    let mut command = Command::new("sh");
    command.current_dir(folder.0.path()).args(["-c", &script, env!("CARGO_BIN_EXE_mirrorcheck")]);
    command.output().unwrap()
}

#[test]
fn a_stream_is_written_through() {
    for (arguments, expected) in [
        ("--out /dev/stdout >> log", &["asset,weight", "objective"][..]),
        ("--out log >> log", &["asset,weight", "objective"]),
        ("--out /dev/stdout --report /dev/stdout >> log", &["asset,weight", "<html", "objective"]),
        ("--report /dev/stderr 2>> log", &["<html"]),
        ("--out /dev/fd/3 3>> log", &["asset,weight"]),
        ("--out /dev/stdout | cat >> log", &["asset,weight", "objective"]),
    ] {
        let folder = Folder::with(BET);
        folder.write("log", "earlier\n");
        assert!(shell(&folder, &format!("data {arguments}")).status.success(), "{arguments}");
        let log = folder.read("log");
        assert!(log.starts_with("earlier\n") && expected.iter().all(|text| log.contains(text)), "{log}");
    }
}

#[test]
fn an_input_or_a_read_only_file_is_refused() {
    let folder = Folder::with(BET);
    let path = |name| folder.0.path().join(name);
    symlink("data", path("soft")).unwrap();
    symlink("loop", path("loop")).unwrap();
    fs::hard_link(path("data"), path("hard")).unwrap();
    folder.write("kept", "mine");
    fs::set_permissions(path("kept"), Permissions::from_mode(0o444)).unwrap();
    for (arguments, expected) in [
        ("- --out data < data", "--out and standard input are the same file"),
        ("/dev/stdin --out data < data", "the same file"),
        ("data --out soft", "--out and the data are the same file"),
        ("data --report hard", "--report and the data are the same file"),
        ("data --out /dev/stdout >> data", "the same file"),
        ("data --start kept --report kept", "--report and --start are the same file"),
        ("data --out kept", "cannot write kept: it is read-only"),
        ("data --out loop", "loop"),
    ] {
        let output = shell(&folder, arguments);
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && message.contains(expected), "{arguments}: {message}");
    }
    assert_eq!([folder.read("data"), folder.read("kept")], [BET, "mine"]);
}

#[test]
fn a_link_is_followed_even_to_a_new_file() {
    let folder = Folder::with(BET);
    symlink("x.csv", folder.0.path().join("link")).unwrap();
    for _ in 0..2 {
        folder.solve("portfolio data --rows relatives --out link");
        assert!(folder.0.path().join("link").is_symlink() && folder.read("x.csv").starts_with("asset,"));
    }
}

#[test]
fn the_files_that_a_command_names_are_inputs() {
    let folder = Folder::with(BET);
    let data = folder.0.path().join("data");
    for word in ["FILE", "--script=FILE", "python3 'FILE' | cat"] {
        let mut outputs = Outputs::default();
        outputs.protect_command("the command", &[word.replace("FILE", data.to_str().unwrap())]);
        assert!(outputs.reserve("--report", &data).is_err(), "{word}");
    }
}

#[test]
fn names_paths_and_quoted_records_cannot_steer_the_terminal() {
    let name = "\u{1b}[2J\u{9b}1m\u{202e}x";
    let folder = Folder::with(&format!("a,{name}\n1,2\n1,0.6\n"));
    folder.write(name, &format!("a,b\n1,2\n1,{name}\n"));
    for arguments in ["data", "data --json", name, &format!("data --drop {name}{name}")] {
        let output = folder.run(&format!("portfolio --rows relatives {arguments}"));
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(text.contains("[2J") && !text.contains(['\u{1b}', '\u{9b}', '\u{202e}']), "{text:?}");
    }
    assert_eq!(folder.solve("portfolio data --rows relatives")["names"][1], name);
}
