//! Saves, snapshots, reloads and parked state.

use micromach::{Options, Report, World};
use wasm_bindgen::prelude::*;

use crate::amounts::Exact;
use crate::host::{Failure, list, record, settle, variant};
use crate::program::CoreProgram;
use crate::world::CoreWorld;

#[wasm_bindgen]
impl CoreWorld {
    pub fn save(&self) -> Vec<u8> {
        self.read(|world| Ok(world.save()?))
    }

    pub fn load(&mut self, save: &[u8]) -> JsValue {
        self.change(|world| Ok(report(&world.load(save)?)))
    }

    /// Gives `{ core, report }`.
    pub fn from_save(
        program: &CoreProgram,
        save: &[u8],
        memory_budget: Option<u64>,
        event_capacity: Option<u32>,
    ) -> JsValue {
        let capacity = event_capacity.map_or(Options::default().event_capacity, |it| it as usize);
        let loaded = match memory_budget {
            Some(budget) => World::from_save_with_budget(&program.0, save, capacity, budget),
            None => World::from_save(&program.0, save, capacity),
        };
        let loaded =
            loaded.map(|(world, changes)| record! { core: Self::from(world), report: report(&changes) });
        settle(&program.0, loaded.map_err(Failure::Core))
    }

    pub fn reload(&mut self, program: &CoreProgram) -> JsValue {
        let old = self.world.program().clone();
        let changes = self.change(|world| Ok(report(&world.reload(&program.0)?)));
        let nodes = old.nodes().filter(|it| program.0.node(it.handle()).is_none());
        self.former_paths.extend(nodes.map(|it| (it.handle(), it.path())));
        self.former_paths.extend(old.assertions().chain(old.ends()).map(|it| (it.handle(), it.path())));
        changes
    }

    pub fn snapshot_size(&self) -> usize {
        self.world.snapshot_size()
    }

    pub fn snapshot(&self, buffer: &mut [u8]) {
        self.read(|world| Ok(world.snapshot(buffer).map(drop)?));
    }

    pub fn restore(&mut self, snapshot: &[u8]) {
        self.change(|world| Ok(world.restore(snapshot)?));
    }

    pub fn state_hash(&self) -> u64 {
        self.world.state_hash()
    }

    pub fn parked(&self) -> JsValue {
        list(self.world.parked().map(|it| {
            record! { path: it.path(), amount: Exact::either(it.amount(), it.amount_big()), key: it.key() }
        }))
    }

    pub fn forget(&mut self, path: &str) -> bool {
        self.world.forget(path)
    }

    pub fn forget_all(&mut self) {
        self.world.forget_all();
    }
}

fn report(report: &Report) -> JsValue {
    let changes = report.changes().iter().map(|it| {
        record! {
            kind: variant(it.kind()),
            path: it.path(),
            oldPath: it.old_path(),
            amount: Exact::either(it.amount(), it.amount_big()),
            key: it.key(),
            instances: it.instances().map(|count| count as f64),
            text: it.to_string(),
        }
    });
    record! { changes: list(changes), text: report.to_string() }
}
