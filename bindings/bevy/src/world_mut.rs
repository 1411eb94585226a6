//! The calls that change an economy's world.

use std::ops::Deref;

use micromach::{
    Amount, Argument, BigNumber, Error, Firing, Instance, Node, Program, Quote, Refusal, Report, Target,
    Wait, World,
};

use crate::news::{News, Note};

/// The core's [`World`] with its calls, but for `poll_event` and `reload`, which are the plugin's.
///
/// It gives a `&World` and never a `&mut World`, on which a load, say, would leave the entities behind. So a helper
/// that changes the economy takes a `&mut WorldMut`.
#[derive(Debug)]
pub struct WorldMut<'a> {
    world: &'a mut World,
    news: &'a mut News,
}

/// Passes on calls that need no bookkeeping, as the core has events for what they do to instances.
macro_rules! pass_on {
    ($(fn $name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)?;)*) => {$(
        #[doc = concat!("See [`World::", stringify!($name), "`].")]
        pub fn $name(&mut self, $($argument: $type),*) $(-> $result)? {
            self.world.$name($($argument),*)
        }
    )*};
}

impl<'a> WorldMut<'a> {
    pub(crate) fn new(world: &'a mut World, news: &'a mut News) -> Self {
        Self { world, news }
    }

    pass_on! {
        fn step() -> Result<(), Error>;
        fn advance(steps: u64, work: u64) -> Result<u64, Error>;

        fn activate(target: impl Into<Target>) -> Result<(), Error>;
        fn set(target: impl Into<Target>, amount: i64) -> Result<(), Error>;
        fn set_big(target: impl Into<Target>, amount: BigNumber) -> Result<(), Error>;
        fn add(target: impl Into<Target>, change: i64) -> Result<(), Error>;
        fn add_big(target: impl Into<Target>, change: BigNumber) -> Result<(), Error>;

        fn fire(target: impl Into<Target>, times: u32) -> Result<Firing, Error>;
        fn fire_with(target: impl Into<Target>, arguments: &[Argument], times: u32) -> Result<Firing, Error>;
        fn can_fire(target: impl Into<Target>) -> Result<Option<Refusal>, Error>;
        fn can_fire_with(target: impl Into<Target>, arguments: &[Argument]) -> Result<Option<Refusal>, Error>;
        fn count_firings(target: impl Into<Target>, arguments: &[Argument], most: u32) -> Result<u32, Error>;
        fn quote(target: impl Into<Target>, arguments: &[Argument], times: u32) -> Result<Quote<'_>, Error>;
        fn steps_until(target: impl Into<Target>, arguments: &[Argument], steps: u64, work: u64) -> Result<Wait, Error>;

        fn spawn(pool: impl Into<Target>, tag: u64) -> Result<Instance, Error>;
        fn spawn_with(pool: impl Into<Target>, tag: u64, firsts: &[(Node, Amount)]) -> Result<Instance, Error>;
        fn despawn(instance: Instance) -> Result<(), Error>;
        fn set_tag(instance: Instance, tag: u64) -> Result<(), Error>;
        fn reserve(node: Node, count: usize) -> Result<(), Error>;

        fn begin() -> Result<(), Error>;
        fn commit() -> Result<(), Error>;
        fn undo() -> Result<(), Error>;

        fn watch(node: Node) -> Result<(), Error>;
        fn unwatch(node: Node);
        fn clear_faults();
        fn clear_totals();
        fn forget(path: &str) -> bool;
        fn forget_all();
    }

    /// See [`World::transact`].
    pub fn transact<T, E: From<Error>>(
        &mut self,
        calls: impl FnOnce(&mut WorldMut) -> Result<T, E>,
    ) -> Result<T, E> {
        let news = &mut *self.news;
        self.world.transact(|world| calls(&mut WorldMut { world, news }))
    }

    /// See [`World::load`]. A save is another game, so every instance gets a new entity.
    pub fn load(&mut self, save: &[u8]) -> Result<Report, Error> {
        self.collect();
        let report = self.world.load(save)?;
        self.news.note_other_game(self.world);
        Ok(report)
    }

    /// See [`World::restore`]. The instances that live both before and after keep their entities.
    pub fn restore(&mut self, snapshot: &[u8]) -> Result<(), Error> {
        self.collect();
        self.world.restore(snapshot)?;
        self.news.note_emptied(self.world);
        Ok(())
    }

    /// See [`World::reset`]. Every instance gets a new entity.
    pub fn reset(&mut self, seed: u64) -> Result<(), Error> {
        self.collect();
        let result = self.world.reset(seed);
        // One that runs out of memory has ended the old game all the same.
        if result != Err(Error::InTransaction) {
            self.news.note_other_game(self.world);
        }
        result
    }

    /// See [`World::mute_events`]. Entities follow their instances all the same.
    pub fn mute_events(&mut self, muted: bool) {
        self.collect();
        self.world.mute_events(muted);
        self.news.is_muted = muted;
        if muted {
            self.news.has_gap = true;
        } else {
            self.close_gap();
        }
    }

    pub(crate) fn reload(&mut self, program: &Program) -> Result<(), Error> {
        self.collect();
        let report = self.world.reload(program)?;
        self.news.note_reloaded(self.world, report);
        Ok(())
    }

    pub(crate) fn collect(&mut self) {
        self.news.collect(self.world);
    }

    /// Adds a note after the events so far.
    pub(crate) fn note(&mut self, note: Note) {
        self.collect();
        self.news.notes.push(note);
    }

    /// Has the entities matched to the instances, after the events so far.
    pub(crate) fn call_roll(&mut self) {
        self.collect();
        self.news.call_roll(self.world);
    }

    /// Tells of what muting has hidden, unless that may yet be undone.
    pub(crate) fn close_gap(&mut self) {
        if self.news.has_gap && !self.is_in_transaction() {
            self.collect();
            self.news.note_replaced(self.world);
        }
    }

    /// The core tells this only by refusing. Bytes that are no snapshot change nothing either way.
    pub(crate) fn is_in_transaction(&mut self) -> bool {
        self.world.restore(&[]) == Err(Error::InTransaction)
    }
}

impl Deref for WorldMut<'_> {
    type Target = World;

    fn deref(&self) -> &World {
        self.world
    }
}
