//! What `lockstep.mjs` calls. Bytes cross one at a time, which needs no pointers.
#![allow(
    unsafe_code,
    reason = "exports need `no_mangle`, and the module holds nothing that they could clash with"
)]

use std::cell::RefCell;
use std::collections::VecDeque;

use crate::{Relay, Result};

thread_local! {
    /// The baton on its way in, and then the output on its way out.
    static BYTES: RefCell<VecDeque<u8>> = const { RefCell::new(VecDeque::new()) };
}

#[unsafe(no_mangle)]
extern "C" fn put_byte(byte: u8) {
    BYTES.with_borrow_mut(|bytes| bytes.push_back(byte));
}

/// The next byte of the output, or -1 at its end.
#[unsafe(no_mangle)]
extern "C" fn take_byte() -> i32 {
    BYTES.with_borrow_mut(VecDeque::pop_front).map_or(-1, i32::from)
}

/// Gives 1, with the hashes, a zero byte and the new baton as output; or 0, with the error's message.
#[unsafe(no_mangle)]
extern "C" fn play(steps: u32) -> i32 {
    let result = output(BYTES.take().make_contiguous(), steps);
    let succeeded = result.is_ok();
    BYTES.set(result.unwrap_or_else(|error| error.to_string().into_bytes()).into());
    succeeded.into()
}

fn output(baton: &[u8], steps: u32) -> Result<Vec<u8>> {
    let mut relay = Relay::resume(baton)?;
    relay.play(steps.into())?;
    Ok([relay.hashes().into_bytes(), vec![0], relay.baton()?].concat())
}
