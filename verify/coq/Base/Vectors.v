(** Vectors of any dimension [d], their inner product and their norms.

    A vector is a function of the index. Entries from [d] on are never read. *)

From Coq Require Export FunctionalExtensionality List.
From Mirrorcheck Require Export Base.Sums.
Export ListNotations.

Definition vec := nat -> R.
Declare Scope vec_scope.
Delimit Scope vec_scope with V.
Bind Scope vec_scope with vec.

Definition vconst (c : R) : vec := fun _ => c.
Definition vadd (u v : vec) : vec := fun i => u i + v i.
Definition vsub (u v : vec) : vec := fun i => u i - v i.
Definition vscale (c : R) (v : vec) : vec := fun i => c * v i.
Infix "+" := vadd : vec_scope.
Infix "-" := vsub : vec_scope.
Notation "c * v" := (vscale c v) : vec_scope.

(** The point at a fraction [t] of the way from [x] to [y]. *)
Definition towards (x y : vec) (t : R) : vec := (x + t * (y - x))%V.

(** Row [s] of a vector that stores consecutive rows of [k] entries. *)
Definition row (k s : nat) (v : vec) : vec := fun a => v (s * k + a)%nat.

(** The vector with these entries, followed by zeros. *)
Definition entries (values : list R) : vec := fun i => nth i values 0.

Ltac entrywise := unfold towards, vadd, vsub, vscale, vconst in *.

Definition dot (d : nat) (u v : vec) : R := sum d (fun i => u i * v i).
Definition norm1 (d : nat) (v : vec) : R := sum d (fun i => Rabs (v i)).
Definition norm2 (d : nat) (v : vec) : R := sqrt (dot d v v).

(** The laws of a norm, but for definiteness. *)
Record is_seminorm (size : vec -> R) : Prop := {
  homogeneous : forall c v, size (c * v)%V = Rabs c * size v;
  subadditive : forall u v, size (u + v)%V <= size u + size v;
}.

Lemma seminorm_nonneg size v : is_seminorm size -> 0 <= size v.
Proof.
  intros [Scale Add]. generalize (Add v (-1 * v)%V).
  replace (v + -1 * v)%V with (0 * v)%V by (extensionality i; entrywise; ring). rewrite !Scale. by_cases; lra.
Qed.

