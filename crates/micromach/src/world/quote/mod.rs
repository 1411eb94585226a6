//! What firing a node would take and give.
//!
//! Firings that can be afforded and that no draw bears on are tried, and a [`Tally`] hears what they move. The others
//! cannot be tried, so a [`Forecast`] bounds them.

mod forecast;
mod tally;

use super::{MOST_SINGLE_FIRINGS, World};
use crate::action::Errand;
use crate::compile::{ActorId, Button};
use crate::draw::Site;
use crate::error::Error;
use crate::eval::{Asking, Eval};
use crate::handle::{Argument, Instance, Node, Target};
use crate::memory::Boxed;
use crate::number::{Amount, BigNumber};
use crate::options::Policy;
use crate::reference::{Chooser, Timeless};
use crate::refusal::{Firing, Refusal};
use crate::state::Row;
use forecast::{Forecast, Outlook};
use tally::Tally;

/// Up to so many firings of a simple button, trying each is quicker than a forecast that leaps over them.
const MOST_TRIED_FIRST: u32 = 256;

/// What [`World::quote`] finds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Quote<'a> {
    /// How many of the firings would succeed now, however the dice fall.
    pub count: u32,
    /// Why that is not all of them. Where dice decide, it is what may stop the next at their worst.
    pub refusal: Option<Refusal>,
    /// The price and the yield of all the firings, whether or not they can be afforded.
    pub lines: &'a [QuoteLine],
}

/// What would leave one pool or delay, and arrive there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct QuoteLine {
    /// The pool or delay.
    pub pool: Node,
    /// The spawned instance in which it lies.
    pub instance: Option<Instance>,
    /// What would leave.
    pub taken: Range,
    /// What would arrive.
    pub given: Range,
}

/// The bounds of an amount that dice may decide. Without dice the two are equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    /// It is no less than this.
    pub least: Amount,
    /// It is no more than this, if a bound is known.
    pub most: Option<Amount>,
}

/// The memory of quotes.
#[derive(Debug)]
pub(super) struct Quotes {
    tally: Tally,
    forecast: forecast::Memory,
}

/// The firings that are asked about.
#[derive(Clone, Copy)]
struct Order<'a> {
    target: Target,
    actor: ActorId,
    row: Row,
    arguments: &'a [Argument],
    times: u32,
}

