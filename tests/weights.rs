//! The kernels of entropy and Burg where weights are awkward: long runs, many rows, long vectors.

#[path = "kernels/operands.rs"]
mod operands;

use mirrorcheck::audit::{Audit, Case, Dtype, Family};
use mirrorcheck::geometry::{Kernels, Quantity, Setting, SettingError};
use operands::{Operands, on_every_level};
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};

fn setting(geometry: &str, domain: &str) -> Setting {
    Setting::parse(geometry, Some(domain), None).unwrap()
}

/// Passes the audit at every level, and returns the number of fallbacks.
fn audited(audit: Audit, setting: &Setting, quantity: Quantity) -> u64 {
    let mut levels = on_every_level(setting);
    let answers = |case: &Case| {
        Vec::from_iter(levels.iter_mut().map(|each| Operands::new(case).answer(each, quantity).unwrap()))
    };
    audit.terse().run(quantity, Dtype::F64, answers).assert_passed();
    levels.iter().map(Kernels::fallbacks).sum()
}

/// Every kernel is inside its budget at this input, without the fallback.
fn assert_tuned(setting: &Setting, x: &[f64], anchor: &[f64], g: &[f64], eta: f64) {
    for quantity in Quantity::ALL {
        let case = match quantity {
            Quantity::Divergence => operands::case(quantity, x, anchor, 1.0),
            Quantity::Step => operands::case(quantity, x, g, eta),
            _ => operands::case(quantity, x, g, eta.recip()),
        };
        assert_eq!(audited(Audit::new(setting).given([case]), setting, quantity), 0, "{setting} {quantity}");
    }
}

fn random_point(setting: &Setting, dim: usize, random: &mut SmallRng) -> Vec<f64> {
    setting.domain().settle(&Vec::from_iter((0..dim).map(|_| random.random_range(0.01..1.0))))
}

/// Nine rows fill a register of any width with one row a lane, and leave one over.
#[test]
fn many_short_rows_meet_the_budget() {
    let setting = setting("entropy", "simplices:9");
    let families = [Family::Ordinary, Family::Adjacent, Family::Zeros, Family::Kinks, Family::Offset];
    for quantity in Quantity::ALL {
        let audit = Audit::new(&setting).families(families).dims([9, 18, 36, 45]).cases(60);
        assert_eq!(audited(audit, &setting, quantity), 0);
    }
}

#[test]
fn a_few_awkward_entries_do_not_send_a_long_vector_to_the_fallback() {
    let mut random = SmallRng::seed_from_u64(1);
    for (geometry, least) in [("entropy", 0.0), ("burg", 1e-300)] {
        let setting = setting(geometry, "simplex");
        let [mut x, mut anchor] = [(); 2].map(|()| random_point(&setting, 301, &mut random));
        let mut g = Vec::from_iter((0..301).map(|_| random.random_range(-1.0..1.0)));
        (x[3], x[40], x[77], x[300]) = (least, 5e-324, 1e-310, 1e-250);
        (anchor[3], anchor[77], anchor[150]) = (least, 3e-320, 1e-290);
        (g[3], g[77], g[200]) = (-1e100, -710.0, 1e100);
        assert_tuned(&setting, &setting.domain().settle(&x), &setting.domain().settle(&anchor), &g, 1.0);
    }
}

#[test]
fn a_zero_far_into_a_long_vector_loses_none_of_the_terms_before_it() {
    let (setting, mut random) = (setting("entropy", "simplex"), SmallRng::seed_from_u64(3));
    let [mut x, anchor] = [(); 2].map(|()| random_point(&setting, 2100, &mut random));
    x[1500] = 0.0;
    let case = operands::case(Quantity::Divergence, &setting.domain().settle(&x), &anchor, 1.0);
    assert_eq!(audited(Audit::new(&setting).given([case]), &setting, Quantity::Divergence), 0);
}

/// One of Burg's weights takes up the rounding errors of all the others, which equal weights make alike.
#[test]
fn equal_weights_do_not_add_up_their_errors() {
    for geometry in ["entropy", "burg"] {
        let setting = setting(geometry, "simplex");
        let (mut x, mut g) = (vec![1.0; 1500], vec![0.3; 1500]);
        (x[0], g[0]) = (40.0, -7.0);
        assert_tuned(&setting, &setting.domain().settle(&x), &[1.0 / 1500.0; 1500], &g, 0.7);
    }
}

/// The steps grow until every weight but a few is at the floor, and the best entry keeps changing.
#[test]
fn huge_steps_stay_on_the_fast_path_and_above_the_floor() {
    for (geometry, domain) in [("entropy", "simplex"), ("entropy", "simplices:9"), ("burg", "simplex")] {
        let setting = setting(geometry, domain);
        for mut kernels in on_every_level(&setting) {
            let mut random = SmallRng::seed_from_u64(2);
            let mut x = random_point(&setting, 36, &mut random);
            for step in 0..3000 {
                let eta = 10_f64.powf(random.random_range(-3.0..f64::from(step) / 100.0));
                let g = Vec::from_iter((0..36).map(|_| random.random_range(-1.01..-0.99)));
                let before = x.clone();
                kernels.interior_step(&mut x, &g, eta).unwrap();
                assert!(x.iter().all(|&weight| weight >= Kernels::WEIGHT_FLOOR));
                let mut plain = before.clone();
                kernels.step(plain.as_mut_slice().into(), g.as_slice().into(), eta).unwrap();
                assert!(x.iter().zip(&plain).all(|(x, plain)| *x == plain.max(Kernels::WEIGHT_FLOOR)));
                kernels.divergence(x.as_slice().into(), before.as_slice().into()).unwrap();
                kernels.envelope(x.as_slice().into(), g.as_slice().into(), eta.recip()).unwrap();
                if step % 1000 == 999 {
                    assert_tuned(&setting, &x, &before, &g, eta);
                }
            }
            assert_eq!(kernels.fallbacks(), 0, "{setting} on {}", kernels.level());
        }
    }
}

#[test]
fn a_row_outside_the_simplex_is_refused_before_any_is_written() {
    for mut kernels in on_every_level(&setting("entropy", "simplices:9")) {
        for (row, bad, eta) in [(2, [0.5, 0.6], 1.0), (8, [0.5, 0.6], 1e9), (8, [1.5, -0.5], 1.0)] {
            let mut x = [[0.5; 2]; 9];
            x[row] = bad;
            let (before, g) = (x, [[1.0, 2.0]; 9]);
            let result = kernels.interior_step(x.as_flattened_mut(), g.as_flattened(), eta);
            assert!(matches!(result, Err(SettingError::Outside { .. })), "{result:?}");
            assert_eq!(x, before);
            assert!(kernels.envelope(x.as_flattened().into(), g.as_flattened().into(), eta).is_err());
        }
    }
}

#[test]
fn burg_names_a_zero_weight() {
    let error =
        setting("burg", "simplex").kernels().interior_step(&mut [1.0, 0.0], &[1.0, 2.0], 1.0).unwrap_err();
    assert!(error.to_string().contains("entry 1 is zero"), "{error}");
}
