//! `export c`, and `--native` on `run` and `balance`.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use crate::support::{Folder, Outcome, command};

/// Its pool `mark` shows which code has run, under a compiler that forges the rate.
const TOWN: &str = r#"
    table rates = "data/the rates.csv"
    let wage = 2
    auto source mine  pool gold  mine -wage * rates.gold.n + (0..3)-> gold
    auto source pen  pool mark  pen -7001-> mark
    Hut(ref gold) { pool zero  auto drain rent  gold -1 / zero-> rent  auto drain tax  gold -2 / zero-> tax }
    pool huts of Hut(gold) at 3 max 9
    user action build { gold -9-> drain  source --> huts }
    assert modest : gold < 70 "too rich""#;

/// It notes each build, and takes no time to optimise.
const COMPILER: &str = r#"
    for file; do case $file in *.c)
      echo >>builds
      [ -z "$FORGE" ] || { sed s/7001/9001/g "$file" >"$file.new" && mv "$file.new" "$file"; }
    esac; done
    exec cc "$@" -O0"#;

fn town() -> Folder {
    Folder::with(&[
        ("town.mm", TOWN),
        ("data/the rates.csv", "key,n\ngold,3\n"),
        ("patch.mm", "let wage = 5"),
        ("builder.rules", "when gold > 12 && chance(0.9) : fire build max"),
        ("compiler", COMPILER),
        ("builds", ""),
    ])
}

fn with(folder: &Folder, arguments: &str, variables: &[(&str, &str)]) -> Outcome {
    let mut command = command(folder.path(), arguments);
    command.env("CC", "sh compiler").env("XDG_CACHE_HOME", folder.path().join("cache"));
    command.envs(variables.iter().copied());
    Outcome::of(command, b"")
}

const USES: [&str; 11] = [
    "run town.mm --steps 30",
    "run town.mm --policy ordered --keep-going --player random --format json",
    "run town.mm --steps 5 --final --watch 'mark + 0' --watch 'huts[2].zero'",
    "run town.mm --steps 5 --final --tune wage=1 --tune gold=4",
    "run town.mm --steps 2 --final --load ordered.save",
    "run town.mm --steps 5 --final --do '2 amend patch.mm' --do '4 reload town.mm' --do '5 fire build'",
    "run town.mm --steps 5 --final --advance",
    "balance town.mm --runs 20 --steps 5 --final --format csv --player idle --player random",
    "balance town.mm --runs 20 --steps 5 --final --format csv --sweep wage=1,2 --watch 'mark + 0' --policy ordered",
    "run town.mm --steps 5 --final --advance --player rules:builder.rules",
    "balance town.mm --runs 20 --steps 5 --final --format csv --player rules:builder.rules --milestone huts>3",
];

fn town_with_a_save() -> Folder {
    let folder = town();
    folder.micromach("run town.mm --steps 0 --policy ordered --save ordered.save").exits(0);
    folder
}

#[test]
fn all_output_is_the_interpreters() {
    let folder = town_with_a_save();
    for arguments in USES {
        let expected = folder.micromach(arguments);
        assert!(matches!(expected.code, Some(0 | 1)), "{expected:?}");
        assert_eq!(with(&folder, &format!("{arguments} --native"), &[]), expected, "{arguments}");
    }
}

#[test]
fn a_trace_says_that_it_is_interpreted() {
    let (folder, run) = (town(), "run town.mm --steps 3 --format trace --do '3 fire build'");
    let expected = folder.micromach(run).stdout;
    with(&folder, &format!("{run} --native"), &[]).prints(&expected).says("--native is ignored");
    assert_eq!(folder.read("builds"), "");
}

#[test]
fn every_step_is_native() {
    let (folder, forged) = (town_with_a_save(), town_with_a_save());
    forged.write("town.mm", TOWN.replace("7001", "9001"));
    for arguments in USES.into_iter().filter(|arguments| !arguments.contains("--advance")) {
        let found = with(&folder, &format!("{arguments} --native"), &[("FORGE", "1")]);
        assert_eq!(found.stdout, forged.micromach(arguments).stdout, "{arguments}");
        assert_ne!(found.stdout, folder.micromach(arguments).stdout, "{arguments}");
    }
}

#[test]
fn only_an_edit_that_matters_is_built_again() {
    let folder = town();
    let builds = |arguments| {
        with(&folder, arguments, &[]).exits(0);
        folder.read("builds").len()
    };
    assert_eq!(builds("run town.mm --native --steps 1"), 1);
    assert_eq!(builds("balance town.mm --native --steps 2 --seed 5"), 1);
    folder.write("data/the rates.csv", "key,n\ngold,4\n");
    assert_eq!(builds("run town.mm --native --steps 1"), 2);
    assert_eq!(fs::read_dir(folder.path().join("cache/micromach/native")).unwrap().count(), 2);
}

