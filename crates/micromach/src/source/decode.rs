//! Turns a file, as any editor saves it, into UTF-8 with `\n` line ends.

/// What Windows-1252 has at 0x80 to 0x9f. Its other bytes are their own code points.
const WINDOWS_1252: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8d}Ž\u{8f}\u{90}‘’“”•–—˜™š›œ\u{9d}žŸ";

/// The decoded text, unless it is longer than `limit` bytes.
pub fn decode(bytes: &[u8], limit: usize) -> Option<String> {
    // Nothing shrinks more than a line end of two UTF-16 units, which becomes one byte.
    if bytes.len() / 4 > limit {
        return None;
    }
    let text = match bytes {
        [0xff, 0xfe, rest @ ..] => with_plain_line_ends(utf16(rest, u16::from_le_bytes), limit),
        [0xfe, 0xff, rest @ ..] => with_plain_line_ends(utf16(rest, u16::from_be_bytes), limit),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => match str::from_utf8(rest) {
            Ok(text) if text.is_ascii() && !text.contains('\r') => text.to_owned(),
            _ => with_plain_line_ends(utf8_or_windows_1252(rest), limit),
        },
    };
    (text.len() <= limit).then_some(text)
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> impl Iterator<Item = char> {
    let units = bytes.chunks(2).map(move |pair| pair.try_into().map_or(0xfffd, unit));
    char::decode_utf16(units).map(|character| character.unwrap_or(char::REPLACEMENT_CHARACTER))
}

fn utf8_or_windows_1252(bytes: &[u8]) -> impl Iterator<Item = char> {
    let windows_1252 = |&byte: &u8| match byte {
        0x80..0xa0 => WINDOWS_1252.chars().nth(usize::from(byte - 0x80)).unwrap_or(byte.into()),
        _ => byte.into(),
    };
    // A word at a time: files mix the two, and part of a Windows-1252 word can look like UTF-8.
    bytes.split_inclusive(|byte| b" \t\r\n/".contains(byte)).flat_map(move |word| {
        let (text, other) = str::from_utf8(word).map_or(("", word), |text| (text, &[]));
        text.chars().chain(other.iter().map(windows_1252))
    })
}

/// Stops as soon as the text is longer than `limit`.
fn with_plain_line_ends(characters: impl Iterator<Item = char>, limit: usize) -> String {
    let (mut text, mut after_return) = (String::new(), false);
    for character in characters {
        match character {
            '\n' if after_return => {}
            '\r' | '\u{85}' | '\u{2028}' | '\u{2029}' => text.push('\n'),
            _ => text.push(character),
        }
        after_return = character == '\r';
        if text.len() > limit {
            break;
        }
    }
    text
}
