//! The prox point, the Moreau envelope and the curvature bounds of the claims' family.

use mirrorcheck::geometry::{Domain, Number, Reading, Selection, Setting};
use mirrorcheck::measure::Composite;
use mirrorcheck::number::{Enclosure, Exact, Interval64, Real, vector};
use mirrorcheck::problem::{Hinge, Objective, Quadratic, is_positive_semidefinite};
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};

const DIM: usize = 4;

fn numbers<R: Enclosure>(values: &[f64]) -> Vec<R> {
    values.iter().map(|&value| number(value)).collect()
}

fn number<R: Enclosure>(value: f64) -> R {
    R::from_f64(value).with_precision(256)
}

fn draw(rng: &mut SmallRng, count: usize) -> Vec<f64> {
    (0..count).map(|_| rng.random_range(-2.0..2.0)).collect()
}

fn point<R: Number + Enclosure>(setting: &Setting, rng: &mut SmallRng) -> Vec<R> {
    let mut x = draw(rng, DIM);
    if matches!(setting.domain(), Domain::Simplices(_)) {
        x.iter_mut().for_each(|x| *x = (3.0 * *x).exp());
    }
    setting.domain().settle(&numbers(&x))
}

fn objective<R: Number + Enclosure>(setting: &Setting, rng: &mut SmallRng) -> Quadratic<R> {
    let (entries, scalars) = (draw(rng, DIM * DIM), draw(rng, 3));
    let symmetric: Vec<f64> = (0..DIM * DIM).map(|k| entries[k] + entries[k % DIM * DIM + k / DIM]).collect();
    Quadratic {
        setting: setting.clone(),
        matrix: numbers(&symmetric),
        linear: numbers(&draw(rng, DIM)),
        omega_weight: number(scalars[0]),
        hinge: Some(Hinge {
            weight: number(scalars[1]),
            normal: numbers(&draw(rng, DIM)),
            offset: number(scalars[2]),
        }),
    }
}

fn settings() -> Vec<Setting> {
    Selection::default().searched(Reading::Exact).unwrap()
}

fn scalar_problem(geometry: &str, regulariser: &str, curvature: f64) -> Quadratic<Exact> {
    let setting = Setting::parse(geometry, None, Some(regulariser)).unwrap();
    Quadratic {
        setting,
        matrix: numbers(&[curvature]),
        linear: numbers(&[0.0]),
        omega_weight: Exact::zero(),
        hinge: None,
    }
}

fn prox_at<R: Number + Enclosure>(setting: &Setting, seed: u64, ratio: f64) -> (Vec<R>, R) {
    let mut rng = SmallRng::seed_from_u64(seed);
    let objective = objective::<R>(setting, &mut rng);
    let ell = number::<R>(objective.smoothness().bounds().1.ceil());
    let problem = Composite { setting, objective: &objective, ell: ell.clone() };
    let proximal = problem.prox(&point(setting, &mut rng), &(ell * ratio));
    (proximal.point, proximal.value)
}

#[test]
fn prox_encloses_the_closed_form() {
    // −y²/2 + |y| + 3(y − 2)²/2 is least at y = 5/2, where it is −1/4.
    let objective = scalar_problem("euclidean", "l1:1", -1.0);
    let problem = Composite { setting: &objective.setting, objective: &objective, ell: number(1.0) };
    let (x, rho) = (numbers(&[2.0]), number(3.0));
    let proximal = problem.prox(&x, &rho);
    // With Φ(2) = 0, η = 1/2 and Φ* taken as −4: λ = 15/4 + 6.
    let lyapunov = problem.lyapunov(&x, &rho, &number(0.5), &number(-4.0));
    for (enclosure, truth) in [(&proximal.point[0], 2.5), (&proximal.value, -0.25), (&lyapunov, 9.75)] {
        let (low, high) = enclosure.bounds();
        assert!(low <= truth && truth <= high, "{enclosure:?} misses {truth}");
        assert!(enclosure.width().to_f64() < 1e-30);
    }
}

