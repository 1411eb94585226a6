//! Real amounts, choices, families and parameters, as a game sees them.

use micromach::{BigNumber, Domain, Error, EventKind, Faults, Kind, Node, Options, Program, Source, World};

use crate::support::events;

const GOLD: Node = Node::from_path("gold");

fn compile(model: &str) -> Program {
    let table = Source::new("items.csv", "Item,Price\nIron Ore,2\nRope,4\n");
    Program::compile(&[Source::new("model.mm", model), table]).unwrap_or_else(|error| panic!("{error}"))
}

fn start(model: &str) -> World {
    World::new(&compile(model), Options::default()).unwrap()
}

fn big(mantissa: f64, exponent: i64) -> BigNumber {
    BigNumber::new(mantissa, exponent).unwrap()
}

fn kinds(world: &mut World) -> Vec<EventKind> {
    events(world).iter().map(|event| event.kind).collect()
}

fn changed(old: i64, new: i64) -> EventKind {
    EventKind::Changed { old, new }
}

#[test]
fn every_call_reads_a_real_pool_as_a_number() {
    let mut world = start(
        "real pool gold at 2.75 max 1e400  Hero { real pool xp at 1.5 max 7.5 }  pool heroes of Hero at 2",
    );
    assert_eq!(
        (world.get(GOLD), world.get_real(GOLD), world.get_big(GOLD)),
        (Ok(2), Ok(2.75), Ok(big(2.75, 0)))
    );
    assert_eq!(world.capacity_big(GOLD), Ok(Some(big(1.0, 400))));
    let (xp, mut all) = (world.locate("heroes[2].xp").unwrap(), [0; 2]);
    world.add(xp, 3).unwrap();
    assert_eq!((world.get_all(xp.node, &mut all), all), (Ok(2), [1, 4]));
    assert_eq!((world.capacity(xp), world.get_real(xp)), (Ok(Some(7)), Ok(4.5)));

    world.set(GOLD, 5).unwrap();
    assert_eq!(world.get_real(GOLD), Ok(5.0));
    world.add_big(GOLD, big(1.5, 399)).unwrap();
    assert_eq!((world.get_big(GOLD).unwrap().parts(), world.faults()), ((1.5, 399), Faults::empty()));
    assert_eq!((world.get(GOLD), world.faults()), (Ok(i64::MAX), Faults::OVERFLOW));
}

#[test]
fn a_real_pool_keeps_to_its_bounds_and_lands_on_them() {
    let mut world = start("real pool gold at 0.3 min 0.1 max 0.7");
    // In binary64, 0.3 - 0.1 is less than 0.2.
    world.add_big(GOLD, big(-0.2, 0)).unwrap();
    assert_eq!(world.get_real(GOLD), Ok(0.1));
    let below = Error::RealOutOfBounds { pool: GOLD, bound: big(0.1, 0), is_above: false };
    let above = Error::RealOutOfBounds { pool: GOLD, bound: big(0.7, 0), is_above: true };
    assert_eq!((world.add_big(GOLD, big(-1.0, -30)), world.set(GOLD, 0)), (Err(below), Err(below)));
    assert_eq!((world.add(GOLD, 1), world.set_big(GOLD, big(0.71, 0))), (Err(above), Err(above)));
    assert_eq!(world.program().explain(above).to_string(), "`gold` cannot hold more than 0.7");
    (0..6).for_each(|_| world.add_big(GOLD, big(0.1, 0)).unwrap());
    assert_eq!(world.get_real(GOLD), Ok(0.7));
}

#[test]
fn a_real_pool_above_its_max_may_move_towards_it() {
    let mut world = start("pool cap at 9  real pool gold at 8.5 max (cap)");
    world.set(Node::from_path("cap"), 2).unwrap();
    world.set_big(GOLD, world.get_big(GOLD).unwrap()).unwrap();
    world.add(GOLD, 0).unwrap();
    world.add(GOLD, -1).unwrap();
    assert!(world.add_big(GOLD, big(0.5, 0)).is_err());
    assert_eq!(world.get_real(GOLD), Ok(7.5));
}

