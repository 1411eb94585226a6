//! The grammar of formulas. From loosest to tightest: `->`, `||`, `&&`, LTL's `U`, the prefixes, and
//! the expressions of the language.

use micromach::Program;
use micromach::tooling::graph::{Named, NodeId};
use micromach::tooling::{model, text};
use micromach_explore::family;

use super::lexer::{self, Token};
use super::{Atom, Formula, Kind, Logic, Report, Span};
use crate::graph::Numbering;

const MAX_NESTING: usize = 256;
/// A state of the automaton has a bit for each.
const MAX_LINEAR_OPERATORS: usize = 64;
const CTL_PREFIXES: [&str; 6] = ["EX", "AX", "EF", "AF", "EG", "AG"];

/// What a formula names.
#[derive(Default)]
pub struct Names {
    pub atoms: Numbering<Atom>,
    /// Where each [`Atom::Expression`] is first written.
    pub expressions: Vec<Span>,
    pub noted: Numbering<NodeId>,
}

struct Parser<'a, 'r> {
    program: &'r Program,
    report: &'r mut Report<'a>,
    tokens: Vec<Token<'a>>,
    at: usize,
    nesting: usize,
    linear_operators: usize,
    in_action: bool,
    /// The variables in scope, outermost first.
    variables: Vec<&'a str>,
    names: Names,
}

/// Gives no formula after a syntax error. The names are those up to there.
pub fn parse(program: &Program, report: &mut Report<'_>) -> (Option<Formula>, Names) {
    let (tokens, (at, nesting, linear_operators, in_action, variables, names)) =
        (lexer::tokens(report.text), Default::default());
    let mut parser =
        Parser { program, report, tokens, at, nesting, linear_operators, in_action, variables, names };
    let root = parser.implication().filter(|_| parser.expect("", "`&&`, `||`, `->` or the end").is_some());
    (root, parser.names)
}

fn is_ltl_prefix(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|letter| matches!(letter, 'X' | 'F' | 'G'))
}

