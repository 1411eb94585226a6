//! Writes out a persona's rules, once for each member of the families that they name.

use super::directory::Owner;
use super::loops::Step;
use super::names::Meaning;
use super::paths::Part;
use super::tasks::{Declaration, Declared};
use super::terms::{Failure, Known, Need, Term};
use super::{Context, Expander};
use crate::diagnostic::flaw;
use crate::graph::Span;
use crate::number::Binary;
use crate::syntax::{
    Clause, Expression, Given, Label, Loop, MAX_NESTING, MemberKind, Name, Op, Path, Range, Rule, Statement,
    Subscript, Symbol,
};

/// One of the things that a path stands for.
#[derive(Clone, Default)]
struct Way<'t> {
    names: Vec<Name>,
    /// What each name that the path gives stands for, with the subscript if it stands for one.
    bindings: Vec<(Symbol, Meaning, Option<Symbol>)>,
    /// Each subscript that is not constant, with what it must be.
    wanted: Vec<(Subscript, Known)>,
    labels: Vec<Label>,
    /// How many instance pools it has entered.
    depth: u32,
    /// Those of the action at its end.
    parameters: &'t [Loop],
    holder: Option<Holder>,
}

/// The innermost instance, or instance pool, on a path.
#[derive(Clone)]
pub(super) struct Holder {
    definition: Owner,
    names: Vec<Name>,
}

/// A subscript in the declaration of a family's member.
#[derive(Clone, Copy)]
struct Key {
    symbol: Symbol,
    known: Known,
    /// That of the loop, if the subscript is just that.
    name: Option<Name>,
}

