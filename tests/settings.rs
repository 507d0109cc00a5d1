//! Domains, norms, regularisers, the flags that select them, and each geometry's definition, at known values.

use mirrorcheck::geometry::{
    Definition, Domain, Geometry, Kernels, Norm, Quantity, Reading, Scale, Selection, Setting, SettingError,
    Space, Tuned,
};
use mirrorcheck::number::{Constant, Elementary, Enclosure, Exact, Real, vector};
use ndarray::{array, aview1};

/// Numbers such as `1/3 -2 0.1`, exactly.
fn numbers(text: &str) -> Vec<Exact> {
    text.split_whitespace().map(number).collect()
}

fn number(text: &str) -> Exact {
    Exact::one().with_precision(192).constant(&text.parse().unwrap())
}

/// The flags `GEOMETRY DOMAIN REG`, with `_` for one that is left open.
fn selection(flags: &str) -> Selection {
    let mut flags = flags.split(' ').map(|flag| (flag != "_").then(|| flag.to_owned()));
    let mut next = || flags.next().flatten();
    Selection { geometry: next(), domain: next(), regulariser: next() }
}

fn setting(flags: &str) -> Setting {
    selection(flags).natural(Reading::Exact).unwrap()
}

fn domain(text: &str) -> Domain {
    setting(&format!("euclidean {text}")).domain().clone()
}

fn flags(setting: &Setting) -> String {
    format!("{} {} {}", setting.geometry().name(), setting.domain(), setting.regulariser())
}

#[track_caller]
fn assert_close(found: &[Exact], expected: &[Exact]) {
    let error = vector::absolute_sum(&vector::difference(found, expected));
    assert!(found.len() == expected.len() && error.is_at_most(&number("1e-30")), "{found:?} ≠ {expected:?}");
}

#[test]
fn projections_have_their_known_values() {
    for (name, point, nearest) in [
        ("free", "-3 4", "-3 4"),
        ("orthant", "-3 4", "0 4"),
        ("box:-1:2", "-3 1/3 4", "-1 1/3 2"),
        ("simplex", "1 1/2 -1", "3/4 1/4 0"),
        ("simplices:2", "0 0 0 5 0 1", "1/3 1/3 1/3 1 0 0"),
        ("ball:2", "-3 4", "-6/5 8/5"),
        ("ball:6", "-3 4", "-3 4"),
        ("l1ball:2", "-3 4 1/2", "-1/2 3/2 0"),
        ("l1ball:9", "-3 4", "-3 4"),
    ] {
        assert_close(&domain(name).project(numbers(point)), &numbers(nearest));
    }
}

#[test]
fn settling_is_rational_and_leaves_points_of_the_domain_alone() {
    for (name, point, settled) in [
        ("orthant", "-3 4", "0 4"),
        ("box:-1:2", "-3 4", "-1 2"),
        ("simplices:2", "1 3 -1 2", "1/4 3/4 0 1"),
        ("ball:3", "-3 4", "-27/17 36/17"),
        ("ball:6", "-3 4", "-3 4"),
        ("l1ball:2", "-3 4", "-6/7 8/7"),
    ] {
        for point in [point, settled] {
            let error = vector::difference(&domain(name).settle(&numbers(point)), &numbers(settled));
            assert!(error.iter().all(Exact::is_zero), "{name}: {point}");
        }
    }
}

