//! Where a climb starts: low dimensions, small integers, ties, zeros, near-vertices and extreme scales.

use rand::RngExt;

use super::arena::Arena;
use super::draft::{Block, Draft, Role};
use crate::claim::{Objectives, Sort};
use crate::problem::Random;

/// The most columns of a draft.
pub(super) const MAX_COLUMNS: usize = 48;

/// The draws that the search makes.
pub(super) trait Dice: RngExt {
    fn chance(&mut self, probability: f64) -> bool {
        self.random::<f64>() < probability
    }

    fn below(&mut self, bound: usize) -> usize {
        self.random_range(0..bound)
    }

    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }

    fn sign(&mut self) -> f64 {
        self.pick(&[-1.0, 1.0])
    }

    /// A bell-shaped value in (−2, 2).
    fn bell(&mut self) -> f64 {
        2.0 * (self.random::<f64>() - self.random::<f64>())
    }

    /// A power of ten, with an exponent uniform between the two.
    fn decades(&mut self, low: f64, high: f64) -> f64 {
        10_f64.powf(self.random_range(low..=high))
    }

    /// A factor that is mostly moderate, and now and then as extreme as `f64` allows.
    fn factor(&mut self) -> f64 {
        let reach = self.pick(&[0.5, 1.0, 1.0, 2.0, 3.0, 6.0, 12.0, 30.0, 100.0, 300.0]);
        self.decades(-reach, reach)
    }
}

impl Dice for Random {}

impl Draft {
    /// A random draft whose rows have at most `max_width` entries.
    pub(super) fn sample(arena: &Arena, max_width: usize, random: &mut Random) -> Self {
        let repeats = layout(*arena.widths.start(), max_width, random);
        let (columns, is_plain) = (repeats.len() * arena.rows(), random.chance(0.25));
        let outcomes = match arena.rounded_given.probabilities.first().map_or(0, Vec::len) {
            0 if random.chance(0.15) => {
                random.pick(&[columns + 1, 2 * columns, (columns + 1).next_power_of_two()])
            }
            0 => random.pick(&[2, 2, 2, 2, 3, 3, 4, 6]),
            given => given.max(2),
        };
        let (rescaled, is_convex) = (random.pick(&[0.0, 0.0, 0.3, 1.0]), random.chance(0.3));
        let mut blocks: Vec<Block> = Vec::new();
        for (role, presence) in roles(arena, random) {
            let length = match role {
                Role::Variable(_, Sort::Noise) => columns * (outcomes - 1),
                Role::Probabilities => outcomes,
                _ if role.has_columns() => columns,
                _ => 1,
            };
            let mut block = Block { role, genes: vec![0.0; length] };
            if random.chance(presence) {
                block.fill(is_plain, random);
                if role.kind() == Some(Sort::Noise) && outcomes > columns && random.chance(0.5) {
                    block.fill_with_design(columns, random);
                }
                if random.chance(rescaled) {
                    let factor = if random.chance(0.3) { arena.landmark(random) } else { random.factor() };
                    block.genes.iter_mut().for_each(|gene| *gene *= factor);
                }
            }
            if is_convex && role.is_curvature() {
                block.genes.iter_mut().for_each(|gene| *gene = gene.abs());
            }
            let twin = blocks.iter().rfind(|other| role.kind().is_some() && other.role.kind() == role.kind());
            if let Some(twin) = twin.filter(|_| random.chance(0.25)) {
                let distance = if random.chance(0.2) { 0.0 } else { random.decades(-5.0, 0.0) };
                block
                    .genes
                    .iter_mut()
                    .zip(&twin.genes)
                    .for_each(|(gene, near)| *gene = near + *gene * distance);
            }
            blocks.push(block);
        }
        Self { repeats, blocks, is_anchored: random.chance(0.7), variant: random.below(1 << 16) }
    }
}

impl Role {
    /// Whether it is a second derivative of the objective.
    pub(super) fn is_curvature(self) -> bool {
        use Role::*;
        matches!(self, Diagonal | Coupling | OmegaWeight | FarCurvature | EllExcess | MuDeficit)
    }
}

