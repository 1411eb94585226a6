//! Refuses each request of a call in turn, and holds the world to what the header says of that.

use std::collections::BTreeSet;
use std::ops::Range;
use std::ptr::null_mut;

use micromach_ffi::*;

use crate::calls::{Call, Outputs};
use crate::game::{World, list, ok};
use crate::hook::{ALL, NONE, held, refusing};
use crate::scene::{Game, Scene, Stage};

/// After a refusal, these go on without what they were refused.
const GOING_ON: [&str; 5] =
    ["mm_world_step", "mm_world_advance", "mm_world_fire", "mm_world_fire_with", "mm_world_reset"];

/// What the sweeps have seen of each call, by its name.
#[derive(Default)]
pub struct Seen {
    pub succeeded: BTreeSet<&'static str>,
    pub ran_out: BTreeSet<&'static str>,
}

/// All that a game can tell of a world, now and as it plays on.
#[derive(Debug, Default, PartialEq)]
struct Sequel {
    statuses: Vec<mm_status>,
    numbers: Vec<u64>,
    events: Vec<mm_event>,
    states: Vec<Vec<u8>>,
}

pub struct Sweep<'a> {
    pub scene: &'a Scene,
    pub stage: Stage,
}

/// Says what was being tried, should it fail.
struct Trying<'a>(Stage, &'a Call<'a>, Range<u64>);

impl Drop for Trying<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let Self(stage, Call { name, about, .. }, refused) = self;
            eprintln!("{name}({about}) on a world that is {stage:?}, with requests {refused:?} refused");
        }
    }
}

/// How many of the instances that begin and end between two polls a full queue tells of depends on the reserves.
fn without_the_fleeting(mut events: Vec<mm_event>) -> Vec<mm_event> {
    let [begun, ended] = [MM_EVENT_BEGAN, MM_EVENT_ENDED]
        .map(|kind| BTreeSet::from_iter(events.iter().filter(|it| it.kind == kind).map(|it| it.instance)));
    events.retain(|it| !begun.contains(&it.instance) || !ended.contains(&it.instance));
    events
}

