//! A checksum at the end of a model's first line, which tells an import that nobody has edited.

use std::hash::Hasher;

const MARK: &str = " Checksum: ";

/// Line ends do not count, as version control changes them.
fn checksum(head: &str, rest: &str) -> String {
    let mut hasher = fxhash::FxHasher32::default();
    for line in std::iter::once(head).chain(rest.lines()) {
        // The hasher reads longer pieces in the machine's byte order.
        line.bytes().chain([b'\n']).for_each(|byte| hasher.write_u8(byte));
    }
    format!("{:08x}", hasher.finish())
}

pub fn stamped(model: &str) -> String {
    let (head, rest) = model.split_once('\n').unwrap_or((model, ""));
    format!("{head}{MARK}{}\n{rest}", checksum(head, rest))
}

/// Whether this is a model just as an import wrote it, so that another may replace it at no loss.
pub fn is_unedited(model: &str) -> bool {
    let (first, rest) = model.split_once('\n').unwrap_or((model, ""));
    first.trim_end().split_once(MARK).is_some_and(|(head, sum)| sum == checksum(head, rest))
}
