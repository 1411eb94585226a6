//! Works out the report of a migration.

use super::kept::RowMap;
use super::list::List;
use super::migrate::Migration;
use super::places::{PlaceId, Record, longer_path};
use super::portable::{Body, SavedFlow, TOP, pools_around};
use super::report::{Change, Detail, Holding, Report, Sort, total};
use super::requests::{self, DELIVERY};
use crate::compile::TableLayout;
use crate::error::Error;
use crate::eval::Eval;
use crate::graph::{Kind, Node, NodeId, TableId};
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
        self.model.graph.nodes.ids().try_for_each(|node| reporter.node(node))?;
        Ok(Report(reporter.changes.0))
    }
}

impl Reporter<'_, '_, '_> {
    fn old_path(&mut self, place: PlaceId) -> Result<String, Error> {
        if self.old_paths.is_empty() {
            self.old_paths = self.migration.matching.places.old_paths()?;
        }
        Ok(self.old_paths[place as usize].clone())
    }

    /// A line about a node of the new model, which concerns `count` of its rows.
    fn note(&mut self, id: NodeId, detail: Detail, amount: i64, count: usize) -> Result<(), Error> {
        let graph = &self.migration.model.graph;
        let instances = (graph.nodes[id].table != TableId::TOP).then_some(count as u64);
        self.changes.push(Change { path: graph.node_path(id), amount, instances, detail })
    }

    /// The members of a pool that is gone are worth a line only if they held something.
    fn what_is_gone(&mut self) -> Result<(), Error> {
        let Migration { model, saved, matching, .. } = self.migration;
        let heir = |place: PlaceId| matching.heirs[place as usize];
        let pools = pools_around(saved.entries.iter())?;
        for ((entry, &place), &pool) in
            saved.entries.iter().zip(matching.places.of_live.iter()).zip(pools.iter())
        {
            let pool_stays = pool == TOP
                || heir(matching.places.of_live[pool as usize])
                    .is_some_and(|it| model.graph.nodes[it].instances.is_some());
            let mut lines = Vec::new();
            if entry.body.holds() && heir(place).is_none_or(|node| !model.graph.nodes[node].holds()) {
                lines.push((
                    Detail::Parked(Holding::in_body(&entry.body)),
                    total(entry.amounts.iter().copied()),
                ));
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
                lines.extend((count > 0).then_some((Detail::Dropped(holding), count)));
            }
            if lines.is_empty() && heir(place).is_none() && !matches!(entry.body, Body::Group) {
                lines.push((Detail::Dropped(Holding::Nothing), 0));
            }
            for (detail, amount) in lines.into_iter().filter(|&(_, amount)| amount != 0 || pool_stays) {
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
                amount: 0,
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
            declared.filter_map(|(id, scope)| Some((matching.scopes[id]?, scope.parent, &scope.name)));
        let labels = graph
            .flows
            .iter()
            .filter_map(|flow| Some((matching.label(flow)?, flow.scope, flow.label.as_ref()?)));
        for (place, scope, name) in instances.chain(labels) {
            if matching.places[place].has_moved() && matching.places[place].population > 0 {
                let detail = Detail::Renamed { from: self.old_path(place)? };
                self.changes.push(Change {
                    path: graph.path(scope, name),
                    amount: 0,
                    instances: None,
                    detail,
                })?;
            }
        }
        Ok(())
    }

    fn node(&mut self, id: NodeId) -> Result<(), Error> {
        let (Migration { model, matching, kept, .. }, state) = (self.migration, self.eval.state);
        let (node, rows) = (&model.graph.nodes[id], &state.tables[model.graph.nodes[id].table]);
        let amounts = if node.holds() { rows.column(model.layout.nodes[id].amount) } else { &[] };
        let (amount, count) = (total(amounts.iter().copied()), rows.len as usize);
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
        if self.migration.is_new(id) && (was_live || (table.returns && node.holds())) {
            self.note(id, Detail::Added(Holding::in_node(node)), amount, count)?;
        }
        match &kept.holders[id] {
            Some((record, map)) => self.holder(id, *record, map, was_live),
            None => Ok(()),
        }
    }

    fn holder(&mut self, id: NodeId, record: Record<'_>, map: &RowMap, was_live: bool) -> Result<(), Error> {
        let migration = self.migration;
        let (node, old) = (&migration.model.graph.nodes[id], &record.entry.amounts);
        let count = map.pairs().count();
        let held = total(map.pairs().map(|(row, _)| old[row]));
        if record.is_parked && (was_live || held != 0) {
            self.note(id, Detail::Returned(Holding::in_body(&record.entry.body)), held, count)?;
        }
        let orphans = (0..old.len()).filter(|&row| map.get(row).is_none() && old[row] != 0);
        if orphans.clone().next().is_some() {
            self.note(
                id,
                Detail::DroppedWithInstances,
                total(orphans.clone().map(|row| old[row])),
                orphans.count(),
            )?;
        }

        let (from, to) = (Sort::of_body(&record.entry.body), Sort::of_node(node));
        if from != to {
            let amounts = map.pairs().map(|(row, _)| old[row]);
            let debts = amounts.clone().filter(|&amount| amount < 0 && !node.is_plain_pool());
            let kept = total(amounts.filter(|&amount| amount > 0 || node.is_plain_pool()));
            self.note(id, Detail::Converted { from, to }, kept, count)?;
            if debts.clone().next().is_some() {
                self.note(id, Detail::DroppedDebt, total(debts.clone()), debts.count())?;
            }
        }
        if let Some(surplus @ 1..) = node.instances.map(|table| migration.kept.tables[table].surplus) {
            self.note(id, Detail::Dropped(Holding::Instances), surplus as i64, count)?;
        }
        if let Body::Gate { places, .. } = &record.entry.body
            && !migration.keeps_its_circle(id, record)
            && let moved_on @ 1.. = places.chunks(3).filter(|place| *place != [0; 3]).count()
        {
            self.note(id, Detail::DroppedCircle, 0, moved_on)?;
        }
        self.amounts(id, old, map)
    }

    /// Tells of amounts that are retuned, or that lie outside their bounds.
    fn amounts(&mut self, id: NodeId, old: &[i64], map: &RowMap) -> Result<(), Error> {
        let (Migration { model, kept, .. }, state) = (self.migration, self.eval.state);
        let node = &model.graph.nodes[id];
        // Instances that the migration began may stand among the kept rows of a nested pool.
        let last_kept = kept.tables[node.table].from.map_or(0, |instances| instances.last_serial);
        let is_kept = |&row: &Row| row == Row::TOP || state.cell(row, TableLayout::SERIAL) <= last_kept;
        let rows = List::of(state.rows(node.table).filter(is_kept))?;
        let now = |row: u32| state.amount(model, id, rows[row as usize]);
        let retuned = map.pairs().map(|(row, new)| (old[row], now(new)));
        let retuned = retuned.filter(|(from, to)| from != to && node.is_plain_pool());
        self.note_first(id, retuned.map(|(from, amount)| (Detail::Retuned { from }, amount)))?;
        let mut above = map.pairs().filter(|_| node.max.is_some()).filter_map(|(_, row)| {
            let max = self.eval.max(id, rows[row as usize]).0;
            (now(row) > max).then(|| (Detail::AboveMax { max }, now(row)))
        });
        if let (Some((detail, amount)), others) = (above.next(), above.count()) {
            self.note(id, detail, amount, 1 + others)?;
        }
        let below = map.pairs().map(|(_, row)| now(row)).filter(|&amount| amount < node.min);
        self.note_first(id, below.map(|amount| (Detail::BelowMin { min: node.min }, amount)))
    }

    /// One line for all the rows that something befell, with the figures of the first.
    fn note_first(&mut self, id: NodeId, mut rows: impl Iterator<Item = (Detail, i64)>) -> Result<(), Error> {
        rows.next().map_or(Ok(()), |(detail, amount)| self.note(id, detail, amount, 1 + rows.count()))
    }
}

impl Holding {
    pub fn in_body(body: &Body) -> Self {
        match body {
            Body::InstancePool(_) => Self::Instances,
            _ if body.holds() => Self::Resources,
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
            Body::Delay { .. } => Self::Delay,
            Body::Gate { .. } => Self::Gate,
            _ => Self::Pool,
        }
    }

    fn of_node(node: &Node) -> Self {
        match node.kind {
            Kind::Delay => Self::Delay,
            Kind::Gate => Self::Gate,
            _ if node.instances.is_some() => Self::InstancePool,
            _ => Self::Pool,
        }
    }
}
