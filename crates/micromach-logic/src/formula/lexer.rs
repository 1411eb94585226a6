//! Splits a formula into words and signs, just finely enough to find where its expressions end.

use super::Span;

/// Signs of several characters. One comes before those that it starts with.
const LONG_SIGNS: [&str; 11] = ["<->", "<=>", "-->", "->", "=>", "&&", "||", "<=", ">=", "==", "!="];

#[derive(Clone, Debug)]
pub struct Token<'a> {
    /// Empty at the end of the formula.
    pub text: &'a str,
    pub span: Span,
    /// For an opening bracket, the index of the token that closes it.
    pub closed_by: Option<usize>,
}

impl Token<'_> {
    pub fn is_name(&self) -> bool {
        self.text.starts_with(|first: char| is_in_a_word(first) && !first.is_ascii_digit())
    }

    pub fn is_word(&self) -> bool {
        self.text.starts_with(is_in_a_word)
    }

    /// Whether it is an operator of the language that binds tighter than `&&`.
    pub fn is_arithmetic(&self) -> bool {
        matches!(self.text, "+" | "-" | "*" | "/" | "^" | "%" | "<" | ">" | "<=" | ">=" | "==" | "!=" | "=")
    }
}

fn is_in_a_word(character: char) -> bool {
    unicode_ident::is_xid_continue(character) || character == '$'
}

/// The tokens of a text. The last is empty.
pub fn tokens(text: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut open, mut rest) = (Vec::<Token<'_>>::new(), Vec::new(), text);
    loop {
        rest = skip_blanks(rest);
        let length = match rest.chars().next() {
            None => break,
            Some(first) if is_in_a_word(first) => rest.find(|next| !is_in_a_word(next)).unwrap_or(rest.len()),
            Some('"') => rest[1..].find('"').map_or(1, |inside| inside + 2),
            Some(first) => LONG_SIGNS
                .iter()
                .find(|&sign| rest.starts_with(sign))
                .map_or(first.len_utf8(), |sign| sign.len()),
        };
        let (index, start) = (tokens.len(), text.len() - rest.len());
        match &rest[..length] {
            "(" | "[" => open.push(index),
            ")" | "]" => open.pop().into_iter().for_each(|opener| tokens[opener].closed_by = Some(index)),
            _ => {}
        }
        tokens.push(Token { text: &rest[..length], span: start..start + length, closed_by: None });
        rest = &rest[length..];
    }
    let end = tokens.last().map_or(0, |last| last.span.end);
    tokens.push(Token { text: "", span: end..end, closed_by: None });
    tokens
}

fn skip_blanks(mut text: &str) -> &str {
    loop {
        text = text.trim_start();
        text = match (text.strip_prefix("//"), text.strip_prefix("/*").and_then(|rest| rest.split_once("*/")))
        {
            (Some(comment), _) => comment.split_once('\n').map_or("", |(_, rest)| rest),
            (_, Some((_, rest))) => rest,
            _ => return text,
        };
    }
}
