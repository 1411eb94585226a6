//! Calls that stand together, or not at all.

use super::World;
use crate::error::Error;
use crate::events::KeptEvents;
use crate::graph::TableId;
use crate::memory::Boxed;
use crate::state::State;
use crate::state::undo::Undo;

/// The memory of transactions and rehearsals. Each gets its own when it is first needed, and lends it to the state.
#[derive(Debug, Default)]
pub(super) struct Transactions {
    for_game: Option<Boxed<Undo>>,
    for_rehearsals: Option<Boxed<Undo>>,
    events: KeptEvents,
    /// Present while the game's transaction is open.
    open: Option<Beginning>,
    /// Whether [`World::transact`] has opened it, and so only that may close it.
    is_scoped: bool,
}

/// Undoes the transaction of [`World::transact`] unless it has been committed, also when the calls panic.
struct Scope<'a>(&'a mut World);

impl Drop for Scope<'_> {
    fn drop(&mut self) {
        self.0.transactions.is_scoped = false;
        _ = self.0.undo();
    }
}

/// What the world knew of its state before the calls.
#[derive(Clone, Copy, Debug)]
struct Beginning {
    ended: Option<usize>,
    may_be_played: bool,
    may_be_jammed: bool,
}

impl Transactions {
    fn close(&mut self) -> Result<Beginning, Error> {
        if self.is_scoped { Err(Error::InTransaction) } else { self.open.take().ok_or(Error::NoTransaction) }
    }

    /// Follows a table from which a watch has gone.
    pub fn drop_seen(&mut self, state: &mut State, table: TableId, watch: usize) {
        let all = [&mut self.for_game, &mut self.for_rehearsals, &mut state.undo];
        all.into_iter().flatten().for_each(|undo| undo.drop_seen(table, watch));
    }
}

impl World {
    /// Makes calls that stand together, or not at all: they are undone if `calls` gives an error or panics.
    ///
    /// ```
    /// # use micromach::{Error, Node, Options, Program, Source, World};
    /// let model = "pool gold at 5  pool swords";
    /// let mut world = World::new(&Program::compile(&[Source::new("shop.mm", model)])?, Options::default())?;
    /// let [gold, swords] = ["gold", "swords"].map(Node::from_path);
    ///
    /// let bought = world.transact(|world| {
    ///     world.add(swords, 1)?;
    ///     world.add(gold, -20)
    /// });
    /// assert!(matches!(bought, Err(Error::OutOfBounds { .. })));
    /// assert_eq!(world.get(swords)?, 0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// That of `calls`, and those of [`World::begin`]. A refused firing is no error unless `calls` makes it one.
    pub fn transact<T, E: From<Error>>(
        &mut self,
        calls: impl FnOnce(&mut Self) -> Result<T, E>,
    ) -> Result<T, E> {
        self.begin()?;
        self.transactions.is_scoped = true;
        let scope = Scope(self);
        let value = calls(scope.0)?;
        scope.0.transactions.is_scoped = false;
        scope.0.commit()?;
        Ok(value)
    }

    /// Opens a transaction, which [`World::commit`] or [`World::undo`] closes. Meanwhile the world reads as the calls
    /// have left it, and no event can be polled.
    ///
    /// Its cost follows what the calls change: a step copies the state, and an instance that ends copies its pool,
    /// once in a transaction. A world's first makes room for such a copy, and later ones do not allocate.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`], and [`Error::InTransaction`] if one is open. So do `load`, `reload`, `reset` and
    /// `restore` then give.
    pub fn begin(&mut self) -> Result<(), Error> {
        self.refuse_in_transaction()?;
        self.fit_scratch()?;
        let Transactions { for_game, events, .. } = &mut self.transactions;
        let undo = match for_game {
            Some(undo) => undo,
            None => for_game.insert(Boxed::new(Undo::new(self.program.compiled())?)?),
        };
        undo.fit(&self.state, self.scratch.actions.most_changes())?;
        undo.start(&self.state);
        events.fit(&self.events, &self.state)?;
        events.keep(&self.events)?;
        self.parking.hold()?;
        self.state.undo = self.transactions.for_game.take();
        self.transactions.open = Some(self.beginning());
        self.watches.hold();
        Ok(())
    }

