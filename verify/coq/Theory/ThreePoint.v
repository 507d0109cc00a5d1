(** The divergence, and the three-point inequality of a mirror step. *)

From Mirrorcheck Require Export Theory.Setting.

Section Divergence.
  Context {G : Geometry}.

  Lemma divergence_nonneg x y : feasible x -> point y -> 0 <= D x y.
  Proof. intros Hx Hy. generalize (strong_convexity x y Hx Hy). nra. Qed.

  Lemma divergence_self x : D x x = 0.
  Proof. unfold D, bregman. expand. ring. Qed.

  (** Moving the anchor from [x] to [z] changes the divergence by an affine function. *)
  Theorem three_point_identity y z x :
    D y x = D y z + D z x + <<grad_omega z - grad_omega x, y - z>>.
  Proof. unfold D, bregman. expand. ring. Qed.

  (** The first-order condition is enough for a minimum. The instances prove their steps with this. *)
  Lemma minimises_of_optimality (r : vec -> R) x g eta z y : point z -> feasible y ->
    0 <= <<eta * g + grad_omega z - grad_omega x, y - z>> + eta * (r y - r z) ->
    eta * <<g, z>> + eta * r z + D z x <= eta * <<g, y>> + eta * r y + D y x.
  Proof.
    intros Hz Hy H. pose proof (divergence_nonneg y z Hy Hz).
    rewrite (three_point_identity y z x). expand. lra.
  Qed.
End Divergence.

Section ThreePoint.
  Context {X : Setting}.

  (** It is also necessary: move a little from [z] towards [y], which costs only o(t) in [D]. *)
  Lemma optimality a c z : point z -> 0 < c ->
    (forall u, feasible u -> 0 <= <<a, u - z>> + r u - r z + c * D u z) ->
    forall y, feasible y -> 0 <= <<a, y - z>> + r y - r z.
  Proof.
    intros Hz Hc Hmin y Hy. apply le_epsilon. intros eps He.
    destruct (differentiable z y (eps / c)) as (t & Ht & Hsmall); auto.
    assert (Ht' : 0 <= t <= 1) by lra.
    specialize (Hmin _ (feasible_convex z y t (point_feasible _ Hz) Hy Ht')).
    pose proof (penalty_convex _ regulariser z y t Ht').
    assert (c * D (towards z y t) z <= eps * t).
    { replace (eps * t) with (c * (eps / c * t)) by (field; lra). apply Rmult_le_compat_l; [lra|easy]. }
    apply Rmult_le_reg_l with t; [lra|]. unfold r in *. expand. lra.
  Qed.

  (** The first-order condition at the step, rewritten by the three-point identity. *)
  Theorem three_point x g eta y : point x -> 0 < eta -> feasible y ->
    let next := step x g eta in
    eta * <<g, next - y>> + eta * r next - eta * r y <= D y x - D y next - D next x.
  Proof.
    intros Hx He Hy z.
    assert (Hinv : 0 < / eta) by now apply Rinv_0_lt_compat.
    pose (a := (g + / eta * (grad_omega z - grad_omega x))%V).
    assert (Scaled : forall u, eta * (<<a, u - z>> + r u - r z + / eta * D u z)
                               = eta * <<g, u - z>> + eta * (r u - r z) + D u x - D z x).
    { intros u. rewrite (three_point_identity u z x). unfold a. expand. field. lra. }
    assert (H : 0 <= <<a, y - z>> + r y - r z).
    { apply optimality with (c := / eta); try (unfold z; now auto). intros u Hu.
      apply Rmult_le_reg_l with eta; [easy|]. rewrite Scaled.
      generalize (step_minimises x g eta u Hx He Hu). fold z. unfold r. rewrite dot_sub_r. lra. }
    specialize (Scaled y). apply Rmult_le_compat_l with (r := eta) in H; [|lra].
    assert (eta * (/ eta * D y z) = D y z) by (field; lra).
    rewrite (dot_sub_r _ y z g) in Scaled. rewrite (dot_sub_r _ z y g). lra.
  Qed.

  (** The same, for a step size of [1 / rho]. *)
  Corollary three_point_rho x g rho y : point x -> 0 < rho -> feasible y ->
    let next := step x g (1 / rho) in
    <<g, next - y>> + r next - r y <= rho * (D y x - D y next - D next x).
  Proof.
    intros Hx Hr Hy z. assert (He : 0 < 1 / rho) by auto.
    apply Rmult_le_reg_l with (1 / rho); [easy|].
    replace (1 / rho * (rho * (D y x - D y z - D z x))) with (D y x - D y z - D z x) by (field; lra).
    generalize (three_point x g _ y Hx He Hy). simpl. fold z. lra.
  Qed.
End ThreePoint.
