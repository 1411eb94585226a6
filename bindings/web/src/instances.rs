//! Spawned instances and their tags.

use micromach::{Instance, Node};
use wasm_bindgen::prelude::*;

use crate::amounts::{Exact, amount_for};
use crate::host::{List, Outcome, list};
use crate::world::{CoreWorld, target};

#[wasm_bindgen]
impl CoreWorld {
    pub fn spawn(&mut self, pool: u64, outer: u64, tag: u64, members: &[u64], amounts: &List) -> u64 {
        self.change(|world| {
            let first = |(&member, amount)| {
                let member = Node::from_bits(member);
                Ok((member, amount_for(world.program(), member, &amount)?))
            };
            let firsts = members.iter().zip(amounts.items()).map(first).collect::<Outcome<Vec<_>>>()?;
            Ok(world.spawn_with(target(pool, outer), tag, &firsts)?.to_bits())
        })
    }

    pub fn despawn(&mut self, instance: u64) {
        self.change(|world| Ok(world.despawn(handle(instance))?));
    }

    pub fn instances(&self, pool: u64, outer: u64) -> JsValue {
        self.read(|world| Ok(list(world.instances(target(pool, outer))?.map(Instance::to_bits))))
    }

    pub fn has_instance(&self, instance: u64) -> bool {
        self.world.tag(handle(instance)).is_ok()
    }

    pub fn instance_number(&self, instance: u64) -> JsValue {
        self.read(|world| Ok(Exact::whole(world.instance_number(handle(instance))?).into()))
    }

    pub fn outer_instance(&self, instance: u64) -> Option<u64> {
        self.read(|world| Ok(world.outer_instance(handle(instance))?.map(Instance::to_bits)))
    }

    pub fn tag(&self, instance: u64) -> u64 {
        self.read(|world| Ok(world.tag(handle(instance))?))
    }

    pub fn set_tag(&mut self, instance: u64, tag: u64) {
        self.change(|world| Ok(world.set_tag(handle(instance), tag)?));
    }

    pub fn find_tag(&self, pool: u64, tag: u64) -> Option<u64> {
        self.read(|world| Ok(world.find_tag(Node::from_bits(pool), tag)?.map(Instance::to_bits)))
    }

    pub fn reserve(&mut self, node: u64, count: usize) {
        self.change(|world| Ok(world.reserve(Node::from_bits(node), count)?));
    }
}

fn handle(instance: u64) -> Instance {
    Instance::from_bits(instance).expect("`js/checks.ts` lets no instance of 0 through")
}
