#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| micromach_fuzzing::tables(input));
