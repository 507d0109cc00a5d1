(** The proximal point exists: for [rho > ell], [Phi + rho D(., x)] has a minimiser.

    It is built as the limit of the iteration that the Rust code runs, so nothing is assumed. *)

From Mirrorcheck Require Export Theory.ThreePoint.

Section Prox.
  Context {X : Setting} {P : Objective}.
  Variables (x : vec) (rho : R).

  (** The function to minimise, and the gradient of its smooth part. *)
  Definition proximal (y : vec) : R := Phi y + rho * D y x.
  Definition proximal_grad (y : vec) : vec := (grad y + rho * (grad_omega y - grad_omega x))%V.

  Fixpoint prox_iterate (n : nat) : vec :=
    match n with
    | O => x
    | S m => step (prox_iterate m) (proximal_grad (prox_iterate m)) (1 / (rho + ell))
    end.

  Definition prox : vec := fun i => limit (fun n => prox_iterate n i).
  Definition moreau : R := proximal prox.

  (** By A.1, its curvature relative to [omega] lies between [rho - ell] and [rho + ell]. *)
  Lemma proximal_curvature u y : feasible u -> point y ->
    (rho - ell) * D u y
    <= proximal u - proximal y - (<<proximal_grad y, u - y>> + r u - r y)
    <= (rho + ell) * D u y.
  Proof.
    intros Hu Hy. generalize (smooth_upper u y Hu Hy), (smooth_lower u y Hu Hy).
    unfold proximal, proximal_grad, Phi. rewrite (three_point_identity u y x). expand. lra.
  Qed.

  Hypothesis Hx : point x.
  Hypothesis Hrho : ell < rho.
  Let Hell : 0 < ell := ell_pos.
  Local Notation y := prox_iterate.

  (** One step from any point bounds the function from below. *)
  Lemma proximal_lower_bound v u : point v -> feasible u ->
    let z := step v (proximal_grad v) (1 / (rho - ell)) in
    proximal v + (<<proximal_grad v, z - v>> + r z - r v + (rho - ell) * D z v) <= proximal u.
  Proof.
    intros Hv Hu z. assert (Hk : 0 < rho - ell) by lra.
    assert (0 <= D u z) by (unfold z; auto using divergence_nonneg).
    generalize (proximal_curvature u v Hu Hv), (three_point_rho v (proximal_grad v) _ u Hv Hk Hu).
    simpl. fold z. rewrite !dot_sub_r. nra.
  Qed.

  Lemma iterate_point n : point (y n).
  Proof. induction n; simpl; [easy|]. apply step_point; [easy|]. apply Rdiv_lt_0_compat; lra. Qed.
  Local Hint Resolve iterate_point divergence_nonneg : core.

  (** Three-point, between the two curvature bounds. *)
  Lemma iterate_progress n u : feasible u ->
    (rho + ell) * D u (y (S n)) <= 2 * ell * D u (y n) + proximal u - proximal (y (S n)).
  Proof.
    intros Hu. assert (Hk : 0 < rho + ell) by lra.
    generalize (three_point_rho (y n) (proximal_grad (y n)) _ u (iterate_point n) Hk Hu),
      (proximal_curvature u (y n) Hu (iterate_point n)),
      (proximal_curvature (y (S n)) (y n) (point_feasible _ (iterate_point _)) (iterate_point n)).
    simpl. rewrite !dot_sub_r. lra.
  Qed.

  (** The values decrease and are bounded below, so they converge. *)
  Lemma values_converge :
    exists low, Un_cv (fun n => proximal (y n)) low /\ forall n, low <= proximal (y n).
  Proof.
    assert (Dec : Un_decreasing (fun n => proximal (y n))).
    { intros n. generalize (iterate_progress n (y n) ltac:(auto)). rewrite divergence_self.
      assert (0 <= D (y n) (y (S n))) by auto. nra. }
    destruct (decreasing_cv _ Dec) as [low H].
    - eexists. intros v [n ->]. apply Ropp_le_contravar, (proximal_lower_bound x); auto.
    - exists low. split; [easy|]. now apply decreasing_ineq.
  Qed.

  Section WithTheLimit.
    Variable low : R.
    Hypothesis Hcv : Un_cv (fun n => proximal (y n)) low.
    Hypothesis Hlow : forall n, low <= proximal (y n).
    Let rate := 2 * ell / (rho + ell).

    Lemma rate_bounds : 0 <= rate < 1.
    Proof. assert (rate * (rho + ell) = 2 * ell) by (unfold rate; field; lra). nra. Qed.

    (** Unrolling the progress: the excess over [proximal u - low] shrinks geometrically. *)
    Lemma linear_convergence u m k : feasible u ->
      (rho - ell) * D u (y (k + m)) - (proximal u - low)
      <= rate ^ k * ((rho - ell) * D u (y m) - (proximal u - low)).
    Proof.
      intros Hu. induction k; [simpl; lra|].
      apply Rle_trans with (rate * ((rho - ell) * D u (y (k + m)) - (proximal u - low))).
      - pose proof (iterate_progress (k + m) u Hu). pose proof (Hlow (S (k + m))).
        change (S k + m)%nat with (S (k + m)). apply Rmult_le_reg_l with (rho + ell); [lra|].
        rewrite <- Rmult_assoc. replace ((rho + ell) * rate) with (2 * ell) by (unfold rate; field; lra).
        nra.
      - simpl. rewrite Rmult_assoc. apply Rmult_le_compat_l; [apply rate_bounds|easy].
    Qed.

    Lemma low_is_lower_bound u : feasible u -> low <= proximal u.
    Proof.
      intros Hu. pose (c := (rho - ell) * D u (y O) - (proximal u - low)).
      enough (low - proximal u <= 0 * c) by lra.
      apply (cv_le (fun _ => low - proximal u) (fun k => rate ^ k * c)).
      - apply cv_const.
      - apply CV_mult; [apply cv_geometric, rate_bounds|apply cv_const].
      - intros k. pose proof (linear_convergence u O k Hu) as H. fold c in H.
        assert (0 <= D u (y (k + 0))) by auto. nra.
    Qed.

    Lemma iterates_close m n : (m <= n)%nat -> (rho - ell) * D (y m) (y n) <= proximal (y m) - low.
    Proof.
      intros Hmn. pose proof (linear_convergence (y m) m (n - m) ltac:(auto)) as H.
      rewrite Nat.sub_add, divergence_self in H by easy.
      pose proof (pow_le rate (n - m) (proj1 rate_bounds)). pose proof (Hlow m). nra.
    Qed.

    (** By strong convexity, every entry is a Cauchy sequence. *)
    Lemma iterates_converge : converges dim y prox.
    Proof.
      intros i Hi. apply cauchy_limit. intros eps He.
      destruct (Hcv ((rho - ell) * (eps ^ 2 / 8))) as [N HN]; [apply Rmult_lt_0_compat; nra|].
      specialize (HN N (le_n N)). apply Rabs_def2 in HN.
      assert (Near : forall n, (N <= n)%nat -> Rabs (y N i - y n i) < eps / 2).
      { intros n Hn. pose proof (iterates_close N n Hn).
        assert (D (y N) (y n) < eps ^ 2 / 8) by (apply Rmult_lt_reg_l with (rho - ell); lra).
        pose proof (strong_convexity (y N) (y n) ltac:(auto) ltac:(auto)).
        eapply Rle_lt_trans; [apply (entry_le_norm (y N - y n) i Hi)|nra]. }
      exists N. intros n m Hn Hm. generalize (Near n Hn), (Near m Hm). unfold R_dist. by_cases; lra.
    Qed.

    Lemma limit_point : point prox.
    Proof.
      apply (points_closed y prox ((proximal (y O) - low) / (rho - ell)) iterate_point iterates_converge).
      intros n. apply le_div; [lra|]. rewrite Rmult_comm. apply iterates_close. lia.
    Qed.

    (** The lower curvature bound at the limit passes to the limit, since [r] is continuous. *)
    Lemma limit_value : proximal prox <= low.
    Proof.
      pose (a := proximal_grad prox). pose (c := proximal prox - <<a, prox>> - r prox).
      enough (c + <<a, prox>> + r prox <= low) by (unfold c in *; lra).
      apply (cv_le (fun n => c + <<a, y n>> + r (y n)) (fun n => proximal (y n))); [|easy|].
      - apply CV_plus; [apply CV_plus; [apply cv_const|]|apply penalty_continuous, iterates_converge].
        apply (cv_dot _ (fun _ => a)); [intros ? ?; apply cv_const|apply iterates_converge].
      - intros n. generalize (proximal_curvature (y n) prox ltac:(auto) limit_point).
        assert (0 <= D (y n) prox) by auto using limit_point. unfold c, a. rewrite dot_sub_r. nra.
    Qed.
  End WithTheLimit.

  Theorem prox_point : point prox.
  Proof. destruct values_converge as (low & ? & ?). now apply (limit_point low). Qed.

  Theorem prox_minimises u : feasible u -> moreau <= proximal u.
  Proof.
    intros Hu. destruct values_converge as (low & ? & ?).
    apply Rle_trans with low; [now apply limit_value|now apply low_is_lower_bound].
  Qed.

  (** The function grows away from [prox], which is therefore the only minimiser. *)
  Theorem prox_growth u : feasible u -> (rho - ell) * D u prox <= proximal u - moreau.
  Proof.
    intros Hu. enough (0 <= <<proximal_grad prox, u - prox>> + r u - r prox).
    { generalize (proximal_curvature u prox Hu prox_point). unfold moreau. lra. }
    apply optimality with (c := rho + ell); [apply prox_point|lra| |easy]. intros v Hv.
    generalize (proximal_curvature v prox Hv prox_point), (prox_minimises v Hv). unfold moreau. lra.
  Qed.
End Prox.

#[global] Hint Resolve prox_point : core.
