//! The plain text of a label that machinations.io has stored as HTML.

const BREAKING_TAGS: &str = "br div p li ul ol tr h1 h2 h3 h4 h5 h6 hr pre blockquote table";
const INLINE_TAGS: &str = "span font b i u s a em strong sub sup strike code td th tbody thead img meta";

pub fn plain(html: &str) -> String {
    // The editor escapes some signs twice.
    let text = unescaped(&unescaped(&without_tags(html))).replace('\u{a0}', " ");
    text.replace(['\u{200b}', '\u{feff}'], "").trim().into()
}

fn without_tags(html: &str) -> String {
    let (mut rest, tail) = html.split_at(html.rfind('>').map_or(0, |last| last + 1));
    let mut text = String::new();
    while let Some((before, after)) = rest.split_once('<') {
        text += before;
        rest = match tag(after) {
            Some(replacement) => {
                text += replacement;
                after.split_once('>').map_or("", |(_, rest)| rest)
            }
            None => {
                text.push('<');
                after
            }
        };
    }
    text + rest + tail
}

/// What stands for the tag that `text` goes on with. In `a<b && c>d`, there is none.
fn tag(text: &str) -> Option<&'static str> {
    let text = text.strip_prefix('/').unwrap_or(text);
    let rest = text.trim_start_matches(|next: char| next.is_ascii_alphanumeric());
    let name = &text[..text.len() - rest.len()];
    let after_word =
        rest.trim_start().trim_start_matches(|next: char| next.is_ascii_alphabetic() || next == '-');
    let is_tag =
        rest.trim_start().starts_with('>') || ["/>", "=\"", "='"].iter().any(|it| after_word.starts_with(it));
    let is_among = |tags: &str| is_tag && tags.split(' ').any(|tag| tag.eq_ignore_ascii_case(name));
    is_among(BREAKING_TAGS).then_some("\n").or(is_among(INLINE_TAGS).then_some(""))
}

fn unescaped(text: &str) -> String {
    let mut pieces = text.split('&');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (character, rest) = piece
            .split_once(';')
            .and_then(|(name, rest)| Some((entity(name)?, rest)))
            .unwrap_or(('&', piece));
        plain.push(character);
        plain += rest;
    }
    plain
}

fn entity(name: &str) -> Option<char> {
    match name {
        "lt" => Some('<'),
        "gt" => Some('>'),
        "amp" => Some('&'),
        "quot" => Some('"'),
        "apos" => Some('\''),
        "nbsp" => Some(' '),
        _ => char::from_u32(match name.strip_prefix("#x") {
            Some(digits) => u32::from_str_radix(digits, 16).ok()?,
            None => name.strip_prefix('#')?.parse().ok()?,
        }),
    }
}
