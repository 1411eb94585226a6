//! No refusal of memory aborts or leaks, unless it comes while compiling.

use std::ptr::null_mut;

use micromach_ffi::*;
use micromach_testkit::{Features, Shape, for_each_seed};

use crate::calls::{self, Outputs};
use crate::game::{Program, ok};
use crate::hook::{held, refusing};
use crate::scene::{Scene, Stage};
use crate::sweep::{Seen, Sweep};

const STAGES: [Stage; 6] =
    [Stage::Bare, Stage::Full, Stage::Prepared, Stage::Committing, Stage::Undoing, Stage::Starved];

/// Instances begin in a step, a wave and an action, with others inside them.
const CAMPS: &str = r#"table items = "items.csv"  choice last of items  real pool gold at 500
    Tent { pool beds at 1  delay nap by 2  auto source dusk  dusk --> nap }
    Camp(ref gold) { inout pool rank at 1  pool tents of Tent at (1 + min(gold, 1)) }
    pool camps of Camp(gold) at 1  auto source settle  settle --> camps
    user converter found  gold -2-> found  found --> camps
    for item in items { user action buy[item](n in 1..3) { gold -n * item.price-> drain  set last = item } }
    user action raid(old in camps) { remove old  for n in 1..2 { new camp in camps  set camp.rank = 1 dice } }
    user action crown { require camps > 50 }
    assert ranked : sum(camps.rank) >= 0 "Ranked"  end lost : gold < 1 "Broke""#;
const FILES: [(&str, &str); 2] = [("camps.mm", CAMPS), ("items.csv", "item,price\nore,2")];

/// The calls that may abort, and those that cannot allocate as they only copy or store what they are given.
const NOT_SWEPT: [&str; 9] = [
    "mm_program_compile",
    "mm_program_amend",
    "mm_program_with_overrides",
    "mm_program_with_totals",
    "mm_set_allocator",
    "mm_options_init",
    "mm_report_diagnostics",
    "mm_report_changes",
    // `Scene::use_native` makes this one with all memory refused.
    "mm_program_use_native",
];

fn node(path: &str) -> mm_node {
    micromach::Node::from_path(path).to_bits()
}

/// Each function of the header that gives a status, and whether it is marked "Never allocates".
fn declared() -> Vec<(&'static str, bool)> {
    let mut parts = include_str!("../../../../include/micromach.h").split("\nmm_status ");
    let mut before = parts.next().unwrap();
    let describe = |part: &'static str| {
        let comment =
            std::mem::replace(&mut before, part).lines().rev().take_while(|it| it.starts_with("//"));
        let comment = comment.fold(String::new(), |rest, line| line[2..].trim_end().to_owned() + &rest);
        (part.split('(').next().unwrap(), comment.contains("Never allocates"))
    };
    parts.map(describe).collect()
}

unsafe fn sweep_play(scene: &Scene, stages: &[Stage], seen: &mut Seen) {
    for &stage in stages {
        Sweep { scene, stage }.all(&calls::in_play(scene, &scene.stage(stage).world), seen);
    }
}

/// Each try needs a new program, as that keeps what it has listed.
unsafe fn sweep_programs(seen: &mut Seen) {
    let model = r#"table items = "items.csv"  choice last of items  end won : last == last "Won"
        for item in items { user action buy[item](n in 1..3) { set last = item } }"#;
    for call in ["last", "buy", "buy.ore", "won"].into_iter().flat_map(|path| calls::on_programs(node(path)))
    {
        for nth in 0.. {
            let (before, mut out) = (held(), Outputs::UNWRITTEN);
            let world = Program::compile(&[("lists.mm", model), FILES[1]]).start(MM_POLICY_FAIR);
            let (status, asked) = refusing(nth..u64::MAX, || (call.make)(world.0, &mut out));
            if asked <= nth {
                seen.succeeded.extend((status == MM_OK).then_some(call.name));
                break;
            }
            assert!(status == MM_ERROR_OUT_OF_MEMORY && out == Outputs::UNWRITTEN, "{}", call.name);
            assert!(
                [MM_OK, MM_ERROR_UNKNOWN_NODE].contains(&(call.make)(world.0, &mut out)),
                "{}",
                call.name
            );
            drop(world);
            assert_eq!(held(), before, "{} leaks", call.name);
            seen.ran_out.insert(call.name);
        }
    }
}

