//! `micromach play`: the workbench. The runtime runs here; the page, in `web/page`, only shows it.

mod activity;
mod alternatives;
mod chart;
mod edition;
mod files;
mod history;
mod opponent;
mod pace;
mod picture;
mod reload;
mod request;
mod rules;
mod server;
mod session;
mod shelf;
mod skin;
mod story;
mod tables;
mod turn;
mod verification;
mod view;

use std::io::Write;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;

use anyhow::{Context, Result};
use micromach::Options;
use micromach_tasks::players::PlayerName;

use crate::arguments::{PolicyName, whole};
use crate::exit::Exit;
use crate::input::ModelFiles;
use crate::{messages, output};
use edition::Edition;
use files::Files;
use session::Session;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    model: ModelFiles,
    /// The port on 127.0.0.1; 0 takes any free one [default: the first free one from 7420]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// A picture of the game, whose elements name values, conditions and nodes in data attributes
    #[arg(long, value_name = "FILE.svg")]
    skin: Option<PathBuf>,
    #[command(flatten)]
    sides: opponent::OpponentFlags,
    /// Who plays while you watch: random, priority:A,B or rules:FILE
    #[arg(long, default_value = "idle", conflicts_with = "opponent")]
    player: PlayerName,
    /// What all randomness depends on
    #[arg(long, value_name = "N", default_value = "0", value_parser = whole::<u64>)]
    seed: u64,
    /// Who wins when resources or room run short
    #[arg(long, value_enum, default_value_t)]
    policy: PolicyName,
}

/// The session, as the server's threads and the one that watches the files share it.
#[derive(Clone)]
struct Shared(Arc<Mutex<Session>>);

impl Shared {
    fn lock(&self) -> MutexGuard<'_, Session> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let mut files =
        Files::read(&arguments.model.files, arguments.skin.as_deref())?.played_by(&arguments.player)?;
    let edition = Edition::new(&mut files, &arguments.sides)?;
    messages::diagnostics(edition.program.warnings());
    let options = Options::default().seed(arguments.seed).policy(arguments.policy.into());
    let session = Session::new(edition, options).context("the model cannot start")?;
    let shared = Shared(Arc::new(Mutex::new(session)));

    let address = server::start(arguments.port, &shared)?;
    let mut out = output::stdout();
    output::unless_closed(writeln!(out, "http://{address}/").and_then(|()| out.flush()))?;
    messages::note("open this address in a browser; Ctrl-C stops the workbench");

    loop {
        thread::sleep(files::PAUSE);
        if let Some(read) = files.look_for_change() {
            // A large model takes a while to lay out, and play goes on meanwhile.
            let edition = read.and_then(|()| Edition::new(&mut files, &arguments.sides));
            shared.lock().reload(edition);
        }
    }
}