#[test]
fn a_point_may_miss_its_domain_by_rounding_alone() {
    let cases: [(&str, &[f64], &[f64], &str); 11] = [
        ("free", &[-1e300], &[0.0, f64::NAN], "entry 1 of the point is NaN"),
        ("free", &[0.0], &[], "dimension 0"),
        ("orthant", &[0.0, 1.0], &[1.0, -1e-300], "entry 1 is -1e-300"),
        ("box:-100:0", &[-100.00009, 0.0], &[-100.00011], "entry 0 is -100.00011"),
        ("box:0:100", &[0.0, 100.00009], &[1.0, 100.00011], "entry 1 is 100.00011"),
        ("simplex", &[0.0, 0.9999991], &[0.0, 0.9999989], "it sums to 0.9999989"),
        ("simplex", &[1.0000009], &[1.5, -0.5], "entry 1 is -0.5"),
        ("simplices:2", &[0.5, 0.25, 0.25, 0.0, 0.0, 1.0], &[0.5, 0.5, 1.0, 1.0], "row 1 sums to 2.0"),
        ("simplices:2", &[1.0, 1.0], &[1.0, 0.5, 0.5], "dimension 3"),
        ("ball:5e200", &[3e200, -4.000001e200], &[0.0, -6e200], "its norm is 6e200"),
        ("l1ball:5", &[2.0, -3.000001], &[3.0, -4.0], "its norm is 7.0"),
    ];
    for (name, inside, outside, complaint) in cases {
        assert_eq!(domain(name).check(inside), Ok(()), "{name}");
        let message = domain(name).check(outside).unwrap_err().to_string();
        assert!(message.contains(complaint), "{message}");
    }
}

#[test]
fn the_centre_is_in_the_domain_and_where_omega_is_differentiable() {
    for (flags, entry) in
        [("euclidean", 0.0), ("euclidean box:2:3", 2.0), ("entropy simplices:2", 0.5), ("burg orthant", 1.0)]
    {
        assert_eq!(setting(flags).center(4), [entry; 4], "{flags}");
    }
}

#[test]
fn norms_and_their_duals_have_their_known_values() {
    let cube_root = |text| number(text).pow(&number("1/3"));
    for (norm, v, primal, dual) in [
        (Norm::Euclidean, "3 -4", number("5"), number("5")),
        (Norm::RowSums(1), "3 -4", number("7"), number("4")),
        (Norm::RowSums(2), "3 -2 0 4 -4 4", number("13"), number("5")),
        (Norm::Power("1.5".parse().unwrap()), "1 -4", cube_root("81"), cube_root("65")),
    ] {
        let v = numbers(v);
        assert_close(
            &[norm.squared(&v), norm.dual_squared(&v), norm.of(&v), norm.dual_of(&v)],
            &[primal.square(), dual.square(), primal, dual],
        );
    }
}

#[test]
fn regularisers_and_their_proxes_have_their_known_values() {
    let (x, eta) = (numbers("3 -4 1"), number("3"));
    for (name, value, prox) in [
        ("none", "0", "3 -4 1"),
        ("l1:0.5", "4", "3/2 -5/2 0"),
        ("elastic:0:2", "26", "3/7 -4/7 1/7"),
        ("elastic:0.5:2", "30", "3/14 -5/14 0"),
    ] {
        let regulariser = setting(&format!("euclidean free {name}")).regulariser().clone();
        assert_eq!((regulariser.to_string().as_str(), regulariser.is_none()), (name, name == "none"));
        assert_close(&[regulariser.value(&x)], &numbers(value));
        assert_close(&regulariser.damp(regulariser.shrink(x.clone(), &eta), &eta), &numbers(prox));
    }
}

#[test]
fn open_flags_take_their_defaults() {
    for (given, chosen) in [
        ("_", "euclidean free none"),
        ("Entropy", "entropy simplex none"),
        ("entropy simplices:1", "entropy simplex none"),
        ("_ simplices:3 elastic:1:0", "euclidean simplices:3 l1:1"),
        ("_ box:-0.1:1/3", "euclidean box:-0.1:1/3 none"),
        ("_ l1ball:2", "euclidean l1ball:2 none"),
        ("polynomial:1000", "polynomial:1000 free none"),
        ("pnorm:2 _ l1:0", "pnorm:2 free none"),
    ] {
        assert_eq!(flags(&setting(given)), chosen);
    }
    assert_eq!(setting("burg").to_string(), "--geometry burg --domain simplex --reg none");
}

