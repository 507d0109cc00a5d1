(** The hypotheses of Theorems 1 to 3 hold together: [F = x^2], with a fair coin for the noise. *)

From Mirrorcheck Require Import Instances.Lemma1b Theory.Run.

#[local] Instance line : Setting := euclidean (free 1) no_weight no_weight.

Local Lemma curvature : Rabs (entries [2] O) <= 2.
Proof. unfold entries. simpl. by_cases; lra. Qed.

#[local] Instance square : Objective := objective _ 2 (parabola_certified _ _ _ [2] [] curvature).

#[local] Obligation Tactic := intros; unfold centred, E; simpl; intros; (exact I || lra).

Program Definition coin : Sample := {| outcomes := 2; prob _ := 1 / 2 |}.

#[local] Program Instance noisy_run : Run := {|
  start _ := 1;
  rate _ := 1 / 4;
  law _ := coin;
  psi _ w _ := if (w =? 0)%nat then 1 else -1;
|}.

(** The variance is 1, and A.3 holds with [alpha = mu = 2] and [rho = 3 ell]. *)
Theorem hypotheses_are_consistent :
  lower_bound 0 /\ short_steps /\ bounded_variance 1
  /\ (forall h, E (law h) (fun w => exp (dual_norm (psi h w) ^ 2 / 1)) <= exp 1)
  /\ (forall x, 2 * 2 * rpow (Phi x - 0) (2 / 2) <= bfbe x (3 * ell)).
Proof.
  assert (Value : forall x, Phi x = x O ^ 2).
  { intros. unfold Phi. simpl. unfold family_value, form. on_the_line. lra. }
  assert (Size : forall h w, dual_norm (psi h w) ^ 2 = 1).
  { intros. etransitivity; [apply (norm2_sq 1)|]. unfold dot. simpl. destruct (w =? 0)%nat; lra. }
  repeat split.
  - intros x _. rewrite Value. nra.
  - intros [|t]; simpl; lra.
  - intros h. rewrite (E_ext _ _ _ (Size h)), E_const. lra.
  - intros h. rewrite <- (E_const (law h) (exp 1)). apply E_le. intros. rewrite Size. apply exp_mono. lra.
  - intros x. replace (2 / 2) with 1 by lra. rewrite Value, rpow_1_r by nra.
    assert (Agree : bfbe x (3 * ell) = bgm x (3 * ell) /\ bgm x (3 * ell) = norm (grad x) ^ 2)
      by (apply remark; simpl; lra).
    destruct Agree as [-> ->]. change (norm (grad x)) with (norm2 1 (grad x)). rewrite norm2_sq.
    on_the_line. lra.
Qed.
