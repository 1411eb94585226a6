//! Pressing buttons, and asking what would come of it.

use micromach::{Argument, Domain, Error, Instance, Program, Range, Refusal, Target, Wait, World};
use smallvec::SmallVec;
use wasm_bindgen::prelude::*;

use crate::amounts::{self, Exact, name};
use crate::host::{Failure, List, Outcome, list, record, variant};
use crate::world::{CoreWorld, target};

impl CoreWorld {
    fn press<T: Default>(
        &mut self,
        button: Target,
        given: &List,
        call: impl FnOnce(&mut World, Target, &[Argument]) -> Outcome<T>,
    ) -> T {
        self.change(|world| {
            let arguments = arguments(world.program(), button, given)?;
            call(world, button, &arguments)
        })
    }
}

#[wasm_bindgen]
impl CoreWorld {
    pub fn activate(&mut self, node: u64, instance: u64) {
        self.change(|world| Ok(world.activate(target(node, instance))?));
    }

    pub fn fire(&mut self, node: u64, instance: u64, given: &List, times: u32) -> JsValue {
        self.press(target(node, instance), given, |world, button, arguments| {
            let firing = world.fire_with(button, arguments, times)?;
            Ok(record! { count: firing.count, refusal: firing.refusal.map(|it| refusal(world.program(), it)) })
        })
    }

    pub fn can_fire(&mut self, node: u64, instance: u64, given: &List) -> bool {
        self.press(target(node, instance), given, |world, button, arguments| {
            Ok(world.can_fire_with(button, arguments)?.is_none())
        })
    }

    pub fn refusal(&mut self, node: u64, instance: u64, given: &List) -> JsValue {
        self.press(target(node, instance), given, |world, button, arguments| {
            Ok(world.can_fire_with(button, arguments)?.map(|it| refusal(world.program(), it)).into())
        })
    }

    pub fn count_firings(&mut self, node: u64, instance: u64, given: &List, most: u32) -> u32 {
        self.press(target(node, instance), given, |world, button, arguments| {
            Ok(world.count_firings(button, arguments, most)?)
        })
    }

    pub fn steps_until(&mut self, node: u64, instance: u64, given: &List, steps: f64, work: f64) -> JsValue {
        self.press(target(node, instance), given, |world, button, arguments| {
            let (is_found, steps) = match world.steps_until(button, arguments, steps as u64, work as u64)? {
                Wait::Steps(steps) => (true, steps),
                Wait::MoreThan(steps) => (false, steps),
            };
            Ok(record! { isFound: is_found, steps: steps as f64 })
        })
    }

    pub fn quote(&mut self, node: u64, instance: u64, given: &List, times: u32) -> JsValue {
        self.press(target(node, instance), given, |world, button, arguments| {
            let program = world.program().clone();
            let quote = world.quote(button, arguments, times)?;
            let lines = quote.lines.iter().map(|line| {
                record! {
                    pool: name(&program, line.pool),
                    instance: line.instance.map(Instance::to_bits),
                    taken: range(line.taken),
                    given: range(line.given),
                }
            });
            let refusal = quote.refusal.map(|it| refusal(&program, it));
            Ok(record! { count: quote.count, refusal: refusal, lines: list(lines) })
        })
    }
}

/// A `bigint` may be a number or an instance, so each parameter decides how its argument is read.
fn arguments(
    program: &Program,
    Target { node, .. }: Target,
    given: &List,
) -> Outcome<SmallVec<[Argument; 8]>> {
    let mut parameters = program.node(node).ok_or(Error::UnknownNode(node))?.parameters();
    let expected = parameters.len();
    let argument = |(index, given): (usize, JsValue)| match parameters.next().map(|it| it.domain) {
        Some(Domain::Whole { .. }) => amounts::whole(&given).map(Argument::Whole).map_err(|why| {
            Failure::inexact(format_args!("argument {} of `{}` {why}", index + 1, name(program, node)))
        }),
        Some(Domain::Instance(_)) => {
            let instance = u64::try_from(given).ok().and_then(Instance::from_bits);
            Ok(Argument::Instance(instance.ok_or(Error::BadArgument { node, index })?))
        }
        None => Err(Error::ArgumentCount { node, expected }.into()),
    };
    given.items().enumerate().map(argument).collect()
}

fn refusal(program: &Program, it: Refusal) -> JsValue {
    record! {
        reason: variant(it.reason),
        path: name(program, it.node),
        instance: it.instance.map(Instance::to_bits),
        amount: Exact::either(it.amount, it.amount_big()),
        message: program.refusal_message(it),
        text: program.explain_refusal(it).to_string(),
    }
}

fn range(it: Range) -> JsValue {
    record! { least: Exact::from(it.least), most: it.most.map(Exact::from) }
}
