//! The instruction sets that kernels are compiled for. All give the same results.

/// An instruction set that this processor has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tier(Set);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Set {
    /// What the compiler makes of plain loops for the target: SSE2, NEON, or wasm's vectors.
    Portable,
    #[cfg(target_arch = "x86_64")]
    Sse42,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

impl Tier {
    /// Those that this processor has, the best last.
    pub fn available() -> impl Iterator<Item = Self> {
        let sets = [
            Some(Set::Portable),
            #[cfg(target_arch = "x86_64")]
            is_x86_feature_detected!("sse4.2").then_some(Set::Sse42),
            #[cfg(target_arch = "x86_64")]
            is_x86_feature_detected!("avx2").then_some(Set::Avx2),
            #[cfg(target_arch = "x86_64")]
            has_avx512().then_some(Set::Avx512),
        ];
        sets.into_iter().flatten().map(Self)
    }

    pub(crate) fn best() -> Self {
        Self::available().last().unwrap_or(Self(Set::Portable))
    }

    /// Runs a closure, compiled for this tier. It and all that it calls must be `#[inline(always)]`.
    ///
    /// What it writes is a parameter, as only then does the compiler know that nothing else overlaps it.
    #[inline(always)]
    #[allow(unsafe_code, reason = "wider vectors make a crowd's step two to three times as fast")]
    pub(crate) fn run<Cells, T>(self, cells: Cells, kernel: impl FnOnce(Cells) -> T) -> T {
        match self.0 {
            Set::Portable => portable(cells, kernel),
            // SAFETY: only `available` makes this tier, once it has detected the feature.
            #[cfg(target_arch = "x86_64")]
            Set::Sse42 => unsafe { sse42(cells, kernel) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            Set::Avx2 => unsafe { avx2(cells, kernel) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            Set::Avx512 => unsafe { avx512(cells, kernel) },
        }
    }
}

/// Runs an expression on a tier. Name what it writes first: `kernel!(tier, out => map(out, x, f))`.
macro_rules! kernel {
    ($tier:expr, $out:ident => $body:expr) => {
        $tier.run(
            &mut *$out,
            #[inline(always)]
            move |$out| $body,
        )
    };
    ($tier:expr, $body:expr) => {
        $tier.run(
            (),
            #[inline(always)]
            move |()| $body,
        )
    };
}
pub(in crate::exec) use kernel;

impl std::fmt::Display for Tier {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(match self.0 {
            Set::Portable => "portable kernels",
            #[cfg(target_arch = "x86_64")]
            Set::Sse42 => "SSE4.2",
            #[cfg(target_arch = "x86_64")]
            Set::Avx2 => "AVX2",
            #[cfg(target_arch = "x86_64")]
            Set::Avx512 => "AVX-512",
        })
    }
}

#[inline(never)]
fn portable<Cells, T>(cells: Cells, kernel: impl FnOnce(Cells) -> T) -> T {
    kernel(cells)
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "sse4.2")]
fn sse42<Cells, T>(cells: Cells, kernel: impl FnOnce(Cells) -> T) -> T {
    kernel(cells)
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
fn avx2<Cells, T>(cells: Cells, kernel: impl FnOnce(Cells) -> T) -> T {
    kernel(cells)
}

/// The processors that slow their clocks for AVX-512 are those without VBMI2.
#[cfg(target_arch = "x86_64")]
fn has_avx512() -> bool {
    is_x86_feature_detected!("avx512bw")
        && is_x86_feature_detected!("avx512dq")
        && is_x86_feature_detected!("avx512vl")
        && is_x86_feature_detected!("avx512vbmi2")
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512bw,avx512dq,avx512vl,avx512vbmi2")]
fn avx512<Cells, T>(cells: Cells, kernel: impl FnOnce(Cells) -> T) -> T {
    kernel(cells)
}
