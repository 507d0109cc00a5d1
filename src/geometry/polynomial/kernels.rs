//! The tuned `f64` kernels.
//!
//! ω depends only on the length, so each kernel is a few inner products and then scalar work, which is done
//! in double-double. Write ∇ω(x) = αx, ∇ω(x⁺) = βx⁺ and t = ρ(αx − βx⁺); without an ℓ₁ term, t is the gradient.
//! The inner products are plain, within u of the sum of their terms, wherever that error is not amplified:
//! for small q, in a step that keeps half of ‖∇ω‖². Elsewhere they are in double-double too.

use super::Polynomial;
use super::long::{self, LONG};
use super::radial::{Radial, Shell};
use crate::geometry::additive::{DualMove, lifted, moderate, soft_threshold, weights};
use crate::geometry::{Level, Measure, Tuned};
use crate::simd::{Float, Lanes, Mask, Simd, Tile, Wide, blocks, dispatch, two_to};

impl Tuned for Polynomial {
    fn tuned_divergence(&self, level: Level, x: &[f64], anchor: &[f64]) -> Option<f64> {
        let radial = Radial(self.q.as_f64()?);
        if radial.0 <= PLAIN_EXPONENT
            && x.len() >= LONG
            && let Some(value) = dispatch!(level, simd => long::divergence(simd, radial, x, anchor))
        {
            return Some(value);
        }
        lifted(|lift| {
            let value = if radial.0 <= PLAIN_EXPONENT {
                dispatch!(level, simd => divergence::<_, false>(simd, radial, x, anchor, lift))
            } else {
                dispatch!(level, simd => divergence::<_, true>(simd, radial, x, anchor, lift))
            };
            value.map(Into::into)
        })
    }

    fn tuned_step(&self, level: Level, x: &mut [f64], g: &[f64], eta: f64, _: &mut Vec<f64>) -> Option<()> {
        let (model, g) = (self.model(Wide::new(moderate(eta)?).recip(), Wide::new(eta), 1.0)?, &g[..x.len()]);
        let is_long = model.is_long(x);
        let mut plain = |sums| dispatch!(level, simd => step::<_, false>(simd, model, sums, x, g));
        let sharp = is_long.then(|| plain(Sums::Sharp)).flatten();
        let plain = sharp.or_else(|| plain(Sums::Termwise));
        plain.or_else(|| dispatch!(level, simd => step::<_, true>(simd, model, Sums::Termwise, x, g)))
    }

    fn tuned_measure(
        &self,
        level: Level,
        measure: Measure,
        x: &[f64],
        g: &[f64],
        rho: f64,
        _: &mut Vec<f64>,
    ) -> Option<f64> {
        self.measure(level, measure, x, g, rho)
    }
}

impl Polynomial {
    #[inline(always)]
    fn model(&self, rho: Wide<f64>, eta: Wide<f64>, lift: f64) -> Option<Model> {
        let (radial, l1) = (Radial(self.q.as_f64()?), weights(&self.space.regulariser)?.0);
        Some(Model { radial, lift, l1: l1 * lift, rho, eta })
    }

    fn measure(&self, level: Level, which: Measure, x: &[f64], g: &[f64], rho: f64) -> Option<f64> {
        let (rho, g) = (moderate(rho)?, &g[..x.len()]);
        lifted(|lift| {
            let rho = Wide::new(rho * lift);
            let model = self.model(rho, rho.recip(), lift)?;
            let plain = dispatch!(level, simd => measure::<_, false>(simd, model, which, x, g));
            let wide = || dispatch!(level, simd => measure::<_, true>(simd, model, which, x, g));
            plain.or_else(wide).map(Into::into)
        })
    }
}

/// Up to this q, the growth has no more error than the squared length.
const PLAIN_EXPONENT: f64 = 2.0;

/// Up to this q, a step or a measure needs no more than ‖x‖² in double-double.
const MILD_EXPONENT: f64 = 6.0;

/// An inner product, in double-double if `WIDE` and otherwise of the leading parts.
#[derive(Clone, Copy)]
struct Dot<S: Simd, const WIDE: bool>(Wide<Lanes<S>>);

impl<S: Simd, const WIDE: bool> Dot<S, WIDE> {
    #[inline(always)]
    fn zero(simd: S) -> Self {
        Self(Wide::zero(simd))
    }

    #[inline(always)]
    fn add(&mut self, a: Wide<Lanes<S>>, b: Wide<Lanes<S>>) {
        if WIDE {
            self.0.add_wide(a * b);
        } else {
            self.0.add_product(a.hi, b.hi);
        }
    }

    #[inline(always)]
    fn total(self) -> Wide<f64> {
        self.0.reduce_sum().renormalised()
    }
}

