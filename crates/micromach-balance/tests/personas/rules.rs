//! What each form of a rule presses.

use micromach::tooling::reading;
use micromach::{Options, Program, World};
use micromach_balance::{Persona, Player, Reading};
use micromach_testkit::compile;

use crate::{attach, told, town};

fn played(program: &Program, seed: u64, steps: u64) -> World {
    let (player, mut world) =
        (Player::rules(program), World::new(program, Options::default().seed(seed)).unwrap());
    for _ in 0..steps {
        player.act(&mut world).unwrap();
        world.step().unwrap();
    }
    world
}

fn value(world: &World, path: &str) -> String {
    let found = world.locate(path).map(|target| Reading::from(reading::value(world, target).unwrap()));
    found.map_or("gone".into(), |it| it.to_string())
}

/// After the town's first step the persona has one turn, and then each `path=value` holds.
#[track_caller]
fn check(rules: &str, expected: &str) {
    let program = attach(&town(), rules).unwrap_or_else(|error| panic!("{}", told(&error)));
    let mut world = World::new(&program, Options::default()).unwrap();
    world.step().unwrap();
    Player::rules(&program).act(&mut world).unwrap();
    world.step().unwrap();
    let found = expected.split(' ').map(|pair| {
        let path = pair.split_once('=').unwrap().0;
        format!("{path}={}", value(&world, path))
    });
    assert_eq!(found.collect::<Vec<_>>().join(" "), expected, "{rules}");
}

#[test]
fn lines_are_tried_in_order_and_a_refusal_is_passed_over() {
    check(
        "fire buy.ship\nfire spend\nwhen gold == 93 : fire click\nwhen gold == 100 : fire spend",
        "gold=93 clicks=1",
    );
    check("activate click\nactivate click\nwhen clicks == 0 : activate spend", "gold=93 clicks=1");
    check(
        "when now == 1 :\n  fire click 2 // twice\n\n# and /* then */\n/* fire spend */",
        "gold=100 clicks=2",
    );
    check("", "gold=100");
}

#[test]
fn times_are_an_expression_that_is_read_once() {
    check("fire spend 3", "gold=79");
    check("fire spend gold / 30", "gold=79");
    check("fire spend (1 + 1)", "gold=86");
    check("fire spend max(1, 2)", "gold=86");
    check("fire spend 0\nfire spend 1 / clicks\nfire spend 0 - 5", "gold=100");
    check("fire spend 1e30", "gold=2");
    check("fire click 1e10", "clicks=10000000000");
}

#[test]
fn max_buys_an_action_by_the_billion() {
    let shop = compile("pool gold at 70000000005  user action buy { gold -7-> drain }");
    let program = Persona::new("buyer.rules", "fire buy max").attach(&shop).unwrap();
    assert_eq!(value(&played(&program, 0, 2), "gold"), "5");
}

#[test]
fn max_goes_on_until_a_refusal() {
    check("when gold == 100 : fire spend max", "gold=2");
    check("fire spend max if gold - 7 >= 50", "gold=51");
    check("fire buy[w] max", "gold=0 owned.hut=4 owned.cart=0 owned.rock=0");
}

#[test]
fn a_key_chooses_one_member_of_a_family() {
    check("fire buy[w] least cost[w]", "owned.rock=1 gold=95");
    check("fire buy[it] least wares[it].price", "owned.rock=1");
    check("fire buy greatest -w.price", "owned.rock=1");
    check("fire buy[w] 3 least cost[w]", "owned.rock=2 owned.hut=1");
    check("fire buy[w] least cost[w] 3", "owned.rock=2 owned.hut=1");
    check("fire stall[w].raise(2) greatest w.gain", "stall.ship.level=2");
    check("fire stall.raise(2) greatest w.gain", "stall.ship.level=2");
    check(
        "fire mark[x][y] greatest x - y\nfire mark[1][y] greatest y\nfire mark[i][i] greatest i",
        "cell[2][1]=1 cell[1][2]=1 cell[2][2]=1 cell[1][1]=0",
    );
}

#[test]
fn a_refused_best_is_saved_for_unless_a_test_leaves_it_out() {
    // The rock's key is undefined, so it is never the best.
    check("fire buy[w] least cost[w] / w.gain", "gold=100");
    check("fire buy[w] if cost[w] <= gold least cost[w] / w.gain", "owned.cart=1 gold=70");
    check("when cost[w] <= gold : fire buy[w] least cost[w] / w.gain", "owned.cart=1 gold=70");
    check(
        "let payback = cost[w] / w.gain\nlet gold = gold - 80\nfire buy[w] if cost[w] <= gold least payback",
        "owned.hut=1",
    );
}

