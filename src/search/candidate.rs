//! The coordinates in which the search moves.
//!
//! Every gene is an unconstrained real, and every candidate stands for a valid case: points land in the domain,
//! noise is centred, and ℓ and μ follow the objective. Extremal cases seldom have many distinct coordinates or
//! members, so a candidate keeps a few of each, and a large case has no more genes than a small one.

use super::feasibility::Choices;
use super::layout::Layout;
use super::objective::Piece;
use super::sorts;
use super::space::SearchSpace;
use super::unknown::{Unknown, scalar_of_gene};
use crate::claim::inputs::Inputs;
use crate::claim::{Bounds, End, Sort};
use crate::geometry::{Domain, Setting};
use crate::number::{Constant, vector};

/// e⁻⁶⁹¹ is just under 10⁻³⁰⁰.
const MAX_LOGIT: f64 = 691.0;

/// What a block of genes becomes. The numbers are places in [`SearchSpace::unknowns`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// Where points must be positive, their genes are logarithms.
    Variable(usize, Sort),
    /// How the genes of a sequence grow from member to member: see [`trend`].
    Trend(usize),
    /// What a noise gains after the first outcome of the noise before it.
    Response(usize),
    /// The logarithms of the probabilities with which the noise branches.
    Probabilities,
    Objective(Piece),
}

impl Role {
    /// Whether it has genes for each column.
    pub(super) fn has_columns(self) -> bool {
        match self {
            Self::Variable(_, sort) => sort != Sort::Scalar,
            Self::Response(_) => true,
            Self::Trend(_) | Self::Probabilities => false,
            Self::Objective(piece) => piece.has_columns(),
        }
    }

    /// Whether it has genes for each outcome of the noise but the last, which balances the others.
    pub(super) fn has_outcomes(self) -> bool {
        matches!(self, Self::Variable(_, Sort::Noise) | Self::Response(_))
    }

    pub(super) fn sort(self) -> Option<Sort> {
        if let Self::Variable(_, sort) = self { Some(sort) } else { None }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Block {
    pub role: Role,
    /// Whether it has genes for each phase.
    pub has_phases: bool,
    /// By phase, then by outcome, then by row of the domain, then by column, as far as it has these.
    pub genes: Vec<f64>,
}

impl Block {
    /// The largest magnitude.
    pub(super) fn size(&self) -> f64 {
        self.genes.iter().fold(0.0, |size, gene| f64::max(size, gene.abs()))
    }
}

#[derive(Clone, Debug)]
pub(super) struct Candidate {
    pub layout: Layout,
    pub blocks: Vec<Block>,
    /// Which point the objective's genes refer to, counted round and round.
    pub anchor: usize,
    /// Whether b is chosen to give that point the gradient in the block of [`Piece::Linear`].
    pub is_anchored: bool,
    pub choices: Choices,
}

impl Candidate {
    /// The length of a row.
    pub(super) fn width(&self) -> usize {
        self.layout.columns.iter().sum()
    }

    pub(super) fn genes(&self) -> usize {
        self.blocks.iter().map(|block| block.genes.len()).sum()
    }

    /// The case in `f64`, which may still miss its assumptions.
    pub(super) fn decode(&self, space: &SearchSpace) -> Inputs<f64> {
        let mut inputs = space.rounded_given.clone();
        inputs.dim = self.width() * space.rows();
        for block in &self.blocks {
            let Role::Variable(unknown, sort) = block.role else { continue };
            self.for_each_member(space, unknown, block, |slot, genes| {
                inputs.variables[slot] = match sort {
                    Sort::Point => self.point(genes, space.setting),
                    Sort::Scalar => vec![scalar_of_gene(&space.program.variables[slot].bounds, genes[0])],
                    Sort::Vector | Sort::Noise => self.expand(genes),
                }
            });
        }
        self.decode_noise(space, &mut inputs);
        self.decode_objective(space, &mut inputs);
        inputs
    }

    /// Visits the slot of each member of an unknown, with its genes in `block`.
    pub(super) fn for_each_member(
        &self,
        space: &SearchSpace,
        unknown: usize,
        block: &Block,
        mut visit: impl FnMut(usize, &[f64]),
    ) {
        let Unknown { slots, .. } = &space.unknowns[unknown];
        if !block.has_phases {
            return visit(slots[0], &block.genes);
        }
        let length = block.genes.len() / self.layout.phases.len();
        let law = self.block(Role::Trend(unknown)).filter(|law| law.size() > 0.0);
        for (position, (&slot, phase)) in slots.iter().zip(self.layout.phase_of_each_member()).enumerate() {
            let genes = &block.genes[phase * length..][..length];
            match law {
                Some(law) => visit(slot, &vector::scaled(genes, &trend(&law.genes, position, slots.len()))),
                None => visit(slot, genes),
            }
        }
    }

    pub(super) fn block(&self, role: Role) -> Option<&Block> {
        self.blocks.iter().find(|block| block.role == role)
    }

    /// Each gene as often as its column repeats.
    pub(super) fn expand(&self, genes: &[f64]) -> Vec<f64> {
        let mut entries = Vec::with_capacity(genes.len() / self.layout.columns.len() * self.width());
        for (&gene, &count) in genes.iter().zip(self.layout.columns.iter().cycle()) {
            entries.resize(entries.len() + count, gene);
        }
        entries
    }

    fn point(&self, genes: &[f64], setting: &Setting) -> Vec<f64> {
        let domain = setting.domain();
        let each = |f: &dyn Fn(f64) -> f64| genes.iter().map(|&gene| f(gene)).collect::<Vec<f64>>();
        let raw = match (domain, setting.geometry().needs_positive_points()) {
            (Domain::Simplices(_), true) => {
                genes.chunks(self.layout.columns.len()).flat_map(weights).collect()
            }
            (_, true) => each(&|gene| gene.clamp(-MAX_LOGIT, MAX_LOGIT).exp()),
            (Domain::Box(low, high), _) => {
                let end = |value: &Constant| Some(End { value: value.clone(), is_closed: true });
                let bounds = Bounds { low: end(low), high: end(high) };
                each(&|gene| scalar_of_gene(&bounds, 2.0 * gene))
            }
            (Domain::Ball(radius) | Domain::L1Ball(radius), _) => each(&|gene| gene * radius.nearest()),
            (Domain::Free | Domain::Orthant | Domain::Simplices(_) | Domain::Product(_), _) => {
                return sorts::point(domain, self.expand(genes));
            }
        };
        sorts::point(domain, self.expand(&raw))
    }
}

/// The genes of a [`trend`].
pub(super) const TREND_GENES: usize = 4;

/// The factor of the member at `position`, from 0, among `count`: a geometric growth, times a power of the
/// position past an offset, times a power of the members left. It is one for the first.
fn trend(genes: &[f64], position: usize, count: usize) -> f64 {
    let &[growth, power, log_offset, countdown] = genes else { return 1.0 };
    let (position, part) = (position as f64, position as f64 / count as f64);
    (4.0 * growth * part + power * (position / log_offset.exp()).ln_1p() + countdown * (-part).ln_1p()).exp()
}

/// Positive weights with these logarithms, up to a common factor that makes the largest one.
pub(super) fn weights(logits: &[f64]) -> Vec<f64> {
    let largest = vector::max(logits.iter().copied());
    logits.iter().map(|logit| f64::max(logit - largest, -MAX_LOGIT).exp()).collect()
}
