(** Theorem 2: convergence with high probability, under sub-Gaussian noise. *)

From Mirrorcheck Require Export Theory.Run Base.SubGaussian.

Section Theorem2.
  Context {X : Setting} {P : Objective} {run : Run}.
  Variables low variance : R.
  Hypothesis Hlow : lower_bound low.
  Hypothesis Hshort : short_steps.
  Hypothesis Hvariance : 0 < variance.
  Hypothesis Htails : forall h, E (law h) (fun w => exp (dual_norm (psi h w) ^ 2 / variance)) <= exp 1.

  Let Hell : 0 < ell := ell_pos.
  Let Hfirst : 0 < rate O := rate_pos O.
  Let weight := 1 / (4 * rate O * variance).

  Local Lemma weight_pos : 0 < weight.
  Proof. apply Rdiv_lt_0_compat; nra. Qed.

  Local Lemma dot_squared g v : <<g, v>> ^ 2 <= dual_norm g ^ 2 * norm v ^ 2.
  Proof.
    generalize (holder g v), (holder g (vconst 0 - v)). rewrite norm_sym, dot_sub_r.
    replace (v - vconst 0)%V with v by (extensionality i; entrywise; ring).
    replace <<g, vconst 0>> with 0 by (symmetry; apply sum_zero; intros; entrywise; ring). nra.
  Qed.

  (** What the noise adds to lambda in (L) with [rho = 4 ell], less the allowance for its variance. *)
  Let surprise h w :=
    let eta := rate (length h) in
    let v := (prox (iterate h) (4 * ell) - iterate h)%V in
    4 * ell * eta * <<psi h w, v>> - 6 * eta * ell ^ 2 * norm v ^ 2
    + 4 * ell * eta ^ 2 * (dual_norm (psi h w) ^ 2 - variance).

  (** Split the exponential in two by convexity; each half has expectation at most 1. *)
  Local Lemma surprise_moment h : E (law h) (fun w => exp (weight * surprise h w)) <= 1.
  Proof.
    unfold surprise. pose proof (rate_pos (length h)) as He. pose proof weight_pos as Hw.
    pose proof (rate_le_first (length h) Hshort) as Hle. pose proof (rate_short (length h) Hshort) as Hs.
    set (eta := rate (length h)) in *. set (v := (prox _ _ - _)%V). cbv zeta.
    pose (u w := dual_norm (psi h w) ^ 2 / variance).
    pose (k := 8 * weight * ell * eta). pose (a := 12 * weight * eta * ell ^ 2 * norm v ^ 2).
    pose (c := 2 * ell * eta ^ 2 / rate O).
    assert (Linear : E (law h) (fun w => exp (k * <<psi h w, v>>)) <= exp a).
    { eapply Rle_trans; [apply (sub_gaussian_moment _ u (Htails h) _ ((k * norm v) ^ 2 * variance))|].
      - rewrite E_scale, E_dot by apply unbiased. ring.
      - apply Rmult_le_pos; [apply pow2_ge_0|lra].
      - intros w. split; [apply div_nonneg; [apply pow2_ge_0|easy]|].
        replace (_ * u w) with (k ^ 2 * (dual_norm (psi h w) ^ 2 * norm v ^ 2)) by (unfold u; field; lra).
        rewrite Rpow_mult_distr. apply Rmult_le_compat_l; [apply pow2_ge_0|apply dot_squared].
      - apply exp_mono. replace (3 / 4 * _) with (a * eta / rate O) by (unfold a, k, weight; field; lra).
        apply div_le, Rmult_le_compat_l; try easy.
        unfold a. do 2 (apply Rmult_le_pos; [|apply pow2_ge_0]). nra. }
    assert (Square : E (law h) (fun w => exp (c * u w)) <= exp c).
    { apply (fractional_moment _ u (Htails h)). split; [apply div_nonneg|apply div_le]; nra. }
    eapply Rle_trans; [apply (E_le_affine _ _ 0 (/ exp a / 2) (/ exp c / 2)
      (fun w => exp (k * <<psi h w, v>>)) (fun w => exp (c * u w)))|].
    - intros w. pose proof (exp_convex (k * <<psi h w, v>> + - a) (c * u w + - c) (1 / 2) ltac:(lra)) as H.
      rewrite (exp_plus _ (- a)), (exp_plus _ (- c)), !exp_Ropp in H.
      eapply Rle_trans; [|eapply Rle_trans; [apply H|lra]].
      right. f_equal. unfold k, a, c, u, weight. field. lra.
    - pose proof (div_le _ 1 _ (exp_pos a) ltac:(rewrite Rmult_1_l; apply Linear)).
      pose proof (div_le _ 1 _ (exp_pos c) ltac:(rewrite Rmult_1_l; apply Square)). lra.
  Qed.

  Let Fixpoint total (h : history) : R :=
    match h with nil => 0 | w :: past => total past + surprise past w end.

  (** So the exponential of the total is a supermartingale. *)
  Local Lemma total_moment T : Expect law T (fun h => exp (weight * total h)) <= 1.
  Proof.
    induction T; [simpl; rewrite Rmult_0_r, exp_0; lra|].
    eapply Rle_trans; [|apply IHT]. apply (Expect_le law T). intros h _.
    rewrite (E_ext _ _ (fun w => exp (weight * total h) * exp (weight * surprise h w)))
      by (intros; rewrite <- exp_plus; f_equal; simpl; ring).
    rewrite E_scale. generalize (surprise_moment h), (exp_pos (weight * total h)). nra.
  Qed.

  (** The weighted sum of [bfbe (x_t) (5 ell)] over the steps of a history. *)
  Definition stationarity : history -> R := along (fun h => rate (length h) * bfbe (iterate h) (5 * ell)).

  (** (L), summed along one path. *)
  Local Lemma pathwise h :
    2 / 5 * stationarity h + lyapunov low (4 * ell) (previous_rate (length h)) (iterate h)
    <= 3 * (Phi start - low) + 4 * ell * variance * sum (length h) (fun t => rate t ^ 2) + total h.
  Proof.
    assert (Hr : ell < 4 * ell) by lra. unfold stationarity. induction h as [|w h IH].
    - generalize (proj2 (lyapunov_bounds low _ (1 / (2 * ell)) start Hlow start_point Hr)).
      replace (1 + _) with 3 by (field; lra). simpl. lra.
    - cbn [along length sum iterate previous_rate]. change (total (w :: h)) with (total h + surprise h w).
      unfold surprise. pose proof (rate_pos (length h)) as He. pose proof (iterate_is_point h) as Hx.
      pose proof (lyapunov_monotone low _ _ _ _ (Hlow _ (point_feasible _ Hx)) Hr (Hshort (length h)))
        as Shorter.
      pose proof (lyapunov_short_step _ (psi h w) _ _ Hx Hr He (rate_short _ Hshort)) as L.
      set (x := iterate h) in *. set (eta := rate (length h)) in *.
      pose proof (strong_convexity (prox x (4 * ell)) x ltac:(auto) Hx) as Strong.
      apply (Rmult_le_compat_l (eta * ell ^ 2)) in Strong; [|nra].
      replace (4 * ell + ell) with (5 * ell) in L by ring.
      replace (_ * bfbe x _ / _) with (2 / 5 * eta * bfbe x (5 * ell)) in L by (field; lra).
      unfold lyapunov in *. cbv zeta in *. lra.
  Qed.

  (** Chernoff's bound on the total. *)
  Theorem theorem_2 T beta : 0 < beta ->
    1 - beta <= Prob_le law T stationarity
      (15 / 2 * (Phi start - low) + 10 * ell * variance * sum T (fun t => rate t ^ 2)
       + 10 * rate O * variance * ln (1 / beta)).
  Proof.
    intros Hb. pose (c := 4 * rate O * variance * ln (1 / beta)).
    apply Rle_trans with (Prob_le law T total c).
    - eapply Rle_trans; [|apply (chernoff law T total c weight), Rlt_le, weight_pos].
      replace (- weight * c) with (ln beta)
        by (unfold c, weight; rewrite ln_quotient, ln_1 by lra; field; lra).
      rewrite exp_ln by easy. pose proof (total_moment T). nra.
    - apply Expect_le. intros h <-. pose proof (pathwise h).
      assert (0 <= lyapunov low (4 * ell) (previous_rate (length h)) (iterate h))
        by (apply lyapunov_nonneg; auto using Rlt_le, previous_rate_pos; lra).
      unfold c. do 2 destruct Rle_dec; lra.
  Qed.
End Theorem2.
