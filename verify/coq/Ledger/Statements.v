(** Generated from verify/claims by `UPDATE_STATEMENTS=1 cargo test --test proofs`. *)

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
  forall x : vec, point x ->
  forall y : vec, point y ->
  norm (fun i => x i - y i) ^ 2 / 2 <= D x y.
Proof. proved_by @strong_convexity. Qed.

Theorem claim_three_point_0 :
  forall X : Setting,
  (1 <= dim)%nat ->
  forall eta : R, 0 < eta ->
  forall g : vec,
  forall x : vec, point x ->
  forall y : vec, point y ->
  eta * dot dim g (fun i => step x g eta i - y i) + eta * r (step x g eta) - eta * r y <= D y x - D y (step x g eta) - D (step x g eta) x.
Proof. proved_by @three_point. Qed.

Theorem claim_euclidean_divergence_0 :
  forall (d : nat) (l1 l2 : nonnegreal),
  l1 = 0 :> R ->
  l2 = 0 :> R ->
  let X := euclidean (free d) l1 l2 in
  (1 <= dim)%nat ->
  forall x : vec, point x ->
  forall y : vec, point y ->
  omega x - omega y - dot dim (grad_omega y) (fun i => x i - y i) = D x y /\
  D x y = dot dim (fun i => x i - y i) (fun i => x i - y i) / 2.
Proof. proved_by @euclidean_divergence. Qed.

Theorem claim_euclidean_divergence_1 :
  forall (d : nat) (l1 l2 : nonnegreal),
  l1 = 0 :> R ->
  l2 = 0 :> R ->
  let X := euclidean (orthant d) l1 l2 in
  (1 <= dim)%nat ->
  forall x : vec, point x ->
  forall y : vec, point y ->
  omega x - omega y - dot dim (grad_omega y) (fun i => x i - y i) = D x y /\
  D x y = dot dim (fun i => x i - y i) (fun i => x i - y i) / 2.
Proof. proved_by @euclidean_divergence. Qed.

Theorem claim_euclidean_divergence_2 :
  forall (d : nat) (low high : R) (ordered : low <= high) (l1 l2 : nonnegreal),
  l1 = 0 :> R ->
  l2 = 0 :> R ->
  let X := euclidean (box d low high ordered) l1 l2 in
  (1 <= dim)%nat ->
  forall x : vec, point x ->
  forall y : vec, point y ->
  omega x - omega y - dot dim (grad_omega y) (fun i => x i - y i) = D x y /\
  D x y = dot dim (fun i => x i - y i) (fun i => x i - y i) / 2.
Proof. proved_by @euclidean_divergence. Qed.

Theorem claim_euclidean_divergence_3 :
  forall (m k : nat) (nonempty : (0 < k)%nat) (l1 l2 : nonnegreal),
  l1 = 0 :> R ->
  l2 = 0 :> R ->
  let X := euclidean (simplices m k nonempty) l1 l2 in
  (1 <= dim)%nat ->
  forall x : vec, point x ->
  forall y : vec, point y ->
  omega x - omega y - dot dim (grad_omega y) (fun i => x i - y i) = D x y /\
  D x y = dot dim (fun i => x i - y i) (fun i => x i - y i) / 2.
Proof. proved_by @euclidean_divergence. Qed.

Theorem claim_euclidean_divergence_4 :
  forall (d : nat) (radius : posreal) (l1 l2 : nonnegreal),
  l1 = 0 :> R ->
  l2 = 0 :> R ->
  let X := euclidean (ball d radius) l1 l2 in
  (1 <= dim)%nat ->
  forall x : vec, point x ->
  forall y : vec, point y ->
  omega x - omega y - dot dim (grad_omega y) (fun i => x i - y i) = D x y /\
  D x y = dot dim (fun i => x i - y i) (fun i => x i - y i) / 2.
Proof. proved_by @euclidean_divergence. Qed.

Theorem claim_euclidean_divergence_5 :
  forall (d : nat) (radius : posreal) (nonempty : (0 < d)%nat) (l1 l2 : nonnegreal),
  l1 = 0 :> R ->
  l2 = 0 :> R ->
  let X := euclidean (l1ball d radius nonempty) l1 l2 in
  (1 <= dim)%nat ->
  forall x : vec, point x ->
  forall y : vec, point y ->
  omega x - omega y - dot dim (grad_omega y) (fun i => x i - y i) = D x y /\
  D x y = dot dim (fun i => x i - y i) (fun i => x i - y i) / 2.
Proof. proved_by @euclidean_divergence. Qed.