#[test]
fn parameters_are_exact_for_claims_and_rounded_for_kernels() {
    assert_eq!(domain("ball:0.1"), Domain::Ball("1/10".parse().unwrap()));
    let rounded = Setting::parse("euclidean", Some("ball:0.1"), None).unwrap();
    assert_eq!(*rounded.domain(), Domain::Ball(Constant::from_f64(0.1).unwrap()));
}

#[test]
fn a_search_leaves_the_theory_only_when_both_geometry_and_domain_are_named() {
    for (given, expected) in [
        ("burg", &["burg simplex none"][..]),
        ("_ orthant none", &["euclidean orthant none"]),
        ("burg orthant", &["burg orthant none"]),
        ("pnorm _ l1", &["pnorm:1.5 free l1:0.5", "pnorm:1.125 free l1:0.5"]),
        ("_ ball elastic", &["euclidean ball:1 elastic:0.5:2"]),
    ] {
        let settings = selection(given).searched(Reading::Exact).unwrap();
        assert_eq!(settings.iter().map(flags).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn bad_flags_are_refused_with_their_cause() {
    for (flags, complaint) in [
        ("cosine", "unknown geometry `cosine`; expected euclidean, entropy, polynomial:Q"),
        ("polynomial", "unknown geometry `polynomial`"),
        ("entropy:2", "unknown geometry `entropy:2`"),
        ("polynomial:-1", "0 <= Q <= 1000"),
        ("polynomial:1000.5", "0 <= Q <= 1000"),
        ("pnorm:1", "1 < P <= 2"),
        ("pnorm:2.5", "1 < P <= 2"),
        ("_ ball", "unknown domain `ball`"),
        ("_ simplices:1.5", "unknown domain"),
        ("_ simplices:0", "at least one row"),
        ("_ box:1:1", "a lower bound below its upper bound"),
        ("_ ball:0", "a positive radius"),
        ("_ l1ball:-1", "a positive radius"),
        ("_ ball:1e400", "fit an f64"),
        ("_ ball:one", "`one` is not a number"),
        ("_ _ l1", "unknown regulariser `l1`"),
        ("_ _ l1:-1", "weights of at least 0"),
        ("_ _ elastic:1:-1", "weights of at least 0"),
        ("entropy ball:2", "--geometry entropy --domain ball:2 is not supported"),
        ("burg _ l1:1", "burg on simplex, orthant; with none"),
    ] {
        let message = selection(flags).natural(Reading::Exact).unwrap_err().to_string();
        assert!(message.contains(complaint), "{flags}: {message}");
    }
}

#[test]
fn each_omega_has_its_known_value_and_norm() {
    let ln_2 = number("2").ln();
    for (flags, x, omega, norm) in [
        ("euclidean", "3 -4", number("25/2"), Norm::Euclidean),
        ("entropy", "1/4 1/4 1/2 0", ln_2.clone() * -1.5, Norm::RowSums(1)),
        ("entropy simplices:2", "1/2 1/2 1 0", -ln_2.clone(), Norm::RowSums(2)),
        ("burg", "1/4 1/4 1/2", ln_2 * 5.0, Norm::Euclidean),
        ("polynomial:1", "3 -4", number("325/6"), Norm::Euclidean),
        ("pnorm:1.25", "1 -16", number("33").pow(&number("8/5")) * 2.0, Norm::Power("5/4".parse().unwrap())),
    ] {
        assert_close(&[setting(flags).omega(&numbers(x))], &[omega]);
        assert_eq!(setting(flags).geometry().norm(), norm);
    }
}

/// Every setting, with two points of its domain at which ω is differentiable.
fn settings_with_points() -> impl Iterator<Item = (Setting, [Vec<Exact>; 2])> {
    Selection::default().all(Reading::Exact).unwrap().into_iter().map(|setting| {
        let is_positive = setting.geometry().needs_positive_points();
        let points = ["0.3 0.7 0.2 1.5", if is_positive { "0.9 0.1 2 0.6" } else { "0.9 -0.1 2 0.6" }];
        let points = points.map(|point| setting.domain().settle(&numbers(point)));
        (setting, points)
    })
}

#[test]
fn the_gradient_and_the_divergence_are_those_of_omega() {
    for (setting, [x, y]) in settings_with_points() {
        let (direction, h) = (vector::difference(&x, &y), number("1e-20"));
        let slope = vector::dot(&setting.grad_omega(&y), &direction);
        let [ahead, behind] = [h.clone(), -h.clone()].map(|h| vector::add_scaled(&y, &h, &direction));
        assert_close(
            &[setting.divergence(&x, &y), (setting.omega(&ahead) - setting.omega(&behind)) / h / 2.0],
            &[setting.omega(&x) - setting.omega(&y) - &slope, slope],
        );
        assert!(!setting.divergence_is_infinite(&x, &y), "{setting}");
    }
}

#[test]
fn the_step_and_the_measures_follow_from_the_optimality_condition() {
    let rho = number("3");
    for (setting, [x, y]) in settings_with_points() {
        // y is the step from x when g + ∂r(y) + ρ(∇ω(y) − ∇ω(x)) holds zero.
        let r = setting.regulariser();
        let subgradient = |y: &Exact| y.constant(r.l2()) * y + y.constant(r.l1()) * y.to_f64().signum();
        let pull = vector::difference(&setting.grad_omega(&x), &setting.grad_omega(&y));
        let g: Vec<Exact> = pull.into_iter().zip(&y).map(|(pull, y)| pull * &rho - subgradient(y)).collect();
        assert_close(&setting.step(&x, &g, &rho.recip()), &y);

        let (forth, back) = (setting.divergence(&y, &x), setting.divergence(&x, &y));
        let decrease =
            vector::dot(&g, &vector::difference(&x, &y)) + r.value(&x) - r.value(&y) - forth.clone() * 3.0;
        assert_close(
            &[setting.envelope(&x, &g, &rho), setting.gradient_mapping(&x, &g, &rho)],
            &[decrease * 6.0, (forth + back) * 9.0],
        );
    }
}

#[test]
fn steps_at_the_extremes_have_their_known_values() {
    for (flags, x, g, next) in [
        ("euclidean simplex l1:1", "1/2 1/2", "0 1/4", "3/4 1/4"),
        ("euclidean ball:1 l1:0.5", "0 0 0", "-2 5/2 1/4", "3/5 -4/5 0"),
        ("entropy", "0 0 0 1/4 3/4", "-1e300 0 1e300 7 7", "0 0 0 1/4 3/4"),
        ("pnorm:1.5 _ l1:1", "0 0", "1 -1/2", "0 0"),
        ("polynomial:1 _ l1:1", "0 0", "1 -1/2", "0 0"),
        ("polynomial:2", "1e20 0", "0 0", "1e20 0"),
        ("burg", "1/2 1/2", "-26/3 -10", "1/4 3/4"),
        ("burg", &"1/64 ".repeat(64), &"1 ".repeat(64), &"1/64 ".repeat(64)),
    ] {
        assert_close(&setting(flags).step(&numbers(x), &numbers(g), &number("2")), &numbers(next));
    }
    assert!(!setting("burg orthant").step(&numbers("1"), &numbers("-1"), &number("2"))[0].is_known());
}

#[test]
fn a_divergence_is_infinite_where_a_zero_faces_a_positive_entry() {
    let (vertex, centre) = (numbers("0 1"), numbers("1/2 1/2"));
    for (flags, expected) in
        [("euclidean", [false; 3]), ("entropy", [true, false, false]), ("burg", [true, true, false])]
    {
        let pairs = [(&centre, &vertex), (&vertex, &centre), (&vertex, &vertex)];
        assert_eq!(pairs.map(|(x, y)| setting(flags).divergence_is_infinite(x, y)), expected, "{flags}");
    }
}

#[test]
fn an_interior_step_floors_weights_only_where_omega_needs_it() {
    let mut x = [0.5, 0.5];
    setting("euclidean simplex").kernels().interior_step(&mut x, &[0.0, 1e6], 1.0).unwrap();
    assert_eq!(x, [1.0, 0.0]);
    for flags in ["entropy", "burg"] {
        let (mut kernels, mut x) = (setting(flags).kernels(), [0.5, 0.5]);
        kernels.interior_step(&mut x, &[0.0, 1e250], 1.0).unwrap();
        assert_eq!(x, [1.0, Kernels::WEIGHT_FLOOR], "{flags}");
        assert_eq!(kernels.interior_step(&mut x, &[0.0], 1.0), Err(SettingError::Lengths(2, 1)));
        assert!(matches!(
            kernels.interior_step(&mut x, &[0.0; 2], 0.0),
            Err(SettingError::NotPositive { .. })
        ));
    }
}

#[test]
fn only_a_multiplicative_step_is_accurate_in_every_component() {
    let scales = ["entropy", "euclidean"].map(|flags| setting(flags).budget(Quantity::Step).scale);
    assert_eq!(scales, [Scale::Componentwise, Scale::Largest]);
}

/// ω = ‖x‖₂², with no tuned kernel.
#[derive(Debug, Default)]
struct Untuned(Space);

impl Geometry for Untuned {
    fn name(&self) -> String {
        "untuned".to_owned()
    }

    fn space(&self) -> &Space {
        &self.0
    }
}

impl<R: Elementary> Definition<R> for Untuned {
    fn omega(&self, x: &[R]) -> R {
        vector::squared_length(x)
    }

    fn grad_omega(&self, x: &[R]) -> Vec<R> {
        vector::scaled(x, &R::from_f64(2.0))
    }

    fn step(&self, x: &[R], g: &[R], eta: &R) -> Vec<R> {
        vector::add_scaled(x, &(eta.clone() / -2.0), g)
    }
}

impl Tuned for Untuned {}

#[test]
fn the_definition_answers_for_a_geometry_without_kernels() {
    let mut kernels = Setting::new(Untuned::default()).unwrap().kernels();
    let (mut x, g) = (array![0.0, 3.0], array![2.0, -4.0]);
    assert_eq!(kernels.divergence(x.view(), g.view()), Ok(53.0));
    assert_eq!(kernels.divergence(x.view(), x.view()), Ok(0.0));
    assert_eq!(kernels.envelope(x.view(), g.view(), 3.0), Ok(10.0));
    assert_eq!(kernels.gradient_mapping(x.view(), g.view(), 3.0), Ok(10.0));
    kernels.step(x.view_mut(), g.view(), 3.0).unwrap();
    assert_eq!((x, kernels.fallbacks()), (array![-3.0, 9.0], 5));

    // The exact step is −2⁻¹⁰⁷⁶, and what underflows is +0.
    let mut x = array![0.0];
    kernels.step(x.view_mut(), aview1(&[5e-324]), 0.5).unwrap();
    assert_eq!(x[0].to_bits(), 0);
}

#[test]
fn a_zero_entry_is_refused_where_omega_is_a_barrier() {
    let error = setting("burg").kernels().step(array![1.0, 0.0].view_mut(), aview1(&[1.0, 2.0]), 1.0);
    assert!(error.unwrap_err().to_string().contains("entry 1 is zero"));
}

#[test]
fn a_tiny_rho_needs_no_fallback() {
    // The step is all but the first vertex, so bfbe = 2ρ(1/2 − ρ·ln 2).
    let mut kernels = setting("entropy").kernels();
    let envelope = kernels.envelope(aview1(&[0.5, 0.5]), aview1(&[0.0, 1.0]), 1e-280).unwrap();
    approx::assert_ulps_eq!(envelope / 1e-280, 1.0, max_ulps = 64);
    assert_eq!(kernels.fallbacks(), 0);
}
