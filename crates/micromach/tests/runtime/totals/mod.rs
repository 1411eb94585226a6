//! Totals say where every amount has come from and gone, and change nothing else.

mod causes;
mod losses;
mod periods;
mod random;

use micromach::{Amount, Node, Options, Period, Program, World};
use micromach_testkit::{compile, metered, pools};

const PERIODS: [Period; 3] = [Period::Running, Period::LastStep, Period::LastFiring];

fn node(path: &str) -> Node {
    Node::from_path(path)
}

/// A world that keeps totals of every pool.
fn counting(program: &Program) -> World {
    World::new(&metered(program), Options::default()).unwrap()
}

fn start(text: &str) -> World {
    counting(&compile(text))
}

fn steps(world: &mut World, count: u64) {
    (0..count).for_each(|_| world.step().unwrap());
}

fn fire(world: &mut World, buttons: &[&str]) {
    buttons.iter().for_each(|&button| _ = world.fire(node(button), 1).unwrap());
}

/// Each total that is not 0, as `gold +3 by mine`, `gold -3 by buy` or `gold lost 3 by mine`.
fn lines(world: &World, period: Period) -> Vec<String> {
    let (program, mut lines) = (world.program(), Vec::new());
    for pool in pools(program) {
        for total in world.totals(pool, period).into_iter().flatten() {
            let cause = total.cause.map_or("the game".into(), |it| program.path(it).unwrap().to_string());
            for (side, amount) in [("+", total.earned), ("-", total.spent), ("lost ", total.lost)] {
                let shown = match amount {
                    Amount::Whole(whole) => whole.to_string(),
                    _ => amount.big().to_f64().to_string(),
                };
                lines.extend(
                    (shown != "0")
                        .then(|| format!("{} {side}{shown} by {cause}", program.path(pool).unwrap())),
                );
            }
        }
    }
    lines
}

fn running(world: &World) -> Vec<String> {
    lines(world, Period::Running)
}
