//! What the plugin adds to a frame as a crowd grows, as ratios to the smallest crowd in the same run.

use std::time::{Duration, Instant};

use bevy_app::prelude::*;
use bevy_asset::{AssetPlugin, Assets};
use bevy_micromach::micromach::{Node, Program, Source};
use bevy_micromach::{Economy, MicromachPlugin, Model, Running};
use bevy_time::{TimePlugin, TimeUpdateStrategy};

fn time(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

/// The time to start, for each instance, and the best times of a quiet frame and of one with a birth.
fn measure(crowd: u32) -> [Duration; 3] {
    let text = format!("pool herd of Cow at {crowd}  Cow() {{ pool milk }}");
    let program = Program::compile(&[Source::new("herd.mm", &text)]).unwrap();
    let mut app = App::new();
    app.add_plugins((TaskPoolPlugin::default(), TimePlugin, AssetPlugin::default(), MicromachPlugin));
    app.insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    app.update();
    app.update();

    let model = app.world_mut().resource_mut::<Assets<Model>>().add(program);
    let economy = app.world_mut().spawn(Economy::new(model)).id();
    let start = time(|| app.update()) / crowd;
    let quiet = (0..200).map(|_| time(|| app.update())).min().unwrap();
    let with_birth = (0..200).map(|_| {
        let mut running = app.world_mut().get_mut::<Running>(economy).unwrap();
        running.world_mut().spawn(Node::from_path("herd"), 0).unwrap();
        time(|| app.update())
    });
    [start, quiet, with_birth.min().unwrap()]
}

fn main() {
    let baseline = measure(1_000);
    println!("instances  start, for each  quiet frame  frame with a birth");
    for crowd in [10_000, 100_000] {
        let times = measure(crowd);
        let [start, quiet, birth] = std::array::from_fn(|at| times[at].div_duration_f64(baseline[at]));
        println!("{crowd:>9}  {start:>15.2}  {quiet:>11.2}  {birth:>18.2}");
    }
}
