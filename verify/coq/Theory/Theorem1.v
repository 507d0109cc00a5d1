(** Theorem 1: convergence in expectation. *)

From Mirrorcheck Require Export Theory.Run.

Section Theorem1.
  Context {X : Setting} {P : Objective} {run : Run}.
  Variables low variance : R.
  Hypothesis Hlow : lower_bound low.
  Hypothesis Hvariance : bounded_variance variance.
  Let Hell : 0 < ell := ell_pos.

  Definition lambda0 : R := lyapunov low (2 * ell) (1 / (2 * ell)) start.

  Lemma lambda0_le_gap : lambda0 <= 2 * (Phi start - low).
  Proof.
    eapply Rle_trans; [apply lyapunov_bounds; auto; lra|]. right. field. lra.
  Qed.

  (** Take expectations in (EL) and telescope; the last lambda is not negative. *)
  Theorem theorem_1 T : short_steps ->
    sum T (fun t => rate t * mean t (fun x => bfbe x (3 * ell)))
    <= 3 * lambda0 + 6 * ell * variance * sum T (fun t => rate t ^ 2).
  Proof.
    intros Hs. pose (lambda t := mean t (lyapunov low (2 * ell) (previous_rate t))).
    assert (Step : forall t, lambda (S t)
      <= 2 * ell * rate t ^ 2 * variance + 1 * lambda t + - (rate t / 3)
        * mean t (fun x => bfbe x (3 * ell))).
    { intros t. apply (Expect_le_affine law t). intros h <-. cbn [iterate previous_rate].
      eapply Rle_trans; [apply (expected_lyapunov _ _ variance _ _ _ (previous_rate (length h)))|lra];
        auto using unbiased. }
    assert (Last : 0 <= lambda T).
    { apply Expect_nonneg. intros. apply lyapunov_nonneg; auto using Rlt_le, previous_rate_pos. lra. }
    enough (sum T (fun t => rate t * mean t (fun x => bfbe x (3 * ell)))
      <= 3 * sum T (fun t => lambda t - lambda (S t)) + 6 * ell * variance * sum T (fun t => rate t ^ 2))
        as H.
    { rewrite sum_telescope in H. change (lambda O) with lambda0 in H. lra. }
    do 2 rewrite <- sum_scale. rewrite <- sum_add. apply sum_le. intros t _. specialize (Step t). lra.
  Qed.

  (** A constant step. *)
  Corollary theorem_1_constant T eta bound : (0 < T)%nat -> lambda0 <= bound ->
    (forall t, rate t = eta) -> eta <= 1 / (2 * ell) ->
    sum T (fun t => mean t (fun x => bfbe x (3 * ell))) / INR T
    <= 3 * bound / (eta * INR T) + 6 * ell * variance * eta.
  Proof.
    intros HT Hb Hr Hs. apply lt_0_INR in HT. assert (0 < eta) by now rewrite <- (Hr O).
    assert (Short : short_steps) by (intros [|t]; simpl; rewrite !Hr; lra).
    pose proof (theorem_1 T Short) as H1.
    rewrite (functional_extensionality rate (fun _ => eta) Hr), sum_scale, sum_const in H1.
    apply div_le; [easy|]. apply Rmult_le_reg_l with eta; [easy|].
    eapply Rle_trans; [apply H1|]. field_simplify; lra.
  Qed.

  (** The poster's step, for any upper [bound] on lambda0. Without noise, use the corollary above. *)
  Corollary theorem_1_rate T bound : (0 < T)%nat -> lambda0 <= bound -> 0 < bound -> 0 < variance ->
    (forall t, rate t = Rmin (1 / (2 * ell)) (sqrt (bound / (variance * ell * INR T)))) ->
    sum T (fun t => mean t (fun x => bfbe x (3 * ell))) / INR T
    <= 6 * ell * bound / INR T + 9 * sqrt (variance * ell * bound / INR T).
  Proof.
    intros HT Hb Hb0 Hv Hr. eapply Rle_trans; [apply (theorem_1_constant T _ bound HT Hb Hr), Rmin_l|].
    apply lt_0_INR in HT. assert (Hvl : 0 < variance * ell) by nra.
    assert (Hq : 0 < bound / (variance * ell * INR T)) by (apply Rdiv_lt_0_compat; nra).
    pose proof (sqrt_lt_R0 _ Hq) as Hs. pose proof (pow2_sqrt _ (Rlt_le _ _ Hq)) as Hs2.
    set (s := sqrt (bound / _)) in *.
    assert (Eb : bound = s ^ 2 * (variance * ell * INR T)) by (rewrite Hs2; field; lra).
    replace (variance * ell * bound / INR T) with ((variance * ell * s) ^ 2) by (rewrite Eb; field; lra).
    rewrite sqrt_pow2 by nra. unfold Rmin. destruct Rle_dec.
    - replace (3 * bound / (1 / (2 * ell) * INR T)) with (6 * ell * bound / INR T) by (field; lra). nra.
    - replace (3 * bound / (s * INR T)) with (3 * (variance * ell * s)) by (rewrite Eb; field; lra).
      assert (0 <= 6 * ell * bound / INR T) by (apply div_nonneg; nra). lra.
  Qed.
End Theorem1.
