//! The theorems about whole runs, as Coq states them.
//!
//! Their rows are tested with the constants below, and their statements are written with the same ones. So a
//! changed constant changes the statement, and the row is not `proved` until Coq has accepted that.

use crate::number::Constant;
use crate::prove::coq::number;

/// Theorem 1 bounds the mean of bfbe(x_t, `rho`·ℓ) by `gap`·ℓλ₀/T + `noise`·√(σ²ℓλ₀/T).
pub(super) mod theorem_1 {
    pub const RHO: f64 = 3.0;
    pub const GAP: f64 = 6.0;
    pub const NOISE: f64 = 9.0;
}

/// Theorem 2 bounds Σ η·bfbe(x_t, `rho`·ℓ) by `gap`·δ₀ + `noise`·σ²(ℓ·Σ η² + η₀·ln(1/β)).
pub(super) mod theorem_2 {
    pub const RHO: f64 = 5.0;
    pub const GAP: f64 = 7.5;
    pub const NOISE: f64 = 10.0;
}

/// Theorem 3 takes η ≤ με^(2/α)/(`noise`·κσ²), and `steps`·ln(2δ₀/(ηκε))/(ημε^((2 − α)/α)) steps.
pub(super) mod theorem_3 {
    pub const NOISE: f64 = 3.0;
    pub const STEPS: f64 = 6.0;
}

/// Fact 1's multiple of γH³, for rewards from the given least one to 1.
pub(super) const FACT_1: [(f64, f64); 2] = [(-1.0, 2.0), (0.0, 1.5)];

/// Corollary 2 takes γH⁴·max(`gap`/ε², `noise`·σ²/ε⁴) steps.
pub(super) mod corollary_2 {
    pub const GAP: f64 = 48.0;
    pub const NOISE: f64 = 1296.0;
}

/// A proposition of Coq, the theorem that proves it, and the rows that test it.
pub(in crate::ledger) struct Stated {
    pub rows: &'static [&'static str],
    pub theorem: &'static str,
    pub proposition: String,
}

const RUN: &str = "forall (X : Setting) (P : Objective) (run : Run) (low variance : R) (T : nat),
  lower_bound low ->";

const PROCESS: &str =
    "forall (mdp : MDP) (n := states mdp) (k := actions mdp) (gamma := discount mdp) (H := / (1 - gamma))";

fn exactly<const N: usize>(constants: [f64; N]) -> [String; N] {
    constants.map(|constant| Constant::from_f64(constant).as_ref().map(number).unwrap_or_default())
}

fn rewards(least: &str) -> String {
    format!("(forall s a, (s < n)%nat -> (a < k)%nat -> {least} <= reward mdp s a <= 1)")
}

pub(in crate::ledger) fn all() -> [Stated; 6] {
    let stated = |rows, theorem, proposition| Stated { rows, theorem, proposition };
    [
        stated(&["theorem-1-runs"], "theorem_1_rate", in_expectation()),
        stated(&["theorem-2-runs"], "theorem_2", with_high_probability()),
        stated(&["theorem-3", "theorem-3-runs"], "theorem_3", globally()),
        stated(
            &["fact-1"],
            "fact_1_for_rewards",
            FACT_1.map(|(least, factor)| lipschitz(Some(least), factor)).join(" /\\\n  "),
        ),
        stated(
            &["erratum-fact-1"],
            "fact_1_needs_bounded_rewards",
            format!("~ {}", lipschitz(None, FACT_1[0].1)),
        ),
        stated(&["corollary-2"], "corollary_2", policy_gradient()),
    ]
}

fn in_expectation() -> String {
    let [rho, gap, noise] = exactly([theorem_1::RHO, theorem_1::GAP, theorem_1::NOISE]);
    format!(
        "{RUN} bounded_variance variance -> 0 < variance -> (0 < T)%nat ->
  forall bound, lambda0 low <= bound -> 0 < bound ->
  (forall t, rate t = Rmin (1 / (2 * ell)) (sqrt (bound / (variance * ell * INR T)))) ->
  sum T (fun t => mean t (fun x => bfbe x ({rho} * ell))) / INR T
  <= {gap} * ell * bound / INR T + {noise} * sqrt (variance * ell * bound / INR T)"
    )
}

fn with_high_probability() -> String {
    let [rho, gap, noise] = exactly([theorem_2::RHO, theorem_2::GAP, theorem_2::NOISE]);
    format!(
        "{RUN} short_steps -> 0 < variance ->
  (forall h, E (law h) (fun w => exp (dual_norm (psi h w) ^ 2 / variance)) <= exp 1) ->
  forall beta, 0 < beta ->
  1 - beta <= Prob_le law T (along (fun h => rate (length h) * bfbe (iterate h) ({rho} * ell)))
    ({gap} * (Phi start - low) + {noise} * ell * variance * sum T (fun t => rate t ^ 2)
     + {noise} * rate O * variance * ln (1 / beta))"
    )
}

fn globally() -> String {
    let [noise, steps] = exactly([theorem_3::NOISE, theorem_3::STEPS]);
    format!(
        "{RUN} bounded_variance variance ->
  forall alpha mu rho eps eta, 1 <= alpha <= 2 -> 0 < mu -> 3 * ell <= rho -> 0 < eps ->
  (forall x, point x -> 2 * mu * rpow (Phi x - low) (2 / alpha) <= bfbe x rho) ->
  let kappa := rho - ell in
  (forall t, rate t = eta) -> eta * kappa <= 1 -> {noise} * kappa * variance * eta <= mu * rpow eps (2 / alpha) ->
  {steps} * ln (2 * (Phi start - low) / (eta * kappa * eps)) / (eta * mu * rpow eps ((2 - alpha) / alpha)) <= INR T ->
  exists t, (t <= T)%nat /\\ mean t (fun x => Phi x - low) <= eps /\\ mean t (fun x => Phi (forward x rho) - low) <= eps"
    )
}

/// Fact 1 for rewards from `least` to 1, or for any.
fn lipschitz(least: Option<f64>, factor: f64) -> String {
    let bounded = least.map_or_else(String::new, |least| format!("\n  {} ->", rewards(&exactly([least])[0])));
    let [factor] = exactly([factor]);
    format!(
        "({PROCESS},{bounded}
  forall pi pi', on_simplices n k pi -> on_simplices n k pi' ->
  norm2inf n k (cost_gradient mdp pi' - cost_gradient mdp pi) <= {factor} * gamma * H ^ 3 * norm21 n k (pi' - pi))"
    )
}

/// With exact gradients the step is 1/(2ℓ), whatever the root is.
fn policy_gradient() -> String {
    let [gap, noise] = exactly([corollary_2::GAP, corollary_2::NOISE]);
    format!(
        "{PROCESS}
  (nonempty : (0 < k)%nat) (discounted : 0 < gamma) (bounded : {})
  (X := policies mdp nonempty) (P := policy_objective mdp nonempty discounted bounded) (run : Run) variance eps T,
  bounded_variance variance -> 0 < eps ->
  variance = 0 /\\ (forall t, rate t = 1 / (2 * ell))
  \\/ 0 < variance /\\ (forall t, rate t = Rmin (1 / (2 * ell)) (sqrt (2 * H / (variance * ell * INR T)))) ->
  gamma * H ^ 4 * Rmax ({gap} / eps ^ 2) ({noise} * variance / eps ^ 4) <= INR T ->
  exists t, (t < T)%nat /\\ mean t (fun x => bfbe x (3 * ell)) <= eps ^ 2",
        rewards("0")
    )
}
