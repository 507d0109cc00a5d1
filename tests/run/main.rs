//! `mirrorcheck run`, from the file to the output.

mod convergence;
mod costs;
mod inputs;
mod library;
mod outputs;

use std::fs;
use std::process::{Command, Output};

use approx::assert_abs_diff_eq;
use serde_json::{Value, json};
use tempfile::TempDir;

/// Cash, and a bet that gains 100 % or loses 40 %: the best portfolio stakes three quarters.
const BET: &str = "cash,bet\n1,2\n1,0.6\n";
const SEEDLINGS: &str = include_str!("../../examples/data/seedlings.csv");

/// A folder with the file `data`, in which to run commands.
struct Folder(TempDir);

impl Folder {
    fn with(data: &str) -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("data", data);
        folder
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mirrorcheck"));
        command.current_dir(self.0.path()).arg("run").args(arguments.split_whitespace());
        command
    }

    fn run(&self, arguments: &str) -> Output {
        self.command(arguments).output().unwrap()
    }

    /// The JSON of a run that succeeds, and prints nothing else.
    #[track_caller]
    fn solve(&self, arguments: &str) -> Value {
        let output = self.run(&format!("{arguments} --json"));
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
        serde_json::from_slice(&output.stdout).unwrap()
    }

    #[track_caller]
    fn assert_refused(&self, arguments: &str, expected: &str) {
        let output = self.run(arguments);
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && message.contains(expected), "{arguments}: {output:?}");
        assert!(output.stdout.is_empty(), "{arguments}: {output:?}");
    }
}

fn numbers(value: &Value) -> Vec<f64> {
    value.as_array().unwrap().iter().map(|entry| entry.as_f64().unwrap()).collect()
}

#[test]
fn each_model_reaches_a_known_optimum_with_certificates() {
    let labelled = "a,y\n1,yes\n1,yes\n1,yes\n1,no\n";
    let chain = "state,action,next_state,probability,reward\nin,stay,in,1,1\nin,quit,out,1,3\n";
    let cases: [(&str, &str, f64, &[f64]); 6] = [
        ("portfolio data --rows relatives", BET, -(1.225_f64.ln()) / 2.0, &[0.25, 0.75]),
        ("least-squares data --intercept", "0,1\n1,3\n2,5\n", 0.0, &[2.0, 1.0]),
        ("logistic data", labelled, 4_f64.ln() - 0.75 * 3_f64.ln(), &[3_f64.ln()]),
        ("sigmoid data --domain box:-1:1", labelled, 0.25 + 0.5 / (1.0 + 1_f64.exp()), &[1.0]),
        ("autoencoder data --rank 1", "3,0\n0,1\n", 0.25, &[]),
        ("mdp data --gamma 0.75", chain, -2.0, &[1.0, 0.0]),
    ];
    for (arguments, data, objective, x) in cases {
        let result = Folder::with(data).solve(&format!("{arguments} --certify 3"));
        assert_abs_diff_eq!(result["objective"].as_f64().unwrap(), objective, epsilon = 1e-9);
        assert_abs_diff_eq!(&numbers(&result["x"])[..x.len()], x, epsilon = 1e-5);
        assert!(result["bfbe"].as_f64().unwrap() < 1e-6 && result["ell"].as_f64().unwrap() > 0.0);
        let checked = json!(result["steps"].as_u64().unwrap().min(3));
        assert_eq!(
            [&result["certified"]["steps"], &result["certified"]["held"]],
            [&checked; 2],
            "{arguments}"
        );
        assert_eq!(result["names"].as_array().unwrap().len(), numbers(&result["x"]).len());
    }
}

#[test]
fn fixed_steps_on_an_mdp_without_a_future_are_certified() {
    let folder = Folder::with("state,action,next_state,probability,reward\na,x,a,1,1\na,y,a,1,0\n");
    let result = folder.solve("mdp data --gamma 0 --step constant --steps 3 --certify 3");
    assert_eq!(result["certified"]["held"], 3);
}

#[test]
fn the_text_says_what_was_certified() {
    let text = |arguments| String::from_utf8(Folder::with(BET).run(arguments).stdout).unwrap();
    assert!(text("portfolio data --rows relatives").contains("certified  nothing"));
    let certified = text("portfolio data --rows relatives --steps 2 --certify 5");
    assert!(certified.contains("2 of 2 checked steps") && certified.contains("Lemma 1a"), "{certified}");
}

#[test]
fn a_run_that_stops_short_says_so() {
    let output = Folder::with("1,5\n").run("least-squares data --step constant:1e-9");
    assert_eq!(output.status.code(), Some(3));
    assert!(String::from_utf8_lossy(&output.stdout).contains("stopped short"));
}

#[test]
fn a_seed_fixes_a_stochastic_run() {
    let folder = Folder::with(SEEDLINGS);
    let x = |more| {
        folder.solve(&format!("logistic data --drop plot --scale --batch 4 --steps 50 {more}"))["x"].take()
    };
    assert_eq!(x("--seed 1 --threads 1"), x("--seed 1 --threads 2"));
    assert_ne!(x("--seed 1"), x("--seed 2"));
}

#[test]
fn a_flag_that_does_not_apply_is_refused() {
    let folder = Folder::with(BET);
    for (arguments, expected) in [
        ("portfolio data", "needs --rows"),
        ("autoencoder data", "needs --rank"),
        ("mdp data", "needs --gamma"),
        ("logistic data --rows prices", "--rows does not apply"),
        ("logistic data --rank 1", "--rank does not apply"),
        ("sigmoid data --gamma 0.5", "--gamma does not apply"),
        ("autoencoder data --rank 1 --target 1", "--target does not apply"),
        ("portfolio data --rows prices --intercept", "--intercept does not apply"),
        ("mdp data --gamma 0.5 --scale", "--scale does not apply"),
        ("logistic data --dim 3", "--dim does not apply"),
        ("logistic data --batch 2 --no-leaps", "only to backtracking"),
        ("logistic data --batch 0", "positive whole number"),
        ("portfolio data --rows prices --geometry euclidean --domain free", "does not fit"),
        ("logistic absent", "absent: "),
    ] {
        folder.assert_refused(arguments, expected);
    }
}