/// D = (1 + G(‖y‖²))·‖x − y‖²/2 + bend·Δ², where Δ = ‖x‖² − ‖y‖² = ⟨x − y, x + y⟩. No term is negative.
///
/// With plain sums the first term errs by 4u. Δ errs by 3u of ‖x − y‖·‖x + y‖, which is at most 6u of D.
#[inline(always)]
fn divergence<S: Simd, const WIDE: bool>(
    simd: S,
    radial: Radial,
    x: &[f64],
    y: &[f64],
    lift: f64,
) -> Option<f64> {
    let ([mut distance, mut gap, mut anchor], y) = ([Dot::<S, WIDE>::zero(simd); 3], &y[..x.len()]);
    for at in blocks(simd, x.len()) {
        let (x, y) = (at.load(x, 0.0), at.load(y, 0.0));
        let difference = Wide::sum(x, -y);
        let difference = Wide { hi: difference.hi * lift, lo: difference.lo * lift };
        distance.add(difference, difference);
        gap.add(difference, Wide::sum(x, y));
        anchor.add(Wide::new(y), Wide::new(y));
    }
    let (gap, anchor) = (gap.total(), radial.shell(simd, anchor.total(), || is_origin(y))?);
    let shell = radial.shell(simd, (anchor.square + gap * lift.recip()).normalised(), || is_origin(x))?;
    let bend = radial.differences(shell, anchor).1;
    Some((anchor.factor() * distance.total() * 0.5 + bend * gap * gap).value())
}

fn is_origin(v: &[f64]) -> bool {
    v.iter().all(|&entry| entry == 0.0)
}

/// The parameters of a step. The gradient is taken times `lift`, which the other fields include.
#[derive(Clone, Copy)]
struct Model {
    radial: Radial,
    lift: f64,
    l1: f64,
    rho: Wide<f64>,
    eta: Wide<f64>,
}

impl Model {
    /// Whether the passes for [`LONG`] vectors apply.
    #[inline(always)]
    fn is_long(self, x: &[f64]) -> bool {
        self.l1 == 0.0 && self.radial.0 <= PLAIN_EXPONENT && self.lift == 1.0 && x.len() >= LONG
    }
}

/// How the plain inner products are summed.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sums {
    /// Each term with its compensation.
    Termwise,
    /// In batches but for ‖x‖², which a step can afford if it checks its error.
    Sharp,
    /// All in batches, which a measure can afford.
    Batched,
}

/// The lengths and angles of a step.
struct Move {
    from: Shell,
    to: Shell,
    /// ⟨x, t⟩.
    along: Wide<f64>,
    /// ‖t‖².
    drop: Wide<f64>,
    /// The sum of [`DualMove::kink`].
    kink: f64,
}

impl Move {
    /// `None` if the precision that `WIDE` and `sums` select is too low.
    #[inline(always)]
    fn new<S: Simd, const WIDE: bool>(
        simd: S,
        model: Model,
        sums: Sums,
        x: &[f64],
        g: &[f64],
    ) -> Option<Self> {
        let Model { radial, lift, l1, rho, eta } = model;
        if !WIDE && radial.0 > MILD_EXPONENT {
            return None;
        }
        let [mut square, mut along, mut drop, mut dual] = [Dot::<S, WIDE>::zero(simd); 4];
        let (mut kink, is_one_pass) = (0.0, !WIDE && l1 == 0.0);
        if !WIDE && sums == Sums::Sharp {
            [square.0, along.0, drop.0] = long::products::<S, true>(simd, x, g);
        } else if !WIDE && sums == Sums::Batched {
            [square.0, along.0, drop.0] = long::products::<S, false>(simd, x, g);
        } else {
            for at in blocks(simd, x.len()) {
                let x = Wide::new(at.load(x, 0.0));
                if WIDE || radial.0 <= PLAIN_EXPONENT {
                    square.add(x, x);
                } else {
                    square.0 += Wide::product(x.hi, x.hi);
                }
                if is_one_pass {
                    let t = Wide::new(at.load(g, 0.0) * lift);
                    along.add(x, t);
                    drop.add(t, t);
                }
            }
        }
        let from = radial.shell(simd, square.total(), || is_origin(x))?;
        let mut ends_at_origin = Mask::splat(simd, WIDE);
        if !is_one_pass {
            let (stiffness, mut kinks) = ((from.factor() * rho).normalised().splat(simd), Wide::zero(simd));
            for at in blocks(simd, x.len()) {
                let x = at.load(x, 0.0);
                let start = if WIDE { (stiffness * x).renormalised() } else { Wide::new(stiffness.hi * x) };
                let step = DualMove::new::<WIDE>(x, start, at.load(g, 0.0) * lift, l1);
                along.add(Wide::new(x), step.drop);
                drop.add(step.drop, step.drop);
                kinks.add_product(step.kink, Lanes::splat(simd, 1.0));
                if WIDE {
                    let end = (start - step.drop).normalised() * eta.splat(simd);
                    dual.add(end, end);
                    ends_at_origin &= end.hi.eq(0.0);
                }
            }
            kink = kinks.reduce_sum().value();
        }
        let (along, drop) = (along.total(), drop.total());
        let start = from.factor() * from.factor() * from.square;
        let end = if WIDE {
            dual.total()
        } else {
            (start + (drop * eta - from.factor() * along * 2.0) * eta).renormalised()
        };
        if !WIDE && end.hi < start.hi / 2.0 {
            return None;
        }
        let to = radial.inverse(simd, end, ends_at_origin.all())?;
        // The error of α reaches the result times α/β, and a measure cancels by another q + 1.
        let amplification = from.factor().hi * (radial.0 + 1.0) * (radial.0 + 1.0);
        let is_accurate = amplification <= two_to(26) * to.factor().hi && (kink + drop.hi).is_finite();
        is_accurate.then_some(Self { from, to, along, drop, kink })
    }
}

