//! Tells what a file is, and hands it to its reader.

mod flash;
mod html;
mod io;

use micromach::tooling::text::decode;
use roxmltree::{Document, Node as Element};

use crate::MOST_BYTES;
use crate::diagram::{Activation, Diagram, Limits};

/// The XML parser recurses, and no diagram is nested more than a few levels.
const MOST_DEPTH: usize = 32;

pub fn diagram(bytes: &[u8]) -> Result<Diagram, String> {
    let decoded = decode(bytes, MOST_BYTES).ok_or("it is larger than 64 MiB")?;
    let text = decoded.text.trim_start();
    match text.chars().next() {
        None => return Err("it is empty".into()),
        Some('<') => {}
        Some('{') => return Err("it is JSON; save the XML in its `content.xml` as a file of its own".into()),
        Some(_) => return Err("it is not XML, so it is no Machinations diagram".into()),
    }
    if depth(text) > MOST_DEPTH {
        return Err(format!("it is damaged: its elements are nested more than {MOST_DEPTH} deep"));
    }
    let document = Document::parse(text).map_err(|error| match error {
        roxmltree::Error::DtdDetected => "it has a DOCTYPE, so it is no Machinations diagram".into(),
        _ => format!("it is damaged: {error}"),
    })?;
    let root = document.root_element();
    let mut diagram = match root.tag_name().name() {
        "graph" => flash::read(root)?,
        "mxGraphModel" => io::read(root)?,
        "mxfile" => {
            return Err("it is an `mxfile`, as draw.io saves and compresses them; \
            only the plain `mxGraphModel` of machinations.io can be read"
                .into());
        }
        other => return Err(format!("it is no Machinations diagram: its root is `<{other}>`")),
    };
    if decoded.is_damaged {
        diagram.notes.push("some bytes of the file are not UTF-8, so captions may lack letters".into());
    }
    Ok(diagram)
}

/// How deep the elements are nested.
fn depth(mut text: &str) -> usize {
    let (mut depth, mut deepest) = (0_usize, 0);
    while let Some((_, tag)) = text.split_once('<') {
        let skipped = [("!--", "-->"), ("![CDATA[", "]]>"), ("?", "?>")]
            .into_iter()
            .find_map(|(start, end)| Some(tag.strip_prefix(start)?.split_once(end).map_or("", |it| it.1)));
        if let Some(rest) = skipped {
            text = rest;
            continue;
        }
        let mut quote = None;
        let end = tag.find(|next| {
            match quote {
                Some(open) if open == next => quote = None,
                None if matches!(next, '"' | '\'') => quote = Some(next),
                _ => {}
            }
            quote.is_none() && next == '>'
        });
        let Some(end) = end else { break };
        if tag.starts_with('/') {
            depth = depth.saturating_sub(1);
        } else if !tag[..end].ends_with('/') {
            depth += 1;
        }
        (deepest, text) = (deepest.max(depth), &tag[end..]);
    }
    deepest
}

fn text<'a>(element: Element<'a, '_>, attribute: &str) -> &'a str {
    element.attribute(attribute).unwrap_or_default().trim()
}

fn number(element: Element<'_, '_>, attribute: &str) -> Option<f64> {
    text(element, attribute).parse().ok().filter(|number: &f64| number.is_finite())
}

fn is_set(element: Element<'_, '_>, attribute: &str) -> bool {
    matches!(text(element, attribute), "1" | "true")
}

/// Reads the attributes that a node's meaning depends on, and notes those that make no sense.
struct Settings<'a, 'input> {
    element: Element<'a, 'input>,
    notes: Vec<String>,
}

impl<'a, 'input> Settings<'a, 'input> {
    fn of(element: Element<'a, 'input>) -> Self {
        Self { element, notes: Vec::new() }
    }

    fn leave_out(&mut self, attribute: &str) {
        let written = text(self.element, attribute);
        if !written.is_empty() {
            self.notes.push(format!("its `{attribute}` of `{written}` cannot be read, and is left out"));
        }
    }

    fn number(&mut self, attribute: &str) -> Option<f64> {
        let number = number(self.element, attribute);
        if number.is_none() {
            self.leave_out(attribute);
        }
        number
    }

    fn capacity(&mut self, attribute: &str) -> Option<f64> {
        self.number(attribute).filter(|&capacity| capacity >= 0.0)
    }

    fn limits(&mut self, least: &str, most: &str) -> Limits {
        Limits { least: self.number(least), most: self.number(most) }
    }

    fn activation(&mut self, attribute: &str) -> Activation {
        match &*text(self.element, attribute).to_lowercase().replace(['-', ' '], "") {
            "automatic" => Activation::Automatic,
            "interactive" => Activation::Interactive,
            "onstart" | "enabling" => Activation::OnStart,
            "passive" => Activation::Passive,
            _ => {
                self.leave_out(attribute);
                Activation::Passive
            }
        }
    }
}

/// Those of the attributes that are filled, each with what it is.
fn facts(root: Element<'_, '_>, attributes: &[(&'static str, &str)]) -> Vec<(&'static str, String)> {
    let facts = attributes.iter().map(|&(what, attribute)| (what, text(root, attribute).to_owned()));
    facts.filter(|(_, value)| !value.is_empty()).collect()
}

fn colour(name: &str) -> String {
    if name.is_empty() { "black".into() } else { name.to_lowercase() }
}
