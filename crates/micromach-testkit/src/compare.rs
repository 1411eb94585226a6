//! Compares two worlds of one program, cell by cell.

use micromach::tooling::graph::TableId;
use micromach::tooling::model::{self, Compiled};
use micromach::tooling::reading::{self, State};
use micromach::tooling::storage::{self, Rows};
use micromach::{Node, Period, World};

/// Panics, naming the first difference, unless both worlds have the same state.
#[track_caller]
pub fn assert_same_state(left: &World, right: &World) {
    if let Some(difference) = first_difference(left, right) {
        panic!("the states differ after step {}: {difference}", left.step_number());
    }
}

/// The first difference between the states of two worlds of one program, in words.
pub fn first_difference(left: &World, right: &World) -> Option<String> {
    in_state(left, right).or_else(|| in_totals(left, right))
}

fn in_totals(left: &World, right: &World) -> Option<String> {
    let graph = &model::compiled(left.program()).graph;
    for pool in graph.meters.accounts.iter().map(|account| account.pool) {
        for period in [Period::Running, Period::LastStep, Period::LastFiring] {
            let handle = Node::from_bits(graph.nodes[pool].handle);
            let [ours, theirs] =
                [left, right].map(|it| it.totals(handle, period).expect("it has an account"));
            if let Some((ours, theirs)) = ours.zip(theirs).find(|(ours, theirs)| ours != theirs) {
                let (path, cause) =
                    (graph.node_path(pool), ours.cause.and_then(|it| left.program().path(it)));
                let cause = cause.map_or("the game".into(), |it| format!("`{it}`"));
                return Some(format!("{period:?} of `{path}` by {cause} is {ours:?} against {theirs:?}"));
            }
        }
    }
    None
}

fn in_state(left: &World, right: &World) -> Option<String> {
    let model = model::compiled(left.program());
    let (left, right) = (reading::state(left), reading::state(right));
    let [ours, theirs] = [left, right].map(|it| (it.step, it.waves, it.seed, it.policy, it.budget));
    if ours != theirs {
        return Some(format!("(step, waves, seed, policy, budget) is {ours:?} against {theirs:?}"));
    }
    let in_tables =
        model.graph.tables.ids().find_map(|id| in_table(model, id, &left.tables[id], &right.tables[id]));
    in_tables.or_else(|| in_transit(model, left, right))
}

fn in_transit(model: &Compiled, left: &State, right: &State) -> Option<String> {
    for &delay in &model.wiring.slow_delays {
        for row in left.rows(model.graph.nodes[delay].table) {
            let batches = || [left, right].map(|state| state.batches(model, delay, row));
            let [ours, theirs] = batches();
            if !ours.eq(theirs) {
                let ([ours, theirs], path) = (batches().map(Vec::from_iter), model.graph.node_path(delay));
                return Some(format!("`{path}` in row {} holds {ours:?} against {theirs:?}", row.index));
            }
        }
    }
    let [ours, theirs] = [left, right].map(|state| state.used(model));
    (ours != theirs).then(|| format!("the budget in use is {ours} against {theirs}"))
}

fn in_table(model: &Compiled, table: TableId, left: &Rows, right: &Rows) -> Option<String> {
    let layout = &model.layout.tables[table];
    let [ours, theirs] = [left, right].map(|rows| (rows.len, rows.made));
    if ours != theirs {
        let pool = model.graph.tables[table].pool.map(|pool| model.graph.node_path(pool));
        return Some(format!("(alive, made) of {pool:?} is {ours:?} against {theirs:?}"));
    }
    // The same totals may lie in the books in different ways.
    let columns = if table == TableId::TOP { model.layout.books.columns.start } else { layout.columns };
    let in_cells = (0..columns).find_map(|column| {
        let (row, ours, theirs) = mismatch(left.column(column), right.column(column))?;
        Some(format!("{} in row {row} is {ours} against {theirs}", column_name(model, table, column)))
    });
    in_cells.or_else(|| {
        (0..layout.flag_columns).find_map(|column| {
            let (row, ours, theirs) = mismatch(left.flag_column(column), right.flag_column(column))?;
            let mask = 1 << (ours ^ theirs).trailing_zeros();
            let name = flag_name(model, table, storage::Flag { column: column as u32, mask });
            Some(format!("{name} in row {row} is {} against {}", ours & mask != 0, theirs & mask != 0))
        })
    })
}

fn mismatch<T: Copy + PartialEq>(left: &[T], right: &[T]) -> Option<(usize, T, T)> {
    if left == right {
        return None;
    }
    let row = left.iter().zip(right).position(|(ours, theirs)| ours != theirs)?;
    Some((row, left[row], right[row]))
}

fn column_name(model: &Compiled, table: TableId, column: usize) -> String {
    let (graph, layout) = (&model.graph, &model.layout);
    let is_remainder =
        |&flow: &_| graph.flows[flow].table == table && layout.remainders[flow] == Some(column);
    if let Some(flow) = graph.flows.ids().find(is_remainder).map(|flow| &graph.flows[flow]) {
        return format!(
            "the remainder of `{} --> {}`",
            graph.node_path(flow.origin),
            graph.node_path(flow.target)
        );
    }
    let is_before = |&node: &_| graph.nodes[node].table == table && layout.nodes[node].amount <= column;
    match graph.nodes.ids().rfind(is_before) {
        Some(node) if layout.nodes[node].amount == column => format!("`{}`", graph.node_path(node)),
        Some(node) => format!("cell {} of `{}`", column - layout.nodes[node].amount, graph.node_path(node)),
        None => format!("column {column} of {table:?}"),
    }
}

fn flag_name(model: &Compiled, table: TableId, flag: storage::Flag) -> String {
    let layout = &model.layout;
    let name =
        model.wiring.actors.entries().filter(|(_, actor)| actor.table == table).find_map(|(id, actor)| {
            let flags = [
                ("requested", Some(layout.requested[id])),
                ("activated", layout.activated[id]),
                ("woken", layout.woken[id]),
            ];
            let (what, _) = flags.into_iter().find(|&(_, other)| other == Some(flag))?;
            let half = if actor.delivers { "the delivery of " } else { "" };
            Some(format!("whether {half}`{}` is {what}", model.graph.node_path(actor.node)))
        });
    name.unwrap_or_else(|| format!("the unused {flag:?} of {table:?}"))
}
