(** The moment generating function of a centred variable with [E exp (xi^2) <= e]. *)

From Coquelicot Require Import Coquelicot.
From Mirrorcheck Require Export Base.Probability.

(** [p <= exp] or [exp <= p] follows from the sign of [p' - p], the derivative of [p / exp]. *)
Local Lemma against_exp (p gain : R -> R) x :
  (forall t, is_derive (fun t => p t * exp (- t)) t (gain t * exp (- t))) ->
  (forall t, Rmin 0 x <= t <= Rmax 0 x -> 0 <= gain t * x) -> p 0 * exp x <= p x.
Proof.
  intros Hd Hs. assert (H : p 0 * exp (- 0) <= p x * exp (- x)).
  { apply (grows_away (fun t => p t * exp (- t)) (fun t => gain t * exp (- t))). intros t Ht.
    split; [apply Hd|]. generalize (Hs t Ht), (exp_pos (- t)). nra. }
  rewrite Ropp_0, exp_0, exp_Ropp in H. pose proof (exp_pos x).
  apply (Rmult_le_compat_r (exp x)) in H; [|lra]. rewrite (Rmult_assoc (p x)), Rinv_l in H; lra.
Qed.

Lemma exp_above_cubic x : 1 + x + x ^ 2 / 2 + x ^ 3 / 6 <= exp x.
Proof.
  enough (- (1 + 0 + 0 ^ 2 / 2 + 0 ^ 3 / 6) * exp x <= - (1 + x + x ^ 2 / 2 + x ^ 3 / 6)) by lra.
  apply (against_exp (fun t => - (1 + t + t ^ 2 / 2 + t ^ 3 / 6)) (fun t => t ^ 3 / 6)); intros t.
  - auto_derive; [easy|field].
  - intros Ht. assert (0 <= t * x) by (revert Ht; by_cases; nra). nra.
Qed.

Lemma exp_below_quadratic x : x <= 0 -> exp x <= 1 + x + x ^ 2 / 2.
Proof.
  intros. enough ((1 + 0 + 0 ^ 2 / 2) * exp x <= 1 + x + x ^ 2 / 2) by lra.
  apply (against_exp (fun t => 1 + t + t ^ 2 / 2) (fun t => - t ^ 2 / 2)); intros t; [|nra].
  auto_derive; [easy|field].
Qed.

Lemma exp_below_quintic x : 0 <= x <= 2 -> exp x <= 1 + x + x ^ 2 / 2 + x ^ 3 / 6 + x ^ 4 / 24 + x ^ 5 / 72.
Proof.
  intros. pose (p t := 1 + t + t ^ 2 / 2 + t ^ 3 / 6 + t ^ 4 / 24 + t ^ 5 / 72).
  enough (p 0 * exp x <= p x) by (unfold p in *; lra).
  apply (against_exp p (fun t => (t ^ 2) ^ 2 * ((2 - t) / 72))); intros t.
  - unfold p. auto_derive; [easy|field].
  - intros Ht. apply Rmult_le_pos; [apply Rmult_le_pos; [apply pow2_ge_0|]|]; revert Ht; by_cases; lra.
Qed.

(** On [0, 2] the Taylor bounds leave a sum of squares; elsewhere there is room to spare. *)
Lemma exp_le_exp_square x : exp x <= x + exp (9 / 16 * x ^ 2).
Proof.
  destruct (Rle_dec x 0); [|destruct (Rle_dec x 2)].
  - generalize (exp_below_quadratic x), (exp_tangent (9 / 16 * x ^ 2)). nra.
  - generalize (exp_below_quintic x), (exp_above_cubic (9 / 16 * x ^ 2)).
    generalize (pow2_ge_0 (x * (1 / 4 - x / 3))), (pow2_ge_0 (x ^ 2 * (x - 1 / 4))).
    generalize (pow2_ge_0 (x ^ 2)), (pow2_ge_0 (x ^ 3)). lra.
  - assert (exp x <= exp (9 / 16 * x ^ 2)) by (apply exp_mono; nra). lra.
Qed.

(** Convexity of [exp], by its tangent at the mixed point. *)
Lemma exp_convex a b t : 0 <= t <= 1 -> exp (t * a + (1 - t) * b) <= t * exp a + (1 - t) * exp b.
Proof.
  intros Ht. set (m := t * a + (1 - t) * b).
  assert (T : forall c, exp m * (1 + (c - m)) <= exp c).
  { intros c. replace (exp c) with (exp m * exp (c - m)) by (rewrite <- exp_plus; f_equal; ring).
    apply Rmult_le_compat_l; [left; apply exp_pos|apply exp_tangent]. }
  apply Rle_trans with (t * (exp m * (1 + (a - m))) + (1 - t) * (exp m * (1 + (b - m)))).
  - right. unfold m. ring.
  - apply Rplus_le_compat; apply Rmult_le_compat_l; auto; lra.
Qed.

Section SubGaussian.
  Variables (p : Sample) (u : nat -> R).
  Hypothesis Hu : E p (fun w => exp (u w)) <= exp 1.

  (** Jensen's inequality for the power [c <= 1]. *)
  Lemma fractional_moment c : 0 <= c <= 1 -> E p (fun w => exp (c * u w)) <= exp c.
  Proof.
    intros Hc. pose proof (exp_pos c). pose proof (exp_pos (-1)).
    assert (Inv : exp (-1) * exp 1 = 1)
      by (rewrite <- exp_plus; replace (-1 + 1) with 0 by ring; apply exp_0).
    eapply Rle_trans;
      [apply (E_le_affine p _ (exp c * (1 - c)) (exp c * c * exp (-1)) 0 (fun w => exp (u w)) u)|].
    - intros w. replace (c * u w) with (c + (c * (u w + -1) + (1 - c) * 0)) by ring.
      generalize (exp_convex (u w + -1) 0 c Hc). rewrite (exp_plus c), (exp_plus (u w)), exp_0. nra.
    - assert (exp (-1) * E p (fun w => exp (u w)) <= 1) by nra. assert (0 <= exp c * c) by nra. nra.
  Qed.

  (** For small [b], the bound above and centring; for large [b], Young's inequality. *)
  Theorem sub_gaussian_moment xi b : E p xi = 0 -> 0 <= b ->
    (forall w, 0 <= u w /\ xi w ^ 2 <= b * u w) -> E p (fun w => exp (xi w)) <= exp (3 / 4 * b).
  Proof.
    intros Hc Hb Hxi. destruct (Rle_dec b (16 / 9)).
    - eapply Rle_trans; [apply (E_le_affine p _ 0 1 1 xi (fun w => exp (9 / 16 * b * u w)))|].
      + intros w. destruct (Hxi w).
        generalize (exp_le_exp_square (xi w)), (exp_mono (9 / 16 * xi w ^ 2) (9 / 16 * b * u w)). lra.
      + generalize (fractional_moment (9 / 16 * b)), (exp_mono (9 / 16 * b) (3 / 4 * b)). lra.
    - apply Rle_trans with (E p (fun w => exp (3 / 8 * b) * exp (2 / 3 * u w))).
      + apply E_le. intros w _. destruct (Hxi w). rewrite <- exp_plus. apply exp_mono, le_of_squares; [lra|].
        pose proof (pow2_ge_0 (3 / 8 * b - 2 / 3 * u w)). lra.
      + rewrite E_scale. apply Rle_trans with (exp (3 / 8 * b) * exp (2 / 3)).
        * apply Rmult_le_compat_l; [left; apply exp_pos|apply fractional_moment; lra].
        * rewrite <- exp_plus. apply exp_mono. lra.
  Qed.
End SubGaussian.
