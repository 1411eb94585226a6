//! `micromach play`: the workbench. The runtime runs here; the page, in `web/page`, only shows it.

mod activity;
mod alternatives;
mod chart;
mod drawing;
mod edition;
mod files;
mod history;
mod opponent;
mod pace;
mod peer;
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

use anyhow::Result;
use micromach::Options;
use micromach_tasks::players::PlayerName;

use crate::arguments::{PolicyName, whole};
use crate::exit::Exit;
use crate::input::ModelFiles;
use crate::{messages, output};
use drawing::Desk;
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

/// What the server's threads and the one that watches the files share. Who needs both locks the desk first.
#[derive(Clone)]
struct Shared(Arc<(Mutex<Desk>, Mutex<Session>)>);

impl Shared {
    fn desk(&self) -> MutexGuard<'_, Desk> {
        self.0.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn lock(&self) -> MutexGuard<'_, Session> {
        self.0.1.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let files =
        Files::read(&arguments.model.files, arguments.skin.as_deref())?.played_by(&arguments.player)?;
    let missing = files.given().iter().find(|it| it.content().is_none()).map(|it| it.name.clone());
    let options = Options::default().seed(arguments.seed).policy(arguments.policy.into());
    let (desk, session) = Desk::open(files, arguments.sides.clone(), options)?;
    let shared = Shared(Arc::new((Mutex::new(desk), Mutex::new(session))));

    let address = server::start(arguments.port, &shared)?;
    let mut out = output::stdout();
    output::unless_closed(writeln!(out, "http://{address}/").and_then(|()| out.flush()))?;
    if let Some(name) = missing {
        messages::note(format_args!("there is no `{name}` yet; your first edit makes it"));
    }
    messages::note("open this address in a browser; Ctrl-C stops the workbench");

    loop {
        thread::sleep(files::PAUSE);
        shared.desk().watch(&shared);
    }
}
