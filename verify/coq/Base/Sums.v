(** Finite sums and maxima over the indices below [n]. *)

From Coq Require Export Reals Lra Lia.
#[global] Open Scope R_scope.

(** Splits every [Rabs], [Rmax] and [Rmin] of the goal into its two cases. *)
Ltac by_cases :=
  unfold Rabs, Rmax, Rmin;
  repeat match goal with
  | |- context [Rle_dec ?a ?b] =>
      lazymatch constr:((a, b)) with
      | context [Rle_dec] => fail | context [Rcase_abs] => fail | _ => destruct (Rle_dec a b)
      end
  | |- context [Rcase_abs ?a] =>
      lazymatch a with
      | context [Rle_dec] => fail | context [Rcase_abs] => fail | _ => destruct (Rcase_abs a)
      end
  end.

Lemma abs_le a b : Rabs a <= b <-> - b <= a <= b.
Proof. by_cases; lra. Qed.

Lemma div_le a b c : 0 < c -> a <= b * c -> a / c <= b.
Proof. intros. apply Rmult_le_reg_r with c; [easy|]. now replace (a / c * c) with a by (field; lra). Qed.

Lemma le_div a b c : 0 < c -> a * c <= b -> a <= b / c.
Proof. intros. apply Rmult_le_reg_r with c; [easy|]. now replace (b / c * c) with b by (field; lra). Qed.

Lemma div_nonneg a b : 0 <= a -> 0 < b -> 0 <= a / b.
Proof. intros. apply le_div; lra. Qed.

Lemma le_of_squares a b : 0 <= b -> a ^ 2 <= b ^ 2 -> a <= b.
Proof. nra. Qed.

(** Young's inequality. *)
Lemma young a b c : 0 < c -> a * b <= a ^ 2 / (2 * c) + c * b ^ 2 / 2.
Proof.
  intros Hc. assert (H : 0 <= (a - c * b) ^ 2 / (2 * c)) by (apply div_nonneg; [apply pow2_ge_0|lra]).
  replace ((a - c * b) ^ 2 / (2 * c)) with (a ^ 2 / (2 * c) + c * b ^ 2 / 2 - a * b) in H by (field; lra).
  lra.
Qed.

Fixpoint sum (n : nat) (f : nat -> R) : R :=
  match n with O => 0 | S m => sum m f + f m end.

Lemma sum_le n f g : (forall i, (i < n)%nat -> f i <= g i) -> sum n f <= sum n g.
Proof. induction n; simpl; intros H; [lra|]. apply Rplus_le_compat; auto. Qed.

Lemma sum_ext n f g : (forall i, (i < n)%nat -> f i = g i) -> sum n f = sum n g.
Proof. induction n; simpl; intros H; [lra|]. f_equal; auto. Qed.

Lemma sum_add n f g : sum n (fun i => f i + g i) = sum n f + sum n g.
Proof. induction n; simpl; lra. Qed.

Lemma sum_sub n f g : sum n (fun i => f i - g i) = sum n f - sum n g.
Proof. induction n; simpl; lra. Qed.

Lemma sum_scale n c f : sum n (fun i => c * f i) = c * sum n f.
Proof. induction n; simpl; [|rewrite IHn]; lra. Qed.

Lemma sum_scale_r n c f : sum n (fun i => f i * c) = sum n f * c.
Proof. induction n; simpl; [|rewrite IHn]; lra. Qed.

Lemma sum_const n c : sum n (fun _ => c) = INR n * c.
Proof. induction n; [simpl; lra|]. rewrite S_INR. simpl. lra. Qed.

Lemma sum_zero n f : (forall i, (i < n)%nat -> f i = 0) -> sum n f = 0.
Proof. intros H. rewrite (sum_ext _ _ _ H), sum_const. ring. Qed.

Lemma sum_nonneg n f : (forall i, (i < n)%nat -> 0 <= f i) -> 0 <= sum n f.
Proof. intros H. apply sum_le in H. rewrite sum_const in H. lra. Qed.

Lemma term_le_sum n f i : (forall j, (j < n)%nat -> 0 <= f j) -> (i < n)%nat -> f i <= sum n f.
Proof.
  induction n; intros H Hi; [lia|]. simpl.
  assert (0 <= sum n f) by (apply sum_nonneg; auto). assert (0 <= f n) by auto.
  destruct (Nat.eq_dec i n) as [->|]; [lra|].
  assert (f i <= sum n f) by (apply IHn; auto; lia). lra.
Qed.

Lemma sum_pos n f : (0 < n)%nat -> (forall i, (i < n)%nat -> 0 < f i) -> 0 < sum n f.
Proof. intros Hn H. apply Rlt_le_trans with (f O); auto. apply term_le_sum; auto using Rlt_le. Qed.

Lemma sum_abs n f : Rabs (sum n f) <= sum n (fun i => Rabs (f i)).
Proof. induction n; simpl; [by_cases; lra|]. pose proof (Rabs_triang (sum n f) (f n)). lra. Qed.

Lemma sum_swap n m (f : nat -> nat -> R) :
  sum n (fun i => sum m (fun j => f i j)) = sum m (fun j => sum n (fun i => f i j)).
Proof. induction n; simpl; [now rewrite sum_zero|]. now rewrite sum_add, IHn. Qed.

Lemma sum_split n m f : sum (n + m) f = sum n f + sum m (fun j => f (n + j)%nat).
Proof. induction m; [rewrite Nat.add_0_r|rewrite Nat.add_succ_r]; simpl; lra. Qed.

(** A vector of [m * k] entries, read as [m] rows of [k]. *)
Lemma sum_rows m k f : sum (m * k) f = sum m (fun s => sum k (fun a => f (s * k + a)%nat)).
Proof. induction m; simpl; [easy|]. now rewrite Nat.add_comm, sum_split, IHm. Qed.

Lemma sum_telescope n (u : nat -> R) : sum n (fun t => u t - u (S t)) = u O - u n.
Proof. induction n; simpl; lra. Qed.

(** Some term is at most the mean. *)
Lemma some_term_le n f c : (0 < n)%nat -> sum n f <= INR n * c -> exists i, (i < n)%nat /\ f i <= c.
Proof.
  induction n; [lia|]. rewrite S_INR. simpl. intros _ H.
  destruct (Rle_dec (f n) c); [exists n; auto|].
  destruct n; [simpl in H; lra|].
  destruct IHn as (i & ? & ?); [lia|lra|]. exists i; auto.
Qed.

(** Gathers the sums on both sides of the goal into one each. *)
Ltac gather := repeat (rewrite <- sum_scale || rewrite <- sum_add || rewrite <- sum_sub).

(** The largest of the first [n] absolute values. *)
Fixpoint max_abs (n : nat) (f : nat -> R) : R :=
  match n with O => 0 | S m => Rmax (max_abs m f) (Rabs (f m)) end.

Lemma max_abs_nonneg n f : 0 <= max_abs n f.
Proof. induction n; simpl; by_cases; lra. Qed.

Lemma le_max_abs n f i : (i < n)%nat -> Rabs (f i) <= max_abs n f.
Proof.
  induction n; intros Hi; [lia|]. simpl. destruct (Nat.eq_dec i n) as [->|]; [apply Rmax_r|].
  eapply Rle_trans; [apply IHn; lia|apply Rmax_l].
Qed.

Lemma max_abs_le n f c : 0 <= c -> (forall i, (i < n)%nat -> Rabs (f i) <= c) -> max_abs n f <= c.
Proof. induction n; simpl; intros; [easy|]. apply Rmax_lub; auto. Qed.
