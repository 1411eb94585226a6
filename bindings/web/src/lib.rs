//! The WebAssembly half of the npm package. Games call the classes in `js/`, which check what is passed here.
//!
//! No export throws, or returns a `Result`: a failure is handed to `js/host.ts` beside the return value. So a
//! call makes no garbage, and whatever is thrown through one is a trap.

mod amounts;
mod describe;
mod firing;
mod host;
mod instances;
mod program;
mod saves;
mod values;
mod world;

use wasm_bindgen::prelude::*;

/// Has a panic say what it is, as the trap that follows says only "unreachable".
#[wasm_bindgen(start)]
pub fn start() {
    std::panic::set_hook(Box::new(|panic| host::panicked(&panic.to_string())));
}

/// The versions of the library and of its simulation.
#[wasm_bindgen]
pub fn versions() -> JsValue {
    host::record! { library: micromach::VERSION, simulation: micromach::SIMULATION_VERSION }
}

/// The module's `WebAssembly.Memory`.
#[wasm_bindgen]
pub fn heap() -> JsValue {
    wasm_bindgen::memory()
}
