(** The few facts about limits, logarithms and real powers that the theory needs. *)

From Coquelicot Require Import Coquelicot.
From Mirrorcheck Require Export Base.Vectors.

(** * Limits *)

Definition limit (u : nat -> R) : R := real (Lim_seq u).

Lemma cauchy_limit u : Cauchy_crit u -> Un_cv u (limit u).
Proof.
  intros C. destruct (Rcomplete.R_complete u C) as [l H]. unfold limit.
  now rewrite (is_lim_seq_unique u l) by now apply is_lim_seq_Reals.
Qed.

Lemma cv_const c : Un_cv (fun _ => c) c.
Proof. apply is_lim_seq_Reals, is_lim_seq_const. Qed.

Lemma cv_le u v a b : Un_cv u a -> Un_cv v b -> (forall n, u n <= v n) -> a <= b.
Proof. intros. eapply Rle_cv_lim; eauto. Qed.

Lemma cv_geometric c : 0 <= c < 1 -> Un_cv (pow c) 0.
Proof. intros. apply is_lim_seq_Reals, is_lim_seq_geom. by_cases; lra. Qed.

Lemma cv_sum d (u : nat -> nat -> R) l : (forall i, (i < d)%nat -> Un_cv (fun n => u n i) (l i)) ->
  Un_cv (fun n => sum d (u n)) (sum d l).
Proof. induction d; simpl; intros; [apply cv_const|apply CV_plus; auto]. Qed.

(** Convergence of vectors, entry by entry. *)
Definition converges (d : nat) (u : nat -> vec) (l : vec) : Prop :=
  forall i, (i < d)%nat -> Un_cv (fun n => u n i) (l i).

Lemma cv_dot d u l v m : converges d u l -> converges d v m ->
  Un_cv (fun n => dot d (u n) (v n)) (dot d l m).
Proof. intros. apply cv_sum. intros. apply CV_mult; auto. Qed.

Lemma cv_norm1 d u l : converges d u l -> Un_cv (fun n => norm1 d (u n)) (norm1 d l).
Proof. intros. apply cv_sum. intros. apply cv_cvabs; auto. Qed.

Lemma continuous_sum d (f : nat -> R -> R) t : (forall i, (i < d)%nat -> continuity_pt (f i) t) ->
  continuity_pt (fun s => sum d (fun i => f i s)) t.
Proof. induction d; simpl; intros; [now apply continuity_pt_const|apply continuity_pt_plus; auto]. Qed.

(** A function that is O(t^2) is o(t). *)
Lemma small_of_quadratic f c : (forall t, 0 < t <= 1 / 2 -> f t <= c * t ^ 2) ->
  forall eps, 0 < eps -> exists t, 0 < t <= 1 /\ f t <= eps * t.
Proof.
  intros H eps He. pose proof (Rabs_pos c). pose proof (Rle_abs c). pose (t := eps / (Rabs c + 2 * eps)).
  assert (0 < t) by (apply Rdiv_lt_0_compat; lra).
  assert (t * (Rabs c + 2 * eps) = eps) by (unfold t; field; lra).
  assert (t <= 1 / 2) by nra. assert (c * t <= eps) by nra.
  exists t. split; [lra|]. eapply Rle_trans; [now apply H|nra].
Qed.

(** A function that is continuous and zero at 0 is small somewhere in (0, 1]. *)
Lemma small_near_zero f : continuity_pt f 0 -> f 0 = 0 ->
  forall eps, 0 < eps -> exists t, 0 < t <= 1 /\ f t <= eps.
Proof.
  intros C Z eps He. destruct (C eps He) as (a & Ha & H). exists (Rmin 1 (a / 2)).
  assert (T : 0 < Rmin 1 (a / 2) <= 1 /\ Rmin 1 (a / 2) < a) by (by_cases; lra).
  split; [easy|]. specialize (H (Rmin 1 (a / 2))). simpl in H. unfold R_dist, D_x, no_cond in H.
  rewrite Z, !Rminus_0_r in H. eapply Rle_trans; [apply Rle_abs|]. left. apply H.
  rewrite Rabs_pos_eq; repeat split; lra.
Qed.

(** The intermediate value theorem, as a function. *)
Lemma root_between f a b : a <= b -> (forall t, a <= t <= b -> continuity_pt f t) -> f a <= 0 <= f b ->
  {t | a <= t <= b /\ f t = 0}.
Proof.
  intros Hab C H. destruct (Req_EM_T (f a) 0); [exists a; lra|].
  destruct (Req_EM_T (f b) 0); [exists b; lra|].
  apply Ranalysis5.IVT_interv; try easy; try lra. destruct Hab as [| ->]; lra.
Qed.

(** * Exponential and logarithm *)

Lemma exp_tangent x : 1 + x <= exp x.
Proof. apply exp_ineq1_le. Qed.

Lemma exp_mono x y : x <= y -> exp x <= exp y.
Proof. intros [H| ->]; [left; now apply exp_increasing|lra]. Qed.

Lemma ln_tangent x : 0 < x -> ln x <= x - 1.
Proof. intros. generalize (exp_tangent (ln x)). rewrite exp_ln; lra. Qed.

