(** The product of [m] probability simplices, stored as [m] consecutive rows of [k] entries. *)

From Mirrorcheck Require Export Base.Analysis.

Section Simplices.
  Variables m k : nat.

  Definition on_simplices (x : vec) : Prop :=
    (forall i, (i < m * k)%nat -> 0 <= x i) /\ forall s, (s < m)%nat -> sum k (row k s x) = 1.

  Lemma row_index s a : (s < m)%nat -> (a < k)%nat -> (s * k + a < m * k)%nat.
  Proof. nia. Qed.

  Lemma row_of s a : (a < k)%nat -> ((s * k + a) / k = s)%nat.
  Proof. intros. rewrite Nat.div_add_l, Nat.div_small; lia. Qed.

  Lemma index_row i : (i < m * k)%nat -> exists s a, (s < m /\ a < k /\ i = s * k + a)%nat.
  Proof.
    intros Hi. assert (Hk : k <> O) by nia. exists (i / k)%nat, (i mod k)%nat.
    generalize (Nat.div_mod i k Hk), (Nat.mod_upper_bound i k Hk). nia.
  Qed.

  Lemma simplices_convex x y t : on_simplices x -> on_simplices y -> 0 <= t <= 1 ->
    on_simplices (towards x y t).
  Proof.
    intros [Px Sx] [Py Sy] Ht. unfold row in *. entrywise. split.
    - intros i Hi. generalize (Px i Hi), (Py i Hi). nra.
    - intros s Hs. unfold row. rewrite sum_add, sum_scale, sum_sub, Sx, Sy by easy. ring.
  Qed.

  Lemma simplices_closed u l : (forall n, on_simplices (u n)) -> converges (m * k) u l -> on_simplices l.
  Proof.
    intros H C. split.
    - intros i Hi. apply (cv_le _ _ _ _ (cv_const 0) (C i Hi)). intros. now apply H.
    - intros s Hs. apply (UL_sequence (fun n => sum k (row k s (u n)))).
      + apply cv_sum. intros. now apply C, row_index.
      + apply (Un_cv_ext (fun _ => 1)); [|apply cv_const]. intros. symmetry. now apply H.
  Qed.

  Lemma simplices_norm1 x : on_simplices x -> norm1 (m * k) x = INR m.
  Proof.
    intros [Px Sx]. unfold norm1. rewrite (sum_ext _ _ x) by (intros; now apply Rabs_pos_eq, Px).
    rewrite sum_rows, (sum_ext m _ (fun _ => 1)), sum_const by apply Sx. ring.
  Qed.

  Lemma simplices_entry_le x i : on_simplices x -> (i < m * k)%nat -> x i <= 1.
  Proof.
    intros [Px Sx] (s & a & Hs & Ha & ->)%index_row. rewrite <- (Sx s Hs).
    apply (term_le_sum k (row k s x)); [|easy]. intros. now apply Px, row_index.
  Qed.

  (** A vector that is constant on each row is normal to the product. *)
  Lemma simplices_normal (c : nat -> R) y z : on_simplices y -> on_simplices z ->
    dot (m * k) (fun i => c (i / k)%nat) (y - z) = 0.
  Proof.
    intros [_ Sy] [_ Sz]. unfold dot. rewrite sum_rows. apply sum_zero. intros s Hs.
    rewrite (sum_ext _ _ (fun a => c s * (row k s y a - row k s z a))) by (intros; now rewrite row_of).
    rewrite sum_scale, sum_sub, Sy, Sz by easy. ring.
  Qed.

  (** The points with no zero entry. *)
  Definition inside_simplices (x : vec) : Prop := on_simplices x /\ forall i, (i < m * k)%nat -> 0 < x i.

  Lemma inside_simplices_convex x y t : inside_simplices x -> inside_simplices y -> 0 <= t <= 1 ->
    inside_simplices (towards x y t).
  Proof.
    intros [Hx Px] [Hy Py] Ht. split; [now apply simplices_convex|]. intros i Hi.
    generalize (Px i Hi), (Py i Hi). entrywise. destruct (Rle_dec (x i) (y i)); nra.
  Qed.

  (** The norm [|.|_{2,1}] and its dual. With one row they are l1 and l-infinity. *)
  Definition norm21 (v : vec) : R := norm2 m (fun s => norm1 k (row k s v)).
  Definition norm2inf (g : vec) : R := norm2 m (fun s => max_abs k (row k s g)).

  Lemma rows_seminorm size : is_seminorm size -> is_seminorm (fun v => norm2 m (fun s => size (row k s v))).
  Proof.
    intros Laws. split; intros.
    - rewrite <- norm2_scale by apply Rabs_pos. f_equal. extensionality s. apply (homogeneous _ Laws c (row k s v)).
    - eapply Rle_trans, norm2_triangle. apply sqrt_le_1_alt, sum_le. intros s _.
      pose proof (subadditive _ Laws (row k s u) (row k s v)). pose proof (seminorm_nonneg _ (row k s (u + v)) Laws).
      now apply Rmult_le_compat.
  Qed.

  Lemma entry_le_norm21 v i : (i < m * k)%nat -> Rabs (v i) <= norm21 v.
  Proof.
    intros (s & a & Hs & Ha & ->)%index_row. eapply Rle_trans; [apply (entry_le_norm1 k (row k s v) a Ha)|].
    eapply Rle_trans; [apply Rle_abs|]. apply (entry_le_norm2 m (fun s => norm1 k (row k s v)) s Hs).
  Qed.

  Lemma holder21 g v : dot (m * k) g v <= norm2inf g * norm21 v.
  Proof.
    eapply Rle_trans; [|apply cauchy_schwarz]. unfold dot. rewrite sum_rows.
    apply sum_le. intros s _. apply (holder_1_inf k (row k s g) (row k s v)).
  Qed.

  (** The two comparisons that the tests of an [ell] ask of a norm. *)
  Theorem norm2_le_norm21 v : dot (m * k) v v <= norm21 v ^ 2.
  Proof.
    unfold norm21. rewrite norm2_sq. unfold dot. rewrite sum_rows. apply sum_le. intros s _.
    eapply Rle_trans; [apply Rle_abs|]. apply (dot_le_bound k (row k s v) (row k s v)), entry_le_norm1.
  Qed.

  Theorem norm1_le_norm21 v : norm1 (m * k) v ^ 2 <= INR m * norm21 v ^ 2.
  Proof. unfold norm21, norm1 at 1. rewrite norm2_sq, sum_rows. apply sum_sq_le. Qed.
End Simplices.

Lemma norm21_one_row k v : norm21 1 k v = norm1 k v.
Proof. unfold norm21, norm2, dot. simpl. rewrite Rplus_0_l. apply sqrt_square, norm1_nonneg. Qed.

Lemma norm2inf_one_row k g : norm2inf 1 k g = max_abs k g.
Proof. unfold norm2inf, norm2, dot. simpl. rewrite Rplus_0_l. apply sqrt_square, max_abs_nonneg. Qed.
