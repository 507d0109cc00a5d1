//! The laws of the number types: every enclosure contains the exact value, and the exact types agree.

use std::cmp::Ordering;

use mirrorcheck::number::{
    BigInterval, Constant, Elementary, Enclosure, Exact, GmpFraction, Interval64, MAX_PRECISION,
    MpfrInterval, NumFraction, ParseConstantError, Real, precisions, vector,
};
use quickcheck::{Arbitrary, Gen, QuickCheck, Testable};
use rug::ops::Pow;
use rug::{Float, Rational};

/// Enough for any sum or product of two doubles to be exact.
const ORACLE_BITS: u32 = 2200;

/// A finite double, often one at which rounding is delicate.
#[derive(Clone, Copy, Debug)]
struct Double(f64);

impl Arbitrary for Double {
    fn arbitrary(source: &mut Gen) -> Self {
        let bits = (0..8).fold(0, |bits: u64, _| bits << 8 | u64::from(u8::arbitrary(source)));
        let unit = (bits >> 11) as f64 / 2_f64.powi(53);
        let magnitudes = [
            f64::from_bits(bits % f64::INFINITY.to_bits()),
            f64::from_bits(bits >> (12 + bits % 52)),
            f64::from_bits((bits % 2047) << 52),
            (bits % 7) as f64,
            (bits % (1 << 27)) as f64,
            1.0 + (unit - 0.5) * 0.5_f64.powi((bits % 53) as i32),
            unit * 4.0,
            unit * 0.5_f64.powi((bits % 60) as i32),
            unit * 760.0,
            f64::MAX * unit,
        ];
        let magnitude = *source.choose(&magnitudes).unwrap();
        Self(if bool::arbitrary(source) { magnitude } else { -magnitude })
    }
}

fn check(cases: u64, law: impl Testable) {
    QuickCheck::new().rng(Gen::from_size_and_seed(256, 1)).tests(cases).max_tests(cases).quickcheck(law);
}

fn lift<R: Enclosure>(value: f64) -> R {
    R::from_f64(value).with_precision(96)
}

fn between<R: Enclosure>(a: f64, b: f64) -> R {
    lift::<R>(a).hull(&lift(b))
}

fn oracle(value: f64) -> Float {
    Float::with_val(ORACLE_BITS, value)
}

/// Tests the enclosure's own ends, and their rounding to `f64`.
fn contains<R: Enclosure>(enclosure: &R, truth: &Float) -> bool {
    let (low, high) = enclosure.bounds();
    if !(low <= *truth && *truth <= high) {
        return false;
    }
    if truth.get_exp().is_some_and(|exponent| exponent.abs() > 3000) {
        return true;
    }
    // The oracle is itself rounded, far below the last place of any enclosure.
    let lifted = |value: Float| {
        R::zero().with_precision(ORACLE_BITS).constant(&Constant::from(&value.to_rational().unwrap()))
    };
    let oracle = lifted(truth.clone()).widen(&lifted(truth.clone().abs() >> (truth.prec() - 1)));
    enclosure.compare(&oracle).is_none_or(Ordering::is_eq)
}

/// An enclosure is known only where the operation is defined, and then it contains the value.
fn is_sound<R: Enclosure>(enclosure: R, truth: Float) -> bool {
    !enclosure.is_known() || (truth.is_finite() && contains(&enclosure, &truth))
}

fn arithmetic_is_sound<R: Enclosure>(a: Double, b: Double, c: Double, d: Double) -> bool {
    let (left, right) = (between::<R>(a.0, b.0), between::<R>(c.0, d.0));
    [(a, c), (a, d), (b, c), (b, d)].into_iter().all(|(x, y)| {
        let (x, y) = (oracle(x.0), oracle(y.0));
        is_sound(left.clone() + &right, x.clone() + &y)
            && is_sound(left.clone() - &right, x.clone() - &y)
            && is_sound(left.clone() * &right, x.clone() * &y)
            && is_sound(left.clone() / &right, x.clone() / &y)
            && is_sound(left.min(&right), x.clone().min(&y))
            && is_sound(left.max(&right), x.clone().max(&y))
            && is_sound(-left.clone(), -x.clone())
            && is_sound(left.abs(), x.clone().abs())
            && is_sound(left.powi(3), x.clone().pow(3))
            && is_sound(left.powi(-2), x.pow(-2))
    })
}

