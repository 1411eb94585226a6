//! Turns a file, as any editor saves it, into UTF-8 with `\n` line ends.

/// A file's text.
#[derive(Debug, Default)]
pub struct Decoded {
    /// Every line of it ends in `\n`, but perhaps the last.
    pub text: String,
    /// Whether the replacement character stands for bytes that could not be read.
    pub is_damaged: bool,
}

/// Decodes UTF-8, or UTF-16 with a mark, unless the text is longer than `limit` bytes.
pub fn decode(bytes: &[u8], limit: usize) -> Option<Decoded> {
    // Nothing shrinks more than a line end of two UTF-16 units, which becomes one byte.
    if bytes.len() / 4 > limit {
        return None;
    }
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(bytes);
    let text = match text.is_ascii() && !text.contains('\r') {
        true => text.into_owned(),
        false => text.replace("\r\n", "\n").replace(['\r', '\u{85}', '\u{2028}', '\u{2029}'], "\n"),
    };
    (text.len() <= limit).then_some(Decoded { text, is_damaged })
}
