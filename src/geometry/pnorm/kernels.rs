//! The tuned `f64` kernels.
//!
//! With ε = p − 1, write x* for the gradient of ½‖x‖ₚ², so that ∇ω(x) = x*/ε. The step moves x* to a point c, and
//! x⁺ is the gradient of ½‖c‖_q² for the conjugate exponent q. Those powers amplify errors by 1/ε, so all is in
//! double-double with powers of 84 bits. For ε ≥ 2⁻¹⁰, D and the step keep 56 bits before they are rounded, and
//! the measures 48.

use super::PNorm;
use super::powers::{Divergence, Entries, Powers};
use crate::geometry::additive::{DualMove, moderate, weights};
use crate::geometry::{Level, Measure, Tuned};
use crate::simd::{Block, Lanes, Mask, Simd, Wide, blocks, dispatch, two_to, workspace};

/// A divergence below this may have lost digits to underflow.
const LEAST: f64 = two_to(-800);

impl Tuned for PNorm {
    fn tuned_divergence(&self, level: Level, x: &[f64], anchor: &[f64]) -> Option<f64> {
        let epsilon = self.epsilon()?;
        dispatch!(level, simd => divergence(simd, epsilon, x, &anchor[..x.len()]))
    }

    fn tuned_step(
        &self,
        level: Level,
        x: &mut [f64],
        g: &[f64],
        eta: f64,
        scratch: &mut Vec<f64>,
    ) -> Option<()> {
        let step = self.dual_step(level, x, g, Wide::new(moderate(eta)?).recip(), scratch)?;
        dispatch!(level, simd => step.write(simd, x));
        Some(())
    }

    fn tuned_measure(
        &self,
        level: Level,
        measure: Measure,
        x: &[f64],
        g: &[f64],
        rho: f64,
        scratch: &mut Vec<f64>,
    ) -> Option<f64> {
        let step = self.dual_step(level, x, g, Wide::new(moderate(rho)?), scratch)?;
        step.measure(level, measure, x, rho)
    }
}

impl PNorm {
    fn epsilon(&self) -> Option<f64> {
        Some(self.p.as_f64()? - 1.0).filter(|&epsilon| epsilon >= two_to(-10))
    }

    fn dual_step<'a>(
        &self,
        level: Level,
        x: &[f64],
        g: &[f64],
        rho: Wide<f64>,
        scratch: &'a mut Vec<f64>,
    ) -> Option<DualStep<'a>> {
        let (epsilon, l1) = (self.epsilon()?, weights(&self.space.regulariser)?.0);
        dispatch!(level, simd => DualStep::new(simd, epsilon, l1, rho, (x, &g[..x.len()]), scratch))
    }
}

#[inline(always)]
fn divergence<S: Simd>(simd: S, epsilon: f64, x: &[f64], y: &[f64]) -> Option<f64> {
    let point = Powers::new(simd, Wide::new(epsilon), Wide::new(largest(simd, x)?))?;
    let anchor = Powers::new(simd, Wide::new(epsilon), Wide::new(largest(simd, y)?))?;
    let mut divergence = Divergence::new(simd, point, anchor);
    for at in blocks(simd, x.len()) {
        let (x, y) = (Wide::new(at.load(x, 0.0)), Wide::new(at.load(y, 0.0)));
        let (end, start) =
            (Entries { value: x, power: point.of(x) }, Entries { value: y, power: anchor.of(y) });
        divergence.add(end, start, Wide::sum(x.hi, -y.hi));
    }
    let value = (divergence.total(simd) * Wide::new(epsilon).recip()).value();
    if value >= LEAST { Some(value) } else { (x == y).then_some(0.0) }
}

/// The largest magnitude, if all are finite.
#[inline(always)]
fn largest<S: Simd>(simd: S, v: &[f64]) -> Option<f64> {
    let (mut largest, mut is_finite) = (Lanes::splat(simd, 0.0), Mask::splat(simd, true));
    for at in blocks(simd, v.len()) {
        let v = at.load(v, 0.0);
        (largest, is_finite) = (largest.max(v.abs()), is_finite & v.is_finite());
    }
    if is_finite.all() { Some(largest.reduce_max()) } else { None }
}

/// A vector in double-double.
struct Column<'a>(&'a mut [f64], &'a mut [f64]);

impl Column<'_> {
    #[inline(always)]
    fn load<S: Simd>(&self, at: Block<S>) -> Wide<Lanes<S>> {
        Wide { hi: at.load(self.0, 0.0), lo: at.load(self.1, 0.0) }
    }

    #[inline(always)]
    fn store<S: Simd>(&mut self, at: Block<S>, value: Wide<Lanes<S>>) {
        at.store(self.0, value.hi);
        at.store(self.1, value.lo);
    }
}

