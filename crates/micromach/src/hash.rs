//! Hashes. Those that are part of a promise are written out here, so that no platform or
//! dependency can change them.

/// A map for lookups. Its order differs between platforms, so no result may depend on iterating over it.
pub(crate) type Map<K, V> = fxhash::FxHashMap<K, V>;

/// A set for lookups, likewise.
pub(crate) type Set<K> = fxhash::FxHashSet<K>;

/// A map with room for so many keys.
pub(crate) fn map_for<K, V>(capacity: usize) -> Map<K, V> {
    Map::with_capacity_and_hasher(capacity, Default::default())
}

/// Counts a key, and gives how often it had been counted before.
pub(crate) fn count<K: std::hash::Hash + Eq>(counts: &mut Map<K, u32>, key: K) -> u32 {
    let count = counts.entry(key).or_default();
    *count += 1;
    *count - 1
}

/// 64-bit FNV-1a. A path's hash can be continued into the hashes of its members.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PathHash(u64);

impl PathHash {
    /// The hash of no text.
    pub const EMPTY: Self = Self(0xcbf2_9ce4_8422_2325);

    /// The hash of the text so far followed by `text`.
    pub const fn then(self, text: &str) -> Self {
        let (mut hash, bytes, mut index) = (self.0, text.as_bytes(), 0);
        while index < bytes.len() {
            hash = (hash ^ bytes[index] as u64).wrapping_mul(0x100_0000_01b3);
            index += 1;
        }
        Self(hash)
    }

    /// The hash as a handle, which is never 0.
    pub const fn handle(self) -> u64 {
        if self.0 == 0 { 1 } else { self.0 }
    }
}

/// The SplitMix64 finaliser: a bijection in which every input bit affects every output bit.
#[inline]
pub(crate) const fn mix(word: u64) -> u64 {
    let word = (word ^ (word >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let word = (word ^ (word >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ (word >> 31)
}

/// Folds `word` into `hash`.
#[inline]
pub(crate) const fn chain(hash: u64, word: u64) -> u64 {
    mix(hash.wrapping_add(0x9e37_79b9_7f4a_7c15) ^ word)
}
