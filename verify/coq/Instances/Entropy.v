(** Negative entropy on a product of simplices, with Pinsker's inequality. One row is the simplex. *)

From Mirrorcheck Require Export Instances.ElasticNet Instances.Simplices.

#[local] Obligation Tactic := cbv beta zeta.

(** One term of the Kullback-Leibler divergence. At [x = 0] it is [y], whatever [ln 0] is. *)
Definition kl (x y : R) : R := x * (ln x - ln y) - x + y.

Lemma kl_lower x y : 0 <= x -> 0 < y -> (x - y) ^ 2 / (2 * ((x + 2 * y) / 3)) <= kl x y.
Proof.
  intros [Hx|<-] Hy; unfold kl; [|apply div_le; nra].
  pose proof (ln_rational_bound (x / y) ltac:(auto)) as H. rewrite ln_quotient in H by easy.
  apply (Rmult_le_compat_l x) in H; [|lra].
  eapply Rle_trans; [|apply Rplus_le_compat_r, Rplus_le_compat_r, H]. right. field. lra.
Qed.

Lemma kl_nonneg x y : 0 <= x -> 0 < y -> 0 <= kl x y.
Proof. intros. eapply Rle_trans; [|now apply kl_lower]. apply div_nonneg; [apply pow2_ge_0|lra]. Qed.

Lemma kl_upper x y : 0 < x -> 0 < y -> kl x y <= (x - y) ^ 2 / y.
Proof.
  intros Hx Hy. pose proof (ln_tangent (x / y) ltac:(auto)) as H. rewrite ln_quotient in H by easy.
  replace ((x - y) ^ 2 / y) with (x * (x / y - 1) - x + y) by (field; lra). unfold kl. nra.
Qed.

(** Pinsker's inequality: Young's inequality on each term, with weights that sum to one. *)
Theorem pinsker k x y : (forall i, (i < k)%nat -> 0 <= x i /\ 0 < y i) -> sum k x = 1 -> sum k y = 1 ->
  norm1 k (x - y) ^ 2 / 2 <= sum k (fun i => kl (x i) (y i)).
Proof.
  intros H Sx Sy. set (n := norm1 k (x - y)).
  enough (n * norm1 k (x - y) <= sum k (fun i => kl (x i) (y i)) + n ^ 2 / 6 * (sum k x + 2 * sum k y)) as K.
  { rewrite Sx, Sy in K. fold n in K. lra. }
  clearbody n. unfold norm1. gather. apply sum_le. intros i [Hx Hy]%H. entrywise.
  generalize (young (Rabs (x i - y i)) n ((x i + 2 * y i) / 3) ltac:(lra)), (kl_lower _ _ Hx Hy).
  rewrite pow2_abs. lra.
Qed.

(** Entropy on the positive vectors that meet a constraint. *)
Definition entropy_potential (d : nat) (constraint : vec -> Prop) : Potential := {|
  dim := d;
  point x := constraint x /\ forall i, (i < d)%nat -> 0 < x i;
  omega x := sum d (fun i => x i * ln (x i));
  grad_omega x i := ln (x i) + 1;
|}.

(** On the orthant it is not strongly convex, so it is no [Geometry]. *)
Definition orthant_entropy (d : nat) : Potential := entropy_potential d (fun _ => True).

Lemma divergence_as_sum d constraint x y :
  @D (entropy_potential d constraint) x y = sum d (fun i => kl (x i) (y i)).
Proof. unfold D, bregman, dot, kl. simpl. gather. apply sum_ext. intros. entrywise. ring. Qed.

(** The poster's formula, with the two terms that it drops. *)
Theorem entropy_divergence d constraint (W := entropy_potential d constraint) x y : point x -> point y ->
  omega x - omega y - <<grad_omega y, x - y>> = D x y
  /\ D x y = sum dim (fun i => x i * ln (x i / y i) - x i + y i).
Proof.
  intros [_ Px] [_ Py]. split; [easy|]. unfold W. rewrite divergence_as_sum.
  apply sum_ext. intros. now rewrite ln_quotient by auto.
Qed.

Section Entropy.
  Variables m k : nat.
  Let gradient (x : vec) : vec := fun i => ln (x i) + 1.

  Program Definition entropy_geometry : Geometry := {|
    potential := entropy_potential (m * k) (on_simplices m k);
    feasible := on_simplices m k;
    norm := norm21 m k;
    dual_norm := norm2inf m k;
    feasible_convex := simplices_convex m k;
    point_convex := inside_simplices_convex m k;
    norm_laws := rows_seminorm m k _ (norm1_seminorm k);
    dual_norm_laws := rows_seminorm m k _ (max_abs_seminorm k);
    entry_le_norm := entry_le_norm21 m k;
    holder := holder21 m k;
  |}.
  Next Obligation. now intros x []. Qed.
  (* A bounded term of the divergence bounds the logarithm of its entry from below. *)
  Next Obligation.
    intros u l c Hu C Hc. split; [apply (simplices_closed m k u); [apply Hu|easy]|]. intros i Hi.
    assert (Pos : forall n j, (j < m * k)%nat -> 0 < u n j) by apply Hu.
    apply (cv_positive _ _ ((u O i * ln (u O i) - u O i - c) / u O i) (C i Hi)). intros n. split; [auto|].
    specialize (Hc n). rewrite divergence_as_sum in Hc.
    assert (Term : kl (u O i) (u n i) <= c).
    { eapply Rle_trans; [|apply Hc]. apply (term_le_sum _ (fun i => kl (u O i) (u n i))); [|easy].
      auto using kl_nonneg, Rlt_le. }
    apply div_le; [auto|]. generalize (Pos n i Hi). unfold kl in Term. lra.
  Qed.
  Next Obligation.
    intros x y [Px Sx] [[_ Sy] Py]. unfold norm21. rewrite divergence_as_sum, sum_rows, norm2_sq.
    unfold dot, Rdiv. rewrite <- sum_scale_r. apply sum_le. intros s Hs.
    eapply Rle_trans; [|apply (pinsker k (row k s x) (row k s y)); auto].
    - change (row k s (x - y)) with (row k s x - row k s y)%V. lra.
    - intros. split; [apply Px|apply Py]; now apply row_index.
  Qed.
  Next Obligation.
    intros x y eps [_ Px] [Py _].
    apply small_of_quadratic with (c := sum (m * k) (fun i => (y i - x i) ^ 2 / x i)). intros t Ht.
    rewrite divergence_as_sum, <- sum_scale_r. apply sum_le. intros i Hi.
    specialize (Px i Hi). specialize (Py i Hi). entrywise.
    eapply Rle_trans; [apply kl_upper; nra|]. right. field. lra.
  Qed.

  Hypothesis nonempty : (0 < k)%nat.

  (** The multiplicative-weights update, normalised row by row. *)
  Let weights (x g : vec) (eta : R) : vec := fun i => x i * exp (- eta * g i).
  Definition entropy_step (x g : vec) (eta : R) : vec :=
    fun i => weights x g eta i / sum k (row k (i / k) (weights x g eta)).

  Section Step.
    Variables (x g : vec) (eta : R).
    Hypothesis Hx : inside_simplices m k x.

    Local Lemma weights_pos i : (i < m * k)%nat -> 0 < weights x g eta i.
    Proof. intros. apply Rmult_lt_0_compat; [now apply Hx|apply exp_pos]. Qed.

    Local Lemma total_pos s : (s < m)%nat -> 0 < sum k (row k s (weights x g eta)).
    Proof. intros. apply sum_pos; [easy|]. intros. now apply weights_pos, row_index. Qed.

    Local Lemma own_total_pos i : (i < m * k)%nat -> 0 < sum k (row k (i / k) (weights x g eta)).
    Proof. intros (s & a & Hs & Ha & ->)%index_row. rewrite row_of by easy. now apply total_pos. Qed.

    Lemma entropy_step_inside : inside_simplices m k (entropy_step x g eta).
    Proof.
      assert (Pos : forall i, (i < m * k)%nat -> 0 < entropy_step x g eta i)
        by (unfold entropy_step; auto using weights_pos, own_total_pos).
      repeat split; auto using Rlt_le. intros s Hs%total_pos.
      rewrite (sum_ext _ _ (fun a => row k s (weights x g eta) a * / sum k (row k s (weights x g eta)))).
      - rewrite sum_scale_r. apply Rinv_r. lra.
      - intros. unfold row at 1, entropy_step. now rewrite row_of.
    Qed.

    (** The logarithm of the step is [ln x - eta g] plus a constant on each row. *)
    Lemma entropy_step_stationary y : on_simplices m k y ->
      dot (m * k) (eta * g + gradient (entropy_step x g eta) - gradient x) (y - entropy_step x g eta) = 0.
    Proof.
      intros Hy. rewrite <- (simplices_normal m k (fun s => - ln (sum k (row k s (weights x g eta)))) y _ Hy
                               (proj1 entropy_step_inside)).
      apply sum_ext. intros i Hi. f_equal. entrywise. unfold gradient, entropy_step.
      rewrite ln_quotient by auto using weights_pos, own_total_pos. unfold weights at 1.
      rewrite ln_mult, ln_exp; [ring|now apply Hx|apply exp_pos].
    Qed.
  End Step.

  (** The l1 penalty is constant on the domain, so it does not enter the step. *)
  Program Definition entropy (l1 : nonnegreal) : Setting :=
    {| geometry := entropy_geometry; regulariser := elastic_net (m * k) l1 no_weight; step := entropy_step |}.
  Next Obligation. intros. now apply entropy_step_inside. Qed.
  Next Obligation.
    intros l1 x g eta y Hx _ Hy. pose proof (entropy_step_inside x g eta Hx) as Hz.
    apply (@minimises_of_optimality entropy_geometry); try easy. simpl.
    fold (gradient x) (gradient (entropy_step x g eta)).
    rewrite entropy_step_stationary, !simplices_norm1 by (easy || apply Hz). lra.
  Qed.

  (** With no inequality constraint active, the three-point inequality is an identity. *)
  Theorem entropy_three_point l1 (X := entropy l1) x g eta y : point x -> feasible y ->
    let next := step x g eta in
    eta * <<g, next - y>> + eta * r next - eta * r y = D y x - D y next - D next x.
  Proof.
    intros Hx Hy z. rewrite (three_point_identity y z x).
    generalize (entropy_step_stationary x g eta Hx y Hy). change (entropy_step x g eta) with z.
    unfold r, gradient. simpl. rewrite !simplices_norm1 by (easy || now apply entropy_step_inside). expand.
    lra.
  Qed.
End Entropy.

(** On one simplex the step is the poster's update, with the policy restored to its denominator. *)
Theorem smpg_update k nonempty l1 (X := entropy 1 k nonempty l1) x g eta i : (i < dim)%nat ->
  step x g eta i = x i * exp (- eta * g i) / sum dim (fun j => x j * exp (- eta * g j)).
Proof. simpl. rewrite Nat.add_0_r. intros. unfold entropy_step. now rewrite Nat.div_small. Qed.
