//! Routes a wire between two places: straight if it can, and else by the least bend that is clear.

use std::collections::HashMap;

use super::obstacles::Obstacles;
use crate::figure::{Figure, Symbol};
use crate::geometry::{self, Curve, Point, Rect, point, point_on};
use crate::layout::{Anchor, Drawing, HEADING, Side, Wire};

/// How far a curve's two handles are moved to the side, in the order in which that is tried.
const BENDS: [f64; 9] = [14.0, 30.0, 50.0, 75.0, 105.0, 145.0, 200.0, 280.0, 400.0];
/// How far apart the handles of wires with the same ends are, and of all such wires at most.
const PARALLEL_GAP: f64 = 36.0;
const WIDEST_BUNDLE: f64 = 400.0;
/// It costs so much to start at the corner of a name, far from its sign.
const OFF_SIGN: f64 = 45.0;
/// The room that is left between a wire and its symbol.
const MARGIN: f64 = 2.5;

/// One end of a wire.
struct End<'a> {
    at: Point,
    /// The direction in which a wire must leave a border.
    heading: Option<Point>,
    symbol: Option<Body<'a>>,
}

struct Body<'a> {
    symbol: &'a Symbol,
    outline: Rect,
    lettering: Option<Rect>,
}

/// A way to bend: how far each handle goes to the side, and what share of the way it lies from its end.
#[derive(Clone, Copy)]
struct Bend {
    sideways: [f64; 2],
    along: f64,
    cost: f64,
}

pub fn lay(figure: &Figure, drawing: &mut Drawing, obstacles: &mut Obstacles, wires: &[usize]) {
    let pair = |wire: &Wire| (wire.ends[0].min(wire.ends[1]), wire.ends[0].max(wire.ends[1]));
    let mut bundles: HashMap<_, (usize, usize)> = HashMap::new();
    wires.iter().for_each(|&index| bundles.entry(pair(&drawing.wires[index])).or_default().1 += 1);
    let bends = bends();
    // Short wires go first, as they have the least choice and take the least effort.
    let mut wires = wires.to_vec();
    wires.sort_by_cached_key(|&index| {
        let [from, to] = [0, 1].map(|which| End::of(figure, drawing, &drawing.wires[index], which).at);
        (to - from).length() as u64
    });
    obstacles.allow_for(wires.len());
    for index in wires {
        let wire = &drawing.wires[index];
        let (laid, count) = bundles.entry(pair(wire)).or_default();
        let lane =
            (*laid as f64 - (*count - 1) as f64 / 2.0) * PARALLEL_GAP.min(WIDEST_BUNDLE / *count as f64);
        let lane = if wire.ends[0] < wire.ends[1] { -lane } else { lane };
        *laid += 1;

        let ends = [0, 1].map(|which| End::of(figure, drawing, wire, which));
        let (mut best, mut least) = (Curve::default(), f64::INFINITY);
        for bend in &bends {
            if bend.cost >= least {
                break;
            }
            let (curve, cost) = trimmed(bent(&ends, *bend, lane), &ends);
            if obstacles.is_effort_spent() {
                best = if least.is_finite() { best } else { curve };
                break;
            }
            let cost = cost + bend.cost;
            let cost = cost + obstacles.cost_of_curve(wire, curve, least - cost);
            if cost < least {
                (best, least) = (curve, cost);
            }
        }
        obstacles.add_wire(index, &[best], None);
        drawing.wires[index].curves = vec![best];
        drawing.strain += least;
    }
}

/// From the cheapest on: bows, flat-topped bows that clear a whole row, bends at one end, and S-bends.
fn bends() -> Vec<Bend> {
    const THIRD: f64 = 1.0 / 3.0;
    let mut bends = vec![Bend { sideways: [0.0; 2], along: THIRD, cost: 0.0 }];
    for far in BENDS.into_iter().flat_map(|far| [far, -far]) {
        let bend = |sideways, along, extra| Bend { sideways, along, cost: far.abs() / 2.0 + extra };
        bends.push(bend([far, far], THIRD, 0.0));
        if (50.0..=200.0).contains(&far.abs()) {
            bends.push(bend([far, far], 0.08, 15.0));
            bends.extend([[far, 0.0], [0.0, far]].map(|sideways| bend(sideways, 0.2, 10.0)));
            bends.push(bend([far, -far], THIRD, 30.0));
        }
    }
    bends.sort_by(|first, second| first.cost.total_cmp(&second.cost));
    bends
}

