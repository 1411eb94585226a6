//! Writes a diagram in either format from a sketch, which has an element on each line or between ` ; `:
//!
//! ```text
//! pool gold auto push-all start=5 capacity=9 colour=Red       the name is the id and the caption
//! register price max=99 : a * 2                               after ` : ` comes the label or formula
//! mine -> gold as=income interval=2 colour=Red : 3            a flow; with a colour, it filters
//! gold .. income : +1                                         a state connection
//! ```

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Flash,
    /// machinations.io, until April 2021 and after.
    OldIo,
    Io,
}

#[derive(Debug, Default)]
pub struct Element {
    pub words: Vec<String>,
    pub label: String,
    pub caption: Option<String>,
}

impl Element {
    fn has(&self, word: &str) -> bool {
        self.words[2..].iter().any(|it| it == word)
    }

    fn get(&self, key: &str) -> Option<&str> {
        self.words.iter().find_map(|word| word.strip_prefix(key)?.strip_prefix('='))
    }

    fn is_link(&self) -> bool {
        matches!(&*self.words[1], "->" | "..")
    }

    fn name(&self) -> Option<&str> {
        if self.is_link() { self.get("as") } else { Some(&self.words[1]) }
    }

    fn caption(&self) -> &str {
        self.caption.as_deref().unwrap_or(if self.is_link() { "" } else { &self.words[1] })
    }

    fn activation(&self) -> &str {
        let words = [("auto", "automatic"), ("user", "interactive"), ("start", "onstart")];
        words.into_iter().find(|(word, _)| self.has(word)).map_or("passive", |it| it.1)
    }

    fn mode(&self) -> &str {
        ["pull-all", "push-any", "push-all"].into_iter().find(|it| self.has(it)).unwrap_or("pull-any")
    }
}

pub fn elements(sketch: &str) -> Vec<Element> {
    let lines = sketch.lines().flat_map(|line| line.split(" ; ")).map(str::trim).filter(|it| !it.is_empty());
    let element = |line: &str| {
        let (words, label) = line.split_once(" : ").unwrap_or((line, ""));
        Element { words: words.split(' ').map(String::from).collect(), label: label.into(), caption: None }
    };
    lines.map(element).collect()
}

pub fn escaped(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
        .replace('\n', "&#10;")
}

fn tag(name: &str, attributes: &[(&str, Option<&str>)], content: &str) -> String {
    let written =
        attributes.iter().filter_map(|&(key, value)| Some(format!(" {key}=\"{}\"", escaped(value?))));
    format!("<{name}{}>{content}</{name}>\n", written.collect::<String>())
}

/// An element's id is its position.
pub fn xml(format: Format, elements: &[Element]) -> String {
    let ids: std::collections::HashMap<_, _> =
        elements.iter().enumerate().filter_map(|(id, it)| Some((it.name()?, id.to_string()))).collect();
    let cell = |(id, it): (usize, &Element)| {
        let ends = [0, 2].map(|word| ids.get(&**it.words.get(word)?).map(String::as_str));
        if format == Format::Flash { flash(it, ends) } else { io(format, id, it, ends) }
    };
    let cells: String = elements.iter().enumerate().map(cell).collect();
    match format {
        Format::Flash => {
            format!("<graph version=\"v4.05\" dice=\"D6\" skill=\"2D4\" colorCoding=\"1\">\n{cells}</graph>")
        }
        _ => format!(
            "<mxGraphModel diagram_dice=\"D6\" diagram_skill=\"2D4\"><root>\n{cells}</root></mxGraphModel>"
        ),
    }
}

