//! The MDP model against closed forms and value iteration, and its number types against each other.

use mirrorcheck::geometry::Setting;
use mirrorcheck::number::{Constant, Enclosure, Exact, Interval64, Real, vector};
use mirrorcheck::problem::{Mdp, MdpError, Model, Objective, Random};
use mirrorcheck::solver::{Options, Stop, solve};
use rand::{RngExt, SeedableRng};

type Row = (usize, usize, usize, f64, f64);

fn gamma(text: &str) -> Constant {
    text.parse().unwrap()
}

fn setting(mdp: &Mdp, geometry: &str) -> Setting {
    let named = Setting::parse(geometry, Some(&mdp.domain().to_string()), None).unwrap();
    mdp.fitted(&named).unwrap_or(named)
}

fn random_point(mdp: &Mdp, rng: &mut Random) -> Vec<f64> {
    let weights: Vec<f64> = (0..mdp.dim()).map(|_| rng.random::<f64>().powi(4)).collect();
    mdp.domain().settle(&weights)
}

fn exactly(mdp: &Mdp, x: &[f64], bits: u32) -> Vec<Exact> {
    mdp.domain().settle(&vector::with_precision(x, bits))
}

/// A slippery grid whose steps cost 1 and whose last corner is terminal. Moves off the grid are not offered.
fn grid(side: usize) -> Vec<Row> {
    let mut rows = Vec::new();
    for state in 0..side * side - 1 {
        let (row, column) = (state / side, state % side);
        let moves = [
            (row > 0, -(side as isize)),
            (row + 1 < side, side as isize),
            (column > 0, -1),
            (column + 1 < side, 1),
        ];
        for (action, (_, offset)) in moves.into_iter().enumerate().filter(|(_, (is_offered, _))| *is_offered)
        {
            rows.push((state, action, state.wrapping_add_signed(offset), 0.9, -1.0));
            rows.push((state, action, state, 0.1, -1.0));
        }
    }
    rows
}

/// A lock of 40 tumblers: the one right action costs a little, any other starts again, and only the last pays.
/// Early steps learn to avoid the cost, which leaves the policy on a plateau.
fn lock() -> Vec<Row> {
    let row = |(state, action): (usize, usize)| match (action == state % 4, state) {
        (false, _) => (state, action, 0, 1.0, 0.0),
        (true, 39) => (state, action, state, 1.0, 10.0),
        (true, _) => (state, action, state + 1, 1.0, -0.1),
    };
    (0..40).flat_map(|state| (0..4).map(move |action| (state, action))).map(row).collect()
}

/// Minus the mean of the optimal values, for rows in the order of their states and actions.
fn value_iteration(rows: &[Row], gamma: f64) -> f64 {
    let mut values = vec![0.0; rows.iter().map(|row| row.0.max(row.2) + 1).max().unwrap()];
    for _ in 0..(32.0 / (1.0 - gamma)) as usize {
        for state in rows.chunk_by(|a, b| a.0 == b.0) {
            let q = |action: &[Row]| {
                action.iter().map(|row| row.3 * (row.4 + gamma * values[row.2])).sum::<f64>()
            };
            values[state[0].0] = vector::max(state.chunk_by(|a, b| a.1 == b.1).map(q));
        }
    }
    -values.iter().sum::<f64>() / values.len() as f64
}

#[test]
fn default_runs_reach_the_optimum_of_value_iteration() {
    let costly: Vec<Row> = grid(5).into_iter().map(|row| (row.0, row.1, row.2, row.3, row.4 * 1e9)).collect();
    for (rows, geometry) in
        [(grid(8), "entropy"), (grid(8), "euclidean"), (costly, "entropy"), (lock(), "entropy")]
    {
        for discount in ["0", "0.9", "0.99", "0.999"] {
            let mdp = Mdp::from_rows(&rows, gamma(discount)).unwrap();
            let solution = solve(&mdp, &setting(&mdp, geometry), &Options::default()).unwrap();
            let optimum = value_iteration(&rows, discount.parse().unwrap());
            let gap = mdp.certified_gap(&exactly(&mdp, &solution.x, 128)).unwrap().bounds().1;
            assert_eq!(solution.stop, Stop::Converged);
            assert!((solution.objective - optimum).abs() <= 1e-10 * optimum.abs(), "{solution:?} {optimum}");
            assert!(gap <= 1e-8 * optimum.abs(), "{gap} at {discount}");
        }
    }
}

