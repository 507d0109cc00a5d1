(** The domains of the Euclidean geometry, each with its projection. *)

From Mirrorcheck Require Export Instances.ElasticNet Instances.Simplices Instances.WaterLevel.

Record Domain (d : nat) := {
  inside : vec -> Prop;
  project : vec -> vec;
  (** What an l1 penalty of this weight does to a vector before it is projected. *)
  shrink : R -> vec -> vec;

  inside_convex : forall x y t, inside x -> inside y -> 0 <= t <= 1 -> inside (towards x y t);
  inside_closed : forall u l, (forall n, inside (u n)) -> converges d u l -> inside l;
  project_inside : forall v, inside (project v);
  project_obtuse : forall v y, inside y -> 0 <= dot d (project v - v) (y - project v);
  shrink_subgradient : forall a c v y, 0 <= a -> 0 < c -> inside y ->
    let z := project (c * shrink a v) in
    0 <= dot d (shrink a v - v) (y - z) + a * (norm1 d y - norm1 d z);
}.
Arguments inside {d}. Arguments project {d}. Arguments shrink {d}.

#[local] Obligation Tactic := cbv beta zeta.

Program Definition free (d : nat) : Domain d :=
  {| inside _ := True; project v := v; shrink := soft_threshold |}.
Next Obligation. easy. Qed.
Next Obligation. easy. Qed.
Next Obligation. easy. Qed.
Next Obligation. intros. expand. lra. Qed.
Next Obligation.
  intros. apply soft_subgradient; [easy|]. intros. unfold soft_threshold. entrywise. split; left; nra.
Qed.

Program Definition orthant (d : nat) : Domain d :=
  {| inside x := forall i, (i < d)%nat -> 0 <= x i; project v i := Rmax (v i) 0; shrink := soft_threshold |}.
Next Obligation. intros d x y t Hx Hy Ht i Hi. generalize (Hx i Hi), (Hy i Hi). entrywise. nra. Qed.
Next Obligation. intros d u l H C i Hi. apply (cv_le _ _ _ _ (cv_const 0) (C i Hi)). auto. Qed.
Next Obligation. intros. apply Rmax_r. Qed.
Next Obligation. intros d v y Hy. apply sum_nonneg. intros i Hi%Hy. entrywise. by_cases; nra. Qed.
Next Obligation.
  intros. apply soft_subgradient; [easy|]. intros. unfold soft_threshold. entrywise.
  by_cases; split; left; nra.
Qed.

Program Definition box (d : nat) (low high : R) (ordered : low <= high) : Domain d :=
  {| inside x := forall i, (i < d)%nat -> low <= x i <= high;
     project v i := Rmin (Rmax (v i) low) high;
     shrink := soft_threshold |}.
Next Obligation. intros d ? ? _ x y t Hx Hy Ht i Hi. generalize (Hx i Hi), (Hy i Hi). entrywise. nra. Qed.
Next Obligation.
  intros d low high _ u l H C i Hi.
  split; [apply (cv_le _ _ _ _ (cv_const _) (C i Hi))|apply (cv_le _ _ _ _ (C i Hi) (cv_const _))];
    intros; now apply H.
Qed.
Next Obligation. intros. by_cases; lra. Qed.
Next Obligation. intros d ? ? ? v y Hy. apply sum_nonneg. intros i Hi%Hy. entrywise. by_cases; nra. Qed.
Next Obligation.
  intros d ? ? ? a c v y Ha Hc Hy. apply soft_subgradient; [easy|]. intros i Hi%Hy.
  unfold soft_threshold. entrywise. by_cases; split; intros; (right; lra) || (left; nra).
Qed.

(** The l1 norm is constant here, so the penalty changes nothing. *)
Program Definition simplices (m k : nat) (nonempty : (0 < k)%nat) : Domain (m * k) :=
  {| inside := on_simplices m k;
     project v i := Rmax (v i - water_level k (row k (i / k) v) 1) 0;
     shrink _ v := v |}.
Next Obligation. intros m k _. apply simplices_convex. Qed.
Next Obligation. intros m k _. apply simplices_closed. Qed.
Next Obligation.
  intros m k Hk v. split; [intros; apply Rmax_r|]. intros s _.
  etransitivity; [|apply (water_level_mass k (row k s v) 1 Hk Rle_0_1)].
  apply sum_ext. intros. unfold row at 1. now rewrite row_of.
Qed.
Next Obligation.
  intros m k Hk v y Hy.
  rewrite <- (simplices_normal m k (fun s => - water_level k (row k s v) 1) _ _ Hy
                (simplices_obligation_3 m k Hk v)) at 1.
  apply sum_le. intros i Hi%(proj1 Hy). entrywise. by_cases; nra.
