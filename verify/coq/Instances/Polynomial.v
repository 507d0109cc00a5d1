(** The polynomial geometry [|x|^2 / 2 + |x|^(q+2) / (q+2)], for any real [q >= 0], with an l1 penalty. *)

From Mirrorcheck Require Export Instances.ElasticNet.

#[local] Obligation Tactic := unfold D; cbn [dim point omega grad_omega].

Section Polynomial.
  Variables (d : nat) (q : nonnegreal).
  Let Hq : 0 <= q := cond_nonneg q.
  Let growth (x : vec) := dot d x x / 2 + rpow (norm2 d x) (q + 2) / (q + 2).
  Let gradient (x : vec) : vec := ((1 + rpow (norm2 d x) q)%R * x)%V.

  (** The second term is convex: the tangent of a power, then Cauchy-Schwarz. *)
  Lemma polynomial_strongly_convex x y : norm2 d (x - y) ^ 2 / 2 <= bregman d growth gradient x y.
  Proof.
    pose proof (norm2_nonneg d x) as Hx. pose proof (norm2_nonneg d y) as Hy.
    pose proof (rpow_tangent (q + 1) _ _ ltac:(lra) Hx Hy) as T.
    replace (q + 1 + 1) with (q + 2) in T by ring. rewrite rpow_succ in T by easy.
    assert (Convex : rpow (norm2 d y) q * (dot d y x - dot d y y)
                     <= (rpow (norm2 d x) (q + 2) - rpow (norm2 d y) (q + 2)) / (q + 2)).
    { apply Rle_trans with (rpow (norm2 d y) q * (norm2 d y * norm2 d x - norm2 d y ^ 2));
        [|apply le_div; lra].
      apply Rmult_le_compat_l; [apply rpow_nonneg|]. rewrite norm2_sq. generalize (cauchy_schwarz d y x).
      lra. }
    rewrite norm2_sq. unfold bregman, growth, gradient. expand. rewrite (dot_comm d x y). lra.
  Qed.

  Local Lemma gradient_continuous x y i : continuity_pt (fun t => gradient (towards x y t) i) 0.
  Proof.
    assert (Entry : forall j, continuity_pt (fun t => towards x y t j) 0) by (intros; entrywise; reg).
    assert (Power : continuity_pt (fun t => rpow (norm2 d (towards x y t)) q) 0).
    { apply (continuity_pt_comp _ (fun n => rpow n q)); [|auto using rpow_continuous, norm2_nonneg].
      apply (continuity_pt_comp _ sqrt); [|apply continuity_pt_sqrt, dot_self_nonneg].
      apply continuous_sum. intros. now apply continuity_pt_mult. }
    apply continuity_pt_mult, Entry. apply continuity_pt_plus, Power. reg.
  Qed.

  Program Definition polynomial_geometry : Geometry := {|
    potential := {| dim := d; point _ := True; omega := growth; grad_omega := gradient |};
    feasible _ := True;
    norm := norm2 d;
    dual_norm := norm2 d;
    norm_laws := norm2_seminorm d;
    dual_norm_laws := norm2_seminorm d;
    entry_le_norm := entry_le_norm2 d;
    holder := cauchy_schwarz d;
  |}.
  Next Obligation. easy. Qed.
  Next Obligation. easy. Qed.
  Next Obligation. easy. Qed.
  Next Obligation. easy. Qed.
  Next Obligation. intros. apply polynomial_strongly_convex. Qed.
  Next Obligation.
    intros x y eps _ _. apply differentiable_of_continuous; [|apply gradient_continuous]. intros u v.
    generalize (polynomial_strongly_convex u v). nra.
  Qed.

  (** The factor [t] with [t (1 + (t |c|)^q) = 1], so that the gradient at [t c] is [c]. *)
  Lemma contraction c : {t | 0 <= t <= 1 /\ t * (1 + rpow (t * norm2 d c) q) - 1 = 0}.
  Proof.
    apply (root_between (fun t => t * (1 + rpow (t * norm2 d c) q) - 1)); [lra| |].
    - intros t Ht. apply continuity_pt_minus; [|reg]. apply continuity_pt_mult; [reg|].
      apply continuity_pt_plus; [reg|]. apply (continuity_pt_comp _ (fun n => rpow n q)); [reg|].
      apply rpow_continuous, Rmult_le_pos, norm2_nonneg; easy.
    - generalize (rpow_nonneg (1 * norm2 d c) q). lra.
  Qed.

  Variable l1 : nonnegreal.

  Definition polynomial_step (x g : vec) (eta : R) : vec :=
    let c := soft_threshold (eta * l1) (gradient x - eta * g) in (proj1_sig (contraction c) * c)%V.

  Program Definition polynomial : Setting :=
    {| geometry := polynomial_geometry; regulariser := elastic_net d l1 no_weight; step := polynomial_step |}.
  Next Obligation. easy. Qed.
  Next Obligation.
    intros x g eta y _ He _. apply (@thresholded_step_minimises polynomial_geometry); try easy. intros i _.
    simpl. unfold polynomial_step. set (c := soft_threshold _ _).
    destruct (contraction c) as (t & Ht & Root). simpl. apply Rminus_diag_uniq in Root. unfold gradient.
    rewrite norm2_scale by easy. entrywise. split.
    - transitivity (t * (1 + rpow (t * norm2 d c) q) * c i); [|rewrite Root]; ring.
    - generalize (t * c i), (rpow_nonneg (t * norm2 d c) q). intros z ? ?. assert (0 < z * z) by nra. nra.
  Qed.
End Polynomial.
