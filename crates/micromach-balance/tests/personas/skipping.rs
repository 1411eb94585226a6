//! Waiting for a persona gives just what trying its rules before every step does.

use fastrand::Rng;
use micromach::tooling::reading::{self, Row};
use micromach::tooling::{model, skipping};
use micromach::{Domain, Faults, Options, Policy, Program, When, World};
use micromach_balance::{Milestone, Player, Playing, Scenario, Script, Setup};
use micromach_testkit::{Features, Shape, compile, first_difference, for_each_seed, metered, seeds};

use crate::{attach, told};

/// `?` is a small number.
const ECONOMY: &str = "let day = ?00  let evening = mod(now, day) >= day - ?0
    pool gold at ?  pool mines at 1  pool wood max ?00  real pool dust  pool prizes
    auto source dig  dig -carry mines * ? / 6?-> gold
    user instant converter buy  gold -ceil(?0 * 1.9 ^ mines)-> buy  buy --> mines
    pool huts max ?  user converter build  gold -?00-> build  wood -?0-> build  build --> huts
    user drain burn  wood -?00-> burn
    user any source chop  chop -?0-> wood
    user all drain sweep  dust -?0.5-> sweep  gold .>?0.> sweep
    timer rest  user action claim { require rest == 0  set rest = ?00  source -1..?-> prizes }
    user action gild { dust -?0 * 1.5 ^ prizes-> drain  source --> prizes }
    user action donate(n in 1..999) { gold -n-> drain  require n > ?0 }
    for i in 1..3 { pool stock[i]  user action trade[i] { gold -?0 * i * (1 + stock[i])-> drain  source --> stock[i] } }
    Plot { out pool crop max ?00  auto source grow  grow -carry 0.0?-> crop  user all drain reap  crop -?0-> reap }
    pool plots of Plot at 2 max 4
    user action plant { gold -?00-> drain  new plot in plots }
    user action sell(plot in plots) { require plot.crop >= ?0  source -plot.crop-> gold  remove plot }
    delay barn by ?00  user all drain thresh  barn -?-> thresh\n";

const PARTS: [&str; 12] = [
    "auto source fell  fell -carry 0.?-> wood",
    "auto any source glean  glean -?|?0-> wood",
    "auto all drain tax  gold -?0|?00-> tax",
    "auto drain rot  wood -carry 0.0?-> rot",
    "auto source wind  wind -0.0?-> dust",
    "auto source luck  luck -?0 * chance(0.00?)-> gold",
    "auto source hay  hay -1|?00-> barn",
    "auto action payday every ?00 { source -?0-> gold }",
    "auto action flood { require wood >= ?00  reset wood }",
    "auto source tide  tide -if(mod(now, 1?) < ?, 1, 0)-> gold",
    "assert modest : gold < ?00 || gold > 810 \"rich\"",
    "end won : mines > 4 + ? \"won\"",
];

const TESTS: [&str; 17] = [
    "evening",
    "mod(now, day) < ?",
    "mod(now, ?00) == ?",
    "now == ?000",
    "mod(now, 100) < [0, 0, ?, 0, 0][mod(now, 500) / 100]",
    "gold >= ?00",
    "gold == ?7",
    "gold > ?0 && evening",
    "wood == ?0 || mod(now, day) == 0",
    "gold - wood > ?0",
    "sqrt(dust) > ?",
    "dust > ?0 && dust < 71",
    "100 / (wood - ?0) > 9",
    "rest == ?",
    "sum(plots.crop) > ?00",
    "barn == ?",
    "mod(gold, ?0) == 9 && mod(now, 7) == 0",
];

const DEEDS: [&str; 23] = [
    "fire buy",
    "fire buy max",
    "fire build",
    "fire burn",
    "fire chop",
    "fire sweep 2",
    "fire claim",
    "fire gild",
    "fire thresh",
    "fire buy gold / ?00",
    "fire donate(gold / ?)",
    "fire trade[i]",
    "fire trade[i] max least i * (1 + stock[i])",
    "fire trade[i] least abs(gold - ?0 * i)",
    "fire trade[i] if wood < ?0 * i greatest i",
    "fire trade[i] greatest i / (rest - i)",
    "fire trade[1 + mod(floor(now / ?00), 3)]",
    "fire trade[i] least 1..?0",
    "fire plots.reap greatest plots.crop",
    "fire sell if mod(now, ?0) == 0 least plot.crop",
    "fire plant if chance(0.?)",
    "activate build",
    "activate plots.reap if plots.crop > ?0",
];

