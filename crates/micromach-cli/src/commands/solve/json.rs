//! `--json`.

use std::io::{self, Write};

use micromach::Program;
use micromach_explore::{Amount, Held, Trace};
use micromach_solve::{Advice, Answer, Position, Strategy, Valued, Verdict};
use micromach_tasks::verify::amount;
use serde_json::{Value, json};

use super::{Arguments, script};

pub fn write(
    out: &mut impl Write,
    arguments: &Arguments,
    program: &Program,
    answer: &Answer,
) -> io::Result<()> {
    let mut all = json!({
        "solved": matches!(answer.verdict, Verdict::Series(_) | Verdict::Strategy(_)),
        "decided": !matches!(answer.verdict, Verdict::Undecided(..)),
        "states": answer.states,
        "steps": null,
    });
    match &answer.verdict {
        Verdict::Series(series) => {
            add_play(&mut all, &series.trace);
            all["needs_luck"] = series.needs_luck.into();
            all["seed"] = series.lucky_seed.into();
        }
        Verdict::Strategy(strategy) => {
            add_play(&mut all, &strategy.trace);
            all["fastest"] = strategy.is_fastest.into();
            all["strategy"] = strategy.positions.iter().map(|it| position(program, strategy, it)).collect();
        }
        Verdict::Impossible(advice) => advice.iter().for_each(|advice| add_advice(&mut all, advice)),
        Verdict::Undecided(cut, advice) => {
            all["limit"] = if arguments.is_depth(cut) { "depth" } else { cut.limit.name() }.into();
            if let Some(action) = &cut.refused_after_draw {
                all["action"] = (**action).into();
            }
            all["growing"] = cut.growing.iter().map(|growth| &*growth.path).collect();
            advice.iter().for_each(|advice| add_advice(&mut all, advice));
        }
    }
    writeln!(out, "{}", arguments.coverage(program).added_to(all))
}

fn add_play(all: &mut Value, trace: &Trace) {
    all["steps"] = trace.steps().into();
    all["actions"] = trace.transitions.iter().map(|it| it.deed.to_string()).collect();
    all["script"] = trace.script().to_string().into();
    all["trace"] = trace.to_string().into();
}

fn add_advice(all: &mut Value, advice: &Advice) {
    all["depth"] = advice.depth.into();
    all["moves"] =
        advice.moves.iter().map(|it| json!({"action": it.deed.to_string(), "score": score(it)})).collect();
    if let Some(best) = advice.moves.first() {
        all["score"] = score(best);
        all["script"] = script::of_one_move(&best.deed).script().to_string().into();
    }
}

fn score(valued: &Valued) -> Value {
    amount(Amount::Real(valued.score))
}

fn held(value: &Held) -> Value {
    match value {
        Held::Amount(held) => amount(*held),
        Held::Key(key) => (**key).into(),
    }
}

fn position(program: &Program, strategy: &Strategy, position: &Position) -> Value {
    let next = position
        .next
        .iter()
        .map(|(action, place)| json!({"action": action.name(program).to_string(), "to": place}));
    json!({
        "values": strategy.pools.iter().zip(position.values.iter().map(held)).collect::<Value>(),
        "moves_left": position.moves_left,
        "action": position.action.as_ref().map(|action| action.name(program).to_string()),
        "next": next.collect::<Value>(),
    })
}
