(** The facts from which the prover builds its proofs. Those that it names say [0 <= _]. *)

From Mirrorcheck Require Export Claims.Language.

(** * Norms *)

Section Seminorm.
  Context {size : vec -> R} (laws : is_seminorm size).

  Lemma square_of_multiple c v {u} : u = (c * v)%V -> size u ^ 2 = c ^ 2 * size v ^ 2.
  Proof. intros ->. now rewrite (homogeneous _ laws), Rpow_mult_distr, pow2_abs. Qed.

  Lemma size_of_multiple c v {u k} : u = (c * v)%V -> 0 <= k -> c ^ 2 = k ^ 2 -> size u = k * size v.
  Proof. intros -> ? ?. rewrite (homogeneous _ laws). f_equal. by_cases; nra. Qed.

  Lemma triangle u v : 0 <= size u + size v - size (u + v)%V.
  Proof. generalize (subadditive _ laws u v). lra. Qed.

  Lemma young_sum u v t :
    0 <= (t ^ 2 * size u ^ 2 + size v ^ 2) / 2 - t * ((size (u + v)%V ^ 2 - size u ^ 2 - size v ^ 2) / 2).
  Proof.
    assert (Back : forall a b, size a <= size (a + b)%V + size b).
    { intros a b. generalize (subadditive _ laws (a + b) (-1 * b)).
      replace (a + b + -1 * b)%V with a by (extensionality i; entrywise; ring).
      rewrite (homogeneous _ laws). by_cases; lra. }
    generalize (Back u v), (Back v u), (triangle u v), (seminorm_nonneg _ (u + v) laws).
    replace (v + u)%V with (u + v)%V by (extensionality i; entrywise; ring).
    generalize (size u), (size v), (size (u + v)%V). intros a b c ? ? ? ?.
    assert ((a - b) ^ 2 <= c ^ 2 <= (a + b) ^ 2) by nra.
    generalize (pow2_ge_0 (t * a - b)), (pow2_ge_0 (t * a + b)). destruct (Rle_dec 0 t); nra.
  Qed.
End Seminorm.

