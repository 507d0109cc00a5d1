(** The level [tau] with [sum max (v_i - tau, 0) = mass], which projects onto a simplex or an l1 ball. *)

From Mirrorcheck Require Export Base.Vectors.

(** The sum of the [k] largest of the first [n] entries: the last entry is among them or is not. *)
Fixpoint largest (v : vec) (n k : nat) : R :=
  match n, k with
  | S n', S k' =>
      if lt_dec k' n' then Rmax (largest v n' k) (largest v n' k' + v n') else largest v n' k' + v n'
  | _, _ => 0
  end.

(** The greatest of [f 0] to [f n]. *)
Fixpoint greatest (n : nat) (f : nat -> R) : R :=
  match n with O => f O | S m => Rmax (greatest m f) (f n) end.

Lemma le_greatest n f k : (k <= n)%nat -> f k <= greatest n f.
Proof. induction 1; [destruct k|]; simpl; by_cases; lra. Qed.

Lemma greatest_attained n f : exists k, (k <= n)%nat /\ greatest n f = f k.
Proof.
  induction n as [|n (k & ? & ?)]; [now exists O|]. simpl. unfold Rmax.
  destruct Rle_dec; [exists (S n)|exists k]; auto.
Qed.

(** The greatest over [k] of (the sum of the [k] largest entries - [mass]) / [k]. *)
Definition water_level (n : nat) (v : vec) (mass : R) : R :=
  greatest (n - 1) (fun k => (largest v n (S k) - mass) / INR (S k)).

Section Level.
  Variables (v : vec) (tau : R).
  Let above n := sum n (fun i => Rmax (v i - tau) 0).

  (** What lies above a level is the greatest over [k] of [largest v n k - k tau]. *)
  Lemma largest_le_above n : forall k, (k <= n)%nat -> largest v n k - INR k * tau <= above n.
  Proof.
    unfold above. induction n; intros [|k] Hk; try lia; [simpl; lra| |].
    - simpl largest. simpl INR. rewrite Rmult_0_l, Rminus_0_r. apply sum_nonneg. intros. apply Rmax_r.
    - cbn [largest sum]. generalize (IHn k ltac:(lia)).
      destruct lt_dec as [L|_]; [generalize (IHn (S k) L)|]; rewrite S_INR; by_cases; lra.
  Qed.

  Lemma above_attained n : exists k, (k <= n)%nat /\ above n <= largest v n k - INR k * tau.
  Proof.
    unfold above. induction n as [|n (k & Hk & H)]; [exists O; simpl; split; [easy|lra]|].
    destruct (Rle_dec (v n) tau); [exists k|exists (S k)]; (split; [lia|]); cbn [sum].
    - rewrite Rmax_right by lra. enough (largest v n k <= largest v (S n) k) by lra.
      destruct k; [destruct n; simpl; lra|]. cbn [largest]. destruct (lt_dec k n); [apply Rmax_l|lia].
    - cbn [largest]. rewrite S_INR, (Rmax_left (v n - tau)) by lra.
      pose proof (Rmax_r (largest v n (S k)) (largest v n k + v n)). destruct lt_dec; lra.
  Qed.
End Level.

Theorem water_level_mass n v mass : (0 < n)%nat -> 0 <= mass ->
  sum n (fun i => Rmax (v i - water_level n v mass) 0) = mass.
Proof.
  intros Hn Hm. pose (f k := (largest v n (S k) - mass) / INR (S k)).
  assert (Ef : forall k, INR (S k) * f k = largest v n (S k) - mass).
  { intros. unfold f. field. apply not_0_INR. lia. }
  change (water_level n v mass) with (greatest (n - 1) f). apply Rle_antisym.
  - destruct (above_attained v (greatest (n - 1) f) n) as ([|k] & Hk & H).
    + destruct n; simpl largest in H; simpl INR in H; lra.
    + generalize (le_greatest (n - 1) f k ltac:(lia)), (Ef k), (pos_INR (S k)). nra.
  - destruct (greatest_attained (n - 1) f) as (k & Hk & ->).
    generalize (largest_le_above v (f k) n (S k) ltac:(lia)), (Ef k). lra.
Qed.
