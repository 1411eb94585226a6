//! In which instance each part of an expression is read: folds, and instances that have names.

use super::builder::Builder;
use super::lower::Lowering;
use super::paths::Reached;
use crate::diagnostic::{Advice, report};
use crate::graph::{Expr, ExprId, Local, LocalId, Span, TableId};
use crate::number::Binary;
use crate::syntax::{Op, Path, Symbol};

/// A row that a path can start from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Anchor {
    /// That of the expression itself, or the current one of a fold around this part of it.
    Frame(usize),
    /// An instance that an action has named.
    Named(LocalId),
}

impl Anchor {
    pub const OWN: Self = Self::Frame(0);
}

/// What a parameter, command or fold has given a name to.
#[derive(Clone, Copy)]
pub(super) enum LocalName {
    Number {
        local: LocalId,
        is_drawn: bool,
    },
    Instance(Anchor, TableId),
    /// It has an error that has been reported.
    Unknown,
}

/// The expression's own row, or a fold that is open.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    table: TableId,
    /// Names its row, once something in an unrelated row has read it.
    local: Option<LocalId>,
    /// Its rows lie in the row of `within` that encloses `base`.
    base: Anchor,
    within: TableId,
    /// For a fold without a name, where the paths start that enter its pool.
    origin: Option<Anchor>,
    filter: Option<ExprId>,
    is_sound: bool,
}

impl Frame {
    pub fn own(table: TableId, local: Option<LocalId>) -> Self {
        Self { table, local, base: Anchor::OWN, within: table, origin: None, filter: None, is_sound: true }
    }
}

impl Builder<'_, '_> {
    pub(super) fn add_local(&mut self, name: &str, table: Option<TableId>) -> LocalId {
        self.graph.locals.push(Local { name: name.into(), table })
    }

    fn table_at(&self, anchor: Anchor, state: &Lowering<'_>) -> TableId {
        match anchor {
            Anchor::Frame(frame) => state.frames[frame].table,
            Anchor::Named(local) => self.graph.locals[local].table.unwrap_or(TableId::TOP),
        }
    }

    /// The row in which a path is read, if anything says which instance of each pool is meant.
    fn find_anchor(&self, reached: Reached, state: &Lowering<'_>) -> Option<Anchor> {
        let is_over_it =
            |frame: &Frame| frame.origin == Some(reached.from) && self.encloses(reached.table, frame.table);
        (state.frames.iter().rposition(is_over_it).map(Anchor::Frame)).or_else(|| {
            self.encloses(reached.table, self.table_at(reached.from, state)).then_some(reached.from)
        })
    }

    pub(super) fn anchor(&mut self, reached: Reached, state: &Lowering<'_>) -> Option<Anchor> {
        state.frames.iter().all(|frame| frame.is_sound).then_some(())?;
        let anchor = self.find_anchor(reached, state);
        if anchor.is_none() {
            let path = self.written(reached.span);
            report!(
                self.report,
                NeedsSum,
                reached.span,
                format!("`{path}` has a value in each instance of `{}`", self.pool_path(reached.table)),
                Advice::replacing(
                    format!("write `sum({path})` for their total"),
                    reached.span,
                    format!("sum({path})")
                )
            );
        }
        anchor
    }

    /// Makes an expression that reads the row of `table` around `anchor` do so from the current row.
    pub(super) fn read_at(
        &mut self,
        anchor: Anchor,
        table: TableId,
        id: ExprId,
        state: &mut Lowering<'_>,
    ) -> ExprId {
        let mut current = Anchor::Frame(state.frames.len() - 1);
        while let Anchor::Frame(frame @ 1..) = current
            && current != anchor
            && self.encloses(table, state.frames[frame].within)
        {
            current = state.frames[frame].base;
        }
        // A command is refused if it mentions an instance that has ended, so such a name always stays.
        let is_anywhere = table == TableId::TOP || self.graph.exprs.constant(id).is_some();
        if current == anchor || (is_anywhere && matches!(anchor, Anchor::Frame(_))) {
            return id;
        }
        let local = self.local_of(anchor, state);
        self.graph.exprs.push(Expr::Inside(local, id))
    }

    fn local_of(&mut self, anchor: Anchor, state: &mut Lowering<'_>) -> LocalId {
        match anchor {
            Anchor::Named(local) => local,
            Anchor::Frame(frame) => {
                let Frame { local, table, .. } = &mut state.frames[frame];
                *local.get_or_insert_with(|| self.add_local("row", Some(*table)))
            }
        }
    }

    /// The number by which a named instance is told from the others of its pool.
    pub(super) fn identity(&mut self, anchor: Anchor, state: &mut Lowering<'_>) -> ExprId {
        let expr = match anchor == Anchor::Frame(state.frames.len() - 1) {
            true => Expr::Row(self.table_at(anchor, state)),
            false => Expr::Local(self.local_of(anchor, state)),
        };
        self.graph.exprs.push(expr)
    }

    /// Gives the frame's row its name around an expression, if that has come to need one.
    pub(super) fn name_row(&mut self, frame: &mut Frame, id: ExprId) -> ExprId {
        let Some(local) = frame.local.take() else { return id };
        let row = self.graph.exprs.push(Expr::Row(frame.table));
        self.graph.exprs.push(Expr::Bind(local, row, id))
    }

