//! The Euclidean, polynomial and p-norm kernels where drawn cases do not reach: at the end of a converged run,
//! and in a million dimensions.

use approx::assert_ulps_eq;
use mirrorcheck::geometry::{Kernels, Level, Reading, Selection, Setting};
use ndarray::{Array1, Array2};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

const STEP: f64 = 0.31;
const RHO: f64 = 9.7;

/// The iterates of a least-squares run from the point nearest the origin, with their gradients.
fn run(kernels: &mut Kernels, dim: usize, seed: u64, steps: usize) -> Vec<(Array1<f64>, Array1<f64>)> {
    let mut random = StdRng::seed_from_u64(seed);
    let mut draw = |size: f64| random.random_range(-size..size);
    let a = Array2::from_shape_simple_fn((dim, dim), || draw(0.5 / dim as f64)) + Array2::<f64>::eye(dim);
    let b = Array1::from_shape_simple_fn(dim, || draw([0.6, 1.5, 4.0][seed as usize % 3]));
    let mut x = Array1::from(kernels.setting().domain().project(vec![0.0; dim]));
    let advance = |_| {
        let (before, g) = (x.clone(), a.t().dot(&(a.dot(&x) - &b)));
        kernels.step(x.view_mut(), g.view(), STEP).unwrap();
        (before, g)
    };
    (0..steps).map(advance).collect()
}

fn measures(kernels: &mut Kernels, x: &Array1<f64>, g: &Array1<f64>) -> [f64; 2] {
    [Kernels::envelope, Kernels::gradient_mapping]
        .map(|kernel| kernel(kernels, x.view(), g.view(), RHO).unwrap())
}

#[test]
fn a_converged_run_never_falls_back() {
    let mut settings = Selection::default().all(Reading::Nearest).unwrap();
    settings.retain(|setting| !setting.geometry().needs_positive_points());
    let awkward = [
        ("euclidean", "ball:0.3", "l1:0.7"),
        ("euclidean", "l1ball:0.3", "elastic:0.01:0.1"),
        ("euclidean", "simplex", "elastic:0:0.1"),
        ("polynomial:0.1", "free", "l1:0.7"),
        ("polynomial:9", "free", "l1:0.1"),
        ("pnorm:1.05", "free", "l1:0.1"),
    ];
    settings.extend(awkward.map(|(name, domain, r)| Setting::parse(name, Some(domain), Some(r)).unwrap()));
    for setting in settings {
        for (seed, dim) in (0..30).zip([2, 2, 4, 4, 12].into_iter().cycle()) {
            let mut kernels = setting.kernels();
            for pair in run(&mut kernels, dim, seed, 200).windows(2) {
                let (x, g) = &pair[0];
                kernels.divergence(pair[1].0.view(), x.view()).unwrap();
                measures(&mut kernels, x, g);
                assert_eq!(kernels.fallbacks(), 0, "{setting} at {:?}, {:?}", x.to_vec(), g.to_vec());
            }
        }
    }
}

/// A short case repeated 2¹⁸ times has the same answers up to powers of two, and its rounding errors all pull
/// the same way.
#[test]
fn a_million_repeated_entries_lose_nothing() {
    const COPIES: usize = 1 << 18;
    // The geometry, its domain for the short and the long case, and the exponents by which the long case scales
    // the point and the gradient.
    let cases = [
        ("euclidean", ["box:-1:1", "box:-1:1"], 0, 0),
        ("euclidean", ["ball:0.75", "ball:384"], 0, 0),
        ("euclidean", ["l1ball:0.75", "l1ball:196608"], 0, 0),
        ("euclidean", ["simplex", "simplex"], -18, -18),
        ("polynomial:2", ["free", "free"], -9, -9),
        ("polynomial:5.5", ["free", "free"], -9, -9),
        ("pnorm:1.5", ["free", "free"], 0, 6),
    ];
    for (geometry, domains, point, slope) in cases {
        let (point, slope) = (2_f64.powi(point), 2_f64.powi(slope));
        let setting = |domain, weight: f64| {
            let ridge = if geometry == "euclidean" { 0.1 } else { 0.0 };
            Setting::parse(geometry, Some(domain), Some(&format!("elastic:{weight}:{ridge}"))).unwrap()
        };
        let mut short = setting(domains[0], 0.1).kernels();
        let mut long = Kernels::new(setting(domains[1], 0.1 * slope), Level::best());
        let repeated = |v: &Array1<f64>, scale: f64| Array1::from(v.to_vec().repeat(COPIES)) * scale;
        let iterates = run(&mut short, 4, 1, 200);
        for index in [1, 198] {
            let ((x, g), next) = (&iterates[index], &iterates[index + 1].0);
            let (mut long_x, long_g, long_next) =
                (repeated(x, point), repeated(g, slope), repeated(next, point));
            let volume = COPIES as f64 * point * slope;
            for (got, expected) in
                measures(&mut long, &long_x, &long_g).into_iter().zip(measures(&mut short, x, g))
            {
                assert_ulps_eq!(got / volume, expected, epsilon = 0.0, max_ulps = 64);
            }
            let divergence = long.divergence(long_next.view(), long_x.view()).unwrap() / volume;
            let expected = short.divergence(next.view(), x.view()).unwrap();
            assert_ulps_eq!(divergence, expected, epsilon = 0.0, max_ulps = 8);

            let largest = long_x.iter().chain(&long_next).fold(0.0, |most: f64, entry| most.max(entry.abs()));
            long.step(long_x.view_mut(), long_g.view(), STEP).unwrap();
            let ulp = largest.next_up() - largest;
            assert!((long_x - long_next).iter().all(|error| error.abs() <= 8.0 * ulp), "{}", long.setting());
            assert_eq!(long.fallbacks(), 0, "{} at iterate {index}", long.setting());
        }
    }
}
