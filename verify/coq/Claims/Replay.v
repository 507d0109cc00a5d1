(** How Coq replays a certificate of the prover. Nothing here searches: every step is an instance of a lemma, or
    an identity that [field] decides. *)

From Coq Require QArith Qreals.
From Mirrorcheck Require Export Claims.Facts.

(** * Signs *)

Definition signed (strict : bool) (a : R) : Prop := if strict then 0 < a else 0 <= a.

Definition is_zero (a : R) : Prop := a = 0.
Definition is_nonzero (a : R) : Prop := a <> 0.

Lemma transport (P : R -> Prop) {a b} : a = b -> P a -> P b.
Proof. now intros <-. Qed.

Local Ltac arithmetic :=
  unfold is_zero, is_nonzero; repeat match goal with s : bool |- _ => destruct s end; simpl; nra.

Lemma signed_back {s a b} : a = b -> signed s b -> signed s a. Proof. now intros ->. Qed.
Lemma signed_weakly {s a} : signed s a -> signed false a. Proof. arithmetic. Qed.
Lemma signed_zero {a} : is_zero a -> signed false a. Proof. arithmetic. Qed.
Lemma signed_square a : signed false (a ^ 2). Proof. arithmetic. Qed.
Lemma signed_nonzero {a} : is_nonzero a -> signed true (a ^ 2). Proof. arithmetic. Qed.
Lemma signed_sum {s a t b} : signed s a -> signed t b -> signed (s || t) (a + b). Proof. arithmetic. Qed.
Lemma signed_product {s a t b} : signed s a -> signed t b -> signed (s && t) (a * b). Proof. arithmetic. Qed.
Lemma signed_quotient {s a b} c : signed s a -> signed true b -> a = c * b -> signed s c. Proof. arithmetic. Qed.
Lemma signed_factor {s a b} c : signed s a -> signed true b -> b = a * c -> signed true a.
Proof. destruct s; simpl; [easy|]. intros [| <-]; lra. Qed.
Lemma zero_multiple c {a} : is_zero a -> is_zero (c * a). Proof. arithmetic. Qed.
Lemma positive_nonzero {a} : signed true a -> is_nonzero a. Proof. arithmetic. Qed.
Lemma factor_nonzero {a} b c : is_nonzero a -> a = b * c -> b <> 0. Proof. arithmetic. Qed.

Lemma signed_integer a : signed true (IZR (Z.pos a)).
Proof. now apply IZR_lt. Qed.

Lemma signed_fraction a b : signed true (IZR (Z.pos a) / IZR (Z.pos b)).
Proof. apply Rdiv_lt_0_compat; apply signed_integer. Qed.

Lemma signed_absurd {a} (P : Prop) : signed true a -> a = 0 -> P.
Proof. simpl. intros. exfalso. lra. Qed.

Lemma sign_cases a : signed false a \/ signed true (- a). Proof. arithmetic. Qed.
Lemma zero_cases a : is_nonzero a \/ is_zero a. Proof. arithmetic. Qed.

(** * Comparisons, as differences *)

Lemma le_difference {a b} : a <= b -> signed false (b - a). Proof. arithmetic. Qed.
Lemma lt_difference {a b} : a < b -> signed true (b - a). Proof. arithmetic. Qed.
Lemma eq_difference {a b} : a = b -> is_zero (b - a). Proof. arithmetic. Qed.
Lemma le_of_difference {a b} : signed false (b - a) -> a <= b. Proof. arithmetic. Qed.
Lemma lt_of_difference {a b} : signed true (b - a) -> a < b. Proof. arithmetic. Qed.
Lemma eq_of_differences {a b} : signed false (b - a) -> signed false (a - b) -> a = b. Proof. arithmetic. Qed.

Lemma above_length {a b} : signed false (b - a) -> 0 <= a -> signed false b. Proof. arithmetic. Qed.
Lemma equal_squares {a b} : is_zero (b - a) -> is_zero (b ^ 2 - a ^ 2). Proof. arithmetic. Qed.
Lemma ordered_squares {s a b} : signed s (b - a) -> 0 <= a -> signed s (b ^ 2 - a ^ 2). Proof. arithmetic. Qed.
Lemma le_of_square_difference {a b} : signed false b -> signed false (b ^ 2 - a ^ 2) -> a <= b. Proof. arithmetic. Qed.
Lemma lt_of_square_difference {a b} : signed false b -> signed true (b ^ 2 - a ^ 2) -> a < b. Proof. arithmetic. Qed.

(** * What is not rational *)

Lemma reciprocal {a b} : a * b = 1 -> / a = b.
Proof. intros H. assert (a <> 0) by nra. rewrite <- (Rmult_1_r (/ a)), <- H. now field. Qed.

