//! The time to a verdict on two shops, and how it grows from a crafting economy of 100 items to one of 1,000.
//!
//! `cargo bench -p micromach-prove` prints CPU time on one thread: the least of some runs, and for the generated
//! economies the mean of that over some seeds.

mod economy;

use cpu_time::ProcessTime;
use micromach::tooling::model;
use micromach::{Options, Program, Source, World};
use micromach_explore::{Actions, Quarry, Rules, Search, Wanted};
use micromach_prove::{Hunt, Prover, Question, examine};

const MARKET: &str = include_str!("../../../micromach-cli/tests/cli/cases/market.mm");
const FAIR_SHOP: &str = include_str!("../../../micromach-cli/tests/cli/cases/fair_shop.mm");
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
fn measure(files: &[(&str, String)], ignored: &[&str], has_loop: bool) -> [f64; 2] {
    let sources: Vec<_> = files.iter().map(|(name, text)| Source::new(name, text.as_str())).collect();
    let start = || World::new(&Program::compile(&sources).unwrap(), Options::default()).unwrap();
    let world = start();
    let graph = &model::compiled(world.program()).graph;
    let find = |path: &&str| graph.nodes.ids().find(|&id| graph.node_path(id) == *path).unwrap();
    let ignored: Vec<_> = ignored.iter().map(find).collect();
    let quarry = Quarry { pool: find(&"gold"), ignored: &ignored };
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
    let row = |name: &str, [alone, all]: [f64; 2]| {
        println!("| {name} | {:.1} ms | {:.0} ms |", alone * 1e3, all * 1e3)
    };
    println!("| model | the verdict alone | all |");
    row("market.mm", measure(&[("m", MARKET.into())], &[], true));
    let fair = MARKET.replace("bread(gold, 14, 10)", "bread(gold, 14, 7)");
    row("market.mm with fair bread", measure(&[("m", fair)], &[], false));
    row("fair_shop.mm", measure(&[("m", FAIR_SHOP.into())], &["work"], false));
    for (name, has_loop) in [("fair", false), ("with the loop", true)] {
        let [small, large] = SIZES.map(|items| {
            let each = Vec::from_iter(
                (0..SEEDS).map(|seed| measure(&economy::files(seed, items, has_loop), &[], has_loop)),
            );
            let mean = [0, 1].map(|part| each.iter().map(|it| it[part]).sum::<f64>() / SEEDS as f64);
            row(&format!("{items} items, {name}"), mean);
            mean
        });
        println!("| ratio | {:.1} | {:.1} |", large[0] / small[0], large[1] / small[1]);
    }
}
