//! Reads the script of an artificial player.

/// `if(condition) command(argument, …)`, in which the condition may be left out.
pub struct Line<'a> {
    pub text: &'a str,
    pub condition: Option<&'a str>,
    /// Empty if the line cannot be read.
    pub command: &'a str,
    pub arguments: Vec<&'a str>,
}

pub fn lines(script: &str) -> impl Iterator<Item = Line<'_>> {
    let lines = script.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("//"));
    lines.map(|text| line(text).unwrap_or(Line { text, condition: None, command: "", arguments: Vec::new() }))
}

fn line(text: &str) -> Option<Line<'_>> {
    let (mut command, mut inside, rest) = call(text)?;
    let mut condition = None;
    if command == "if" {
        condition = Some(inside);
        (command, inside, _) = call(rest)?;
    }
    let arguments = inside.split(',').map(str::trim).filter(|it| !it.is_empty()).collect();
    Some(Line { text, condition, command, arguments })
}

/// The word before a bracket, what is in that, and what follows it.
fn call(text: &str) -> Option<(&str, &str, &str)> {
    let (word, rest) = text.split_once('(')?;
    let mut depth = 1;
    let end = rest.find(|next| {
        depth += i32::from(next == '(') - i32::from(next == ')');
        depth == 0
    })?;
    Some((word.trim(), &rest[..end], &rest[end + 1..]))
}