Lemma power_of_reciprocal n {a b} : / a = b -> 1 / a ^ n = b ^ n.
Proof. intros <-. rewrite pow_inv. apply Rmult_1_l. Qed.

Lemma root_of_square {a b} : signed false b -> a = b ^ 2 -> sqrt a = b.
Proof. intros H ->. now apply sqrt_pow2. Qed.

Lemma root_of_multiple {k a b c} : signed true k -> a = c -> k ^ 2 * b = c -> sqrt a - k * sqrt b = 0.
Proof. simpl signed. intros ? -> <-. rewrite sqrt_mult_alt, sqrt_pow2; nra. Qed.

(** The differences between a maximum or a minimum and its two operands. *)
Record gaps (a b : R) : Prop := { first_gap : 0 <= a; second_gap : 0 <= b; no_gap : a = 0 \/ b = 0 }.
Arguments first_gap {a b}. Arguments second_gap {a b}.

Lemma max_gaps a b : gaps (Rmax a b - a) (Rmax a b - b). Proof. split; by_cases; lra. Qed.
Lemma min_gaps a b : gaps (a - Rmin a b) (b - Rmin a b). Proof. split; by_cases; lra. Qed.
Lemma abs_gaps a : gaps (Rabs a - a) (Rabs a - - a). Proof. split; by_cases; lra. Qed.

Lemma gap_cases {a b a' b'} : gaps a b -> a = a' -> b = b' -> is_zero a' \/ is_zero b'.
Proof. now intros [] <- <-. Qed.

Lemma exp_tangents a : 0 < exp a /\ 0 <= exp a - (1 + a) /\ 0 <= 1 - exp a * (1 - a).
Proof.
  assert (exp a * exp (- a) = 1) by now rewrite <- exp_plus, Rplus_opp_r, exp_0.
  generalize (exp_pos a), (exp_tangent a), (exp_tangent (- a)). nra.
Qed.

Lemma ln_tangents {e} : 0 < e -> 0 < e /\ 0 <= e - (1 + ln e) /\ 0 <= 1 - e * (1 - ln e).
Proof. intros H. generalize (exp_tangents (ln e)). now rewrite exp_ln. Qed.

(** [a ^ b] is defined, and [b] is no integer. *)
Definition is_root (a b : R) : Prop := 0 <= a /\ b <> 0 /\ (a = 0 -> 0 <= b).

Lemma positive_has_power {a} b : 0 < a -> has_power a b.
Proof. split; lra. Qed.

Lemma fraction_is_root a b floor : has_power a b -> IZR floor < b < IZR floor + 1 -> is_root a b.
Proof.
  intros [Zero Whole] [Low High]. rewrite <- plus_IZR in High.
  assert (Fraction : forall n, b <> IZR n) by (intros n ->; apply lt_IZR in Low, High; lia).
  repeat split; auto. apply Rnot_lt_le. intros ?%Whole. now apply (Fraction (Int_part b)).
Qed.

Lemma root_base {a b} : is_root a b -> 0 <= a. Proof. now intros []. Qed.
Lemma root_base_nonzero {a b} : is_root a b -> b < 0 -> a <> 0. Proof. unfold is_root. lra. Qed.

Lemma root_sign {a b} : is_root a b -> 0 <= power a b.
Proof. intros []. unfold power. destruct Rlt_dec; [lra|apply rpow_nonneg]. Qed.

Lemma root_power m n {a b} : is_root a b -> b * INR n = INR m /\ 0 < INR n -> power a b ^ n - a ^ m = 0.
Proof.
  intros ([Ha|<-] & Hb & _) [Hm Hn]; unfold power; destruct Rlt_dec; try lra.
  - rewrite rpow_pos, <- !Rpower_pow, Rpower_mult, Hm by (easy || apply exp_pos). ring.
  - rewrite rpow_0_l, !pow_i by (easy || apply INR_lt; generalize (pos_INR m); simpl; nra). ring.
Qed.

(** * Expectations *)

