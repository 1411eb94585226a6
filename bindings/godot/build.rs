//! Keeps the library mapped when the editor reloads it.
//!
//! On Linux a thread that has called the library runs some of its code as it exits, which may be after a reload.
//! New code is loaded all the same, as `build` gives each version's library a path of its own.

fn main() {
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "linux") {
        println!("cargo::rustc-link-arg-cdylib=-Wl,-z,nodelete");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
