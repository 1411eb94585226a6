//! A world, and what the scene has been told of it.
//!
//! The core reports what happens in steps. A load or a rollback changes the state
//! without a word, so those are told by comparing, and a scene needs only one set of handlers.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use godot::prelude::InstanceId;
use micromach::{Amount, BigNumber, Error, Event, EventKind, Instance, Node, Target, World};

use crate::attachments::Attachments;
use crate::program::path_of;
use crate::tags::Tags;

/// A signal that waits to be emitted.
pub enum News {
    Changed { path: String, value: i64, previous: i64, instance: i64 },
    Acted { path: String, instance: i64 },
    Began { pool: String, instance: i64 },
    Ended { pool: String, instance: i64, tag: i64 },
    Detached { node: InstanceId },
    AssertionFailed { path: String, message: String, instance: i64 },
    EndReached { name: String, message: String },
    Faulted { path: String, faults: i64, instance: i64 },
    Dropped { count: i64 },
}

pub struct Game {
    pub world: World,
    pub attachments: Attachments,
    tags: Tags,
    news: VecDeque<News>,
    /// The instances that had ended before their beginning was emitted.
    unannounced: BTreeSet<i64>,
    /// While a transaction is open, the instances that it has given a tag.
    retagged: Option<Vec<Instance>>,
    /// The instances that the scene knows, each with its pool's path and its tag.
    known: BTreeMap<Instance, (String, u64)>,
    watched: Vec<(String, Node)>,
    dropped: u64,
    /// While events are muted, what the scene saw last.
    muted_at: Option<Seen>,
}

/// The watched values by path and instance, and the `end`.
struct Seen {
    values: BTreeMap<(String, Option<Instance>), Value>,
    end: Option<Node>,
}

/// The whole part, and the rest of what a watch would tell: a real amount, or a number out of range.
#[derive(Clone, Copy, PartialEq)]
struct Value(i64, Option<BigNumber>);

impl Value {
    fn read(world: &World, target: Target) -> Result<Self, Error> {
        let big = world.get_big(target)?;
        let is_real = world.program().node(target.node).is_some_and(|node| node.is_real());
        // Asking for a whole part that does not fit would set the world's overflow fault. The greatest
        // amount rounds to 2^63, which a real pool can hold but which does not fit.
        if big.to_f64().abs() > i64::MAX as f64 || (is_real && big == i64::MAX.into()) {
            return Ok(Self(big.to_f64() as i64, Some(big)));
        }
        let whole = world.get(target)?;
        Ok(Self(whole, Some(big).filter(|&big| is_real && big != whole.into())))
    }
}

/// Whether a change of the whole state leaves instances with the same handle the same instances.
#[derive(Clone, Copy, PartialEq)]
pub enum Instances {
    Continue,
    AreNew,
}

pub fn instance_id(instance: Option<Instance>) -> i64 {
    instance.map_or(0, |instance| instance.to_bits().cast_signed())
}

impl Game {
    pub fn new(world: World) -> Self {
        let (attachments, news, unannounced, known, watched) = Default::default();
        Self {
            world,
            attachments,
            tags: Tags::default(),
            news,
            unannounced,
            retagged: None,
            known,
            watched,
            dropped: 0,
            muted_at: None,
        }
    }

    /// The game of a world whose instances came without events.
    pub fn of_loaded(world: World) -> Self {
        let mut game = Self::new(world);
        game.tell_difference(&Seen { values: BTreeMap::new(), end: None });
        game
    }

    /// The game of a copy of this one's world.
    pub fn fork(&self) -> Result<Self, Error> {
        self.refuse_in_transaction()?;
        let mut world = self.world.try_clone()?;
        world.mute_events(false);
        let (known, watched) = (self.known.clone(), self.watched.clone());
        Ok(Self { known, watched, dropped: self.dropped, ..Self::new(world) })
    }

    pub fn watch(&mut self, path: &str) -> Result<(), Error> {
        let node = Node::from_path(path);
        self.world.watch(node)?;
        if self.watched.iter().all(|&(_, watched)| watched != node) {
            self.watched.push((path.into(), node));
        }
        Ok(())
    }

    pub fn unwatch(&mut self, path: &str) {
        self.world.unwatch(Node::from_path(path));
        self.watched.retain(|(watched, _)| watched != path);
    }

    /// A pool's own handle, where a `ref` stands for it.
    pub fn own_handle(&self, pool: Node) -> Node {
        self.world.program().node(pool).map_or(pool, |info| info.handle())
    }

    pub fn spawn(&mut self, pool: Target, tag: u64, firsts: &[(Node, Amount)]) -> Result<Instance, Error> {
        let instance = self.world.spawn_with(pool, tag, firsts)?;
        self.tags.note(&self.world, self.own_handle(pool.node), instance, tag);
        Ok(instance)
    }

