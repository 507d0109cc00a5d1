//! Each step against its optimality condition, which shares no code with the step's definition.

use approx::assert_abs_diff_eq;
use mirrorcheck::audit::{Dtype, Family, Inputs};
use mirrorcheck::geometry::{Domain, Quantity, Setting};
use mirrorcheck::number::vector;

use crate::{Operands, on_every_level, samples};

/// The point y minimises η⟨g, y⟩ + η·r(y) + D(y, x) over X exactly when a Euclidean proximal gradient step on
/// that objective leaves it where it is.
pub fn step_is_optimal(setting: &Setting, quantity: Quantity) {
    let (domain, regulariser) = (setting.domain(), setting.regulariser());
    let inputs = Inputs::new(setting, quantity, Dtype::F64).families([Family::Ordinary, Family::Ties]);
    let mut levels = on_every_level(setting);
    let mut tested = 0;
    for case in samples(inputs, 12) {
        let (x, g, eta) = (&case["x"], &case["g"], case["eta"][0]);
        for kernels in &mut levels {
            let Ok(next) = Operands::new(&case).answer(kernels, quantity) else {
                assert!(!setting.geometry().is_strongly_convex(), "a step must exist at {case:?}");
                continue;
            };
            let y = next.entries();
            let (from, to) = (setting.grad_omega(x), setting.grad_omega(y));
            let slope = vector::add_scaled(&vector::difference(&to, &from), &eta, g);
            let mut moved = vector::difference(y, &slope);
            // On a simplex the ℓ₁ norm is constant.
            if !matches!(domain, Domain::Simplices(_)) {
                moved = regulariser.shrink(moved, &eta);
            }
            let again = domain.project(regulariser.damp(moved, &eta));
            let size = vector::max([y, &from, &to, &slope].concat().iter().map(|entry| entry.abs()));
            assert_abs_diff_eq!(again.as_slice(), y, epsilon = 1e-12 * (size + eta));
            tested += 1;
        }
    }
    assert!(tested > 0);
}
