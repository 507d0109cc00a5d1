//! Jumps that a continuous method would not make: ties, zeros, rescalings and changes of dimension.

use std::ops::RangeInclusive;

use super::candidate::{Block, Candidate, Role};
use super::feasibility::Choices;
use super::layout::Axis;
use super::objective::Piece;
use super::sorts::Dice;
use super::space::SearchSpace;
use crate::claim::Sort;
use crate::problem::Random;

impl Candidate {
    /// Makes one random move that keeps the length of a row within `widths`.
    pub(super) fn jump(&mut self, space: &SearchSpace, widths: &RangeInclusive<usize>, random: &mut Random) {
        let has_layout = *widths.end() > 1;
        if self.blocks.is_empty() || (has_layout && random.chance(0.15)) {
            self.change_runs(Axis::Columns, random);
            return self.fit(space, widths, random);
        }
        if space.span() > 1 && random.chance(0.15) {
            self.layout.is_periodic ^= random.chance(0.1);
            self.change_runs(Axis::Phases, random);
            return self.fit(space, widths, random);
        }
        // Most optional parts of the objective are zero, and should not draw most of the moves.
        let [first, second] = [(); 2].map(|()| random.below(self.blocks.len()));
        let block = if self.blocks[first].size() > 0.0 { first } else { second };
        match random.below(21) {
            0..9 => self.change_genes(block, space, random),
            9..13 => self.blocks[block].change(random),
            13..16 => self.relate(block, random),
            16..19 => self.rescale_jointly(space, random),
            19 => self.translate_points(space.rows(), random),
            _ if !space.conditions.is_empty() && random.chance(0.5) => self.choices = Choices::sample(random),
            _ if self.block(Role::Probabilities).is_some() => self.change_outcomes(space, random),
            _ => self.rescale_jointly(space, random),
        }
    }

    /// Changes one gene, or all of its magnitude in its block.
    fn change_genes(&mut self, block: usize, space: &SearchSpace, random: &mut Random) {
        let index = random.below(self.blocks[block].genes.len());
        let (old, size) = (self.blocks[block].genes[index], self.blocks[block].size());
        let other =
            &self.blocks[if random.chance(0.5) { block } else { random.below(self.blocks.len()) }].genes;
        let new = match random.below(12) {
            0 => 0.0,
            1 => -old,
            2 | 3 => other[random.below(other.len())] * random.pick(&[1.0, 1.0, -1.0]),
            4 => {
                other[index % other.len()].powi(random.pick(&[1, 1, -1]))
                    * random.pick(&[1.0, -1.0, 2.0, 0.5])
            }
            5 => space.landmark(random) * random.pick(&[old.signum(), old.signum(), -old.signum()]),
            6 | 7 => old * random.factor(),
            8 => old * (1.0 + random.bell() * random.decades(-6.0, 0.0)),
            _ => {
                old + random.bell()
                    * random.decades(-2.0, 0.5)
                    * random.pick(&[1.0, if size > 0.0 { size } else { 1.0 }])
            }
        };
        let genes = &mut self.blocks[block].genes;
        genes[index] = new;
        if old != 0.0 && random.chance(0.3) {
            genes
                .iter_mut()
                .filter(|gene| gene.abs() == old.abs())
                .for_each(|gene| *gene = new * (*gene / old));
        }
    }

    /// Makes a block equal, close or parallel to another, or parallel to the difference of two.
    fn relate(&mut self, block: usize, random: &mut Random) {
        let length = self.blocks[block].genes.len();
        let peers: Vec<usize> = (0..self.blocks.len())
            .filter(|&other| other != block && self.blocks[other].genes.len() == length)
            .collect();
        if peers.is_empty() {
            return self.blocks[block].change(random);
        }
        let [a, b] = [(); 2].map(|()| self.blocks[random.pick(&peers)].genes.clone());
        let (style, sign, factor) = (random.below(7), random.sign(), random.decades(-3.0, 1.0));
        for ((gene, a), b) in self.blocks[block].genes.iter_mut().zip(a).zip(b) {
            *gene = match style {
                0 => a,
                1 => -a,
                2 => a * sign * factor,
                3 => (a - b) * sign,
                4 => gene.abs().copysign(a * sign),
                _ => a + (*gene - a) * factor,
            };
        }
    }

