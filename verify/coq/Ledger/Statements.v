(** Generated from the ledger by `UPDATE_STATEMENTS=1 cargo test --test proofs`. *)

From Mirrorcheck Require Import Ledger.Tie.

Definition euclidean_on_free (d : nat) (l1 l2 : nonnegreal) : Setting :=
  euclidean (free d) l1 l2.

Definition euclidean_on_orthant (d : nat) (l1 l2 : nonnegreal) : Setting :=
  euclidean (orthant d) l1 l2.

Definition euclidean_on_box (d : nat) (low high : R) (ordered : low <= high) (l1 l2 : nonnegreal) : Setting :=
  euclidean (box d low high ordered) l1 l2.

Definition euclidean_on_simplices (m k : nat) (nonempty : (0 < k)%nat) (l1 l2 : nonnegreal) : Setting :=
  euclidean (simplices m k nonempty) l1 l2.

Definition euclidean_on_ball (d : nat) (radius : posreal) (l1 l2 : nonnegreal) : Setting :=
  euclidean (ball d radius) l1 l2.

Definition euclidean_on_l1ball (d : nat) (radius : posreal) (nonempty : (0 < d)%nat) (l1 l2 : nonnegreal) : Setting :=
  euclidean (l1ball d radius nonempty) l1 l2.

Definition entropy_on_simplices (m k : nat) (nonempty : (0 < k)%nat) (l1 l2 : nonnegreal) : Setting :=
  entropy m k nonempty l1.

Definition polynomial_on_free (d : nat) (q : nonnegreal) (l1 l2 : nonnegreal) : Setting :=
  polynomial d q l1.

Definition burg_on_simplex (k : nat) (nonempty : (0 < k)%nat) (l1 l2 : nonnegreal) : Setting :=
  burg k nonempty.

Definition pnorm_on_free (d : nat) (p : R) (nonempty : (0 < d)%nat) (range : 1 < p <= 2) (l1 l2 : nonnegreal) : Setting :=
  pnorm d p nonempty range l1.

Theorem claim_strong_convexity_0 :
  forall X : Setting,
  (1 <= dim)%nat ->
  forall x0 (* x *) : vec, point x0 ->
  forall x1 (* y *) : vec, point x1 ->
  norm (fun i : nat => x0 i - x1 i) ^ 2 / 2 <= D x0 x1.
Proof. proved_by @strong_convexity. Qed.

Theorem claim_three_point_0 :
  forall X : Setting,
  (1 <= dim)%nat ->
  forall s0 (* eta *) : R,
  0 < s0 ->
  forall g1 (* g *) : vec,
  forall x2 (* x *) : vec, point x2 ->
  forall x3 (* y *) : vec, point x3 ->
  s0 * dot dim g1 (fun i : nat => step x2 g1 s0 i - x3 i) + s0 * r (step x2 g1 s0) - s0 * r x3 <= D x3 x2 - D x3 (step x2 g1 s0) - D (step x2 g1 s0) x2.
Proof. proved_by @three_point. Qed.

Theorem claim_euclidean_divergence_0 :
  forall (d : nat) (l1 l2 : nonnegreal),
  l1 = 0 :> R ->
  l2 = 0 :> R ->
  let X := euclidean (free d) l1 l2 in
  (1 <= dim)%nat ->
  forall x0 (* x *) : vec, point x0 ->
  forall x1 (* y *) : vec, point x1 ->
  omega x0 - omega x1 - dot dim (grad_omega x1) (fun i : nat => x0 i - x1 i) = D x0 x1 /\
  D x0 x1 = dot dim (fun i : nat => x0 i - x1 i) (fun i : nat => x0 i - x1 i) / 2.
Proof. proved_by @euclidean_divergence. Qed.

Theorem claim_euclidean_divergence_1 :
  forall (d : nat) (l1 l2 : nonnegreal),
  l1 = 0 :> R ->
  l2 = 0 :> R ->
  let X := euclidean (orthant d) l1 l2 in
  (1 <= dim)%nat ->
  forall x0 (* x *) : vec, point x0 ->
  forall x1 (* y *) : vec, point x1 ->
  omega x0 - omega x1 - dot dim (grad_omega x1) (fun i : nat => x0 i - x1 i) = D x0 x1 /\
  D x0 x1 = dot dim (fun i : nat => x0 i - x1 i) (fun i : nat => x0 i - x1 i) / 2.
