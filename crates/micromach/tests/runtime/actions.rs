//! What the conformance cases leave out of the rules of actions, on the engine and on the reference.

use std::collections::BTreeMap;

use allocation_counter::measure;
use fastrand::Rng;
use micromach::tooling::reference;
use micromach::{
    Argument, Error, EventKind, Faults, Firing, Node, Options, Policy, Program, Reason, Source, World,
};
use micromach_testkit::seeds;

use crate::support::{events, reference_step};

const ITEMS: &str = "Item,Price,Next\nWood,2,Iron\nIron,5,Gold\nGold,9,Air\n";

/// A world on the engine and one on the reference, which must stay alike.
struct Pair([World; 2]);

fn program(text: &str) -> Program {
    let sources = [Source::new("model.mm", text), Source::new("items.csv", ITEMS)];
    Program::compile(&sources).unwrap_or_else(|errors| panic!("{errors}"))
}

impl Pair {
    fn new(text: &str) -> Self {
        let program = program(text);
        Self([(); 2].map(|()| World::new(&program, Options::default().policy(Policy::Ordered)).unwrap()))
    }

    #[track_caller]
    fn steps(&mut self, count: u32) {
        for _ in 0..count {
            self.0[0].step().unwrap();
            reference_step(&mut self.0[1]);
            assert_eq!(self.0[0].state_hash(), self.0[1].state_hash());
        }
    }

    /// A number among the arguments stands for itself, and anything else for the path of a member of an instance.
    #[track_caller]
    fn try_fire(&mut self, path: &str, arguments: &[&str], times: u32) -> Result<Firing, Error> {
        let [engine, judge] = &mut self.0;
        let argument = |it: &&str| match it.parse() {
            Ok(whole) => Argument::Whole(whole),
            Err(_) => engine.locate(it).unwrap().instance.unwrap().into(),
        };
        let (target, arguments): (_, Vec<_>) =
            (engine.locate(path).unwrap(), arguments.iter().map(argument).collect());
        let (before, foreseen) = (engine.state_hash(), engine.can_fire_with(target, &arguments));
        assert_eq!(engine.state_hash(), before, "asking has changed the state");
        let firing = engine.fire_with(target, &arguments, times);
        assert_eq!(firing, reference::fire(judge, target, &arguments, times, &mut ()));
        assert_eq!(foreseen, firing.map(|it| it.refusal.filter(|_| it.count == 0)));
        assert_eq!(engine.state_hash(), judge.state_hash());
        assert!(
            firing.is_ok_and(|it| it.count > 0) || engine.state_hash() == before,
            "a refusal has left a trace"
        );
        firing
    }

    /// The refusal in words, if there is one.
    #[track_caller]
    fn fire(&mut self, path: &str, arguments: &[&str]) -> Option<String> {
        let refusal = self.try_fire(path, arguments, 1).unwrap().refusal?;
        Some(self.0[0].program().explain_refusal(refusal).to_string())
    }

    fn get<const COUNT: usize>(&self, paths: [&str; COUNT]) -> [i64; COUNT] {
        paths.map(|path| self.0[0].get(self.0[0].locate(path).unwrap()).unwrap())
    }
}

#[test]
fn what_leaves_a_pool_makes_room_in_it_however_much_it_holds() {
    let mut game = Pair::new("pool p at 9223372036854775800  user action stir { p -all-> p }");
    assert_eq!(game.fire("stir", &[]), None);
    assert_eq!((game.get(["p"]), game.0[0].faults()), ([i64::MAX - 7], Faults::empty()));
}