#[test]
fn the_bellman_gap_sees_through_a_plateau() {
    let mdp = Mdp::from_rows(&lock(), gamma("0.99")).unwrap();
    let stuck: Vec<f64> = lock().iter().map(|row| if row.4 == 0.0 { 1.0 / 3.0 } else { 1e-80 }).collect();
    let entropy = setting(&mdp, "entropy");
    let gradient = mdp.gradient_at(&stuck);
    assert!(entropy.kernels().envelope((&stuck).into(), (&gradient).into(), 1.0).unwrap() < 1e-70);
    let optimum = value_iteration(&lock(), 0.99);
    assert!(mdp.optimality_gap(&stuck, &gradient).unwrap() >= mdp.value(&stuck) - optimum);
    let solution = solve(&mdp, &entropy, &Options { start: Some(stuck), ..Options::default() }).unwrap();
    assert!((solution.objective - optimum).abs() < 1e-8);
}

#[test]
fn a_small_process_has_its_closed_form_in_rationals() {
    // State 0 stays for 12, in two rows that add up, or ends; state 1 has one action; state 2 is terminal.
    let rows = [(0, 0, 0, 0.5, 8.0), (0, 0, 0, 0.5, 16.0), (0, 1, 2, 1.0, 0.0), (1, 1, 0, 1.0, -3.0)];
    let mdp = Mdp::from_rows(&rows, gamma("1/2")).unwrap();
    let start = mdp.start(&setting(&mdp, "entropy"), &mut Random::seed_from_u64(0));
    assert_eq!(mdp.policy(&start), [0.5, 0.5, 1.0]);
    let x = exactly(&mdp, &start, 64);
    let text = |value: &Exact| value.as_rational().unwrap().to_string();
    // V = (8, 1, 0), ν = (2/3, 1/3) and Q = (16, 0; 1).
    assert_eq!(text(&mdp.value(&x)), "-3");
    assert_eq!(mdp.gradient_at(&x).iter().map(text).collect::<Vec<_>>(), ["-32/3", "0", "-1/3"]);
    assert_eq!(text(&mdp.certified_gap(&x).unwrap()), "16");
}

#[test]
fn the_gradient_is_the_derivative_of_the_value() {
    let rng = &mut Random::seed_from_u64(1);
    for discount in ["0", "0.5", "0.999"] {
        let mdp = Mdp::random((5, 3), gamma(discount), rng, |_, rng| rng.random_range(-9.0..9.0)).unwrap();
        let [x, y] = [(); 2].map(|()| exactly(&mdp, &random_point(&mdp, rng), 512));
        let (direction, length) = (vector::difference(&y, &x), Exact::from_f64(1e-60));
        let slope = (mdp.value(&vector::add_scaled(&x, &length, &direction)) - mdp.value(&x)) / length;
        assert!((slope - vector::dot(&mdp.gradient_at(&x), &direction)).abs().to_f64() < 1e-45);
    }
}

