//! The native half of the Godot add-on: `MicromachProgram` and `MicromachWorld`.
//!
//! The doc comments of these classes are the pages of Godot's own help, so they speak GDScript.

mod game;
mod program;
mod world;

#[allow(unsafe_code, reason = "gdext's entry point is an unsafe trait")]
mod entry {
    use godot::prelude::*;

    struct Micromach;

    // SAFETY: the extension has no unsafe code of its own and starts no threads.
    #[gdextension]
    unsafe impl ExtensionLibrary for Micromach {}
}
