//! Gives the module a stack that is deep enough for the compiler.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // A model that nests to the limit takes up to 1 MiB, which is all that the default gives.
    if std::env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|arch| arch == "wasm32") {
        println!("cargo::rustc-link-arg-cdylib=-zstack-size={}", 4 << 20);
    }
}
