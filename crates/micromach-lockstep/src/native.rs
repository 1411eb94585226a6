//! The scenes' native code, which `.ci/native` links in.
#![allow(unsafe_code, reason = "it declares a C function")]

use micromach::{Native, World};

use crate::Result;

// SAFETY: the script defines it so.
unsafe extern "C" {
    /// There is none past the last scene.
    safe fn nth_native(place: u32) -> Option<&'static Native>;
}

pub fn attach(world: World) -> Result<World> {
    (0..).map_while(|place| nth_native(place)).for_each(|native| _ = world.program().use_native(native));
    if world.is_native() { Ok(world) } else { Err("no native code fits a scene".into()) }
}