#[test]
fn a_refusal_says_why() {
    let mut game = Pair::new(
        r#"table items = "items.csv"  choice held of items at gold  for i in items { pool stock[i] }
        pool gold at 3 max 5  pool zero  T { pool hp }  pool ts of T at 1 max 1
        user action rich { gold -1-> drain  require gold > 9 "Too poor" }
        user action bare { require gold > 9 }
        user action pay { gold -1-> drain  gold -4-> drain }
        user action earn { source -4-> gold }
        user action cheat { set gold = 6 }
        user action split { source -1 / zero-> gold }
        user action crowd { new t in ts }
        user action ghost(t in ts) { remove t  source --> t.hp }
        user action craft { source --> stock[held.next] }
        action some(n in 1..2) { }  user action many { do some(gold) }
        user action shut { }  gold .>9.> shut"#,
    );
    for (action, words) in [
        ("rich", "Too poor"),
        ("bare", "`require gold > 9` is not met"),
        ("pay", "`gold` lacks 2"),
        ("earn", "`gold` has no room for 2 more"),
        ("cheat", "`gold` cannot be set to that"),
        ("split", "`source -1 / zero-> gold` meets an undefined result"),
        ("crowd", "`ts` has no room for 1 more"),
        ("craft", "`source --> stock[held.next]` names a member that its family lacks"),
        ("many", "an argument for `some` is not one that it allows"),
        ("shut", "the condition `gold>9` is false"),
    ] {
        assert_eq!(game.fire(action, &[]).as_deref(), Some(words));
    }
    assert_eq!(
        game.fire("ghost", &["ts[1].hp"]).unwrap(),
        "`source --> t.hp` names an instance that has ended"
    );
    assert_eq!(game.0[0].faults(), Faults::UNDEFINED);
}

#[test]
fn wrong_arguments_are_errors() {
    let mut game = Pair::new(
        "T { pool hp }  pool a of T at 1  pool b of T at 1  user action f(t in a, n in 1..3) { remove t }",
    );
    let node = Node::from_path("f");
    assert_eq!(game.try_fire("f", &["1"], 1), Err(Error::ArgumentCount { node, expected: 2 }));
    assert_eq!(game.try_fire("f", &["b[1].hp", "1"], 1), Err(Error::BadArgument { node, index: 0 }));
    assert_eq!(game.try_fire("f", &["1", "1"], 1), Err(Error::BadArgument { node, index: 0 }));
    assert_eq!(game.try_fire("f", &["a[1].hp", "4"], 1), Err(Error::BadArgument { node, index: 1 }));
    let firing = game.try_fire("f", &["a[1].hp", "3"], 2).unwrap();
    assert_eq!((firing.count, firing.refusal.unwrap().reason), (1, Reason::InstanceEnded));
}

#[test]
fn do_refuses_a_number_for_an_instance_and_the_reverse() {
    let mut game = Pair::new(
        "T { pool hp }  pool ts of T at 1  pool ran
         action f(t in ts) { source --> ran }  action g(n in -9..9) { require n > -9  source --> ran }
         user action number { do f(0) }  user action instance(t in ts) { do g(t) }
         auto action both { try { do f(0) }  for t in ts { do g(t) } }",
    );
    for (action, arguments) in [("number", &[][..]), ("instance", &["ts[1].hp"][..])] {
        let firing = game.try_fire(action, arguments, 1).unwrap();
        assert_eq!((firing.count, firing.refusal.unwrap().reason), (0, Reason::BadArgument));
    }
    game.steps(2);
    assert_eq!(game.0[0].get_real(game.0[0].locate("ran").unwrap()), Ok(0.0));
}

#[test]
fn try_undoes_its_first_block() {
    let mut game = Pair::new(
        "pool gold at 5  pool tries  pool fell  T { pool hp at 4 }  pool ts of T at 2  let hp = sum(ts.hp)
        user action go {
          source --> tries
          try { gold -3-> drain  ts --> drain  new t in ts  set t.hp = 50  gold -1-> drain } else { source -sum(ts.hp)-> fell }
        }",
    );
    game.fire("go", &[]);
    assert_eq!(game.get(["gold", "tries", "fell", "ts", "hp"]), [1, 1, 0, 2, 54]);
    events(&mut game.0[0]);
    game.0.iter_mut().for_each(|world| world.set(Node::from_path("gold"), 3).unwrap());
    game.fire("go", &[]);
    assert_eq!(game.get(["gold", "tries", "fell", "ts", "hp", "ts[3].hp"]), [3, 2, 54, 2, 54, 50]);
    assert_eq!(events(&mut game.0[0]), []);
}

