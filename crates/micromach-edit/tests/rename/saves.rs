//! Real saves, from each version of a model, open in every later one.

use micromach::{ChangeKind, Node, Options, World};

use super::*;

/// Makes the renames in turn. `paths` tells what each version calls the same pool. Gives the last text.
#[track_caller]
fn keeps(text: &str, renames: &[(&str, &str)], paths: &[&str]) -> String {
    assert_eq!(paths.len(), renames.len() + 1);
    let (mut files, mut saves) = (Files::of(text), Vec::<Vec<u8>>::new());
    for (version, path) in paths.iter().enumerate() {
        let (program, pool) = (files.program(), Node::from_path(path));
        for (amount, save) in (70..).zip(&saves) {
            let mut world = World::new(&program, Options::default()).unwrap();
            let report = world.load(save).unwrap();
            assert!(
                report.changes().iter().all(|it| it.kind() == ChangeKind::Renamed),
                "{}\n{report}",
                files.text()
            );
            assert_eq!(world.get(pool).unwrap(), amount, "{}", files.text());
        }
        let mut world = World::new(&program, Options::default()).unwrap();
        world.set(pool, 70 + version as i64).unwrap();
        saves.push(world.save().unwrap());
        if let Some((old, new)) = renames.get(version) {
            files = files.renamed(old, new);
        }
    }
    files.text().into()
}

#[test]
fn again_and_again() {
    let text = keeps("pool a // Ours.\npool z\n", &[("a", "b"), ("b", "c")], &["a", "b", "c"]);
    assert_eq!(text, "pool c // Ours.\nmoved a to b\nmoved b to c\npool z\n");
}

#[test]
fn back_to_an_old_name() {
    assert_eq!(keeps("pool a\n", &[("a", "b"), ("b", "a")], &["a", "b", "a"]), "pool a\nmoved b to a\n");
    let text =
        keeps("pool a\n", &[("a", "b"), ("b", "c"), ("c", "a"), ("a", "c")], &["a", "b", "c", "a", "c"]);
    assert_eq!(text, "pool c\nmoved b to c\nmoved a to c\n");
    keeps("pool a\n", &[("a", "b"), ("b", "c"), ("c", "d"), ("d", "b")], &["a", "b", "c", "d", "b"]);
}

#[test]
fn to_a_name_that_another_has_given_up() {
    keeps("pool a\npool b\n", &[("b", "c"), ("a", "b")], &["a", "a", "b"]);
    keeps("pool a\npool b\n", &[("b", "c"), ("a", "b")], &["b", "c", "c"]);
}

#[test]
fn a_node_with_was() {
    let text = keeps("// Ours.\npool b was a\npool a\n", &[("b", "c"), ("c", "d")], &["b", "c", "d"]);
    assert_eq!(text, "moved b to c\nmoved c to d\n// Ours.\npool d was a\npool a\n");
    assert_eq!(keeps("pool b was a\n", &[("b", "a")], &["b", "a"]), "pool a was b\n");

    let mut oldest = World::new(&Files::of("pool a at 1").program(), Options::default()).unwrap();
    oldest.set(Node::from_path("a"), 9).unwrap();
    let world = World::from_save(&Files::of(&text).program(), &oldest.save().unwrap(), 0).unwrap().0;
    assert_eq!(world.get(Node::from_path("d")).unwrap(), 9);
}

#[test]
fn a_family() {
    let model = "table t = \"items.csv\"\nfor i in t {\n  pool a[i]\n}\n";
    let text = keeps(model, &[("a", "b"), ("b", "c"), ("c", "a")], &["a.coal", "b.coal", "c.coal", "a.coal"]);
    assert_eq!(text, format!("{model}moved b to c\nmoved c to a\n"));
    keeps("for i in 1..2 { pool b[i] was a[i] }", &[("b", "a"), ("a", "c")], &["b[2]", "a[2]", "c[2]"]);
}

