//! The IR as text. `docs/architecture.md` explains it.

use std::fmt::{self, Display, Formatter, from_fn};

use super::lower::Job;
use super::{
    Cell, Draw, End, Formula, Function, Inst, Leg, Linear, Move, Op, Purpose, Role, Settled, Term, TermId,
    ValueId, is_scalar,
};
use crate::compile::{Compiled, Flag};
use crate::graph::{Kind, Span, TableId};
use crate::hash::Map;
use crate::reference::Mover;

/// Prints the functions of one model.
pub(crate) struct Listing<'a> {
    model: &'a Compiled,
    line_of: &'a dyn Fn(Span) -> u32,
    cells: Map<(TableId, Cell), String>,
}

impl<'a> Listing<'a> {
    pub fn new(model: &'a Compiled, line_of: &'a dyn Fn(Span) -> u32) -> Self {
        let (graph, layout, mut cells) = (&model.graph, &model.layout, Map::default());
        for (id, node) in graph.nodes.entries().filter(|(_, node)| node.holds()) {
            let (path, columns) = (graph.node_path(id), layout.nodes[id]);
            let parts = match node.kind {
                Kind::Gate if !node.random => {
                    vec![
                        (columns.output(), ":output"),
                        (columns.given(), ":given"),
                        (columns.served(), ":served"),
                    ]
                }
                _ if node.is_real() => vec![(columns.scale(), ":scale")],
                _ => Vec::from_iter((node.by > 1).then(|| (columns.unripe(), ":unripe"))),
            };
            for (column, part) in parts.into_iter().chain([(columns.amount, "")]) {
                cells.insert((node.table, Cell::Column(column as u32)), format!("{path}{part}"));
            }
        }
        for (flow, column) in
            graph.flows.iter().zip(&layout.remainders).filter_map(|(flow, it)| Some((flow, (*it)?)))
        {
            cells.insert(
                (flow.table, Cell::Column(column as u32)),
                format!("remainder:{}", line_of(flow.span)),
            );
        }
        for (id, actor) in model.wiring.actors.entries() {
            let flags: [(Option<Flag>, _); 3] = [
                (Some(layout.requested[id]), "requested"),
                (layout.activated[id], "activated"),
                (layout.woken[id], "woken"),
            ];
            let half = if actor.delivers { ":delivery" } else { "" };
            let name = |what| format!("{}{half}:{what}", graph.node_path(actor.node));
            cells.extend(
                flags
                    .into_iter()
                    .filter_map(|(flag, what)| Some(((actor.table, Cell::Flag(flag?)), name(what)))),
            );
        }
        Self { model, line_of, cells }
    }

    pub fn heading(&self, job: &Job) -> String {
        let path = |actor| self.model.graph.node_path(self.model.wiring.actors[actor].node);
        match job {
            Job::Step(requests) => format!("{requests:?} step").to_lowercase(),
            Job::Wave(wave) => {
                let next = wave.next.map(|next| format!(", then f{}", next.0)).unwrap_or_default();
                wave.fired.map_or("wave".into(), |actor| format!("firing of {}", path(actor))) + &next
            }
            Job::Trial => "trial".into(),
            Job::Check { name, .. } => (*name).into(),
        }
    }

    pub fn body(&self, function: &Function) -> impl Display {
        from_fn(move |out| {
            let page = Page { listing: self, function };
            let rows = |table: TableId| {
                self.model.graph.tables[table].pool.map(|pool| self.model.graph.node_path(pool))
            };
            for inst in function.insts.iter().filter(|_| function.regions.is_empty()) {
                let each = rows(inst.table).map(|pool| format!("each {pool}: ")).unwrap_or_default();
                writeln!(out, "  {each}{}", page.op(inst))?;
            }
            for region in &function.regions {
                let indent = if region.table == TableId::TOP { "  " } else { "    " };
                if let Some(pool) = rows(region.table) {
                    writeln!(out, "  each {pool}, {}:", if region.is_scalar { "scalar" } else { "vector" })?;
                }
                for inst in region.insts.iter().map(|&id| &function.insts[id]) {
                    let reason = is_scalar(function, inst).or_else(|| by_row(inst));
                    let remark = reason
                        .map(|reason| format!("  ; scalar, line {}: {reason}", (self.line_of)(inst.span)));
                    writeln!(out, "{indent}{}{}", page.op(inst), remark.unwrap_or_default())?;
                }
            }
            function.results.iter().try_for_each(|&result| writeln!(out, "  result {}", page.value(result)))
        })
    }
}