Qed.
Next Obligation.
  intros m k Hk a c v y _ _ Hy.
  rewrite (simplices_norm1 _ _ _ Hy), (simplices_norm1 _ _ _ (simplices_obligation_3 m k Hk _)). expand. lra.
Qed.

Section Ball.
  Variables (d : nat) (radius : posreal).
  Let factor v := radius / Rmax radius (norm2 d v).

  Local Lemma factor_cases v :
    norm2 d v <= radius /\ factor v = 1 \/ 0 < factor v <= 1 /\ factor v * norm2 d v = radius.
  Proof.
    pose proof (cond_pos radius). unfold factor, Rmax. destruct Rle_dec; [right|left]; repeat split;
      try (field; lra); [apply Rdiv_lt_0_compat|apply div_le|]; lra.
  Qed.

  Program Definition ball : Domain d :=
    {| inside x := norm2 d x <= radius; project v := (factor v * v)%V; shrink := soft_threshold |}.
  Next Obligation.
    intros x y t Hx Hy Ht.
    replace (towards x y t) with ((1 - t)%R * x + t * y)%V by (extensionality i; entrywise; ring).
    eapply Rle_trans; [apply norm2_triangle|]. rewrite !norm2_scale; nra.
  Qed.
  Next Obligation.
    intros u l H C. apply le_of_squares; [left; apply cond_pos|]. rewrite norm2_sq.
    apply (cv_le _ _ _ _ (cv_dot _ _ _ _ _ C C) (cv_const _)). intros n. rewrite <- norm2_sq.
    apply pow_incr. auto using norm2_nonneg.
  Qed.
  Next Obligation. intros v. destruct (factor_cases v); rewrite norm2_scale; nra. Qed.
  Next Obligation.
    intros v y Hy. expand. destruct (factor_cases v) as [[_ ->]|[? Hr]]; [lra|].
    rewrite <- !norm2_sq. pose proof (cauchy_schwarz d v y). pose proof (norm2_nonneg d v).
    assert (dot d v y <= factor v * norm2 d v * norm2 d v) by (rewrite Hr; nra). nra.
  Qed.
  Next Obligation.
    intros a c v y Ha Hc _. apply soft_subgradient; [easy|]. intros i _.
    assert (0 < factor (c * soft_threshold a v) * c)
      by (destruct (factor_cases (c * soft_threshold a v)); nra).
    set (f := factor _) in *. unfold soft_threshold. entrywise. split; left; nra.
  Qed.
End Ball.

Section L1Ball.
  Variables (d : nat) (radius : posreal).
  Hypothesis nonempty : (0 < d)%nat.
  Let level (v : vec) := Rmax (water_level d (fun i => Rabs (v i)) radius) 0.

  (** Either the threshold is zero, or it brings the vector to the sphere. *)
  Local Lemma level_cases v : let length := norm1 d (soft_threshold (level v) v) in
    0 <= level v /\ (level v = 0 /\ length <= radius \/ length = radius).
  Proof.
    split; [apply Rmax_r|]. unfold length, level.
    pose proof (water_level_mass d (fun i => Rabs (v i)) radius nonempty (Rlt_le _ _ (cond_pos _))) as H.
    set (tau := water_level _ _ _) in *. rewrite <- H. unfold soft_threshold, soft.
    destruct (Rle_dec tau 0); [left; split; [|apply sum_le]|right; apply sum_ext]; intros; by_cases; lra.
  Qed.

  Program Definition l1ball : Domain d :=
    {| inside x := norm1 d x <= radius; project v := soft_threshold (level v) v; shrink := soft_threshold |}.
  Next Obligation. intros. eapply Rle_trans; [now apply norm1_convex|nra]. Qed.
  Next Obligation. intros u l H C. apply (cv_le _ _ _ _ (cv_norm1 _ _ _ C) (cv_const _) H). Qed.
  Next Obligation. intros v. generalize (level_cases v). simpl. lra. Qed.
  Next Obligation.
    intros v y Hy. destruct (level_cases v) as [Hl Cases].
    pose proof (soft_subgradient d (level v) v (soft_threshold (level v) v) y Hl ltac:(auto)).
    destruct Cases as [[Z _]|Z]; nra.
  Qed.
  Next Obligation.
    intros a c v y Ha Hc _. apply soft_subgradient; [easy|]. intros i _.
    generalize (proj1 (level_cases (c * soft_threshold a v))). generalize (level (c * soft_threshold a v)).
    intros t Ht. unfold soft_threshold. entrywise. generalize (soft a (v i)). intros s. unfold soft.
    by_cases; split; left; nra.
  Qed.
End L1Ball.
