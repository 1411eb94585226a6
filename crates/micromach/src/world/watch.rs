//! Values that the game follows.

use std::ops::ControlFlow::{self, Break, Continue};
use std::ops::Range;

use super::World;
use super::seen::Seen;
use super::watch_inputs::inputs;
use crate::compile::{Compiled, TableLayout};
use crate::error::Error;
use crate::eval::{Asking, Eval};
use crate::events::{Event, EventKind, Events};
use crate::graph::{IdVec, Named, NodeId, TableId};
use crate::handle::{Instance, Node};
use crate::hash::Map;
use crate::memory::{collect, make_room, push, refused, room_for_one, try_collect, zeroed};
use crate::state::{Row, State};

#[derive(Clone, Copy, Debug)]
struct Watch {
    /// The handle that the game gave, which may be that of a `ref`.
    handle: Node,
    named: Named,
    table: TableId,
    /// Its pair of columns among the table's last seen values.
    column: usize,
    /// The last serial whose first value has been seen.
    newest: u64,
    /// Whether it was added while changes were held back.
    is_new: bool,
}

/// A watch whose node a reload has taken away. A later one may bring it back.
#[derive(Debug)]
struct Dormant {
    handle: Node,
    told: Told,
}

/// The values that the game heard last, sorted by their instances.
type Told = Vec<(Option<Instance>, Seen)>;

/// How far polling has got in its search for changes that did not fit in the queue.
#[derive(Clone, Copy, Debug, Default)]
struct Search {
    watch: usize,
    row: u32,
    /// Whether the state has changed since this round began, so that another must follow.
    is_outdated: bool,
}

/// What has happened while changes are held back, so that letting them go need not visit every watch.
#[derive(Debug, Default)]
struct Held {
    /// The pools that the game has set. It has room for as many as there are watches.
    pools: Vec<NodeId>,
    /// Whether any other may have changed.
    has_others: bool,
    has_new_watches: bool,
}

#[derive(Debug)]
pub(crate) struct Watches {
    /// Those of the top level come first.
    active: Vec<Watch>,
    top_count: usize,
    dormant: Vec<Dormant>,
    /// The table and column of each watch that reads a pool. At the top level, a watch's column is its place.
    readers: Map<NodeId, Vec<(TableId, usize)>>,
    /// The nodes that report when they act.
    pub(crate) nodes: IdVec<NodeId, bool>,
    /// Whether any of those can act.
    has_actor: bool,
    /// Members are compared only before a step or a poll, so that acting on one instance does not cost a pass over all.
    members_are_stale: bool,
    /// Set while `advance` merges changes.
    pub(crate) paused: bool,
    /// Set while a transaction is open. No change is seen until it stands.
    pub(super) are_held: bool,
    held: Held,
    search: Search,
}

impl Watches {
    pub(crate) fn new(model: &Compiled) -> Result<Self, Error> {
        Ok(Self {
            active: Vec::new(),
            top_count: 0,
            dormant: Vec::new(),
            readers: Map::default(),
            nodes: model.graph.nodes.try_map(|_| false)?,
            has_actor: false,
            members_are_stale: false,
            paused: false,
            are_held: false,
            held: Held::default(),
            search: Search::default(),
        })
    }

    pub(crate) fn try_clone(&self) -> Result<Self, Error> {
        let mut readers = Map::default();
        for (&pool, list) in &self.readers {
            room_for_one(&mut readers)?.insert(pool, collect(list.iter().copied())?);
        }
        let copy = |it: &Dormant| Ok(Dormant { handle: it.handle, told: collect(it.told.iter().copied())? });
        let mut held = Held { pools: Vec::new(), has_others: true, ..self.held };
        make_room(&mut held.pools, self.active.len())?;
        Ok(Self {
            held,
            active: collect(self.active.iter().copied())?,
            dormant: try_collect(self.dormant.iter().map(copy))?,
            readers,
            nodes: self.nodes.try_map(|&it| it)?,
            ..*self
        })
    }

    #[inline]
    pub(crate) fn actors(&self) -> Option<&IdVec<NodeId, bool>> {
        self.has_actor.then_some(&self.nodes)
    }

    /// Whether a change of some value would be told to the game now.
    #[inline]
    pub(super) fn hear_changes(&self) -> bool {
        !self.active.is_empty() && !self.are_held
    }

    /// Holds changes back until [`World::release_watches`].
    pub(super) fn hold(&mut self) {
        self.held.pools.clear();
        (self.are_held, self.held.has_others) = (true, false);
    }

    /// Ends a pause, in which nodes that had acted were hushed.
    pub(crate) fn resume(&mut self) {
        self.paused = false;
        self.mark_nodes();
    }

    fn mark_nodes(&mut self) {
        for watch in &self.active {
            if let Named::Node(id) = watch.named {
                self.nodes[id] = true;
            }
        }
    }

