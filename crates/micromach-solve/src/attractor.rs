//! From where some states can be reached, and how soon, found backwards in linear time.

use std::collections::VecDeque;

use micromach_explore::StateId;

use crate::arena::Arena;

/// Who must be able to bring it about.
#[derive(Clone, Copy)]
pub(crate) enum By {
    /// Some choice has only outcomes that lead there.
    Player,
    /// Every choice has an outcome that leads there.
    Opponent,
    /// Some choice has such an outcome.
    Anyone,
}

/// For each state, in how many moves at most.
pub(crate) struct Distances(Vec<u32>);

const NEVER: u32 = u32::MAX;

impl Distances {
    pub(crate) fn of(&self, state: StateId) -> Option<u32> {
        Some(self.0[state.index()]).filter(|&distance| distance != NEVER)
    }

    /// With never as the greatest.
    pub(crate) fn rank(&self, state: StateId) -> u32 {
        self.0[state.index()]
    }
}

/// An arena's edges, turned round.
pub(crate) struct Attractor<'a> {
    arena: &'a Arena<'a>,
    owners: Vec<StateId>,
    /// The choices that lead to each state, one list after another.
    sources: Vec<usize>,
    first_sources: Vec<usize>,
}

impl<'a> Attractor<'a> {
    pub(crate) fn new(arena: &'a Arena<'a>) -> Self {
        let owners =
            arena.graph().states().flat_map(|state| arena.choices(state).map(move |_| state)).collect();
        let edges =
            || (0..arena.choice_count()).flat_map(|it| arena.outcomes(it).iter().map(move |edge| (it, edge)));
        let mut first_sources = vec![0; arena.graph().len() + 1];
        edges().for_each(|(_, edge)| first_sources[edge.target.index()] += 1);
        let mut total = 0;
        for end in &mut first_sources {
            total += *end;
            *end = total;
        }
        let mut sources = vec![0; total];
        for (choice, edge) in edges() {
            let place = &mut first_sources[edge.target.index()];
            *place -= 1;
            sources[*place] = choice;
        }
        Self { arena, owners, sources, first_sources }
    }

    pub(crate) fn towards(&self, by: By, is_target: impl Fn(StateId) -> bool) -> Distances {
        let (arena, states) = (self.arena, self.arena.graph().states());
        let outcomes_needed =
            |choice| if matches!(by, By::Player) { arena.outcomes(choice).len() } else { 1 };
        let choices_needed = |state| if matches!(by, By::Opponent) { arena.choices(state).len() } else { 1 };
        let mut outcomes_left: Vec<_> =
            (0..arena.choice_count()).map(|it| outcomes_needed(it) as u32).collect();
        let mut choices_left: Vec<_> = states.clone().map(|it| choices_needed(it) as u32).collect();

        let mut distances = vec![NEVER; states.len()];
        let mut queue: VecDeque<_> = states.filter(|&state| is_target(state)).collect();
        queue.iter().for_each(|state| distances[state.index()] = 0);
        while let Some(state) = queue.pop_front().map(StateId::index) {
            for &choice in &self.sources[self.first_sources[state]..self.first_sources[state + 1]] {
                let owner = self.owners[choice];
                if runs_out(&mut outcomes_left[choice])
                    && runs_out(&mut choices_left[owner.index()])
                    && distances[owner.index()] == NEVER
                {
                    distances[owner.index()] = distances[state] + 1;
                    queue.push_back(owner);
                }
            }
        }
        Distances(distances)
    }
}

/// Counts down, and is true only as the count comes to 0.
fn runs_out(count: &mut u32) -> bool {
    std::mem::replace(count, count.saturating_sub(1)) == 1
}
