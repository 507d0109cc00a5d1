//! Step rules, seeds, threads, and what a run records.

use std::num::NonZeroUsize;
use std::ops::ControlFlow;

use approx::assert_relative_eq;
use mirrorcheck::geometry::Kernels;
use mirrorcheck::problem::{Declared, Linear};
use mirrorcheck::solver::{
    Descent, Options, Schedule, SolverError, StepRule, Stop, Theorem1, solve, solve_watched,
};

use crate::{Bowl, labels, relatives, setting, uniform};

fn stochastic(steps: u64, seed: u64) -> Options {
    Options { steps: Some(steps), batch: NonZeroUsize::new(2), seed, ..Options::default() }
}

#[test]
fn a_weight_comes_back_after_ten_thousand_steps_against_it() {
    let mut descent = Descent::new(&setting("entropy"), vec![0.5, 0.5]).unwrap();
    descent
        .run(10_000, Schedule::Constant(1.0), |_, gradient| gradient.copy_from_slice(&[0.0, 1.0]))
        .unwrap();
    assert_eq!(descent.x(), [1.0, Kernels::WEIGHT_FLOOR]);
    descent.run(500, Schedule::Constant(1.0), |_, gradient| gradient.copy_from_slice(&[0.0, -1.0])).unwrap();
    assert!(descent.x()[1] > 0.999 && descent.steps() == 10_500);
}

#[test]
fn each_rule_takes_its_steps() {
    // A step of η multiplies the distance from 1 by 1 − 2η, and ℓ = 4.
    let (model, free) = (Declared::new(Bowl(vec![2.0]), 1, 4.0), setting("euclidean"));
    let distance = |rule: &str, batch| {
        let (rule, batch) = (Some(rule.parse().unwrap()), NonZeroUsize::new(batch));
        1.0 - solve(&model, &free, &Options { steps: Some(2), rule, batch, ..Options::default() }).unwrap().x
            [0]
    };
    assert_relative_eq!(distance("constant", 0), 0.75 * 0.75);
    assert_relative_eq!(distance("0.25", 0), 0.25);
    assert_relative_eq!(distance("sqrt", 1), 0.75 * (1.0 - 0.25 / 2_f64.sqrt()));
    // η = √(2/(64·4·2)) = 1/16.
    assert_relative_eq!(distance("theorem1:64:2", 1), 0.875 * 0.875);
    let default = solve(&model, &free, &stochastic(1, 0)).unwrap();
    assert_eq!((default.schedule, default.x), (None, vec![0.5]));
    for text in ["", "fast", "constant:0", "sqrt:1:2", "-1", "nan", "backtracking:2"] {
        assert_eq!(text.parse::<StepRule>(), Err(SolverError::UnknownRule(text.to_owned())));
    }
}

#[test]
fn theorem_1s_bound_is_at_least_its_sums() {
    let (theorem, schedule) = (Theorem1 { ell: 2.0, sigma2: 3.0, lambda0: 5.0 }, Schedule::InverseRoot(0.25));
    for steps in [1, 2, 1000] {
        let sum = |power| (0..steps).map(|t| schedule.size(t).powi(power)).sum::<f64>();
        let ratio = theorem.bound(schedule, steps) / ((15.0 + 36.0 * sum(2)) / sum(1));
        assert!((1.0..1.25).contains(&ratio), "{ratio}");
    }
}

#[test]
fn a_seed_fixes_the_run_whatever_is_recorded() {
    let (model, simplex) = (Linear::portfolio(relatives(50, 11)).unwrap(), setting("entropy"));
    let x = |options| solve(&model, &simplex, &options).unwrap().x;
    assert_eq!(x(stochastic(3000, 1)), x(Options { keep: 7, trace: true, ..stochastic(3000, 1) }));
    assert_ne!(x(stochastic(3000, 1)), x(stochastic(3000, 2)));
}

#[test]
fn the_result_does_not_depend_on_the_number_of_threads() {
    let run = |threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let model = Linear::logistic(uniform(20_000, 40), labels(&uniform(20_000, 40), 5)).unwrap();
            solve(&model, &setting("euclidean"), &Options { steps: Some(4), ..Options::default() }).unwrap()
        })
    };
    assert_eq!(run(1), run(3));
}

