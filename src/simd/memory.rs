//! Where vectors lie in memory, and when they reach the cache.

use std::ops::{Deref, DerefMut};

use super::Simd;

/// The entries in a cache line.
const LINE: usize = 64 / size_of::<f64>();

/// A vector that starts on a cache line, so that no register straddles two.
#[derive(Debug)]
pub(crate) struct Aligned {
    storage: Vec<f64>,
    start: usize,
}

impl Aligned {
    pub(crate) fn new(values: &[f64]) -> Self {
        let mut storage: Vec<f64> = Vec::with_capacity(values.len() + LINE);
        let start = storage.as_ptr().align_offset(LINE * size_of::<f64>()).min(LINE);
        storage.resize(start, 0.0);
        storage.extend_from_slice(values);
        Self { storage, start }
    }
}

impl Clone for Aligned {
    fn clone(&self) -> Self {
        Self::new(self)
    }
}

impl Deref for Aligned {
    type Target = [f64];

    #[inline(always)]
    fn deref(&self) -> &[f64] {
        &self.storage[self.start..]
    }
}

impl DerefMut for Aligned {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [f64] {
        &mut self.storage[self.start..]
    }
}

/// Asks for the start of `values` to be brought into the cache, without waiting for it.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
pub(crate) fn prefetch<S: Simd>(simd: S, values: &[f64]) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse2) = simd.level().as_sse2() {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        fearless_simd::kernel!(
            #[inline(always)]
            fn request(_sse2: Sse2, values: &[f64]) {
                // Past 16 KiB the hardware has seen the pattern, and more would only crowd the cache.
                let values = &values[..values.len().min(256 * LINE)];
                for line in 0..values.len().div_ceil(LINE) + 1 {
                    _mm_prefetch::<_MM_HINT_T0>(values.as_ptr().wrapping_add(line * LINE).cast());
                }
            }
        );
        request(sse2, values);
    }
}
