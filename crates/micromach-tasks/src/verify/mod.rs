//! Every play, tried for a violated assertion or an exploit.

mod json;
mod report;

use anyhow::{Context, Result, anyhow, bail, ensure};
use micromach::tooling::graph::{Named, Node, NodeId};
use micromach::tooling::{model, reading};
use micromach::{Kind, Options, Program, When, World};
use micromach_balance::{Setup, Tuning, find_node};
use micromach_explore::{Actions, Limit, Quarry, Rules, Search, Wanted, family};
use micromach_prove::{Question, examine};

pub use self::json::amount;
pub use self::report::{Answer, Report};
use crate::coverage::Coverage;
use crate::words::Wording;

/// The moves of `verify` unless options say otherwise: all that a game can do with its buttons.
pub const VERIFY_RULES: Rules = Rules { actions: Actions::Any, fire: true, progress: false };

/// From so many `user` nodes on, their sets far outnumber them.
const MANY_USERS: usize = 8;

/// The options of `verify`.
pub struct Request {
    /// How many violations to look for.
    pub wanted: Wanted,
    /// The pool that a loop would raise.
    pub exploit: Option<String>,
    /// The pools that such a loop may lower, and the actions that it may not use.
    pub ignore: Vec<String>,
    /// Whether to reason about the model's structure before searching.
    pub proves: bool,
    /// How to search.
    pub search: Search,
    /// How messages name options.
    pub wording: Wording,
}

/// The first state of a model that is tuned so.
pub fn start(model: &Program, tunings: &[Tuning]) -> Result<World> {
    let program = Setup::new(model, tunings, &[])?.program;
    World::new(&program, Options::default())
        .map_err(|error| anyhow!("{}", program.explain(error)))
        .context("the model cannot start")
}

impl Request {
    /// Examines all that can follow a [`start`]. `note` hears what would make the search cheaper.
    pub fn answer<'a>(self, world: &'a World, mut note: impl FnMut(String)) -> Result<Report<'a>> {
        let (program, Self { wanted, proves, search, wording, .. }) = (world.program(), &self);
        let pool = self.exploit.as_deref().map(|name| find_pool(program, name));
        let pool = pool.transpose().context(wording.option("exploit"))?;
        let ignored = self.ignore.iter().map(|name| find_ignored(program, name));
        let ignored = ignored.collect::<Result<Vec<_>>>().context(wording.option("ignore"))?.concat();
        let quarry = pool.map(|pool| Quarry { pool, ignored: &ignored });
        let question = Question { wanted: *wanted, quarry, proves: *proves };
        let found = examine(world, search, question, || {
            advise(world, search, *wording).into_iter().for_each(&mut note)
        });
        let undecided = found.verdict.undecided.as_ref();
        if undecided.is_some_and(|it| it.limit == Limit::Branching && it.too_many_arguments.is_none())
            && search.rules.actions == Actions::Any
        {
            note(
                "the ways to go on are the sets of `user` nodes, the orders of rivals and the values of dice"
                    .into(),
            );
        }
        Ok(Report {
            program,
            coverage: Coverage::of(search.rules, &[program]),
            pool,
            found,
            wording: *wording,
        })
    }
}

fn advise(world: &World, search: &Search, wording: Wording) -> Option<String> {
    let graph = &model::compiled(world.program()).graph;
    let can_be_activated =
        |node: &&Node| node.action.is_none_or(|id| graph.actions[id].parameters.is_empty());
    let nodes = graph.nodes.iter().filter(|node| node.when == When::User).filter(can_be_activated);
    let users: usize = nodes.map(|node| reading::state(world).rows(node.table).count().max(1)).sum();
    (users >= MANY_USERS && search.rules.actions == Actions::Any).then(|| {
        let one = wording.text("actions", "one");
        format!("a step may activate any set of {users} `user` nodes; `{one}` is far cheaper")
    })
}

fn find(program: &Program, name: &str) -> Result<NodeId> {
    ensure!(
        !name.contains('[') || program.find(name).is_some(),
        "a member is named for all instances, as in `towers.xp`, and not as `{name}`"
    );
    match model::compiled(program).graph.named(find_node(program, name)?.handle().to_bits()) {
        Some(Named::Node(node)) => Ok(node),
        _ => bail!("`{name}` is a `let`; name a pool that it reads"),
    }
}

fn find_pool(program: &Program, name: &str) -> Result<NodeId> {
    let node = find(program, name)?;
    ensure!(model::compiled(program).graph.nodes[node].kind == Kind::Pool, "`{name}` is not a pool");
    Ok(node)
}

fn find_ignored(program: &Program, name: &str) -> Result<Vec<NodeId>> {
    let members = family(&model::compiled(program).graph, name);
    if !members.is_empty() {
        return Ok(members);
    }
    let id = find(program, name)?;
    let node = &model::compiled(program).graph.nodes[id];
    ensure!(node.holds() || node.when == When::User, "`{name}` is neither a pool nor a `user` node");
    Ok(vec![id])
}
