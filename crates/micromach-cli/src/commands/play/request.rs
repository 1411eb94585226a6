//! What the page asks for. `web/page/protocol.d.ts` describes the same, and the answer.

use std::collections::HashMap;
use std::time::Instant;

use anyhow::{Result, anyhow, ensure};
use micromach_balance::{Amount, Call, find_node};
use serde::Deserialize;
use serde_json::Value;

use super::activity::Deed;
use super::session::Session;
use super::{Shared, alternatives, opponent, picture, verification, view};
use crate::arguments::whole;

#[derive(Deserialize)]
pub struct Request {
    command: Command,
    #[serde(default)]
    wants: Wants,
}

/// Numbers that may need all 64 bits come as the text that was typed.
#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "camelCase")]
enum Command {
    Look,
    Forward {
        count: u32,
    },
    Back,
    GoTo {
        moment: usize,
    },
    Run,
    Pause,
    /// Asks for the steps that a running game is due.
    Tick,
    Speed {
        speed: u32,
    },
    Branch,
    /// One of the earlier plays.
    Resume {
        index: Option<usize>,
    },
    Verify,
    /// Shows its last moment.
    OpenCounterExample,
    /// Runs it from its start, slowly.
    PlayCounterExample,
    OpenTrace {
        name: String,
        text: String,
    },
    /// One of the alternatives that were listed at this revision.
    Choose {
        index: usize,
        revision: u64,
    },
    Restart {
        seed: String,
    },
    /// The path of an action has its arguments after it.
    Fire {
        path: String,
    },
    Toggle {
        path: String,
    },
    /// Activates a node and takes the step.
    Move {
        path: String,
    },
    Set {
        path: String,
        amount: String,
    },
}

/// What the answer should hold besides the state.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Wants {
    /// The edition that the page has already.
    pub edition: Option<u64>,
    /// Whether to list the alternatives of the next step while the game is paused, which takes a search.
    pub alternatives: bool,
    /// The paths to chart.
    pub chart: Vec<String>,
    /// The actions whose refusals to tell, with the arguments that are filled in.
    pub calls: Vec<String>,
    /// For each instance pool's path, the first row to show.
    pub rows: HashMap<String, u32>,
    /// For each instance pool's path, that of the instance which is selected.
    pub selected: HashMap<String, String>,
    picture: Option<picture::Wanted>,
}

impl Request {
    pub fn answer(self, shared: &Shared) -> Value {
        let mut session = shared.lock();
        let is_change = !matches!(self.command, Command::Look | Command::Tick);
        if self.command.pauses() {
            session.pace.pause();
        }
        let refusal = self.command.obey(&mut session, shared).err().map(|error| format!("{error:#}"));
        session.revision += u64::from(is_change);
        let (mut view, edition) = (view::view(&mut session, &self.wants, refusal), session.edition.clone());
        // A large model takes a while to lay out, and other pages play on meanwhile.
        drop(session);
        view["picture"] = self.wants.picture.and_then(|wanted| picture::picture(&edition, wanted)).into();
        view
    }
}

impl Command {
    fn pauses(&self) -> bool {
        matches!(
            self,
            Self::Pause
                | Self::Forward { .. }
                | Self::Back
                | Self::GoTo { .. }
                | Self::Restart { .. }
                | Self::Resume { .. }
                | Self::OpenCounterExample
                | Self::OpenTrace { .. }
        )
    }

    fn obey(self, session: &mut Session, shared: &Shared) -> Result<()> {
        if let Self::Fire { path } | Self::Toggle { path } | Self::Move { path } = &self {
            ensure!(!opponent::owns(&session.edition, path), "`{path}` is refused: {}", opponent::REFUSAL);
        }
        match self {
            Self::Look | Self::Pause => {}
            Self::Forward { count } => session.forward(count)?,
            Self::Back => session.back()?,
            Self::GoTo { moment } => session.go_to(moment)?,
            Self::Run => session.pace.run(Instant::now()),
            Self::Tick => session.tick()?,
            Self::Speed { speed } => session.pace.set_speed(speed, Instant::now()),
            Self::Branch => session.branch(),
            Self::Verify => verification::begin(session, shared)?,
            Self::OpenCounterExample => verification::open_counter_example(session)?,
            Self::PlayCounterExample => {
                verification::open_counter_example(session)?;
                session.go_to(0)?;
                if session.history.has_moves_after(0) {
                    session.pace.read_aloud(Instant::now());
                }
            }
            Self::OpenTrace { name, text } => verification::open_trace(session, &name, &text)?,
            Self::Resume { index } => session.resume(index)?,
            Self::Choose { index, revision } => {
                ensure!(revision == session.revision, "the alternatives have changed: choose again");
                alternatives::choose(session, index)?;
            }
            Self::Restart { seed } => session.restart(typed(&seed)?, "a restart")?,
            Self::Fire { path } => {
                let program = &session.edition.program;
                Call::check_arguments(program, find_node(program, Call::path(&path))?, &path)?;
                session.make_move(Deed::Fire(path))?;
            }
            Self::Toggle { path } => session.toggle(&path)?,
            Self::Move { path } => {
                if !session.activated.contains(&path) {
                    session.toggle(&path)?;
                }
                session.forward(1)?;
            }
            Self::Set { path, amount } => {
                let amount: Amount = amount.parse()?;
                amount.check(find_node(&session.edition.program, &path)?)?;
                session.perform(Deed::Set(path, amount))?;
            }
        }
        Ok(())
    }
}

fn typed<T: TryFrom<i128>>(text: &str) -> Result<T> {
    whole(text.trim()).map_err(|message| anyhow!(message))
}
