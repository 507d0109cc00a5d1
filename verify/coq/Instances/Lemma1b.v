(** The two measures in the Euclidean geometry: the remark that they agree, and Lemma 1b. *)

From Mirrorcheck Require Export Instances.Euclidean Instances.Quadratic.

(** With no constraint and no penalty, the step is [x - grad x / rho]. *)
Theorem remark d (l1 l2 : nonnegreal) (X := euclidean (free d) l1 l2) (P : Objective) x rho :
  l1 = 0 :> R -> l2 = 0 :> R -> 0 < rho -> bfbe x rho = bgm x rho /\ bgm x rho = norm (grad x) ^ 2.
Proof.
  intros H1 H2 Hr. assert (Step : forward x rho = (x - (1 / rho)%R * grad x)%V).
  { extensionality i. unfold forward. simpl. unfold euclidean_step. simpl. unfold soft_threshold, soft.
    rewrite H1, H2, !Rmult_0_r, Rplus_0_r, Rinv_1. entrywise. by_cases; lra. }
  unfold bfbe, bgm, model, r. rewrite Step, !(euclidean_distance (free d)).
  change (norm (grad x)) with (norm2 d (grad x)). rewrite norm2_sq. simpl. rewrite H1, H2. expand.
  rewrite (dot_comm d x (grad x)). split; field; lra.
Qed.

(** [F(x) = a x^2 / 2 + b x] on the line. *)
Definition parabola (a b : list R) : Quadratic :=
  {| matrix := entries a; linear := entries b; omega_weight := 0;
     hinge_weight := 0; hinge_normal := entries []; hinge_offset := 0 |}.

(** 2 is an [ell] for a parabola with [|a| <= 2]. *)
Lemma parabola_certified domain l1 l2 (X := @euclidean 1 domain l1 l2) a b :
  Rabs (entries a O) <= 2 -> certified (parabola a b) 2.
Proof.
  intros Ha%abs_le. split; [lra|]. split; [intros [|i] [|j]; simpl; (easy || lia)|].
  intros M HM. split; apply by_semidefinite_euclidean; try apply euclidean_distance; intros v;
    destruct HM as [->| ->]; unfold form, times, dot, row; entrywise; simpl; nra.
Qed.

(** Unfolds the Euclidean definitions on the line to arithmetic on the one entry. *)
Ltac on_the_line :=
  unfold D, bregman, r; simpl;
  unfold euclidean_step, family_gradient, times, norm1, norm2, dot, row; simpl;
  unfold soft_threshold, soft, entries; entrywise; simpl.

(** While [x |rho - 2| <= 1] the step is thresholded to 0, and both measures are explicit. *)
Theorem lemma_1b (l1 l2 : nonnegreal) (X := euclidean (free 1) l1 l2)
    bound H (P := objective (parabola [2] []) bound H) (x : vec) rho :
  l1 = 1 :> R -> l2 = 0 :> R -> 0 < rho -> 0 < x O -> x O * Rabs (rho - 2) <= 1 ->
  bfbe x rho = (2 / (rho * x O) + 4 / rho - 1) * bgm x rho.
Proof.
  intros H1 H2 Hr Hx Small. assert (Step : forward x rho O = 0).
  { unfold forward. on_the_line. rewrite H1, H2.
    assert (- (1 / rho) <= x O - 1 / rho * (2 * x O) <= 1 / rho).
    { replace (x O - _) with (1 / rho * (x O * (rho - 2))) by (field; lra).
      assert (0 < 1 / rho) by auto. assert (-1 <= x O * (rho - 2) <= 1) by (revert Small; by_cases; nra).
      nra. }
    rewrite Rmax_right, Rmin_right; lra. }
  unfold bfbe, bgm, model. generalize dependent (forward x rho). intros z Step. on_the_line.
  rewrite Step, H1, H2, Rabs_R0, Rabs_pos_eq by lra. field. lra.
Qed.

(** So the ratio is unbounded as [x] tends to 0, for any [rho]. *)
Corollary lemma_1b_unbounded rho c : 0 < rho ->
  exists x, 0 < x /\ x * Rabs (rho - 2) <= 1 /\ c <= 2 / (rho * x) + 4 / rho - 1.
Proof.
  intros Hr. pose (big := Rabs (rho - 2) + rho * (Rabs c + 1)).
  assert (0 < big /\ Rabs (rho - 2) <= big /\ (c + 1) * rho <= 2 * big + 4) by (unfold big; by_cases; nra).
  exists (1 / big). repeat split; [apply Rdiv_lt_0_compat; lra| |].
  - replace (1 / big * _) with (Rabs (rho - 2) / big) by lra. apply div_le; lra.
  - replace (2 / _ + _) with ((2 * big + 4) / rho) by (field; lra).
    generalize (le_div (c + 1) (2 * big + 4) rho). lra.
Qed.
