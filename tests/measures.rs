//! The prox point, the Moreau envelope and the curvature bounds of the claims' family.

use std::sync::atomic::{AtomicUsize, Ordering};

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
        centre: None,
        ridges: Vec::new(),
        hinge: Some(Hinge {
            weight: number(scalars[1]),
            normal: numbers(&draw(rng, DIM)),
            kinks: vec![number(scalars[2])],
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
        centre: None,
        hinge: None,
        ridges: Vec::new(),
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

#[test]
fn closed_form_curvature_bounds_have_their_known_values() {
    let (diagonal, full) = ([3.0, 0.0, 0.0, 1.0], [3.0, -2.0, -2.0, 1.0]);
    for (geometry, domain, matrix, hinge, [ell, mu]) in [
        ("euclidean", "free", diagonal, (0.0, [0.0, 0.0]), [3.5, 0.5]),
        ("euclidean", "free", full, (0.0, [0.0, 0.0]), [5.5, -1.5]),
        ("euclidean", "free", diagonal, (2.0, [0.0, 3.0]), [19.5, 0.5]),
        ("euclidean", "free", diagonal, (-2.0, [0.0, 3.0]), [17.5, -17.5]),
        ("euclidean", "free", [3.0, 0.0, 0.0, 3.0], (2.0, [3.0, 4.0]), [53.5, 2.5]),
        ("euclidean", "free", [3.0, 0.0, 0.0, 3.0], (-2.0, [3.0, 4.0]), [47.5, -47.5]),
        ("polynomial:2", "free", diagonal, (0.0, [0.0, 0.0]), [3.5, -0.5]),
        ("entropy", "simplex", full, (0.0, [0.0, 0.0]), [3.5, -1.5]),
        ("entropy", "simplices:2", full, (2.0, [0.0, 3.0]), [38.5, -1.5]),
    ] {
        let objective = Quadratic::<Exact> {
            setting: Setting::parse(geometry, Some(domain), None).unwrap(),
            matrix: numbers(&matrix),
            linear: numbers(&[0.0, 0.0]),
            omega_weight: number(-0.5),
            centre: None,
            ridges: Vec::new(),
            hinge: Some(Hinge {
                weight: number(hinge.0),
                normal: numbers(&hinge.1),
                kinks: vec![number(0.0)],
            }),
        };
        let found = [objective.smoothness(), objective.convexity()].map(|bound| bound.to_f64());
        assert_eq!(found, [ell, mu], "{geometry} {matrix:?} {hinge:?}");
    }
}

#[test]
fn the_objective_has_its_known_value_and_gradient() {
    let mut objective = scalar_problem("euclidean", "none", 3.0);
    (objective.linear, objective.omega_weight) = (numbers(&[5.0]), number(7.0));
    objective.hinge = Some(Hinge { weight: number(3.0), normal: numbers(&[2.0]), kinks: vec![number(1.0)] });
    for (x, expected) in [(3.0, [97.5, 65.0]), (-3.0, [30.0, -25.0])] {
        let x = numbers(&[x]);
        assert_eq!([objective.value(&x).to_f64(), objective.gradient_at(&x)[0].to_f64()], expected);
    }
}

#[test]
fn the_weight_of_omega_shifts_both_certified_bounds() {
    for (weight, ell, mu) in [(2.0, 5.0, 5.0_f64), (-8.0, 5.0_f64, -5.0)] {
        let mut objective = scalar_problem("euclidean", "none", 3.0);
        objective.omega_weight = number(weight);
        assert_eq!(
            [ell, ell.next_down()].map(|ell| objective.certifies_smoothness(&number(ell))),
            [true, false]
        );
        assert_eq!([mu, mu.next_up()].map(|mu| objective.certifies_convexity(&number(mu))), [true, false]);
    }
    assert!(!scalar_problem("euclidean", "none", 0.0).certifies_smoothness(&number(0.0)));
}

#[test]
fn convexity_is_decided_at_the_last_pivot() {
    // The Gram matrix of (2, 0), (1, 3) and (3, 2) is singular.
    let mut objective = scalar_problem("euclidean", "none", 0.0);
    objective.linear = numbers(&[0.0; 3]);
    for (last, is_convex) in [(13.0, true), (13.0_f64.next_down(), false)] {
        objective.matrix = numbers(&[4.0, 2.0, 6.0, 2.0, 10.0, 9.0, 6.0, 9.0, last]);
        assert_eq!(objective.certifies_convexity(&Exact::zero()), is_convex);
    }
}

/// F(y) = −y₀²/2 + 10y₁, whose second slope is enclosed so loosely that the prox iteration stops at once.
struct Blurred;

impl Objective<Exact> for Blurred {
    fn value(&self, y: &[Exact]) -> Exact {
        y[0].square() / -2.0 + y[1].clone() * 10.0
    }

    fn gradient(&self, y: &[Exact], gradient: &mut [Exact]) {
        gradient.clone_from_slice(&[-y[0].clone(), number::<Exact>(10.0).widen(&number(2.0))]);
    }
}

#[test]
fn an_unconverged_prox_reaches_exactly_to_the_truth() {
    // From x = (5, 0) the iteration stops at (6, 0), where G = −31/2. The minimum is −125/8, at (25/4, 0).
    // G's curvature is exactly ρ − ℓ, so the truth is an end of each enclosure.
    let setting = Setting::parse("euclidean", Some("orthant"), None).unwrap();
    let problem = Composite { setting: &setting, objective: &Blurred, ell: number(1.0) };
    let proximal = problem.prox(&numbers(&[5.0, 0.0]), &number(5.0));
    let ends = |enclosure: &Exact| [enclosure.lower().to_f64(), enclosure.upper().to_f64()];
    assert_eq!([ends(&proximal.value), ends(&proximal.point[0])], [[-15.625, -15.5], [6.15, 6.25]]);
}

/// An objective that counts its gradients.
struct Counted(Quadratic<Exact>, AtomicUsize);

impl Objective<Exact> for Counted {
    fn value(&self, y: &[Exact]) -> Exact {
        self.0.value(y)
    }

    fn gradient(&self, y: &[Exact], gradient: &mut [Exact]) {
        self.1.fetch_add(1, Ordering::Relaxed);
        self.0.gradient(y, gradient);
    }
}

#[test]
fn the_prox_of_a_quadratic_takes_about_one_gradient_for_each_dimension() {
    let (setting, mut rng) = (Setting::parse("euclidean", None, None).unwrap(), SmallRng::seed_from_u64(1));
    let quadratic = Quadratic { hinge: None, ..objective(&setting, &mut rng) };
    let (ell, counted): (Exact, _) = (quadratic.smoothness(), Counted(quadratic, AtomicUsize::new(0)));
    let problem = Composite { setting: &setting, objective: &counted, ell: ell.clone() };
    assert!(problem.prox(&point(&setting, &mut rng), &(ell * 1.0625)).value.width().to_f64() < 1e-55);
    assert!(counted.1.into_inner() <= DIM + 4);
}

#[test]
fn the_measures_of_a_composite_include_its_regulariser() {
    // Φ(3) = −9/2 + 3. The step at ρ = 4 is 7/2, so bfbe = −8(−3/2 + 1/2 + 1/2). The prox point is 11/3.
    let objective = scalar_problem("euclidean", "l1:1", -1.0);
    let problem = Composite { setting: &objective.setting, objective: &objective, ell: number(1.0) };
    let (x, rho) = (numbers(&[3.0]), number(4.0));
    assert_eq!([problem.value(&x).to_f64(), problem.envelope(&x, &rho).to_f64()], [-1.5, 4.0]);
    let lyapunov = problem.lyapunov(&x, &rho, &number(3.0), &number(-4.0));
    assert_eq!(lyapunov.to_f64(), 191.0 / 6.0);
}

#[test]
fn a_stationary_point_is_exactly_its_own_prox_point() {
    let mut objective = scalar_problem("entropy", "none", 0.0);
    (objective.matrix, objective.linear) = (Vec::new(), numbers(&[1.0, 1.0]));
    let problem = Composite { setting: &objective.setting, objective: &objective, ell: number(1.0) };
    let proximal = problem.prox(&numbers(&[0.25, 0.75]), &number(2.0));
    assert_eq!((proximal.point[0].bounds(), proximal.value.bounds()), ((0.25, 0.25), (1.0, 1.0)));
}
