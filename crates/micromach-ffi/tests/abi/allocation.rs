//! Every call that the header marks "Never allocates", on every example, whether it succeeds or fails.

use std::collections::BTreeMap;
use std::fs;
use std::mem::zeroed;
use std::path::Path;
use std::ptr::null_mut;

use micromach_ffi::*;

use crate::allocator::counting;
use crate::game::{Game, node};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
const FRAMES: u64 = 400;
const RESERVE: usize = 256;
const SHOP: &str = r#"table items = "items.csv"  choice last of items  real pool gold at 1e400 max 1e500
    Hero { real pool xp }  pool heroes of Hero at 2 max 9
    for item in items { user action buy[item](n in 1..9) { gold -n * 1e397-> drain  set last = item } }
    user action hire(n in 1..9) { new hero in heroes  source -n / 3-> hero.xp  require heroes < 5 "Enough" }"#;

/// Plays a model, and keeps for each call whether it has ever succeeded.
struct Player {
    model: String,
    succeeded: BTreeMap<&'static str, bool>,
}

macro_rules! call {
    ($player:ident, $function:ident($($argument:expr),*)) => {
        $player.note(stringify!($function), counting(|| $function($($argument),*)))
    };
}

impl Player {
    fn note(&mut self, function: &'static str, (status, allocations): (mm_status, u64)) {
        assert_eq!(allocations, 0, "{function} allocates on {}", self.model);
        assert_ne!(status, MM_ERROR_PANIC, "{function} panics on {}", self.model);
        *self.succeeded.entry(function).or_default() |= status == MM_OK;
    }

    unsafe fn play(&mut self, game: &Game) {
        let world = game.world;
        for info in &game.nodes {
            assert_eq!(mm_world_watch(world, info.node), MM_OK);
            mm_world_reserve(world, info.node, RESERVE as u32);
        }
        let (mut snapshot, mut size, mut done) = (vec![0u8; 1 << 20], 0, 0);
        // The first transaction and the first quote make their room.
        assert_eq!((mm_world_begin(world), mm_world_undo(world)), (MM_OK, MM_OK));
        for info in &game.nodes {
            let argument = mm_argument { number: 1, instance: MM_NO_INSTANCE };
            let instance = self.oldest(world, info.instance_pool);
            for count in [0, 1] {
                mm_world_quote(
                    world,
                    info.node,
                    instance,
                    &argument,
                    count,
                    1,
                    &mut 0,
                    null_mut(),
                    0,
                    0,
                    &mut 0,
                );
                mm_world_count_firings(world, info.node, instance, &argument, count, 1, &mut 0);
            }
        }
        for frame in 0..FRAMES {
            if frame % 5 == 2 {
                call!(self, mm_world_begin(world));
            }
            call!(self, mm_world_step(world));
            call!(self, mm_world_advance(world, frame % 50, 200, &mut done));
            let info = &game.nodes[frame as usize % game.nodes.len()];
            let instance = self.oldest(world, info.instance_pool);
            self.read(world, info, instance);
            self.act(world, info.node, instance, frame);
            self.shop(world, info.node, instance, frame);
            match frame % 10 {
                3 => call!(self, mm_world_undo(world)),
                7 => call!(self, mm_world_commit(world)),
                _ => {}
            }
            self.react(world, frame);
            match frame % 64 {
                0 => call!(self, mm_world_snapshot(world, snapshot.as_mut_ptr().cast(), 1 << 20, &mut size)),
                9 => call!(self, mm_world_restore(world, snapshot.as_ptr().cast(), size)),
                _ => call!(self, mm_world_restore(world, snapshot.as_ptr().cast(), size - 1)),
            }
        }
    }

    unsafe fn oldest(&mut self, world: *mut mm_world, pool: mm_node) -> mm_instance {
        let (mut all, mut count) = ([MM_NO_INSTANCE; RESERVE], 0);
        call!(
            self,
            mm_world_instances(world, pool, MM_NO_INSTANCE, all.as_mut_ptr(), RESERVE as u32, 8, &mut count)
        );
        all[0]
    }

