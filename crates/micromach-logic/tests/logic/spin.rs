//! SPIN gives the same LTL verdicts on the Promela export. `.ci/logic` runs this.

use std::path::Path;
use std::process::Command;

use micromach::tooling::model;
use micromach::{Options, World};
use micromach_explore::{Actions, Limits, Rules, Search};
use micromach_logic::{Observation, Query};
use micromach_testkit::{Features, Shape};
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use crate::linear::formulas;
use crate::machine::machines;
use crate::{compile, search};

const MODELS_OF_EACH_KIND: usize = 12;
const FORMULAS: usize = 16;

fn run(folder: &Path, command: &[&str]) -> String {
    let output = Command::new("timeout").arg("120").args(command).current_dir(folder).output().unwrap();
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success(), "{command:?} failed:\n{text}");
    text
}

/// The verdicts on which both agree, unless the model does not export or its graph is too small or large.
fn compare(model: &str, formulas: &[String]) -> Option<Vec<bool>> {
    // The export lets the player activate any set of nodes.
    let (rules, limits) = (
        Rules { actions: Actions::Any, ..Rules::default() },
        Limits { states: 3000, work: 300_000, ..Limits::default() },
    );
    let (program, search) = (compile(model), Search { rules, limits, ..search() });
    let (mut promela, world) =
        (micromach_promela::export(&program).ok()?, World::new(&program, Options::default()).ok()?);
    let changes = |path: &String| {
        let behaviour = Observation::new(&program, &[path]).unwrap().explore(&search);
        behaviour.is_ok_and(|behaviour| behaviour.view().is_ok_and(|view| view.stages.len() > 2))
    };
    let graph = &model::compiled(&program).graph;
    let paths =
        graph.nodes.ids().filter(|&node| graph.nodes[node].add.is_none()).map(|node| graph.node_path(node));
    let pools: Vec<_> =
        paths.filter(|path| promela.contains(&format!(" pool_{path} "))).filter(changes).collect();

    let mut model = model.to_owned();
    for (atom, pool, sign, offset) in [("atom_p", pools.first()?, "!=", 0), ("atom_q", pools.last()?, ">", 1)]
    {
        let bound = world.get(program.find(pool).unwrap()).unwrap() + offset;
        model += &format!("\nlet {atom} = {pool} {sign} {bound}");
        promela += &format!("#define {atom} (pool_{pool} {sign} {bound})\n");
    }
    for (index, formula) in formulas.iter().enumerate() {
        promela += &format!("ltl f{index} {{ {} }}\n", formula.replace('G', "[]").replace('F', "<>"));
    }
    let (folder, program) = (tempfile::tempdir().unwrap(), compile(&model));
    std::fs::write(folder.path().join("model.pml"), promela).unwrap();
    run(folder.path(), &["spin", "-a", "model.pml"]);
    run(folder.path(), &["cc", "-w", "-DNOREDUCE", "-DMEMLIM=1000", "-o", "pan", "pan.c"]);
    let verdict = |(index, formula): (usize, &String)| {
        let report =
            run(folder.path(), &["./pan", "-a", "-n", "-w18", "-m200000", "-N", &format!("f{index}")]);
        assert!(
            report.contains("errors: ") && !report.contains("too small") && !report.contains("amounts_fit"),
            "{report}"
        );
        let holds = Query::ltl(&program, formula).unwrap().answer(&search).unwrap().holds;
        assert_eq!(holds, report.contains("errors: 0"), "{formula}\n{model}\n{report}");
        holds
    };
    Some(formulas.iter().enumerate().map(verdict).collect())
}

#[test]
#[ignore = "needs SPIN"]
fn spin_agrees() {
    let (mut for_machines, mut for_formulas) = (TestRunner::deterministic(), TestRunner::deterministic());
    // SPIN is usually built without `X`.
    let texts = formulas(&["atom_p", "atom_q"], &["!", "F", "G"]).prop_map(|formula| formula.text());
    let texts = texts.prop_filter("temporal", |text| text.contains(['F', 'G', 'U']));
    let mut compare = |model: String| {
        compare(
            &model,
            &prop::collection::vec(&texts, FORMULAS).new_tree(&mut for_formulas).unwrap().current(),
        )
    };
    let graphs = (0..500).map(|_| machines(6).new_tree(&mut for_machines).unwrap().current().model());
    let mut verdicts: Vec<_> = graphs.filter_map(&mut compare).take(MODELS_OF_EACH_KIND).flatten().collect();

    // An assertion would stop SPIN, and does not stop a query.
    let features = Shape::EVERYTHING.features - Features::SPAWNED - Features::NESTED - Features::ASSERTIONS;
    let shape = Shape { features: Features::empty(), nodes: 6, members: 3, instances: 0 };
    let economies = (0..2000).map(|seed| micromach_testkit::model(seed, shape.with_some(features, seed)));
    verdicts.extend(economies.filter_map(&mut compare).take(MODELS_OF_EACH_KIND).flatten());

    let holding = verdicts.iter().filter(|&&holds| holds).count();
    println!("SPIN agrees on {} verdicts, of which {holding} hold", verdicts.len());
    assert_eq!(verdicts.len(), 2 * MODELS_OF_EACH_KIND * FORMULAS);
    assert!((verdicts.len() / 5..verdicts.len() * 4 / 5).contains(&holding));
}