Theorem claim_entropy_divergence_0 :
  forall (m k : nat) (nonempty : (0 < k)%nat) (l1 l2 : nonnegreal),
  l1 = 0 :> R ->
  l2 = 0 :> R ->
  m = 1%nat ->
  let X := entropy m k nonempty l1 in
  (1 <= dim)%nat ->
  forall x : vec, point x ->
  forall y : vec, point y ->
  omega x - omega y - dot dim (grad_omega y) (fun i => x i - y i) = D x y /\
  D x y = sum dim (fun i => (fun i => (fun i => x i * (fun i => ln ((fun i => x i / y i) i)) i) i - x i) i + y i).
Proof. proved_by @entropy_divergence. Qed.

Theorem claim_entropy_divergence_1 :
  forall (m k : nat) (nonempty : (0 < k)%nat) (l1 l2 : nonnegreal),
  l1 = 0 :> R ->
  l2 = 0 :> R ->
  let X := entropy m k nonempty l1 in
  (1 <= dim)%nat ->
  forall x : vec, point x ->
  forall y : vec, point y ->
  omega x - omega y - dot dim (grad_omega y) (fun i => x i - y i) = D x y /\
  D x y = sum dim (fun i => (fun i => (fun i => x i * (fun i => ln ((fun i => x i / y i) i)) i) i - x i) i + y i).
Proof. proved_by @entropy_divergence. Qed.

Theorem claim_entropy_divergence_2 :
  forall (d : nat) (l1 l2 : nonnegreal),
  l1 = 0 :> R ->
  l2 = 0 :> R ->
  let X := orthant_entropy d in
  (1 <= dim)%nat ->
  forall x : vec, point x ->
  forall y : vec, point y ->
  omega x - omega y - dot dim (grad_omega y) (fun i => x i - y i) = D x y /\
  D x y = sum dim (fun i => (fun i => (fun i => x i * (fun i => ln ((fun i => x i / y i) i)) i) i - x i) i + y i).
Proof. proved_by @entropy_divergence. Qed.

Theorem claim_erratum_entropy_divergence_0 : ~
  forall (d : nat) (l1 l2 : nonnegreal),
  l1 = 0 :> R ->
  l2 = 0 :> R ->
  d = 1%nat ->
  let X := orthant_entropy d in
  (1 <= dim)%nat ->
  forall x : vec, point x ->
  forall y : vec, point y ->
  D x y = sum dim (fun i => x i * (fun i => ln ((fun i => x i / y i) i)) i).
Proof. refuted_by @erratum_entropy_divergence. Qed.

Theorem claim_smooth_entropy_0 : ~
  forall (m k : nat) (nonempty : (0 < k)%nat) (l1 l2 : nonnegreal),
  l1 = 0 :> R ->
  l2 = 0 :> R ->
  m = 1%nat ->
  let X := entropy m k nonempty l1 in
  (1 <= dim)%nat ->
  forall x : vec, point x ->
  forall y : vec, point y ->
  dual_norm (fun i => grad_omega x i - grad_omega y i) <= 100 * norm (fun i => x i - y i).
Proof. refuted_by @smooth_entropy. Qed.

Theorem claim_smooth_polynomial_0 : ~
  forall (d : nat) (q : nonnegreal) (l1 l2 : nonnegreal),
  q = 2 :> R ->
  l1 = 0 :> R ->
  l2 = 0 :> R ->
  let X := polynomial d q l1 in
  (1 <= dim)%nat ->
  forall x : vec, point x ->
  forall y : vec, point y ->
  dual_norm (fun i => grad_omega x i - grad_omega y i) <= 100 * norm (fun i => x i - y i).
Proof. refuted_by @smooth_polynomial. Qed.

Theorem claim_remark_0 :
  forall (d : nat) (l1 l2 : nonnegreal),
  l1 = 0 :> R ->
  l2 = 0 :> R ->
  let X := euclidean (free d) l1 l2 in
  forall f : Quadratic,
  forall bound certificate, let P := objective f bound certificate in
  (1 <= dim)%nat ->
  forall x : vec, point x ->
  forall rho : R, 0 < rho ->
  bfbe x rho = bgm x rho /\
  bgm x rho = norm (grad x) ^ 2.
Proof. proved_by @remark. Qed.

Theorem claim_erratum_remark_0 : ~
  forall (d : nat) (low high : R) (ordered : low <= high) (l1 l2 : nonnegreal),
  low = 0 :> R ->
  high = 1 :> R ->
  l1 = 0 :> R ->
  l2 = 0 :> R ->
  d = 1%nat ->
  let X := euclidean (box d low high ordered) l1 l2 in
  forall f : Quadratic,
  forall bound certificate, let P := objective f bound certificate in
  (1 <= dim)%nat ->
  forall x : vec, point x ->
  forall rho : R, 0 < rho ->
  bfbe x rho = bgm x rho /\
  bgm x rho = norm (grad x) ^ 2.
