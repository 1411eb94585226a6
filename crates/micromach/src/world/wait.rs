//! How long it is until a node can be fired.

use super::World;
use super::advance::WORTHWHILE;
use crate::error::Error;
use crate::graph::NodeId;
use crate::handle::{Argument, Target};
use crate::memory::Boxed;
use crate::skip::{self, Lookout, Outlook, Skipper};
use crate::state::Row;

/// What [`World::steps_until`] finds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wait {
    /// It can first be fired after so many steps, which is 0 if it can now.
    Steps(u64),
    /// It cannot be fired within so many steps. They are fewer than were asked for only if the work ran out.
    MoreThan(u64),
}

/// Ends a look before a step after which a firing may succeed.
struct Button<'a> {
    node: NodeId,
    row: Row,
    arguments: &'a [Argument],
}

impl Button<'_> {
    /// A low estimate of the nanoseconds that it takes to try a firing.
    const COST: u64 = 32;
}

impl Lookout for Button<'_> {
    fn is_due(&mut self, outlook: &mut dyn Outlook) -> bool {
        !outlook.refuses(self.node, self.row, self.arguments)
    }

    fn cost(&self) -> u64 {
        Self::COST
    }
}

impl World {
    /// Looks up to `steps` steps ahead for the first after which a `user` node could be fired, if the player did nothing.
    /// It changes nothing. It skips steps as [`World::advance`] does, and `work` is as for that.
    ///
    /// If the game would end first, or the node's instance or an argument would, the node cannot be fired within any
    /// number of steps.
    ///
    /// The steps are those that this world will take, with the dice that it will roll. So a countdown never jumps while
    /// the player only waits; but where luck decides the wait, to show it is to tell of that luck.
    ///
    /// A world's first call makes room for the others. Those allocate only if the steps would outgrow a reserve.
    ///
    /// ```
    /// # use micromach::{Node, Options, Program, Source, Wait, World};
    /// let model = "auto source mine  pool gold  mine -3-> gold  user all drain buy  gold -1000000000-> buy";
    /// let mut world = World::new(&Program::compile(&[Source::new("shop.mm", model)])?, Options::default())?;
    /// let buy = Node::from_path("buy");
    /// assert_eq!(world.steps_until(buy, &[], u64::MAX, 1_000)?, Wait::Steps(333_333_334));
    /// assert_eq!(world.steps_until(buy, &[], 600, 1_000)?, Wait::MoreThan(600));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// Those of [`World::can_fire_with`] and [`World::step`].
    pub fn steps_until(
        &mut self,
        target: impl Into<Target>,
        arguments: &[Argument],
        steps: u64,
        work: u64,
    ) -> Result<Wait, Error> {
        let target = target.into();
        let node = self.program.compiled().wiring.actors[self.resolve_fired(target, arguments)?.0].node;
        self.reserve_waits()?;
        self.try_out(|world| {
            if world.can_fire_with(target, arguments)?.is_none() {
                return Ok(Wait::Steps(0));
            }
            world.scratch.swap_skippers();
            let wait = world.wait_for(node, target, arguments, steps, work);
            world.scratch.swap_skippers();
            wait
        })
    }

    /// Makes the skipper for waits, unless there is one.
    pub(super) fn reserve_waits(&mut self) -> Result<(), Error> {
        if self.scratch.other_skipper.is_none() {
            self.scratch.other_skipper = Some(Boxed::new(Skipper::for_waits(self.program.compiled())?)?);
            self.fit_engines().inspect_err(|_| self.scratch.other_skipper = None)?;
        }
        Ok(())
    }

    /// Goes on until a node that is refused now is not.
    fn wait_for(
        &mut self,
        node: NodeId,
        target: Target,
        arguments: &[Argument],
        steps: u64,
        mut work: u64,
    ) -> Result<Wait, Error> {
        let step_cost = skip::step_cost(&self.engine.code, &self.state) + Button::COST;
        self.scratch.skipper.start_wait(self.program.compiled(), &self.engine.code, node, steps, step_cost);
        let (first, mut before_look) = (self.state.step, 0);
        loop {
            let taken = self.state.step.wrapping_sub(first);
            let Some(row) = self.resolve_again(target, arguments, 0).ok().filter(|_| self.ended.is_none())
            else {
                return Ok(Wait::MoreThan(steps));
            };
            if taken > 0 && self.can_fire_with(target, arguments)?.is_none() {
                return Ok(Wait::Steps(taken));
            } else if taken == steps || work == 0 {
                return Ok(Wait::MoreThan(taken));
            } else if before_look == 0 && steps - taken >= WORTHWHILE {
                work -= self.look_within(steps - taken, work, Some(&mut Button { node, row, arguments }))?;
                before_look = self.scratch.skipper.pace.wait();
            } else {
                work = self.take_steps(1, work, None)?;
                self.scratch.skipper.pace.note_steps(1);
                before_look = before_look.saturating_sub(1);
            }
        }
    }
}
