//! The IR of a small model before and after each pass.

use super::PASSES;
use crate::graph::TableId;
use crate::ir::lower::raw_step;
use crate::ir::{Function, Inst, Listing, Op, Region, ValueId, validate};
use crate::{Policy, Program, Source};

fn compile(model: &str) -> Program {
    Program::compile(&[Source::new("model.mm", model)]).unwrap()
}

/// Holds a model's step to its text before and after a pass. What only tells the game of acts is left out.
#[track_caller]
fn assert_pass(pass: &str, policy: Policy, model: &str, expected: [&str; 2]) {
    let program = compile(model);
    let (model, mut code, mut texts) = (program.compiled(), raw_step(program.compiled(), policy), Vec::new());
    let listing = Listing::new(model, &|_| 1);
    for (name, run) in PASSES {
        let before = listing.body(&code.function).to_string();
        run(model, &mut code);
        if name == pass {
            texts = vec![before, listing.body(&code.function).to_string()];
        }
    }
    let lines = |text: &str| {
        let lines = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.contains("acted "));
        lines.collect::<Vec<_>>().join("\n")
    };
    let (found, expected) = ([lines(&texts[0]), lines(&texts[1])], expected.map(lines));
    assert!(found == expected, "before:\n{}\nafter:\n{}\n", found[0], found[1]);
}

#[test]
fn conflicts_keeps_only_rivals_in_a_contest() {
    let model =
        "pool a  pool b  auto all drain x  auto all drain y  auto all drain z  a --> x  b --> y  a --> z";
    let before = "
        contest by lot
            v5 = x move all $a -1-> _
            v6 = y move all $b -1-> _
            v7 = z move all $a -1-> _";
    let after = "
        contest by lot
            v5 = x move all $a -1-> _
            v7 = z move all $a -1-> _
        v6 = y move all $b -1-> _";
    assert_pass("conflicts", Policy::Fair, model, [before, after]);
}

#[test]
fn split_tries_two_rivals_in_either_order() {
    let model = "pool a  auto all drain x  auto all drain y  a --> x  a --> y";
    let before = "
        contest by lot
            v4 = x move all $a -1-> _
            v5 = y move all $a -1-> _";
    let after = "
        v6 = precedes 1707, 1554
        v7 = unless -1, v6
        v8 = x move all $a -1-> _ if v6
        v5 = y move all $a -1-> _
        v9 = x move all $a -1-> _ if v7
        v4 = or v8, v9";
    assert_pass("split", Policy::Fair, model, [before, after]);
}

#[test]
fn split_leaves_a_crowd_only_its_claims_on_the_top_level() {
    let model = "T(ref a) { auto pool own max 9  a --> own }  pool a  pool ts of T(a)";
    let before = "
        each ts: contest by place
            v8 = ts.own move any $a -1-> $ts.own[9]";
    let after = "
        each ts: v9 = ts.own would move any _ -1-> $ts.own[9]
        each ts: $10 = v9
        each ts: contest by place
            $10 = ts.own move any $a -$10-> _
        each ts: v8 = ts.own move any _ -$10-> $ts.own[9]";
    assert_pass("split", Policy::Ordered, model, [before, after]);
}

#[test]
fn prune_drops_what_nothing_reads() {
    let model = "pool a  pool b  auto all drain x  a -if(1 > 2, b * b, 3)-> x";
    let before = "
        v5 = load b
        v6 = product v5, v5
        v8, v9 = rate 3
        report v9
        v10 = x move all $a -v8-> _";
    let after = "
        v5 = load b
        v8, v9 = rate 3
        report v9
        v10 = x move all $a -v8-> _";
    assert_pass("prune", Policy::Ordered, model, [before, after]);
}

#[test]
fn schedule_works_out_once_what_all_rows_share() {
    let model = "T(ref a) { pool own  auto source s  s -a / 2-> own }  pool a  pool ts of T(a)";
    let before = "
        v6 = load a
        v7, v8 = rate (v6) / 2
        each ts: report v8
        each ts: v11 = ts.s move all _ -v7-> $ts.own";
    let after = "
        v6 = load a
        v7, v8 = rate (v6) / 2
        each ts, vector:
          report v8
          v11 = ts.s move all _ -v7-> $ts.own";
    assert_pass("schedule", Policy::Ordered, model, [before, after]);
}

#[test]
fn split_asks_every_row_before_a_turn_of_the_top_level_goes() {
    let model = "T { in pool own max 9 }  pool ts of T  auto source s  s --> ts.own";
    let before = "
        contest by place
            v7 = s move all _ -1-> $ts.own[9]
        $8 = 0
        each ts: $8 |= -1";
    let after = "
        each ts: v9 = s would move all _ -1-> $ts.own[9]
        each ts: v10 = unless -1, v9
        $11 = 0
        each ts: $11 |= v10
        v12 = unless -1, $11
        v7 = v12
        each ts: v13 = s move all _ -1-> $ts.own[9] if v7
        $8 = 0
        each ts: $8 |= -1";
    assert_pass("split", Policy::Ordered, model, [before, after]);
}

#[test]
fn the_validator_finds_each_kind_of_flaw() {
    fn load(function: &mut Function) -> &mut Inst {
        function.insts.iter_mut().find(|inst| matches!(inst.op, Op::Load { .. })).unwrap()
    }
    fn crowd(function: &mut Function) -> &mut Region {
        function.regions.iter_mut().find(|region| region.table != TableId::TOP).unwrap()
    }
    type Damage = fn(&mut Function);
    let flaws: [(&str, Damage); 7] = [
        ("is a constant", |it| load(it).op = Op::Copy { out: ValueId::ONE, from: ValueId::ZERO }),
        ("is no value", |it| load(it).op = Op::End { given: ValueId(9999) }),
        ("is read before it is written", |it| load(it).op = Op::End { given: ValueId::TRUE }),
        ("is no truth", |it| load(it).op = Op::End { given: ValueId::ONE }),
        ("a region of another table", |it| crowd(it).table = TableId::TOP),
        ("has its effect twice", |it| crowd(it).insts.extend_from_within(..)),
        ("has no region", |it| crowd(it).insts.clear()),
    ];
    let program = compile("T(ref a) { pool own  auto source s  s -a / 2-> own }  pool a  pool ts of T(a)");
    let model = program.compiled();
    for (expected, spoil) in flaws {
        let mut function = super::run(model, raw_step(model, Policy::Fair));
        assert_eq!(validate::check(model, &function), Ok(()));
        spoil(&mut function);
        let flaw = validate::check(model, &function).unwrap_err();
        assert!(flaw.contains(expected), "{flaw}");
    }
}
