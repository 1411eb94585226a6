//! `micromach query`.

use anyhow::{Result, ensure};
use micromach_explore::Rules;
use micromach_logic::{Answer, Query};
use micromach_tasks::coverage::Coverage;
use micromach_tasks::words::counted;
use serde_json::{Value, json};

use super::{Evidence, give_up, play_json, print, print_covered, story, verdict, why};
use crate::exit::Exit;
use crate::input::ModelFiles;
use crate::messages;
use crate::search::SearchFlags;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("question").required(true))]
pub struct Arguments {
    #[command(flatten)]
    model: ModelFiles,
    /// A formula of CTL or the mu-calculus, such as 'AG EF gold > 3'
    #[arg(long, group = "question", allow_hyphen_values = true)]
    formula: Option<String>,
    /// A formula of LTL that every play must satisfy, such as 'G (hungry -> F fed)'
    #[arg(long, group = "question", value_name = "FORMULA", allow_hyphen_values = true)]
    ltl: Option<String>,
    #[command(flatten)]
    evidence: Evidence,
    #[command(flatten)]
    search: SearchFlags,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let Arguments { model, formula, ltl, evidence, search } = arguments;
    ensure!(
        !(evidence.why && ltl.is_some()),
        "--why needs --formula; in LTL the counter-example is the whole reason"
    );
    evidence.check(&model.files)?;
    let (program, text) = (model.compile()?, formula.as_deref().or(ltl.as_deref()).unwrap_or_default());
    let query = match if ltl.is_some() { Query::ltl(&program, text) } else { Query::formula(&program, text) }
    {
        Ok(query) => query,
        Err(mistakes) => {
            messages::diagnostics(mistakes.diagnostics());
            return Ok(Exit::BadInput);
        }
    };
    messages::diagnostics(query.warnings());
    let rules = search.rules(Rules::default());
    let (answer, coverage) = (query.answer(&search.search(rules)), Coverage::of(rules, &[&program]));
    let answer = match answer {
        Ok(answer) => answer,
        Err(undecided) => return give_up(&undecided, coverage, evidence.json),
    };
    evidence.write_trace(answer.play.as_ref())?;
    match evidence.json {
        true => print(coverage.added_to(to_json(text, &answer)))?,
        false => print_covered(&to_text(text, &answer), coverage)?,
    }
    if let Some(mut game) = evidence.why.then(|| answer.game()).flatten() {
        why::play(&mut *game)?;
    }
    Ok(verdict(answer.holds))
}

fn to_text(formula: &str, answer: &Answer) -> String {
    let (verdict, heading) = if answer.holds { ("holds", "witness") } else { ("fails", "counter-example") };
    let extent = if answer.is_complete { "" } else { "decided by the first " };
    let mut text = format!("{verdict}: {} ({extent}{})\n", formula.trim(), counted(answer.states, "state"));
    text.extend(answer.play.iter().map(|play| story(heading, play)));
    text.extend(answer.conclusion.iter().map(|conclusion| format!("there, {conclusion}")));
    text
}

fn to_json(formula: &str, answer: &Answer) -> Value {
    json!({
        "holds": answer.holds,
        "complete": answer.is_complete,
        "states": answer.states,
        "formula": formula,
        "play": answer.play.as_ref().map(play_json),
        "conclusion": answer.conclusion,
    })
}