Proof. proved_by @euclidean_divergence. Qed.

Theorem claim_euclidean_divergence_2 :
  forall (d : nat) (low high : R) (ordered : low <= high) (l1 l2 : nonnegreal),
  l1 = 0 :> R ->
  l2 = 0 :> R ->
  let X := euclidean (box d low high ordered) l1 l2 in
  (1 <= dim)%nat ->
  forall x0 (* x *) : vec, point x0 ->
  forall x1 (* y *) : vec, point x1 ->
  omega x0 - omega x1 - dot dim (grad_omega x1) (fun i : nat => x0 i - x1 i) = D x0 x1 /\
  D x0 x1 = dot dim (fun i : nat => x0 i - x1 i) (fun i : nat => x0 i - x1 i) / 2.
Proof. proved_by @euclidean_divergence. Qed.

Theorem claim_euclidean_divergence_3 :
  forall (m k : nat) (nonempty : (0 < k)%nat) (l1 l2 : nonnegreal),
  l1 = 0 :> R ->
  l2 = 0 :> R ->
  let X := euclidean (simplices m k nonempty) l1 l2 in
  (1 <= dim)%nat ->
  forall x0 (* x *) : vec, point x0 ->
  forall x1 (* y *) : vec, point x1 ->
  omega x0 - omega x1 - dot dim (grad_omega x1) (fun i : nat => x0 i - x1 i) = D x0 x1 /\
  D x0 x1 = dot dim (fun i : nat => x0 i - x1 i) (fun i : nat => x0 i - x1 i) / 2.
Proof. proved_by @euclidean_divergence. Qed.

Theorem claim_euclidean_divergence_4 :
  forall (d : nat) (radius : posreal) (l1 l2 : nonnegreal),
  l1 = 0 :> R ->
  l2 = 0 :> R ->
  let X := euclidean (ball d radius) l1 l2 in
  (1 <= dim)%nat ->
  forall x0 (* x *) : vec, point x0 ->
  forall x1 (* y *) : vec, point x1 ->
  omega x0 - omega x1 - dot dim (grad_omega x1) (fun i : nat => x0 i - x1 i) = D x0 x1 /\
  D x0 x1 = dot dim (fun i : nat => x0 i - x1 i) (fun i : nat => x0 i - x1 i) / 2.
Proof. proved_by @euclidean_divergence. Qed.

Theorem claim_euclidean_divergence_5 :
  forall (d : nat) (radius : posreal) (nonempty : (0 < d)%nat) (l1 l2 : nonnegreal),
  l1 = 0 :> R ->
  l2 = 0 :> R ->
  let X := euclidean (l1ball d radius nonempty) l1 l2 in
  (1 <= dim)%nat ->
  forall x0 (* x *) : vec, point x0 ->
  forall x1 (* y *) : vec, point x1 ->
  omega x0 - omega x1 - dot dim (grad_omega x1) (fun i : nat => x0 i - x1 i) = D x0 x1 /\
  D x0 x1 = dot dim (fun i : nat => x0 i - x1 i) (fun i : nat => x0 i - x1 i) / 2.
Proof. proved_by @euclidean_divergence. Qed.

Theorem claim_entropy_divergence_0 :
  forall (m k : nat) (nonempty : (0 < k)%nat) (l1 l2 : nonnegreal),
  l1 = 0 :> R ->
  l2 = 0 :> R ->
  m = 1%nat ->
  let X := entropy m k nonempty l1 in
  (1 <= dim)%nat ->
  forall x0 (* x *) : vec, point x0 ->
  forall x1 (* y *) : vec, point x1 ->
  (forall i, (i < dim)%nat -> x1 i <> 0) ->
  (forall i, (i < dim)%nat -> 0 < x0 i / x1 i) ->
  omega x0 - omega x1 - dot dim (grad_omega x1) (fun i : nat => x0 i - x1 i) = D x0 x1 /\
  D x0 x1 = sum dim (fun i : nat => x0 i * ln (x0 i / x1 i) - x0 i + x1 i).
