//! The calibration of the Gaussian mechanism, and what a private run releases.

mod binary;

use approx::assert_ulps_eq;
use mirrorcheck::data::{Dataset, Matrix, Reader, Target};
use mirrorcheck::geometry::Setting;
use mirrorcheck::privacy::{Guarantee, PrivacyError, PrivateOptions, Training};
use mirrorcheck::solver::StepRule;
use mirrorcheck::task::run::{self, ModelKind, RunData, RunRequest};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn guarantee(text: &str) -> Guarantee {
    text.parse().unwrap()
}

fn entropy() -> Setting {
    Setting::parse("entropy", None, None).unwrap()
}

fn finish(mut training: Training) -> Vec<f64> {
    while training.step().unwrap() {}
    training.x().to_vec()
}

#[test]
fn calibration_is_exact_and_errs_towards_more_noise() {
    let cases = [
        (Guarantee::epsilon_for(2.0, &"1e-20".parse().unwrap()), 4.595_443_475_954_8),
        (guarantee("20,1e-5").sigma(), 0.290_041_418_032_795_8),
        (guarantee("0,1e-18").sigma(), 3.989_422_804_014_327e17),
    ];
    for (ours, nearest) in cases {
        assert!(ours == nearest || ours == f64::next_up(nearest), "{ours} against {nearest}");
    }
}

#[test]
fn the_two_directions_of_the_curve_agree() {
    for text in ["0.0078125,1e-9", "1,1e-5", "1000,1e-300", "1e6,0.5"] {
        let guarantee = guarantee(text);
        let (epsilon, sigma) = (guarantee.epsilon().nearest(), guarantee.sigma());
        assert!(Guarantee::epsilon_for(sigma, guarantee.delta()) <= epsilon, "{text}");
        assert!(Guarantee::epsilon_for(sigma.next_down(), guarantee.delta()) > epsilon, "{text}");
    }
}

#[test]
fn a_guarantee_out_of_range_is_refused() {
    for text in ["-1,1e-5", "1,0", "1,1", "1,-0.1", "1e7,0.1"] {
        assert!(matches!(text.parse::<Guarantee>(), Err(PrivacyError::OutOfRange { .. })), "{text}");
    }
    assert!(matches!("1".parse::<Guarantee>(), Err(PrivacyError::Malformed(_))));
    assert!(matches!("inf,0.1".parse::<Guarantee>(), Err(PrivacyError::Number(_))));
}

#[test]
fn the_plan_depends_on_the_shape_of_the_data_alone() {
    let options = PrivateOptions::new(guarantee("1,1e-5"), 2.0);
    let plan = |value: f64, label: f64| {
        let features = Matrix::dense(3, vec![value; 3000]).unwrap();
        Training::new(&features, &[label; 1000], &entropy(), &options).unwrap().plan()
    };
    let first = plan(0.0, 1.0);
    assert_eq!(first, plan(1e300, -1.0));
    let sensitivity = 2.0 * 2.0 * (first.steps as f64).sqrt() / 1000.0;
    assert_ulps_eq!(first.sigma, sensitivity * options.guarantee.sigma(), max_ulps = 16);
}

#[test]
fn two_runs_draw_different_noise_and_stop_at_the_planned_step() {
    let (features, labels) = (Matrix::dense(2, [1.0, 0.0].repeat(100)).unwrap(), [1.0; 100]);
    let options = PrivateOptions { steps: Some(3), ..PrivateOptions::new(guarantee("1,1e-5"), 1.0) };
    let start = || Training::new(&features, &labels, &entropy(), &options).unwrap();
    assert_ne!(finish(start()), finish(start()));
    let mut training = start();
    let taken: Vec<bool> = (0..5).map(|_| training.step().unwrap()).collect();
    assert_eq!((taken, training.steps()), (vec![true, true, true, false, false], 3));
}

#[test]
fn rules_that_look_at_the_data_are_refused() {
    let features = Matrix::dense(2, vec![1.0, 0.0]).unwrap();
    for rule in ["backtracking", "theorem1"] {
        let options = PrivateOptions {
            rule: rule.parse::<StepRule>().ok(),
            ..PrivateOptions::new(guarantee("1,1e-5"), 1.0)
        };
        assert!(matches!(
            Training::new(&features, &[1.0], &entropy(), &options),
            Err(PrivacyError::Solver(_))
        ));
    }
}

/// `mirrorcheck run logistic` on a file with these contents: the exit status, and all that it printed.
fn run(contents: &str, flags: &str) -> (i32, String) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, contents).unwrap();
    let arguments = format!("run logistic - --geometry entropy {flags}");
    let (status, out, error) = binary::mirrorcheck(&arguments, file.reopen().unwrap().into());
    (status, out + &error)
}

const PRIVATE: &str = "--private 1,1e-6 --clip 1";

