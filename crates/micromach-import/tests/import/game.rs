//! Plays an imported model.

use micromach::{Node, Options, Policy, Program, Source, World};
use micromach_import::{Imported, import};

use crate::sketch::{self, Format};

pub struct Game {
    pub imported: Imported,
    pub program: Program,
}

pub fn io(sketch: &str) -> Game {
    Game::of(Format::Io, sketch)
}

pub fn flash(sketch: &str) -> Game {
    Game::of(Format::Flash, sketch)
}

/// The sketch in each format.
pub fn each(sketch: &str) -> [Game; 3] {
    [Format::Flash, Format::OldIo, Format::Io].map(|format| Game::of(format, sketch))
}

impl Game {
    pub fn of(format: Format, sketch: &str) -> Self {
        Self::of_xml(&sketch::xml(format, &sketch::elements(sketch)))
    }

    pub fn of_xml(xml: &str) -> Self {
        let imported = import("test.xml", xml.as_bytes()).unwrap_or_else(|error| panic!("{error}\n{xml}"));
        Self { program: Program::compile(&[Source::new("test.mm", &imported.model)]).unwrap(), imported }
    }

    pub fn world(&self) -> World {
        World::new(&self.program, Options::default().policy(Policy::Ordered)).unwrap()
    }

    /// The path of the element at a position in the sketch.
    pub fn path(&self, id: usize) -> &str {
        &self.imported.paths.iter().find(|it| it.0 == id.to_string()).unwrap().1
    }

    /// A value after each step, with a node activated before the steps that are listed.
    pub fn clicked(&self, path: &str, steps: usize, button: &str, clicks: &[usize]) -> Vec<i64> {
        let mut world = self.world();
        let step = |step| {
            if clicks.contains(&step) {
                world.activate(Node::from_path(button)).unwrap();
            }
            world.step().unwrap();
            world
                .get(Node::from_path(path))
                .unwrap_or_else(|it| panic!("{path}: {it}\n{}", self.imported.model))
        };
        (1..=steps).map(step).collect()
    }

    pub fn series(&self, path: &str, steps: usize) -> Vec<i64> {
        self.clicked(path, steps, "", &[])
    }

    /// What a pool gains in each step.
    pub fn gains(&self, path: &str, steps: usize) -> Vec<i64> {
        let totals = self.series(path, steps);
        totals.iter().zip([0].iter().chain(&totals)).map(|(after, before)| after - before).collect()
    }

    /// It has these values after steps 1, 2 and so on.
    #[track_caller]
    pub fn goes(&self, path: &str, values: &[i64]) -> &Self {
        assert_eq!(self.series(path, values.len()), values, "`{path}` in\n{}", self.imported.model);
        self
    }

    /// It gains this much in a step, within four standard errors.
    #[track_caller]
    pub fn averages(&self, path: &str, expected: f64) -> &Self {
        const STEPS: f64 = 4000.0;
        let gains: Vec<_> = self.gains(path, STEPS as usize).into_iter().map(|it| it as f64).collect();
        let mean = gains.iter().sum::<f64>() / STEPS;
        let error = gains.iter().map(|it| (it - mean).powi(2)).sum::<f64>().sqrt() / STEPS;
        let is_near = (mean - expected).abs() <= 4.0 * error + 0.002;
        assert!(is_near, "`{path}` gains {mean}, not {expected}, in\n{}", self.imported.model);
        self
    }

    /// The least and the most that it gains in a step.
    #[track_caller]
    pub fn ranges(&self, path: &str, least: i64, most: i64) -> &Self {
        let gains = self.gains(path, 2000);
        let found = (gains.iter().min(), gains.iter().max());
        assert_eq!(found, (Some(&least), Some(&most)), "`{path}` in\n{}", self.imported.model);
        self
    }

    #[track_caller]
    pub fn notes(&self, words: &str) -> &Self {
        let is_noted = self.imported.notes.iter().any(|note| note.text.contains(words));
        assert!(is_noted, "no note says `{words}` in\n{}", self.imported.model);
        self
    }

    /// The step after which play ends, within 100.
    pub fn end(&self) -> Option<u64> {
        let mut world = self.world();
        (0..100).for_each(|_| world.step().unwrap());
        world.ended().map(|_| world.step_number())
    }
}
