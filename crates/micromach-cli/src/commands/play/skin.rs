//! The designer's own picture of the game: checked against the model, and written again with only
//! what draws.

use std::collections::HashMap;

use anyhow::{Context, Result, bail, ensure};
use micromach::{Program, World, tooling};
use micromach_balance::{Gauge, Player, Setup};
use roxmltree::{Attribute, Document, Node, ParsingOptions};
use serde_json::{Map, Value, json};

use super::view::refusal;

const SVG: &str = "http://www.w3.org/2000/svg";
const XLINK: &str = "http://www.w3.org/1999/xlink";
const MOST_DEPTH: usize = 200;

/// The attributes that hold an expression, and those that name a `user` node.
const READERS: [&str; 8] = [
    "data-value",
    "data-visible",
    "data-x",
    "data-y",
    "data-rotate",
    "data-width",
    "data-height",
    "data-opacity",
];
const BUTTONS: [&str; 2] = ["data-fire", "data-activate"];

/// With the filter primitives, `fe…`. Left out are scripts, HTML, and animations, which can rewrite links.
const ELEMENTS: &str = "circle clipPath defs desc ellipse filter g image line linearGradient marker mask \
    path pattern polygon polyline radialGradient rect stop style svg switch symbol text textPath title tspan use";

pub struct Skin {
    pub svg: String,
    gauges: Vec<Gauge>,
    buttons: Vec<String>,
}

/// An attribute that refers to the model.
struct Reference<'a> {
    text: &'a str,
    is_button: bool,
    attribute: Attribute<'a, 'a>,
}

impl Skin {
    /// Reads a skin, and compiles its expressions into `program`.
    pub fn read(name: &str, bytes: &[u8], program: &mut Program) -> Result<Self> {
        let text = tooling::decode(bytes, usize::MAX).with_context(|| format!("`{name}` is too large"))?;
        let document =
            Document::parse_with_options(&text, ParsingOptions { allow_dtd: true, ..Default::default() })
                .with_context(|| format!("`{name}` is not an SVG picture"))?;
        let root = document.root_element();
        ensure!(
            root.tag_name().name() == "svg",
            "`{name}` is not an SVG picture: it does not begin with <svg>"
        );
        let (mut svg, mut references) = (String::new(), Vec::new());
        write_element(root, 0, &mut svg, &mut references).with_context(|| format!("`{name}`"))?;

        let place = |it: &Reference<'_>| {
            let position = document.text_pos_at(it.attribute.range().start);
            format!("{name}:{position}: {}=\"{}\"", it.attribute.name(), it.text)
        };
        let (buttons, readers): (Vec<_>, Vec<_>) = references.into_iter().partition(|it| it.is_button);
        for button in &buttons {
            check_button(program, button.text).with_context(|| place(button))?;
        }
        let setup = Setup::new(program, &[], &distinct(&readers)).or_else(|error| {
            // Only one expression at a time tells which is at fault.
            for reader in &readers {
                Setup::new(program, &[], &[reader.text.into()])
                    .map_err(plainly)
                    .with_context(|| place(reader))?;
            }
            Err(anyhow::Error::from(error))
        })?;
        *program = setup.program;
        Ok(Self { svg, gauges: setup.gauges, buttons: distinct(&buttons) })
    }

    /// The value of each expression and the refusal of each button, by the text of its attribute.
    pub fn readings(&self, world: &mut World) -> Value {
        let read = |gauge: &Gauge| (gauge.name.clone(), gauge.read(world).map(|it| it.to_string()).into());
        let values: Map<_, _> = self.gauges.iter().map(read).collect();
        let refusals: HashMap<_, _> = self.buttons.iter().map(|path| (path, refusal(world, path))).collect();
        json!({"values": values, "refusals": refusals})
    }
}

/// The compiler's own messages, without a place in a source that the designer never wrote.
fn plainly(error: micromach_balance::Error) -> anyhow::Error {
    let error = anyhow::Error::from(error);
    let compile_error = error.chain().find_map(|cause| cause.downcast_ref::<micromach::CompileError>());
    let first = compile_error
        .and_then(|it| it.diagnostics().iter().find(|it| it.severity() == micromach::Severity::Error));
    let message = first.map(|it| [it.message()].into_iter().chain(it.help()).collect::<Vec<_>>().join("; "));
    message.map_or(error, anyhow::Error::msg)
}

fn check_button(program: &Program, path: &str) -> Result<()> {
    Player::priority(program, &[path.into()])?;
    if let Some(pool) = program.find(path).and_then(|node| program.node(program.node(node)?.instance_pool()?))
    {
        let pool = pool.path();
        bail!(
            "it lies in an instance pool: name one instance, as in `{}`",
            path.replacen(&pool, &format!("{pool}[1]"), 1)
        );
    }
    Ok(())
}

fn distinct(references: &[Reference<'_>]) -> Vec<String> {
    let texts: std::collections::BTreeSet<_> = references.iter().map(|it| it.text).collect();
    texts.into_iter().map(String::from).collect()
}

fn write_element<'a>(
    element: Node<'a, 'a>,
    depth: usize,
    out: &mut String,
    references: &mut Vec<Reference<'a>>,
) -> Result<()> {
    ensure!(depth < MOST_DEPTH, "its elements are nested more than {MOST_DEPTH} deep");
    let name = match element.tag_name().name() {
        _ if element.tag_name().namespace().is_some_and(|it| it != SVG) => return Ok(()),
        "a" => "g",
        name if name.starts_with("fe") || ELEMENTS.split(' ').any(|it| it == name) => name,
        _ => return Ok(()),
    };
    *out += &format!("<{name}{}", if depth == 0 { format!(r#" xmlns="{SVG}""#) } else { String::new() });
    for attribute in element.attributes() {
        let (name, text) = (attribute.name(), attribute.value());
        if is_harmless(element, attribute) {
            let prefix = if attribute.namespace() == Some(roxmltree::NS_XML_URI) { "xml:" } else { "" };
            *out += &format!(r#" {prefix}{name}="{}""#, escaped(text));
            if READERS.contains(&name) || BUTTONS.contains(&name) {
                references.push(Reference { text, is_button: BUTTONS.contains(&name), attribute });
            }
        }
    }
    out.push('>');
    for child in element.children() {
        if child.is_element() {
            write_element(child, depth + 1, out, references)?;
        } else if child.is_text() {
            *out += &escaped(child.text().unwrap_or_default());
        }
    }
    *out += &format!("</{name}>");
    Ok(())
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