impl Sweep<'_> {
    pub unsafe fn all(&self, calls: &[Call<'_>], seen: &mut Seen) {
        let (mut game, mut out) = (self.scene.stage(self.stage), Outputs::UNWRITTEN);
        let state = game.world.snapshot();
        for call in calls {
            let _trying = Trying(self.stage, call, NONE);
            let (status, requests) = refusing(NONE, || (call.make)(game.world.0, &mut out));
            assert!(![MM_ERROR_PANIC, MM_ERROR_OUT_OF_MEMORY].contains(&status), "{}", game.world.error());
            seen.succeeded.extend((status == MM_OK).then_some(call.name));
            if requests > 0 {
                let before = held();
                let has_run_out = self.each_request(call, requests);
                assert_eq!(held(), before, "memory has leaked");
                seen.ran_out.extend(has_run_out.then_some(call.name));
            }
            let only_reads = ["_get", "_find", "_total"].iter().any(|it| call.name.contains(it));
            if requests > 0 || (status == MM_OK && !only_reads) || game.world.snapshot() != state {
                game = self.scene.stage(self.stage);
            }
        }
    }

    /// Tells whether the call ever gave `MM_ERROR_OUT_OF_MEMORY`.
    unsafe fn each_request(&self, call: &Call<'_>, requests: u64) -> bool {
        let (mut game, mut right) = (self.scene.stage(self.stage), Outputs::UNWRITTEN);
        let (state, step) = (game.world.snapshot(), game.world.number(mm_world_step_number));
        let right_status = (call.make)(game.world.0, &mut right);
        let after_call = self.sequel(&game.world, call);
        let after_nothing = self.sequel(&self.scene.stage(self.stage).world, call);
        game = self.scene.stage(self.stage);

        let (mut has_run_out, mut nth, mut end) = (false, 0, u64::MAX);
        while nth < requests {
            let (_trying, mut out, before) = (Trying(self.stage, call, nth..end), Outputs::UNWRITTEN, held());
            let (status, asked) = refusing(nth..end, || (call.make)(game.world.0, &mut out));
            let has_same_room = held() == before;
            // A call that asks again may do something else if only the one request is refused.
            (nth, end) =
                if asked > nth + 1 && end == u64::MAX { (nth, nth + 1) } else { (nth + 1, u64::MAX) };

            if status != MM_ERROR_OUT_OF_MEMORY {
                assert!(status == right_status && out == right, "it gives {status}: {}", game.world.error());
                assert_eq!(self.sequel(&game.world, call), after_call);
            } else {
                has_run_out = true;
                assert!(out == Outputs::UNWRITTEN, "it has written an output");
                let has_report = ["mm_world_new", "mm_world_from_save"].contains(&call.name);
                assert!(has_report || game.world.error().contains("refused to give more memory"));
                let has_same_state = game.world.snapshot() == state;
                // Such a world will do for the next try. Its sequel is still to come.
                if has_same_room && has_same_state && nth < requests && !GOING_ON.contains(&call.name) {
                    continue;
                }
                let has_stepped = game.world.number(mm_world_step_number) != step;
                if GOING_ON.contains(&call.name) && (has_stepped || call.name != "mm_world_step") {
                    self.check_going_on(game, call);
                } else {
                    assert!(has_same_state, "the state has changed");
                    assert_eq!(self.sequel(&game.world, call), after_nothing);
                }
            }
            game = self.scene.stage(self.stage);
        }
        has_run_out
    }

    unsafe fn close_transaction(&self, world: &World) -> mm_status {
        if self.stage == Stage::Undoing { mm_world_undo(world.0) } else { mm_world_commit(world.0) }
    }

    /// A step shows any watch that should not be there, and the call again any room that is only half made.
    unsafe fn sequel(&self, world: &World, call: &Call<'_>) -> Sequel {
        let (mut sequel, mut out) = (Sequel::default(), Outputs::UNWRITTEN);
        let mut note = |status| {
            let mut faults = 0;
            ok(mm_world_faults(world.0, &mut faults));
            sequel.statuses.push(status);
            sequel.numbers.push(faults.into());
            sequel.events.extend(without_the_fleeting(world.events()));
            sequel.states.push(world.snapshot());
        };
        note(MM_OK);
        note(mm_world_step(world.0));
        note((call.make)(world.0, &mut out));
        note(self.close_transaction(world));
        note(mm_world_step(world.0));
        assert!(!sequel.statuses.contains(&MM_ERROR_PANIC), "{}", world.error());
        for info in &self.scene.nodes {
            let totals = list(|all, capacity, stride, count| {
                mm_world_totals(world.0, info.node, MM_PERIOD_RUNNING, all, capacity, stride, count)
            });
            sequel.numbers.extend(
                totals.iter().flat_map(|it| [it.earned, it.spent, it.lost]).map(|it| it.whole as u64),
            );
        }
        sequel.states.push(world.save());
        sequel
    }

    /// The world is not the one that it would have been, but it is whole, and the game hears what it has.
    unsafe fn check_going_on(&self, Game { world, mut picture, beginning }: Game, call: &Call<'_>) {
        if call.name == "mm_world_reset" {
            picture = self.scene.picture(&world, self.stage);
            picture.retain(|&(_, instance), _| instance == MM_NO_INSTANCE);
        }
        let (status, _) = refusing(ALL, || mm_world_step(world.0));
        assert!([MM_OK, MM_ERROR_OUT_OF_MEMORY].contains(&status), "{}", world.error());
        assert!(refusing(ALL, || self.close_transaction(&world)).0 == MM_OK || beginning.is_empty());
        assert!(self.stage != Stage::Undoing || world.snapshot() == beginning, "the undo has left a trace");
        world.update(&mut picture);
        assert_eq!(picture, self.scene.picture(&world, self.stage));

        let twin = self.scene.program.open(&world.save());
        for world in [&world, &twin] {
            ok(mm_world_advance(world.0, 2, MM_UNLIMITED, null_mut()));
        }
        assert_eq!(world.number(mm_world_hash), twin.number(mm_world_hash));
    }
}
