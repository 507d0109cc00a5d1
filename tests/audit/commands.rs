//! `mirrorcheck audit`, on shell commands that behave and misbehave.
#![cfg(unix)]

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use serde_json::{Value as Json, json};

use crate::{Run, file_with};

/// Answers with the value of the only variable, and buffers its output.
const ECHO: &str = r#"sed "s/.*://; s/}//""#;

fn audit(arguments: &str, script: &str) -> Run {
    Run::new(&format!("audit --json {arguments} -- sh -c {}", shlex::try_quote(script).unwrap()))
}

/// The cases that an audit sends, if the command declines them all.
fn sent(arguments: &str) -> Vec<Json> {
    let log = file_with("");
    audit(arguments, &format!("tee -a {} | sed 's/.*/null/'", log.display())).json(3);
    let cases: Vec<Json> = fs::read_to_string(log).unwrap().lines().map(crate::json::parse).collect();
    assert!(!cases.is_empty());
    cases
}

fn floats(vector: &Json) -> Vec<f64> {
    vector.as_array().unwrap().iter().map(|entry| entry.as_f64().unwrap()).collect()
}

#[test]
fn a_right_command_passes_whether_or_not_it_buffers() {
    let line_by_line = r#"while read -r line; do line=${line#*:}; echo "${line%?}"; done"#;
    for script in [ECHO, line_by_line, &format!("{ECHO} | tail -n 100000")] {
        let report = audit("g --count 120 --max-ulp 0", script).json(0);
        assert_eq!(
            [&report["passed"], &report["cases"], &report["worst_ulp"]],
            [&json!(true), &json!(120), &json!(0.0)]
        );
    }
}

#[test]
fn a_wrong_command_fails_with_a_shrunk_case_that_replays() {
    let report = audit("'g*(1 + 1e-14)' --count 120", ECHO).json(1);
    assert!(
        report["passed"] == false && (45.0..91.0).contains(&report["worst_ulp"].as_f64().unwrap()),
        "{report}"
    );
    assert_eq!(floats(&report["worst_case"]["g"]).len(), 1);

    let worst = file_with(&report["worst_case"].to_string());
    let replayed = audit(&format!("'g*(1 + 1e-14)' --cases {}", worst.display()), ECHO).json(1);
    assert_eq!((&replayed["cases"], &replayed["worst_case"]), (&json!(1), &report["worst_case"]));
    audit("'g*(1 + 1e-14)' --count 120 --max-ulp 91", ECHO).json(0);
    audit("'g*(1 + 1e-14)' --count 120 --dtype f32", ECHO).json(0);
}

#[test]
fn the_text_ends_with_a_command_that_evaluates_the_worst_case() {
    let text = Run::new(&format!("audit 2*t --count 24 -- {ECHO}")).stdout;
    let command = text.lines().last().unwrap().trim().strip_prefix("mirrorcheck ").unwrap();
    assert!(text.contains("over budget") && Run::new(command).stdout.starts_with("fast"), "{text}");
}

