//! How much a flow from a pool, a source or a converter moves, and when.

use super::Translator;
use super::roles::Role;
use crate::diagram::{End, Kind};
use crate::expr::{Comparison, Expr, MOST};
use crate::label::{Aspect, Flow, Quantity};
use crate::model::{Slot, Stage, arrow, block};

/// The most chances that one rate draws one by one.
const MOST_DRAWS: f64 = 1000.0;

#[derive(Clone)]
pub struct Rate {
    pub amount: Expr,
    /// The amount reads `all`.
    pub is_all: bool,
    pub interval: Option<Expr>,
    /// It is 0 in some turns, by chance or between its intervals.
    pub may_skip: bool,
}

impl Rate {
    /// Whether the amount can be read outside the flow, and is what the flow moves.
    pub fn is_regular(&self) -> bool {
        !self.is_all && !self.may_skip && !self.amount.is_random()
    }
}

impl Translator<'_> {
    pub(super) fn rate(&mut self, link: usize) -> Option<Rate> {
        let Role::Flow(flow) = self.wiring.roles[link].clone() else { return None };
        let mut rate = Rate { amount: 1.0.into(), is_all: false, interval: None, may_skip: false };
        match flow.each.clone() {
            Some(each) => (rate.amount, rate.may_skip) = self.amount(link, &flow, each),
            None if matches!(self.kind(self.wiring.origin(link)), Kind::Pool { .. }) => {
                // A converter must not run on nothing.
                let (all, is_price) =
                    (Expr::word("all", 1.0), self.kind(self.wiring.target(link)).converts());
                (rate.amount, rate.is_all) = (if is_price { all.at_least(1.0) } else { all }, true);
            }
            None => self.note_link(link, "there is no end to what this gives, so `all` counts as 1"),
        }
        match rate.amount.constant() {
            Some(..0.0) => {
                self.note_link(link, &format!("its rate of {} moves nothing", rate.amount));
                rate.amount = 0.0.into();
            }
            Some(MOST..) => {
                self.note_link(link, &format!("its rate of {} is more than a pool can hold", rate.amount));
                rate.amount = MOST.into();
            }
            _ if rate.amount.is_whole || self.carries(link) => {}
            _ => self.note_link(
                link,
                "a fraction in this rate is cut off; the diagram may round it or carry it over",
            ),
        }
        self.add_interval(link, flow.interval, &mut rate);
        rate.amount = rate.amount.only_if(self.blockers(link));
        Some(rate)
    }

    /// Whether a fraction of its rate is kept for later, as the Flash tool does.
    pub(super) fn carries(&self, link: usize) -> bool {
        let (origin, target) = (&self.plan.bodies[self.wiring.origin(link)], self.wiring.target(link));
        let is_price = self.kind(target).converts() && self.plan.bodies[target].turn.is_none();
        self.is_flash() && !is_price && origin.turn.is_none() && origin.lanes.len() == 1
    }

    /// Also tells whether it is a chance.
    fn amount(&mut self, link: usize, flow: &Flow, mut each: Quantity) -> (Expr, bool) {
        let end = End::Link(link);
        if !each.is_percent && self.has_percent_modifier(link) {
            each = Quantity { value: each.value * 100.0, is_percent: true };
            self.note_link(link, "a modifier's percentage is taken to add a chance of one more resource");
        }
        let each = self.modified(end, Aspect::Value, each);
        let times = Quantity::plain(flow.times.clone().unwrap_or(1.0.into()));
        let times = self.modified(end, Aspect::Multiplier, times).value;
        let (is_chance, is_once) = (each.is_percent, times.constant() == Some(1.0));
        let dice = flow.dice.filter(|_| self.modifiers(end, Aspect::Value).is_empty());
        let (each, count) =
            (each.number(), times.constant().filter(|it| times.is_whole && (1.0..=MOST_DRAWS).contains(it)));
        let is_drawn = is_chance || each.is_random();
        let draws_each = dice.is_some() || count.is_some();
        if is_drawn && !is_once && !draws_each {
            self.note_link(
                link,
                "one draw is scaled by the multiplier, which gives the same mean but another spread",
            );
        } else if is_drawn && !is_once && !self.is_flash() {
            self.note_link(
                link,
                "this draws once for each of the multiplier; machinations.io may scale one draw",
            );
        }
        let amount = match (dice, count) {
            (Some((dice, sides)), _) => Expr::roll((times * dice).floor().at_least(0.0), sides.into()),
            (_, Some(count)) if is_drawn => {
                let once = if is_chance { self.chances(link, each) } else { each };
                if is_once || !once.is_random() {
                    once * count
                } else {
                    once.repeated(count, &self.names.local("draw"))
                }
            }
            _ if is_chance => self.chances(link, times * each),
            _ => times * each,
        };
        (amount, is_chance)
    }

    /// 2.5 is two, and perhaps a third.
    pub(super) fn chances(&mut self, link: usize, expected: Expr) -> Expr {
        if expected.is_random() {
            return (expected + Expr::uniform()).floor();
        }
        let expected = self.repeatable(self.wiring.origin(link), "odds", expected);
        if expected.is_whole {
            return expected;
        }
        match expected.constant() {
            Some(0.0..1.0) => expected.chance(),
            _ => expected.clone().floor() + expected.modulo(1.0.into()).chance(),
        }
    }

    /// The nodes in whose turns a flow moves.
    fn workers(&self, link: usize) -> Vec<usize> {
        let (origin, target) = (self.wiring.origin(link), self.wiring.target(link));
        let is_instant = self.kind(origin).converts() && self.plan.bodies[origin].turn.is_none();
        let pusher = (self.wiring.pushes(origin) || is_instant).then_some(origin);
        pusher.into_iter().chain(self.wiring.is_pulled(link).then_some(target)).collect()
    }

    /// Whether a worker does nothing unless it can move all of this flow.
    fn insists(&self, worker: usize, link: usize) -> bool {
        match self.kind(worker) {
            Kind::Source => false,
            kind if kind.converts() => {
                worker == self.wiring.target(link) && self.plan.bodies[worker].turn.is_none()
            }
            _ => self.diagram.nodes[worker].takes_all,
        }
    }

    fn add_interval(&mut self, link: usize, written: Option<Expr>, rate: &mut Rate) {
        let text = &self.diagram.links[link].interval;
        let attribute = (!text.is_empty()).then(|| self.wiring.labels.number(text));
        let base = written.map(Ok).or(attribute).unwrap_or(Ok(1.0.into())).unwrap_or_else(|why| {
            self.note_link(link, &format!("the interval `{text}` cannot be read, as {why}; it is left out"));
            1.0.into()
        });
        let interval = self.modified(End::Link(link), Aspect::Interval, Quantity::plain(base)).value.floor();
        if interval.constant().is_some_and(|it| it <= 1.0) {
            return;
        }
        let (workers, first) = (self.workers(link), Expr::from(interval.start.clamp(1.0, MOST)));
        let is_by_clock = match workers[..] {
            [] => {
                return self.note_link(
                    link,
                    &format!("its interval of {interval} is left out, as no turn counts it"),
                );
            }
            [only] => interval.constant().is_some() && self.wiring.always_acts(only),
            _ => false,
        };
        if workers.iter().any(|&worker| self.insists(worker, link)) {
            if !is_by_clock {
                self.need_steps.extend(&workers);
                self.note_link(
                    link,
                    &format!("this opens every {first} steps; the diagram counts {interval} turns"),
                );
            }
            rate.interval = Some(first);
        } else if is_by_clock && self.kind(self.wiring.origin(link)).is_store() {
            rate.interval = Some(first);
        } else {
            let is_due = self.count_turns(link, &workers, &first, interval);
            (rate.amount, rate.may_skip) = (rate.amount.clone().only_if(Some(is_due)), true);
        }
    }

    /// Counts a flow's turns down, and tells whether the present one is the last.
    fn count_turns(&mut self, link: usize, workers: &[usize], first: &Expr, interval: Expr) -> Expr {
        if interval.is_random() {
            self.note_link(link, &format!("the first interval is {first}, and the later ones are drawn"));
        } else if interval.constant().is_none() {
            self.note_link(link, "a change of the interval takes effect after the flow has next moved");
        }
        let owner = workers[0];
        let (left, counter) =
            (self.helper(owner, "turns_left"), self.declare_helper(owner, "turn", "auto drain"));
        self.model.write(Slot::Node(owner), format!("pool {left} at {first}"));
        let worked = Expr::sum(workers.iter().map(|&worker| self.activity_for_helper(worker)));
        self.model.write(Slot::Flow(link), arrow(&left, &worked, &counter));
        let commands = [format!("require {left} == 0"), format!("set {left} = {}", interval.at_least(1.0))];
        let action = block(&format!("auto action {}", self.helper(owner, "rewind")), &commands);
        self.model.write(Slot::Action(Stage::Clocks, owner), action);
        Expr::node(&left, first.start).compare(Comparison::Equal, 1.0)
    }

    /// What must hold for a flow to move, beyond the conditions on its workers. Where a rate of 0 would
    /// let a worker go on as if it had been served, this becomes one of those instead.
    fn blockers(&mut self, link: usize) -> Option<Expr> {
        let (origin, target) = (self.wiring.origin(link), self.wiring.target(link));
        let (is_pulled, is_pushed) = (self.wiring.is_pulled(link), self.wiring.is_pushed(link));
        let ends = [(End::Link(link), true), (End::Node(origin), is_pulled), (End::Node(target), is_pushed)];
        let sole_worker = match self.workers(link)[..] {
            [only] if is_pulled != is_pushed && self.kind(origin).is_store() => Some(only),
            _ => None,
        };
        let sole_worker = sole_worker.filter(|&it| {
            let body = &self.plan.bodies[it];
            body.lanes.len() == 1 && body.turn.is_none() && !self.plan.pumps.contains_key(&link)
        });
        let mut blockers = Vec::new();
        for (end, _) in ends.into_iter().filter(|&(_, matters)| matters) {
            let Some(guard) = self.guard(end) else { continue };
            // machinations.io leaves a disabled flow out of `all`.
            let is_needed = self.is_flash() || end != End::Link(link);
            let is_only_input = is_pulled && self.wiring.inputs[target].len() == 1;
            match sole_worker.filter(|&it| is_only_input || is_needed && self.insists(it, link)) {
                Some(worker) => {
                    let lead = self.plan.bodies[worker].lead.clone();
                    self.write_condition(Slot::Control(worker), &guard, &lead);
                }
                None => blockers.push(guard),
            }
        }
        blockers.into_iter().reduce(Expr::and)
    }
}
