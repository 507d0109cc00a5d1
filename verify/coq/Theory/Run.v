(** A run of stochastic mirror descent, with noise of finite support that may depend on the past. *)

From Mirrorcheck Require Export Theory.Lyapunov.

Class Run {X : Setting} := {
  start : vec;
  start_point : point start;
  (** The step size at each time. *)
  rate : nat -> R;
  rate_pos : forall t, 0 < rate t;
  (** Given the past: the distribution of the next draw, and the noise at each of its outcomes. *)
  law : history -> Sample;
  psi : history -> nat -> vec;
  unbiased : forall h, centred dim (law h) (psi h);
}.

Section Run.
  Context {X : Setting} {P : Objective} {run : Run}.

  (** The iterate x_t after the [t] draws of [h]. *)
  Fixpoint iterate (h : history) : vec :=
    match h with
    | nil => start
    | w :: past => step (iterate past) (grad (iterate past) + psi past w) (rate (length past))
    end.

  Lemma iterate_is_point h : point (iterate h).
  Proof. induction h; simpl; auto using start_point, rate_pos. Qed.

  (** The expectation of [f (x_t)]. *)
  Definition mean (t : nat) (f : vec -> R) : R := Expect law t (fun h => f (iterate h)).

  (** A.2. *)
  Definition bounded_variance (variance : R) : Prop :=
    forall h, E (law h) (fun w => dual_norm (psi h w) ^ 2) <= variance.

  (** The step size before time [t], which is [1 / (2 ell)] at the start. *)
  Definition previous_rate (t : nat) : R := match t with O => 1 / (2 * ell) | S t' => rate t' end.

  (** The step sizes start at [1 / (2 ell)] or below, and never increase. *)
  Definition short_steps : Prop := forall t, rate t <= previous_rate t.

  Lemma previous_rate_pos t : 0 < previous_rate t.
  Proof. destruct t; [|apply rate_pos]. pose proof ell_pos. apply Rdiv_lt_0_compat; lra. Qed.

  Lemma rate_le_first t : short_steps -> rate t <= rate O.
  Proof. intros H. induction t; [lra|]. generalize (H (S t)). simpl. lra. Qed.

  Lemma rate_short t : short_steps -> rate t * ell <= 1 / 2.
  Proof.
    intros H. pose proof ell_pos. generalize (rate_le_first t H), (H O). simpl.
    assert (1 / (2 * ell) * ell = 1 / 2) by (field; lra). nra.
  Qed.
End Run.

#[global] Hint Resolve iterate_is_point start_point rate_pos rate_short : core.
