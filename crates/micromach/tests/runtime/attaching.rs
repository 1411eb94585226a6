//! Instances with first values of their own, and finding them by their tags.

use micromach::{Amount, BigNumber, Error, EventKind, Node, Options, Program, Source, World};

use crate::support::events;

const MODEL: &str = "table classes = \"classes.csv\"  pool wave at 9  pool heroes of Hero(wave) max 3
    Hero(ref wave) {
      out pool level at 1 max 50  pool health at (10 * wave) max (20 * level)  real pool mana max 1e500
      choice class of classes  pool luck max class.luck  pool pets of Pet  let power = 2 * level
    }
    Pet { pool age }
    end weak : heroes > 0 && greatest(heroes.level) == 1 \"weak\"";
const HEROES: Node = Node::from_path("heroes");

fn start() -> World {
    let sources = [Source::new("m.mm", MODEL), Source::new("classes.csv", "name,luck\nmonk,1\nthief,7")];
    World::new(&Program::compile(&sources).unwrap(), Options::default()).unwrap()
}

fn member(name: &str) -> Node {
    Node::from_path(&format!("heroes.{name}"))
}

#[test]
fn nothing_sees_an_instance_without_its_first_values() {
    let (mut world, mana) = (start(), BigNumber::new(1.5, 400).unwrap());
    world.watch(member("level")).unwrap();
    let firsts = [("luck", 7.into()), ("level", 4.into()), ("mana", mana.into()), ("class", 1.into())];
    let firsts = firsts.map(|(name, amount)| (member(name), amount));
    let mut hero = None;
    let counted = allocation_counter::measure(|| hero = world.spawn_with(HEROES, 77, &firsts).ok());
    let hero = hero.unwrap();

    assert_eq!(counted.count_total, 0);
    assert_eq!(
        ["level", "health", "luck"].map(|name| world.get(member(name).of(hero))),
        [Ok(4), Ok(80), Ok(7)]
    );
    assert_eq!(world.get_big(member("mana").of(hero)), Ok(mana));
    assert_eq!(world.choice(member("class").of(hero)), Ok("thief"));
    let told: Vec<_> = events(&mut world).iter().map(|it| (it.kind, it.tag)).collect();
    assert_eq!(told, [(EventKind::Began, 77)]);
}

#[test]
fn a_bad_first_value_begins_nothing() {
    let mut world = start();
    let (hash, huge) = (world.state_hash(), Amount::Real(BigNumber::new(1.0, 600).unwrap()));
    for (node, amount, expected) in [
        (member("level"), 51.into(), "`heroes.level` cannot hold 51: its max is 50"),
        (member("health"), 21.into(), "`heroes.health` cannot hold 21: its max is 20"),
        (member("mana"), huge, "`heroes.mana` cannot hold more than 1e500"),
        (member("class"), 2.into(), "`heroes.class` cannot hold 2: its max is 1"),
        (
            member("pets"),
            1.into(),
            "`heroes.pets` is not a plain pool or a choice in each instance of `heroes`",
        ),
        (member("pets.age"), 1.into(), "is not a plain pool"),
        (member("power"), 1.into(), "is not a plain pool"),
        (Node::from_path("wave"), 1.into(), "is not a plain pool"),
        (member("levl"), 1.into(), "the model has no"),
    ] {
        let error = world.spawn_with(HEROES, 1, &[(node, amount)]).unwrap_err();
        let said = world.program().explain(error).to_string();
        assert!(said.contains(expected), "{said}");
        assert_eq!((world.state_hash(), world.poll_event()), (hash, None));
    }
}

#[test]
fn an_instance_is_found_by_its_tag_and_keeps_its_values_through_a_save() {
    let mut world = start();
    for tag in [5, u64::MAX] {
        world.spawn_with(HEROES, tag, &[(member("level"), 3.into())]).unwrap();
    }
    let patched =
        world.program().amend(&[Source::new("patch.mm", "Hero { out pool level at 2 max 50 }")]).unwrap();
    let (loaded, _) = World::from_save(&patched, &world.save().unwrap(), 16).unwrap();
    let hero = loaded.find_tag(HEROES, u64::MAX).unwrap().unwrap();
    assert_eq!((loaded.instance_number(hero), loaded.get(member("level").of(hero))), (Ok(2), Ok(3)));
    assert_eq!(loaded.find_tag(HEROES, 6), Ok(None));
    assert_eq!(loaded.find_tag(member("level"), 5), Err(Error::NotInstancePool(member("level"))));
}
