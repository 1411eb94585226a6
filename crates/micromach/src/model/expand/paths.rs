//! Writes out paths and declared names: their subscripts, and the cells that they lead to.

use smallvec::SmallVec;

use super::Expander;
use super::budget::Cost;
use super::directory::Owner;
use super::names::Meaning;
use super::tasks::Declared;
use super::terms::{Failure, Known, Need, Term};
use crate::diagnostic::{Advice, Flaw, flaw, report};
use crate::graph::Span;
use crate::model::tables::Datum;
use crate::number::Value;
use crate::syntax::{Cell, MemberKind, Name, Op, Path, Statement, Subscript, Symbol, Tree, join};

/// What follows the first name of a path.
#[derive(Clone, Copy)]
pub(super) enum Part {
    Name(Name),
    Subscript(Subscript),
}

type Names = SmallVec<[Name; 4]>;

impl Part {
    pub fn span(self) -> Span {
        match self {
            Self::Name(Name { span, .. }) | Self::Subscript(Subscript { span, .. }) => span,
        }
    }
}

/// A path's first name, and what follows it.
pub(super) fn parts(tree: &Tree, path: Path) -> (Name, Vec<Part>) {
    let (names, mut parts) = (tree.segments(path), Vec::new());
    for (index, &name) in names.iter().enumerate() {
        parts.extend((index > 0).then_some(Part::Name(Name::new(name.symbol, name.span))));
        parts.extend(tree.subscripts(name).iter().copied().map(Part::Subscript));
    }
    (Name::new(names[0].symbol, names[0].span), parts)
}

impl Expander<'_, '_> {
    /// Whether it has no subscripts, and starts with a member of its own definition.
    pub(super) fn is_plain_path(&mut self, path: Path) -> bool {
        let names = self.written.segments(path);
        names.iter().all(|&name| self.written.subscripts(name).is_empty())
            && matches!(self.meaning(names[0]), Meaning::Member(owner) if owner == self.here.owner)
    }

    pub(super) fn read(&mut self, path: Path) -> Result<Term, Failure> {
        let ((first, parts), span, start) =
            (parts(self.written, path), self.written.span(path), self.ops.len());
        self.spend(Cost::terms(parts.len() as u64), span);
        for place in (0..if self.here.in_action { parts.len() } else { 0 }).rev() {
            if let Some(local) = self.instance_in(parts[place]) {
                let instance = Name::new(local, join(first.span, parts[place].span()));
                return Ok(self.member_path(instance, &parts[place + 1..])?.0);
            }
        }
        match self.meaning(first) {
            Meaning::Step(step) => {
                let term = self.put_step(step, span);
                self.column(term, &parts, span)
            }
            Meaning::Parameter(place, known) => {
                self.budget.reads += 1;
                let term = match known {
                    Known::Number(value) => self.put_number(start, value, span),
                    _ => self.put(start, Op::Argument(place), span, known),
                };
                self.refuse_parts(&parts).map(|()| term)
            }
            Meaning::Local(local) | Meaning::Instance(local) => {
                Ok(self.member_path(Name::new(local, first.span), &parts)?.0)
            }
            Meaning::Word(word) => {
                self.budget.reads += 1;
                self.refuse_parts(&parts).map(|()| self.put(start, Op::Word(word), span, Known::Word(word)))
            }
            Meaning::Formula(body) => {
                let term = self.formula(first, body);
                self.column(term, &parts, span)
            }
            Meaning::Table(table) => self.table_path(table, &parts, span),
            Meaning::Function(_) => Err(self.not_a_value(first, "a function", "(…)")),
            Meaning::Member(owner) => self.read_member(Some(owner), first, &parts),
            Meaning::Undeclared => match self.path_through_holder(first) {
                Some((outermost, within)) => Ok(self.member_path(outermost, &[within, parts].concat())?.0),
                None => self.read_member(None, first, &parts),
            },
            Meaning::Unknown => Err(None),
        }
    }