    /// What the game has asked to watch.
    pub(crate) fn handles(&self) -> impl Iterator<Item = Node> {
        self.active.iter().map(|watch| watch.handle).chain(self.dormant.iter().map(|watch| watch.handle))
    }
}

/// A value that is not the one last seen.
struct Difference<'a> {
    handle: Node,
    state: &'a State,
    row: Row,
    seen: [&'a mut i64; 2],
    new: Seen,
}

impl Difference<'_> {
    /// Takes the new value as seen, and gives the old.
    fn see(&mut self) -> Seen {
        Seen([0, 1].map(|word| std::mem::replace(self.seen[word], self.new.0[word])))
    }

    fn accept(mut self) -> Event {
        let (old, new) = (self.see().whole(), self.new.whole());
        Event::at(EventKind::Changed { old, new }, self.handle.0, self.state, self.row)
    }
}

impl World {
    /// Reports from now on when the whole part of this value changes, or a real pool's by any amount, and when
    /// the node acts. A member is watched in every instance, from the value that the instance begins with.
    ///
    /// # Errors
    /// [`Error::UnknownNode`] and [`Error::OutOfMemory`].
    pub fn watch(&mut self, node: Node) -> Result<(), Error> {
        let named = self.named(node)?;
        if self.watches.handles().any(|handle| handle == node) {
            return Ok(());
        }
        self.report_member_changes();
        self.add_watch(node, named)?;
        self.fit_transactions().inspect_err(|_| self.unwatch(node))?;
        self.follow_watches()
    }

    /// Gives a new world the watches of the one that it replaces.
    pub(crate) fn watch_all(&mut self, handles: impl Iterator<Item = Node>) -> Result<(), Error> {
        for handle in handles {
            match self.named(handle) {
                Ok(named) => self.add_watch(handle, named)?,
                Err(_) => push(&mut self.watches.dormant, Dormant { handle, told: Told::new() })?,
            }
        }
        self.follow_watches()
    }

    fn add_watch(&mut self, handle: Node, named: Named) -> Result<(), Error> {
        let table = self.program.compiled().graph.table_of(named);
        let (rows, watches) = (&mut self.state.tables[table], &mut self.watches);
        let column = watches.active.iter().filter(|watch| watch.table == table).count();
        // All memory comes first, so that a refusal changes nothing.
        let inputs = inputs(self.program.compiled(), named)?;
        for &pool in &inputs {
            room_for_one(&mut watches.readers)?.entry(pool).or_default().try_reserve(1).map_err(refused)?;
        }
        watches.active.try_reserve(1).map_err(refused)?;
        make_room(&mut watches.held.pools, watches.active.capacity())?;
        self.events.fit_watches(watches.active.len() + 1)?;
        if rows.seen.len() <= 2 * column * rows.stride {
            let mut seen = zeroed(2 * (column + 1), rows.stride)?;
            for (from, to) in rows.seen.chunks(rows.stride).zip(seen.chunks_mut(rows.stride)) {
                to[..rows.len as usize].copy_from_slice(&from[..rows.len as usize]);
            }
            rows.seen = seen;
        }
        let place = if table == TableId::TOP { watches.top_count } else { watches.active.len() };
        watches
            .active
            .insert(place, Watch { handle, named, table, column, newest: 0, is_new: watches.are_held });
        watches.held.has_new_watches |= watches.are_held;
        watches.top_count += usize::from(table == TableId::TOP);
        watches.search = Search::default();
        if let Named::Node(id) = named {
            watches.nodes[id] = true;
        }
        for pool in inputs {
            watches.readers.get_mut(&pool).expect("it has been entered").push((table, column));
        }
        self.see_first_values(place);
        Ok(())
    }

    /// Stops watching. It is no error if the node was not watched.
    pub fn unwatch(&mut self, node: Node) {
        self.report_member_changes();
        let watches = &mut self.watches;
        watches.dormant.retain(|dormant| dormant.handle != node);
        let Some(place) = watches.active.iter().position(|watch| watch.handle == node) else { return };
        let Watch { table, column, .. } = watches.active.remove(place);
        watches.top_count -= usize::from(table == TableId::TOP);
        watches.search = Search::default();
        self.state.tables[table].drop_seen(column);
        self.transactions.drop_seen(&mut self.state, table, column);
        for later in watches.active.iter_mut().filter(|it| it.table == table && it.column > column) {
            later.column -= 1;
        }
        for readers in watches.readers.values_mut() {
            readers.retain(|&reader| reader != (table, column));
            readers.iter_mut().filter(|it| it.0 == table && it.1 > column).for_each(|later| later.1 -= 1);
        }
        watches.nodes.fill(false);
        watches.mark_nodes();
    }

