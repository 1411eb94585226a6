//! `export names`. C, C++ and Rust are compiled here, and the other languages by `.ci/names`.

mod compilers;

use std::collections::{BTreeMap, BTreeSet};

use micromach::{Program, Source};

use crate::support::{Folder, micromach_with_input};

const NASTY: &str = include_str!("nasty.mm");
const ITEMS: &str = include_str!("items.csv");
const LANGUAGES: [&str; 6] = ["c", "cpp", "csharp", "gdscript", "rust", "typescript"];

fn nasty() -> Folder {
    Folder::with(&[("nasty.mm", NASTY), ("items.csv", ITEMS)])
}

fn nasty_program() -> Program {
    Program::compile(&[Source::new("nasty.mm", NASTY), Source::new("items.csv", ITEMS)]).unwrap()
}

/// The identifier of each path, as the comment above it gives that. C and C++ have escapes there.
fn constants(code: &str) -> BTreeMap<String, String> {
    let lines: Vec<_> = code.lines().collect();
    let constant = |pair: &[&str]| {
        let (_, comment) = pair[0].split_once(" The ").or(pair[0].split_once(">The "))?;
        let comment = ["<c>", "</c>", "[code]", "[/code]"]
            .iter()
            .fold(comment.to_owned(), |it, tag| it.replace(tag, "`"));
        let path = comment.split('`').nth(1)?.to_owned();
        let declared = [" UINT64_C", ": ", "{", " = "].iter().find_map(|end| pair[1].split_once(end))?.0;
        Some((path, declared.rsplit(' ').next()?.to_owned()))
    };
    lines.windows(2).filter_map(constant).collect()
}

fn constants_of(model: &str, language: &str) -> BTreeMap<String, String> {
    constants(&micromach_with_input(&format!("export names --for {language} -"), model).exits(0).stdout)
}

#[test]
fn paths_are_spelled_in_each_idiom() {
    // The path, and its constant in C, C++, C#, GDScript, Rust and TypeScript.
    let rows = [
        "gold GOLD kGold Gold GOLD GOLD gold",
        "sellTower SELL_TOWER kSellTower SellTower SELL_TOWER SELL_TOWER sellTower",
        "stock.iron_ore STOCK_IRON_ORE kStockIronOre StockIronOre STOCK_IRON_ORE STOCK_IRON_ORE stockIronOre",
        "stock.c_code_quoted STOCK_C_CODE_QUOTED kStockCCodeQuoted StockCCodeQuoted STOCK_C_CODE_QUOTED \
         STOCK_C_CODE_QUOTED stockCCodeQuoted",
        "grid[1][12] GRID_1_12 kGrid1_12 Grid1_12 GRID_1_12 GRID_1_12 grid1_12",
        "class CLASS kClass Class CLASS CLASS class",
        "PI PI kPi Pi PI_ PI pi",
        "ToString TO_STRING kToString ToString_ TO_STRING TO_STRING toString_",
        "nasty_names NASTY_NAMES kNastyNames NastyNames_ NASTY_NAMES NASTY_NAMES nastyNames",
        "__proto__ PROTO kProto Proto PROTO PROTO proto",
        "_1 N_1 kN1 N1 N_1 N_1 n1",
    ];
    let folder = nasty();
    for (column, language) in LANGUAGES.into_iter().enumerate() {
        let found =
            constants(&folder.micromach(&format!("export names --for {language} nasty.mm")).exits(0).stdout);
        let prefix = if language == "c" { "NASTY_NAMES_" } else { "" };
        for row in rows.map(|row| Vec::from_iter(row.split(' '))) {
            assert_eq!(found[row[0]], format!("{prefix}{}", row[column + 1]), "{language}");
        }
        assert!(found.values().all(|it| it.is_ascii()), "{language}");
        assert_eq!(BTreeSet::from_iter(found.values()).len(), found.len(), "{language}");
    }
    let found = constants_of("pool größe  pool деньги  pool 金币  pool cell[-2]  pool maxHP", "rust");
    let expected = ["CELL", "CELL_MINUS_2", "GROSSE", "MAX_HP", "DENGI", "JIN_BI"];
    assert_eq!(Vec::from_iter(found.values()), expected);
}

