//! Sets a label beside its wire, as near to the middle as there is room.

use super::obstacles::{LABEL_OVER_TEXT, Obstacles};
use crate::figure::{Figure, LABEL_WIDTH};
use crate::geometry::{Curve, Point, Size, point, point_on};
use crate::layout::{Wire, label_room};

/// Where along the wire a label may stand, and how far from it, the best first.
const SHARES: [f64; 9] = [0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8, 0.1, 0.9];
const DISTANCES: [f64; 6] = [3.0, 12.0, 26.0, 46.0, 72.0, 110.0];
/// How many letters its lines may have, and what that costs.
const WIDTHS: [(usize, f64); 2] = [(LABEL_WIDTH, 0.0), (12, 20.0)];

/// Gives what its place costs.
pub fn set(figure: &Figure, index: usize, wire: &mut Wire, obstacles: &mut Obstacles) -> f64 {
    let (Some((edge, _)), Some(&curve)) = (wire.label, wire.curves.get(wire.curves.len() / 2)) else {
        return 0.0;
    };
    wire.label = Some((edge, point_on(curve, 0.5)));
    let (mut best, mut least, mut tried) = ((LABEL_WIDTH, Size::default()), f64::INFINITY, Size::default());
    for (width, penalty) in WIDTHS {
        wire.label_width = width;
        let size = wire.label_size(figure);
        if std::mem::replace(&mut tried, size) != size
            && let Some((foot, cost)) = search(curve, size, (index, wire.frame), obstacles, least - penalty)
        {
            (wire.label, best, least) = (Some((edge, foot)), (width, size), cost + penalty);
        }
    }
    wire.label_width = best.0;
    let Some((_, foot)) = wire.label.filter(|_| least.is_finite()) else { return 0.0 };
    obstacles.add_text(label_room(best.1) + foot, None);
    least
}

/// The best foot for a label and its cost, if that is below `limit`.
fn search(
    curve: Curve,
    size: Size,
    (wire, frame): (usize, usize),
    obstacles: &Obstacles,
    limit: f64,
) -> Option<(Point, f64)> {
    let room = label_room(size);
    // The outside of a bend is away from the wires that run beside it.
    let bulge = point_on(curve, 0.5) - (curve[0] + curve[3]) * 0.5;
    let preferred = if bulge.length() > 1.0 { bulge } else { point(0.01, -1.0) };
    let (mut best, mut least) = (None, limit);
    for (distance, share) in DISTANCES.into_iter().flat_map(|distance| SHARES.map(|share| (distance, share)))
    {
        if obstacles.is_effort_spent() && least < LABEL_OVER_TEXT {
            break;
        }
        let across = (point_on(curve, share + 0.01) - point_on(curve, share - 0.01)).unit().turned();
        let across = if across.dot(preferred) < 0.0 { across * -1.0 } else { across };
        for (side, penalty) in [(across, 0.0), (across * -1.0, 5.0)] {
            let cost = 2.0 * distance + 40.0 * (share - 0.5).abs() + penalty;
            if cost < least {
                let foot = point_on(curve, share) + side * (reach(size, side) + distance) - room.centre();
                let cost = cost + obstacles.cost_of_label((room + foot).grown(1.0), frame, None);
                let cost = cost
                    + if cost < least { obstacles.cost_of_doubt(room + foot, wire, distance) } else { 0.0 };
                if cost < least {
                    (best, least) = (Some((foot, cost)), cost);
                }
            }
        }
    }
    best
}

/// How far a rectangle reaches from its centre in a direction.
fn reach(size: Size, direction: Point) -> f64 {
    (direction.x.abs() * size.width + direction.y.abs() * size.height) / 2.0
}
