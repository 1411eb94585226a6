//! Arguments, chosen by the fuzzer: mostly sensible, and sometimes null, zero or huge.

use std::ptr::null_mut;

use arbitrary::{Arbitrary, Unstructured};

pub(super) struct Arguments<'a>(pub Unstructured<'a>);

const FENCE: [u8; 32] = [0xa5; 32];

/// Room for an output, with a fence after it that shows an overrun.
pub(super) struct Buffer {
    bytes: Box<[u8]>,
    is_null: bool,
    pub capacity: u32,
    pub stride: u32,
}

impl Buffer {
    pub fn pointer<T>(&mut self) -> *mut T {
        if self.is_null { null_mut() } else { self.bytes.as_mut_ptr().cast() }
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        assert!(self.bytes.ends_with(&FENCE), "a call wrote past the end of its buffer");
    }
}

impl<'a> Arguments<'a> {
    pub fn any<T: Arbitrary<'a> + Default>(&mut self) -> T {
        self.0.arbitrary().unwrap_or_default()
    }

    pub fn below(&mut self, limit: u8) -> u32 {
        (self.any::<u8>() % limit).into()
    }

    pub fn rarely(&mut self) -> bool {
        self.any::<u8>() >= 248
    }

    /// One of the handles, or rarely any bits.
    pub fn handle(&mut self, known: &[u64]) -> u64 {
        if self.rarely() { self.any() } else { self.0.choose(known).copied().unwrap_or(0) }
    }

    pub fn amount(&mut self) -> i64 {
        match self.below(16) {
            13 => i64::MAX - i64::from(self.below(4)),
            14 => i64::MIN + i64::from(self.below(4)),
            15 => self.any(),
            _ => i64::from(self.below(40)) - 8,
        }
    }

    /// The count, or rarely a negative number in its place.
    pub fn or_negative(&mut self, count: u32) -> u32 {
        if self.rarely() { self.any::<u32>() | 1 << 31 } else { count }
    }

    /// Room for one `T`, or rarely null.
    pub fn out<T>(&mut self) -> Buffer {
        self.buffer(1, size_of::<T>() as u32)
    }

    /// Room for some `T`, as a game that was built against any version of the header might give.
    pub fn array<T>(&mut self) -> Buffer {
        let capacity = self.below(70);
        self.array_of::<T>(capacity)
    }

    pub fn array_of<T>(&mut self, capacity: u32) -> Buffer {
        let stride = if self.rarely() { self.below(130) } else { size_of::<T>() as u32 };
        self.buffer(capacity, stride)
    }

    pub fn buffer(&mut self, capacity: u32, stride: u32) -> Buffer {
        let bytes = [&vec![0; (capacity * stride) as usize][..], &FENCE].concat().into();
        Buffer {
            bytes,
            is_null: self.rarely(),
            capacity: self.or_negative(capacity),
            stride: self.or_negative(stride),
        }
    }

    /// A copy of the bytes, rarely cut short or with a byte changed.
    pub fn damaged(&mut self, bytes: &[u8]) -> Box<[u8]> {
        let mut bytes = bytes.to_vec();
        let place = usize::from(self.any::<u16>()) % bytes.len().max(1);
        match self.below(8) {
            5 => bytes.truncate(place),
            6.. if !bytes.is_empty() => bytes[place] ^= self.any::<u8>(),
            _ => {}
        }
        bytes.into()
    }
}
