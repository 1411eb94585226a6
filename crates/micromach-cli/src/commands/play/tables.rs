//! A page of rows for each instance pool.

use micromach::tooling::graph::TableId;
use micromach::tooling::reading::{self, Row};
use micromach::{When, World};
use micromach_balance::numbered_path;
use serde_json::{Value, json};

use super::edition::Edition;
use super::opponent;
use super::request::Wants;
use super::view::{has_parameters, refusal};

const PAGE: u32 = 20;

pub fn tables(edition: &Edition, world: &mut World, wants: &Wants) -> Vec<Value> {
    let graph = edition.graph();
    let pools = graph.tables.entries().filter_map(|(id, table)| Some((id, graph.node_path(table.pool?))));
    pools.map(|(id, pool)| table(edition, world, id, &pool, wants)).collect()
}

fn table(edition: &Edition, world: &mut World, table: TableId, pool: &str, wants: &Wants) -> Value {
    let graph = edition.graph();
    let count = reading::state(world).span(Row::TOP, table).len() as u32;
    let first = wants.rows.get(pool).map_or(0, |it| *it).min(count.saturating_sub(1)) / PAGE * PAGE;
    let columns: Vec<_> = edition.quantities.iter().filter(|it| it.table == table).collect();
    let users = graph.nodes.entries().filter(|(_, node)| node.table == table && node.when == When::User);
    // An action with parameters has its button beside the fields for them.
    let users = users.filter(|(_, node)| !has_parameters(graph, node));
    let buttons: Vec<_> =
        users.map(|(id, _)| graph.node_path(id)).filter(|it| !opponent::owns(edition, it)).collect();
    let member = |path: &str| path[pool.len() + 1..].to_owned();

    // It may lie on another page. Any member's path leads to its instance.
    let selected = wants.selected.get(pool).and_then(|instance| {
        let any = columns.first().map(|it| &it.path).or(buttons.first())?;
        let target = world.locate(&format!("{instance}.{}", member(any))).ok()?;
        reading::state(world).find(target.instance?).filter(|row| row.table == table)
    });
    let mut describe = |row: Row| {
        let with_dot = numbered_path(world, format!("{pool}."), reading::state(world).instance(row));
        let values: Value =
            reading::eval(world, |eval| columns.iter().map(|it| it.text(eval, row)).collect());
        let refusals: Value =
            buttons.iter().map(|it| refusal(edition, world, &(with_dot.clone() + &member(it)))).collect();
        json!({"path": with_dot.trim_end_matches('.'), "values": values, "refusals": refusals})
    };
    json!({
        "pool": pool,
        "count": count,
        "first": first,
        "page": PAGE,
        "columns": columns.iter().map(|it| member(&it.path)).collect::<Value>(),
        "buttons": buttons.iter().map(|it| member(it)).collect::<Value>(),
        "rows": (first..count.min(first + PAGE)).map(|index| describe(Row { table, index })).collect::<Value>(),
        "selected": selected.map(describe),
    })
}
