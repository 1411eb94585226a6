//! Sets a label beside its wire, as near to the middle as there is room.

use super::obstacles::Obstacles;
use crate::geometry::{Point, Size, point, point_on};
use crate::layout::{Wire, label_room};

/// Where along the wire a label may stand, and how far from it, the best first.
const SHARES: [f64; 9] = [0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8, 0.1, 0.9];
const DISTANCES: [f64; 6] = [3.0, 12.0, 26.0, 46.0, 72.0, 110.0];

pub fn set(wire: &mut Wire, size: Size, obstacles: &mut Obstacles) {
    let (Some((_, foot)), Some(&curve)) = (&mut wire.label, wire.curves.get(wire.curves.len() / 2)) else {
        return;
    };
    *foot = point_on(curve, 0.5);
    if size.width == 0.0 {
        return;
    }
    let room = label_room(size);
    // The outside of a bend is away from the wires that run beside it.
    let bulge = *foot - (curve[0] + curve[3]) * 0.5;
    let preferred = if bulge.length() > 1.0 { bulge } else { point(0.01, -1.0) };
    let mut least = f64::INFINITY;
    for distance in DISTANCES {
        for share in SHARES {
            let across = (point_on(curve, share + 0.01) - point_on(curve, share - 0.01)).unit().turned();
            let across = if across.dot(preferred) < 0.0 { across * -1.0 } else { across };
            for (side, penalty) in [(across, 0.0), (across * -1.0, 5.0)] {
                let cost = 2.0 * distance + 40.0 * (share - 0.5).abs() + penalty;
                if cost < least {
                    let place =
                        point_on(curve, share) + side * (reach(size, side) + distance) - room.centre();
                    let cost = cost + obstacles.cost_of_label((room + place).grown(1.0), wire.frame, None);
                    if cost < least {
                        (*foot, least) = (place, cost);
                    }
                }
            }
        }
    }
    obstacles.add_text(room + *foot, None);
}

/// How far a rectangle reaches from its centre in a direction.
fn reach(size: Size, direction: Point) -> f64 {
    (direction.x.abs() * size.width + direction.y.abs() * size.height) / 2.0
}