    unsafe fn read(&mut self, world: *mut mm_world, info: &mm_node_info, instance: mm_instance) {
        let (mut values, mut text, mut word, mut count) = ([0; RESERVE], [0; 200], 0, 0);
        let (node, path, values) = (info.node, info.path, values.as_mut_ptr());
        call!(self, mm_world_find(world, path.data, path.length.into(), &mut word, &mut 0));
        call!(self, mm_world_find(world, c"no[1].such".as_ptr(), MM_NUL_TERMINATED, &mut word, &mut 0));
        call!(self, mm_world_get(world, node, instance, values));
        call!(self, mm_world_get_real(world, node, instance, &mut 0.0));
        call!(self, mm_world_get_capacity(world, node, instance, values));
        call!(self, mm_world_get_big(world, node, instance, &mut zeroed()));
        call!(self, mm_world_get_capacity_big(world, node, instance, &mut zeroed()));
        call!(self, mm_world_get_choice(world, node, instance, text.as_mut_ptr(), 200, &mut word));
        call!(self, mm_world_get_many(world, &node, &instance, 1, values, 8));
        call!(self, mm_world_get_all(world, node, values, RESERVE as u32, 8, &mut count));
        call!(self, mm_world_get_all(world, node, values, RESERVE as u32 / 2, 16, &mut count));
        call!(self, mm_world_get_tag(world, instance, &mut word));
        call!(self, mm_world_instance_number(world, instance, &mut word));
        call!(self, mm_world_outer_instance(world, instance, &mut word));
        call!(self, mm_world_step_number(world, &mut word));
        call!(self, mm_world_ended(world, &mut word));
        call!(self, mm_world_hash(world, &mut word));
        call!(self, mm_world_is_native(world, &mut 0));
        call!(self, mm_world_options(world, &mut zeroed(), size_of::<mm_options>() as u32));

        let program = mm_world_program(world);
        call!(self, mm_program_path(program, node, text.as_mut_ptr(), 200, &mut word));
        call!(self, mm_program_message(program, self::node("won"), 0, text.as_mut_ptr(), 200, &mut word));
        let status = |is_right| if is_right { MM_OK } else { MM_ERROR_OTHER };
        self.note(
            "mm_node_from_path",
            counting(|| status(mm_node_from_path(path.data, MM_NUL_TERMINATED) == node)),
        );
        self.note("mm_program_fingerprint", counting(|| status(mm_program_fingerprint(program) != 0)));
        self.note("mm_world_error", counting(|| status(*mm_world_error(world, &mut word) != 0)));
    }

    unsafe fn act(&mut self, world: *mut mm_world, node: mm_node, instance: mm_instance, frame: u64) {
        let (mut count, mut spawned) = (0, MM_NO_INSTANCE);
        call!(self, mm_world_can_fire(world, node, instance, &mut count));
        call!(self, mm_world_activate(world, node, instance));
        call!(self, mm_world_fire(world, node, instance, 3, &mut count));
        let argument = mm_argument { number: frame as i64 % 11, instance: MM_NO_INSTANCE };
        call!(self, mm_world_can_fire_with(world, node, instance, &argument, 1, &mut count));
        call!(self, mm_world_fire_with(world, node, instance, &argument, 1, 3, &mut count));
        call!(self, mm_world_refusal(world, &mut zeroed(), size_of::<mm_refusal>() as u32));
        call!(self, mm_world_add(world, node, instance, 2));
        call!(self, mm_world_set(world, node, instance, if frame.is_multiple_of(5) { 3 } else { i64::MIN }));
        let amount =
            mm_big { mantissa: 2.5, exponent: [0, 450, 450, 600, 450][frame as usize % 5], rest: 0.0 };
        call!(self, mm_world_set_big(world, node, instance, &amount));
        call!(self, mm_world_add_big(world, node, instance, &amount));
        call!(self, mm_world_spawn(world, node, instance, frame, &mut spawned));
        let first = mm_first { member: self::node("heroes.xp"), amount: 3, amount_big: mm_big::default() };
        call!(self, mm_world_spawn_with(world, node, instance, frame, &first, 1, &mut spawned));
        call!(self, mm_world_find_tag(world, node, frame, &mut spawned));
        call!(self, mm_world_set_tag(world, instance, frame));
        if frame.is_multiple_of(3) {
            call!(self, mm_world_despawn(world, instance));
        }
    }

    unsafe fn shop(&mut self, world: *mut mm_world, node: mm_node, instance: mm_instance, frame: u64) {
        let (argument, count) = (&mm_argument { number: 2, instance: MM_NO_INSTANCE }, frame as u32 / 7 % 2);
        let (mut lines, stride) = ([zeroed(); 16], size_of::<mm_quote_line>() as u32);
        let lines = lines.as_mut_ptr();
        call!(
            self,
            mm_world_quote(world, node, instance, argument, count, 3, &mut 0, lines, 16, stride, &mut 0)
        );
        call!(self, mm_world_count_firings(world, node, instance, argument, count, 50, &mut 0));
        let (mut totals, stride) = ([zeroed(); 16], size_of::<mm_total>() as u32);
        let (totals, period) = (totals.as_mut_ptr(), frame as u32 % 4);
        call!(self, mm_world_totals(world, node, period, totals, 16, stride, &mut 0));
        call!(self, mm_world_total(world, node, period, totals, stride));
        if frame.is_multiple_of(11) {
            call!(self, mm_world_clear_totals(world));
        }
    }

    unsafe fn react(&mut self, world: *mut mm_world, frame: u64) {
        let (mut events, stride) = ([mm_event::default(); 8], size_of::<mm_event>() as u32);
        call!(self, mm_world_poll_events(world, events.as_mut_ptr(), 8, stride, &mut 0));
        call!(self, mm_world_dropped_events(world, &mut 0));
        call!(self, mm_world_mute_events(world, frame.is_multiple_of(7).into()));
        call!(self, mm_world_faults(world, &mut 0));
        call!(self, mm_world_clear_faults(world));
    }
}

