//! Where a climb starts: low dimensions, small integers, ties, zeros, near-vertices and extreme scales.

use rand::RngExt;

use super::candidate::{Block, Candidate, Role, TREND_GENES};
use super::feasibility::Choices;
use super::layout::Layout;
use super::objective::Piece;
use super::sorts::Dice;
use super::space::SearchSpace;
use super::unknown::{admits, scalar_of_gene};
use crate::claim::Sort;
use crate::problem::Random;

/// The most coordinates over which a sample spreads its noise on purpose.
const SPREAD_WIDTH: usize = 16;

impl Candidate {
    /// A random candidate whose rows have at most `max_width` entries.
    pub(super) fn sample(space: &SearchSpace, max_width: usize, random: &mut Random) -> Self {
        let mut layout = Layout::sample(space, max_width, random);
        // Noise is at its extremes with an outcome or two for each of many distinct coordinates.
        let has_noise = space.unknowns.iter().any(|unknown| unknown.sort == Sort::Noise);
        let is_spread = has_noise && *space.widths.start() <= SPREAD_WIDTH && random.chance(0.04);
        if is_spread {
            layout.columns =
                vec![1; random.random_range(*space.widths.start()..=max_width.min(SPREAD_WIDTH))];
        }
        let columns = layout.columns.len() * space.rows();
        let outcomes = match space.rounded_given.probabilities.first().map_or(0, Vec::len) {
            0 if is_spread || random.chance(0.15) => {
                random.pick(&[columns + 1, 2 * columns, (columns + 1).next_power_of_two()])
            }
            0 => random.pick(&[2, 2, 2, 2, 3, 3, 4, 6]),
            given => given.max(2),
        };
        Self {
            blocks: layout.sample_blocks(space, outcomes, random),
            layout,
            anchor: random.pick(&[0, 0, 0, 1, 1, 2, 3]),
            is_anchored: random.chance(0.7),
            choices: Choices::sample(random),
        }
    }
}

impl Layout {
    /// A random block for each role, with so many `outcomes` to a branching of the noise.
    pub(super) fn sample_blocks(
        &self,
        space: &SearchSpace,
        outcomes: usize,
        random: &mut Random,
    ) -> Vec<Block> {
        let (columns, is_plain) = (self.columns.len() * space.rows(), random.chance(0.25));
        let (rescaled, is_convex) = (random.pick(&[0.0, 0.0, 0.3, 1.0]), random.chance(0.3));
        let mut blocks: Vec<Block> = Vec::new();
        for (role, presence) in roles(space, random) {
            let (has_phases, length) = match role {
                Role::Variable(unknown, _) | Role::Response(unknown) => {
                    (space.unknowns[unknown].is_sequence, 1)
                }
                Role::Trend(_) => (false, TREND_GENES),
                Role::Probabilities => (false, outcomes),
                Role::Objective(piece) => (false, if piece == Piece::Bands { 2 } else { 1 }),
            };
            let axes = [
                (has_phases, self.phases.len()),
                (role.has_outcomes(), outcomes - 1),
                (role.has_columns(), columns),
            ];
            let length =
                axes.iter().filter(|(has, _)| *has).fold(length, |length, (_, count)| length * count);
            let mut block = Block { role, has_phases, genes: vec![0.0; length] };
            if random.chance(presence) {
                block.fill(is_plain, random);
                if role.has_outcomes() && outcomes > columns && random.chance(0.5) {
                    block.fill_with_design(columns, random);
                }
                if !matches!(role, Role::Trend(_)) && random.chance(rescaled) {
                    let factor = if random.chance(0.3) { space.landmark(random) } else { random.factor() };
                    block.genes.iter_mut().for_each(|gene| *gene *= factor);
                }
            }
            if is_convex && matches!(role, Role::Objective(piece) if piece.is_curvature()) {
                block.genes.iter_mut().for_each(|gene| *gene = gene.abs());
            }
            let twin = blocks.iter().rfind(|other| role.sort().is_some() && other.role.sort() == role.sort());
            if let Some(twin) = twin.filter(|_| random.chance(0.25)) {
                let distance = if random.chance(0.2) { 0.0 } else { random.decades(-5.0, 0.0) };
                let pairs = block.genes.iter_mut().zip(twin.genes.iter().cycle());
                pairs.for_each(|(gene, near)| *gene = near + *gene * distance);
            }
            if let Role::Variable(unknown, Sort::Scalar) = role {
                let bounds = &space.program.variables[space.unknowns[unknown].slots[0]].bounds;
                let stand_in = Some(block.size()).filter(|&size| size > 0.0).map_or(1.0, |size| size * 1e-3);
                let strays =
                    block.genes.iter_mut().filter(|gene| !admits(bounds, scalar_of_gene(bounds, **gene)));
                strays.for_each(|gene| *gene = if *gene == 0.0 { stand_in } else { 1.0 });
            }
            blocks.push(block);
        }
        blocks
    }
}

impl Block {
    /// Draws the genes afresh, of a size near one; small integers and halves if `is_plain`.
    pub(super) fn fill(&mut self, is_plain: bool, random: &mut Random) {
        if let Role::Trend(_) = self.role {
            // One law alone, with an exponent such as those of extremal sequences.
            let exponent =
                if random.chance(0.5) { random.pick(&[0.5, 1.0, 2.0, 3.0]) } else { random.bell() };
            self.genes.fill(0.0);
            self.genes[random.pick(&[0, 0, 1, 1, 1, 3])] = exponent * random.sign();
            return;
        }
        let (style, spike) =
            (if is_plain { random.below(4) } else { random.below(12) }, random.below(self.genes.len()));
        let common =
            if is_plain { random.pick(&[0.5, 1.0, 1.0, 2.0, 3.0]) } else { random.decades(-0.7, 0.7) };
        let sign = random.sign();
        for (index, gene) in self.genes.iter_mut().enumerate() {
            *gene = common
                * match style {
                    0 => random.pick(&[-2.0, -1.0, 0.0, 0.0, 1.0, 1.0, 2.0]),
                    1 => random.sign(),
                    2 => sign,
                    3 => sign * f64::from(index == spike),
                    4 => sign * random.random::<f64>(),
                    5 => random.sign() * random.decades(-3.0, 2.0),
                    6 => sign * (1.0 + 0.05 * random.bell()),
                    _ => random.bell(),
                };
        }
    }
}

impl SearchSpace<'_> {
    pub(super) fn landmark(&self, random: &mut Random) -> f64 {
        random.pick(&self.landmarks).powf(random.pick(&[1.0, 1.0, 1.0, -1.0, -1.0, 0.5, -0.5]))
    }
}

/// Each role that the search chooses, with the chance that it is not zero.
fn roles(space: &SearchSpace, random: &mut Random) -> Vec<(Role, f64)> {
    let mut roles = Vec::new();
    for (index, unknown) in space.unknowns.iter().enumerate() {
        roles.push((
            Role::Variable(index, unknown.sort),
            if unknown.sort == Sort::Scalar { 1.0 } else { 0.93 },
        ));
        if unknown.is_sequence {
            roles.push((Role::Trend(index), if unknown.sort == Sort::Scalar { 0.6 } else { 0.3 }));
        }
        if unknown.slots.iter().any(|&slot| space.program.variables[slot].stage > 1) {
            roles.push((Role::Response(index), 0.25));
        }
    }
    if space.unknowns.iter().any(|unknown| unknown.sort == Sort::Noise) {
        roles.push((Role::Probabilities, 0.6));
    }
    roles
        .extend(space.pieces(random).into_iter().map(|(piece, presence)| (Role::Objective(piece), presence)));
    roles
}