#[test]
fn a_run_continues_from_its_own_output() {
    let uneven = "a,left,b,1,1\na,right,a,1,0\na,wait,a,1,0.25\nb,back,a,1,0\nb,wait,b,1,0.5\n";
    for (arguments, data) in [
        ("least-squares data --drop plot,survived --scale --intercept", SEEDLINGS),
        ("autoencoder data --rank 2 --drop 1,7 --scale max", SEEDLINGS),
        ("mdp data --gamma 0.5", uneven),
    ] {
        let folder = Folder::with(data);
        let objective = |more| folder.solve(&format!("{arguments} {more}"))["objective"].as_f64().unwrap();
        let first = objective("--steps 2 --out x.csv");
        assert_abs_diff_eq!(objective("--steps 0 --start x.csv"), first, epsilon = 1e-12);
        let second = objective("--steps 2 --start x.csv --out x.csv");
        assert!(second < first, "{arguments}");
        assert_abs_diff_eq!(objective("--steps 0 --start x.csv"), second, epsilon = 1e-12);
    }
}

#[test]
fn a_failed_run_leaves_every_file_as_it_was() {
    let folder = Folder::with(BET);
    folder.write("x.csv", "asset,weight\ncash,1\nbet,1\n");
    for (more, expected) in [
        ("--start x.csv --out x.csv", "x.csv: the point is outside the domain"),
        ("--out ./data", "the same file"),
        ("--out new --report ./new", "the same file"),
        ("--out absent/x.csv", "cannot write absent/x.csv"),
        ("--report .", "cannot write"),
    ] {
        folder.assert_refused(&format!("portfolio data --rows relatives {more}"), expected);
    }
    assert_eq!([folder.read("data"), folder.read("x.csv")], [BET, "asset,weight\ncash,1\nbet,1\n"]);
    assert_eq!(fs::read_dir(folder.0.path()).unwrap().count(), 2);
}

#[test]
fn the_report_is_self_contained_and_names_stay_text() {
    let folder = Folder::with("<script>alert(1)</script>,=cmd()\n1,2\n1,0.6\n");
    folder.solve("portfolio data --rows relatives --certify 2 --report r.html --out x.csv");
    let page = folder.read("r.html");
    assert_eq!(page.matches("<svg").count(), 2);
    assert!(page.contains("alert(1)") && page.contains("bgm") && page.contains("Lemma 1a"));
    assert!(["<script", "://", "src=", "href=", "NaN"].iter().all(|text| !page.contains(text)));
    assert!(folder.read("x.csv").contains("\n'=cmd(),"));
}

#[test]
fn the_report_stays_small_however_long_or_wide_the_run() {
    let folder = Folder::with("1 1:1 5000:1\n-1 2:1\n");
    folder.solve("logistic data --steps 2000 --step constant --report r.html");
    let page = folder.read("r.html");
    assert!(page.len() < 100_000 && page.contains("4900 more rows") && page.contains("Theorem 1"));
}

#[test]
fn a_closed_pipe_is_no_error() {
    let folder = Folder::with(BET);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output =
        folder.command("portfolio data --rows relatives --out x.csv").stdout(writer).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    assert!(folder.read("x.csv").starts_with("asset,weight\ncash,"));
}

/// Starts an endless run with this option of `env`, and sends it a signal once it catches them.
#[cfg(target_os = "linux")]
fn signalled(folder: &Folder, option: &str, signal: &str) -> std::process::Child {
    let arguments = "run portfolio data --rows relatives --batch 1 --steps 10000000000 --json --out x.csv";
    let mut command = Command::new("env");
    command.arg(option).arg(env!("CARGO_BIN_EXE_mirrorcheck")).args(arguments.split(' '));
    let child = command.current_dir(folder.0.path()).stdout(std::process::Stdio::piped()).spawn().unwrap();
    while !(catches(&child, 2) && catches(&child, 15) && (catches(&child, 1) || option.contains("ignore"))) {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]).status().unwrap();
    child
}

#[cfg(target_os = "linux")]
fn catches(child: &std::process::Child, signal: u32) -> bool {
    let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
    let caught = status.lines().find_map(|line| line.strip_prefix("SigCgt:")).unwrap();
    u64::from_str_radix(caught.trim(), 16).unwrap() & (1 << (signal - 1)) != 0
}

#[test]
#[cfg(target_os = "linux")]
fn a_signal_prints_and_saves_the_result_so_far() {
    for signal in ["INT", "TERM", "HUP"] {
        let folder = Folder::with(BET);
        let output = signalled(&folder, "--default-signal", signal).wait_with_output().unwrap();
        let result: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!((output.status.code(), &result["converged"]), (Some(3), &json!(false)));
        assert!(result["status"].as_str().unwrap().contains("interrupted"));
        let saved = folder.read("x.csv");
        let bet: f64 = saved.trim().rsplit(',').next().unwrap().parse().unwrap();
        assert_abs_diff_eq!(bet, numbers(&result["x"])[1], epsilon = 1e-15);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_hang_up_stays_ignored_under_nohup() {
    let folder = Folder::with(BET);
    let mut child = signalled(&folder, "--ignore-signal=HUP", "HUP");
    let is_caught = catches(&child, 1);
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(!is_caught);
}
