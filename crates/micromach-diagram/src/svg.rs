//! A figure as SVG. Every piece of the user's text goes through [`xml`].

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use micromach::tooling::graph::Span;

use crate::figure::{Edge, Figure, Line, Shape, Symbol};
use crate::geometry::{Curve, Point, point};
use crate::layout::{self, Drawing, Port, Side, Wire};
use crate::signs;
use crate::text::{self, xml};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// It stands alone, with its style sheet.
    File,
    /// A page animates it.
    Page,
    /// It lies still on a page.
    Key,
}

pub fn write(figure: &Figure, purpose: Purpose) -> String {
    Svg { figure, drawing: layout::arrange(figure), purpose }.to_string()
}

struct Svg<'a> {
    figure: &'a Figure,
    drawing: Drawing,
    purpose: Purpose,
}

/// A coordinate, to a tenth.
pub fn short(value: f64) -> f64 {
    (value * 10.0).round() / 10.0 + 0.0
}

impl Display for Point {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}", short(self.x), short(self.y))
    }
}

/// The `x` and `y` attributes.
pub fn at(place: Point) -> impl Display {
    fmt::from_fn(move |out| write!(out, r#"x="{}" y="{}""#, short(place.x), short(place.y)))
}

/// The `data-members` attribute, unless the path says it all.
pub fn members(path: &str, members: &[String]) -> impl Display {
    fmt::from_fn(move |out| match members {
        [only] if only == path => Ok(()),
        _ => write!(out, r#" data-members="{}""#, xml(&members.join(" "))),
    })
}

fn bytes(span: Span) -> impl Display {
    fmt::from_fn(move |out| write!(out, "{} {} {}", span.source, span.start, span.end))
}

impl Display for Svg<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let layout::PlacedFrame { corner, size, .. } = self.drawing.frames[0];
        let (width, height) = (size.width.ceil(), size.height.ceil());
        write!(out, r#"<svg xmlns="http://www.w3.org/2000/svg" class="diagram" "#)?;
        if self.purpose == Purpose::Page && self.figure.has_places() {
            write!(out, r#"data-placed="" "#)?;
        }
        writeln!(out, r#"width="{width}" height="{height}" viewBox="{corner} {width} {height}">"#)?;
        if self.purpose == Purpose::File {
            writeln!(out, "<style>\n{}</style>", crate::STYLE)?;
            writeln!(out, r#"<rect class="paper" {} width="{width}" height="{height}"/>"#, at(corner))?;
        }
        (0..self.figure.frames.len()).try_for_each(|index| self.frame(out, index))?;
        self.drawing.wires.iter().try_for_each(|wire| self.wire(out, wire))?;
        self.drawing.ports.iter().try_for_each(|port| self.port(out, port))?;
        for (symbol, &centre) in self.figure.symbols.iter().zip(&self.drawing.symbols) {
            self.symbol(out, symbol, centre)?;
        }
        if self.purpose == Purpose::Page {
            self.routes(out)?;
        }
        writeln!(out, "</svg>")
    }
}

impl Svg<'_> {
    /// An attribute by which a page finds an element.
    fn data(&self, name: &str, value: impl Display) -> impl Display {
        let wanted = self.purpose == Purpose::Page;
        fmt::from_fn(move |out| if wanted { write!(out, r#" data-{name}="{value}""#) } else { Ok(()) })
    }

    fn frame(&self, out: &mut Formatter<'_>, index: usize) -> fmt::Result {
        let (frame, placed) = (&self.figure.frames[index], &self.drawing.frames[index]);
        if index > 0 {
            let class = if frame.depth % 2 == 0 { "box inner" } else { "box" };
            let (width, height) = (short(placed.size.width), short(placed.size.height));
            // The box of an instance pool is a stack of cards.
            let cards: &[f64] = if frame.pool.is_some() { &[10.0, 5.0, 0.0] } else { &[0.0] };
            for &shift in cards {
                let corner = at(placed.corner + point(shift, shift));
                let key = self.data("box", xml(&frame.key));
                writeln!(
                    out,
                    r#"<rect class="{class}" {corner} width="{width}" height="{height}" rx="12"{key}/>"#
                )?;
            }
            writeln!(
                out,
                r#"<text class="heading" {}>{}<tspan class="definition" dx="8">{}</tspan></text>"#,
                at(placed.corner + point(layout::PADDING, 25.0)),
                xml(&text::shorten(&frame.name, 28)),
                xml(&frame.subtitle()),
            )?;
            if self.purpose == Purpose::Page {
                write!(out, r#"<g data-fold="{}"><title>Fold this box</title>"#, xml(&frame.key))?;
                signs::toggle(out, placed.corner + point(placed.size.width - 16.0, 16.0), false)?;
                writeln!(out, "</g>")?;
            }
        }
        for (line, note) in frame.notes.iter().enumerate() {
            let baseline = placed.notes_top + text::NOTE.line * line as f64 + 12.0;
            write!(out, r#"<g class="note"{}"#, self.data("path", xml(&note.path)))?;
            if self.purpose == Purpose::Page {
                write!(
                    out,
                    "{}{}",
                    members(&note.path, &note.members),
                    self.data("written", bytes(note.written))
                )?;
            }
            writeln!(
                out,
                r#"><title>{}</title><text {}><tspan class="keyword">{}</tspan> {}</text></g>"#,
                xml(&note.text),
                at(placed.corner + point(layout::PADDING, baseline)),
                note.keyword,
                xml(&note.shown()),
            )?;
        }
        Ok(())
    }

    fn wire(&self, out: &mut Formatter<'_>, wire: &Wire) -> fmt::Result {
        let Some(&[.., before_tip, tip]) = wire.curves.last() else { return Ok(()) };
        let keys: Vec<_> = wire.edges.iter().map(|&edge| self.figure.edges[edge].keys.join(" ")).collect();
        let (kind, plural) = (wire.line.name(), format!("{}s", wire.line.name()));
        write!(out, r#"<g class="edge {kind}"{}"#, self.data(&plural, keys.join(" ")))?;
        if let ([edge], false) = (&wire.edges[..], matches!(wire.line, Line::Reading | Line::Instances)) {
            self.origin(out, &self.figure.edges[*edge])?;
        }
        let path = fmt::from_fn(|out| {
            write!(out, "M{}", wire.curves[0][0])?;
            wire.curves.iter().try_for_each(|[_, first, second, end]| write!(out, "C{first} {second} {end}"))
        });
        write!(out, r#"><path class="wire" d="{path}"/>"#)?;
        if self.purpose == Purpose::Page {
            write!(out, r#"<path class="hit" d="{path}"/>"#)?;
        }
        if wire.has_arrow && wire.line != Line::Instances {
            arrowhead(out, before_tip, tip)?;
        }
        if let Some((edge, foot)) = wire.label {
            let (edge, lines) =
                (&self.figure.edges[edge], self.figure.edges[edge].label_lines(wire.label_width));
            // An asterisk sits high on its line.
            let drop = if edge.line == Line::Trigger { 3.0 } else { -5.0 };
            for (above, line) in lines.iter().rev().enumerate() {
                let place = at(foot + point(0.0, drop - text::LABEL.line * above as f64));
                write!(out, r#"<text class="label" {place}>{}</text>"#, xml(line))?;
            }
            if lines.iter().any(|line| line.ends_with('…')) {
                write!(out, "<title>{}</title>", xml(&edge.label()))?;
            }
        }
        writeln!(out, "</g>")
    }

    /// The attributes that tell what an edge joins, and where it is written.
    fn origin(&self, out: &mut Formatter<'_>, edge: &Edge) -> fmt::Result {
        for (name, end) in [("from", edge.from), ("to", edge.to)] {
            self.data(name, xml(&self.figure.symbols[end].path)).fmt(out)?;
        }
        self.data("written", bytes(edge.written)).fmt(out)?;
        edge.label_written.iter().try_for_each(|&span| self.data("label", bytes(span)).fmt(out))?;
        if edge.is_merged { self.data("merged", "").fmt(out) } else { Ok(()) }
    }

    fn port(&self, out: &mut Formatter<'_>, port: &Port) -> fmt::Result {
        let (class, inward) = if port.side == Side::Left { ("left", 9.0) } else { ("right", -9.0) };
        write!(out, r#"<g class="port" transform="translate({})"><circle r="3.5"/>"#, port.place)?;
        if !port.label.is_empty() {
            write!(out, r#"<text class="{class}" x="{inward}" y="-7">{}</text>"#, xml(&port.label))?;
        }
        writeln!(out, "</g>")
    }

    fn symbol(&self, out: &mut Formatter<'_>, symbol: &Symbol, centre: Point) -> fmt::Result {
        let classes = [
            (symbol.heavy, " heavy"),
            (symbol.double, " double"),
            (symbol.shape == Shape::Closed, " closed"),
            (symbol.is_centre, " centre"),
        ];
        let classes: String = classes.iter().filter(|(applies, _)| *applies).map(|it| it.1).collect();
        write!(out, r#"<g class="node{classes}" transform="translate({centre})""#)?;
        if self.purpose == Purpose::Page {
            write!(
                out,
                "{}{}",
                self.data("path", xml(&symbol.path)),
                members(&symbol.path, &symbol.members)
            )?;
            write!(out, "{}{}", self.data("x", short(centre.x)), self.data("y", short(centre.y)))?;
            symbol.folded_by.iter().try_for_each(|key| self.data("unfold", xml(key)).fmt(out))?;
            if symbol.shape != Shape::Closed {
                self.data("written", bytes(symbol.written)).fmt(out)?;
            }
            let mut inner: BTreeMap<_, Vec<_>> = BTreeMap::new();
            for edge in &symbol.inner_edges {
                inner.entry(edge.line).or_default().extend(edge.keys.iter().map(String::as_str));
            }
            for (line, keys) in inner {
                self.data(&format!("{}s", line.name()), keys.join(" ")).fmt(out)?;
            }
        }
        write!(out, ">")?;
        signs::write(out, symbol, self.purpose)?;
        writeln!(out, "</g>")
    }

    fn routes(&self, out: &mut Formatter<'_>) -> fmt::Result {
        for (edge, wires) in self.figure.edges.iter().zip(&self.drawing.routes) {
            write!(
                out,
                r#"<g data-kind="{}" data-index="{}" data-route=""#,
                edge.line.name(),
                edge.keys.join(" ")
            )?;
            let curves = wires.iter().flat_map(|&wire| &self.drawing.wires[wire].curves);
            curves.flat_map(|curve: &Curve| curve.iter()).try_for_each(|place| write!(out, "{place} "))?;
            writeln!(out, r#""/>"#)?;
        }
        Ok(())
    }
}

fn arrowhead(out: &mut Formatter<'_>, from: Point, tip: Point) -> fmt::Result {
    let (x, y) = (from.x - tip.x, from.y - tip.y);
    let length = (x * x + y * y).sqrt().max(0.01);
    let (x, y) = (x / length, y / length);
    let corner = |side: f64| tip + point(8.0 * x - side * y, 8.0 * y + side * x);
    write!(out, r#"<path d="M{}L{}L{}Z"/>"#, tip + point(-x, -y), corner(3.6), corner(-3.6))
}