Lemma ln_quotient x y : 0 < x -> 0 < y -> ln (x / y) = ln x - ln y.
Proof. apply ln_div. Qed.

Lemma cv_positive u l c : Un_cv u l -> (forall n, 0 < u n /\ c <= ln (u n)) -> 0 < l.
Proof.
  intros C H. apply Rlt_le_trans with (exp c); [apply exp_pos|].
  apply (cv_le _ _ _ _ (cv_const _) C). intros n. rewrite <- (exp_ln (u n)) by apply H. apply exp_mono, H.
Qed.

(** A function whose derivative has the sign of [t - a] between [a] and [b] is no smaller at [b]. *)
Lemma grows_away f f' a b :
  (forall t, Rmin a b <= t <= Rmax a b -> is_derive f t (f' t) /\ 0 <= f' t * (b - a)) -> f a <= f b.
Proof.
  intros H. destruct (MVT_gen f a b f') as (c & Hc & E).
  - intros. apply H. lra.
  - intros. apply continuity_pt_filterlim, (ex_derive_continuous f). eexists. now apply H.
  - destruct (H c Hc). lra.
Qed.

(** The bound behind Pinsker's inequality: the difference has derivative [(t-1)^3 / (t (t+2))^2]. *)
Lemma ln_rational_bound t : 0 < t -> (t - 1) * (5 * t + 1) / (2 * t * (t + 2)) <= ln t.
Proof.
  intros Ht. pose (f t := ln t - (t - 1) * (5 * t + 1) / (2 * t * (t + 2))).
  enough (H : f 1 <= f t) by (unfold f in H; rewrite ln_1 in H; lra).
  apply grows_away with (f' := fun s => ((s - 1) / (s * (s + 2))) ^ 2 * (s - 1)). intros s Hs.
  assert (0 < s /\ 0 <= (s - 1) * (t - 1)) as [? ?] by (revert Hs; by_cases; nra). split.
  - unfold f. auto_derive; [repeat split; nra|field; lra].
  - rewrite Rmult_assoc. apply Rmult_le_pos; [apply pow2_ge_0|easy].
Qed.

(** Burg's divergence on (0, 1]: in [x], the difference has derivative [(x - y) (1 / (x y) - 1)]. *)
Lemma ln_quadratic_bound x y : 0 < x <= 1 -> 0 < y <= 1 -> (x - y) ^ 2 / 2 <= ln y - ln x + (x - y) / y.
Proof.
  intros Hx Hy. pose (f x := ln y - ln x + (x - y) / y - (x - y) ^ 2 / 2).
  enough (f y <= f x) by (unfold f in *; lra).
  apply grows_away with (f' := fun s => (1 - s * y) / (s * y) * (s - y)). intros s Hs.
  assert (0 < s <= 1 /\ 0 <= (s - y) * (x - y)) as [? ?] by (revert Hs; by_cases; nra). split.
  - unfold f. auto_derive; [easy|field; lra].
  - rewrite Rmult_assoc. apply Rmult_le_pos; [apply div_nonneg; nra|easy].
Qed.

(** * Real powers *)

(** [x ^ q] for [x >= 0] and a real [q >= 0], with [0 ^ 0 = 1]. *)
Definition rpow (x q : R) : R :=
  if Rlt_dec 0 x then Rpower x q else if Req_EM_T q 0 then 1 else 0.

Lemma rpow_pos x q : 0 < x -> rpow x q = Rpower x q.
Proof. intros. unfold rpow. now destruct Rlt_dec. Qed.

Lemma rpow_nonneg x q : 0 <= rpow x q.
Proof. unfold rpow. destruct Rlt_dec; [left; apply exp_pos|destruct Req_EM_T; lra]. Qed.

Lemma rpow_0_l q : q <> 0 -> rpow 0 q = 0.
Proof. intros. unfold rpow. destruct Rlt_dec; [lra|now destruct Req_EM_T]. Qed.

Lemma rpow_0_r x : rpow x 0 = 1.
Proof. unfold rpow. destruct Rlt_dec; [now apply Rpower_O|now destruct Req_EM_T]. Qed.

Lemma rpow_1_l q : rpow 1 q = 1.
Proof. rewrite rpow_pos by lra. unfold Rpower. now rewrite ln_1, Rmult_0_r, exp_0. Qed.

Lemma rpow_1_r x : 0 <= x -> rpow x 1 = x.
Proof. intros [H|<-]; [now rewrite rpow_pos, Rpower_1|apply rpow_0_l; lra]. Qed.

Lemma rpow_sum x p q : 0 <= x -> 0 <= p -> 0 < q -> rpow x (p + q) = rpow x p * rpow x q.
Proof. intros [H|<-] Hp Hq; [now rewrite !rpow_pos, Rpower_plus|rewrite (rpow_0_l q), rpow_0_l; lra]. Qed.

Lemma rpow_succ x q : 0 <= x -> 0 <= q -> rpow x (q + 1) = rpow x q * x.
Proof. intros. rewrite rpow_sum, rpow_1_r; lra. Qed.

Lemma rpow_2_r x : 0 <= x -> rpow x 2 = x ^ 2.
Proof. intros. replace 2 with (1 + 1) by ring. rewrite rpow_succ, rpow_1_r; lra. Qed.

Lemma rpow_positive x q : 0 < x -> 0 < rpow x q.
Proof. intros. rewrite rpow_pos by easy. apply exp_pos. Qed.

Lemma rpow_rpow x p q : 0 <= x -> p <> 0 -> rpow (rpow x p) q = rpow x (p * q).
Proof.
  intros [Hx|<-] Hp; [now rewrite rpow_pos, !rpow_pos, Rpower_mult by auto using rpow_positive|].
  destruct (Req_dec q 0) as [->|]; [now rewrite Rmult_0_r, !rpow_0_r|].
  rewrite (rpow_0_l p), !rpow_0_l; auto using Rmult_integral_contrapositive_currified.
Qed.

Lemma rpow_inverse x p q : 0 <= x -> p * q = 1 -> rpow (rpow x p) q = x.
Proof. intros Hx H. rewrite rpow_rpow, H, rpow_1_r; nra. Qed.

Lemma rpow_product x y q : 0 <= x -> 0 < y -> rpow (x * y) q = rpow x q * rpow y q.
Proof.
  intros [Hx|<-] Hy; [now rewrite !rpow_pos, Rpower_mult_distr by nra|]. rewrite Rmult_0_l.
  destruct (Req_dec q 0) as [->|]; [rewrite !rpow_0_r|rewrite rpow_0_l]; lra.
Qed.

Lemma rpow_quotient x y q : 0 <= x -> 0 < y -> rpow (x / y) q = rpow x q / rpow y q.
Proof.
  intros Hx Hy. pose proof (rpow_positive y q Hy). replace x with (x / y * y) at 2 by (field; lra).
  rewrite (rpow_product (x / y)) by auto using div_nonneg. field. lra.
Qed.

Lemma rpow_mono x y q : 0 < q -> 0 <= x <= y -> rpow x q <= rpow y q.
Proof.
  intros Hq [[Hx|<-] Hy]; [|rewrite rpow_0_l; [apply rpow_nonneg|lra]].
  rewrite !rpow_pos by lra. apply Rle_Rpower_l; lra.
Qed.

Lemma rpow_continuous q x : 0 <= q -> 0 <= x -> continuity_pt (fun x => rpow x q) x.
Proof.
  intros [Hq|<-] Hx; [|apply continuity_pt_const; intros ? ?; now rewrite !rpow_0_r].
  destruct Hx as [Hx|<-].
  - apply continuity_pt_locally_ext with (f := fun x => Rpower x q) (a := x); [easy| |].
    + intros y. unfold R_dist. intros Hy. rewrite rpow_pos; [easy|]. revert Hy. by_cases; lra.
    + apply derivable_continuous_pt. eexists. now apply derivable_pt_lim_power.
  - intros eps He. exists (Rpower eps (/ q)). split; [apply exp_pos|].
    simpl. unfold R_dist. intros y [_ Hy]. rewrite rpow_0_l, Rminus_0_r in * by lra.
    rewrite Rabs_pos_eq by apply rpow_nonneg.
    unfold rpow. destruct Rlt_dec; [|destruct Req_EM_T; lra].
    rewrite Rabs_pos_eq in Hy by lra.
    rewrite <- (Rpower_1 eps), <- (Rinv_l q), <- Rpower_mult by lra. now apply Rlt_Rpower_l.
Qed.

(** [x ^ (q+1)] lies above its tangents: [x^q >= y^q (1 + q ln (x/y))], and [ln (x/y) >= 1 - y/x]. *)
Lemma rpow_tangent q x y : 0 <= q -> 0 <= x -> 0 <= y ->
  rpow y (q + 1) + (q + 1) * rpow y q * (x - y) <= rpow x (q + 1).
Proof.
  intros Hq Hx Hy. rewrite !rpow_succ by easy.
  pose proof (rpow_nonneg x q). pose proof (rpow_nonneg y q).
  destruct Hq as [Hq|<-]; [|rewrite !rpow_0_r; lra].
  destruct Hy as [Hy|<-]; [|rewrite rpow_0_l; nra].
  destruct Hx as [Hx|<-]; [|assert (0 <= rpow y q * y) by nra; nra].
  assert (L : x - y <= x * (ln x - ln y)).
  { pose proof (ln_tangent (y / x) (Rdiv_lt_0_compat _ _ Hy Hx)) as L. rewrite ln_div in L by easy.
    assert (x * (y / x) = y) by (field; lra). nra. }
  assert (E : rpow x q = rpow y q * exp (q * (ln x - ln y))).
  { rewrite !rpow_pos by easy. unfold Rpower. rewrite <- exp_plus. f_equal. ring. }
  pose proof (exp_tangent (q * (ln x - ln y))).
  assert (x + q * (x - y) <= exp (q * (ln x - ln y)) * x) by nra.
  rewrite E. nra.
Qed.
