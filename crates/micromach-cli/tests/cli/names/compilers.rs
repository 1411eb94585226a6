//! Compiles the constants of the nasty model in a game that uses them.

use std::process::{Command, Stdio};
use std::{env, fs};

use micromach::{Node, Program};

use super::{NASTY, constants, nasty, nasty_program};
use crate::support::{Folder, Outcome, repository};

const WARNINGS: &str = "-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror";

const C_GAME: &str = r#"
    #include <errno.h>
    #include <limits.h>
    #include <math.h>
    #include <stdio.h>
    #include "names"
    #include "names"
    #include "other"
    #include "empty"

    const mm_node SHOWN[] = {NASTY_NAMES_GOLD, OTHER_NAMES_GOLD};

    mm_status show(mm_world *world, mm_node node, int64_t *value) {
      switch (node) {
      case NASTY_NAMES_WON: return mm_world_get(world, NASTY_NAMES_GOLD, MM_NO_INSTANCE, value);
      default: return MM_OK;
      }
    }
"#;

const CPP_GAME: &str = r#"
    #include <cerrno>
    #include <cmath>
    #include "names"
    #include "names"
    #include "other"
    #include "empty"
    using namespace nasty_names;

    std::int64_t show(micromach::World &world, micromach::Node node, micromach::Instance tower) {
      switch (mm_node(node)) {
      case mm_node(kWon): return world.get({kTowersXp, tower}).value();
      default: return world.get(kGold).value() + world.get(other_names::kGold).value();
      }
    }
"#;

const RUST_GAME: &str = r#"
    //! A game.
    #[path = "names"] mod names;
    #[path = "empty"] mod empty;
    /// It uses few of these.
    mod other { include!("other"); }
    use names::*;

    /// Shows a value.
    pub fn show(world: &micromach::World, node: micromach::Node) -> Option<i64> {
        match node {
            WON => world.get(GOLD).ok(),
            _ => world.get(other::GOLD).ok(),
        }
    }
"#;

/// The handle that the runtime gives out for each path. It lists no families or labels, so those are hashed.
fn handles(program: &Program) -> Vec<(String, u64)> {
    let nodes = program.nodes().map(|it| (it.path(), it.handle()));
    let assertions = program.assertions().chain(program.ends()).map(|it| (it.path(), it.handle()));
    let families = ["stock", "buy", "cell", "grid"];
    assert!(families.iter().all(|it| program.members(Node::from_path(it)).is_some()));
    let stocks = program.members(Node::from_path("stock")).unwrap();
    let rents = stocks.map(|it| it.to_string().replace("stock.", "rent."));
    let others = families.into_iter().chain(["income", "towers.practice", "keep.practice"]).map(String::from);
    let others = others.chain(rents).map(|it| (it.clone(), Node::from_path(&it)));
    nodes.chain(assertions).chain(others).map(|(path, node)| (path, node.to_bits())).collect()
}

fn with_c_escapes(path: &str) -> String {
    let escaped = |it: char| match u32::from(it) {
        ..0x80 => it.to_string(),
        code @ ..0x1_0000 => format!("\\u{code:04x}"),
        code => format!("\\U{code:08x}"),
    };
    path.chars().map(escaped).collect()
}

fn run(folder: &Folder, program: &str, flags: &str, last: &[String]) -> Outcome {
    let mut command = Command::new(program);
    command.args(flags.split(' ')).args(last).current_dir(folder.path());
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    Outcome::of(command, b"")
}

/// The game compiles with an assertion of every constant's value, and no longer does once `gold` is renamed.
fn check(
    language: &str,
    game: &str,
    assertion: impl Fn(&str, u64) -> String,
    compile: impl Fn(&Folder) -> Outcome,
    gold: &str,
) {
    let folder = nasty();
    folder.write("other.mm", "pool gold  pool unused");
    folder.write("empty.mm", "");
    let export = |model: &str, file: &str| {
        folder.micromach(&format!("export names --for {language} {model}.mm -o {file}")).exits(0);
    };
    export("nasty", "names");
    export("other", "other");
    export("empty", "empty");

    let constants = constants(&folder.read("names"));
    let constant = |path: &str| constants.get(path).unwrap_or_else(|| &constants[&with_c_escapes(path)]);
    let assertions =
        handles(&nasty_program()).into_iter().map(|(path, handle)| assertion(constant(&path), handle));
    folder.write("game", game.to_owned() + &assertions.collect::<String>());
    assert_eq!(compile(&folder).exits(0).stderr, "");

    folder.write("nasty.mm", NASTY.replace("gold", "coins"));
    export("nasty", "names");
    folder.write("game", game);
    compile(&folder).exits(1).says(gold);
}

fn include() -> [String; 2] {
    [format!("-I{}", repository().join("include").display()), "game".into()]
}

#[test]
fn c_compiles() {
    // C99 has no static assertions, but refuses an array of negative size.
    let assertion =
        |constant: &str, handle| format!("extern char holds[{constant} == {handle}U ? 1 : -1];\n");
    let flags = format!("-std=c99 {WARNINGS} -fsyntax-only -x c");
    check("c", C_GAME, assertion, |folder| run(folder, "cc", &flags, &include()), "NASTY_NAMES_GOLD");
}

#[test]
fn cpp_compiles() {
    let assertion = |constant: &str, handle| format!("static_assert(mm_node({constant}) == {handle}U);\n");
    // The GNU dialect has more macros, such as `linux`.
    let flags = format!("-std=gnu++17 {WARNINGS} -fsyntax-only -x c++");
    check("cpp", CPP_GAME, assertion, |folder| run(folder, "cc", &flags, &include()), "kGold");
}

#[test]
fn rust_compiles() {
    let libraries = env::current_exe().unwrap().parent().unwrap().to_owned();
    let flags = "--edition 2024 --crate-type lib --emit metadata -D warnings -D missing-docs";
    let compile = |folder: &Folder, core: &str| {
        let last = [
            format!("-Ldependency={}", libraries.display()),
            format!("--extern=micromach={core}"),
            "game".into(),
        ];
        run(folder, "rustc", flags, &last)
    };
    // Cargo does not say which build of the core is this test's, and some may be another compiler's.
    let files = fs::read_dir(&libraries).unwrap().map(|entry| entry.unwrap().path());
    let mut cores: Vec<_> =
        files.filter(|it| it.file_name().unwrap().to_string_lossy().starts_with("libmicromach-")).collect();
    cores.sort_by_key(|it| it.metadata().unwrap().modified().unwrap());
    let probe = Folder::with(&[("game", "//! A probe.\npub use micromach::World;")]);
    let core =
        cores.iter().rev().map(|it| it.to_str().unwrap()).find(|it| compile(&probe, it).code == Some(0));
    let core = core.expect("the core has been built");

    let assertion =
        |constant: &str, handle| format!("const _: () = assert!({constant}.to_bits() == {handle});\n");
    check("rust", RUST_GAME, assertion, |folder| compile(folder, core), "`GOLD`");
}
