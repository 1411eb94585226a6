//! Any text is a model that runs, or has an error that can be shown. It has a lossless tree, and can be
//! formatted unless it has a syntax error.

use micromach::tooling::syntax::Syntax;
use micromach::{CompileError, Diagnostic, Error, Options, Policy, Program, Severity, Source, World};
use micromach_edit::{FormatError, apply, format};

use crate::MEMORY_BUDGET;
use crate::exercise::exercise;

pub(crate) const FORM_FEED: u8 = 0x0c;

/// Compiles and runs the bytes. After each form feed comes a new text, which is loaded into the running world.
pub fn compile(input: &[u8]) {
    let mut running: Option<World> = None;
    for text in input.splitn(3, |&byte| byte == FORM_FEED) {
        run(&[Source::new("fuzz.mm", text)], text.len(), &mut running);
        check_text(text);
    }
}

fn check_text(bytes: &[u8]) {
    let source = Source::new("fuzz.mm", bytes);
    let (syntax, compiled) = Syntax::compile(&[source]);
    let file = syntax.file(0);
    assert_eq!(file.root().tokens().map(|token| token.text()).collect::<String>(), file.text());
    let tidy = match format(source) {
        Err(FormatError::Syntax(_)) => {
            return assert!(compiled.is_err(), "it compiles, but is not formatted");
        }
        edits => apply(0, bytes, &edits.expect("only space changes")),
    };
    let tidy = Source::new("fuzz.mm", &tidy);
    assert_eq!(format(tidy), Ok(Vec::new()));
    let fingerprint = |compiled: Result<Program, _>| compiled.ok().map(|program| program.fingerprint());
    assert_eq!(fingerprint(Program::compile(&[tidy])), fingerprint(compiled));
}

/// Compiles the sources, starts a world or reloads the running one, and plays. `choice` picks the policy.
pub(crate) fn run(sources: &[Source<'_>], choice: usize, running: &mut Option<World>) {
    let Some(program) = checked(Program::compile(sources)) else { return };
    let policy = [Policy::Fair, Policy::Ordered][choice % 2];
    let options = Options::default().policy(policy).memory_budget(MEMORY_BUDGET).event_capacity(16);
    let started = match running {
        Some(world) => world.reload(&program).map(|report| _ = report.to_string()),
        None => World::new(&program, options).map(|world| *running = Some(world)),
    };
    assert!(matches!(started, Ok(()) | Err(Error::OverBudget { .. })), "{started:?}");
    if let Some(world) = running {
        program.nodes().take(8).for_each(|node| _ = world.watch(node.handle()));
        exercise(world, 3);
    }
}

pub(crate) fn checked(result: Result<Program, CompileError>) -> Option<Program> {
    let diagnostics = result.as_ref().map_or_else(CompileError::diagnostics, Program::warnings);
    assert_eq!(diagnostics.iter().any(|it| it.severity() == Severity::Error), result.is_err());
    diagnostics.iter().for_each(check_diagnostic);
    result.ok()
}

fn check_diagnostic(diagnostic: &Diagnostic) {
    assert!(diagnostic.to_string().contains(diagnostic.message()));
    assert!(diagnostic.line() > 0 && diagnostic.column() > 0, "{diagnostic:?}");
    assert!(diagnostic.source_line().get(diagnostic.highlight()).is_some(), "{diagnostic:?}");
}