Section Geometry.
  Context {X : Setting}.

  Lemma holder_fact w v : 0 <= dual_norm w * norm v - <<w, v>>.
  Proof. generalize (holder w v). lra. Qed.

  Lemma young_dual w v t : 0 <= (t ^ 2 * dual_norm w ^ 2 + norm v ^ 2) / 2 - t * <<w, v>>.
  Proof.
    generalize (holder (t * w) v), (pow2_ge_0 (Rabs t * dual_norm w - norm v)).
    rewrite dot_scale_l, (homogeneous _ dual_norm_laws), <- (pow2_abs t). lra.
  Qed.

  Lemma divergence_fact {u v} : point u -> point v -> 0 <= D u v.
  Proof. auto using divergence_nonneg. Qed.

  Lemma strong_convexity_fact {u v} : point u -> point v -> 0 <= D u v - norm (u - v) ^ 2 / 2.
  Proof. intros Hu Hv. generalize (strong_convexity u v (point_feasible _ Hu) Hv). lra. Qed.

  Lemma entries_of_distance (u v : vec) : 0 <= - norm (v - u) ^ 2 -> forall i, (i < dim)%nat -> u i = v i.
  Proof.
    intros H i Hi. assert (norm (v - u) = 0) by nra. generalize (entry_le_norm (v - u) i Hi). unfold vsub at 1.
    by_cases; lra.
  Qed.

  Lemma orthogonal (u v z : vec) : (forall i, (i < dim)%nat -> u i = v i) -> <<v - u, z>> = 0.
  Proof. intros H. apply sum_zero. intros i Hi. unfold vsub. rewrite H by easy. ring. Qed.

  (** * The Euclidean geometry *)

  Lemma euclidean_squared_norm (H : is_euclidean X) v : norm v ^ 2 = <<v, v>>.
  Proof. rewrite (euclidean_norm _ H). apply norm2_sq. Qed.

  Lemma euclidean_dual (H : is_euclidean X) v : dual_norm v = norm v.
  Proof. now rewrite (euclidean_norm _ H), (euclidean_dual_norm _ H). Qed.

  Lemma euclidean_squared_dual_norm (H : is_euclidean X) v : dual_norm v ^ 2 = <<v, v>>.
  Proof. rewrite (euclidean_dual H). now apply euclidean_squared_norm. Qed.

  Lemma euclidean_D (H : is_euclidean X) u v : D u v = <<u - v, u - v>> / 2.
  Proof.
    unfold D, bregman. rewrite !(euclidean_omega _ H), (euclidean_grad_omega _ H). expand.
    rewrite (dot_comm _ u v). lra.
  Qed.

  Lemma euclidean_D_nonneg (H : is_euclidean X) u v : 0 <= D u v.
  Proof. rewrite (euclidean_D H). generalize (dot_self_nonneg dim (u - v)). lra. Qed.

  (** * Convex combinations *)

  (** [v] is a sum of points with weights that add up to [total], and [bound] is that of their penalties. *)
  Definition is_mixture (total : R) (v : vec) (bound : R) : Prop :=
    0 <= total /\ exists p, point p /\ (forall i, v i = total * p i) /\ total * r p <= bound.

  Lemma mixture_one {t p} : 0 <= t -> point p -> is_mixture t (t * p) (t * r p).
  Proof. intros Ht Hp. split; [easy|]. exists p. repeat split; [easy|lra]. Qed.

  Lemma mixture_add {s u a t v b} : is_mixture s u a -> is_mixture t v b -> is_mixture (s + t) (u + v) (a + b).
  Proof.
    intros (Hs & p & Hp & Eu & Ha) ([Ht|<-] & q & Hq & Ev & Hb); (split; [lra|]).
    - assert (Share : 0 <= t / (s + t) <= 1) by (split; [apply div_nonneg|apply div_le]; lra).
      exists (towards p q (t / (s + t))). split; [now apply point_convex|]. split.
      + intros i. entrywise. rewrite Eu, Ev. field. lra.
      + apply Rle_trans with (s * r p + t * r q); [|lra].
        eapply Rle_trans; [apply Rmult_le_compat_l, (penalty_convex _ regulariser), Share; lra|].
        right. unfold r. field. lra.
    - exists p. repeat split; [easy| |lra]. intros i. entrywise. rewrite Eu, Ev. ring.
  Qed.

  Lemma jensen {total v bound} p : is_mixture total v bound -> total = 1 -> (forall i, v i = p i) ->
    point p /\ 0 <= bound - r p.
  Proof.
    intros (_ & q & Hq & Ev & Hb) -> Ep.
    replace p with q by (extensionality i; rewrite <- Ep, Ev; ring). split; [easy|lra].
  Qed.

  (** * Steps *)

  Lemma step_moves {x} (Hx : point x) g {eta} : is_step_size eta -> moves x g eta (step x g eta).
  Proof.
    intros [He|[-> Rest]].
    - split; [auto|]. intros y Hy. generalize (three_point x g eta y Hx He (point_feasible _ Hy)). simpl.
      rewrite (three_point_identity y (step x g eta) x). expand. lra.
    - rewrite Rest by easy. split; [easy|]. intros. expand. lra.
  Qed.

  Lemma moves_to {x g eta p q} : moves x g eta p -> p = q -> moves x g eta q.
  Proof. now intros H <-. Qed.

  Lemma step_size_sign {eta} : is_step_size eta -> 0 <= eta.
  Proof. intros [|[]]; lra. Qed.

  Lemma euclidean_moves (H : is_euclidean X) x g {eta} : is_step_size eta -> moves x g eta (step x g eta).
  Proof. intros He. now apply H, step_size_sign. Qed.

  Lemma inverse_is_step_size {rho} : 0 < rho -> is_step_size (1 * / rho).
  Proof. left. now apply Rdiv_lt_0_compat. Qed.

  (** With nothing to hold it, a first-order condition is an equation: try the point [p - a]. *)
  Lemma normal_is_zero (a p : vec) : (forall y, 0 <= <<a, y - p>>) -> forall i, (i < dim)%nat -> a i = 0.
  Proof.
    intros H i. apply norm2_zero. generalize (H (p - a)%V), (norm2_sq dim a), (norm2_nonneg dim a). expand. nra.
  Qed.

  Section Unconstrained.
    Hypotheses (Free : is_unconstrained X) (Plain : is_unregularised X) (Pads : pads_steps X).

    Lemma moves_solves x g eta p : moves x g eta p -> (forall i, (dim <= i)%nat -> p i = x i - eta * g i) ->
      grad_omega p = (grad_omega x - eta * g)%V.
    Proof.
      intros [_ H] Past. extensionality i. destruct (le_lt_dec dim i) as [Hi|Hi].
      - entrywise. rewrite (proj1 (Pads p i Hi)), (proj1 (Pads x i Hi)). auto.
      - enough ((eta * g + grad_omega p - grad_omega x)%V i = 0) by (entrywise; lra).
        apply (normal_is_zero _ p); [|easy]. intros y. generalize (H y (Free y)). rewrite !Plain. lra.
    Qed.

    Lemma step_solves x g {eta} : is_step_size eta -> grad_omega (step x g eta) = (grad_omega x - eta * g)%V.
    Proof.
      intros He. apply moves_solves; [now apply step_moves|]. intros i Hi.
      destruct He as [He|[-> ->]]; [now apply Pads|ring|easy].
    Qed.
  End Unconstrained.
