//! Another Rust static library, with its own copy of the standard library.

#[unsafe(no_mangle)]
pub extern "C" fn neighbour_catches_a_panic() -> i32 {
    let text = format!("{} arguments", std::env::args().count());
    std::panic::catch_unwind(|| std::panic::resume_unwind(Box::new(text))).is_err().into()
}