#[test]
fn all_that_a_game_can_name_is_there_and_nothing_else() {
    let model = r#"
        auto source mine  timer heat  let price = 2  let twice(n) = 2 * n
        for i in 1..2 { pool cell[i]  feed[i]: mine --> cell[i] }
        Hut(ref size) { pool beds  auto source saw  build: saw -size-> beds  assert roomy : beds >= 0 "" }
        pool huts of Hut(3)  Hut inn(price)
        guard: heat .> 0.> mine
        end won : heat > 1 """#;
    let expected = "cell cell[1] cell[2] feed[1] feed[2] heat huts huts.beds huts.build huts.roomy huts.saw \
                    inn.beds inn.build inn.roomy inn.saw mine price won";
    for language in LANGUAGES {
        assert_eq!(Vec::from_iter(constants_of(model, language).into_keys()).join(" "), expected);
    }
}

#[test]
fn new_nodes_and_rows_leave_the_other_constants_as_they_were() {
    let (folder, grown) = (nasty(), nasty());
    // `aB` joins two paths that share a spelling already, and sorts before one of them.
    grown.write("nasty.mm", format!("pool aaa  pool aB  pool gold2  {NASTY}"));
    grown.write("items.csv", ITEMS.replacen('\n', "\nAmber,1\n", 1));
    for language in LANGUAGES {
        let command = format!("export names --for {language} nasty.mm");
        let [before, mut after] =
            [&folder, &grown].map(|it| constants(&it.micromach(&command).exits(0).stdout));
        for path in ["aaa", "aB", "gold2", "stock.amber", "rent.amber", "buy.amber"] {
            after.remove(path).expect(path);
        }
        assert_eq!(before, after, "{language}");
    }
}

#[test]
fn a_new_node_never_takes_over_a_constant() {
    let rivals = ["pool a.b", "pool a_b", "pool aB", "pool A_B", "pool a$b", "pool á_b", "pool ab"];
    let rivals = rivals.map(|it| it.replace(".b", "[\"b\"]"));
    for language in LANGUAGES {
        // No constant has two meanings in all these models, whichever path came first.
        for order in [Vec::from_iter(rivals.iter().cloned()), Vec::from_iter(rivals.iter().rev().cloned())] {
            let mut meanings = BTreeMap::new();
            for count in 1..=order.len() {
                for (path, constant) in constants_of(&order[..count].join(" "), language) {
                    assert_eq!(*meanings.entry(constant).or_insert(path.clone()), path, "{language}");
                }
            }
            assert!(meanings.len() > rivals.len());
        }
    }
}

#[test]
fn only_the_paths_decide_the_output() {
    let folder = Folder::with(&[
        ("one.mm", "pool a_b at 1  pool aB  end won : a_b > 1 \"*/\""),
        ("other.mm", "end won : aB > 2 \"\"  pool aB at 2  pool a_b"),
    ]);
    for language in LANGUAGES {
        let export = |file: &str| {
            let model = folder.read(file);
            micromach_with_input(&format!("export names --for {language} -"), model).exits(0).stdout
        };
        assert_eq!(export("one.mm"), export("other.mm"));
    }
}

#[test]
fn the_container_is_named_for_the_file_or_by_a_flag() {
    let folder = Folder::with(&[("2 \"big\" shops*.mm", "pool gold")]);
    let export = |flags: &str| folder.micromach(&format!("export names '2 \"big\" shops*.mm' --for {flags}"));
    export("c").exits(0).shows("#define MODEL_2_BIG_SHOPS_NAMES_GOLD ");
    export("cpp --name myShop").exits(0).shows("namespace my_shop_names {");
    export("csharp --name class").exits(0).shows("class ClassNames\n");
    export("gdscript --name Node").exits(0).shows("class_name NodeNames\n");
    export("typescript --name a__b_").exits(0).shows("export const ABNames = {");
    export("rust --name shop").exits(2).says("the file is a module");
    export("c --name 'a b'").exits(2).says("must start with a letter");
}

#[test]
fn bad_usage_is_refused_and_nothing_is_lost() {
    let folder = nasty();
    folder.micromach("export names nasty.mm").exits(2).says("--for <LANGUAGE>");
    folder.micromach("export names --for java nasty.mm").exits(2).says("csharp, gdscript, rust, typescript");
    folder.micromach("export dot --for c nasty.mm").exits(2).says("only `export names`");
    folder.micromach("export names --for c nasty.mm --policy fair").exits(2).says("only `export c`");
    for file in ["nasty.mm", "items.csv"] {
        folder
            .micromach(&format!("export names --for c nasty.mm -o {file}"))
            .exits(2)
            .says("it is the model");
    }
    assert_eq!([folder.read("nasty.mm"), folder.read("items.csv")], [NASTY, ITEMS]);

    folder.micromach("export names --for c nasty.mm -o names.h --depfile names.d").exits(0).prints("");
    assert!(folder.read("names.d").contains("items.csv"));
    let before = folder.read("names.h");
    folder.write("nasty.mm", "pool");
    folder.micromach("export names --for c nasty.mm -o names.h").exits(2);
    assert_eq!(folder.read("names.h"), before);
}

#[test]
fn two_paths_with_one_handle_are_refused() {
    let model = "pool gMPflVXtwGDXbIhP73TX  end LtHf1prlU1bCeYZEdqWf : now > 1 \"\"";
    micromach_with_input("export names --for c -", model).exits(2).says("have the same handle");
}

#[test]
fn a_class_that_dotnet_could_not_load_is_refused() {
    let model = "for i in 1..65_535 { pool cell[i] }";
    micromach_with_input("export names --for csharp -", model).exits(2).says("has 65536 paths");
}
