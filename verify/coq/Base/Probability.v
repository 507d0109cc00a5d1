(** Finite probability: one random draw, and a tree of draws that may depend on the past. *)

From Mirrorcheck Require Export Base.Analysis.

(** A distribution on the outcomes below [outcomes]. *)
Record Sample := {
  outcomes : nat;
  prob : nat -> R;
  prob_nonneg : forall w, (w < outcomes)%nat -> 0 <= prob w;
  prob_total : sum outcomes prob = 1;
}.

Definition E (p : Sample) (f : nat -> R) : R := sum (outcomes p) (fun w => prob p w * f w).

Definition centred (d : nat) (p : Sample) (noise : nat -> vec) : Prop :=
  forall i, (i < d)%nat -> E p (fun w => noise w i) = 0.

Section OneDraw.
  Variable p : Sample.

  Lemma E_le f g : (forall w, (w < outcomes p)%nat -> f w <= g w) -> E p f <= E p g.
  Proof. intros. apply sum_le. intros. apply Rmult_le_compat_l; auto using prob_nonneg. Qed.

  Lemma E_ext f g : (forall w, f w = g w) -> E p f = E p g.
  Proof. intros H. apply sum_ext. intros. now rewrite H. Qed.

  Lemma E_const c : E p (fun _ => c) = c.
  Proof. unfold E. rewrite sum_scale_r, prob_total. ring. Qed.

  Lemma E_add f g : E p (fun w => f w + g w) = E p f + E p g.
  Proof. unfold E. gather. apply sum_ext. intros. ring. Qed.

  Lemma E_scale c f : E p (fun w => c * f w) = c * E p f.
  Proof. unfold E. gather. apply sum_ext. intros. ring. Qed.

  Lemma E_nonneg f : (forall w, 0 <= f w) -> 0 <= E p f.
  Proof. intros. rewrite <- (E_const 0). now apply E_le. Qed.

  (** To bound an expectation, bound each outcome by an affine function of two known variables. *)
  Lemma E_le_affine f a b c g h : (forall w, f w <= a + b * g w + c * h w) ->
    E p f <= a + b * E p g + c * E p h.
  Proof.
    intros H. eapply Rle_trans; [apply E_le; intros; apply H|].
    rewrite !E_add, E_const, !E_scale. lra.
  Qed.

  Lemma E_dot d noise v : centred d p noise -> E p (fun w => dot d (noise w) v) = 0.
  Proof.
    intros C. unfold E, dot.
    rewrite (sum_ext _ _ (fun w => sum d (fun i => prob p w * noise w i * v i)))
      by (intros; gather; apply sum_ext; intros; ring).
    rewrite sum_swap. apply sum_zero. intros i Hi. rewrite sum_scale_r.
    generalize (C i Hi). unfold E. intros ->. ring.
  Qed.
End OneDraw.

(** The outcomes drawn so far, the latest first. *)
Definition history := list nat.

Section Tree.
  (** The distribution of the next draw, given the past. *)
  Variable law : history -> Sample.

  (** The expectation over the first [t] draws. *)
  Fixpoint Expect (t : nat) (f : history -> R) : R :=
    match t with
    | O => f nil
    | S t' => Expect t' (fun h => E (law h) (fun w => f (w :: h)))
    end.

  Lemma Expect_le t : forall f g, (forall h, length h = t -> f h <= g h) -> Expect t f <= Expect t g.
  Proof.
    induction t; simpl; intros f g H; [now apply H|].
    apply IHt. intros. apply E_le. intros. apply H. simpl. congruence.
  Qed.

  Lemma Expect_const t c : Expect t (fun _ => c) = c.
  Proof. induction t; simpl; [easy|]. rewrite <- IHt at 1. f_equal. extensionality h. apply E_const. Qed.

  Lemma Expect_add t : forall f g, Expect t (fun h => f h + g h) = Expect t f + Expect t g.
  Proof. induction t; simpl; intros; [easy|]. rewrite <- IHt. f_equal. extensionality h. apply E_add. Qed.

  Lemma Expect_scale t c : forall f, Expect t (fun h => c * f h) = c * Expect t f.
  Proof. induction t; simpl; intros; [easy|]. rewrite <- IHt. f_equal. extensionality h. apply E_scale. Qed.

  Lemma Expect_nonneg t f : (forall h, 0 <= f h) -> 0 <= Expect t f.
  Proof. intros. rewrite <- (Expect_const t 0). now apply Expect_le. Qed.

  Lemma Expect_le_affine t f a b c g k : (forall h, length h = t -> f h <= a + b * g h + c * k h) ->
    Expect t f <= a + b * Expect t g + c * Expect t k.
  Proof.
    intros H. eapply Rle_trans; [apply Expect_le, H|].
    rewrite !Expect_add, Expect_const, !Expect_scale. lra.
  Qed.

  (** The probability, over the first [t] draws, that [f] is at most [c]. *)
  Definition Prob_le (t : nat) (f : history -> R) (c : R) : R :=
    Expect t (fun h => if Rle_dec (f h) c then 1 else 0).

  (** Chernoff's bound: the indicator of [f > c] is at most [exp (a (f - c))]. *)
  Lemma chernoff t f c a : 0 <= a ->
    1 - exp (- a * c) * Expect t (fun h => exp (a * f h)) <= Prob_le t f c.
  Proof.
    intros Ha.
    enough (Expect t (fun _ => 1)
      <= 0 + exp (- a * c) * Expect t (fun h => exp (a * f h)) + 1 * Prob_le t f c)
      by (rewrite Expect_const in *; lra).
    apply Expect_le_affine. intros h _. rewrite <- exp_plus.
    pose proof (exp_pos (- a * c + a * f h)). pose proof (exp_tangent (- a * c + a * f h)).
    destruct Rle_dec; nra.
  Qed.
End Tree.

(** The sum of [f] over the strict prefixes of a history: [f] at times 0 to [length h - 1]. *)
Fixpoint along (f : history -> R) (h : history) : R :=
  match h with nil => 0 | _ :: past => along f past + f past end.
