//! The operands of the operations that move resources.

use smallvec::SmallVec;

use super::{Access, ValueId, figure_words};
use crate::compile::ActorId;
use crate::graph::{FlowId, NodeId, TableId};
use crate::reference::Mover;

/// A flow's end at a node that holds an amount.
#[derive(Clone, Copy, Debug)]
pub struct End {
    pub node: NodeId,
    /// The variable of its amount, or the first of its figures if it `is_real`.
    pub amount: ValueId,
    /// At an origin, what cannot be taken. At a target, the most that it can hold.
    pub limit: ValueId,
    /// At a target, the variable of what cannot be taken, which arrivals raise; `ZERO` if nothing reads that later.
    pub raised: ValueId,
    /// Whether it is a target without a `max`, so that a lack of room is a fault.
    pub is_unbounded: bool,
    /// Whether it is a meter that is empty when the world takes a step, and has room for all of the rate.
    /// No other move then uses it.
    pub has_room: bool,
    /// Whether it has the running figures of a real pool, in place of an amount and a limit.
    pub is_real: bool,
    /// At an instance pool, the variable of what is left of the memory budget; otherwise `ZERO`.
    pub budget: ValueId,
}

/// One flow of a move or gate. One that lies deeper than they do stands for a copy in each row.
#[derive(Clone, Copy, Debug)]
pub struct Leg {
    pub flow: FlowId,
    pub table: TableId,
    pub rate: ValueId,
    /// The second word of a real flow's rate; otherwise `ZERO`.
    pub scale: ValueId,
    pub is_real: bool,
    pub origin: Option<End>,
    pub target: Option<End>,
}

/// The lots of a turn or flow, one for each row of a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Lot {
    pub key: u64,
    pub table: TableId,
}

/// What puts a move in its place among others.
#[derive(Clone, Copy, Debug)]
pub struct Order {
    pub mover: Mover,
    pub lot: Lot,
    /// For one of several flows of an `any` turn, the key of its lot within that turn.
    pub within: Option<u64>,
}

/// An `all` turn, or one flow of an `any` turn.
#[derive(Clone, Debug)]
pub struct Move {
    pub order: Order,
    pub table: TableId,
    pub is_all: bool,
    /// A dry move only tells what it would do, and reports nothing.
    pub is_dry: bool,
    /// It is made where this holds: its node is active, and its flows are open.
    pub go: ValueId,
    pub legs: SmallVec<[Leg; 1]>,
    /// The targets without a `max` that are not among its legs, each with whether it lacks room.
    pub full: Box<[(ValueId, NodeId)]>,
    /// Whether an `all` turn went through, or what a flow of an `any` turn carried. See [`Self::out_scale`].
    pub out: ValueId,
}

/// Moves whose copies compete, and so are made by lot or in the `ordered` order.
#[derive(Clone, Debug)]
pub struct Contest {
    pub is_by_lot: bool,
    pub moves: Vec<Move>,
}

/// A gate hands on what it holds.
#[derive(Clone, Debug)]
pub struct Gate {
    /// Whether each output has one copy, and makes no instances.
    pub is_plain: bool,
    pub node: NodeId,
    pub held: ValueId,
    /// The variables of its place in the circle: the output, what that was given, and its instance. A random gate has none.
    pub place: Option<[ValueId; 3]>,
    /// Each rate is a weight, and 0 if the output is closed.
    pub outputs: Vec<Leg>,
    /// For each output, the second word of a random gate's weight, and the variable that counts what it gets or else `ZERO`.
    pub tallies: Vec<(ValueId, ValueId)>,
}

/// The turn of a fired node, tried to see if the firing is refused.
#[derive(Clone, Debug)]
pub struct Trial {
    pub actor: ActorId,
    /// Where this holds, the node is the one fired.
    pub given: ValueId,
    pub is_all: bool,
    pub legs: Vec<Leg>,
    pub flows: Vec<TrialFlow>,
}