Proof. proved_by @entropy_divergence. Qed.

Theorem claim_entropy_divergence_1 :
  forall (m k : nat) (nonempty : (0 < k)%nat) (l1 l2 : nonnegreal),
  l1 = 0 :> R ->
  l2 = 0 :> R ->
  let X := entropy m k nonempty l1 in
  (1 <= dim)%nat ->
  forall x0 (* x *) : vec, point x0 ->
  forall x1 (* y *) : vec, point x1 ->
  (forall i, (i < dim)%nat -> x1 i <> 0) ->
  (forall i, (i < dim)%nat -> 0 < x0 i / x1 i) ->
  omega x0 - omega x1 - dot dim (grad_omega x1) (fun i : nat => x0 i - x1 i) = D x0 x1 /\
  D x0 x1 = sum dim (fun i : nat => x0 i * ln (x0 i / x1 i) - x0 i + x1 i).
Proof. proved_by @entropy_divergence. Qed.

Theorem claim_entropy_divergence_2 :
  forall (d : nat) (l1 l2 : nonnegreal),
  l1 = 0 :> R ->
  l2 = 0 :> R ->
  let X := orthant_entropy d in
  (1 <= dim)%nat ->
  forall x0 (* x *) : vec, point x0 ->
  forall x1 (* y *) : vec, point x1 ->
  (forall i, (i < dim)%nat -> x1 i <> 0) ->
  (forall i, (i < dim)%nat -> 0 < x0 i / x1 i) ->
  omega x0 - omega x1 - dot dim (grad_omega x1) (fun i : nat => x0 i - x1 i) = D x0 x1 /\
  D x0 x1 = sum dim (fun i : nat => x0 i * ln (x0 i / x1 i) - x0 i + x1 i).
Proof. proved_by @entropy_divergence. Qed.

Theorem claim_erratum_entropy_divergence_0 : ~
  forall (d : nat) (l1 l2 : nonnegreal),
  l1 = 0 :> R ->
  l2 = 0 :> R ->
  d = 1%nat ->
  let X := orthant_entropy d in
  (1 <= dim)%nat ->
  forall x0 (* x *) : vec, point x0 ->
  forall x1 (* y *) : vec, point x1 ->
  (forall i, (i < dim)%nat -> x1 i <> 0) ->
  (forall i, (i < dim)%nat -> 0 < x0 i / x1 i) ->
  D x0 x1 = sum dim (fun i : nat => x0 i * ln (x0 i / x1 i)).
Proof. refuted_by @erratum_entropy_divergence. Qed.

Theorem claim_smooth_entropy_0 : ~
  forall (m k : nat) (nonempty : (0 < k)%nat) (l1 l2 : nonnegreal),
  l1 = 0 :> R ->
  l2 = 0 :> R ->
  m = 1%nat ->
  let X := entropy m k nonempty l1 in
  (1 <= dim)%nat ->
  forall x0 (* x *) : vec, point x0 ->
  forall x1 (* y *) : vec, point x1 ->
  dual_norm (fun i : nat => grad_omega x0 i - grad_omega x1 i) <= 100 * norm (fun i : nat => x0 i - x1 i).
Proof. refuted_by @smooth_entropy. Qed.

Theorem claim_smooth_polynomial_0 : ~
  forall (d : nat) (q : nonnegreal) (l1 l2 : nonnegreal),
  q = 2 :> R ->
  l1 = 0 :> R ->
  l2 = 0 :> R ->
  let X := polynomial d q l1 in
  (1 <= dim)%nat ->
  forall x0 (* x *) : vec, point x0 ->
  forall x1 (* y *) : vec, point x1 ->
  dual_norm (fun i : nat => grad_omega x0 i - grad_omega x1 i) <= 100 * norm (fun i : nat => x0 i - x1 i).
Proof. refuted_by @smooth_polynomial. Qed.

