//! Tables, and what is written over them: families, choices and lookups.

use fastrand::Rng;

use super::{Kind, Name, Scope, Writer};
use crate::Features;

/// What a model with tables or functions starts with.
pub(super) const TABLES: &str = "table items = \"data/items.csv\"\ntable levels = \"data/levels.tsv\"\n";
pub(super) const FUNCTIONS: &str = "use \"lib.mm\"\n";

const LIBRARY: &str = "let minute = 2
let price(base, n) = ceil(base * 1.5 ^ clamp(n, 0, 5))
let gap(a, b) = abs(a - b) + mod(a, minute)\n";

/// The features that need the tables.
pub(super) const OVER_TABLES: Features = Features::FAMILIES.union(Features::CHOICES).union(Features::LOOKUPS);

/// The keys of `items`. Seeds differ in which they have and in their order, as versions of a game do.
pub(super) fn keys(seed: u64) -> Vec<&'static str> {
    let (mut rng, mut left) = (Rng::with_seed(seed ^ 0x6b65_7973), vec!["iron", "wood", "gem", "rock_salt"]);
    (0..rng.u32(2..=4)).map(|_| left.swap_remove(rng.u32(..left.len() as u32) as usize)).collect()
}

/// The name and text of each file that a model with these features uses.
pub(crate) fn files(seed: u64, features: Features) -> Vec<(&'static str, String)> {
    let (mut rng, keys, mut files) = (Rng::with_seed(seed), keys(seed), Vec::new());
    if features.intersects(OVER_TABLES) {
        let row = |key: &&str| {
            let (price, weight, input) = (rng.u32(1..6), rng.u32(1..30), keys[rng.u32(..2) as usize]);
            let rare = if rng.bool() { "TRUE" } else { "" };
            format!("{},{price},{weight}E-1,{input},{rare}\n", key.replace('_', " ").to_uppercase())
        };
        let rows: String = keys.iter().map(row).collect();
        files.push(("data/items.csv", format!("Item,Price,Weight,Input,Rare\n{rows}")));
        files.push(("data/levels.tsv", format!("level\txp\n0\t1\n2\t{}\n5\t2,5\n12\t0\n", rng.u32(..9))));
    }
    files.extend(features.contains(Features::FUNCTIONS).then(|| ("lib.mm", LIBRARY.to_owned())));
    files
}

/// A family of pools.
#[derive(Clone, Debug)]
pub(super) struct Family {
    pub path: String,
    /// Whether it is over `items`, and not over numbers.
    pub has_words: bool,
    /// Whether it lacks the row `iron`.
    pub has_gaps: bool,
}

impl Family {
    /// A loop in which `i` is the subscript of each member.
    pub fn header(&self, i: &str) -> String {
        match (self.has_words, self.has_gaps) {
            (true, true) => format!("{i} in items if {i} != \"iron\""),
            (true, false) => format!("{i} in items"),
            _ => format!("{i} in 0..1"),
        }
    }

    /// A constant for each member.
    pub fn cell(&self, i: &str) -> String {
        if self.has_words { format!("{i}.price") } else { format!("({i} + 1)") }
    }
}

impl Writer {
    pub(super) fn declare_families_and_choices(&mut self, scope: &mut Scope) {
        if self.sometimes(Features::FAMILIES, 80 >> scope.depth) {
            self.declare_family(scope);
        }
        if self.sometimes(Features::CHOICES, 80 >> scope.depth) {
            let (path, key) = (self.new_name("job", Kind::Let).path, self.key());
            let at = if self.percent(50) { format!(" at {key}") } else { String::new() };
            scope.write(&format!("choice {path} of items{at}"));
            scope.choices.push(path);
        }
    }

    fn declare_family(&mut self, scope: &mut Scope) {
        let (name, has_words) = (self.new_name("stock", Kind::Pool), self.percent(75));
        let family = Family { path: name.path.clone(), has_words, has_gaps: has_words && self.percent(25) };
        let (path, header, cell) = (&family.path, family.header("i"), family.cell("i"));
        let (modifiers, may_be_real) = (self.pool_modifiers(), self.sometimes(Features::REALS, 20));
        let real = if may_be_real { "real " } else { "" };
        scope
            .write(&format!("for {header} {{ {modifiers}{real}pool {path}[i] at {cell} max (4 * {cell}) }}"));
        if let Some(origin) = self.pick(scope, |name| matches!(name.kind, Kind::Pool | Kind::Source)) {
            let only = if has_words && !family.has_gaps {
                self.one_of(&["", " if i.rare", " if i != i.input"])
            } else {
                ""
            };
            let carry = if may_be_real { "" } else { "carry " };
            scope.write(&format!(
                "for {header}{only} {{ to_{path}[i]: {} -{carry}{cell} / 2-> {path}[i] }}",
                origin.path
            ));
        }
        let subscripts = match has_words {
            true => self
                .keys
                .iter()
                .filter(|&&key| !family.has_gaps || key != "iron")
                .map(|key| format!(".{key}"))
                .collect(),
            false => vec!["[0]".to_owned(), "[1]".to_owned()],
        };
        scope.names.extend(subscripts.iter().map(|it| Name {
            path: format!("{path}{it}"),
            may_be_real,
            ..name.clone()
        }));
        scope.families.push(family);
    }

    pub(super) fn key(&mut self) -> &'static str {
        self.one_of(&self.keys.clone())
    }

    /// A number that is read from a choice.
    pub(super) fn chosen(&mut self, scope: &Scope) -> Option<String> {
        let choice = self.any_of(&scope.choices)?;
        Some(match self.rng.u32(..4) {
            0 => format!("({choice} == \"{}\")", self.key()),
            1 => format!("index({choice})"),
            _ => format!("{choice}.{}", self.one_of(&["price", "Weight"])),
        })
    }

    pub(super) fn lookup(&mut self, value: &str) -> String {
        match self.rng.u32(..5) {
            0 => format!("items.{}.weight", self.key()),
            1 => format!("[3, {value} / 2, 1.5, 0][{value}]"),
            2 => format!("[2, 0, 5][{value} / 4]"),
            _ => format!("levels[{value}].xp"),
        }
    }
}