fn filled(text: &str, rng: &mut Rng) -> String {
    text.chars().map(|letter| if letter == '?' { rng.char('1'..'8') } else { letter }).collect()
}

fn prepared(model: &Program, rules: &str, milestones: &[String]) -> Program {
    let program = attach(model, rules).unwrap_or_else(|error| panic!("{}", told(&error)));
    let named = milestones
        .iter()
        .zip(0..)
        .map(|(test, name)| Milestone { name: format!("m{name}"), test: test.clone() });
    Milestone::attach_all(&named.collect::<Vec<_>>(), &program).unwrap()
}

/// A world, and the steps at which it has met faults and reached each milestone.
struct Run {
    world: World,
    faults: Vec<(u64, Faults)>,
    reached: Vec<Option<u64>>,
}

impl micromach_balance::Hands for Run {
    fn world(&mut self) -> &mut World {
        &mut self.world
    }

    fn fire(&mut self, call: &micromach_balance::Call, times: u32) -> Result<u32, micromach::Error> {
        let mut count = 0;
        while count < times && call.is_alive(&self.world) && call.fire(&mut self.world, 1)?.count == 1 {
            self.note();
            count += 1;
        }
        Ok(count)
    }
}

impl Run {
    fn play(program: &Program, options: Options, steps: u64, skips: bool, insists: bool) -> Self {
        let (player, world) = (Player::rules(program), World::new(program, options).unwrap());
        let reached = vec![None; Milestone::names(program).count()];
        let mut run = Self { world, faults: Vec::new(), reached };
        if insists {
            skipping::insist(&mut run.world);
        }
        run.note();
        while run.world.step_number() < steps && run.world.ended().is_none() {
            player.act(&mut run).unwrap();
            let unreached: Vec<_> = (0..run.reached.len()).filter(|&it| run.reached[it].is_none()).collect();
            let left = steps - run.world.step_number();
            if skips { player.wait(&mut run.world, left, &unreached) } else { run.world.step() }.unwrap();
            run.note();
        }
        run
    }

    fn note(&mut self) {
        let (step, graph) = (self.world.step_number(), &model::compiled(self.world.program()).graph);
        for (reached, &(test, _)) in
            self.reached.iter_mut().zip(&graph.milestones).filter(|it| it.0.is_none())
        {
            let (is_true, faults) = reading::eval(&self.world, |eval| eval.is_true(test, Row::TOP));
            *reached = (is_true && !faults.contains(Faults::UNDEFINED)).then_some(step);
        }
        self.faults.extend(Some((step, self.world.faults())).filter(|it| !it.1.is_empty()));
        self.world.clear_faults();
    }

    /// About how many steps the world or a part of it has really taken in waiting.
    fn steps_taken(&self) -> u64 {
        skipping::causes(&self.world).iter().map(|it| it.1).sum()
    }
}

/// Gives whether most steps were skipped.
#[track_caller]
fn assert_agree(program: &Program, options: Options, steps: u64, context: &str) -> bool {
    let seed = options.seed;
    let options = options.policy([Policy::Fair, Policy::Ordered][seed as usize % 2]);
    let [stepped, skipped] =
        [false, true].map(|skips| Run::play(program, options, steps, skips, seed % 4 < 3));
    assert_eq!(first_difference(&skipped.world, &stepped.world), None, "{context}");
    assert_eq!((&skipped.reached, &skipped.faults), (&stepped.reached, &stepped.faults), "{context}");

    let setup = Setup::new(program, &[], &[]).unwrap();
    let scenario = Scenario::new(setup, Player::rules(program), Script::default()).unwrap();
    let mut playing = Playing::new(&scenario, steps, options).unwrap();
    playing.play(seed).unwrap();
    assert_eq!(playing.world().state_hash(), stepped.world.state_hash(), "{context}");
    assert_eq!(playing.milestones(), stepped.reached, "{context}");
    skipped.steps_taken() < skipped.world.step_number() / 4
}

