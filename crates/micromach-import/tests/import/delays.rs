//! Delays and queues.

use crate::game::{each, flash, io};

fn once(kind: &str, wait: &str) -> String {
    format!("source s start ; {kind} d ; pool a ; s -> d : 3 ; d -> a as=f : {wait}")
}

#[test]
fn the_output_s_label_is_the_wait() {
    for game in each(&once("delay", "3")) {
        game.goes("a", &[0, 0, 0, 3]).goes("d", &[3, 3, 3, 0]);
    }
    io(&once("delay", "")).goes("a", &[0, 3]);
    io(&once("delay", "0")).goes("a", &[0, 3]).notes("at least one");
    io(&once("delay", "2000000")).goes("d", &[3, 3]);
    for target in ["pool a user", "pool a auto", "pool a auto pull-all"] {
        io(&once("delay", "2").replace("pool a", target)).goes("a", &[0, 0, 3, 3]);
    }
    io("pool a start=1 ; delay d auto ; a -> d ; d -> a").goes("a", &[0, 1, 0, 1]);
}

#[test]
fn a_queue_serves_one_at_a_time() {
    for game in each(&once("queue", "2")) {
        game.goes("a", &[0, 0, 1, 1, 2, 2, 3, 3, 3]).goes("d", &[3, 3, 2, 2, 1]);
    }
    io(&once("queue", "1")).goes("a", &[0, 1, 2, 3, 3]);
    io("source s auto ; queue d ; pool a ; s -> d ; d -> a : D3").averages("a", 0.5);
}

#[test]
fn a_wait_is_read_on_entry() {
    let sketch = "source s auto ; pool time ; s -> time ; delay d ; pool a ; s -> d ; d -> a as=f : 0 ; time .. f : +1";
    io(sketch).goes("a", &[0, 1, 1, 2, 2, 3]).goes("d", &[1, 1, 2, 2, 3, 3]);
    io("source s auto ; delay d ; pool a ; s -> d ; d -> a : D4").averages("a", 1.0).ranges("a", 0, 4);
}

#[test]
fn several_outputs_are_served_in_turn() {
    io(&(once("delay", "2") + " ; pool b ; d -> b : 5"))
        .goes("a", &[0, 0, 2])
        .goes("b", &[0, 0, 1])
        .notes("says `5`");
}

#[test]
fn flash_triggers_on_release_and_io_on_entry() {
    let sketch = once("delay", "2") + " ; source bell ; pool rings ; bell -> rings ; d .. bell : *";
    flash(&sketch).goes("rings", &[0, 0, 0, 1, 1]);
    io(&sketch).goes("rings", &[0, 1, 1, 1, 1]);
}

#[test]
fn a_delay_feeds_a_converter() {
    io("source s start ; delay d ; converter c ; pool a ; s -> d : 3 ; d -> c : 2 ; c -> a : 2")
        .goes("a", &[0, 0, 6, 6]);
}
