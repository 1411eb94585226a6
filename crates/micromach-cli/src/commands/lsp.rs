//! `micromach lsp`.

use std::io;

use anyhow::Result;
use micromach_lsp::{Ending, serve};

use crate::exit::Exit;

#[derive(clap::Args)]
pub struct Arguments {
    /// Changes nothing, as there is no other way to reach it; editors pass it
    #[arg(long)]
    stdio: bool,
}

pub fn run() -> Result<Exit> {
    // The protocol asks for 1 where the client has not shut the server down.
    Ok(match serve(io::stdin(), io::stdout())? {
        Ending::Orderly => Exit::Holds,
        Ending::Abrupt => Exit::Fails,
    })
}
