//! Orders each layer so that few connections cross.

use super::layers::{Layers, Neighbour, Vertex};

/// About how many vertices may be sorted in all, which bounds the time on a large graph.
const EFFORT: usize = 300_000;

/// Sweeps to and fro from a few starting orders, and keeps the best that it has seen.
pub fn reduce_crossings(graph: &mut Layers) {
    let sweeps = (EFFORT / graph.vertices.len().max(1)).clamp(2, 96);
    let mut best: Option<(usize, Vec<Vec<usize>>)> = None;
    for sweep in 0..sweeps {
        if sweep % 12 == 0 {
            start(graph, sweep / 12);
        }
        sort_by_neighbours(graph, (sweep + sweep / 12) % 2);
        (0..graph.layers.len()).for_each(|layer| swap_pairs(graph, layer));
        let crossings = graph.layers.iter().map(|layer| crossings(&graph.vertices, layer)).sum();
        if best.as_ref().is_none_or(|(least, _)| crossings < *least) {
            best = Some((crossings, graph.layers.clone()));
        }
        if crossings == 0 {
            break;
        }
    }
    graph.layers = best.map(|(_, layers)| layers).unwrap_or_default();
    (0..graph.layers.len()).for_each(|layer| number(graph, layer));
}

/// The first attempt starts from the order of the text, and the others from fixed shuffles.
fn start(graph: &mut Layers, attempt: usize) {
    let count = graph.vertices.iter().map(|vertex| vertex.layer + 1).max().unwrap_or(0);
    let mut vertices: Vec<usize> = (0..graph.vertices.len()).collect();
    if attempt > 0 {
        let multiplier = 0x9e37_79b9_7f4a_7c15_u64.wrapping_pow(attempt as u32);
        vertices.sort_by_key(|&vertex| (vertex as u64 + 1).wrapping_mul(multiplier));
    }
    graph.layers = vec![Vec::new(); count];
    vertices.into_iter().for_each(|vertex| graph.layers[graph.vertices[vertex].layer].push(vertex));
    (0..count).for_each(|layer| number(graph, layer));
}

fn number(graph: &mut Layers, layer: usize) {
    for (position, &vertex) in graph.layers[layer].iter().enumerate() {
        graph.vertices[vertex].position = position;
    }
}

/// A vertex's position, with a fraction for how low on it a connection is attached.
fn spot(vertex: &Vertex, offset: f64) -> f64 {
    vertex.position as f64 + offset / (vertex.extent.above + vertex.extent.below + 1.0)
}

fn far_spot(vertices: &[Vertex], neighbour: &Neighbour) -> f64 {
    spot(&vertices[neighbour.vertex], neighbour.there)
}

/// Sorts each layer by the mean position of its neighbours on one side. Those without any stay put.
fn sort_by_neighbours(graph: &mut Layers, side: usize) {
    let count = graph.layers.len();
    for layer in (0..count).map(|index| if side == 0 { index } else { count - 1 - index }) {
        let vertices = &graph.vertices;
        let mean = |vertex: usize| {
            let neighbours = &vertices[vertex].neighbours[side];
            let sum: f64 = neighbours.iter().map(|it| far_spot(vertices, it)).sum();
            (!neighbours.is_empty()).then(|| (sum / neighbours.len() as f64, vertex))
        };
        let mut sorted: Vec<_> = graph.layers[layer].iter().filter_map(|&vertex| mean(vertex)).collect();
        sorted.sort_by(|first, second| first.0.total_cmp(&second.0));
        let slots =
            graph.layers[layer].iter_mut().filter(|slot| !vertices[**slot].neighbours[side].is_empty());
        slots.zip(sorted).for_each(|(slot, (_, vertex))| *slot = vertex);
        number(graph, layer);
    }
}

/// Swaps vertices that are next to each other wherever that saves a crossing.
fn swap_pairs(graph: &mut Layers, layer: usize) {
    let vertices = &graph.vertices;
    let crossed = |upper: usize, lower: usize| -> usize {
        let sides = vertices[upper].neighbours.iter().zip(&vertices[lower].neighbours);
        let sides = sides.filter(|(upper, lower)| upper.len() * lower.len() < 1_000);
        let pairs = sides
            .flat_map(|(upper, lower)| upper.iter().flat_map(move |a| lower.iter().map(move |b| (a, b))));
        pairs.filter(|(a, b)| far_spot(vertices, a) > far_spot(vertices, b)).count()
    };
    let row = &mut graph.layers[layer];
    for index in (1..row.len()).chain((1..row.len()).rev()) {
        if crossed(row[index], row[index - 1]) < crossed(row[index - 1], row[index]) {
            row.swap(index - 1, index);
        }
    }
    number(graph, layer);
}

/// How many connections cross between this layer and the next.
fn crossings(vertices: &[Vertex], layer: &[usize]) -> usize {
    let ends = layer.iter().map(|&vertex| &vertices[vertex]).flat_map(|vertex| {
        vertex.neighbours[1].iter().map(move |it| (spot(vertex, it.here), far_spot(vertices, it)))
    });
    let mut ends: Vec<_> = ends.collect();
    ends.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
    let (mut seen, mut count): (Vec<f64>, _) = (Vec::new(), 0);
    for (_, end) in ends {
        let place = seen.partition_point(|&other| other <= end);
        count += seen.len() - place;
        seen.insert(place, end);
    }
    count
}
