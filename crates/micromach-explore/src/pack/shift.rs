//! Adding the same amounts to some fields of many states of a flat model.

use super::{Flat, Placed, bits};

/// No field may leave its bounds by it. So those that have bounds can be changed all at once, by one long addition.
#[derive(Debug, Default)]
pub(crate) struct Shift {
    offset: Vec<u64>,
    /// What is yet to be taken from the offset.
    less: Vec<u64>,
    unbounded: Vec<(Placed, i64)>,
}

impl Shift {
    /// Prepares for states of up to so many words, which lack the step's number and are to get `phase` for it.
    #[inline]
    pub(crate) fn prepare(
        &mut self,
        width: usize,
        phase: u64,
        changes: impl Iterator<Item = (Placed, i128)>,
    ) {
        self.offset.clear();
        self.less.clear();
        self.unbounded.clear();
        self.offset.push(phase);
        for (placed, by) in changes.filter(|&(_, by)| by != 0) {
            match placed.field.bits {
                None => self.unbounded.push((placed, by as i64)),
                Some(_) if by > 0 => bits::flip(&mut self.offset, placed.position, by as u64),
                Some(_) => bits::flip(&mut self.less, placed.position, -by as u64),
            }
        }
        // A field may reach into one more word than its change does.
        let len = (self.offset.len().max(self.less.len()) + 1).max(width);
        self.offset.resize(len, 0);
        let mut borrow = false;
        for (word, less) in self.offset.iter_mut().zip(bits::padded(&self.less, len)) {
            (*word, borrow) = word.borrowing_sub(less, borrow);
        }
    }

    /// Replaces `words` by a shifted state. They may end in zeros.
    #[inline(always)]
    pub(crate) fn apply(&self, flat: &Flat, state: &[u64], words: &mut Vec<u64>) {
        words.resize(self.offset.len(), 0);
        let mut carry = false;
        for (index, (word, offset)) in words.iter_mut().zip(&self.offset).enumerate() {
            (*word, carry) = offset.carrying_add(state.get(index).copied().unwrap_or(0), carry);
        }
        for (placed, by) in &self.unbounded {
            let value = flat.get(words, placed);
            flat.flip(words, placed, value ^ value.wrapping_add_signed(*by));
        }
    }
}
