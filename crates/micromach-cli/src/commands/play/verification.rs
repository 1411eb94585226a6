//! The Verify button's search, which runs beside the play, and traces as history.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;

use anyhow::{Context, Result, anyhow, ensure};
use micromach::tooling::graph::{Graph, NodeId, Span};
use micromach::tooling::{model, storage};
use micromach::{Program, World};
use micromach_explore::{Breach, Finding, FindingKind, Limits, Progress, Search, Wanted};
use micromach_prove::{Examination, Question, examine};
use micromach_tasks::coverage::Coverage;
use micromach_tasks::verify::VERIFY_RULES;
use serde_json::{Value, json};

use super::Shared;
use super::activity::Deed;
use super::edition::Edition;
use super::session::Session;
use super::story::Story;
use crate::commands::verify::proofs::in_words;

const MOST_FINDINGS: usize = 100;

/// Less than `micromach verify` allows, as someone is waiting.
fn limits() -> Limits {
    Limits { states: 1_000_000, memory: 512 << 20, branching: 200_000, work: 10_000_000, ..Limits::default() }
}

/// Of the present rules.
#[derive(Default)]
pub enum Verification {
    #[default]
    NotAsked,
    /// With the number of states so far.
    Searching(Arc<AtomicU64>),
    Done {
        summary: Value,
        counter_example: Option<String>,
        /// What is false at its end.
        breach: Option<Breach>,
    },
}

impl Verification {
    pub fn view(&self, edition: &Edition) -> Value {
        match self {
            Self::NotAsked => Value::Null,
            Self::Searching(states) => json!({"isDone": false, "states": states.load(Ordering::Relaxed)}),
            Self::Done { summary, breach: None, .. } => summary.clone(),
            Self::Done { summary, breach: Some(breach), .. } => {
                // A message may have been edited since, as it is no part of the rules.
                let message = edition.graph().assertions[breach.assertion].message.to_string();
                let mut summary = summary.clone();
                summary["violation"]["cause"] = Breach { message, ..breach.clone() }.to_string().into();
                summary
            }
        }
    }

    fn of(Examination { verdict, proofs, .. }: &Examination, program: &Program) -> Self {
        let graph = &model::compiled(program).graph;
        let violation = verdict.violations.first();
        let findings = verdict
            .findings
            .iter()
            .take(MOST_FINDINGS)
            .map(|finding| json!({"text": finding.to_string(), "parts": parts(graph, finding)}));
        let summary = json!({
            "isDone": true,
            "states": verdict.states,
            "isComplete": verdict.complete,
            "coverage": Coverage::of(VERIFY_RULES, &[program]).to_string().lines().collect::<Value>(),
            "hasAssertions": !graph.assertions.is_empty(),
            "undecided": verdict.undecided.as_ref().map(ToString::to_string),
            "violation": violation.map(|it| json!({"steps": it.trace.steps(), "firings": it.trace.firings()})),
            "proofs": proofs.iter().take(MOST_FINDINGS).map(in_words).collect::<Value>(),
            "findings": findings.collect::<Value>(),
            "findingCount": verdict.findings.len(),
        });
        let breach =
            violation.and_then(|it| it.trace.breaches.iter().find(|breach| breach.assertion == it.assertion));
        Self::Done {
            summary,
            counter_example: violation.map(|it| it.trace.to_string()),
            breach: breach.cloned(),
        }
    }
}

/// What the diagram calls the subject of a finding. One written edge may be drawn in many instances.
fn parts(graph: &Graph, finding: &Finding) -> Vec<String> {
    let is_subject = |span: Span, origin: NodeId, target: NodeId| {
        span == finding.span
            && finding.subject.split(' ').next() == Some(graph.node_path(origin).as_str())
            && finding.subject.rsplit(' ').next() == Some(graph.node_path(target).as_str())
    };
    match finding.kind {
        FindingKind::Starvation | FindingKind::Abundance | FindingKind::Refusal => {
            vec![finding.subject.clone()]
        }
        FindingKind::Drought => {
            let flows = graph.flows.entries().filter(|(_, it)| is_subject(it.span, it.origin, it.target));
            flows.map(|(id, _)| format!("flow {}", id.0)).collect()
        }
        FindingKind::Inactivity => {
            let triggers =
                graph.triggers.entries().filter(|(_, it)| is_subject(it.span, it.origin, it.target));
            triggers.map(|(id, _)| format!("trigger {}", id.0)).collect()
        }
    }
}

/// Searches from the model's first state, on threads of its own, unless that has been done or begun.
pub fn begin(session: &mut Session, shared: &Shared) -> Result<()> {
    ensure!(session.failure.is_none(), "the files have errors: mend them, and then verify");
    if !matches!(session.verification, Verification::NotAsked) {
        return Ok(());
    }
    let (start, edition, shared) = (first_world(session)?, session.edition.clone(), shared.clone());
    let states = Arc::new(AtomicU64::new(0));
    session.verification = Verification::Searching(states.clone());
    let search = Search {
        rules: VERIFY_RULES,
        limits: limits(),
        progress: Some(Arc::new(move |it: Progress| states.store(it.states, Ordering::Relaxed))),
        ..Search::default()
    };
    thread::spawn(move || {
        let found =
            examine(&start, &search, Question { wanted: Wanted::First, quarry: None, proves: true }, || {});
        let verification = Verification::of(&found, &edition.program);
        let mut session = shared.lock();
        if session.edition.rules.allow_the_same_as(&edition.rules) {
            session.verification = verification;
            session.revision += 1;
        }
    });
    Ok(())
}

pub fn open_counter_example(session: &mut Session) -> Result<()> {
    let trace = match &session.verification {
        Verification::Done { counter_example, .. } => counter_example.clone(),
        _ => None,
    };
    open_trace(session, "the counter-example", &trace.context("there is no counter-example: verify again")?)
}

/// Makes a trace the history, and shows its last moment. If the model cannot do it, nothing changes.
pub fn open_trace(session: &mut Session, name: &str, text: &str) -> Result<()> {
    let mut world = first_world(session)?;
    let (trace, states) = micromach_explore::replay_with_states(&world, text, limits())
        .map_err(|error| anyhow!("{name}:{}: {error}", error.line))?;
    session.restart(world.options().seed, "a trace")?;
    let mut story = Story::new(name);
    for (transition, state) in trace.transitions.iter().zip(&states) {
        story.tell(transition, &session.world);
        storage::put_state(&mut world, state)?;
        storage::catch_up(&mut world);
        session.impose(Deed::from(transition.deed.clone()), transition, &world)?;
    }
    let history = &mut session.history;
    (history.is_trace, history.began_as_trace, history.story) = (true, true, Some(Arc::new(story)));
    Ok(())
}

fn first_world(session: &Session) -> Result<World> {
    World::new(&session.edition.program, session.world.options()).context("the model cannot start")
}
