//! How the entropic and the Euclidean policy gradient depend on the number of actions.

use std::ops::Range;

use mirrorcheck::geometry::Setting;
use mirrorcheck::problem::{Mdp, Model, Random};
use mirrorcheck::solver::{Options, Step, StepRule, solve};
use rand::{RngExt, SeedableRng};

use crate::Result;
use crate::plot::Plot;

const SEEDS: Range<u64> = 0..9;

/// The two geometries' `bfbe` are in different units, so both are held to the same Bellman gap.
const GAP: f64 = 0.05;

pub fn plot() -> Result<Plot> {
    let mut pairs = Vec::new();
    for geometry in ["entropy", "euclidean"] {
        let line = |label: &str, rule| -> Result<_> {
            let point = |actions: usize| Ok((actions as f64, median_steps(geometry, actions, rule)?));
            let points = (1..=7).map(|doublings| point(1 << doublings)).collect::<Result<_>>()?;
            Ok((format!("{geometry}, {label}"), points))
        };
        pairs.push([
            line("step 1/(2ℓ)", StepRule::Constant(None))?,
            line("backtracking", StepRule::Backtracking)?,
        ]);
    }
    Ok(Plot {
        title: "Exact policy gradients on random MDPs of 4 states, γ = ½",
        x_label: "actions",
        y_label: "steps to a Bellman gap of 0.05",
        pairs,
    })
}

/// In each state one action pays 1, and the others less than ½. A count past 256 is found to within 1 %.
fn median_steps(geometry: &str, actions: usize, rule: StepRule) -> Result<f64> {
    let mut counts = Vec::new();
    for seed in SEEDS {
        let reward =
            |action, random: &mut Random| if action == 0 { 1.0 } else { random.random_range(0.0..0.5) };
        let mdp = Mdp::random((4, actions), "1/2".parse()?, &mut Random::seed_from_u64(seed), reward)?;
        let setting = Setting::parse(geometry, Some(&mdp.domain().to_string()), None)?;
        let mut steps = 1;
        let first_close = loop {
            let options = Options { steps: Some(steps), rule: Some(rule), keep: 256, ..Options::default() };
            let is_close =
                |step: &Step| mdp.optimality_gap(&step.x, &step.gradient).is_some_and(|gap| gap <= GAP);
            match solve(&mdp, &setting, &options)?.kept.into_iter().find(is_close) {
                Some(step) => break step.index,
                None => steps *= 2,
            }
        };
        counts.push(first_close);
    }
    counts.sort_unstable();
    Ok(counts[counts.len() / 2] as f64)
}
