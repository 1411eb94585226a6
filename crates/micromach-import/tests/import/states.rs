//! Activators, modifiers, triggers, end conditions and artificial players.

use crate::game::{each, flash, io};

/// `time` is the step's number.
const CLOCK: &str = "source clock auto ; pool time ; clock -> time";

#[test]
fn each_comparison_enables_a_node() {
    let tests = [
        (">2", [0, 0, 0, 1, 2]),
        (">=2", [0, 0, 1, 2, 3]),
        ("<2", [1, 2, 2, 2, 2]),
        ("<=2", [1, 2, 3, 3, 3]),
    ];
    let more = [
        ("==2", [0, 0, 1, 1, 1]),
        ("!=2", [1, 2, 2, 3, 4]),
        ("1..2", [0, 1, 2, 2, 2]),
        ("1-2", [0, 1, 2, 2, 2]),
    ];
    for (label, values) in tests.into_iter().chain(more) {
        for game in each(&format!("{CLOCK} ; source s auto ; pool a ; s -> a ; time .. s : {label}")) {
            game.goes("a", &values);
        }
    }
    flash(&format!("{CLOCK} ; source s auto ; pool a ; s -> a ; time .. s : >0 ; time .. s : <3"))
        .goes("a", &[0, 1, 2, 2]);
}

#[test]
fn a_disabled_node_is_neither_pulled_from_nor_pushed_into() {
    io(&format!("{CLOCK} ; pool a start=9 ; pool b auto ; a -> b ; time .. a : >1")).goes("b", &[0, 0, 1]);
    io(&format!("{CLOCK} ; pool b ; clock -> b ; time .. b : >1"))
        .goes("b", &[0, 0, 1])
        .goes("time", &[1, 2]);
    let shop = "pool a start=9 ; source s ; converter c auto pull-all ; pool b ; a -> c ; s -> c ; c -> b";
    io(&format!("{CLOCK} ; {shop} ; time .. a : >1")).goes("b", &[0, 0, 1]);
}

#[test]
fn a_disabled_flow_is_left_out_of_all_in_io_and_fails_it_in_flash() {
    let sketch =
        format!("{CLOCK} ; source s ; pool b auto pull-all ; s -> b ; s -> b as=f : 10 ; time .. f : >1");
    io(&sketch).goes("b", &[1, 2, 13]);
    flash(&sketch).goes("b", &[0, 0, 11]);
}

#[test]
fn a_label_modifier_counts_from_the_start_in_flash_and_from_zero_in_io() {
    let sketch = "source s auto ; pool n start=2 ; pool a ; s -> n ; s -> a as=f : 1 ; n .. f : +2";
    flash(sketch).goes("a", &[1, 4, 9]);
    io(sketch).goes("a", &[5, 12, 21]);
}

fn modified(flow: &str, modifier: &str) -> String {
    format!("{CLOCK} ; pool a ; clock -> a as=f {flow} ; time .. f as=m : {modifier}")
}

#[test]
fn forms_of_label_modifiers() {
    for game in each(&modified(": 2", "-1")) {
        game.goes("a", &[2, 3, 3, 3]);
    }
    flash(&modified(": 0", "")).goes("a", &[0, 1, 3]);
    flash(&modified(": 0", "+0.5")).goes("a", &[0, 0, 1, 3]);
    flash(&modified(": 0", "+2/3")).goes("a", &[0, 0, 0, 2, 4, 6, 10]);
    io(&modified(": 9", "=")).goes("a", &[0, 1, 3]);
    io(&modified("min=1 max=2 : 0", "+1")).goes("a", &[1, 2, 4, 6]);
    io(&modified("min=-9999 max=0 : 0", "+1")).goes("a", &[0, 1, 3]).notes("no limit");
    io(&modified("max=9999 : 0", "+9000")).goes("a", &[0, 9000, 18999]).notes("default limit");
    io(&(modified(": 0", "+1") + " ; time .. m : +1")).goes("a", &[0, 2, 8]);
}

#[test]
fn a_modifier_changes_a_chance_or_a_threshold() {
    for (modifier, chance) in [("+10%", 0.6), ("-2.5%", 0.1), ("+1/2%", 0.22), ("+10", 0.6), ("+30%", 1.4)] {
        io(&format!("source s auto ; pool n start=4 ; pool a ; s -> a as=f : 20% ; n .. f : {modifier}"))
            .averages("a", chance);
    }
    io(&format!("{CLOCK} ; source s auto ; pool a ; s -> a ; time .. s as=t : >0 ; a .. t : +2"))
        .goes("a", &[0, 1, 1, 2, 2, 3]);
}

#[test]
fn what_a_node_modifier_adds_is_real() {
    let sketch = format!("{CLOCK} ; pool a start=1 ; time .. a : +2");
    flash(&sketch).goes("a", &[3, 5, 7]);
    io(&sketch).goes("a", &[1, 3, 5]);
    flash(&format!("{sketch} ; pool b auto ; a -> b : all")).goes("b", &[1, 3, 5]).goes("a", &[2, 2, 2]);
    io("pool n start=3 ; pool a start=1 ; n .. a : +2").goes("a", &[7, 7]);
    flash("pool n start=3 ; pool a start=1 ; n .. a : +2").goes("a", &[1, 1]);
    io(&format!("{CLOCK} ; pool a start=9 ; time .. a : =")).goes("a", &[1, 2, 3]).notes("after every step");
}