#[test]
fn personas_of_an_idle_game_end_where_stepping_does() {
    let mut have_skipped = 0;
    for seed in seeds(40) {
        let rng = &mut Rng::with_seed(seed);
        let parts: Vec<_> = PARTS.into_iter().filter(|_| rng.u32(..4) == 0).collect();
        let text = filled(&(ECONOMY.to_owned() + &parts.join("\n")), rng);
        let test = |rng: &mut Rng| filled(rng.choice(TESTS).unwrap(), rng);
        let rule = |rng: &mut Rng| {
            let when = match rng.u32(..8) {
                0..3 => String::new(),
                3 => format!("when ({}) && chance(0.5) : ", test(rng)),
                _ => format!("when {} : ", test(rng)),
            };
            when + &filled(rng.choice(DEEDS).unwrap(), rng) + "\n"
        };
        let rules: String = (0..rng.u32(..4)).map(|_| rule(rng)).collect();
        let milestones: Vec<_> = (0..rng.u32(..3)).map(|_| test(rng)).collect();
        let model = if seed % 5 == 4 { metered(&compile(&text)) } else { compile(&text) };
        let context = format!("MICROMACH_SEED={seed}:\n{text}\n{rules}{milestones:?}");
        let program = prepared(&model, &rules, &milestones);
        have_skipped += u32::from(assert_agree(&program, Options::default().seed(seed), 2500, &context));
    }
    assert!(seeds(40).count() < 40 || have_skipped > 15, "only {have_skipped} have skipped");
}

#[test]
fn personas_of_random_models_end_where_stepping_does() {
    let shape = |seed| Shape { nodes: 6, members: 4, ..Shape::game(seed).with(Features::USERS) };
    for_each_seed(40, shape, |case| {
        let (rng, program) = (&mut Rng::with_seed(case.seed), &case.program);
        let pools = program
            .nodes()
            .filter(|it| it.kind() == Some(micromach::Kind::Pool) && it.instance_pool().is_none());
        let pools: Vec<_> = pools.map(|it| it.path()).chain(["now".into()]).collect();
        let test = |rng: &mut Rng| {
            let form =
                rng.choice(["@ > ?0", "@ == ?", "mod(@, ?0) == 0", "@ < ? && mod(now, ?0) == 0"]).unwrap();
            filled(form, rng).replace('@', rng.choice(&pools).unwrap())
        };
        let mut rules = String::new();
        for node in program.nodes().filter(|it| it.when() == When::User) {
            let argument = |(place, it): (usize, micromach::Parameter<'_>)| match it.domain {
                Domain::Whole { min, .. } => min.to_string(),
                Domain::Instance(_) => format!("chosen{place}"),
            };
            let arguments = node.parameters().enumerate().map(argument).collect::<Vec<_>>().join(", ");
            let when = if rng.bool() { format!("when {} : ", test(rng)) } else { String::new() };
            rules += &if rng.bool() {
                format!("{when}fire {}({arguments})\n", node.path())
            } else {
                String::new()
            };
        }
        let milestones = [test(rng)];
        assert_agree(
            &prepared(program, &rules, &milestones),
            case.options,
            120,
            &format!("{rules}{milestones:?}"),
        );
    });
}

#[test]
fn a_year_at_sixty_steps_a_second_costs_what_its_visits_do() {
    let text = filled(&(ECONOMY.to_owned() + PARTS[0] + "\n" + PARTS[4]), &mut Rng::with_seed(1));
    let model = compile(&text.replace("let day = ", "let day = 60 * 86400 + 0 * "));
    let milestone = ["dust > 1e7".to_owned()];
    for (rules, most_steps) in [
        ("when mod(now, day / 2) == 0 : fire buy max", 20_000),
        ("when mod(now, day / 2) < 32500 : fire buy max\nwhen evening && chance(0.5) : fire gild", 60_000),
        ("fire buy\nfire build\nfire gild", 10_000),
        ("when gold >= 1e7 : fire buy", 10_000),
    ] {
        let run = Run::play(
            &prepared(&model, rules, &milestone),
            Options::default(),
            365 * 60 * 86_400,
            true,
            false,
        );
        assert!(run.world.get(run.world.locate("mines").unwrap()).unwrap() > 20, "{rules}");
        assert!(run.steps_taken() < most_steps, "{rules}: {}", run.steps_taken());
    }
}
