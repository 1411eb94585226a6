//! Strongly connected components, by Tarjan's method without recursion.

use super::{Edge, Lts, State};

const NONE: u32 = u32::MAX;

/// Components are numbered so that no edge leads to a higher one.
#[derive(Debug)]
pub struct Components {
    /// Each state's component.
    pub of: Vec<u32>,
    /// For each component, whether a path can stay in it for ever.
    pub is_cyclic: Vec<bool>,
}

impl Components {
    /// The components under the edges that count.
    pub fn new(lts: &Lts, counts: impl Fn(Edge) -> bool) -> Self {
        let mut components = Self { of: vec![NONE; lts.len()], is_cyclic: Vec::new() };
        // The lowest place on the stack that each state is known to reach.
        let mut lowest = vec![NONE; lts.len()];
        let (mut stack, mut path) = (Vec::new(), Vec::new());
        for root in lts.states() {
            let mut entering = (lowest[root as usize] == NONE).then_some(root);
            loop {
                if let Some(state) = entering.take() {
                    lowest[state as usize] = stack.len() as u32;
                    path.push((state, stack.len() as u32, lts.numbers(state).start));
                    stack.push(state);
                }
                let Some((state, place, next)) = path.last_mut() else { break };
                if *next == lts.numbers(*state).end {
                    if lowest[*state as usize] == *place {
                        let is_loop = |&edge: &Edge| edge.target == *state && counts(edge);
                        components.add(&stack[*place as usize..], lts.edges(*state).iter().any(is_loop));
                        stack.truncate(*place as usize);
                    }
                    path.pop();
                    continue;
                }
                let edge = lts.edge(*next);
                if counts(edge) && components.of[edge.target as usize] == NONE {
                    if lowest[edge.target as usize] == NONE {
                        // The edge is looked at again on the way back.
                        entering = Some(edge.target);
                        continue;
                    }
                    lowest[*state as usize] = lowest[*state as usize].min(lowest[edge.target as usize]);
                }
                *next += 1;
            }
        }
        components
    }

    pub fn count(&self) -> usize {
        self.is_cyclic.len()
    }

    pub fn is_on_a_cycle(&self, state: State) -> bool {
        self.is_cyclic[self.of[state as usize] as usize]
    }

    fn add(&mut self, states: &[State], has_loop: bool) {
        let component = self.count() as u32;
        states.iter().for_each(|&state| self.of[state as usize] = component);
        self.is_cyclic.push(has_loop || states.len() > 1);
    }
}