#[test]
fn a_shortfall_is_negative_until_repaid() {
    let sketch = "source once start ; pool n ; once -> n : 3 ; source s auto ; pool a ; s -> a ; n .. a : -1";
    flash(&format!("{sketch} ; pool b auto ; a -> b"))
        .goes("a", &[-2, -1, 0, 1, 1])
        .goes("b", &[0, 0, 0, 0, 1]);
}

#[test]
fn a_modifier_changes_a_capacity() {
    flash(&format!("{CLOCK} ; pool a capacity=2 ; clock -> a : 10 ; time .. a : +1c")).goes("a", &[3, 4, 5]);
}

#[test]
fn a_drain_or_source_that_is_read_counts() {
    io("source s auto ; drain d ; s -> d : 2 ; register r : a + 10 * b ; d .. r : a ; s .. r : b")
        .goes("r", &[22, 44]);
}

const BELL: &str = "source bell ; pool rings ; bell -> rings";

#[test]
fn a_trigger_fires_when_every_input_has_delivered() {
    let inputs = "source s auto ; s -> a ; s -> a interval=2 : 1 ; a .. bell : *";
    for pool in ["pool a", "pool a push-any", "pool a auto push-any ; drain d ; a -> d"] {
        for game in each(&format!("{BELL} ; {pool} ; {inputs}")) {
            game.goes("rings", &[0, 0, 1, 1, 2]);
        }
    }
    io(&format!("{BELL} ; pool a start=3 ; drain d auto ; a -> d : 2 ; d .. bell : *"))
        .goes("rings", &[0, 1, 1, 1]);
    io(&format!("{BELL} ; source s ; pool a auto ; s -> a : 30% ; a .. bell : *")).averages("rings", 0.3);
}

#[test]
fn a_node_without_inputs_fires_whenever_it_acts_and_several_triggers_count_once() {
    io(&format!("{BELL} ; pool a auto ; pool b ; a -> b ; a .. bell : *")).goes("rings", &[0, 1, 2]);
    io(&format!("{BELL} ; source s auto ; pool b capacity=1 ; s -> b ; s .. bell : *"))
        .goes("rings", &[0, 1, 2, 3]);
    io(&format!("{BELL} ; source s auto ; gate g auto ; s .. bell : * ; g .. bell : *"))
        .goes("rings", &[0, 1, 2]);
}

#[test]
fn a_trigger_may_have_a_chance_or_an_activator_or_point_at_a_flow() {
    io(&format!("{BELL} ; {CLOCK} ; time .. bell : 25%")).averages("rings", 0.25);
    io(&format!("{BELL} ; {CLOCK} ; time .. bell as=t : * ; time .. t : <3")).goes("rings", &[0, 0, 1, 2, 2]);
    let game = flash("source s start ; pool a start=9 ; pool b ; a -> b as=f : 4 ; s .. f : *");
    game.goes("b", &[0, 4, 4]).notes("acted at once");
}

#[test]
fn a_reverse_trigger_fires_when_a_pull_falls_short() {
    for game in each(&format!("{BELL} ; pool a start=5 ; drain d auto ; a -> d : 2 ; d .. bell : !")) {
        game.goes("rings", &[0, 0, 0, 1, 2]);
    }
}

#[test]
fn end_conditions_stop_play() {
    let end = |start, rate, label| {
        let flows = if rate > 0 { "source s auto ; s -> a" } else { "drain d auto ; a -> d" };
        each(&format!("pool a start={start} ; {flows} : {} ; end over ; a .. over : {label}", i64::abs(rate)))
            .map(|it| it.end())
    };
    assert_eq!(end(0, 2, ">5"), [Some(3); 3]);
    assert_eq!(end(88, 5, "==100"), [Some(3); 3]);
    assert_eq!(end(10, -3, "==5"), [Some(2); 3]);
    assert_eq!(end(0, 1, "==0"), [None; 3]);
    assert_eq!(io("source s start ; end over ; s .. over : *").end(), Some(2));
    assert_eq!(io("end over").end(), None);
    assert_eq!(io(&format!("{CLOCK} ; end over ; time .. over : >3 ; time .. over : >6")).end(), Some(7));
}

#[test]
fn a_player_runs_the_first_line_that_applies() {
    let game = |script| {
        flash(&format!(
            "{CLOCK} ; source x user ; source y user ; pool a ; pool b ; x -> a ; y -> b ; player p auto : {script}"
        ))
    };
    game("if(time < 3) fire(x) / fire(y)").goes("a", &[0, 1, 2, 2]).goes("b", &[0, 0, 0, 1]);
    game("fireAll()").goes("a", &[0, 1]).goes("b", &[0, 1]);
    game("fireSequence(x, x, y)").goes("a", &[0, 1, 2, 2, 3]);
    game("fireRandom(x, y, y, y)").averages("a", 0.25);
    game("activate(x) / fire(nobody) / fire(y)")
        .goes("b", &[0, 1])
        .notes("`activate(x)` is left out")
        .notes("`nobody`");
    assert_eq!(game("if(time == 4) stopDiagram(Done)").end(), Some(4));
    flash("register level user max=2 ; player p auto : increase(level)").goes("level", &[1, 2, 2]);
}

#[test]
fn an_activator_sees_only_whole_steps() {
    io("source s auto ; pool a ; s -> a : 5 ; a .. s : <3").goes("a", &[5, 5]).notes("part of the way");
}