#[test]
fn prox_is_unknown_unless_rho_exceeds_ell() {
    let objective = scalar_problem("euclidean", "none", -1.0);
    let problem = Composite { setting: &objective.setting, objective: &objective, ell: number(1.0) };
    assert!(!problem.prox(&numbers(&[2.0]), &number(1.0)).value.is_known());
}

#[test]
fn prox_is_narrow_and_agrees_across_number_types() {
    for (seed, setting) in (0..).zip(settings()) {
        for ratio in [1.0625, 2.0] {
            let (coarse_point, coarse) = prox_at::<Interval64>(&setting, seed, ratio);
            let (fine_point, fine) = prox_at::<Exact>(&setting, seed, ratio);
            assert!(
                coarse.width().to_f64() < 1e-6 && fine.width().to_f64() < 1e-55,
                "{setting}: {coarse:?} {fine:?}"
            );
            for (coarse, fine) in coarse_point.iter().zip(&fine_point).chain([(&coarse, &fine)]) {
                assert!(fine.width().to_f64() < 1e-25, "{setting}: {fine:?}");
                assert!(
                    coarse.bounds().0 <= fine.bounds().1 && fine.bounds().0 <= coarse.bounds().1,
                    "{setting}"
                );
            }
        }
    }
}

#[test]
fn closed_form_curvature_bounds_hold_and_are_certified() {
    let mut rng = SmallRng::seed_from_u64(1);
    for setting in settings() {
        let objective = objective::<Exact>(&setting, &mut rng);
        let (ell, mu) = (objective.smoothness(), objective.convexity());
        assert!(objective.certifies_smoothness(&ell) && objective.certifies_convexity(&mu), "{setting}");
        for _ in 0..10 {
            let (x, y) = (point(&setting, &mut rng), point(&setting, &mut rng));
            let linear = vector::dot(&objective.gradient_at(&y), &vector::difference(&x, &y));
            let remainder = objective.value(&x) - objective.value(&y) - linear;
            let divergence = setting.divergence(&x, &y);
            assert!(remainder.abs().is_at_most(&(divergence.clone() * &ell)), "{setting}");
            assert!((divergence * &mu).is_at_most(&remainder), "{setting}");
        }
    }
}

#[test]
fn certified_curvature_is_sharp_in_the_euclidean_geometry() {
    // The eigenvalues are 1 and 6, where Gershgorin's discs give 0 and 7.
    let mut objective = scalar_problem("euclidean", "none", 0.0);
    (objective.matrix, objective.linear) = (numbers(&[5.0, 2.0, 2.0, 2.0]), numbers(&[0.0, 0.0]));
    assert!(
        objective.certifies_smoothness(&number(6.0))
            && !objective.certifies_smoothness(&number(6.0_f64.next_down()))
    );
    assert!(
        objective.certifies_convexity(&number(1.0))
            && !objective.certifies_convexity(&number(1.0_f64.next_up()))
    );
}

#[test]
fn a_convex_quadratic_is_not_strongly_convex_relative_to_a_steeper_omega() {
    let objective = scalar_problem("polynomial:2", "none", 1.0);
    assert!(objective.certifies_convexity(&number(0.0)) && !objective.certifies_convexity(&number(1e-9)));
}

#[test]
fn a_quadratic_has_no_ell_relative_to_entropy_on_the_orthant() {
    let mut objective = scalar_problem("euclidean", "none", 1.0);
    objective.setting = Setting::parse("entropy", Some("orthant"), None).unwrap();
    assert!(!objective.smoothness().is_known() && !objective.certifies_smoothness(&number(1e9)));
}

#[test]
fn a_zero_pivot_needs_a_zero_row() {
    assert!(is_positive_semidefinite(numbers::<Exact>(&[0.0, 0.0, 0.0, 1.0]), 2));
    assert!(!is_positive_semidefinite(numbers::<Exact>(&[0.0, 1e-9, 1e-9, 1.0]), 2));
}
