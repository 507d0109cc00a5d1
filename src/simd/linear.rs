//! The two loops of linear algebra that the models need, at plain accuracy.

use fearless_simd::prelude::*;

use super::{Lanes, blocks};

/// ⟨a, b⟩ for slices of one length.
#[inline(always)]
pub(crate) fn dot<S: Simd>(simd: S, a: &[f64], b: &[f64]) -> f64 {
    // Four sums in turn hide the latency of each.
    const CHAINS: usize = 4;
    let stride = CHAINS * Lanes::<S>::LEN;
    let mut sums = [Lanes::splat(simd, 0.0); CHAINS];
    let (a, b) = (a.chunks_exact(stride), b[..a.len()].chunks_exact(stride));
    let (a_rest, b_rest) = (a.remainder(), b.remainder());
    for (a, b) in a.zip(b) {
        for (sum, at) in sums.iter_mut().zip(blocks(simd, stride)) {
            *sum = quick_mul_add(at.load(a, 0.0), at.load(b, 0.0), *sum);
        }
    }
    let mut sum = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    for at in blocks(simd, a_rest.len()) {
        sum = quick_mul_add(at.load(a_rest, 0.0), at.load(b_rest, 0.0), sum);
    }
    sum.reduce_sum()
}

/// y += factor·x for slices of one length.
#[inline(always)]
pub(crate) fn axpy<S: Simd>(simd: S, factor: f64, x: &[f64], y: &mut [f64]) {
    let (factor, x) = (Lanes::splat(simd, factor), &x[..y.len()]);
    for at in blocks(simd, y.len()) {
        let sum = quick_mul_add(at.load(x, 0.0), factor, at.load(y, 0.0));
        at.store(y, sum);
    }
}

/// a·b + c, fused only where that is faster.
#[inline(always)]
fn quick_mul_add<S: Simd>(a: Lanes<S>, b: Lanes<S>, c: Lanes<S>) -> Lanes<S> {
    Lanes(a.0.mul_add(b.0, c.0))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::{Level, dispatch};

    #[test]
    fn small_integers_are_exact_at_every_length() {
        for level in Level::available() {
            for len in 0..80 {
                let x: Vec<f64> = (1..=len).map(f64::from).collect();
                let mut y = x.clone();
                dispatch!(level, simd => axpy(simd, 5.0, &x, &mut y));
                let product = dispatch!(level, simd => dot(simd, &x, &y));
                assert_eq!(product, f64::from(len * (len + 1) * (2 * len + 1)), "{level}, length {len}");
            }
        }
    }
}
