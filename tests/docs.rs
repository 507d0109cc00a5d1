//! The commands that the docs show, and the examples, run as a reader would run them.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn files(folder: &str, extension: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(Path::new(ROOT).join(folder)).unwrap().map(|entry| entry.unwrap().path());
    let mut paths: Vec<PathBuf> =
        paths.filter(|path| path.extension().is_some_and(|own| own == extension)).collect();
    paths.sort();
    paths
}

fn pages() -> Vec<(PathBuf, String)> {
    let paths = [files(".", "md"), files("docs", "md")].concat();
    paths.into_iter().map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

/// The fenced blocks that are marked with `language`.
fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    let fenced = page.split("```").skip(1).step_by(2);
    fenced.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

fn shell(script: &str) -> Output {
    let binary = Path::new(env!("CARGO_BIN_EXE_mirrorcheck")).parent().unwrap();
    let path = format!("{}:{}", binary.display(), env::var("PATH").unwrap());
    Command::new("bash").args(["-e", "-c", script]).current_dir(ROOT).env("PATH", path).output().unwrap()
}

fn assert_exits_with(statuses: &[i32], script: &str, page: &Path) {
    let output = shell(script);
    assert!(
        output.status.code().is_some_and(|status| statuses.contains(&status)),
        "{}: `{script}` ended with {}\n{}",
        page.display(),
        output.status,
        String::from_utf8_lossy(&output.stderr)
    );
}

#[test]
fn every_relative_link_has_a_target() {
    for (path, page) in pages() {
        let prose: String = page.split('`').step_by(2).collect();
        for link in prose.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next()) {
            assert!(
                link.contains("://") || path.parent().unwrap().join(link).exists(),
                "{}: {link}",
                path.display()
            );
        }
    }
}

/// A `sh` block must succeed. A `console` block shows its commands after `$`, and they may end in a refutation.
#[test]
#[ignore = "slow; `make test` runs it"]
fn the_commands_in_the_docs_run() {
    fs::create_dir_all(Path::new(ROOT).join("target")).unwrap();
    for (path, page) in pages() {
        for script in blocks(&page, "sh") {
            assert_exits_with(&[0], script, &path);
        }
        for session in blocks(&page, "console") {
            for command in session.replace("\\\n", "").lines().filter_map(|line| line.strip_prefix("$ ")) {
                assert_exits_with(&[0, 1], command, &path);
            }
        }
    }
}

#[test]
#[ignore = "slow; `make test` runs it"]
fn the_examples_run() {
    for path in files("examples", "rs") {
        let name = path.file_stem().unwrap().to_string_lossy();
        assert_exits_with(&[0], &format!("cargo run --quiet --example {name}"), &path);
    }
}
