(** The p-norm geometry [|x|_p^2 / (2 (p - 1))] for [1 < p <= 2], with an l1 penalty. *)

From Mirrorcheck Require Export Instances.ElasticNet Instances.PowerNorm.

#[local] Obligation Tactic := unfold D; cbn [dim point omega grad_omega].

(** [sign(v) |v|^e], for a positive [e]. *)
Definition signed_power (e v : R) : R := rpow (Rmax v 0) e - rpow (Rmax (- v) 0) e.

Lemma signed_power_cases e v : 0 < e ->
  0 <= v /\ signed_power e v = rpow v e \/ v < 0 /\ signed_power e v = - rpow (- v) e.
Proof.
  intros He. unfold signed_power. destruct (Rle_dec 0 v); [left|right].
  - rewrite Rmax_left, Rmax_right, rpow_0_l; lra.
  - rewrite Rmax_right, Rmax_left, rpow_0_l; lra.
Qed.

Lemma signed_power_abs e v : 0 < e -> Rabs (signed_power e v) = rpow (Rabs v) e.
Proof.
  intros He. destruct (signed_power_cases e v He) as [[Hv ->]|[Hv ->]];
    [rewrite (Rabs_pos_eq v)|rewrite (Rabs_left v), Rabs_Ropp]; auto using Rabs_pos_eq, rpow_nonneg.
Qed.

Lemma signed_power_times e v : 0 < e -> signed_power e v * v = rpow (Rabs v) (e + 1).
Proof.
  intros He. rewrite rpow_succ by (apply Rabs_pos || lra).
  destruct (signed_power_cases e v He) as [[Hv ->]|[Hv ->]]; [rewrite Rabs_pos_eq|rewrite Rabs_left]; lra.
Qed.

Lemma signed_power_inverse e f c v : 0 < e -> e * f = 1 -> 0 < c ->
  signed_power f (c * signed_power e v) = rpow c f * v.
Proof.
  intros He Hf Hc. assert (Hf0 : 0 < f) by nra.
  destruct (signed_power_cases e v He) as [[Hv ->]|[Hv ->]];
    [pose proof (rpow_nonneg v e)|pose proof (rpow_positive (- v) e ltac:(lra))];
    edestruct (signed_power_cases f) as [[Hs ->]|[Hs ->]]; try easy; try nra.
  - rewrite Rmult_comm, rpow_product, rpow_inverse; lra.
  - replace (- (c * _)) with (rpow (- v) e * c) by ring. rewrite rpow_product, rpow_inverse; lra.
Qed.

