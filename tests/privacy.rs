//! The calibration of the Gaussian mechanism, and what a private run releases.

mod binary;

use approx::assert_ulps_eq;
use mirrorcheck::data::Matrix;
use mirrorcheck::geometry::Setting;
use mirrorcheck::privacy::{Error, Guarantee, Options, Training};
use mirrorcheck::solver::StepRule;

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
        assert!(matches!(text.parse::<Guarantee>(), Err(Error::OutOfRange { .. })), "{text}");
    }
    assert!(matches!("1".parse::<Guarantee>(), Err(Error::Malformed(_))));
    assert!(matches!("inf,0.1".parse::<Guarantee>(), Err(Error::Number(_))));
}

#[test]
fn the_plan_depends_on_the_shape_of_the_data_alone() {
    let options = Options::new(guarantee("1,1e-5"), 2.0);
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
    let options = Options { steps: Some(3), ..Options::new(guarantee("1,1e-5"), 1.0) };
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
        let options =
            Options { rule: rule.parse::<StepRule>().ok(), ..Options::new(guarantee("1,1e-5"), 1.0) };
        assert!(matches!(Training::new(&features, &[1.0], &entropy(), &options), Err(Error::Solver(_))));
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

#[test]
fn neighbouring_files_print_the_same_but_for_the_weights() {
    let neighbours = [
        ["id,a,label\n1,0.5,yes\n2,0.1,no\n3,0.3,yes\n", "id,a,label\n1e300,0,NO\n2,0.1,no\n3,0.3,yes\n"],
        ["+1 1:1\n-1 2:1\n1 1:2 2:1\n", "1.0\n-1 2:1\n1 1:2 2:1\n"],
    ];
    for pair in neighbours {
        let [first, second] = pair.map(|contents| {
            let (status, json) = run(contents, "--private 1,1e-5 --clip 1 --json");
            let mut line: serde_json::Map<_, _> = serde_json::from_str(&json).unwrap();
            assert_eq!((status, line.remove("x").unwrap().as_array().unwrap().len()), (0, 2));
            let text = run(contents, "--private 1,1e-5 --clip 1").1;
            (line, text.split("solution").next().unwrap().to_owned())
        });
        assert_eq!(first, second);
    }
}

#[test]
fn flags_that_would_break_the_guarantee_are_usage_errors() {
    for flag in ["--seed 1", "--certify 1", "--report r.html", "--scale", "--batch 1", "--tolerance 0.1"] {
        let (status, message) = run("1 1:1\n-1 2:1\n", &format!("--private 1,1e-5 --clip 1 {flag}"));
        assert!(status == 2 && message.contains(flag.split(' ').next().unwrap()), "{flag}: {message}");
    }
    for flags in ["--private 1,1e-5", "--clip 1", "--private 1,1e-5 --clip 0", "--private 1,0 --clip 1"] {
        assert_eq!(run("1 1:1\n-1 2:1\n", flags).0, 2, "{flags}");
    }
}