#[test]
fn records_are_evenly_spread_and_bounded() {
    let (model, simplex) = (Linear::portfolio(relatives(50, 4)).unwrap(), setting("entropy"));
    let run = |options| solve(&model, &simplex, &options).unwrap();
    let kept = |options| run(options).kept.iter().map(|step| step.index).collect::<Vec<_>>();
    assert_eq!(kept(Options { keep: 4, ..stochastic(100, 0) }), [0, 33, 66, 99]);
    assert_eq!(kept(Options { keep: usize::MAX, ..stochastic(3, 0) }), [0, 1, 2]);
    let open_ended = run(Options { keep: 5, steps: None, ..stochastic(0, 0) });
    assert_eq!(open_ended.kept.len(), 5);
    for (quarter, step) in (0..).zip(&open_ended.kept) {
        assert!(step.index.abs_diff(quarter * open_ended.steps / 4) < open_ended.steps / 8);
    }
    let trace = run(Options { trace: true, ..stochastic(100_000, 0) }).trace;
    assert!(trace.len() < 400 && trace.is_sorted_by(|a, b| a.step < b.step));
    assert_eq!((trace[0].step, trace[trace.len() - 1].step), (0, 100_000));
}

#[test]
fn the_objective_never_rises_under_backtracking() {
    let model = Linear::sigmoid(uniform(70, 5), labels(&uniform(70, 5), 4)).unwrap();
    let options = Options { trace: true, steps: Some(300), ..Options::default() };
    let solution = solve(&model, &setting("euclidean free l1:0.001"), &options).unwrap();
    assert!(solution.trace.is_sorted_by(|a, b| b.objective <= a.objective + 1e-14));
    assert_eq!((solution.steps, solution.stop), (300, Stop::Finished));
}

#[test]
fn a_watcher_ends_the_run() {
    let model = Linear::portfolio(relatives(50, 4)).unwrap();
    let endless = Options { rule: Some(StepRule::InverseRoot(None)), ..stochastic(u64::MAX, 0) };
    let mut seen = Vec::new();
    let solution = solve_watched(&model, &setting("entropy"), &endless, &mut |progress| {
        seen = progress.x.to_vec();
        ControlFlow::Break(())
    });
    assert_eq!(solution.map(|solution| (solution.stop, solution.x)), Ok((Stop::Interrupted, seen)));
}

#[test]
fn single_draws_do_not_blow_least_squares_up() {
    let model = Linear::least_squares(uniform(400, 300), labels(&uniform(400, 300), 9)).unwrap();
    for rule in [StepRule::Adaptive, StepRule::InverseRoot(None)] {
        let options = Options { batch: NonZeroUsize::new(1), rule: Some(rule), ..stochastic(2000, 0) };
        assert!(solve(&model, &setting("euclidean"), &options).unwrap().objective < 0.5);
    }
}

#[test]
fn an_understated_ell_is_not_a_finished_run() {
    for rule in [StepRule::Backtracking, StepRule::Constant(None)] {
        let options = Options { steps: Some(5), rule: Some(rule), second_order: false, ..Options::default() };
        let solution = solve(&Declared::new(Bowl(vec![1.0]), 1, 0.1), &setting("euclidean"), &options);
        assert_eq!(solution.unwrap().stop, Stop::Diverged);
    }
}

#[test]
fn what_cannot_be_run_is_an_error() {
    let (model, default) = (|ell| Declared::new(Bowl(vec![1.0; 2]), 2, ell), Options::default);
    let error = |ell, text, options| solve(&model(ell), &setting(text), &options).unwrap_err();
    assert_eq!(error(0.0, "euclidean", default()), SolverError::Smoothness(0.0));
    let start = |start: &[f64]| Options { start: Some(start.to_vec()), ..default() };
    assert_eq!(error(1.0, "euclidean", start(&[0.0])), SolverError::StartLength { given: 1, dim: 2 });
    assert!(error(1.0, "entropy", start(&[0.5, 0.6])).to_string().contains("outside the domain"));
    assert_eq!(error(1.0, "euclidean", start(&[1e200, 0.0])), SolverError::NotFiniteAtStart);
    let rule = |rule| Options { rule: Some(rule), ..stochastic(10_000, 0) };
    assert!(matches!(error(1.0, "euclidean", rule(StepRule::Backtracking)), SolverError::Rule { .. }));
    assert!(matches!(
        error(1.0, "euclidean", rule(StepRule::Constant(Some(9.0)))),
        SolverError::Diverged { .. }
    ));
}
