//! Reads the mxGraph XML of machinations.io, in its first two generations.

use std::collections::HashMap;

use roxmltree::Node as Element;

use super::{Settings, colour, facts, html, is_set, number, text};
use crate::diagram::{Activation, Diagram, End, Kind, Limits, Link, Luck, Node, Tool};
use crate::names;

const FLOW: &str = "mxResourceConnectionCell";
const STATE: &str = "mxStateConnectionCell";
/// Groups within more groups than this are taken for a circle of parents.
const MOST_GROUPS: usize = 32;

type Cells<'a, 'input> = HashMap<&'a str, Element<'a, 'input>>;

pub fn read(model: Element<'_, '_>) -> Result<Diagram, String> {
    let is_new = |it: Element<'_, '_>| it.has_attribute("formulaType") || it.has_attribute("formulaValue");
    let is_versioned = number(model, "version").is_some_and(|version| version >= 2.0);
    if is_versioned || model.descendants().any(is_new) {
        return Err("it is of the newer generation of machinations.io's format (`version=\"2\"`), \
            which cannot be read"
            .into());
    }
    let root = child(model, "root").ok_or("it is damaged: its `<mxGraphModel>` has no `<root>`")?;
    let mut cells: Vec<_> = root.children().filter(Element::is_element).collect();
    let is_shape = |it: &Element<'_, '_>| it.has_tag_name("mxCell") && is_set(*it, "vertex");
    let is_ours = |it: &Element<'_, '_>| it.tag_name().name().ends_with("Cell") && !it.has_tag_name("mxCell");
    if cells.iter().any(is_shape) && !cells.iter().any(is_ours) {
        return Err("it is an mxGraph drawing, but no Machinations diagram".into());
    }
    cells.sort_by_key(|&cell| text(cell, "id").parse().unwrap_or(u64::MAX));
    let mut by_id = Cells::new();
    for &cell in cells.iter().filter(|cell| cell.has_attribute("id")) {
        if by_id.insert(text(cell, "id"), cell).is_some() {
            return Err(format!("it is damaged: two cells have the id `{}`", text(cell, "id")));
        }
    }

    let mut diagram = Diagram {
        tool: Tool::Io,
        nodes: Vec::new(),
        links: Vec::new(),
        luck: ["diagram_dice", "diagram_skill", "diagram_strategy", "diagram_multiplayer"]
            .map(|name| text(model, name).into()),
        facts: facts(model, &[("Author", "document_author"), ("Steps a run", "diagram_time_steps_limit")]),
        texts: Vec::new(),
        notes: Vec::new(),
    };
    let groups = cells.iter().filter(|cell| cell.has_tag_name("mxGroupCell"));
    let groups = groups.map(|&it| (text(it, "id"), names::stem(&shown_text(it)))).collect();
    let (generation, mut ends, mut connections) = (Generation::of(&cells), HashMap::new(), Vec::new());
    for cell in cells {
        let end = if is_connection(cell) {
            connections.push(cell);
            End::Link(connections.len() - 1)
        } else {
            add(&mut diagram, cell, &by_id, &groups, generation)
        };
        ends.extend(cell.attribute("id").map(|id| (id.trim(), end)));
    }
    diagram.links.extend(connections.into_iter().map(|cell| link(cell, &ends, generation)));
    Ok(diagram)
}

fn add(
    diagram: &mut Diagram,
    cell: Element<'_, '_>,
    cells: &Cells<'_, '_>,
    groups: &HashMap<&str, String>,
    generation: Generation,
) -> End {
    let (mut settings, mut caption) = (Settings::of(cell), shown_text(cell));
    let activation = settings.activation("activation");
    let kind = match cell.tag_name().name() {
        "mxPoolShapeCell" => Kind::Pool {
            start: settings.number("number").unwrap_or(0.0),
            capacity: settings.capacity("capacity"),
            overflows: text(cell, "overflow") == "drain",
        },
        "mxSourceShapeCell" => Kind::Source,
        "mxDrainShapeCell" => Kind::Drain,
        "mxGateShapeCell" => {
            Kind::Gate { luck: (text(cell, "distributionMode") == "dice").then_some(Luck::Dice) }
        }
        "mxConverterShapeCell" => Kind::Converter,
        "mxTraderShapeCell" => Kind::Trader,
        "mxDelayShapeCell" => Kind::Delay { is_queue: is_set(cell, "queue") },
        "mxEndConditionShapeCell" => Kind::End,
        "mxMachinationRegisterCell" => {
            let formula;
            let limits = settings.limits("minValue", "maxValue");
            (caption, formula) = generation.caption_and_formula(cell);
            if is_set(cell, "isInteractive")
                || (!cell.has_attribute("isInteractive") && activation == Activation::Interactive)
            {
                if caption.is_empty() && formula.contains(char::is_alphabetic) {
                    caption = formula;
                }
                let start = settings.number("initialValue").unwrap_or(0.0);
                Kind::Dial { start, step: settings.number("step").unwrap_or(1.0), limits }
            } else {
                Kind::Register { formula, limits }
            }
        }
        tag => {
            let what = match tag {
                "mxTextCell" => "Text",
                "mxGroupCell" => "Group",
                "mxCell" if is_set(cell, "vertex") || is_set(cell, "edge") => "Shape",
                "mxCell" => "Layer",
                _ => {
                    let id = text(cell, "id");
                    diagram.notes.push(format!("cell `{id}` is an unknown `{tag}`, and is left out"));
                    "Unknown element"
                }
            };
            diagram.texts.push((what, caption));
            return End::Decoration(what);
        }
    };
    let mode = text(cell, "actionMode");
    diagram.nodes.push(Node {
        id: text(cell, "id").into(),
        kind,
        caption,
        group: groups.get(text(cell, "parent")).cloned().unwrap_or_default(),
        activation,
        pushes: mode.starts_with("push"),
        takes_all: mode.ends_with("all"),
        colour: resource_colour(cell),
        centre: centre(cell, cells),
        notes: settings.notes,
    });
    End::Node(diagram.nodes.len() - 1)
}

