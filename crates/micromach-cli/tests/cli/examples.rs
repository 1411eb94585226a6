//! The models in `examples/` do what their comments say.

use crate::support::{micromach, repository};

/// The rows of a run without their header, and what it said on standard error.
fn run(model: &str, flags: &str, actions: &[&str]) -> (String, String) {
    let actions: String = actions.iter().flat_map(|action| [" --do '", action, "'"]).collect();
    let outcome = micromach(&format!("run examples/{model}.mm --format csv {flags}{actions}"));
    (outcome.stdout.lines().skip(1).collect::<Vec<_>>().join(" "), outcome.stderr)
}

#[test]
fn none_draws_a_warning() {
    let names = repository().join("examples").read_dir().unwrap().map(|entry| entry.unwrap().file_name());
    let models: Vec<_> =
        names.filter_map(|name| name.into_string().ok()).filter(|it| it.ends_with(".mm")).collect();
    assert!(models.len() >= 5);
    let games = ["battle", "clicker", "factory", "live"].map(|game| format!("{game}/{game}.mm"));
    for model in models.into_iter().chain(games) {
        micromach(&format!("check --deny-warnings examples/{model}")).exits(0);
    }
}

#[test]
fn the_birds_follow_the_papers_trace() {
    for policy in ["fair", "ordered"] {
        let watches =
            "--watch lady --watch pond --watch b1.eat --watch road --watch b1.energy --watch b2.energy";
        let (rows, notes) = run("birds", &format!("--policy {policy} {watches}"), &[]);
        assert_eq!(
            rows,
            "0,2,0,0,0,0,0 1,1,1,0,0,0,0 2,0,1,1,0,0,0 3,0,0,1,0,0,0 4,0,0,0,1,1,0 5,0,0,0,2,2,0"
        );
        assert!(notes.contains("step 5: assertion `b2.fed` is violated"), "{notes}");
    }
}

#[test]
fn the_turtle_falls_on_the_seed_that_simwar_names_and_seldom_otherwise() {
    let falls =
        |seed| run("simwar", &format!("--steps 300 --final --seed {seed}"), &[]).1.contains("turtleLives");
    assert!(falls(46));
    assert!((0..20).filter(|&seed| falls(seed)).count() <= 2);
}

#[test]
fn a_potion_makes_a_profit_only_for_guild_members() {
    let round = ["2 fire buyHerb 2", "2 fire buyBottle", "2 fire brew", "2 fire sellPotion"];
    let flags = "--steps 2 --watch gold";
    assert_eq!(run("rpg_shop", flags, &round).0, "0,20 1,20 2,19");
    assert_eq!(run("rpg_shop", flags, &[&["1 fire joinGuild"][..], &round].concat()).0, "0,20 1,17 2,19");

    let (_, notes) = run("rpg_shop", flags, &[&["1 fire joinGuild"][..], &round, &round].concat());
    assert!(notes.contains("`noFreeGold` is violated"), "{notes}");
}

#[test]
fn the_tower_defence_needs_towers_and_upgrades() {
    for (player, end) in
        [("idle", "`lost`"), ("priority:buyTower", "`lost`"), ("priority:buyTower,towers.upgrade", "`won`")]
    {
        for seed in 0..3 {
            let (_, notes) =
                run("tower_defence", &format!("--steps 3000 --final --seed {seed} --player {player}"), &[]);
            assert!(notes.contains(end), "{player}, seed {seed}: {notes}");
        }
    }
}

#[test]
fn the_idle_game_earns_while_the_player_is_away() {
    // Two shovels dig a fifth of a gold a second, and the locksmith takes a tenth of all.
    let (rows, _) =
        run("idle", "--steps 600 --final --watch gold+tips", &["1 fire dig 50", "10 fire shovel.buy 2"]);
    let (dug_by_hand, prices, seconds_of_work_delivered) = (50, 15 + 18, 586);
    assert_eq!(rows, format!("600,{}", dug_by_hand - prices + seconds_of_work_delivered / 5));
}

#[test]
fn the_idle_game_can_be_finished() {
    let player =
        "priority:foundCamp,camps.hire,camps.miners.train,openChest,dredge.buy,drill.buy,shovel.buy,dig";
    let (_, notes) = run("idle", &format!("--steps 5000 --final --player {player}"), &[]);
    assert!(notes.contains("`retired`"), "{notes}");
}

/// Each file in `games/` is what the same game, written by hand in C, prints after that many steps.
#[test]
fn the_four_games_reach_the_values_of_their_twins_in_c() {
    for (game, expected) in [
        ("battle", include_str!("games/battle.csv")),
        ("clicker", include_str!("games/clicker.csv")),
        ("factory", include_str!("games/factory.csv")),
        ("live", include_str!("games/live.csv")),
    ] {
        let (header, values) = expected.trim().split_once('\n').unwrap();
        let watches: String = header.split(',').skip(1).flat_map(|it| [" --watch '", it, "'"]).collect();
        let steps = values.split(',').next().unwrap();
        let player = if game == "live" { "rules:examples/live/regular.rules" } else { "idle" };
        let flags = format!("--policy ordered --final --player {player} --steps {steps}{watches}");
        let (row, notes) = run(&format!("{game}/{game}"), &flags, &[]);
        assert_eq!((row.split(',').count(), &*notes), (values.split(',').count(), ""), "{game}");
        for (found, wanted) in row.split(',').zip(values.split(',')) {
            let [found, wanted] = [found, wanted].map(|it| it.parse::<f64>().unwrap());
            assert!((found - wanted).abs() <= wanted.abs() * 1e-9, "{game}:\n{header}\n{row}\n{values}");
        }
    }
}