impl World {
    /// What firing a `user` node so many times would take and give, with all that it triggers. It changes nothing.
    ///
    /// There is a line for each pool or delay that something may leave or reach. Those of the top level come first, then
    /// those of each instance, all in the order of the text. A `set` or `reset` counts as its difference. Instances that
    /// the firings begin have no lines of their own.
    ///
    /// A firing that would be refused counts **on credit**: as if its conditions and `require`s held, and its flows
    /// had all the supply and room that they need. So a price can be shown before it can be paid. Nothing counts
    /// once the firings have ended their own instance, or one that is an argument.
    ///
    /// Where dice or lots decide, the ranges hold every way in which they can fall, whatever the seed. They are tight
    /// for a plain roll or chance. Where one draw bears on another they may be wider, and the count lower, than
    /// any run would show. A firing on credit may get a range without dice too, as at a gate.
    ///
    /// Some firings are too involved to follow through their dice, such as a loop over hundreds of instances that
    /// they have begun. Then every pool has a line from 0 with no upper bound, and the count stops at the last
    /// firing that is known to succeed, with [`Reason::Unsure`](crate::Reason::Unsure).
    ///
    /// The first quote of a node makes room. A later one allocates only if it touches many more pools or instances.
    ///
    /// ```
    /// # use micromach::{Node, Options, Program, Source, World};
    /// let model = "pool gold at 25  pool gems
    ///              user action dig { gold -10-> drain  source -roll(2, 6)-> gems }";
    /// let mut world = World::new(&Program::compile(&[Source::new("mine.mm", model)])?, Options::default())?;
    ///
    /// let quote = world.quote(Node::from_path("dig"), &[], 3)?;
    /// let [gold, gems] = quote.lines else { panic!() };
    /// assert_eq!((quote.count, gold.taken.least), (2, 30.into()));
    /// assert_eq!((gems.given.least, gems.given.most), (6.into(), Some(36.into())));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// Those of [`World::fire_with`].
    pub fn quote(
        &mut self,
        target: impl Into<Target>,
        arguments: &[Argument],
        times: u32,
    ) -> Result<Quote<'_>, Error> {
        let order = self.order(target.into(), arguments, times)?;
        let mut quotes = self.take_quotes()?;
        let firing = self.fill_tally(order, &mut quotes);
        let quotes = self.scratch.quotes.insert(quotes);
        let Firing { count, refusal } = firing?;
        Ok(Quote { count, refusal, lines: quotes.tally.lines()? })
    }

    /// Whether a draw may bear on a firing of this node, or on its waves. Only false is sure.
    pub(super) fn may_roll(&self, actor: ActorId) -> bool {
        match self.program.compiled().buttons[actor] {
            Button::Exchange | Button::Lone => self.wakes_jammed_gate(actor),
            Button::Diceless => self.state.policy == Policy::Fair,
            Button::Open => true,
        }
    }

    /// A jammed gate tries again in every wave.
    fn wakes_jammed_gate(&self, actor: ActorId) -> bool {
        self.engine.may_be_jammed
            && self.action_of(actor).is_none()
            && forecast::is_jammed(self.program.compiled(), &self.state)
    }

    /// How many firings, up to `most`, succeed however the dice fall.
    pub(super) fn count_sure_firings(
        &mut self,
        target: Target,
        arguments: &[Argument],
        most: u32,
    ) -> Result<u32, Error> {
        let order = self.order(target, arguments, most)?;
        let mut quotes = self.take_quotes()?;
        let outlook = self.forecast(order, &mut quotes.forecast).count();
        self.scratch.quotes = Some(quotes);
        Ok(self.settle_count(order, outlook?, MOST_SINGLE_FIRINGS.into())?.count)
    }

    #[inline(always)]
    fn order<'a>(
        &mut self,
        target: Target,
        arguments: &'a [Argument],
        times: u32,
    ) -> Result<Order<'a>, Error> {
        let (actor, row) = self.resolve_fired(target, arguments)?;
        self.fit_scratch()?;
        Ok(Order { target, actor, row, arguments, times })
    }

    #[inline(always)]
    fn take_quotes(&mut self) -> Result<Boxed<Quotes>, Error> {
        self.scratch.quotes.take().map_or_else(|| self.make_room_for_quotes(), Ok)
    }

    #[cold]
    fn make_room_for_quotes(&mut self) -> Result<Boxed<Quotes>, Error> {
        self.rehearse(|_| Ok(()))?;
        self.scratch.actions.fit_observer()?;
        let model = self.program.compiled();
        Boxed::new(Quotes {
            tally: Tally::new(self.program.clone())?,
            forecast: forecast::Memory::new(model)?,
        })
    }

    fn forecast<'a>(&'a self, order: Order<'a>, memory: &'a mut forecast::Memory) -> Forecast<'a> {
        Forecast::new(self.program.compiled(), &self.state, order, self.refusal_by_end(), memory)
    }

    fn fill_tally(&mut self, order: Order<'_>, quotes: &mut Quotes) -> Result<Firing, Error> {
        let (may_roll, button) = (self.may_roll(order.actor), self.program.compiled().buttons[order.actor]);
        match (button, self.action_of(order.actor)) {
            (Button::Exchange, _) if !may_roll && order.times == 1 => {
                quotes.tally.start(&self.state);
                if !self.tally_exchange(order, &mut quotes.tally) {
                    return self.try_firings(order, quotes);
                }
                let refusal = self.refusal_of_turn(order.actor, order.row);
                return Ok(Firing { count: refusal.is_none().into(), refusal });
            }
            (Button::Lone, Some(_)) | (Button::Exchange, _)
                if !may_roll && order.times <= MOST_TRIED_FIRST =>
            {
                return self.try_firings(order, quotes);
            }
            // A later quote may need the reference.
            (Button::Diceless | Button::Open, _) => self.fit_ledger()?,
            _ => {}
        }
        quotes.tally.start(&self.state);
        let mut outlook = self.forecast(order, &mut quotes.forecast).tally(&mut quotes.tally)?;
        outlook.has_drawn &= may_roll;
        if outlook.has_drawn || quotes.tally.is_exact() {
            return self.settle_count(order, outlook, u64::MAX);
        }
        self.try_firings(order, quotes)
    }

    /// A forecast's doubt stands only if a draw may be behind it. Otherwise the firings can be tried.
    fn settle_count(&mut self, order: Order<'_>, outlook: Outlook, most_tries: u64) -> Result<Firing, Error> {
        if outlook.has_drawn || outlook.sure.refusal.is_none() {
            return Ok(outlook.sure);
        }
        self.try_out(|world| world.fire_target(order.target, order.arguments, order.times, most_tries))
    }

    /// A rehearsal. If it outgrows a reserve, this call makes all the room for that, and not the next.
    pub(super) fn try_out<T>(
        &mut self,
        calls: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let result = self.rehearse(calls)?;
        self.fit_transactions().map(|()| result)
    }

    /// Tallies one firing of a [`Button::Exchange`], unless a rate is out of range.
    #[inline(always)]
    fn tally_exchange(&mut self, order: Order<'_>, tally: &mut Tally) -> bool {
        // A rate may read that the fired node is active.
        let flag = self.program.compiled().layout.woken[order.actor].expect("a firing can ask its own node");
        self.state.set_flag(order.row, flag, true);
        let is_in_range = self.tally_rates(order, tally);
        self.state.set_flag(order.row, flag, false);
        is_in_range
    }

    #[inline(always)]
    fn tally_rates(&self, order: Order<'_>, tally: &mut Tally) -> bool {
        let (model, state, mut memory) = (self.program.compiled(), &self.state, self.memory.borrow_mut());
        let mut eval = Eval::new(model, state, Asking::Wave, &mut memory);
        for id in model.wiring.turn_in_wave(order.actor) {
            let flow = &model.graph.flows[id];
            for row in state.inside(order.row, flow.table).filter(|_| flow.interval == 1) {
                // The rate has no random operand, so any draws will do.
                let (rate, _) = eval.flow_rate(id, row, || Timeless(0).draws(Site { key: 0, instance: 0 }));
                let amount = match i64::try_from(rate.amount) {
                    _ if model.graph.is_real(flow) => Amount::Real(BigNumber(rate.weight())),
                    Ok(whole) => Amount::Whole(whole),
                    Err(_) => return false,
                };
                tally.add_flow(state, id, row, amount);
            }
        }
        true
    }

    /// Tallies the firings that succeed, and adds a forecast of the rest. No draw may bear on those that succeed.
    fn try_firings(&mut self, order: Order<'_>, quotes: &mut Quotes) -> Result<Firing, Error> {
        let Quotes { tally, forecast } = quotes;
        tally.start(&self.state);
        let button = self.program.compiled().buttons[order.actor];
        let lone_action = self.action_of(order.actor).filter(|_| button == Button::Lone);
        let is_simple = lone_action.is_some() || (button == Button::Exchange && !self.may_roll(order.actor));
        if let Some(action) = lone_action.filter(|_| order.times == 1 && self.ended.is_none()) {
            let errand = Errand::Try(action, order.row, order.arguments);
            let refusal = self.run_action_observed(errand, tally)?.refusal;
            if refusal.is_some() {
                self.forecast(order, forecast).tally(tally)?;
            }
            return Ok(Firing { count: refusal.is_none().into(), refusal });
        }
        if !is_simple {
            self.fit_ledger()?;
        }
        self.try_out(|world| {
            let firing = match is_simple {
                true => world.fire_simply(order, tally)?,
                false => world.fire_observed(order.target, order.arguments, order.times, tally)?,
            };
            if firing.count < order.times
                && let Ok(row) = world.resolve_again(order.target, order.arguments, firing.count)
            {
                let rest = Order { row, times: order.times - firing.count, ..order };
                world.forecast(rest, forecast).tally(tally)?;
            }
            Ok(firing)
        })
    }

    /// As [`World::fire_observed`], on the engine, for a lone action or an exchange.
    fn fire_simply(&mut self, order: Order<'_>, tally: &mut Tally) -> Result<Firing, Error> {
        let action = self.action_of(order.actor);
        for count in 0..order.times {
            let row = match self.resolve_again(order.target, order.arguments, count) {
                Err(refused) if count > 0 => return Ok(refused),
                row => row.unwrap_or(order.row),
            };
            let refusal = match (self.refusal_by_end(), action) {
                (None, Some(action)) => {
                    self.run_action_observed(Errand::Fire(action, row, order.arguments), tally)?.refusal
                }
                (None, None) => match self.refusal_of_turn(order.actor, row) {
                    None => {
                        self.tally_exchange(Order { row, ..order }, tally);
                        self.fire_once(order.actor, row)?
                    }
                    refused => refused,
                },
                (ended, _) => ended,
            };
            if refusal.is_some() {
                return Ok(Firing { count, refusal });
            }
            self.check_ends();
        }
        Ok(Firing { count: order.times, refusal: None })
    }
}