fn point_arithmetic_is_sound<R: Enclosure>(a: Double, b: Double) -> bool {
    arithmetic_is_sound::<R>(a, a, b, b)
}

fn functions_are_sound<R: Enclosure>(a: Double, b: Double, c: Double) -> bool {
    let short = |value: f64| Float::with_val(320, value);
    let (range, y) = (between::<R>(a.0, b.0), c.0 % 8.0);
    [(range.clone(), a.0), (range, b.0), (lift(a.0), a.0)].into_iter().all(|(enclosure, x)| {
        let x_ln_ratio = if x == 0.0 { short(0.0) } else { (short(x) / y).ln() * x };
        // Past 7e8 the oracle overflows or underflows.
        (x.abs() > 7e8 || is_sound(enclosure.exp(), short(x).exp()))
            && is_sound(enclosure.ln(), short(x).ln())
            && is_sound(enclosure.ln_1p(), short(x).ln_1p())
            && is_sound(enclosure.tanh(), short(x).tanh())
            && (x > 7e8 || is_sound(enclosure.exp_m1(), short(x).exp_m1()))
            && is_sound(enclosure.sqrt(), short(x).sqrt())
            && is_sound(enclosure.pow(&lift(y)), short(x).pow(y))
            && is_sound(enclosure.x_ln_ratio(&lift(y)), x_ln_ratio)
    })
}

fn comparisons_are_certain<R: Enclosure>(a: Double, b: Double, c: Double, d: Double) -> bool {
    let (left, right) = (between::<R>(a.0, b.0), between::<R>(c.0, d.0));
    let orders = [(a, c), (a, d), (b, c), (b, d)].map(|(x, y)| x.0.partial_cmp(&y.0));
    let agreed = orders[0].filter(|_| orders.iter().all(|order| *order == orders[0]));
    left.compare(&right) == agreed
        && left.is_at_most(&right) == orders.iter().all(|order| order.is_some_and(Ordering::is_le))
        && left.sign() == left.compare(&R::zero())
        && left.is_positive() == (a.0 > 0.0 && b.0 > 0.0)
        && left.is_zero() == (a.0 == 0.0 && b.0 == 0.0)
}

fn order_statistics_are_sound<R: Enclosure>(ranges: Vec<(Double, Double)>) -> bool {
    let mut enclosures: Vec<R> = ranges.iter().take(6).map(|(a, b)| between(a.0, b.0)).collect();
    let mut points: Vec<f64> = ranges.iter().take(6).map(|(a, _)| a.0).collect();
    R::sort(&mut enclosures);
    f64::sort(&mut points);
    enclosures.iter().zip(points).all(|(enclosure, point)| contains(enclosure, &oracle(point)))
}

fn is_tight<R: Enclosure>(relative_width: f64) {
    let (x, third) = (lift::<R>(0.7), lift::<R>(1.0).constant(&"1/3".parse().unwrap()));
    let cube_root = R::root(&lift(2.0), &|t| (t.powi(3) - 2.0, t.square() * 3.0));
    let results =
        [x.exp(), x.ln(), x.sqrt(), x.pow(&third), x.x_ln_ratio(&third), x.recip(), cube_root.clone()];
    // A result has the highest precision among its operands, even one that it does not pick.
    let picked = R::from_f64(0.7).min(&between(0.7, 2.0)).exp();
    let near_zero =
        [1e-300, -1e-20, 0.2, -0.26, 0.7].map(lift::<R>).map(|x| [x.exp_m1(), x.ln_1p(), x.tanh()]);
    for result in results.into_iter().chain([picked, x.clone() / -3.0]).chain(near_zero.into_iter().flatten())
    {
        assert!((result.width() / result.abs()).to_f64() < relative_width, "{result:?}");
    }
    assert!(contains(&cube_root, &oracle(2.0).cbrt()) && contains(&third, &oracle(3.0).recip()));
    assert!(
        contains(&x.widen(&lift(0.5)), &(oracle(0.7) + 0.5))
            && contains(&x.widen(&lift(0.5)), &(oracle(0.7) - 0.5))
    );
    assert_eq!(between::<R>(1.0, 4.0).midpoint().compare(&lift(2.5)), Some(Ordering::Equal));
    assert_eq!(between::<R>(-1.0, 4.0).width().compare(&lift(5.0)), Some(Ordering::Equal));
    assert_eq!(between::<R>(1.0, 4.0).to_f64(), 2.5);
}

