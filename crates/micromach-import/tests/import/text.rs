//! Names, comments, notes and places.

use micromach::Source;
use micromach::tooling::syntax::Syntax;
use micromach_edit::places::{self, Place};

use crate::game::{Game, flash, io};
use crate::sketch::{self, Format};

fn captioned(format: Format, sketch: &str, captions: &[&str]) -> Game {
    let mut elements = sketch::elements(sketch);
    elements.iter_mut().zip(captions).for_each(|(element, &caption)| element.caption = Some(caption.into()));
    Game::of_xml(&sketch::xml(format, &elements))
}

pub fn places_of(game: &Game) -> Vec<Place> {
    places::read(Syntax::parse(&[Source::new("test.mm", &game.imported.model)]).file(0))
}

#[test]
fn a_plain_diagram_makes_a_plain_model() {
    let sketch =
        "source mine auto x=0 ; pool gold start=5 push-any x=100 ; converter smith user pull-all x=200
        pool swords x=300 ; mine -> gold : 2 ; gold -> smith : 10 ; smith -> swords ; swords .. smith : <3";
    let model = "
auto source mine
pool gold at 5
user instant converter smith
pool swords

mine -2-> gold
gold -10-> smith
smith --> swords

swords .< 3.> smith

/* places
mine 90 80
gold 265 80
smith 440 80
swords 615 80
*/
";
    assert_eq!(io(sketch).imported.model.split_once('\n').unwrap().1, model);
}

#[test]
fn names_come_from_captions() {
    let captions = [
        "Iron Ore",
        "iron ore",
        "",
        "start",
        "2nd try",
        "Золото",
        "金币",
        "Player's XP (%)",
        "?!",
        "<b>Big</b><br>one",
    ];
    let sketch: String = (0..captions.len()).map(|id| format!("pool p{id} start={id}\n")).collect();
    let game = captioned(Format::Io, &sketch, &captions);
    let names = [
        "iron_ore",
        "iron_ore_2",
        "pool_1",
        "start_pool",
        "pool_2nd_try",
        "золото",
        "金币",
        "players_xp",
        "pool_2",
        "big_one",
    ];
    for (id, name) in names.into_iter().enumerate() {
        assert_eq!(game.goes(name, &[id as i64]).path(id), name);
    }
    assert!(game.imported.model.contains("// Caption: Player's XP (%)\npool players_xp"));
    assert_eq!(captioned(Format::Flash, "pool a", &["Iron|Ore"]).path(0), "iron_ore");
}

#[test]
fn captions_stay_text() {
    let sketch = "text t ; group g ; end e ; pool a ; a -> a ; register r : 1 ; a .. e : >5";
    let tricks = [
        "x\npool evil",
        "*/ pool evil /*",
        "\" pool evil \"",
        "” pool evil “",
        "x\u{2028}pool evil\u{85}pool evil",
    ];
    for caption in
        tricks.into_iter().chain(["\nNote: forged.", "/* places\na 1 2\n*/", "x&#10;pool evil&#13;pool evil"])
    {
        for format in [Format::Flash, Format::OldIo, Format::Io] {
            let game = captioned(format, sketch, &[caption; 6]);
            assert!(game.world().locate("evil").is_err(), "{}", game.imported.model);
            assert!(game.imported.notes.iter().all(|note| !note.text.starts_with("forged")));
            assert_eq!(places_of(&game).len(), 2, "{}", game.imported.model);
        }
    }
}

#[test]
fn texts_and_groups_stay_as_comments() {
    for format in [Format::Flash, Format::Io] {
        let model = captioned(format, "text t ; group g", &["Hit play", "Shop"]).imported.model;
        assert!(model.contains("// Text: Hit play\n// Group: Shop\n"), "{model}");
    }
    let game = captioned(Format::OldIo, "s -> a : 3 ; source s auto ; pool a", &["Is it pay day?"]);
    assert!(game.goes("a", &[3]).imported.model.contains("// Caption: Is it pay day?\ns -3-> a"));
    flash("pool a ; chart c ; a .. c ; gizmo g").notes("only plots").notes("unknown `Gizmo`");
}

#[test]
fn a_note_stands_above_its_statement() {
    let imported = io("source s auto ; pool a ; pool b ; s -> b ; s -> a : 1.5").imported;
    let [note] = &imported.notes[..] else { panic!("{imported:?}") };
    let lines: Vec<_> = imported.model.lines().skip(note.line as usize - 1).take(2).collect();
    assert_eq!(lines, [&format!("// Note: {}.", note.text), "s -1.5-> a"]);
}

#[test]
fn members_of_a_group_are_placed_from_its_corner() {
    let places = places_of(&io("group g x=400 y=200 ; pool inner parent=0 x=0 y=0 ; pool outer x=0 y=0"));
    assert_eq!((places[0].x - places[1].x, places[0].y - places[1].y), (700, 350));
}

pub fn assert_apart(places: &[Place]) {
    for (index, place) in places.iter().enumerate() {
        let distance = |other: &Place| (other.x - place.x).abs().max((other.y - place.y).abs());
        assert!(places[..index].iter().all(|other| distance(other) >= 80), "{place:?} in {places:?}");
    }
}

#[test]
fn a_crowd_is_spread_out() {
    let places = places_of(&io(&(0..300).map(|id| format!("pool p{id} x={}\n", id % 7)).collect::<String>()));
    assert_eq!(places.len(), 300);
    assert_apart(&places);
}

#[test]
fn a_group_names_those_of_its_members_that_have_namesakes_or_no_caption() {
    let sketch =
        "group a ; group b ; pool c parent=0 ; pool d parent=1 ; pool e parent=1 ; source f parent=0";
    let game = captioned(Format::Io, sketch, &["Car Wash", "2nd shop", "Owned", "Owned", "Cash", ""]);
    let names = ["car_wash_owned", "pool_2nd_shop_owned", "cash", "car_wash_source"];
    assert_eq!([2, 3, 4, 5].map(|id| game.path(id)), names);
    assert!(!game.imported.model.contains("Caption"), "{}", game.imported.model);
}

#[test]
fn a_limit_is_written_only_where_it_can_be_passed() {
    let game = io("source s auto ; pool a start=4 ; s -> a as=wide min=-9 max=9 : 0 ; pool b
        s -> b as=narrow max=6 : 0 ; register r min=-9 max=9 : x*2 ; register big min=-9 max=9 : x>5
        a .. r : x ; a .. big : x ; r .. wide : = ; r .. narrow : =");
    game.goes("a", &[12, 21]).goes("b", &[6, 12]);
    let model = &game.imported.model;
    assert!(model.contains("s -r-> a") && model.contains("let big = a > 5"), "{model}");
}
