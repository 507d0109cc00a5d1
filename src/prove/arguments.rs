//! The nodes of a program as a claim writes them, for the writers of Coq and LaTeX.

use crate::language::{NodeId, Op, Program};

impl Program {
    /// The arguments of a node, without the operands that only save work.
    pub(super) fn arguments(&self, id: NodeId) -> Vec<NodeId> {
        let operands = &self[id].operands;
        match self[id].op {
            Op::Composite | Op::ProxPoint | Op::Moreau => self[operands[0]].operands.clone(),
            Op::Envelope | Op::GradientMapping => vec![operands[0], operands[2]],
            Op::Member(_) => Vec::new(),
            Op::Value(_) | Op::Slope(_) | Op::Resolvent(_) | Op::Minimiser(_) => {
                operands[..operands.len() - 1].to_vec()
            }
            _ => operands.clone(),
        }
    }

    /// How often each node is written: as a side, as the parameter of a class, or as an argument of one that is.
    pub(super) fn mentions(&self) -> Vec<usize> {
        let mut mentions = vec![0; self.nodes.len()];
        let sides = self.assumptions.iter().chain(&self.conclusions).flat_map(|link| [link.left, link.right]);
        let parameters = self.functions.iter().flat_map(|function| &function.properties).map(|(_, id)| *id);
        sides.chain(parameters).for_each(|id| mentions[id.0] += 1);
        for id in (0..self.nodes.len()).rev() {
            if mentions[id] > 0 {
                self.arguments(NodeId(id)).into_iter().for_each(|argument| mentions[argument.0] += 1);
            }
        }
        mentions
    }
}
