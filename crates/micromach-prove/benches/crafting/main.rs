//! How the time to a verdict grows from a crafting economy of 100 items to one of 1,000.
//!
//! `cargo bench -p micromach-prove` prints CPU time on one thread, as the mean over some economies of the least
//! of some runs. With a folder as its argument, it writes the large economy with the loop there instead.

mod economy;

use cpu_time::ProcessTime;
use micromach::tooling::model;
use micromach::{Options, Program, Source, World};
use micromach_explore::{Actions, Quarry, Rules, Search, Wanted};
use micromach_prove::{Hunt, Prover, Question, examine};

const SIZES: [usize; 2] = [100, 1_000];
const SEEDS: u64 = 3;
const RUNS: usize = 3;
const RULES: Rules = Rules { actions: Actions::Any, fire: true, progress: false };

fn seconds<T>(work: impl Fn() -> T) -> f64 {
    let once = |_| {
        let start = ProcessTime::now();
        std::hint::black_box(work());
        start.elapsed().as_secs_f64()
    };
    (0..RUNS).map(once).fold(f64::INFINITY, f64::min)
}

/// The seconds of the proof or plan alone, and of all that `verify --exploit gold` does from the text on.
fn measure(seed: u64, items: usize, has_loop: bool) -> [f64; 2] {
    let files = economy::files(seed, items, has_loop);
    let sources: Vec<_> = files.iter().map(|(name, text)| Source::new(name, text.as_str())).collect();
    let start = || World::new(&Program::compile(&sources).unwrap(), Options::default()).unwrap();
    let world = start();
    let graph = &model::compiled(world.program()).graph;
    let quarry =
        Quarry { pool: graph.nodes.ids().find(|&id| graph.node_path(id) == "gold").unwrap(), ignored: &[] };
    let alone = seconds(|| match Prover::new(&world).unwrap().settle(quarry, RULES) {
        Some(Hunt::Found(_)) => assert!(has_loop),
        Some(Hunt::Priced(_)) => assert!(!has_loop),
        _ => panic!("no verdict"),
    });
    let search = Search { rules: RULES, threads: 1, ..Search::default() };
    let question = Question { wanted: Wanted::First, quarry: Some(quarry), proves: true };
    [alone, seconds(|| examine(&start(), &search, question, || panic!("no verdict")))]
}

fn main() {
    if let Some(folder) = std::env::args().skip(1).find(|argument| !argument.starts_with('-')) {
        for (name, text) in economy::files(0, SIZES[1], true) {
            std::fs::write(std::path::Path::new(&folder).join(name), text).unwrap();
        }
        return;
    }
    println!("| economy | what is timed | {} items | {} items | ratio |", SIZES[0], SIZES[1]);
    for (name, has_loop) in [("fair", false), ("with the loop", true)] {
        let [small, large] =
            SIZES.map(|items| Vec::from_iter((0..SEEDS).map(|seed| measure(seed, items, has_loop))));
        for (index, part) in ["the verdict alone", "all"].into_iter().enumerate() {
            let [small, large] =
                [&small, &large].map(|it| it.iter().map(|it| it[index]).sum::<f64>() / SEEDS as f64);
            println!(
                "| {name} | {part} | {:.1} ms | {:.0} ms | {:.1} |",
                small * 1e3,
                large * 1e3,
                large / small
            );
        }
    }
}