fn edges_are_handled<R: Enclosure>() {
    let (zero, one, near_zero) = (lift::<R>(0.0), lift::<R>(1.0), between::<R>(0.0, 0.5));
    let equals = |value: R, expected: f64| value.compare(&lift(expected)) == Some(Ordering::Equal);
    assert!(
        equals(zero.x_ln_ratio(&zero), 0.0)
            && equals(zero.pow(&zero), 1.0)
            && equals(zero.pow(&lift(0.3)), 0.0)
    );
    assert!(
        equals(zero.exp(), 1.0) && equals(one.ln(), 0.0) && equals(lift::<R>(-2.0).pow(&lift(3.0)), -8.0)
    );
    assert!(
        equals(lift::<R>(0.7) / 0.7, 1.0)
            && equals(lift::<R>(0.7) * 4.0 / 8.0, 0.35)
            && equals(one.sqrt(), 1.0)
    );
    // x·ln x is least at 1/e, inside the range.
    assert!(contains(&near_zero.x_ln_ratio(&one), &-oracle(-1.0).exp()));
    assert!(contains(&near_zero.pow(&lift(0.3)), &oracle(0.25).pow(0.3)));
    assert!(equals(zero.clone() * 0.7, 0.0) && equals(lift::<R>(0.7) * 0.0, 0.0));
    assert!(lift::<R>(-1e300).exp().is_at_most(&lift(1e-300)));
    assert_eq!(between::<R>(-1e-300, 1.0).width().compare(&one), Some(Ordering::Greater));
    let straddling = between::<R>(-1.0, 1.0);
    let undefined = [
        straddling.recip(),
        near_zero.recip(),
        straddling.sqrt(),
        near_zero.ln(),
        near_zero.pow(&lift(-0.3)),
        straddling.x_ln_ratio(&one),
        one.x_ln_ratio(&zero),
        lift::<R>(1e300).exp().exp(),
        (near_zero.clone() - 1.0).ln_1p(),
        R::from_f64(f64::NAN),
        R::root(&one, &|t| (t.exp() + 1.0, t.exp())),
    ];
    for value in undefined {
        assert!(!value.is_known() && value.compare(&one).is_none() && value.to_f64().is_nan(), "{value:?}");
        assert!(
            !(value.clone() * 0.0).is_known() && !value.max(&one).is_known() && !value.powi(0).is_known()
        );
        let mut pair = [one.clone(), value];
        R::sort(&mut pair);
        assert!(!pair[0].is_known());
    }
}

macro_rules! interval_laws {
    ($($name:ident: $number:ty, $cases:expr, $width:expr;)*) => {$(
        mod $name {
            use super::*;

            #[test]
            fn arithmetic_contains_the_exact_value() {
                check($cases / 4, arithmetic_is_sound::<$number> as fn(_, _, _, _) -> _);
                check($cases / 2, point_arithmetic_is_sound::<$number> as fn(_, _) -> _);
            }

            #[test]
            fn functions_contain_the_exact_value() {
                check($cases / 2, functions_are_sound::<$number> as fn(_, _, _) -> _);
            }

            #[test]
            fn comparisons_are_certain_or_undecided() {
                check($cases, comparisons_are_certain::<$number> as fn(_, _, _, _) -> _);
                check($cases / 10, order_statistics_are_sound::<$number> as fn(_) -> _);
            }

            #[test]
            fn enclosures_are_tight() {
                is_tight::<$number>($width);
            }

            #[test]
            fn edges() {
                edges_are_handled::<$number>();
            }
        }
    )*};
}

interval_laws! {
    on_f64: Interval64, 8000, 1e-14;
    on_mpfr: MpfrInterval, 2000, 1e-27;
    on_big_floats: BigInterval, 2000, 1e-27;
    on_exact: Exact, 2000, 1e-27;
}

/// The ends of an `f64` interval are doubles, so they can be compared with MPFR directly and in bulk.
#[test]
fn directed_rounding_on_f64_brackets_mpfr() {
    fn law(a: Double, b: Double) -> bool {
        let (x, y, exact) = (Interval64::from_f64(a.0), b.0, Float::with_val(128, a.0));
        let results = [
            (x + y, oracle(a.0) + y),
            (x * y, exact.clone() * y),
            (x / y, exact.clone() / y),
            (x.sqrt(), exact.clone().sqrt()),
            (x.exp(), exact.clone().exp()),
            (x.exp_m1(), exact.clone().exp_m1()),
            (x.ln_1p(), exact.clone().ln_1p()),
            (x.tanh(), exact.clone().tanh()),
            (x.ln(), exact.ln()),
        ];
        results
            .iter()
            .all(|(result, truth)| result.ends().is_none_or(|(low, high)| low <= truth && truth <= high))
    }
    check(100_000, law as fn(_, _) -> _);
}

