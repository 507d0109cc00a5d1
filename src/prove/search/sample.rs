//! Values of the symbols that satisfy the scalar premises, in floating point. They only guide the search.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::rules::Rules;
use crate::prove::algebra::Polynomial;
use crate::prove::model::{Premise, Sense};

/// Below this share of the size of its terms, a value is taken for zero.
pub(super) const NOISE: f64 = 1e-12;

/// The samples of each kind, and the tries to find them.
const SAMPLES: usize = 12;
const TRIES: usize = 300;

/// Draws one symbol after another, each within what the premises allow given those before it. Gives samples of
/// moderate size, and others at extreme scales or on the boundary.
pub(super) fn samples(symbols: usize, premises: &[Premise], rules: &Rules) -> (Vec<Vec<f64>>, Vec<Vec<f64>>) {
    let mut conditions: Vec<Vec<(Vec<Polynomial>, Sense)>> = vec![Vec::new(); symbols];
    let inequalities = premises.iter().filter(|premise| premise.sense != Sense::Zero).filter_map(|premise| {
        premise.form.as_scalar().map(|value| (&value.numerator() * &value.denominator(), premise.sense))
    });
    for (polynomial, sense) in
        inequalities.chain(rules.0.iter().map(|rule| (rule.polynomial.clone(), Sense::Zero)))
    {
        if let Some(last) = polynomial.symbols().pop_last() {
            conditions[last].push((polynomial.coefficients(last), sense));
        }
    }
    let scalars: Vec<_> =
        premises.iter().filter_map(|known| Some((known.form.as_scalar()?, known.sense))).collect();
    let scalars: Vec<_> =
        scalars.iter().map(|(value, sense)| (value.numerator(), value.denominator(), *sense)).collect();
    let is_inside = |values: &Vec<f64>| {
        scalars.iter().all(|(above, below, sense)| {
            let ((value, size), (divisor, _)) = (above.estimate(values), below.estimate(values));
            divisor != 0.0 && holds(value * divisor.signum(), size, *sense)
        })
    };
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let mut sample = |spread: f64, on_edge: bool| {
        let values = conditions.iter().try_fold(Vec::new(), |mut values, own| {
            values.push(draw(own, &values, spread, on_edge && random.random_bool(0.6), &mut random)?);
            Some(values)
        });
        values.filter(is_inside)
    };
    if symbols == 0 {
        return (Vec::from_iter(sample(1.0, false)), Vec::new());
    }
    let mut several = |spread, on_edge, tries| -> Vec<_> {
        (0..tries).filter_map(|_| sample(spread, on_edge)).take(SAMPLES).collect()
    };
    let (moderate, extreme) = (several(1.0, false, TRIES), several(9.0, false, TRIES));
    let edges = [extreme.clone(), several(3.0, true, TRIES)].concat();
    (if moderate.is_empty() { extreme } else { moderate }, edges)
}

fn holds(value: f64, size: f64, sense: Sense) -> bool {
    match sense {
        Sense::Nonnegative => value >= -NOISE * size,
        Sense::Positive => value > NOISE * size,
        Sense::Zero => value.abs() <= 1e3 * NOISE * size,
        Sense::Nonzero => value.abs() > NOISE * size,
    }
}

/// One value in each interval between the roots of the conditions, or a root if there is none or it is to be `on_edge`.
fn draw(
    conditions: &[(Vec<Polynomial>, Sense)],
    earlier: &[f64],
    spread: f64,
    on_edge: bool,
    random: &mut impl RngExt,
) -> Option<f64> {
    let estimated = |parts: &[Polynomial]| -> (Vec<f64>, Vec<f64>) {
        parts.iter().map(|part| part.estimate(earlier)).unzip()
    };
    let conditions: Vec<_> = conditions.iter().map(|(parts, sense)| (estimated(parts), *sense)).collect();
    let mut ends: Vec<f64> = conditions.iter().flat_map(|((values, _), _)| roots(values)).collect();
    if ends.is_empty() {
        ends.push(0.0);
    }
    ends.sort_by(f64::total_cmp);
    let odds = (spread * random.random_range(-0.9..0.9)).exp();
    let beyond = |end: f64| odds * if end == 0.0 { 1.0 } else { end.abs() };
    let (first, last) = (ends[0], ends[ends.len() - 1]);
    let inner = ends.windows(2).filter(|pair| pair[0] < pair[1]).map(|pair| {
        pair[1] - (pair[1] - pair[0]) / (1.0 + 2.0 * odds.powf(if spread > 1.0 { 1.0 } else { 3.0 }))
    });
    let is_allowed = |x: &f64| {
        let meets = |((values, sizes), sense): &((Vec<f64>, Vec<f64>), Sense)| {
            holds(at(values, *x), at(sizes, x.abs()), *sense)
        };
        x.is_finite() && conditions.iter().all(meets)
    };
    let mut allowed: Vec<f64> =
        inner.chain([first - beyond(first), last + beyond(last)]).filter(is_allowed).collect();
    if allowed.is_empty() || (on_edge && ends.iter().any(is_allowed)) {
        allowed = ends.into_iter().filter(is_allowed).collect();
    }
    (!allowed.is_empty()).then(|| allowed[random.random_range(0..allowed.len())])
}

fn at(coefficients: &[f64], x: f64) -> f64 {
    coefficients.iter().rfold(0.0, |sum, coefficient| sum * x + coefficient)
}

/// The real roots, in order: each lies at a root of the derivative, or alone between two.
fn roots(coefficients: &[f64]) -> Vec<f64> {
    let Some(degree) = coefficients.iter().rposition(|&coefficient| coefficient != 0.0) else {
        return Vec::new();
    };
    if degree < 2 {
        return Vec::from_iter((degree == 1).then(|| -coefficients[0] / coefficients[1]));
    }
    let bound = 1.0 + coefficients.iter().map(|c| (c / coefficients[degree]).abs()).fold(0.0, f64::max);
    let derivative: Vec<f64> = (1..=degree).map(|k| k as f64 * coefficients[k]).collect();
    let sizes: Vec<f64> = coefficients.iter().map(|coefficient| coefficient.abs()).collect();
    let turns = [vec![-bound], roots(&derivative), vec![bound]].concat();
    let root = |pair: &[f64]| {
        let (mut low, mut high) = (pair[0], pair[1]);
        if at(coefficients, low).abs() <= NOISE * at(&sizes, low.abs()) {
            return Some(low);
        }
        if at(coefficients, low) * at(coefficients, high) >= 0.0 {
            return None;
        }
        if low < 0.0 && high > 0.0 && coefficients[0] == 0.0 {
            return Some(0.0);
        }
        let rises = at(coefficients, high) > 0.0;
        for _ in 0..100 {
            let middle = low.midpoint(high);
            *if (at(coefficients, middle) > 0.0) == rises { &mut high } else { &mut low } = middle;
        }
        Some(low)
    };
    turns.windows(2).filter_map(root).collect()
}
