//! Your own objective: solved, its gradient and its ℓ tested, and the run certified.
//!
//! Run it with `cargo run --example custom_objective`.

use mirrorcheck::certify::{self, Ruling};
use mirrorcheck::claim::Verdict;
use mirrorcheck::geometry::Setting;
use mirrorcheck::number::{Elementary, vector};
use mirrorcheck::problem::{Declared, Objective};
use mirrorcheck::solver::{Options, solve};

/// Σ √(1 + (xᵢ − cᵢ)²), a smooth distance from the point c. Its curvature is at most 1.
struct SoftDistance(Vec<f64>);

// Written for any `R`, the same code runs on `f64`, on intervals and on rationals.
impl<R: Elementary> Objective<R> for SoftDistance {
    fn value(&self, x: &[R]) -> R {
        vector::sum(x.iter().zip(&self.0).map(|(x, &c)| ((x.clone() - c).square() + 1.0).sqrt()))
    }

    fn gradient(&self, x: &[R], gradient: &mut [R]) {
        for ((slope, x), &c) in gradient.iter_mut().zip(x).zip(&self.0) {
            let offset = x.clone() - c;
            *slope = offset.clone() / (offset.square() + 1.0).sqrt();
        }
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let objective = || SoftDistance(vec![0.9, 0.5, -2.0]);
    let model = Declared::new(objective(), 3, 1.0).convex();
    let setting = Setting::parse("entropy", None, None)?;

    let solution = solve(&model, &setting, &Options { keep: 5, ..Options::default() })?;
    println!("{} after {} steps at {:.6?}", solution.stop, solution.steps, solution.x);

    let gradient = certify::check_gradient(&model, &setting, 0);
    let smoothness = certify::check_smoothness(&model, &setting, 0)?;
    let certificate = certify::run(&model, &setting, &solution);
    println!("{gradient}\n{smoothness}\n{certificate}");
    assert_eq!([gradient.verdict(), smoothness.verdict()], [Verdict::NotRefuted; 2]);
    assert_eq!(certificate.outcome(), Ruling::Held);

    // An ℓ that is too small is refuted, with the two points that show it.
    let understated = certify::check_smoothness(&Declared::new(objective(), 3, 0.25), &setting, 0)?;
    println!("{understated}");
    assert_eq!(understated.verdict(), Verdict::Refuted);
    Ok(())
}
