//! The coordinates in which the search moves.
//!
//! Every gene is an unconstrained real, and every draft stands for a valid case: points land in the domain,
//! noise is centred, and ℓ and μ follow the objective. Extremal cases seldom have many distinct coordinates,
//! so a draft keeps a few columns and repeats each, and a high dimension has no more genes than a low one.

use super::arena::{Arena, MATRIX_DIM};
use crate::claim::Sort;
use crate::claim::inputs::Inputs;
use crate::geometry::{Domain, Setting};
use crate::number::{Enclosure, Interval64, Real, vector};
use crate::problem::{Hinge, Objective};

/// e⁻⁶⁹¹ is just under 10⁻³⁰⁰.
const MAX_LOGIT: f64 = 691.0;

/// What a block of genes becomes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// The variable in this slot. Where points must be positive, their genes are logarithms.
    Variable(usize, Sort),
    /// The logarithms of the noise's probabilities.
    Probabilities,
    /// A = diag(`Diagonal`) + `Coupling`·uuᵀ with u = `Direction`.
    Diagonal,
    Coupling,
    Direction,
    /// b, or the gradient at one of the points: see [`Draft::is_anchored`].
    Linear,
    OmegaWeight,
    /// The hinge: its normal, the curvature along it past the kink, and the kink's offset from that point.
    Normal,
    FarCurvature,
    Kink,
    /// How far ℓ and μ are from their closed forms.
    EllExcess,
    MuDeficit,
}

impl Role {
    /// Whether it has genes for each column.
    pub(super) fn has_columns(self) -> bool {
        match self {
            Self::Variable(_, kind) => kind != Sort::Scalar,
            role => matches!(role, Self::Diagonal | Self::Direction | Self::Linear | Self::Normal),
        }
    }

