(** Lyapunov descent: (L) for every noise vector, and (EL) in expectation. *)

From Mirrorcheck Require Export Theory.Sandwich Base.Probability.

Section Lyapunov.
  Context {X : Setting} {P : Objective}.
  Let Hell : 0 < ell := ell_pos.

  (** Young's inequality, paid for by a divergence. *)
  Lemma noise_against_divergence psi x z eta c : point x -> feasible z -> 0 < eta -> 0 < c ->
    eta * <<psi, x - z>> <= eta ^ 2 * dual_norm psi ^ 2 / (2 * c) + c * D z x.
  Proof.
    intros Hx Hz He Hc. generalize (holder psi (x - z)), (strong_convexity z x Hz Hx).
    generalize (young (eta * dual_norm psi) (norm (z - x)) c Hc).
    rewrite Rpow_mult_distr, (norm_sym x z). nra.
  Qed.

  (** (L). Try [prox x] in [moreau next]; then three-point at [prox x], A.1 twice, the left half of
      the sandwich, and Young's inequality. *)
  Theorem lyapunov_descent x psi rho eta : point x -> ell < rho -> 0 < eta -> eta * ell < 1 ->
    let next := step x (grad x + psi) eta in
    let hat := prox x rho in
    let progress := eta * rho * bfbe x (rho + ell) / (2 * (rho + ell)) + eta * rho * (rho - ell) * D hat x in
    let error := eta * rho * <<psi, hat - x>> + rho * eta ^ 2 * dual_norm psi ^ 2 / (2 * (1 - eta * ell)) in
    moreau next rho + eta * rho * Phi next <= moreau x rho + eta * rho * Phi x - progress + error.
  Proof.
    intros Hx Hr He Hs z p. cbv zeta.
    assert (Hz : point z) by (unfold z; auto). assert (Hp : feasible p) by (unfold p; auto).
    pose proof (prox_minimises z rho Hz Hr p Hp) as Try.
    pose proof (three_point x (grad x + psi) eta p Hx He Hp) as Three. cbv zeta in Three. fold z in Three.
    pose proof (smooth_lower p x Hp Hx) as Lower.
    pose proof (smooth_upper z x ltac:(auto) Hx) as Upper.
    pose proof (proj1 (sandwich x rho Hx Hr)) as Sandwich.
    pose proof (noise_against_divergence psi x z eta (1 - eta * ell) Hx ltac:(auto) He ltac:(lra)) as Young.
    apply (Rmult_le_compat_l eta) in Lower, Upper, Sandwich; try lra.
    assert (Sum : D p z + eta * Phi z
      <= D p x + eta * Phi x - eta * (bfbe x (rho + ell) / (2 * (rho + ell))) - eta * (rho - ell) * D p x
         + eta * <<psi, p - x>> + eta ^ 2 * dual_norm psi ^ 2 / (2 * (1 - eta * ell))).
    { unfold moreau, proximal in Sandwich. fold p in Sandwich. unfold Phi in *. expand. lra. }
    apply (Rmult_le_compat_l rho) in Sum; [|lra].
    change (moreau x rho) with (proximal x rho p). unfold proximal in *. lra.
  Qed.

  (** With [eta <= 1 / (2 ell)], the last term of (L) is at most [rho eta^2 |psi|^2]. *)
  Corollary lyapunov_short_step x psi rho eta : point x -> ell < rho -> 0 < eta -> eta * ell <= 1 / 2 ->
    let next := step x (grad x + psi) eta in
    moreau next rho + eta * rho * Phi next
    <= moreau x rho + eta * rho * Phi x - eta * rho * bfbe x (rho + ell) / (2 * (rho + ell))
       - eta * rho * (rho - ell) * D (prox x rho) x + eta * rho * <<psi, prox x rho - x>>
       + rho * eta ^ 2 * dual_norm psi ^ 2.
  Proof.
    intros Hx Hr He Hs. eapply Rle_trans; [apply lyapunov_descent; auto; lra|].
    set (square := rho * eta ^ 2 * dual_norm psi ^ 2). assert (0 <= square) by (apply Rmult_le_pos; nra).
    assert (square / (2 * (1 - eta * ell)) <= square) by (apply div_le; nra). lra.
  Qed.

  (** In expectation the inner product vanishes, and the divergence can be dropped. *)
  Theorem lyapunov_in_expectation p noise x rho eta : centred dim p noise ->
    point x -> ell < rho -> 0 < eta -> eta * ell <= 1 / 2 ->
    let next w := step x (grad x + noise w) eta in
    E p (fun w => moreau (next w) rho + eta * rho * Phi (next w))
    <= moreau x rho + eta * rho * Phi x - eta * rho * bfbe x (rho + ell) / (2 * (rho + ell))
       + rho * eta ^ 2 * E p (fun w => dual_norm (noise w) ^ 2).
  Proof.
    intros Hc Hx Hr He Hs next.
    eapply Rle_trans; [apply E_le; intros w _; now apply lyapunov_short_step|].
    rewrite !E_add, !E_const, !E_scale, E_dot by easy.
    assert (0 <= eta * rho * (rho - ell) * D (prox x rho) x); [|lra].
    repeat apply Rmult_le_pos; try lra. auto using divergence_nonneg.
  Qed.

  (** [low] is the poster's Phi*: any lower bound on the objective. *)
  Definition lower_bound (low : R) : Prop := forall x, feasible x -> low <= Phi x.

  (** The poster's lambda, where [previous] is the step size that led to [x]. *)
  Definition lyapunov (low rho previous : R) (x : vec) : R :=
    moreau x rho - low + previous * rho * (Phi x - low).

  (** Both of its parts lie between 0 and the gap [Phi x - low]. *)
  Lemma lyapunov_bounds low rho previous x : lower_bound low -> point x -> ell < rho ->
    previous * rho * (Phi x - low) <= lyapunov low rho previous x <= (1 + previous * rho) * (Phi x - low).
  Proof.
    intros Hl Hx Hr. unfold lyapunov.
    generalize (objective_at_prox x rho Hx Hr), (moreau_le_objective x rho Hx Hr),
      (Hl (prox x rho) ltac:(auto)).
    lra.
  Qed.

  Lemma lyapunov_nonneg low rho previous x : lower_bound low -> point x -> ell < rho -> 0 <= previous ->
    0 <= lyapunov low rho previous x.
  Proof.
    intros Hl Hx Hr Hp. eapply Rle_trans; [|now apply lyapunov_bounds].
    pose proof (Hl x ltac:(auto)). repeat apply Rmult_le_pos; lra.
  Qed.

  Lemma lyapunov_monotone low rho eta previous x : low <= Phi x -> ell < rho -> eta <= previous ->
    lyapunov low rho eta x <= lyapunov low rho previous x.
  Proof. intros. apply Rplus_le_compat_l. repeat apply Rmult_le_compat_r; lra. Qed.

  (** The same bound for lambda, for any [rho]: only constants differ. *)
  Lemma lyapunov_step p noise variance low x rho eta : centred dim p noise ->
    E p (fun w => dual_norm (noise w) ^ 2) <= variance ->
    point x -> ell < rho -> 0 < eta -> eta * ell <= 1 / 2 ->
    E p (fun w => lyapunov low rho eta (step x (grad x + noise w) eta))
    <= lyapunov low rho eta x - eta * rho * bfbe x (rho + ell) / (2 * (rho + ell)) + rho * eta ^ 2 * variance.
  Proof.
    intros Hc Hv Hx Hr He Hs. pose proof (lyapunov_in_expectation p noise x rho eta Hc Hx Hr He Hs) as H.
    apply (Rmult_le_compat_l (rho * eta ^ 2)) in Hv; [|nra]. cbv beta zeta in H.
    rewrite (E_ext _ _ (fun w => moreau (step x (grad x + noise w) eta) rho
      + eta * rho * Phi (step x (grad x + noise w) eta) + - (1 + eta * rho) * low))
      by (intros; unfold lyapunov; ring).
    rewrite E_add, E_const. unfold lyapunov. lra.
  Qed.

  (** (EL): the case [rho = 2 ell], where a shorter step only lowers lambda. *)
  Theorem expected_lyapunov p noise variance low x eta previous : centred dim p noise ->
    E p (fun w => dual_norm (noise w) ^ 2) <= variance ->
    low <= Phi x -> point x -> 0 < eta <= previous -> eta * ell <= 1 / 2 ->
    E p (fun w => lyapunov low (2 * ell) eta (step x (grad x + noise w) eta))
    <= lyapunov low (2 * ell) previous x - eta / 3 * bfbe x (3 * ell) + 2 * ell * eta ^ 2 * variance.
  Proof.
    intros Hc Hv Hl Hx [He Hp] Hs. eapply Rle_trans; [apply (lyapunov_step p noise variance); auto; lra|].
    assert (lyapunov low (2 * ell) eta x <= lyapunov low (2 * ell) previous x)
      by (apply lyapunov_monotone; auto; lra).
    replace (2 * ell + ell) with (3 * ell) by ring.
    replace (eta * (2 * ell) * bfbe x (3 * ell) / (2 * (3 * ell))) with (eta / 3 * bfbe x (3 * ell))
      by (field; lra).
    lra.
  Qed.

  (** (EL) written out, for the exact variance and a bound that is [s] below [Phi x]. *)
  Corollary expected_descent p noise x s eta eta1 : centred dim p noise ->
    point x -> 0 < s -> 0 < eta -> eta <= eta1 -> eta1 <= 1 / (2 * ell) ->
    let low := Phi x - s in
    let lambda u previous := moreau u (2 * ell) - low + previous * 2 * ell * (Phi u - low) in
    E p (fun w => lambda (step x (grad x + noise w) eta) eta)
    <= lambda x eta1 - eta / 3 * bfbe x (3 * ell)
      + 2 * ell * eta ^ 2 * E p (fun w => dual_norm (noise w) ^ 2).
  Proof.
    intros Hc Hx Hs He Hp Hshort low lambda.
    assert (Same : forall u previous, lambda u previous = lyapunov low (2 * ell) previous u)
      by (intros; unfold lambda, lyapunov; ring).
    rewrite Same, (E_ext _ _ _ (fun w => Same _ eta)).
    assert (1 / (2 * ell) * ell = 1 / 2) by (field; lra).
    apply expected_lyapunov; auto; unfold low; nra.
  Qed.
End Lyapunov.