End Geometry.

(** * The objective *)

Section Objective.
  Context {X : Setting} {P : Objective}.
  Local Notation remainder u v := (F u - F v - <<grad v, u - v>>).

  Lemma upper_fact {u v} : point u -> point v -> 0 <= ell * D u v - remainder u v.
  Proof. intros Hu Hv. generalize (smooth_upper u v (point_feasible _ Hu) Hv). lra. Qed.

  Lemma lower_fact {u v} : point u -> point v -> 0 <= remainder u v + ell * D u v.
  Proof. intros Hu Hv. generalize (smooth_lower u v (point_feasible _ Hu) Hv). lra. Qed.

  Lemma curvature_fact {mu u v} : is_modulus mu -> point u -> point v -> 0 <= remainder u v - mu * D u v.
  Proof. intros [_ H] Hu Hv. generalize (H u v (point_feasible _ Hu) Hv). unfold bregman. lra. Qed.

  Lemma minimum_fact {best u} : is_argmin best -> point u -> 0 <= Phi u - Phi best.
  Proof. intros H Hu. generalize (H u (point_feasible _ Hu)). lra. Qed.

  Lemma stationarity_fact {best u} : is_argmin best -> point best -> point u ->
    0 <= <<grad best, u - best>> + r u - r best.
  Proof.
    intros H Hb Hu. apply optimality with (c := ell); auto. intros v Hv.
    generalize (H v Hv), (smooth_upper v best Hv Hb). unfold Phi. lra.
  Qed.

  Lemma prox_moves {x rho} (Hx : point x) eta : ell < rho -> eta * rho = 1 ->
    moves x (grad (prox x rho)) eta (prox x rho).
  Proof.
    intros Hr He. pose proof ell_pos. assert (Hp : point (prox x rho)) by auto. split; [easy|]. intros y Hy.
    assert (First : 0 <= <<proximal_grad x rho (prox x rho), y - prox x rho>> + r y - r (prox x rho)).
    { apply optimality with (c := rho + ell); auto; [lra|]. intros v Hv.
      generalize (proximal_curvature x rho v _ Hv Hp), (prox_minimises x rho Hx Hr v Hv). unfold moreau. lra. }
    apply (Rmult_le_compat_l eta) in First; [|nra]. revert First. unfold proximal_grad.
    generalize (y - prox x rho)%V. intros v. expand.
    rewrite Rmult_minus_distr_l, !Rmult_plus_distr_l, <- Rmult_assoc, He. lra.
  Qed.

  Section Unconstrained.
    Hypotheses (Free : is_unconstrained X) (Plain : is_unregularised X).
    Hypotheses (Pads : pads_steps X) (Gradients : pads_gradients P).

    Lemma prox_solves x {rho} eta : ell < rho -> eta * rho = 1 ->
      grad_omega (prox x rho) = (grad_omega x - eta * grad (prox x rho))%V.
    Proof.
      intros Hr He. pose proof ell_pos. apply moves_solves; auto using prox_moves. intros i Hi.
      rewrite Gradients, Rmult_0_r, Rminus_0_r by easy.
      assert (Stays : forall n, prox_iterate x rho n i = x i).
      { induction n; [easy|]. simpl. rewrite (proj2 (Pads _ i Hi)) by (apply Rdiv_lt_0_compat; lra).
        unfold proximal_grad. entrywise. rewrite Gradients, !(proj1 (Pads _ i Hi)), IHn by easy. ring. }
      unfold prox. rewrite (functional_extensionality _ _ Stays).
      apply (UL_sequence (fun _ => x i)); [apply cauchy_limit, CV_Cauchy; eexists|]; apply cv_const.
    Qed.

    Lemma argmin_solves {best} : is_argmin best -> grad best = fun _ => 0.
    Proof.
      intros H. extensionality i. destruct (le_lt_dec dim i); [auto|]. apply (normal_is_zero _ best); [|easy].
      intros y. generalize (stationarity_fact H (Free best) (Free y)). rewrite !Plain. lra.
    Qed.
  End Unconstrained.

  (** The two measures, given the point that the step reaches. *)
  Definition bfbe_at x rho next : R := -2 * rho * model x rho next.
  Definition bgm_at x rho next : R := rho ^ 2 * (D next x + D x next).

  (** In the Euclidean geometry on all of the space, [F] belongs to the classes of declared functions. *)
  Definition objective_function : Function :=
    {| value := F; slopes u g := grad u = g; slope := grad; slope_chosen u := eq_refl;
       yosida u _ := u; minimiser := vconst 0 |}.

  Section Euclidean.
    Hypotheses (Euclid : is_euclidean X) (Free : is_unconstrained X).

    Lemma objective_is_smooth : is_smooth objective_function ell.
    Proof.
      split; [left; apply ell_pos|]. intros u v g <-. generalize (smooth u v (point_feasible _ (Free u)) (Free v)).
      rewrite (euclidean_D Euclid). unfold bregman. simpl. lra.
    Qed.

    Lemma objective_is_convex {mu} : is_modulus mu -> is_convex objective_function mu.
    Proof.
      intros H u v g <-. generalize (curvature_fact H (Free u) (Free v)). rewrite (euclidean_D Euclid). simpl. lra.
    Qed.

    Lemma objective_is_least {best} : is_unregularised X -> is_argmin best -> forall u, F best <= F u.
    Proof. intros Plain H u. generalize (minimum_fact H (Free u)). unfold Phi. rewrite !Plain. lra. Qed.
  End Euclidean.
