//! Gives the linker what each system needs of the library.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let flags = match std::env::var("CARGO_CFG_TARGET_OS").as_deref() {
        // A thread that has called the library runs some of its code as it exits, which may be after the editor has
        // reloaded it. New code is loaded all the same, as `build` gives each version's library a path of its own.
        Ok("linux") => "-z,nodelete",
        // Some phones have pages of 16 KB.
        Ok("android") => "-soname,libmicromach_godot.so,-z,max-page-size=16384,-z,common-page-size=16384",
        // It would otherwise be named by the path that it was built at.
        Ok("macos") => "-install_name,@rpath/libmicromach_godot.dylib",
        _ => return,
    };
    println!("cargo::rustc-link-arg-cdylib=-Wl,{flags}");
}
