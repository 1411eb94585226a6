//! `micromach verify`.

pub mod json;
pub mod proofs;
mod recipe;
mod text;

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail, ensure};
use micromach::tooling::graph::{Named, Node, NodeId};
use micromach::tooling::{model, reading};
use micromach::{Kind, Options, Program, When, World};
use micromach_balance::{Setup, Tuning, find_node};
use micromach_explore::{Actions, Exploit, Limit, Quarry, Search, Trace, Undecided, Wanted, family};
use micromach_prove::{Examination, Hunt, PriceList, Question, examine};

use crate::coverage::Coverage;
use crate::exit::Exit;
use crate::input::ModelFiles;
use crate::search::{SearchFlags, VERIFY_RULES};
use crate::{messages, output};

/// From so many `user` nodes on, their sets far outnumber them.
const MANY_USERS: usize = 8;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    model: TunedModel,
    /// Report every assertion that can fail, and not only the first
    #[arg(long)]
    all: bool,
    /// Look for a loop of actions that raises this pool for nothing, again and again
    #[arg(long, value_name = "POOL")]
    exploit: Option<String>,
    /// A pool that the loop may lower, an action that it may not use, or a family of them (repeatable)
    #[arg(long, value_name = "NAME", value_delimiter = ',', requires = "exploit")]
    ignore: Vec<String>,
    /// Prove nothing from the model's structure, and search as far as the limits allow
    #[arg(long)]
    no_proofs: bool,
    /// Write the exploit, or else the shortest counter-example, as MMT; `-` prints it in place of the report
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    search: SearchFlags,
}

/// A model, and the changes to try on it.
#[derive(clap::Args)]
pub struct TunedModel {
    #[command(flatten)]
    files: ModelFiles,
    /// Give a `let` another value, or a pool another first amount (repeatable)
    #[arg(long, value_name = "NAME=NUMBER")]
    tune: Vec<Tuning>,
}

impl TunedModel {
    /// Its first state.
    pub fn start(&self) -> Result<World> {
        let program = Setup::new(&self.files.compile()?, &self.tune, &[])?.program;
        World::new(&program, Options::default())
            .map_err(|error| anyhow!("{}", program.explain(error)))
            .context("the model cannot start")
    }
}

/// All that the command found.
struct Report<'a> {
    program: &'a Program,
    coverage: Coverage,
    /// The pool of `--exploit`.
    pool: Option<NodeId>,
    found: Examination,
}

impl Report<'_> {
    fn exploit(&self) -> Option<&Exploit> {
        if let Some(Hunt::Found(exploit)) = &self.found.hunt { Some(exploit) } else { None }
    }

    fn price_list(&self) -> Option<&PriceList> {
        if let Some(Hunt::Priced(list)) = &self.found.hunt { Some(list) } else { None }
    }

    fn undecided(&self) -> Option<&Undecided> {
        match &self.found.hunt {
            Some(Hunt::Undecided(undecided)) => Some(undecided),
            _ => self.found.verdict.undecided.as_ref(),
        }
    }

    fn trace(&self) -> Option<&Trace> {
        let shortest = self.found.verdict.violations.first().map(|violation| &violation.trace);
        self.exploit().map(|exploit| &exploit.trace).or(shortest)
    }

    fn exit(&self) -> Exit {
        match (self.trace(), self.undecided()) {
            (Some(_), _) => Exit::Fails,
            (None, Some(_)) => Exit::Undecided,
            (None, None) => Exit::Holds,
        }
    }
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let prints_trace = arguments.trace.as_deref().is_some_and(|path| path == "-");
    ensure!(
        !(prints_trace && arguments.json),
        "--json and `--trace -` cannot share standard output; the JSON has the traces"
    );
    let world = arguments.model.start()?;
    if let Some(path) = &arguments.trace {
        output::check_writable(path)?;
        output::check_spares(path, world.program())?;
    }
    let report = analyse(&world, arguments)?;

    let mut out = output::stdout();
    let printed = match (arguments.json, prints_trace) {
        (true, _) => writeln!(out, "{}", json::of(&report)),
        (false, false) => text::write(&report, &mut out),
        (false, true) => report.trace().map_or(Ok(()), |trace| write!(out, "{trace}")),
    };
    output::unless_closed(printed.and_then(|()| out.flush()))?;
    match (&arguments.trace, report.trace()) {
        (Some(path), Some(trace)) if !prints_trace => output::write_file(path, trace.to_string().as_bytes())?,
        (Some(_), None) => messages::note("nothing was found to fail, so no trace is written"),
        _ => {}
    }
    if let Some(undecided) = report.undecided().filter(|_| report.exploit().is_none()) {
        messages::warning(undecided);
        proofs::obstacles(&report).into_iter().for_each(messages::note);
        let verdict = &report.found.verdict;
        if verdict.holds_without_firings && !verdict.complete && report.trace().is_none() {
            messages::note("every assertion holds for a game that never fires, as --no-fire shows");
        }
    }
    Ok(report.exit())
}

fn analyse<'a>(world: &'a World, arguments: &Arguments) -> Result<Report<'a>> {
    let program = world.program();
    let pool =
        arguments.exploit.as_deref().map(|name| find_pool(program, name)).transpose().context("--exploit")?;
    let ignored = arguments.ignore.iter().map(|name| find_ignored(program, name));
    let ignored = ignored.collect::<Result<Vec<_>>>().context("--ignore")?.concat();
    let search = arguments.search.search(arguments.search.rules(VERIFY_RULES));
    let question = Question {
        wanted: if arguments.all { Wanted::All } else { Wanted::First },
        quarry: pool.map(|pool| Quarry { pool, ignored: &ignored }),
        proves: !arguments.no_proofs,
    };
    let found = examine(world, &search, question, || advise(world, &search));
    if found
        .verdict
        .undecided
        .as_ref()
        .is_some_and(|it| it.limit == Limit::Branching && it.too_many_arguments.is_none())
        && search.rules.actions == Actions::Any
    {
        messages::note(
            "the ways to go on are the sets of `user` nodes, the orders of rivals and the values of dice",
        );
    }
    Ok(Report { program, coverage: Coverage::of(search.rules, &[program]), pool, found })
}

fn advise(world: &World, search: &Search) {
    let graph = &model::compiled(world.program()).graph;
    let can_be_activated =
        |node: &&Node| node.action.is_none_or(|id| graph.actions[id].parameters.is_empty());
    let nodes = graph.nodes.iter().filter(|node| node.when == When::User).filter(can_be_activated);
    let users: usize = nodes.map(|node| reading::state(world).rows(node.table).count().max(1)).sum();
    if users >= MANY_USERS && search.rules.actions == Actions::Any {
        messages::note(format_args!(
            "a step may activate any set of {users} `user` nodes; `--actions one` is far cheaper"
        ));
    }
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
