//! The random models reach what the property tests count on them for.

use std::collections::HashSet;
use std::mem::discriminant;

use micromach::Reason;
use micromach::tooling::{model, reading};
use micromach_testkit::{Case, Features, Shape};

#[test]
fn games_have_every_command_and_their_actions_succeed_and_are_refused() {
    let (mut commands, mut reasons, mut successes, mut text) =
        (HashSet::new(), HashSet::new(), 0, String::new());
    for case in
        (0..40).map(|seed| Case::new(seed, Shape::EVERYTHING.with(Features::GAMES).without(Features::ENDS)))
    {
        let (model, mut world, mut player) =
            (model::compiled(&case.program), case.world(Default::default()), case.player());
        for _ in 0..12 {
            for action in (0..5).flat_map(|_| player.actions(&world)).collect::<Vec<_>>() {
                let refusal = action.apply(&mut world).ok().flatten().and_then(|firing| firing.refusal);
                reasons.extend(refusal.map(|refusal| refusal.reason));
            }
            world.step().unwrap();
        }
        for action in &model.graph.actions {
            let rows = &reading::state(&world).tables[model.graph.nodes[action.node].table];
            if rows.column(model.layout.nodes[action.node].successes()).iter().any(|&count| count > 0) {
                successes += 1;
                commands.extend(action.commands().map(|command| discriminant(&command.kind)));
            }
        }
        text += &case.text;
    }
    assert_eq!(commands.len(), 12, "the kinds of command in {successes} actions that succeeded");
    for reason in [Reason::Required, Reason::Lacking, Reason::OutOfBounds, Reason::InstanceEnded] {
        assert!(reasons.contains(&reason), "no firing is refused for {reason:?}");
    }
    let words = "use table timer real choice every now mod( log( clamp( index( product( least( greatest( price( levels[ ][ [job";
    for word in words.split(' ') {
        assert!(text.contains(word), "no model has `{word}`");
    }
}