#[test]
fn a_tie_goes_to_the_first_written_or_the_oldest() {
    check("fire buy[w] greatest 1", "owned.hut=1");
    check("fire chests.empty greatest chests.ore", "chests[2].ore=0 chests[3].ore=9");
}

#[test]
fn a_subscript_may_name_one_member() {
    for rule in ["buy.cart", "buy[cart]", "buy[\"Cart\"]", "buy[fashion]", "buy[w] if w == \"cart\""] {
        check(&format!("fire {rule}"), "owned.cart=1 gold=70");
    }
    check("fire mark[now + 1][2]", "cell[2][2]=1 cell[1][2]=0");
}

#[test]
fn without_a_key_the_first_that_can_is_fired_and_all_are_activated() {
    check("fire chests.empty 2", "chests[1].ore=0 chests[2].ore=0 chests[3].ore=9");
    check("activate chests.empty if chests.ore > 5", "chests[1].ore=5 chests[2].ore=0 chests[3].ore=0");
    check("activate chests.empty least chests.ore", "chests[1].ore=0 chests[2].ore=9");
}

#[test]
fn instances_go_by_number_by_name_or_by_their_pool() {
    check("fire chests[3].empty\nfire chests[7].empty", "chests[2].ore=9 chests[3].ore=0");
    check(
        "when chests.ore < sum(chests.ore) / chests : fire chests.empty max",
        "chests[1].ore=0 chests[2].ore=9",
    );
    for rule in [
        "smash greatest chest.ore",
        "smash greatest chests.ore",
        "smash(c) greatest c.ore",
        "smash(chests) greatest chests.ore",
        "smash(chests[c]) greatest chests[c].ore",
        "smash(chests[2])",
    ] {
        check(&format!("fire {rule}"), "gold=109 chests[1].ore=5 chests[2].ore=gone");
    }
    check("fire chests[c].empty greatest c.ore + chests[c].ore", "chests[2].ore=0");
    check("fire smash max", "gold=123 chests=0");
    check("fire polish(chests[2], chests[2].gems[2])", "chests[2].gems[2].size=1 chests[2].gems[1].size=0");
    check(
        "fire polish 3 greatest chest.ore - gem.size",
        "chests[2].gems[1].size=1 chests[3].gems[1].size=1 chests[3].gems[2].size=0",
    );
}

#[test]
fn a_member_beside_the_node_needs_no_path() {
    check("fire chests.empty greatest ore", "chests[1].ore=5 chests[2].ore=0 chests[3].ore=9");
    check("when ore < 9 : fire chests.empty max", "chests[1].ore=0 chests[2].ore=9");
    check("fire chests[3].empty if ore == 9 && sum(ore) == 23", "chests[2].ore=9 chests[3].ore=0");
    let raised = "fire stall.rock.raise(3)\nfire stall.hut.raise(2)\n";
    check(&format!("{raised}fire stall.raise(level) greatest level"), "stall.rock.level=6 stall.hut.level=2");
    check(&format!("{raised}when level == 2 : fire stall.raise(5)"), "stall.rock.level=3 stall.hut.level=7");
    let error = attach(&town(), "fire chests.empty\nfire click ore").unwrap_err();
    assert!(told(&error).contains("called `ore`"));
}

#[test]
fn numbers_are_given_or_chosen() {
    check("fire give(chests[1], chests[3], 4)", "chests[1].ore=1 chests[3].ore=13");
    check("fire give(a, b, a.ore / 2) greatest a.ore - b.ore", "chests[2].ore=5 chests[1].ore=9");
    check("fire save(gold / 3)\nfire save(clicks)", "saved=33");
    check("fire stall.hut.raise", "stall.hut.level=1");
    check("fire stall.hut.raise(k) if k * k < 30 greatest k", "stall.hut.level=5");
}