/// Why an instruction in a vector region takes one row at a time, in the rows where it has work.
fn by_row(inst: &Inst) -> Option<&'static str> {
    Some(match &inst.op {
        _ if inst.table == TableId::TOP => return None,
        Op::Settle { formula, .. } | Op::Sum { formula, .. } if formula.doubt == ValueId::TRUE => {
            "its formula has no form in whole numbers"
        }
        Op::Draw(_) => "it draws",
        Op::Serve(_) => "a gate hands on",
        Op::Enter { .. } => "a delay takes a batch",
        Op::Contest(contest) if contest.moves.iter().any(|it| it.ticket().is_none()) => {
            "its moves depend on one another"
        }
        Op::Move(it) if !it.has_distinct_ends() => "it uses one amount twice",
        _ => return None,
    })
}

#[derive(Clone, Copy)]
struct Page<'a> {
    listing: &'a Listing<'a>,
    function: &'a Function,
}

impl Page<'_> {
    fn cell(self, table: TableId, cell: Cell) -> impl Display {
        from_fn(move |out| out.write_str(&self.listing.cells[&(table, cell)]))
    }

    fn value(self, id: ValueId) -> impl Display {
        from_fn(move |out| match self.function.values[id].role {
            Role::Constant(i64::MAX) => out.write_str("max"),
            Role::Constant(constant) => write!(out, "{constant}"),
            Role::Result => write!(out, "v{}", id.0),
            Role::Variable(None) => write!(out, "${}", id.0),
            Role::Variable(Some(cell)) => write!(out, "${}", self.cell(self.function.table(id), cell)),
        })
    }

    fn values(self, ids: impl IntoIterator<Item = ValueId>) -> String {
        ids.into_iter().map(|id| self.value(id).to_string()).collect::<Vec<_>>().join(", ")
    }

    fn results(self, out: Settled<ValueId>) -> String {
        self.values([out.value, out.extra, out.faults].into_iter().filter(|&id| id != ValueId::ZERO))
    }

    fn given(self, truth: ValueId) -> String {
        if truth == ValueId::TRUE { String::new() } else { format!(" if {}", self.value(truth)) }
    }

    fn linear(self, sum: Linear) -> String {
        let term = |&(value, factor): &(ValueId, i64)| match factor {
            1 => self.value(value).to_string(),
            _ => format!("{factor} * {}", self.value(value)),
        };
        let mut parts: Vec<_> = sum.terms.iter().filter(|term| term.0 != ValueId::ZERO).map(term).collect();
        parts.extend((sum.constant != 0 || parts.is_empty()).then(|| sum.constant.to_string()));
        if sum.divisor == 1 {
            parts.join(" + ")
        } else {
            format!("({}) / {}", parts.join(" + "), sum.divisor)
        }
    }

    fn term(self, id: TermId) -> String {
        let call = |name: &dyn fmt::Debug, terms: &[TermId]| {
            let operands: Vec<_> = terms.iter().map(|&term| self.term(term)).collect();
            format!("{}({})", format!("{name:?}").to_lowercase(), operands.join(", "))
        };
        match self.function.terms[id] {
            Term::Constant(expr) => {
                self.listing.model.graph.exprs.constant(expr).map(|it| it.to_string()).unwrap_or_default()
            }
            Term::Whole { value, .. } | Term::Truth { value, .. } | Term::Scaled { numerator: value, .. } => {
                self.value(value).to_string()
            }
            Term::Real(words) => format!("real({})", self.values(words)),
            Term::Now => "now".into(),
            Term::Lookup(lookup, key) => format!("lookup{}({})", lookup.0, self.term(key)),
            Term::Unary(op, operand) => call(&op, &[operand]),
            Term::Binary(op, left, right) => call(&op, &[left, right]),
            Term::If(test, then, otherwise) => call(&format_args!("if"), &[test, then, otherwise]),
            Term::Bonus(amount, bonus) => format!("bonus({}, {})", self.value(amount), self.term(bonus)),
        }
    }

    fn formula(self, Formula { fast, doubt, exact }: Formula) -> String {
        match doubt {
            ValueId::ZERO => self.linear(fast),
            ValueId::TRUE => format!("exactly {}", self.term(exact)),
            _ => format!("{}, or exactly {} if {}", self.linear(fast), self.term(exact), self.value(doubt)),
        }
    }

    fn leg(self, leg: &Leg) -> String {
        let end = |end: Option<End>, none, bound| match end {
            None => String::from(none),
            Some(end) if end.is_real => format!("figures {}", self.value(end.amount)),
            Some(end) if self.function.constant(end.limit) == Some(bound) => {
                self.value(end.amount).to_string()
            }
            Some(end) => format!("{}[{}]", self.value(end.amount), self.value(end.limit)),
        };
        let rate = match leg.is_real {
            true => format!("real({})", self.values([leg.rate, leg.scale])),
            false => self.value(leg.rate).to_string(),
        };
        format!("{} -{rate}-> {}", end(leg.origin, "_", 0), end(leg.target, "_", i64::MAX))
    }

    fn legs(self, legs: &[Leg]) -> String {
        legs.iter().map(|leg| self.leg(leg)).collect::<Vec<_>>().join(", ")
    }

    fn turn(self, it: &Move) -> String {
        let model = self.listing.model;
        let who = match it.order.mover {
            Mover::Actor(actor) => model.graph.node_path(model.wiring.actors[actor].node),
            Mover::Flow(_) => "flow".into(),
        };
        let (dry, how) = (if it.is_dry { "would " } else { "" }, if it.is_all { "all" } else { "any" });
        format!("{} = {who} {dry}move {how} {}{}", self.value(it.out), self.legs(&it.legs), self.given(it.go))
    }

    fn op(self, inst: &Inst) -> impl Display {
        from_fn(move |out| self.write(&inst.op, inst.table, out))
    }

    fn write(self, op: &Op, table: TableId, to: &mut Formatter<'_>) -> fmt::Result {
        let (graph, value) = (&self.listing.model.graph, |id| self.value(id));
        let word = |name: &dyn fmt::Debug| format!("{name:?}").to_lowercase();
        match *op {
            Op::Load { out, cell } => {
                write!(to, "{} = load {}", value(out), self.cell(self.function.table(out), cell))
            }
            Op::Input { out, input } => write!(to, "{} = {}", value(out), word(&input)),
            Op::Recall { numerator, exact, function } => {
                write!(to, "{} = recall f{}", self.values([numerator, exact]), function.0)
            }
            Op::Copy { out, from } => write!(to, "{} = {}", value(out), value(from)),
            Op::Binary { out, op, left, right } => {
                write!(to, "{} = {} {}", value(out), word(&op), self.values([left, right]))
            }
            Op::Select { out, test, then, otherwise } => {
                write!(to, "{} = select {}", value(out), self.values([test, then, otherwise]))
            }
            Op::Linear { out, sum } => write!(to, "{} = {}", value(out), self.linear(sum)),
            Op::Settle { out, purpose, formula } => {
                let purpose = match purpose {
                    Purpose::Carry(remainder) => format!("carry {} +", value(remainder)),
                    Purpose::Truth(test) => word(&test),
                    other => word(&other),
                };
                write!(to, "{} = {purpose} {}", self.results(out), self.formula(formula))
            }
            Op::Draw(Draw { out, dice, operands, given, .. }) => {
                write!(
                    to,
                    "{} = {} {}{}",
                    self.results(out),
                    word(&dice),
                    self.values(operands),
                    self.given(given)
                )
            }
            Op::Precedes { out, first, second } => {
                write!(to, "{} = precedes {:04x}, {:04x}", value(out), first.key as u16, second.key as u16)
            }
            Op::Lookup { out, key, ref numerators } => {
                write!(to, "{} = lookup{} {}", value(out), numerators.lookup.0, value(key))
            }
            Op::EvaluateRate { out, .. } => write!(to, "{} = evaluate", self.results(out)),
            Op::Evaluate { numerator, exact, .. } => {
                write!(to, "{} = evaluate", self.values([numerator, exact]))
            }
            Op::StartFigures(pool) => {
                write!(to, "{} = figures of {}", value(pool.figures), value(pool.amount[0]))
            }
            Op::Recount(ref it) => {
                let (amount, outputs, inputs) =
                    (value(it.pool.amount[0]), self.legs(&it.outputs), self.legs(&it.inputs));
                write!(to, "recount {amount} out ({outputs}) in ({inputs})")
            }
            Op::Fold(ref it) => {
                let (so_far, term) = (value(it.numerator), self.formula(it.formula));
                write!(
                    to,
                    "{so_far} = {} {so_far}, {term}{}{}",
                    word(&it.op),
                    self.given(it.counts),
                    self.given(it.given)
                )
            }
            Op::Any { into, from } => write!(to, "{} |= {}", value(into), value(from)),
            Op::Every { holds, faults, truth, from_faults } => {
                write!(to, "{} &= {}", self.values([holds, faults]), self.values([truth, from_faults]))
            }
            Op::Sum { numerator, formula, given, .. } => {
                write!(to, "{} += {}{}", value(numerator), self.formula(formula), self.given(given))
            }
            Op::Store { cell, from } => write!(to, "store {} = {}", self.cell(table, cell), value(from)),
            Op::Move(ref it) => to.write_str(&self.turn(it)),
            Op::Contest(ref contest) => {
                write!(to, "contest by {}", if contest.is_by_lot { "lot" } else { "place" })?;
                contest.moves.iter().try_for_each(|it| write!(to, "\n      {}", self.turn(it)))
            }
            Op::ServeCopies(ref gates) => {
                to.write_str("serve by place")?;
                gates.iter().try_for_each(|gate| {
                    write!(to, "\n      {}: {}", value(gate.held), self.legs(&gate.outputs))
                })
            }
            Op::Serve(ref gate) => write!(to, "serve {}: {}", value(gate.held), self.legs(&gate.outputs)),
            Op::Enter { delay, amount, .. } => {
                write!(to, "enter {} {}", graph.node_path(delay), value(amount))
            }
            Op::End { given } => write!(to, "end{}", self.given(given)),
            Op::Resize { table, left, arrived, ref firsts } => {
                let pool = graph.tables[table].pool.map(|pool| graph.node_path(pool)).unwrap_or_default();
                write!(
                    to,
                    "resize {pool} -{} +{} ({})",
                    value(left),
                    value(arrived),
                    self.values(firsts.iter().copied())
                )
            }
            Op::Report { faults, given, .. } => write!(to, "report {}{}", value(faults), self.given(given)),
            Op::Acted { node, given, ref amounts } => {
                write!(
                    to,
                    "acted {} {}{}",
                    graph.node_path(node),
                    self.values(amounts.iter().copied()),
                    self.given(given)
                )
            }
            Op::Fail { assertion, given } => {
                write!(to, "fail {}{}", graph.assertions[assertion].name, self.given(given))
            }
            Op::Refuse { given, .. } => write!(to, "refuse{}", self.given(given)),
            Op::Try(ref trial) => write!(to, "try {}{}", self.legs(&trial.legs), self.given(trial.given)),
        }
    }
}
