//! How far from its minimum a convex objective can be, by its tangent plane.

use super::Objective;
use crate::geometry::{Domain, Setting};
use crate::number::{Elementary, vector};

/// The most pairs of points tried on either side of an intercept.
const BRACKETS: i32 = 12;

/// A bound on Φ(x) − Φ* for a convex F with gradient `g` at `x`, if the domain is bounded or r grows enough.
/// `excess` is Φ(x) less a lower bound on F.
///
/// Along a free intercept any tangent falls without end. So this takes the tangents at x ± δ in the intercept, whose
/// slopes there have opposite signs, and the mixture of the two that is level along it. F lies above that plane too.
pub(crate) fn convex_gap<R: Elementary>(
    objective: &dyn Objective<R>,
    setting: &Setting,
    x: &[R],
    g: &[R],
    excess: Option<R>,
) -> Option<R> {
    let (b, weights) = match setting.blocks(x.len()).collect::<Vec<_>>().as_slice() {
        [_] => return tangent_gap(setting, x, g, excess),
        [(at, weights), (_, last)] if at.end + 1 == x.len() && *last.domain() == Domain::Free => {
            (at.end, *weights)
        }
        _ => return None,
    };
    let plain = tangent_gap(weights, &x[..b], &g[..b], excess.clone())?;
    if g[b].is_zero() {
        return Some(plain);
    }
    let size = x[b].to_f64().abs() + excess.as_ref().map_or(0.0, |excess| excess.to_f64().abs().sqrt());
    let (delta, [below, above]) = (0..BRACKETS).find_map(|power| {
        let delta = (8.0 * g[b].to_f64().abs() + 1e-12 * size) * 16_f64.powi(power);
        let slopes =
            [-delta, delta].map(|shift| objective.gradient_at(&[&x[..b], &[x[b].clone() + shift]].concat()));
        ((-slopes[0][b].clone()).is_positive() && slopes[1][b].is_positive()).then_some((delta, slopes))
    })?;
    let share = above[b].clone() / (above[b].clone() - &below[b]);
    let level = vector::add_scaled(&above[..b], &share, &vector::difference(&below, &above));
    // F(x ± δ) ≥ F(x) ± δ·g, so at x each tangent is at most δ times its change of slope below F.
    let drops = [g[b].clone() - &below[b], above[b].clone() - &g[b]];
    let drop = ((drops[0].clone() - &drops[1]) * share + &drops[1]) * delta;
    Some(tangent_gap(weights, &x[..b], &level, excess)? + drop.positive_part())
}

/// The bound from one tangent plane.
///
/// F lies above its tangent, so Φ(x) − Φ* ≤ ⟨g, x⟩ + r(x) + max over z of [−⟨g, z⟩ − r(z)]. The maximum
/// need only range over a set that holds a minimiser. `excess` bounds r there, which confines z to a ball
/// of ℓ₁; Φ(x) less any lower bound on F serves.
fn tangent_gap<R: Elementary>(setting: &Setting, x: &[R], g: &[R], excess: Option<R>) -> Option<R> {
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
