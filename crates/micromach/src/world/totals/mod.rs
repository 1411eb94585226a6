//! Where a pool's amounts come from, and where they go.

mod books;

use super::World;
use crate::error::Error;
use crate::graph::{Line, Named};
use crate::handle::Node;
use crate::number::{Amount, BigNumber, Binary, Value};

/// The time that totals cover.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Period {
    /// Since the world was started, reset or loaded, or its totals were cleared.
    Running,
    /// The last step, also after [`World::advance`]. Firings since then have no part in it.
    LastStep,
    /// The last call that fired something, with all its times and waves.
    LastFiring,
}

/// What has come to a pool and left it, in all its instances.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Total {
    /// An action, a flow's label, or else the node at a flow's other end. `None` stands for the game's own calls, or
    /// in [`World::total`] for all causes.
    pub cause: Option<Node>,
    /// What arrived.
    pub earned: Amount,
    /// What left.
    pub spent: Amount,
    /// What a source offered, and the pool had no room for. [`World::totals`] has the cases.
    pub lost: Amount,
}

impl World {
    /// A pool's totals by cause, always in the same order. Every possible cause is listed, and the game comes last.
    ///
    /// What a pool has earned less what it has spent is its change, and a member's is that of its sum over all
    /// instances. A `set` or `reset` counts as its difference. The game's own calls have a part only in the running
    /// totals. A pool is its own cause where a timer runs down, where instances end by themselves or with an outer
    /// one, and for what a member holds when the model begins or ends its instance.
    ///
    /// A pool with a `max` has **lost** what was offered to it and did not arrive, as it had too little room:
    ///
    /// - by a flow from a source, whichever end moves it: the rest of its rate under `any`, and the whole rate under
    ///   `all`, which is how a plain `source` pushes. A `carry` flow loses its fractions too.
    /// - by a converter that has been paid, and cannot deliver;
    /// - by `any source -> pool` in an action;
    /// - by `source -> pool` in an `auto` action that is refused for it, if that has no commands but such flows,
    ///   `require`, `let` and `if`, and no trigger points to it.
    ///
    /// What stays in a pool or gate is not lost, and a refused firing loses nothing.
    ///
    /// A whole total is kept in 128 bits, and is given as the nearest [`Amount::Real`] beyond [`i64::MAX`]. One cause
    /// counts no more than that number in a single step or firing: where it may have moved more, the pool has the fault
    /// [`Faults::OVERFLOW`](crate::Faults::OVERFLOW).
    ///
    /// Totals are no part of a save, but snapshots hold them. [`World::reload`] keeps those of each pool that the new
    /// program has totals for. The game is then the cause of what it changes, and takes over from each cause that has gone.
    ///
    /// ```
    /// # use micromach::{Node, Options, Period, Program, Source, World};
    /// let text = "auto any source mine  pool gold max 100  mine -3-> gold";
    /// let gold = Node::from_path("gold");
    /// let program = Program::compile(&[Source::new("mine.mm", text)])?.with_totals(&[gold])?;
    /// let mut world = World::new(&program, Options::default())?;
    /// world.advance(1_000, u64::MAX)?;
    ///
    /// let mined = world.totals(gold, Period::Running)?.next().unwrap();
    /// assert_eq!(mined.cause, program.find("mine"));
    /// assert_eq!((mined.earned.whole(), mined.lost.whole()), (100, 2_900));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::NoTotals`] unless the program has them from [`Program::with_totals`](crate::Program::with_totals),
    /// and [`Error::UnknownNode`].
    pub fn totals(&self, pool: Node, period: Period) -> Result<impl ExactSizeIterator<Item = Total>, Error> {
        let (lines, is_real) = self.lines(pool)?;
        Ok(lines.iter().map(move |line| Total::new(line.cause.map(Node), self.sides(line, period), is_real)))
    }

    /// The sum of [`World::totals`].
    ///
    /// # Errors
    /// As that.
    pub fn total(&self, pool: Node, period: Period) -> Result<Total, Error> {
        let ((lines, is_real), mut sums) = (self.lines(pool)?, [Value::from(0); 3]);
        for line in lines {
            for (sum, side) in sums.iter_mut().zip(self.sides(line, period)).filter(|it| it.1.is_true()) {
                *sum = sum.binary(Binary::Add, side);
            }
        }
        Ok(Total::new(None, sums, is_real))
    }

    /// Starts the running totals again from 0.
    pub fn clear_totals(&mut self) {
        self.program.compiled().graph.meters.all.ids().for_each(|meter| self.clear_running_total(meter));
    }

    /// A pool's causes, and whether it is real.
    fn lines(&self, pool: Node) -> Result<(&[Line], bool), Error> {
        let graph = &self.program.compiled().graph;
        let account = match graph.named(pool.0).ok_or(Error::UnknownNode(pool))? {
            Named::Node(id) => graph.meters.account(id),
            Named::Let(_) => None,
        };
        account.map(|it| (&it.lines[..], graph.nodes[it.pool].is_real())).ok_or(Error::NoTotals(pool))
    }

    fn sides(&self, line: &Line, period: Period) -> [Value; 3] {
        line.meters.map(|meter| meter.map_or(0.into(), |meter| self.counted(meter, period)))
    }
}

impl Total {
    fn new(cause: Option<Node>, sides: [Value; 3], is_real: bool) -> Self {
        let [earned, spent, lost] =
            sides.map(|it| if is_real { Amount::Real(BigNumber(it.to_inexact())) } else { Amount::of(it) });
        Self { cause, earned, spent, lost }
    }
}
