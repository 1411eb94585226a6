//! Writes the ABI's declarations for C and C#: `cargo run -p micromach-header`.
//!
//! They go to their places in the checkout, or else into the folder that the argument names.

mod c;
mod csharp;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

fn main() -> Result<(), Box<dyn Error>> {
    let folder = |usual| env::args_os().nth(1).map_or_else(|| Path::new(ROOT).join(usual), PathBuf::from);
    c::write(&folder("include").join("micromach.h"))?;
    csharp::write(&folder("bindings/unity/package/Runtime/Core").join("Native.g.cs"))
}

fn abi(module: &str) -> PathBuf {
    Path::new(ROOT).join(format!("crates/micromach-ffi/src/abi/{module}.rs"))
}

/// The ABI's source files, in the order in which its index exports them.
fn topics() -> io::Result<Vec<PathBuf>> {
    let index = fs::read_to_string(abi("mod"))?;
    Ok(index
        .lines()
        .filter_map(|line| line.strip_prefix("pub use ")?.strip_suffix("::*;"))
        .map(abi)
        .collect())
}