fn link(cell: Element<'_, '_>, ends: &HashMap<&str, End>, generation: Generation) -> Link {
    let end = |name| ends.get(text(cell, name)).copied().unwrap_or(End::Loose);
    let (is_flow, (caption, formula)) = (cell.has_tag_name(FLOW), generation.caption_and_formula(cell));
    let (label, interval) = match formula.split_once('|') {
        Some((label, interval)) if is_flow && !interval.starts_with('|') => (label, interval.into()),
        _ => (&*formula, html::plain(text(cell, "interval"))),
    };
    Link {
        is_flow,
        from: end("source"),
        to: end("target"),
        label: label.trim().into(),
        interval: interval.trim().into(),
        caption,
        colour: resource_colour(cell),
        filters: is_set(cell, "colorCoding"),
        is_gradual: text(cell, "resourceTransfer") != "instantaneous",
        limits: Limits { least: number(cell, "minValue"), most: number(cell, "maxValue") },
    }
}

fn child<'a, 'input>(element: Element<'a, 'input>, tag: &str) -> Option<Element<'a, 'input>> {
    element.children().find(|child| child.has_tag_name(tag))
}

/// Where both are there and disagree, `value` is the one that was in force.
fn shown_text(cell: Element<'_, '_>) -> String {
    let value = html::plain(text(cell, "value"));
    if value.is_empty() { html::plain(text(cell, "label")) } else { value }
}

fn is_connection(cell: Element<'_, '_>) -> bool {
    cell.has_tag_name(FLOW) || cell.has_tag_name(STATE)
}

#[derive(Clone, Copy, PartialEq)]
enum Generation {
    /// A caption and a formula are one text, as `some words: formula`.
    First,
    /// The formula has an attribute of its own, which may be missing if it is empty.
    Second,
}

impl Generation {
    fn of(cells: &[Element<'_, '_>]) -> Self {
        let connections = || cells.iter().filter(|&&cell| is_connection(cell));
        let second = connections().filter(|cell| cell.has_attribute("formula")).count();
        let first =
            connections().filter(|cell| !cell.has_attribute("formula") && !shown_text(**cell).is_empty());
        if second > 0 && second >= first.count() { Self::Second } else { Self::First }
    }

    fn caption_and_formula(self, cell: Element<'_, '_>) -> (String, String) {
        let (shown, formula) = (shown_text(cell), html::plain(text(cell, "formula")));
        if self == Self::Second || !formula.is_empty() {
            return (shown, formula);
        }
        // The colon of `a > b ? c : d` ends no caption.
        let is_choice = |words: &str| words.rsplit_once('?').is_some_and(|(_, then)| !then.trim().is_empty());
        match shown.split_once(':') {
            Some((words, formula)) if !is_choice(words) => (words.trim().into(), formula.trim().into()),
            _ => (String::new(), shown),
        }
    }
}

fn resource_colour(cell: Element<'_, '_>) -> String {
    if let Some(resource) = child(cell, "Resource") {
        return colour(text(resource, "name"));
    }
    let written = text(cell, "resourcesColor");
    let json: serde_json::Value = serde_json::from_str(written).unwrap_or_default();
    let json = json.get(0).unwrap_or(&json);
    colour(json["name"].as_str().or(json["color"].as_str()).or(json.as_str()).unwrap_or(written))
}

/// A member of a group is placed from the group's corner.
fn centre(cell: Element<'_, '_>, cells: &Cells<'_, '_>) -> (f64, f64) {
    let measure = |cell, name| child(cell, "mxGeometry").and_then(|it| number(it, name)).unwrap_or(0.0);
    let along = |start, length| {
        let outwards = std::iter::successors(Some(cell), |&it| cells.get(it.attribute("parent")?).copied());
        outwards.take(MOST_GROUPS).map(|it| measure(it, start)).sum::<f64>() + measure(cell, length) / 2.0
    };
    (along("x", "width"), along("y", "height"))
}