    pub(super) fn kind(self) -> Option<Sort> {
        if let Self::Variable(_, kind) = self { Some(kind) } else { None }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Block {
    pub role: Role,
    /// With columns: a gene for each, for one row of the domain and one outcome of the noise after another.
    /// The last outcome has none: it balances the others.
    pub genes: Vec<f64>,
}

impl Block {
    /// The largest magnitude.
    pub(super) fn size(&self) -> f64 {
        self.genes.iter().fold(0.0, |size, gene| f64::max(size, gene.abs()))
    }
}

#[derive(Clone, Debug)]
pub(super) struct Draft {
    /// How many coordinates of a row each column fills.
    pub repeats: Vec<usize>,
    pub blocks: Vec<Block>,
    /// Whether b is chosen to give one of the points the gradient in the `Linear` block.
    pub is_anchored: bool,
    /// Picks that point, and among the ways to meet an assumption.
    pub variant: usize,
}

impl Draft {
    /// The length of a row.
    pub(super) fn width(&self) -> usize {
        self.repeats.iter().sum()
    }

    pub(super) fn genes(&self) -> usize {
        self.blocks.iter().map(|block| block.genes.len()).sum()
    }

    /// The case in `f64`, which may still miss its assumptions.
    pub(super) fn decode(&self, arena: &Arena) -> Inputs<f64> {
        let mut inputs = arena.rounded_given.clone();
        inputs.dim = self.width() * arena.rows();
        for Block { role, genes } in &self.blocks {
            match *role {
                Role::Variable(slot, Sort::Point) => {
                    inputs.variables[slot] = self.point(genes, &arena.setting)
                }
                Role::Variable(slot, Sort::Scalar) => inputs.variables[slot] = vec![genes[0].abs()],
                Role::Variable(slot, _) => inputs.variables[slot] = self.expand(genes),
                Role::Probabilities => inputs.probabilities[0] = Domain::SIMPLEX.settle(&weights(genes)),
                _ => {}
            }
        }
        arena.centre_noise(&mut inputs);
        inputs.objective.linear.resize(inputs.dim, 0.0);
        if arena.has_free_objective() {
            let variables = &arena.program.variables;
            let points = || (0..variables.len()).filter(|&slot| variables[slot].sort == Sort::Point);
            self.decode_objective(&mut inputs, points().nth(self.variant / 256 % 4).or(points().next()));
        }
        self.decode_curvature(&mut inputs);
        inputs
    }

    fn block(&self, role: Role) -> Option<&Block> {
        self.blocks.iter().find(|block| block.role == role)
    }

    fn scalar(&self, role: Role) -> f64 {
        self.block(role).map_or(0.0, |block| block.genes[0])
    }

    /// The block as a vector, unless it is zero.
    fn vector(&self, role: Role) -> Option<Vec<f64>> {
        self.block(role).filter(|block| block.size() > 0.0).map(|block| self.expand(&block.genes))
    }

    fn expand(&self, genes: &[f64]) -> Vec<f64> {
        let mut entries = Vec::with_capacity(genes.len() / self.repeats.len() * self.width());
        for (&gene, &count) in genes.iter().zip(self.repeats.iter().cycle()) {
            entries.resize(entries.len() + count, gene);
        }
        entries
    }

    fn point(&self, genes: &[f64], setting: &Setting) -> Vec<f64> {
        let domain = setting.domain();
        let each = |f: &dyn Fn(f64) -> f64| genes.iter().map(|&gene| f(gene)).collect::<Vec<f64>>();
        let unsettled = match (domain, setting.geometry().needs_positive_points()) {
            (Domain::Free, false) => return self.expand(genes),
            (Domain::Simplices(_), true) => genes.chunks(self.repeats.len()).flat_map(weights).collect(),
            (_, true) => each(&|gene| gene.clamp(-MAX_LOGIT, MAX_LOGIT).exp()),
            (Domain::Orthant | Domain::Simplices(_), _) => each(&f64::abs),
            (Domain::Box(low, high), _) => {
                let (low, high) = (low.nearest(), high.nearest());
                // Tiny genes stay near the origin, or near the corner that is closest to it.
                each(&|gene| match (low >= 0.0, high <= 0.0) {
                    (true, _) => low + gene.abs() * (high - low) / 2.0,
                    (_, true) => high - gene.abs() * (high - low) / 2.0,
                    _ => gene.abs() * if gene < 0.0 { low } else { high },
                })
            }
            (Domain::Product(_), _) => return domain.project(self.expand(genes)),
            (Domain::Ball(radius) | Domain::L1Ball(radius), _) => {
                return domain.project(self.expand(&each(&|gene| gene * radius.nearest())));
            }
        };
        domain.settle(&self.expand(&unsettled))
    }

    fn decode_objective(&self, inputs: &mut Inputs<f64>, anchor: Option<usize>) {
        let (dim, objective) = (inputs.dim, &mut inputs.objective);
        let anchor = anchor.map(|slot| inputs.variables[slot].as_slice());
        objective.omega_weight = self.scalar(Role::OmegaWeight);
        let curved = |role| self.vector(role).filter(|_| dim <= MATRIX_DIM);
        let coupling = self.scalar(Role::Coupling);
        if let Some(u) = curved(Role::Direction).filter(|_| coupling != 0.0) {
            objective.matrix = u.iter().flat_map(|a| u.iter().map(move |b| a * b * coupling)).collect();
        }
        if let Some(diagonal) = curved(Role::Diagonal) {
            objective.matrix.resize(dim * dim, 0.0);
            objective
                .matrix
                .iter_mut()
                .step_by(dim + 1)
                .zip(diagonal)
                .for_each(|(entry, more)| *entry += more);
        }
        if let Some(normal) = curved(Role::Normal) {
            let square = vector::squared_length(&normal);
            let rows = objective.matrix.chunks(dim).zip(&normal);
            let near_curvature = rows.map(|(row, a)| vector::dot(row, &normal) * a).sum::<f64>() / square;
            objective.hinge = Some(Hinge {
                weight: (self.scalar(Role::FarCurvature) - near_curvature) / square,
                offset: anchor.map_or(0.0, |x| vector::dot(&normal, x))
                    + self.scalar(Role::Kink) * square.sqrt(),
                normal,
            });
        }
        let linear = self.vector(Role::Linear).unwrap_or_else(|| vec![0.0; dim]);
        objective.linear = match anchor.filter(|_| self.is_anchored) {
            Some(x) => vector::difference(&linear, &objective.gradient_at(x)),
            None => linear,
        };
    }

    fn decode_curvature(&self, inputs: &mut Inputs<f64>) {
        let (excess, deficit) = (self.block(Role::EllExcess), self.block(Role::MuDeficit));
        if excess.is_none() && deficit.is_none() {
            return;
        }
        let objective = inputs.objective.map(|&value| Interval64::from_f64(value));
        if let Some(excess) = excess {
            let ell = objective.smoothness().bounds().1 + excess.size();
            inputs.ell = if ell == 0.0 { 1.0 } else { ell };
        }
        if let Some(deficit) = deficit {
            inputs.mu = objective.convexity().bounds().0 - deficit.size();
        }
    }
}

/// Positive weights with these logarithms, up to a common factor that makes the largest one.
fn weights(logits: &[f64]) -> Vec<f64> {
    let largest = vector::max(logits.iter().copied());
    logits.iter().map(|logit| f64::max(logit - largest, -MAX_LOGIT).exp()).collect()
}
