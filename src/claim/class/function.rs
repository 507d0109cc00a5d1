//! Convex, weakly convex and smooth functions.
//!
//! These are the interpolation inequalities of Taylor, Hendrickx and Glineur (2017): triples of a point, a value
//! and a slope that satisfy them lie on a function of the class.

use super::{Class, Coefficient, PairInequality};
use crate::language::Property::{Convex, Smooth};

pub(super) const INTERPOLATION: &str = "interpolation";

pub(super) fn inequalities<C: Coefficient>(class: &Class<C>) -> Vec<PairInequality<C>> {
    let twice = |value: C| value.clone() + value;
    // The remainder is at least m‖Δx‖²/2.
    let convexity = |m: &C| PairInequality {
        remainder: twice(class.one.clone()),
        xx: -m.clone(),
        ..class.trivial("convexity")
    };
    // f − m‖·‖²/2 is convex and (L − m)-smooth, so 2(L − m) times its remainder is at least ‖Δg − mΔx‖².
    let interpolation = |l: &C, m: C| PairInequality {
        name: INTERPOLATION,
        remainder: twice(l.clone() - m.clone()),
        xx: -(m.clone() * l.clone()),
        xg: twice(m),
        gg: -class.one.clone(),
    };
    let mut all: Vec<_> = class.parameters(Convex).map(convexity).collect();
    for l in class.parameters(Smooth) {
        all.extend(class.parameters(Convex).cloned().chain([-l.clone()]).map(|m| interpolation(l, m)));
    }
    all
}
