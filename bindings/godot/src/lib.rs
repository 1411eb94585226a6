//! The native half of the Godot add-on: `MicromachProgram`, `MicromachWorld` and `MicromachBigNumber`.
//!
//! The doc comments of these classes are the pages of Godot's own help, so they speak GDScript.

mod attachments;
mod big_number;
mod editor;
#[path = "../../../crates/micromach-ffi/src/boundary/float_mode.rs"]
mod float_mode;
mod game;
mod overrides;
mod program;
mod tags;
mod turns;
mod world;

#[allow(unsafe_code, reason = "gdext's entry point is an unsafe trait")]
mod entry {
    use godot::prelude::*;

    struct Micromach;

    // SAFETY: the extension keeps no pointers into the engine and starts no threads.
    // On iOS all extensions are linked into one program, so the entry must not have gdext's usual name.
    #[gdextension(entry_symbol = micromach_init)]
    unsafe impl ExtensionLibrary for Micromach {}
}
