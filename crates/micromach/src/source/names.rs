//! How one source names another.

use std::collections::HashMap;

use super::Texts;

pub(crate) const MODEL_ENDINGS: [&str; 2] = [".mm", ".mmach"];
pub(crate) const TABLE_ENDINGS: [&str; 2] = [".csv", ".tsv"];

/// The sources by their names in plain form. Several may have one name.
pub(crate) struct Catalogue(HashMap<String, Vec<u32>>);

impl Catalogue {
    pub fn of(texts: &Texts) -> Self {
        let mut sources = HashMap::<_, Vec<_>>::new();
        for source in (0..texts.count()).filter(|&source| texts.role(source).is_of_model()) {
            sources.entry(plain(texts.name(source))).or_default().push(source);
        }
        Self(sources)
    }

    /// The sources of a name that [`resolve`] gave, in the order in which they were passed.
    pub fn named(&self, name: &str) -> &[u32] {
        self.0.get(name).map_or(&[], Vec::as_slice)
    }
}

pub(crate) fn has_ending(name: &str, endings: [&str; 2]) -> bool {
    let ending = name.rfind('.').map_or("", |dot| &name[dot..]);
    endings.iter().any(|wanted| wanted.eq_ignore_ascii_case(ending))
}

/// The name of the file that the source `asker` calls `written`, or the rule that this breaks.
pub(crate) fn resolve(asker: &str, written: &str, endings: [&str; 2]) -> Result<String, String> {
    if !has_ending(written, endings) {
        return Err(format!("this file's name must end in `{}` or `{}`", endings[0], endings[1]));
    }
    if written.starts_with('/') || written.contains(['\\', ':']) || written.contains(char::is_control) {
        return Err("a file's name is relative to this source's folder, with `/` between folders".into());
    }
    let folder = asker.rfind(['/', '\\']).map_or("", |slash| &asker[..=slash]);
    Ok(plain(&format!("{folder}{written}")))
}

/// A name with `/` between its folders, and without the `.` and `..` that it can do without.
fn plain(name: &str) -> String {
    let mut parts = Vec::new();
    for part in name.split(['/', '\\']) {
        let can_go_up = |folder: &str| !matches!(folder, "" | "..") && !folder.ends_with(':');
        match part {
            "." => {}
            ".." if parts.last().copied().is_some_and(can_go_up) => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}