#[test]
fn pick_takes_the_least_and_the_oldest_on_a_tie() {
    let mut game = Pair::new(
        "T { inout pool hp at 3 }  pool ts of T at 3  pool idle
        user action hit { pick t in ts if t.hp > 1 by -t.hp { t.hp --> drain } else { source --> idle } }",
    );
    game.try_fire("hit", &[], 4).unwrap();
    assert_eq!(game.get(["ts[1].hp", "ts[2].hp", "ts[3].hp", "idle"]), [1, 2, 2, 0]);
    game.try_fire("hit", &[], 3).unwrap();
    assert_eq!(game.get(["ts[1].hp", "ts[2].hp", "ts[3].hp", "idle"]), [1, 1, 1, 1]);
}

#[test]
fn every_asks_in_the_steps_that_it_divides_and_a_trigger_in_others() {
    let mut game = Pair::new(
        "pool paid  auto action pay every 4 { source -now-> paid }  start action first { }  first .*.> pay",
    );
    game.steps(9);
    assert_eq!(game.get(["paid"]), [2 + 4 + 8]);
}

#[test]
fn a_label_names_what_was_moved_and_a_choice_picks_a_member() {
    let mut game = Pair::new(
        r#"table items = "items.csv"  choice held of items  for i in items { pool stock[i] at 7 max 9 }  pool gold
        user action sell {
          sold: any stock[held] -10-> drain
          source -sold * held.price-> gold
          set held = held.next
          source -stock[held] - 6-> stock[held]
        }"#,
    );
    assert_eq!(game.try_fire("sell", &[], 5).unwrap().refusal.map(|it| it.reason), Some(Reason::OutOfBounds));
    assert_eq!(game.get(["gold", "stock.wood", "stock.iron", "stock.gold", "held"]), [14 + 40, 0, 0, 8, 2]);
}

#[test]
fn the_tenth_chest_holds_the_same_whatever_comes_between() {
    let text = "pool loot  pool keys at 1000  pool noise  auto source s  s -1..6-> noise
        user action open { let prize = 1..1000000 + 1..1000000  keys --> drain  set loot = prize }
        user action other { source -1..6-> noise }
        user action fail { do open  require noise < 0 }";
    let (mut plain, mut busy, mut seen) = (Pair::new(text), Pair::new(text), Vec::new());
    for round in 0..10 {
        busy.steps(round);
        busy.fire("other", &[]);
        assert!(busy.fire("fail", &[]).is_some());
        assert_eq!([plain.fire("open", &[]), busy.fire("open", &[])], [None, None]);
        assert_eq!(plain.get(["loot"]), busy.get(["loot"]));
        assert!(!seen.contains(&plain.get(["loot"])));
        seen.push(plain.get(["loot"]));
    }
}

#[test]
fn each_instance_and_each_draw_has_dice_of_its_own() {
    let mut game = Pair::new(
        "T { out pool heads  auto action toss { for n in 1..4 { if chance(0.25) { source --> heads } } } }
        pool ts of T at 500  let heads = sum(ts.heads)  let spread = greatest(ts.heads) - least(ts.heads)",
    );
    game.steps(5);
    let [heads, spread] = game.get(["heads", "spread"]);
    assert!((2_300..2_700).contains(&heads) && spread >= 8, "{heads} heads, spread over {spread}");
}

#[test]
fn in_a_step_an_action_takes_from_a_delay_only_what_that_step_could() {
    for by in [1, 2, 3, 100] {
        for entry in ["start action fill { source -5-> belt }", "start source fill  fill -5-> belt"] {
            let mut game = Pair::new(&format!(
                "delay belt by {by}  pool got  pool when  {entry}
                auto action take {{ belt -5-> got  set when = now }}"
            ));
            game.steps(by + 3);
            assert_eq!(game.get(["got", "when"]), [5, i64::from(by) + 1], "{entry}, by {by}");
        }
    }
}

