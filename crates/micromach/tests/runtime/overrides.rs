//! Other numbers for `let`s and table cells.

use micromach::tooling::overrides::{Written, with_overrides};
use micromach::tooling::text;
use micromach::{Node, Options, Override, OverrideError, Program, Source, World};

const MODEL: &str = "table items = \"items.csv\"  table levels = \"levels.csv\"
    let rate = 2  let luck = 5%  let top = 4 * rate
    for item in items { let cost[item] = item.price  pool stock[item] }
    pool gold at 3 max top  pool gems  let need = levels[gold].xp
    Inn inn  Inn { let rent = 1 }";
const ITEMS: &str = "Name,Price,Kind,Weight\nIron Ore,10,ore,\nsword,\"20\",arm,3";
const LEVELS: &str = "level,xp\n0,0\n3,50";

fn compile(model: &str, items: &str, levels: &str) -> Program {
    let sources = [("m.mm", model), ("items.csv", items), ("levels.csv", levels)];
    Program::compile(&sources.map(|(name, text)| Source::new(name, text))).unwrap()
}

fn overridden(program: &Program, pairs: &[(&str, &str)]) -> Result<Program, OverrideError> {
    program.with_overrides(&pairs.iter().map(|&(path, number)| Override { path, number }).collect::<Vec<_>>())
}

#[test]
fn overrides_give_the_program_of_the_edited_files() {
    let program = compile(MODEL, ITEMS, LEVELS);
    let pairs = [
        ("rate", "1"),
        ("items[sword].price", "1"),
        ("items.iron_ore.Price", "-0.5"),
        ("levels[3].xp", "1e400"),
        ("items.sword.price", "7"),
        ("rate", "+1_000"),
    ];
    let changed = overridden(&program, &pairs).unwrap();
    let items = ITEMS.replace("10", "-0.5").replace("20", "7");
    let edited = compile(&MODEL.replace("rate = 2", "rate = 1000"), &items, &LEVELS.replace("50", "1e400"));
    assert_eq!(changed.fingerprint(), edited.fingerprint());
    assert_ne!(changed.fingerprint(), program.fingerprint());

    let more = [Source::new("more.mm", "pool more")];
    assert_eq!(changed.amend(&more).unwrap().fingerprint(), edited.amend(&more).unwrap().fingerprint());
}

#[test]
fn a_refusal_names_its_override() {
    let program = compile(MODEL, ITEMS, LEVELS);
    for (path, number, expected) in [
        ("rat", "1", "did you mean `rate`?"),
        ("rate", "1 pool p", "not a number"),
        ("rate", "0.5", "does not compile"),
        ("gold", "1", "neither a `let` nor"),
        ("need", "1", "only a constant"),
        ("inn.rent", "1", "at the top level"),
        ("items", "1", "name one cell"),
        ("items[swort].price", "1", "did you mean `sword`?"),
        ("items[sword].prize", "1", "did you mean `price`?"),
        ("items[sword].kind", "1", "line 3 of `items.csv` holds the word `arm`"),
        ("items[iron_ore].weight", "1", "is empty"),
        ("levels[3].level", "1", "is the key"),
        ("levels[2].xp", "1", "no row `2`"),
    ] {
        let error = overridden(&program, &[("luck", "1"), (path, number), ("cost.sword", "1")]).unwrap_err();
        assert!(error.index == 1 && error.message.contains(expected), "{path}: {error:?}");
        assert!(error.to_string().starts_with(&format!("cannot override `{path}`: ")), "{error}");
    }
}

#[test]
fn a_tool_may_put_a_number_in_place_of_a_formula() {
    let changed = with_overrides(&compile(MODEL, ITEMS, LEVELS), &[Override { path: "need", number: "7" }]);
    let edited = compile(&MODEL.replace("levels[gold].xp", "7"), ITEMS, LEVELS);
    assert_eq!(changed.unwrap().fingerprint(), edited.fingerprint());
}

