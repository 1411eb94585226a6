//! The pinned hashes on this platform. `.ci/platforms` checks the others.

use std::fs;
use std::path::Path;

use micromach::Node;
use micromach_lockstep::{Relay, SCENES};

const PINNED: &str = include_str!("../hashes.txt");

const ADVICE: &str =
    "the hashes have changed. Unless a model or the script was edited, raise SIMULATION_VERSION. Then:
    cargo run -q -p micromach-lockstep -- 10000 > crates/micromach-lockstep/hashes.txt";

/// What the script must reach at some point, if the hashes are to cover `^`, `ln`, dice, lots, instances and actions.
const REACHED: [(&str, &str); 12] = [
    ("arithmetic", "omens"),
    ("arithmetic", "clans"),
    ("guild", "heroes"),
    ("guild", "job"),
    ("guild", "relics"),
    ("guild", "resets"),
    ("idle", "gems"),
    ("idle", "dredge.owned"),
    ("idle", "camps"),
    ("simwar", "s2.attack"),
    ("tower_defence", "towers"),
    ("tower_defence", "creeps"),
];

#[test]
fn ten_thousand_steps_cut_by_saves_reach_the_pinned_hashes() {
    let (mut relay, mut unreached) = (Relay::resume(&[]).unwrap(), Vec::from(REACHED));
    for _ in 0..100 {
        relay = Relay::resume(&relay.baton().unwrap()).unwrap();
        relay.play(100).unwrap();
        for ((name, _), world) in SCENES.iter().zip(relay.worlds()) {
            unreached.retain(|(scene, path)| scene != name || world.get(Node::from_path(path)).unwrap() == 0);
        }
    }
    assert_eq!(unreached, []);
    assert!(relay.hashes().lines().eq(PINNED.lines()), "{ADVICE}");
}

#[test]
fn every_example_is_a_scene() {
    let examples = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples")).unwrap();
    for path in examples.map(|entry| entry.unwrap().path()) {
        let is_scene = SCENES.iter().any(|(name, _)| path.ends_with(format!("{name}.mm")));
        assert!(is_scene || path.extension().is_none_or(|it| it != "mm"), "add {} to SCENES", path.display());
    }
}
