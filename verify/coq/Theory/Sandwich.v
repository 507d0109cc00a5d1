(** The Moreau envelope: the sandwich between two values of [bfbe], and the computable enclosure. *)

From Mirrorcheck Require Export Theory.Lemma1a Theory.Prox.

Section Sandwich.
  Context {X : Setting} {P : Objective}.
  Variables (x : vec) (rho : R).
  Hypothesis Hx : point x.
  Hypothesis Hrho : ell < rho.
  Let Hell : 0 < ell := ell_pos.

  (** By A.1, the proximal function lies between the models for [rho - ell] and [rho + ell]. *)
  Theorem sandwich :
    bfbe x (rho + ell) / (2 * (rho + ell)) <= Phi x - moreau x rho <= bfbe x (rho - ell) / (2 * (rho - ell)).
  Proof.
    split.
    - assert (Hz : feasible (forward x (rho + ell))) by (apply point_feasible, forward_point; [easy|lra]).
      rewrite bfbe_scaled by lra.
      generalize (prox_minimises x rho Hx Hrho _ Hz), (smooth_upper _ x Hz Hx).
      unfold proximal, model, Phi. lra.
    - assert (Hp : feasible (prox x rho)) by auto. assert (Hk : 0 < rho - ell) by lra.
      generalize (bfbe_lower x (rho - ell) _ Hx Hk Hp), (smooth_lower _ x Hp Hx).
      unfold moreau, proximal, model, Phi. lra.
  Qed.

  Corollary moreau_le_objective : moreau x rho <= Phi x.
  Proof.
    generalize (prox_minimises x rho Hx Hrho x ltac:(auto)). unfold proximal. rewrite divergence_self. lra.
  Qed.

  (** The poster's Claim 1: the right half of the sandwich, and the growth from [prox] to [x]. *)
  Theorem claim_1 : (rho - ell) ^ 2 * norm (prox x rho - x) ^ 2 <= bfbe x (rho - ell).
  Proof.
    assert (Hf : feasible x) by auto.
    generalize (proj2 sandwich), (prox_growth x rho Hx Hrho x Hf),
      (strong_convexity x _ Hf (prox_point x rho Hx Hrho)).
    unfold proximal. rewrite divergence_self, norm_sym. intros.
    replace (bfbe x _) with (2 * (rho - ell) * (bfbe x (rho - ell) / (2 * (rho - ell)))) by (field; lra).
    assert ((rho - ell) * (norm (prox x rho - x) ^ 2 / 2) <= bfbe x (rho - ell) / (2 * (rho - ell))) by nra.
    nra.
  Qed.

  Lemma objective_at_prox : Phi (prox x rho) <= moreau x rho.
  Proof.
    assert (0 <= D (prox x rho) x) by auto using divergence_nonneg. unfold moreau, proximal. nra.
  Qed.

  (** What one more step from [y] would gain: the width of the enclosure. *)
  Definition gap (y : vec) : R :=
    let a := proximal_grad x rho y in
    let z := step y a (1 / (rho - ell)) in
    - (<<a, z - y>> + r z - r y + (rho - ell) * D z y).

  (** Any point [y] encloses both [moreau] and [prox], by strong convexity relative to [omega]. *)
  Theorem moreau_enclosure y : point y ->
    proximal x rho y - gap y <= moreau x rho <= proximal x rho y
    /\ (rho - ell) * D y (prox x rho) <= gap y.
  Proof.
    intros Hy. assert (Hf : feasible y) by auto.
    generalize (proximal_lower_bound x rho Hrho y (prox x rho) Hy ltac:(auto)),
      (prox_minimises x rho Hx Hrho y Hf), (prox_growth x rho Hx Hrho y Hf).
    unfold gap, moreau. simpl. lra.
  Qed.
End Sandwich.