#[test]
fn instances_and_their_members() {
    let renames = [("farm.a", "b"), ("farm", "ranch"), ("Farm", "Ranch"), ("ranch.b", "c")];
    keeps("Farm { pool a }  Farm farm", &renames, &["farm.a", "farm.b", "ranch.b", "ranch.b", "ranch.c"]);
    let moved_in = "moved g to farm.a  pool g  Farm { pool a }  Farm farm";
    keeps(moved_in, &[("farm.a", "b"), ("farm", "ranch")], &["farm.a", "farm.b", "ranch.b"]);
    keeps(moved_in, &[("farm.a", "b"), ("farm", "ranch")], &["g", "g", "g"]);
}

#[test]
fn a_move_is_written_only_where_state_is_at_stake() {
    for (text, is_at_stake) in [
        ("let a = 1", false),
        ("auto source a  pool p  a --> p", false),
        ("auto source s  pool p  a: s --> p", false),
        ("D { let k = 1 }  D a", false),
        ("a { pool p }  a d", false),
        ("auto source a  pool p  a -carry 0.5-> p", true),
        ("auto source s  pool p  a: s -carry 0.5-> p", true),
        ("start source a  pool p  a --> p", true),
        ("user drain a", true),
        ("source a  auto pool p  p .*.> a", true),
        ("gate g  drain a  g --> a", true),
        ("auto converter a", true),
        ("D { pool p }  D a", true),
        ("timer a", true),
        ("user action a { }", true),
    ] {
        let renamed = Files::of(text).renamed("a", "b");
        renamed.program();
        assert_eq!(renamed.text().contains("moved a to b"), is_at_stake, "{text}");
    }
}

/// With so few names, renames often go back, or take a name that another has had.
#[test]
fn any_run_of_renames_keeps_every_earlier_save() {
    for seed in micromach_testkit::seeds(60) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let text =
            ["pool a\npool b\nD c\nD { pool a }", "pool a was e\nD c\npool b was d\nD { pool a was b }"];
        let (mut files, mut saves) = (Files::of(text[seed as usize % 2]), Vec::<Vec<u8>>::new());
        // Two pools, an instance and its member.
        let mut names = ["a", "b", "c", "a"];
        for _ in 0..8 {
            let member = format!("{}.{}", names[2], names[3]);
            let (paths, program) = ([names[0], names[1], names[2], &member], files.program());
            let pools = [paths[0], paths[1], paths[3]].map(Node::from_path);
            let mut world = World::new(&program, Options::default()).unwrap();
            for save in &saves {
                world.load(save).unwrap();
                assert_eq!(
                    pools.map(|it| world.get(it).unwrap()),
                    [1, 2, 3],
                    "seed {seed}:\n{}",
                    files.text()
                );
            }
            pools.into_iter().zip(1..).for_each(|(pool, amount)| world.set(pool, amount).unwrap());
            saves.push(world.save().unwrap());
            let (which, new) = (rng.usize(..4), rng.choice(["a", "b", "c", "d", "e", "f"]).unwrap());
            if let Ok(renamed) = files.try_rename(Subject::Path(paths[which]), new) {
                (files, names[which]) = (renamed, new);
            }
        }
    }
}

#[test]
fn a_model_keeps_its_saves_without_its_patch() {
    let files = |patch: &str| {
        Files::new(&[("hard.mm", &format!("use \"base.mm\"\nmodify\n{patch}")), ("base.mm", "pool gold")])
    };
    let subject = Subject::At { file: 1, offset: 5 };
    for patch in ["pool gold at 5", "delete gold", "let gold = 3", "auto source gold"] {
        let renamed = files(patch).try_rename(subject, "coins").unwrap();
        assert_eq!(renamed.0[1].1, "pool coins\nmoved gold to coins", "{patch}");
        assert!(renamed.text().ends_with(&patch.replace("gold", "coins")), "{patch}");
    }
    let refusal = files("moved ore to gold").try_rename(subject, "coins").err().unwrap();
    assert!(refusal.contains("must follow the move on line 3 of `hard.mm`"), "{refusal}");
}