#[test]
fn every_spelling_of_nan_and_infinity_is_read() {
    let infinite = file_with(r#"{"x": [1, 0], "y": [0, 1]}"#);
    let arguments = format!("'D(x,y)' --geometry entropy --cases {}", infinite.display());
    for (answer, status) in
        [("Infinity", 0), ("'\"inf\"'", 0), ("-Infinity", 1), ("NaN", 1), ("1e308", 1), ("null", 3)]
    {
        audit(&arguments, &format!("echo {answer}")).json(status);
    }
    assert_eq!(audit(&arguments, "echo NaN").json(1)["worst_ulp"], "inf");
}

#[test]
fn cases_are_float_literals_keyed_by_the_variables() {
    for case in sent("'bfbe(x,rho)' --geometry entropy --dtype f32 --dim 3 --count 40") {
        assert!(case.as_object().unwrap().len() == 3 && case["b"].is_array(), "{case}");
        assert!(
            case["x"].as_array().unwrap().iter().all(|entry| entry.is_f64()) && case["rho"].is_f64(),
            "{case}"
        );
        assert!(floats(&case["b"]).iter().map(|&b| f64::from(b as f32) == b).eq([true; 3]), "{case}");
    }
    let given = file_with(r#"{"x": [1], "A": [["1/2"]], "hinge": [1, [2], 0]}"#);
    let expected = json!({"x": [1.0], "A": [[0.5]], "hinge": [1.0, [2.0], 0.0]});
    assert_eq!(sent(&format!("'F(x)' --cases {}", given.display())), [expected]);
    assert!(sent("'E(dual_norm(noise + g))' --count 8")[0]["noise"][1][0] == 0.5);
}

#[test]
fn assumptions_and_set_bind_every_case() {
    for case in sent("'step(x,g,eta)' --geometry entropy --assume '0.01 < x <= 0.9' --set eta=2 --count 60") {
        assert!(floats(&case["x"]).iter().all(|x| (0.01..=0.9).contains(x)) && case["eta"] == 2.0, "{case}");
    }
    assert!(sent("'g[40]' --count 8").iter().all(|case| floats(&case["g"]).len() > 40));
    let report = audit("t --assume 't < 0' --count 12", ECHO).json(3);
    assert_eq!((&report["passed"], &report["cases"]), (&json!(false), &json!(0)));
}

#[test]
fn a_broken_command_gets_a_message_that_names_the_cause() {
    let scripts = [
        ("read line; echo 1; exit 7", "crashed (exit status: 7) after answering 1 of"),
        ("kill -9 $$", "signal: 9"),
        (&format!("{ECHO}; exit 1"), "crashed"),
        ("echo 1", "too few lines"),
        ("yes 1", "too many lines"),
        ("echo 1; echo loading", "line 2 of the command's output is not a JSON number"),
        ("echo '[1, null]'", "[1, null]"),
        ("yes | tr -d '\\n'", "a line is longer"),
    ];
    for (script, message) in scripts {
        audit("t", script).assert_error(message);
    }
    Run::new("audit t -- no-such-kernel").assert_error("cannot run `no-such-kernel`");
}

/// The helper shares this test's pipe for standard error, so the run ends only when the helper is gone too.
#[test]
fn a_command_that_hangs_is_ended_with_all_that_it_started() {
    let marker = file_with("");
    let script = format!("(sleep 30; echo survived > {}) & wait", marker.display());
    audit("t --timeout 0.2", &script).assert_error("hangs");
    assert_eq!(fs::read_to_string(marker).unwrap(), "");
}

#[test]
fn bad_usage_is_refused_before_the_command_runs() {
    audit("'D(x,y)' --domain simplices:2 --dim 3", ECHO).assert_error("dimension 3");
    audit("'D(x,y)' --geometry entropy --set x=[1,1]", ECHO).assert_error("sums to 2");
    audit("t --max-ulp -1", ECHO).assert_error("at least 0");
    let underflows = file_with(r#"{"t": 1e-60}"#);
    audit(&format!("t --dtype f32 --cases {}", underflows.display()), ECHO).assert_error("line 1");
    let overflows = file_with(r#"{"t": 1e60}"#);
    audit(&format!("t --dtype f32 --cases {}", overflows.display()), ECHO)
        .assert_error("as f32, `t` must be in floating-point range");
}

#[test]
fn the_page_shows_the_verdict_and_escapes_the_users_text() {
    let page = file_with("");
    audit(&format!("2*t --count 24 --report {}", page.display()), &format!("{ECHO} # <script>")).json(1);
    let html = fs::read_to_string(page).unwrap();
    assert!(html.contains("failed") && html.contains("<svg") && !html.contains("<script>"));
}

#[test]
fn a_softmax_that_breaks_only_at_huge_logits_fails() {
    let run = "audit 'exp(g)/sum(exp(g))' --dtype f32 --json -- python3 tests/audit/softmax_sentinel.py";
    let report = Run::new(run).json(1);
    assert_eq!([&report["failures"][0]["fault"], &report["grade"]], ["NaN", "faulty"]);
    assert_eq!(report["unresolved"], 0);
}

#[test]
fn a_command_that_declines_cases_is_inconclusive() {
    let cases = file_with(&"{\"t\": 2}\n".repeat(200));
    for first in [2, 28, 200] {
        let script = format!("sed '{first},$s/.*/null/' | {ECHO}");
        let report = audit(&format!("t --cases {}", cases.display()), &script).json(3);
        assert_eq!([&report["verdict"], &report["families"][0]["verdict"]], ["inconclusive"; 2]);
        assert_eq!((&report["declined"], &report["grade"]), (&json!(201 - first), &Json::Null));
    }
}

#[test]
fn the_page_replaces_neither_the_cases_nor_the_kernel() {
    let (cases, script) = (file_with("{\"t\": 2}"), file_with(ECHO));
    for (target, role) in [(&cases, "--cases"), (&script, "the audited command")] {
        let before = fs::read(target).unwrap();
        let (cases, script, target) = (cases.display(), script.display(), target.display().to_string());
        Run::new(&format!("audit t --cases {cases} --report {target} -- sh {script}")).assert_error(role);
        assert_eq!(fs::read(target).unwrap(), before);
    }
}

/// As above, the run ends only when the helper is gone.
#[test]
fn a_signal_ends_the_command_with_all_that_it_started() {
    // A child inherits a signal that is ignored, as under `nohup`, but not one that is handled.
    signal_hook::flag::register(signal_hook::consts::SIGHUP, Arc::new(AtomicBool::new(false))).unwrap();
    for (name, number) in [("HUP", 1), ("TERM", 15)] {
        let marker = file_with("");
        let script = format!("(sleep 30; echo survived > {}) & kill -{name} $PPID; wait", marker.display());
        let mut command = Command::new(env!("CARGO_BIN_EXE_mirrorcheck"));
        let status = command.args(["audit", "t", "--", "sh", "-c", &script]).output().unwrap().status;
        assert!(status.signal() == Some(number), "{name}: {status}");
        assert_eq!(fs::read_to_string(marker).unwrap(), "");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn under_nohup_a_hang_up_ends_nothing() {
    let script = format!("kill -HUP $PPID; {ECHO}");
    let words = [env!("CARGO_BIN_EXE_mirrorcheck"), "audit", "t", "--count", "8", "--", "sh", "-c", &script];
    assert!(Command::new("nohup").args(words).output().unwrap().status.success());
}