impl Block {
    /// Noise at its extremes: each outcome along an axis of its own, or with uncorrelated signs in every entry.
    fn fill_with_design(&mut self, columns: usize, random: &mut Random) {
        let has_axes = random.chance(0.5);
        for (index, gene) in self.genes.iter_mut().enumerate() {
            let (outcome, column) = (index / columns, index % columns);
            let sign = |parity: usize| if parity.is_multiple_of(2) { 1.0 } else { -1.0 };
            *gene = match has_axes {
                true if outcome % columns == column => sign(outcome / columns),
                true => 0.0,
                false => sign(((outcome + 1) & (column + 1)).count_ones() as usize),
            };
        }
    }

    /// Draws the genes afresh, of a size near one; small integers and halves if `is_plain`.
    pub(super) fn fill(&mut self, is_plain: bool, random: &mut Random) {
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
        if self.role.kind() == Some(Sort::Scalar) && self.genes[0] == 0.0 {
            self.genes[0] = common;
        }
    }
}

impl Arena<'_> {
    pub(super) fn landmark(&self, random: &mut Random) -> f64 {
        random.pick(&self.landmarks).powf(random.pick(&[1.0, 1.0, 1.0, -1.0, -1.0, 0.5, -0.5]))
    }
}

/// Each role that the search chooses, with the chance that it is not zero.
fn roles(arena: &Arena, random: &mut Random) -> Vec<(Role, f64)> {
    let presence = |kind| if kind == Sort::Scalar { 1.0 } else { 0.93 };
    let mut roles: Vec<_> =
        arena.free_variables().map(|(slot, kind)| (Role::Variable(slot, kind), presence(kind))).collect();
    let has_noise = roles.iter().any(|(role, _)| role.kind() == Some(Sort::Noise));
    if has_noise && arena.rounded_given.probabilities[0].is_empty() {
        roles.push((Role::Probabilities, 0.6));
    }
    if arena.has_free_objective() {
        let (coupled, hinged) = (f64::from(random.chance(0.25)), f64::from(random.chance(0.35)));
        let parts = [
            (Objectives::Linear, Role::Linear, 0.85),
            (Objectives::Quadratic, Role::Diagonal, 0.5),
            (Objectives::Quadratic, Role::Coupling, coupled),
            (Objectives::Quadratic, Role::Direction, coupled),
            (Objectives::Relative, Role::OmegaWeight, 0.35),
            (Objectives::Hinged, Role::Normal, hinged),
            (Objectives::Hinged, Role::FarCurvature, 0.8 * hinged),
            (Objectives::Hinged, Role::Kink, 0.8 * hinged),
        ];
        let allowed = parts.into_iter().filter(|(family, ..)| *family <= arena.claim.spec().objective);
        roles.extend(allowed.map(|(_, role, presence)| (role, presence)));
    }
    roles.extend(arena.has_free_ell().then_some((Role::EllExcess, 0.1)));
    roles.extend(arena.has_free_mu().then_some((Role::MuDeficit, 0.1)));
    roles
}

/// The repeats of each column, for a row of `least` to `most` entries.
fn layout(least: usize, most: usize, random: &mut Random) -> Vec<usize> {
    let width = match random.below(10) {
        0..6 => random.pick(&[1, 2, 2, 2, 3]),
        6..8 => 3 + random.below(6),
        _ => random.decades(0.0, (most as f64).log10() + 0.1) as usize,
    };
    let width = width.clamp(least, most);
    let columns = match width {
        ..=3 => width,
        _ => random.pick(&[1, 2, 2, 2, 3, 3, 4, width]).min(width).min(MAX_COLUMNS),
    };
    let (mut repeats, mut left) = (vec![1; columns], width - columns);
    if random.chance(0.4) {
        repeats.fill(width / columns);
        left = width % columns;
    }
    while left > 0 {
        let share = if random.chance(0.5) { left } else { 1 + random.below(left) };
        repeats[random.below(columns)] += share;
        left -= share;
    }
    repeats
}
