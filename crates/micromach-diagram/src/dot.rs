//! A figure in Graphviz's language.

use std::fmt::{self, Write};

use crate::figure::{Figure, Shape, Symbol};

pub fn write(figure: &Figure) -> String {
    fmt::from_fn(|out| write_graph(out, figure)).to_string()
}

fn write_graph(out: &mut impl Write, figure: &Figure) -> fmt::Result {
    writeln!(out, "digraph model {{\n  rankdir=LR; compound=true; fontname=Helvetica; labeljust=l;")?;
    writeln!(out, "  node [fontname=Helvetica, fontsize=12]; edge [fontname=Helvetica, fontsize=11];")?;
    let mut contents = vec![Contents::default(); figure.frames.len()];
    for (index, symbol) in figure.symbols.iter().enumerate() {
        contents[symbol.frame].symbols.push(index);
    }
    for (index, frame) in figure.frames.iter().enumerate().skip(1) {
        contents[frame.parent].frames.push(index);
    }
    write_frame(out, figure, &contents, 0)?;

    for edge in &figure.edges {
        let style = if edge.line.carries() { "solid" } else { "dashed" };
        writeln!(out, "  n{} -> n{} [label={}, style={style}];", edge.from, edge.to, quoted(&edge.label()))?;
    }
    for (index, frame) in figure.frames.iter().enumerate() {
        if let (Some(pool), Some(member)) = (frame.pool, contents[index].symbols.first()) {
            writeln!(out, "  n{pool} -> n{member} [lhead=cluster{index}, style=dotted, arrowhead=none];")?;
        }
    }
    writeln!(out, "}}")
}

#[derive(Clone, Default)]
struct Contents {
    symbols: Vec<usize>,
    frames: Vec<usize>,
}

fn write_frame(out: &mut impl Write, figure: &Figure, contents: &[Contents], index: usize) -> fmt::Result {
    let frame = &figure.frames[index];
    let indent = "  ".repeat(frame.depth + 1);
    for &symbol in &contents[index].symbols {
        writeln!(out, "{indent}n{symbol} [{}];", attributes(&figure.symbols[symbol]))?;
    }
    if !frame.notes.is_empty() {
        let notes: Vec<_> =
            frame.notes.iter().map(|note| format!("{} {}", note.keyword, note.text)).collect();
        writeln!(
            out,
            "{indent}notes{index} [shape=note, fontsize=10, label={}];",
            quoted(&notes.join("\n"))
        )?;
    }
    for &inner in &contents[index].frames {
        let heading = format!("{} : {}", figure.frames[inner].name, figure.frames[inner].subtitle());
        writeln!(out, "{indent}subgraph cluster{inner} {{")?;
        writeln!(out, "{indent}  label={}; style=rounded;", quoted(&heading))?;
        write_frame(out, figure, contents, inner)?;
        writeln!(out, "{indent}}}")?;
    }
    Ok(())
}

fn attributes(symbol: &Symbol) -> String {
    let (shape, sign) = match symbol.shape {
        Shape::Pool => ("circle", symbol.amount.as_str()),
        Shape::Delay => ("circle", "⧗"),
        Shape::Choice => ("hexagon", symbol.amount.as_str()),
        Shape::Action => ("box, style=rounded", "▶"),
        Shape::Source => ("triangle", ""),
        Shape::Drain => ("invtriangle", ""),
        Shape::Gate => ("diamond", if symbol.random { "⚄" } else { "" }),
        Shape::Converter => ("triangle, orientation=270", "|"),
        Shape::Register | Shape::State | Shape::Closed => ("box", symbol.amount.as_str()),
    };
    let name = format!("{} {}\n{}", symbol.name, symbol.marks, symbol.small_print());
    format!(
        "shape={shape}, fixedsize=shape, width=0.5, height=0.5, label={}, xlabel={}, tooltip={}{}",
        quoted(sign),
        quoted(name.trim_end()),
        quoted(&symbol.description),
        if symbol.double { ", peripheries=2" } else { "" },
    )
}

/// Graphviz reads backslashes and HTML entities even in a quoted string.
fn quoted(text: &str) -> impl fmt::Display {
    fmt::from_fn(move |out| {
        out.write_char('"')?;
        text.chars().try_for_each(|letter| match letter {
            '"' | '\\' => write!(out, "\\{letter}"),
            '&' => out.write_str("&amp;"),
            '\n' => out.write_str("\\n"),
            '\0'..' ' => out.write_char(' '),
            _ => out.write_char(letter),
        })?;
        out.write_char('"')
    })
}
