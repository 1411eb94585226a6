//! Damaged models never panic, and their diagnostics can always be shown.

use micromach::Source;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};

use crate::{TABLES, cases, diagnose_all};

const PIECES: &str = "{ } ( ) . .> .=.> .*.> .. - -> --> | % , : \" “ /* \n modify delete ref pool of sum( all active \
                      carry let end = 0 1e999 9223372036854775807 é self instant by was dice [ ] [i] for in if else table use \
                      choice timer real action every do set reset new remove pick try require now index( items";

fn mutate(text: &mut Vec<u8>, donor: &[u8], (kind, place, choice): (u8, Index, Index)) {
    let at = place.index(text.len() + 1);
    let pieces: Vec<_> = PIECES.split(' ').collect();
    let (removed, inserted) = match kind {
        0 => (choice.index(12), Vec::new()),
        1 => (1, vec![choice.index(256) as u8]),
        2 => (0, donor[choice.index(donor.len())..].to_vec()),
        3 => (0, choice.get(&pieces).as_bytes().to_vec()),
        _ => (0, format!(" {} ", choice.get(&pieces)).into_bytes()),
    };
    text.splice(at..text.len().min(at + removed), inserted);
}

#[test]
fn mutated_models_never_panic() {
    let without_comments =
        |text: String| text.lines().flat_map(|line| [line.split("//").next().unwrap(), "\n"]).collect();
    let models: Vec<String> = cases::all().into_iter().map(|(_, text)| without_comments(text)).collect();
    let config = Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let edits = prop::collection::vec((0..5_u8, any::<Index>(), any::<Index>()), 1..5);
    proptest!(Config { cases: config.cases * 40, ..config }, |(choices: [Index; 3], edits in edits)| {
        let mut text = choices[0].get(&models).clone().into_bytes();
        for edit in edits {
            mutate(&mut text, choices[1].get(&models).as_bytes(), edit);
        }
        let (first, second) = text.split_at(choices[2].index(text.len() + 1));
        let mut sources = vec![Source::new("first", first), Source::new("second", second)];
        sources.extend(TABLES.map(|(name, text)| Source::new(name, text)));
        for diagnostic in diagnose_all(&sources) {
            prop_assert!(diagnostic.to_string().contains(diagnostic.source_line()));
        }
    });
}