#[test]
fn a_result_that_rounds_up_to_the_least_normal_number_is_not_exact() {
    let below_one = Interval64::from_f64(1.0_f64.next_down());
    for result in [below_one * f64::MIN_POSITIVE, below_one / f64::MIN_POSITIVE.recip()] {
        assert!(result.bounds().0 < f64::MIN_POSITIVE, "{result:?}");
    }
}

#[test]
fn a_half_integer_power_of_a_square_is_exact() {
    assert_eq!(lift::<MpfrInterval>(4.0).pow(&lift(1.5)).bounds(), (8.0, 8.0));
}

#[test]
fn fractions_have_signs_and_powers_up_to_a_size() {
    let values = vector::from_f64::<NumFraction>(&[-2.0, 0.0, 2_f64.powi(1000)]);
    assert_eq!(values.iter().map(Real::is_positive).collect::<Vec<_>>(), [false, false, true]);
    assert_eq!(values[0].pow(&NumFraction::from_f64(-3.0)).to_f64(), -0.125);
    assert!(!values[2].pow(&NumFraction::from_f64(1100.0)).is_known());
}

fn rational_results<R: Enclosure>(a: f64, b: f64) -> [R; 12] {
    let (x, y) = (R::from_f64(a) / 3.0, R::from_f64(b));
    let mut pair = [x.clone(), y.clone()];
    R::sort(&mut pair);
    let two_thirds = x.constant(&"2/3".parse().unwrap());
    let [least, _] = pair;
    [
        x.clone() + &y,
        x.clone() - &y,
        x.clone() * &y,
        x.clone() / &y,
        x.min(&y),
        x.max(&y),
        -x.abs(),
        x.square().sqrt(),
        x.abs().powi(3).pow(&two_thirds),
        R::root(&y, &|t| (t.clone() * 2.0 - &x, R::from_f64(2.0))),
        least,
        x.abs().x_ln_ratio(&x.abs()),
    ]
}

#[test]
fn the_rational_types_agree_with_each_other_and_with_the_formulas() {
    fn law(a: Double, b: Double) -> bool {
        let (x, y) = (Rational::from_f64(a.0).unwrap() / 3_u32, Rational::from_f64(b.0).unwrap());
        let expected = [
            Some(x.clone() + &y),
            Some(x.clone() - &y),
            Some(x.clone() * &y),
            (y != 0).then(|| x.clone() / &y),
            Some(x.clone().min(y.clone())),
            Some(x.clone().max(y.clone())),
            Some(-x.clone().abs()),
            Some(x.clone().abs()),
            Some(x.clone().square()),
            Some(x.clone() / 2_u32),
            Some(x.min(y)),
            Some(Rational::new()),
        ];
        let results = rational_results::<GmpFraction>(a.0, b.0)
            .into_iter()
            .zip(rational_results::<NumFraction>(a.0, b.0));
        results.zip(expected).all(|((gmp, num), expected)| {
            let brackets = |(low, high): (f64, f64), value: &Rational| low <= *value && *value <= high;
            gmp.value() == expected.as_ref()
                && num.value()
                    == expected.as_ref().map(|value| Constant::from(value).exact().clone()).as_ref()
                && expected
                    .is_none_or(|value| brackets(gmp.bounds(), &value) && brackets(num.bounds(), &value))
        })
    }
    check(150, law as fn(_, _) -> _);
}

#[test]
fn a_fraction_is_unknown_once_irrational() {
    let (two, half) = (NumFraction::from_f64(2.0), NumFraction::from_f64(0.5));
    let root = NumFraction::root(&two, &|t| (t.square() - 2.0, t.clone() * 2.0));
    let negative = -two.square();
    for value in
        [two.sqrt(), two.exp(), two.ln(), two.pow(&half), two.x_ln_ratio(&half), two.hull(&half), root]
    {
        assert!(!value.is_known());
    }
    assert!(!negative.sqrt().is_known() && !negative.x_ln_ratio(&negative).is_known());
    assert!(!two.pow(&NumFraction::from_f64(1e9)).is_known());
}

