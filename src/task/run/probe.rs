//! A second look at the end of a run on a user's own objective, which has no Hessian and may have a wrong gradient.
//!
//! Only a point with a lower value counts against the run, so a guess here can miss a fault but not invent one.

use crate::geometry::Setting;
use crate::number::vector;
use crate::problem::Model;

/// The most directions, and the most looks along each. A look costs up to four evaluations.
const DIRECTIONS: usize = 32;
const LOOKS: usize = 8;

/// The length of a difference, as a share of the size of x.
const REACH: f64 = 1e-3;

/// A gain counts from this share of Φ, plus the square of it times Φ at the start, for a minimum near zero.
const SHARE: f64 = 1e-6;

/// Whether Φ is plainly lower somewhere along conjugate directions from `x`. `tolerance` is that of the run.
pub(super) fn finds_lower(
    model: &dyn Model,
    setting: &Setting,
    x: &[f64],
    start: &[f64],
    tolerance: f64,
) -> bool {
    let is_positive = setting.geometry().needs_positive_points();
    let evaluate = |y: &[f64]| {
        let mut gradient = vec![0.0; y.len()];
        let value = model.evaluate(y, &mut gradient).value + setting.regulariser().value(y);
        (value, gradient)
    };
    let along = |direction: &[f64], length: f64| {
        let y = setting.domain().project(vector::add_scaled(x, &length, direction));
        y.iter().all(|&entry| entry.is_finite() && (entry > 0.0 || !is_positive)).then(|| evaluate(&y))
    };
    let (value, gradient) = evaluate(x);
    let bar = value - SHARE.max(1e4 * tolerance) * value.abs() - SHARE * SHARE * evaluate(start).0.abs();
    let size = vector::largest_magnitude(x).max(1.0);
    // Each earlier direction u, with ⟨u, H·u⟩.
    let mut conjugate: Vec<(Vec<f64>, f64)> = Vec::new();
    for axis in (0..x.len()).step_by(x.len().div_ceil(DIRECTIONS).max(1)) {
        let mut direction = vec![0.0; x.len()];
        direction[axis] = REACH * if is_positive { x[axis] } else { size };
        // A nearly flat direction shows only once its steep parts are gone and it is long. Each look gains some digits.
        for _ in 0..LOOKS {
            let Some(((ahead, slopes), (behind, _))) = along(&direction, 1.0).zip(along(&direction, -1.0))
            else {
                break;
            };
            let bend = vector::difference(&slopes, &gradient);
            let curvature = vector::dot(&direction, &bend);
            // Newton's step, by the gradients and by the values alone.
            let lengths = [
                -vector::dot(&gradient, &direction) / curvature,
                (behind - ahead) / (ahead + behind - 2.0 * value) / 2.0,
            ];
            let further =
                lengths.into_iter().filter_map(|length| along(&direction, length)).map(|(value, _)| value);
            if [ahead, behind].into_iter().chain(further).any(|value| value < bar) {
                return true;
            }
            let mut steep = 0.0;
            for (earlier, own) in &conjugate {
                let overlap = vector::dot(earlier, &bend);
                direction = vector::add_scaled(&direction, &(-overlap / own), earlier);
                steep += overlap * overlap / own;
            }
            if curvature.abs() <= SHARE * value.abs() {
                direction = vector::scaled(&direction, &100.0);
            } else if steep <= REACH * curvature {
                conjugate.push((direction, curvature));
                break;
            }
        }
    }
    false
}
