//! The batches of one delay: a queue for each row, linked through slots that all its rows share.
//!
//! Steps are counted in 32 bits here, which may wrap, since no wait comes near 2^31 steps.

use crate::error::Error;
use crate::memory::make_room;

/// A slot's index plus 1, so that zeroed memory holds empty queues.
type Link = u32;
const NONE: Link = 0;

/// A row's oldest batch, its newest, and the step in which the oldest is due. It is an array because only
/// those are allocated as untouched pages.
pub(super) type Queue = [u32; 3];

/// A queue's newest batch, if it has any, and what that holds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Newest(Link, i64);

#[derive(Clone, Copy, Debug)]
struct Slot {
    amount: i64,
    /// The step at whose end it ripens.
    due: u32,
    /// The next batch of its row, or the next free slot.
    next: Link,
}

#[derive(Debug, Default)]
pub(super) struct Batches {
    slots: Vec<Slot>,
    free: Link,
    len: u32,
    /// No batch is due before this step.
    earliest: u32,
    /// What each batch takes from the memory budget.
    pub(super) cost: u64,
}

#[inline]
fn is_before(step: u32, other: u32) -> bool {
    (step.wrapping_sub(other) as i32) < 0
}

impl Batches {
    pub(super) fn new(cost: u64) -> Self {
        Self { cost, ..Self::default() }
    }

    pub(super) fn len(&self) -> usize {
        self.len as usize
    }

    pub(super) fn capacity(&self) -> usize {
        self.slots.capacity()
    }

    /// Makes room for so many batches in all. It never shrinks.
    pub(super) fn reserve(&mut self, count: u64) -> Result<(), Error> {
        make_room(&mut self.slots, Link::try_from(count).map_err(|_| Error::OutOfMemory)? as usize)
    }

    /// Drops every batch. The caller empties the queues.
    #[inline]
    pub(super) fn clear(&mut self) {
        self.slots.clear();
        (self.free, self.len) = (NONE, 0);
    }

    /// Takes the batches of `other` in their slots, so that copies of its queues lead to them.
    #[inline]
    pub(super) fn copy_from(&mut self, other: &Self) -> Result<(), Error> {
        make_room(&mut self.slots, other.slots.len())?;
        self.slots.clone_from(&other.slots);
        (self.free, self.len, self.earliest) = (other.free, other.len, other.earliest);
        Ok(())
    }

    /// Adds an amount that is due no sooner than any in the queue, and tells whether it is a new batch.
    /// It counts in `growths` if it outgrows its room.
    #[inline(always)]
    pub(super) fn push(
        &mut self,
        queue: &mut Queue,
        due: u32,
        amount: i64,
        growths: &mut u64,
    ) -> Result<bool, Error> {
        let [first, last, first_due] = queue;
        if *first != NONE && self.slot(*last).due == due {
            self.slot(*last).amount += amount;
            return Ok(false);
        }
        if self.free == NONE {
            self.add_slot(growths)?;
        }
        let link = self.free;
        self.free = std::mem::replace(self.slot(link), Slot { amount, due, next: NONE }).next;
        if *first != NONE {
            self.slot(*last).next = link;
        } else {
            (*first, *first_due) = (link, due);
            if self.len == 0 || is_before(due, self.earliest) {
                self.earliest = due;
            }
        }
        *last = link;
        self.len += 1;
        Ok(true)
    }

    #[cold]
    fn add_slot(&mut self, growths: &mut u64) -> Result<(), Error> {
        let len = self.slots.len() as u64;
        if self.slots.len() == self.slots.capacity() {
            self.reserve((2 * len).max(4))?;
            *growths += 1;
        }
        self.slots.push(Slot { amount: 0, due: 0, next: NONE });
        self.free = self.slots.len() as Link;
        Ok(())
    }

    pub(super) fn newest(&self, [first, last, _]: Queue) -> Newest {
        if first == NONE { Newest(NONE, 0) } else { Newest(last, self.slots[last as usize - 1].amount) }
    }

    /// Takes back all that has been pushed since a batch was the newest, and gives the number of batches that go.
    pub(super) fn cut_back(&mut self, queue: &mut Queue, Newest(link, amount): Newest) -> u32 {
        if link == NONE {
            return self.release(std::mem::take(queue));
        }
        let ([_, last, _], slot) = (queue, self.slot(link));
        slot.amount = amount;
        let later = [std::mem::replace(&mut slot.next, NONE), std::mem::replace(last, link), 0];
        self.release(later)
    }

    #[inline]
    pub(super) fn may_be_due(&self, step: u32) -> bool {
        self.len > 0 && !is_before(step, self.earliest)
    }

    /// Takes what is due out of each row's queue and unripe amount, and gives the number of those batches.
    #[inline]
    pub(super) fn ripen(&mut self, queues: &mut [Queue], unripe: &mut [i64], step: u32) -> u32 {
        let (slots, mut free) = (&mut self.slots[..], self.free);
        let (mut ripened, mut shortest_wait) = (0, u32::MAX);
        for ([first, _, due], unripe) in queues.iter_mut().zip(unripe) {
            while *first != NONE {
                if is_before(step, *due) {
                    shortest_wait = shortest_wait.min(due.wrapping_sub(step));
                    break;
                }
                let slot = &mut slots[*first as usize - 1];
                *unripe -= slot.amount;
                (free, *first) = (*first, std::mem::replace(&mut slot.next, free));
                ripened += 1;
                if *first != NONE {
                    *due = slots[*first as usize - 1].due;
                }
            }
        }
        (self.free, self.len, self.earliest) = (free, self.len - ripened, step.wrapping_add(shortest_wait));
        ripened
    }

    /// Has each batch of a queue come due so much later.
    pub(super) fn postpone(&mut self, [first, _, first_due]: &mut Queue, steps: u32) {
        let mut link = *first;
        *first_due = first_due.wrapping_add(steps);
        while link != NONE {
            let slot = self.slot(link);
            (slot.due, link) = (slot.due.wrapping_add(steps), slot.next);
        }
    }

    /// Has the next step look at every queue.
    pub(super) fn forget_earliest(&mut self, step: u32) {
        self.earliest = step;
    }

    /// Gives back the slots of a queue that is no longer used, and their number.
    pub(super) fn release(&mut self, queue: Queue) -> u32 {
        let ([first, last, _], count) = (queue, self.of(queue).count() as u32);
        if count > 0 {
            self.slot(last).next = std::mem::replace(&mut self.free, first);
            self.len -= count;
        }
        count
    }

    /// The due step and the amount of each batch in a queue, oldest first.
    #[inline]
    pub(super) fn of(&self, [first, ..]: Queue) -> impl Iterator<Item = (u32, i64)> {
        let slot = |link: Link| link.checked_sub(1).map(|index| self.slots[index as usize]);
        std::iter::successors(slot(first), move |it| slot(it.next)).map(|it| (it.due, it.amount))
    }

    #[inline(always)]
    fn slot(&mut self, link: Link) -> &mut Slot {
        &mut self.slots[link as usize - 1]
    }
}
