//! The solver against minimax as its definition reads, on games whose rules the test knows without the runtime.

use std::collections::HashMap;

use micromach::tooling::graph::NodeId;
use micromach::tooling::model;
use micromach::{Node, Options, Program, Source, World};
use micromach_explore::{Deed, Search};
use micromach_solve::{Game, Verdict};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const PLACES: u8 = 7;
const GOAL: u8 = PLACES - 1;

/// A move takes a token from one place to either of two, by luck.
#[derive(Clone, Copy, Debug)]
struct Move {
    from: u8,
    to: [u8; 2],
    is_opponents: bool,
}

fn moves() -> impl Strategy<Value = Vec<Move>> {
    let one = (0..GOAL, 1..PLACES, 1..PLACES, 0..3, any::<bool>()).prop_map(
        |(from, first, second, luck, is_opponents)| {
            let to = [first, if luck == 0 { second } else { first }].map(|stride| (from + stride) % PLACES);
            Move { from, to, is_opponents }
        },
    );
    prop::collection::vec(one, 4..20)
}

fn game(moves: &[Move], goal: &str) -> (Game, World, Vec<NodeId>) {
    let rule = |(index, Move { from, to: [first, second], .. }): (usize, &Move)| {
        format!(
            "user instant converter m{index}  place .== {from}.> m{index}
             place -place + 1-> m{index}  m{index} -1 + if(chance(0.5), {first}, {second})-> place\n"
        )
    };
    let model = "pool place min -1\n".to_owned() + &moves.iter().enumerate().map(rule).collect::<String>();
    let game =
        Game::new(&Program::compile(&[Source::new("m", &model)]).unwrap(), goal, Some("place")).unwrap();
    let graph = &model::compiled(game.program()).graph;
    let is_theirs =
        |index: usize, id| moves[index].is_opponents && graph.node_path(id) == format!("m{index}");
    let theirs = graph.nodes.ids().filter(|&id| (0..moves.len()).any(|index| is_theirs(index, id))).collect();
    let world = World::new(game.program(), Options::default()).unwrap();
    (game, world, theirs)
}

/// For each of the player's choices, the places that can follow.
fn choices(moves: &[Move], place: u8) -> Vec<Vec<u8>> {
    let (theirs, ours): (Vec<&Move>, _) =
        moves.iter().filter(|it| it.from == place).partition(|it| it.is_opponents);
    let waiting: Vec<_> = theirs.iter().flat_map(|it| it.to).collect();
    ours.iter().map(|it| it.to.to_vec()).chain([waiting]).filter(|places| !places.is_empty()).collect()
}

fn wins(moves: &[Move], place: u8, within: u8) -> bool {
    place == GOAL
        || within > 0
            && choices(moves, place).iter().any(|next| next.iter().all(|&it| wins(moves, it, within - 1)))
}

fn distance(moves: &[Move], place: u8) -> Option<u8> {
    (0..PLACES).find(|&within| wins(moves, place, within))
}

fn score(moves: &[Move], place: u8, depth: u8) -> u8 {
    let worst = |next: Vec<u8>| next.iter().map(|&it| score(moves, it, depth - 1)).min();
    if depth == 0 {
        place
    } else {
        choices(moves, place).into_iter().filter_map(worst).max().unwrap_or(place)
    }
}

fn alone() -> Search {
    Search { threads: 1, ..Search::default() }
}

fn has_opponent(moves: &[Move]) -> bool {
    moves.iter().any(|it| it.is_opponents)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Default::default() })]

    #[test]
    fn strategies_are_the_fastest(moves in moves().prop_filter("two sides", |it| has_opponent(it))) {
        let (game, world, theirs) = game(&moves, &format!("place == {GOAL}"));
        match game.against(theirs).solve(&world, &alone(), None).verdict {
            Verdict::Strategy(strategy) => {
                prop_assert_eq!(Some(strategy.trace.steps() as u8), distance(&moves, 0));
                for position in &strategy.positions {
                    prop_assert_eq!(Some(position.moves_left as u8), distance(&moves, position.values[0].to_string().parse().unwrap()));
                    let is_nearer = |&(_, next): &(_, usize)| strategy.positions[next].moves_left < position.moves_left;
                    prop_assert!(position.next.iter().all(is_nearer));
                }
            }
            other => prop_assert!(matches!(other, Verdict::Impossible(_)) && distance(&moves, 0).is_none()),
        }
    }

    #[test]
    fn series_are_the_shortest(moves in moves()) {
        let (game, world, _) = game(&moves, &format!("place == {GOAL}"));
        let lucky = |it: &Move| it.to.map(|to| Move { to: [to; 2], is_opponents: false, ..*it });
        let shortest = distance(&moves.iter().flat_map(lucky).collect::<Vec<_>>(), 0);
        let Verdict::Series(series) = game.solve(&world, &alone(), None).verdict else {
            prop_assert_eq!(shortest, None);
            return Ok(());
        };
        prop_assert_eq!(Some(series.trace.steps() as u8), shortest);
        let mut places = vec![0];
        for transition in &series.trace.transitions {
            let made = moves[index_of(&transition.deed).unwrap()];
            places = places.iter().flat_map(|&it| if it == made.from { made.to } else { [it; 2] }).collect();
        }
        prop_assert_eq!(series.needs_luck, places.iter().any(|&place| place != GOAL));
    }

    #[test]
    fn advice_is_minimax(moves in moves().prop_filter("two sides", |it| has_opponent(it)), depth in 1..6u8) {
        let (game, world, theirs) = game(&moves, "false");
        let verdict = game.against(theirs).solve(&world, &alone(), Some(depth.into())).verdict;
        let (Verdict::Impossible(Some(advice)) | Verdict::Undecided(_, Some(advice))) = verdict else { panic!("no advice") };
        prop_assert_eq!((advice.depth, advice.moves[0].score.to_f64()), (depth.into(), score(&moves, 0, depth).into()));
    }

    #[test]
    fn the_opponent_holds_out_longest(moves in moves(), place in 0..GOAL) {
        let (game, mut world, theirs) = game(&moves, &format!("place == {GOAL}"));
        world.set(Node::from_path("place"), place.into()).unwrap();
        let delay = |it: &Move| it.to.map(|to| distance(&moves, to).unwrap_or(u8::MAX)).into_iter().min();
        let delays: HashMap<_, _> =
            moves.iter().enumerate().filter(|(_, it)| it.is_opponents && it.from == place).map(|(index, it)| (index, delay(it))).collect();
        let reply = game.against(theirs).reply(&world, &alone()).unwrap().unwrap();
        prop_assert_eq!(index_of(&reply.deed).map(|index| &delays[&index]), delays.values().max());
    }
}

fn index_of(deed: &Deed) -> Option<usize> {
    let Deed::Step(nodes) = deed else { return None };
    nodes.first()?[1..].parse().ok()
}
