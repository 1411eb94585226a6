//! Lists of words: kept end to end, hashed, and numbered.

use hashbrown::HashTable;

/// Both halves of a product, one on the other.
#[inline]
pub(crate) fn fold(a: u64, b: u64) -> u64 {
    let product = u128::from(a) * u128::from(b);
    product as u64 ^ (product >> 64) as u64
}

/// A hash whose every bit depends on every word.
#[inline]
fn hash(words: &[u64]) -> u64 {
    let sum = words.iter().fold(0x243f_6a88_85a3_08d3, |sum, &word| fold(sum ^ word, 0x9e37_79b9_7f4a_7c15));
    fold(sum, 0xd6e8_feb8_6659_fd93)
}

/// Whether two lists are equal. They are mostly too short for a call of `memcmp` to pay.
#[inline]
pub(crate) fn same(first: &[u64], second: &[u64]) -> bool {
    first.len() == second.len() && first.iter().zip(second).all(|(a, b)| a == b)
}

/// Lists of words in one allocation.
#[derive(Debug, Default)]
pub(crate) struct Lists {
    words: Vec<u64>,
    ends: Vec<usize>,
}

impl Lists {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.ends.len()
    }

    pub(crate) fn bytes(&self) -> u64 {
        8 * (self.words.len() + self.ends.len()) as u64
    }

    #[inline]
    pub(crate) fn get(&self, index: usize) -> &[u64] {
        &self.words[index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]]
    }

    #[inline]
    pub(crate) fn push(&mut self, words: &[u64]) {
        self.words.extend(words.iter().copied());
        self.ends.push(self.words.len());
    }

    pub(crate) fn truncate(&mut self, len: usize) {
        self.ends.truncate(len);
        self.words.truncate(self.ends.last().copied().unwrap_or(0));
    }
}

/// A set of lists of words, numbered in the order in which they came.
#[derive(Debug, Default)]
pub(crate) struct Interner {
    lists: Lists,
    numbers: HashTable<u32>,
}

impl Interner {
    pub(crate) fn len(&self) -> usize {
        self.lists.len()
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.lists.bytes() + 8 * self.len() as u64
    }

    #[inline]
    pub(crate) fn get(&self, number: u32) -> &[u64] {
        self.lists.get(number as usize)
    }

    #[inline]
    pub(crate) fn find(&self, words: &[u64]) -> Option<u32> {
        self.numbers.find(hash(words), |&number| same(self.get(number), words)).copied()
    }

    /// The number of a list, and whether it is new.
    #[inline]
    pub(crate) fn intern(&mut self, words: &[u64]) -> (u32, bool) {
        if let Some(number) = self.find(words) {
            return (number, false);
        }
        let number = self.len() as u32;
        self.lists.push(words);
        self.numbers.insert_unique(hash(words), number, |&number| hash(self.lists.get(number as usize)));
        (number, true)
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        if self.len() > 0 {
            // Clearing costs as much as the table is large, however little it holds.
            if self.numbers.capacity() > 64 * self.len() {
                self.numbers = HashTable::new();
            }
            self.lists.truncate(0);
            self.numbers.clear();
        }
    }
}
