//! Reading and changing amounts, and their totals.

use micromach::tooling::reading;
use micromach::{Amount, Error, Instance, Node, Period, Program, Target, Total, World};
use wasm_bindgen::prelude::*;

use crate::amounts::{Exact, amount_for, name};
use crate::host::{Failure, Outcome, list, record};
use crate::program::unknown;
use crate::world::{CoreWorld, target};

#[wasm_bindgen]
impl CoreWorld {
    pub fn get(&self, node: u64, instance: u64) -> f64 {
        self.read(|world| number(world, target(node, instance)))
    }

    pub fn get_amount(&self, node: u64, instance: u64) -> JsValue {
        self.read(|world| Ok(Exact::from(reading::value(world, target(node, instance))?).into()))
    }

    /// Gives the number of instances, and writes their values if they fit.
    pub fn get_all(&self, member: u64, values: &mut [f64]) -> usize {
        self.read(|world| {
            let member = Node::from_bits(member);
            let info = world.program().node(member).ok_or(Error::UnknownNode(member))?;
            let pool = info.instance_pool().ok_or_else(|| {
                let message = format!("`{}` is not a member of an instance pool", info.path());
                Failure::Other("notMember", message, JsValue::UNDEFINED)
            })?;
            let instances = world.instances(pool)?;
            let count = instances.len();
            for (value, instance) in values.get_mut(..count).into_iter().flatten().zip(instances) {
                *value = number(world, member.of(instance))?;
            }
            Ok(count)
        })
    }

    pub fn choice(&self, node: u64, instance: u64) -> String {
        self.read(|world| Ok(world.choice(target(node, instance))?.into()))
    }

    pub fn capacity(&self, node: u64, instance: u64) -> JsValue {
        self.read(|world| {
            let pool = target(node, instance);
            Ok(if world.program().node(pool.node).is_some_and(|it| it.is_real()) {
                world.capacity_big(pool)?.map(Exact::real).into()
            } else {
                world.capacity(pool)?.map(Exact::whole).into()
            })
        })
    }

    pub fn set(&mut self, node: u64, instance: u64, amount: &JsValue) {
        let pool = target(node, instance);
        self.change(|world| match amount_for(world.program(), pool.node, amount)? {
            Amount::Whole(whole) => Ok(world.set(pool, whole)?),
            Amount::Real(real) => Ok(world.set_big(pool, real)?),
        });
    }

    pub fn add(&mut self, node: u64, instance: u64, change: &JsValue) {
        let pool = target(node, instance);
        self.change(|world| match amount_for(world.program(), pool.node, change)? {
            Amount::Whole(whole) => Ok(world.add(pool, whole)?),
            Amount::Real(real) => Ok(world.add_big(pool, real)?),
        });
    }

    pub fn locate(&self, path: &str) -> JsValue {
        self.read(|world| match world.locate(path) {
            Err(Error::UnknownNode(_)) => Err(unknown(world.program(), path)),
            found => {
                let Target { node, instance } = found?;
                Ok(record! { path: name(world.program(), node), instance: instance.map(Instance::to_bits) })
            }
        })
    }

    pub fn total(&self, pool: u64, period: usize) -> JsValue {
        self.read(|world| Ok(total(world.program(), world.total(Node::from_bits(pool), PERIODS[period])?)))
    }

    pub fn totals(&self, pool: u64, period: usize) -> JsValue {
        self.read(|world| {
            let totals = world.totals(Node::from_bits(pool), PERIODS[period])?;
            Ok(list(totals.map(|it| total(world.program(), it))))
        })
    }

    pub fn clear_totals(&mut self) {
        self.world.clear_totals();
    }
}

/// In the order of `PERIODS` in `js/world.ts`.
const PERIODS: [Period; 3] = [Period::Running, Period::LastStep, Period::LastFiring];

fn number(world: &World, target: Target) -> Outcome<f64> {
    Exact::from(reading::value(world, target)?).number(world.program(), target.node)
}

fn total(program: &Program, it: Total) -> JsValue {
    record! {
        cause: it.cause.map(|cause| name(program, cause)),
        earned: Exact::from(it.earned),
        spent: Exact::from(it.spent),
        lost: Exact::from(it.lost),
    }
}
