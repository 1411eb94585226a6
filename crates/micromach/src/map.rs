//! The maps and sets of the compiler and the planner.
//!
//! There are dozens of kinds, and each kind of `HashMap` adds about a kilobyte to a game. So these keep
//! their entries in a list, and all share the code of one index, from hashes to places in that list.

use std::hash::Hash;

use hashbrown::HashTable;

/// For lookups that a game makes in every frame. Its order differs between platforms, so nothing may iterate over it.
pub(crate) type QuickMap<K, V> = fxhash::FxHashMap<K, V>;

/// A map for lookups only.
#[derive(Clone, Debug)]
pub(crate) struct Map<K, V> {
    index: Index,
    /// A key that is removed keeps its place.
    entries: Vec<(K, Option<V>)>,
}

/// A set for lookups only.
#[derive(Clone, Debug)]
pub(crate) struct Set<K>(Map<K, ()>);

#[derive(Clone, Debug, Default)]
struct Index(HashTable<Slot>);

/// It keeps the hash, so that the table can grow without code for each kind of key.
#[derive(Clone, Copy, Debug)]
struct Slot {
    hash: u32,
    place: u32,
}

impl Index {
    /// The place that `is_it` recognises.
    #[inline(never)]
    fn find(&self, hash: u32, is_it: &dyn Fn(usize) -> bool) -> Option<usize> {
        self.0.find(widened(hash), |slot| is_it(slot.place as usize)).map(|slot| slot.place as usize)
    }

    /// Gives the next place to a new key.
    #[inline(never)]
    fn add(&mut self, hash: u32) -> usize {
        let place = self.0.len();
        self.0.insert_unique(widened(hash), Slot { hash, place: place as u32 }, Slot::rehash);
        place
    }
}

impl Slot {
    fn rehash(&self) -> u64 {
        widened(self.hash)
    }
}

/// The table uses both the lowest and the highest bits.
fn widened(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

/// Mixed again, as Fx puts numbers that are 355 apart side by side, and ids count up from 0.
fn hash_of(key: &impl Hash) -> u32 {
    let hash = fxhash::hash64(key);
    ((hash ^ (hash >> 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32
}

impl<K: Hash + Eq, V> Map<K, V> {
    /// The key's place, or else its hash.
    fn find(&self, key: &K) -> Result<usize, u32> {
        let hash = hash_of(key);
        self.index.find(hash, &|place| self.entries[place].0 == *key).ok_or(hash)
    }

    fn value(&mut self, key: K) -> &mut Option<V> {
        let place = self.find(&key).unwrap_or_else(|hash| {
            self.entries.push((key, None));
            self.index.add(hash)
        });
        &mut self.entries[place].1
    }

    pub(crate) fn reserve(&mut self, more: usize) {
        self.entries.reserve(more);
        self.index.0.reserve(more, Slot::rehash);
    }

    /// How many keys it has ever had.
    pub(crate) fn keys_seen(&self) -> usize {
        self.entries.len()
    }

    pub(crate) fn get(&self, key: &K) -> Option<&V> {
        self.entries[self.find(key).ok()?].1.as_ref()
    }

    pub(crate) fn get_mut(&mut self, key: &K) -> Option<&mut V> {
        let place = self.find(key).ok()?;
        self.entries[place].1.as_mut()
    }

    pub(crate) fn contains_key(&self, key: &K) -> bool {
        self.get(key).is_some()
    }

    /// Gives the value that it replaces.
    pub(crate) fn insert(&mut self, key: K, value: V) -> Option<V> {
        self.value(key).replace(value)
    }

    pub(crate) fn remove(&mut self, key: &K) -> Option<V> {
        let place = self.find(key).ok()?;
        self.entries[place].1.take()
    }

    pub(crate) fn get_or_insert_with(&mut self, key: K, value: impl FnOnce() -> V) -> &mut V {
        self.value(key).get_or_insert_with(value)
    }

    pub(crate) fn get_or_insert(&mut self, key: K, value: V) -> &mut V {
        self.get_or_insert_with(key, || value)
    }

    pub(crate) fn get_or_default(&mut self, key: K) -> &mut V
    where
        V: Default,
    {
        self.get_or_insert_with(key, V::default)
    }
}

impl<K: Hash + Eq> Map<K, u32> {
    /// Counts a key, and gives how often it had been counted before.
    pub(crate) fn count(&mut self, key: K) -> u32 {
        let count = self.get_or_default(key);
        *count += 1;
        *count - 1
    }
}

impl<K: Hash + Eq, V> Extend<(K, V)> for Map<K, V> {
    fn extend<Entries: IntoIterator<Item = (K, V)>>(&mut self, entries: Entries) {
        entries.into_iter().for_each(|(key, value)| _ = self.insert(key, value));
    }
}

impl<K: Hash + Eq, V> FromIterator<(K, V)> for Map<K, V> {
    fn from_iter<Entries: IntoIterator<Item = (K, V)>>(entries: Entries) -> Self {
        let mut map = Self::default();
        map.extend(entries);
        map
    }
}

impl<K, V> Default for Map<K, V> {
    fn default() -> Self {
        Self { index: Index::default(), entries: Vec::new() }
    }
}

impl<K: Hash + Eq, V> std::ops::Index<&K> for Map<K, V> {
    type Output = V;

    fn index(&self, key: &K) -> &V {
        self.get(key).expect("a key was not in its map")
    }
}

impl<K: Hash + Eq> Set<K> {
    /// Tells whether the key is new.
    pub(crate) fn insert(&mut self, key: K) -> bool {
        self.0.insert(key, ()).is_none()
    }

    pub(crate) fn contains(&self, key: &K) -> bool {
        self.0.contains_key(key)
    }

    pub(crate) fn len(&self) -> usize {
        self.0.keys_seen()
    }
}

impl<K> Default for Set<K> {
    fn default() -> Self {
        Self(Map::default())
    }
}

impl<K: Hash + Eq> FromIterator<K> for Set<K> {
    fn from_iter<Keys: IntoIterator<Item = K>>(keys: Keys) -> Self {
        Self(keys.into_iter().map(|key| (key, ())).collect())
    }
}

impl<K: Hash + Eq> Extend<K> for Set<K> {
    fn extend<Keys: IntoIterator<Item = K>>(&mut self, keys: Keys) {
        self.0.extend(keys.into_iter().map(|key| (key, ())));
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;
    use std::hash::{Hash, Hasher};

    use super::Map;

    /// Shares its hash with many others.
    #[derive(Clone, Copy, PartialEq, Eq)]
    struct Clashing(u8);

    impl Hash for Clashing {
        fn hash<H: Hasher>(&self, hasher: &mut H) {
            hasher.write_u8(self.0 % 3);
        }
    }

    #[test]
    fn it_agrees_with_a_hash_map_though_hashes_clash() {
        let (mut ours, mut theirs, mut random) =
            (Map::default(), HashMap::new(), fastrand::Rng::with_seed(1));
        for value in 0..1000 {
            let key = Clashing(random.u8(..));
            assert_eq!(ours.get(&key), theirs.get(&key));
            match random.u8(..3) {
                0 => assert_eq!(ours.insert(key, value), theirs.insert(key, value)),
                1 => assert_eq!(ours.remove(&key), theirs.remove(&key)),
                _ => assert_eq!(ours.get_or_insert(key, value), theirs.entry(key).or_insert(value)),
            }
        }
    }
}