End Objective.

(** * Function classes *)

(** A concave parabola that stays below [2 a] has its top there. *)
Lemma parabola_top k w a : 0 <= k -> 0 <= w -> (forall t, (2 * t - k * t ^ 2) * w <= 2 * a) -> w <= 2 * k * a.
Proof.
  intros [Hk|<-] Hw H.
  - specialize (H (/ k)). replace (2 * / k - _) with (/ k) in H by (field; lra).
    replace w with (k * (/ k * w)) by (field; lra). nra.
  - destruct Hw as [Hw|<-]; [|lra]. specialize (H ((a + 1) / w)).
    replace (_ * w) with (2 * (a + 1)) in H by (field; lra). lra.
Qed.

Section Classes.
  Context {W : Potential} {f : Function}.

  (** What a class says of two points and their slopes, with these four coefficients. *)
  Definition pairs (a xx xg gg : R) : Prop := forall u g v h, slopes f u g -> slopes f v h ->
    0 <= a * (value f u - value f v - <<h, u - v>>)
         + xx * <<u - v, u - v>> + xg * <<g - h, u - v>> + gg * <<g - h, g - h>>.

  Lemma pairs_congruent {a xx xg gg} a' xx' xg' gg' :
    pairs a xx xg gg -> a = a' -> xx = xx' -> xg = xg' -> gg = gg' -> pairs a' xx' xg' gg'.
  Proof. now intros H <- <- <- <-. Qed.

  Lemma convexity {m} : is_convex f m -> pairs 2 (- m) 0 0.
  Proof. intros H u g v h _ Hv. generalize (H u v h Hv). lra. Qed.

  Lemma smoothness {L} : is_smooth f L -> pairs (-1) (L / 2) 0 0.
  Proof. intros [_ H] u g v h _ Hv. generalize (H u v h Hv). rewrite abs_le. lra. Qed.

  Lemma smooth_is_convex {L} : is_smooth f L -> is_convex f (- L).
  Proof. intros [_ H] u v h Hv. generalize (H u v h Hv). rewrite abs_le. lra. Qed.

  (** Squeeze [f] between its two bounds at [u - t w], where [w] is the change of the slope of [f - m |.|^2 / 2]. *)
  Lemma interpolation {L m} : is_smooth f L -> is_convex f m -> pairs (2 * (L - m)) (- (m * L)) (2 * m) (-1).
  Proof.
    intros [_ Smooth] Convex u g v h Hu Hv.
    assert (Upper := fun z y k H => proj2 (proj1 (abs_le _ _) (Smooth z y k H))).
    pose (w := (g - h - m * (u - v))%V). pose proof (dot_self_nonneg dim w) as Hw.
    enough (<<w, w>> <= 2 * (L - m) * (value f u - value f v - <<h, u - v>> - m / 2 * <<u - v, u - v>>)) as H.
    { revert H. unfold w. generalize (u - v)%V, (g - h)%V. intros a b. expand. rewrite (dot_comm _ a b). lra. }
    destruct (Rle_dec m L).
    - apply parabola_top; [lra|easy|]. intros t.
      generalize (Upper (u - t * w)%V u g Hu), (Convex (u - t * w)%V v h Hv).
      replace (u - t * w - u)%V with ((- t)%R * w)%V by (extensionality i; entrywise; ring).
      replace (u - t * w - v)%V with (u - v - t * w)%V by (extensionality i; entrywise; ring).
      assert (Own : <<g, w>> = <<w, w>> + <<h, w>> + m * <<u - v, w>>) by (unfold w at 2; expand; lra).
      revert Own. generalize (u - v)%V. clearbody w. intros a Own. expand. rewrite (dot_comm _ w a), Own. lra.
    - generalize (Upper (v + w)%V v h Hv), (Convex (v + w)%V v h Hv), (Upper u v h Hv), (Convex u v h Hv).
      replace (v + w - v)%V with w by (extensionality i; entrywise; ring).
      pose proof (dot_self_nonneg dim (u - v)). intros. assert (<<w, w>> = 0) by nra.
      assert (<<u - v, u - v>> = 0) as Z by nra. rewrite Z in *. nra.
  Qed.

  Lemma monotonicity {m} : is_monotone f m -> pairs 0 (- m) 1 0.
  Proof. intros H u g v h Hu Hv. generalize (H u g v h Hu Hv). lra. Qed.

  Lemma lipschitz_continuity {L} : is_lipschitz f L -> pairs 0 (L ^ 2) 0 (-1).
  Proof. intros H u g v h Hu Hv. generalize (H u g v h Hu Hv). lra. Qed.

  Lemma cocoercivity {b} : is_cocoercive f b -> pairs 0 0 1 (- b).
  Proof. intros H u g v h Hu Hv. generalize (H u g v h Hu Hv). lra. Qed.

  Lemma bounded_slope_fact {G u g} : has_bounded_slope f G -> slopes f u g -> 0 <= G ^ 2 - <<g, g>>.
  Proof. intros H Hu. generalize (H u g Hu). lra. Qed.

  Lemma slope_at {u v g} : slopes f u g -> u = v -> slopes f v g.
  Proof. now intros H <-. Qed.

  Lemma gap_fact {L best u g} : is_smooth f L -> (forall z, value f best <= value f z) -> slopes f u g ->
    0 <= 2 * L * (value f u - value f best) - <<g, g>>.
  Proof.
    intros [HL Smooth] Least Hu. enough (<<g, g>> <= 2 * L * (value f u - value f best)) by lra.
    apply parabola_top; auto using dot_self_nonneg. intros t.
    generalize (Smooth (u - t * g)%V u g Hu), (Least (u - t * g)%V). rewrite abs_le.
    replace (u - t * g - u)%V with ((- t)%R * g)%V by (extensionality i; entrywise; ring). expand. lra.
  Qed.
End Classes.
Arguments pairs {W} f.