    /// Lets the step know who must report acting.
    pub(crate) fn follow_watches(&mut self) -> Result<(), Error> {
        let actions = self.program.compiled().graph.actions.iter().map(|action| &action.node);
        self.watches.has_actor =
            self.engine.code.actors.iter().chain(actions).any(|&node| self.watches.nodes[node]);
        self.events.fit_watches(self.watches.active.len())
    }

    /// Takes every value as seen, in silence.
    pub(crate) fn rebase_watches(&mut self) {
        self.watches.search = Search::default();
        for place in 0..self.watches.active.len() {
            self.watches.active[place].newest = 0;
            self.see_first_values(place);
        }
    }

    /// Has watches forget the instances that an undo has taken away.
    #[inline]
    pub(super) fn rewind_watches(&mut self) {
        for watch in &mut self.watches.active[self.watches.top_count..] {
            watch.newest = watch.newest.min(self.state.tables[watch.table].made);
        }
    }

    /// Stops holding changes back, and reports them unless they have been undone.
    pub(super) fn release_watches(&mut self, is_undone: bool) {
        self.watches.are_held = false;
        if std::mem::take(&mut self.watches.held.has_new_watches) {
            for place in 0..self.watches.active.len() {
                let watch = &mut self.watches.active[place];
                // It has seen values that never were.
                if std::mem::take(&mut watch.is_new) && is_undone {
                    watch.newest = 0;
                    self.see_first_values(place);
                }
            }
        }
        if is_undone {
            return;
        } else if self.watches.held.has_others {
            return self.report_changes();
        }
        (0..self.watches.held.pools.len())
            .for_each(|nth| self.follow_change_of(self.watches.held.pools[nth]));
    }

    #[inline]
    pub(crate) fn report_changes(&mut self) {
        if !self.watches.active.is_empty() {
            self.follow_change();
        }
    }

    /// [`Self::report_changes`], when the game has changed nothing but this pool, in any one row.
    #[inline]
    pub(crate) fn report_changes_of(&mut self, pool: NodeId) {
        if !self.watches.active.is_empty() {
            self.follow_change_of(pool);
        }
    }

    #[inline(never)]
    fn follow_change_of(&mut self, pool: NodeId) {
        if self.program.compiled().graph.nodes[pool].instances.is_some() {
            self.see_new_instances();
            // Rows may have moved under the search.
            self.watches.search.is_outdated = true;
        }
        if let Watches { are_held: true, held, active, .. } = &mut self.watches {
            held.has_others |= held.pools.len() >= active.len();
            return held.pools.extend((!held.has_others).then_some(pool));
        }
        for nth in 0..self.watches.readers.get(&pool).map_or(0, Vec::len) {
            self.watches.search.is_outdated = true;
            match self.watches.readers[&pool][nth] {
                (TableId::TOP, place) => self.queue_changes(place),
                _ => self.watches.members_are_stale = true,
            }
        }
    }

    #[inline]
    fn see_new_instances(&mut self) {
        for place in self.watches.top_count..self.watches.active.len() {
            let Watch { table, newest, .. } = self.watches.active[place];
            if newest != self.state.tables[table].made {
                self.see_first_values(place);
            }
        }
    }

    #[inline(never)]
    fn follow_change(&mut self) {
        let (top_count, count) = (self.watches.top_count, self.watches.active.len());
        self.see_new_instances();
        self.watches.held.has_others = true;
        if !self.watches.paused && !self.watches.are_held {
            self.watches.search.is_outdated = true;
            self.watches.members_are_stale = top_count < count;
            (0..top_count).for_each(|place| self.queue_changes(place));
        }
    }

    #[inline]
    pub(crate) fn report_member_changes(&mut self) {
        if !self.watches.are_held && std::mem::take(&mut self.watches.members_are_stale) {
            (self.watches.top_count..self.watches.active.len()).for_each(|place| self.queue_changes(place));
        }
    }

    /// A change that does not fit stays unseen, for [`Self::next_untold_change`] to find.
    #[inline(never)]
    fn queue_changes(&mut self, place: usize) {
        if self.events.is_behind() {
            return;
        }
        self.compare(self.watches.active[place], 0..u32::MAX, 0, |events, difference| {
            if events.take_change(|| difference.accept()) { Continue(()) } else { Break(()) }
        });
    }

    /// Notes the values of the instances that are new to a watch.
    fn see_first_values(&mut self, place: usize) {
        let watch = self.watches.active[place];
        let rows = &self.state.tables[watch.table];
        self.watches.active[place].newest = rows.made;
        let first = match rows.depth {
            1 => rows.column(TableLayout::SERIAL).partition_point(|&serial| serial as u64 <= watch.newest),
            _ => 0,
        };
        let newest = if rows.depth > 1 { watch.newest } else { 0 };
        self.compare(watch, first as u32..u32::MAX, newest, |_, mut difference| {
            difference.see();
            Continue::<()>(())
        });
    }

