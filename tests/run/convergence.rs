//! What a run says of its result is true, and an intercept is free.

use approx::assert_abs_diff_eq;
use serde_json::Value;

use crate::inputs::folder;
use crate::{Folder, SEEDLINGS, numbers};

fn objective(result: &Value) -> f64 {
    result["objective"].as_f64().unwrap()
}

/// The JSON of a run that stops short for this `cause`.
#[track_caller]
fn stopped_short(folder: &Folder, arguments: &str, cause: &str) -> Value {
    let output = folder.run(&format!("{arguments} --json"));
    let result: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(output.status.code() == Some(3) && result["converged"] == false, "{result}");
    assert!(result["status"].as_str().unwrap().contains(cause), "{result}");
    result
}

#[test]
fn the_fourth_power_of_a_year_is_fitted_as_far_as_f64_goes() {
    let result = stopped_short(&folder("converged.csv"), "least-squares data --intercept", "ill-conditioned");
    assert_abs_diff_eq!(objective(&result), 0.01521, epsilon = 1e-4);
}

#[test]
fn one_huge_column_hides_no_component() {
    let result = folder("one-huge-column.csv").solve("autoencoder data --rank 2");
    assert_abs_diff_eq!(objective(&result), 0.50780, epsilon = 5e-6);
}

#[test]
fn ridge_leaves_the_intercept_alone() {
    let result =
        folder("intercept.csv").solve("least-squares data --intercept --reg elastic:0:1 --certify 3");
    assert_abs_diff_eq!(objective(&result), 77.0 / 72.0, epsilon = 1e-12);
    assert_abs_diff_eq!(&numbers(&result["x"])[..], &[7.0 / 9.0, 1819.0 / 18.0][..], epsilon = 1e-10);
    assert!(result["certified"]["gap"].as_f64().unwrap() < 1e-12);
}

#[test]
fn a_private_intercept_is_free_too() {
    // With nine labels in ten negative, the intercept must leave the orthant.
    let folder = Folder::with(&format!("{}0,1\n", "0,0\n".repeat(9)).repeat(300));
    for more in ["--geometry entropy", "--domain orthant --reg l1:1"] {
        let result =
            folder.solve(&format!("logistic data --intercept --private 8,1e-6 --clip 1 --steps 50 {more}"));
        assert_abs_diff_eq!(numbers(&result["x"])[1], -(9_f64.ln()), epsilon = 0.3);
    }
}

#[test]
fn a_stored_solution_whose_intercept_shared_the_simplex_opens() {
    let folder = Folder::with("a,b,y\n1,0,1\n0,1,0\n");
    folder.write("x.csv", "feature,weight\na,0.125\nb,0.375\nintercept,0.5\n");
    let result = folder.solve("least-squares data --intercept --geometry entropy --start x.csv --steps 0");
    assert_eq!(numbers(&result["x"]), [0.25, 0.75, 0.5]);
    folder.solve("logistic data --intercept --geometry entropy --start x.csv --private 1,1e-6 --clip 1");
}

#[test]
fn sigmoid_does_at_least_as_well_as_the_logistic_solution() {
    // One record in eight is positive, and the feature is far from zero.
    let record = |i: u32| format!("{},{}\n", 1000 + 5 * i + i * 37 % 61, u32::from(i >= 70));
    let folder = Folder::with(&(0..80).map(record).collect::<String>());
    folder.solve("logistic data --intercept --out x.csv");
    let logistic = objective(&folder.solve("sigmoid data --intercept --start x.csv --steps 0"));
    assert!(logistic < 0.1 && objective(&folder.solve("sigmoid data --intercept")) <= logistic);
}

#[test]
fn separable_classes_have_no_minimiser() {
    let folder = Folder::with("1,no\n2,no\n3,yes\n");
    stopped_short(&folder, "logistic data --intercept", "separable");
    assert_eq!(folder.solve("logistic data --intercept --reg elastic:0:0.01")["converged"], true);
    stopped_short(&Folder::with("1,no\n2,no\n2,yes\n3,yes\n"), "logistic data --intercept", "separable");
}

