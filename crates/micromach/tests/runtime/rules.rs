//! Runs each model in `rules/`, which states one rule of the language and what must come of it.
//!
//! | comment | meaning |
//! |---|---|
//! | `// expect gold: 5 3 1` | the value from step 0 on; the longest line sets the number of steps |
//! | `// expect ~gold: 0.5 1e400` | the same, but not cut to a whole number |
//! | `// expect @faults: - JAM` | likewise `@failed` assertions, `@end` and `@step`; the first three are otherwise `-` |
//! | `// before 2: fire smith 3` | `activate`, `fire`, `get`, `set`, `add` or `spawn`, just before that step |
//! | `… => refused: …` | what the action gives, if not plain success |
//! | `// policy: ordered` | otherwise it must hold under both policies |
//! | `// budget: 3 more towers` | the memory budget is the first state and so many instances |
//!
//! A value is a number, `max-2`, `min`, a range `1..6`, `-` for none or `?` for any; `0*9` is nine zeros.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use micromach::tooling::graph::Named;
use micromach::tooling::number::Value;
use micromach::tooling::reading::Row;
use micromach::tooling::{model, reading};
use micromach::{Error, EventKind, Faults, Firing, Node, Options, Policy, Program, Source, Target, World};
use micromach_testkit::{Action, Arguments};

use crate::support::{Stepper, engine_step, events, reference_step};

#[test]
fn on_the_engine_step() {
    check_all(Mode { stepper: engine_step, apply: Action::apply, interrupt: |_| {} });
}

#[test]
fn on_the_reference_step() {
    check_all(Mode { stepper: reference_step, apply: Action::apply_by_reference, interrupt: |_| {} });
}

#[test]
fn with_a_save_and_load_after_each_step() {
    let interrupt = |world: &mut World| {
        let (save, Options { event_capacity, memory_budget, .. }) = (world.save().unwrap(), world.options());
        *world =
            World::from_save_with_budget(world.program(), &save, event_capacity, memory_budget).unwrap().0;
    };
    check_all(Mode { stepper: engine_step, apply: Action::apply, interrupt });
}

#[test]
fn with_a_rewind_and_replay_of_each_step() {
    let interrupt = |world: &mut World| {
        let mut snapshot = vec![0; world.snapshot_size()];
        world.snapshot(&mut snapshot).unwrap();
        engine_step(world);
        world.restore(&snapshot).unwrap();
    };
    check_all(Mode { stepper: engine_step, apply: Action::apply, interrupt });
}

#[derive(Clone, Copy)]
struct Mode {
    stepper: Stepper,
    apply: fn(Action, &mut World) -> Result<Option<Firing>, Error>,
    /// What is done to each state once it has been compared. It must make no difference.
    interrupt: fn(&mut World),
}

fn check_all(mode: Mode) {
    let list = |folder: &Path| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/runtime/rules");
    let files: Vec<_> = list(&folder).flat_map(|topic| list(&topic)).collect();
    assert!(!files.is_empty());
    let check = |file: &Path| Rule::parse(&fs::read_to_string(file).unwrap()).check(mode);
    let failures: Vec<_> =
        files.iter().filter_map(|file| Some(format!("{}: {}", file.display(), check(file).err()?))).collect();
    assert!(failures.is_empty(), "{} rules fail:\n{}", failures.len(), failures.join("\n"));
}

#[derive(Default)]
struct Rule<'a> {
    text: &'a str,
    expected: BTreeMap<&'a str, Vec<&'a str>>,
    /// Each with its step and what it must give.
    actions: Vec<(usize, &'a str, &'a str)>,
    only_ordered: bool,
    budget: Option<(u64, &'a str)>,
}

impl<'a> Rule<'a> {
    fn parse(text: &'a str) -> Self {
        let mut rule = Self { text, ..Self::default() };
        for (head, rest) in text.lines().filter_map(|line| line.strip_prefix("// ")?.split_once(": ")) {
            match head.split_once(' ').unwrap_or((head, "")) {
                ("expect", path) => {
                    _ = rule.expected.insert(path, rest.split(' ').flat_map(repeated).collect())
                }
                ("before", step) => {
                    let (action, outcome) = rest.split_once(" => ").unwrap_or((rest, ""));
                    rule.actions.push((step.parse().unwrap(), action, outcome));
                }
                ("policy", "") => rule.only_ordered = rest == "ordered",
                ("budget", "") => {
                    rule.budget =
                        rest.split_once(" more ").map(|(count, pool)| (count.parse().unwrap(), pool));
                }
                _ => {}
            }
        }
        let states = rule.states();
        assert!(rule.actions.iter().all(|action| action.0 < states), "an action comes too late in:\n{text}");
        for quiet in ["@faults", "@failed", "@end"] {
            rule.expected.entry(quiet).or_insert_with(|| vec!["-"; states]);
        }
        rule
    }

    fn states(&self) -> usize {
        self.expected.values().map(Vec::len).max().expect("a rule expects something")
    }

    fn check(&self, mode: Mode) -> Result<(), String> {
        let program = Program::compile(&[Source::new("rule.mm", self.text)]).map_err(|it| it.to_string())?;
        let mut options = Options::default().policy(Policy::Ordered);
        if let Some((count, pool)) = self.budget {
            options = options.memory_budget(budget_for(&program, count, pool));
        }
        self.run(&program, options, mode)?;
        (0..if self.only_ordered { 0 } else { 4 }).try_for_each(|seed| {
            let result = self.run(&program, options.policy(Policy::Fair).seed(seed), mode);
            result.map_err(|failure| format!("{failure}, under `fair` with seed {seed}"))
        })
    }

