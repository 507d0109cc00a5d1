(** Discounted sums along a finite Markov chain. *)

From Mirrorcheck Require Export Base.Analysis.

Definition distribution (n : nat) (p : vec) : Prop := (forall i, (i < n)%nat -> 0 <= p i) /\ sum n p = 1.

Lemma mean_between n p v low high : distribution n p -> (forall i, (i < n)%nat -> low <= v i <= high) ->
  low <= dot n p v <= high.
Proof.
  intros [Pos Total] H. rewrite <- (Rmult_1_l low), <- (Rmult_1_l high), <- Total, <- !sum_scale_r.
  split; apply sum_le; intros i Hi; generalize (Pos i Hi), (H i Hi); nra.
Qed.

Lemma mean_const n p c : distribution n p -> dot n p (vconst c) = c.
Proof. intros H. generalize (mean_between n p (vconst c) c c H ltac:(unfold vconst; intros; lra)). lra. Qed.

Lemma dot_ext n p u v : (forall i, (i < n)%nat -> u i = v i) -> dot n p u = dot n p v.
Proof. intros H. apply sum_ext. intros. now rewrite H. Qed.

(** [(p M) v = p (M v)]. *)
Lemma dot_assoc n k p (M : nat -> vec) v :
  dot n (fun j => dot k p (fun i => M i j)) v = dot k p (fun i => dot n (M i) v).
Proof.
  unfold dot. rewrite (sum_ext _ _ (fun j => sum k (fun i => p i * (M i j * v j)))).
  - rewrite sum_swap. apply sum_ext. intros. apply sum_scale.
  - intros. rewrite <- sum_scale_r. apply sum_ext. intros. ring.
Qed.

Definition unit_vector (i : nat) : vec := fun j => if Nat.eq_dec i j then 1 else 0.

Lemma dot_unit n i v : (i < n)%nat -> dot n (unit_vector i) v = v i.
Proof.
  unfold dot, unit_vector. induction n; intros Hi; [lia|]. simpl. destruct (Nat.eq_dec i n) as [->|].
  - rewrite sum_zero; [ring|]. intros j Hj. destruct Nat.eq_dec; [lia|ring].
  - rewrite IHn by lia. ring.
Qed.

