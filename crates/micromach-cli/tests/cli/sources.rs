//! Every command fetches the files and tables that a model names.

use crate::support::Folder;

fn game() -> Folder {
    Folder::with(&[
        ("game/main.mm", "use \"rules/shop.mm\"  pool gold at (items.sword.price + tax)"),
        ("game/rules/shop.mm", "table items = \"../data/items.csv\"  use \"tax.mm\""),
        ("game/rules/tax.mm", "let tax = 2"),
        ("game/data/items.csv", "Item,Price\nSword,30\n"),
    ])
}

#[test]
fn names_are_read_from_the_folder_of_the_file_that_has_them() {
    let folder = game();
    for files in [
        "game/main.mm",
        "./game/main.mm",
        "game/main.mm game/rules/tax.mm",
        "game/data/items.csv game/main.mm",
    ] {
        folder.micromach(&format!("run {files} --steps 0 --format csv")).exits(0).prints("step,gold\n0,32\n");
    }
    let absolute = folder.path().join("game/main.mm");
    folder
        .micromach(&format!("run '{}' --steps 0 --format csv", absolute.display()))
        .prints("step,gold\n0,32\n");
    for command in ["check", "export svg", "balance --runs 1", "verify", "query --formula 'AG gold == 32'"] {
        folder.micromach(&format!("{command} game/main.mm")).exits(0);
    }
}

#[test]
fn a_table_that_cannot_be_had_is_named_where_it_is_used() {
    let (folder, table) = (game(), "game/data/items.csv");
    folder.write(table, b"PK\x03\x04\x14\0");
    folder.micromach("check game/main.mm").exits(2).says("is a workbook");
    folder.write(table, "Item;Price\nSword;1,200");
    folder.micromach("check game/main.mm").exits(2).says("items.csv:2:7").says("could be 1200 or 1.2");
    std::fs::remove_file(folder.path().join(table)).unwrap();
    folder.micromach("run game/main.mm").exits(2).says("shop.mm:1:").says(table);
    std::fs::create_dir(folder.path().join(table)).unwrap();
    folder.micromach("run game/main.mm").exits(2).says("it is a folder");
}

#[test]
fn a_reload_and_an_amendment_fetch_theirs_too() {
    let folder = game();
    folder.write("old.mm", "pool gold at 1");
    folder.write("more/gems.mm", "table gems = \"gems.tsv\"  for g in gems { pool bag[g] at g.count }");
    folder.write("more/gems.tsv", "Gem\tCount\nRuby\t3");
    folder
        .micromach(
            "run old.mm --steps 2 --format csv --do '1 reload game/main.mm' --do '2 amend more/gems.mm'",
        )
        .exits(0)
        .prints("step,gold,bag.ruby\n0,1,\n1,32,\n2,32,3\n");
}

#[test]
fn no_result_is_written_over_a_table() {
    let (folder, table) = (game(), "game/data/items.csv");
    for command in ["run --save", "export dot -o", "balance --html", "verify --trace"] {
        folder.micromach(&format!("{command} {table} game/main.mm")).exits(2).says("it is the model");
    }
    assert_eq!(folder.read(table), "Item,Price\nSword,30\n");
}
