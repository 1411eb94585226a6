//! Bit fields in a list of words, whose zeros at the end are left out.

#[inline]
pub(super) fn mask(bits: u32) -> u64 {
    u64::MAX.checked_shr(64 - bits).unwrap_or(0)
}

/// Flips the bits that are set in `value`, and lengthens the list if it must.
#[inline]
pub(crate) fn flip(words: &mut Vec<u64>, position: usize, value: u64) {
    let wide = u128::from(value) << (position % 64);
    for (index, part) in [(position / 64, wide as u64), (position / 64 + 1, (wide >> 64) as u64)] {
        if let Some(word) = words.get_mut(index) {
            *word ^= part;
        } else if part != 0 {
            words.resize(index, 0);
            words.push(part);
        }
    }
}

#[inline]
pub(crate) fn get(words: &[u64], position: usize, bits: u32) -> u64 {
    let word = |index: usize| u128::from(words.get(index).copied().unwrap_or(0));
    ((word(position / 64) | word(position / 64 + 1) << 64) >> (position % 64)) as u64 & mask(bits)
}

/// A list without the zeros at its end.
#[inline]
pub(crate) fn trimmed(words: &[u64]) -> &[u64] {
    &words[..words.iter().rposition(|&word| word != 0).map_or(0, |last| last + 1)]
}

/// A list with zeros added, up to a length.
#[inline]
pub(crate) fn padded(words: &[u64], len: usize) -> impl Iterator<Item = u64> {
    (0..len).map(|index| words.get(index).copied().unwrap_or(0))
}

/// How many bits of a number without a bound come before each bit that says whether more follow.
const GROUP: u32 = 5;

pub(super) struct Writer<'a> {
    pub(super) words: &'a mut Vec<u64>,
    pub(super) position: usize,
}

impl Writer<'_> {
    pub(super) fn fixed(&mut self, value: u64, bits: u32) {
        flip(self.words, self.position, value);
        self.position += bits as usize;
    }

    pub(super) fn unbounded(&mut self, mut value: u64) {
        while value > mask(GROUP) {
            self.fixed(value & mask(GROUP) | 1 << GROUP, GROUP + 1);
            value >>= GROUP;
        }
        self.fixed(value, GROUP + 1);
    }
}

pub(super) struct Reader<'a> {
    pub(super) words: &'a [u64],
    pub(super) position: usize,
}

impl Reader<'_> {
    pub(super) fn fixed(&mut self, bits: u32) -> u64 {
        self.position += bits as usize;
        get(self.words, self.position - bits as usize, bits)
    }

    pub(super) fn unbounded(&mut self) -> u64 {
        let (mut value, mut shift) = (0, 0);
        loop {
            let group = self.fixed(GROUP + 1);
            value |= (group & mask(GROUP)) << shift;
            shift += GROUP;
            if group >> GROUP == 0 {
                return value;
            }
        }
    }
}
