//! Names the shared library, so that a game which links it does not record the path that it was built at.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let flags = match std::env::var("CARGO_CFG_TARGET_OS").as_deref() {
        Ok("linux" | "freebsd") => "-soname,libmicromach.so",
        // A phone with pages of 16 KB loads nothing that is aligned to less, as an NDK before r28 aligns it.
        // The second size aligns the end of what becomes read-only once it is relocated.
        Ok("android") => "-soname,libmicromach.so,-z,max-page-size=16384,-z,common-page-size=16384",
        Ok("macos" | "ios") => "-install_name,@rpath/libmicromach.dylib",
        _ => return,
    };
    println!("cargo::rustc-link-arg-cdylib=-Wl,{flags}");
}
