//! Continuous coordinates around a candidate.
//!
//! A chart may be logarithmic or linear, may keep ties and zeros, and may measure a point from another. A
//! ridge that bends or has a kink in one chart is often straight in the next, so each is drawn at random.

use rand::seq::SliceRandom;

use super::candidate::{Candidate, Role};
use super::sorts::Dice;
use crate::claim::Sort;
use crate::problem::Random;

/// A climb in more coordinates than this takes a random part of them at a time.
const MAX_AXES: usize = 14;

/// A gene's block, and its place there.
type Gene = (usize, usize);

struct Coordinate {
    genes: Vec<Gene>,
    /// The change of each gene's magnitude for a unit of the coordinate; `None` to scale it by e instead.
    step: Option<f64>,
}

pub(super) struct Chart {
    /// The candidate at the origin, with each relative block less its anchor.
    origin: Candidate,
    /// Pairs of a block and its anchor.
    relative: Vec<(usize, usize)>,
    axes: Vec<Coordinate>,
}

impl Chart {
    pub(super) fn around(candidate: &Candidate, random: &mut Random) -> Self {
        let mut origin = candidate.clone();
        let relative = relative_blocks(candidate, random);
        offset(&mut origin, &relative, -1.0);
        let (keeps_ties, ties_blocks) = (random.chance(0.6), random.chance(0.4));
        let mut axes: Vec<Coordinate> = Vec::new();
        let mut whole_blocks = Vec::new();
        for (index, block) in origin.blocks.iter().enumerate().filter(|(_, block)| block.size() > 0.0) {
            let is_linear = block.genes.len() > 1 && random.chance(0.5);
            let first_axis = axes.len();
            for (place, &gene) in
                block.genes.iter().enumerate().filter(|(_, gene)| **gene != 0.0 || !keeps_ties)
            {
                let is_twin = |axis: &&mut Coordinate| {
                    let (other, place) = axis.genes[0];
                    keeps_ties
                        && (ties_blocks || other == index)
                        && origin.blocks[other].genes[place].abs() == gene.abs()
                };
                match axes.iter_mut().find(is_twin) {
                    Some(axis) => axis.genes.push((index, place)),
                    None => {
                        let step = (is_linear || gene == 0.0).then(|| block.size());
                        axes.push(Coordinate { genes: vec![(index, place)], step });
                    }
                }
            }
            if axes.len() > first_axis + 1 {
                whole_blocks.push(Coordinate {
                    genes: (0..block.genes.len()).map(|place| (index, place)).collect(),
                    step: None,
                });
            }
        }
        axes.append(&mut whole_blocks);
        axes.shuffle(random);
        axes.truncate(MAX_AXES);
        // Shifts come first, so that a block's scale applies to them too.
        axes.sort_by_key(|axis| axis.step.is_none());
        Self { origin, relative, axes }
    }

    pub(super) fn dim(&self) -> usize {
        self.axes.len()
    }

    pub(super) fn at(&self, coordinates: &[f64]) -> Candidate {
        let mut candidate = self.origin.clone();
        for (Coordinate { genes, step }, &coordinate) in
            self.axes.iter().zip(coordinates).filter(|(_, at)| **at != 0.0)
        {
            let (factor, shift) =
                step.map_or_else(|| (coordinate.exp(), 0.0), |step| (1.0, step * coordinate));
            for &(block, place) in genes {
                let gene = &mut candidate.blocks[block].genes[place];
                *gene = *gene * factor + shift * gene.signum();
            }
        }
        offset(&mut candidate, &self.relative, 1.0);
        candidate
    }
}

/// The blocks to measure from the first of their sort: mostly those that are close to it.
fn relative_blocks(candidate: &Candidate, random: &mut Random) -> Vec<(usize, usize)> {
    let mut pairs = Vec::new();
    for (index, block) in candidate.blocks.iter().enumerate() {
        let Role::Variable(_, sort) = block.role else { continue };
        let Some(anchor) = candidate.blocks[..index].iter().position(|other| other.role.sort() == Some(sort))
        else {
            continue;
        };
        let near = 0.2 * block.size();
        let is_close =
            block.genes.iter().zip(&candidate.blocks[anchor].genes).all(|(a, b)| (a - b).abs() <= near);
        let otherwise = if sort == Sort::Point { 0.4 } else { 0.1 };
        if random.chance(if is_close { 0.85 } else { otherwise }) {
            pairs.push((index, anchor));
        }
    }
    pairs
}

fn offset(candidate: &mut Candidate, pairs: &[(usize, usize)], sign: f64) {
    for &(block, anchor) in pairs {
        let (before, after) = candidate.blocks.split_at_mut(block);
        after[0].genes.iter_mut().zip(&before[anchor].genes).for_each(|(gene, from)| *gene += sign * from);
    }
}