#[test]
fn a_run_that_diverged_does_not_exit_0() {
    let steps = "least-squares data --step constant:100 --steps 4";
    stopped_short(&folder("large-constant.csv"), steps, "diverged");
    stopped_short(&Folder::with("0,1\n1,1\n"), steps, "diverged");
    let folder = Folder::with(SEEDLINGS);
    stopped_short(&folder, "logistic data --drop plot --batch 4 --step constant:100 --steps 50", "diverged");
}

#[test]
fn a_gap_is_never_worse_than_the_lower_bound_gives() {
    let result =
        Folder::with(SEEDLINGS).solve("logistic data --drop plot --domain ball:1e9 --steps 1 --certify 0");
    assert!(result["certified"]["gap"].as_f64().unwrap() <= objective(&result) + 1e-12);
}

#[test]
fn the_released_names_for_second_order_steps_still_work() {
    let result = Folder::with(SEEDLINGS).solve("least-squares data --drop plot,survived --scale --no-leaps");
    assert!(result["leaps"] == 0 && result["step"] == "backtracking");
}

/// Unless it stops short, the run ends at the optimum.
#[track_caller]
fn assert_is_honest(data: &str, arguments: &str, optimum: f64) {
    let result: Value =
        serde_json::from_slice(&Folder::with(data).run(&format!("{arguments} --json")).stdout).unwrap();
    assert!(result["converged"] == false || (objective(&result) / optimum - 1.0).abs() < 1e-6, "{result}");
}

#[test]
fn a_huge_record_or_column_does_not_make_the_other_errors_vanish() {
    // The first record has a column of its own. The others have the slope 13/14, and squared errors of 27/14.
    assert_is_honest("0,1,1e16\n1,0,1\n2,0,3\n3,0,2\n", "least-squares data --batch 2", 27.0 / 112.0);
    // The columns are orthogonal, so the least of them is left.
    let columns = "1e18,2,1\n1e18,-2,1\n1e18,2,-1\n1e18,-2,-1\n";
    assert_is_honest(columns, "autoencoder data --rank 2", 0.5);
}

#[test]
fn a_huge_entry_on_the_tail_of_the_logistic_loss_hides_nothing() {
    for entry in ["1e13", "1e15", "1e20"] {
        let result = Folder::with(&format!("a,y\n{entry},1\n1,1\n1,1\n1,1\n1,0\n")).solve("logistic data");
        assert_abs_diff_eq!(
            objective(&result),
            (3.0 * (4.0_f64 / 3.0).ln() + 4.0_f64.ln()) / 5.0,
            epsilon = 1e-9
        );
    }
}

#[test]
fn a_huge_penalty_on_a_forbidden_action_hides_no_better_one() {
    let table = "state,action,next,probability,reward\na,banned,a,1,-1e30\na,fair,a,1,1\na,best,a,1,2\n";
    for flags in ["--batch 4", "--no-second-order"] {
        assert_is_honest(table, &format!("mdp data --gamma 0.9 {flags}"), -20.0);
    }
}

#[test]
fn a_date_beside_thousands_of_dummies_is_fitted_or_said_not_to_be() {
    // Each store has its own level, and three days that lie 1, −2 and 1 tenths off a line.
    let record = |first: usize, row: usize| {
        let (store, day) = (row / 3, row % 3);
        let target = (store % 7 + day) as f64 + [0.1, -0.2, 0.1][day];
        format!("{target} {}:1 2301:{}\n", store + 1, first + store % 5 + 9 * day)
    };
    for first in [20_240_101, 1_700_000_000] {
        let data: String = (0..3 * 2300).map(|row| record(first, row)).collect();
        assert_is_honest(&data, "least-squares data", 0.01);
    }
}
