(** The kinds of setting that a generated statement may assume are those of the Euclidean instances, and its
    function classes have members. *)

From Mirrorcheck Require Import Claims.Language Instances.Euclidean.

Theorem euclidean_is_euclidean d domain l1 l2 : is_euclidean (@euclidean d domain l1 l2).
Proof. split; try easy. split; [apply project_inside|]. intros. now apply euclidean_optimality. Qed.

Theorem free_is_unconstrained d (X := euclidean (free d) no_weight no_weight) :
  is_unconstrained X /\ is_unregularised X /\ pads_steps X.
Proof.
  repeat split; intros; [intros x; unfold r; simpl; lra|].
  simpl. unfold euclidean_step. simpl. unfold soft_threshold, soft.
  rewrite !Rmult_0_r, Rplus_0_r, Rinv_1. entrywise. by_cases; lra.
Qed.

(** Half the squared norm, whose gradient is the identity. *)
Definition half_square (W : Potential) : Function :=
  {| value u := <<u, u>> / 2; slopes u g := u = g; slope u := u; slope_chosen u := eq_refl;
     yosida u eta i := u i / (1 + eta); minimiser _ := 0 |}.

Theorem half_square_in_classes W (f := half_square W) :
  is_convex f 1 /\ is_smooth f 1 /\ is_monotone f 1 /\ is_lipschitz f 1 /\ is_cocoercive f 1
  /\ is_single_valued f /\ has_minimiser f /\ forall u eta, 0 <= eta -> has_resolvent f 1 u eta.
Proof.
  assert (Remainder : forall u v, value f u - value f v - <<v, u - v>> = <<u - v, u - v>> / 2)
    by apply half_square_divergence.
  repeat split; try lra.
  - intros u v g <-. rewrite Remainder. lra.
  - intros u v g <-. rewrite Remainder. generalize (dot_self_nonneg dim (u - v)). by_cases; lra.
  - intros u g v h <- <-. lra.
  - intros u g v h <- <-. lra.
  - intros u g v h <- <-. lra.
  - now intros u g.
  - intros u. generalize (dot_self_nonneg dim u). simpl. unfold dot. rewrite (sum_zero _ (fun _ => 0 * 0)); intros; lra.
  - simpl. extensionality i. unfold resolvent. simpl. field. lra.
Qed.
