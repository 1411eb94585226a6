//! Any commands run alike on the engine and the reference, survive a save, and leave no trace if refused.

use micromach::{Options, Program, Source, World};

use crate::MEMORY_BUDGET;
use crate::compile::checked;
use crate::engine::play_on_both;
use crate::exercise::exercise;

/// Something for every command to work on.
const STAGE: &str = "table items = \"items.csv\"
    pool gold at 20 max 99  pool debt min -5  real pool mana at 0.5 max 7.3  real pool vast at 1e400
    timer cooldown at 3  delay cart by 3  choice job of items
    for i in items { pool stock[i] at i.price max 9 }
    Buff { timer self at 4  pool power at 2 }
    Unit(ref gold) {
        pool self at 5  pool hp at (1 + gold / 4) max 9  pool buffs of Buff at 1 max 3
        action work { self --> gold }
    }
    pool units of Unit(gold) at 2 max 4
    Shop { pool till at 1  start source float  float -2-> till }  Shop shop
    auto any source mine  mine -carry 1.5-> gold  mine --> cart  mine -1|3-> units
    action pay(n in 1..9) { gold -n-> drain }";

const ITEMS: &str = "item,price,input\niron,2,wood\nwood,1,wood\ngem,5,salt\n";

/// The bytes are the commands of an action that is fired, of one that runs in each step, and of one that is triggered.
pub fn actions(input: &[u8]) {
    let heads = ["user action fired(u in units, n in 0..3)", "auto action stepped", "action woken"];
    let mut text = format!("{STAGE}\nfired .*.> woken  stepped .*.> woken\n").into_bytes();
    let mut bodies = input.splitn(heads.len(), |&byte| byte == b';');
    for head in heads {
        text.extend([head.as_bytes(), b" {\n", bodies.next().unwrap_or_default(), b"\n}\n"].concat());
    }
    let sources = [Source::new("fuzz.mm", &text), Source::new("items.csv", ITEMS)];
    let Some(program) = checked(Program::compile(&sources)) else { return };
    let options =
        Options::default().seed(input.len() as u64).event_capacity(1 << 14).memory_budget(MEMORY_BUDGET);
    play_on_both(&program, options);
    if let Ok(mut world) = World::new(&program, options) {
        exercise(&mut world, 4);
    }
}