Section Mean.
  Context {p : Sample}.

  Lemma mean_congruent {f g} : (forall w, f w = g w) -> E p f = E p g.
  Proof. apply E_ext. Qed.

  Lemma mean_sum {f g a b} : E p f = a -> E p g = b -> E p (fun w => f w + g w) = a + b.
  Proof. intros <- <-. apply E_add. Qed.

  Lemma mean_multiple c {f a} : E p f = a -> E p (fun w => c * f w) = c * a.
  Proof. intros <-. apply E_scale. Qed.

  Lemma mean_signed {s f} : (forall w, signed s (f w)) -> signed s (E p f).
  Proof.
    destruct s; [|apply E_nonneg]. intros H. simpl in *.
    assert (Floor : forall n, exists c, 0 < c /\ forall w, (w < n)%nat -> c <= f w).
    { induction n as [|n (c & Hc & Below)]; [exists 1; split; [lra|lia]|]. exists (Rmin c (f n)).
      split; [now apply Rmin_glb_lt|]. intros w Hw. destruct (Nat.eq_dec w n) as [->|]; [apply Rmin_r|].
      eapply Rle_trans; [apply Rmin_l|apply Below; lia]. }
    destruct (Floor (outcomes p)) as (c & Hc & Below%E_le). rewrite E_const in Below. lra.
  Qed.

  Lemma mean_entries {u v : nat -> vec} {m : vec} : (forall w, u w = v w) ->
    (forall i, E p (fun w => v w i) = m i) -> (fun i => E p (fun w => u w i)) = m.
  Proof. intros Same H. extensionality i. rewrite <- H. apply E_ext. intros. now rewrite Same. Qed.

  Lemma mean_noise {past noise} : centred_given p past noise -> forall i, E p (fun w => noise w i) = 0.
  Proof. intros C i. rewrite <- (C (fun _ => 1) (fun _ _ _ => eq_refl) i). apply E_ext. intros. ring. Qed.

  (** Noise drops out of its pairing with what the past determines. *)
  Lemma mean_centred {d past noise} (v : nat -> vec) : centred_given p past noise ->
    (forall a b, alike past a b -> v a = v b) -> E p (fun w => dot d (noise w) (v w)) = 0.
  Proof.
    intros C Same. unfold E, dot.
    rewrite (sum_ext _ _ (fun w => sum d (fun i => prob p w * (noise w i * v w i)))) by (intros; now gather).
    rewrite sum_swap. apply sum_zero. intros i _. apply (C (fun w => v w i)). now intros a b ->%Same.
  Qed.

  Lemma mean_centred_second {d past noise} (v : nat -> vec) : centred_given p past noise ->
    (forall a b, alike past a b -> v a = v b) -> E p (fun w => dot d (v w) (noise w)) = 0.
  Proof. rewrite (E_ext _ _ _ (fun w => dot_comm d (v w) (noise w))). apply mean_centred. Qed.
End Mean.

(** Closes [v a = v b], given that the noise in [v] is the same at both outcomes. Each name is unfolded once. *)
Ltac same_at a b :=
  repeat match goal with
  | H : ?f a = ?f b |- context [?f a] => rewrite H
  | |- context [?f a] => is_var f; assert (f a = f b) by (unfold f; same_at a b)
  end;
  reflexivity.

Ltac determined :=
  let a := fresh in let b := fresh in let H := fresh in
  intros a b H; cbv beta; hnf in H;
  repeat match type of H with _ /\ _ => destruct H as [? H]; hnf in H end; same_at a b.

(** * Identities *)

