//! The choice of vector instructions, made at run time.

use std::fmt;
use std::sync::OnceLock;

static DEFAULT: OnceLock<Level> = OnceLock::new();

/// A set of vector instructions that this processor has.
///
/// It displays as `avx512`, `avx2` or `portable`. The portable level uses only what the compilation target
/// guarantees, such as SSE2 or NEON. Every level meets the same error budgets, though sums are taken in
/// another order, so the last bits may differ.
#[derive(Clone, Copy, Debug)]
pub struct Level(pub(crate) fearless_simd::Level);

impl Level {
    /// The fastest level of this processor, unless another was [made the default](Self::make_default).
    #[inline]
    pub fn best() -> Self {
        *DEFAULT.get_or_init(|| Self(fearless_simd::Level::new()))
    }

    /// Makes this the level of all runs and of [`best`](Self::best); false if some level has been used already. Products
    /// of dense matrices still take the fastest.
    pub fn make_default(self) -> bool {
        DEFAULT.set(self).is_ok()
    }

    /// Every level of this processor, from the fastest to the portable one.
    pub fn available() -> Vec<Self> {
        let best = fearless_simd::Level::new();
        #[cfg(target_arch = "x86_64")]
        let levels = {
            use fearless_simd::Level::{Avx2, Avx512, Sse2};
            [best.as_avx512().map(Avx512), best.as_avx2().map(Avx2), best.as_sse2().map(Sse2)]
        };
        #[cfg(not(target_arch = "x86_64"))]
        let levels = [Some(best)];
        levels.into_iter().flatten().map(Self).collect()
    }
}

impl fmt::Display for Level {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self.0 {
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::Avx512(_) => "avx512",
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::Avx2(_) => "avx2",
            _ => "portable",
        })
    }
}

/// `dispatch!(level, simd => body)` evaluates `body` with the instructions of `level`, whose token is `simd`.
///
/// SSE4.2 has nothing that the kernels need, so unlike the library's macro this compiles no copy for it.
#[cfg(target_arch = "x86_64")]
macro_rules! dispatch {
    ($level:expr, $simd:ident => $body:expr) => {
        match $level.0 {
            fearless_simd::Level::Avx512($simd) => $crate::simd::dispatch!(@enter $simd, $body),
            fearless_simd::Level::Avx2($simd) => $crate::simd::dispatch!(@enter $simd, $body),
            other => {
                let $simd = other.as_sse2().expect("every x86-64 processor has SSE2");
                $crate::simd::dispatch!(@enter $simd, $body)
            }
        }
    };
    (@enter $simd:ident, $body:expr) => {
        fearless_simd::Simd::vectorize($simd, #[inline(always)] || $body)
    };
}

/// `dispatch!(level, simd => body)` evaluates `body` with the instructions of `level`, whose token is `simd`.
#[cfg(not(target_arch = "x86_64"))]
macro_rules! dispatch {
    ($level:expr, $simd:ident => $body:expr) => {
        fearless_simd::dispatch!($level.0, $simd => $body)
    };
}

pub(crate) use dispatch;
