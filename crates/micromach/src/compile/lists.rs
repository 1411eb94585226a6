//! A list for each id, all in one allocation.

use std::marker::PhantomData;
use std::ops::Index;

use crate::graph::Id;

/// A list of `T` for each `I`.
#[derive(Debug)]
pub struct Lists<I, T> {
    starts: Vec<u32>,
    items: Vec<T>,
    ids: PhantomData<I>,
}

impl<I: Id, T: Copy> Lists<I, T> {
    /// Groups items under `count` ids. Each list keeps the order in which its items came.
    pub fn new(count: usize, pairs: impl IntoIterator<Item = (I, T)>) -> Self {
        let pairs: Vec<_> = pairs.into_iter().collect();
        let mut starts = vec![0u32; count + 1];
        for (id, _) in &pairs {
            starts[id.index()] += 1;
        }
        for index in 1..=count {
            starts[index] += starts[index - 1];
        }
        let mut items: Vec<_> = pairs.iter().map(|&(_, item)| item).collect();
        for &(id, item) in pairs.iter().rev() {
            starts[id.index()] -= 1;
            items[starts[id.index()] as usize] = item;
        }
        Self { starts, items, ids: PhantomData }
    }

    /// How many lists it has.
    pub(crate) fn count(&self) -> usize {
        self.starts.len() - 1
    }
}

impl<I: Id, T> Index<I> for Lists<I, T> {
    type Output = [T];

    #[inline]
    fn index(&self, id: I) -> &[T] {
        &self.items[self.starts[id.index()] as usize..self.starts[id.index() + 1] as usize]
    }
}
