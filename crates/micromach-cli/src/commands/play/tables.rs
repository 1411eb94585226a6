//! A page of rows for each instance pool.

use std::collections::HashMap;

use micromach::tooling::graph::TableId;
use micromach::tooling::reading::{self, Row};
use micromach::{When, World};
use micromach_balance::numbered_path;
use serde_json::{Value, json};

use super::edition::Edition;
use super::view::{has_parameters, refusal};

const PAGE: u32 = 20;

pub fn tables(edition: &Edition, world: &mut World, first_rows: &HashMap<String, u32>) -> Vec<Value> {
    let graph = edition.graph();
    let pools = graph.tables.entries().filter_map(|(id, table)| Some((id, graph.node_path(table.pool?))));
    pools
        .map(|(id, pool)| table(edition, world, id, &pool, first_rows.get(&pool).map_or(0, |it| *it)))
        .collect()
}

fn table(edition: &Edition, world: &mut World, table: TableId, pool: &str, first: u32) -> Value {
    let graph = edition.graph();
    let count = reading::state(world).span(Row::TOP, table).len() as u32;
    let first = first.min(count.saturating_sub(1)) / PAGE * PAGE;
    let columns: Vec<_> = edition.quantities.iter().filter(|it| it.table == table).collect();
    let users = graph.nodes.entries().filter(|(_, node)| node.table == table && node.when == When::User);
    // An action with parameters has its button beside the fields for them.
    let users = users.filter(|(_, node)| !has_parameters(graph, node));
    let buttons: Vec<_> = users.map(|(id, _)| graph.node_path(id)).collect();
    let member = |path: &str| path[pool.len() + 1..].to_owned();

    let rows = (first..count.min(first + PAGE)).map(|index| {
        let row = Row { table, index };
        let with_dot = numbered_path(world, format!("{pool}."), reading::state(world).instance(row));
        let values: Value =
            reading::eval(world, |eval| columns.iter().map(|it| it.text(eval, row)).collect());
        let refusals: Value =
            buttons.iter().map(|it| refusal(world, &(with_dot.clone() + &member(it)))).collect();
        json!({"path": with_dot.trim_end_matches('.'), "values": values, "refusals": refusals})
    });
    json!({
        "pool": pool,
        "count": count,
        "first": first,
        "page": PAGE,
        "columns": columns.iter().map(|it| member(&it.path)).collect::<Value>(),
        "buttons": buttons.iter().map(|it| member(it)).collect::<Value>(),
        "rows": rows.collect::<Value>(),
    })
}