    pub fn find_tag(&mut self, pool: Node, tag: u64) -> Result<Option<Instance>, Error> {
        self.tags.find(&self.world, self.own_handle(pool), tag)
    }

    pub fn set_tag(&mut self, instance: Instance, tag: u64) -> Result<(), Error> {
        self.world.set_tag(instance, tag)?;
        // While muted, what the scene knows may be out of date.
        match self.known.get(&instance).filter(|_| !self.is_muted()) {
            Some((pool, _)) => self.tags.note(&self.world, Node::from_path(pool), instance, tag),
            None => self.tags.forget(),
        }
        match &mut self.retagged {
            Some(retagged) => retagged.push(instance),
            None => self.note_tag(instance),
        }
        Ok(())
    }

    fn note_tag(&mut self, instance: Instance) {
        if let (Some(known), Ok(tag)) = (self.known.get_mut(&instance), self.world.tag(instance)) {
            known.1 = tag;
        }
    }

    pub fn begin(&mut self) -> Result<(), Error> {
        self.collect();
        self.world.begin()?;
        self.retagged = Some(Vec::new());
        self.attachments.begin();
        Ok(())
    }

    /// Commits the open transaction, or undoes it.
    pub fn finish(&mut self, stands: bool) -> Result<(), Error> {
        let result = if stands { self.world.commit() } else { self.world.undo() };
        self.attachments.finish(stands);
        if !stands {
            self.tags.forget();
        }
        self.retagged.take().into_iter().flatten().for_each(|instance| self.note_tag(instance));
        result
    }

    fn refuse_in_transaction(&self) -> Result<(), Error> {
        if self.retagged.is_some() { Err(Error::InTransaction) } else { Ok(()) }
    }

    pub fn has_news(&mut self) -> bool {
        self.collect();
        !self.news.is_empty()
    }

    /// The next signal to emit. What has waited may be out of date, and is then left out.
    pub fn next_news(&mut self) -> Option<News> {
        self.refuse_in_transaction().ok()?;
        self.collect();
        loop {
            let news = self.news.pop_front()?;
            let is_stale = match news {
                News::Began { instance, .. } => {
                    let has_ended = Instance::from_bits(instance.cast_unsigned())
                        .is_some_and(|instance| self.world.tag(instance).is_err());
                    has_ended && !self.is_muted() && self.unannounced.insert(instance)
                }
                News::Ended { instance, .. } => self.unannounced.remove(&instance),
                News::Detached { node } => self.attachments.instance_of(&self.world, node).is_some(),
                _ => false,
            };
            if !is_stale {
                return Some(news);
            }
        }
    }

    /// Turns the waiting events into news.
    fn collect(&mut self) {
        if self.retagged.is_some() {
            return;
        }
        while let Some(event) = self.world.poll_event() {
            let news = self.translate(event);
            self.news.extend(news);
            if let (EventKind::Ended, Some(instance)) = (event.kind, event.instance) {
                self.news.extend(
                    self.attachments.tell_loss(instance, event.tag).map(|node| News::Detached { node }),
                );
            }
        }
        let dropped = self.world.dropped_events();
        let count = dropped.saturating_sub(std::mem::replace(&mut self.dropped, dropped));
        if count > 0 {
            self.news.push_back(News::Dropped { count: count.cast_signed() });
            self.tell_detached();
        }
    }

    /// Changes the whole state at once, and tells the difference.
    pub fn replace<T>(
        &mut self,
        instances: Instances,
        change: impl FnOnce(&mut World) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.refuse_in_transaction()?;
        self.collect();
        let before = self.see();
        let result = change(&mut self.world)?;
        self.tags.forget();
        self.attachments.look_up(&self.world);
        // A new model has dropped the watches of what it lacks, and may have brought them back.
        for &(_, node) in &self.watched {
            if self.world.program().node(node).is_some() {
                self.world.watch(node)?;
            }
        }
        self.world.mute_events(self.is_muted());
        if instances == Instances::AreNew {
            self.tell_ended(|_, _| true);
        }
        self.drop_what_comparing_tells(&before);
        if !self.is_muted() {
            self.tell_difference(&before);
        }
        Ok(result)
    }

    pub fn is_muted(&self) -> bool {
        self.muted_at.is_some()
    }

    pub fn mute(&mut self, muted: bool) -> Result<(), Error> {
        self.refuse_in_transaction()?;
        self.collect();
        self.world.mute_events(muted);
        match (self.muted_at.take(), muted) {
            (Some(before), false) => self.tell_difference(&before),
            (before, true) => self.muted_at = before.or_else(|| Some(self.see())),
            (None, false) => {}
        }
        Ok(())
    }