Theorem claim_remark_0 :
  forall (d : nat) (l1 l2 : nonnegreal),
  l1 = 0 :> R ->
  l2 = 0 :> R ->
  let X := euclidean (free d) l1 l2 in
  forall P : Objective,
  (1 <= dim)%nat ->
  forall x0 (* x *) : vec, point x0 ->
  forall s1 (* rho *) : R,
  0 < s1 ->
  bfbe x0 s1 = bgm x0 s1 /\
  bgm x0 s1 = norm (grad x0) ^ 2.
Proof. proved_by @remark. Qed.

Theorem claim_erratum_remark_0 : ~
  forall (d : nat) (low high : R) (ordered : low <= high) (l1 l2 : nonnegreal),
  low = 0 :> R ->
  high = 1 :> R ->
  l1 = 0 :> R ->
  l2 = 0 :> R ->
  d = 1%nat ->
  let X := euclidean (box d low high ordered) l1 l2 in
  forall P : Objective,
  (1 <= dim)%nat ->
  forall x0 (* x *) : vec, point x0 ->
  forall s1 (* rho *) : R,
  0 < s1 ->
  bfbe x0 s1 = bgm x0 s1 /\
  bgm x0 s1 = norm (grad x0) ^ 2.
Proof. refuted_by @erratum_remark. Qed.

Theorem claim_lemma_1a_0 :
  forall X : Setting,
  forall P : Objective,
  (1 <= dim)%nat ->
  forall x0 (* x *) : vec, point x0 ->
  forall s1 (* rho *) : R,
  0 < s1 ->
  bgm x0 s1 <= 2 * bfbe x0 (s1 / 2) /\
  s1 ^ 2 * norm (fun i : nat => step x0 (grad x0) (1 / s1) i - x0 i) ^ 2 <= bgm x0 s1.
Proof. proved_by @lemma_1a. Qed.

Theorem claim_lemma_1a_strong_0 :
  forall X : Setting,
  forall P : Objective,
  (1 <= dim)%nat ->
  forall x0 (* x *) : vec, point x0 ->
  forall s1 (* rho *) : R,
  0 < s1 ->
  let t10 : vec := step x0 (grad x0) (1 / s1) in (* next *)
  s1 ^ 2 * (D t10 x0 + 2 * D x0 t10) <= 2 * bfbe x0 (s1 / 2).
Proof. proved_by @lemma_1a_strong. Qed.

Theorem claim_lemma_1b_0 :
  forall (d : nat) (l1 l2 : nonnegreal),
  l1 = 1 :> R ->
  l2 = 0 :> R ->
  d = 1%nat ->
  let X := euclidean (free d) l1 l2 in
  forall bound certificate, let P := objective (Build_Quadratic (entries [2]) (entries []) 0 0 (entries []) 0) bound certificate in
  (1 <= dim)%nat ->
  forall x0 (* x *) : vec, point x0 ->
  forall s1 (* rho *) : R,
  0 < s1 ->
  0 < x0 0%nat ->
  x0 0%nat * Rabs (s1 - 2) <= 1 ->
  s1 * x0 0%nat <> 0 ->
  bfbe x0 s1 = (2 / (s1 * x0 0%nat) + 4 / s1 - 1) * bgm x0 s1.
Proof. proved_by @lemma_1b. Qed.

Theorem claim_erratum_lemma_1b_0 : ~
  forall (d : nat) (l1 l2 : nonnegreal),
  l1 = 1 :> R ->
  l2 = 0 :> R ->
  d = 1%nat ->
  let X := euclidean (free d) l1 l2 in
  forall bound certificate, let P := objective (Build_Quadratic (entries [2]) (entries []) 0 0 (entries []) 0) bound certificate in
  (1 <= dim)%nat ->
  forall x0 (* x *) : vec, point x0 ->
  forall s1 (* rho *) : R,
  0 < s1 ->
  0 < x0 0%nat ->
  x0 0%nat <= 1 ->
  Rabs (x0 0%nat) <> 0 ->
  2 / Rabs (x0 0%nat) * bgm x0 s1 <= bfbe x0 s1.
Proof. refuted_by @erratum_lemma_1b. Qed.