#[test]
fn the_game_hears_of_an_instance_only_once_its_action_stands() {
    let mut game = Pair::new(
        "T { inout pool self at 2 }  pool ts of T  pool gold
        user action flash { new t in ts  t.self -2-> drain }
        user action dream { new t in ts  gold --> drain }",
    );
    game.0[0].watch(Node::from_path("flash")).unwrap();
    game.fire("dream", &[]);
    game.fire("flash", &[]);
    let kinds: Vec<_> = events(&mut game.0[0]).iter().map(|event| event.kind).collect();
    assert_eq!((kinds, game.get(["ts"])), (vec![EventKind::Began, EventKind::Acted, EventKind::Ended], [0]));
}

#[test]
fn a_check_sees_what_an_action_has_changed() {
    let mut game =
        Pair::new(r#"pool gold  auto action earn { source --> gold }  end rich : gold >= 3 "Rich""#);
    game.steps(9);
    assert_eq!(game.get(["gold"]), [3]);
}

#[test]
fn actions_within_the_reserves_allocate_nothing() {
    let text = r#"table items = "items.csv"  real pool gold  delay post by 3
        Buff { inout timer self at 3  inout choice kind of items }
        Hero { inout pool buffs of Buff at 1 max 3  inout pool hp at 9 }
        pool heroes of Hero at 20 max 20
        auto action round {
          for hero in heroes {
            try { new buff in hero.buffs  set buff.kind = items.iron } else { hero.buffs -2-> drain }
            source -1.07 ^ sum(hero.buffs.kind.price)-> gold
            if chance(0.2) { remove hero  new recruit in heroes  source --> post }
          }
        }
        user action again { reset heroes, post  require gold < 1e3 "Late" }"#;
    let mut world = World::new(&program(text), Options::default()).unwrap();
    let play = |_| {
        world.step().unwrap();
        world.can_fire(Node::from_path("again")).unwrap();
        world.fire(Node::from_path("again"), 1).unwrap();
    };
    assert_eq!(measure(|| (0..300).for_each(play)).count_total, 0);
    assert!(world.get(Node::from_path("gold")).unwrap() > 2_000);
}

/// Rows that actions add and remove in any order end up as a plain list of lists says.
#[test]
fn nested_instances_keep_their_order_and_their_owners() {
    const MODEL: &str = "Leaf { inout pool id }  Twig { inout pool id  inout pool leaves of Leaf }
        Tree { inout pool id  inout pool twigs of Twig }  pool trees of Tree  pool ids
        action plant { new t in trees  source --> ids  set t.id = ids }
        action sprout(on in 0..999) {
          for t in trees {
            if t.id == on { new w in t.twigs  source --> ids  set w.id = ids }
            for w in t.twigs if w.id == on { new l in w.leaves  source --> ids  set l.id = ids }
          }
        }
        action cut(id in 0..999) {
          for t in trees {
            for w in t.twigs { for l in w.leaves if l.id == id { remove l }  if w.id == id { remove w } }
            if t.id == id { remove t }
          }
        }
        pool total";
    for seed in seeds(30) {
        let (mut rng, mut text) = (Rng::with_seed(seed), MODEL.to_owned());
        // Each id with the path of ids to it, whose order is that of the rows.
        let (mut paths, mut ids, mut expected) = (BTreeMap::<i64, Vec<i64>>::new(), 0, Vec::new());
        for round in 0..4 {
            text += &format!("\nuser action round{round} {{");
            for _ in 0..16 {
                let (id, is_undone) = (rng.i64(0..=ids), rng.u8(..4) == 0);
                let (command, parent) = match (rng.u8(..5), paths.get(&id)) {
                    (0, _) => (format!("do cut({id})"), None),
                    (_, Some(path)) if path.len() < 3 => (format!("do sprout({id})"), Some(path.clone())),
                    _ => ("do plant".to_owned(), Some(Vec::new())),
                };
                text += &if is_undone {
                    format!(" try {{ {command} require ids < 0 }}")
                } else {
                    format!(" {command}")
                };
                match parent {
                    _ if is_undone => {}
                    None => paths.retain(|_, path| !path.contains(&id)),
                    Some(parent) => {
                        (ids, _) = (ids + 1, paths.insert(ids + 1, [parent, vec![ids + 1]].concat()))
                    }
                }
            }
            text +=
                " set total = sum(trees.twigs.leaves.id) + 1000 * sum(trees.twigs.leaves.id * trees.id) }";
            expected.push(paths.values().cloned().collect::<Vec<_>>());
        }
        let mut game = Pair::new(&text);
        for (round, mut paths) in expected.into_iter().enumerate() {
            assert_eq!(game.fire(&format!("round{round}"), &[]), None);
            paths.sort();
            let total: i64 =
                paths.iter().filter(|it| it.len() == 3).map(|it| it[2] + 1000 * it[2] * it[0]).sum();
            assert_eq!(game.get(["total"]), [total], "seed {seed}");
            for (depth, member) in
                ["trees.id", "trees.twigs.id", "trees.twigs.leaves.id"].into_iter().enumerate()
            {
                let mut found = Vec::new();
                game.0[0].get_each(Node::from_path(member), |_, id| found.push(id)).unwrap();
                let ids: Vec<_> =
                    paths.iter().filter(|it| it.len() == depth + 1).map(|it| it[depth]).collect();
                assert_eq!(found, ids, "seed {seed}:\n{text}");
            }
        }
    }
}

/// The engine does not run an action again while what refused it stays so.
#[test]
fn an_action_that_waits_runs_in_the_very_step_in_which_it_can() {
    for (pool, income) in [("pool", "7"), ("real pool", "0.1 + gold / 3"), ("real pool", "1 + 1e9 * gold")] {
        let mut game = Pair::new(&format!(
            "{pool} gold  auto source s  s -{income}-> gold  pool owned  pool tier  pool day  auto source sun  sun -1|5-> day
            let price(n) = 3 * 1.2 ^ owned * n
            action buy(n in 1..3) {{ gold -price(n)-> drain  source -n-> owned }}
            auto action buyer {{ require day != 4  do buy(if(gold >= price(3), 3, 1)) }}
            auto action upgrade {{ require owned > 2 * tier  if day == 2 {{ }}  if day == 3 {{ require 0 }}  gold -9-> drain  source --> tier }}
            auto action dip {{ require gold < 1 && tier > 0  source --> day }}"
        ));
        game.steps(400);
        assert!(game.get(["owned", "tier"]).iter().all(|&count| count > 3), "{income}");
    }
}

#[test]
fn no_instance_begins_inside_one_that_has_ended() {
    let mut game = Pair::new(
        "K { out pool v at 1 }  pool ts of T(ts) at 4  let all_v = sum(ts.kids.v)  let all_kids = sum(ts.kids)
        T(ref ts) {
          inout pool kids of K at 2
          user action bear { ts --> drain  new k in kids }
          user action renew { ts --> drain  reset kids }
        }
        user action both(t in ts) { reset ts, t.kids }",
    );
    assert_eq!(game.fire("ts[1].bear", &[]).unwrap(), "`new k in kids` names an instance that has ended");
    assert_eq!(game.fire("ts[1].renew", &[]), None);
    assert_eq!(game.get(["ts", "all_kids", "all_v"]), [3, 6, 6]);
    assert_eq!(game.fire("both", &["ts[3].kids"]), None);
    assert_eq!(game.get(["ts", "all_kids", "all_v"]), [4, 8, 8]);
}

/// The order shows in the rounding: 1 is lost beside 1e20, but not once that has been taken away again.
#[test]
fn a_sum_in_an_action_meets_new_instances_in_their_places() {
    let mut game = Pair::new(
        "K { inout real pool v min -1e30 }  T { inout pool kids of K }  G { inout pool ts of T at 2 }  pool gs of G at 1
        pool from_top at 9  pool from_group at 9  let afterwards = sum(gs.ts.kids.v)
        user action fill(g in gs, first in g.ts, second in g.ts) {
          new a in first.kids  set a.v = 1e20
          new c in second.kids  set c.v = 1
          new b in first.kids  set b.v = -1e20
          set from_top = sum(gs.ts.kids.v)
          set from_group = sum(g.ts.kids.v)
        }",
    );
    assert_eq!(game.fire("fill", &["gs[1].ts", "gs[1].ts[1].kids", "gs[1].ts[2].kids"]), None);
    assert_eq!(game.get(["from_top", "from_group", "afterwards"]), [1, 1, 1]);
}

#[test]
fn the_rows_of_ended_instances_do_not_pile_up_while_a_crowd_acts() {
    let guests = [
        "pool guests of Guest(wares) at 300 max 300",
        "Guest one(wares)  Guest two(wares)  Guest three(wares)",
    ];
    for guests in [
        guests[0].to_owned(),
        guests[1].to_owned(),
        format!("{0}  {1}", guests[0], guests[0].replace("guests", "more")),
    ] {
        for (body, count) in
            [("reset wares", 8), ("wares -3-> drain  source -3-> wares", 8), ("any wares -9-> drain", 0)]
        {
            let text = format!(
                "Tag {{ out pool v at 1 }}  Ware {{ out pool tags of Tag at 2 max 2 }}  pool wares of Ware at 8 max 8
                Guest(ref wares) {{ auto action browse {{ {body} }} }}  {guests}  let tags = sum(wares.tags.v)"
            );
            let mut world = World::new(&program(&text), Options::default()).unwrap();
            assert_eq!(measure(|| world.step().unwrap()).count_total, 0, "{text}");
            let values = ["wares", "tags"].map(|name| world.get(Node::from_path(name)).unwrap());
            assert_eq!(values, [count, 2 * count], "{text}");
        }
    }
}

#[test]
fn the_oldest_end_first_though_a_refusal_has_brought_many_back() {
    let mut game = Pair::new(
        "F { inout pool id }  pool fs of F at 500  pool ids  pool oldest
        user action go {
          for f in fs { source --> ids  set f.id = ids }
          fs -70-> drain
          try { fs -200-> drain  require ids < 0 }
          fs -130-> drain
          fs --> drain
          pick f in fs { set oldest = f.id }
        }",
    );
    game.fire("go", &[]);
    assert_eq!(game.get(["fs", "oldest"]), [299, 202]);
}

#[test]
fn a_fault_names_no_instance_that_may_yet_be_undone() {
    let mut game = Pair::new(
        "T { inout pool x at 9223372036854775807 }  pool ts of T
        user action young { new t in ts  any source --> t.x }
        user action old(t in ts) { new other in ts  any source --> t.x }",
    );
    let mut named = Vec::new();
    for (action, arguments) in [("young", &[][..]), ("old", &["ts[1].x"])] {
        game.fire(action, arguments);
        let faults = events(&mut game.0[0]).into_iter().filter(|event| event.kind != EventKind::Began);
        named.extend(faults.map(|event| event.instance));
        game.0.iter_mut().for_each(|world| world.clear_faults());
    }
    assert_eq!(named, [None, game.0[0].locate("ts[1].x").unwrap().instance]);
}

#[test]
fn a_refusal_names_no_instance_that_it_has_undone() {
    let mut game = Pair::new(
        "T { inout pool x  action shut { }  x .>0.> shut }  pool ts of T at 1
        user action young { new t in ts  t.x --> drain }
        user action young_and_shut { new t in ts  do t.shut }
        user action old(t in ts) { new other in ts  t.x --> drain }",
    );
    let first = game.0[0].locate("ts[1].x").unwrap().instance;
    let mut named =
        |action, arguments| game.try_fire(action, arguments, 1).unwrap().refusal.unwrap().instance;
    assert_eq!(
        [named("young", &[]), named("young_and_shut", &[]), named("old", &["ts[1].x"])],
        [None, None, first]
    );
}

/// Random models seldom have the shapes that the engine takes short cuts for, so these have little else.
#[test]
fn guards_plans_and_remembered_refusals_give_what_the_rules_do() {
    fn one<'a>(rng: &mut Rng, words: &'a str) -> &'a str {
        rng.choice(words.split(';').collect::<Vec<_>>()).unwrap()
    }
    fn number(rng: &mut Rng) -> String {
        let [a, b] = [(); 2].map(|()| one(rng, "a;b;c;r;q;0;1;2;3;-1;0.5;now"));
        let shape =
            one(rng, "A;A;A;A + B;A - B;A * B;A / B;mod(A, B);floor(A / 2);max(A, B);1.5 ^ A;[2, 0, 1][A]");
        format!("({})", shape.replace('A', &format!("({a})")).replace('B', &format!("({b})")))
    }
    fn test(rng: &mut Rng) -> String {
        let (subject, op) = (one(rng, "a;b;c;r;q"), one(rng, "<;<=;==;!=;>=;>"));
        match rng.u8(..5) {
            0 => format!("{} {} {}", test(rng), one(rng, "&&;&&;||"), test(rng)),
            1 => format!("{subject} {op} {}", number(rng)),
            _ => format!("{subject} {op} {}", rng.i8(-1..5)),
        }
    }
    fn commands(rng: &mut Rng, may_nest: bool) -> String {
        let command = |_| {
            let (pool, other) = (one(rng, "a;b;c;r;q"), one(rng, "a;b;c;r;q"));
            let rate = if rng.bool() { rng.u8(..4).to_string() } else { number(rng) };
            match rng.u8(..if may_nest { 11 } else { 8 }) {
                0..2 => format!("require {}", test(rng)),
                2..4 => format!("{pool} -{rate}-> drain"),
                4..6 => format!("source -{rate}-> {pool}"),
                6 => format!("{pool} -{rate}-> {other}"),
                7 => format!("set {pool} = {rate}"),
                8 => format!("do helper({rate})"),
                9 => format!(
                    "if {} {{ {} }} else {{ {} }}",
                    test(rng),
                    commands(rng, false),
                    commands(rng, false)
                ),
                _ => (one(rng, "0 1 2;1 2;3 1 1;2 0").split(' '))
                    .map(|case| format!("if {pool} == {case} {{ {} }} ", commands(rng, false)))
                    .collect(),
            }
        };
        (0..3).map(command).collect::<Vec<_>>().join("\n")
    }
    fn scope(rng: &mut Rng) -> String {
        let mut text = format!(
            "pool a at 2 max 5  pool b min -2 max 4  pool c at 1  real pool r at 1  real pool q min -1 max 3.5
            auto source s  s -1|2-> a  s -1|3-> b  s -0.25-> r  s -0.5-> q  auto drain d  c -1|4-> d
            action helper(n in 0..2) {{ require {}  source -n-> c }}\n",
            test(rng)
        );
        (0..5).for_each(|n| text += &format!("auto action act{n} {{ {} }}\n", commands(rng, true)));
        text
    }
    let mut played = 0;
    for seed in seeds(150) {
        let mut rng = Rng::with_seed(seed);
        let text = match seed % 3 {
            0 => format!("T {{ {} }}  pool ts of T at 1 max 4  auto source s  s -1|3-> ts", scope(&mut rng)),
            _ => scope(&mut rng),
        };
        // A constant that is undefined is an error of the model.
        let Ok(program) = Program::compile(&[Source::new("model.mm", &text)]) else { continue };
        let [mut engine, mut judge] = [(); 2].map(|()| World::new(&program, Options::default()).unwrap());
        for step in 1..=30 {
            engine.step().unwrap();
            reference_step(&mut judge);
            let [found, expected] =
                [&mut engine, &mut judge].map(|it| (it.state_hash(), it.faults(), events(it)));
            assert_eq!(found, expected, "seed {seed}, step {step}:\n{text}");
        }
        played += 1;
    }
    assert!(played > seeds(150).count() / 2, "only {played} models were valid");
}