#[derive(Clone, Copy, Debug)]
pub struct TrialFlow {
    pub open: ValueId,
    pub faults: ValueId,
    /// Whether being met would change its remainder.
    pub drifts: ValueId,
}

impl Leg {
    /// Its ends, each with whether it is the target.
    pub fn ends(&self) -> impl Iterator<Item = (&End, bool)> + Clone {
        self.origin.iter().map(|end| (end, false)).chain(self.target.iter().map(|end| (end, true)))
    }

    /// Whether it has the figures of a real pool at either end.
    #[inline(always)]
    pub fn has_figures(&self) -> bool {
        self.origin.is_some_and(|end| end.is_real) || self.target.is_some_and(|end| end.is_real)
    }

    pub(super) fn accesses(&self, access: Access, visit: &mut impl FnMut(ValueId, Access)) {
        visit(self.rate, Access::Read);
        if self.is_real {
            visit(self.scale, Access::Read);
        }
        for (end, _) in self.ends() {
            if end.is_real {
                figure_words(end.amount).into_iter().for_each(|word| visit(word, access));
                continue;
            }
            visit(end.limit, Access::Read);
            [end.amount, end.raised, end.budget].into_iter().for_each(|value| visit(value, access));
        }
    }
}

impl Move {
    /// One flow by itself, which carries what it can.
    pub(crate) fn of_flow(order: Order, leg: Leg, go: ValueId, out: ValueId) -> Self {
        let (table, legs) = (leg.table, [leg].into());
        Self { order, table, is_all: false, is_dry: false, go, legs, full: Box::default(), out }
    }

    pub fn ends(&self) -> impl Iterator<Item = (&End, bool)> + Clone {
        self.legs.iter().flat_map(Leg::ends)
    }

    /// Whether it changes the figures of a real pool, which only the general executor can.
    pub fn has_figures(&self) -> bool {
        self.legs.iter().any(Leg::has_figures)
    }

    /// For a real flow of an `any` turn, the second word of what it carried.
    #[inline(always)]
    pub fn out_scale(&self) -> Option<ValueId> {
        (!self.is_all && self.legs[0].is_real).then(|| ValueId(self.out.0 + 1))
    }

    /// Whether it has a leg for each row of a deeper table.
    pub fn is_deep(&self) -> bool {
        self.legs.iter().any(|leg| leg.table != self.table)
    }

    /// Whether each end can be checked by itself before any changes. The cost of telling grows with the square.
    pub fn has_distinct_ends(&self) -> bool {
        let is_repeated = |(index, (end, _)): (usize, (&End, bool))| {
            self.ends().take(index).any(|it| it.0.amount == end.amount)
        };
        self.legs.len() <= 64
            && self.ends().all(|(end, _)| end.budget == ValueId::ZERO)
            && !self.ends().enumerate().any(is_repeated)
    }

    /// The variable in which a claim states its wish and gets its answer, if it has one.
    pub fn ticket(&self) -> Option<ValueId> {
        let wish = if self.is_all { self.go } else { self.legs[0].rate };
        (wish == self.out).then_some(wish)
    }

    pub(super) fn accesses(&self, visit: &mut impl FnMut(ValueId, Access)) {
        visit(self.go, Access::Read);
        self.full.iter().for_each(|&(full, _)| visit(full, Access::Read));
        let access = if self.is_dry { Access::Read } else { Access::Update };
        self.legs.iter().for_each(|leg| leg.accesses(access, visit));
        visit(self.out, Access::Write);
        self.out_scale().inspect(|&scale| visit(scale, Access::Write));
    }
}

impl Gate {
    pub fn accesses(&self, visit: &mut impl FnMut(ValueId, Access)) {
        self.tallies.iter().for_each(|&(weight, _)| visit(weight, Access::Read));
        let tallies = self.tallies.iter().map(|&(_, tally)| tally);
        for variable in tallies.chain(self.place.into_iter().flatten()).chain([self.held]) {
            visit(variable, Access::Update);
        }
        self.outputs.iter().for_each(|leg| leg.accesses(Access::Update, visit));
    }
}