    pub(super) fn open_fold(&mut self, body: &[(Op, Span)], span: Span, state: &mut Lowering<'_>) {
        let frame = match *body {
            [(Op::Each { name, pool }, _), ..] => self.named_frame(name, pool, state),
            _ => self.range_of_fold(body, span, state).map(|(origin, table)| {
                let (base, within) = self.surroundings(origin, self.graph.tables[table].parent, state);
                Frame { base, within, origin: Some(origin), ..Frame::own(table, None) }
            }),
        };
        state.frames.push(frame.unwrap_or(Frame { is_sound: false, ..Frame::own(TableId::TOP, None) }));
    }

    pub(super) fn end_filter(&mut self, filter: ExprId, state: &mut Lowering<'_>) {
        if let Some(frame) = state.frames.last_mut() {
            frame.filter = Some(self.name_row(frame, filter));
        }
    }

    pub(super) fn close_fold(
        &mut self,
        op: Binary,
        body: ExprId,
        state: &mut Lowering<'_>,
    ) -> Option<ExprId> {
        let mut frame = state.frames.pop()?;
        let (body, Frame { table: over, base, within, filter, .. }) =
            (self.name_row(&mut frame, body), frame);
        (frame.is_sound && state.frames.iter().all(|outer| outer.is_sound)).then_some(())?;
        let fold =
            self.graph.exprs.push(Expr::Fold { op, within, over, filter: filter.unwrap_or(self.one), body });
        Some(self.read_at(base, within, fold, state))
    }

    /// A fold whose pool lies in `table` ranges within any instance that is already chosen further out.
    fn surroundings(&self, origin: Anchor, table: TableId, state: &Lowering<'_>) -> (Anchor, TableId) {
        let base =
            state.frames.iter().rposition(|frame| frame.origin == Some(origin)).map_or(origin, Anchor::Frame);
        (base, self.graph.common_table(self.table_at(base, state), table))
    }

    fn named_frame(&mut self, name: Symbol, pool: Path, state: &Lowering<'_>) -> Option<Frame> {
        self.locals.insert(name, LocalName::Unknown);
        let reached = self.reach(state.site.scope, pool, state.usage())?;
        let table = self.instances_at(reached)?;
        let parent = self.graph.tables[table].parent;
        let (base, within) = (self.find_anchor(reached, state).map(|anchor| (anchor, parent)))
            .unwrap_or_else(|| self.surroundings(reached.from, parent, state));
        self.locals.insert(name, LocalName::Instance(Anchor::Frame(state.frames.len()), table));
        Some(Frame { base, within, ..Frame::own(table, None) })
    }

    /// The table of the instance pool that a path must stand for.
    pub(super) fn instances_at(&mut self, reached: Reached) -> Option<TableId> {
        let node = self.node(reached, "only a pool has instances")?;
        let instances = self.graph.nodes[node].instances;
        let is_excused = self.declarations[node]
            .options
            .of
            .as_ref()
            .is_some_and(|of| self.tree.doubts(of.definition.symbol));
        if instances.is_none() && !is_excused {
            let message = format!("`{}` is not an instance pool", self.written(reached.span));
            report!(
                self.report,
                WrongKind,
                reached.span,
                message,
                "an instance pool is `pool name of Definition`"
            );
        }
        instances
    }

    /// The innermost table that the paths of a fold's body enter, and where those paths start.
    fn range_of_fold(
        &mut self,
        mut body: &[(Op, Span)],
        span: Span,
        state: &Lowering<'_>,
    ) -> Option<(Anchor, TableId)> {
        let (site, mut range) = (state.site, None);
        let word = self.written(span).split(|it: char| !it.is_alphabetic()).next().unwrap_or_default();
        while let [(op, _), rest @ ..] = body {
            body = rest;
            let (from, table) = match *op {
                Op::FoldStart { length } => {
                    body = &rest[length as usize..];
                    continue;
                }
                Op::Read(path) if self.is_name_apart(path, site) => continue,
                Op::Read(path) | Op::Active(path) => {
                    self.walk(site.scope, path, state.usage()).map(|it| (it.from, it.table))?
                }
                Op::Origin | Op::OriginActive | Op::All => {
                    match site.origin.iter().flat_map(|it| it.ends.iter().flatten()).next() {
                        Some(origin) => (origin.from, origin.table),
                        None => continue,
                    }
                }
                Op::Flaw(_) => return None,
                _ => continue,
            };
            if table
                == if from == Anchor::OWN {
                    self.graph.scopes[site.scope].table
                } else {
                    self.table_at(from, state)
                }
            {
                continue;
            }
            let (origin, over) = range.unwrap_or((from, table));
            if origin != from || !self.encloses(table.min(over), table.max(over)) {
                let message = match table == over {
                    true => format!(
                        "a `{word}` cannot range over the `{}` of two instances",
                        self.pool_path(over)
                    ),
                    false => format!(
                        "a `{word}` cannot range over both `{}` and `{}`",
                        self.pool_path(over),
                        self.pool_path(table)
                    ),
                };
                report!(self.report, BadSum, span, message, format!("write a `{word}` for each"));
                return None;
            }
            range = Some((origin, over.max(table)));
        }
        if range.is_none() {
            let help = "`sum(towers.xp)` adds up a member of every instance; to add values, write `a + b`";
            report!(
                self.report,
                BadSum,
                span,
                format!("this `{word}` names no member of an instance pool"),
                help
            );
        }
        range
    }
}