Theorem claim_claim_1_0 :
  forall X : Setting,
  forall P : Objective,
  (1 <= dim)%nat ->
  forall x0 (* x *) : vec, point x0 ->
  forall s1 (* rho *) : R,
  0 < s1 ->
  ell < s1 ->
  0 < s1 - ell ->
  (s1 - ell) ^ 2 * norm (fun i : nat => prox x0 s1 i - x0 i) ^ 2 <= bfbe x0 (s1 - ell).
Proof. proved_by @claim_1. Qed.

Theorem claim_relative_smoothness_0 :
  forall X : Setting,
  forall P : Objective,
  (1 <= dim)%nat ->
  forall x0 (* x *) : vec, point x0 ->
  forall x1 (* y *) : vec, point x1 ->
  let t12 : R := F x0 - F x1 - dot dim (grad x1) (fun i : nat => x0 i - x1 i) in
  - ell * D x0 x1 <= t12 /\
  t12 <= ell * D x0 x1.
Proof. proved_by @relative_smoothness. Qed.

Theorem claim_lipschitz_criterion_0 :
  forall X : Setting,
  forall f : Quadratic,
  omega_weight f = 0 ->
  hinge_weight f = 0 ->
  forall bound certificate, let P := objective f bound certificate in
  (1 <= dim)%nat ->
  forall x0 (* x *) : vec, point x0 ->
  forall x1 (* y *) : vec, point x1 ->
  forall s2 (* s *) : R,
  0 < s2 ->
  dual_norm (fun i : nat => grad x0 i - grad x1 i) <= s2 * norm (fun i : nat => x0 i - x1 i) ->
  Rabs (F x0 - F x1 - dot dim (grad x1) (fun i : nat => x0 i - x1 i)) <= s2 * D x0 x1.
Proof. proved_by @lipschitz_criterion. Qed.

Theorem claim_sandwich_0 :
  forall X : Setting,
  forall P : Objective,
  (1 <= dim)%nat ->
  forall x0 (* x *) : vec, point x0 ->
  forall s1 (* rho *) : R,
  0 < s1 ->
  ell < s1 ->
  0 < s1 - ell ->
  2 * (s1 - ell) <> 0 ->
  bfbe x0 (s1 + ell) / (2 * (s1 + ell)) <= Phi x0 - moreau x0 s1 /\
  Phi x0 - moreau x0 s1 <= bfbe x0 (s1 - ell) / (2 * (s1 - ell)).
Proof. proved_by @sandwich. Qed.

Theorem claim_descent_0 :
  forall X : Setting,
  forall P : Objective,
  (1 <= dim)%nat ->
  forall x0 (* x *) : vec, point x0 ->
  forall s1 (* rho *) : R,
  0 < s1 ->
  ell <= s1 ->
  Phi (step x0 (grad x0) (1 / s1)) <= Phi x0 - bfbe x0 s1 / (2 * s1).
Proof. proved_by @descent. Qed.

Theorem claim_lyapunov_descent_0 :
  forall X : Setting,
  forall P : Objective,
  (1 <= dim)%nat ->
  forall x0 (* x *) : vec, point x0 ->
  forall g1 (* g *) : vec,
  forall s2 (* eta *) : R,
  0 < s2 ->
  forall s3 (* rho *) : R,
  0 < s3 ->
  let t5 : vec := step x0 (fun i : nat => grad x0 i + g1 i) s2 in (* next *)
  let t49 : R := moreau x0 s3 + s2 * s3 * Phi x0 - (s2 * s3 * bfbe x0 (s3 + ell) / (2 * (s3 + ell)) + s2 * s3 * (s3 - ell) * D (prox x0 s3) x0) + (s2 * s3 * dot dim g1 (fun i : nat => prox x0 s3 i - x0 i) + s3 * s2 ^ 2 * dual_norm g1 ^ 2 / (2 * (1 - s2 * ell))) in
  ell < s3 ->
  s2 * ell < 1 ->
  2 * (1 - s2 * ell) <> 0 ->
  moreau t5 s3 + s2 * s3 * Phi t5 <= t49.
