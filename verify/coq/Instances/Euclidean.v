(** The Euclidean geometry, on any of the domains, with the elastic net. *)

From Mirrorcheck Require Export Instances.Domains.

#[local] Obligation Tactic := unfold D; cbn [dim point omega grad_omega].

Section Euclidean.
  Context {d : nat} (domain : Domain d).

  Lemma half_square_divergence x y :
    bregman d (fun x => dot d x x / 2) (fun x => x) x y = dot d (x - y) (x - y) / 2.
  Proof. unfold bregman. expand. rewrite (dot_comm d x y). lra. Qed.

  Program Definition euclidean_geometry : Geometry := {|
    potential := {| dim := d; point := inside domain; omega x := dot d x x / 2; grad_omega x := x |};
    feasible := inside domain;
    norm := norm2 d;
    dual_norm := norm2 d;
    feasible_convex := inside_convex d domain;
    point_convex := inside_convex d domain;
    norm_laws := norm2_seminorm d;
    dual_norm_laws := norm2_seminorm d;
    entry_le_norm := entry_le_norm2 d;
    holder := cauchy_schwarz d;
  |}.
  Next Obligation. easy. Qed.
  Next Obligation. eauto using inside_closed. Qed.
  Next Obligation. intros. rewrite half_square_divergence, norm2_sq. lra. Qed.
  Next Obligation.
    intros x y eps _ _. apply small_of_quadratic with (c := dot d (y - x) (y - x) / 2). intros t _.
    rewrite half_square_divergence. expand. lra.
  Qed.

  Variables l1 l2 : nonnegreal.

  (** Shrink, damp, project. *)
  Definition euclidean_step (x g : vec) (eta : R) : vec :=
    project domain (/ (1 + eta * l2) * shrink domain (eta * l1) (x - eta * g)).

  (** The first-order condition is the sum of those of the three operations. *)
  Lemma euclidean_optimality x g eta y : 0 <= eta -> inside domain y ->
    let z := euclidean_step x g eta in
    0 <= dot d (eta * g + z - x) (y - z) + eta * (elastic_net d l1 l2 y - elastic_net d l1 l2 z).
  Proof.
    intros He Hy.
    pose proof (cond_nonneg l1). pose proof (cond_nonneg l2). simpl.
    assert (Hb : 0 < 1 + eta * l2) by nra.
    pose proof (shrink_subgradient d domain (eta * l1) _ (x - eta * g) y ltac:(nra)
      (Rinv_0_lt_compat _ Hb) Hy)
      as Shrink.
    pose proof (project_obtuse d domain (/ (1 + eta * l2) * shrink domain (eta * l1) (x - eta * g)) y Hy)
      as Project.
    cbv zeta in Shrink. fold (euclidean_step x g eta) in Shrink, Project.
    set (z := euclidean_step x g eta) in *. set (s := shrink _ _ _) in *.
    assert (Damp : 0 <= eta * l2 * dot d (y - z) (y - z))
      by (apply Rmult_le_pos; [nra|apply dot_self_nonneg]).
    apply (Rmult_le_compat_l (1 + eta * l2)) in Project; [|lra].
    rewrite dot_sub_l, dot_scale_l, Rmult_minus_distr_l, <- Rmult_assoc, Rinv_r in Project by lra.
    expand. rewrite (dot_comm d y z) in Damp. lra.
  Qed.

  Program Definition euclidean : Setting :=
    {| geometry := euclidean_geometry; regulariser := elastic_net d l1 l2; step := euclidean_step |}.
  Next Obligation. intros. apply project_inside. Qed.
  Next Obligation.
    intros x g eta y _ He Hy. apply (@minimises_of_optimality euclidean_geometry); [apply project_inside|easy|].
    apply euclidean_optimality; [lra|easy].
  Qed.

  Lemma euclidean_distance x y : @D (@potential euclidean_geometry) x y = dot d (x - y) (x - y) / 2.
  Proof. apply half_square_divergence. Qed.
End Euclidean.

Theorem euclidean_divergence d domain l1 l2 (X := @euclidean d domain l1 l2) x y :
  omega x - omega y - <<grad_omega y, x - y>> = D x y /\ D x y = <<x - y, x - y>> / 2.
Proof. split; [easy|apply half_square_divergence]. Qed.
