//! The tree of a candidate's noise.
//!
//! Each stage multiplies the outcomes, so only a few stages branch and the others have no noise. Those that do
//! share their probabilities, and a noise may depend on the outcome of the last stage that branched before it.

use super::candidate::{Block, Candidate, Role, weights};
use super::sorts::Dice;
use super::space::SearchSpace;
use crate::claim::Sort;
use crate::claim::inputs::Inputs;
use crate::geometry::Domain;
use crate::number::{Real, vector};
use crate::problem::Random;

impl Candidate {
    /// How many outcomes a stage has, if it branches.
    pub(super) fn outcomes(&self) -> usize {
        self.block(Role::Probabilities).map_or(2, |block| block.genes.len())
    }

    /// Lays out the noise, whose slots hold the vectors of one branching so far.
    pub(super) fn decode_noise(&self, space: &SearchSpace, inputs: &mut Inputs<f64>) {
        let Some(logits) = self.block(Role::Probabilities) else { return };
        let mut responses = vec![Vec::new(); inputs.variables.len()];
        for block in self.blocks.iter().filter(|block| block.size() > 0.0) {
            let Role::Response(unknown) = block.role else { continue };
            self.for_each_member(space, unknown, block, |slot, genes| responses[slot] = self.expand(genes));
        }
        let mut wants_noise = vec![false; inputs.probabilities.len()];
        for (slot, stage) in space.free_noises() {
            wants_noise[stage - 1] |=
                inputs.variables[slot].iter().chain(&responses[slot]).any(|&entry| entry != 0.0);
        }
        let branches = self.branching_stages(space, inputs, wants_noise);
        let branch = Domain::SIMPLEX.settle(&weights(&logits.genes));
        for (stage, branches) in branches.into_iter().enumerate() {
            if inputs.probabilities[stage].is_empty() {
                inputs.probabilities[stage] =
                    if branches { &branch[..] } else { &[1.0] }.repeat(inputs.outcomes(stage));
            }
        }
        for (slot, stage) in space.free_noises() {
            let earlier = (1..stage).rev().map(|stage| inputs.branching(stage)).find(|&count| count > 1);
            let (length, plain) = (inputs.branching(stage) * inputs.dim, &inputs.variables[slot]);
            let mut values = Vec::with_capacity(length * inputs.outcomes(stage - 1));
            for parent in 0..inputs.outcomes(stage - 1) {
                let start = values.len();
                values.extend(plain.iter().cycle().take(length));
                if earlier.is_some_and(|count| parent % count == 0) {
                    values[start..]
                        .iter_mut()
                        .zip(responses[slot].iter().cycle())
                        .for_each(|(own, more)| *own += more);
                }
            }
            inputs.variables[slot] = values;
        }
        space.centre_noise(inputs);
    }

    /// Which of the stages that want noise can have it. One always can.
    fn branching_stages(&self, space: &SearchSpace, given: &Inputs<f64>, mut wanted: Vec<bool>) -> Vec<bool> {
        let mut leaves = given.probabilities.iter().map(Vec::len).max().unwrap_or(1).max(1);
        let (limit, stages) = (self.layout.leaves.min(space.max_outcomes(given.dim)), wanted.len());
        for turn in 0..stages {
            let stage = if self.layout.branches_late { stages - 1 - turn } else { turn };
            wanted[stage] &=
                given.probabilities[stage].is_empty() && (leaves == 1 || leaves * self.outcomes() <= limit);
            leaves *= if wanted[stage] { self.outcomes() } else { 1 };
        }
        wanted
    }

    /// Drops an outcome of the noise, splits one in two, or changes which stages branch.
    pub(super) fn change_outcomes(&mut self, space: &SearchSpace, random: &mut Random) {
        if space.rounded_given.probabilities.len() > 1 && random.chance(0.5) {
            let Self { layout, .. } = self;
            layout.leaves =
                random.pick(&[layout.leaves / 2, layout.leaves, layout.leaves * 2]).clamp(2, 1 << 12);
            layout.branches_late ^= random.chance(0.3);
            return;
        }
        let (outcomes, phases) = (self.outcomes(), self.layout.phases.len());
        let (outcome, drops) =
            (random.below(outcomes - 1), outcomes > 2 && (outcomes > 16 || random.chance(0.7)));
        for Block { role, has_phases, genes } in &mut self.blocks {
            let of_phase = genes.len() / if *has_phases { phases } else { 1 };
            let length = match *role {
                Role::Probabilities => 1,
                _ if role.has_outcomes() => of_phase / (outcomes - 1),
                _ => continue,
            };
            let (start, end) = (outcome * length, (outcome + 1) * length);
            let edited = |own: &[f64]| {
                if drops { [&own[..start], &own[end..]] } else { [&own[..end], &own[start..]] }.concat()
            };
            *genes = genes.chunks(of_phase).flat_map(edited).collect();
        }
    }
}

impl Block {
    /// Noise at its extremes: each outcome along an axis of its own, or with uncorrelated signs in every entry.
    pub(super) fn fill_with_design(&mut self, columns: usize, random: &mut Random) {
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
}

impl SearchSpace<'_> {
    /// The slot and the stage of each noise that the search chooses.
    fn free_noises(&self) -> impl Iterator<Item = (usize, usize)> {
        let noises = self.unknowns.iter().filter(|unknown| unknown.sort == Sort::Noise);
        noises.flat_map(|unknown| &unknown.slots).map(|&slot| (slot, self.program.variables[slot].stage))
    }

    /// Sets the last outcome of each branching of a free noise to balance the others.
    pub(super) fn centre_noise<R: Real>(&self, inputs: &mut Inputs<R>) {
        for (slot, stage) in self.free_noises() {
            let (dim, branching) = (inputs.dim, inputs.branching(stage));
            let branches = inputs.variables[slot].chunks_mut(branching * dim);
            for (values, probabilities) in branches.zip(inputs.probabilities[stage - 1].chunks(branching)) {
                let (others, last) = values.split_at_mut((branching - 1) * dim);
                let mut balancing = vec![R::zero(); dim];
                for (outcome, probability) in others.chunks(dim).zip(probabilities) {
                    let share = probability.clone() / &probabilities[branching - 1];
                    balancing = vector::add_scaled(&balancing, &-share, outcome);
                }
                last.clone_from_slice(&balancing);
            }
        }
    }
}