fn flash(it: &Element, [start, end]: [Option<&str>; 2]) -> String {
    if it.is_link() {
        let kind = if it.words[1] == "->" { "Resource Connection" } else { "State Connection" };
        let label = it.label.clone() + &it.get("interval").map_or(String::new(), |it| format!("/{it}"));
        let ends = [("start", start.or(Some("-1"))), ("end", end), ("label", Some(&*label))];
        let rest = [
            ("type", Some(kind)),
            ("color", it.get("colour")),
            ("min", it.get("min")),
            ("max", it.get("max")),
        ];
        return tag("connection", &[&ends[..], &rest].concat(), "");
    }
    let symbol = match &*it.words[0] {
        "queue" => "Delay".into(),
        "end" => "EndCondition".into(),
        "player" => "ArtificialPlayer".into(),
        "text" => "TextLabel".into(),
        "group" => "GroupBox".into(),
        word => word[..1].to_uppercase() + &word[1..],
    };
    let (mode, is_formula) = (it.mode().replace('-', " "), symbol == "Register" && !it.label.is_empty());
    let attributes = [
        ("symbol", Some(&*symbol)),
        ("caption", Some(if is_formula { &it.label } else { it.caption() })),
        ("x", it.get("x")),
        ("y", it.get("y")),
        ("activationMode", Some(it.activation())),
        ("pullMode", Some(&mode)),
        ("resourceColor", it.get("colour")),
        ("startingResources", it.get("start")),
        ("capacity", it.get("capacity").or(Some("-1"))),
        ("gateType", ["dice", "skill", "strategy"].into_iter().find(|word| it.has(word))),
        ("delayType", Some(if it.words[0] == "queue" { "queue" } else { "normal" })),
    ];
    let register = ["start", "step", "min", "max"].map(|key| (key, it.get(key)));
    let script =
        if it.words[0] == "player" { escaped(&it.label.replace(" / ", "\n")) } else { String::new() };
    tag("node", &[&attributes[..], &register].concat(), &script)
}

fn io(format: Format, id: usize, it: &Element, [source, target]: [Option<&str>; 2]) -> String {
    let name = match &*it.words[0] {
        _ if it.words[1] == "->" => "mxResourceConnectionCell".into(),
        _ if it.is_link() => "mxStateConnectionCell".into(),
        "queue" => "mxDelayShapeCell".into(),
        "end" => "mxEndConditionShapeCell".into(),
        "register" => "mxMachinationRegisterCell".into(),
        "text" => "mxTextCell".into(),
        "group" => "mxGroupCell".into(),
        word => format!("mx{}{}ShapeCell", word[..1].to_uppercase(), &word[1..]),
    };
    let (has_formula, is_old) = (it.is_link() || it.words[0] == "register", format == Format::OldIo);
    let mut value = it.caption().to_owned();
    if has_formula && is_old {
        let caption = if value.is_empty() { value } else { value + ": " };
        let interval = it.get("interval").map_or(String::new(), |it| format!("|{it}"));
        value = format!(
            "<span style=\"color: red\">{}</span>",
            escaped(&format!("{caption}{}{interval}", it.label))
        );
    }
    let (id, flag) = (id.to_string(), |is_set: bool| Some(if is_set { "1" } else { "0" }));
    let attributes = [
        ("id", Some(&*id)),
        ("parent", it.get("parent")),
        ("value", Some(&*value)),
        ("formula", Some(&*it.label).filter(|_| has_formula && !is_old)),
        ("interval", it.get("interval").filter(|_| !is_old)),
        ("source", source.filter(|_| it.is_link())),
        ("target", target.filter(|_| it.is_link())),
        ("activation", Some(it.activation())),
        ("actionMode", Some(it.mode())),
        ("number", it.get("start")),
        ("capacity", it.get("capacity").or(Some("-1"))),
        ("overflow", Some(if it.has("overflows") { "drain" } else { "block" })),
        ("distributionMode", Some(if it.has("dice") { "dice" } else { "deterministic" })),
        ("queue", flag(it.words[0] == "queue")),
        ("isInteractive", flag(it.has("user"))),
        ("initialValue", it.get("start")),
        ("step", it.get("step")),
        ("minValue", it.get("min")),
        ("maxValue", it.get("max")),
        ("colorCoding", flag(it.get("colour").is_some())),
    ];
    let geometry = tag("mxGeometry", &[("x", it.get("x")), ("y", it.get("y"))], "");
    tag(&name, &attributes, &(geometry + &tag("Resource", &[("name", it.get("colour"))], "")))
}
