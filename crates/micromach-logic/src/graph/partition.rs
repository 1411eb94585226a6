//! Bisimilarity, by splitting blocks of states in rounds.
//!
//! A state's signature is the set of its labels, each with the block that it leads to. A round splits
//! the blocks by signature. The largest part keeps the block's number, so a state changes its block at
//! most log₂ n times, and a round looks only at the states whose signature the last one changed.

use std::ops::Range;

use micromach_explore::Limit;

use super::{Budget, Edge, Lts, SILENT, State, sort_set};

/// The classes of bisimilar states, and when each two were told apart.
#[derive(Debug)]
pub struct Partition {
    /// Each state's block.
    pub of: Vec<u32>,
    blocks: Vec<Block>,
}

#[derive(Debug)]
struct Block {
    /// Where its states lie in [`Refiner::order`].
    places: Range<u32>,
    /// The block that it was split from, and in which round.
    parent: u32,
    round: u32,
}

impl Partition {
    /// Strong bisimilarity.
    pub fn strong(lts: &Lts, budget: Budget) -> Result<Self, Limit> {
        Refiner::new(lts, false, budget).run()
    }

    /// Branching bisimilarity. Every silent edge must lead to a lower state.
    pub fn branching(lts: &Lts, budget: Budget) -> Result<Self, Limit> {
        Refiner::new(lts, true, budget).run()
    }

    pub fn count(&self) -> usize {
        self.blocks.len()
    }

    /// The round that told two states apart. Under strong bisimilarity, that takes as many moves.
    pub fn round_apart(&self, first: State, second: State) -> Option<u32> {
        let (mut first, mut second, mut round) = (self.of[first as usize], self.of[second as usize], None);
        while first != second {
            let younger = if first > second { &mut first } else { &mut second };
            let block = &self.blocks[*younger as usize];
            (*younger, round) = (block.parent, Some(block.round));
        }
        round
    }
}

struct Refiner<'a> {
    lts: &'a Lts,
    is_branching: bool,
    budget: Budget,
    partition: Partition,
    /// The states, block by block, and each state's place there.
    order: Vec<State>,
    places: Vec<u32>,
    /// This round's signatures, and where each state that it looks at has its own.
    signatures: Vec<Edge>,
    signature_at: Vec<Option<Range<u32>>>,
    /// If branching: for each block, the signature of the states that a round does not look at.
    settled: Vec<Box<[Edge]>>,
    settled_length: usize,
}

impl<'a> Refiner<'a> {
    fn new(lts: &'a Lts, is_branching: bool, budget: Budget) -> Self {
        let whole = Block { places: lts.states(), parent: 0, round: 0 };
        Self {
            lts,
            is_branching,
            budget,
            partition: Partition { of: vec![0; lts.len()], blocks: vec![whole] },
            order: lts.states().collect(),
            places: lts.states().collect(),
            signatures: Vec::new(),
            signature_at: vec![None; lts.len()],
            settled: Vec::new(),
            settled_length: 0,
        }
    }

    fn run(mut self) -> Result<Partition, Limit> {
        let (reversed, mut changed) = (self.lts.reversed(), self.order.clone());
        let mut round = 0;
        while !changed.is_empty() {
            round += 1;
            self.sign(&changed)?;
            let mut by_block: Vec<_> = changed.iter().map(|&state| (self.block(state), state)).collect();
            by_block.sort_unstable();
            let first_new = self.partition.count();
            for members in by_block.chunk_by_mut(|a, b| a.0 == b.0) {
                self.split(members, round);
            }
            changed.iter().for_each(|&state| self.signature_at[state as usize] = None);
            changed = self.touched_by(first_new, &reversed);
        }
        Ok(self.partition)
    }

    fn block(&self, state: State) -> u32 {
        self.partition.of[state as usize]
    }

    fn signature(&self, state: State) -> &[Edge] {
        match &self.signature_at[state as usize] {
            Some(at) => &self.signatures[at.start as usize..at.end as usize],
            None => &self.settled[self.block(state) as usize],
        }
    }

