//! How the time of each check grows from 100,000 to 1,000,000 states.
//!
//! `cargo bench -p micromach-logic` prints CPU time for a state, and the same as a share of the time
//! that building the graph takes. Linear time has a growth of 1.

use std::hint::black_box;

use cpu_time::ProcessTime;
use micromach::{Program, Source};
use micromach_explore::Search;
use micromach_logic::{Comparison, Observation, Query, Relation};

const SIZES: [u32; 2] = [100_000, 1_000_000];
const RUNS: usize = 3;

/// Writes a model with so many states and a `let goal`. Its nodes are declared in the other order if `swapped`.
type Scene = fn(states: u32, swapped: bool) -> String;

/// Three counters that the player moves up and down: many edges, and short paths.
fn grid(states: u32, swapped: bool) -> String {
    let counter = |(name, size): (&str, u32)| {
        let max = size - 1;
        format!(
            "pool {name} max {max}  user source up_{name}  user drain down_{name}  up_{name} --> {name}  {name} --> down_{name}\n"
        )
    };
    let mut counters = [("x", 100), ("y", 100), ("z", states / 10_000)].map(counter);
    counters.rotate_left(swapped.into());
    counters.concat() + "let goal = x + y == 198"
}

/// A countdown: one path through all states, so that refinement needs a round for each.
fn chain(states: u32, swapped: bool) -> String {
    let mut nodes = [format!("pool time at {}\n", states - 1), "auto drain tick\n".into()];
    nodes.rotate_left(swapped.into());
    nodes.concat() + "time --> tick  let goal = time == 0"
}

/// The least seconds of some runs.
fn seconds<T>(work: impl Fn() -> T) -> f64 {
    let once = |_| {
        let start = ProcessTime::now();
        let result = black_box(work());
        let taken = start.elapsed().as_secs_f64();
        drop(result);
        taken
    };
    (0..RUNS).map(once).fold(f64::INFINITY, f64::min)
}

/// The seconds of each job. The first is building the graph.
fn measure(scene: Scene, states: u32) -> Vec<(&'static str, f64)> {
    let search = Search { threads: 1, ..Search::default() };
    let programs = [false, true]
        .map(|swapped| Program::compile(&[Source::new("scene", &scene(states, swapped))]).unwrap());
    let explore = |program| Observation::new(program, &["goal"]).unwrap().explore(&search).unwrap();
    let mut times = vec![("building the graph", seconds(|| explore(&programs[0])))];

    // These hold, so no time goes into telling a counter-example.
    let queries = [
        ("CTL", Query::formula(&programs[0], "AG (EF goal && (EG !goal || AF goal))")),
        ("LTL", Query::ltl(&programs[0], "GF goal || FG !goal")),
    ];
    for (name, query) in queries {
        let explored = query.unwrap().explore(&search).unwrap();
        times.push((name, seconds(|| assert!(explored.check().unwrap().holds))));
    }
    let [old, new] = programs.each_ref().map(explore);
    assert_eq!(old.states(), states as usize);
    for relation in [Relation::Bisimulation, Relation::WeakBisimulation] {
        times.push((
            relation.name(),
            seconds(|| assert!(Comparison::new(&old, &new, relation).unwrap().holds)),
        ));
    }
    times.push(("view", seconds(|| old.view().unwrap())));
    times
}

fn main() {
    println!("| scene | job | ns a state, of 100,000 | of 1,000,000 | growth | to building the graph |");
    println!("|---|---|---|---|---|---|");
    let scenes: [(&str, Scene); 2] = [("grid", grid), ("chain", chain)];
    for (name, scene) in scenes {
        let [small, large] = SIZES.map(|states| measure(scene, states));
        for (&(job, few), &(_, many)) in small.iter().zip(&large) {
            let (share, [few, many]) =
                (many / large[0].1, [few / f64::from(SIZES[0]), many / f64::from(SIZES[1])]);
            println!(
                "| {name} | {job} | {:.0} | {:.0} | {:.2} | {share:.2} |",
                few * 1e9,
                many * 1e9,
                many / few
            );
        }
    }
}
