(** The witnesses against statements that are false as printed on the poster. *)

From Mirrorcheck Require Export Instances.Lemma1b Instances.Polynomial Policy.Fact1.

Definition unit_weight : nonnegreal := mknonnegreal 1 Rle_0_1.

(** Lemma 1b: at [x = 1/2] and [rho = 2] the ratio is 3, not [2 / x = 4]. *)
Theorem erratum_lemma_1b :
  ~ forall (l1 l2 : nonnegreal)
    (X := euclidean (free 1) l1 l2) bound H (P := objective (parabola [2] []) bound H)
           (x : vec) rho,
      l1 = 1 :> R -> l2 = 0 :> R -> 0 < rho -> 0 < x O -> x O <= 1 ->
        2 / Rabs (x O) * bgm x rho <= bfbe x rho.
Proof.
  intros Claim. assert (Small : Rabs (entries [2] O) <= 2) by (unfold entries; simpl; by_cases; lra).
  specialize (Claim unit_weight no_weight 2 (parabola_certified _ _ _ [2] [] Small) (fun _ => 1 / 2) 2
                eq_refl eq_refl).
  lapply Claim; [|lra]. unfold bfbe, bgm, model. set (z := forward _ 2).
  assert (Step : z O = 0) by (unfold z, forward; on_the_line; by_cases; lra).
  clearbody z. on_the_line. rewrite Step, Rabs_R0, Rabs_pos_eq; lra.
Qed.

(** The remark, with constraints: for [F(x) = x] on [0, 1], at [x = 1/2] and [rho = 1], the measures are 3/4
    and 1/4. *)
Theorem erratum_remark (X := euclidean (box 1 0 1 Rle_0_1) no_weight no_weight) :
  ~ forall f bound H (P := objective f bound H) x rho, point x -> 0 < rho ->
      bfbe x rho = bgm x rho /\ bgm x rho = norm (grad x) ^ 2.
Proof.
  intros Claim. assert (Small : Rabs (entries [] O) <= 2) by (unfold entries; simpl; by_cases; lra).
  specialize (Claim _ 2 (parabola_certified _ _ _ [] [1] Small) (fun _ => 1 / 2) 1).
  destruct Claim as [Same _]; [simpl; intros; lra|lra|]. revert Same.
  unfold bfbe, bgm, model. set (z := forward _ 1).
  assert (Step : z O = 0) by (unfold z, forward; on_the_line; by_cases; lra).
  clearbody z. on_the_line. rewrite Step. lra.
Qed.

