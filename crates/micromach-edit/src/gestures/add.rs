//! Adding a node.

use micromach::tooling::syntax::{Node, NodeKind};

use super::{Drawing, Refusal, layout, refuse, tree, typed};

/// A node to add.
#[derive(Clone, Copy, Debug)]
pub struct Addition<'a> {
    /// Its keyword, such as `pool`, `timer` or `let`.
    pub kind: &'a str,
    /// As it was typed.
    pub name: &'a str,
    /// The path of the instance or instance pool whose definition gets it, or nothing for the top level.
    pub within: &'a str,
}

impl Drawing {
    /// Adds a node. One that would be of no use while it is passive starts as `auto` or `user`.
    ///
    /// # Errors
    /// If the name is none or is taken, or a choice has no table.
    pub fn add(&self, Addition { kind, name, within }: Addition<'_>) -> Result<Self, Refusal> {
        let name = typed::name(name)?;
        let body = self.body_of(within)?;
        if let Some(other) = tree::declarations(&self.syntax, &tree::definitions(body), name).first() {
            return refuse(format!("the name `{name}` is taken, at {}", tree::line_of(*other)));
        }
        let add = |statement: &str| {
            let section = last_section(body);
            let is_edge = |it: &Node<'_>| it.kind() == NodeKind::Edge;
            let nodes = &section[..edges_start(&section).unwrap_or(section.len())];
            let is_drawn = |it: &&Node<'_>| is_node(it) || is_edge(it) || it.kind() == NodeKind::For;
            let neighbour = nodes.iter().rfind(is_drawn).copied();
            self.with_statement(match neighbour.or_else(|| body.children().last()) {
                Some(it) => layout::after(it, statement, !is_node(&it) && it.kind() != NodeKind::Modify),
                None => layout::first_in(body, statement),
            })
        };
        match kind {
            "pool" | "gate" => add(&format!("{kind} {name}")),
            "source" | "drain" | "converter" => add(&format!("auto {kind} {name}")),
            "delay" => add(&format!("delay {name} by 3")),
            "timer" => add(&format!("timer {name} at 10")),
            "action" => add(&format!("user action {name} {{}}")),
            "let" => add(&format!("let {name} = 1")),
            "choice" => {
                let tables = tree::statements(&self.syntax).filter(|it| it.kind() == NodeKind::Table);
                let mut choices = tables.filter_map(tree::name_of).map(|it| format!("choice {name} of {it}"));
                choices.find_map(|choice| add(&choice).ok()).map_or_else(
                    || refuse("a choice needs a table whose keys are words: write `table items = \"items.csv\"`"),
                    Ok,
                )
            }
            _ => refuse(format!("`{kind}` is no kind of node")),
        }
    }

    /// Whether a name is written anywhere in the model.
    pub fn mentions(&self, name: &str) -> bool {
        self.syntax.files().any(|file| file.root().tokens().any(|token| token.text() == name))
    }

    /// The top level, or the block that declares the members of an instance.
    pub(super) fn body_of(&self, path: &str) -> Result<Node<'_>, Refusal> {
        if path.is_empty() {
            return Ok(self.syntax.file(self.home).root());
        }
        let scope = self.graph().scopes.entries().find(|&(id, _)| self.path_of(id) == path);
        let Some((_, scope)) = scope else { return refuse(format!("there is no instance `{path}`")) };
        // A definition is known in the scope that has it, and in all within that.
        let around = tree::definitions(self.statement(scope.span.into())?);
        let found = (0..=around.len()).rev().find_map(|depth| {
            let declarations = tree::declarations(&self.syntax, &around[..depth], &scope.definition);
            declarations.into_iter().rfind(|it| it.kind() == NodeKind::Definition)?.child(NodeKind::Block)
        });
        found.map_or_else(|| refuse(format!("`{}` is not written out", scope.definition)), Ok)
    }
}

fn is_node(statement: &Node<'_>) -> bool {
    matches!(statement.kind(), NodeKind::Node | NodeKind::Let | NodeKind::Instance)
}

/// The statements of a file or block after its last `modify`.
pub fn last_section(body: Node<'_>) -> Vec<Node<'_>> {
    let mut statements: Vec<_> = body.children().collect();
    statements
        .split_off(statements.iter().rposition(|it| it.kind() == NodeKind::Modify).map_or(0, |it| it + 1))
}

/// Where the edges start, if these statements have all their nodes first, and then an empty line.
pub fn edges_start(statements: &[Node<'_>]) -> Option<usize> {
    let start = statements.iter().position(|it| it.kind() == NodeKind::Edge)?;
    let (nodes, rest) = statements.split_at(start);
    let is_apart = nodes.iter().any(is_node) && layout::are_apart(nodes[start - 1], rest[0]);
    (is_apart && !rest.iter().any(|it| it.kind() == NodeKind::Node)).then_some(start)
}
