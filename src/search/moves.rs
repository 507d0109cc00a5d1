//! Jumps that a continuous method would not make: ties, zeros, rescalings and changes of dimension.

use std::ops::RangeInclusive;

use super::arena::Arena;
use super::draft::{Block, Draft, Role};
use super::sample::{Dice, MAX_COLUMNS};
use crate::claim::Sort;
use crate::problem::Random;

impl Draft {
    /// Makes one random move that keeps the length of a row within `widths`.
    pub(super) fn jump(&mut self, arena: &Arena, widths: &RangeInclusive<usize>, random: &mut Random) {
        let has_layout = *widths.end() > 1;
        if self.blocks.is_empty() || (has_layout && random.chance(0.15)) {
            return self.change_layout(widths, random);
        }
        // Most optional parts of the objective are zero, and should not draw most of the moves.
        let [first, second] = [(); 2].map(|()| random.below(self.blocks.len()));
        let block = if self.blocks[first].size() > 0.0 { first } else { second };
        match random.below(21) {
            0..9 => self.change_genes(block, arena, random),
            9..13 => self.blocks[block].change(random),
            13..16 => self.relate(block, random),
            16..19 => self.rescale_jointly(arena, random),
            19 => self.translate_points(random),
            _ if !arena.conditions.is_empty() && random.chance(0.5) => self.variant = random.below(1 << 16),
            _ => self.change_outcomes(arena, random),
        }
    }

    /// Changes one gene, or all of its magnitude in its block.
    fn change_genes(&mut self, block: usize, arena: &Arena, random: &mut Random) {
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
            5 => arena.landmark(random) * random.pick(&[old.signum(), old.signum(), -old.signum()]),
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
    fn rescale_jointly(&mut self, arena: &Arena, random: &mut Random) {
        let size = self.blocks[random.below(self.blocks.len())].size();
        let factor = match random.below(8) {
            0 => arena.landmark(random),
            1 | 2 if size > 0.0 => size,
            _ => random.factor(),
        };
        let mut power = || factor.powi(random.pick(&[-1, 0, 0, 1, 1]));
        let (length, mut slope, mut curvature) = (power(), power(), power());
        let mut scalars: Vec<f64> = self.blocks.iter().map(|_| power()).collect();
        if random.chance(0.6) {
            // Units: a slope is a length times a curvature, a step size the inverse of one, and rho is one.
            curvature = if random.chance(0.5) { 1.0 } else { curvature };
            slope = length * curvature;
            for (block, scalar) in self.blocks.iter().zip(&mut scalars) {
                let Role::Variable(slot, _) = block.role else { continue };
                match arena.program.variables[slot].name.as_bytes() {
                    [b'r', ..] => *scalar = curvature,
                    [b'e', ..] => *scalar = curvature.recip(),
                    _ => {}
                }
            }
        }
        // Points may also close in on the first, which shrinks their distances and keeps their place.
        let centre = self.points().next().filter(|_| random.chance(0.3)).map(|block| block.genes.clone());
        for (Block { role, genes }, scalar) in self.blocks.iter_mut().zip(scalars) {
            let factor = match role {
                Role::Variable(_, Sort::Point) | Role::Kink => length,
                Role::Variable(_, Sort::Scalar) => scalar,
                Role::Variable(..) | Role::Linear => slope,
                _ if role.is_curvature() => curvature,
                _ => 1.0,
            };
            match centre.as_ref().filter(|_| role.kind() == Some(Sort::Point)) {
                Some(centre) => {
                    genes.iter_mut().zip(centre).for_each(|(gene, at)| *gene = at + (*gene - at) * factor)
                }
                None => genes.iter_mut().for_each(|gene| *gene *= factor),
            }
        }
    }

    /// Moves all points alike, so that the first has a zero or a new value in one place.
    fn translate_points(&mut self, random: &mut Random) {
        let Some(first) = self.points().next() else { return };
        let index = random.below(first.genes.len());
        let shift =
            if random.chance(0.5) { -first.genes[index] } else { random.bell() * random.decades(-1.0, 2.5) };
        self.points().for_each(|block| block.genes[index] += shift);
    }

    /// Drops an outcome of the noise, or splits one in two.
    fn change_outcomes(&mut self, arena: &Arena, random: &mut Random) {
        let Some(weights) = self.blocks.iter().find(|block| block.role == Role::Probabilities) else {
            return self.rescale_jointly(arena, random);
        };
        let outcomes = weights.genes.len();
        let (outcome, drops) =
            (random.below(outcomes - 1), outcomes > 2 && (outcomes > 16 || random.chance(0.7)));
        for Block { role, genes } in &mut self.blocks {
            let length = match role {
                Role::Probabilities => 1,
                Role::Variable(_, Sort::Noise) => genes.len() / (outcomes - 1),
                _ => continue,
            };
            let range = outcome * length..(outcome + 1) * length;
            let replacement = if drops { Vec::new() } else { genes[range.clone()].repeat(2) };
            genes.splice(range, replacement);
        }
    }

    fn points(&mut self) -> impl Iterator<Item = &mut Block> {
        self.blocks.iter_mut().filter(|block| block.role.kind() == Some(Sort::Point))
    }

    fn change_layout(&mut self, widths: &RangeInclusive<usize>, random: &mut Random) {
        let [column, other] = [(); 2].map(|()| random.below(self.repeats.len()));
        let count = self.repeats[column];
        let some = if random.chance(0.5) { 1 } else { 1 + random.below(count) };
        match random.below(9) {
            0 | 1 => self.repeats[column] += some,
            2 => self.repeats[column] -= some,
            3 => self.repeats[column] = random.pick(&[0, count * 4]),
            4 => self.repeats.iter_mut().for_each(|count| *count *= 2),
            5 => {
                self.repeats[column] -= some;
                self.repeats[other] += some;
            }
            _ if self.repeats.len() < MAX_COLUMNS => {
                let blur = random.pick(&[0.0, 0.1, 1.0]);
                self.edit_rows(|row| row.push(row[column] * (1.0 + blur * random.bell())));
                self.repeats.push(some);
                self.repeats[column] -= random.pick(&[0, some]);
            }
            _ => {}
        }
        self.fit(widths, random);
    }

    /// Brings the length of a row within `widths`, and drops the columns that fill nothing.
    pub(super) fn fit(&mut self, widths: &RangeInclusive<usize>, random: &mut Random) {
        let (width, columns) = (self.width(), self.repeats.len());
        if width > *widths.end() {
            self.repeats.iter_mut().for_each(|count| *count = (*count * widths.end()).div_ceil(width));
        }
        while self.width() > *widths.end() {
            let [a, b] = [(); 2].map(|()| random.below(columns));
            let fuller = if self.repeats[a] > self.repeats[b] { a } else { b };
            self.repeats[fuller] = self.repeats[fuller].saturating_sub(1);
        }
        self.repeats[random.below(columns)] += widths.start().saturating_sub(self.width());
        while let Some(column) = self.repeats.iter().position(|&count| count == 0) {
            self.edit_rows(|row| _ = row.remove(column));
            self.repeats.remove(column);
        }
    }

    /// Edits each run of one gene for each column. The caller then brings `repeats` into line.
    fn edit_rows(&mut self, mut edit: impl FnMut(&mut Vec<f64>)) {
        for block in self.blocks.iter_mut().filter(|block| block.role.has_columns()) {
            let edited = |row: &[f64]| {
                let mut row = row.to_vec();
                edit(&mut row);
                row
            };
            block.genes = block.genes.chunks(self.repeats.len()).flat_map(edited).collect();
        }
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
