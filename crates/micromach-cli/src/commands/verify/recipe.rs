//! One round of an exploit, as a player would tell it to another.

use micromach::tooling::graph::{Graph, Kind};
use micromach::tooling::number::Value;
use micromach_explore::{Amount, Deed, Effect, Move, Transition};
use micromach_tasks::words::{counted, joined};

/// What one button does in a round, all its uses together.
#[derive(Default)]
struct Entry<'a> {
    name: String,
    times: usize,
    taken: Vec<(&'a str, Amount)>,
    given: Vec<(&'a str, Amount)>,
}

pub(super) fn in_words(graph: &Graph, round: &[Transition], pool: &str, gain: Amount) -> String {
    let (mut entries, waiting) = (Vec::<Entry<'_>>::new(), [String::new()]);
    for transition in round {
        let names = match &transition.deed {
            Deed::Step(nodes) if nodes.is_empty() => &waiting,
            Deed::Step(nodes) => &nodes[..],
            Deed::Fire(call) => std::slice::from_ref(call),
            Deed::Set(..) => continue,
        };
        for name in names {
            let place = entries.iter().position(|entry| entry.name == *name).unwrap_or_else(|| {
                entries.push(Entry { name: name.clone(), ..Entry::default() });
                entries.len() - 1
            });
            entries[place].add(graph, transition);
        }
    }
    // A plain converter delivers a step after it was paid, whatever the player does then.
    for moved in round.iter().filter(|it| it.is_step()).flat_map(|it| &it.moves) {
        if is_delivery(graph, moved)
            && let Some(entry) = entries.iter_mut().find(|entry| entry.name == moved.origin)
        {
            entry.note(graph, moved);
        }
    }
    let lines =
        entries.iter().enumerate().map(|(index, entry)| format!("{}. {}\n", index + 1, entry.in_words(pool)));
    format!("Each time round:\n{}That gains {gain} `{pool}`.", String::from_iter(lines))
}

impl<'a> Entry<'a> {
    /// Notes all that a firing moves. Of a step it notes the button's own flows, and leaves the rest to the story.
    fn add(&mut self, graph: &Graph, transition: &'a Transition) {
        self.times += 1;
        let name = self.name.clone();
        let is_own = |path: &str| !transition.is_step() || path == name;
        for moved in transition.moves.iter().filter(|it| !(transition.is_step() && is_delivery(graph, it))) {
            if is_own(&moved.origin) || is_own(&moved.target) {
                self.note(graph, moved);
            }
        }
        for feat in transition.feats.iter().filter(|feat| is_own(&feat.action)) {
            if let Effect::Moved(origin, target, amount) = &feat.effect {
                origin.iter().for_each(|origin| tally(&mut self.taken, origin, *amount));
                target.iter().for_each(|target| tally(&mut self.given, target, *amount));
            }
        }
    }

    fn note(&mut self, graph: &Graph, moved: &'a Move) {
        let flow = &graph.flows[moved.flow];
        let ends =
            [(flow.origin, &moved.origin, &mut self.taken), (flow.target, &moved.target, &mut self.given)];
        for (node, path, amounts) in ends {
            if matches!(graph.nodes[node].kind, Kind::Pool | Kind::Delay) {
                tally(amounts, path, moved.amount);
            }
        }
    }

    fn in_words(&self, pool: &str) -> String {
        if self.name.is_empty() {
            return format!("wait {}", counted(self.times, "step"));
        }
        let [taken, given] = [&self.taken, &self.given]
            .map(|amounts| joined(amounts.iter().map(|(path, amount)| format!("{amount} `{path}`"))));
        let is_only_pool = |amounts: &[(&str, Amount)]| matches!(amounts, [(only, _)] if *only == pool);
        let what = match (taken.is_empty(), given.is_empty()) {
            (true, true) => String::new(),
            (true, false) => format!(": get {given}"),
            (false, true) => format!(": pay {taken}"),
            _ if is_only_pool(&self.taken) => format!(": buy {given} for {taken}"),
            _ if self.given.iter().any(|(path, _)| *path == pool) => format!(": sell {taken} for {given}"),
            _ => format!(": make {given} from {taken}"),
        };
        let times = if self.times == 1 { "once".to_owned() } else { format!("{} times", self.times) };
        format!("`{}` {times}{what}", self.name)
    }
}

fn is_delivery(graph: &Graph, moved: &Move) -> bool {
    graph.nodes[graph.flows[moved.flow].origin].kind == Kind::Converter
}

fn tally<'a>(amounts: &mut Vec<(&'a str, Amount)>, path: &'a str, amount: Amount) {
    match amounts.iter_mut().find(|(known, _)| *known == path) {
        Some((_, total)) => *total += amount,
        None if Value::from(amount).is_true() => amounts.push((path, amount)),
        None => {}
    }
}