    fn run(&self, program: &Program, options: Options, mode: Mode) -> Result<(), String> {
        let mut world = World::new(program, options).unwrap();
        self.compare(&mut world, 0)?;
        for step in 1..self.states() {
            (mode.interrupt)(&mut world);
            world.clear_faults();
            for &(_, action, expected) in self.actions.iter().filter(|action| action.0 == step) {
                let found = act(&mut world, action, mode)
                    .unwrap_or_else(|it| world.program().explain(it).to_string());
                if found != expected {
                    return Err(format!(
                        "before step {step}, `{action}` gives \"{found}\", not \"{expected}\""
                    ));
                }
            }
            (mode.stepper)(&mut world);
            self.compare(&mut world, step)?;
        }
        Ok(())
    }

    /// The names with `@` come first in the map, so reading a value cannot add to the faults.
    fn compare(&self, world: &mut World, step: usize) -> Result<(), String> {
        for (&path, values) in &self.expected {
            let found = observe(world, path);
            if let Some(expected) = values.get(step).filter(|expected| !matches(expected, &found)) {
                return Err(format!("after step {step}, `{path}` is {found} and should be {expected}"));
            }
        }
        Ok(())
    }
}

fn repeated(word: &str) -> impl Iterator<Item = &str> {
    let (value, times) = word.split_once('*').unwrap_or((word, "1"));
    std::iter::repeat_n(value, times.parse().unwrap())
}

fn budget_for(program: &Program, count: u64, pool: &str) -> u64 {
    let model = model::compiled(program);
    let Some(Named::Node(pool)) = model.graph.named(Node::from_path(pool).to_bits()) else {
        panic!("no `{pool}`")
    };
    let each = model.layout.tables[model.graph.nodes[pool].instances.unwrap()].birth_cost;
    reading::state(&World::new(program, Options::default()).unwrap()).used(model) + count * each
}

fn act(world: &mut World, action: &str, mode: Mode) -> Result<String, Error> {
    let (verb, rest) = action.split_once(' ').unwrap();
    let (path, amount) = rest.split_once(' ').unwrap_or((rest, "1"));
    let (target, amount) = (world.locate(path)?, number(amount).unwrap());
    match verb {
        "get" => return Ok(world.get(target)?.to_string()),
        "activate" => world.activate(target)?,
        "set" => world.set(target, amount)?,
        "add" => world.add(target, amount)?,
        "spawn" => _ = world.spawn(target, 0)?,
        "fire" => {
            let (foreseen, fire) =
                (world.can_fire(target)?, Action::Fire(target, Arguments::NONE, amount as u32));
            let firing = (mode.apply)(fire, world)?.unwrap();
            assert_eq!(
                foreseen,
                firing.refusal.filter(|_| firing.count == 0),
                "`can_fire` foresees `{action}`"
            );
            if let Some(refusal) = firing.refusal {
                let after = if firing.count > 0 { format!(" after {}", firing.count) } else { String::new() };
                return Ok(format!("refused{after}: {}", world.program().explain_refusal(refusal)));
            }
        }
        _ => panic!("unknown action `{action}`"),
    }
    Ok(String::new())
}

fn observe(world: &mut World, path: &str) -> String {
    let mut words: Vec<String> = match path {
        "@step" => vec![world.step_number().to_string()],
        "@end" => world.ended().iter().map(|end| end.path()).collect(),
        "@faults" => (world.faults() - Faults::ASSERTION).iter_names().map(|(name, _)| name.into()).collect(),
        "@failed" => (events(world).iter())
            .filter(|event| matches!(event.kind, EventKind::AssertionFailed { .. }))
            .map(|event| world.program().path(event.node).unwrap().to_string())
            .collect(),
        _ if path.starts_with('~') => {
            world.locate(&path[1..]).iter().map(|&target| very_value(world, target).to_string()).collect()
        }
        _ => world.locate(path).iter().map(|&target| world.get(target).unwrap().to_string()).collect(),
    };
    words.sort();
    if words.is_empty() { "-".into() } else { words.join(",") }
}

fn very_value(world: &World, target: Target) -> Value {
    reading::eval(world, |eval| {
        let row = target.instance.map_or(Row::TOP, |instance| eval.state.find(instance).unwrap());
        eval.named(eval.model.graph.named(target.node.to_bits()).unwrap(), row)
    })
}

fn matches(expected: &str, found: &str) -> bool {
    let (low, high) = expected.split_once("..").unwrap_or((expected, expected));
    match (number(low), number(high), number(found)) {
        (Some(low), Some(high), Some(found)) => (low..=high).contains(&found),
        _ => expected == "?" || expected == found,
    }
}

fn number(word: &str) -> Option<i64> {
    match word.split_at_checked(3) {
        Some(("max", offset)) => Some(i64::MAX + offset.parse().unwrap_or(0)),
        Some(("min", offset)) => Some(i64::MIN + offset.parse().unwrap_or(0)),
        _ => word.replace('_', "").parse().ok(),
    }
}
