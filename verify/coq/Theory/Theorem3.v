(** Theorem 3: global convergence under the generalised proximal PL condition A.3. *)

From Mirrorcheck Require Export Theory.Run.

Section Theorem3.
  Context {X : Setting} {P : Objective} {run : Run}.
  Variables low variance alpha mu rho eps eta : R.
  Hypothesis Hlow : lower_bound low.
  Hypothesis Hvariance : bounded_variance variance.
  Hypothesis Heps : 0 < eps.

  (** A.3. *)
  Hypothesis Halpha : 1 <= alpha <= 2.
  Hypothesis Hmu : 0 < mu.
  Hypothesis Hrho : 3 * ell <= rho.
  Hypothesis Hpl : forall x, point x -> 2 * mu * rpow (Phi x - low) (2 / alpha) <= bfbe x rho.

  (** Any constant step up to [min (1 / kappa) (mu eps^(2/alpha) / (3 kappa variance))]. *)
  Let kappa := rho - ell.
  Hypothesis Hrate : forall t, rate t = eta.
  Hypothesis Hshort : eta * kappa <= 1.
  Hypothesis Hquiet : 3 * kappa * variance * eta <= mu * rpow eps (2 / alpha).

  Let Hell : 0 < ell := ell_pos.
  Let q := (2 - alpha) / alpha.
  Let decay := eta * mu * rpow eps q / 6.
  Let excess t := mean t (fun x => Phi x - low).
  Let lambda t := mean t (lyapunov low kappa eta).

  Local Lemma constants : 0 < eta /\ 2 * ell <= kappa /\ 0 <= q /\ 2 / alpha = q + 1 /\ 0 < rpow eps q.
  Proof.
    repeat split; [now rewrite <- (Hrate O)|unfold kappa; lra|apply div_nonneg; lra|unfold q; field; lra|].
    now apply rpow_positive.
  Qed.

  Local Lemma lambda_between t : eta * kappa * excess t <= lambda t <= 2 * excess t.
  Proof.
    destruct constants as (He & Hk & _). unfold excess, lambda, mean. rewrite <- !Expect_scale.
    split; apply Expect_le; intros h _; pose proof (Hlow (iterate h) ltac:(auto));
      pose proof (lyapunov_bounds low kappa eta (iterate h) Hlow ltac:(auto) ltac:(lra)); nra.
  Qed.

  (** (L) with [kappa] for [rho], then A.3, with the power replaced by its tangent at [eps]. *)
  Local Lemma lambda_step t :
    lambda (S t) <= 2 * decay * eps + 4 * decay * q * eps + 1 * lambda t + - (4 * decay * (q + 1)) * excess t.
  Proof.
    destruct constants as (He & Hk & Hq & Eq & Hp).
    apply (Expect_le_affine law t). intros h _. cbn [iterate]. rewrite Hrate.
    assert (Hx : point (iterate h)) by auto. set (x := iterate h) in *.
    eapply Rle_trans; [apply lyapunov_step; auto using unbiased; nra|].
    replace (kappa + ell) with rho by (unfold kappa; ring).
    assert (Gain : eta / 3 * bfbe x rho <= eta * kappa * bfbe x rho / (2 * rho)).
    { assert (0 <= eta * bfbe x rho) by (apply Rmult_le_pos; [|apply bfbe_nonneg]; auto; lra).
      apply le_div; unfold kappa; nra. }
    assert (Hgap : 0 <= Phi x - low) by (generalize (Hlow x (point_feasible x Hx)); lra).
    pose proof (Hpl x Hx) as PL. pose proof Hquiet as Quiet.
    pose proof (rpow_tangent q (Phi x - low) eps Hq Hgap (Rlt_le _ _ Heps)) as Tangent.
    rewrite Eq in PL, Quiet. rewrite (rpow_succ eps) in Tangent, Quiet by lra.
    apply (Rmult_le_compat_l (eta * mu)) in Tangent; [|nra].
    apply (Rmult_le_compat_l eta) in PL, Quiet; unfold decay; lra.
  Qed.

  (** While the excess is above [eps], lambda shrinks by a fixed factor. *)
  Local Lemma reached_or_decayed T :
    (exists t, (t <= T)%nat /\ excess t <= eps) \/ lambda T <= exp (- decay * INR T) * lambda O.
  Proof.
    destruct constants as (He & Hk & Hq & _ & Hp).
    assert (0 < decay) by (unfold decay; repeat apply Rmult_lt_0_compat; lra).
    induction T as [|T [(t & ? & ?)|IH]].
    - right. simpl INR. rewrite Rmult_0_r, exp_0. lra.
    - left. exists t. auto.
    - destruct (Rle_dec (excess T) eps); [left; exists T; auto|right].
      pose proof (lambda_step T). pose proof (lambda_between T).
      assert (0 <= decay * q * (excess T - eps)) by (apply Rmult_le_pos; nra).
      assert (lambda (S T) <= (1 - decay) * lambda T) by nra.
      assert (0 <= eta * kappa * excess T) by (apply Rmult_le_pos; nra).
      rewrite S_INR, Rmult_plus_distr_l, exp_plus, Rmult_1_r.
      pose proof (exp_tangent (- decay)). pose proof (exp_pos (- decay)).
      apply Rle_trans with (exp (- decay) * lambda T); nra.
  Qed.

  (** After [T] such steps lambda would be below its own lower bound [eta kappa eps]. *)
  Theorem theorem_3 T :
    6 * ln (2 * (Phi start - low) / (eta * kappa * eps)) / (eta * mu * rpow eps ((2 - alpha) / alpha))
      <= INR T ->
    exists t, (t <= T)%nat /\ mean t (fun x => Phi x - low) <= eps
                           /\ mean t (fun x => Phi (forward x rho) - low) <= eps.
  Proof.
    intros HT. destruct constants as (He & Hk & _ & _ & Hp).
    enough (exists t, (t <= T)%nat /\ excess t <= eps) as (t & ? & Ht).
    { exists t. repeat split; auto. eapply Rle_trans; [|apply Ht]. apply Expect_le. intros h _.
      pose proof (descent (iterate h) rho ltac:(auto) ltac:(lra)).
      assert (0 <= bfbe (iterate h) rho / (2 * rho)) by (apply div_nonneg; [apply bfbe_nonneg|]; auto; lra).
      lra. }
    destruct (Rle_dec (excess O) eps); [exists O; split; [lia|easy]|].
    destruct (reached_or_decayed T) as [|Decayed]; [easy|]. exists T. split; [easy|].
    fold q in HT. change (Phi start - low) with (excess O) in HT.
    assert (Hek : 0 < eta * kappa) by nra.
    set (ratio := 2 * excess O / (eta * kappa * eps)) in *.
    assert (Hratio : 0 < ratio) by (apply Rdiv_lt_0_compat; nra).
    assert (Small : exp (- decay * INR T) <= / ratio).
    { rewrite <- (exp_ln ratio), <- exp_Ropp by easy. apply exp_mono.
      apply (Rmult_le_compat_l decay) in HT; [|unfold decay; repeat apply Rmult_le_pos; lra].
      replace (decay * (6 * ln ratio / _)) with (ln ratio) in HT by (unfold decay; field; lra). lra. }
    apply Rmult_le_reg_l with (eta * kappa); [easy|].
    replace (eta * kappa * eps) with (/ ratio * (2 * excess O)) by (unfold ratio; field; lra).
    pose proof (lambda_between T). pose proof (lambda_between O). pose proof (exp_pos (- decay * INR T)).
    apply Rle_trans with (exp (- decay * INR T) * (2 * excess O)); nra.
  Qed.
End Theorem3.
