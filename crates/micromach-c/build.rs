//! Names the shared library, so that a game which links it does not record the path that it was built at.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    match std::env::var("CARGO_CFG_TARGET_OS").as_deref() {
        Ok("linux" | "android" | "freebsd") => {
            println!("cargo::rustc-link-arg-cdylib=-Wl,-soname,libmicromach.so");
        }
        Ok("macos" | "ios") => {
            println!("cargo::rustc-link-arg-cdylib=-Wl,-install_name,@rpath/libmicromach.dylib");
        }
        _ => {}
    }
}