Proof. refuted_by @erratum_remark. Qed.

Theorem claim_lemma_1a_0 :
  forall X : Setting,
  forall f : Quadratic,
  forall bound certificate, let P := objective f bound certificate in
  (1 <= dim)%nat ->
  forall x : vec, point x ->
  forall rho : R, 0 < rho ->
  bgm x rho <= 2 * bfbe x (rho / 2) /\
  rho ^ 2 * norm (fun i => step x (grad x) (1 / rho) i - x i) ^ 2 <= bgm x rho.
Proof. proved_by @lemma_1a. Qed.

Theorem claim_lemma_1a_strong_0 :
  forall X : Setting,
  forall f : Quadratic,
  forall bound certificate, let P := objective f bound certificate in
  (1 <= dim)%nat ->
  forall x : vec, point x ->
  forall rho : R, 0 < rho ->
  rho ^ 2 * (D (step x (grad x) (1 / rho)) x + 2 * D x (step x (grad x) (1 / rho))) <= 2 * bfbe x (rho / 2).
Proof. proved_by @lemma_1a_strong. Qed.

Theorem claim_lemma_1b_0 :
  forall (d : nat) (l1 l2 : nonnegreal),
  l1 = 1 :> R ->
  l2 = 0 :> R ->
  d = 1%nat ->
  let X := euclidean (free d) l1 l2 in
  forall bound certificate, let P := objective (Build_Quadratic (entries [2]) (entries []) 0 0 (entries []) 0) bound certificate in
  (1 <= dim)%nat ->
  forall x : vec, point x ->
  forall rho : R, 0 < rho ->
  0 < x 0%nat ->
  x 0%nat * Rabs (rho - 2) <= 1 ->
  bfbe x rho = (2 / (rho * x 0%nat) + 4 / rho - 1) * bgm x rho.
Proof. proved_by @lemma_1b. Qed.

Theorem claim_erratum_lemma_1b_0 : ~
  forall (d : nat) (l1 l2 : nonnegreal),
  l1 = 1 :> R ->
  l2 = 0 :> R ->
  d = 1%nat ->
  let X := euclidean (free d) l1 l2 in
  forall bound certificate, let P := objective (Build_Quadratic (entries [2]) (entries []) 0 0 (entries []) 0) bound certificate in
  (1 <= dim)%nat ->
  forall x : vec, point x ->
  forall rho : R, 0 < rho ->
  0 < x 0%nat ->
  x 0%nat <= 1 ->
  2 / Rabs (x 0%nat) * bgm x rho <= bfbe x rho.
Proof. refuted_by @erratum_lemma_1b. Qed.

Theorem claim_claim_1_0 :
  forall X : Setting,
  forall f : Quadratic,
  forall bound certificate, let P := objective f bound certificate in
  (1 <= dim)%nat ->
  forall x : vec, point x ->
  forall rho : R, 0 < rho ->
  ell < rho ->
  (rho - ell) ^ 2 * norm (fun i => prox x rho i - x i) ^ 2 <= bfbe x (rho - ell).
Proof. proved_by @claim_1. Qed.

Theorem claim_relative_smoothness_0 :
  forall X : Setting,
  forall f : Quadratic,
  forall bound certificate, let P := objective f bound certificate in
  (1 <= dim)%nat ->
  forall x : vec, point x ->
  forall y : vec, point y ->
  - ell * D x y <= F x - F y - dot dim (grad y) (fun i => x i - y i) /\
  F x - F y - dot dim (grad y) (fun i => x i - y i) <= ell * D x y.
Proof. proved_by @relative_smoothness. Qed.

Theorem claim_lipschitz_criterion_0 :
  forall X : Setting,
  forall f : Quadratic,
  omega_weight f = 0 ->
  hinge_weight f = 0 ->
  forall bound certificate, let P := objective f bound certificate in
  (1 <= dim)%nat ->
  forall x : vec, point x ->
  forall y : vec, point y ->
  forall s : R, 0 < s ->
  dual_norm (fun i => grad x i - grad y i) <= s * norm (fun i => x i - y i) ->
  Rabs (F x - F y - dot dim (grad y) (fun i => x i - y i)) <= s * D x y.
Proof. proved_by @lipschitz_criterion. Qed.

