(** How a named theorem closes the statement that is generated from a claim file.

    Neither tactic does any arithmetic, so the two must agree in every constant. *)

From Mirrorcheck Require Export Theory.Lyapunov Ledger.Errata.
From Mirrorcheck Require Export Instances.Burg Instances.Entropy Instances.PNorm Instances.Polynomial.

Local Ltac by_hypothesis :=
  first [ eassumption | solve [eauto 2 using point_feasible] | exact I | reflexivity
        | exact (eq_refl : no_weight = 0 :> R) | apply le_n | apply le_S, le_n ].

(** Each link of the claim is an instance of the theorem. *)
Ltac proved_by theorem :=
  cbv zeta; intros; subst; repeat match goal with |- _ /\ _ => split end; intros;
  first [ eapply theorem; by_hypothesis | fail 1 "the theorem does not match the claim" ].

(** The theorem denies an instance of the claim. *)
Ltac refuted_by theorem :=
  let claim := fresh "claim" in
  first [ cbv zeta; intros claim; apply theorem; cbv zeta; intros; eapply claim; by_hypothesis
        | fail 1 "the theorem does not match the claim" ].
