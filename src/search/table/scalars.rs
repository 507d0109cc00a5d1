//! Exact values for a claim's scalars that meet its assumptions about them.

use rand::RngExt;

use super::candidate::Candidate;
use super::conditions::Aim;
use super::space::{Ask, Space};
use super::{Front, Tables};
use crate::claim::{Case, Datum, Part};
use crate::language::{Bounds, Sort};
use crate::problem::Random;

impl Space<'_> {
    pub(super) fn has_free_scalars(&self) -> bool {
        let variables = self.program.variables.iter().filter(|variable| variable.sort == Sort::Scalar);
        let constants = self.constants().map(|part| part.key(&self.program));
        variables.map(|variable| variable.name.as_str()).chain(constants).any(|name| !self.given.binds(name))
    }

    /// A value for a scalar: the plainest if `spread` is zero, and otherwise up to e^`spread` times nearer to an end
    /// of its interval, or further.
    fn draw(&self, name: &str, spread: f64, random: &mut Random) -> f64 {
        let variable = self.program.variables.iter().find(|variable| variable.name == name);
        let is_mu = name == Part::Mu.key(&self.program);
        let built_in = if is_mu { Bounds::default() } else { Bounds::positive() };
        let Bounds { low, high } = variable.map_or(&built_in, |variable| &variable.bounds);
        // The size of ℓ rarely matters, and 1 reads best.
        let stays = variable.is_none() && !is_mu && random.random_bool(0.7);
        let odds = if stays { 1.0 } else { (spread * random.random_range(-1.0..1.0)).exp() };
        match [low, high].map(|end| end.as_ref().map(|end| end.value.nearest())) {
            [Some(low), Some(high)] => low + (high - low) / (1.0 + odds * odds),
            [Some(low), None] => low + odds,
            [None, Some(high)] => high - odds,
            [None, None] if spread == 0.0 => f64::from(!is_mu),
            [None, None] => odds * if random.random_bool(0.7) { 0.5 } else { -0.5 },
        }
    }
}

impl Tables<'_> {
    /// The given values, with scalars added: plain ones in the first round, then by turns random ones and ones near
    /// the closest so far. Those that miss an assumption end on its boundary, where claims tend to fail first.
    pub(super) fn scalars(&mut self, front: &Front, round: usize) -> Option<Case> {
        let space = &front.space;
        if !space.has_free_scalars() {
            return Some(space.given.clone());
        }
        (0..4).find_map(|attempt| {
            let near =
                front.closest.as_ref().filter(|_| round > 6 && round.is_multiple_of(2)).map(|(_, case)| case);
            let reach = 10_f64.powf(self.random.random_range(-2.5..0.0));
            let spread = if round + attempt == 0 { 0.0 } else { [1.2, 2.5, 6.0][round % 3] };
            let mut start = |ask: Ask<f64>, random: &mut Random| {
                let Ask::Scalar(name) = ask else { return Vec::new() };
                vec![match near.and_then(|case| case.get(name)).and_then(Datum::number) {
                    Some(value) if random.random_bool(0.3) => value.nearest(),
                    Some(value) => value.nearest() * (reach * random.random_range(-1.0..1.0)).exp(),
                    None => space.draw(name, spread, random),
                }]
            };
            let mut candidate = Candidate::new(space, Aim::Scalars, &mut self.random, &mut start)?;
            let least = if near.is_some() { 2 - reach.log10() as i32 } else { 1 + i32::from(round > 12) };
            let digits: Vec<i32> = (least..14).collect();
            let case = candidate.descend(1e-10, 30).then(|| candidate.shortened(&digits, 10)).flatten();
            self.work += candidate.work + 2e5;
            case
        })
    }
}