    /// Makes the open transaction stand. Its events can now be polled, with one change for each watched value.
    ///
    /// # Errors
    /// [`Error::NoTransaction`], and [`Error::InTransaction`] within [`World::transact`].
    pub fn commit(&mut self) -> Result<(), Error> {
        self.transactions.close()?;
        self.transactions.for_game = self.state.undo.take();
        self.parking.release(false);
        self.release_watches(false);
        Ok(())
    }

    /// Puts the state, the totals, the faults and what is parked back as they were at [`World::begin`], and leaves
    /// no event. The handles of instances that began since are void, and will be given out again.
    ///
    /// # Errors
    /// [`Error::NoTransaction`], and [`Error::InTransaction`] within [`World::transact`].
    pub fn undo(&mut self) -> Result<(), Error> {
        let beginning = self.transactions.close()?;
        self.transactions.for_game = self.go_back_to(beginning);
        self.transactions.events.put_back(&mut self.events);
        self.parking.release(true);
        self.release_watches(true);
        Ok(())
    }

    /// Makes calls and undoes them, and the game hears of nothing. It may lie in a transaction, but not in a rehearsal.
    #[inline]
    pub(super) fn rehearse<T>(
        &mut self,
        calls: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.fit_scratch()?;
        let undo = match &mut self.transactions.for_rehearsals {
            Some(undo) => undo,
            none => none.insert(Boxed::new(Undo::new(self.program.compiled())?)?),
        };
        undo.fit(&self.state, self.scratch.actions.most_changes())?;
        undo.start(&self.state);
        self.state.fit_kept_delays()?;
        // The state comes back to what it is now, so the game's transaction need keep nothing meanwhile.
        let outer = std::mem::replace(&mut self.state.undo, self.transactions.for_rehearsals.take());
        let (beginning, silence) = (self.beginning(), self.events.silence());
        let were_held = std::mem::replace(&mut self.watches.are_held, true);

        let result = calls(self);

        self.transactions.for_rehearsals = self.go_back_to(beginning);
        (self.state.undo, self.watches.are_held) = (outer, were_held);
        self.events.end_silence(silence);
        result
    }

    pub(super) fn refuse_in_transaction(&self) -> Result<(), Error> {
        if self.transactions.open.is_some() { Err(Error::InTransaction) } else { Ok(()) }
    }

    /// Grows the memory that is not in use to match the reserves, so that the next transaction need not.
    pub(super) fn fit_transactions(&mut self) -> Result<(), Error> {
        let Transactions { for_game, for_rehearsals, events, .. } = &mut self.transactions;
        if for_game.is_some() {
            events.fit(&self.events, &self.state)?;
        }
        let mut all = [for_game, for_rehearsals].into_iter().flatten();
        all.try_for_each(|undo| undo.fit(&self.state, self.scratch.actions.most_changes()))
    }

    /// Gives a new world the room that the one which it replaces has made.
    pub(super) fn reserve_transactions_like(&mut self, old: &Self) -> Result<(), Error> {
        if old.transactions.for_game.is_some() || old.transactions.open.is_some() {
            self.transactions.for_game = Some(Boxed::new(Undo::new(self.program.compiled())?)?);
            self.parking.hold()?;
            self.parking.release(false);
        }
        if old.scratch.other_skipper.is_some() {
            self.reserve_waits()?;
        }
        if old.transactions.for_rehearsals.is_some() {
            self.transactions.for_rehearsals = Some(Boxed::new(Undo::new(self.program.compiled())?)?);
        }
        self.fit_transactions()
    }

    fn beginning(&self) -> Beginning {
        let (may_be_played, may_be_jammed) = (self.engine.may_be_played, self.engine.may_be_jammed);
        Beginning { ended: self.ended, may_be_played, may_be_jammed }
    }

    /// Undoes what the state has kept, and takes that memory back from it.
    fn go_back_to(&mut self, beginning: Beginning) -> Option<Boxed<Undo>> {
        let (undo, engine) = (self.state.undo.take()?, &mut self.engine);
        if undo.apply(self.program.compiled(), &mut self.state, |table, column| engine.touch(table, column)) {
            engine.forget();
        }
        engine.may_be_played |= beginning.may_be_played;
        engine.may_be_jammed |= beginning.may_be_jammed;
        self.ended = beginning.ended;
        self.rewind_watches();
        Some(undo)
    }
}
