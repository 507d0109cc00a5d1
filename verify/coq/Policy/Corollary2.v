(** Corollary 2: Theorem 1 for stochastic mirror policy gradient, with rewards in [0, 1]. *)

From Mirrorcheck Require Export Policy.Fact1 Theory.Theorem1.

Section Corollary2.
  Variable mdp : MDP.
  Local Notation gamma := (discount mdp).
  Local Notation horizon := (/ (1 - gamma)).
  Hypothesis nonempty : (0 < actions mdp)%nat.
  Hypothesis Hgamma : 0 < gamma.
  Hypothesis Hreward : forall s a, (s < states mdp)%nat -> (a < actions mdp)%nat -> 0 <= reward mdp s a <= 1.
  Let Hhorizon : 1 <= horizon := proj1 (horizon_equation gamma (discount_range mdp)).
  Let Hcube : 0 < gamma * horizon ^ 3. Proof. apply Rmult_lt_0_compat, pow_lt; lra. Qed.

  Local Instance policies : Setting := entropy (states mdp) (actions mdp) nonempty no_weight.

  (** A.1, from the remainder and Pinsker's inequality. *)
  Program Definition policy_objective : Objective :=
    {| F := cost mdp; grad := cost_gradient mdp; ell := 2 * gamma * horizon ^ 3 |}.
  Next Obligation. lra. Qed.
  Next Obligation.
    intros x y Hx Hy. eapply Rle_trans; [apply (cost_remainder mdp y x (proj1 Hy) Hx 0 1); [lra|easy]|].
    generalize (strong_convexity x y Hx Hy), (divergence_nonneg x y Hx Hy).
    change (norm (x - y)) with (norm21 (states mdp) (actions mdp) (x - y)). simpl pow in *. nra.
  Qed.
  Local Existing Instance policy_objective.

  Lemma objective_between x : feasible x -> - horizon <= Phi x <= 0.
  Proof.
    intros Hx. enough (0 * horizon <= dot (states mdp) (initial mdp) (state_value mdp x) <= 1 * horizon)
      by (unfold Phi, r; simpl; unfold cost; lra).
    apply mean_between; [apply initial_law|]. intros.
    apply discounted_between; auto using discount_range, chain_law.
    intros. apply mean_between; auto using policy_row.
  Qed.

  (** Here lambda0 is at most [2 horizon], and each term of Theorem 1's rate is at most [eps^2 / 2]. *)
  Theorem corollary_2 (run : Run) variance eps T : bounded_variance variance -> 0 < eps ->
    variance = 0 /\ (forall t, rate t = 1 / (2 * ell))
    \/ 0 < variance /\ (forall t, rate t = Rmin (1 / (2 * ell)) (sqrt (2 * horizon / (variance * ell * INR T)))) ->
    gamma * horizon ^ 4 * Rmax (48 / eps ^ 2) (1296 * variance / eps ^ 4) <= INR T ->
    exists t, (t < T)%nat /\ mean t (fun x => bfbe x (3 * ell)) <= eps ^ 2.
  Proof.
    intros Hv He Hrate HT. set (c := gamma * horizon ^ 4) in *.
    assert (Hc : 0 < c) by (apply Rmult_lt_0_compat, pow_lt; lra).
    pose proof (pow_lt eps 2 He) as He2. pose proof (pow_lt eps 4 He) as He4.
    assert (T1 : c * (48 / eps ^ 2) <= INR T) by (revert HT; by_cases; nra).
    assert (T2 : c * (1296 * variance / eps ^ 4) <= INR T) by (revert HT; by_cases; nra).
    assert (T0 : 0 < INR T) by (assert (0 < 48 / eps ^ 2) by (apply Rdiv_lt_0_compat; lra); nra).
    assert (Hlow : lower_bound (- horizon)) by (intros x Hx; now apply objective_between).
    assert (Start : lambda0 (- horizon) <= 2 * horizon).
    { generalize (lambda0_le_gap _ Hlow), (objective_between start (point_feasible _ start_point)). lra. }
    assert (Rate : sum T (fun t => mean t (fun x => bfbe x (3 * ell))) / INR T
      <= 6 * ell * (2 * horizon) / INR T + 9 * sqrt (variance * ell * (2 * horizon) / INR T)).
    { destruct Hrate as [[-> Hrate]|[Hv0 Hrate]]; [|apply (theorem_1_rate _ _ Hlow Hv); auto using (INR_lt 0); lra].
      eapply Rle_trans; [apply (theorem_1_constant _ _ Hlow Hv T _ _ (INR_lt 0 T T0) Start Hrate), Rle_refl|].
      generalize (sqrt_pos (0 * ell * (2 * horizon) / INR T)), ell_pos. generalize ell, horizon. intros l h ? ?.
      replace (3 * _ / _) with (6 * l * (2 * h) / INR T) by (field; lra). lra. }
    apply some_term_le; [now apply INR_lt|]. set (total := sum T _) in *.
    replace total with (INR T * (total / INR T)) by (field; lra). apply Rmult_le_compat_l; [lra|].
    assert (6 * ell * (2 * horizon) / INR T <= eps ^ 2 / 2).
    { apply div_le; [easy|]. replace (6 * ell * _) with (eps ^ 2 / 2 * (c * (48 / eps ^ 2))); [nra|].
      unfold c. simpl. generalize horizon. intros. field. lra. }
    enough (sqrt (variance * ell * (2 * horizon) / INR T) <= eps ^ 2 / 18) by lra.
    rewrite <- (sqrt_pow2 (eps ^ 2 / 18)) by lra. apply sqrt_le_1_alt, div_le; [easy|].
    replace (variance * ell * _) with ((eps ^ 2 / 18) ^ 2 * (c * (1296 * variance / eps ^ 4))).
    - apply Rmult_le_compat_l; [apply pow2_ge_0|easy].
    - unfold c. simpl. generalize horizon. intros. field. lra.
  Qed.
End Corollary2.