/// Elimination serves the grid and the small process, and iteration the large random one.
#[test]
fn every_number_type_agrees_at_every_size() {
    let rng = &mut Random::seed_from_u64(2);
    let mut random =
        |size| Mdp::random(size, gamma("0.999"), rng, |_, rng| rng.random_range(-1e9..1e9)).unwrap();
    for mdp in [random((6, 3)), random((600, 4)), Mdp::from_rows(&grid(20), gamma("0.999")).unwrap()] {
        let x = random_point(&mdp, &mut Random::seed_from_u64(3));
        let exact = mdp.gradient_at(&exactly(&mdp, &x, 192));
        let enclosed = mdp.gradient_at(&mdp.domain().settle(&vector::from_f64::<Interval64>(&x)));
        let fast = mdp.gradient_at(&x);
        let scale = vector::max(fast.iter().map(Real::abs));
        for ((exact, enclosed), fast) in exact.iter().zip(enclosed).zip(fast) {
            let (low, high) = enclosed.bounds();
            assert!(exact.width().to_f64() < 1e-40 * scale && high - low < 1e-5 * scale);
            assert!((low..=high).contains(&exact.to_f64()));
            assert!((fast - exact.to_f64()).abs() < 1e-12 * scale, "{fast} is not {exact:?}");
        }
    }
}

#[test]
fn the_remainder_bounds_the_exact_one_and_stays_sharp_on_a_plateau() {
    let rng = &mut Random::seed_from_u64(4);
    for _ in 0..50 {
        let mdp = Mdp::random((3, 2), gamma("0.99"), rng, |_, rng| rng.random_range(-1.0..1.0)).unwrap();
        let near_vertex = |weight: f64| [1.0, weight].repeat(3);
        for (x, next, size) in [
            (random_point(&mdp, rng), random_point(&mdp, rng), 1.0),
            (near_vertex(1e-60), near_vertex(1e-40), 1e-40),
        ] {
            let (from, to) = (exactly(&mdp, &x, 1024), exactly(&mdp, &next, 1024));
            let linear = vector::dot(&mdp.gradient_at(&from), &vector::difference(&to, &from));
            let excess = mdp.remainder(&x, &[], &next).unwrap()
                - (mdp.value(&to) - mdp.value(&from) - linear).to_f64();
            assert!((0.0..1e-8 * size).contains(&excess), "{excess}");
        }
    }
}

#[test]
fn sampled_gradients_are_unbiased_and_within_their_variance() {
    let rows: Vec<Row> =
        grid(2).into_iter().map(|(s, a, next, p, _)| (s, a, next, p, (a % 2) as f64)).collect();
    let mdp = Mdp::from_rows(&[&rows[..], &[(4, 0, 0, 1.0, 1.0)]].concat(), gamma("1/2")).unwrap();
    let rng = &mut Random::seed_from_u64(5);
    let x = random_point(&mdp, rng);
    let (exact, mut sampled) = (mdp.gradient_at(&x), x.clone());
    let mut squared_error = |batch: usize| {
        mdp.sample_gradient(&x, batch.try_into().unwrap(), rng, &mut sampled);
        let errors = vector::difference(&sampled, &exact);
        // Three states have two actions, and the last has one.
        errors.chunks(2).map(|row| vector::largest_magnitude(row).powi(2)).sum::<f64>()
    };
    assert!(squared_error(1_000_000) < 1e-4);
    assert!((0..10_000).map(|_| squared_error(1)).sum::<f64>() / 1e4 < 3.0 * 16.0);
}

#[test]
fn what_is_out_of_range_is_refused() {
    let refusal = |rows: &[Row], discount| Mdp::from_rows(rows, gamma(discount)).unwrap_err();
    assert!(matches!(refusal(&grid(2), "1"), MdpError::Discount(_)));
    assert!(matches!(refusal(&grid(2), "-0.1"), MdpError::Discount(_)));
    assert!(matches!(refusal(&[(0, 0, 0, 1.0, 1e200)], "0.5"), MdpError::Reward(_)));
    assert!(matches!(refusal(&[(Mdp::MAX_PAIRS, 0, 0, 1.0, 0.0)], "0.5"), MdpError::TooLarge { .. }));
}

