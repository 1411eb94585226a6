//! The dungeon of Gnesi and Mazzanti gives the verdicts and the charts of their paper.

use micromach_explore::{Rules, Search};
use micromach_logic::{Answer, Observation, Query, View};

use crate::{compile, lose_at_random, search};

const MUD: &str = include_str!("../../../../examples/mud.mm");

fn with_progress() -> Search {
    Search { rules: Rules { progress: true, ..Rules::default() }, ..search() }
}

fn ask(model: &str, formula: &str) -> Answer {
    Query::formula(&compile(model), formula).unwrap().answer(&with_progress()).unwrap()
}

fn view(expression: &str) -> View {
    let observation = Observation::new(&compile(MUD), &[expression]).unwrap();
    observation.explore(&with_progress()).unwrap().view().unwrap()
}

const AGREEMENT: &str = "AG ((atloc == 1) == room1.current_player)";

#[test]
fn the_ten_formulas_have_the_papers_verdicts() {
    let formulas = [
        ("EF <gameover> true", true),
        ("mu Z. final || <!gameover> Z", false),
        ("mu Z. final || <dying> Z", false),
        ("E[atloc != 3 U final]", false),
        ("mu Z. final || <!take_sword> Z", false),
        ("AG (<take_sword> true -> atloc == 3)", true),
        ("AG EF final", false),
        ("mu Z. [take_sword] AF final || ([dying] false && AX Z)", true),
        ("nu Z. EF <dying> Z", true),
        (AGREEMENT, false),
        // The third and the eighth say less than the paper's words for them. These say it all.
        ("EF <dying> EF final", false),
        ("nu Z. [take_sword] AF final && [!dying] Z", true),
    ];
    assert_eq!(compile(MUD).warnings(), []);
    for (formula, verdict) in formulas {
        let answer = ask(MUD, formula);
        assert_eq!(answer.holds, verdict, "{formula}");
        lose_at_random(&mut *answer.game().unwrap(), 1);
    }
}

#[test]
fn room_and_player_disagree_after_one_step() {
    assert_eq!(ask(MUD, AGREEMENT).play.unwrap().trace.steps(), 1);
}

#[test]
fn the_soft_lock_is_to_meet_the_monster_with_one_sword() {
    let answer = ask(MUD, "AG EF won");
    assert_eq!(answer.play.unwrap().trace.script().to_string(), "3 activate room1.exit1\n");
    assert_eq!(answer.conclusion.unwrap(), "`EF won` is false");
    assert!(ask(&MUD.replace("start_life = 2", "start_life = 3"), "AG EF won").holds);
}

#[test]
fn as_a_black_box_it_is_won_or_goes_on_for_ever() {
    let stages = view("true").stages;
    assert_eq!((stages.len(), &stages[0].ends[..], stages[0].can_stay), (1, &["won".to_owned()][..], true));
}

#[test]
fn a_sword_in_room_2_ends_all_hope() {
    let stages = view("room2.sword_value").stages;
    let summary: Vec<_> =
        stages.iter().map(|stage| (&stage.values[0][20..], !stage.ends.is_empty())).collect();
    assert_eq!(summary, [("0", true), ("1", false), ("2", false)]);
}

#[test]
fn the_one_way_to_win_is_through_rooms_1_3_2_and_4() {
    let View { stages, changes } = view("atloc");
    let mut way = Vec::from_iter((0..stages.len()).filter(|&stage| !stages[stage].ends.is_empty()));
    while way[0] != 0 {
        let before: Vec<_> = changes.iter().filter(|change| change.to == way[0]).collect();
        assert_eq!(before.len(), 1);
        way.insert(0, before[0].from);
    }
    assert_eq!(way.iter().map(|&stage| &stages[stage].values[0][8..]).collect::<String>(), "01324");
}