Section PNorm.
  Variables (d : nat) (p : R).
  Hypothesis nonempty : (0 < d)%nat.
  Hypothesis Hp : 1 < p <= 2.
  Let q := p / (p - 1).
  Let Hq : q * (p - 1) = p. Proof. unfold q. field. lra. Qed.
  Let square (x : vec) := power_norm d p x ^ 2 / (p - 1) / 2.
  Let gradient (x : vec) : vec :=
    fun i => rpow (power_norm d p x) (2 - p) / (p - 1) * signed_power (p - 1) (x i).

  (** The norm of a multiple of the signed powers, for conjugate exponents [a] and [b]. *)
  Local Lemma signed_powers_norm a b c (v : vec) : 1 < a -> b * (a - 1) = a -> 0 <= c ->
    power_norm d b (fun i => c * signed_power (a - 1) (v i)) = c * rpow (power_norm d a v) (a - 1).
  Proof.
    intros Ha Hb Hc. assert (1 < b) by nra.
    etransitivity; [apply (power_norm_scale d b c (fun i => signed_power (a - 1) (v i))); lra|]. f_equal.
    unfold power_norm at 1. replace (power_sum d b _) with (power_sum d a v).
    - rewrite <- power_norm_power, rpow_rpow by (apply power_norm_nonneg || lra).
      f_equal. rewrite <- Hb at 1. field. lra.
    - apply sum_ext. intros. rewrite signed_power_abs, rpow_rpow by (apply Rabs_pos || lra). f_equal. lra.
  Qed.

  (** Minkowski's inequality: pair the sum with its own signed powers. *)
  Local Lemma power_norm_seminorm a b : 1 < a -> b * (a - 1) = a -> is_seminorm (power_norm d a).
  Proof.
    intros Ha Hb. split; intros.
    - rewrite <- power_norm_scale by (apply Rabs_pos || lra). unfold power_norm. f_equal. apply sum_ext. intros.
      entrywise. now rewrite !Rabs_mult, Rabs_Rabsolu.
    - pose (g i := 1 * signed_power (a - 1) ((u + v)%V i)).
      destruct (power_norm_nonneg d a (u + v)) as [Pos|<-]; [|apply Rplus_le_le_0_compat; apply power_norm_nonneg].
      apply Rmult_le_reg_l with (rpow (power_norm d a (u + v)) (a - 1)); [now apply rpow_positive|].
      rewrite <- rpow_succ by lra. replace (a - 1 + 1) with a by ring. rewrite power_norm_power by lra.
      replace (power_sum d a (u + v)) with (dot d g (u + v)).
      + generalize (holder_power d a b g u Ha Hb), (holder_power d a b g v Ha Hb). rewrite dot_add_r.
        unfold g at 2 4. rewrite signed_powers_norm by lra. lra.
      + apply sum_ext. intros. unfold g. rewrite Rmult_1_l, signed_power_times by lra. f_equal. ring.
  Qed.

  (** The square lies above its tangents, by Hoelder's inequality. *)
  Local Lemma tangent x y : 0 <= bregman d square gradient x y.
  Proof.
    pose proof (power_norm_nonneg d p y) as Hy. assert (Hi : 0 < / (p - 1)) by (apply Rinv_0_lt_compat; lra).
    assert (Dual : power_norm d q (gradient y) = power_norm d p y / (p - 1)).
    { unfold gradient. rewrite signed_powers_norm by (try apply div_nonneg; auto using rpow_nonneg; lra).
      generalize (rpow_sum (power_norm d p y) (2 - p) (p - 1) Hy ltac:(lra) ltac:(lra)).
      replace (2 - p + (p - 1)) with 1 by ring. rewrite rpow_1_r by easy. nra. }
    assert (Own : dot d (gradient y) y = power_norm d p y ^ 2 / (p - 1)).
    { transitivity (rpow (power_norm d p y) (2 - p) / (p - 1) * power_sum d p y).
      - unfold power_sum. gather. apply sum_ext. intros. unfold gradient.
        rewrite Rmult_assoc, signed_power_times by lra. do 2 f_equal. ring.
      - generalize (rpow_sum (power_norm d p y) (2 - p) p Hy ltac:(lra) ltac:(lra)).
        replace (2 - p + p) with 2 by ring. rewrite rpow_2_r, power_norm_power by lra. intros ->. lra. }
    pose proof (holder_power d p q (gradient y) x (proj1 Hp) Hq) as Holder. rewrite Dual in Holder.
    unfold bregman, square. rewrite dot_sub_r, Own.
    pose proof (pow2_ge_0 (power_norm d p x - power_norm d p y)). nra.
  Qed.

  (** Put the tangent under the chord at a point near [y]. *)
  Lemma pnorm_strongly_convex x y : power_norm d p (x - y) ^ 2 / 2 <= bregman d square gradient x y.
  Proof.
    set (n := power_norm d p (x - y) ^ 2).
    enough (H : n / 2 - 0 * (n / 2) <= bregman d square gradient x y) by lra.
    eapply cv_le; [|apply cv_const|].
    - apply CV_minus; [apply cv_const|]. apply CV_mult; [apply (cv_geometric (1 / 2)); lra|apply cv_const].
    - intros j. cbv beta. assert (Ht : 0 < (1 / 2) ^ j <= 1) by (induction j; simpl; lra).
      set (t := _ ^ j) in *.
      pose proof (power_norm_strongly_convex d p Hp nonempty y x t ltac:(lra)) as Chord. fold n in Chord.
      assert (square (towards y x t) <= (1 - t) * square y + t * square x - n / 2 * t * (1 - t)).
      { apply div_le, div_le; try lra. eapply Rle_trans; [apply Chord|]. right. unfold square. field. lra. }
      apply Rmult_le_reg_l with t; [easy|]. generalize (tangent (towards y x t) y). unfold bregman. expand.
      lra.
  Qed.

  Local Lemma gradient_continuous x y i : continuity_pt (fun t => gradient (towards x y t) i) 0.
  Proof.
    assert (Power : forall f e, continuity_pt f 0 -> 0 <= f 0 -> 0 <= e ->
      continuity_pt (fun t => rpow (f t) e) 0).
    { intros. apply (continuity_pt_comp f (fun u => rpow u e)); auto using rpow_continuous. }
    assert (Part : forall f, continuity_pt f 0 -> continuity_pt (fun t => rpow (Rmax (f t) 0) (p - 1)) 0).
    { intros f C. apply Power; [|apply Rmax_r|lra].
      replace (fun t => Rmax (f t) 0) with (fun t => (f t + Rabs (f t)) * / 2)
        by (extensionality t; by_cases; lra).
      apply continuity_pt_mult; [|reg].
      apply continuity_pt_plus, (continuity_pt_comp f Rabs), Rcontinuity_abs; easy. }
    apply continuity_pt_mult; [|apply continuity_pt_minus; apply Part; entrywise; reg].
    apply continuity_pt_mult; [|reg]. apply Power; [|apply power_norm_nonneg|lra].
    apply Power; [|apply power_sum_nonneg|left; apply Rinv_0_lt_compat; lra].
    apply continuous_sum. intros. apply Power; [|apply Rabs_pos|lra].
    apply (continuity_pt_comp _ Rabs), Rcontinuity_abs. entrywise. reg.
  Qed.

  Program Definition pnorm_geometry : Geometry := {|
    potential := {| dim := d; point _ := True; omega := square; grad_omega := gradient |};
    feasible _ := True;
    norm := power_norm d p;
    dual_norm := power_norm d q;
  |}.
  Next Obligation. easy. Qed.
  Next Obligation. easy. Qed.
  Next Obligation. easy. Qed.
  Next Obligation. easy. Qed.
  Next Obligation. now apply (power_norm_seminorm p q). Qed.
  Next Obligation. apply (power_norm_seminorm q p); nra. Qed.
  Next Obligation. intros. apply entry_le_power_norm; [lra|easy]. Qed.
  Next Obligation. intros. now apply holder_power. Qed.
  Next Obligation. intros. apply pnorm_strongly_convex. Qed.
  Next Obligation.
    intros x y eps _ _. apply differentiable_of_continuous; auto using tangent, gradient_continuous.
  Qed.

  (** The inverse of the gradient. At [c = 0] it is 0, whatever the quotient is. *)
  Definition pnorm_inverse (c : vec) : vec :=
    fun i => power_norm d q c * (p - 1) * signed_power (q - 1) (/ power_norm d q c * c i).

  Lemma gradient_inverse c i : (i < d)%nat -> gradient (pnorm_inverse c) i = c i.
  Proof.
    intros Hi. assert (1 < q) by nra. unfold gradient. destruct (power_norm_nonneg d q c) as [Hn|Z].
    - set (n := power_norm d q c) in *. assert (Hm : 0 < n * (p - 1)) by nra.
      replace (power_norm d p (pnorm_inverse c)) with (n * (p - 1)).
      + unfold pnorm_inverse. fold n. rewrite signed_power_inverse by lra.
        generalize (rpow_sum (n * (p - 1)) (2 - p) (p - 1) ltac:(lra) ltac:(lra) ltac:(lra)).
        replace (2 - p + (p - 1)) with 1 by ring. rewrite rpow_1_r by lra. intros Sum.
        transitivity (n * (p - 1) / (p - 1) * (/ n * c i)); [rewrite Sum at 3; lra|field; lra].
      + unfold pnorm_inverse. fold n. rewrite (signed_powers_norm q p _ (/ n * c)), power_norm_scale
          by (lra || (left; now apply Rinv_0_lt_compat)).
        fold n. rewrite Rinv_l, rpow_1_l; lra.
    - unfold pnorm_inverse at 2. rewrite <- Z, !Rmult_0_l, (power_norm_zero d q c i) by (auto; lra).
      unfold signed_power. rewrite Ropp_0. ring.
  Qed.

  Variable l1 : nonnegreal.

  Definition pnorm_step (x g : vec) (eta : R) : vec :=
    pnorm_inverse (soft_threshold (eta * l1) (gradient x - eta * g)).

  Program Definition pnorm : Setting :=
    {| geometry := pnorm_geometry; regulariser := elastic_net d l1 no_weight; step := pnorm_step |}.
  Next Obligation. easy. Qed.
  Next Obligation.
    intros x g eta y _ He _. apply (@thresholded_step_minimises pnorm_geometry); try easy. intros i Hi.
    pose proof (gradient_inverse (soft_threshold (eta * l1) (gradient x - eta * g)) i Hi) as Inverse.
    split; [easy|]. fold (pnorm_step x g eta) in Inverse. set (z := pnorm_step x g eta) in *. intros Hz.
    pose proof (entry_le_power_norm d p z i (Rlt_trans _ _ _ Rlt_0_1 (proj1 Hp)) Hi).
    pose proof (Rabs_pos_lt _ Hz).
    simpl. unfold gradient. rewrite Rmult_assoc, signed_power_times by lra.
    apply Rmult_lt_0_compat; [apply Rdiv_lt_0_compat|]; try apply rpow_positive; lra.
  Qed.
End PNorm.