#[test]
fn huge_rewards_need_no_big_floats_where_a_state_has_no_choice() {
    let rows = [(0, 0, 1, 1.0, 1e90), (1, 0, 0, 1.0, -3e90), (1, 1, 1, 1.0, 2e89)];
    let mdp = Mdp::from_rows(&rows, gamma("0.9")).unwrap();
    let solution = solve(&mdp, &setting(&mdp, "entropy"), &Options::default()).unwrap();
    assert_eq!((solution.stop, solution.fallbacks), (Stop::Converged, 0));
    assert!((solution.objective / -2.4e90 - 1.0).abs() < 1e-12, "{}", solution.objective);
}

#[test]
fn one_state_with_many_actions_costs_only_its_own() {
    let rows = |i: usize| [(i, 0, 5000, 1.0, 0.0), (5000, i, i, 1.0, f64::from(i == 77))];
    let mut rows: Vec<Row> = (0..5000).flat_map(rows).collect();
    rows.sort_by_key(|row| row.0);
    let mdp = Mdp::from_rows(&rows, gamma("0.5")).unwrap();
    assert_eq!(mdp.dim(), 10_000);
    for geometry in ["entropy", "euclidean"] {
        let named = Setting::parse(geometry, Some("simplices:5001"), None).unwrap();
        let solution = solve(&mdp, &named, &Options::default()).unwrap();
        assert!(solution.stop == Stop::Converged && mdp.policy(&solution.x)[5077] > 1.0 - 1e-12);
        assert!((solution.objective - value_iteration(&rows, 0.5)).abs() < 1e-12);
    }
}

#[test]
fn mirror_steps_alone_and_sampled_ones_reach_the_optimum_too() {
    let mdp = Mdp::from_rows(&grid(5), gamma("0.9")).unwrap();
    let sampled = Options { batch: 32.try_into().ok(), ..Options::default() };
    for options in [Options { second_order: false, ..Options::default() }, sampled] {
        let solution = solve(&mdp, &setting(&mdp, "entropy"), &options).unwrap();
        assert_eq!((solution.stop, solution.second_order_steps), (Stop::Converged, 0));
        assert!((solution.objective - value_iteration(&grid(5), 0.9)).abs() < 1e-8);
    }
}

#[test]
fn a_large_process_needs_one_mirror_step_after_its_head_start() {
    let mut rng = Random::seed_from_u64(3);
    let uneven = grid(30).into_iter().map(|row| (row.0, row.1, row.2, row.3, -1.0 - (row.0 * 7 % 11) as f64));
    let pairs = (0..400).flat_map(|state| (0..4).map(move |action| (state, action)));
    let tangled = pairs.flat_map(|(state, action)| {
        [0.25, 0.75]
            .map(|chance| (state, action, rng.random_range(0..400), chance, rng.random::<f64>() - 0.7))
    });
    for rows in [grid(30), uneven.collect(), tangled.collect()] {
        for discount in ["0", "0.9", "0.99"] {
            let mdp = Mdp::from_rows(&rows, gamma(discount)).unwrap();
            let solution = solve(&mdp, &setting(&mdp, "entropy"), &Options::default()).unwrap();
            let optimum = value_iteration(&rows, discount.parse().unwrap());
            assert_eq!((solution.stop, solution.steps), (Stop::Converged, 1), "at {discount}");
            assert!((solution.objective - optimum).abs() <= 1e-12 * optimum.abs(), "{optimum} at {discount}");
            // The policy's own pattern and the shared one must give one gradient.
            let enclosed = mdp.gradient_at(&vector::from_f64::<Interval64>(&solution.x));
            let (gradient, size) =
                (mdp.gradient_at(&solution.x), vector::largest_magnitude(&enclosed).to_f64());
            assert!(
                gradient
                    .iter()
                    .zip(&enclosed)
                    .all(|(plain, sure)| (plain - sure.to_f64()).abs() < 1e-11 * size)
            );
        }
    }
}