(** The standard [field] has integer coefficients, and would multiply out the denominators of all fractions. *)
Section Fractions.
  Import QArith Qreals.
  Local Open Scope R_scope.

  Definition fraction (q : Q) : R :=
    match Qden q with 1%positive => IZR (Qnum q) | d => IZR (Qnum q) / IZR (Z.pos d) end.

  Lemma fraction_value q : fraction q = Q2R q.
  Proof. destruct q as [n []]; try easy. unfold fraction, Q2R. simpl. field. Qed.

  Lemma fraction_morphism :
    ring_morph 0 1 Rplus Rmult Rminus Ropp eq 0%Q 1%Q Qplus' Qmult' Qminus' Qopp Qeq_bool fraction.
  Proof.
    split; try easy; intros x; try intros y; rewrite !fraction_value.
    - now rewrite (Qeq_eqR _ _ (Qplus'_correct x y)), Q2R_plus.
    - now rewrite (Qeq_eqR _ _ (Qminus'_correct x y)), Q2R_minus.
    - now rewrite (Qeq_eqR _ _ (Qmult'_correct x y)), Q2R_mult.
    - apply Q2R_opp.
    - now intros ?%Qeq_bool_eq%Qeq_eqR.
  Qed.

  Lemma fraction_complete x y : fraction x = fraction y -> Qeq_bool x y = true.
  Proof. rewrite !fraction_value. now intros ?%eqR_Qeq%Qeq_eq_bool. Qed.
End Fractions.

Ltac fraction_constant t :=
  let literal n d :=
    lazymatch isZcst n with
    | true => lazymatch isPcst d with true => constr:(QArith_base.Qmake n d) | _ => constr:(NotConstant) end
    | _ => constr:(NotConstant)
    end in
  lazymatch t with
  | IZR ?n => literal n 1%positive
  | IZR _ / 1 => constr:(NotConstant)
  | IZR ?n / IZR (Z.pos ?d) => literal n d
  | _ => constr:(NotConstant)
  end.

Add Field Fractions : Rfield
  (morphism fraction_morphism, completeness fraction_complete, constants [fraction_constant],
   power_tac R_power_theory [Rpow_tac]).

(** A denominator is a product of factors, each of which has its own hypothesis. *)
Ltac denominators :=
  repeat split;
  first [ assumption
        | match goal with H : _ <> 0 |- _ => refine (transport is_nonzero _ H); ring end
        | (* [field] splits a monomial into its symbols. *)
          let Z := fresh in intro Z; match goal with H : _ <> 0 |- _ => apply H; rewrite Z; ring end
        | lra ].

Ltac unfold_to term := lazymatch goal with |- _ = ?other => change (term = other) end.

Ltac rational := cbv beta; field; denominators.

Ltac entrywise_rational := intro; cbv beta delta [vadd vsub vscale]; rational.
Ltac same_vector := apply functional_extensionality; entrywise_rational.

(** An expression that is affine in inner products is a scalar plus a sum over the entries. So it vanishes if the
    scalar and each entry do, and [field] sees the symmetry and the bilinearity for itself. *)
Inductive affine :=
| Plain (a : R)
| Pairing (u v : vec)
| Plus (f g : affine)
| Minus (f g : affine)
| Opposite (f : affine)
| Left (c : R) (f : affine)
| Right (f : affine) (c : R).

Section Affine.
  Variables (plain : R -> R) (pairing : vec -> vec -> R).

  Fixpoint evaluate (f : affine) : R :=
    match f with
    | Plain a => plain a
    | Pairing u v => pairing u v
    | Plus f g => evaluate f + evaluate g
    | Minus f g => evaluate f - evaluate g
    | Opposite f => - evaluate f
    | Left c f => c * evaluate f
    | Right f c => evaluate f * c
    end.
End Affine.

Lemma affine_identity d f g :
  let scalar := evaluate (fun a => a) (fun _ _ => 0) in
  let entry i := evaluate (fun _ => 0) (fun u v => u i * v i) in
  scalar f = scalar g -> (forall i, entry i f = entry i g) ->
  evaluate (fun a => a) (dot d) f = evaluate (fun a => a) (dot d) g.
Proof.
  intros scalar entry Hs He.
  assert (Split : forall h, evaluate (fun a => a) (dot d) h = scalar h + sum d (fun i => entry i h)).
  { unfold scalar, entry. induction h; simpl; rewrite ?IHh, ?IHh1, ?IHh2, ?sum_add, ?sum_sub; try (unfold dot; lra).
    - rewrite sum_const. ring.
    - rewrite Ropp_plus_distr. f_equal. clear. induction d; simpl; lra.
    - rewrite sum_scale. ring.
    - rewrite sum_scale_r. ring. }
  rewrite !Split, Hs. f_equal. apply sum_ext. auto.
Qed.

Ltac reify t :=
  let both join a b :=
    let f := reify a in let g := reify b in
    lazymatch f with
    | Plain _ => lazymatch g with Plain _ => constr:(Plain t) | _ => join f g end
    | _ => join f g
    end in
  let scaled a join := lazymatch reify a with Plain _ => constr:(Plain t) | ?f => join f end in
  lazymatch t with
  | dot _ ?u ?v => constr:(Pairing u v)
  | ?a + ?b => both ltac:(fun f g => constr:(Plus f g)) a b
  | ?a - ?b => both ltac:(fun f g => constr:(Minus f g)) a b
  | - ?a => scaled a ltac:(fun f => constr:(Opposite f))
  | ?a / ?b => scaled a ltac:(fun f => constr:(Right f (/ b)))
  | ?a * ?b =>
      lazymatch reify a with
      | Plain _ => scaled b ltac:(fun f => constr:(Left a f))
      | ?f => constr:(Right f b)
      end
  | _ => constr:(Plain t)
  end.

Ltac same_scalar :=
  cbv beta;
  lazymatch goal with |- ?a = ?b =>
    let f := reify a in let g := reify b in
    lazymatch constr:((f, g)) with
    | (Plain _, Plain _) => rational
    | _ => refine (affine_identity dim f g _ _); cbv beta iota zeta delta [evaluate]; [rational|entrywise_rational]
    end
  end.

(** Closes [0 < a], where [a] is built from positive numbers and variables by [+], [*] and [/]. *)
Ltac positive :=
  lazymatch goal with
  | |- 0 < _ + _ => apply Rplus_lt_0_compat; positive
  | |- 0 < _ * _ => apply Rmult_lt_0_compat; positive
  | |- 0 < _ / _ => apply Rdiv_lt_0_compat; positive
  | |- 0 < ell => exact ell_pos
  | |- 0 < ?a => first [ assumption | unfold a; positive | lra ]
  end.
