(** The norms l_p: Hoelder's inequality, and the strong convexity of the square for [1 < p <= 2]. *)

From Coquelicot Require Import Coquelicot.
From Mirrorcheck Require Export Base.Analysis.

Definition power_sum (d : nat) (p : R) (v : vec) : R := sum d (fun i => rpow (Rabs (v i)) p).
Definition power_norm (d : nat) (p : R) (v : vec) : R := rpow (power_sum d p v) (/ p).

Lemma power_sum_nonneg d p v : 0 <= power_sum d p v.
Proof. apply sum_nonneg. intros. apply rpow_nonneg. Qed.

Lemma power_norm_nonneg d p v : 0 <= power_norm d p v.
Proof. apply rpow_nonneg. Qed.

Lemma power_norm_power d p v : 0 < p -> rpow (power_norm d p v) p = power_sum d p v.
Proof. intros. apply rpow_inverse; auto using power_sum_nonneg. field. lra. Qed.

Lemma power_norm_scale d p c v : 0 < p -> 0 <= c -> power_norm d p (c * v) = c * power_norm d p v.
Proof.
  intros Hp [Hc|<-]; unfold power_norm.
  2: { unfold power_sum at 1. rewrite sum_zero, rpow_0_l; [ring|apply Rinv_neq_0_compat; lra|].
       intros. entrywise. rewrite Rmult_0_l, Rabs_R0. apply rpow_0_l. lra. }
  replace (power_sum d p (c * v)) with (power_sum d p v * rpow c p).
  - rewrite rpow_product, rpow_inverse; auto using power_sum_nonneg, rpow_positive; try field; lra.
  - unfold power_sum. rewrite <- sum_scale_r. apply sum_ext. intros. entrywise.
    rewrite Rmult_comm with (r1 := c), Rabs_mult, (Rabs_pos_eq c), rpow_product; auto using Rabs_pos, Rlt_le.
Qed.

Lemma entry_le_power_norm d p v i : 0 < p -> (i < d)%nat -> Rabs (v i) <= power_norm d p v.
Proof.
  intros Hp Hi. rewrite <- (rpow_inverse (Rabs (v i)) p (/ p)) by (apply Rabs_pos || (field; lra)).
  apply rpow_mono; [now apply Rinv_0_lt_compat|]. split; [apply rpow_nonneg|].
  apply (term_le_sum d (fun i => rpow (Rabs (v i)) p)); auto using rpow_nonneg.
Qed.

Lemma power_norm_zero d p v i : 0 < p -> power_norm d p v = 0 -> (i < d)%nat -> v i = 0.
Proof. intros Hp Z Hi. generalize (entry_le_power_norm d p v i Hp Hi). by_cases; lra. Qed.

(** What the semidefinite test of an [ell] asks of a norm: [v_i^2 <= |v|^(2-p) |v_i|^p], summed. *)
Theorem norm2_le_power_norm d p v : 0 < p <= 2 -> dot d v v <= power_norm d p v ^ 2.
Proof.
  intros Hp. assert (Split : forall a, 0 <= a -> a ^ 2 = rpow a (2 - p) * rpow a p).
  { intros. rewrite <- rpow_sum, <- rpow_2_r by lra. f_equal. ring. }
  rewrite Split, power_norm_power by (apply power_norm_nonneg || lra). unfold power_sum. gather.
  apply sum_le. intros i Hi. replace (v i * v i) with (Rabs (v i) ^ 2) by (rewrite pow2_abs; ring).
  rewrite Split by apply Rabs_pos. apply Rmult_le_compat_r; [apply rpow_nonneg|].
  destruct (Req_dec (2 - p) 0) as [->|]; [rewrite !rpow_0_r; lra|].
  apply rpow_mono; [lra|]. split; [apply Rabs_pos|now apply entry_le_power_norm].
Qed.

(** Young's inequality for conjugate exponents: the tangent of [a^p] at [b^(q-1)]. *)
Lemma young_power p q a b : 1 < p -> q * (p - 1) = p -> 0 <= a -> 0 <= b ->
  a * b <= rpow a p / p + rpow b q / q.
Proof.
  intros Hp Hq Ha Hb. assert (1 < q) by nra.
  pose proof (rpow_tangent (p - 1) a (rpow b (q - 1)) ltac:(lra) Ha (rpow_nonneg _ _)) as T.
  rewrite (rpow_succ (rpow b _)), rpow_inverse in T by (auto using rpow_nonneg; lra).
  replace (p - 1 + 1) with p in T by ring. replace q with (q - 1 + 1) at 1 by ring. rewrite rpow_succ by lra.
  apply Rmult_le_reg_l with p; [lra|].
  replace (p * (_ + _)) with (rpow a p + p / q * (rpow b (q - 1) * b)) by (field; lra).
  replace (p / q) with (p - 1) by (rewrite <- Hq at 2; field; lra). lra.
Qed.

(** Hoelder's inequality: Young's, on the two vectors scaled to norm one. *)
Theorem holder_power d p q u v : 1 < p -> q * (p - 1) = p -> dot d u v <= power_norm d q u * power_norm d p v.
Proof.
  intros Hp Hq. assert (1 < q) by nra.
  destruct (power_norm_nonneg d q u) as [Hu|Z].
  2: { rewrite <- Z, Rmult_0_l. right. apply sum_zero. intros. rewrite (power_norm_zero d q u); auto; lra. }
  destruct (power_norm_nonneg d p v) as [Hv|Z].
  2: { rewrite <- Z, Rmult_0_r. right. apply sum_zero. intros. rewrite (power_norm_zero d p v); auto; lra. }
  pose proof (power_norm_power d q u ltac:(lra)) as Eu. pose proof (power_norm_power d p v ltac:(lra)) as Ev.
  set (a := power_norm d q u) in *. set (b := power_norm d p v) in *.
  pose proof (rpow_positive a q Hu). pose proof (rpow_positive b p Hv).
  apply Rle_trans with (a * b / (rpow b p * p) * power_sum d p v + a * b / (rpow a q * q) * power_sum d q u).
  - unfold power_sum. gather. apply sum_le. intros i _.
    pose proof (young_power p q _ _ Hp Hq (div_nonneg _ b (Rabs_pos (v i)) Hv)
      (div_nonneg _ a (Rabs_pos (u i)) Hu)) as Y.
    rewrite !rpow_quotient in Y by auto using Rabs_pos. apply (Rmult_le_compat_l (a * b)) in Y; [|nra].
    eapply Rle_trans; [apply Rle_abs|]. rewrite Rabs_mult.
    eapply Rle_trans; [|eapply Rle_trans; [apply Y|]]; right; field; lra.
  - rewrite <- Eu, <- Ev. right. transitivity (a * b * ((p + q) / (p * q))); [field; lra|].
    replace (p + q) with (p * q) by lra. field. lra.
Qed.

(** A function whose second derivative is at least [2 c] lies below its chord by [c t (1 - t)]. *)
Lemma below_chord f f' f'' c t : (forall s, is_derive f s (f' s)) -> (forall s, is_derive f' s (f'' s)) ->
  (forall s, 2 * c <= f'' s) -> 0 <= t <= 1 -> f t <= (1 - t) * f 0 + t * f 1 - c * t * (1 - t).
Proof.
  intros D1 D2 Hc Ht.
  assert (Slope : forall a b, a <= b -> f' a - 2 * c * a <= f' b - 2 * c * b).
  { intros a b Hab. apply (grows_away (fun s => f' s - 2 * c * s) (fun s => f'' s - 2 * c)). intros s _.
    split; [|specialize (Hc s); nra].
    apply (is_derive_minus f' (fun s => 2 * c * s)); [easy|auto_derive; [easy|ring]]. }
  assert (Tangent : forall b, f t - (f' t * (t - t) + c * (t - t) ^ 2)
    <= f b - (f' t * (b - t) + c * (b - t) ^ 2)).
  { intros b. apply (grows_away (fun s => f s - (f' t * (s - t) + c * (s - t) ^ 2))
                                (fun s => f' s - (f' t + 2 * c * (s - t)))). intros s Hs. split.
    - apply (is_derive_minus f (fun s => f' t * (s - t) + c * (s - t) ^ 2)); [easy|auto_derive; [easy|ring]].
    - destruct (Rle_dec t b); [assert (L : t <= s)|assert (L : s <= t)];
        try (revert Hs; by_cases; lra); apply Slope in L; nra. }
  generalize (Tangent 0), (Tangent 1). nra.
Qed.

Lemma derive_sum d (f f' : nat -> R -> R) t : (forall i, is_derive (f i) t (f' i t)) ->
  is_derive (fun s => sum d (fun i => f i s)) t (sum d (fun i => f' i t)).
Proof.
  intros H. induction d; simpl; [auto_derive; easy|].
  now apply (is_derive_plus (fun s => sum d (fun i => f i s)) (f d)).
Qed.

Section StrongConvexity.
  Variables (d : nat) (p : R).
  Hypothesis Hp : 1 < p <= 2.
  Hypothesis Hd : (0 < d)%nat.

  (** Hoelder's inequality with weights: the tangent of the power [2 / p], summed. *)
  Lemma weighted_holder (w v : vec) : (forall i, 0 < w i) ->
    power_norm d p v ^ 2
    <= Rpower (sum d (fun i => Rpower (w i) (p / 2))) (2 / p - 1)
      * sum d (fun i => Rpower (w i) (p / 2) / w i * v i ^ 2).
  Proof.
    intros Hw. set (W := sum d (fun i => Rpower (w i) (p / 2))).
    assert (HW : 0 < W) by (apply sum_pos; [easy|intros; apply exp_pos]).
    assert (He : 0 <= 2 / p - 1) by (generalize (le_div 1 2 p); lra).
    pose proof (power_sum_nonneg d p v) as HS. pose (m := power_sum d p v / W).
    assert (Hm : 0 <= m) by now apply div_nonneg. pose (slope := 2 / p * rpow m (2 / p - 1)).
    assert (K : (rpow m (2 / p) - slope * m) * W + slope * power_sum d p v
                <= sum d (fun i => Rpower (w i) (p / 2) / w i * v i ^ 2)).
    { unfold W, power_sum. gather. apply sum_le. intros i _. specialize (Hw i).
      assert (Ha : 0 < Rpower (w i) (p / 2)) by apply exp_pos.
      pose proof (rpow_tangent _ _ m He (div_nonneg _ _ (rpow_nonneg (Rabs (v i)) p) Ha) Hm) as T.
      replace (2 / p - 1 + 1) with (2 / p) in T by ring. fold slope in T.
      rewrite rpow_quotient, rpow_rpow, (rpow_pos (Rpower _ _)), Rpower_mult in T
        by (auto using rpow_nonneg, Rabs_pos; lra).
      replace (p * (2 / p)) with 2 in T by (field; lra).
      replace (p / 2 * (2 / p)) with 1 in T by (field; lra).
      rewrite Rpower_1, rpow_2_r, pow2_abs in T by auto using Rabs_pos.
      apply (Rmult_le_compat_l (Rpower (w i) (p / 2))) in T; [|lra].
      eapply Rle_trans; [|eapply Rle_trans; [apply T|]]; right; field; lra. }
    eapply Rle_trans; [|apply Rmult_le_compat_l; [left; apply exp_pos|apply K]]. right.
    rewrite <- rpow_2_r by apply power_norm_nonneg. unfold power_norm, m.
    rewrite rpow_rpow, rpow_quotient, (rpow_pos W) by (easy || (apply Rinv_neq_0_compat; lra)).
    replace (/ p * 2) with (2 / p) by lra. unfold Rminus at 1.
    rewrite Rpower_plus, Rpower_Ropp, Rpower_1 by easy.
    assert (0 < Rpower W (2 / p)) by apply exp_pos. field. lra.
  Qed.

  (** The squared norm with its kinks rounded off by [eps]. *)
  Definition rounded (eps : R) (x : vec) : R := rpow (sum d (fun i => rpow (x i ^ 2 + eps) (p / 2))) (2 / p).

  (** It is smooth. Along a line, drop the square in its second derivative and apply the lemma above. *)
  Lemma rounded_strongly_convex eps x y t : 0 < eps -> 0 <= t <= 1 ->
    rounded eps (towards x y t)
    <= (1 - t) * rounded eps x + t * rounded eps y - (p - 1) * power_norm d p (y - x) ^ 2 * t * (1 - t).
  Proof.
    intros He Ht. pose (v := (y - x)%V). pose (z i s := x i + s * v i). pose (w i s := z i s ^ 2 + eps).
    assert (Hw : forall i s, 0 < w i s) by (intros; unfold w; nra).
    pose (a i s := Rpower (w i s) (p / 2)). pose (a' i s := p * (a i s / w i s * z i s * v i)).
    pose (a'' i s := p * (a i s / w i s * v i ^ 2 * (p - 1 + (2 - p) * eps / w i s))).
    pose (A s := sum d (fun i => a i s)). pose (A' s := sum d (fun i => a' i s)).
    pose (A'' s := sum d (fun i => a'' i s)).
    assert (HA : forall s, 0 < A s) by (intros; apply sum_pos; [easy|intros; apply exp_pos]).
    assert (Derivatives : forall s, is_derive A s (A' s) /\ is_derive A' s (A'' s)).
    { intros s. split; apply derive_sum; intros i; specialize (Hw i s); unfold a'', a', a, Rpower, w, z in *;
        (auto_derive; [repeat split; lra|simpl; field; lra]). }
    assert (Round : forall s, rounded eps (towards x y s) = Rpower (A s) (2 / p)).
    { intros s. rewrite <- rpow_pos by easy. unfold rounded. f_equal. apply sum_ext. intros.
      apply rpow_pos, Hw. }
    replace x with (towards x y 0) at 2 by (extensionality i; entrywise; ring).
    replace y with (towards x y 1) at 3 by (extensionality i; entrywise; ring). rewrite !Round.
    assert (Chain : forall e s, is_derive (fun s => Rpower (A s) e) s (A' s * (e * Rpower (A s) (e - 1)))).
    { intros. apply (is_derive_comp (fun u => Rpower u e) A); [|apply Derivatives].
      now apply is_derive_Reals, derivable_pt_lim_power. }
    apply (below_chord _ _ (fun s => A'' s * (2 / p * Rpower (A s) (2 / p - 1))
             + A' s * (2 / p * (A' s * ((2 / p - 1) * Rpower (A s) (2 / p - 1 - 1))))) _ t (Chain _));
               [| |easy]; intros s.
    - apply (is_derive_mult A' (fun s => 2 / p * Rpower (A s) (2 / p - 1)));
        [apply Derivatives|apply is_derive_scal, Chain|apply Rmult_comm].
    - pose proof (weighted_holder (fun i => w i s) v (fun i => Hw i s)) as Holder.
      pose (Q := sum d (fun i => a i s / w i s * v i ^ 2)).
      change (power_norm d p (y - x) ^ 2 <= Rpower (A s) (2 / p - 1) * Q) in Holder.
      assert (Second : p * (p - 1) * Q <= A'' s).
      { unfold Q, A''. gather. apply sum_le. intros i _. unfold a''.
        assert (0 <= a i s / w i s * v i ^ 2)
          by (apply Rmult_le_pos; [apply div_nonneg; [left; apply exp_pos|easy]|nra]).
        assert (0 <= (2 - p) * eps / w i s) by (apply div_nonneg; [nra|easy]).
        rewrite Rmult_assoc. apply Rmult_le_compat_l; nra. }
      assert (1 <= 2 / p) by (apply le_div; lra).
      assert (0 < Rpower (A s) (2 / p - 1) /\ 0 < Rpower (A s) (2 / p - 1 - 1)) as [? ?]
        by (split; apply exp_pos).
      assert (0 <= A' s ^ 2 * (2 / p * ((2 / p - 1) * Rpower (A s) (2 / p - 1 - 1))))
        by (apply Rmult_le_pos; [|apply Rmult_le_pos]; nra).
      apply (Rmult_le_compat_r (2 / p * Rpower (A s) (2 / p - 1))) in Second; [|nra].
      replace (p * (p - 1) * Q * _) with (2 * (p - 1) * (Rpower (A s) (2 / p - 1) * Q)) in Second
        by (field; lra).
      apply (Rmult_le_compat_l (2 * (p - 1))) in Holder; lra.
  Qed.

  Lemma rounded_converges x : Un_cv (fun n => rounded ((1 / 2) ^ n) x) (power_norm d p x ^ 2).
  Proof.
    rewrite <- rpow_2_r by apply power_norm_nonneg. unfold power_norm.
    rewrite rpow_rpow by (apply power_sum_nonneg || (apply Rinv_neq_0_compat; lra)).
    replace (/ p * 2) with (2 / p) by lra.
    apply (continuity_seq (fun u => rpow u (2 / p)));
      [apply rpow_continuous, power_sum_nonneg; apply div_nonneg; lra|].
    apply cv_sum. intros i _.
    replace (rpow (Rabs (x i)) p) with (rpow (x i ^ 2 + 0) (p / 2)).
    - apply (continuity_seq (fun u => rpow u (p / 2))); [apply rpow_continuous; nra|].
      apply CV_plus; [apply cv_const|apply cv_geometric; lra].
    - rewrite Rplus_0_r, <- pow2_abs, <- rpow_2_r, rpow_rpow by (apply Rabs_pos || lra). f_equal. lra.
  Qed.

  (** Let the rounding tend to zero. *)
  Theorem power_norm_strongly_convex x y t : 0 <= t <= 1 ->
    power_norm d p (towards x y t) ^ 2
    <= (1 - t) * power_norm d p x ^ 2 + t * power_norm d p y ^ 2 - (p - 1)
      * power_norm d p (y - x) ^ 2 * t * (1 - t).
  Proof.
    intros Ht.
    eapply cv_le; [apply rounded_converges| |intros n; apply rounded_strongly_convex;
      [apply pow_lt; lra|easy]].
    apply CV_minus; [|apply cv_const]. apply CV_plus; apply CV_mult; auto using cv_const, rounded_converges.
  Qed.
End StrongConvexity.
