(** How a named theorem closes the statement that is generated from a claim file.

    No tactic does arithmetic on the claim, so the two must agree in every constant. *)

From Mirrorcheck Require Export Claims.Replay Theory.Theorem2 Theory.Theorem3 Policy.Corollary2 Ledger.Errata.
From Mirrorcheck Require Export Instances.Burg Instances.Entropy Instances.PNorm Instances.Polynomial.

(** A.1 is what [F] means. Instances/Quadratic.v shows that the search's quadratics have it. *)
Theorem relative_smoothness {X : Setting} {P : Objective} x y : feasible x -> point y ->
  - ell * D x y <= F x - F y - <<grad y, x - y>> <= ell * D x y.
Proof. intros Hx Hy. generalize (smooth_upper x y Hx Hy), (smooth_lower x y Hx Hy). lra. Qed.

Local Ltac by_hypothesis :=
  first [ eassumption | solve [eauto 2 using point_feasible] | exact I | reflexivity
        | exact (eq_refl : no_weight = 0 :> R) | apply le_n | apply le_S, le_n
        | intros ? _; eapply mean_noise; eassumption ].

(** Each link of the claim is an instance of the theorem. *)
Ltac proved_by theorem :=
  cbv zeta; intros; subst; repeat match goal with |- _ /\ _ => split end; intros;
  first [ eapply theorem; by_hypothesis | fail 1 "the theorem does not match the claim" ].

(** The statement is the theorem, but for the order of its hypotheses. *)
Ltac restates theorem :=
  first [ exact theorem | cbv zeta; intros; eapply theorem; multimatch goal with H : _ |- _ => exact H end
        | fail 1 "the theorem does not match the claim" ].

(** The operations of the errata are defined at their witnesses. *)
Local Ltac is_defined :=
  match goal with
  | |- Rabs _ <> 0 => apply Rabs_no_R0, positive_nonzero; assumption
  | |- sum _ _ <> 0 => apply positive_nonzero, sum_pos; [apply Nat.lt_0_succ|intros; apply exp_pos]
  | H : point ?y |- forall i, _ -> ?y i <> 0 => intros; now apply positive_nonzero, H
  | H : point ?x, K : point ?y |- forall i, _ -> 0 < ?x i / ?y i => intros; apply Rdiv_lt_0_compat; [now apply H|now apply K]
  end.

(** The theorem denies an instance of the claim. *)
Ltac refuted_by theorem :=
  let claim := fresh "claim" in
  first [ cbv zeta; intros claim; apply theorem; cbv zeta; intros; eapply claim; try by_hypothesis; is_defined
        | fail 1 "the theorem does not match the claim" ].