    pub(super) fn active(&mut self, path: Path, span: Span) -> Result<Term, Failure> {
        let term = self.read(path)?;
        match self.ops.last_mut() {
            Some(last @ &mut (Op::Read(path), _)) => *last = (Op::Active(path), span),
            _ if matches!(term.known, Known::Unknown) => return Ok(term),
            _ => return Err(self.failure(flaw!(NotANode, span, "only a node can be active"))),
        }
        Ok(Term { known: Known::Varying(span), ..term })
    }

    fn not_a_value(&mut self, name: Name, what: &str, usage: &str) -> Failure {
        let word = self.written.word(name);
        self.failure(flaw!(
            WrongValue,
            name.span,
            format!("`{word}` is {what}, and has no value"),
            format!("write `{word}{usage}`")
        ))
    }

    fn refuse_parts(&mut self, parts: &[Part]) -> Result<(), Failure> {
        let Some(part) = parts.first() else { return Ok(()) };
        let help = "only a table's row has columns; to look a word up, write `table[word].column`";
        Err(self.failure(flaw!(NoMembers, part.span(), "a number or a cell has no members", help)))
    }

    /// A path whose first name `owner` declares, if anything does.
    fn read_member(&mut self, owner: Option<Owner>, first: Name, parts: &[Part]) -> Result<Term, Failure> {
        let (term, names) = self.member_path(first, parts)?;
        let (span, is_own) =
            (self.ops[self.ops.len() - 1].1, owner == Some(self.here.owner) && !self.here.is_lent);
        let known = owner.map_or(term.known, |owner| self.value_at(owner, &names, is_own, span));
        match known {
            _ if is_own => Ok(Term { known, ..term }),
            Known::Number(value) => Ok(self.put_number(term.start, value, span)),
            Known::Unknown => Err(None),
            _ if parts.is_empty()
                && &**self.written.word(first) == "now"
                && owner != Some(self.here.owner) =>
            {
                Ok(self.put(term.start, Op::Now, span, Known::Varying(span)))
            }
            _ if self.here.is_lent => Err(self.not_lent(span)),
            _ => Ok(term),
        }
    }

    /// Gives a path's term, as if it were no constant, and its names.
    fn member_path(&mut self, first: Name, parts: &[Part]) -> Result<(Term, Names), Failure> {
        let (start, names) = (self.ops.len(), self.names(first, parts)?);
        let path = self.tree.path_of(&names);
        let span = self.tree.span(path);
        self.ops.push((Op::Read(path), span));
        let is_delicate = parts.iter().any(|part| matches!(part, Part::Subscript(_)));
        Ok((Term { known: Known::Varying(span), start, is_delicate }, names))
    }

    /// In an action, a subscript that is not known stays behind as an operand.
    fn names(&mut self, first: Name, parts: &[Part]) -> Result<Names, Failure> {
        let mut names = Names::from_slice(&[first]);
        for &part in parts {
            names.push(match part {
                Part::Name(name) => name,
                Part::Subscript(subscript) => Name::new(self.subscript(subscript)?, subscript.span),
            });
        }
        Ok(names)
    }

    pub(super) fn subscript(&mut self, subscript: Subscript) -> Result<Symbol, Failure> {
        let term = self.inner_term(subscript.expression, Need::Anything);
        let text = match term.known {
            Known::Varying(_) if self.here.in_action => return Ok(Symbol::CHOSEN),
            Known::Varying(_) | Known::Unknown => {
                return Err(self.not_constant(term, "outside an action a subscript must be constant"));
            }
            known => self.subscript_text(known, subscript.span),
        };
        self.ops.truncate(term.start);
        text.map(|text| self.tree.words.intern(&text)).map_err(|flaw| self.failure(flaw))
    }

    fn subscript_text(&self, known: Known, span: Span) -> Result<String, Flaw> {
        let datum = match known {
            Known::Cell(cell) | Known::Row(cell) => {
                return self
                    .tables
                    .datum(cell)?
                    .subscript()
                    .ok_or_else(|| self.tables.unfit(cell, "a word or a whole number"));
            }
            Known::Number(value) => Datum::Number(value),
            Known::Word(word) => Datum::of_string(self.tree.words.text(word)),
            Known::Varying(_) | Known::Unknown => Datum::Empty,
        };
        datum
            .subscript()
            .ok_or_else(|| flaw!(BadSubscript, span, "a subscript must be a word or a whole number"))
    }