    /// Scales like things alike, by small powers of one factor, as any homogeneity of the claim would.
    fn rescale_jointly(&mut self, space: &SearchSpace, random: &mut Random) {
        let size = self.blocks[random.below(self.blocks.len())].size();
        let factor = match random.below(8) {
            0 => space.landmark(random),
            1 | 2 if size > 0.0 => size,
            _ => random.factor(),
        };
        let mut power = || factor.powi(random.pick(&[-1, 0, 0, 1, 1]));
        let (length, mut slope, mut curvature) = (power(), power(), power());
        let mut scalars: Vec<f64> = self.blocks.iter().map(|_| power()).collect();
        if random.chance(0.6) {
            // Units: a slope is a length times a curvature, a step size the inverse of one, and a rho is one.
            curvature = if random.chance(0.5) { 1.0 } else { curvature };
            slope = length * curvature;
            for (block, scalar) in self.blocks.iter().zip(&mut scalars) {
                let Role::Variable(unknown, _) = block.role else { continue };
                let power = space.unknowns[unknown].curvature_power;
                *scalar = if power == 0 { *scalar } else { curvature.powi(power) };
            }
        }
        // Points may also close in on the first, which shrinks their distances and keeps their place.
        let centre = self.points().next().filter(|_| random.chance(0.3)).map(|block| block.genes.clone());
        for (Block { role, genes, .. }, scalar) in self.blocks.iter_mut().zip(scalars) {
            let factor = match role {
                Role::Variable(_, Sort::Point) | Role::Objective(Piece::Kink | Piece::Bands) => length,
                Role::Variable(_, Sort::Scalar) => scalar,
                Role::Variable(..) | Role::Response(_) | Role::Objective(Piece::Linear) => slope,
                Role::Objective(piece) if piece.is_curvature() => curvature,
                Role::Objective(_) | Role::Trend(_) | Role::Probabilities => 1.0,
            };
            match centre.as_ref().filter(|_| role.sort() == Some(Sort::Point)) {
                Some(centre) => genes
                    .iter_mut()
                    .zip(centre.iter().cycle())
                    .for_each(|(gene, at)| *gene = at + (*gene - at) * factor),
                None => genes.iter_mut().for_each(|gene| *gene *= factor),
            }
        }
    }

    /// Moves all points alike, so that the first has a zero or a new value in one place.
    fn translate_points(&mut self, rows: usize, random: &mut Random) {
        let length = self.layout.columns.len() * rows;
        let Some(first) = self.points().next() else { return };
        let index = random.below(length);
        let shift =
            if random.chance(0.5) { -first.genes[index] } else { random.bell() * random.decades(-1.0, 2.5) };
        for block in self.points() {
            block.genes[index..].iter_mut().step_by(length).for_each(|gene| *gene += shift);
        }
    }

    fn points(&mut self) -> impl Iterator<Item = &mut Block> {
        self.blocks.iter_mut().filter(|block| block.role.sort() == Some(Sort::Point))
    }
}

impl Block {
    fn change(&mut self, random: &mut Random) {
        let (size, first) = (self.size(), self.genes[random.below(self.genes.len())]);
        let (style, factor, shift) = (random.below(11), random.factor(), random.bell());
        if size == 0.0 || style == 0 {
            self.fill(false, random);
            let scale = if size > 0.0 { size } else { random.pick(&[1.0, factor]) };
            return self.genes.iter_mut().for_each(|gene| *gene *= scale);
        }
        for gene in &mut self.genes {
            *gene = match style {
                1 => 0.0,
                2 => -*gene,
                3 => size.copysign(*gene),
                4 => first,
                5 => *gene - first,
                6 => *gene + shift * size,
                7 => first + (*gene - first) * factor,
                8 => *gene / size,
                _ => *gene * factor,
            };
        }
    }
}