#[test]
fn neighbouring_files_print_the_same_but_for_the_weights() {
    for (flags, pair) in [
        (
            "",
            ["id,a,label\n1,0.5,yes\n2,0.1,no\n3,0.3,yes\n", "id,a,label\n1e300,0,NO\n2,0.1,no\n3,0.3,yes\n"],
        ),
        ("", ["1,2,1\n2,2,1\n", "ann,sick,maybe\n2,2,1\n"]),
        ("--dim 2", ["+1 1:1\n-1 1:1\n", "1.0 2:1\n-1 1:1\n"]),
        ("--dim 2 --index-base 0", ["+1 1:1\n-1 1:1\n", "+1 0:1\n-1 1:1\n"]),
        ("--labels 1,2 --normalise", ["1,1,1\n1,1,1\n", "1,1,1\n1,1,2\n"]),
        ("", ["1,2,1\n2,2,1\n2,3,1\n1,1,0\n", "1,2,1\n2,2,1\n2,3,1\n5,7,0\n"]),
    ] {
        let [first, second] = pair.map(|contents| {
            let (status, json) = run(contents, &format!("{PRIVATE} {flags} --json"));
            let mut line: serde_json::Map<_, _> = serde_json::from_str(&json).expect(&json);
            assert_eq!((status, line.remove("x").unwrap().as_array().unwrap().len()), (0, 2));
            let text = run(contents, &format!("{PRIVATE} {flags}")).1;
            (line, text.split("solution").next().unwrap().to_owned())
        });
        assert_eq!(first, second);
    }
}

#[test]
fn a_record_that_would_change_the_others_is_refused_and_not_quoted() {
    for (contents, flags, expected) in [
        (
            "+1 1:1\n-1 0:777\n",
            "--dim 3",
            "line 2, column 4: this index is not among those that --index-base",
        ),
        ("+1 1:1\n-1 777:1\n", "--dim 3", "line 2, column 4: this index"),
        ("+1 1:1\n-1 777:1\n", "", "needs --dim"),
        ("1,1\n1,777\n", "", "line 2, column 2: this is not one of the labels"),
        (
            "1,777.5;100;1\n1,234;100;1\n",
            "",
            "line 1, column 1: a private run does not guess the decimal mark",
        ),
        ("ann,1,1\nsecret,1\n", "--drop 1", "line 2, column 3: the row does not have as many columns"),
        ("ann,1,1\nsecret;1;1\n", "--drop 1", "line 2: the line seems to have another separator"),
        ("\"secret,1,1\nbob\",1,1\n", "--drop 1 --separator comma", "line 1: a quote opens here"),
        ("1,1\n,\n", "", "line 2, column 1: this is not a finite number"),
        ("secret,secret2\n1,secret\n", "", "line 2, column 2: this is not one"),
        ("secret,secret2\n1,1\n", "--target y", "there is no column `y`"),
        (
            ",secret,y\n0,1,1\n",
            "",
            "line 1, column 1: this is not a finite number or a label; if this line names",
        ),
        ("Unnamed: 0,secret,y\n0,1,1\n", "", "pass --header"),
        ("\"secret\",\"y\"\n0,1,1\n", "", "pass --header"),
        ("1,1\n", "--missing drop", "--missing drop does not apply"),
    ] {
        let (status, message) = run(contents, &format!("{PRIVATE} {flags}"));
        assert!(status == 2 && message.contains(expected), "{contents:?}: {message}");
        assert!(!message.contains("secret") && !message.contains("777"), "{message}");
    }
}

#[test]
fn a_first_line_is_shown_only_if_the_flags_call_it_a_header() {
    let is_shown = |flags| {
        let (status, text) = run("secret,b,y\n1,2,1\n3,4,0\n", &format!("{PRIVATE} {flags}"));
        let is_shown = text.contains("secret");
        assert!(status == 0 && text.contains(if is_shown { "2 rows" } else { "3 rows" }), "{text}");
        is_shown
    };
    assert_eq!(
        ["", "--target 3 --drop 2", "--header", "--target y"].map(is_shown),
        [false, false, true, true]
    );
}

#[test]
fn a_first_line_of_words_adds_nothing_to_the_gradient() {
    let flags = "--private 1e6,0.1 --clip 2 --intercept --steps 1 --step constant:1 --json";
    let (_, json) = run("a,y\n1,1\n", flags);
    let intercept = serde_json::from_str::<serde_json::Value>(&json).expect(&json)["x"][1].as_f64().unwrap();
    // The one record's slope at the score 1, in a mean of two.
    assert!((intercept - 0.5 / (1.0 + 1_f64.exp())).abs() < 0.02, "{json}");
}

