//! The statements about whole runs and about MDPs that are false as printed, each with its witness.
//!
//! No single case refutes an O(·), so those checks refute a stated constant and show the growth.

use serde_json::json;

use super::ExperimentError;
use super::evidence::Evidence;
use super::policy::{Pair, discount, setting_of};
use super::theorems::{FACT_1, corollary_2};
use crate::ledger::Sampling;
use crate::number::{Enclosure, Exact, Real};
use crate::problem::{Mdp, Objective};

/// The constant that is granted to an O(·).
const CONSTANT: f64 = 100.0;

/// In the first state `actions`/2 actions stay and pay `reward`, and the others end the episode. The policies
/// are uniform on either half, and γ = ½.
fn stay_or_leave(actions: usize, reward: f64) -> Result<Pair, ExperimentError> {
    let leaves = |action: usize| 2 * action / actions;
    let rows: Vec<_> = (0..actions).map(|a| (0, a, leaves(a), 1.0, [reward, 0.0][leaves(a)])).collect();
    let weights = [0, 1].map(|half| (0..actions).map(|action| f64::from(leaves(action) == half)).collect());
    Ok(Pair::new(Mdp::from_rows(&rows, discount((2, 1)))?.started_in_first_state(), weights))
}

pub(super) fn fact_1(_: Sampling) -> Result<Evidence, ExperimentError> {
    fact_1_with(12.0)
}

fn fact_1_with(reward: f64) -> Result<Evidence, ExperimentError> {
    let mut evidence = Evidence::default();
    let (change, bound) = stay_or_leave(2, reward)?.sides_of_fact_1(FACT_1[0].1);
    let case =
        || json!({ "gamma": "1/2", "reward": [reward.to_string(), "0"], "x": ["1", "0"], "y": ["0", "1"] });
    evidence.at_most(&change, &bound, case);
    let (change, bound) = (change.to_f64(), bound.to_f64());
    evidence.note(format!(
        "one action stays and pays {reward}, and the other ends the episode: {change} > {bound}"
    ));
    Ok(evidence)
}

/// No erratum, but the poster's reason for entropy: in ℓ₂ the least ℓ grows with the number of actions.
pub(super) fn euclidean_smoothness(_: Sampling) -> Result<Evidence, ExperimentError> {
    many_actions(|_| 1.0)
}

/// Whether `factor`(actions) times Fact 1's constant is a valid ℓ.
fn many_actions(factor: fn(f64) -> f64) -> Result<Evidence, ExperimentError> {
    let mut evidence = Evidence::default();
    for actions in [4, 64, 1024] {
        let pair = stay_or_leave(actions, 1.0)?;
        let [x, y] = &pair.policies;
        let needed = pair.remainder() / setting_of(&pair.mdp, "euclidean")?.divergence(x, y);
        let case = || json!({ "gamma": "1/2", "actions": actions.to_string() });
        evidence.at_most(&needed, &(pair.mdp.lipschitz_constant(&needed) * factor(actions as f64)), case);
        evidence.note(format!("{actions} actions need ℓ ≥ {}", needed.to_f64()));
    }
    Ok(evidence)
}

/// Corollary 2 with T = 100·H³/ε².
pub(super) fn corollary_2(_: Sampling) -> Result<Evidence, ExperimentError> {
    bandits(|horizon| horizon.powi(3) * CONSTANT)
}

/// Corollary 2 with T = 48γH⁴/ε², on the same runs.
pub(super) fn corollary_2_repaired(_: Sampling) -> Result<Evidence, ExperimentError> {
    bandits(|horizon| (horizon.clone() - 1.0) * horizon.powi(3) * corollary_2::GAP)
}

/// One state with the rewards (1, 0), exact gradients, η = 1/(2ℓ) and ε² = H²/8: is bfbe(π_t, 3ℓ) ≤ ε² for some
/// t < `order`(H)/ε²?
///
/// The two entries of the gradient always differ by H, so t steps are one step of size tη. And bfbe is concave
/// in π, so the times at which it exceeds ε² form an interval, whose end bisection finds.
fn bandits(order: impl Fn(&Exact) -> Exact) -> Result<Evidence, ExperimentError> {
    let mut evidence = Evidence::default();
    for whole_horizon in [10, 100, 1000] {
        let gamma = discount((whole_horizon, 1));
        let mdp = Mdp::from_rows(&[(0, 0, 0, 1.0, 1.0), (0, 1, 0, 1.0, 0.0)], gamma.clone())?;
        let (setting, half) = (setting_of(&mdp, "entropy")?, Exact::from_f64(0.5).with_precision(256));
        let (horizon, ell) = (mdp.horizon(&half), mdp.lipschitz_constant(&half));
        let (start, target) = (vec![half; 2], horizon.square() / 8.0);
        let envelope_at = |t: u64| {
            let policy = setting.step(&start, &mdp.gradient_at(&start), &(ell.recip() * (t as f64 / 2.0)));
            setting.envelope(&policy, &mdp.gradient_at(&policy), &(ell.clone() * 3.0))
        };
        let (mut above, mut met) = (0, 1 << 32);
        while met - above > 1 {
            let middle = u64::midpoint(above, met);
            *if envelope_at(middle).is_at_most(&target) { &mut met } else { &mut above } = middle;
        }
        let is_above = |t| (envelope_at(t) - &target).is_positive();
        if !(is_above(0) && is_above(above) && envelope_at(met).is_at_most(&target)) {
            evidence.leave_undecided();
            continue;
        }
        let allowed = order(&horizon) / &target;
        let case = || json!({ "gamma": gamma.to_string(), "reward": ["1", "0"], "t": met.to_string() });
        evidence.at_most(&Exact::from_f64(met as f64 + 1.0), &allowed, case);
        evidence
            .note(format!("H = {whole_horizon}: first met at t = {met}, against T = {}", allowed.to_f64()));
    }
    Ok(evidence)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::claim::Verdict;
    use crate::number::Elementary;

    #[test]
    fn no_witness_refutes_the_repaired_statement() {
        let repaired = [fact_1_with(1.0), many_actions(|actions| actions)];
        assert_eq!(repaired.map(|evidence| evidence.unwrap().verdict()), [Verdict::NotRefuted; 2]);
    }

    #[test]
    fn the_bandits_tell_the_fourth_power_from_half_a_power_less() {
        let verdicts = [3.0, 2.5].map(|power| {
            let order = |horizon: &Exact| (horizon.clone() - 1.0) * horizon.pow(&Real::from_f64(power)) * 8.0;
            bandits(order).unwrap().verdict()
        });
        assert_eq!(verdicts, [Verdict::NotRefuted, Verdict::Refuted]);
    }
}
