//! A bad persona or milestone is refused with its place.

use micromach_balance::Milestone;

use crate::{attach, told, town};

#[test]
fn each_mistake_has_its_line_and_column() {
    let (town, mut wrong) = (town(), Vec::new());
    for (rules, place, words) in [
        ("fire clik", "1:6", "did you mean `click`?"),
        ("fire click\n  fier click", "2:3", "did you mean `fire`?"),
        ("set gold 5", "1:1", "a persona cannot `set`"),
        ("3 fire click", "1:1", "expected `when`, `fire` or `activate`"),
        ("when gold > 3 fire click", "1:15", "expected `:`"),
        ("when gold > 3 :\nwhen gold > 4 : fire click", "1:16", "expected `fire` or `activate`"),
        ("when glod > 3 : fire click", "1:6", "did you mean `gold`?"),
        ("when gold = 3 : fire click", "1:11", "write `==`"),
        ("fire\nfire click", "1:5", "expected a `user` node"),
        ("fire click fire click", "1:12", "expected the end of the line"),
        ("fire click 2 3", "1:14", "expected the end of the line"),
        ("fire click maks", "1:12", "`maks`"),
        ("activate click 2", "1:16", "takes no number of times"),
        ("fire gold", "1:6", "`gold` is not a `user` node"),
        ("fire cost.hut", "1:6", "a persona presses a `user` node"),
        ("fire chests", "1:6", "not a `user` node"),
        ("fire stall.hut", "1:6", "is an instance, not a node"),
        ("fire buy.crat", "1:10", "did you mean `cart`?"),
        ("fire mark[3][1]", "1:10", "the family `mark` has no member `[3]`"),
        ("fire buy[w] least\nfire click", "1:18", "expected a value"),
        ("fire buy[w] least cost[v]", "1:24", "`v`"),
        ("fire buy[w] least w.weight", "1:21", "weight"),
        ("fire click[1]", "1:11", "takes a subscript"),
        ("fire chests[0].empty", "1:12", "numbered 1, 2, 3"),
        ("fire chests[gold].empty", "1:13", "must be constant"),
        ("fire click(2)", "1:6", "write `fire click 3`"),
        ("fire give(chests[1])", "1:6", "takes 3 arguments"),
        ("fire smash(2)", "1:12", "`chest` takes an instance"),
        ("fire smash(chests.gems)", "1:12", "takes an instance of `chests`"),
        ("fire save(0)", "1:11", "from 1 to 1000000"),
        ("fire save(amount)", "1:11", "`amount`"),
        ("fire save", "1:6", "too many to choose among"),
        ("activate smash", "1:10", "cannot be activated"),
        ("fire click least chests.ore", "1:18", "sum(chests.ore)"),
        ("let a = 1\nlet a = 2", "2:5", "declared twice"),
        ("let a = b\nlet b = a\nfire click a", "2:9", "`a`"),
    ] {
        let error = attach(&town, rules).err().map_or("no error".into(), |error| told(&error));
        let (first, count) = (format!("p.rules:{place}: error"), error.matches("p.rules:").count());
        if !error.starts_with(&first) || !error.contains(words) || count != 1 {
            wrong.push(format!("{rules}\n{error}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

#[test]
fn every_bad_line_is_told_with_its_text() {
    let error = told(&attach(&town(), "fire (\nfire click\nwhen : fire click\nfire nothing").unwrap_err());
    let places: Vec<_> =
        error.lines().filter_map(|line| line.strip_prefix("p.rules:")?.split(':').next()).collect();
    assert_eq!(places, ["1", "3", "4"]);
    assert!(error.contains(" 4 | fire nothing\n"), "{error}");
}

#[test]
fn a_milestone_is_named_or_names_itself() {
    for (text, name, test) in [
        ("rich=gold >= 10", "rich", "gold >= 10"),
        (" level 5 = level==5", "level 5", "level==5"),
        ("gold >= 10", "gold >= 10", "gold >= 10"),
        ("gold==10", "gold==10", "gold==10"),
        ("gold != 1 && gold <= 3", "gold != 1 && gold <= 3", "gold != 1 && gold <= 3"),
    ] {
        assert_eq!(text.parse::<Milestone>().unwrap(), Milestone { name: name.into(), test: test.into() });
    }
    for text in ["", "rich=", "=gold", "gold=10"] {
        assert!(text.parse::<Milestone>().is_err(), "{text}");
    }
    let attach =
        |texts: [&str; 2]| Milestone::attach_all(&texts.map(|it| it.parse().unwrap()), &town()).unwrap_err();
    assert_eq!(attach(["a=gold", "a=clicks"]).to_string(), "two milestones are called `a`");
    assert!(told(&attach(["gold", "rich=1 < glod"])).starts_with("rich:1:5: error"));
    assert!(told(&attach(["gold", "chance(0.5)"])).contains("random"));
}
