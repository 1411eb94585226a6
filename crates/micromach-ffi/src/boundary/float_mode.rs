//! A game's thread may round another way, flush tiny numbers to zero or trap on a division by zero.
//! Rust assumes none of that, and lockstep needs one result, so a call runs in the default mode.
//!
//! The Godot add-on compiles this file too.

#![allow(unsafe_code, reason = "only assembly reaches the control register")]

/// Runs a call in the default floating-point mode, and then puts the thread's own back.
#[inline]
pub(crate) fn in_default_float_mode<T>(call: impl FnOnce() -> T) -> T {
    let mode = register::read();
    if mode & !register::STATUS == register::DEFAULT { call() } else { switch_for(mode, call) }
}

#[cold]
fn switch_for<T>(mode: register::Bits, call: impl FnOnce() -> T) -> T {
    struct Restore(register::Bits);
    impl Drop for Restore {
        fn drop(&mut self) {
            register::write(self.0);
        }
    }
    let _restore = Restore(mode);
    register::write(register::DEFAULT);
    // The compiler does not know that arithmetic depends on the register, so it must not see into the call.
    std::hint::black_box(std::hint::black_box(call)())
}

#[cfg(any(target_arch = "x86_64", all(target_arch = "x86", target_feature = "sse")))]
mod register {
    use std::arch::asm;

    pub type Bits = u32;
    pub const DEFAULT: Bits = 0x1f80;
    /// The flags that record what has happened, and steer nothing.
    pub const STATUS: Bits = 0x3f;

    #[inline]
    pub fn read() -> Bits {
        let mut bits = 0;
        // SAFETY: it writes four bytes, to a local of that size.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut bits, options(nostack, preserves_flags)) };
        bits
    }

    pub fn write(bits: Bits) {
        // SAFETY: the bits are the default or were read from the register, so no reserved one is set.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const bits, options(nostack)) };
    }
}

#[cfg(target_arch = "aarch64")]
mod register {
    use std::arch::asm;

    pub type Bits = u64;
    pub const DEFAULT: Bits = 0;
    pub const STATUS: Bits = 0;

    #[inline]
    pub fn read() -> Bits {
        let bits;
        // SAFETY: any code may read this register.
        unsafe { asm!("mrs {}, fpcr", out(reg) bits, options(nostack, preserves_flags)) };
        bits
    }

    pub fn write(bits: Bits) {
        // SAFETY: the bits are the default or were read from the register.
        unsafe { asm!("msr fpcr, {}", in(reg) bits, options(nostack, preserves_flags)) };
    }
}

/// WebAssembly has only the default mode.
#[cfg(not(any(
    target_arch = "x86_64",
    all(target_arch = "x86", target_feature = "sse"),
    target_arch = "aarch64"
)))]
mod register {
    pub type Bits = u8;
    pub const DEFAULT: Bits = 0;
    pub const STATUS: Bits = 0;

    pub fn read() -> Bits {
        DEFAULT
    }

    pub fn write(_: Bits) {}
}
