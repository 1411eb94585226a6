//! Writes a picture again with only what draws, and lists what it says about the model.

use anyhow::{Context, Result, ensure};
use micromach::tooling::text;
use roxmltree::{Attribute, Document, Node, ParsingOptions};

const SVG: &str = "http://www.w3.org/2000/svg";
const XLINK: &str = "http://www.w3.org/1999/xlink";
const MOST_DEPTH: usize = 200;

/// With the filter primitives, `fe…`. Left out are scripts, HTML, and animations, which can rewrite links.
const ELEMENTS: &str = "circle clipPath defs desc ellipse filter g image line linearGradient marker mask \
    path pattern polygon polyline radialGradient rect stop style svg switch symbol text textPath title tspan use";

#[derive(Default)]
pub struct Picture {
    pub svg: String,
    pub references: Vec<Reference>,
}

/// An attribute that refers to the model.
pub struct Reference {
    pub role: Role,
    pub text: String,
    /// The instance pool of the `data-each` that it lies in, or is.
    pub pool: Option<String>,
    /// Its file, line, column and name.
    pub place: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    Expression,
    Button,
    Pool,
}

impl Role {
    fn of(attribute: &str) -> Option<Self> {
        match attribute.strip_prefix("data-")? {
            "value" | "visible" | "x" | "y" | "rotate" | "width" | "height" | "opacity" => {
                Some(Self::Expression)
            }
            "fire" | "activate" => Some(Self::Button),
            "each" => Some(Self::Pool),
            _ => None,
        }
    }
}

impl Picture {
    pub fn read(name: &str, bytes: &[u8]) -> Result<Self> {
        let text = text::decode(bytes, usize::MAX).with_context(|| format!("`{name}` is too large"))?.text;
        let options = ParsingOptions { allow_dtd: true, ..Default::default() };
        let document = Document::parse_with_options(&text, options)
            .with_context(|| format!("`{name}` is not an SVG picture"))?;
        let root = document.root_element();
        ensure!(
            drawn_name(root) == Some("svg"),
            "`{name}` is not an SVG picture: it does not begin with <svg>"
        );
        let mut picture = Self::default();
        picture.add(name, root, None, 0)?;
        Ok(picture)
    }

    fn add(
        &mut self,
        file: &str,
        element: Node<'_, '_>,
        outer_pool: Option<&str>,
        depth: usize,
    ) -> Result<()> {
        let Some(name) = drawn_name(element) else { return Ok(()) };
        let place = |at| format!("{file}:{}", element.document().text_pos_at(at));
        let own_pool = element.attribute("data-each");
        ensure!(
            depth < MOST_DEPTH,
            "{}: elements are nested more than {MOST_DEPTH} deep",
            place(element.range().start)
        );
        ensure!(
            own_pool.is_none() || (outer_pool.is_none() && depth > 0),
            "{}: `data-each` may not be on the whole picture, or inside another",
            place(element.range().start)
        );
        let pool = own_pool.or(outer_pool);

        self.svg += &if depth == 0 { format!(r#"<svg xmlns="{SVG}""#) } else { format!("<{name}") };
        for attribute in element.attributes().filter(|&it| is_harmless(element, it)) {
            let (name, text) = (attribute.name(), attribute.value());
            let prefix = if attribute.namespace() == Some(roxmltree::NS_XML_URI) { "xml:" } else { "" };
            self.svg += &format!(r#" {prefix}{name}="{}""#, escaped(text));
            if let Some(role) = Role::of(name) {
                let place = format!(r#"{}: {name}="{text}""#, place(attribute.range().start));
                self.references.push(Reference {
                    role,
                    text: text.into(),
                    pool: pool.map(Into::into),
                    place,
                });
            }
        }
        self.svg.push('>');
        for child in element.children() {
            if child.is_element() {
                self.add(file, child, pool, depth + 1)?;
            } else if child.is_text() {
                self.svg += &escaped(child.text().unwrap_or_default());
            }
        }
        self.svg += &format!("</{name}>");
        Ok(())
    }
}

/// What an element is written as, if it is kept. A link keeps its content.
fn drawn_name<'a>(element: Node<'a, '_>) -> Option<&'a str> {
    match element.tag_name().name() {
        _ if element.tag_name().namespace().is_some_and(|it| it != SVG) => None,
        "a" => Some("g"),
        name => (name.starts_with("fe") || ELEMENTS.split(' ').any(|it| it == name)).then_some(name),
    }
}

/// Event handlers go, and so do links to anything but a part of the picture or an image held in it.
fn is_harmless(element: Node<'_, '_>, attribute: Attribute<'_, '_>) -> bool {
    let is_inside = || ["#", "data:image/"].iter().any(|start| attribute.value().starts_with(start));
    match (attribute.namespace(), attribute.name()) {
        (None, "href") => is_inside(),
        (Some(XLINK), "href") => {
            is_inside() && !element.attributes().any(|it| it.name() == "href" && it.namespace().is_none())
        }
        (Some(roxmltree::NS_XML_URI), "space") => true,
        (None, name) => !name.to_ascii_lowercase().starts_with("on"),
        _ => false,
    }
}

/// White space is escaped too, so that an attribute is read back exactly as it is here.
fn escaped(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '<' | '>' | '&' | '"' | '\n' | '\r' | '\t' => out += &format!("&#{};", character as u32),
            _ => out.push(character),
        }
    }
    out
}
