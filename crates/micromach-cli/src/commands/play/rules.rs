//! What a save has changed: nothing that bears on play, or else which lines.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use micromach::Program;
use micromach::tooling::graph::Graph;
use micromach::tooling::model;
use micromach::tooling::syntax::{File, Syntax};

/// A model and its persona, without comments, spacing and skin.
pub struct Rules {
    fingerprint: u64,
    /// A fingerprint covers neither a persona, nor the functions and columns that only it reads.
    has_persona: bool,
    lines: Vec<Line>,
}

struct Line {
    /// Of its tokens.
    hash: u64,
    text: Box<str>,
}

impl Rules {
    pub fn of(program: &Program) -> Self {
        Self {
            fingerprint: program.fingerprint(),
            has_persona: !model::compiled(program).graph.rules.is_empty(),
            lines: Syntax::of(program).files().flat_map(lines).collect(),
        }
    }

    /// Whether the same things can happen under both, whoever plays.
    pub fn allow_the_same_as(&self, other: &Self) -> bool {
        self.fingerprint == other.fingerprint
    }

    /// Whether every deed has the same outcome under both.
    pub fn play_like(&self, other: &Self) -> bool {
        let has_same_words = || self.lines.iter().map(|it| it.hash).eq(other.lines.iter().map(|it| it.hash));
        self.allow_the_same_as(other) && (!(self.has_persona || other.has_persona) || has_same_words())
    }

    /// The lines that `other` lacks.
    pub fn lines_beyond(&self, other: &Self) -> Vec<String> {
        let mut spare: HashMap<u64, usize> = HashMap::new();
        other.lines.iter().for_each(|line| *spare.entry(line.hash).or_default() += 1);
        let mut is_matched =
            |hash| spare.get_mut(&hash).filter(|count| **count > 0).map(|it| *it -= 1).is_some();
        self.lines.iter().filter(|line| !is_matched(line.hash)).map(|line| line.text.to_string()).collect()
    }
}

fn lines(file: File<'_>) -> Vec<Line> {
    let line = |words: &[&str], text: &str| {
        let mut hasher = DefaultHasher::new();
        words.hash(&mut hasher);
        Line { hash: hasher.finish(), text: text.into() }
    };
    if file.is_table() {
        return file.text().lines().map(|row| line(&[row], &format!("{}: {row}", file.name()))).collect();
    }
    let tokens: Vec<_> = file.root().tokens().filter(|token| !token.kind().is_trivia()).collect();
    let lines = tokens.chunk_by(|a, b| !file.text()[a.range().end..b.range().start].contains('\n'));
    let lines = lines.map(|tokens| {
        let range = tokens[0].range().start..tokens[tokens.len() - 1].range().end;
        line(&Vec::from_iter(tokens.iter().map(|token| token.text())), &file.text()[range])
    });
    lines.collect()
}

/// The old and the new path of each `moved`, in the order in which they apply.
pub fn renamings(graph: &Graph) -> Vec<[String; 2]> {
    graph
        .moves
        .iter()
        .map(|it| [&it.from, &it.to].map(|names| graph.path(it.scope, &names.join("."))))
        .collect()
}

/// A path, and then those that it has had, the latest first.
pub fn former_paths(renamings: &[[String; 2]], path: &str) -> Vec<String> {
    let mut paths = vec![path.to_owned()];
    for [from, to] in renamings.iter().rev() {
        let rest = paths[paths.len() - 1].strip_prefix(to.as_str());
        if let Some(rest) = rest.filter(|rest| rest.is_empty() || rest.starts_with(['.', '['])) {
            paths.push(format!("{from}{rest}"));
        }
    }
    paths
}

#[cfg(test)]
mod tests {
    use micromach::Source;

    use super::*;

    const MODEL: &str = "user source dig  pool gold  dig -2-> gold\nlet enough(n) = n > 5\n";

    fn rules(model: &str, persona: Option<&str>) -> Rules {
        let program = Program::compile(&[Source::new("m.mm", model)]).unwrap();
        let with = |persona| model::with_persona(&program, Source::new("p.rules", persona)).unwrap();
        Rules::of(&persona.map_or(program.clone(), with))
    }

    #[test]
    fn what_only_a_persona_reads_is_among_the_rules() {
        let (persona, edited) = (Some("when !enough(gold) : fire dig"), MODEL.replace('5', "9"));
        assert!(rules(MODEL, None).play_like(&rules(&edited, None)));
        let first = rules(MODEL, persona);
        assert!(first.play_like(&rules(&format!("// Dig.\n{}", MODEL.replace("  ", " ")), persona)));
        for other in [rules(&edited, persona), rules(MODEL, Some("fire dig")), rules(MODEL, Some(""))] {
            assert!(first.allow_the_same_as(&other) && !first.play_like(&other));
        }
        assert_eq!(rules(&edited, persona).lines_beyond(&first), ["let enough(n) = n > 9"]);
    }

    #[test]
    fn a_path_is_followed_back_through_its_renamings() {
        let renamings = [["farm", "ranch"], ["ranch.hay", "ranch.straw"]].map(|it| it.map(String::from));
        assert_eq!(former_paths(&renamings, "ranch.straw"), ["ranch.straw", "ranch.hay", "farm.hay"]);
        assert_eq!(former_paths(&renamings, "rancher"), ["rancher"]);
    }
}
