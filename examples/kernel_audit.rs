//! Audits two ways to write the Euclidean divergence ‖x − y‖²/2 in `f32`.
//!
//! Run it with `cargo run --example kernel_audit`. In a test, `report.assert_passed()` is all it takes.

use mirrorcheck::audit::Audit;
use mirrorcheck::geometry::{Setting, SettingError};

/// ‖x‖²/2 − ⟨x, y⟩ + ‖y‖²/2, as distance matrices are often computed. It cancels when x is near y.
fn expanded(x: &[f32], y: &[f32]) -> f32 {
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    dot(x, x) / 2.0 - dot(x, y) + dot(y, y) / 2.0
}

/// Subtracts first, and sums in `f64`, where no square of an `f32` overflows or underflows.
fn widened(x: &[f32], y: &[f32]) -> f32 {
    let squares = x.iter().zip(y).map(|(&x, &y)| (f64::from(x) - f64::from(y)).powi(2));
    (squares.sum::<f64>() / 2.0) as f32
}

fn main() -> Result<(), SettingError> {
    let audit = Audit::new(&Setting::parse("euclidean", None, None)?);
    println!("expanded:\n{}\n", audit.divergence(expanded));

    let report = audit.max_ulp(1.0).divergence(widened);
    println!("widened:\n{report}");
    report.assert_passed();
    Ok(())
}