/// The step from x* to c.
struct DualStep<'a> {
    epsilon: f64,
    /// x* and c.
    start: Column<'a>,
    end: Column<'a>,
    /// x* − c, accurate relative to itself.
    drop: Column<'a>,
    /// The powers of x* and of c for the exponent q. Those of x* are x over its largest magnitude.
    start_powers: Powers,
    end_powers: Powers,
    largest: f64,
    /// The sum of [`DualMove::kink`].
    kink: f64,
}

impl<'a> DualStep<'a> {
    #[inline(always)]
    fn new<S: Simd>(
        simd: S,
        epsilon: f64,
        l1: f64,
        rho: Wide<f64>,
        (x, g): (&[f64], &[f64]),
        scratch: &'a mut Vec<f64>,
    ) -> Option<Self> {
        let mut halves = workspace(scratch, 6 * x.len()).chunks_exact_mut(x.len());
        let mut column = || Some(Column(halves.next()?, halves.next()?));
        let (mut start, mut end, mut drop) = (column()?, column()?, column()?);

        let most = largest(simd, x)?;
        let (powers, mut product) =
            (Powers::new(simd, Wide::new(epsilon), Wide::new(most))?, Wide::zero(simd));
        for at in blocks(simd, x.len()) {
            let x = at.load(x, 0.0);
            let power = powers.of(Wide::new(x));
            product.add_wide(power * x);
            start.store(at, power);
        }
        let (factor, conjugate) = (powers.length(simd, product).factor, Wide::new(epsilon).recip());

        let stiffness = (rho * conjugate).normalised();
        let (compliance, mut kinks) = (stiffness.recip().splat(simd), Wide::zero(simd));
        for at in blocks(simd, x.len()) {
            let dual = (start.load(at) * factor.splat(simd)).renormalised();
            let scaled = (dual * stiffness.splat(simd)).renormalised();
            let step = DualMove::new::<true>(at.load(x, 0.0), scaled, at.load(g, 0.0), l1);
            kinks += step.kink;
            start.store(at, dual);
            end.store(at, (scaled - step.drop).normalised() * compliance);
            drop.store(at, step.drop * compliance);
        }
        let kink = Some(kinks.reduce_sum().value()).filter(|kink| kink.is_finite())?;
        let start_powers = Powers::new(simd, conjugate, factor)?;
        let end_powers = Powers::new(simd, conjugate, Wide::new(largest(simd, end.0)?))?;
        Some(Self { epsilon, start, end, drop, start_powers, end_powers, largest: most, kink })
    }

    /// Overwrites `x` with x⁺.
    #[inline(always)]
    fn write<S: Simd>(mut self, simd: S, x: &mut [f64]) {
        let mut product = Wide::zero(simd);
        for at in blocks(simd, x.len()) {
            let c = self.end.load(at);
            let power = self.end_powers.of(c);
            product.add_wide(c * power);
            self.end.store(at, power);
        }
        let factor = self.end_powers.length(simd, product).factor.splat(simd);
        for at in blocks(simd, x.len()) {
            at.store(x, (self.end.load(at) * factor).value());
        }
    }

    /// `bfbe` is 2ρ²D(x, x⁺) + 2ρ·kink by the three-point identity, and ε·D(x, x⁺) is the divergence of ½‖·‖_q²
    /// from x* to c.
    fn measure(&self, level: Level, measure: Measure, x: &[f64], rho: f64) -> Option<f64> {
        let divergences = dispatch!(level, simd => self.divergences(simd, measure, x));
        if divergences >= LEAST {
            let kink = if measure == Measure::Envelope { 2.0 * self.kink } else { 0.0 };
            return Some((divergences / self.epsilon * rho + kink) * rho);
        }
        (self.kink == 0.0 && self.drop.0.iter().all(|&drop| drop == 0.0)).then_some(0.0)
    }

    /// Twice the divergence from x* to c for `bfbe`; for `bgm`, its sum with the one back.
    #[inline(always)]
    fn divergences<S: Simd>(&self, simd: S, measure: Measure, x: &[f64]) -> f64 {
        let mut forth = Divergence::new(simd, self.end_powers, self.start_powers);
        let mut back = Divergence::new(simd, self.start_powers, self.end_powers);
        let unit = Wide::new(self.largest.max(f64::MIN_POSITIVE)).recip().splat(simd);
        for at in blocks(simd, x.len()) {
            let (c, drop) = (self.end.load(at), self.drop.load(at));
            let start = Entries { value: self.start.load(at), power: unit * at.load(x, 0.0) };
            let end = Entries { value: c, power: self.end_powers.of(c) };
            forth.add(end, start, -drop);
            if measure == Measure::GradientMapping {
                back.add(start, end, drop);
            }
        }
        let forth = forth.total(simd).hi;
        forth + if measure == Measure::Envelope { forth } else { back.total(simd).hi }
    }
}
