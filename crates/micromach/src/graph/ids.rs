//! Typed indices, and vectors that only they can index.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Index, IndexMut};

use crate::error::Error;
use crate::memory::{self, try_collect};

/// An index into one kind of list.
pub trait Id: Copy {
    /// The id at a position.
    fn new(index: usize) -> Self;
    /// Its position.
    fn index(self) -> usize;
}

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl $crate::graph::Id for $name {
            #[inline]
            fn new(index: usize) -> Self {
                Self(index as u32)
            }

            #[inline]
            fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

pub(crate) use ids;

ids! {
    /// A table.
    TableId,
    /// A scope.
    ScopeId,
    /// A node.
    NodeId,
    /// A flow.
    FlowId,
    /// A condition.
    ConditionId,
    /// A trigger.
    TriggerId,
    /// A `let`.
    LetId,
    /// An assertion.
    AssertionId,
    /// An expression.
    ExprId,
    /// An action.
    ActionId,
    /// A local name.
    LocalId,
    /// A lookup.
    LookupId,
    /// A meter.
    MeterId,
}

impl TableId {
    /// The top level.
    pub const TOP: Self = Self(0);
}

impl ScopeId {
    /// The top level.
    pub const TOP: Self = Self(0);
}

/// A vector indexed by `I`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IdVec<I, T>(Vec<T>, PhantomData<I>);

impl<I: Id, T> IdVec<I, T> {
    /// Appends an item and gives its id.
    pub fn push(&mut self, item: T) -> I {
        self.0.push(item);
        I::new(self.0.len() - 1)
    }

    pub(crate) fn with_capacity(capacity: usize) -> Self {
        Self(Vec::with_capacity(capacity), PhantomData)
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        self.0.shrink_to_fit();
    }

    pub(crate) fn into_vec(self) -> Vec<T> {
        self.0
    }

    /// Every id, in order.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = I> + Clone + use<I, T> {
        (0..self.0.len()).map(I::new)
    }

    /// Every item with its id, in order.
    pub fn entries(&self) -> impl DoubleEndedIterator<Item = (I, &T)> + Clone {
        self.0.iter().enumerate().map(|(index, item)| (I::new(index), item))
    }

    /// A vector with the same ids.
    pub fn map<U>(&self, convert: impl FnMut(&T) -> U) -> IdVec<I, U> {
        self.0.iter().map(convert).collect()
    }

    /// [`Self::map`], for which refused memory is an error.
    pub(crate) fn try_map<U>(&self, mut convert: impl FnMut(&T) -> U) -> Result<IdVec<I, U>, Error> {
        IdVec::try_of(self.0.iter().map(|item| Ok(convert(item))))
    }

    pub(crate) fn try_of(items: impl Iterator<Item = Result<T, Error>>) -> Result<Self, Error> {
        Ok(Self(try_collect(items)?, PhantomData))
    }

    pub(crate) fn try_push(&mut self, item: T) -> Result<(), Error> {
        memory::push(&mut self.0, item)
    }
}

impl<I, T> Default for IdVec<I, T> {
    fn default() -> Self {
        Self(Vec::new(), PhantomData)
    }
}

impl<I, T> FromIterator<T> for IdVec<I, T> {
    fn from_iter<Items: IntoIterator<Item = T>>(items: Items) -> Self {
        Self(items.into_iter().collect(), PhantomData)
    }
}

impl<'a, I, T> IntoIterator for &'a IdVec<I, T> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}

impl<I, T> Deref for IdVec<I, T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<I, T> DerefMut for IdVec<I, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}

impl<I: Id, T> Index<I> for IdVec<I, T> {
    type Output = T;

    #[inline]
    fn index(&self, id: I) -> &T {
        &self.0[id.index()]
    }
}

impl<I: Id, T> IndexMut<I> for IdVec<I, T> {
    #[inline]
    fn index_mut(&mut self, id: I) -> &mut T {
        &mut self.0[id.index()]
    }
}