    fn translate(&mut self, event: Event) -> Option<News> {
        let program = self.world.program();
        let (path, instance) = (self.path(event.node), instance_id(event.instance));
        // One that came and went within an `advance` is never announced: nothing could be read from it.
        let is_alive = event.instance.is_none_or(|instance| self.world.tag(instance).is_ok());
        Some(match event.kind {
            EventKind::Changed { old, new } => News::Changed { path, value: new, previous: old, instance },
            EventKind::Acted => News::Acted { path, instance },
            EventKind::Began if is_alive => {
                self.known.insert(event.instance?, (path.clone(), event.tag));
                News::Began { pool: path, instance }
            }
            EventKind::Ended => {
                self.known.remove(&event.instance?)?;
                News::Ended { pool: path, instance, tag: event.tag.cast_signed() }
            }
            EventKind::AssertionFailed { nth } => {
                let message = program.assertion(event.node, nth)?.message().into();
                News::AssertionFailed { path, message, instance }
            }
            EventKind::EndReached => {
                let message = program.ends().find(|end| end.handle() == event.node)?.message().into();
                News::EndReached { name: path, message }
            }
            EventKind::Fault(faults) => News::Faulted { path, faults: faults.bits().into(), instance },
            _ => return None,
        })
    }

    /// A watched `ref` keeps the path that the scene asked for.
    fn path(&self, node: Node) -> String {
        let watched = self.watched.iter().find(|&&(_, watched)| watched == node);
        watched.map_or_else(|| path_of(self.world.program(), node), |(path, _)| path.clone())
    }

    /// Empties the queue. Comparing cannot tell troubles, nor the value of a node that has come back.
    fn drop_what_comparing_tells(&mut self, before: &Seen) {
        while let Some(event) = self.world.poll_event() {
            let is_kept = match event.kind {
                EventKind::AssertionFailed { .. } | EventKind::Fault(_) => true,
                EventKind::Changed { .. } => {
                    !before.values.contains_key(&(self.path(event.node), event.instance))
                }
                _ => false,
            };
            if is_kept {
                let news = self.translate(event);
                self.news.extend(news);
            }
        }
        self.dropped = self.world.dropped_events();
    }

    fn see(&self) -> Seen {
        let mut values = BTreeMap::new();
        for &(ref path, node) in &self.watched {
            let instances = match self.world.program().node(node).and_then(|info| info.instance_pool()) {
                Some(pool) => self.world.instances(pool).into_iter().flatten().map(Some).collect(),
                None => vec![None],
            };
            for instance in instances {
                let value = Value::read(&self.world, Target { node, instance }).ok();
                values.extend(value.map(|value| ((path.clone(), instance), value)));
            }
        }
        Seen { values, end: self.world.ended().map(|end| end.handle()) }
    }

    fn tell_difference(&mut self, before: &Seen) {
        self.tell_instances();
        self.tell_detached();
        for (key, value) in self.see().values {
            if let Some(&previous) = before.values.get(&key).filter(|&&previous| previous != value) {
                self.news.push_back(News::Changed {
                    path: key.0,
                    value: value.0,
                    previous: previous.0,
                    instance: instance_id(key.1),
                });
            }
        }
        if let Some(end) = self.world.ended().filter(|end| Some(end.handle()) != before.end) {
            self.news.push_back(News::EndReached { name: end.path(), message: end.message().into() });
        }
    }

    fn tell_detached(&mut self) {
        self.news.extend(self.attachments.tell_losses(&self.world).map(|node| News::Detached { node }));
    }

    fn tell_ended(&mut self, has_ended: impl Fn(&World, Instance) -> bool) {
        for (instance, (pool, tag)) in
            self.known.extract_if(.., |&instance, _| has_ended(&self.world, instance))
        {
            self.news.push_back(News::Ended {
                pool,
                instance: instance_id(Some(instance)),
                tag: tag.cast_signed(),
            });
        }
    }

    fn tell_instances(&mut self) {
        self.tell_ended(|world, instance| world.tag(instance).is_err());
        let mut pools: Vec<_> =
            self.world.program().nodes().filter(|node| node.definition().is_some()).collect();
        // Outer instances are announced before those inside them.
        pools.sort_by_cached_key(|pool| pool.path().matches('.').count());
        for pool in pools {
            for instance in self.world.instances(pool.handle()).into_iter().flatten() {
                let tag = self.world.tag(instance).unwrap_or_default();
                if self.known.insert(instance, (pool.path(), tag)).is_none() {
                    self.news
                        .push_back(News::Began { pool: pool.path(), instance: instance_id(Some(instance)) });
                }
            }
        }
    }
}