#[test]
fn a_step_and_a_reload_go_on_from_an_amount_that_the_game_has_set() {
    let mut world = start("real pool gold at 1  real pool rate at 1  auto source mine  mine -rate-> gold");
    let rate = Node::from_path("rate");
    world.step().unwrap();
    world.set_big(rate, big(2.0, 400)).unwrap();
    world.step().unwrap();
    assert_eq!(world.get_big(GOLD), Ok(big(2.0, 400)));
    world.reload(&compile("real pool gold  real pool rate at 3")).unwrap();
    assert_eq!(world.get_big(rate), Ok(big(2.0, 400)));
}

#[test]
fn a_whole_pool_gets_the_whole_part_of_a_big_number() {
    let mut world = start("pool gold");
    world.set_big(GOLD, big(7.9, 0)).unwrap();
    world.add_big(GOLD, big(1.0, 3)).unwrap();
    for result in [world.set_big(GOLD, big(1.0, 19)), world.add_big(GOLD, big(1.0, 400))] {
        assert!(matches!(result, Err(Error::OutOfBounds { .. })));
    }
    assert_eq!(world.get(GOLD), Ok(1007));
}

#[test]
fn every_change_of_a_real_amount_is_told() {
    for capacity in [1, 64] {
        let model = "Hero { real pool xp  auto source drill  drill -0.25-> xp }  pool heroes of Hero at 2
            real pool gold at 1  let double = 2 * gold";
        let mut world = World::new(&compile(model), Options::default().event_capacity(capacity)).unwrap();
        for path in ["heroes.xp", "gold", "double"] {
            world.watch(Node::from_path(path)).unwrap();
        }
        events(&mut world);
        world.step().unwrap();
        assert_eq!(kinds(&mut world), [changed(0, 0); 2]);
        world.add_big(GOLD, big(0.25, 0)).unwrap();
        assert_eq!(kinds(&mut world), [changed(1, 1)]);
        world.set_big(GOLD, big(1.0, 400)).unwrap();
        assert_eq!(kinds(&mut world), [changed(1, i64::MAX), changed(2, i64::MAX)]);
        world.set_big(GOLD, big(2.0, 400)).unwrap();
        assert_eq!(kinds(&mut world), [changed(i64::MAX, i64::MAX); 2]);
        world.add(GOLD, 1).unwrap();
        assert_eq!(kinds(&mut world), []);
    }
}

#[test]
fn a_reload_tells_only_what_it_does_to_a_real_amount() {
    let mut world = start("pool gold");
    world.set(GOLD, 5).unwrap();
    world.watch(GOLD).unwrap();
    world.reload(&compile("real pool gold")).unwrap();
    assert_eq!(kinds(&mut world), []);

    let mut world = start("real pool gold at 5.25");
    world.watch(GOLD).unwrap();
    world.reload(&compile("real pool gold at 5.5")).unwrap();
    assert_eq!(kinds(&mut world), [changed(5, 5)]);
}

#[test]
fn only_an_action_changes_a_choice_and_watches_hear_both() {
    let mut world = start(
        r#"table items = "items.csv"  choice held of items  pool gold  user action swap { set held = "rope" }"#,
    );
    let [held, swap] = ["held", "swap"].map(Node::from_path);
    let info = world.program().node(held).unwrap();
    assert_eq!((info.kind(), info.keys().collect()), (Some(Kind::Choice), vec!["iron_ore", "rope"]));
    assert_eq!((world.choice(held), world.choice(GOLD)), (Ok("iron_ore"), Err(Error::NotChoice(GOLD))));
    assert_eq!(world.set(held, 1), Err(Error::NotPool(held)));

    world.watch(held).unwrap();
    world.watch(swap).unwrap();
    world.fire(swap, 1).unwrap();
    assert_eq!(kinds(&mut world), [EventKind::Acted, changed(0, 1)]);
    assert_eq!((world.choice(held), world.get(held), world.get(swap)), (Ok("rope"), Ok(1), Ok(0)));
    world.activate(swap).unwrap();
    world.step().unwrap();
    assert_eq!(kinds(&mut world), [EventKind::Acted]);
}

