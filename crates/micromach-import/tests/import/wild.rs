//! Whatever is drawn, its model compiles, runs, is tidy, and has a path and a place for each node.

use std::panic::catch_unwind;

use fastrand::Rng;
use micromach::Source;

use crate::game::Game;
use crate::sketch::{self, Element, Format};
use crate::text::{assert_apart, places_of};

const KINDS: &str = "pool pool pool pool source source drain gate gate gate converter converter trader delay \
    queue register register register end player text group chart";
const CAPTIONS: &str = ",,Gold,gold,gold 2,gold_debt,start,if,x,total,times,draw,carry,Batch,self,now,1,Ω≈,金,a*/b,\"q\",-->,a:b,min";
const NUMBERS: &str = "0 0 1 1 2 3 5 10 100 9999 -1 -9999 0.5 2.75 1e18 9e18 1e19 -1e19 1e308 1e-9 NaN x";
const FLOWS: &str = ",,,1,2,5,0,-3,all,all,D6,2+D4,2D6,3*D6,D6*D4,30%,250%,12.5%,0%,2*50%,2+D6*50%,10%+5%,1/3,2/(3+D5),\
    0.5,1e30,D,S,ST,text,%,else,>3,==2,<=1,!=4,2..4,1-3,draw2,D0,1/0,D6%,5/0,0*D6,1e18*D6,2^999,-D6,1e-30%";
const STATES: &str = "*,*,*,!,=,,+1,+1,-1,+2,+0.5,-10%,+5%,+1/3%,+1/3,+1/0,+1i,-2i,+1m,+1c,-5c,+D6,+1e18,a,a,b,b,c,x,>0,>5,\
    ==0,==3,<2,!=1,>=D6,1..3,>1e30,50%,3,0.5,else,%,??,>";
const FORMULAS: &str = ";a;a+b;a*b-c;a/b;a%b;1/0;a^b;2^a^a;2a;a>b?a:b;min;max;5;0.1;D6+a;random();randomInt(a,b);sin(a);[a,b];\
    [1,2][a];sqrt(-a);log(a);round(a/3,b);compare(a,b);fix(a/7);1e308*1e308;-a;not a;((a);mean(a,b);equal(a,1)*x;-1e30;\
    fire(gold) / fireAll();if(gold>random) fireRandom(gold,x) / increase(x) / stopDiagram(\")";

fn pick<'a>(random: &mut Rng, list: &'a str, gap: char) -> &'a str {
    random.choice(list.split(gap).collect::<Vec<_>>()).unwrap()
}

fn settings(random: &mut Rng, keys: &[&str]) -> Vec<String> {
    let mut setting = |&key| {
        let list = match key {
            "colour" => "Red Blue Black Тёмный",
            "interval" => "2 3 D4 0 -1 0.5 1e30 x",
            _ => NUMBERS,
        };
        (random.u8(..5) == 0).then(|| format!("{key}={}", pick(random, list, ' ')))
    };
    keys.iter().filter_map(&mut setting).collect()
}

fn diagram(random: &mut Rng) -> Vec<Element> {
    let (nodes, mut elements) = (random.usize(1..9), Vec::new());
    for id in 0..nodes {
        let lists = [
            KINDS,
            "auto auto user start passive passive",
            "pull-any pull-all push-any push-all",
            "dice skill overflows no",
        ];
        let mut words: Vec<_> = lists.map(|list| pick(random, list, ' ').to_owned()).into();
        words.insert(1, format!("e{id}"));
        words.extend(settings(random, &["start", "capacity", "min", "max", "step", "colour", "x", "y"]));
        let (label, caption) = (pick(random, FORMULAS, ';').into(), Some(pick(random, CAPTIONS, ',').into()));
        elements.push(Element { words, label, caption });
    }
    let all = nodes + random.usize(..5 * nodes);
    for id in nodes..all {
        let is_flow = random.bool();
        let mut end = |odds| {
            format!("e{}", if random.u8(..odds) == 0 { random.usize(..=all) } else { random.usize(..nodes) })
        };
        let (from, to) = (end(30), end(if is_flow { 30 } else { 2 }));
        let mut words = vec![from, if is_flow { "->" } else { ".." }.into(), to, format!("as=e{id}")];
        words.extend(
            settings(random, &["interval", "min", "max", "colour"])
                .into_iter()
                .filter(|it| is_flow || !it.starts_with('i')),
        );
        elements.push(Element {
            words,
            label: pick(random, if is_flow { FLOWS } else { STATES }, ',').into(),
            caption: None,
        });
    }
    elements
}

fn import_and_run(seed: u64) {
    let mut random = Rng::with_seed(seed);
    let format = [Format::Flash, Format::OldIo, Format::Io][seed as usize % 3];
    let game = Game::of_xml(&sketch::xml(format, &diagram(&mut random)));
    let (model, mut world, places) = (&game.imported.model, game.world(), places_of(&game));
    assert_eq!(micromach_edit::format(Source::new("test.mm", model)), Ok(Vec::new()), "{model}");
    for (_, path) in &game.imported.paths {
        let is_placed = places.iter().any(|place| place.path == *path);
        assert!(is_placed || model.contains(&format!("end {path} ")), "{path} in\n{model}");
    }
    assert_apart(&places);
    let targets: Vec<_> = places.iter().map(|place| world.locate(&place.path).unwrap()).collect();
    for _ in 0..12 {
        targets.iter().filter(|_| random.bool()).for_each(|&target| _ = world.activate(target));
        world.step().unwrap_or_else(|error| panic!("{error} in\n{model}"));
    }
}

/// `WILD_DIAGRAMS=100000` searches for longer.
#[test]
fn wild_diagrams_import_and_run() {
    let seeds = 0..std::env::var("WILD_DIAGRAMS").map_or(300, |count| count.parse().unwrap());
    let failures: Vec<_> = seeds.filter(|&seed| catch_unwind(|| import_and_run(seed)).is_err()).collect();
    assert!(failures.is_empty(), "the seeds {failures:?} fail");
}