#[test]
fn exact_values_stay_rational_until_forced() {
    let third = Exact::new(Rational::from((1, 3)), 128);
    let kept = (third.square() * 4.0).sqrt().max(&third.ln()) + third.exp() * 0.0;
    assert_eq!(kept.as_rational(), Some(&Rational::from((2, 3))));
    assert_eq!(third.exp().as_rational(), None);
    assert_eq!(third.exp().precision(), 128);
    assert_eq!(third.compare(&third), Some(Ordering::Equal));
    assert!(kept.powi(1000).as_rational().is_some());
    assert_eq!(third.powi(100_000).as_rational(), None);
}

#[test]
fn softmax_and_log_sum_exp_resolve_for_all_finite_logits() {
    fn law(a: Double, b: Double) -> bool {
        let logits = vector::with_precision::<Exact>(&[a.0, b.0, a.0], 128);
        let total = vector::sum(logits.iter().map(Exact::exp));
        // The same values, with the largest logit taken out first.
        let top = a.0.max(b.0);
        let shifted = [a.0, b.0].map(|logit| Float::with_val(320, (oracle(logit) - top).exp_ref()));
        let rest = shifted[0].clone() * 2_u32 + &shifted[1];
        let (weight, log) = (logits[1].exp() / &total, total.ln());
        (if shifted[1] == 0 {
            weight.to_f64() == 0.0
        } else {
            contains(&weight, &(shifted[1].clone() / &rest))
        }) && contains(&log, &(rest.ln() + top))
            && weight.width().is_at_most(&(weight.clone() * 1e-36))
            && log.width().is_at_most(&((log.abs() + 1.0) * 1e-36))
    }
    check(500, law as fn(_, _) -> _);
}

#[test]
fn values_past_the_range_of_mpfr_keep_their_digits_and_their_order() {
    let ascending = [-f64::MAX, -1e300, -3e9, 0.0, 3e9, 1e38, 1e38_f64.next_up(), f64::MAX];
    let powers = ascending.map(|x| lift::<Exact>(x).exp());
    let is_one = |value: Exact| (value - 1.0).abs().is_at_most(&lift(1e-25));
    for (i, (x, power)) in ascending.into_iter().zip(&powers).enumerate() {
        assert!(power.is_positive() && is_one(power.sqrt() / lift::<Exact>(x / 2.0).exp()), "{x}");
        assert_eq!((power.ln().to_f64(), power.to_f64()), (x, x.exp()));
        assert!(
            x >= 0.0 || [power.exp_m1(), power.ln_1p(), power.tanh()].map(|y| is_one(y / power)) == [true; 3]
        );
        assert!(x <= 0.0 || is_one(power.ln_1p() / x) && is_one(lift::<Exact>(x).exp_m1() / power));
        assert!(x <= 0.0 || is_one(power.tanh()) && (-power.clone()).exp().bounds() == (0.0, 5e-324));
        for (j, other) in powers.iter().enumerate().filter(|&(j, _)| j != i) {
            assert_eq!(power.compare(other), Some(i.cmp(&j)));
            assert_eq!((-power.clone()).compare(&-other.clone()), Some(j.cmp(&i)));
        }
    }
    assert_eq!((powers[0].bounds(), powers[7].bounds()), ((0.0, 5e-324), (f64::MAX, f64::INFINITY)));
}

#[test]
fn repeated_squaring_leaves_the_rationals() {
    fn squared<R: Real>(start: R) -> R {
        (0..200).fold(start / 3.0, |value, _| value.square())
    }
    assert!(
        !squared(NumFraction::from_f64(4.0)).is_known() && !squared(GmpFraction::from_f64(4.0)).is_known()
    );
    let huge = squared(Exact::from_f64(4.0).with_precision(256));
    assert_eq!(huge.compare(&(huge.clone() / 2.0)), Some(Ordering::Greater));
}

#[test]
fn precision_rises_until_a_comparison_is_decided_or_the_cap_is_reached() {
    let decided_at = |exponent: i32| {
        precisions().find(|&bits| {
            let tiny = Exact::new(Rational::from(2).pow(exponent), bits);
            tiny.exp().compare(&(tiny + 1.0)) == Some(Ordering::Greater)
        })
    };
    assert_eq!((decided_at(-10), decided_at(-200)), (Some(128), Some(512)));
    assert_eq!(decided_at(-(MAX_PRECISION as i32)), None);
}