unsafe fn keep_totals(game: &Game) {
    let pools: Vec<_> = game.nodes.iter().filter(|it| it.kind == MM_KIND_POOL).map(|it| it.node).collect();
    let (plain, count, mut program) = (mm_world_program(game.world), pools.len() as u32, null_mut());
    assert_eq!(mm_program_with_totals(plain, pools.as_ptr(), count, &mut program, null_mut()), MM_OK);
    assert_eq!(mm_world_reload(game.world, program, null_mut()), MM_OK);
    mm_program_free(program);
}

/// The functions whose comments in the header make the promise.
fn promised() -> Vec<String> {
    let header = fs::read_to_string(Path::new(ROOT).join("include/micromach.h")).unwrap().replace('\r', "");
    let name = |item: &str| {
        let (comment, declaration) =
            item.split_at(item.rfind("\nmm_").or(item.rfind("\nconst ")).or(item.rfind("\nuint"))?);
        let name = declaration.split('(').next()?.rsplit([' ', '*']).next()?;
        comment.replace("\n//", "").contains("Never allocates").then(|| name.to_owned())
    };
    let mut names: Vec<_> = header.split("\n\n").filter_map(name).collect();
    // These make it for all but a world's first such call.
    names.extend(["mm_world_begin", "mm_world_count_firings", "mm_world_quote"].map(String::from));
    names.sort();
    names
}

#[test]
fn no_call_that_promises_so_allocates_on_any_example() {
    let mut player = Player { model: String::new(), succeeded: BTreeMap::new() };
    let files = fs::read_dir(Path::new(ROOT).join("examples")).unwrap().map(|entry| entry.unwrap().path());
    let examples = files.filter(|path| path.extension().is_some_and(|extension| extension == "mm"));
    let examples = examples.map(|path| (path.display().to_string(), fs::read(path).unwrap()));
    for (name, model) in examples.chain([("the shop".into(), SHOP.into())]) {
        for policy in [MM_POLICY_FAIR, MM_POLICY_ORDERED] {
            player.model = format!("{name} under policy {policy}");
            let (plain, counting) = (Game::start(&model, policy), Game::start(&model, policy));
            // SAFETY: every pointer is to a local or a live owner.
            unsafe {
                keep_totals(&counting);
                [plain, counting].iter().for_each(|game| player.play(game));
            }
        }
    }
    let succeeded: Vec<_> = player.succeeded.iter().filter_map(|(&name, &has)| has.then_some(name)).collect();
    assert_eq!(succeeded, promised());
}

#[test]
fn a_flood_of_events_is_told_without_allocating() {
    let model = b"pool camps of Camp at 700 max 700  auto any source found  found -150-> camps
        Camp { pool self at 4  auto drain age  self -0..2-> age  pool tents of Tent at 2 max 2 }
        Tent { pool beds }";
    let game = Game::start(model, MM_POLICY_FAIR);
    let (world, mut event, mut alive) = (game.world, mm_event::default(), 0);
    // SAFETY: the world is live, and the other pointers are to locals.
    unsafe {
        assert_eq!(mm_world_watch(world, node("camps.self")), MM_OK);
        let ((), allocations) = counting(|| {
            for steps in [0, 30, 1, 3] {
                assert_eq!(mm_world_advance(world, steps, MM_UNLIMITED, &mut 0), MM_OK);
                let (mut count, mut camps, size) = (0, 0, size_of::<mm_event>() as u32);
                while mm_world_poll_events(world, &mut event, 1, size, &mut count) == MM_OK && count == 1 {
                    alive +=
                        i64::from(event.kind == MM_EVENT_BEGAN) - i64::from(event.kind == MM_EVENT_ENDED);
                }
                assert_eq!(mm_world_get(world, node("camps"), MM_NO_INSTANCE, &mut camps), MM_OK);
                assert_eq!(alive, 3 * camps);
            }
        });
        let mut left_out = 0;
        assert_eq!(mm_world_dropped_events(world, &mut left_out), MM_OK);
        assert!(left_out > 0);
        assert_eq!(allocations, 0);
    }
}

#[test]
fn a_pool_allocates_only_when_it_outgrows_its_reserve() {
    let model = b"pool open of Person  pool bounded of Person max 500  Person() { pool age }";
    let (game, open, bounded) = (Game::start(model, MM_POLICY_FAIR), node("open"), node("bounded"));
    // SAFETY: the world is live.
    let set = |pool, amount| counting(|| unsafe { mm_world_set(game.world, pool, MM_NO_INSTANCE, amount) });
    assert_eq!(set(bounded, 500), (MM_OK, 0));
    // SAFETY: the world is live.
    assert_eq!(unsafe { mm_world_reserve(game.world, open, 1000) }, MM_OK);
    assert_eq!(set(open, 1000), (MM_OK, 0));
    assert!(matches!(set(open, 10_000), (MM_OK, 1..)));
}
