//! Between a client's URIs and the names that the compiler knows files by, which are absolute and have `/`.
//!
//! Clients differ in what they escape, and in the case of a drive letter. So files are told apart by name.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b':').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// What is no file, such as a buffer without a title, has its URI as its name.
pub fn name(uri: &str) -> String {
    file_name(uri, cfg!(windows)).unwrap_or_else(|| uri.into())
}

fn file_name(uri: &str, is_windows: bool) -> Option<String> {
    let (_, rest) = uri.split_once(':').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("file"))?;
    let rest = percent_decode_str(rest).decode_utf8().ok()?;
    let is_local = |path: &&str| path.starts_with('/');
    let path = ["//localhost", "//"].iter().find_map(|host| rest.strip_prefix(host).filter(is_local));
    let path = path.unwrap_or(&rest);
    Some(match *path.as_bytes() {
        [b'/', drive, b':', ..] if is_windows => {
            format!("{}{}", drive.to_ascii_lowercase() as char, &path[2..])
        }
        _ => path.into(),
    })
}

/// The URI of a file on disk.
pub fn of_file(name: &str) -> String {
    let slashes = match name.as_bytes() {
        // It starts with its host.
        [b'/', b'/', ..] => "",
        [b'/', ..] => "//",
        _ => "///",
    };
    format!("file:{slashes}{}", utf8_percent_encode(name, ESCAPED))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_a_file_have_one_name() {
        for uri in
            ["file:///c%3A/My%20Game/%C3%A9.mm", "file:///C:/My%20Game/é.mm", "FILE:/C:/My Game/%c3%a9.mm"]
        {
            assert_eq!(file_name(uri, true).unwrap(), "c:/My Game/é.mm");
        }
        assert_eq!(file_name("file://localhost/a%23b.mm", false).unwrap(), "/a#b.mm");
        assert_eq!(file_name("file:///C:/a.mm", false).unwrap(), "/C:/a.mm");
        assert_eq!(file_name("untitled:Untitled-1", false), None);
    }

    #[test]
    fn a_name_comes_back_from_its_uri() {
        for (name, uri) in [
            ("c:/My Game/é.mm", "file:///c:/My%20Game/%C3%A9.mm"),
            ("/100%/a#b.mm", "file:///100%25/a%23b.mm"),
            ("//server/share/a.mm", "file://server/share/a.mm"),
        ] {
            assert_eq!((of_file(name), file_name(uri, true).unwrap()), (uri.into(), name.into()));
        }
    }
}