    /// The value of the constant `let` that these names lead to, if they lead to one.
    fn value_at(&mut self, mut owner: Owner, names: &[Name], may_enter: bool, span: Span) -> Known {
        let (mut symbol, mut declared) = (names[0].symbol, self.declared(owner, names[0]));
        for &name in &names[1..] {
            declared = match declared {
                Declared::Family => {
                    let Some(member) = self.tree.words.joined(symbol, name.symbol) else {
                        return Known::Varying(span);
                    };
                    symbol = member;
                    self.declared_member(owner, member)
                }
                Declared::Member(declaration) if may_enter => {
                    let MemberKind::Instance(instance) = &self.member(declaration).kind else {
                        return Known::Varying(span);
                    };
                    let Some(definition) = self.directory.definition(owner, instance.definition.symbol)
                    else {
                        return Known::Varying(span);
                    };
                    (owner, symbol) = (definition, name.symbol);
                    self.declared(owner, name)
                }
                Declared::Unknown => Declared::Unknown,
                _ => Declared::Nothing,
            };
        }
        match declared {
            Declared::Member(it) if matches!(self.member(it).kind, MemberKind::Let(..)) => {
                self.value_of_let(it, span)
            }
            Declared::Unknown => Known::Unknown,
            Declared::Nothing if self.tree.doubts(symbol) => Known::Unknown,
            _ => Known::Varying(span),
        }
    }

    /// The error of a path in the last term whose first name nothing declares.
    pub(super) fn undeclared_name(&mut self, term: Term) -> Option<Flaw> {
        let first = match self.ops[term.start..] {
            [(Op::Read(path), _)] => self.tree.segments(path)[0],
            _ => return None,
        };
        // The symbol of a local name is not among those of the text.
        if !matches!(self.meaning(first), Meaning::Undeclared) || !self.written.words.has(first.symbol) {
            return None;
        }
        let word = self.written.word(first);
        let help = self.suggest_member(word, |_| true).unwrap_or_else(|| {
            Advice::replacing(format!("for the word, write `\"{word}\"`"), first.span, format!("\"{word}\""))
        });
        Some(flaw!(UnknownName, first.span, format!("there is no constant or loop called `{word}`"), help))
    }

    /// "did you mean …?", among the members of this kind that the expression can see.
    pub(super) fn suggest_member(
        &mut self,
        word: &str,
        is_wanted: fn(&MemberKind) -> bool,
    ) -> Option<Advice> {
        let (written, owner) = (self.written, self.here.owner);
        let statements = written.statements.iter().zip(&self.directory.positions).take(10_000);
        let names = statements.filter_map(|(statement, position)| match statement {
            Statement::Member(member)
                if [owner, Owner::TOP].contains(&position.owner) && is_wanted(&member.kind) =>
            {
                Some(&**written.word(member.name))
            }
            _ => None,
        });
        self.report.speller.suggest(word, names.filter(|&name| name != word))
    }

    /// A path whose first name is a table's.
    fn table_path(&mut self, table: u32, parts: &[Part], span: Span) -> Result<Term, Failure> {
        let key = match parts.first() {
            Some(&Part::Name(name)) => {
                let word = self.tree.words.intern(&crate::sheet::word(self.written.word(name)));
                self.put(self.ops.len(), Op::Word(word), name.span, Known::Word(word))
            }
            Some(Part::Subscript(subscript)) => self.inner_term(subscript.expression, Need::Anything),
            None => {
                let word = self.report.texts.slice(span);
                let help =
                    format!("read a cell, `{word}[key].column`, or go over its rows, `for row in {word}`");
                return Err(self.failure(flaw!(
                    WrongValue,
                    span,
                    format!("`{word}` is a table, and has no value"),
                    help
                )));
            }
        };
        let row = self.row(table, key, parts[0].span(), span).map_err(|flaw| self.failure(flaw))?;
        self.column(row, &parts[1..], span)
    }

