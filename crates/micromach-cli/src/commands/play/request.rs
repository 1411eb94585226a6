//! What the page asks for. `web/page/protocol.d.ts` describes the same, and the answer.

use std::collections::HashMap;

use anyhow::{Result, anyhow, ensure};
use micromach_balance::{Amount, Call, find_node};
use serde::Deserialize;
use serde_json::Value;

use super::activity::Deed;
use super::session::Session;
use super::{Shared, alternatives, picture, verification, view};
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
    Resume,
    Verify,
    OpenCounterExample,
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
    /// Whether to list the alternatives of the next step, which takes a search.
    pub alternatives: bool,
    /// The paths to chart.
    pub chart: Vec<String>,
    /// The actions whose refusals to tell, with the arguments that are filled in.
    pub calls: Vec<String>,
    /// For each instance pool's path, the first row to show.
    pub rows: HashMap<String, u32>,
    picture: Option<picture::Wanted>,
}

/// What came of a command.
#[derive(Default)]
pub struct Outcome {
    /// Why it was not done.
    pub refusal: Option<String>,
    /// Whether a running game should pause here.
    pub pauses: bool,
}

impl Request {
    pub fn answer(self, shared: &Shared) -> Value {
        let mut session = shared.lock();
        let is_change = !matches!(self.command, Command::Look);
        let outcome = match self.command.obey(&mut session, shared) {
            Ok(pauses) => Outcome { refusal: None, pauses },
            Err(error) => Outcome { refusal: Some(format!("{error:#}")), pauses: false },
        };
        session.revision += u64::from(is_change);
        let (mut view, edition) = (view::view(&mut session, &self.wants, &outcome), session.edition.clone());
        // A large model takes a while to lay out, and other pages play on meanwhile.
        drop(session);
        view["picture"] = self.wants.picture.and_then(|wanted| picture::picture(&edition, wanted)).into();
        view
    }
}

impl Command {
    /// Gives whether a running game should pause.
    fn obey(self, session: &mut Session, shared: &Shared) -> Result<bool> {
        match self {
            Self::Look => {}
            Self::Forward { count } => return session.forward(count),
            Self::Back => session.go_to(session.cursor.saturating_sub(1))?,
            Self::GoTo { moment } => session.go_to(moment)?,
            Self::Verify => verification::begin(session, shared)?,
            Self::OpenCounterExample => verification::open_counter_example(session)?,
            Self::OpenTrace { name, text } => verification::open_trace(session, &name, &text)?,
            Self::Resume => session.resume()?,
            Self::Choose { index, revision } => {
                ensure!(revision == session.revision, "the alternatives have changed: choose again");
                alternatives::choose(session, index)?;
            }
            Self::Restart { seed } => session.restart(typed(&seed)?)?,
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
                return session.forward(1);
            }
            Self::Set { path, amount } => {
                let amount: Amount = amount.parse()?;
                amount.check(find_node(&session.edition.program, &path)?)?;
                session.perform(Deed::Set(path, amount))?;
            }
        }
        Ok(false)
    }
}

fn typed<T: TryFrom<i128>>(text: &str) -> Result<T> {
    whole(text.trim()).map_err(|message| anyhow!(message))
}
