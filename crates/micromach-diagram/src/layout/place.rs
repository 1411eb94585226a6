//! Gives the vertices of ordered layers their heights, so that connections are short and level.

use std::ops::Range;

use super::layers::{Layers, Vertex};

/// Rounds that draw each vertex to the mean of its neighbours, which settles the whole.
const SETTLING: usize = 40;
/// Rounds that draw it to their median, which makes connections level.
const LEVELLING: usize = 12;

/// Sets each vertex's `y`, and gives the height of all.
pub fn assign_heights(graph: &mut Layers) -> f64 {
    let count = graph.layers.len();
    for round in 0..SETTLING + LEVELLING {
        for layer in (0..count).map(|index| if round % 2 == 0 { index } else { count - 1 - index }) {
            let wishes =
                graph.layers[layer].iter().map(|&vertex| wish(&graph.vertices, vertex, round >= SETTLING));
            let wishes: Vec<_> = wishes.collect();
            fit(&mut graph.vertices, &graph.layers[layer], &wishes);
        }
    }
    for chain in (0..3).flat_map(|_| graph.chains.iter()) {
        straighten(&mut graph.vertices, &graph.layers, chain.0.clone());
    }
    let top =
        graph.vertices.iter().map(|vertex| vertex.y - vertex.extent.above).fold(f64::INFINITY, f64::min);
    graph.vertices.iter_mut().for_each(|vertex| vertex.y = (vertex.y - top).round());
    graph.vertices.iter().map(|vertex| vertex.y + vertex.extent.below).fold(0.0, f64::max)
}

/// Turns a connection's stairs into the fewest level stretches that its neighbours leave room for.
fn straighten(vertices: &mut [Vertex], layers: &[Vec<usize>], chain: Range<usize>) {
    let mut start = chain.start;
    while start < chain.end {
        let (mut end, (mut top, mut bottom)) = (start + 1, room(vertices, layers, start));
        while end < chain.end {
            let next = room(vertices, layers, end);
            if top.max(next.0) > bottom.min(next.1) {
                break;
            }
            (end, top, bottom) = (end + 1, top.max(next.0), bottom.min(next.1));
        }
        let outside = vertices[end - 1].neighbours[1].iter().chain(&vertices[start].neighbours[0]);
        let nearest = outside.map(|it| vertices[it.vertex].y + it.there).map(|y| (y, y.max(top).min(bottom)));
        if let Some((_, y)) = nearest.min_by(|a, b| (a.0 - a.1).abs().total_cmp(&(b.0 - b.1).abs())) {
            vertices[start..end].iter_mut().for_each(|vertex| vertex.y = y);
        }
        start = end;
    }
}

/// The heights between which a vertex can move without pushing another.
fn room(vertices: &[Vertex], layers: &[Vec<usize>], index: usize) -> (f64, f64) {
    let vertex = &vertices[index];
    let at = |position: usize| layers[vertex.layer].get(position).map(|&other| &vertices[other]);
    let (upper, lower) = (vertex.position.checked_sub(1).and_then(at), at(vertex.position + 1));
    (
        upper.map_or(f64::NEG_INFINITY, |upper| upper.y + separation(upper, vertex)),
        lower.map_or(f64::INFINITY, |lower| lower.y - separation(vertex, lower)),
    )
}

/// Where a vertex would like to be, and how much.
fn wish(vertices: &[Vertex], index: usize, by_median: bool) -> (f64, f64) {
    let vertex = &vertices[index];
    let pulls =
        vertex.neighbours.iter().flatten().map(|it| (vertices[it.vertex].y + it.there - it.here, it.weight));
    let total: f64 = pulls.clone().map(|(_, weight)| weight).sum();
    if total == 0.0 {
        return (vertex.y, 0.01);
    }
    if !by_median {
        return (pulls.map(|(y, weight)| y * weight).sum::<f64>() / total, total);
    }
    let mut pulls: Vec<_> = pulls.collect();
    pulls.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut passed, mut lower) = (0.0, None);
    for (y, weight) in pulls {
        passed += weight;
        if passed > total / 2.0 {
            return (lower.map_or(y, |lower: f64| vertex.y.clamp(lower, y)), total);
        }
        lower = (passed == total / 2.0).then_some(y);
    }
    (vertex.y, total)
}

fn separation(upper: &Vertex, lower: &Vertex) -> f64 {
    let gap = if upper.is_item && lower.is_item { 20.0 } else { 12.0 };
    upper.extent.below + gap + lower.extent.above
}

/// The heights nearest to the wishes that keep the layer's order and gaps: vertices that would
/// overlap are pooled into a block, which goes to their weighted mean.
fn fit(vertices: &mut [Vertex], layer: &[usize], wishes: &[(f64, f64)]) {
    let mut offsets = vec![0.0; layer.len()];
    for index in 1..layer.len() {
        offsets[index] =
            offsets[index - 1] + separation(&vertices[layer[index - 1]], &vertices[layer[index]]);
    }
    let mut blocks: Vec<Block> = Vec::new();
    for (&(y, weight), offset) in wishes.iter().zip(&offsets) {
        let mut block = Block { y: y - offset, weight, count: 1 };
        while let Some(upper) = blocks.pop_if(|upper| upper.y > block.y) {
            let weight = upper.weight + block.weight;
            let y = (upper.y * upper.weight + block.y * block.weight) / weight;
            block = Block { y, weight, count: upper.count + block.count };
        }
        blocks.push(block);
    }
    let heights = blocks.iter().flat_map(|block| std::iter::repeat_n(block.y, block.count));
    for ((&vertex, y), offset) in layer.iter().zip(heights).zip(offsets) {
        vertices[vertex].y = y + offset;
    }
}

struct Block {
    y: f64,
    weight: f64,
    count: usize,
}
