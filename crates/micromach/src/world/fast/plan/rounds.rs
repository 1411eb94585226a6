//! Plans the turns, a round at a time. Within a round the order of moves is open: under `fair` it is
//! a phase, and under `ordered` a single move.

use smallvec::SmallVec;

use super::member_turns::Ruling;
use super::moves::{End, Planned, Resource, groups};
use super::schedule::Use;
use super::stages::at;
use super::{Planner, Unsupported};
use crate::graph::TableId;
use crate::hash::Map;
use crate::world::fast::crowd::ops::{Claim, Column, Limit, MOST_ENDS, Op, Operand, Scalar, Two};
use crate::world::fast::crowd::{Entrant, EntrantEnd, Lottery};
use crate::world::fast::top::ops::{Contest, Stake};
use crate::world::reference::Mover;

/// The most moves that may compete within one row. Their cost grows with the square.
const MOST_RIVALS: usize = 12;

/// How many moves of a round use a resource.
#[derive(Clone, Copy, Default)]
struct Users {
    takers: usize,
    givers: usize,
    all: usize,
}

struct Round<'r> {
    moves: &'r [Planned],
    users: Map<Resource, Users>,
    /// What a claimant's rows would do if the top level allowed it.
    wishes: Map<usize, Operand>,
    /// The outcomes that the top level has settled.
    settled: Map<usize, Operand>,
}

impl Round<'_> {
    fn runs_out(&self, resource: Resource) -> bool {
        resource != Resource::Budget && self.users[&resource].takers > 1
    }

    fn fills_up(&self, resource: Resource) -> bool {
        self.users[&resource].givers > 0 && self.users[&resource].all > 1
    }

    fn is_contested(&self, resource: Resource) -> bool {
        self.runs_out(resource) || self.fills_up(resource)
    }
}

