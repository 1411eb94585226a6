//! `use` and `table`: which sources they find, and errors that lie in a table.

use micromach::tooling::model;
use micromach::{Diagnostic, Program, Source};

use crate::diagnose_all;

fn sources<'a>(files: &[(&'a str, &'a str)]) -> Vec<Source<'a>> {
    files.iter().map(|&(name, text)| Source::new(name, text)).collect()
}

fn nodes(program: &Program) -> String {
    let graph = &model::compiled(program).graph;
    graph.nodes.ids().map(|node| graph.node_path(node)).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_used_file_is_read_once_and_in_its_place() {
    let files = [
        ("./game/main.mm", "pool a  use \"lib/b.mm\"  pool d  use \"lib/../lib/b.mm\""),
        ("game\\c.mm", "pool c  use \"main.mm\""),
        ("last.mm", "pool e  use \"game/c.mm\""),
        ("game/lib/b.mm", "pool b  use \"../c.mm\""),
        ("unused.CSV", "this is no model"),
    ];
    let program = Program::compile(&sources(&files)).unwrap();
    assert_eq!(nodes(&program), "a b c d e");
    assert!(program.source_names().eq(files.map(|(name, _)| name)));
}

#[test]
fn one_compilation_names_every_missing_file() {
    let files = [
        (
            "res://game/main.mm",
            "use \"lib/shop.mm\"  use \"../../up.mm\"  table t = \"./t.tsv\"  let a = unknown",
        ),
        ("res://game/lib/shop.mm", "table u = \"../data/u.csv\""),
    ];
    let found = diagnose_all(&sources(&files));
    let missing: Vec<_> = found.iter().map(Diagnostic::missing_source).collect();
    assert_eq!(missing, ["res://../up.mm", "res://game/t.tsv", "res://game/data/u.csv"].map(Some));
}

#[test]
fn an_amendment_may_bring_tables() {
    let files =
        [("a.mm", "table t = \"t.csv\"  for r in t { pool p[r] }  pool q"), ("t.csv", "Key,N\nOld,1")];
    let program = Program::compile(&sources(&files)).unwrap();
    let amended = program.amend(&sources(&[("t.csv", "Key,N\nNew,1"), ("b.mm", "pool q at 1")])).unwrap();
    assert_eq!([nodes(&program), nodes(&amended)], ["p.old q", "p.new q"]);
}

#[test]
fn an_error_in_a_table_shows_its_line_and_its_column() {
    let sum = "let a = sum(r in t : r.cost)";
    let count = "let a = sum(r in t if r.rare : 1)";
    let cases = [
        (
            "Name,Cost\na,1\nb,cheap",
            sum,
            Some(("E055", 3, "the column `cost`, but this cell is the word `cheap`")),
        ),
        ("Name,Cost\na,\nb,1", sum, Some(("E055", 2, "the column `cost`, but this cell is empty"))),
        ("Name,Cost\na,\"1,200\"", sum, Some(("E055", 2, "in the column `cost`"))),
        ("Name,Cost\na,1\nb,\"1,200\"", "let a = t.a.cost", None),
        ("Name,Cost\na,1\nb,cheap", "choice c of t  let a = c.cost", Some(("E055", 3, "`cost`"))),
        ("Name,Cost\n1,1\n2,cheap", "D(ref n) { let a = t[n].cost }  D d(1)", None),
        ("Name,Next\na,b", "let a = sum(r in t : index(t[r.next]))", Some(("E055", 2, "a key of `t.csv`"))),
        ("Name,Cost\na,1\n2,1", "", Some(("E052", 3, "the column `name` holds the keys, but 2 is a number"))),
        ("Name,Cost\n1.5,1", "", Some(("E052", 2, "not a whole number"))),
        ("Name,Cost\n2nd wind,1", "", Some(("E052", 2, "`2nd_wind`"))),
        ("Name,Cost\na,1\n,1", "", Some(("E052", 3, "has none"))),
        ("Name,Cost\na,1\nA,2", sum, None),
        ("Name,Cost\na,1\nA,2", "choice c of t", Some(("E052", 3, "`a` is repeated"))),
        ("Name,Cost\n2,1\n1,2", "let a = t[1].cost", Some(("E052", 3, "not above"))),
        ("Name;Rare\na;WAHR\nb;FALSCH", count, Some(("E055", 3, "`FALSCH` is a word"))),
        ("Name,Rare\na,Yes\nb,No", count, Some(("W019", 3, "the column `rare`, `No` is a word"))),
        ("Name,Rare\na,x\nb,-", "choice c of t  let a = !c.rare", Some(("W019", 3, "any word is true"))),
        ("Name,Rare\na,x\nb,", count, None),
        ("Name;Cost\na;950\nb;1.200", sum, Some(("W019", 3, "may be meant as 1200"))),
        ("Name;Cost\na;0.5\nb;1.200", sum, None),
        ("Name,Cost\na,950\nb,1.200", sum, None),
        ("", "", Some(("E080", 1, "is empty"))),
        ("Name,Cost,COST\na,1,2", "", Some(("E081", 1, "`cost`"))),
    ];
    for (table, text, expected) in cases {
        let found =
            diagnose_all(&sources(&[("a.mm", &format!("table t = \"t.csv\"  {text}")), ("t.csv", table)]));
        let agrees = match (&found[..], expected) {
            ([found], Some((code, line, words))) => {
                (found.file(), found.code(), found.line()) == ("t.csv", code, line)
                    && found.message().contains(words)
            }
            (found, expected) => found.is_empty() && expected.is_none(),
        };
        assert!(agrees, "{table:?} with {text:?} gives {found:?}");
    }
}
