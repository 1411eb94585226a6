//! The answer as a script for `run`. All that is not an action is a comment.

use std::io::{self, Write};

use micromach::Program;
use micromach::tooling::number::Value;
use micromach_explore::{Deed, Trace, Transition};
use micromach_solve::{Advice, Answer, Position, Series, Strategy, Valued, Verdict};
use micromach_tasks::words::{self, counted};

use super::Arguments;
use crate::grid;

const MOST_ROWS: usize = 40;

pub fn write(
    out: &mut impl Write,
    arguments: &Arguments,
    program: &Program,
    answer: &Answer,
) -> io::Result<()> {
    write_answer(out, arguments, program, answer)?;
    comment(out, &arguments.coverage(program).to_string())
}

fn write_answer(
    out: &mut impl Write,
    arguments: &Arguments,
    program: &Program,
    answer: &Answer,
) -> io::Result<()> {
    let searched = counted(answer.states, "state");
    let (verdict, advice) = match &answer.verdict {
        Verdict::Series(series) => return write_series(out, series),
        Verdict::Strategy(strategy) => return write_strategy(out, arguments, program, strategy),
        Verdict::Impossible(advice) if arguments.wants_strategy() => {
            (format!("No strategy is sure to reach the goal ({searched} searched)."), advice)
        }
        Verdict::Impossible(advice) => {
            (format!("No solution: nothing reaches the goal ({searched} searched)."), advice)
        }
        Verdict::Undecided(cut, advice) if arguments.is_depth(cut) => (
            format!("undecided: no win within {} ({searched} searched).", counted(cut.steps, "move")),
            advice,
        ),
        Verdict::Undecided(cut, advice) => (cut.to_string(), advice),
    };
    if arguments.goal.is_some() || advice.as_ref().is_none_or(|it| Some(it.depth) != arguments.depth) {
        comment(out, &verdict)?;
    }
    advice.iter().try_for_each(|advice| write_advice(out, advice))
}

fn write_series(out: &mut impl Write, series: &Series) -> io::Result<()> {
    comment(out, &format!("The shortest solution takes {}.", length(&series.trace)))?;
    match (series.needs_luck, series.lucky_seed) {
        (false, _) => Ok(()),
        (true, None) => comment(out, "It needs luck."),
        (true, Some(seed)) => comment(out, &format!("It needs luck, which it has with --seed {seed}.")),
    }?;
    write!(out, "{}", series.trace.script())
}

fn write_strategy(
    out: &mut impl Write,
    arguments: &Arguments,
    program: &Program,
    strategy: &Strategy,
) -> io::Result<()> {
    let against =
        if arguments.opponent.is_empty() { "whatever happens" } else { "whatever the opponent does" };
    comment(out, &format!("A strategy reaches the goal {against}, in at most {}.", length(&strategy.trace)))?;
    if !strategy.is_fastest {
        comment(out, "A limit was reached, so there may be a faster one.")?;
    }
    comment(out, "Its longest play:")?;
    write!(out, "{}", strategy.trace.script())?;

    let moves = |position: &&Position| position.action.as_ref().is_some_and(|action| !action.is_wait());
    let positions: Vec<_> = strategy.positions.iter().filter(moves).collect();
    let Some(first) = positions.first() else { return Ok(()) };
    let varies = |&pool: &usize| positions.iter().any(|it| it.values[pool] != first.values[pool]);
    let pools: Vec<_> = (0..strategy.pools.len()).filter(varies).collect();
    let mut rows = vec![vec!["do".to_owned()]];
    rows[0].extend(pools.iter().map(|&pool| strategy.pools[pool].clone()));
    rows.extend(positions.iter().take(MOST_ROWS).map(|position| {
        let action = position.action.iter().map(|action| action.name(program).to_string());
        action.chain(pools.iter().map(|&pool| position.values[pool].to_string())).collect()
    }));
    comment(out, "\nThe strategy; in its other positions, wait:")?;
    comment_table(out, &rows)?;
    if positions.len() > MOST_ROWS {
        comment(out, &format!("and {} more, which --json lists", positions.len() - MOST_ROWS))?;
    }
    Ok(())
}

fn write_advice(out: &mut impl Write, advice: &Advice) -> io::Result<()> {
    let Some(best) = advice.moves.first() else { return comment(out, "There is no move to choose.") };
    comment(
        out,
        &format!("The score that each first move makes sure of, {} ahead:", counted(advice.depth, "move")),
    )?;
    let score = |valued: &Valued| words::rounded_reading(Value::from(valued.score).into(), 6);
    let rows: Vec<_> = advice.moves.iter().map(|it| vec![it.deed.to_string(), score(it)]).collect();
    comment_table(out, &rows)?;
    write!(out, "{}", of_one_move(&best.deed).script())
}

pub fn of_one_move(deed: &Deed) -> Trace {
    Trace { transitions: vec![Transition { deed: deed.clone(), ..Default::default() }], ..Default::default() }
}

fn length(trace: &Trace) -> String {
    match (trace.steps(), trace.transitions.len() as u64 - trace.steps()) {
        (steps, 0) => counted(steps, "step"),
        (steps, firings) => format!("{} and {}", counted(steps, "step"), counted(firings, "firing")),
    }
}

fn comment_table(out: &mut impl Write, rows: &[Vec<String>]) -> io::Result<()> {
    let mut text = Vec::new();
    grid::write(&mut text, 1, rows)?;
    String::from_utf8_lossy(&text).lines().try_for_each(|line| writeln!(out, "#   {line}"))
}

fn comment(out: &mut impl Write, text: &str) -> io::Result<()> {
    text.lines().try_for_each(|line| writeln!(out, "{}", format!("# {line}").trim_end()))
}
