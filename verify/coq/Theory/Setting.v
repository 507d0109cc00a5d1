(** The setting: every hypothesis that the theory makes, and the definitions built on them. *)

From Mirrorcheck Require Export Base.Analysis.

(** The Bregman divergence of [f] from the anchor [y] to [x], for the gradient [f']. *)
Definition bregman (d : nat) (f : vec -> R) (f' : vec -> vec) (x y : vec) : R :=
  f x - f y - dot d (f' y) (x - y).

(** For a convex [f], a gradient that is continuous along a segment is the derivative there: the divergence
    is at most [t] times the change of slope. *)
Lemma differentiable_of_continuous d f (f' : vec -> vec) x y eps : (forall u v, 0 <= bregman d f f' u v) ->
  (forall i, continuity_pt (fun t => f' (towards x y t) i) 0) ->
  0 < eps -> exists t, 0 < t <= 1 /\ bregman d f f' (towards x y t) x <= eps * t.
Proof.
  intros Convex C He.
  destruct (small_near_zero (fun t => dot d (f' (towards x y t) - f' x) (y - x))) with (eps := eps)
    as (t & Ht & H).
  - apply continuous_sum. intros. apply continuity_pt_mult; [apply continuity_pt_minus; [apply C|]|];
      now apply continuity_pt_const.
  - replace (towards x y 0) with x by (extensionality i; entrywise; ring). rewrite dot_sub_l. ring.
  - easy.
  - exists t. split; [easy|]. apply (Rmult_le_compat_l t) in H; [|lra].
    generalize (Convex x (towards x y t)). unfold bregman. expand. lra.
Qed.

(** A distance-generating function. *)
Class Potential := {
  dim : nat;
  (** The points of the domain where [omega] is differentiable. *)
  point : vec -> Prop;
  omega : vec -> R;
  grad_omega : vec -> vec;
}.

Notation "<< u , v >>" := (dot dim u%V v%V) (u at level 50, v at level 50, format "<< u ,  v >>").

(** [D x y] has its anchor at [y]. *)
Definition D {W : Potential} (x y : vec) : R := bregman dim omega grad_omega x y.

(** What the theory asks of it. *)
Class Geometry := {
  potential :> Potential;
  (** The domain X. *)
  feasible : vec -> Prop;
  norm : vec -> R;
  dual_norm : vec -> R;

  point_feasible : forall x, point x -> feasible x;
  feasible_convex : forall x y t, feasible x -> feasible y -> 0 <= t <= 1 -> feasible (towards x y t);
  point_convex : forall x y t, point x -> point y -> 0 <= t <= 1 -> point (towards x y t);
  (** X is closed, and a bounded divergence keeps a limit where [omega] is differentiable. *)
  points_closed : forall (u : nat -> vec) l c, (forall n, point (u n)) -> converges dim u l ->
    (forall n, D (u O) (u n) <= c) -> point l;

  norm_laws : is_seminorm norm;
  dual_norm_laws : is_seminorm dual_norm;
  entry_le_norm : forall (v : vec) i, (i < dim)%nat -> Rabs (v i) <= norm v;
  holder : forall g v, <<g, v>> <= dual_norm g * norm v;

  (** [omega] is 1-strongly convex. *)
  strong_convexity : forall x y, feasible x -> point y -> norm (x - y) ^ 2 / 2 <= D x y;
  (** [grad_omega] is its derivative: along a segment the divergence is o(t). *)
  differentiable : forall x y eps, point x -> feasible y -> 0 < eps ->
    exists t, 0 < t <= 1 /\ D (towards x y t) x <= eps * t;
}.

Lemma norm_sym {G : Geometry} (x y : vec) : norm (x - y) = norm (y - x).
Proof.
  replace (x - y)%V with (-1 * (y - x))%V by (extensionality i; entrywise; ring).
  rewrite (homogeneous _ norm_laws). by_cases; lra.
Qed.

(** A convex, continuous function on vectors. *)
Record Regulariser (d : nat) := {
  penalty :> vec -> R;
  penalty_convex : forall x y t, 0 <= t <= 1 ->
    penalty (towards x y t) <= (1 - t) * penalty x + t * penalty y;
  penalty_continuous : forall u l, converges d u l -> Un_cv (fun n => penalty (u n)) (penalty l);
}.

(** A geometry with a regulariser and a formula for the mirror step. *)
Class Setting := {
  geometry :> Geometry;
  regulariser : Regulariser dim;
  step : vec -> vec -> R -> vec;

  step_point : forall x g eta, point x -> 0 < eta -> point (step x g eta);
  step_minimises : forall x g eta y, point x -> 0 < eta -> feasible y ->
    eta * <<g, step x g eta>> + eta * regulariser (step x g eta) + D (step x g eta) x
    <= eta * <<g, y>> + eta * regulariser y + D y x;
}.

Definition r {X : Setting} (x : vec) : R := regulariser x.

(** A.1: [F] is [ell]-smooth relative to [omega]. *)
Definition relatively_smooth {G : Geometry} (F : vec -> R) (grad : vec -> vec) (ell : R) : Prop :=
  forall x y, feasible x -> point y -> Rabs (bregman dim F grad x y) <= ell * D x y.

Class Objective {X : Setting} := {
  F : vec -> R;
  grad : vec -> vec;
  ell : R;
  ell_pos : 0 < ell;
  smooth : relatively_smooth F grad ell;
}.

#[global] Hint Resolve point_feasible step_point ell_pos Rdiv_lt_0_compat Rlt_0_1 : core.

Section Measures.
  Context {X : Setting} {P : Objective}.

  Definition Phi (x : vec) : R := F x + r x.

  (** The poster's x+. *)
  Definition forward (x : vec) (rho : R) : vec := step x (grad x) (1 / rho).

  (** The poster's Q, whose minimiser in [y] is [forward x rho]. *)
  Definition model (x : vec) (rho : R) (y : vec) : R := <<grad x, y - x>> + rho * D y x + r y - r x.

  (** The Bregman forward-backward envelope. *)
  Definition bfbe (x : vec) (rho : R) : R := -2 * rho * model x rho (forward x rho).

  (** The Bregman gradient mapping. *)
  Definition bgm (x : vec) (rho : R) : R := rho ^ 2 * (D (forward x rho) x + D x (forward x rho)).

  Lemma forward_point x rho : point x -> 0 < rho -> point (forward x rho).
  Proof. unfold forward. auto. Qed.

  (** The two halves of A.1. *)
  Lemma smooth_upper x y : feasible x -> point y -> F x <= F y + <<grad y, x - y>> + ell * D x y.
  Proof. intros Hx Hy. generalize (smooth x y Hx Hy). rewrite abs_le. unfold bregman. lra. Qed.

  Lemma smooth_lower x y : feasible x -> point y -> F y + <<grad y, x - y>> - ell * D x y <= F x.
  Proof. intros Hx Hy. generalize (smooth x y Hx Hy). rewrite abs_le. unfold bregman. lra. Qed.
End Measures.

#[global] Hint Resolve forward_point : core.
