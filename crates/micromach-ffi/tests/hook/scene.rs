//! A model, and the states in which its worlds meet a refusal.

use std::ptr::null_mut;

use micromach::{Node, Source};
use micromach_ffi::*;
use micromach_native::{Compiler, Library};

use crate::game::{Picture, Program, World, ok};
use crate::hook::{ALL, NONE, refusing};

/// Every model comes in two versions, which end in these. From one to the other, state is parked, renamed, converted
/// and added, and a request waits that the later one could not have made.
const EARLIER: &str = r#"table zodds = "zodds.csv"  choice zodd of zodds  pool zrelics at 3  pool zold at 2
    Zot { pool chips at 1  delay kiln by 3  auto source s  s --> kiln }  pool zots of Zot at 2
    pool zturned at 4  auto source zwell  drain zsink  zwell --> zturned  zturned --> zsink  zwell .*.> zsink"#;
const LATER: &str = "pool znew was zold  pool zadded at 1  real pool zturned  drain zsink  zturned --> zsink";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// It has just been opened from a save with no instances, and so has no reserves. The odd request still waits.
    Bare,
    /// It has been played, has watches, parked state and a backlog of events, and each reserve is full.
    Full,
    /// Like that, and it has the memory for transactions and quotes, which must now grow with the reserves.
    Prepared,
    /// Like that, in a transaction that will stand.
    Committing,
    /// Like that, in one that will not.
    Undoing,
    /// Like `Prepared`, but instances have begun in a step that was refused the space to work on them.
    Starved,
}

pub struct Scene {
    pub program: Program,
    pub earlier: Program,
    pub policy: u32,
    pub nodes: Vec<mm_node_info>,
    /// A save of the earlier version, with more in it than the stages have room for.
    pub save: Vec<u8>,
    /// A snapshot of this version, likewise. Both are of the other policy.
    pub snapshot: Vec<u8>,
    bare: Vec<u8>,
    played: Vec<u8>,
    /// How many requests the step after `Prepared` makes.
    requests_of_step: u64,
}

/// A world on its stage.
pub struct Game {
    pub world: World,
    /// What it was like when its events were last polled.
    pub picture: Picture,
    /// What an undo must bring back.
    pub beginning: Vec<u8>,
}

impl Scene {
    /// With an odd `variant` it keeps totals and is `ordered`.
    pub unsafe fn new(files: &[(&str, &str)], variant: u64) -> Self {
        let [earlier, program] = [EARLIER, LATER].map(|ending| {
            let more = [("ending.mm", ending), ("zodds.csv", "key\none\ntwo")];
            let program = Program::compile(&[files, &more[..if ending == LATER { 1 } else { 2 }]].concat());
            if variant % 2 == 1 { program.with_all_totals() } else { program }
        });
        let (policy, nodes) = ((variant % 2) as u32, program.nodes());
        let (save, snapshot, bare, played) = Default::default();
        let mut scene =
            Self { program, earlier, policy, nodes, save, snapshot, bare, played, requests_of_step: 0 };

        let [small, large] = [policy, 1 - policy].map(|policy| scene.earlier.start(policy));
        ok(mm_world_advance(small.0, 2, MM_UNLIMITED, null_mut()));
        ok(mm_world_reload(small.0, scene.program.0, null_mut()));
        let played = scene.program.open(&small.save());
        ok(mm_world_step(played.0));
        scene.played = played.save();
        for pool in scene.instance_pools() {
            small.instances(pool.node).into_iter().for_each(|it| _ = mm_world_despawn(small.0, it));
            mm_world_add(large.0, pool.node, MM_NO_INSTANCE, 9);
        }
        scene.bare = small.save();
        ok(mm_world_advance(large.0, 4, MM_UNLIMITED, null_mut()));
        scene.save = large.save();
        ok(mm_world_reload(large.0, scene.program.0, null_mut()));
        scene.snapshot = large.snapshot();

        let prepared = scene.stage(Stage::Prepared).world;
        scene.requests_of_step = refusing(NONE, || mm_world_step(prepared.0)).1;
        scene
    }

    /// Has its worlds run native code, which holds pointers to memory that a refusal may move.
    pub unsafe fn use_native(&self, files: &[(&str, &str)]) {
        let sources = files.iter().chain(&[("ending.mm", LATER)]).map(|(name, text)| Source::new(name, text));
        let mut twin = micromach::Program::compile(&Vec::from_iter(sources)).unwrap();
        if self.policy == MM_POLICY_ORDERED {
            twin = twin.with_totals(&Vec::from_iter(self.program.holders().map(Node::from_bits))).unwrap();
        }
        let library =
            Compiler::find().unwrap().with_flags("-O0").load(&Library::source(&twin, None)).unwrap();
        let (native, mut is_native) = (std::ptr::from_ref(library.native()).cast(), 0);
        assert_eq!(refusing(ALL, || mm_program_use_native(self.program.0, native, null_mut())), (MM_OK, 0));
        ok(mm_world_is_native(self.stage(Stage::Full).world.0, &mut is_native));
        assert_eq!(is_native, 1);
    }

    pub fn instance_pools(&self) -> impl Iterator<Item = &mm_node_info> {
        self.nodes.iter().filter(|it| it.definition.length > 0)
    }

    /// The others are left for the sweep to watch.
    fn watched(&self) -> impl Iterator<Item = &mm_node_info> {
        self.nodes.iter().step_by(3)
    }

    pub unsafe fn picture(&self, world: &World, stage: Stage) -> Picture {
        let mut picture = Picture::new();
        for pool in self.instance_pools() {
            picture.extend(world.instances(pool.node).into_iter().map(|it| ((pool.node, it), 0)));
        }
        for info in self.watched().filter(|it| stage != Stage::Bare && it.instance_pool == MM_NO_NODE) {
            ok(mm_world_get(world.0, info.node, 0, picture.entry((info.node, 0)).or_default()));
        }
        picture
    }

    /// It gives the same world every time, down to the room that it has.
    pub unsafe fn stage(&self, stage: Stage) -> Game {
        let world = if stage == Stage::Bare {
            self.program.open(&self.bare)
        } else {
            self.program.open(&self.played)
        };
        let mut game = Game { picture: self.picture(&world, stage), world, beginning: Vec::new() };
        if stage == Stage::Bare {
            return game;
        }
        let world = game.world.0;
        self.watched().for_each(|it| ok(mm_world_watch(world, it.node)));
        for pool in self.instance_pools() {
            let outer = game.world.instances(pool.instance_pool).first().copied().unwrap_or(MM_NO_INSTANCE);
            mm_world_spawn(world, pool.node, outer, 0, null_mut());
            refusing(ALL, || {
                (0..20).all(|tag| mm_world_spawn(world, pool.node, outer, tag, null_mut()) == MM_OK)
            });
        }
        if stage == Stage::Full {
            return game;
        }
        ok(mm_world_begin(world));
        ok(mm_world_commit(world));
        for info in self.nodes.iter().filter(|it| it.modifiers & MM_MODIFIER_USER != 0) {
            mm_world_quote(world, info.node, 0, null_mut(), 0, 1, null_mut(), null_mut(), 0, 0, &mut 0);
            mm_world_steps_until(world, info.node, 0, null_mut(), 0, 1, 100, &mut 0, &mut 0);
        }
        if stage == Stage::Starved {
            _ = refusing(self.requests_of_step.saturating_sub(1)..u64::MAX, || mm_world_step(world));
        } else if stage != Stage::Prepared {
            game.beginning = game.world.snapshot();
            ok(mm_world_begin(world));
        }
        game
    }
}
