(** Fact 1: the gradient of an MDP's value is Lipschitz from the norm [2,1] to the norm [2,inf]. *)

From Mirrorcheck Require Export Policy.Discounting Instances.Entropy.

Record MDP := {
  states : nat;
  actions : nat;
  discount : R;
  reward : nat -> vec;
  transition : nat -> nat -> vec;
  initial : vec;
  discount_range : 0 <= discount < 1;
  transition_law : forall s a, (s < states)%nat -> (a < actions)%nat -> distribution states (transition s a);
  initial_law : distribution states initial;
}.

Section Fact1.
  Variable mdp : MDP.
  Local Notation n := (states mdp).
  Local Notation k := (actions mdp).
  Local Notation gamma := (discount mdp).
  Local Notation horizon := (/ (1 - gamma)).
  Local Notation policy := (on_simplices n k).
  Let Hgamma := discount_range mdp.
  Implicit Types pi nu u c : vec.

  (** The chain that a policy induces, and its rewards. *)
  Definition chain pi (s : nat) : vec := fun s' => dot k (row k s pi) (fun a => transition mdp s a s').
  Definition earnings pi : vec := fun s => dot k (row k s pi) (reward mdp s).

  Definition state_value pi : vec := discounted n gamma (chain pi) (earnings pi).
  Definition action_value pi (s : nat) : vec :=
    fun a => reward mdp s a + gamma * dot n (transition mdp s a) (state_value pi).
  Definition occupancy pi : vec := fun s => dot n (initial mdp) (fun i => visits n gamma (chain pi) i s).

  (** The poster's V_p, to be minimised, and its gradient. *)
  Definition cost pi : R := - dot n (initial mdp) (state_value pi).
  Definition cost_gradient pi : vec :=
    fun i => - (occupancy pi (i / k)%nat * action_value pi (i / k) (i mod k)).

  Lemma cost_gradient_entry pi s a : (a < k)%nat ->
    row k s (cost_gradient pi) a = - (occupancy pi s * action_value pi s a).
  Proof.
    intros Ha. unfold row, cost_gradient. rewrite row_of, Nat.add_comm, Nat.mod_add, Nat.mod_small by lia.
    easy.
  Qed.

  Lemma policy_row pi s : policy pi -> (s < n)%nat -> distribution k (row k s pi).
  Proof. intros [Pos Total] Hs. split; [intros; now apply Pos, row_index|auto]. Qed.

  Lemma chain_law pi : policy pi -> forall s, (s < n)%nat -> distribution n (chain pi s).
  Proof.
    intros Hpi s Hs. destruct (policy_row pi s Hpi Hs) as [Pos Total]. split.
    - intros. apply sum_nonneg. intros. apply Rmult_le_pos; [auto|now apply transition_law].
    - unfold chain, dot. rewrite sum_swap, <- Total. apply sum_ext. intros a Ha.
      rewrite sum_scale, (proj2 (transition_law mdp s a Hs Ha)). ring.
  Qed.
  Local Hint Resolve policy_row chain_law transition_law initial_law : core.

  (** The occupancy turns rewards into their value at the start. *)
  Lemma occupancy_dot pi c u : policy pi -> solves n gamma (chain pi) c u ->
    dot n (occupancy pi) c = dot n (initial mdp) u.
  Proof.
    intros Hpi Hu. unfold occupancy. rewrite dot_assoc. apply dot_ext. intros. symmetry.
    apply solution_unique; auto.
  Qed.

  Lemma occupancy_mass pi : policy pi -> norm1 n (occupancy pi) = horizon.
  Proof.
    intros Hpi. rewrite <- (Rmult_1_l horizon), <- (mean_const n (initial mdp) (1 * horizon)) by auto.
    rewrite <- (occupancy_dot pi (vconst 1)) by auto using constant_solves.
    apply sum_ext. intros s _. unfold vconst. rewrite Rabs_pos_eq; [ring|].
    apply sum_nonneg. intros. apply Rmult_le_pos; [now apply initial_law|apply visits_nonneg; auto].
  Qed.

  Section TwoPolicies.
    Variables pi pi' : vec.
    Hypotheses (Hpi : policy pi) (Hpi' : policy pi').
    Local Notation distance := (norm21 n k (pi' - pi)).
    Let Hdistance : 0 <= distance := norm2_nonneg _ _.
    Let Hhorizon : 1 <= horizon := proj1 (horizon_equation gamma Hgamma).

    (** Two distributions disagree on [q] by at most half its range times their distance. *)
    Lemma row_difference s q low high : (s < n)%nat -> low <= high ->
      (forall a, (a < k)%nat -> low <= q a <= high) ->
      Rabs (dot k (row k s pi' - row k s pi) q) <= (high - low) / 2 * distance.
    Proof.
      intros Hs Hlh Hq.
      replace (dot k _ q) with (dot k (q - vconst ((low + high) / 2)) (row k s pi' - row k s pi))
        by (rewrite dot_comm; expand; rewrite !mean_const by auto; ring).
      eapply Rle_trans; [apply dot_le_bound with (c := (high - low) / 2)|apply Rmult_le_compat_l; [lra|]].
      - intros a Ha%Hq. apply abs_le. entrywise. lra.
      - eapply Rle_trans; [apply Rle_abs|].
        apply (entry_le_norm2 n (fun s => norm1 k (row k s (pi' - pi))) s Hs).
    Qed.

    (** The change in a discounted sum is itself a discounted sum, of the change in one step. *)
    Lemma occupancy_difference c b : 0 <= b -> (forall s, (s < n)%nat -> Rabs (c s) <= b) ->
      Rabs (dot n (occupancy pi' - occupancy pi) c) <= gamma * horizon ^ 2 * b * distance.
    Proof.
      intros Hb Hc. pose (u := discounted n gamma (chain pi) c).
      pose (u' := discounted n gamma (chain pi') c).
      assert (Hu : solves n gamma (chain pi) c u) by (apply discounted_solves; auto).
      assert (Hu' : solves n gamma (chain pi') c u') by (apply discounted_solves; auto).
      rewrite dot_sub_l, (occupancy_dot pi c u), (occupancy_dot pi' c u'), <- dot_sub_r by easy.
      apply abs_le, mean_between; [easy|]. intros i Hi. apply abs_le.
      replace (_ * distance) with (gamma * ((b * horizon - - (b * horizon)) / 2 * distance) * horizon) by lra.
      apply (solution_bound n gamma (chain pi') Hgamma (chain_law pi' Hpi')
        (fun s => gamma * dot k (row k s pi' - row k s pi) (fun a => dot n (transition mdp s a) u)));
          [| |easy];
        intros s Hs.
      - rewrite dot_sub_l, dot_sub_r, <- !dot_assoc. fold (chain pi s) (chain pi' s).
        generalize (Hu s Hs), (Hu' s Hs). entrywise. lra.
      - rewrite Rabs_mult, Rabs_pos_eq by lra. apply Rmult_le_compat_l; [lra|].
        apply row_difference; [easy|nra|]. intros a Ha. apply mean_between; [auto|]. intros j Hj.
        apply abs_le, (solution_bound n gamma (chain pi) Hgamma (chain_law pi Hpi) c); auto.
    Qed.

    Lemma occupancy_lipschitz : norm1 n (occupancy pi' - occupancy pi) <= gamma * horizon ^ 2 * distance.
    Proof.
      pose (sign s := if Rle_dec 0 ((occupancy pi' - occupancy pi)%V s) then 1 else -1).
      replace (norm1 n _) with (dot n (occupancy pi' - occupancy pi) sign)
        by (apply sum_ext; intros; unfold sign; by_cases; lra).
      eapply Rle_trans; [apply Rle_abs|]. eapply Rle_trans; [apply (occupancy_difference sign 1)|]; try lra.
      intros. unfold sign. by_cases; lra.
    Qed.

    (** The performance-difference lemma. *)
    Let advantage : vec := fun s => dot k (row k s pi' - row k s pi) (action_value pi s).

    Lemma value_difference : solves n gamma (chain pi') advantage (state_value pi' - state_value pi).
    Proof.
      intros s Hs. unfold advantage.
      change (action_value pi s)
        with (reward mdp s + gamma * (fun a => dot n (transition mdp s a) (state_value pi)))%V.
      expand. rewrite <- !dot_assoc. fold (chain pi s) (chain pi' s) (earnings pi s) (earnings pi' s).
      generalize (discounted_solves n gamma _ Hgamma (chain_law pi Hpi) (earnings pi) s Hs),
        (discounted_solves n gamma _ Hgamma (chain_law pi' Hpi') (earnings pi') s Hs).
      fold (state_value pi) (state_value pi'). entrywise. lra.
    Qed.

    Variables low high : R.
    Hypothesis Hrange : -1 <= low <= high /\ high <= 1.
    Hypothesis Hreward : forall s a, (s < n)%nat -> (a < k)%nat -> low <= reward mdp s a <= high.

    Lemma action_value_between s a : (s < n)%nat -> (a < k)%nat ->
      low * horizon <= action_value pi s a <= high * horizon.
    Proof.
      intros Hs Ha. assert (low * horizon <= dot n (transition mdp s a) (state_value pi) <= high * horizon).
      { apply mean_between; [auto|]. intros. apply discounted_between; auto. intros.
        apply mean_between; auto. }
      pose proof (Hreward s a Hs Ha). unfold action_value.
      replace (low * horizon) with (low + gamma * (low * horizon)) by (field; lra).
      replace (high * horizon) with (high + gamma * (high * horizon)) by (field; lra). nra.
    Qed.

    Let spread := (high * horizon - low * horizon) / 2 * distance.
    Let Hspread : 0 <= spread. Proof. apply Rmult_le_pos; nra. Qed.

    Lemma advantage_bound s : (s < n)%nat -> Rabs (advantage s) <= spread.
    Proof. intros. apply row_difference; [easy|nra|]. intros. now apply action_value_between. Qed.

    Lemma action_value_lipschitz s a : (s < n)%nat -> (a < k)%nat ->
      Rabs (action_value pi' s a - action_value pi s a) <= gamma * (spread * horizon).
    Proof.
      intros Hs Ha.
      assert (K : - (spread * horizon) <= dot n (transition mdp s a) (state_value pi' - state_value pi)
        <= spread * horizon).
      { apply mean_between; [auto|]. intros. apply abs_le.
        now apply (solution_bound _ _ _ Hgamma (chain_law pi' Hpi') _ _ _ value_difference advantage_bound). }
      rewrite dot_sub_r in K. apply abs_le. unfold action_value. nra.
    Qed.

    (** Bound the change of each factor of [occupancy * action_value], and the l2 norm over the states by
        the l1 norm. The constant is 2 for rewards in [-1, 1], and 3/2 for rewards in [0, 1]. *)
    Theorem fact_1 :
      norm2inf n k (cost_gradient pi' - cost_gradient pi)
        <= (1 + (high - low) / 2) * gamma * horizon ^ 3 * distance.
    Proof.
      assert (Hchange : 0 <= gamma * (spread * horizon)) by (apply Rmult_le_pos; nra).
      apply Rle_trans with
        (horizon * norm1 n (occupancy pi' - occupancy pi) + gamma * (spread * horizon)
          * norm1 n (occupancy pi')).
      - eapply Rle_trans; [apply norm2_le_norm1|]. unfold norm1.
        do 2 rewrite <- sum_scale. rewrite <- sum_add. apply sum_le. intros s Hs.
        rewrite Rabs_pos_eq by apply max_abs_nonneg.
        apply max_abs_le; [apply Rplus_le_le_0_compat; apply Rmult_le_pos; auto using Rabs_pos; lra|].
        intros a Ha.
        replace (row k s _ a) with (- (action_value pi s a * (occupancy pi' - occupancy pi)%V s
                                       + (action_value pi' s a - action_value pi s a) * occupancy pi' s)).
        + rewrite Rabs_Ropp. eapply Rle_trans; [apply Rabs_triang|]. rewrite !Rabs_mult.
          apply Rplus_le_compat; apply Rmult_le_compat_r; auto using Rabs_pos, action_value_lipschitz.
          apply abs_le. generalize (action_value_between s a Hs Ha). nra.
        + generalize (cost_gradient_entry pi s a Ha), (cost_gradient_entry pi' s a Ha). unfold row. entrywise.
          lra.
      - rewrite occupancy_mass by easy.
        pose proof occupancy_lipschitz as K. apply (Rmult_le_compat_l horizon) in K; unfold spread; lra.
    Qed.

    (** The remainder is of second order, so [cost_gradient] is indeed the gradient of [cost]. *)
    Theorem cost_remainder :
      Rabs (bregman (n * k) cost cost_gradient pi' pi)
        <= (high - low) * gamma * horizon ^ 3 * (distance ^ 2 / 2).
    Proof.
      assert (Linear : dot (n * k) (cost_gradient pi) (pi' - pi) = -1 * dot n (occupancy pi) advantage).
      { unfold advantage, dot. rewrite sum_rows, <- sum_scale. apply sum_ext. intros s _. gather.
        apply sum_ext. intros a Ha. generalize (cost_gradient_entry pi s a Ha). unfold row. entrywise.
        intros ->. ring. }
      generalize (occupancy_difference advantage spread Hspread advantage_bound).
      unfold bregman, cost.
      rewrite Linear, dot_sub_l, (occupancy_dot pi' _ _ Hpi' value_difference), dot_sub_r.
      rewrite !abs_le. unfold spread. lra.
    Qed.
  End TwoPolicies.
End Fact1.

(** The constant is 2 for rewards in [-1, 1], and 3/2 for rewards in [0, 1]. *)
Corollary fact_1_for_rewards :
  let holds least factor := forall mdp (n := states mdp) (k := actions mdp) (gamma := discount mdp),
    (forall s a, (s < n)%nat -> (a < k)%nat -> least <= reward mdp s a <= 1) ->
    forall pi pi', on_simplices n k pi -> on_simplices n k pi' ->
    norm2inf n k (cost_gradient mdp pi' - cost_gradient mdp pi)
    <= factor * gamma * (/ (1 - gamma)) ^ 3 * norm21 n k (pi' - pi) in
  holds (-1) 2 /\ holds 0 (3 / 2).
Proof.
  split; intros mdp n k gamma Range pi pi' Hpi Hpi';
    (eapply Rle_trans; [eapply (fact_1 mdp pi pi' Hpi Hpi'), Range; lra|]); fold n k gamma; lra.
Qed.
