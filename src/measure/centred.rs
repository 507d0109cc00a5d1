//! Mean value forms of `bfbe` and D, for arguments that are known only roughly.
//!
//! Both are of second order where a run converges, but their terms are of first order. The definition on intervals
//! is then as wide as its argument, and these forms are as wide as its square.

use crate::geometry::{Number, Setting};
use crate::number::{Enclosure, vector};

/// [`Setting::envelope`], whose derivative in `g` is −2ρ(x⁺ − x).
pub(crate) fn envelope<R: Number + Enclosure>(setting: &Setting, x: &[R], g: &[R], rho: &R) -> R {
    let centre = centre(g);
    let moved = vector::difference(&setting.step(x, g, &rho.recip()), x);
    setting.envelope(x, &centre, rho) - vector::dot(&moved, &vector::difference(g, &centre)) * rho * 2.0
}

/// [`Setting::divergence`], whose derivative in `x` is ∇ω(x) − ∇ω(anchor) if that is finite.
pub(crate) fn divergence<R: Number + Enclosure>(setting: &Setting, x: &[R], anchor: &[R]) -> R {
    let centre = centre(x);
    let slope = vector::difference(&setting.grad_omega(x), &setting.grad_omega(anchor));
    let centred = setting.divergence(&centre, anchor) + vector::dot(&slope, &vector::difference(x, &centre));
    if centred.is_known() { centred } else { setting.divergence(x, anchor) }
}

/// A point of the box `v`, which keeps every entry that is exact.
pub(super) fn centre<R: Enclosure>(v: &[R]) -> Vec<R> {
    v.iter()
        .map(
            |entry| {
                if entry.width().is_zero() { entry.clone() } else { entry.midpoint().max(&entry.lower()) }
            },
        )
        .collect()
}
