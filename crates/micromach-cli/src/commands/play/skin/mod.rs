//! The designer's own picture of the game, tied to the model.

mod picture;

use std::collections::{BTreeMap, HashSet};

use anyhow::{Context, Result, anyhow, bail, ensure};
use micromach::tooling::graph::{Expr, ExprId, Graph, Named, NodeId, TableId};
use micromach::tooling::model;
use micromach::tooling::reading::{self, Row};
use micromach::{CompileError, Kind, Node, Program, Severity, Source, Target, World};
use micromach_balance::{Call, Gauge, Player, Reading, Setup, find_node, names_instance, numbered_path};
use serde_json::{Map, Value, json};

use super::edition::Edition;
use super::view::refusal;
use picture::{Picture, Reference, Role};

/// A `data-each` draws the oldest so many instances.
const MOST_INSTANCES: usize = 300;

pub struct Skin {
    pub svg: String,
    top: Layer,
    /// By the path of their instance pool.
    pools: BTreeMap<String, (TableId, Layer)>,
}

/// What the picture needs to know of the top level, or of each instance of a pool, by the text of its attributes.
#[derive(Default)]
struct Layer {
    expressions: Vec<(String, ExprId)>,
    /// Those that are the path of a choice, which shows its key.
    choices: Vec<(String, NodeId)>,
    /// Those that name an instance, such as `towers[2].xp`.
    members: Vec<Gauge>,
    buttons: Vec<String>,
}

impl Skin {
    /// Reads a skin, and compiles its expressions into `program`.
    pub fn read(name: &str, bytes: &[u8], program: &mut Program) -> Result<Self> {
        let Picture { svg, mut references } = Picture::read(name, bytes)?;
        let mut seen = HashSet::new();
        references.retain(|it| seen.insert((it.role, it.pool.clone(), it.text.clone())));
        references.sort_by_key(|it| it.role != Role::Pool);

        let (mut skin, mut probes) =
            (Self { svg, top: Layer::default(), pools: BTreeMap::new() }, Vec::new());
        for reference in &references {
            let probe = skin.add(reference, program).with_context(|| reference.place.clone())?;
            probes.extend(probe.map(|text| (reference, text)));
        }
        let sources: Vec<_> = probes.iter().map(|(it, text)| Source::new(&it.place, text)).collect();
        *program = model::with_probes(program, &sources).map_err(|error| first_error(&error))?;

        let graph = &model::compiled(program).graph;
        for ((reference, _), &probe) in probes.iter().zip(&graph.probes) {
            let (table, layer) = skin.layer(reference);
            let expression = match graph.exprs.all()[probe] {
                _ if table == TableId::TOP => probe,
                Expr::Fold { over, body, .. } if over == table => body,
                _ => bail!("{}: it reads the instances of another pool, which needs `sum`", reference.place),
            };
            layer.expressions.push((reference.text.clone(), expression));
        }
        Ok(skin)
    }

    fn layer(&mut self, reference: &Reference) -> (TableId, &mut Layer) {
        let inner = reference.pool.as_ref().and_then(|pool| self.pools.get_mut(pool));
        inner.map_or((TableId::TOP, &mut self.top), |(table, layer)| (*table, layer))
    }

    /// Checks a reference and keeps it, or else gives the expression to compile for it.
    fn add(&mut self, reference: &Reference, program: &Program) -> Result<Option<String>> {
        let (graph, text) = (&model::compiled(program).graph, &reference.text);
        let (table, layer) = self.layer(reference);
        match reference.role {
            Role::Pool => {
                drop(self.pools.insert(text.clone(), (instance_table(graph, text)?, Layer::default())))
            }
            Role::Button => layer.buttons.push(checked_button(program, text, table)?),
            Role::Expression if names_instance(program, text) => {
                layer.members.extend(Setup::new(program, &[], std::slice::from_ref(text))?.gauges);
            }
            Role::Expression => match choice(graph, table, text) {
                Some(node) => layer.choices.push((text.clone(), node)),
                None => return Ok(Some(for_each_row(graph, table, text))),
            },
        }
        Ok(None)
    }