Section Chain.
  Variables (n : nat) (gamma : R) (M : nat -> vec).

  (** The discounted number of visits to [j] within [t] steps from [i], and within any number. *)
  Fixpoint visits_within (t i j : nat) : R :=
    match t with
    | O => 0
    | S t' => unit_vector i j + gamma * dot n (M i) (fun l => visits_within t' l j)
    end.
  Definition visits (i : nat) : vec := fun j => limit (fun t => visits_within t i j).

  (** The expected discounted sum of the rewards [c], from each state. *)
  Definition discounted (c : vec) : vec := fun i => dot n (visits i) c.

  (** Bellman's equation. *)
  Definition solves (c u : vec) : Prop := forall i, (i < n)%nat -> u i = c i + gamma * dot n (M i) u.

  Hypothesis Hgamma : 0 <= gamma < 1.
  Hypothesis HM : forall i, (i < n)%nat -> distribution n (M i).
  Local Notation horizon := (/ (1 - gamma)).

  Lemma horizon_equation : 1 <= horizon /\ horizon = 1 + gamma * horizon.
  Proof. assert (horizon * (1 - gamma) = 1) by (field; lra). nra. Qed.

  Local Lemma visits_grow j t : forall i, (i < n)%nat -> 0 <= visits_within t i j <= visits_within (S t) i j
                                                      /\ visits_within t i j <= horizon.
  Proof.
    destruct horizon_equation.
    assert (U : forall i, 0 <= unit_vector i j <= 1)
      by (intros; unfold unit_vector; destruct Nat.eq_dec; lra).
    induction t; intros i Hi; specialize (U i).
    - simpl. fold (vconst 0). rewrite mean_const by auto. lra.
    - assert (0 <= dot n (M i) (fun l => visits_within t l j) <= horizon)
        by (apply mean_between; auto; intros l Hl%IHt; lra).
      assert (dot n (M i) (fun l => visits_within t l j) <= dot n (M i) (fun l => visits_within (S t) l j)).
      { apply sum_le. intros l Hl. apply Rmult_le_compat_l; [now apply HM|now apply IHt]. }
      cbn [visits_within] in *. nra.
  Qed.

  (** The partial sums grow and are bounded. *)
  Lemma visits_converge i j : (i < n)%nat -> Un_cv (fun t => visits_within t i j) (visits i j).
  Proof.
    intros Hi. apply cauchy_limit, CV_Cauchy, growing_cv.
    - intros t. now apply visits_grow.
    - exists horizon. intros v [t ->]. now apply visits_grow.
  Qed.

  Lemma visits_nonneg i j : (i < n)%nat -> 0 <= visits i j.
  Proof.
    intros Hi. apply (cv_le _ _ _ _ (cv_const 0) (visits_converge i j Hi)). intros. now apply visits_grow.
  Qed.

  Lemma discounted_solves c : solves c (discounted c).
  Proof.
    intros i Hi. unfold discounted.
    rewrite <- dot_assoc, <- (dot_unit n i c Hi), <- dot_scale_l, <- dot_add_l.
    apply sum_ext. intros j _. f_equal. entrywise.
    apply (UL_sequence _ _ _ (CV_shift' _ 1 _ (visits_converge i j Hi))).
    apply (Un_cv_ext (fun t => visits_within (S t) i j)); [intros; now rewrite Nat.add_1_r|].
    apply CV_plus, CV_mult; try apply cv_const.
    apply (cv_dot n (fun _ => M i)); intros l Hl; [apply cv_const|now apply visits_converge].
  Qed.

  (** The maximum principle: the largest entry is at most [b] plus [gamma] times itself. *)
  Lemma solution_bound c u b : solves c u -> (forall i, (i < n)%nat -> Rabs (c i) <= b) ->
    forall i, (i < n)%nat -> Rabs (u i) <= b * horizon.
  Proof.
    intros Hu Hc i Hi. eapply Rle_trans; [apply le_max_abs, Hi|]. apply le_div; [lra|].
    enough (max_abs n u <= b + gamma * max_abs n u) by lra.
    apply max_abs_le; [generalize (Hc i Hi), (Rabs_pos (c i)), (max_abs_nonneg n u); nra|]. intros j Hj.
    assert (- max_abs n u <= dot n (M j) u <= max_abs n u)
      by (apply mean_between; auto; intros; now apply abs_le, le_max_abs).
    generalize (Hc j Hj). rewrite (Hu j Hj), !abs_le. nra.
  Qed.

  Lemma solution_unique c u : solves c u -> forall i, (i < n)%nat -> u i = discounted c i.
  Proof.
    intros Hu i Hi.
    enough (K : Rabs ((u - discounted c)%V i) <= 0 * horizon) by (apply abs_le in K; entrywise; lra).
    apply (solution_bound (vconst 0)); [|intros; entrywise; by_cases; lra|easy].
    intros j Hj. rewrite dot_sub_r. generalize (Hu j Hj), (discounted_solves c j Hj). entrywise. lra.
  Qed.

  Lemma constant_solves b : solves (vconst b) (vconst (b * horizon)).
  Proof. intros i Hi. rewrite mean_const by auto. entrywise. field. lra. Qed.

  Lemma discounted_between c low high i : (forall j, (j < n)%nat -> low <= c j <= high) -> (i < n)%nat ->
    low * horizon <= discounted c i <= high * horizon.
  Proof.
    intros Hc Hi. change (vconst (low * horizon) i <= discounted c i <= vconst (high * horizon) i).
    rewrite !(solution_unique _ _ (constant_solves _) i Hi).
    split; apply sum_le; intros j Hj; apply Rmult_le_compat_l; auto using visits_nonneg; now apply Hc.
  Qed.
End Chain.
