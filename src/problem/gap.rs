//! How far from its minimum a convex objective can be, by its tangent plane.

use crate::geometry::{Domain, Setting};
use crate::number::{Elementary, vector};

/// A bound on Φ(x) − Φ* for a convex F with gradient `g` at `x`, if the domain is bounded or r grows enough.
///
/// F lies above its tangent, so Φ(x) − Φ* ≤ ⟨g, x⟩ + r(x) + max over z of [−⟨g, z⟩ − r(z)]. The maximum
/// need only range over a set that holds a minimiser. `excess` bounds r there, which confines z to a ball
/// of ℓ₁; Φ(x) less any lower bound on F serves.
pub(crate) fn tangent_gap<R: Elementary>(
    setting: &Setting,
    x: &[R],
    g: &[R],
    excess: Option<R>,
) -> Option<R> {
    let (domain, regulariser) = (setting.domain(), setting.regulariser());
    let like = x.first()?;
    let (l1, l2) = (like.constant(regulariser.l1()), like.constant(regulariser.l2()));
    let linear = |z: &[R]| vector::dot(g, z) + regulariser.value(z);
    // How much steeper than r the tangent falls along each axis, where the domain lets it.
    let slopes = g.iter().map(|g| if *domain == Domain::Orthant { -g.clone() } else { g.abs() });
    let slopes: Vec<R> = slopes.map(|slope| (slope - &l1).positive_part()).collect();
    let steepest = vector::max(slopes.iter().cloned());
    let reach = match domain {
        // r is strongly convex, so the maximiser is a projection.
        _ if l2.is_positive() => {
            let mut target = vector::scaled(g, &-R::one());
            if !matches!(domain, Domain::Simplices(_)) {
                target = regulariser.shrink(target, &R::one());
            }
            -linear(&domain.project(vector::scaled(&target, &l2.recip())))
        }
        Domain::Simplices(_) => {
            let rows = g.chunks(domain.row_length(g.len()));
            -vector::sum(rows.map(|row| vector::min(row.iter().cloned()) + &l1))
        }
        Domain::Box(low, high) => {
            let (low, high) = (like.constant(low), like.constant(high));
            let corners = [R::zero().max(&low).min(&high), low, high];
            let least = |g: &R| vector::min(corners.iter().map(|z| z.clone() * g + z.abs() * &l1));
            -vector::sum(g.iter().map(least))
        }
        Domain::Ball(radius) => vector::squared_length(&slopes).sqrt() * like.constant(radius),
        Domain::L1Ball(radius) => steepest * like.constant(radius),
        Domain::Free | Domain::Orthant if l1.is_positive() => steepest * excess? / &l1,
        Domain::Free | Domain::Orthant | Domain::Product(_) => return None,
    };
    Some((linear(x) + reach).positive_part())
}
