//! Renames of random models and of the examples.

use std::fs;
use std::path::Path;

use fastrand::Rng;
use micromach::tooling::graph::Span;
use micromach::tooling::names::{EntityKind, functions};
use micromach::tooling::syntax::TokenKind;
use micromach::{Policy, World};
use micromach_testkit::{Features, Player, Shape, assert_same_state, for_each_seed};

use super::*;

/// Each name outside the tables is linked, but for the language's own.
#[track_caller]
fn assert_all_are_linked(index: &Index) {
    for file in index.syntax.files() {
        for token in file.root().tokens().filter(|token| token.kind() == TokenKind::Name) {
            let is_own =
                ["now", "timer"].contains(&token.text()) || functions().any(|(name, _)| name == token.text());
            let span = Span { source: file.index() as u32, start: token.range().start as u32, end: 0 };
            let is_linked = !index.at(file.index(), token.range().start).is_empty();
            assert!(is_own || is_linked, "`{}` in {}", token.text(), index.statement(span).unwrap().text());
        }
    }
}

/// Gives one thing a fresh name, or one that the text has, which may be refused.
fn rename_any(files: &Files, rng: &mut Rng, fresh: &str) -> Files {
    let index = Index::new(&files.sources());
    assert_all_are_linked(&index);
    let is_free = |kind, name: &str| !matches!(kind, EntityKind::Column | EntityKind::Key) && name != "self";
    let entities: Vec<_> = index.names.entities.iter().filter(|it| is_free(it.kind, &it.name)).collect();
    let span = rng.choice(&entities).unwrap().declarations[0];
    let subject = Subject::At { file: span.source as usize, offset: span.start as usize };
    let taken = files.try_rename(subject, &rng.choice(&entities).unwrap().name).ok().filter(|_| rng.bool());
    // An old name that is in use again cannot be moved a second time.
    taken.unwrap_or_else(|| match files.try_rename(subject, fresh) {
        Err(refusal) if refusal.contains("moved only once") => files.clone(),
        renamed => {
            renamed.unwrap_or_else(|refusal| panic!("{}\n{}: {refusal}", files.text(), index.text(span)))
        }
    })
}

fn play(worlds: [&mut World; 2], seed: u64) {
    for world in worlds {
        let mut player = Player::new(seed, world.program());
        for _ in 0..12 {
            for action in player.actions(world) {
                _ = action.apply(world);
            }
            world.step().unwrap();
        }
    }
}

/// Dice and lots are drawn by name, so these models have none.
#[test]
fn a_rename_keeps_behaviour_and_saves() {
    let shape = |seed| Shape::game(seed).without(Features::DICE | Features::RANDOM_GATES);
    for_each_seed(16, shape, |case| {
        let others = case.files.iter().map(|(name, text)| (*name, &**text));
        let mut files =
            Files::new(&[("model.mm", &*case.text)].into_iter().chain(others).collect::<Vec<_>>());
        let mut rng = Rng::with_seed(case.seed);
        for turn in 0..6 {
            files = rename_any(&files, &mut rng, &format!("fresh{turn}"));
        }
        let mut old = case.world(Policy::Ordered);
        let mut new = World::new(&files.program(), case.options.policy(Policy::Ordered)).unwrap();
        play([&mut old, &mut new], case.seed);
        assert_same_state(&old, &new);

        new.reset(1).unwrap();
        let report = new.load(&old.save().unwrap()).unwrap();
        assert_eq!(new.parked().len(), 0, "{}\n{report}", files.text());
        assert_same_state(&old, &new);
    });
}

#[test]
fn every_name_in_the_examples_is_linked() {
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples");
    for game in
        ["battle/battle", "clicker/clicker", "factory/factory", "live/live", "shop/shop", "chess", "mud"]
    {
        let path = examples.join(game).with_extension("mm").display().to_string();
        let mut files = Files::new(&[(&path, &fs::read_to_string(&path).unwrap())]);
        while let Err(errors) = Program::compile(&files.sources()) {
            let missing = errors.diagnostics().iter().find_map(|it| it.missing_source()).unwrap();
            files.0.push((missing.into(), fs::read_to_string(missing).unwrap()));
        }
        rename_any(&files, &mut Rng::with_seed(1), "fresh").program();
    }
}