    /// Takes the watched values of one instance as seen, and hands on those that have changed.
    pub(crate) fn take_changes_of(&mut self, row: Row, mut take: impl FnMut(&mut Events, Event)) {
        for place in self.watches.top_count..self.watches.active.len() {
            let watch = self.watches.active[place];
            if watch.table == row.table {
                self.compare(watch, row.index..row.index + 1, 0, |events, difference| {
                    take(events, difference.accept());
                    Continue::<()>(())
                });
            }
        }
    }

    /// The next value that is not what the game heard last.
    pub(crate) fn next_untold_change(&mut self) -> Option<Event> {
        loop {
            let Search { watch: place, row, is_outdated } = self.watches.search;
            let Some(&watch) = self.watches.active.get(place) else {
                self.watches.search = Search::default();
                if is_outdated { continue } else { return None }
            };
            match self.compare(watch, row..u32::MAX, 0, |_, it| Break((it.row.index, it.accept()))) {
                Some((row, event)) => {
                    self.watches.search.row = row + 1;
                    return Some(event);
                }
                None => self.watches.search = Search { watch: place + 1, row: 0, is_outdated },
            }
        }
    }

    /// Hands `take` each difference within `span`, in the rows with a serial above `newer_than`.
    #[inline]
    fn compare<T>(
        &mut self,
        Watch { handle, named, table, column, .. }: Watch,
        span: Range<u32>,
        newer_than: u64,
        mut take: impl FnMut(&mut Events, Difference<'_>) -> ControlFlow<T>,
    ) -> Option<T> {
        // Taken out, as evaluation borrows the whole state.
        let mut all_seen = std::mem::take(&mut self.state.tables[table].seen);
        let (model, state, rows) = (self.program.compiled(), &self.state, &self.state.tables[table]);
        let mut eval = Eval::new(model, state, Asking::BetweenSteps, self.memory.get_mut());
        let plain = model.plain_column(named).map(|column| rows.column(column));
        let is_real = matches!(named, Named::Node(id) if model.graph.nodes[id].is_real());
        let (firsts, seconds) = all_seen[2 * column * rows.stride..].split_at_mut(rows.stride);
        let seen = firsts.iter_mut().zip(seconds).skip(span.start as usize);
        let outcome =
            (span.start..span.end.min(rows.len)).zip(seen).try_for_each(|(index, (first, second))| {
                if newer_than > 0 && rows.cell(TableLayout::SERIAL, index) as u64 <= newer_than {
                    return Continue(());
                }
                let row = Row { table, index };
                let new = match plain {
                    Some(column) => Seen::from(column[index as usize]),
                    None => Seen::of(eval.named(named, row), is_real),
                };
                if new.0 == [*first, *second] {
                    return Continue(());
                }
                take(&mut self.events, Difference { handle, state, row, seen: [first, second], new })
            });
        self.state.tables[table].seen = all_seen;
        outcome.break_value()
    }

    /// Has the watches of a reloaded world go on from what `old` told the game. `is_kept` knows a table by its key.
    pub(crate) fn inherit_told_values(
        &mut self,
        old: &Self,
        is_kept: impl Fn(u32) -> bool,
    ) -> Result<(), Error> {
        for watch in &self.watches.active {
            let rows = &mut self.state.tables[watch.table];
            if !is_kept(rows.key) {
                continue;
            }
            let (told, stride) = (old.told(watch.handle)?, rows.stride);
            for row in self.state.rows(watch.table) {
                if let Ok(place) = told.binary_search_by_key(&self.state.instance(row), |it| it.0) {
                    let seen = &mut self.state.tables[watch.table].seen[2 * watch.column * stride..];
                    [seen[row.index as usize], seen[stride + row.index as usize]] = told[place].1.0;
                }
            }
        }
        for dormant in &mut self.watches.dormant {
            dormant.told = old.told(dormant.handle)?;
        }
        Ok(())
    }

    fn told(&self, handle: Node) -> Result<Told, Error> {
        let mut told = Told::new();
        if let Some(watch) = self.watches.active.iter().find(|watch| watch.handle == handle) {
            let rows = &self.state.tables[watch.table];
            make_room(&mut told, rows.len as usize)?;
            let instances = self.state.rows(watch.table).map(|row| self.state.instance(row));
            let (firsts, seconds) = rows.seen[2 * watch.column * rows.stride..].split_at(rows.stride);
            told.extend(
                instances.zip(firsts.iter().zip(seconds).map(|(&first, &second)| Seen([first, second]))),
            );
            told.sort_unstable_by_key(|it| it.0);
        } else if let Some(dormant) = self.watches.dormant.iter().find(|watch| watch.handle == handle) {
            make_room(&mut told, dormant.told.len())?;
            told.extend(&dormant.told);
        }
        Ok(told)
    }
}