fn bent([from, to]: &[End<'_>; 2], bend: Bend, lane: f64) -> Curve {
    let way = to.at - from.at;
    let handle = |end: &End<'_>, along: f64, sideways: f64| {
        let ahead = end.heading.map_or(way * along, |it| it * (way.length() / 3.0).clamp(12.0, 140.0));
        end.at + ahead + way.unit().turned() * (sideways + lane)
    };
    [from.at, handle(from, bend.along, bend.sideways[0]), handle(to, -bend.along, bend.sideways[1]), to.at]
}

/// The part of a curve that lies outside its two symbols, and what its ends cost.
fn trimmed(curve: Curve, [from, to]: &[End<'_>; 2]) -> (Curve, f64) {
    let [a, b, c, d] = curve;
    let cuts = |with_names| (from.exit(curve, with_names), 1.0 - to.exit([d, c, b, a], with_names));
    let is_long_enough = |&(start, end): &(f64, f64)| {
        start < end && (point_on(curve, end) - point_on(curve, start)).length() > 10.0
    };
    // Nodes may have been put so close that a wire between them must cross a name, or the signs themselves.
    let (start, end, cost) = match Some(cuts(true)).filter(is_long_enough) {
        Some((start, end)) => (start, end, 0.0),
        None => Some(cuts(false)).filter(is_long_enough).map_or((0.4, 0.6, 200.0), |it| (it.0, it.1, 60.0)),
    };
    let curve = geometry::split(geometry::split(curve, end)[0], start / end)[1];
    (curve, cost + from.cost(curve[0]) + to.cost(curve[3]))
}

impl<'a> End<'a> {
    fn of(figure: &'a Figure, drawing: &Drawing, wire: &Wire, which: usize) -> Self {
        let facing = |at: Point, is_left: bool, gap: f64| {
            let heading = point(if is_left { -1.0 } else { 1.0 }, 0.0);
            Self { at: at + heading * gap, heading: Some(heading), symbol: None }
        };
        match wire.ends[which] {
            Anchor::Symbol(index) => {
                let symbol = &figure.symbols[index];
                let outline = Rect::around(point(0.0, 0.0), symbol.outline()).grown(MARGIN);
                let body = Body { symbol, outline, lettering: symbol.lettering().map(|it| it.grown(MARGIN)) };
                Self { at: drawing.symbols[index], heading: None, symbol: Some(body) }
            }
            Anchor::Port(index) => {
                let port = &drawing.ports[index];
                facing(port.place, (port.side == Side::Left) != (port.frame == wire.frame), 4.0)
            }
            Anchor::Frame(index) => {
                let rect = drawing.frames[index].rect();
                let is_left =
                    figure.frames[index].pool.is_none_or(|pool| drawing.symbols[pool].x < rect.centre().x);
                facing(
                    point(if is_left { rect.left } else { rect.right }, rect.top + HEADING / 2.0),
                    is_left,
                    0.0,
                )
            }
        }
    }

    /// How far along a curve from its centre the symbol is left for good.
    fn exit(&self, curve: Curve, with_name: bool) -> f64 {
        let Some(Body { symbol, outline, lettering }) = &self.symbol else { return 0.0 };
        let lettering = lettering.filter(|_| with_name);
        let holds = |t: f64| {
            let at = point_on(curve, t) - self.at;
            let in_sign =
                outline.holds(at) && at.x.abs() <= symbol.reach(at.y - MARGIN.copysign(at.y)) + MARGIN;
            in_sign || lettering.is_some_and(|it| it.holds(at))
        };
        let (body, step) =
            (lettering.map_or(*outline, |it| it.union(*outline)), 6.0 / geometry::rough_length(curve));
        let (mut inside, mut t) = (0.0, step);
        while t < 1.0 && body.holds(point_on(curve, t) - self.at) {
            inside = if holds(t) { t } else { inside };
            t += step;
        }
        let mut outside = (inside + step).min(1.0);
        for _ in 0..5 {
            let middle = (inside + outside) / 2.0;
            *(if holds(middle) { &mut inside } else { &mut outside }) = middle;
        }
        outside
    }

    fn cost(&self, tip: Point) -> f64 {
        let tip = tip - self.at;
        let is_off =
            |body: &Body<'_>| !body.outline.grown(3.0).holds(tip) && tip.x.abs() > body.outline.right;
        if self.symbol.as_ref().is_some_and(is_off) { OFF_SIGN } else { 0.0 }
    }
}
