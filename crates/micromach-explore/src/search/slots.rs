//! Memory for a table that is read at random. A large search mostly waits for it.

use std::ops::{Deref, DerefMut};

use memmap2::MmapMut;

const HUGE_PAGE: usize = 2 << 20;

/// Words that start as zeros. Many lie in huge pages, so that a read seldom has to look up its page too.
#[derive(Debug)]
pub(super) enum Slots {
    Few(Box<[u64]>),
    Many(MmapMut),
}

impl Slots {
    pub(super) fn zeroed(len: usize) -> Self {
        match (8 * len >= HUGE_PAGE).then(|| MmapMut::map_anon(8 * len)) {
            Some(Ok(pages)) => {
                // Small pages are only slower.
                #[cfg(target_os = "linux")]
                let _ = pages.advise(memmap2::Advice::HugePage);
                Self::Many(pages)
            }
            _ => Self::Few(vec![0; len].into()),
        }
    }

    /// Starts to fetch a slot and the few after it into the cache, and does not wait.
    #[inline]
    pub(super) fn prefetch(&self, place: usize) {
        for slot in [place, place + 4].map(|place| self.as_ptr().wrapping_add(place)) {
            #[cfg(target_arch = "x86_64")]
            #[allow(
                unsafe_code,
                reason = "with a load in its place, a large search takes half as long again"
            )]
            // SAFETY: every x86-64 processor has the instruction, and it faults on no address.
            unsafe {
                std::arch::x86_64::_mm_prefetch(slot.cast(), std::arch::x86_64::_MM_HINT_T0);
            }
            #[cfg(not(target_arch = "x86_64"))]
            std::hint::black_box((slot, self.get(place).copied()));
        }
    }
}

impl Deref for Slots {
    type Target = [u64];

    #[inline]
    fn deref(&self) -> &[u64] {
        match self {
            Self::Few(words) => words,
            Self::Many(pages) => bytemuck::cast_slice(pages),
        }
    }
}

impl DerefMut for Slots {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u64] {
        match self {
            Self::Few(words) => words,
            Self::Many(pages) => bytemuck::cast_slice_mut(pages),
        }
    }
}