    fn row(&mut self, table: u32, key: Term, key_span: Span, span: Span) -> Result<Term, Flaw> {
        let (tables, rows) = (self.tables, &self.tables[table]);
        rows.check_keys()?;
        let row = match key.known {
            Known::Word(word) => {
                Some(rows.needed_row(self.tree.words.text(word), key_span, &mut self.report.speller)?)
            }
            Known::Cell(cell) | Known::Row(cell) if rows.wholes.is_empty() => {
                Some(tables.row_named_in(table, cell)?)
            }
            Known::Cell(cell) | Known::Row(cell) => rows.row_up_to(tables.number(cell)?),
            Known::Number(value) => rows.check_number_key(key_span).map(|()| rows.row_up_to(value))?,
            Known::Varying(_) | Known::Unknown => None,
        };
        if let Some(row) = row {
            let cell = Cell { table, row, column: 0 };
            return Ok(self.put(key.start, Op::Cell(cell), span, Known::Row(cell)));
        }
        self.ops.push((Op::Row(table), span));
        let is_open = matches!(key.known, Known::Varying(_) | Known::Unknown);
        Ok(Term { known: if is_open { key.known } else { Known::Number(Value::undefined()) }, ..key })
    }

    /// What the rest of a path reads of a row.
    fn column(&mut self, row: Term, parts: &[Part], span: Span) -> Result<Term, Failure> {
        let is_left_to_builder = matches!(self.ops.last(), Some((Op::Row(_), _)));
        match (row.known, parts) {
            (Known::Row(cell), &[Part::Name(name), ref rest @ ..]) => {
                let column = self.tables[cell.table].column(
                    self.written.word(name),
                    name.span,
                    &mut self.report.speller,
                );
                let cell = Cell { column: column.map_err(|flaw| self.failure(flaw))?, ..cell };
                self.refuse_parts(rest)?;
                Ok(self.put(row.start, Op::Cell(cell), span, Known::Cell(cell)))
            }
            (_, &[Part::Name(name), ref rest @ ..]) if is_left_to_builder => {
                self.ops.push((Op::Column(name.symbol), name.span));
                self.refuse_parts(rest).map(|()| row)
            }
            _ => self.refuse_parts(parts).map(|()| row),
        }
    }

    /// A path of a `moved`, which need not lead anywhere.
    pub(super) fn moved_path(&mut self, path: Path) -> Option<Path> {
        let (first, parts) = parts(self.written, path);
        let names = self.names(first, &parts).map_err(|failure| self.report_now(failure)).ok()?;
        Some(self.tree.path_of(&names))
    }

    /// A declared name with its subscripts in it.
    pub(super) fn declared_name(&mut self, name: Name) -> Option<Name> {
        let (subscripts, mut symbol) = (self.written.subscripts(name), name.symbol);
        if let Some(first) = subscripts.first().filter(|first| first.is_dotted)
            && !self.directory.is_family(self.here.owner, symbol)
        {
            let message =
                format!("`{}` is no family, so this name cannot have a dot", self.written.word(name));
            let help = "a declared name has no dots; declare a member inside its definition";
            report!(self.report, Syntax, join(name.span, first.span), message, help);
            self.tree.doubted.extend(
                self.written
                    .ops(first.expression)
                    .iter()
                    .filter_map(|&(op, _)| if let Op::Word(word) = op { Some(word) } else { None }),
            );
            self.tree.doubted.insert(name.symbol);
            return None;
        }
        for &subscript in subscripts {
            match self.subscript(subscript) {
                Ok(part) => symbol = self.tree.words.join(symbol, part),
                Err(failure) => {
                    self.report_now(failure);
                    self.tree.doubted.extend((!self.tasks.is_provisional()).then_some(name.symbol));
                    return None;
                }
            }
            let cost = Cost::terms(self.tree.words.text(symbol).len() as u64 / 32);
            self.perhaps(|this| this.spend(cost, name.span)).then_some(())?;
        }
        Some(Name::new(symbol, self.written.whole_span(name)))
    }
}
