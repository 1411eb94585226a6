//! Reading fenced blocks and terminal sessions.

pub struct Block {
    pub line: usize,
    pub text: String,
    info: String,
}

impl Block {
    pub fn language(&self) -> &str {
        self.info.split(' ').next().unwrap()
    }

    /// The value of `name=value` after the language, or `""` for a bare `name`.
    pub fn attribute(&self, name: &str) -> Option<&str> {
        let mut pairs = self.info.split(' ').skip(1).map(|word| word.split_once('=').unwrap_or((word, "")));
        pairs.find(|&(key, _)| key == name).map(|(_, value)| value)
    }
}

pub fn blocks(page: &str) -> Vec<Block> {
    let mut found = Vec::new();
    let mut lines = page.lines().enumerate();
    while let Some((index, line)) = lines.next() {
        let Some((indent, info)) = line.split_once("```").filter(|(indent, _)| indent.trim().is_empty())
        else {
            continue;
        };
        let body = lines.by_ref().map(|(_, line)| line).take_while(|line| line.trim() != "```");
        let text = body.flat_map(|line| [line.strip_prefix(indent).unwrap_or(line), "\n"]).collect();
        found.push(Block { line: index + 1, text, info: info.into() });
    }
    found
}

/// Each command of a session, with the lines that it should print.
pub fn commands(session: &str) -> Result<Vec<(String, Vec<&str>)>, String> {
    let mut found: Vec<(String, Vec<&str>)> = Vec::new();
    for line in session.lines() {
        match (line.strip_prefix("$ "), found.last_mut()) {
            (Some(command), _) => found.push((command.into(), Vec::new())),
            (None, Some((command, _))) if command.ends_with('\\') => command.extend(["\n", line]),
            (None, Some((_, printed))) => printed.push(line),
            (None, None) => return Err("a `console` block starts with `$ `".into()),
        }
    }
    for (_, printed) in &mut found {
        while printed.pop_if(|line| line.is_empty()).is_some() {}
    }
    Ok(found)
}

pub fn matches(expected: &[&str], printed: &[&str]) -> bool {
    match expected.split_first() {
        None => printed.is_empty(),
        Some((line, rest)) if matches!(line.trim(), "..." | "…") => {
            (0..=printed.len()).any(|skipped| matches(rest, &printed[skipped..]))
        }
        Some((line, rest)) => {
            printed.first().is_some_and(|first| first.trim_end() == line.trim_end())
                && matches(rest, &printed[1..])
        }
    }
}
