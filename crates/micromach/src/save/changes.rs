//! Works out the report of a migration.

use smallvec::SmallVec;

use super::amount::Amount;
use super::choices::{Fate, HeldKey};
use super::kept::RowMap;
use super::list::List;
use super::migrate::Migration;
use super::places::{PlaceId, Record, longer_path};
use super::portable::{Body, Entry, SavedFlow, Store, TOP, pools_around};
use super::report::{Change, Detail, Holding, Report, Sort};
use super::requests::{self, DELIVERY};
use crate::compile::TableLayout;
use crate::error::Error;
use crate::eval::Eval;
use crate::graph::{Kind, Node, NodeId, TableId};
use crate::memory::text;
use crate::number::Binary;
use crate::state::Row;

struct Reporter<'m, 'a, 'e> {
    migration: &'m Migration<'a>,
    eval: &'m mut Eval<'e>,
    /// Each place's old path, once one is needed.
    old_paths: List<String>,
    changes: List<Change>,
}

impl Migration<'_> {
    /// What has changed, given the new state once it is whole.
    pub(crate) fn report(&self, eval: &mut Eval<'_>) -> Result<Report, Error> {
        let mut reporter = Reporter { migration: self, eval, old_paths: List::new(), changes: List::new() };
        reporter.what_is_gone()?;
        reporter.lost_remainders()?;
        reporter.renamed_instances_and_labels()?;
        let mut named = self.model.graph.nodes.entries().filter(|(_, node)| !node.name.is_empty());
        named.try_for_each(|(id, _)| reporter.node(id))?;
        Ok(Report(reporter.changes.0))
    }
}

