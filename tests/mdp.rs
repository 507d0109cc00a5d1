//! The MDP model against closed forms and value iteration, and its number types against each other.

use mirrorcheck::number::{Constant, Enclosure, Exact, Interval64, Real, vector};
use mirrorcheck::problem::{Mdp, MdpError, Objective};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

type Row = (usize, usize, usize, f64, f64);

fn gamma(text: &str) -> Constant {
    text.parse().unwrap()
}

fn random_point(mdp: &Mdp, rng: &mut StdRng) -> Vec<f64> {
    let weights: Vec<f64> = mdp.uniform_point().iter().map(|_| rng.random::<f64>().powi(4)).collect();
    mdp.domain().settle(&weights)
}

fn exactly(mdp: &Mdp, x: &[f64], bits: u32) -> Vec<Exact> {
    mdp.domain().settle(&x.iter().map(|&x| Exact::from_f64(x).with_precision(bits)).collect::<Vec<_>>())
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

#[test]
fn a_small_process_has_its_closed_form_in_rationals() {
    // State 0 stays for 12, in two rows that add up, or ends; state 1 has one action; state 2 is terminal.
    let rows = [(0, 0, 0, 0.5, 8.0), (0, 0, 0, 0.5, 16.0), (0, 1, 2, 1.0, 0.0), (1, 1, 0, 1.0, -3.0)];
    let mdp = Mdp::from_rows(&rows, gamma("1/2")).unwrap();
    assert_eq!(mdp.policy(&mdp.uniform_point()), [0.5, 0.5, 1.0]);
    let x = exactly(&mdp, &mdp.uniform_point(), 64);
    let text = |value: &Exact| value.as_rational().unwrap().to_string();
    // V = (8, 1, 0), ν = (2/3, 1/3) and Q = (16, 0; 1).
    assert_eq!(text(&mdp.value(&x)), "-3");
    assert_eq!(mdp.gradient_at(&x).iter().map(text).collect::<Vec<_>>(), ["-32/3", "0", "-1/3", "-1/3"]);
    assert_eq!(text(&mdp.bellman_gap(&x)), "16");
}

#[test]
fn the_gradient_is_the_derivative_of_the_value() {
    let rng = &mut StdRng::seed_from_u64(1);
    for discount in ["0", "0.5", "0.999"] {
        let mdp = Mdp::random((5, 3), gamma(discount), rng, |rng| rng.random_range(-9.0..9.0)).unwrap();
        let [x, y] = [(); 2].map(|()| exactly(&mdp, &random_point(&mdp, rng), 512));
        let (direction, length) = (vector::difference(&y, &x), Exact::from_f64(1e-60));
        let slope = (mdp.value(&vector::add_scaled(&x, &length, &direction)) - mdp.value(&x)) / length;
        assert!((slope - vector::dot(&mdp.gradient_at(&x), &direction)).abs().to_f64() < 1e-45);
    }
}

/// Elimination serves the grid and the small process, and iteration the large random one.
#[test]
fn every_number_type_agrees_at_every_size() {
    let rng = &mut StdRng::seed_from_u64(2);
    let mut random =
        |size| Mdp::random(size, gamma("0.999"), rng, |rng| rng.random_range(-1e9..1e9)).unwrap();
    for mdp in [random((6, 3)), random((600, 4)), Mdp::from_rows(&grid(20), gamma("0.999")).unwrap()] {
        let x = random_point(&mdp, &mut StdRng::seed_from_u64(3));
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
    let rng = &mut StdRng::seed_from_u64(4);
    for _ in 0..50 {
        let mdp = Mdp::random((3, 2), gamma("0.99"), rng, |rng| rng.random_range(-1.0..1.0)).unwrap();
        let near_vertex = |weight: f64| [1.0, weight].repeat(3);
        for (x, next, size) in [
            (random_point(&mdp, rng), random_point(&mdp, rng), 1.0),
            (near_vertex(1e-60), near_vertex(1e-40), 1e-40),
        ] {
            let (from, to) = (exactly(&mdp, &x, 1024), exactly(&mdp, &next, 1024));
            let linear = vector::dot(&mdp.gradient_at(&from), &vector::difference(&to, &from));
            let excess = mdp.remainder(&x, &next) - (mdp.value(&to) - mdp.value(&from) - linear).to_f64();
            assert!((0.0..1e-8 * size).contains(&excess), "{excess}");
        }
    }
}

#[test]
fn sampled_gradients_are_unbiased_and_within_their_variance() {
    let rows: Vec<Row> =
        grid(2).into_iter().map(|(s, a, next, p, _)| (s, a, next, p, (a % 2) as f64)).collect();
    let mdp = Mdp::from_rows(&[&rows[..], &[(4, 0, 0, 1.0, 1.0)]].concat(), gamma("1/2")).unwrap();
    let rng = &mut StdRng::seed_from_u64(5);
    let x = random_point(&mdp, rng);
    let (exact, mut sampled) = (mdp.gradient_at(&x), x.clone());
    let mut squared_error = |batch| {
        mdp.sample_gradient(&x, batch, rng, &mut sampled);
        mirrorcheck::geometry::Norm::RowSums(4).dual_of(&vector::difference(&sampled, &exact)).powi(2)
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
    let lopsided: Vec<Row> = (0..5000).flat_map(|i| [(0, i, 0, 1.0, 0.0), (i + 1, 0, 0, 1.0, 0.0)]).collect();
    assert!(matches!(refusal(&lopsided, "0.5"), MdpError::TooLarge { states: 5001, actions: 5000 }));
}
