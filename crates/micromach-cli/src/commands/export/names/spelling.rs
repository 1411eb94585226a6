//! How a path becomes an identifier.
//!
//! Identifiers are ASCII, as compilers disagree on the rest. Each language's case keeps them clear of its keywords:
//! C has a prefix, C++ has a `k`, and the keywords of the others are in lower case or may name a property.

use std::collections::HashMap;

use any_ascii::any_ascii_char;
use heck::ToSnakeCase;

use super::Language;
use super::paths::Path;

/// With a prefix and a handle, this stays within the 512 characters that Mono's compiler takes.
const LONGEST: usize = 200;

/// The members of `System.Object`.
const TAKEN_IN_CSHARP: &[&str] =
    &["Equals", "Finalize", "GetHashCode", "GetType", "MemberwiseClone", "ReferenceEquals", "ToString"];

/// Godot's keywords, types and classes that are all in capitals, and the constants of `Object`.
const TAKEN_IN_GDSCRIPT: &[&str] = &[
    "AABB",
    "CCDIK3D",
    "CONNECT_APPEND_SOURCE_OBJECT",
    "CONNECT_DEFERRED",
    "CONNECT_ONE_SHOT",
    "CONNECT_PERSIST",
    "CONNECT_REFERENCE_COUNTED",
    "FABRIK3D",
    "INF",
    "IP",
    "JSON",
    "JSONRPC",
    "NAN",
    "NOTIFICATION_EXTENSION_RELOADED",
    "NOTIFICATION_POSTINITIALIZE",
    "NOTIFICATION_PREDELETE",
    "OS",
    "PI",
    "RID",
    "TAU",
    "UPNP",
    "XRVRS",
];

/// The members of `Object.prototype`, which would still compile after a rename.
const TAKEN_IN_TYPESCRIPT: &[&str] = &[
    "constructor",
    "hasOwnProperty",
    "isPrototypeOf",
    "propertyIsEnumerable",
    "toLocaleString",
    "toString",
    "valueOf",
];

/// The name of the prefix, namespace, class or object. Its ending keeps it clear of keywords and engines' classes.
pub fn container(name: &str, language: Language) -> String {
    let words = words(name) + "_names";
    match language {
        Language::C => words.to_ascii_uppercase(),
        Language::Cpp | Language::Rust => words,
        Language::CSharp | Language::GdScript | Language::TypeScript => pascal_case(&words),
    }
}

/// An identifier for each path, in the same order.
///
/// Where paths would share one, none of them keeps it, so that no edit can hand it from one to another. Each gets its
/// handle at the end, after a mark that no plain identifier has.
pub fn identifiers(paths: &[Path], language: Language, container: &str) -> Vec<String> {
    let plain: Vec<_> = paths.iter().map(|path| cased(&words(&path.text), language)).collect();
    let mut uses = HashMap::<&str, usize>::new();
    plain.iter().for_each(|it| *uses.entry(it).or_default() += 1);

    let identifier = |(plain, Path { handle, .. }): (&String, &Path)| {
        if uses[plain.as_str()] > 1 || plain.len() > LONGEST {
            let start = plain[..plain.len().min(LONGEST)].trim_end_matches('_');
            match language {
                // Rust warns of a small letter here, while C and C++ reserve `__`.
                Language::Rust => format!("{start}__{handle:016X}"),
                _ => format!("{start}_x{handle:016x}"),
            }
        } else if is_taken(plain, language, container) {
            format!("{plain}_")
        } else {
            plain.clone()
        }
    };
    plain.iter().zip(paths).map(identifier).collect()
}

fn is_taken(identifier: &str, language: Language, container: &str) -> bool {
    match language {
        Language::C | Language::Cpp | Language::Rust => false,
        Language::CSharp => identifier == container || TAKEN_IN_CSHARP.contains(&identifier),
        Language::GdScript => TAKEN_IN_GDSCRIPT.contains(&identifier),
        Language::TypeScript => TAKEN_IN_TYPESCRIPT.contains(&identifier),
    }
}

/// Words of small letters and digits, with one `_` between them. The first starts with a letter.
fn words(path: &str) -> String {
    let mut ascii = String::new();
    for character in path.chars() {
        match character {
            '-' => ascii += "minus_",
            _ if character.is_ascii() => ascii.push(character),
            // The `'` that stands for a soft sign, say, parts no words.
            _ => ascii.extend(any_ascii_char(character).chars().filter(char::is_ascii_alphanumeric)),
        }
    }
    let starts_with_letter = ascii.chars().find(char::is_ascii_alphanumeric).is_some_and(char::is_alphabetic);
    if starts_with_letter { ascii } else { format!("n_{ascii}") }.to_snake_case()
}

fn cased(words: &str, language: Language) -> String {
    match language {
        Language::C | Language::GdScript | Language::Rust => words.to_ascii_uppercase(),
        Language::Cpp => format!("k{}", pascal_case(words)),
        Language::CSharp => pascal_case(words),
        Language::TypeScript => words[..1].to_owned() + &pascal_case(words)[1..],
    }
}

/// Two numbers keep their `_`, or `grid[1][12]` would be `grid[11][2]`.
fn pascal_case(words: &str) -> String {
    let (mut joined, is_digit) = (String::new(), |it: char| it.is_ascii_digit());
    for word in words.split('_') {
        if joined.ends_with(is_digit) && word.starts_with(is_digit) {
            joined.push('_');
        }
        joined += &word[..1].to_ascii_uppercase();
        joined += &word[1..];
    }
    joined
}
