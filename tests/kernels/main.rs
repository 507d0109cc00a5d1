//! The accuracy contract, for every registered setting on every SIMD level of this machine.
//!
//! Each test is named `SETTING::KERNEL::PROPERTY`, so `cargo test --test kernels entropy/simplex` runs a part.
//! `MIRRORCHECK_SEED` and `MIRRORCHECK_CASES` set the seed and the number of cases for each kernel of each
//! geometry; with the latter set, each audit prints its worst error, and `MIRRORCHECK_DIM` fixes the dimension.

mod accuracy;
mod corpus;
mod interface;
#[path = "../binary/json.rs"]
mod json;
mod operands;
mod optimality;

use libtest_mimic::{Arguments, Trial};
use mirrorcheck::audit::{Case, Inputs};
use mirrorcheck::geometry::{Quantity, Reading, Selection, Setting};
use operands::{Operands, on_every_level};
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{Config, RngSeed, TestRunner};

type Property = fn(&Setting, Quantity);

const PROPERTIES: [(&str, Property); 6] = [
    ("meets_its_budget", accuracy::meets_its_budget),
    ("meets_its_budget_along_a_run", accuracy::meets_its_budget_along_a_run),
    ("meets_its_budget_on_long_vectors", accuracy::meets_its_budget_on_long_vectors),
    ("is_tuned", interface::is_tuned),
    ("takes_strided_views", interface::takes_strided_views),
    ("refuses_bad_input", interface::refuses_bad_input),
];

fn main() {
    let mut trials = corpus::trials();
    for setting in settings() {
        let properties =
            Quantity::ALL.into_iter().flat_map(|quantity| PROPERTIES.map(|each| (quantity, each)));
        let optimal: (_, Property) = ("is_optimal", optimality::step_is_optimal);
        let gentle: (_, Property) = ("meets_its_budget_when_gentle", accuracy::meets_its_budget_when_gentle);
        let of_steps =
            [optimal].into_iter().chain((setting.geometry().name() == "entropy").then_some(gentle));
        for (quantity, (property, test)) in properties.chain(of_steps.map(|each| (Quantity::Step, each))) {
            let setting = setting.clone();
            trials.push(Trial::test(format!("{}::{quantity}::{property}", name(&setting)), move || {
                test(&setting, quantity);
                Ok(())
            }));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn settings() -> Vec<Setting> {
    Selection::default().all(Reading::Nearest).unwrap()
}

fn name(setting: &Setting) -> String {
    format!("{}/{}/{}", setting.geometry().name(), setting.domain(), setting.regulariser())
}

fn from_environment(variable: &str) -> Option<u64> {
    std::env::var(variable)
        .ok()
        .map(|text| text.parse().unwrap_or_else(|_| panic!("{variable} must be a count")))
}

fn seed() -> u64 {
    from_environment("MIRRORCHECK_SEED").unwrap_or(0)
}

/// Seeded cases of a strategy.
fn samples(inputs: Inputs, count: usize) -> impl Iterator<Item = Case> {
    let mut runner = TestRunner::new(Config { rng_seed: RngSeed::Fixed(seed()), ..Config::default() });
    (0..count).map(move |_| inputs.new_tree(&mut runner).unwrap().current())
}