impl<'a> Parser<'a, '_> {
    fn ahead(&self, count: usize) -> &Token<'a> {
        &self.tokens[(self.at + count).min(self.tokens.len() - 1)]
    }

    fn text(&self) -> &'a str {
        self.ahead(0).text
    }

    fn is_linear(&self) -> bool {
        self.report.logic == Logic::Linear
    }

    fn take(&mut self, text: &str) -> bool {
        let found = self.text() == text;
        self.at += usize::from(found);
        found
    }

    /// From the token at `start` to the last one taken.
    fn since(&self, start: usize) -> Span {
        self.tokens[start].span.start..self.tokens[self.at - 1].span.end
    }

    fn formula(&self, start: usize, kind: Kind) -> Option<Formula> {
        Some(Formula { kind, span: self.since(start) })
    }

    fn fail<T>(&mut self, code: &'static str, message: &str, help: Option<&str>) -> Option<T> {
        self.report.add(code, self.ahead(0).span.clone(), message, help);
        None
    }

    fn expect(&mut self, text: &str, description: &str) -> Option<()> {
        if self.take(text) { Some(()) } else { self.expected(description) }
    }

    fn expected<T>(&mut self, description: &str) -> Option<T> {
        let help = match (self.text(), self.ahead(1).text) {
            ("=>" | "-->" | "implies", _) => Some("write `->`"),
            ("&" | "and", _) => Some("write `&&`"),
            ("|" | "or", _) => Some("write `||`"),
            ("<->" | "<=>", _) => Some("write `(p -> q) && (q -> p)`"),
            ("U", _) if !self.is_linear() => Some("write `E[p U q]` or `A[p U q]`, or use --ltl"),
            ("[", "]") if self.is_linear() => Some("write `G`"),
            ("<", ">") if self.is_linear() => Some("write `F`"),
            ("<" | "[", _) if self.is_linear() => Some("LTL has no actions; use --formula"),
            _ => None,
        };
        let found = if self.text().is_empty() { "nothing".into() } else { format!("`{}`", self.text()) };
        self.fail("E001", &format!("expected {description}, but found {found}"), help)
    }

    fn nested(&mut self, parse: impl FnOnce(&mut Self) -> Option<Formula>) -> Option<Box<Formula>> {
        if self.nesting == MAX_NESTING {
            return self.fail(
                "E040",
                &format!("this is nested more than the limit of {MAX_NESTING} levels"),
                None,
            );
        }
        self.nesting += 1;
        let inner = parse(self)?;
        self.nesting -= 1;
        Some(Box::new(inner))
    }

    fn count_linear_operators(&mut self, count: usize) -> Option<()> {
        self.linear_operators += count;
        if self.linear_operators <= MAX_LINEAR_OPERATORS {
            return Some(());
        }
        let message = format!("a formula may have {MAX_LINEAR_OPERATORS} of `X`, `F`, `G` and `U`");
        self.fail("E044", &message, Some("ask for its parts one by one"))
    }

    fn implication(&mut self) -> Option<Formula> {
        let start = self.at;
        let premise = self.chain("||", Kind::Or, |parser| parser.chain("&&", Kind::And, Self::until))?;
        if !self.take("->") {
            return Some(premise);
        }
        let denial = Formula { span: premise.span.clone(), kind: Kind::Not(Box::new(premise)) };
        let conclusion = *self.nested(Self::implication)?;
        self.formula(start, Kind::Or(vec![denial, conclusion]))
    }

    fn chain(
        &mut self,
        sign: &str,
        join: fn(Vec<Formula>) -> Kind,
        part: fn(&mut Self) -> Option<Formula>,
    ) -> Option<Formula> {
        let (start, mut parts) = (self.at, vec![part(self)?]);
        while self.take(sign) {
            parts.push(part(self)?);
        }
        if parts.len() == 1 { parts.pop() } else { self.formula(start, join(parts)) }
    }

    fn until(&mut self) -> Option<Formula> {
        let (start, hold) = (self.at, self.prefixed()?);
        if !self.is_linear() || self.text() != "U" {
            return Some(hold);
        }
        self.count_linear_operators(1)?;
        self.at += 1;
        let goal = self.nested(Self::until)?;
        self.formula(start, Kind::Until { every: false, hold: Some(Box::new(hold)), goal })
    }

    fn prefixed(&mut self) -> Option<Formula> {
        let start = self.at;
        let kind = match self.text() {
            "!" => {
                self.at += 1;
                Kind::Not(self.nested(Self::prefixed)?)
            }
            "(" if self.brackets_a_formula() => {
                self.at += 1;
                let inner = self.nested(Self::implication)?;
                self.expect(")", "`)`")?;
                // Its span keeps the brackets, so that it reads right after a prefix.
                inner.kind
            }
            _ if self.in_action => self.action_name()?,
            "<" | "[" if !self.is_linear() && !self.is_list() => self.modality()?,
            "E" | "A" if self.ahead(1).text == "[" && !self.is_family() => self.quantified_until()?,
            "mu" | "nu" if self.ahead(1).is_name() && self.ahead(1).text != "U" => self.fixpoint()?,
            word if CTL_PREFIXES.contains(&word) && self.is_operator() => self.ctl_prefix(word)?,
            word if is_ltl_prefix(word) && self.is_operator() => self.ltl_prefixes(word)?,
            _ => self.atom()?,
        };
        self.formula(start, kind)
    }

    /// Whether this `(` is not the start of an expression such as `(a + b) > 3`.
    fn brackets_a_formula(&self) -> bool {
        self.in_action || self.ahead(0).closed_by.is_none_or(|end| !self.tokens[end + 1].is_arithmetic())
    }

    /// Whether a word such as `F` is an operator here, and not the name of a pool.
    fn is_operator(&self) -> bool {
        let next = self.ahead(1);
        let is_taken = self.program.find(self.text()).is_some() || self.variables.contains(&self.text());
        match next.text {
            "[" => !self.is_family(),
            "!" | "(" | "~" => true,
            "-" | "<" | "U" => !is_taken,
            "" | ")" | "]" => !is_taken && !self.program.ends().any(|end| end.path() == self.text()),
            _ => next.is_word(),
        }
    }

    /// Whether this name and the `[` straight after it start a member of a family, as in `A[2]`.
    fn is_family(&self) -> bool {
        let is_until = || {
            self.tokens[self.at..self.ahead(1).closed_by.unwrap_or(self.at)].iter().any(|it| it.text == "U")
        };
        let families = &model::compiled(self.program).graph.families;
        self.ahead(0).span.end == self.ahead(1).span.start
            && families.iter().any(|family| *family.name == *self.text())
            && !is_until()
    }

    /// Whether this starts a list such as `[3, 4][i]`. An action has no commas.
    fn is_list(&self) -> bool {
        let inside = &self.tokens[self.at..self.ahead(0).closed_by.unwrap_or(self.at)];
        self.text() == "[" && inside.iter().any(|token| token.text == ",")
    }

    fn only_in_branching(&mut self, help: &str) -> Option<()> {
        if self.is_linear() {
            self.fail("E001", &format!("`{}` is not LTL", self.text()), Some(help))
        } else {
            Some(())
        }
    }

    fn ctl_prefix(&mut self, word: &str) -> Option<Kind> {
        self.only_in_branching(&format!(
            "use --formula, or write `{}`, which is about every play",
            &word[1..]
        ))?;
        self.at += 1;
        Some(temporal(word.as_bytes()[1], word.starts_with('A'), self.nested(Self::prefixed)?))
    }

    /// One of `X`, `F` and `G`, or several with no space: `GF`.
    fn ltl_prefixes(&mut self, word: &str) -> Option<Kind> {
        if !self.is_linear() {
            let help =
                format!("use --ltl, or write `A{0}` for every play or `E{0}` for some play", &word[..1]);
            return self.fail("E001", &format!("`{word}` is LTL"), Some(&help));
        }
        self.count_linear_operators(word.len())?;
        self.at += 1;
        let body = *self.nested(Self::prefixed)?;
        let wrap = |body: Formula, letter| Formula {
            span: body.span.clone(),
            kind: temporal(letter, false, body.into()),
        };
        Some(word.bytes().rev().fold(body, wrap).kind)
    }

    fn quantified_until(&mut self) -> Option<Kind> {
        self.only_in_branching("use --formula, or write `p U q`, which is about every play")?;
        let every = self.text() == "A";
        self.at += 2;
        let hold = Some(self.nested(Self::implication)?);
        self.expect("U", "`U`")?;
        let goal = self.nested(Self::implication)?;
        self.expect("]", "`]`")?;
        Some(Kind::Until { every, hold, goal })
    }

    fn fixpoint(&mut self) -> Option<Kind> {
        self.only_in_branching("use --formula")?;
        let least = self.text() == "mu";
        self.variables.push(self.ahead(1).text);
        self.at += 2;
        self.expect(".", "`.` after the variable")?;
        let body = self.nested(Self::implication)?;
        self.variables.pop();
        Some(Kind::Fixpoint { least, body })
    }

    fn modality(&mut self) -> Option<Kind> {
        let every = self.text() == "[";
        let closer = if every { "]" } else { ">" };
        self.at += 1;
        self.in_action = true;
        let action = if self.text() == closer { None } else { Some(self.nested(Self::implication)?) };
        self.in_action = false;
        self.expect(closer, &format!("`{closer}` to end the action"))?;
        Some(Kind::Next { every, action, body: self.nested(Self::prefixed)? })
    }

    fn action_name(&mut self) -> Option<Kind> {
        let start = self.at;
        loop {
            if !self.ahead(0).is_name() {
                return self.expected("`wait` or the name of a node");
            }
            self.at += 1;
            while let Some(closer) = self.ahead(0).closed_by.filter(|_| self.text() == "[") {
                self.at = closer + 1;
            }
            if !self.take(".") {
                break;
            }
        }
        let (span, graph) = (self.since(start), &model::compiled(self.program).graph);
        let path = &self.report.text[span.clone()];
        let named = self.program.find(path).and_then(|node| graph.named(node.to_bits()));
        let (code, message, help) = match (path, named) {
            ("true" | "false", _) => return Some(Kind::Constant(path == "true")),
            ("wait", _) => return Some(Kind::Wait),
            (_, Some(Named::Node(node))) => {
                self.names.noted.insert(node);
                return Some(Kind::Acted(node));
            }
            (_, Some(Named::Let(_))) => {
                ("E016", format!("`{path}` is a `let`, and only a node can act"), None)
            }
            (_, None) => {
                let members = family(graph, path);
                if !members.is_empty() {
                    self.names.noted.extend(&members);
                    let acted = |node| Formula { span: span.clone(), kind: Kind::Acted(node) };
                    return Some(Kind::Or(members.into_iter().map(acted).collect()));
                }
                let named = graph.nodes.ids().filter(|&node| !graph.nodes[node].name.is_empty());
                let paths: Vec<_> = named.map(|node| graph.node_path(node)).collect();
                let help = text::suggest(path, paths.iter().map(String::as_str).chain(["wait"]));
                ("E012", format!("there is no node called `{path}`"), help)
            }
        };
        self.report.add(code, span, &message, help.as_deref());
        Some(Kind::Constant(false))
    }

    fn atom(&mut self) -> Option<Kind> {
        let start = self.at;
        if !self.ahead(0).is_word()
            && !self.text().starts_with(['(', '~', '"'])
            && self.text() != "-"
            && !self.is_list()
        {
            return self.expected("a formula");
        }
        if self.is_unknown_prefix() {
            let (word, letters) = (self.text(), self.text().to_uppercase());
            let help = match self.is_linear() {
                _ if word == "not" => "write `!`".into(),
                _ if CTL_PREFIXES.contains(&&*letters) || is_ltl_prefix(&letters) => {
                    format!("write `{letters}`")
                }
                true => "the prefixes are `!`, `X`, `F` and `G`".into(),
                false => {
                    format!("the prefixes are `!`, `{}`, `mu Z.` and `nu Z.`", CTL_PREFIXES.join("`, `"))
                }
            };
            return self.fail("E005", &format!("`{word}` is not an operator"), Some(&help));
        }
        self.skip_expression();
        let span = self.since(start);
        let text = &self.report.text[span.clone()];
        let atom = match (text, self.variables.iter().rposition(|&variable| variable == text)) {
            (_, Some(depth)) => return Some(Kind::Variable(depth)),
            ("true" | "false", _) => return Some(Kind::Constant(text == "true")),
            ("final", _) => Atom::Final,
            ("stuck", _) => Atom::Stuck,
            _ => Atom::Expression(text.into()),
        };
        let is_expression = matches!(atom, Atom::Expression(_));
        let (index, is_new) = self.names.atoms.insert_full(atom);
        self.names.expressions.extend((is_new && is_expression).then_some(span));
        Some(Kind::Atom(index))
    }

    /// Whether a word that the model does not know stands before an operand, as in `ag gold > 3`.
    fn is_unknown_prefix(&self) -> bool {
        let (word, next) = (self.ahead(0), self.ahead(1));
        word.is_name()
            && !matches!(word.text, "active" | "final" | "stuck" | "true" | "false")
            && ((next.is_word() && !matches!(next.text, "U" | "and" | "or" | "implies")) || next.text == "!")
            && self.program.find(word.text).is_none()
    }

    fn skip_expression(&mut self) {
        let mut follows_operand = false;
        loop {
            let token = self.ahead(0);
            match token.text {
                "" | "&&" | "||" | "->" | ")" | "]" | "-->" | "<->" | "<=>" | "=>" | "&" | "|" => return,
                word if follows_operand && token.is_word() && word != "dice" => return,
                _ => {}
            }
            follows_operand =
                (token.is_word() && token.text != "active") || token.text.starts_with(['(', '[', '%', '"']);
            self.at = token.closed_by.unwrap_or(self.at) + 1;
        }
    }
}

fn temporal(letter: u8, every: bool, body: Box<Formula>) -> Kind {
    match letter {
        b'X' => Kind::Next { every, action: None, body },
        b'F' => Kind::Until { every, hold: None, goal: body },
        _ => Kind::Always { every, body },
    }
}