    /// The value of each expression and the refusal of each button, for the top level and for each instance.
    pub fn readings(&self, edition: &Edition, world: &mut World) -> Value {
        let mut instances = Map::new();
        for (pool, (table, layer)) in &self.pools {
            let rows = reading::state(world).rows(*table).take(MOST_INSTANCES);
            instances
                .insert(pool.clone(), rows.map(|row| layer.readings(edition, world, pool, row)).collect());
        }
        json!({"top": self.top.readings(edition, world, "", Row::TOP), "instances": instances})
    }
}

impl Layer {
    fn readings(&self, edition: &Edition, world: &mut World, pool: &str, row: Row) -> Value {
        let instance = reading::state(world).instance(row);
        let mut values: Map<_, _> = reading::eval(world, |eval| {
            let mut read = |expression| Reading::from(eval.value(expression, row)).to_string().into();
            self.expressions.iter().map(|(text, expression)| (text.clone(), read(*expression))).collect()
        });
        let (graph, state) = (&model::compiled(world.program()).graph, reading::state(world));
        for (text, node) in &self.choices {
            let node = &graph.nodes[*node];
            let instance = state.instance(state.around(row, node.table));
            let key = world.choice(Target { node: Node::from_bits(node.handle), instance });
            values.insert(text.clone(), key.ok().into());
        }
        for member in &self.members {
            let key = member.key(world).map(str::to_owned);
            values.insert(member.name.clone(), key.or_else(|| Some(member.read(world)?.to_string())).into());
        }
        let name = numbered_path(world, format!("{pool}."), instance);
        let buttons = self.buttons.iter().map(|text| {
            let path = numbered_path(world, text.clone(), instance);
            (text.clone(), json!({"refusal": refusal(edition, world, &path), "path": path}))
        });
        json!({"name": name, "values": values, "buttons": buttons.collect::<Map<_, _>>()})
    }
}

fn instance_table(graph: &Graph, path: &str) -> Result<TableId> {
    match graph.named(Node::from_path(path).to_bits()) {
        Some(Named::Node(pool)) => graph.nodes[pool].instances,
        _ => None,
    }
    .with_context(|| format!("the model has no instance pool `{path}`"))
}

/// The choice with this path, if a row of `table` has just one of it.
fn choice(graph: &Graph, table: TableId, path: &str) -> Option<NodeId> {
    let Named::Node(id) = graph.named(Node::from_path(path.trim()).to_bits())? else { return None };
    let node = &graph.nodes[id];
    (node.kind == Kind::Choice && graph.common_table(node.table, table) == node.table).then_some(id)
}

fn checked_button(program: &Program, call: &str, table: TableId) -> Result<String> {
    // A player makes the same demands of a path, and has the messages.
    Player::priority(program, &[call.into()])?;
    let path = Call::path(call);
    Call::check_arguments(program, find_node(program, path)?, call)?;
    let graph = &model::compiled(program).graph;
    let own = graph.named(Node::from_path(path).to_bits()).map_or(TableId::TOP, |it| graph.table_of(it));
    ensure!(
        graph.common_table(own, table) == own,
        "it lies in an instance pool, so it needs a `data-each` around it"
    );
    Ok(call.into())
}

/// Only a `sum` can read members, so the expression is compiled as the body of one. The branch
/// that is never taken makes it range over the pool even if the expression reads no member.
fn for_each_row(graph: &Graph, table: TableId, expression: &str) -> String {
    let member = graph.nodes.iter().find(|node| node.table == table && node.holds());
    let member = member.map(|node| match graph.path(node.scope, &node.name) {
        path if node.kind == Kind::Choice => format!("index({path})"),
        path => path,
    });
    match member {
        _ if table == TableId::TOP => expression.into(),
        Some(member) => format!("sum(if(true, ({expression}\n), {member}))"),
        None => format!("sum({expression}\n)"),
    }
}

/// Its source's name says where the attribute is; its line and column would only mislead.
fn first_error(error: &CompileError) -> anyhow::Error {
    let first = error.diagnostics().iter().find(|it| it.severity() == Severity::Error);
    let parts = first.map(|it| (it.file(), it.message(), it.help().map(|help| format!("; {help}"))));
    let (place, message, help) = parts.unwrap_or_default();
    anyhow!("{place}: {message}{}", help.unwrap_or_default())
}
