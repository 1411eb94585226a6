//! A figure as SVG. Every piece of the user's text goes through [`xml`].

use std::fmt::{self, Display, Formatter};

use crate::figure::{Figure, Line, RADIUS, Shape, Symbol};
use crate::geometry::{Curve, Point, point};
use crate::layout::{self, Drawing, Port, Side, Wire};
use crate::text::{self, xml};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    File,
    Page,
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
fn short(value: f64) -> f64 {
    (value * 10.0).round() / 10.0 + 0.0
}

impl Display for Point {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}", short(self.x), short(self.y))
    }
}

/// The `x` and `y` attributes.
fn at(place: Point) -> impl Display {
    fmt::from_fn(move |out| write!(out, r#"x="{}" y="{}""#, short(place.x), short(place.y)))
}

impl Display for Svg<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let size = self.drawing.frames[0].size;
        let (width, height) = (size.width.ceil(), size.height.ceil());
        write!(out, r#"<svg xmlns="http://www.w3.org/2000/svg" class="diagram" "#)?;
        writeln!(out, r#"width="{width}" height="{height}" viewBox="0 0 {width} {height}">"#)?;
        if self.purpose == Purpose::File {
            writeln!(out, "<style>\n{}</style>", crate::STYLE)?;
            writeln!(out, r#"<rect class="paper" width="{width}" height="{height}"/>"#)?;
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
                writeln!(
                    out,
                    r#"<rect class="{class}" {corner} width="{width}" height="{height}" rx="12"/>"#
                )?;
            }
            writeln!(
                out,
                r#"<text class="heading" {}>{}<tspan class="definition" dx="8">{}</tspan></text>"#,
                at(placed.corner + point(layout::PADDING, 25.0)),
                xml(&text::shorten(&frame.name, 28)),
                xml(&frame.subtitle()),
            )?;
        }
        for (line, note) in frame.notes.iter().enumerate() {
            let baseline = placed.notes_top + text::NOTE.line * line as f64 + 12.0;
            write!(out, r#"<g class="note"{}>"#, self.data("path", xml(&note.path)))?;
            writeln!(
                out,
                r#"<title>{}</title><text {}><tspan class="keyword">{}</tspan> {}</text></g>"#,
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
        write!(out, r#"<g class="edge {kind}"{}>"#, self.data(&plural, keys.join(" ")))?;
        write!(out, r#"<path class="wire" d="M{}"#, wire.curves[0][0])?;
        wire.curves.iter().try_for_each(|[_, first, second, end]| write!(out, "C{first} {second} {end}"))?;
        write!(out, r#""/>"#)?;
        if wire.has_arrow {
            arrowhead(out, before_tip, tip)?;
        }
        if let Some((edge, foot)) = wire.label {
            let (edge, lines) = (&self.figure.edges[edge], self.figure.edges[edge].label_lines());
            // An asterisk sits high on its line.
            let drop = if edge.line == Line::Trigger { 3.0 } else { -5.0 };
            for (above, line) in lines.iter().rev().enumerate() {
                let place = at(foot + point(0.0, drop - text::LABEL.line * above as f64));
                write!(out, r#"<text class="label" {place}>{}</text>"#, xml(line))?;
            }
            if lines.iter().any(|line| line.ends_with('…')) {
                write!(out, "<title>{}</title>", xml(&edge.label))?;
            }
        }
        writeln!(out, "</g>")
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
        let (heavy, double) =
            (if symbol.heavy { " heavy" } else { "" }, if symbol.double { " double" } else { "" });
        let path = self.data("path", xml(&symbol.path));
        write!(out, r#"<g class="node{heavy}{double}" transform="translate({centre})"{path}"#)?;
        if symbol.members.iter().any(|member| *member != symbol.path) {
            write!(out, "{}", self.data("members", xml(&symbol.members.join(" "))))?;
        }
        write!(out, ">")?;
        if symbol.shape == Shape::State {
            state(out, symbol)?;
        } else {
            write!(out, "<title>{}</title>", xml(&symbol.description))?;
            sign(out, symbol)?;
            self.lettering(out, symbol)?;
        }
        writeln!(out, "</g>")
    }

    fn lettering(&self, out: &mut Formatter<'_>, symbol: &Symbol) -> fmt::Result {
        let may_hold = matches!(symbol.shape, Shape::Delay | Shape::Gate | Shape::Choice)
            && self.purpose == Purpose::Page;
        if may_hold || !symbol.amount.is_empty() {
            let size = (58 / symbol.amount.chars().count().max(1)).clamp(6, 14);
            let y = if may_hold { -RADIUS - 4.0 } else { (size as f64 * 0.36).round() };
            write!(out, r#"<text class="amount" y="{y}" font-size="{size}">{}</text>"#, xml(&symbol.amount))?;
        }
        if !symbol.marks.is_empty() {
            let x = if matches!(symbol.shape, Shape::Source | Shape::Converter) { 7.0 } else { RADIUS - 3.0 };
            write!(out, r#"<text class="marks" x="{x}" y="{}">{}</text>"#, 3.0 - RADIUS, xml(&symbol.marks))?;
        }
        write!(out, r#"<text class="name" y="{}">{}</text>"#, RADIUS + 15.0, xml(&symbol.name_lines()[0]))?;
        let caption = symbol.small_print();
        if !caption.is_empty() {
            write!(out, r#"<text class="caption" y="{}">{}</text>"#, RADIUS + 28.0, xml(&caption))?;
        }
        Ok(())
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

fn sign(out: &mut Formatter<'_>, symbol: &Symbol) -> fmt::Result {
    const CIRCLE: &str = "M-21 0a21 21 0 1 0 42 0a21 21 0 1 0-42 0Z";
    const INNER_CIRCLE: &str = "M-17.5 0a17.5 17.5 0 1 0 35 0a17.5 17.5 0 1 0-35 0Z";
    const BUTTON: &str = "M-13-18H13q8 0 8 8V10q0 8-8 8H-13q-8 0-8-8V-10q0-8 8-8Z";
    const INNER_BUTTON: &str = "M-12.5-14.5H12.5q5 0 5 5V9.5q0 5-5 5H-12.5q-5 0-5-5V-9.5q0-5 5-5Z";
    const DIE: &str = "M-6-6H6V6H-6ZM-3.6-3h1.2M-.6 0h1.2M2.4 3h1.2";
    let (outline, inner, detail) = match symbol.shape {
        Shape::Pool => (CIRCLE, INNER_CIRCLE, ""),
        Shape::Delay => (CIRCLE, INNER_CIRCLE, "M-7-10H7L-7 10H7Z"),
        Shape::Choice => ("M-21 0L-10.5-18H10.5L21 0L10.5 18H-10.5Z", "", ""),
        Shape::Action => (BUTTON, INNER_BUTTON, "M2-10L-6 2H0L-2 10L6-2H0Z"),
        Shape::Source => ("M0-21L21 18H-21Z", "M0-13.5L15 14.5H-15Z", ""),
        Shape::Drain => ("M0 21L21-18H-21Z", "M0 13.5L15-14.5H-15Z", ""),
        Shape::Gate => {
            ("M0-21L21 0L0 21L-21 0Z", "M0-16L16 0L0 16L-16 0Z", if symbol.random { DIE } else { "" })
        }
        Shape::Converter => ("M-17-20L19 0L-17 20Z", "M-13.5-14L11.7 0L-13.5 14Z", "M-3-20V20"),
        Shape::Register | Shape::State => ("M-17-17H17V17H-17Z", "", ""),
    };
    write!(out, r#"<path class="sign" d="{outline}"/>"#)?;
    let inner = if symbol.double { inner } else { "" };
    if inner.is_empty() && detail.is_empty() {
        return Ok(());
    }
    write!(out, r#"<path class="detail" d="{inner}{detail}"/>"#)
}

fn state(out: &mut Formatter<'_>, symbol: &Symbol) -> fmt::Result {
    let size = symbol.outline();
    for (class, inset) in [("sign", 0.0), ("detail", 4.0)].into_iter().take(1 + usize::from(symbol.double)) {
        let (width, height) = (short(size.width - 2.0 * inset), short(size.height - 2.0 * inset));
        let (corner, radius) = (at(point(-width / 2.0, -height / 2.0)), 10.0 - inset);
        write!(out, r#"<rect class="{class}" {corner} width="{width}" height="{height}" rx="{radius}"/>"#)?;
    }
    let lines = symbol.name_lines();
    for (index, line) in lines.iter().enumerate() {
        let y = (index as f64 - (lines.len() - 1) as f64 / 2.0) * text::NAME.line + 4.5;
        write!(out, r#"<text y="{y}">{}</text>"#, xml(line))?;
    }
    Ok(())
}