impl<'t> Expander<'t, '_> {
    pub(super) fn persona(&mut self) {
        let persona = &self.written.persona;
        for &(name, body) in &persona.lets {
            self.bindings.push(name.symbol, Meaning::Formula(body));
        }
        for rule in &persona.rules {
            let clauses = self.settle(Context { in_action: true, ..Context::default() }, |this| {
                let clauses = this.clauses(&rule.clauses[0]);
                this.bindings.truncate(persona.lets.len());
                this.holder = None;
                clauses.map_err(|failure| this.report_now(failure)).unwrap_or_default()
            });
            self.tree.persona.rules.push(Rule { clauses, ..*rule });
        }
        self.bindings.truncate(0);
    }

    /// A persona's `let`, in which its own name is the model's.
    pub(super) fn formula(&mut self, name: Name, body: Expression) -> Term {
        let (bindings, hidden) = (self.bindings.len(), self.declared_meaning(name));
        self.bindings.push(name.symbol, hidden);
        let term = self.inner_term(body, Need::Anything);
        self.bindings.truncate(bindings);
        term
    }

    /// The instance that a subscript names, as the `t` of `towers[t].xp` may.
    pub(super) fn instance_in(&mut self, part: Part) -> Option<Symbol> {
        let Part::Subscript(subscript) = part else { return None };
        let name = self.lone_name(subscript.expression)?;
        if let Meaning::Instance(local) = self.meaning(name) { Some(local) } else { None }
    }

    /// A name that means nothing else may be a member beside the rule's node, as in `fire towers.sell least xp`.
    pub(super) fn path_through_holder(&mut self, name: Name) -> Option<(Name, Vec<Part>)> {
        let holder = self.holder.as_ref().filter(|_| self.is_beside_node(name))?;
        let mut names = holder.names.iter().chain([&name]).map(|it| Name::new(it.symbol, name.span));
        // It differs between the members of a family, as a subscript does.
        self.budget.reads += 1;
        Some((names.next()?, names.map(Part::Name).collect()))
    }

    fn is_beside_node(&self, name: Name) -> bool {
        let declares = |holder: &Holder| !self.directory.entries(holder.definition, name.symbol).is_empty();
        self.holder.as_ref().is_some_and(declares) && &**self.written.word(name) != "now"
    }

    fn lone_name(&self, expression: Expression) -> Option<Name> {
        let [(Op::Read(path), _)] = *self.written.ops(expression) else { return None };
        let &[name] = self.written.segments(path) else { return None };
        self.written.subscripts(name).is_empty().then_some(name)
    }

    /// A name that means nothing yet, and so is the rule's own for whatever it chooses.
    fn new_name(&mut self, expression: Expression) -> Option<Name> {
        let name = self.lone_name(expression)?;
        (matches!(self.meaning(name), Meaning::Undeclared) && &**self.written.word(name) != "now")
            .then_some(name)
    }

    fn clauses(&mut self, written: &Clause) -> Result<Vec<Clause>, Failure> {
        let (ways, bindings) = (self.ways(written.node)?, self.bindings.len());
        let clause = |way| {
            self.bindings.truncate(bindings);
            self.clause(written, way)
        };
        ways.into_iter().map(clause).collect()
    }

    fn clause(&mut self, written: &Clause, mut way: Way<'t>) -> Result<Clause, Failure> {
        way.bindings.iter().for_each(|&(name, meaning, _)| self.bindings.push(name, meaning));
        self.holder = way.holder.take();
        let arguments = self.arguments(written, &mut way)?;
        let reads = self.budget.reads;
        let when = written.when.map(|when| self.expression(when, Need::Truth));
        let when_reads_subscript = self.budget.reads != reads;
        let mut filters: Vec<_> =
            way.wanted.iter().map(|&(subscript, key)| self.is_key(subscript, key)).collect();
        filters.extend(written.filters.iter().map(|&filter| self.expression(filter, Need::Truth)));
        Ok(Clause {
            node: self.tree.path_of(&way.names),
            arguments,
            when,
            filters,
            times: self.number(written.times),
            key: self.number(written.key),
            labels: way.labels,
            when_reads_subscript,
        })
    }

    /// `subscript == key`.
    fn is_key(&mut self, Subscript { expression, span, .. }: Subscript, key: Known) -> Expression {
        let (left, start) = (self.term(expression, Need::Anything), self.ops.len());
        let right = match key {
            Known::Number(value) => self.put_number(start, value, span),
            Known::Word(word) => self.put(start, Op::Word(word), span, key),
            Known::Cell(cell) | Known::Row(cell) => self.put(start, Op::Cell(cell), span, key),
            Known::Varying(_) | Known::Unknown => self.put_failure(start, None, span),
        };
        let term = self.operation(Op::Binary(Binary::Equal), span, &mut vec![left, right]);
        self.finish(term, span)
    }

    /// Where none are written, each goes by the name of its parameter.
    fn arguments(&mut self, written: &Clause, way: &mut Way<'t>) -> Result<Option<Vec<Given>>, Failure> {
        let Some(arguments) = &written.arguments else {
            for (place, parameter) in way.parameters.iter().enumerate() {
                self.name_argument(parameter.name, place, way);
            }
            return Ok(None);
        };
        let mut all = arguments.clone();
        for (place, (argument, parameter)) in all.iter_mut().zip(way.parameters).enumerate() {
            let Given::Value(expression) = *argument else { continue };
            let is_instance = matches!(parameter.range, Range::Over(_));
            // Where nothing would choose a number, an unknown name is more likely misspelt.
            let is_chosen = |name: &Name| {
                is_instance
                    || written.key.is_some()
                    || !written.filters.is_empty()
                    || name.symbol == parameter.name.symbol
            };
            let name = self.new_name(expression).filter(|&name| is_instance || !self.is_beside_node(name));
            if let Some(name) = name.filter(is_chosen) {
                self.name_argument(name, place, way);
                *argument = Given::Open(None);
            } else if is_instance {
                *argument = Given::Open(Some(self.pool_of_argument(expression, place, way)?));
            }
        }
        // A number may read the instances, wherever those stand.
        for argument in &mut all {
            if let Given::Value(expression) = argument {
                *expression = self.expression(*expression, Need::Number);
            }
        }
        Ok(Some(all))
    }

    fn name_argument(&mut self, name: Name, place: usize, way: &mut Way<'t>) {
        let local = self.tree.words.fresh(self.written.word(name).clone());
        let is_instance = matches!(way.parameters[place].range, Range::Over(_));
        self.bindings
            .push(name.symbol, if is_instance { Meaning::Instance(local) } else { Meaning::Local(local) });
        let name = Some(Name::new(local, name.span));
        way.labels.push(Label { parameter: Some(place), depth: None, name, number: None });
    }

    fn pool_of_argument(
        &mut self,
        written: Expression,
        place: usize,
        way: &mut Way<'t>,
    ) -> Result<Path, Failure> {
        let ways = match *self.written.ops(written) {
            [(Op::Read(path), _)]
                if matches!(
                    self.meaning(self.written.segments(path)[0]),
                    Meaning::Member(_) | Meaning::Undeclared | Meaning::Unknown
                ) =>
            {
                self.ways(path)?
            }
            _ => Vec::new(),
        };
        let [found] = &ways[..] else {
            let message = format!("`{}` takes an instance", self.written.word(way.parameters[place].name));
            let help = "name one, as in `chests[1]`, or write a new name for the one that the rule chooses";
            return Err(self.failure(flaw!(BadArguments, written.span, message, help)));
        };
        found.bindings.iter().for_each(|&(name, meaning, _)| self.bindings.push(name, meaning));
        way.labels.extend(found.labels.iter().map(|&label| Label { parameter: Some(place), ..label }));
        way.wanted.extend(&found.wanted);
        Ok(self.tree.path_of(&found.names))
    }

    fn ways(&mut self, path: Path) -> Result<Vec<Way<'t>>, Failure> {
        let ((first, parts), mut ways) = (super::paths::parts(self.written, path), Vec::new());
        self.enter(Owner::TOP, first, &parts, Way::default(), &mut ways).map(|()| ways)
    }

    /// Follows a name that `owner` should declare. A path that goes astray is left for the builder to report.
    fn enter(
        &mut self,
        owner: Owner,
        name: Name,
        rest: &[Part],
        mut way: Way<'t>,
        ways: &mut Vec<Way<'t>>,
    ) -> Result<(), Failure> {
        way.names.push(name);
        match self.declared(owner, name) {
            Declared::Member(declaration) if way.names.len() <= MAX_NESTING => {
                self.pass(declaration, rest, way, ways)
            }
            Declared::Family if way.names.len() <= MAX_NESTING => {
                self.branch_out(owner, name, rest, &way, ways)
            }
            Declared::Unknown => Err(None),
            _ => {
                ways.push(way);
                Ok(())
            }
        }
    }

    /// The definition that a member is an instance or an instance pool of.
    fn definition_of(&self, declaration: Declaration) -> Option<Owner> {
        let owner = self.directory.positions[declaration.statement].owner;
        self.directory.definition(owner, self.member(declaration).instantiation()?.definition.symbol)
    }

    fn pass(
        &mut self,
        declaration: Declaration,
        mut rest: &[Part],
        mut way: Way<'t>,
        ways: &mut Vec<Way<'t>>,
    ) -> Result<(), Failure> {
        let (kind, definition) = (&self.member(declaration).kind, self.definition_of(declaration));
        if let MemberKind::Node(node) = kind {
            way.parameters = node.options.action.as_ref().map_or(&[], |action| &action.parameters);
            way.depth += u32::from(definition.is_some());
            if let (Some(_), [Part::Subscript(subscript), after @ ..]) = (definition, rest) {
                self.label_instance(*subscript, &mut way)?;
                rest = after;
            }
        }
        match (rest, definition) {
            ([Part::Name(name), rest @ ..], Some(definition)) => {
                way.holder = Some(Holder { definition, names: way.names.clone() });
                return self.enter(definition, *name, rest, way, ways);
            }
            ([Part::Subscript(subscript), ..], _) => {
                let message = "only a family or an instance pool takes a subscript";
                return Err(self.failure(flaw!(BadSubscript, subscript.span, message)));
            }
            _ => {}
        }
        way.names.extend(
            rest.iter().filter_map(|part| if let Part::Name(name) = part { Some(name) } else { None }),
        );
        ways.push(way);
        Ok(())
    }

    /// The `[2]` or `[t]` after an instance pool.
    fn label_instance(&mut self, subscript: Subscript, way: &mut Way<'t>) -> Result<(), Failure> {
        let mut label = Label { parameter: None, depth: Some(way.depth), name: None, number: None };
        if let Some(name) = self.new_name(subscript.expression) {
            let local = self.tree.words.fresh(self.written.word(name).clone());
            way.bindings.push((name.symbol, Meaning::Instance(local), None));
            label.name = Some(Name::new(local, name.span));
        } else {
            let number =
                self.constant(subscript.expression, Need::Number, "an instance's number must be constant")?;
            label.number = number.as_whole().filter(|&number| number > 0).map(i64::unsigned_abs);
            if label.number.is_none() {
                return Err(self.failure(flaw!(
                    BadSubscript,
                    subscript.span,
                    "instances are numbered 1, 2, 3 and so on"
                )));
            }
        }
        way.labels.push(label);
        Ok(())
    }

    /// Goes on with each member of a family that the path allows.
    fn branch_out(
        &mut self,
        owner: Owner,
        family: Name,
        rest: &[Part],
        way: &Way<'t>,
        ways: &mut Vec<Way<'t>>,
    ) -> Result<(), Failure> {
        let (members, count) = (self.members(owner, family)?, ways.len());
        for (declaration, keys) in &members {
            let (mut way, mut rest, mut so_far) = (way.clone(), Some(rest), family.symbol);
            for &key in keys {
                let Some(parts) = rest else { break };
                let is_key = |this: &Self, word: Symbol| {
                    let member = this.tree.words.joined(so_far, word);
                    member.is_some_and(|it| !matches!(this.declared_member(owner, it), Declared::Nothing))
                };
                let word = match parts.first() {
                    Some(&Part::Name(name)) => Some(name),
                    Some(Part::Subscript(subscript)) => self.new_name(subscript.expression),
                    None => None,
                };
                rest = match (word.filter(|word| is_key(self, word.symbol)), parts) {
                    (Some(word), _) => (word.symbol == key.symbol).then(|| &parts[1..]),
                    (None, [Part::Subscript(subscript), after @ ..]) => {
                        self.fits(*subscript, word, key, &mut way)?.then_some(after)
                    }
                    (None, [_, ..]) if self.definition_of(*declaration).is_none() => None,
                    (None, _) => {
                        key.name.inspect(|&name| bind(name, key, &mut way));
                        rest
                    }
                };
                way.names.push(Name::new(key.symbol, parts.first().map_or(family.span, |part| part.span())));
                so_far = self.tree.words.join(so_far, key.symbol);
            }
            rest.map_or(Ok(()), |rest| self.pass(*declaration, rest, way, ways))?;
        }
        if ways.len() > count {
            return Ok(());
        }
        let span = rest.first().map_or(family.span, |part| part.span());
        Err(self.no_member(family, span, members.iter().map(|(_, keys)| keys[0].symbol).collect()))
    }

    /// Whether a subscript may stand for a key. `name` is the subscript, if that is a new name.
    fn fits(
        &mut self,
        subscript: Subscript,
        name: Option<Name>,
        key: Key,
        way: &mut Way<'t>,
    ) -> Result<bool, Failure> {
        if let Some(name) = name {
            let earlier = way.bindings.iter().find(|it| it.0 == name.symbol).map(|it| it.2);
            bind(name, key, way);
            return Ok(earlier.is_none_or(|earlier| earlier == Some(key.symbol)));
        }
        let symbol = self.subscript(subscript)?;
        if symbol == Symbol::CHOSEN {
            self.ops.clear();
            way.wanted.push((subscript, key.known));
        }
        Ok(symbol == Symbol::CHOSEN || symbol == key.symbol)
    }

    fn no_member(&mut self, family: Name, span: Span, keys: Vec<Symbol>) -> Failure {
        let (family, written) = (self.written.word(family), self.report.texts.slice(span));
        let help = self.report.speller.suggest(written, keys.iter().map(|&key| &**self.tree.words.text(key)));
        self.failure(flaw!(
            UnknownName,
            span,
            format!("the family `{family}` has no member `{written}`"),
            help
        ))
    }

    /// The members that a family has in the final model, each with its subscripts.
    fn members(&mut self, owner: Owner, family: Name) -> Result<Vec<(Declaration, Vec<Key>)>, Failure> {
        let (here, mut members) = (self.here, Vec::new());
        for &statement in self.directory.entries(owner, family.symbol) {
            let Statement::Member(member) = &self.written.statements[statement] else { continue };
            for turn in self.turns_around(statement, member.name) {
                let declaration = Declaration { statement, turn };
                self.here = self.context(declaration);
                let keys = self.written.subscripts(member.name).iter().map(|&it| self.declared_key(it));
                let keys = keys.collect::<Result<Vec<_>, _>>();
                self.here = here;
                let keys = keys?;
                let symbol =
                    keys.iter().fold(family.symbol, |so_far, key| self.tree.words.join(so_far, key.symbol));
                if !keys.is_empty()
                    && matches!(self.declared_member(owner, symbol), Declared::Member(it) if it == declaration)
                {
                    members.push((declaration, keys));
                }
            }
        }
        Ok(members)
    }

    fn declared_key(&mut self, subscript: Subscript) -> Result<Key, Failure> {
        let symbol = self.subscript(subscript)?;
        let term = self.inner_term(subscript.expression, Need::Anything);
        self.ops.truncate(term.start);
        let name = self
            .lone_name(subscript.expression)
            .filter(|&name| matches!(self.meaning(name), Meaning::Step(_)));
        Ok(Key { symbol, known: term.known, name })
    }
}

fn bind(name: Name, key: Key, way: &mut Way<'_>) {
    let meaning = match key.known {
        Known::Cell(cell) | Known::Row(cell) => Meaning::Step(Step::Row(cell)),
        Known::Number(number) => Meaning::Step(Step::Whole(number.cut().0)),
        _ => Meaning::Word(key.symbol),
    };
    way.bindings.push((name.symbol, meaning, Some(key.symbol)));
}
