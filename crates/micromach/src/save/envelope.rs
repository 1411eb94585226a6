//! What surrounds a save's sections: a magic number, a version, a length and a checksum.

use serde::Serialize;

use super::codec::{append, decode, encode};
use super::format_1;
use super::portable::Saved;
use super::validate::validate;
use crate::error::{Error, SAVE_FORMAT};
use crate::hash::chain;

/// As in PNG, the first byte and the line end show up a transfer that took the save for text.
const MAGIC: [u8; 8] = *b"\x89MMSAV\r\n";

const LENGTH_AT: usize = MAGIC.len() + size_of::<u32>();
const HEADER_SIZE: usize = LENGTH_AT + size_of::<u64>();
const CHECKSUM_SIZE: usize = size_of::<u64>();

type Tag = [u8; 4];
const CLOCK: Tag = *b"CLCK";
const ENTRIES: Tag = *b"NODE";
const FLOWS: Tag = *b"FLOW";
const PARKED: Tag = *b"PARK";

pub(crate) fn seal(saved: &Saved) -> Result<Vec<u8>, Error> {
    let mut out = Vec::new();
    for field in [&MAGIC[..], &SAVE_FORMAT.to_le_bytes(), &0u64.to_le_bytes()] {
        append(&mut out, field)?;
    }
    write_section(CLOCK, &saved.clock, &mut out)?;
    write_section(ENTRIES, &saved.entries, &mut out)?;
    write_section(FLOWS, &saved.flows, &mut out)?;
    write_section(PARKED, &saved.parked, &mut out)?;
    close(out)
}

/// A save with one more section, which holds a binding's own number. Every reader of the state skips it.
pub fn with_number(mut save: Vec<u8>, tag: [u8; 4], number: u64) -> Result<Vec<u8>, Error> {
    unwrap(&save)?;
    save.truncate(save.len() - CHECKSUM_SIZE);
    write_section(tag, &number, &mut save)?;
    close(save)
}

/// What [`with_number`] has put in a save.
pub fn read_number(save: &[u8], tag: [u8; 4]) -> Result<Option<u64>, Error> {
    find_section(unwrap(save)?.1, tag)?.map(decode).transpose()
}

/// Fills in the length, and appends the checksum.
fn close(mut out: Vec<u8>) -> Result<Vec<u8>, Error> {
    let length = (out.len() + CHECKSUM_SIZE) as u64;
    out[LENGTH_AT..HEADER_SIZE].copy_from_slice(&length.to_le_bytes());
    let checksum = checksum(&out);
    append(&mut out, &checksum.to_le_bytes())?;
    Ok(out)
}

fn write_section(tag: Tag, contents: &impl Serialize, out: &mut Vec<u8>) -> Result<(), Error> {
    append(out, &tag)?;
    append(out, &0u64.to_le_bytes())?;
    let start = out.len();
    encode(contents, out)?;
    let length = (out.len() - start) as u64;
    out[start - size_of::<u64>()..start].copy_from_slice(&length.to_le_bytes());
    Ok(())
}

/// Reads a save. What it gives is valid.
pub(crate) fn open(save: &[u8]) -> Result<Saved, Error> {
    let (version, sections) = unwrap(save)?;
    let section = |tag| section(sections, tag);
    let saved = match version {
        1 => format_1::read(section(CLOCK)?, section(ENTRIES)?, section(FLOWS)?)?,
        _ => Saved {
            clock: decode(section(CLOCK)?)?,
            entries: decode(section(ENTRIES)?)?,
            flows: decode(section(FLOWS)?)?,
            parked: decode(section(PARKED)?)?,
        },
    };
    validate(&saved)?;
    Ok(saved)
}

/// Checks the envelope, and gives the format's version and the sections.
fn unwrap(save: &[u8]) -> Result<(u32, &[u8]), Error> {
    if !MAGIC.starts_with(&save[..save.len().min(MAGIC.len())]) {
        return Err(Error::NotSave);
    }
    let mut rest = save.get(MAGIC.len()..).unwrap_or_default();
    let version = match take(&mut rest).map(u32::from_le_bytes).ok_or(Error::TruncatedSave)? {
        0 => return Err(Error::DamagedSave("its format version is 0")),
        version if version > SAVE_FORMAT => return Err(Error::NewerSave { version }),
        version => version,
    };
    let length = take(&mut rest).map(u64::from_le_bytes).ok_or(Error::TruncatedSave)?;
    if length < save.len() as u64 {
        return Err(Error::DamagedSave("it is longer than it says"));
    }
    match rest.split_last_chunk().filter(|_| length == save.len() as u64) {
        None => Err(Error::TruncatedSave),
        Some((_, &stored)) if u64::from_le_bytes(stored) != checksum(&save[..save.len() - CHECKSUM_SIZE]) => {
            Err(Error::DamagedSave("its checksum is wrong"))
        }
        Some((sections, _)) => Ok((version, sections)),
    }
}

fn section(sections: &[u8], wanted: Tag) -> Result<&[u8], Error> {
    find_section(sections, wanted)?.ok_or(Error::DamagedSave("a section is missing"))
}

fn find_section(mut sections: &[u8], wanted: Tag) -> Result<Option<&[u8]>, Error> {
    let mut found = None;
    while !sections.is_empty() {
        let (tag, contents) =
            take_section(&mut sections).ok_or(Error::DamagedSave("a section runs past the end"))?;
        if tag == wanted && found.replace(contents).is_some() {
            return Err(Error::DamagedSave("a section comes twice"));
        }
    }
    Ok(found)
}

fn take_section<'a>(bytes: &mut &'a [u8]) -> Option<(Tag, &'a [u8])> {
    let (tag, length) = (take(bytes)?, u64::from_le_bytes(take(bytes)?));
    Some((tag, bytes.split_off(..usize::try_from(length).ok()?)?))
}

fn take<const SIZE: usize>(bytes: &mut &[u8]) -> Option<[u8; SIZE]> {
    bytes.split_off(..SIZE)?.try_into().ok()
}

/// Each link of the chain is a bijection, so damage within one word never goes unseen.
pub fn checksum(bytes: &[u8]) -> u64 {
    let (words, rest) = bytes.as_chunks();
    let mut last = [0; 8];
    last[..rest.len()].copy_from_slice(rest);
    words.iter().chain([&last]).fold(0, |hash, &word| chain(hash, u64::from_le_bytes(word)))
}