Theorem claim_sandwich_0 :
  forall X : Setting,
  forall f : Quadratic,
  forall bound certificate, let P := objective f bound certificate in
  (1 <= dim)%nat ->
  forall x : vec, point x ->
  forall rho : R, 0 < rho ->
  ell < rho ->
  bfbe x (rho + ell) / (2 * (rho + ell)) <= Phi x - moreau x rho /\
  Phi x - moreau x rho <= bfbe x (rho - ell) / (2 * (rho - ell)).
Proof. proved_by @sandwich. Qed.

Theorem claim_descent_0 :
  forall X : Setting,
  forall f : Quadratic,
  forall bound certificate, let P := objective f bound certificate in
  (1 <= dim)%nat ->
  forall x : vec, point x ->
  forall rho : R, 0 < rho ->
  ell <= rho ->
  Phi (step x (grad x) (1 / rho)) <= Phi x - bfbe x rho / (2 * rho).
Proof. proved_by @descent. Qed.

Theorem claim_lyapunov_descent_0 :
  forall X : Setting,
  forall f : Quadratic,
  forall bound certificate, let P := objective f bound certificate in
  (1 <= dim)%nat ->
  forall x : vec, point x ->
  forall g : vec,
  forall eta : R, 0 < eta ->
  forall rho : R, 0 < rho ->
  ell < rho ->
  eta * ell < 1 ->
  moreau (step x (fun i => grad x i + g i) eta) rho + eta * rho * Phi (step x (fun i => grad x i + g i) eta) <= moreau x rho + eta * rho * Phi x - (eta * rho * bfbe x (rho + ell) / (2 * (rho + ell)) + eta * rho * (rho - ell) * D (prox x rho) x) + (eta * rho * dot dim g (fun i => prox x rho i - x i) + rho * eta ^ 2 * dual_norm g ^ 2 / (2 * (1 - eta * ell))).
Proof. proved_by @lyapunov_descent. Qed.

Theorem claim_expected_descent_0 :
  forall X : Setting,
  forall f : Quadratic,
  forall bound certificate, let P := objective f bound certificate in
  (1 <= dim)%nat ->
  forall space : Sample,
  forall x : vec, point x ->
  forall noise : nat -> vec, centred dim space noise ->
  forall eta : R, 0 < eta ->
  forall s : R, 0 < s ->
  forall eta1 : R, 0 < eta1 ->
  (forall w, (w < outcomes space)%nat -> eta <= eta1) ->
  (forall w, (w < outcomes space)%nat -> eta1 <= 1 / (2 * ell)) ->
  (forall w, (w < outcomes space)%nat -> E space (fun w => moreau (step x (fun i => grad x i + noise w i) eta) (2 * ell) - (Phi x - s) + eta * 2 * ell * (Phi (step x (fun i => grad x i + noise w i) eta) - (Phi x - s))) <= moreau x (2 * ell) - (Phi x - s) + eta1 * 2 * ell * (Phi x - (Phi x - s)) - eta / 3 * bfbe x (3 * ell) + 2 * ell * eta ^ 2 * E space (fun w => dual_norm (noise w) ^ 2)).
Proof. proved_by @expected_descent. Qed.

Theorem claim_smpg_update_0 :
  forall (m k : nat) (nonempty : (0 < k)%nat) (l1 l2 : nonnegreal),
  l1 = 0 :> R ->
  l2 = 0 :> R ->
  m = 1%nat ->
  let X := entropy m k nonempty l1 in
  (1 <= dim)%nat ->
  forall x : vec, point x ->
  forall g : vec,
  forall eta : R, 0 < eta ->
  (forall i, (i < dim)%nat -> step x g eta i = (fun i => (fun i => x i * (fun i => exp ((fun i => - eta * g i) i)) i) i / sum dim (fun i => x i * (fun i => exp ((fun i => - eta * g i) i)) i)) i).
Proof. proved_by @smpg_update. Qed.

Theorem claim_erratum_smpg_update_0 : ~
  forall (m k : nat) (nonempty : (0 < k)%nat) (l1 l2 : nonnegreal),
  l1 = 0 :> R ->
  l2 = 0 :> R ->
  m = 1%nat ->
  (m * k)%nat = 2%nat ->
  let X := entropy m k nonempty l1 in
  (1 <= dim)%nat ->
  forall x : vec, point x ->
  forall g : vec,
  forall eta : R, 0 < eta ->
  (forall i, (i < dim)%nat -> step x g eta i = (fun i => (fun i => x i * (fun i => exp ((fun i => - eta * g i) i)) i) i / sum dim (fun i => exp ((fun i => - eta * g i) i))) i).
Proof. refuted_by @erratum_smpg_update. Qed.
