//! The bytes in which a file keeps its characters.

/// Those that the compiler reads. A legacy encoding is UTF-8 with damage, which is kept as it is.
#[derive(Clone, Copy)]
pub(crate) enum Encoding {
    Utf8,
    Utf16 { is_big_endian: bool },
}

impl Encoding {
    /// With the length of its byte order mark.
    pub fn of(bytes: &[u8]) -> (Self, usize) {
        match bytes {
            [0xef, 0xbb, 0xbf, ..] => (Self::Utf8, 3),
            [0xff, 0xfe, ..] => (Self::Utf16 { is_big_endian: false }, 2),
            [0xfe, 0xff, ..] => (Self::Utf16 { is_big_endian: true }, 2),
            _ => (Self::Utf8, 0),
        }
    }

    /// Each with the number of its bytes.
    pub fn characters(self, bytes: &[u8]) -> Box<dyn Iterator<Item = (char, usize)> + '_> {
        let Self::Utf16 { is_big_endian } = self else {
            return Box::new(bytes.utf8_chunks().flat_map(|chunk| {
                let damage = (char::REPLACEMENT_CHARACTER, chunk.invalid().len());
                chunk.valid().chars().map(|it| (it, it.len_utf8())).chain((damage.1 > 0).then_some(damage))
            }));
        };
        let unit = if is_big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
        let characters = char::decode_utf16(bytes.as_chunks().0.iter().copied().map(unit));
        Box::new(
            characters.map(|it| it.unwrap_or(char::REPLACEMENT_CHARACTER)).map(|it| (it, 2 * it.len_utf16())),
        )
    }

    /// That of the first line.
    pub fn line_end(self, bytes: &[u8]) -> &'static str {
        let mut rest = self.characters(bytes).map(|it| it.0).skip_while(|it| !matches!(it, '\r' | '\n'));
        match (rest.next(), rest.next()) {
            (Some('\r'), Some('\n')) => "\r\n",
            (Some('\r'), _) => "\r",
            _ => "\n",
        }
    }

    pub fn encode(self, text: &str) -> Vec<u8> {
        match self {
            Self::Utf8 => text.into(),
            Self::Utf16 { is_big_endian: true } => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            Self::Utf16 { is_big_endian: false } => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        }
    }
}
