//! Reads the XML of the Flash tool, version 4.

use roxmltree::Node as Element;

use super::{Settings, colour, facts, is_set, number, text};
use crate::diagram::{Activation, Diagram, End, Kind, Limits, Link, Luck, Node, Tool};

pub fn read(root: Element<'_, '_>) -> Result<Diagram, String> {
    match text(root, "version") {
        "" => return Err("it is no Machinations diagram: its `<graph>` has no version".into()),
        version if version.trim_start_matches('v').starts_with("4.") => {}
        version => {
            return Err(format!(
                "it is of version `{version}` of the Flash tool, and only version 4 can be read; \
                open it in that and save it again"
            ));
        }
    }
    let mut diagram = Diagram {
        tool: Tool::Flash,
        nodes: Vec::new(),
        links: Vec::new(),
        luck: ["dice", "skill", "strategy", "multiplayer"].map(|name| text(root, name).into()),
        facts: facts(root, &[("Name", "name"), ("Author", "author"), ("Seconds a step", "interval")]),
        texts: Vec::new(),
        notes: notes_on_time(root),
    };
    // A connection names its ends by their positions among all elements.
    let (mut ends, mut connections, mut colours) = (Vec::new(), Vec::new(), Vec::new());
    for (position, element) in root.children().filter(Element::is_element).enumerate() {
        ends.push(if element.has_tag_name("connection") {
            connections.push(element);
            End::Link(connections.len() - 1)
        } else {
            add(&mut diagram, position, element)
        });
        colours.push(colour(text(element, "color")));
    }
    let has_colour_coding = is_set(root, "colorCoding");
    diagram.links.extend(connections.into_iter().map(|element| {
        let position = |name| text(element, name).parse().ok().filter(|&it: &usize| it < ends.len());
        let end = |name| position(name).map_or(End::Loose, |position| ends[position]);
        let colour = colour(text(element, "color"));
        Link {
            is_flow: text(element, "type") != "State Connection",
            from: end("start"),
            to: end("end"),
            label: text(element, "label").into(),
            interval: String::new(),
            caption: String::new(),
            filters: has_colour_coding && position("start").is_some_and(|origin| colours[origin] != colour),
            colour,
            is_gradual: false,
            limits: Limits { least: number(element, "min"), most: number(element, "max") },
        }
    }));
    Ok(diagram)
}

fn notes_on_time(root: Element<'_, '_>) -> Vec<String> {
    let travels = (text(root, "distributionMode") == "fixed speed").then_some(
        "in the Flash tool, resources took time to travel along the lines; here they arrive at once",
    );
    let turns = (text(root, "timeMode") == "turn-based")
        .then_some("the diagram is turn-based; here a step is a turn, and action points are not counted");
    travels.into_iter().chain(turns).map(String::from).collect()
}

fn add(diagram: &mut Diagram, position: usize, element: Element<'_, '_>) -> End {
    let (symbol, written) = (text(element, "symbol"), text(element, "caption"));
    let (mut settings, mut caption) = (Settings::of(element), written.replace('|', "\n"));
    let activation = settings.activation("activationMode");
    let kind = match symbol {
        "Pool" => Kind::Pool {
            start: settings.number("startingResources").unwrap_or(0.0),
            capacity: settings.capacity("capacity").or_else(|| settings.capacity("maxResources")),
            overflows: true,
        },
        "Source" => Kind::Source,
        "Drain" => Kind::Drain,
        "Gate" => Kind::Gate { luck: luck(text(element, "gateType")) },
        "Converter" => Kind::Converter,
        "Trader" => Kind::Trader,
        "Delay" => Kind::Delay { is_queue: text(element, "delayType") == "queue" },
        "Register" if activation == Activation::Interactive => Kind::Dial {
            start: settings.number("start").unwrap_or(0.0),
            step: settings.number("step").unwrap_or(1.0),
            limits: settings.limits("min", "max"),
        },
        "Register" => {
            // A formula's variables are single letters, so a caption with a word is a name.
            if !caption.split(|it: char| !it.is_alphabetic()).any(|word| word.chars().count() > 1) {
                caption.clear();
            }
            Kind::Register { formula: written.replace('|', " "), limits: settings.limits("min", "max") }
        }
        "EndCondition" => Kind::End,
        "ArtificialPlayer" => {
            if let Some(actions) = settings.number("actionsPerTurn").filter(|&actions| actions > 1.0) {
                settings.notes.push(format!("it takes one action in a step, and not {actions}"));
            }
            Kind::Player { script: element.text().unwrap_or_default().into() }
        }
        _ => {
            let what = match symbol {
                "TextLabel" => "Text",
                "GroupBox" => "Group",
                "Chart" => "Chart",
                _ => {
                    let name = element.attribute("symbol").unwrap_or(element.tag_name().name());
                    diagram.notes.push(format!("element {position} is an unknown `{name}`, and is left out"));
                    "Unknown element"
                }
            };
            diagram.texts.push((what, caption));
            return End::Decoration(what);
        }
    };
    let mode = text(element, "pullMode");
    diagram.nodes.push(Node {
        id: position.to_string(),
        kind,
        caption,
        group: String::new(),
        activation,
        pushes: mode.starts_with("push"),
        takes_all: mode.ends_with("all"),
        colour: colour(text(element, "resourceColor")),
        centre: (number(element, "x").unwrap_or(0.0), number(element, "y").unwrap_or(0.0)),
        notes: settings.notes,
    });
    End::Node(diagram.nodes.len() - 1)
}

fn luck(gate_type: &str) -> Option<Luck> {
    match gate_type {
        "dice" => Some(Luck::Dice),
        "skill" => Some(Luck::Skill),
        "strategy" => Some(Luck::Strategy),
        "multiplayer" => Some(Luck::Multiplayer),
        _ => None,
    }
}
