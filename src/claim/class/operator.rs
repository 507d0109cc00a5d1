//! Monotone, Lipschitz and cocoercive operators.
//!
//! Pairs of a point and a value that satisfy one of these inequalities lie on an operator of its class, by
//! Kirszbraun's and Minty's theorems. Pairs that satisfy two need not lie on an operator of both.

use super::{Class, Coefficient, PairInequality};
use crate::language::Property::{Cocoercive, Lipschitz, Monotone};

pub(super) fn inequalities<C: Coefficient>(class: &Class<C>) -> Vec<PairInequality<C>> {
    let one = || class.one.clone();
    let monotone = |m: &C| PairInequality { xg: one(), xx: -m.clone(), ..class.trivial("monotonicity") };
    let lipschitz = |l: &C| PairInequality {
        xx: l.clone() * l.clone(),
        gg: -one(),
        ..class.trivial("Lipschitz continuity")
    };
    let cocoercive = |b: &C| PairInequality { xg: one(), gg: -b.clone(), ..class.trivial("cocoercivity") };
    (class.parameters(Monotone).map(monotone))
        .chain(class.parameters(Lipschitz).map(lipschitz))
        .chain(class.parameters(Cocoercive).map(cocoercive))
        .collect()
}
