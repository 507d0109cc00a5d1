//! The accuracy contract, for every registered setting on every SIMD level of this machine.
//!
//! Each test is named `SETTING::KERNEL::PROPERTY`, so `cargo test --test kernels entropy/simplex` runs a part.
//! `MIRRORCHECK_SEED` and `MIRRORCHECK_CASES` set the seed and the number of cases for each kernel of each
//! geometry; with the latter set, each audit prints its worst error, and `MIRRORCHECK_DIM` fixes the dimension.

mod accuracy;
mod corpus;
mod interface;
mod optimality;

use libtest_mimic::{Arguments, Trial};
use mirrorcheck::audit::{Case, Inputs, Value};
use mirrorcheck::geometry::{Error, Kernels, Level, Measure, Quantity, Reading, Selection, Setting};
use ndarray::Array1;
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{Config, RngSeed, TestRunner};

type Property = fn(&Setting, Quantity);

const PROPERTIES: [(&str, Property); 5] = [
    ("meets_its_budget", accuracy::meets_its_budget),
    ("meets_its_budget_along_a_run", accuracy::meets_its_budget_along_a_run),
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
        for (quantity, (property, test)) in properties.chain([(Quantity::Step, optimal)]) {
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

/// The kernels of `setting` on the portable path, and on every SIMD level of this machine.
fn on_every_level(setting: &Setting) -> Vec<Kernels> {
    Level::available().into_iter().map(|level| Kernels::new(setting.clone(), level)).collect()
}

/// Seeded cases of a strategy.
fn samples(inputs: Inputs, count: usize) -> impl Iterator<Item = Case> {
    let mut runner = TestRunner::new(Config { rng_seed: RngSeed::Fixed(seed()), ..Config::default() });
    (0..count).map(move |_| inputs.new_tree(&mut runner).unwrap().current())
}

/// A case as the arguments of a kernel: the point, the anchor or gradient, and the step size or ρ.
#[derive(Clone, Debug)]
struct Operands {
    x: Array1<f64>,
    other: Array1<f64>,
    scalar: f64,
}

impl Operands {
    fn new(case: &Case) -> Self {
        let first = |names: &[&str]| names.iter().find_map(|name| case.get(name)).map(Value::entries);
        let other = first(&["y", "g", "b"]).unwrap();
        let scalar = first(&["eta", "rho"]).map_or(1.0, |entries| entries[0]);
        Self { x: case["x"].to_vec().into(), other: other.to_vec().into(), scalar }
    }

    /// Calls the kernel without allocating; a step is left in `x`.
    fn call(&mut self, kernels: &mut Kernels, quantity: Quantity) -> Result<Option<f64>, Error> {
        let Self { x, other, scalar } = self;
        match quantity {
            Quantity::Divergence => kernels.divergence(x.view(), other.view()).map(Some),
            Quantity::Step => kernels.step(x.view_mut(), other.view(), *scalar).map(|()| None),
            Quantity::Envelope => kernels.envelope(x.view(), other.view(), *scalar).map(Some),
            Quantity::GradientMapping => kernels.gradient_mapping(x.view(), other.view(), *scalar).map(Some),
        }
    }

    /// Whether the tuned kernel takes these operands, which is found out without running the fallback.
    fn is_tuned(&self, kernels: &Kernels, quantity: Quantity) -> bool {
        let (geometry, level, scratch) = (kernels.setting().geometry(), kernels.level(), &mut Vec::new());
        let (x, other, scalar) = (&mut self.x.to_vec(), &self.other.to_vec(), self.scalar);
        match quantity {
            Quantity::Divergence => geometry.tuned_divergence(level, x, other).is_some(),
            Quantity::Step => geometry.tuned_step(level, x, other, scalar, scratch).is_some(),
            Quantity::Envelope => {
                geometry.tuned_measure(level, Measure::Envelope, x, other, scalar, scratch).is_some()
            }
            Quantity::GradientMapping => {
                geometry.tuned_measure(level, Measure::GradientMapping, x, other, scalar, scratch).is_some()
            }
        }
    }

    fn answer(mut self, kernels: &mut Kernels, quantity: Quantity) -> Result<Value, Error> {
        Ok(self.call(kernels, quantity)?.map_or_else(|| Value::Vector(self.x.to_vec()), Value::Scalar))
    }
}