impl Reporter<'_, '_, '_> {
    fn old_path(&mut self, place: PlaceId) -> Result<String, Error> {
        if self.old_paths.is_empty() {
            self.old_paths = self.migration.matching.places.old_paths()?;
        }
        text(&self.old_paths[place as usize])
    }

    fn path(&self, id: NodeId) -> Result<String, Error> {
        let graph = &self.migration.model.graph;
        text(graph.show_path(graph.nodes[id].scope, &graph.nodes[id].name))
    }

    /// A line about a node of the new model, which concerns `count` of its rows.
    fn note(&mut self, id: NodeId, detail: Detail, amount: Amount, count: usize) -> Result<(), Error> {
        let graph = &self.migration.model.graph;
        let instances = (graph.nodes[id].table != TableId::TOP).then_some(count as u64);
        self.changes.push(Change { path: self.path(id)?, amount, instances, detail })
    }

    fn note_key(
        &mut self,
        path: String,
        detail: fn(String) -> Detail,
        held: &HeldKey<'_>,
    ) -> Result<(), Error> {
        let instances = held.owners.as_ref().map(|owners| owners.len() as u64);
        self.changes.push(Change {
            path,
            amount: Amount::ZERO,
            instances,
            detail: detail(longer_path("", held.key)?),
        })
    }

    /// The members of a pool that is gone are worth a line only if they held something.
    fn what_is_gone(&mut self) -> Result<(), Error> {
        let Migration { model, saved, matching, choices, .. } = self.migration;
        let heir = |place: PlaceId| matching.heirs[place as usize];
        let pools = pools_around(saved.entries.iter())?;
        for ((entry, &place), &pool) in
            saved.entries.iter().zip(matching.places.of_live.iter()).zip(pools.iter())
        {
            let pool_stays = pool == TOP
                || heir(matching.places.of_live[pool as usize])
                    .is_some_and(|it| model.graph.nodes[it].instances.is_some());
            // A node has at most a line for its state, and one for each kind of request.
            let mut lines = SmallVec::<[_; 3]>::new();
            let store = heir(place).and_then(|node| Store::of(&model.graph.nodes[node]));
            if entry.body.store() == Some(Store::Key) {
                for held in choices.at(place).iter().filter(|held| held.fate == Fate::NewlyParked) {
                    let path = self.old_path(place)?;
                    self.note_key(path, Detail::ParkedKey, held)?;
                }
            } else if entry.is_worth_parking() && entry.body.store() != store {
                lines.push((Detail::Parked(Holding::in_body(&entry.body)), entry.total()));
            }
            let taken: i64 =
                heir(place).into_iter().flat_map(|it| requests::flags(model, it)).map(|(bit, _)| bit).sum();
            let lost = |bits: i64| {
                entry
                    .requests
                    .as_chunks()
                    .0
                    .iter()
                    .filter(|[_, waiting]| waiting & bits & !taken != 0)
                    .count() as i64
            };
            for (holding, count) in
                [(Holding::Deliveries, lost(DELIVERY)), (Holding::Requests, lost(!DELIVERY))]
            {
                lines.extend((count > 0).then_some((Detail::Dropped(holding), count.into())));
            }
            if lines.is_empty()
                && heir(place).is_none()
                && !matches!(entry.body, Body::Group | Body::Choice { .. })
            {
                lines.push((Detail::Dropped(Holding::Nothing), Amount::ZERO));
            }
            for (detail, amount) in lines.into_iter().filter(|&(_, amount)| !amount.is_zero() || pool_stays) {
                let instances = (pool != TOP).then(|| saved.rows_in(pool) as u64);
                let path = self.old_path(place)?;
                self.changes.push(Change { path, amount, instances, detail })?;
            }
        }
        Ok(())
    }

    fn lost_remainders(&mut self) -> Result<(), Error> {
        let Migration { saved, matching, remainders, .. } = self.migration;
        let mut is_kept = List::filled(false, saved.flows.len())?;
        remainders.iter().flatten().for_each(|&old| is_kept[old as usize] = true);
        for (flow, _) in saved.flows.iter().zip(is_kept.iter()).filter(|&(_, &is_kept)| !is_kept) {
            let count = flow.remainders.iter().filter(|&&remainder| remainder != 0).count() as u64;
            let mut path_of = |entry: u32| self.old_path(matching.places.of_live[entry as usize]);
            let (path, target) = match flow {
                _ if count == 0 => continue,
                SavedFlow { label: Some(label), .. } => (longer_path(&path_of(flow.scope)?, label)?, None),
                SavedFlow { ends: Some(ends), .. } => (path_of(ends.origin)?, Some(path_of(ends.target)?)),
                _ => continue,
            };
            let instances = (flow.table != TOP).then_some(count);
            self.changes.push(Change {
                path,
                amount: Amount::ZERO,
                instances,
                detail: Detail::DroppedRemainder { target },
            })?;
        }
        Ok(())
    }

    fn renamed_instances_and_labels(&mut self) -> Result<(), Error> {
        let (graph, matching) = (&self.migration.model.graph, &self.migration.matching);
        let declared = graph.scopes.entries().filter(|&(id, scope)| graph.tables[scope.table].scope != id);
        let instances =
            declared.filter_map(|(id, scope)| Some((matching.scopes[id]?, scope.parent, &*scope.name)));
        let labels = graph
            .flows
            .iter()
            .filter_map(|flow| Some((matching.label(flow)?, flow.scope, flow.label.as_deref()?)));
        let mut is_told = List::filled(false, matching.heirs.len())?;
        for (place, scope, name) in matching.families(graph).chain(instances).chain(labels) {
            if matching.places[place].has_moved()
                && matching.places[place].population > 0
                && !std::mem::replace(&mut is_told[place as usize], true)
            {
                let (from, path) = (self.old_path(place)?, text(graph.show_path(scope, name))?);
                // A label keeps its path when an instance arrives under the name of its family.
                if from != path {
                    let detail = Detail::Renamed { from };
                    self.changes.push(Change { path, amount: Amount::ZERO, instances: None, detail })?;
                }
            }
        }
        Ok(())
    }

    fn node(&mut self, id: NodeId) -> Result<(), Error> {
        let (Migration { model, matching, kept, .. }, state) = (self.migration, self.eval.state);
        let (node, rows) = (&model.graph.nodes[id], &state.tables[model.graph.nodes[id].table]);
        let holds = Store::of(node) == Some(Store::Resources);
        let amounts =
            state.rows(node.table).take_while(|_| holds).map(|row| Amount::held(model, state, id, row));
        let (amount, count) = (Amount::total(amounts), rows.len as usize);
        if let Some(place) = matching.nodes[id]
            && matching.places[place].has_moved()
            && matching.places[place].population > 0
        {
            let from = self.old_path(place)?;
            self.note(id, Detail::Renamed { from }, amount, count)?;
        }
        // The line of a pool that is new, or that returns, speaks for the members that start from their `at`.
        let table = &kept.tables[node.table];
        let was_live = node.table == TableId::TOP || (table.from.is_some() && !table.returns);
        if node.kind == Kind::Choice {
            return self.choice(id, was_live || (table.returns && count > 0));
        }
        if self.migration.is_new(id) && (was_live || (table.returns && holds)) {
            self.note(id, Detail::Added(Holding::in_node(node)), amount, count)?;
        }
        match &kept.holders[id] {
            Some((record, map)) => self.holder(id, *record, map, was_live),
            None => Ok(()),
        }
    }

    fn choice(&mut self, id: NodeId, tells_if_new: bool) -> Result<(), Error> {
        let Migration { model, matching, choices, .. } = self.migration;
        let node = &model.graph.nodes[id];
        let first = node.keys.as_ref().zip(model.graph.exprs.whole(node.at));
        if let Some((keys, at)) = first.filter(|_| tells_if_new && self.migration.is_new(id)) {
            let count = self.eval.state.tables[node.table].len as usize;
            self.note(id, Detail::AddedKey(longer_path("", &keys[at as usize])?), Amount::ZERO, count)?;
        }
        for held in matching.nodes[id].iter().flat_map(|&place| choices.at(place)) {
            match held.fate {
                Fate::Returned => self.note_key(self.path(id)?, Detail::ReturnedKey, held)?,
                Fate::Dropped => self.note_key(self.path(id)?, Detail::DroppedKey, held)?,
                Fate::Live | Fate::NewlyParked | Fate::StillParked => {}
            }
        }
        Ok(())
    }

    fn holder(&mut self, id: NodeId, record: Record<'_>, map: &RowMap, was_live: bool) -> Result<(), Error> {
        let migration = self.migration;
        let (node, old) = (&migration.model.graph.nodes[id], record.entry);
        let count = map.pairs().count();
        if record.is_parked {
            let held = Amount::total(map.pairs().map(|(row, _)| old.amount(row)));
            if was_live || !held.is_zero() {
                self.note(id, Detail::Returned(Holding::in_body(&old.body)), held, count)?;
            }
        }
        let orphans = (0..old.amounts.len()).filter(|&row| map.get(row).is_none()).map(|row| old.amount(row));
        self.note_total(id, Detail::DroppedWithInstances, orphans.filter(|amount| !amount.is_zero()))?;
        if node.kind == Kind::Action {
            return Ok(());
        }

        let rows = self.kept_rows(id)?;
        let pairs = map.pairs().map(|(row, new)| (old.amount(row), rows[new as usize]));
        self.conversion(id, old, pairs.clone())?;
        if let Some(surplus @ 1..) = node.instances.map(|table| migration.kept.tables[table].surplus) {
            self.note(id, Detail::Dropped(Holding::Instances), Amount::Whole(surplus as i64), count)?;
        }
        if let Body::Gate { places, .. } = &record.entry.body
            && !migration.keeps_its_circle(id, record)
            && let moved_on @ 1.. = places.chunks(3).filter(|place| *place != [0; 3]).count()
        {
            self.note(id, Detail::DroppedCircle, Amount::ZERO, moved_on)?;
        }
        self.amounts(id, pairs)
    }

    /// The rows of a node that come from the old state.
    fn kept_rows(&self, id: NodeId) -> Result<List<Row>, Error> {
        let (table, state) = (self.migration.model.graph.nodes[id].table, self.eval.state);
        // Instances that the migration began may stand among the kept rows of a nested pool.
        let last_kept = self.migration.kept.tables[table].from.map_or(0, |instances| instances.last_serial);
        List::of(
            state
                .rows(table)
                .filter(|&row| row == Row::TOP || state.cell(row, TableLayout::SERIAL) <= last_kept),
        )
    }

    /// Tells of a node of another sort, and of what that sort cannot hold. `rows` have their old amounts.
    fn conversion(
        &mut self,
        id: NodeId,
        old: &Entry,
        rows: impl Iterator<Item = (Amount, Row)> + Clone,
    ) -> Result<(), Error> {
        let (migration, state) = (self.migration, self.eval.state);
        let node = &migration.model.graph.nodes[id];
        let (from, to) = (Sort::of_body(&old.body), Sort::of_node(node));
        // A tuning pool keeps nothing, so its line is that it is retuned.
        let amounts =
            rows.clone().filter(|&(_, row)| !migration.is_tuning(state, id, row)).map(|(amount, _)| amount);
        if from == to || (amounts.clone().next().is_none() && rows.clone().next().is_some()) {
            return Ok(());
        }
        let kept = Amount::total(amounts.clone().map(|amount| amount.kept_by(node)));
        self.note(id, Detail::Converted { from, to }, kept, amounts.clone().count())?;
        let is_debt = |amount: &Amount| amount.is_below(Amount::ZERO) && !node.is_plain_pool();
        self.note_total(id, Detail::DroppedDebt, amounts.clone().filter(is_debt))?;
        let cuts = amounts.filter(|amount| !is_debt(amount)).filter_map(|amount| {
            let (had, has) = (amount.value(), amount.kept_by(node).value());
            had.compare(has).is_ne().then(|| Amount::Real(had.binary(Binary::Subtract, has).to_inexact()))
        });
        self.note_total(id, Detail::DroppedByCut, cuts)
    }

    /// Tells of amounts that are retuned, or that lie outside their bounds.
    fn amounts(
        &mut self,
        id: NodeId,
        rows: impl Iterator<Item = (Amount, Row)> + Clone,
    ) -> Result<(), Error> {
        let (migration, state) = (self.migration, self.eval.state);
        let node = &migration.model.graph.nodes[id];
        let now = |row| Amount::held(migration.model, state, id, row);
        let tuned = rows.clone().filter(|&(_, row)| migration.is_tuning(state, id, row));
        let retuned = tuned
            .map(|(from, row)| (from, now(row)))
            .filter(|&(from, to)| from.is_below(to) || to.is_below(from));
        self.note_first(id, retuned.map(|(from, amount)| (Detail::Retuned { from }, amount)))?;
        let mut above = rows.clone().filter_map(|(_, row)| {
            let max = Amount::fitted(self.eval.bound(id, node.max?, row), node);
            max.is_below(now(row)).then(|| (Detail::AboveMax { max }, now(row)))
        });
        if let (Some((detail, amount)), others) = (above.next(), above.count()) {
            self.note(id, detail, amount, 1 + others)?;
        }
        let min = node.real_min.map_or(Amount::Whole(node.min), Amount::Real);
        let below = rows.map(|(_, row)| now(row)).filter(|amount| amount.is_below(min));
        self.note_first(id, below.map(|amount| (Detail::BelowMin { min }, amount)))
    }

    /// One line for all the rows that something befell, with the sum of their amounts.
    fn note_total(
        &mut self,
        id: NodeId,
        detail: Detail,
        amounts: impl Iterator<Item = Amount> + Clone,
    ) -> Result<(), Error> {
        match amounts.clone().count() {
            0 => Ok(()),
            count => self.note(id, detail, Amount::total(amounts), count),
        }
    }

    /// One line for all the rows that something befell, with the figures of the first.
    fn note_first(
        &mut self,
        id: NodeId,
        mut rows: impl Iterator<Item = (Detail, Amount)>,
    ) -> Result<(), Error> {
        rows.next().map_or(Ok(()), |(detail, amount)| self.note(id, detail, amount, 1 + rows.count()))
    }
}

impl Holding {
    pub fn in_body(body: &Body) -> Self {
        match body {
            Body::InstancePool(_) => Self::Instances,
            Body::Action => Self::Successes,
            _ if body.store() == Some(Store::Resources) => Self::Resources,
            _ => Self::Nothing,
        }
    }

    fn in_node(node: &Node) -> Self {
        match node.instances {
            Some(_) => Self::Instances,
            None if node.holds() => Self::Resources,
            None => Self::Nothing,
        }
    }
}

impl Sort {
    fn of_body(body: &Body) -> Self {
        match body {
            Body::InstancePool(_) => Self::InstancePool,
            Body::RealPool { .. } => Self::RealPool,
            Body::Delay { .. } => Self::Delay,
            Body::Gate { .. } => Self::Gate,
            _ => Self::Pool,
        }
    }

    fn of_node(node: &Node) -> Self {
        match node.kind {
            Kind::Delay => Self::Delay,
            Kind::Gate => Self::Gate,
            _ if node.is_real() => Self::RealPool,
            _ if node.instances.is_some() => Self::InstancePool,
            _ => Self::Pool,
        }
    }
}