Proof. proved_by @lyapunov_descent. Qed.

Theorem claim_expected_descent_0 :
  forall X : Setting,
  forall P : Objective,
  (1 <= dim)%nat ->
  forall x0 (* x *) : vec, point x0 ->
  forall s2 (* eta *) : R,
  0 < s2 ->
  forall s3 (* s *) : R,
  0 < s3 ->
  forall s4 (* eta1 *) : R,
  0 < s4 ->
  forall space : Sample,
  forall w1 (* noise *) : nat -> vec, centred_given space [] w1 ->
  let t5 (w : nat) : vec := step x0 (fun i : nat => grad x0 i + w1 w i) s2 in (* next *)
  let t46 : R := moreau x0 (2 * ell) - (Phi x0 - s3) + s4 * 2 * ell * (Phi x0 - (Phi x0 - s3)) - s2 / 3 * bfbe x0 (3 * ell) + 2 * ell * s2 ^ 2 * E space (fun w => dual_norm (w1 w) ^ 2) in
  s2 <= s4 ->
  s4 <= 1 / (2 * ell) ->
  ell < 2 * ell ->
  E space (fun w => moreau (t5 w) (2 * ell) - (Phi x0 - s3) + s2 * 2 * ell * (Phi (t5 w) - (Phi x0 - s3))) <= t46.
Proof. proved_by @expected_descent. Qed.

Theorem claim_smpg_update_0 :
  forall (m k : nat) (nonempty : (0 < k)%nat) (l1 l2 : nonnegreal),
  l1 = 0 :> R ->
  l2 = 0 :> R ->
  m = 1%nat ->
  let X := entropy m k nonempty l1 in
  (1 <= dim)%nat ->
  forall x0 (* x *) : vec, point x0 ->
  forall g1 (* g *) : vec,
  forall s2 (* eta *) : R,
  0 < s2 ->
  sum dim (fun i : nat => x0 i * exp (- s2 * g1 i)) <> 0 ->
  (forall i, (i < dim)%nat -> step x0 g1 s2 i = x0 i * exp (- s2 * g1 i) / sum dim (fun i : nat => x0 i * exp (- s2 * g1 i))).
Proof. proved_by @smpg_update. Qed.

Theorem claim_erratum_smpg_update_0 : ~
  forall (m k : nat) (nonempty : (0 < k)%nat) (l1 l2 : nonnegreal),
  l1 = 0 :> R ->
  l2 = 0 :> R ->
  m = 1%nat ->
  (m * k)%nat = 2%nat ->
  let X := entropy m k nonempty l1 in
  (1 <= dim)%nat ->
  forall x0 (* x *) : vec, point x0 ->
  forall g1 (* g *) : vec,
  forall s2 (* eta *) : R,
  0 < s2 ->
  sum dim (fun i : nat => exp (- s2 * g1 i)) <> 0 ->
  (forall i, (i < dim)%nat -> step x0 g1 s2 i = x0 i * exp (- s2 * g1 i) / sum dim (fun i : nat => exp (- s2 * g1 i))).
Proof. refuted_by @erratum_smpg_update. Qed.

Theorem row_theorem_1_rate :
  forall (X : Setting) (P : Objective) (run : Run) (low variance : R) (T : nat),
  lower_bound low -> bounded_variance variance -> 0 < variance -> (0 < T)%nat ->
  forall bound, lambda0 low <= bound -> 0 < bound ->
  (forall t, rate t = Rmin (1 / (2 * ell)) (sqrt (bound / (variance * ell * INR T)))) ->
  sum T (fun t => mean t (fun x => bfbe x (3 * ell))) / INR T
  <= 6 * ell * bound / INR T + 9 * sqrt (variance * ell * bound / INR T).
Proof. restates @theorem_1_rate. Qed.

Theorem row_theorem_2 :
  forall (X : Setting) (P : Objective) (run : Run) (low variance : R) (T : nat),
  lower_bound low -> short_steps -> 0 < variance ->
  (forall h, E (law h) (fun w => exp (dual_norm (psi h w) ^ 2 / variance)) <= exp 1) ->
  forall beta, 0 < beta ->
  1 - beta <= Prob_le law T (along (fun h => rate (length h) * bfbe (iterate h) (5 * ell)))
    ((15/2) * (Phi start - low) + 10 * ell * variance * sum T (fun t => rate t ^ 2)
     + 10 * rate O * variance * ln (1 / beta)).
