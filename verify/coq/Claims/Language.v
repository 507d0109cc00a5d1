(** What the words of a claim mean, beyond those of Theory/Setting.v. A generated statement uses no others. *)

From Mirrorcheck Require Export Theory.Prox Base.Probability.

(** * Numbers and vectors *)

(** [a ^ b] for a real [b], and where it is defined. *)
Definition power (a b : R) : R := if Rlt_dec a 0 then powerRZ a (Int_part b) else rpow a b.
Definition has_power (a b : R) : Prop := (a = 0 -> 0 <= b) /\ (a < 0 -> b = IZR (Int_part b)).

Fixpoint greatest (d : nat) (v : vec) : R :=
  match d with O | 1%nat => v O | S k => Rmax (greatest k v) (v k) end.
Definition least (d : nat) (v : vec) : R := - greatest d (fun i => - v i).

Definition basis (k : R) : vec := fun i => if Req_EM_T (INR i) k then 1 else 0.

(** The mean over an index that is drawn in proportion to the weights. *)
Definition average (d : nat) (weights : vec) (f : nat -> R) : R := dot d weights f / sum d weights.
Definition are_weights (d : nat) (weights : vec) : Prop :=
  0 < sum d weights /\ forall i, (i < d)%nat -> 0 <= weights i.

(** * Noise *)

(** The outcomes [a] and [b] give the same values to all of the noise in [past]. *)
Definition alike (past : list (nat -> vec)) (a b : nat) : Prop :=
  fold_right (fun noise rest => noise a = noise b /\ rest) True past.

(** The noise is centred given [past]: it is orthogonal to whatever [past] determines. *)
Definition centred_given (p : Sample) (past : list (nat -> vec)) (noise : nat -> vec) : Prop :=
  forall test : nat -> R, (forall a b, alike past a b -> test a = test b) ->
  forall i, E p (fun w => noise w i * test w) = 0.

(** * Kinds of setting *)

(** [p] meets the first-order condition of a step from [x] along [g]. *)
Definition moves {X : Setting} (x g : vec) (eta : R) (p : vec) : Prop :=
  point p /\ forall y, point y -> 0 <= <<eta * g + grad_omega p - grad_omega x, y - p>> + eta * (r y - r p).

Record is_euclidean (X : Setting) : Prop := {
  euclidean_omega : forall x, omega x = <<x, x>> / 2;
  euclidean_grad_omega : forall x, grad_omega x = x;
  euclidean_norm : forall v, norm v = norm2 dim v;
  euclidean_dual_norm : forall v, dual_norm v = norm2 dim v;
  (** A projected step may start outside the domain. *)
  euclidean_projects : forall x g eta, 0 <= eta -> moves x g eta (step x g eta);
}.

Definition is_unconstrained (X : Setting) : Prop := forall x, point x.
Definition is_unregularised (X : Setting) : Prop := forall x, r x = 0.

(** A setting says nothing of a step of size zero. In a claim it stays where it is. *)
Definition is_step_size {X : Setting} (eta : R) : Prop :=
  0 < eta \/ eta = 0 /\ forall x g, point x -> step x g 0 = x.

(** The entries from [dim] on are never read. To compare whole vectors, fix what is written there. *)
Definition pads_steps (X : Setting) : Prop :=
  forall x i, (dim <= i)%nat -> grad_omega x i = x i /\ forall g eta, 0 < eta -> step x g eta i = x i - eta * g i.

(** * The objective *)

Definition pads_gradients {X : Setting} (P : Objective) : Prop := forall x i, (dim <= i)%nat -> grad x i = 0.

(** [F] is [mu]-strongly convex relative to [omega]; weakly, if [mu] is negative. *)
Definition is_modulus {X : Setting} {P : Objective} (mu : R) : Prop :=
  mu <= ell /\ forall x y, feasible x -> point y -> mu * D x y <= bregman dim F grad x y.

Definition is_argmin {X : Setting} {P : Objective} (x : vec) : Prop := forall y, feasible y -> Phi x <= Phi y.

(** * Declared functions and operators

    [slopes f u g] says that [g] is a subgradient of the function [f] at [u], or the value of the operator. *)
Record Function := {
  value : vec -> R;
  slopes : vec -> vec -> Prop;
  slope : vec -> vec;
  slope_chosen : forall u, slopes u (slope u);
  (** The Yosida approximation: the slope at the resolvent. *)
  yosida : vec -> R -> vec;
  minimiser : vec;
}.

Definition resolvent (f : Function) (u : vec) (eta : R) : vec := fun i => u i - eta * yosida f u eta i.

Section Classes.
  Context {W : Potential} (f : Function).
  Local Notation square v := <<v, v>>.
  Local Notation remainder u v g := (value f u - value f v - <<g, u - v>>).

  Definition is_convex (m : R) : Prop :=
    forall u v g, slopes f v g -> m / 2 * square (u - v) <= remainder u v g.
  Definition is_smooth (L : R) : Prop :=
    0 <= L /\ forall u v g, slopes f v g -> Rabs (remainder u v g) <= L / 2 * square (u - v).
  Definition has_bounded_slope (G : R) : Prop := forall u g, slopes f u g -> square g <= G ^ 2.

  Definition is_monotone (m : R) : Prop :=
    forall u g v h, slopes f u g -> slopes f v h -> m * square (u - v) <= <<g - h, u - v>>.
  Definition is_lipschitz (L : R) : Prop :=
    forall u g v h, slopes f u g -> slopes f v h -> square (g - h) <= L ^ 2 * square (u - v).
  Definition is_cocoercive (b : R) : Prop :=
    forall u g v h, slopes f u g -> slopes f v h -> b * square (g - h) <= <<g - h, u - v>>.

  Definition is_single_valued : Prop := forall u g, slopes f u g -> slope f u = g.

  (** Where [resolvent] and [minimiser] are what their names say. *)
  Definition has_resolvent (modulus : R) (u : vec) (eta : R) : Prop :=
    0 <= eta /\ 0 < 1 + eta * modulus /\ slopes f (resolvent f u eta) (yosida f u eta).
  Definition has_minimiser : Prop :=
    slopes f (minimiser f) (fun _ => 0) /\ forall u, value f (minimiser f) <= value f u.
End Classes.
