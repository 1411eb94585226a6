//! `--why`: a diagnostic game in the terminal.

use std::io::{self, BufRead, IsTerminal, Read, Write};

use anyhow::Result;
use micromach_logic::Game;

use crate::output;

/// How many moves are listed at a time.
const PAGE: usize = 20;
/// No answer is longer.
const MOST_BYTES: u64 = 4096;

/// Plays until the user quits or standard input ends.
pub fn play(game: &mut dyn Game) -> Result<()> {
    let mut table = Table { game, out: output::stdout(), listed: 0 };
    Ok(output::unless_closed(table.play().and_then(|()| table.out.flush()))?)
}

struct Table<'a, W> {
    game: &'a mut dyn Game,
    out: W,
    /// How many of the user's moves have been listed.
    listed: usize,
}

impl<W: Write> Table<'_, W> {
    fn play(&mut self) -> io::Result<()> {
        writeln!(self.out, "\n{}", self.game.introduction())?;
        self.show(self.game.news())?;
        loop {
            let answer = self.ask()?;
            match (&*answer, answer.parse::<usize>()) {
                ("q" | "quit" | "exit", _) => return Ok(()),
                ("b" | "back", _) if self.game.take_back() => self.show(vec!["Taken back.".into()])?,
                ("b" | "back", _) => writeln!(self.out, "There is nothing to take back.")?,
                ("m" | "more", _) if self.listed < self.game.move_count() => self.list_moves()?,
                (_, Ok(number)) if (1..=self.game.move_count()).contains(&number) => {
                    self.game.choose(number - 1);
                    self.show(self.game.news())?;
                }
                _ if self.game.winner().is_some() => writeln!(self.out, "The game is over.")?,
                _ => writeln!(self.out, "That is not one of the choices.")?,
            }
        }
    }

    fn show(&mut self, news: Vec<String>) -> io::Result<()> {
        writeln!(self.out)?;
        news.iter().try_for_each(|line| writeln!(self.out, "{line}"))?;
        writeln!(self.out, "{}", self.game.situation())?;
        self.listed = 0;
        self.list_moves()
    }

    fn list_moves(&mut self) -> io::Result<()> {
        let page = self.listed..self.game.move_count().min(self.listed + PAGE);
        self.listed = page.end;
        page.into_iter()
            .try_for_each(|index| writeln!(self.out, "{:>4}  {}", index + 1, self.game.describe_move(index)))
    }

    /// The user's next line. At the end of the input, that is `q`.
    fn ask(&mut self) -> io::Result<String> {
        let count = self.game.move_count();
        let moves = if count > 0 { format!("1-{count}, ") } else { String::new() };
        write!(self.out, "[{moves}{}b: back, q: quit] ", if self.listed < count { "m: more, " } else { "" })?;
        self.out.flush()?;
        let mut line = Vec::new();
        io::stdin().lock().take(MOST_BYTES).read_until(b'\n', &mut line)?;
        let answer =
            if line.is_empty() { "q".into() } else { String::from_utf8_lossy(&line).trim().to_lowercase() };
        // A terminal has shown what was typed.
        if line.is_empty() || !io::stdin().is_terminal() {
            writeln!(self.out, "{}", answer.escape_debug())?;
        }
        Ok(answer)
    }
}