#[test]
fn every_call_in_the_header_survives_each_refusal() {
    let mut seen = Seen::default();
    // SAFETY: every pointer is to a local or a live owner.
    unsafe {
        let scene = Scene::new(&FILES, 1);
        sweep_play(&scene, &STAGES, &mut seen);
        Sweep { scene: &scene, stage: Stage::Prepared }.all(&calls::on_whole_worlds(&scene), &mut seen);
        sweep_programs(&mut seen);
    }
    let declared = declared();
    let swept = declared.iter().filter(|(name, _)| !NOT_SWEPT.contains(name));
    let untried = Vec::from_iter(swept.clone().filter(|(name, _)| !seen.succeeded.contains(name)));
    assert!(untried.is_empty(), "these have never succeeded: {untried:?}");
    // These have made no promise, but ask for nothing.
    let frugal = ["mm_world_unwatch", "mm_world_forget", "mm_world_forget_all"];
    let may_allocate = swept.filter(|(name, never_allocates)| !never_allocates && !frugal.contains(name));
    let spared = Vec::from_iter(may_allocate.filter(|(name, _)| !seen.ran_out.contains(name)));
    assert!(spared.is_empty(), "these have never been refused: {spared:?}");
}

#[test]
fn native_code_survives_each_refusal() {
    // SAFETY: every pointer is to a local or a live owner.
    unsafe {
        let scene = Scene::new(&FILES, 0);
        scene.use_native(&FILES);
        sweep_play(&scene, &[Stage::Undoing], &mut Seen::default());
    }
}

#[test]
fn a_long_delay_and_a_long_wait_survive_each_refusal() {
    let model = "auto source s  delay d by 200000  pool done  s --> d  d --> done  pool gold  s --> gold
        user converter post  gold -140-> post  post --> d";
    // SAFETY: every pointer is to a local or a live owner.
    unsafe {
        let (scene, mut seen) = (Scene::new(&[("post.mm", model)], 0), Seen::default());
        for stage in STAGES {
            Sweep { scene: &scene, stage }.all(&calls::waiting(node("post")), &mut seen);
        }
        assert!(seen.ran_out.contains("mm_world_advance"));
        sweep_play(&scene, &[Stage::Prepared, Stage::Undoing], &mut seen);
    }
}

#[test]
fn random_games_survive_each_refusal() {
    let growing = Features::SPAWNED | Features::TURNOVER | Features::USERS;
    let shape = |seed| Shape {
        nodes: 4,
        members: 3,
        instances: 3,
        ..Shape::game(seed).with(growing).with(Features::TIGHT_BUDGET)
    };
    for_each_seed(1, shape, |case| {
        let files = case.files.iter().map(|(name, text)| (*name, &text[..]));
        let files = Vec::from_iter([("model.mm", &case.text[..])].into_iter().chain(files));
        // SAFETY: every pointer is to a local or a live owner.
        unsafe {
            let (scene, stage) =
                (Scene::new(&files, case.seed), STAGES[case.seed as usize / 2 % STAGES.len()]);
            if case.seed % 3 == 2 {
                scene.use_native(&files);
            }
            sweep_play(&scene, &[stage], &mut Seen::default());
            Sweep { scene: &scene, stage }.all(&calls::on_whole_worlds(&scene), &mut Seen::default());
        }
    });
}

#[test]
fn a_poisoned_world_stays_so_until_it_gets_the_memory_to_recover() {
    // SAFETY: every pointer is to a local or a live owner.
    unsafe {
        let world = Program::compile(&FILES).start(MM_POLICY_FAIR);
        let (snapshot, save) = (world.snapshot(), world.save());
        let restore = || mm_world_restore(world.0, snapshot.as_ptr().cast(), snapshot.len() as u64);
        let load = || mm_world_load(world.0, save.as_ptr().cast(), save.len() as u64, null_mut());
        for recover in [&restore as &dyn Fn() -> mm_status, &load] {
            ok(mm_world_step(world.0));
            ok(mm_world_begin(world.0));
            assert_eq!(panic_in_world(world.0), MM_ERROR_PANIC);
            let (before, mut nth) = (held(), 0);
            while refusing(nth..u64::MAX, recover).0 == MM_ERROR_OUT_OF_MEMORY {
                assert_eq!((mm_world_step(world.0), held()), (MM_ERROR_POISONED, before));
                nth += 1;
            }
            assert!(nth > 0 && world.snapshot() == snapshot);
        }
    }
}