/// x⁺ is x·α/β − g·η/β, soft-thresholded.
///
/// In ULP of the largest entry M of x and x⁺: a shared error of α and β cancels, so the plain sums cost 2. With
/// them α/β < 1.4, so the two terms are below 1.4M and 2.4M, and their roundings cost 5.
#[inline(always)]
fn step<S: Simd, const WIDE: bool>(
    simd: S,
    model: Model,
    sums: Sums,
    x: &mut [f64],
    g: &[f64],
) -> Option<()> {
    let Move { from, to, drop, .. } = Move::new::<S, WIDE>(simd, model, sums, x, g)?;
    let inverse = to.factor().renormalised().recip();
    let (keep, rate) = ((from.factor() * inverse).renormalised(), (inverse * model.eta).renormalised());
    if sums == Sums::Sharp && !long::is_step_accurate([from, to], [keep, rate], model.eta.hi * drop.hi.sqrt())
    {
        return None;
    }
    // Backwards, since the end of the vectors is what the cache still holds.
    if !WIDE && model.l1 == 0.0 {
        let tile = Tile::row(simd, x.len());
        for at in tile.left_over::<4>() {
            at.store(x, moved(at.load(x, 0.0), at.load(g, 0.0), keep.hi, rate.hi));
        }
        for at in tile.spans::<4>().rev() {
            at.store(x, moved(at.load(x, 0.0), at.load(g, 0.0), keep.hi, rate.hi));
        }
        return Some(());
    }
    for at in blocks(simd, x.len()).rev() {
        let (point, g) = (at.load(x, 0.0), at.load(g, 0.0));
        let next = if WIDE {
            let start = (keep.splat(simd) * point).renormalised();
            let (weight, rate) = (Lanes::splat(simd, model.l1), rate.splat(simd));
            let (upper, lower) = (start - rate * Wide::sum(g, -weight), start - rate * Wide::sum(g, weight));
            lower.value().max(upper.value().min(0.0))
        } else {
            soft_threshold(point * keep.hi, g, rate.hi, model.l1)
        };
        at.store(x, next);
    }
    Some(())
}

#[inline(always)]
fn moved<T: Float>(x: T, g: T, keep: f64, rate: f64) -> T {
    g.fused(g.constant(-rate), x * x.constant(keep))
}

/// With Δ = ‖x⁺‖² − ‖x‖², the three-point identity gives
///
/// ```text
/// bgm  = (‖t‖² + ρ(β − α)⟨x, t⟩)/β
/// bfbe = 2ρ²D(x, x⁺) + 2ρ·kink = β(2·bgm − ρ²Δ(β − α))/(α + β) + 2·bend·ρ²Δ² + 2ρ·kink
/// ```
///
/// β − α is the secant times Δ, and Δ comes from β²‖x⁺‖² − α²‖x‖² = ‖t‖²/ρ² − 2α⟨x, t⟩/ρ, so neither is a
/// difference of close numbers. What cancellation is left is a factor of about q + 1, along x. It multiplies
/// an error of at most 10u from plain sums for q ≤ 2, and of 6u once ‖x‖² is in double-double. On a long vector each
/// sum errs by 3u more, and the three condition numbers add up to at most 11, at q = 2 and along x: 63u in all.
#[inline(always)]
fn measure<S: Simd, const WIDE: bool>(
    simd: S,
    model: Model,
    which: Measure,
    x: &[f64],
    g: &[f64],
) -> Option<f64> {
    let sums = if !WIDE && model.is_long(x) { Sums::Batched } else { Sums::Termwise };
    let Move { from, to, along, drop, kink } = Move::new::<S, WIDE>(simd, model, sums, x, g)?;
    let (alpha, beta) = (from.factor(), to.factor());
    let (secant, bend) = model.radial.differences(from, to);
    let gap = (drop * model.eta - alpha * along * 2.0).normalised()
        * (beta * beta + (alpha + beta) * from.square * secant).recip();
    let mapping = (drop + secant * gap * along).normalised() * beta.recip();
    Some(match which {
        Measure::GradientMapping => mapping.value(),
        Measure::Envelope => {
            let tangential = (mapping * 2.0 - secant * gap * gap).value() * (beta.hi / (alpha.hi + beta.hi));
            tangential + 2.0 * (bend.hi * gap.value() * gap.value() + model.rho.hi * kink)
        }
    })
}