#[test]
fn a_family_lists_its_members_and_paths_tell_subscripts_from_instances() {
    let world = start(
        r#"table items = "items.csv"  Tent { for n in -1..0 { pool bed[n] at (n + 5) } }  Stall { pool sold at 9 }
        for item in items { Stall shop[item]() }
        for n in 2..3 { pool cell[n] at (10 * n)  pool camps[n] of Tent at 2 }"#,
    );
    let members = |path| -> Option<Vec<_>> {
        Some(world.program().members(Node::from_path(path))?.map(|it| it.to_string()).collect())
    };
    assert_eq!(members("shop").unwrap(), ["shop.iron_ore", "shop.rope"]);
    assert_eq!(members("camps[3].bed").unwrap(), ["camps[3].bed[-1]", "camps[3].bed[0]"]);
    assert_eq!(members("cell[2]"), None);

    let get = |path| world.get(world.locate(path)?);
    assert_eq!((get("cell[3]"), get("shop.rope.sold"), get("camps[3][2].bed[-1]")), (Ok(30), Ok(9), Ok(4)));
    assert_eq!(get("cell[4]"), Err(Error::UnknownNode(Node::from_path("cell[4]"))));
    assert_eq!(
        get("camps[3][7]"),
        Err(Error::UnknownNumber { pool: Node::from_path("camps[3]"), number: 7 })
    );
    let whole_family = world.program().explain(get("cell").unwrap_err()).to_string();
    assert_eq!(whole_family, "`cell` is a family: name one of its members");
}

#[test]
fn an_action_lists_its_parameters_and_cannot_then_be_activated() {
    let mut world = start(
        "Hero { pool xp }  pool heroes of Hero  timer rest at 3  real pool gold
        user action train(hero in heroes, n in 1..5) { source -n-> hero.xp }",
    );
    let (program, train) = (world.program().clone(), Node::from_path("train"));
    let parameters: Vec<_> =
        program.node(train).unwrap().parameters().map(|it| (it.name, it.domain)).collect();
    let heroes = Domain::Instance(Node::from_path("heroes"));
    assert_eq!(parameters, [("hero", heroes), ("n", Domain::Whole { min: 1, max: 5 })]);
    assert_eq!(world.activate(train), Err(Error::ArgumentCount { node: train, expected: 2 }));

    let listed: Vec<_> = program.nodes().map(|node| format!("{} {}", node.path(), node.is_real())).collect();
    assert_eq!(listed, ["heroes.xp false", "heroes false", "rest false", "gold true", "train false"]);
}

#[test]
fn a_refusal_tells_a_real_shortfall() {
    let mut world = start(
        "real pool gold at 100 max 100.5  real pool dust at 0.75  pool coins at 1
        user action near { gold -100.1-> drain }   user action far { gold -1.05e400-> drain }
        user action fill { source -0.75-> gold }   user action mint { dust --> coins }
        user action melt { coins --> gold }        user action pay { coins -3-> drain }
        user action rare { coins -1e30-> drain }   user all drain gulp  dust -3.25-> gulp",
    );
    for (button, words, amount, amount_big) in [
        ("near", "`gold` lacks 0.1", 1, big(100.1 - 100.0, 0)),
        ("far", "`gold` lacks 1.05e400", i64::MAX, big(1.05, 400)),
        ("fill", "`gold` has no room for 0.25 more", 1, big(0.25, 0)),
        ("mint", "`dust` lacks 0.25", 1, big(0.25, 0)),
        ("melt", "`gold` has no room for 0.5 more", 1, big(0.5, 0)),
        ("gulp", "`dust` lacks 2.5", 3, big(2.5, 0)),
        ("pay", "`coins` lacks 2", 2, big(2.0, 0)),
        ("rare", "`coins` lacks at least 9223372036854775807", i64::MAX, i64::MAX.into()),
    ] {
        let refusal = world.can_fire(Node::from_path(button)).unwrap().unwrap();
        assert_eq!(world.program().explain_refusal(refusal).to_string(), words);
        assert_eq!((refusal.amount, refusal.amount_big()), (amount, amount_big), "{button}");
    }
}

#[test]
fn a_refusal_quotes_a_command_of_its_own_program_only() {
    let mut world =
        start("pool gold  action check { if gold < 9 { require gold > 3 } }  user action buy { do check }");
    let refusal = world.can_fire(Node::from_path("buy")).unwrap().unwrap();
    assert_eq!(world.program().explain_refusal(refusal).to_string(), "`require gold > 3` is not met");
    let other = compile("action check { require 0 }");
    assert_eq!(other.explain_refusal(refusal).to_string(), "a `require` of `check` is not met");
}
