(** The envelope [bfbe]: Lemma 1a and the descent inequality. *)

From Mirrorcheck Require Export Theory.ThreePoint.

Section Envelope.
  Context {X : Setting} {P : Objective}.

  (** The three-point inequality, read as the growth of the model away from its minimiser. *)
  Lemma model_growth x rho y : point x -> 0 < rho -> feasible y ->
    model x rho (forward x rho) + rho * D y (forward x rho) <= model x rho y.
  Proof.
    intros Hx Hr Hy. generalize (three_point_rho x (grad x) rho y Hx Hr Hy).
    unfold model, forward. simpl. expand. lra.
  Qed.

  Lemma model_at_anchor x rho : model x rho x = 0.
  Proof. unfold model. rewrite divergence_self. expand. ring. Qed.

  Lemma bfbe_scaled x rho : 0 < rho -> bfbe x rho / (2 * rho) = - model x rho (forward x rho).
  Proof. intros. unfold bfbe. field. lra. Qed.

  (** [bfbe] is a maximum, so every feasible [y] bounds it from below. *)
  Lemma bfbe_lower x rho y : point x -> 0 < rho -> feasible y ->
    - model x rho y <= bfbe x rho / (2 * rho).
  Proof.
    intros Hx Hr Hy. rewrite bfbe_scaled by easy. pose proof (model_growth x rho y Hx Hr Hy).
    assert (0 <= D y (forward x rho)) by auto using divergence_nonneg. nra.
  Qed.

  Theorem bfbe_nonneg x rho : point x -> 0 < rho -> 0 <= bfbe x rho.
  Proof.
    intros Hx Hr. generalize (bfbe_lower x rho x Hx Hr (point_feasible _ Hx)).
    rewrite model_at_anchor, bfbe_scaled by easy. unfold bfbe. nra.
  Qed.

  (** Try the step for [rho] in the model for [rho / 2]; three-point at [y = x] bounds its value. *)
  Theorem lemma_1a_strong x rho : point x -> 0 < rho ->
    rho ^ 2 * (D (forward x rho) x + 2 * D x (forward x rho)) <= 2 * bfbe x (rho / 2).
  Proof.
    intros Hx Hr.
    assert (Try : - model x (rho / 2) (forward x rho) <= bfbe x (rho / 2) / (2 * (rho / 2)))
      by (apply bfbe_lower; auto; lra).
    pose proof (model_growth x rho x Hx Hr (point_feasible _ Hx)) as Grow.
    rewrite model_at_anchor in Grow. unfold model in Try, Grow.
    replace (2 * bfbe x (rho / 2)) with (2 * rho * (bfbe x (rho / 2) / (2 * (rho / 2)))) by (field; lra).
    nra.
  Qed.

  (** Drop one divergence on the left; use strong convexity twice on the right. *)
  Theorem lemma_1a x rho : point x -> 0 < rho ->
    rho ^ 2 * norm (forward x rho - x) ^ 2 <= bgm x rho <= 2 * bfbe x (rho / 2).
  Proof.
    intros Hx Hr. pose proof (lemma_1a_strong x rho Hx Hr). unfold bgm.
    assert (Hz : point (forward x rho)) by auto. set (z := forward x rho) in *.
    assert (A : norm (z - x) ^ 2 / 2 <= D z x) by auto using strong_convexity.
    assert (B : norm (x - z) ^ 2 / 2 <= D x z) by auto using strong_convexity.
    assert (0 <= D x z) by auto using divergence_nonneg.
    rewrite norm_sym in B. pose proof (pow2_ge_0 rho). split; nra.
  Qed.

  (** Descent needs only the upper half of A.1 at one pair, which is what backtracking tests. *)
  Theorem descent_of_test x rho : 0 < rho ->
    F (forward x rho) <= F x + <<grad x, forward x rho - x>> + rho * D (forward x rho) x ->
    Phi (forward x rho) <= Phi x - bfbe x rho / (2 * rho).
  Proof. intros. rewrite bfbe_scaled by easy. unfold Phi, model. lra. Qed.

  Theorem descent x rho : point x -> ell <= rho ->
    Phi (forward x rho) <= Phi x - bfbe x rho / (2 * rho).
  Proof.
    intros Hx Hl. assert (Hr : 0 < rho) by (pose proof ell_pos; lra).
    apply descent_of_test; [easy|].
    assert (0 <= D (forward x rho) x) by auto using divergence_nonneg.
    eapply Rle_trans; [apply (smooth_upper _ x); auto|nra].
  Qed.
End Envelope.
