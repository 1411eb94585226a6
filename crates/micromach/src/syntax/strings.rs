//! Finds where a string ends. Each function takes the text after the opening quote, and gives the
//! content and how many bytes that and the closing quote take.

pub(super) const QUOTES: [char; 4] = ['"', '“', '”', '„'];

/// Up to the quote that matches the opening one. Other quotes are content, as are nested curly pairs.
pub(super) fn closed(opening: char, text: &str) -> Option<(&str, usize)> {
    let mut depth = 0_usize;
    let (at, quote) = text.match_indices(QUOTES).find(|&(_, quote)| match (opening, quote) {
        ('"', "\"") | ('„', "“") => true,
        ('"', _) => false,
        ('“', "“") => {
            depth += 1;
            false
        }
        (_, "”") => depth.checked_sub(1).map(|outer| depth = outer).is_none(),
        _ => false,
    })?;
    Some((&text[..at], at + quote.len()))
}

/// Up to the next quote of any kind, if that comes before the line's end.
pub(super) fn closed_on_its_line(text: &str) -> Option<(&str, usize)> {
    let (at, quote) = text.match_indices(|next| next == '\n' || QUOTES.contains(&next)).next()?;
    (quote != "\n").then(|| (&text[..at], at + quote.len()))
}

/// Up to the next single quote on the line; nothing if there is none.
pub(super) fn in_single_quotes(text: &str) -> (&str, usize) {
    match text.match_indices(['\'', '‘', '’', '\n']).next() {
        Some((at, quote)) if quote != "\n" => (&text[..at], at + quote.len()),
        _ => ("", 0),
    }
}