#[test]
fn constants_are_read_exactly_and_written_back() {
    for (text, fraction, shown) in [
        ("0.1", "1/10", "0.1"),
        ("-.5", "-1/2", "-0.5"),
        ("+2.50E2", "250", "250"),
        ("1/3", "1/3", "1/3"),
        ("1e-9", "1/1000000000", "1e-9"),
        ("0.3 / -0.9", "-1/3", "-1/3"),
    ] {
        let constant: Constant = text.parse().unwrap();
        assert_eq!((constant.exact().to_string().as_str(), constant.to_string().as_str()), (fraction, shown));
    }
    let tenth: Constant = "0.1".parse().unwrap();
    assert_eq!((tenth.nearest(), tenth.as_f64()), (0.1, None));
    assert_eq!("0.25".parse::<Constant>().unwrap().as_f64(), Some(0.25));
    let tiny: Constant = "-1e-400".parse().unwrap();
    assert!(tiny.is_negative() && Interval64::one().constant(&tiny).bounds().0 < 0.0);
}

#[test]
fn malformed_constants_are_refused() {
    for text in ["", ".", "1.2.3", "1e", "nan", "inf", "1_0", "1.-2", ".-2", "0x10", "1/2/3"] {
        assert!(matches!(text.parse::<Constant>(), Err(ParseConstantError::Malformed(_))), "{text}");
    }
    assert!(matches!("1/0".parse::<Constant>(), Err(ParseConstantError::ZeroDenominator(_))));
    assert!(matches!("1e10001".parse::<Constant>(), Err(ParseConstantError::ExponentTooLarge(_))));
    assert_eq!("1".repeat(10_001).parse::<Constant>(), Err(ParseConstantError::TooLong));
    assert!("1e10000".parse::<Constant>().is_ok() && "1".repeat(10_000).parse::<Constant>().is_ok());
}

#[test]
fn constants_are_ordered_by_their_exact_values() {
    let ascending = ["-1", "-1e-400", "0", "1e-400", "1/3", "0.33333333333333333334", "1"];
    let constants = ascending.map(|text| text.parse::<Constant>().unwrap());
    for (i, a) in constants.iter().enumerate() {
        assert_eq!([a.is_negative(), a.is_zero(), a.is_positive()], [i < 2, i == 2, i > 2], "{a}");
        for (j, b) in constants.iter().enumerate() {
            assert_eq!((a.partial_cmp(b), a == b), (Some(i.cmp(&j)), i == j), "{a} and {b}");
        }
    }
    assert_eq!(Constant::from_f64(-0.0).unwrap().nearest().to_bits(), 0);
    assert_eq!(Constant::from_f64(f64::INFINITY), None);
}

#[test]
fn plain_floats_follow_the_same_conventions() {
    let root = f64::root(&3e-20, &|t| (t * t - 4e-40, 2.0 * t));
    let (quarter, e) = (1.0.constant(&"1/4".parse().unwrap()), std::f64::consts::E);
    approx::assert_ulps_eq!(root * 1e20, 2.0);
    approx::assert_ulps_eq!(Elementary::exp(&1.0), e);
    approx::assert_ulps_eq!(Elementary::ln(&(e * e)), 2.0);
    approx::assert_ulps_eq!(3.0.x_ln_ratio(&(3.0 / e / e)), 6.0);
    assert_eq!(
        [Elementary::sqrt(&quarter), Elementary::pow(&quarter, &-1.5), 0.0.x_ln_ratio(&0.0)],
        [0.5, 8.0, 0.0]
    );
    assert_eq!([Real::abs(&-2.0), Real::to_f64(&-2.0)], [2.0, -2.0]);
    assert_eq!(
        [-1.0, 0.0, 1.0].map(|x| (x.is_zero(), Real::is_positive(&x))),
        [(false, false), (true, false), (false, true)]
    );
    for (a, b) in [(2.0, 3.0), (3.0, 2.0)] {
        assert_eq!((Real::min(&a, &b), Real::max(&a, &b)), (2.0, 3.0));
    }
    for (a, b) in [(f64::NAN, 1.0), (1.0, f64::NAN)] {
        assert!(Real::min(&a, &b).is_nan() && Real::max(&a, &b).is_nan());
    }
}