#[test]
fn a_repeated_when_is_read_again_after_a_firing() {
    let model = compile("pool n  user source up  up --> n");
    let after_a_step = |rules| value(&played(&attach(&model, rules).unwrap(), 0, 1), "n");
    assert_eq!(after_a_step("when n < 1 : fire up\nwhen n < 1 : fire up"), "1");
    assert_eq!(after_a_step("when n > 0 : fire up\nfire up\nwhen n > 0 : fire up"), "2");
    assert_eq!(after_a_step("when n > 0 : fire up\nwhen n > 0 : fire up\nwhen n < 1 : fire up"), "1");
}

#[test]
fn dice_follow_the_seed_and_leave_the_models_alone() {
    let model = compile(
        "auto source rain  pool water  rain -1..1000-> water
        for i in 1..3 { pool hits[i]  user source hit[i]  hit[i] --> hits[i] }",
    );
    let program = attach(&model, "when chance(0.3) : fire hit[i] least 1..1000000").unwrap();
    let hits = |world: &World| [1, 2, 3].map(|i| value(world, &format!("hits[{i}]")).parse::<u32>().unwrap());
    let world = played(&program, 1, 3000);
    assert!(hits(&world).iter().all(|count| (240..360).contains(count)), "{:?}", hits(&world));
    assert_eq!(hits(&world), hits(&played(&program, 1, 3000)));
    assert_ne!(hits(&world), hits(&played(&program, 2, 3000)));
    assert_eq!(value(&world, "water"), value(&played(&model, 1, 3000), "water"));

    let rules = "let here = chance(0.5)\nwhen here : fire hit[1]\nwhen here : fire hit[2]\nwhen here && chance(0.5) : fire hit[3]";
    let [first, second, third] = hits(&played(&attach(&model, rules).unwrap(), 1, 1000));
    assert!(first == second && (440..560).contains(&first) && (200..300).contains(&third));

    let rules = "when chance(0.5) : fire hit[1]\nwhen chance(0.5) : fire hit[2]";
    let [first, second, _] = hits(&played(&attach(&model, rules).unwrap(), 1, 1000));
    assert!(first != second && (440..560).contains(&second), "dice that are written twice are two");

    let one_of_three = played(&attach(&model, "fire hit[1..3]").unwrap(), 1, 300);
    assert_eq!(hits(&one_of_three).iter().sum::<u32>(), 300);
    assert!(hits(&one_of_three).iter().all(|&count| count > 60));
}

#[test]
fn the_world_is_as_if_a_game_had_made_the_calls() {
    let (model, rules) =
        (town(), "when now == 2 : fire buy[w] 2 least cost[w] + 0 * (1..6)\nwhen now == 3 : activate spend");
    let mut game = World::new(&model, Options::default()).unwrap();
    for now in 0..5 {
        for path in ["buy.rock", "buy.hut"].into_iter().filter(|_| now == 2) {
            game.fire(game.locate(path).unwrap(), 1).unwrap();
        }
        if now == 3 {
            game.activate(game.locate("spend").unwrap()).unwrap();
        }
        game.step().unwrap();
    }
    let world = played(&attach(&model, rules).unwrap(), 0, 5);
    assert_eq!(world.program().fingerprint(), model.fingerprint());
    assert_eq!((world.state_hash(), world.save().unwrap()), (game.state_hash(), game.save().unwrap()));
}

#[test]
fn files_are_read_as_editors_save_them() {
    let text = "\u{feff}// Größe\r\nwhen\u{a0}gold > 0\t: fire click 2\r\nfire buy[w] if w == “cart”";
    let utf16 = |order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect();
    for bytes in
        [text.into(), text.replace("\r\n", "\r").into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)]
    {
        let bytes: Vec<u8> = bytes;
        let world = played(&attach(&town(), bytes).unwrap(), 0, 1);
        assert_eq!([value(&world, "clicks"), value(&world, "owned.cart")], ["2", "1"]);
    }
}

#[test]
fn a_rule_rests_under_the_models_that_it_does_not_fit() {
    let models = ["pool p  user source old  old --> p", "pool p  user source new  new -10-> p"].map(compile);
    let attach = |rules| Persona::new("p.rules", rules).attach_to_each(&models);
    let programs = attach("when p < 5 :\n fire old\nfire new").unwrap();
    assert_eq!([0, 1].map(|stage| value(&played(&programs[stage], 0, 7), "p")), ["5", "70"]);
    let error = told(&attach("fire old\nfire new\nfire neither").unwrap_err());
    assert!(error.starts_with("p.rules:3:6: ") && !error.contains("p.rules:2"), "{error}");
}