Section Laws.
  Variable d : nat.
  Implicit Types u v w x y : vec.

  Local Ltac linear := unfold dot; entrywise; gather; apply sum_ext; intros; ring.
  Lemma dot_comm u v : dot d u v = dot d v u. Proof. linear. Qed.
  Lemma dot_add_l u v w : dot d (u + v) w = dot d u w + dot d v w. Proof. linear. Qed.
  Lemma dot_add_r u v w : dot d w (u + v) = dot d w u + dot d w v. Proof. linear. Qed.
  Lemma dot_sub_l u v w : dot d (u - v) w = dot d u w - dot d v w. Proof. linear. Qed.
  Lemma dot_sub_r u v w : dot d w (u - v) = dot d w u - dot d w v. Proof. linear. Qed.
  Lemma dot_scale_l c u v : dot d (c * u) v = c * dot d u v. Proof. linear. Qed.
  Lemma dot_scale_r c u v : dot d u (c * v) = c * dot d u v. Proof. linear. Qed.

  Lemma dot_self_nonneg v : 0 <= dot d v v.
  Proof. apply sum_nonneg. intros. nra. Qed.

  Lemma norm2_nonneg v : 0 <= norm2 d v.
  Proof. apply sqrt_pos. Qed.

  Lemma norm2_sq v : norm2 d v ^ 2 = dot d v v.
  Proof. apply pow2_sqrt, dot_self_nonneg. Qed.

  Lemma entry_le_norm2 v i : (i < d)%nat -> Rabs (v i) <= norm2 d v.
  Proof.
    intros Hi. apply le_of_squares; [apply norm2_nonneg|]. rewrite norm2_sq, pow2_abs.
    replace (v i ^ 2) with (v i * v i) by ring.
    apply (term_le_sum d (fun i => v i * v i)); [intros; nra|easy].
  Qed.

  Lemma norm2_zero v i : norm2 d v = 0 -> (i < d)%nat -> v i = 0.
  Proof. intros H Hi. generalize (entry_le_norm2 v i Hi). by_cases; lra. Qed.

  Lemma norm2_scale c v : 0 <= c -> norm2 d (c * v) = c * norm2 d v.
  Proof.
    intros. unfold norm2. rewrite dot_scale_l, dot_scale_r, <- Rmult_assoc, sqrt_mult_alt by nra.
    now rewrite sqrt_square.
  Qed.

  (** Cauchy-Schwarz: expand the square of [|v| u - |u| v]. *)
  Lemma cauchy_schwarz u v : dot d u v <= norm2 d u * norm2 d v.
  Proof.
    pose proof (norm2_nonneg u). pose proof (norm2_nonneg v).
    destruct (Req_dec (norm2 d u * norm2 d v) 0) as [Z|NZ].
    - rewrite Z. right. apply sum_zero. intros i Hi.
      destruct (Rmult_integral _ _ Z) as [E|E]; rewrite (norm2_zero _ i E Hi); ring.
    - pose proof (dot_self_nonneg (norm2 d v * u - norm2 d u * v)) as Q.
      rewrite dot_sub_l, !dot_sub_r, !dot_scale_l, !dot_scale_r, <- !norm2_sq, (dot_comm v u) in Q.
      apply Rmult_le_reg_l with (norm2 d u * norm2 d v); [nra|lra].
  Qed.

  Lemma cauchy_schwarz_squared u v : dot d u v ^ 2 <= dot d u u * dot d v v.
  Proof.
    generalize (cauchy_schwarz u v), (cauchy_schwarz (-1 * u) v). rewrite dot_scale_l, <- !norm2_sq.
    replace (norm2 d (-1 * u)) with (norm2 d u) by (unfold norm2; f_equal; linear). nra.
  Qed.

  Lemma norm2_triangle u v : norm2 d (u + v) <= norm2 d u + norm2 d v.
  Proof.
    pose proof (norm2_nonneg u). pose proof (norm2_nonneg v). pose proof (cauchy_schwarz u v).
    apply le_of_squares; [lra|].
    rewrite norm2_sq, dot_add_l, !dot_add_r, <- !norm2_sq, (dot_comm v u). lra.
  Qed.

  Lemma norm2_seminorm : is_seminorm (norm2 d).
  Proof.
    split; [intros c v|apply norm2_triangle]. unfold norm2.
    rewrite dot_scale_l, dot_scale_r, <- Rmult_assoc, sqrt_mult_alt, <- sqrt_Rsqr_abs by nra. easy.
  Qed.

  Lemma norm1_seminorm : is_seminorm (norm1 d).
  Proof.
    split; intros; unfold norm1; gather; [apply sum_ext|apply sum_le]; intros; [apply Rabs_mult|apply Rabs_triang].
  Qed.

  Lemma max_abs_seminorm : is_seminorm (max_abs d).
  Proof.
    split; intros; induction d as [|n IH]; simpl; try lra; entrywise.
    - rewrite IH, Rabs_mult. apply RmaxRmult, Rabs_pos.
    - generalize (Rabs_triang (u n) (v n)). generalize (Rabs (u n + v n)), (Rabs (u n)), (Rabs (v n)). intros.
      by_cases; lra.
  Qed.

  Lemma norm1_nonneg v : 0 <= norm1 d v.
  Proof. apply sum_nonneg. intros. apply Rabs_pos. Qed.

  Lemma entry_le_norm1 v i : (i < d)%nat -> Rabs (v i) <= norm1 d v.
  Proof. apply (term_le_sum d (fun i => Rabs (v i))). intros. apply Rabs_pos. Qed.

  Lemma norm1_convex x y t : 0 <= t <= 1 ->
    norm1 d (towards x y t) <= (1 - t) * norm1 d x + t * norm1 d y.
  Proof. intros. unfold norm1. gather. apply sum_le. intros. entrywise. by_cases; nra. Qed.

  Lemma dot_le_bound u v c : (forall i, (i < d)%nat -> Rabs (u i) <= c) ->
    Rabs (dot d u v) <= c * norm1 d v.
  Proof.
    intros H. eapply Rle_trans; [apply sum_abs|]. unfold norm1. gather. apply sum_le. intros.
    rewrite Rabs_mult. apply Rmult_le_compat_r; auto using Rabs_pos.
  Qed.

  Lemma norm2_le_norm1 v : norm2 d v <= norm1 d v.
  Proof.
    apply le_of_squares; [apply norm1_nonneg|]. rewrite norm2_sq.
    generalize (dot_le_bound v v _ (entry_le_norm1 v)), (Rle_abs (dot d v v)). lra.
  Qed.

  Lemma holder_1_inf u v : dot d u v <= max_abs d u * norm1 d v.
  Proof. eapply Rle_trans; [apply Rle_abs|]. apply dot_le_bound, le_max_abs. Qed.

  (** The square of an l1 norm against the square of the l2 norm. *)
  Lemma sum_sq_le v : sum d v ^ 2 <= INR d * dot d v v.
  Proof.
    replace (sum d v) with (dot d (vconst 1) v) by linear.
    replace (INR d) with (dot d (vconst 1) (vconst 1)) by (unfold dot, vconst; rewrite sum_const; ring).
    apply cauchy_schwarz_squared.
  Qed.
End Laws.

#[global] Hint Rewrite dot_add_l dot_add_r dot_sub_l dot_sub_r dot_scale_l dot_scale_r : dot.

(** Expands every inner product by bilinearity. *)
Ltac expand := unfold towards in *; autorewrite with dot in *.
