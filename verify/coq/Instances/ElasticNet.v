(** The regulariser [l1 |x|_1 + l2 |x|^2 / 2], which includes [r = 0], and soft thresholding. *)

From Mirrorcheck Require Export Theory.ThreePoint.

Program Definition elastic_net (d : nat) (l1 l2 : nonnegreal) : Regulariser d :=
  {| penalty x := l1 * norm1 d x + l2 / 2 * dot d x x |}.
Next Obligation.
  pose proof (cond_nonneg l1). pose proof (cond_nonneg l2). pose proof (norm1_convex d x y t ltac:(easy)).
  assert (dot d (towards x y t) (towards x y t) <= (1 - t) * dot d x x + t * dot d y y); [|nra].
  assert (Q : 0 <= t * (1 - t) * dot d (y - x) (y - x)) by (apply Rmult_le_pos; [nra|apply dot_self_nonneg]).
  expand. lra.
Qed.
Next Obligation. apply CV_plus; apply CV_mult; auto using cv_const, cv_norm1, cv_dot. Qed.

Definition no_weight : nonnegreal := mknonnegreal 0 (Rle_refl 0).

Definition soft (a v : R) : R := Rmax (v - a) 0 + Rmin (v + a) 0.
Definition soft_threshold (a : R) (v : vec) : vec := fun i => soft a (v i).

(** [v - soft a v] acts as a subgradient of [a |.|] at any [z] on the side of [soft a v], and also
    where [y] cannot come nearer to zero than [z]. *)
Lemma soft_subgradient d a v z y : 0 <= a ->
  (forall i, (i < d)%nat -> (0 < z i -> 0 < soft a (v i) \/ z i <= y i)
                         /\ (z i < 0 -> soft a (v i) < 0 \/ y i <= z i)) ->
  0 <= dot d (soft_threshold a v - v) (y - z) + a * (norm1 d y - norm1 d z).
Proof.
  intros Ha H. unfold dot, norm1. gather. apply sum_nonneg. intros i Hi. destruct (H i Hi) as [Hp Hn].
  unfold soft_threshold. entrywise. set (s := soft a (v i)) in *.
  assert (S : - a <= v i - s <= a /\ (0 < s -> v i - s = a) /\ (s < 0 -> v i - s = - a))
    by (unfold s, soft; by_cases; lra).
  destruct S as (Sb & Sp & Sn). destruct (Rtotal_order (z i) 0) as [Z|[Z|Z]].
  - destruct (Hn Z) as [K|K]; [apply Sn in K|]; by_cases; nra.
  - rewrite Z. by_cases; nra.
  - destruct (Hp Z) as [K|K]; [apply Sp in K|]; by_cases; nra.
Qed.

(** If the gradient at [z] is the thresholded [grad_omega x - eta g], with the signs of [z], then [z] is
    the step for an l1 penalty. *)
Lemma thresholded_step_minimises {G : Geometry} (l1 : nonnegreal) x g eta z y : point z -> feasible y ->
  0 < eta ->
  (forall i, (i < dim)%nat -> grad_omega z i = soft_threshold (eta * l1) (grad_omega x - eta * g) i
                              /\ (z i <> 0 -> 0 < grad_omega z i * z i)) ->
  let r := elastic_net dim l1 no_weight in
  eta * <<g, z>> + eta * r z + D z x <= eta * <<g, y>> + eta * r y + D y x.
Proof.
  intros Hz Hy He H r. apply minimises_of_optimality; try easy. set (v := (grad_omega x - eta * g)%V) in *.
  replace <<_, y - z>> with <<soft_threshold (eta * l1) v - v, y - z>>
    by (apply sum_ext; intros i [Inverse _]%H; unfold v in *; entrywise; rewrite Inverse; ring).
  enough (0 <= <<soft_threshold (eta * l1) v - v, y - z>> + eta * l1 * (norm1 dim y - norm1 dim z))
    by (simpl; lra).
  apply soft_subgradient; [generalize (cond_nonneg l1); nra|]. intros i [Inverse Sign]%H.
  rewrite Inverse in Sign. unfold soft_threshold in Sign. split; left; nra.
Qed.
