//! How the time to draw a model grows with its size: `cargo bench -p micromach-diagram`.

use std::time::{Duration, Instant};

use micromach::{Program, Source};

/// The two ends of the nth edge among so many nodes.
type Shape = fn(usize, usize) -> (usize, usize);

const SHAPES: [(&str, Shape); 3] = [
    ("chains", |nth, _| (nth - usize::from(!nth.is_multiple_of(20)), nth)),
    ("hub", |nth, _| (0, nth)),
    ("tangle", |nth, nodes| (nth * nth * 31 % nodes, nth * 7919 % nodes)),
];

/// Every node whose number `placed` divides has a place on a grid, whatever its edges.
fn model(shape: Shape, nodes: usize, placed: Option<usize>) -> Program {
    let edges = (0..nodes).map(|nth| (nth, shape(nth, nodes)));
    let mut text: String =
        edges.map(|(nth, (from, to))| format!("auto pool p{nth}  p{from} -2-> p{to}\n")).collect();
    if let Some(every) = placed {
        let place = |nth| format!("p{nth} {} {}\n", nth % 20 * 130, nth / 20 * 110);
        text += &format!("/* places\n{}*/\n", (0..nodes).step_by(every).map(place).collect::<String>());
    }
    Program::compile(&[Source::new("bench.mm", &text)]).expect("the model compiles")
}

fn time(program: &Program) -> Duration {
    let once = |_| {
        let start = Instant::now();
        std::hint::black_box(micromach_diagram::svg(program).expect("it is small enough"));
        start.elapsed()
    };
    (0..3).map(once).min().unwrap_or_default()
}

fn main() {
    println!("| shape | places | 50 nodes | 500 | 5,000 | 5,000 over 500 |\n|---|---|---|---|---|---|");
    for (name, shape) in SHAPES {
        for (places, placed) in [("none", None), ("half", Some(2)), ("all", Some(1))] {
            let [few, some, many] = [50, 500, 5000].map(|nodes| time(&model(shape, nodes, placed)));
            println!(
                "| {name} | {places} | {few:.1?} | {some:.1?} | {many:.1?} | {:.1} |",
                many.div_duration_f64(some)
            );
        }
    }
}