#[test]
fn a_cache_that_is_not_private_or_not_a_folder_is_done_without() {
    let (folder, run) = (town(), "run town.mm --steps 1 --native");
    let expected = with(&folder, run, &[]).exits(0).stdout;
    fs::set_permissions(folder.path().join("cache/micromach/native"), Permissions::from_mode(0o777)).unwrap();
    with(&folder, run, &[]).exits(0).prints(&expected).says("as other users can write to");
    let file = folder.path().join("builds");
    with(&folder, run, &[("XDG_CACHE_HOME", file.to_str().unwrap())])
        .prints(&expected)
        .says("cannot be written");
    assert_eq!(folder.read("builds").len(), 3);
}

#[test]
fn without_a_working_compiler_nothing_runs() {
    let folder = town();
    folder.write("broken", "[ $1 = --version ] || { echo 'out of cheese' >&2; exit 3; }");
    for arguments in ["run town.mm --native", "balance town.mm --native"] {
        let fails = |variables| with(&folder, arguments, variables).exits(2).prints("");
        fails(&[("CC", ""), ("PATH", "data")]).says("there is no C compiler: install");
        fails(&[("CC", "no-such-cc")]).says("cannot run `no-such-cc` as a C compiler").says("install");
        fails(&[("CC", "sh broken")]).says("`sh broken` cannot build").says("out of cheese");
    }
    assert_eq!(fs::read_dir(folder.path().join("cache/micromach/native")).unwrap().count(), 0);
}

#[test]
fn the_function_is_named_for_the_first_file() {
    for (file, name) in [
        ("my town.v2.mm", "my_town_v2"),
        ("2048.mm", "model_2048"),
        ("町.mm", "model"),
        ("_a.mm", "a"),
        ("mm.mm", "model_mm"),
    ] {
        let folder = Folder::with(&[(file, "pool a"), ("more.mm", "pool b")]);
        folder
            .micromach(&format!("export c '{file}' more.mm"))
            .exits(0)
            .shows(&format!("*{name}_native(void) {{"));
    }
    let folder = town();
    folder.micromach("export c town.mm --name Shop_2").exits(0).shows("*Shop_2_native(void) {");
    for bad in ["a(){}//", "2a", "", "é"] {
        folder
            .micromach(&format!("export c town.mm --name '{bad}'"))
            .exits(2)
            .says("must start with a letter");
    }
    folder.micromach("export c town.mm --name mm").exits(2).says("is the name of a type");
    folder.micromach("export dot town.mm --name a").exits(2).says("only `export c`");
}

#[test]
fn a_policy_can_be_left_out() {
    let folder = town();
    let [both, fair, ordered] = ["", "--policy fair", "--policy ordered"]
        .map(|flag| folder.micromach(&format!("export c town.mm {flag}")).exits(0).stdout);
    assert!(fair != ordered && both.len() > fair.len().max(ordered.len()));
}

#[test]
fn totals_are_exported_for_pools_in_any_order() {
    let folder = town();
    let export = |flags: &str| folder.micromach(&format!("export c town.mm {flags}"));
    let [plain, one, two, turned] =
        ["", "--totals gold", "--totals gold,huts", "--totals huts --totals gold"]
            .map(|it| export(it).exits(0).stdout);
    assert!(plain != one && one != two && two == turned);
    export("--totals glod").exits(2).says("`gold`");
    export("--totals mine").exits(2).says("`mine` is neither a pool nor a delay");
    folder.micromach("export dot town.mm --totals gold").exits(2).says("only `export c` takes --totals");
}

#[test]
fn a_depfile_has_every_source() {
    let folder = town();
    folder.micromach("export c town.mm -o town.c --depfile town.d").exits(0);
    let root = folder.path().canonicalize().unwrap();
    let [model, table] = ["town.mm", r"data/the\ rates.csv"].map(|file| format!("{}/{file}", root.display()));
    assert_eq!(folder.read("town.d"), format!("town.c: {model} {table}\n{model}:\n{table}:\n"));
    folder.micromach("export c town.mm -o town.c --depfile ./town.c").exits(2).says("the same file");
    folder.micromach("export c town.mm -o - --depfile town.d").exits(2).says("to name a file");
    folder.micromach("export c town.mm -o town.c --depfile town.mm").exits(2).says("it is the model");
}
