//! `lockstep STEPS [BATON]` plays so many steps and prints the hashes. It goes on from the file BATON
//! if that exists, and leaves its own state there.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use micromach_lockstep::Relay;

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = env::args().skip(1);
    let steps =
        arguments.next().and_then(|steps| steps.parse().ok()).ok_or("usage: lockstep STEPS [BATON]")?;
    let file = arguments.next();
    let baton = file.as_ref().filter(|file| Path::new(file).exists()).map_or(Ok(Vec::new()), fs::read)?;

    let mut relay = Relay::resume(&baton)?;
    relay.play(steps)?;
    print!("{}", relay.hashes());
    if let Some(file) = file {
        fs::write(file, relay.baton()?)?;
    }
    Ok(())
}
