//! What a file declares, from its syntax alone.

use lsp_types::{DocumentSymbol, DocumentSymbolResponse, SymbolKind};
use micromach::tooling::syntax::{Node, NodeKind, Syntax};

use crate::text::Text;

pub fn outline(text: &Text) -> DocumentSymbolResponse {
    let syntax = Syntax::parse_closed(&[text.source()]);
    DocumentSymbolResponse::DocumentSymbolList(symbols(syntax.file(0).root(), text, 0))
}

/// Definitions nest no deeper than this in an outline, as clients limit how deep a message may be.
const MAX_DEPTH: usize = 32;

/// What a loop declares is listed beside what stands around the loop.
fn symbols(parent: Node<'_>, text: &Text, depth: usize) -> Vec<DocumentSymbol> {
    let (mut found, mut waiting) = (Vec::new(), vec![parent]);
    while let Some(node) = waiting.pop() {
        if node == parent || matches!(node.kind(), NodeKind::For | NodeKind::Block | NodeKind::Parameters) {
            let first = waiting.len();
            waiting.extend(node.children());
            waiting[first..].reverse();
        } else {
            found.extend(symbol(node, text, depth));
        }
    }
    found
}

fn symbol(node: Node<'_>, text: &Text, depth: usize) -> Option<DocumentSymbol> {
    let name = node.child(NodeKind::Name).filter(|name| !name.text().is_empty())?;
    let lead = &node.text()[..name.range().start - node.range().start];
    let lead = lead.split_whitespace().collect::<Vec<_>>().join(" ");
    let kind = match node.kind() {
        NodeKind::Node if lead.ends_with("action") => SymbolKind::Method,
        NodeKind::Node if lead.ends_with("choice") => SymbolKind::Enum,
        NodeKind::Node => SymbolKind::Variable,
        NodeKind::Parameter if lead == "ref" => SymbolKind::Variable,
        NodeKind::Let if node.child(NodeKind::Parameters).is_some() => SymbolKind::Function,
        NodeKind::Let => SymbolKind::Constant,
        NodeKind::Table => SymbolKind::Array,
        NodeKind::Unit => SymbolKind::TypeParameter,
        NodeKind::Assertion => SymbolKind::Boolean,
        NodeKind::Instance => SymbolKind::Object,
        NodeKind::Definition => SymbolKind::Class,
        NodeKind::Edge => SymbolKind::Operator,
        _ => return None,
    };
    let has_members = node.kind() == NodeKind::Definition && depth < MAX_DEPTH;
    #[allow(deprecated, reason = "the field must be filled")]
    Some(DocumentSymbol {
        name: name.text().into(),
        detail: Some(lead).filter(|lead| !lead.is_empty()),
        kind,
        tags: None,
        deprecated: None,
        range: text.range(node.range()),
        selection_range: text.range(name.range()),
        children: has_members.then(|| symbols(node, text, depth + 1)),
    })
}
