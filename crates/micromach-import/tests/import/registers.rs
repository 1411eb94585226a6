//! Registers and their formulas.

use std::collections::BTreeSet;

use micromach::Node;

use crate::game::{Game, each, flash, io};
use crate::sketch::Format;

/// `r` is the formula, of `a` = 7 and `b` = 2.
fn register(format: Format, formula: &str) -> Game {
    Game::of(
        format,
        &format!("register r : {formula}\n pool x start=7 ; pool y start=2 ; x .. r : a ; y .. r : b"),
    )
}

fn value(game: &Game) -> f64 {
    game.world().get_real(Node::from_path(game.path(0))).unwrap()
}

#[test]
fn formulas_are_math_js() {
    let formulas = "a+b*3=13; (a+b)*3=27; a/b=3.5; a-b-1=4; a-(b-1)=6; a/b/2=1.75; a/(b*2)=1.75; -b^2=-4; \
        (-b)^2=4; b^3^b=512; b^-1=0.5; a%b=1; a mod 4=3; mod(-a,b)=1; 50%*a=3.5; 2a=14; 2(a+b)=18; a b=14; \
        (a)(b)=14; a(b+1)=21; 1/2a=3.5; a>b=1; a<b=0; 1<b<a=1; 3<b<a=0; a>b?10:20=10; a<b?1:b<1?2:3=3; \
        a>1 and b>5=0; a>1 or b>5=1; not a=0; a xor b=0; a<b && a>b=0; equal(a,7)=1; unequal(a,7)=0; larger(a,b)=1; \
        smaller(a,b)=0; largerEq(a,7)=1; smallerEq(a,6)=0; pow(a,b)=49; floor(a/b)=3; ceil(a/b)=4; \
        round(a/b)=4; round(a/3,2)=2.33; fix(-a/b)=-3; min(a,b,5)=2; max([a,b,9])=9; sum(a,b,1)=10; mean(a,b)=4.5; \
        compare(b,a)=-1; isInteger(a/b)=0; isInteger(a)=1; abs(b-a)=5; sqrt(a+b)=3; sign(b-a)=-1; log(8,b)=3; \
        log10(50b)=2; exp(b-2)=1; square(a)=49; [10,20,30][b]=20; 1e3+.5=1000.5; A+B=9; add(a,multiply(b,3))=13";
    for (formula, expected) in formulas.split("; ").map(|it| it.rsplit_once('=').unwrap()) {
        for format in [Format::OldIo, Format::Io] {
            let game = register(format, formula);
            assert!(
                (value(&game) - expected.parse::<f64>().unwrap()).abs() < 1e-9,
                "{formula}\n{}",
                game.imported.model
            );
            assert_eq!(game.imported.notes, [], "{formula}");
        }
    }
}

#[test]
fn what_a_formula_cannot_say_counts_as_zero_with_a_note() {
    let deep = format!("{}a{}", "(".repeat(5000), ")".repeat(5000));
    let doubling = format!("{}a{}", "randomInt(".repeat(30), ",9)".repeat(30));
    let formulas =
        [("sin(a)+1", 1.0, "no `sin`"), ("a+c", 7.0, "`c`"), ("[a,b]", 0.0, "array"), ("a&b", 0.0, "`&`")];
    let more = [
        ("a/(b-2)", 0.0, "by zero"),
        ("a/0+1", 1.0, "by zero"),
        (&deep, 0.0, "nested"),
        (&doubling, 0.0, "intricate"),
    ];
    for (formula, expected, note) in formulas.into_iter().chain(more) {
        assert_eq!(value(register(Format::Io, formula).notes(note)), expected, "{formula}");
    }
}

#[test]
fn flash_registers_are_whole_numbers() {
    for (formula, expected) in
        [("a/b", 3.0), ("b-a*a", -47.0), ("a%b", 1.0), ("(b-a)/b", -2.0), ("min", 2.0), ("max", 7.0)]
    {
        assert_eq!(value(&register(Format::Flash, formula)), expected, "{formula}");
    }
    assert_eq!(
        value(&flash("register worth ; pool x start=7 ; pool y start=2 ; x .. worth : +2 ; y .. worth : -1")),
        12.0
    );
}

#[test]
fn a_register_follows_its_inputs_within_its_limits() {
    for game in each("register r min=3 max=7 : a*2 ; source s auto ; pool n ; s -> n ; n .. r : a") {
        game.goes(game.path(0), &[3, 4, 6, 7]);
    }
    io("register r max=0 : 5").goes("r", &[5]);
    io("register c : a+1 ; register b : a*2 ; pool n start=3 ; b .. c : a ; n .. b : a").goes("c", &[7]);
}

#[test]
fn a_flash_modifier_counts_from_a_register_s_first_value() {
    let register = "register r : 10+a*a ; source s auto ; pool n start=1 ; s -> n ; n .. r : a";
    flash(&format!("{register} ; pool b ; s -> b as=f : 0 ; r .. f : +1")).goes("b", &[0, 3, 11]);
}

#[test]
fn a_random_register_is_drawn_once_a_step() {
    let feeds =
        "source s auto ; pool a ; pool b ; s -> a as=f : 0 ; s -> b as=g : 0 ; r .. f : +1 ; r .. g : =";
    for (formula, least, most) in
        [("randomInt(2,5)", 2, 4), ("randomInt(3)", 0, 2), ("D6", 1, 6), ("floor(random()*4)", 0, 3)]
    {
        let game = io(&format!("register r : {formula} ; {feeds}"));
        game.ranges("a", least, most).averages("a", (least + most) as f64 / 2.0).notes("drawn anew");
        assert_eq!(game.series("a", 50), game.series("b", 50));
    }
    io(&format!("register r : random(1,3) ; {feeds}")).ranges("a", 1, 2).notes("fraction");
    io(&format!("register r : pickRandom([5,9]) ; {feeds}")).ranges("a", 5, 9);
}

#[test]
fn registers_in_a_cycle_advance_once_a_step() {
    io("register p : a+1 ; register q : a*2 ; q .. p : a ; p .. q : a")
        .goes("p", &[1, 3, 7])
        .notes("depends on itself");
}

#[test]
fn an_interactive_register_steps_within_its_limits() {
    for game in each("register level user start=2 step=3 min=0 max=7") {
        assert_eq!(game.clicked("level", 3, "level_up", &[1, 3]), [5, 5, 7]);
        assert_eq!(game.clicked("level", 1, "level_down", &[1]), [0]);
    }
    let game = io("register odds user start=0.5 step=0.25 ; register r : a*100 ; odds .. r : a");
    assert_eq!(game.clicked("r", 2, "odds_up", &[2]), [50, 75]);
}

#[test]
fn a_register_fires_triggers() {
    let bell = "source bell ; pool rings ; bell -> rings ; r .. bell : *";
    flash(&format!("register r user start=30 ; {bell}")).averages("rings", 0.3);
    io(&format!("register r : min(a,2) ; source s auto ; pool n ; s -> n ; n .. r : a ; {bell}"))
        .goes("rings", &[0, 1, 2, 2]);
}

#[test]
fn a_random_start_differs_from_seed_to_seed() {
    let game = io("register r : randomInt(1,4) ; source s start ; pool a ; s -> a as=f : 0 ; r .. f : =");
    let first = |seed| {
        let mut world = game.world();
        world.reset(seed).and_then(|()| world.step()).and_then(|()| world.get(Node::from_path("a"))).unwrap()
    };
    assert_eq!((0..40).map(first).collect::<BTreeSet<_>>(), [1, 2, 3].into());
}
