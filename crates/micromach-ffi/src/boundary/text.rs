//! Text that the library keeps, and lends to the caller.

use std::ffi::c_char;
use std::fmt::{self, Write};

use micromach::Error;
use micromach::tooling::memory;

use super::Out;
use crate::abi::mm_text;

const LINE_BYTES: usize = 512;
const CUT: &str = "…";

impl mm_text {
    pub(crate) const EMPTY: Self = Self::lend(b"\0");

    /// The last byte is the zero.
    pub(crate) const fn lend(terminated: &[u8]) -> Self {
        Self { data: terminated.as_ptr().cast(), length: terminated.len() as u32 - 1, reserved: 0 }
    }

    pub(crate) fn with_length(self, length: Out<u64>) -> *const c_char {
        length.write(|| self.length.into());
        self.data
    }
}

/// A message in a fixed buffer. One that is too long is cut short.
pub(crate) struct Line {
    bytes: [u8; LINE_BYTES],
    length: usize,
}

impl Line {
    pub(crate) const EMPTY: Self = Self { bytes: [0; LINE_BYTES], length: 0 };

    pub(crate) fn set(&mut self, text: &dyn fmt::Display) {
        self.length = 0;
        if write!(self, "{text}").is_err() {
            self.push(CUT);
        }
        self.bytes[self.length] = 0;
    }

    pub(crate) fn lend(&self) -> mm_text {
        mm_text::lend(&self.bytes[..=self.length])
    }

    fn push(&mut self, text: &str) {
        self.bytes[self.length..][..text.len()].copy_from_slice(text.as_bytes());
        self.length += text.len();
    }
}

impl Write for Line {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let fitting = text.floor_char_boundary(LINE_BYTES - 1 - CUT.len() - self.length);
        self.push(&text[..fitting]);
        if fitting == text.len() { Ok(()) } else { Err(fmt::Error) }
    }
}

/// Texts that stay where they are until this is dropped.
#[derive(Default)]
pub(crate) struct Strings(Vec<String>);

impl Strings {
    pub(crate) const EMPTY: Self = Self(Vec::new());

    pub(crate) fn keep(&mut self, text: &dyn fmt::Display) -> Result<mm_text, Error> {
        let text = memory::text(format_args!("{text}\0"))?;
        if text.len() == 1 {
            return Ok(mm_text::EMPTY);
        }
        let lent = mm_text::lend(text.as_bytes());
        memory::push(&mut self.0, text)?;
        Ok(lent)
    }
}
