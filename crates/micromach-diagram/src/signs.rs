//! The signs of nodes, as SVG about their centres.

use std::fmt::{self, Formatter};

use crate::figure::{RADIUS, Shape, Symbol};
use crate::geometry::{Point, point};
use crate::svg::{Purpose, at, members, short};
use crate::text::{self, xml};

pub fn write(out: &mut Formatter<'_>, symbol: &Symbol, purpose: Purpose) -> fmt::Result {
    if symbol.shape == Shape::State {
        return state(out, symbol);
    }
    write!(out, "<title>{}</title>", xml(&symbol.description))?;
    if symbol.shape == Shape::Closed {
        return closed(out, symbol);
    }
    sign(out, symbol)?;
    lettering(out, symbol, purpose)
}

/// The small button that opens or closes a box.
pub fn toggle(out: &mut Formatter<'_>, centre: Point, opens: bool) -> fmt::Result {
    let upright = if opens { "m-4-4v8" } else { "" };
    write!(out, r#"<path class="toggle" d="M{centre}m-7-7h14v14h-14Zm3 7h8{upright}"/>"#)
}

fn closed(out: &mut Formatter<'_>, symbol: &Symbol) -> fmt::Result {
    let size = symbol.outline();
    let corner = point(size.width, size.height) * -0.5;
    let (across, down) = (size.width - 16.0, size.height - 16.0);
    write!(
        out,
        r#"<path class="sign" d="M{corner}m8 0h{across}q8 0 8 8v{down}q0 8-8 8h-{across}q-8 0-8-8v-{down}q0-8 8-8Z"/>"#
    )?;
    let line = |y: f64| at(corner + point(10.0, y));
    write!(out, r#"<text class="name" {}>{}</text>"#, line(19.0), xml(&symbol.name_lines()[0]))?;
    write!(out, r#"<text class="caption" {}>{}</text>"#, line(35.0), xml(&symbol.caption))?;
    for (nth, row) in symbol.rows.iter().enumerate() {
        let y = 52.0 + text::NAME.line * nth as f64;
        write!(out, r#"<g class="row" data-path="{}"{}>"#, xml(&row.path), members(&row.path, &row.members))?;
        write!(out, "<text {}>{}</text>", line(y), xml(&row.name))?;
        write!(out, r#"<text class="amount" {}/></g>"#, at(corner + point(size.width - 10.0, y)))?;
    }
    toggle(out, corner + point(size.width - 15.0, 15.0), true)
}

fn lettering(out: &mut Formatter<'_>, symbol: &Symbol, purpose: Purpose) -> fmt::Result {
    let may_hold =
        matches!(symbol.shape, Shape::Delay | Shape::Gate | Shape::Choice) && purpose == Purpose::Page;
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
        write!(out, r#"<text class="caption" y="{}">{}</text>"#, RADIUS + 29.0, xml(&caption))?;
    }
    Ok(())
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
        Shape::Register | Shape::State | Shape::Closed => ("M-17-17H17V17H-17Z", "", ""),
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