    /// Whether an edge cannot be told from staying put, for now.
    fn is_inert(&self, state: State, edge: Edge) -> bool {
        self.is_branching && edge.label == SILENT && self.block(state) == self.block(edge.target)
    }

    /// Computes the signatures of states, which are in order.
    fn sign(&mut self, states: &[State]) -> Result<(), Limit> {
        self.signatures.clear();
        let mut signature = Vec::new();
        for &state in states {
            for &edge in self.lts.edges(state) {
                if self.is_inert(state, edge) {
                    signature.extend_from_slice(self.signature(edge.target));
                } else {
                    signature.push(Edge { target: self.block(edge.target), ..edge });
                }
            }
            sort_set(&mut signature);
            let start = self.signatures.len() as u32;
            self.signatures.append(&mut signature);
            self.signature_at[state as usize] = Some(start..self.signatures.len() as u32);
            self.budget.admit((2 * self.signatures.len() + self.settled_length) * size_of::<Edge>())?;
        }
        Ok(())
    }

    /// Splits a block, given those of its states that have a new signature. The rest have another.
    fn split(&mut self, changed: &mut [(u32, State)], round: u32) {
        let block = changed[0].0;
        let whole = self.partition.blocks[block as usize].places.clone();
        changed.sort_by(|a, b| self.signature(a.1).cmp(self.signature(b.1)));
        for (&(_, state), place) in changed.iter().zip(whole.start..) {
            let (from, displaced) = (self.places[state as usize], self.order[place as usize]);
            self.order.swap(from as usize, place as usize);
            (self.places[displaced as usize], self.places[state as usize]) = (from, place);
        }
        let (mut parts, mut start) = (Vec::new(), whole.start);
        for run in changed.chunk_by(|a, b| self.signature(a.1) == self.signature(b.1)) {
            parts.push(start..start + run.len() as u32);
            start += run.len() as u32;
        }
        parts.extend(Some(start..whole.end).filter(|rest| !rest.is_empty()));

        let largest = (0..parts.len()).max_by_key(|&index| parts[index].len()).unwrap_or_default();
        let kept = parts.swap_remove(largest);
        for places in parts {
            let new = self.partition.count() as u32;
            self.settle(new, places.start);
            places.clone().for_each(|place| self.partition.of[self.order[place as usize] as usize] = new);
            self.partition.blocks.push(Block { places, parent: block, round });
        }
        if kept.start < start {
            self.settle(block, kept.start);
        }
        self.partition.blocks[block as usize].places = kept;
    }

    /// Notes that a block has the signature of the state at `place`.
    fn settle(&mut self, block: u32, place: u32) {
        if self.is_branching {
            let signature: Box<[Edge]> = self.signature(self.order[place as usize]).into();
            self.settled.resize_with(self.settled.len().max(block as usize + 1), Box::default);
            self.settled_length += signature.len();
            self.settled_length -= std::mem::replace(&mut self.settled[block as usize], signature).len();
        }
    }

    /// The states whose signature the blocks from `first_new` on may have changed, in order.
    fn touched_by(&mut self, first_new: usize, reversed: &Lts) -> Vec<State> {
        let new_places = self.partition.blocks[first_new..].iter().flat_map(|block| block.places.clone());
        let (mut open, mut touched) = (Vec::new(), Vec::new());
        for moved in new_places.map(|place| self.order[place as usize]) {
            open.extend(reversed.edges(moved).iter().map(|edge| edge.target));
            open.extend(self.is_branching.then_some(moved));
        }
        while let Some(state) = open.pop() {
            if self.signature_at[state as usize].replace(0..0).is_none() {
                touched.push(state);
                if self.is_branching {
                    let inert = reversed.edges(state).iter().filter(|&&edge| self.is_inert(state, edge));
                    open.extend(inert.map(|edge| edge.target));
                }
            }
        }
        touched.sort_unstable();
        touched
    }
}
