//! The bytes of a section. This is the only module that names bincode.

use bincode::config::{Configuration, standard};
use bincode::enc::write::Writer;
use bincode::error::{DecodeError, EncodeError};
use serde::{Deserialize, Serialize};

use super::list::NO_MEMORY;
use crate::error::Error;

/// Little-endian, with integers of variable length.
const CONFIG: Configuration = standard();

/// Appends bytes, unless the system refuses the memory.
pub(super) fn append(out: &mut Vec<u8>, bytes: &[u8]) -> Result<(), Error> {
    out.try_reserve(bytes.len()).map_err(|_| Error::OutOfMemory)?;
    out.extend_from_slice(bytes);
    Ok(())
}

struct Appender<'a>(&'a mut Vec<u8>);

impl Writer for Appender<'_> {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> Result<(), EncodeError> {
        append(self.0, bytes).map_err(|_| EncodeError::UnexpectedEnd)
    }
}

pub(super) fn encode(value: &impl Serialize, out: &mut Vec<u8>) -> Result<(), Error> {
    bincode::serde::encode_into_writer(value, Appender(out), CONFIG).map_err(|_| Error::OutOfMemory)
}

pub(super) fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T, Error> {
    match bincode::serde::borrow_decode_from_slice(bytes, CONFIG) {
        Ok((value, read)) if read == bytes.len() => Ok(value),
        Ok(_) => Err(Error::DamagedSave("a section is longer than its contents")),
        Err(DecodeError::OtherString(message)) if message == NO_MEMORY => Err(Error::OutOfMemory),
        Err(DecodeError::UnexpectedEnd { .. } | DecodeError::OutsideUsizeRange(_)) => {
            Err(Error::DamagedSave("a section claims more than it holds"))
        }
        Err(_) => Err(Error::DamagedSave("a section is malformed")),
    }
}