#[test]
fn a_constant_may_be_a_formula_of_constants_and_may_be_overridden_again() {
    let program = compile(MODEL, ITEMS, LEVELS);
    let twice =
        overridden(&overridden(&program, &[("top", "5"), ("rate", "3")]).unwrap(), &[("top", "6")]).unwrap();
    let edited = compile(&MODEL.replace("4 * rate", "6").replace("rate = 2", "rate = 3"), ITEMS, LEVELS);
    assert_eq!(twice.fingerprint(), edited.fingerprint());
    assert!(twice.source_names().eq(program.source_names()));
}

#[test]
fn a_number_is_found_where_it_is_written() {
    let program = compile(MODEL, ITEMS, LEVELS);
    for (path, old, new, is_shared) in [
        ("rate", "2", "0.125", false),
        ("luck", "5", "12.5", false),
        ("top", "4 * rate", "0.125", false),
        ("cost.sword", "item.price", "0.125", true),
        ("items.sword.price", "20", "0.125", false),
        ("gold", "3", "0.125", false),
        ("gems", "", " at 0.125", false),
        ("stock.sword", "", " at 0.125", true),
    ] {
        let written = Written::find(&program, path).unwrap();
        let found =
            (text::slice(&program, written.span), written.text_for("0.125").unwrap(), written.is_shared);
        assert_eq!(found, (old, new.into(), is_shared), "{path}");
    }
}

#[test]
fn a_cell_is_written_as_its_file_writes_numbers() {
    for (items, expected) in [
        ("name,price\na,1\nb,2", "1.125"),
        ("name;price\na;1\nb;2", "1,1250"),
        ("name;price\na;1\nb;2.5", "1.125"),
        ("name;price\na;1\nb;1.200", "1.1250"),
        ("name\tprice\na\t1\nb\t2,5", "1,1250"),
        ("name;price\na;\"2,5 %\"\nb;2", "112,5"),
    ] {
        let program = compile(MODEL, items, LEVELS);
        assert_eq!(Written::find(&program, "items.a.price").unwrap().text_for("1.125").unwrap(), expected);
        let changed = overridden(&program, &[("items.a.price", "1.125")]).unwrap();
        let value = |program, path| Written::find(program, path).unwrap().value.unwrap().as_real();
        assert_eq!(value(&changed, "cost.a"), 1.125, "{items}");
        assert_eq!(value(&changed, "cost.b"), value(&program, "cost.b"), "{items}");
    }
}

#[test]
fn any_constant_can_be_given_any_number() {
    let model = "table items = \"items.csv\"  table levels = \"levels.csv\"  let größe = 1  let is_on = 1 > 2
        for item in items { let cost[item] = item.price  for n in -1..1 { let bulk[item][n] = n } }";
    let program = compile(model, "name,price\nIron Ore,1\nall,2", LEVELS);
    for (path, number, whole) in [
        ("größe", "-7", -7),
        ("is_on", "1", 1),
        ("cost.iron_ore", "9223372036854775807", i64::MAX),
        ("bulk.iron_ore[0]", "2.5E3", 2_500),
        ("cost.all", "007", 7),
        ("bulk.all[-1]", "-9223372036854775808", i64::MIN),
    ] {
        let changed = overridden(&program, &[(path, number)]).unwrap_or_else(|error| panic!("{error}"));
        let world = World::new(&changed, Options::default()).unwrap();
        assert_eq!(world.get(Node::from_path(path)), Ok(whole), "{path}");
        assert_eq!(changed.warnings().len(), program.warnings().len(), "{path}");
    }
}

#[test]
fn an_event_retunes_settings_and_takes_nothing_away_when_it_ends() {
    let model = "let cap = 5  let base = 1  pool rate at (2 * base)  pool gold at base max cap
        auto any source mine  mine -rate-> gold";
    let shipped = Program::compile(&[Source::new("m.mm", model)]).unwrap();
    let mut world = World::new(&shipped, Options::default()).unwrap();
    let read = |world: &World| ["rate", "gold"].map(|path| world.get(Node::from_path(path)).unwrap());
    world.reload(&overridden(&shipped, &[("base", "4"), ("cap", "50")]).unwrap()).unwrap();
    world.step().unwrap();
    assert_eq!(read(&world), [8, 9]);
    world.reload(&shipped).unwrap();
    assert_eq!(read(&world), [2, 9]);
}