#[test]
fn a_start_that_has_the_names_opens_without_showing_them() {
    let start = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&start, "feature,weight\nb,0.25\nsecret,0.75\n").unwrap();
    let flags = format!("{PRIVATE} --steps 0 --json --start {}", start.path().display());
    let (_, json) = run("secret,b,y\n1,2,1\n", &flags);
    assert!(json.contains(r#""names":["1","2"],"x":[0.75,0.25]"#), "{json}");
}

/// The noise is fresh, but moves the accuracy by about one point.
#[test]
fn the_example_of_the_docs_learns() {
    let file = include_str!("../examples/data/trial.csv");
    let request = RunRequest {
        private: Some(guarantee("1,1e-6")),
        clip: Some(1.0),
        header: true,
        normalise: true,
        ..RunRequest::default()
    };
    let mut go_on = |_: run::RunEvent| std::ops::ControlFlow::Continue(());
    let result = run::run(ModelKind::Logistic, RunData::Text(file.into()), &request, &mut go_on).unwrap();
    let (x, data) =
        (&result.weights().x, Reader::default().dataset(file.as_bytes(), Target::Labels).unwrap().data);
    let scores =
        data.features.iter().map(|row| row.entries().map(|(column, value)| value * x[column]).sum::<f64>());
    let right = scores.zip(&data.targets).filter(|&(score, label)| score * label > 0.0).count();
    assert!(right > 1200, "{right} of 1500");
}

#[test]
fn the_library_refuses_a_seed() {
    let request = RunRequest {
        private: Some(guarantee("1,1e-6")),
        clip: Some(1.0),
        seed: Some(1),
        ..RunRequest::default()
    };
    let data = RunData::Text("1,1\n".into());
    let result = run::run(ModelKind::Logistic, data, &request, &mut |_| std::ops::ControlFlow::Continue(()));
    assert!(result.unwrap_err().to_string().starts_with("--seed cannot be used with --private"));
}

/// All that precedes the noise, without the record at `index`; `None` if the file is refused.
fn all_but(
    index: usize,
    lines: &[String],
    reader: &Reader,
) -> Option<impl PartialEq + std::fmt::Debug + use<>> {
    let mut data = reader.private_dataset(lines.join("\n").as_bytes()).ok()?.data;
    data.normalise();
    let Dataset { features, targets, names, labels } = data;
    let row =
        |row| (features.row(row).entries().filter(|entry| entry.1 != 0.0).collect::<Vec<_>>(), targets[row]);
    let others: Vec<_> = (0..features.rows()).filter(|&other| other != index).map(row).collect();
    Some((features.rows(), features.columns(), names, labels, others))
}

/// Compares files that differ in one record, of which many are invalid, and counts the valid pairs.
fn compare_neighbours(header: &str, usual: &str, any: &str, reader: &Reader) -> usize {
    let config = ProptestConfig {
        cases: 3000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    let [usual, any] = [usual, any].map(|pattern| prop::string::string_regex(pattern).unwrap());
    let files = (prop::collection::vec(usual, 2..7), any, prop::num::usize::ANY);
    let compared = std::cell::Cell::new(0);
    let outcome = proptest::test_runner::TestRunner::new(config).run(&files, |(mut lines, record, index)| {
        let index = index % lines.len();
        lines.insert(0, header.to_owned());
        let row = index + usize::from(!header.is_empty());
        let before = all_but(row, &lines, reader);
        lines[index + 1] = record;
        if let (Some(before), Some(after)) = (before, all_but(row, &lines, reader)) {
            prop_assert_eq!(before, after);
            compared.set(compared.get() + 1);
        }
        Ok(())
    });
    outcome.unwrap();
    compared.get()
}

#[test]
fn one_record_changes_nothing_but_its_own_row() {
    let number = r"(0|1|2|7203|1,5|1\.5|1,234|1\.234|1,000\.5|1\.000,5|1e300|True|5%)";
    let (label, note) =
        ("(1|0|-1|2|yes|No|1\\.0)", "(a|Total|Date|# a|2024-01-02|1:2 3:4|\"|\"a;b\"|;1;1;|,1,1,|)");
    let table = Reader { drop: vec!["1".into()], ..Reader::default() };
    for (mark, usual) in
        [(",", r"(1|2|1\.234)"), (";", "(1|2|1,234)"), ("\t", r"(1|2|1\.234)"), (" ", "(1|2)")]
    {
        let usual = ["(a|b)", usual, usual, "(1|0)"].join(mark);
        let any = format!(
            "{}|{}|{}",
            ["(a|Unnamed: 0|Date|)", "(a|# 1|NA)", "(b|)", "(y|yes)"].join(mark),
            [note, number, number, label].join(mark),
            [note, number, number, label].join("[,;]")
        );
        for header in [String::new(), ["who", "a", "b", "y"].join(mark)] {
            assert!(compare_neighbours(&header, &usual, &any, &table) > 100, "{mark:?}");
        }
    }
    let sparse = Reader { features: Some(3), ..Reader::default() };
    assert!(
        compare_neighbours("", "(1|-1)( 1:2)?( 2:1)?", &format!("{label}( [0-4]:[0-2]){{0,3}}"), &sparse)
            > 100
    );
}

#[test]
fn flags_that_would_break_the_guarantee_are_usage_errors() {
    for flag in ["--seed 1", "--certify 1", "--report r.html", "--scale", "--batch 1", "--tolerance 0.1"] {
        let (status, message) = run("1,1\n2,0\n", &format!("--private 1,1e-5 --clip 1 {flag}"));
        assert!(status == 2 && message.contains(flag.split(' ').next().unwrap()), "{flag}: {message}");
    }
    for flags in ["--private 1,1e-5", "--clip 1", "--private 1,1e-5 --clip 0", "--private 1,0 --clip 1"] {
        assert_eq!(run("1,1\n2,0\n", flags).0, 2, "{flags}");
    }
}
