//! The variables that a search chooses, with the members of a sequence taken together.

use indexmap::IndexMap;

use crate::claim::{Bounds, Case, End, Shape, Sort, split_member};
use crate::language::{Node, NodeId, Op, Operator, Program};

/// A variable, or a sequence of them, that no given value fixes.
pub(super) struct Unknown {
    /// Without an index, so that it is the same at every horizon.
    pub name: String,
    pub sort: Sort,
    pub is_sequence: bool,
    /// The slot of each member, in the order of their indices.
    pub slots: Vec<usize>,
    /// For a scalar, the power of a curvature that it seems to be: 1 for a ρ, −1 for a step size, else 0.
    pub curvature_power: i32,
}

impl Unknown {
    pub(super) fn all(program: &Program, given: &Case) -> Vec<Self> {
        let mut members: IndexMap<&str, Vec<(Vec<i64>, usize)>> = IndexMap::new();
        for (slot, variable) in
            program.variables.iter().enumerate().filter(|(_, own)| !given.binds(&own.name))
        {
            let (name, indices) = split_member(&variable.name);
            members.entry(name).or_default().push((indices, slot));
        }
        let powers = curvature_powers(program);
        let unknown = |(name, mut members): (&str, Vec<(Vec<i64>, usize)>)| {
            members.sort();
            let (indices, slot) = &members[0];
            Self {
                name: name.to_owned(),
                sort: program.variables[*slot].sort,
                is_sequence: !indices.is_empty(),
                curvature_power: powers[*slot],
                slots: members.iter().map(|&(_, slot)| slot).collect(),
            }
        };
        members.into_iter().map(unknown).collect()
    }
}

/// For each variable, the power of a curvature that its uses suggest. It only steers the joint rescalings.
fn curvature_powers(program: &Program) -> Vec<i32> {
    let is_curvature = |id: NodeId| matches!(program[id].op, Op::Ell | Op::Mu);
    let mut is_slope = Vec::with_capacity(program.nodes.len());
    for Node { op, operands, shape, .. } in &program.nodes {
        is_slope.push(match *op {
            Op::Gradient | Op::Slope(_) => true,
            Op::Variable(slot) => matches!(program.variables[slot].sort, Sort::Vector | Sort::Noise),
            Op::Binary(Operator::Add | Operator::Subtract) => {
                *shape == Shape::Vector && operands.iter().all(|operand| is_slope[operand.0])
            }
            _ => false,
        });
    }
    let (mut of_nodes, mut of_variables) = (vec![0; program.nodes.len()], vec![0; program.variables.len()]);
    for relation in &program.assumptions {
        for (side, other) in [(relation.left, relation.right), (relation.right, relation.left)] {
            of_nodes[side.0] |= i32::from(is_curvature(other));
        }
    }
    // Users come after their operands, so each node hands its power down.
    for (id, Node { op, operands, .. }) in program.nodes.iter().enumerate().rev() {
        let own = of_nodes[id];
        let beside = |other: NodeId| if is_curvature(other) || is_slope[other.0] { -1 } else { own };
        let handed = match *op {
            Op::Step => [0, 0, -1],
            Op::Envelope | Op::GradientMapping => [0, 0, 1],
            Op::Proximal => [0, 1, 0],
            Op::Binary(Operator::Add | Operator::Subtract) => [own, own, 0],
            Op::Binary(Operator::Multiply) => [beside(operands[1]), beside(operands[0]), 0],
            Op::Binary(Operator::Divide) => [own, -beside(operands[0]), 0],
            Op::Variable(slot) => {
                of_variables[slot] = own;
                continue;
            }
            _ => continue,
        };
        for (operand, power) in operands.iter().zip(handed).filter(|(_, power)| *power != 0) {
            of_nodes[operand.0] = power;
        }
    }
    of_variables
}

/// The scalar that any real `gene` stands for.
///
/// A gene of zero is the point of the interval nearest to zero, so that tiny genes give tiny values or approach
/// that end. A large gene reaches a closed end, and approaches an open one.
pub(super) fn scalar_of_gene(bounds: &Bounds, gene: f64) -> f64 {
    let nearest = |end: &Option<End>| end.as_ref().map(|end| end.value.nearest());
    let (origin, is_rising) = match (nearest(&bounds.low), nearest(&bounds.high)) {
        (Some(low), _) if low >= 0.0 => (low, true),
        (_, Some(high)) if high <= 0.0 => (high, false),
        _ => (0.0, gene >= 0.0),
    };
    let size = gene.abs();
    match if is_rising { &bounds.high } else { &bounds.low } {
        Some(End { value, is_closed }) if value.nearest().is_finite() => match is_closed {
            true if size >= 2.0 => value.nearest(),
            true => origin + (value.nearest() - origin) * (size / 2.0),
            false => origin + (value.nearest() - origin) * (size / (1.0 + size)),
        },
        _ if is_rising => origin + size,
        _ => origin - size,
    }
}

/// Whether `value` lies between the floats nearest to the ends.
pub(super) fn admits(bounds: &Bounds, value: f64) -> bool {
    let is_inside = |end: &End, room: f64| room > 0.0 || (end.is_closed && room == 0.0);
    bounds.low.as_ref().is_none_or(|low| is_inside(low, value - low.value.nearest()))
        && bounds.high.as_ref().is_none_or(|high| is_inside(high, high.value.nearest() - value))
}
