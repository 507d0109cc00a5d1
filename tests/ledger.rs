//! Each entry of the ledger as a test of its own. A claim file meets the search and then `proptest` cases.

use std::cell::Cell;

use libtest_mimic::{Arguments, Failed, Trial};
use mirrorcheck::claim::{Case, Claim, Expectation, Judge, Objectives, Outcome, Search, Sort};
use mirrorcheck::geometry::{Reading, Setting};
use mirrorcheck::ledger::{self, ENTRIES, Entry, Sampling};
use mirrorcheck::task::check::CheckResult;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};
use serde_json::json;

fn main() {
    let entries = ENTRIES.iter().map(|entry| Trial::test(entry.id(), move || check(entry)));
    let trials =
        entries.chain([Trial::test("every-claim-file-is-an-entry", every_file_is_an_entry)]).collect();
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn every_file_is_an_entry() -> Result<(), Failed> {
    Ok(Claim::load_all("verify/claims")?
        .iter()
        .try_for_each(|claim| Entry::find(&claim.spec().id).map(drop))?)
}

fn check(entry: &Entry) -> Result<(), Failed> {
    let row = match entry {
        Entry::Check(check) => CheckResult::of_check(check, Sampling::default()),
        Entry::File { id, .. } => {
            let (claim, search) = (ledger::claim(id)?, Search { effort: 0.02, ..Search::default() });
            if claim.spec().expect == Expectation::NotRefuted {
                holds_on_generated_cases(&claim, &search.settings(&claim)?)?;
            }
            CheckResult::of_claim(&claim, &search)?
        }
    };
    if row.surprise().is_none() { Ok(()) } else { Err(row.into()) }
}

fn holds_on_generated_cases(claim: &Claim, settings: &[Setting]) -> Result<(), Failed> {
    let tested = Cell::new(0);
    for (seed, setting) in (0..).zip(settings) {
        let config = ProptestConfig {
            cases: 300 / settings.len() as u32,
            rng_seed: RngSeed::Fixed(seed),
            failure_persistence: None,
            ..ProptestConfig::default()
        };
        let outcome = TestRunner::new(config).run(&cases(claim, setting), |case| {
            let outcome = Judge::new(claim, setting).with_max_precision(512).judge(&case)?;
            tested.set(tested.get() + usize::from(outcome <= Outcome::Tied));
            prop_assert_ne!(outcome, Outcome::Failed, "in {} at {}", setting, case.to_json());
            Ok(())
        });
        outcome.map_err(|failure| failure.to_string())?;
    }
    if tested.get() > 0 { Ok(()) } else { Err("no generated case met the assumptions".into()) }
}

/// Zeros and halves, which make ties and land on kinks and boundaries; ordinary values; huge and tiny ones.
fn number() -> impl Strategy<Value = f64> + Clone {
    prop_oneof![
        3 => (-4..=4).prop_map(|halves| f64::from(halves) / 2.0),
        4 => -2.0..2.0,
        1 => (-2.0..2.0, -30..=30).prop_map(|(value, exponent): (f64, i32)| value * 10_f64.powi(exponent)),
    ]
}

/// Cases of the claim, whose objectives may be nonconvex. ℓ and μ are left to their closed forms.
fn cases<'a>(claim: &'a Claim, setting: &'a Setting) -> impl Strategy<Value = Case> + 'a {
    let spec = claim.spec();
    let fixed_dim = spec.dim.map(usize::from);
    let dims = (1..=3_usize).prop_map(move |width| fixed_dim.unwrap_or(width * setting.domain().rows()));
    let vectors = dims.prop_flat_map(|dim| vec(vec(number(), dim), claim.variables().len() + dim + 5));
    vectors.prop_map(move |mut vectors| {
        let mut next = || vectors.pop().unwrap();
        let positive = |value: f64| value.abs().max(1e-100);
        // The variables are those of the first horizon.
        let has_horizon = spec.vars.iter().any(|declared| declared.starts_with("N in 1.."));
        let mut values = if has_horizon { json!({ "N": 1 }) } else { json!({}) };
        for variable in claim.variables() {
            let v = next();
            values[&variable.name] = match variable.sort {
                Sort::Point if setting.geometry().needs_positive_points() => {
                    json!(setting.domain().settle(&v.into_iter().map(positive).collect::<Vec<_>>()))
                }
                Sort::Point => {
                    json!(setting.domain().project(v.into_iter().map(|x| x.clamp(-1e6, 1e6)).collect()))
                }
                Sort::Vector => json!(v),
                Sort::Scalar if variable.bounds.low.is_none() => json!(-positive(v[0]) - 4.0),
                Sort::Scalar => json!(positive(v[0])),
                Sort::Noise => json!([[0.25, v.iter().map(|v| -3.0 * v).collect::<Vec<_>>()], [0.75, v]]),
            };
        }
        if !["A", "b", "c", "hinge"].iter().any(|name| spec.set.binds(name)) {
            let b = next();
            let rows: Vec<Vec<f64>> = b.iter().map(|_| next()).collect();
            let row = |i: usize| (0..b.len()).map(|j| rows[i.min(j)][i.max(j)]).collect::<Vec<_>>();
            let parts = [
                (Objectives::Linear, "b", json!(b)),
                (Objectives::Quadratic, "A", json!((0..b.len()).map(row).collect::<Vec<_>>())),
                (Objectives::Relative, "c", json!(next()[0])),
                (Objectives::Hinged, "hinge", json!([next()[0], next(), next()[0]])),
            ];
            for (_, name, value) in parts.into_iter().filter(|(family, ..)| *family <= spec.objective) {
                values[name] = value;
            }
        }
        let mut case = Case::from_json(&values, Reading::Nearest).unwrap();
        case.extend(&spec.set);
        case
    })
}
