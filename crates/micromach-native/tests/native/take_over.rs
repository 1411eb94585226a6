//! Which code runs, and when the interpreter takes over.

use micromach::{Node, Options, Policy, Program, World};
use micromach_native::{Compiler, Error, Library};
use micromach_testkit::{assert_same_state, compile, compile_with};

use crate::twins::PLAIN;

const MINE: &str = r#"
    table rates = "rates.csv"
    auto source mine  pool gold  mine -rates.gold.n-> gold
    user source hand  pool gems  hand -7001-> gems
    pool wood  auto action chop { source -7002-> wood }
    pool fish  user action angle { source -7003-> fish }"#;

fn mine(rate: u32) -> Program {
    compile_with(MINE, &[("rates.csv", format!("key,n\ngold,{rate}\n"))])
}

fn build(program: &Program, policy: Option<Policy>) -> Library {
    PLAIN.load(&Library::source(program, policy)).unwrap()
}

fn start(program: &Program) -> World {
    World::new(program, Options::default()).unwrap()
}

/// The other tests trust `is_native`. Here the C has other rates than the model, and those are what count.
#[test]
fn the_c_is_what_runs_steps_firings_and_actions() {
    let program = mine(7000);
    let forge = |source: String, n| source.replace(&format!("700{n}"), &format!("900{n}"));
    let forged = (0..4).fold(Library::source(&program, None), forge);
    let mut world = start(&program);
    assert!(!world.is_native());
    PLAIN.load(&forged).unwrap().attach(&program).unwrap();
    assert!(world.is_native(), "a world that has started goes over to it");

    world.step().unwrap();
    for button in ["hand", "angle"] {
        world.fire(Node::from_path(button), 1).unwrap();
    }
    let amounts = ["gold", "gems", "wood", "fish"].map(|path| world.get(Node::from_path(path)).unwrap());
    assert_eq!(amounts, [9000, 9001, 9002, 9003]);
}

#[test]
fn the_interpreter_takes_over_for_a_patched_table_and_hands_back() {
    let (shipped, patched) = (mine(3), mine(4));
    let library = build(&shipped, None);
    library.attach(&shipped).unwrap();
    assert!(matches!(library.attach(&patched), Err(Error::Unfit)));

    let (mut world, mut plain) = (start(&shipped), start(&mine(3)));
    for (program, rate) in [(&shipped, 3), (&patched, 4), (&shipped, 3)] {
        world.reload(program).unwrap();
        plain.reload(&mine(rate)).unwrap();
        [&mut world, &mut plain].into_iter().for_each(|world| world.step().unwrap());
        assert_eq!(world.is_native(), rate == 3);
        assert_same_state(&world, &plain);
    }
    assert_eq!(world.get(Node::from_path("gold")), Ok(10));
}

#[test]
fn comments_spacing_and_messages_may_change() {
    let library = build(&compile(r#"auto source s pool a s --> a assert low : a < 9 "old""#), None);
    let program = compile("// Reworded.\nauto source s\npool a\ns --> a\nassert low : a < 9 \"new\"");
    library.attach(&program).unwrap();
    assert!(start(&program).is_native());
}

#[test]
fn a_policy_that_was_left_out_is_interpreted() {
    let program = mine(3);
    build(&program, Some(Policy::Ordered)).attach(&program).unwrap();
    for policy in [Policy::Ordered, Policy::Fair] {
        let mut world = World::new(&program, Options::default().policy(policy)).unwrap();
        world.step().unwrap();
        assert_eq!(
            (world.is_native(), world.get(Node::from_path("gold"))),
            (policy == Policy::Ordered, Ok(3))
        );
    }
}

#[test]
fn each_policy_may_have_a_file_of_its_own() {
    let (program, policies) = (mine(3), [Policy::Ordered, Policy::Fair]);
    policies.iter().for_each(|&policy| build(&mine(3), Some(policy)).attach(&program).unwrap());
    for policy in policies {
        assert!(World::new(&program, Options::default().policy(policy)).unwrap().is_native(), "{policy:?}");
    }
}

#[test]
fn a_request_from_an_earlier_model_does_not_end_native_code() {
    let mut world = start(&compile("auto source a  source b  pool p  a --> p  b -5-> p  a .*.> b"));
    world.step().unwrap();
    let program = compile("auto source a  source b  pool p  a --> p  b -5-> p");
    build(&program, None).attach(&program).unwrap();
    world.reload(&program).unwrap();
    let mut frame = vec![0; world.snapshot_size()];
    world.snapshot(&mut frame).unwrap();
    let counted = allocation_counter::measure(|| {
        for _ in 0..2 {
            world.restore(&frame).unwrap();
            for expected in [(Ok(7), false), (Ok(8), true), (Ok(9), true)] {
                world.step().unwrap();
                assert_eq!((world.get(Node::from_path("p")), world.is_native()), expected);
            }
        }
    });
    assert_eq!(counted.count_total, 0);
}

/// It has a request that the program which it gives cannot make.
fn with_an_old_request() -> (World, Program) {
    let model = "auto source a  source b  pool p  a --> p  b -5-> p
        Hut(ref p) { auto pool food max 9  p -1 + food * food-> food }  pool huts of Hut(p) at 2";
    let (mut world, program) = (start(&compile(&format!("{model}  a .*.> b"))), compile(model));
    world.step().unwrap();
    world.reload(&program).unwrap();
    (world, program)
}

#[test]
fn code_that_comes_after_such_a_request_is_run() {
    let (mut world, program) = with_an_old_request();
    (0..3).for_each(|_| world.step().unwrap());
    build(&program, None).attach(&program).unwrap();
    assert!(world.is_native());
}

#[test]
fn a_reserve_that_comes_after_such_a_request_holds_for_native_code() {
    let (mut world, program) = with_an_old_request();
    build(&program, None).attach(&program).unwrap();
    world.reserve(Node::from_path("huts"), 5000).unwrap();
    let counted = allocation_counter::measure(|| (0..3).for_each(|_| world.step().unwrap()));
    assert_eq!((counted.count_total, world.is_native()), (0, true));
}

#[test]
fn code_with_packed_structs_is_refused() {
    let (program, compiler) = (mine(3), Compiler::find().unwrap().with_flags("-fpack-struct"));
    let library = compiler.load(&Library::source(&program, None)).unwrap();
    assert!(matches!(library.attach(&program), Err(Error::Unfit)));
}
