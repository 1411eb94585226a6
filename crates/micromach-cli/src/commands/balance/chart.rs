//! Line charts with bands, as SVG.

use std::ops::Range;

use anyhow::Result;
use micromach_tasks::words;
use plotters::prelude::*;

/// Okabe and Ito's colours, which colour-blind readers can tell apart.
pub const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
];
/// Beyond this, an axis could not be divided.
const FURTHEST: f64 = 1e300;
/// Lines of so few points get dots.
const FEW_POINTS: usize = 25;

#[derive(Clone)]
pub struct Point {
    pub x: f64,
    pub y: f64,
    /// The low and high edge of each band around the line.
    pub bands: Vec<[f64; 2]>,
}

/// Draws each line in the next of [`COLOURS`].
pub fn svg(x_name: &str, lines: &[Vec<Point>]) -> Result<String> {
    let points = || lines.iter().flatten();
    let xs = span(points().map(|it| it.x), 0.0);
    let ys = span(points().flat_map(|it| it.bands.iter().flatten().copied().chain([it.y])), 0.04);
    let at = |x: f64, y: f64| (x, y.clamp(-FURTHEST, FURTHEST));

    let mut text = String::new();
    let area = SVGBackend::with_string(&mut text, (480, 270)).into_drawing_area();
    let mut frame = ChartBuilder::on(&area);
    frame.margin(6).margin_right(24).x_label_area_size(36).y_label_area_size(58);
    let mut chart = frame.build_cartesian_2d(xs, ys)?;
    let mut mesh = chart.configure_mesh();
    mesh.x_labels(7)
        .y_labels(6)
        .max_light_lines(0)
        .bold_line_style(BLACK.mix(0.1))
        .label_style(("sans-serif", 14));
    mesh.x_label_formatter(&label).y_label_formatter(&label).x_desc(x_name).draw()?;

    for (line, colour) in lines.iter().zip(COLOURS) {
        for band in 0..line.first().map_or(0, |it| it.bands.len()) {
            let edge = |side: usize| line.iter().map(move |it| at(it.x, it.bands[band][side]));
            let outline: Vec<_> = edge(0).chain(edge(1).rev()).collect();
            chart.draw_series([Polygon::new(outline, colour.mix(0.3 / (lines.len() + 1) as f64))])?;
        }
    }
    for (line, colour) in lines.iter().zip(COLOURS) {
        let path: Vec<_> = line.iter().map(|it| at(it.x, it.y)).collect();
        if path.len() <= FEW_POINTS {
            chart.draw_series(path.iter().map(|&point| Circle::new(point, 3, colour.filled())))?;
        }
        chart.draw_series([PathElement::new(path, colour.stroke_width(2))])?;
    }
    area.present()?;
    drop(chart);
    drop(area);
    Ok(text)
}

/// A range around the values that is never empty, with this part of it to spare at each end.
fn span(values: impl Iterator<Item = f64>, spare: f64) -> Range<f64> {
    let values = values.map(|value| value.clamp(-FURTHEST, FURTHEST)).map(|value| (value, value));
    let (low, high) = values.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
    let is_flat = high - low <= (high.abs() * 1e-9).max(1.0 / FURTHEST);
    let margin = if is_flat { (high.abs() * 0.1).max(1.0) } else { (high - low) * spare };
    low - margin..high + margin
}

fn label(value: &f64) -> String {
    let units = [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e4, "k")];
    match units.into_iter().find(|(least, _)| value.abs() >= *least) {
        _ if value.abs() >= 1e15 => format!("{value:.2e}"),
        Some((least, unit)) => words::rounded(value / if unit == "k" { 1e3 } else { least }, 5) + unit,
        None => words::rounded(*value, 5),
    }
}
