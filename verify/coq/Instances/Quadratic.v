(** The claims' objectives [x'Ax / 2 + b'x + c omega(x) + w max(0, a'x - k)^2 / 2], and their valid [ell]. *)

From Mirrorcheck Require Export Theory.ThreePoint.

Record Quadratic := {
  (** A, row by row. *)
  matrix : vec;
  linear : vec;
  omega_weight : R;
  hinge_weight : R;
  hinge_normal : vec;
  hinge_offset : R;
}.

(** The Bregman divergence of a squared hinge is a fraction of that of the square. *)
Lemma hinge_divergence u v : exists theta, 0 <= theta <= 1 /\
  Rmax u 0 ^ 2 - Rmax v 0 ^ 2 - 2 * Rmax v 0 * (u - v) = theta * (u - v) ^ 2.
Proof.
  destruct (Req_dec u v) as [->|Hne]; [exists 0; lra|]. set (h := _ - _ - _).
  assert (0 <= h <= (u - v) ^ 2) by (pose proof (pow2_ge_0 (u - v)); unfold h; by_cases; nra).
  assert (0 < (u - v) ^ 2) by nra.
  exists (h / (u - v) ^ 2). repeat split; [apply div_nonneg|apply div_le|field]; lra.
Qed.

Section Forms.
  Context {G : Geometry}.
  Implicit Type M : nat -> vec.

  Definition times M (v : vec) : vec := fun i => <<M i, v>>.
  Definition form M (v : vec) : R := <<times M v, v>>.

  (** The exact tests by which the Rust code certifies [sign * form M (x - y) / 2 <= bound * D x y]. *)
  Inductive dominated M (sign bound : R) : Prop :=
  (** [bound I - sign M] is positive semidefinite, and the norm is at least l2... *)
  | by_semidefinite : (forall v, sign * form M v <= bound * <<v, v>>) ->
      0 <= bound -> (forall v, <<v, v>> <= norm v ^ 2) -> dominated M sign bound
  (** ...or the geometry is Euclidean, where the bound may be negative. *)
  | by_semidefinite_euclidean : (forall v, sign * form M v <= bound * <<v, v>>) ->
      (forall x y, D x y = <<x - y, x - y>> / 2) -> dominated M sign bound
  (** The entries are small, as suits [m] simplices. *)
  | by_entries m top : (forall i j, (i < dim)%nat -> (j < dim)%nat -> Rabs (M i j) <= top) ->
      0 <= top -> 0 <= m -> m * top <= bound -> Rabs sign = 1 ->
      (forall v, norm1 dim v ^ 2 <= m * norm v ^ 2) -> dominated M sign bound.

  (** Each test bounds the form by the squared norm; strong convexity does the rest. *)
  Lemma dominated_divergence M sign bound x y : dominated M sign bound -> feasible x -> point y ->
    sign * form M (x - y) / 2 <= bound * D x y.
  Proof.
    intros H Hx Hy. pose proof (strong_convexity x y Hx Hy) as Strong.
    destruct H as [Psd Hb Norm|Psd Euclid|m top Top Ht Hm Hb Hs Norm].
    - generalize (Psd (x - y)%V), (Norm (x - y)%V). nra.
    - rewrite Euclid. generalize (Psd (x - y)%V). lra.
    - set (v := (x - y)%V) in *. specialize (Norm v).
      assert (Form : Rabs (form M v) <= top * norm1 dim v * norm1 dim v)
        by (apply dot_le_bound; intros; apply dot_le_bound; auto).
      assert (Rabs (form M v) <= m * top * norm v ^ 2) by nra.
      assert (m * top * norm v ^ 2 <= bound * (2 * D x y)) by (apply Rmult_le_compat; nra).
      generalize (Rle_abs (sign * form M v)). rewrite Rabs_mult, Hs. lra.
  Qed.

  (** Gershgorin's bound passes the semidefinite test, since [|v_i v_j| <= (v_i^2 + v_j^2) / 2]. *)
  Theorem gershgorin M sign bound v : Rabs sign = 1 ->
    (forall i j, (i < dim)%nat -> (j < dim)%nat -> M i j = M j i) ->
    let size i j := if Nat.eq_dec i j then sign * M i j else Rabs (M i j) in
    (forall i, (i < dim)%nat -> sum dim (size i) <= bound) -> sign * form M v <= bound * <<v, v>>.
  Proof.
    intros Hsign Hs size Rows. pose (half i j := size i j * (v i ^ 2 / 2)).
    apply Rle_trans with (sum dim (fun i => sum dim (half i)) + sum dim (fun i => sum dim (fun j => half j i))).
    - unfold form, times, dot. gather. apply sum_le. intros i Hi. rewrite <- sum_scale_r. gather.
      apply sum_le. intros j Hj. unfold half, size. rewrite (Hs j i) by easy.
      destruct (Nat.eq_dec i j), (Nat.eq_dec j i); try congruence; [subst; lra|].
      replace (Rabs (M i j)) with (Rabs (sign * M i j)) by (rewrite Rabs_mult, Hsign; ring).
      generalize (pow2_ge_0 (v i - v j)), (pow2_ge_0 (v i + v j)). by_cases; nra.
    - rewrite (sum_swap _ _ (fun i j => half j i)), <- sum_add. unfold dot. rewrite <- sum_scale.
      apply sum_le. intros i Hi%Rows. unfold half. rewrite sum_scale_r.
      change (fun j => size i j) with (size i). nra.
  Qed.

  (** So does Weyl's bound for a term of rank one, by Cauchy-Schwarz. *)
  Theorem weyl w (a v : vec) : w * <<a, v>> ^ 2 <= Rmax w 0 * <<a, a>> * <<v, v>>.
  Proof.
    assert (<<a, v>> ^ 2 <= <<a, a>> * <<v, v>>) by apply cauchy_schwarz_squared.
    pose proof (pow2_ge_0 <<a, v>>). by_cases; nra.
  Qed.
End Forms.

Section Family.
  Context {X : Setting} (f : Quadratic).
  Let A (i : nat) : vec := row dim i (matrix f).
  Let a := hinge_normal f.
  Let excess (x : vec) := Rmax (<<a, x>> - hinge_offset f) 0.

  (** [A + w a a']. *)
  Let hinged (i : nat) : vec := (A i + (hinge_weight f * a i)%R * a)%V.

  Definition family_value (x : vec) : R :=
    form A x / 2 + <<linear f, x>> + omega_weight f * omega x + hinge_weight f * excess x ^ 2 / 2.

  Definition family_gradient (x : vec) : vec :=
    (times A x + linear f + omega_weight f * grad_omega x + (hinge_weight f * excess x)%R * a)%V.

  Definition symmetric : Prop := forall i j, (i < dim)%nat -> (j < dim)%nat -> A i j = A j i.

  (** What the Rust code checks before it accepts [bound] as an [ell]. *)
  Definition certified (bound : R) : Prop :=
    0 < bound /\ symmetric /\ forall M, M = A \/ M = hinged ->
      dominated M 1 (bound - omega_weight f) /\ dominated M (-1) (bound + omega_weight f).

  Local Lemma times_symmetric x y : symmetric -> <<times A x, y>> = <<times A y, x>>.
  Proof.
    intros H. unfold times, dot.
    rewrite (sum_ext _ _ (fun i => sum dim (fun j => A i j * x j * y i)))
      by (intros; now rewrite sum_scale_r).
    rewrite sum_swap. apply sum_ext. intros j Hj. rewrite <- sum_scale_r. apply sum_ext. intros i Hi.
    rewrite (H i j) by easy. ring.
  Qed.

  Local Lemma times_sub x y : times A (x - y) = (times A x - times A y)%V.
  Proof. extensionality i. apply dot_sub_r. Qed.

  (** The divergence of F is [c D] plus half a form that lies between those of the two matrices. *)
  Lemma family_divergence x y : symmetric -> exists theta, 0 <= theta <= 1 /\
    bregman dim family_value family_gradient x y
    = omega_weight f * D x y + ((1 - theta) * form A (x - y) + theta * form hinged (x - y)) / 2.
  Proof.
    intros Hs.
    destruct (hinge_divergence (<<a, x>> - hinge_offset f) (<<a, y>> - hinge_offset f)) as (t & Ht & H).
    exists t. split; [easy|]. fold (excess x) (excess y) in H. apply (f_equal (Rmult (hinge_weight f))) in H.
    assert (Hinged : forall v, times hinged v = (times A v + (hinge_weight f * <<a, v>>)%R * a)%V).
    { intros v. extensionality i. unfold times, hinged. rewrite dot_add_l, dot_scale_l. entrywise. ring. }
    unfold D, bregman, family_value, family_gradient, form. rewrite Hinged, times_sub. expand.
    rewrite (times_symmetric x y Hs). lra.
  Qed.

  Theorem certified_smooth bound : certified bound -> relatively_smooth family_value family_gradient bound.
  Proof.
    intros (_ & Hs & H) x y Hx Hy. destruct (family_divergence x y Hs) as (t & Ht & ->).
    destruct (H A) as [U1 L1]; [now left|]. destruct (H hinged) as [U2 L2]; [now right|].
    apply (dominated_divergence _ _ _ x y) in U1, L1, U2, L2; try easy. apply abs_le. split; nra.
  Qed.

  Definition objective (bound : R) (H : certified bound) : Objective :=
    {| F := family_value; grad := family_gradient; ell := bound;
       ell_pos := proj1 H; smooth := certified_smooth bound H |}.

  (** No member is left out: the largest entry gives an [ell] in every geometry. *)
  Theorem certified_exists : symmetric -> exists bound, certified bound.
  Proof.
    intros Hs. pose (size M := max_abs dim (fun i => max_abs dim (M i))).
    pose (top := Rmax (size A) (size hinged)).
    assert (0 <= top) by (eapply Rle_trans; [apply max_abs_nonneg|apply Rmax_l]).
    assert (0 <= INR dim ^ 2 * top) by nra.
    exists (INR dim ^ 2 * top + Rabs (omega_weight f) + 1). split; [by_cases; lra|]. split; [easy|].
    intros M HM.
    assert (Top : forall i j, (i < dim)%nat -> (j < dim)%nat -> Rabs (M i j) <= top).
    { intros i j Hi Hj.
      apply Rle_trans with (size M); [|destruct HM as [->| ->]; [apply Rmax_l|apply Rmax_r]].
      eapply Rle_trans; [|apply (le_max_abs _ _ i Hi)].
      eapply Rle_trans; [apply le_max_abs, Hj|apply Rle_abs]. }
    assert (Norm : forall v, norm1 dim v ^ 2 <= INR dim ^ 2 * norm v ^ 2).
    { intros v. rewrite <- Rpow_mult_distr, <- sum_const. apply pow_incr.
      split; [apply norm1_nonneg|apply sum_le, entry_le_norm]. }
    split; apply (by_entries _ _ _ (INR dim ^ 2) top); auto using pow2_ge_0; by_cases; lra.
  Qed.

  (** For a plain quadratic the divergence is half of [<grad x - grad y, x - y>]; then Hoelder. *)
  Theorem lipschitz_criterion bound H (P := objective bound H) x y s :
    omega_weight f = 0 -> hinge_weight f = 0 -> feasible x -> point y -> 0 < s -> (0 < dim)%nat ->
    dual_norm (grad x - grad y) <= s * norm (x - y) -> Rabs (F x - F y - <<grad y, x - y>>) <= s * D x y.
  Proof.
    intros Hc Hw Hx Hy Hs Hd Lipschitz.
    assert (Half : F x - F y - <<grad y, x - y>> = <<grad x - grad y, x - y>> / 2).
    { simpl. unfold family_value, family_gradient, form. expand.
      rewrite Hc, Hw, (times_symmetric x y) by apply H. lra. }
    pose proof (Rle_trans _ _ _ (Rabs_pos _) (entry_le_norm (x - y) O Hd)) as Hn.
    apply (Rmult_le_compat_r _ _ _ Hn) in Lipschitz.
    generalize (holder (grad x - grad y) (x - y)), (holder (grad x - grad y) (y - x)).
    generalize (strong_convexity x y Hx Hy). rewrite Half, abs_le, (norm_sym y x), !dot_sub_r. nra.
  Qed.
End Family.
