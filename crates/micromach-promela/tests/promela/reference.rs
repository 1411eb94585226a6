//! SPIN finds the violations that the reference material lists, in as few steps, and its trails replay.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use micromach::{Program, Source};
use micromach_promela::export;
use micromach_testkit::compile;
use rayon::prelude::*;
use serde_json::Value;

use crate::spin::{Pan, assert_replays, identifier, with_probes};

/// Each violated assertion, with the fewest steps.
type Violations = BTreeMap<String, u64>;

#[test]
#[ignore = "needs SPIN and the reference material"]
fn on_the_conformance_cases() {
    let cases = String::from_utf8(shared("conformance/verify.jsonl")).unwrap();
    assert!(!cases.is_empty());
    cases.par_lines().for_each(|line| {
        let case: Value = serde_json::from_str(line).unwrap();
        let expected = serde_json::from_value(case["violations"].clone()).unwrap();
        assert_verdicts(case["name"].as_str().unwrap(), &compile(case["model"].as_str().unwrap()), &expected);
    });
}

#[test]
#[ignore = "needs SPIN and the reference material"]
fn on_the_corpus() {
    let expected: BTreeMap<String, Violations> =
        serde_json::from_slice(&shared("corpus/mm-air/expected.json")).unwrap();
    assert!(!expected.is_empty());
    expected.par_iter().for_each(|(file, expected)| assert_verdicts(file, &corpus(file), expected));
}

#[test]
#[ignore = "needs SPIN and the reference material"]
fn simwar_falls_in_94_steps() {
    let promela = export(&corpus("simwar_v2.mm")).unwrap();
    assert_eq!(fewest_steps(&promela, 94), Violations::from([("turtleLives".into(), 94)]));
}

fn assert_verdicts(name: &str, program: &Program, expected: &Violations) {
    let promela = export(program).unwrap_or_else(|refusal| panic!("{name}: {refusal}"));
    let pan = Pan::build(&promela, &[]);
    let violated = |line: &String| Some(line.split_once("violated holds_")?.1.split(' ').next()?.to_owned());
    let found: BTreeSet<_> = pan.search().expect(name).iter().filter_map(violated).collect();
    assert_eq!(found, expected.keys().map(|path| identifier(path)).collect(), "{name}");
    if let Some(&most) = expected.values().max() {
        pan.report();
        assert_replays(program, &pan.trail(&[]));
        assert_eq!(&fewest_steps(&promela, most), expected, "{name}");
    }
}

fn fewest_steps(promela: &str, most: u64) -> Violations {
    let probe =
        |line: &str| line.starts_with("violate ").then(|| format!("printf(\"{line} %d\\n\", steps_taken);"));
    let pan = Pan::build(&with_probes(promela, probe), &["-DPRINTF", &format!("-DSTEPS={most}")]);
    let (lines, mut fewest) = (pan.search().unwrap(), Violations::new());
    for (path, steps) in lines.iter().filter_map(|line| line.strip_prefix("violate ")?.split_once(' ')) {
        let least = fewest.entry(path.into()).or_insert(u64::MAX);
        *least = steps.parse::<u64>().unwrap().min(*least);
    }
    fewest
}

fn corpus(file: &str) -> Program {
    Program::compile(&[Source::new(file, &shared(&format!("corpus/mm-air/{file}")))]).unwrap()
}

fn shared(file: &str) -> Vec<u8> {
    let folder = std::env::var_os("SHARED").expect("SHARED names the folder of reference material");
    fs::read(PathBuf::from(folder).join(file)).unwrap()
}
