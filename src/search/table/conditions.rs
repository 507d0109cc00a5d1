//! What the unknowns must meet, as numbers with the signs that they need.

use super::space::{Run, Space, Supply};
use crate::claim::class::{Row, Table, essential};
use crate::claim::scalar::Scalar;
use crate::language::{Comparison, NodeId, Op, Program, Property, Relation, Sort};
use crate::number::vector;
use crate::sdp::Sense;

/// How much of a case is sought.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Aim {
    /// Scalars that meet the assumptions about scalars alone.
    Scalars,
    /// A case that meets every assumption.
    Admitted,
    /// One in which this conclusion fails as well.
    Failing(usize),
}

pub(super) type Conditions<R> = Vec<(R, Sense)>;

/// `high` − `low`, or in floating point zero if rounding explains it.
fn excess<R: Scalar>(high: &R, low: &R) -> R {
    let excess = high.clone() - low;
    let is_noise = !R::IS_ENCLOSURE && excess.to_f64().abs() <= 8.0 * f64::EPSILON * high.to_f64().abs();
    if is_noise { R::zero() } else { excess }
}

/// The operands of a nest of `op`.
fn leaves(program: &Program, root: NodeId, op: Op) -> Vec<NodeId> {
    let (mut pending, mut leaves) = (vec![root], Vec::new());
    while let Some(id) = pending.pop() {
        if program[id].op == op && leaves.len() + pending.len() < 200 {
            pending.extend(&program[id].operands);
        } else {
            leaves.push(id);
        }
    }
    leaves
}

impl<R: Scalar> Run<'_, R> {
    /// `None` where the claim has no value. Their number and senses are the same for all unknowns.
    pub(super) fn conditions(&mut self, aim: Aim, supply: &mut Supply<R>) -> Option<Conditions<R>> {
        let (program, mut conditions) = (self.space.program.clone(), Conditions::new());
        if aim == Aim::Scalars {
            self.bind_scalars(supply);
            let are_scalar = program.scalar_nodes();
            for relation in
                program.assumptions.iter().filter(|own| are_scalar[own.left.0] && are_scalar[own.right.0])
            {
                self.evaluator.run(&[relation.left, relation.right], &self.inputs).ok()?;
                self.assumed(relation, &mut conditions);
            }
        } else {
            self.complete(supply)?;
            program.assumptions.iter().for_each(|relation| self.assumed(relation, &mut conditions));
            (0..self.sheets.len()).for_each(|sheet| self.interpolable(sheet, &mut conditions));
        }
        self.bounds(&mut conditions);
        if let Aim::Failing(conclusion) = aim {
            self.failing(&program.conclusions[conclusion], &mut conditions);
        }
        conditions.iter().all(|(value, _)| value.is_defined()).then_some(conditions)
    }

    fn bounds(&self, conditions: &mut Conditions<R>) {
        let (Space { program, tabulates_objective, .. }, inputs) = (&self.space, &self.inputs);
        if *tabulates_objective {
            conditions.extend([
                (inputs.ell.clone(), Sense::Positive),
                (excess(&inputs.ell, &inputs.mu), Sense::Nonnegative),
            ]);
            conditions.extend(self.space.needs_convexity().then(|| (inputs.mu.clone(), Sense::Nonnegative)));
        }
        for (variable, values) in
            program.variables.iter().zip(&inputs.variables).filter(|own| own.0.sort == Sort::Scalar)
        {
            for (end, sign) in [(&variable.bounds.low, 1.0), (&variable.bounds.high, -1.0)] {
                conditions.extend(end.iter().map(|end| {
                    let sense = if end.is_closed { Sense::Nonnegative } else { Sense::Positive };
                    (excess(&values[0], &inputs.unit.constant(&end.value)) * sign, sense)
                }));
            }
        }
    }

    fn assumed(&self, relation: &Relation, conditions: &mut Conditions<R>) {
        let sense = match relation.comparison {
            Comparison::Equal => Sense::Zero,
            Comparison::AtMost | Comparison::AtLeast => Sense::Nonnegative,
            Comparison::Less | Comparison::Greater => Sense::Positive,
        };
        let (low, high) = relation.low_and_high();
        conditions.extend(self.evaluator.pairs(low, high).map(|(_, low, high)| (excess(high, low), sense)));
    }

    /// A minimum exceeds a bound if each of its operands does. Written so, the conditions have no kink where those tie.
    fn failing(&self, relation: &Relation, conditions: &mut Conditions<R>) {
        let ((low, high), program) = (relation.low_and_high(), &self.space.program);
        let excesses = |low, high| self.evaluator.pairs(low, high).map(|(_, low, high)| excess(low, high));
        let sense = if relation.comparison.is_strict() { Sense::Nonnegative } else { Sense::Positive };
        if relation.comparison == Comparison::Equal {
            conditions.push((vector::max(excesses(low, high).map(|excess| excess.abs())), sense));
        } else if excesses(low, high).count() > 1 {
            conditions.push((vector::max(excesses(low, high)), sense));
        } else {
            for low in leaves(program, low, Op::Min) {
                let highs = leaves(program, high, Op::Max).into_iter();
                conditions.extend(highs.flat_map(|high| excesses(low, high)).map(|excess| (excess, sense)));
            }
        }
    }

    fn interpolable(&self, sheet: usize, conditions: &mut Conditions<R>) {
        let (class, sheet) = (self.class(sheet), &self.sheets[sheet]);
        let (Table(rows), inequalities) = (&sheet.table, class.inequalities());
        let inequalities: Vec<_> =
            essential(&inequalities, R::to_f64).map(|own| inequalities[own].clone()).collect();
        let mut push = |value: R| conditions.push((value, Sense::Nonnegative));
        let rows = if sheet.spiral.is_some() { &rows[..2] } else { rows };
        for (i, u) in rows.iter().enumerate() {
            for v in &rows[..i] {
                u.slacks(v, &inequalities).for_each(&mut push);
            }
            for bound in class.parameters(Property::BoundedSlope) {
                push(excess(&bound.square(), &vector::squared_length(&u.slope)));
            }
        }
        // With convexity a stationary point is a minimiser anyway.
        let is_convex = class.parameters(Property::Convex).any(|m| m.to_f64() >= 0.0);
        if let Some(least) = sheet.minimiser {
            let floor =
                |row: &Row<R>| if is_convex { R::one() } else { class.floor(row) - &rows[least].value };
            rows.iter().for_each(|row| push(floor(row)));
        }
    }
}
