//! Assumed equations of vectors, each solved for one vector of the basis. As constraints they would leave the
//! semidefinite program without an interior.

use std::collections::BTreeSet;

use crate::language::NodeId;
use crate::prove::algebra::{Linear, Ratio};
use crate::prove::fact::Fact;
use crate::prove::model::{Atom, Basis, Form, Model, Vector};

/// A vector that is zero, with the coefficient 1 at `pivot`, as a combination of the model's equations.
struct Solved {
    pivot: Basis,
    zero: Vector,
    origin: Linear<usize>,
}

/// None of those solved has the pivot of an earlier one.
pub(super) struct Equations {
    solved: Vec<Solved>,
    /// The nodes whose vectors and atoms are errors of enclosures. The solver takes them for zero.
    errors: BTreeSet<NodeId>,
}

impl Equations {
    pub(super) fn new(model: &Model) -> Self {
        let mut equations = Vec::<Solved>::new();
        for (index, (_, zero)) in model.equations.iter().enumerate() {
            let (mut zero, mut origin) = (zero.clone(), Linear::of(index));
            for earlier in &equations {
                let factor = -zero.get(&earlier.pivot).cloned().unwrap_or_default();
                zero.add_multiple(&factor, &earlier.zero);
                origin.add_multiple(&factor, &earlier.origin);
            }
            // A number is a safe divisor.
            let pivot = zero.terms().max_by_key(|(_, value)| value.as_number().is_some());
            if let Some((pivot, factor)) =
                pivot.and_then(|(&pivot, value)| Some((pivot, Ratio::from(1).over(value)?)))
            {
                equations.push(Solved { pivot, zero: zero * &factor, origin: origin * &factor });
            }
        }
        Self { solved: equations, errors: model.errors.clone() }
    }

    fn is_error(&self, basis: &Basis) -> bool {
        matches!(basis, Basis::Node(node) if self.errors.contains(node))
    }

    /// A form without the pivots and the errors.
    pub(super) fn simplified(&self, form: Form) -> Form {
        let form = self.reduce(form).0;
        let is_kept = |(atom, _): &(&Atom, &Ratio)| match atom {
            Atom::Dot(u, v) => !self.is_error(u) && !self.is_error(v),
            Atom::Node(node) => !self.errors.contains(node),
            Atom::One | Atom::Value(..) | Atom::SquaredNorm(..) | Atom::Mean(_) => true,
        };
        if self.errors.is_empty() {
            form
        } else {
            form.terms().filter(is_kept).map(|(atom, value)| (atom.clone(), value.clone())).collect()
        }
    }

    /// A vector without the pivots and the errors.
    pub(super) fn reduced(&self, vector: &Vector) -> Vector {
        let reduced = self.solved.iter().fold(vector.clone(), |mut vector, Solved { pivot, zero, .. }| {
            vector.add_multiple(&-vector.get(pivot).cloned().unwrap_or_default(), zero);
            vector
        });
        if self.errors.is_empty() {
            return reduced;
        }
        reduced
            .terms()
            .filter(|(basis, _)| !self.is_error(basis))
            .map(|(basis, value)| (*basis, value.clone()))
            .collect()
    }

    /// An equal form without the pivots, and the terms that make up the difference.
    pub(super) fn reduce(&self, mut form: Form) -> (Form, Vec<(Fact, Ratio)>) {
        let mut terms = Vec::new();
        for Solved { pivot, zero, origin } in &self.solved {
            let partner = |(atom, value): (&Atom, &Ratio)| match atom {
                Atom::Dot(u, v) if u == pivot || v == pivot => {
                    Some((if u == pivot { *v } else { *u }, value.clone()))
                }
                _ => None,
            };
            // The pivot's square comes first, since it leaves products with the pivot behind.
            let square = form.get(&Atom::Dot(*pivot, *pivot)).cloned().unwrap_or_default();
            let mut with = Vector::of(*pivot) * &square;
            form = form - zero.dot(&with);
            let rest: Vector = form.terms().filter_map(partner).collect();
            form = form - zero.dot(&rest);
            with = with + rest;
            for (&equation, share) in origin.terms() {
                terms.extend(
                    with.terms().map(|(&with, value)| (Fact::Orthogonal { equation, with }, share * value)),
                );
            }
        }
        (form, terms)
    }
}
