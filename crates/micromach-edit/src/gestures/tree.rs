//! Questions that gestures ask of the tree.

use micromach::tooling::graph::Span;
use micromach::tooling::syntax::{Node, NodeKind, Syntax, Token};

use super::At;

impl At {
    /// Where a phrase starts.
    pub fn of(node: Node<'_>) -> Self {
        Self { file: node.file().index(), offset: node.range().start }
    }
}

impl From<Span> for At {
    fn from(span: Span) -> Self {
        Self { file: span.source as usize, offset: span.start as usize }
    }
}

/// The innermost statement or command that has this byte.
pub fn statement_at(syntax: &Syntax, at: At) -> Option<Node<'_>> {
    let token = syntax.files().nth(at.file)?.token_at(at.offset)?;
    token.parent().ancestors().find(|node| node.kind().is_statement())
}

/// All statements and commands, at any depth.
pub fn statements(syntax: &Syntax) -> impl Iterator<Item = Node<'_>> {
    syntax.files().flat_map(|file| file.root().descendants()).filter(|node| node.kind().is_statement())
}

/// The tokens that are neither space nor comments.
pub fn words(node: Node<'_>) -> impl DoubleEndedIterator<Item = Token<'_>> {
    node.tokens().filter(|token| !token.kind().is_trivia())
}

pub fn first_word(node: Node<'_>) -> &str {
    words(node).next().map_or("", Token::text)
}

pub fn name_of(statement: Node<'_>) -> Option<&str> {
    statement.child(NodeKind::Name).map(Node::text)
}

/// The names of the definitions around a phrase, outermost first. They tell its scope in any section.
pub fn definitions(node: Node<'_>) -> Vec<&str> {
    let around = node.ancestors().skip(1).filter(|it| it.kind() == NodeKind::Definition);
    let mut names: Vec<_> = around.filter_map(name_of).collect();
    names.reverse();
    names
}

/// The statements that declare a name, or a member of its family, in one scope.
pub fn declarations<'a>(syntax: &'a Syntax, scope: &[&str], name: &str) -> Vec<Node<'a>> {
    let declares = |it: &Node<'_>| {
        !matches!(it.kind(), NodeKind::Command | NodeKind::Assertion)
            && it.child(NodeKind::Name).is_some_and(|it| first_word(it) == name)
            && definitions(*it) == scope
    };
    statements(syntax).filter(declares).collect()
}

pub fn is_in_loop(statement: Node<'_>) -> bool {
    statement.ancestors().skip(1).any(|it| it.kind() == NodeKind::For)
}

/// The statement itself, or the outermost loop around it in its scope.
pub fn outside_loops(statement: Node<'_>) -> Node<'_> {
    statement.ancestors().filter(|it| it.kind() == NodeKind::For).last().unwrap_or(statement)
}

/// `model.mm:12`.
pub fn line_of(node: Node<'_>) -> String {
    let file = node.file();
    format!("{}:{}", file.name(), file.text()[..node.range().start].matches('\n').count() + 1)
}