(** Entropy's divergence without its linear terms: at [x = 1] and [y = 2] they add 1. *)
Theorem erratum_entropy_divergence (W := orthant_entropy 1) :
  ~ forall x y, point x -> point y -> D x y = sum dim (fun i => x i * ln (x i / y i)).
Proof.
  intros Claim. assert (Hx : point (fun _ => 1)) by (split; intros; (easy || lra)).
  assert (Hy : point (fun _ => 2)) by (split; intros; (easy || lra)).
  generalize (Claim _ _ Hx Hy), (proj2 (entropy_divergence _ _ _ _ Hx Hy)). unfold W, orthant_entropy. simpl.
  lra.
Qed.

Section TwoActions.
  Let X := entropy 1 2 Nat.lt_0_2 no_weight.
  Local Existing Instance X.

  Local Lemma mixture t : 0 < t < 1 -> point (entries [t; 1 - t]).
  Proof. intros. repeat split; intros [|[|i]] ?; simpl in *; try lia; unfold row, entries; simpl; lra. Qed.

  (** The SMPG update without the policy in its denominator halves a uniform policy at a zero gradient. *)
  Theorem erratum_smpg_update : ~ forall x (g : vec) eta i, point x -> 0 < eta -> (i < dim)%nat ->
    step x g eta i = x i * exp (- eta * g i) / sum dim (fun j => exp (- eta * g j)).
  Proof.
    intros Claim. generalize (Claim _ (fun _ => 0) 1 O (mixture (1 / 2) ltac:(lra)) Rlt_0_1 Nat.lt_0_2).
    unfold X. rewrite smpg_update by apply Nat.lt_0_2. unfold entries. simpl. rewrite Rmult_0_r, exp_0.
    replace (0 + _ + (1 - 1 / 2) * 1) with 1 by lra. replace (0 + 1 + 1) with 2 by lra. lra.
  Qed.

  (** Entropy is not smooth: dividing an entry by [exp 300] moves the gradient by 300. *)
  Theorem smooth_entropy : ~ forall x y, point x -> point y ->
    dual_norm (grad_omega x - grad_omega y) <= 100 * norm (x - y).
  Proof.
    intros Claim.
    assert (Small : 0 < exp (-300) < 1)
      by (rewrite <- exp_0; split; [apply exp_pos|apply exp_increasing; lra]).
    generalize (Claim _ _ (mixture (1 / 2) ltac:(lra)) (mixture (1 / 2 * exp (-300)) ltac:(lra))).
    simpl. rewrite norm21_one_row, norm2inf_one_row. unfold norm1, entries. entrywise. simpl.
    rewrite (ln_mult (1 / 2)), ln_exp by lra. by_cases; lra.
  Qed.
End TwoActions.

(** Nor is the polynomial geometry: for [q = 2] the gradient at 10 is 1010. *)
Theorem smooth_polynomial (X := polynomial 1 (mknonnegreal 2 (Rlt_le _ _ Rlt_0_2)) no_weight) :
  ~ forall x y, dual_norm (grad_omega x - grad_omega y) <= 100 * norm (x - y).
Proof.
  assert (Line : forall v, norm2 1 v = Rabs (v O)).
  { intros. rewrite <- sqrt_Rsqr_abs. apply (f_equal sqrt), Rplus_0_l. }
  intros Claim. generalize (Claim (fun _ => 10) (fun _ => 0)). simpl. rewrite !Line. entrywise.
  rewrite !rpow_2_r, !pow2_abs by apply Rabs_pos. by_cases; lra.
Qed.

(** Fact 1 without a bound on the rewards. In state 0, action 0 stays and pays 12, and action 1 leaves for
    state 1, which pays nothing for ever. *)
Section UnboundedRewards.
  Local Ltac two_point_law := split; [intros [|[|i]] ?; try lia|]; unfold entries; simpl; lra.

  Definition stay_or_leave : MDP.
  Proof.
    refine {| states := 2; actions := 2; discount := 1 / 2;
              reward s a := if (s + a =? 0)%nat then 12 else 0;
              transition s a := if (s + a =? 0)%nat then entries [1; 0] else entries [0; 1];
              initial := entries [1; 0] |};
      [abstract lra|abstract (intros; destruct (_ =? _)%nat; two_point_law)|abstract two_point_law].
  Defined.

  (** The policy that stays with probability [t]. *)
  Let staying (t : R) : vec := entries [t; 1 - t; 1; 0].

  Local Lemma staying_policy t : 0 <= t <= 1 -> on_simplices 2 2 (staying t).
  Proof.
    intros.
    split; [intros [|[|[|[|i]]]] ?|intros [|[|s]] ?]; try lia; unfold staying, entries, row; simpl; lra.
  Qed.

  (** Solve Bellman's equation for the value, and for the visits to state 0. *)
  Local Lemma staying_gradient t : 0 <= t <= 1 ->
    cost_gradient stay_or_leave (staying t) O = - (2 / (2 - t) * (24 / (2 - t))).
  Proof.
    intros Ht. pose proof (staying_policy t Ht) as Policy.
    assert (Solves : forall c : vec, c 1%nat = 0 ->
              solves 2 (1 / 2) (chain stay_or_leave (staying t)) c (entries [2 * c O / (2 - t); 0])).
    { intros c Hc [|[|i]] ?; try lia; unfold chain, dot, row, staying; simpl; unfold entries; simpl;
        [field|]; lra. }
    assert (Value := solution_unique 2 _ _ (discount_range stay_or_leave)
      (chain_law stay_or_leave _ Policy) _ _
      (Solves (earnings stay_or_leave (staying t)) ltac:(unfold earnings, dot; simpl; ring)) O Nat.lt_0_2).
    assert (Visits := occupancy_dot stay_or_leave _ _ _ Policy (Solves (entries [1; 0]) eq_refl)).
    change (discounted _ _ _ _ O) with (state_value stay_or_leave (staying t) O) in Value.
    unfold cost_gradient, action_value, dot in *. simpl in *. rewrite <- Value.
    replace (occupancy _ _ O) with (2 / (2 - t)) by (unfold entries in Visits; simpl in Visits; lra).
    unfold earnings, dot, row, staying, entries. simpl. field. lra.
  Qed.

  (** The two pure policies are at distance 2, and their gradients at 36, not [8 * 2] or less. *)
  Theorem erratum_fact_1 : exists pi pi', on_simplices 2 2 pi /\ on_simplices 2 2 pi' /\
    2 * (1 / 2) / (1 - 1 / 2) ^ 3 * norm21 2 2 (pi' - pi)
    < norm2inf 2 2 (cost_gradient stay_or_leave pi' - cost_gradient stay_or_leave pi).
  Proof.
    exists (staying 1), (staying 0). do 2 (split; [apply staying_policy; lra|]).
    assert (Near : norm21 2 2 (staying 0 - staying 1) <= 2).
    { eapply Rle_trans; [apply norm2_le_norm1|]. unfold norm1, row, staying, entries. entrywise. simpl.
      by_cases; lra. }
    set (g := (cost_gradient _ _ - _)%V).
    assert (g O = 36) by (unfold g, vsub; rewrite !staying_gradient; lra).
    assert (Far : g O <= norm2inf 2 2 g); [|lra].
    eapply Rle_trans; [|apply (entry_le_norm2 2 _ O); lia].
    eapply Rle_trans, Rle_abs. eapply Rle_trans; [apply Rle_abs|apply (le_max_abs 2 (row 2 0 g) O); lia].
  Qed.
End UnboundedRewards.

Corollary fact_1_needs_bounded_rewards : ~ forall mdp (n := states mdp) (k := actions mdp) (gamma := discount mdp),
  forall pi pi', on_simplices n k pi -> on_simplices n k pi' ->
  norm2inf n k (cost_gradient mdp pi' - cost_gradient mdp pi)
  <= 2 * gamma * (/ (1 - gamma)) ^ 3 * norm21 n k (pi' - pi).
Proof.
  intros Claim. destruct erratum_fact_1 as (pi & pi' & Hpi & Hpi' & Far).
  generalize (Claim stay_or_leave pi pi' Hpi Hpi'). rewrite pow_inv. now apply Rlt_not_le.
Qed.
