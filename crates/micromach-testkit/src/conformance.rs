//! Generated models and scripts, with the values that a separate interpreter of the language gives.

use std::error::Error;
use std::panic::{AssertUnwindSafe, catch_unwind};

use micromach::{Argument, BigNumber, Firing, Node, Options, Policy, Program, Source, World};
use serde_json::Value;

use crate::{Action, Arguments};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

/// How a case is played.
#[derive(Clone, Copy, Debug)]
pub struct Driver {
    /// Prepares a new world.
    pub start: fn(&mut World),
    /// Takes one step.
    pub step: fn(&mut World),
    /// Makes one call.
    pub act: fn(Action, &mut World) -> Result<Option<Firing>, micromach::Error>,
    /// Goes on under another program.
    pub reload: fn(&mut World, &Program),
}

impl Driver {
    /// The calls that a game makes.
    pub const GAME: Self = Self {
        start: |_| {},
        step: |world| world.step().unwrap(),
        act: Action::apply,
        reload: |world, program| _ = world.reload(program).unwrap(),
    };

    /// Plays each case of a JSON Lines file, and names all that fail. `MICROMACH_CASE=actions-4` plays only that one.
    pub fn check(self, cases: &str) {
        let only = std::env::var("MICROMACH_CASE").ok();
        let cases = cases.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        let failure = |case: Value| {
            let outcome = catch_unwind(AssertUnwindSafe(|| self.play(&case)));
            Some(format!("{}: {}", case["name"], outcome.unwrap_or_else(|_| Err("it panics".into())).err()?))
        };
        let failures: Vec<_> = cases
            .filter(|case| only.as_deref().is_none_or(|name| case["name"] == name))
            .filter_map(failure)
            .collect();
        assert!(failures.is_empty(), "{} cases fail:\n{}", failures.len(), failures.join("\n"));
    }

    fn play(self, case: &Value) -> Outcome {
        let program = compile(case, text(&case["model"]))?;
        let mut world = World::new(&program, Options::default().policy(Policy::Ordered))?;
        (self.start)(&mut world);
        compare(&world, case, 0)?;
        for step in 1..=case["steps"].as_u64().unwrap() {
            for entry in case["script"].as_array().unwrap().iter().filter(|entry| entry[0] == step) {
                self.obey(&mut world, case, text(&entry[1]), text(&entry[2]))
                    .map_err(|error| format!("before step {step}, in {}: {error}", entry[1]))?;
            }
            (self.step)(&mut world);
            compare(&world, case, step as usize)?;
        }
        Ok(())
    }

    fn obey(self, world: &mut World, case: &Value, verb: &str, rest: &str) -> Outcome {
        if verb == "reload" {
            (self.reload)(world, &compile(case, rest)?);
            return Ok(());
        }
        let (path, arguments, number) = match rest.split_once('(') {
            Some((path, rest)) => rest.split_once(')').map(|(list, number)| (path, list, number)).unwrap(),
            None => rest.split_once(' ').map_or((rest, "", ""), |(path, number)| (path, "", number)),
        };
        let (target, number) = (world.locate(path)?, number.trim());
        let amount = || Outcome::Ok(BigNumber::new(number.parse()?, 0).unwrap());
        let argument = |text: &str| match text.parse() {
            Ok(whole) => Outcome::Ok(Argument::Whole(whole)),
            Err(_) => Ok(Argument::Instance(world.locate(text)?.instance.unwrap())),
        };
        let arguments: Vec<_> = arguments.split_terminator(", ").map(argument).collect::<Outcome<_>>()?;
        let action = match verb {
            "activate" => Action::Activate(target),
            "fire" => Action::Fire(
                target,
                Arguments::new(&arguments),
                if number.is_empty() { 1 } else { number.parse()? },
            ),
            "set" => Action::SetBig(target, amount()?),
            "add" => Action::AddBig(target, amount()?),
            _ => return Err("it is unknown".into()),
        };
        (self.act)(action, world).map_err(|error| world.program().explain(error).to_string())?;
        Ok(())
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn is_path(expr: &str) -> bool {
    expr.chars().all(|letter| letter.is_alphanumeric() || matches!(letter, '_' | '.'))
}

/// The model with the case's files, and with a `let` for each expression that it watches and that is no path.
fn compile(case: &Value, model: &str) -> Outcome<Program> {
    let watched =
        case["watch"].as_array().into_iter().flatten().enumerate().filter(|(_, expr)| !is_path(text(expr)));
    let lets: String =
        watched.map(|(index, expr)| format!("let watched_{index} = {}\n", text(expr))).collect();
    let files = case["files"].as_object().into_iter().flatten();
    let mut sources = vec![Source::new("model.mm", model), Source::new("watched.mm", &lets)];
    sources.extend(files.map(|(name, contents)| Source::new(name, text(contents))));
    Ok(Program::compile(&sources)?)
}

fn compare(world: &World, case: &Value, step: usize) -> Outcome {
    for (expr, values) in case["values"].as_object().unwrap() {
        let index = case["watch"].as_array().and_then(|all| all.iter().position(|it| it == expr));
        let node = Node::from_path(
            &index
                .filter(|_| !is_path(expr))
                .map_or_else(|| expr.clone(), |index| format!("watched_{index}")),
        );
        let (found, expected) = (world.get_real(node).ok(), &values[step]);
        if found != expected.as_f64() || (expected.is_i64() && world.get(node).ok() != expected.as_i64()) {
            return Err(format!("after step {step}, `{expr}` is {found:?} and should be {expected}").into());
        }
    }
    Ok(())
}