Proof. restates @theorem_2. Qed.

Theorem row_theorem_3 :
  forall (X : Setting) (P : Objective) (run : Run) (low variance : R) (T : nat),
  lower_bound low -> bounded_variance variance ->
  forall alpha mu rho eps eta, 1 <= alpha <= 2 -> 0 < mu -> 3 * ell <= rho -> 0 < eps ->
  (forall x, point x -> 2 * mu * rpow (Phi x - low) (2 / alpha) <= bfbe x rho) ->
  let kappa := rho - ell in
  (forall t, rate t = eta) -> eta * kappa <= 1 -> 3 * kappa * variance * eta <= mu * rpow eps (2 / alpha) ->
  6 * ln (2 * (Phi start - low) / (eta * kappa * eps)) / (eta * mu * rpow eps ((2 - alpha) / alpha)) <= INR T ->
  exists t, (t <= T)%nat /\ mean t (fun x => Phi x - low) <= eps /\ mean t (fun x => Phi (forward x rho) - low) <= eps.
Proof. restates @theorem_3. Qed.

Theorem row_fact_1_for_rewards :
  (forall (mdp : MDP) (n := states mdp) (k := actions mdp) (gamma := discount mdp) (H := / (1 - gamma)),
  (forall s a, (s < n)%nat -> (a < k)%nat -> (-1) <= reward mdp s a <= 1) ->
  forall pi pi', on_simplices n k pi -> on_simplices n k pi' ->
  norm2inf n k (cost_gradient mdp pi' - cost_gradient mdp pi) <= 2 * gamma * H ^ 3 * norm21 n k (pi' - pi)) /\
  (forall (mdp : MDP) (n := states mdp) (k := actions mdp) (gamma := discount mdp) (H := / (1 - gamma)),
  (forall s a, (s < n)%nat -> (a < k)%nat -> 0 <= reward mdp s a <= 1) ->
  forall pi pi', on_simplices n k pi -> on_simplices n k pi' ->
  norm2inf n k (cost_gradient mdp pi' - cost_gradient mdp pi) <= (3/2) * gamma * H ^ 3 * norm21 n k (pi' - pi)).
Proof. restates @fact_1_for_rewards. Qed.

Theorem row_fact_1_needs_bounded_rewards :
  ~ (forall (mdp : MDP) (n := states mdp) (k := actions mdp) (gamma := discount mdp) (H := / (1 - gamma)),
  forall pi pi', on_simplices n k pi -> on_simplices n k pi' ->
  norm2inf n k (cost_gradient mdp pi' - cost_gradient mdp pi) <= 2 * gamma * H ^ 3 * norm21 n k (pi' - pi)).
Proof. restates @fact_1_needs_bounded_rewards. Qed.

Theorem row_corollary_2 :
  forall (mdp : MDP) (n := states mdp) (k := actions mdp) (gamma := discount mdp) (H := / (1 - gamma))
  (nonempty : (0 < k)%nat) (discounted : 0 < gamma) (bounded : (forall s a, (s < n)%nat -> (a < k)%nat -> 0 <= reward mdp s a <= 1))
  (X := policies mdp nonempty) (P := policy_objective mdp nonempty discounted bounded) (run : Run) variance eps T,
  bounded_variance variance -> 0 < eps ->
  variance = 0 /\ (forall t, rate t = 1 / (2 * ell))
  \/ 0 < variance /\ (forall t, rate t = Rmin (1 / (2 * ell)) (sqrt (2 * H / (variance * ell * INR T)))) ->
  gamma * H ^ 4 * Rmax (48 / eps ^ 2) (1296 * variance / eps ^ 4) <= INR T ->
  exists t, (t < T)%nat /\ mean t (fun x => bfbe x (3 * ell)) <= eps ^ 2.
Proof. restates @corollary_2. Qed.
