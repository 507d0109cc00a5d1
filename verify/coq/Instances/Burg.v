(** Burg entropy [- sum ln x_i] on the simplex. It is finite only where no entry is zero. *)

From Mirrorcheck Require Export Instances.ElasticNet Instances.Simplices.

#[local] Obligation Tactic := unfold D; cbn [dim point omega grad_omega].

(** The least of the entries 0 to [n], with its index. *)
Local Lemma least n (a : vec) : {j | (j <= n)%nat /\ forall i, (i <= n)%nat -> a j <= a i}.
Proof.
  induction n as [|n (j & Hj & H)]; [exists O; split; [easy|]; intros i ->%Nat.le_0_r; lra|].
  destruct (Rle_dec (a j) (a (S n))); [exists j|exists (S n)]; (split; [lia|]);
    intros i [Hi%H| ->]%Nat.le_succ_r; lra.
Qed.

Section Burg.
  Variable k : nat.
  Local Notation d := (1 * k)%nat.
  Let barrier (x : vec) := sum d (fun i => - ln (x i)).
  Let gradient (x : vec) : vec := fun i => - / x i.
  Let term (x y : R) := ln y - ln x + (x - y) / y.

  Lemma burg_divergence x y : bregman d barrier gradient x y = sum d (fun i => term (x i) (y i)).
  Proof. unfold bregman, barrier, gradient, dot, term. gather. apply sum_ext. intros. entrywise. lra. Qed.

  Local Lemma term_lower x y i : inside_simplices 1 k x -> inside_simplices 1 k y -> (i < d)%nat ->
    (x i - y i) ^ 2 / 2 <= term (x i) (y i).
  Proof. intros [] [] Hi. apply ln_quadratic_bound; eauto using simplices_entry_le. Qed.

  Program Definition burg_geometry : Geometry := {|
    potential := {| dim := d; point := inside_simplices 1 k; omega := barrier; grad_omega := gradient |};
    feasible := inside_simplices 1 k;
    feasible_convex := inside_simplices_convex 1 k;
    point_convex := inside_simplices_convex 1 k;
    norm := norm2 d;
    dual_norm := norm2 d;
    norm_laws := norm2_seminorm d;
    dual_norm_laws := norm2_seminorm d;
    entry_le_norm := entry_le_norm2 d;
    holder := cauchy_schwarz d;
  |}.
  Next Obligation. easy. Qed.
  (* A term of the divergence is at least half the ratio of its entries, less one. *)
  Next Obligation.
    intros u l c Hu C Hc. split; [apply (simplices_closed 1 k u); [apply Hu|easy]|]. intros i Hi.
    assert (Pos : forall n, 0 < u n i) by (intros; now apply Hu).
    apply (cv_positive _ _ (ln (u O i) - 2 * c - 2) (C i Hi)). intros n. split; [easy|].
    specialize (Hc n). rewrite burg_divergence in Hc.
    assert (Term : term (u O i) (u n i) <= c).
    { eapply Rle_trans; [|apply Hc]. apply (term_le_sum _ (fun i => term (u O i) (u n i))); [|easy].
      intros j Hj. generalize (term_lower _ _ j (Hu O) (Hu n) Hj), (pow2_ge_0 (u O j - u n j)). lra. }
    pose proof (Pos O). pose proof (Pos n). assert (0 < u O i / u n i) by auto.
    pose proof (ln_tangent (u O i / u n i / 2) ltac:(lra)) as Half. rewrite !ln_quotient in Half by lra.
    pose proof (ln_tangent 2 ltac:(lra)). assert (u n i / u n i = 1) by (field; lra). unfold term in Term.
    lra.
  Qed.
  Next Obligation.
    intros x y Hx Hy. rewrite burg_divergence, norm2_sq. unfold dot, Rdiv. rewrite <- sum_scale_r.
    apply sum_le. intros i Hi. generalize (term_lower x y i Hx Hy Hi). entrywise. lra.
  Qed.
  Next Obligation.
    intros x y eps [_ Px] [_ Py].
    apply small_of_quadratic with (c := sum d (fun i => 2 * ((y i - x i) / x i) ^ 2)). intros t Ht.
    rewrite burg_divergence, <- sum_scale_r. apply sum_le. intros i Hi.
    specialize (Px i Hi). specialize (Py i Hi). entrywise. set (z := x i + _).
    assert (Hz : x i / 2 <= z) by (unfold z; nra).
    pose proof (ln_tangent (x i / z) ltac:(apply Rdiv_lt_0_compat; lra)) as L.
    rewrite ln_quotient in L by lra.
    apply Rle_trans with (x i / z - 1 + (z - x i) / x i); [unfold term; lra|].
    replace (_ + _) with (((y i - x i) / x i * t) ^ 2 * (x i / z)) by (unfold z in *; field; lra).
    assert (x i / z <= 2) by (apply div_le; lra). generalize (pow2_ge_0 ((y i - x i) / x i * t)). nra.
  Qed.

  Hypothesis nonempty : (0 < k)%nat.

  (** The multiplier that makes [1 / (a_i + lambda)] sum to one lies between 1 and [k] above [- min a]. *)
  Lemma multiplier (a : vec) :
    {lambda | (forall i, (i < k)%nat -> 0 < a i + lambda) /\ sum k (fun i => / (a i + lambda)) = 1}.
  Proof.
    destruct (least (k - 1) a) as (j & Hj & Least). assert (Hk : 1 <= INR k) by now apply (le_INR 1).
    assert (Low : forall i, (i < k)%nat -> a j <= a i) by (intros; apply Least; lia).
    destruct (root_between (fun t => 1 - sum k (fun i => / (a i + t))) (1 - a j) (INR k - a j))
      as (t & Ht & H).
    - lra.
    - intros t Ht. apply continuity_pt_minus; [reg|]. apply continuous_sum. intros i Hi%Low.
      apply (continuity_pt_inv (fun t => a i + t)); [reg|lra].
    - split.
      + enough (/ (a j + (1 - a j)) <= sum k (fun i => / (a i + (1 - a j)))) as H
          by (replace (a j + (1 - a j)) with 1 in H by ring; lra).
        apply (term_le_sum k (fun i => / (a i + (1 - a j)))); [|lia].
        intros i Hi%Low. left. apply Rinv_0_lt_compat. lra.
      + enough (sum k (fun i => / (a i + (INR k - a j))) <= sum k (fun _ => / INR k)) as H
          by (rewrite sum_const, Rinv_r in H; lra).
        apply sum_le. intros i Hi%Low. apply Rinv_le_contravar; lra.
    - exists t. split; [intros i Hi%Low|]; lra.
  Qed.

  Definition burg_step (x g : vec) (eta : R) : vec :=
    let a i := / x i + eta * g i in fun i => / (a i + proj1_sig (multiplier a)).

  Lemma burg_step_inside x g eta : inside_simplices 1 k (burg_step x g eta).
  Proof.
    unfold burg_step. destruct multiplier as (t & Pos & Sum). cbn [proj1_sig].
    repeat split; intros; [left| |]; try (apply Rinv_0_lt_compat, Pos; lia).
    now replace s with O by lia.
  Qed.

  Program Definition burg : Setting :=
    {| geometry := burg_geometry; regulariser := elastic_net d no_weight no_weight; step := burg_step |}.
  Next Obligation. intros. apply burg_step_inside. Qed.
  Next Obligation.
    intros x g eta y _ _ Hy. pose proof (burg_step_inside x g eta) as Hz.
    apply (@minimises_of_optimality burg_geometry); try easy.
    pose proof (simplices_normal 1 k (fun _ => - proj1_sig (multiplier (fun i => / x i + eta * g i))) y _
                  (proj1 Hy) (proj1 Hz)) as Normal.
    rewrite <- (Rplus_0_r 0), <- Normal at 1. apply Rplus_le_compat; [|simpl; lra].
    right. apply sum_ext. intros. f_equal. simpl. entrywise. unfold gradient, burg_step. rewrite Rinv_inv.
    ring.
  Qed.
End Burg.
