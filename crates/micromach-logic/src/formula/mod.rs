//! Formulas as they are written. Their atoms are left to the compiler of the language.

mod lexer;
mod parser;

use std::ops::Range;
use std::{error, fmt};

use micromach::tooling::graph::NodeId;
use micromach::tooling::{model, text};
use micromach::{Diagnostic, Program, Severity, Source};
use micromach_explore::Label;

use crate::graph::Numbering;

type Span = Range<usize>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Logic {
    /// The mu-calculus with CTL.
    Branching,
    /// LTL.
    Linear,
}

#[derive(Debug)]
pub struct Formula {
    pub kind: Kind,
    pub span: Span,
}

/// An operator with an `every` path or step has `A` or `[…]`; LTL's have neither.
#[derive(Debug)]
pub enum Kind {
    Constant(bool),
    /// An index into [`Parsed::atoms`].
    Atom(usize),
    /// Only in an action.
    Wait,
    /// Only in an action.
    Acted(NodeId),
    Not(Box<Formula>),
    And(Vec<Formula>),
    Or(Vec<Formula>),
    Next {
        every: bool,
        action: Option<Box<Formula>>,
        body: Box<Formula>,
    },
    /// `F` is one without a `hold`.
    Until {
        every: bool,
        hold: Option<Box<Formula>>,
        goal: Box<Formula>,
    },
    Always {
        every: bool,
        body: Box<Formula>,
    },
    Fixpoint {
        least: bool,
        body: Box<Formula>,
    },
    /// The variable of the fixpoint that has so many others around it.
    Variable(usize),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Atom {
    Final,
    Stuck,
    /// The program's probes are these, in their order.
    Expression(String),
}

/// A formula about a model.
#[derive(Debug)]
pub struct Parsed {
    pub text: String,
    pub root: Formula,
    pub atoms: Vec<Atom>,
    /// The nodes that its actions name.
    pub noted: Vec<NodeId>,
    /// The model, with a probe for each expression.
    pub program: Program,
    pub warnings: Vec<Diagnostic>,
}

/// What is wrong with a formula.
#[derive(Clone, Debug)]
pub struct Mistakes(Vec<Diagnostic>);

impl Mistakes {
    /// The errors, in the order of the text.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0
    }
}

impl fmt::Display for Mistakes {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n"))
    }
}

impl error::Error for Mistakes {}

impl Formula {
    /// Whether an action holds of a transition.
    pub fn matches(&self, label: &Label) -> bool {
        match &self.kind {
            Kind::Constant(value) => *value,
            Kind::Wait => label.action.is_wait(),
            Kind::Acted(node) => label.acted.contains(node),
            Kind::Not(inner) => !inner.matches(label),
            Kind::And(parts) => parts.iter().all(|part| part.matches(label)),
            Kind::Or(parts) => parts.iter().any(|part| part.matches(label)),
            _ => unreachable!("the parser allows nothing else in an action"),
        }
    }

    /// The variables that lie under an odd number of negations within their fixpoint.
    fn negated_variables(&self, negated: bool, binders: &mut Vec<bool>, found: &mut Vec<Span>) {
        let mut visit = |part: &Self| part.negated_variables(negated, binders, found);
        match &self.kind {
            Kind::And(parts) | Kind::Or(parts) => parts.iter().for_each(visit),
            Kind::Next { body, .. } | Kind::Always { body, .. } => visit(body),
            Kind::Until { hold, goal, .. } => hold.iter().chain([goal]).for_each(|part| visit(part)),
            Kind::Not(inner) => inner.negated_variables(!negated, binders, found),
            Kind::Fixpoint { body, .. } => {
                binders.push(negated);
                body.negated_variables(negated, binders, found);
                binders.pop();
            }
            Kind::Variable(depth) if binders[*depth] != negated => found.push(self.span.clone()),
            _ => {}
        }
    }
}

/// The diagnostics of one formula.
struct Report<'a> {
    text: &'a str,
    logic: Logic,
    diagnostics: Vec<Diagnostic>,
}

impl Report<'_> {
    /// Each costs a pass over the text.
    const MOST: usize = 200;

    fn add(&mut self, code: &'static str, span: Span, message: &str, help: Option<&str>) {
        let name = if self.logic == Logic::Linear { "<ltl>" } else { "<formula>" };
        if self.diagnostics.len() < Self::MOST {
            self.diagnostics.push(text::error_in((name, self.text), code, span, message, help));
        }
    }

    /// Adds what the compiler said of the expression at `span`.
    fn adopt(&mut self, said: &Diagnostic, span: &Span) {
        let text = &self.text[span.clone()];
        let line: usize = text.split_inclusive('\n').take(said.line() as usize - 1).map(str::len).sum();
        let column: usize = text[line..].chars().take(said.column() as usize - 1).map(char::len_utf8).sum();
        let start = span.start + line + column;
        let help = match (said.code(), self.logic) {
            ("W008", Logic::Branching) => Some("to ask whether it can act, write `<its_name> true`"),
            _ => said.help(),
        };
        self.add(said.code(), start..start + said.highlight().len(), said.message(), help);
    }

    /// The model with a probe for each expression, if they all compile.
    fn compile(&mut self, program: &Program, expressions: &[Span]) -> Option<Program> {
        // No file has such a name.
        let names: Numbering<_> = (0..expressions.len()).map(|index| format!("\0{index}")).collect();
        let source = |(name, span): (_, &Span)| Source::new(String::as_str(name), &self.text[span.clone()]);
        let compiled =
            model::with_probes(program, &names.iter().zip(expressions).map(source).collect::<Vec<_>>());
        for said in compiled.as_ref().map_or_else(|error| error.diagnostics(), Program::warnings) {
            match names.get_index_of(said.file()) {
                Some(index) => self.adopt(said, &expressions[index]),
                None if said.severity() == Severity::Error => self.diagnostics.push(said.clone()),
                None => {}
            }
        }
        compiled.ok()
    }
}

pub fn parse(program: &Program, text: &str, logic: Logic) -> Result<Parsed, Mistakes> {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let mut report = Report { text: &text, logic, diagnostics: Vec::new() };
    let (root, names) = parser::parse(program, &mut report);
    let mut negated = Vec::new();
    root.iter().for_each(|root| root.negated_variables(false, &mut Vec::new(), &mut negated));
    for span in negated {
        let message = format!(
            "`{}` is negated inside its own fixpoint, which leaves it no meaning",
            &text[span.clone()]
        );
        report.add("E043", span, &message, Some("keep it out of `!` and of the left side of `->`"));
    }
    let probed = report.compile(program, &names.expressions);

    let mut diagnostics = report.diagnostics;
    diagnostics.sort_by_key(|it| (it.line(), it.column()));
    let is_sound = diagnostics.iter().all(|it| it.severity() == Severity::Warning);
    let (Some(root), Some(program), true) = (root, probed, is_sound) else {
        return Err(Mistakes(diagnostics));
    };
    let (atoms, noted) = (names.atoms.into_iter().collect(), names.noted.into_iter().collect());
    Ok(Parsed { text, root, atoms, noted, program, warnings: diagnostics })
}
