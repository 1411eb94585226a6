//! A host in Rust: it plays the tower defence, buying what it can afford, and tells what happens.
//!
//!     cargo run -p micromach --example tower_defence

use std::error::Error;

use micromach::{EventKind, Node, Options, Program, Source, World};

// A handle is a hash of the path, so it can be a constant.
const GOLD: Node = Node::from_path("gold");
const LIVES: Node = Node::from_path("lives");
const WAVE: Node = Node::from_path("wave");
const TOWERS: Node = Node::from_path("towers");
const BUY_TOWER: Node = Node::from_path("buyTower");
const UPGRADE: Node = Node::from_path("towers.upgrade");

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).unwrap_or("examples/tower_defence.mm".into());
    let text = std::fs::read(&path).map_err(|error| format!("cannot read {path}: {error}"))?;
    let program = Program::compile(&[Source::new(&path, &text)]).unwrap_or_else(|errors| {
        eprintln!("{errors}");
        std::process::exit(2)
    });
    println!("{}.", play(&program)?);
    Ok(())
}

/// Plays until the game ends, and returns that `end`'s message.
fn play(program: &Program) -> Result<String, micromach::Error> {
    let mut world = World::new(program, Options::default().seed(7))?;
    world.watch(WAVE)?;
    world.watch(LIVES)?;

    // A game would take ten steps a second. This one does not wait.
    loop {
        if let Some(end) = world.ended() {
            return Ok(end.message().into());
        }
        spend(&mut world)?;
        world.step()?;
        tell(&mut world)?;
    }
}

/// Presses every button. One that cannot be paid for is refused, and changes nothing.
fn spend(world: &mut World) -> Result<(), micromach::Error> {
    world.fire(BUY_TOWER, 1)?;
    let towers: Vec<_> = world.instances(TOWERS)?.collect();
    for tower in towers {
        world.fire(UPGRADE.of(tower), 1)?;
    }
    Ok(())
}

fn tell(world: &mut World) -> Result<(), micromach::Error> {
    while let Some(event) = world.poll_event() {
        match (event.node, event.kind) {
            (WAVE, EventKind::Changed { new, .. }) => {
                println!("Wave {new} is coming. You have {} gold.", world.get(GOLD)?);
            }
            (LIVES, EventKind::Changed { new, .. }) => println!("  A creep got through: {new} lives left."),
            (TOWERS, EventKind::Began) => println!("  A tower goes up."),
            _ => {}
        }
    }
    Ok(())
}

#[test]
fn this_player_wins() {
    let text = std::fs::read("../../examples/tower_defence.mm").unwrap();
    let program = Program::compile(&[Source::new("tower_defence.mm", &text)]).unwrap();
    assert_eq!(play(&program).unwrap(), "The road is safe");
}