impl Planner<'_> {
    pub(super) fn plan_round(&mut self, moves: &[Planned], by_lot: bool) -> Result<(), Unsupported> {
        let model = self.scope.model;
        if let [only] = moves
            && only.crowds(model).is_empty()
        {
            let op = self.top_move(only);
            self.push_move(op);
            return Ok(());
        }
        let mut round = Round {
            moves,
            users: self.count_users(moves, by_lot),
            wishes: Map::default(),
            settled: Map::default(),
        };
        let contested = |index: usize, at_top: bool| {
            let ends = moves[index]
                .limits(model)
                .filter(move |end| (model.graph.nodes[end.node].table == TableId::TOP) == at_top);
            ends.flat_map(|end| end.resources(model))
                .filter(|&resource| round.is_contested(resource))
                .collect::<SmallVec<[_; 4]>>()
        };
        let (in_rows, at_top) = (
            groups(moves.len(), |index| contested(index, false)),
            groups(moves.len(), |index| contested(index, true)),
        );
        in_rows.iter().try_for_each(|rivals| self.make_wishes(&mut round, rivals))?;
        at_top.iter().try_for_each(|rivals| self.settle(&mut round, rivals))?;
        in_rows.iter().for_each(|rivals| self.move_in_rows(&round, rivals));
        Ok(())
    }

    fn count_users(&self, moves: &[Planned], by_lot: bool) -> Map<Resource, Users> {
        let (model, mut users) = (self.scope.model, Map::<Resource, Users>::default());
        let mut own = Map::<Resource, [bool; 2]>::default();
        for planned in moves {
            let uses = || {
                planned
                    .limits(model)
                    .flat_map(|end| end.resources(model).map(move |resource| (resource, end)))
            };
            uses()
                .for_each(|(resource, end)| own.entry(resource).or_default()[usize::from(end.gives)] = true);
            for (resource, end) in uses() {
                let Some([takes, gives]) = own.remove(&resource) else { continue };
                // The instances that make one move compete with one another.
                let is_shared = by_lot
                    && planned.table != model.graph.nodes[end.node].table
                    && planned.table != TableId::TOP;
                let (count, users) = (1 + usize::from(is_shared), users.entry(resource).or_default());
                users.takers += count * usize::from(takes);
                users.givers += count * usize::from(gives);
                users.all += count;
            }
        }
        users
    }

    fn make_wishes(&mut self, round: &mut Round<'_>, rivals: &[usize]) -> Result<(), Unsupported> {
        let model = self.scope.model;
        let mut claimants = rivals
            .iter()
            .enumerate()
            .filter(|&(_, &index)| round.moves[index].claims(model).next().is_some());
        let has_top_turn = rivals.iter().any(|&index| round.moves[index].is_made_at_top(model));
        let claimant = claimants.next();
        // One claim's wish would depend on what the other had won.
        if rivals.len() > MOST_RIVALS || claimants.next().is_some() || (rivals.len() > 1 && has_top_turn) {
            return Err(Unsupported);
        }
        if let Some((position, &index)) = claimant {
            let moves: Vec<_> = rivals.iter().map(|&index| (&round.moves[index], Ruling::Nothing)).collect();
            let table = round.moves[index].crowds(model)[0];
            round.wishes.insert(index, self.members(table).rehearse(&moves)[position]);
        }
        Ok(())
    }

    /// Plans moves that compete at the top level, or one that does not.
    fn settle(&mut self, round: &mut Round<'_>, rivals: &[usize]) -> Result<(), Unsupported> {
        let model = self.scope.model;
        let claimants: Vec<_> =
            rivals.iter().copied().filter(|index| round.wishes.contains_key(index)).collect();
        let is_alone = |index: usize| {
            round.moves[index]
                .claims(model)
                .flat_map(|end| end.resources(model))
                .all(|it| !round.is_contested(it))
        };
        if let ([_], &[claimant]) = (rivals, &claimants[..])
            && is_alone(claimant)
        {
            return self.plan_claim(round, claimant);
        }
        let own: Vec<_> =
            rivals.iter().copied().filter(|&index| round.moves[index].is_made_at_top(model)).collect();
        let mut moves: Vec<_> = own.iter().map(|&index| self.top_move(&round.moves[index])).collect();
        if rivals.len() > 1 || !claimants.is_empty() {
            moves.iter_mut().for_each(|contender| contender.go = self.scalars.bit());
            let gates = moves.iter().map(|contender| (contender.active, contender.go)).collect();
            self.plan_contest(
                round,
                Contest { stakes: Vec::new(), gates, moves: moves.clone() },
                &claimants,
            )?;
        }
        for (index, op) in own.into_iter().zip(moves) {
            round.settled.insert(index, Operand::Scalar(Scalar::Bit(op.ok)));
            self.push_move(op);
        }
        Ok(())
    }

    /// A claimant's limits, each with what its rows want there. The first are its tickets.
    fn wants(
        &mut self,
        planned: &Planned,
        wish: Operand,
    ) -> Result<SmallVec<[(Limit, Operand); MOST_ENDS]>, Unsupported> {
        let (model, mut wants) = (self.scope.model, SmallVec::new());
        for End { flow, node, gives } in planned.claims(model) {
            let holder = self.holder(node).ok_or(Unsupported)?;
            let mut members = self.members(model.graph.flows[flow].table);
            let rate = members.rate(flow).0;
            let columns = &mut members.draft.columns;
            let amount = match (planned.is_all(), wants.is_empty()) {
                (false, _) => wish,
                (true, false) => columns.and(wish, rate),
                (true, true) => {
                    let no_ticket = columns.not(wish);
                    columns.or(no_ticket, rate)
                }
            };
            wants.push((Limit { holder, gives }, amount));
        }
        if wants.len() > MOST_ENDS { Err(Unsupported) } else { Ok(wants) }
    }

    /// What rows won, as the outcome of their move.
    fn note_winnings(&mut self, round: &mut Round<'_>, index: usize, table: TableId, won: Operand) {
        let columns = &mut self.drafts[table].columns;
        let outcome =
            if round.moves[index].is_all() { columns.two(Two::AtLeast, won, Operand::ZERO) } else { won };
        round.settled.insert(index, outcome);
    }

    /// Serves a move's rows oldest first.
    fn plan_claim(&mut self, round: &mut Round<'_>, index: usize) -> Result<(), Unsupported> {
        let planned = &round.moves[index];
        let (table, wants) =
            (planned.crowds(self.scope.model)[0], self.wants(planned, round.wishes[&index])?);
        let uses: Vec<_> = wants.iter().flat_map(|(limit, _)| limit.holder.uses()).collect();
        let draft = &mut self.drafts[table];
        let amounts = std::array::from_fn(|end| draft.columns.lanes(wants[end.min(wants.len() - 1)].1));
        let won = draft.columns.find(self.stages.ready(&uses), Op::Claim(draft.claims.len() as u32, amounts));
        draft
            .claims
            .push(Claim { all: planned.is_all(), ends: wants.iter().map(|&(limit, _)| limit).collect() });
        self.stages.hold_until(draft.columns.stage(won) + 1, &uses);
        self.note_winnings(round, index, table, Operand::Lanes(won));
        Ok(())
    }

    fn plan_contest(
        &mut self,
        round: &mut Round<'_>,
        mut contest: Contest,
        claimants: &[usize],
    ) -> Result<(), Unsupported> {
        let entrants =
            claimants.iter().map(|&index| self.entrant(round, index)).collect::<Result<Vec<_>, _>>()?;
        let ends = || entrants.iter().flat_map(|entrant| &entrant.ends);
        let mut bids: Vec<_> = ends().map(|end| (end.limit, self.scalars.yes, end.total)).collect();
        for (contender, leg) in
            contest.moves.iter().flat_map(|contender| contender.legs.iter().map(move |leg| (contender, leg)))
        {
            let limits = [(leg.origin, false), (leg.target, true)]
                .into_iter()
                .filter_map(|(holder, gives)| Some(Limit { holder: holder?, gives }));
            bids.extend(limits.map(|limit| (limit, contender.go, leg.rate)));
        }
        let mut places = Map::default();
        for (Limit { holder, gives }, go, rate) in bids {
            let node = Resource::Node(holder.node);
            let taken = (!gives && round.runs_out(node)).then_some((holder.now, holder.floor, 1));
            let given = (gives && round.fills_up(node)).then_some((holder.max, holder.now, 1));
            let budget = holder.instances.filter(|_| gives && round.fills_up(Resource::Budget));
            for (high, low, cost) in
                [taken, given, budget.map(|costs| (costs.left, self.scalars.zero, costs.birth))]
                    .into_iter()
                    .flatten()
            {
                let place = *places.entry((high, low)).or_insert_with(|| {
                    contest.stakes.push(Stake { high, low, bids: Vec::new() });
                    contest.stakes.len() - 1
                });
                contest.stakes[place].bids.push((go, rate, cost));
            }
        }

        self.widest_contest = self.widest_contest.max(contest.moves.len());
        let reads = contest.moves.iter().flat_map(|contender| contender.reads(contender.active));
        let reads: Vec<Use> = reads.chain(ends().map(|end| end.total.into())).collect();
        let writes = contest
            .moves
            .iter()
            .flat_map(|contender| contender.writes().into_iter().chain([contender.go.into()]));
        let writes: Vec<Use> = writes.chain(ends().flat_map(|end| end.limit.holder.uses())).collect();
        if entrants.is_empty() {
            self.stages.push(contest, &reads, &writes);
            return Ok(());
        }
        let stage = self.stages.ready(&reads).max(self.stages.ready(&writes));
        self.stages.hold_until(stage + 1, &writes);
        for (&index, entrant) in claimants.iter().zip(&entrants) {
            let won = self.drafts[entrant.table]
                .columns
                .push_from(stage, Op::Load(Column::Tickets(entrant.ends[0].column)));
            self.note_winnings(round, index, entrant.table, Operand::Lanes(won));
        }
        at(&mut self.lotteries, stage).push(Lottery { contest, entrants });
        Ok(())
    }

    fn entrant(&mut self, round: &Round<'_>, index: usize) -> Result<Entrant, Unsupported> {
        let planned = &round.moves[index];
        // The flows of one top-level turn share a lot, which buckets cannot spread.
        let table = Some(planned.table).filter(|&table| table != TableId::TOP).ok_or(Unsupported)?;
        let first_column = self.drafts[table].tickets.len();
        let ends = self.wants(planned, round.wishes[&index])?.into_iter().map(|(limit, amount)| {
            let draft = &mut self.drafts[table];
            // One flow has the same amount at both ends, and that changes with what it wins.
            if planned.is_all() || draft.tickets.len() == first_column {
                let amounts = draft.columns.lanes(amount);
                draft.columns.find(0, Op::Store(Column::Tickets(draft.tickets.len()), amounts));
                draft.tickets.push(amounts);
            }
            let column = draft.tickets.len() - 1;
            let only_shrinks = !limit.gives || round.users[&Resource::Node(limit.holder.node)].takers == 0;
            EntrantEnd { limit, column, total: self.total(table, amount), only_shrinks }
        });
        Ok(Entrant {
            crowd: table.0 as usize - 1,
            table,
            standing: planned.standing,
            all: planned.is_all(),
            ends: ends.collect(),
        })
    }

    fn move_in_rows(&mut self, round: &Round<'_>, rivals: &[usize]) {
        let model = self.scope.model;
        for table in round.moves[rivals[0]].crowds(model) {
            let moves = rivals.iter().map(|index| {
                let ruling =
                    round.settled.get(index).map_or(Ruling::Nothing, |&outcome| Ruling::Settled(outcome));
                (&round.moves[*index], ruling)
            });
            let moves: Vec<_> = moves.collect();
            for &(_, ruling) in &moves {
                if let Ruling::Settled(Operand::Scalar(Scalar::Bit(ok))) = ruling {
                    self.drafts[table].columns.late(ok, &self.stages);
                }
            }
            let outcomes = self.members(table).make(&moves);
            moves
                .iter()
                .zip(outcomes)
                .for_each(|(&(planned, _), outcome)| self.note_outcome(planned, table, outcome));
        }
    }

    fn note_outcome(&mut self, planned: &Planned, table: TableId, outcome: Operand) {
        let model = self.scope.model;
        for flow in planned.flows_in(model, table) {
            let mut members = self.members(table);
            let rate = members.rate(flow).0;
            let draft = members.draft;
            let amount = if planned.is_all() { draft.columns.and(outcome, rate) } else { outcome };
            let before = draft.carried.get(&flow).copied().unwrap_or(Operand::ZERO);
            let carried = draft.columns.two(Two::Add, before, amount);
            draft.carried.insert(flow, carried);
            if planned.deposits(model).any(|end| end.flow == flow) {
                self.deposits.push((flow, amount));
            }
            if let Mover::Actor(actor) = planned.standing.mover {
                self.shares.entry(actor).or_default().push((table, amount));
            }
        }
        if let (Mover::Actor(actor), true) = (planned.standing.mover, planned.is_all()) {
            self.drafts[table].outcomes.insert(actor, outcome);
        }
    }
}
