//! The scenes, and those that are made from them.

pub const VILLAGE: &str = include_str!("../scenes/village.mm");
pub const HARBOUR: &str = include_str!("../scenes/harbour.mm");
pub const CROWD: &str = include_str!("../scenes/crowd.mm");
pub const IDLE: &str = include_str!("../scenes/idle.mm");

pub fn village_with_buttons(count: u32) -> String {
    let button = |n| {
        format!(
            "user converter buy{n} pool owned{n}\ngold -ceil({n} * 1.15 ^ owned{n})-> buy{n} buy{n} --> owned{n}\n"
        )
    };
    VILLAGE.to_owned() + &(1..=count).map(button).collect::<String>()
}

/// Its `mill` is fired by the player, and has grain and room for a billion firings.
pub fn village_with_a_hand_mill() -> String {
    let village = replaced(VILLAGE, "auto converter mill", "user converter mill");
    let village = replaced(&village, "pool grain max 400", "pool grain at 9_000_000_000 max 9_000_000_000");
    replaced(&village, "pool flour max 60", "pool flour max 9_000_000_000")
}

pub fn replaced(scene: &str, old: &str, new: &str) -> String {
    assert!(scene.contains(old), "the scene lacks `{old}`");
    scene.replacen(old, new, 1)
}

pub fn ten_people_of_at_most(max: u64) -> String {
    replaced(CROWD, "of Villager at 10000", &format!("of Villager at 10 max {max}"))
}

pub fn crowd_of(people: u64) -> String {
    format!("{CROWD} modify pool people of Villager at {people}")
}

/// Its numbers do not fit in 16 bits.
pub fn rich_crowd() -> String {
    format!("{CROWD} modify Villager(ref granary, ref treasury) {{ pool coins at 5 max 200_000 }}")
}

pub fn crowd_losing_its_oldest() -> String {
    format!("{CROWD} auto source births auto drain deaths births -100-> people people -100-> deaths")
}

/// Each step's newcomers live for 51 to 150 steps, so the gaps open all through the crowd.
pub fn crowd_losing_anyone() -> String {
    format!(
        "{CROWD} modify
        Villager(ref granary, ref treasury) {{ ref life  pool self at (life)  auto drain age  self --> age }}
        pool people of Villager  auto source births  births -100-> people
        pool clock  auto source time  time -37-> clock
        let life = 51 + clock - 100 * floor(clock / 100)  life .=.> people.life"
    )
}

/// Chains of converters, with formulas, conditions and triggers.
pub fn nodes(count: u32) -> String {
    let link = |n: u32| {
        let m = n + 1;
        format!(
            "pool p{m} max 50 auto converter c{m}\np{n} -2 + p{m} / 8-> c{m} c{m} -3-> p{m} p{n} .>4.> c{m}\n"
        )
    };
    "pool p0 at 100\n".to_owned() + &(0..count / 2).map(link).collect::<String>()
}

/// The same chains inside a definition.
pub fn members(count: u32) -> String {
    format!("Large {{ {} }} pool large of Large at 2", nodes(count))
}
