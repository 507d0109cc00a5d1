//! Your own geometry: its definition checked against the ledger, then used to solve and certify.
//!
//! Run it with `cargo run --example custom_geometry`.

use mirrorcheck::certify::{self, Ruling};
use mirrorcheck::claim::{self, Case, Judge};
use mirrorcheck::data::Matrix;
use mirrorcheck::geometry::{Definition, Geometry, Setting, Space, Tuned};
use mirrorcheck::ledger;
use mirrorcheck::number::{Elementary, vector};
use mirrorcheck::problem::Linear;
use mirrorcheck::solver::{Options, solve};

/// ω = Σ cosh xᵢ on all of ℝᵈ. Since cosh ≥ 1, it is 1-strongly convex in ℓ₂, the default norm.
#[derive(Debug, Default)]
struct Hyperbolic {
    space: Space,
}

impl Geometry for Hyperbolic {
    fn name(&self) -> String {
        "hyperbolic".to_owned()
    }

    fn space(&self) -> &Space {
        &self.space
    }
}

impl<R: Elementary> Definition<R> for Hyperbolic {
    fn omega(&self, x: &[R]) -> R {
        vector::sum(x.iter().map(|x| (x.exp() + x.exp().recip()) / 2.0))
    }

    fn grad_omega(&self, x: &[R]) -> Vec<R> {
        x.iter().map(|x| (x.exp() - x.exp().recip()) / 2.0).collect()
    }

    /// asinh(sinh x − ηg) in each coordinate.
    fn step(&self, x: &[R], g: &[R], eta: &R) -> Vec<R> {
        let duals = vector::add_scaled(&self.grad_omega(x), &-eta.clone(), g);
        duals.iter().map(|dual| ((dual.square() + 1.0).sqrt() + dual).ln()).collect()
    }
}

// With no tuned kernels, every call evaluates the definition on big floats: slow, but to the last digit.
impl Tuned for Hyperbolic {}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let setting = Setting::new(Hyperbolic::default())?;

    // The three-point inequality holds only if `step` really is the minimiser.
    let mut case = Case::default();
    case.set_f64s("x", &[0.5, -2.0])?;
    case.set_f64s("y", &[3.0, 0.25])?;
    case.set_f64s("g", &[1.0, -7.0])?;
    case.set_f64("eta", 0.5)?;
    for id in ["strong-convexity", "three-point"] {
        let outcome = Judge::new(&ledger::claim(id)?, &setting).judge(&case)?;
        println!("{id}: {outcome:?}");
        assert!(matches!(outcome, claim::Outcome::Held | claim::Outcome::Tied));
    }

    let features = Matrix::dense(2, vec![1.0, 0.0, 1.0, 1.0, 1.0, 2.0])?;
    let model = Linear::least_squares(features, vec![1.0, 1.5, 3.0])?;
    let solution = solve(&model, &setting, &Options { keep: 3, ..Options::default() })?;
    let certificate = certify::run(&model, &setting, &solution);
    println!("{} after {} steps at {:.6?}\n{certificate}", solution.stop, solution.steps, solution.x);
    assert_eq!(certificate.outcome(), Ruling::Held);
    Ok(())
}
