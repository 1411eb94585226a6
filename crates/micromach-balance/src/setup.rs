//! A model as it is played: tuned, and with the values that are watched.

use micromach::tooling::{model, reading};
use micromach::{Kind, Node, NodeInfo, Program, Source, World};

use crate::{Error, Reading, Tuning, names};

/// A program, and what to read from its worlds.
#[derive(Clone, Debug)]
pub struct Setup {
    /// The tuned model, with the watched expressions compiled in.
    pub program: Program,
    /// What is watched.
    pub gauges: Vec<Gauge>,
}

/// One watched value.
#[derive(Clone, Debug)]
pub struct Gauge {
    /// The path or expression, as it was written.
    pub name: String,
    /// The kind of the node that it reads; `None` for a `let` or an expression.
    pub kind: Option<Kind>,
    /// Whether it reads a real pool.
    pub is_real: bool,
    source: Origin,
}

#[derive(Clone, Copy, Debug)]
enum Origin {
    Whole(Node),
    Real(Node),
    Probe(usize),
    /// The name has an instance's number, so it is looked up at each reading.
    Member,
}

impl Setup {
    /// With no expressions, every pool outside spawned instances is watched.
    ///
    /// # Errors
    /// A tuning or an expression does not fit the model.
    pub fn new(program: &Program, tunings: &[Tuning], expressions: &[String]) -> Result<Self, Error> {
        let program = Tuning::override_all(tunings, program)?;
        let Self { mut program, gauges } = if expressions.is_empty() {
            Self::of_pools(program)
        } else {
            Self::watching(program, expressions)?
        };
        // Pools come last, as their new amounts are not in the text that the other two compile again.
        let amounts =
            tunings.iter().map(|tuning| tuning.first_amount(&program).map_err(|error| error.at(tuning)));
        let amounts: Vec<_> = amounts.filter_map(Result::transpose).collect::<Result<_, _>>()?;
        if !amounts.is_empty() {
            program = model::with_first_amounts(&program, &amounts)
                .map_err(|cause| Error::new("the model cannot be tuned").caused_by(cause))?;
        }
        Ok(Self { program, gauges })
    }

    fn of_pools(program: Program) -> Self {
        let pools =
            program.nodes().filter(|it| it.kind() == Some(Kind::Pool) && it.instance_pool().is_none());
        let gauges = pools.map(|it| Gauge::of_node(it.path(), it)).collect();
        Self { program, gauges }
    }

    fn watching(mut program: Program, expressions: &[String]) -> Result<Self, Error> {
        let (mut gauges, mut probes) = (Vec::<Gauge>::new(), Vec::new());
        for name in expressions {
            if gauges.iter().any(|gauge| gauge.name == *name) {
                continue;
            }
            let is_member = names::names_instance(&program, name);
            gauges.push(match names::find_one(&program, name.trim()) {
                Ok(node) if node.kind() == Some(Kind::Action) => {
                    return Err(Error::new(format!("cannot watch `{name}`: an action has no value")));
                }
                Ok(node) if is_member => Gauge {
                    name: name.clone(),
                    kind: node.kind(),
                    is_real: node.is_real(),
                    source: Origin::Member,
                },
                Ok(node) if node.kind().is_some() => Gauge::of_node(name.clone(), node),
                Err(_) if is_member && name.contains(is_operator) => {
                    let hint =
                        "an instance's member is watched by itself; an expression reads members with `sum`";
                    return Err(Error::new(format!("cannot watch `{name}`: {hint}")));
                }
                Err(error) if is_member => return Err(error.at(format_args!("cannot watch `{name}`"))),
                _ => {
                    probes.push(Source::new("<watch>", name));
                    Gauge {
                        name: name.clone(),
                        kind: None,
                        is_real: false,
                        source: Origin::Probe(probes.len() - 1),
                    }
                }
            });
        }
        if !probes.is_empty() {
            program = model::with_probes(&program, &probes)
                .map_err(|cause| Error::new("a watched expression does not compile").caused_by(cause))?;
        }
        Ok(Self { program, gauges })
    }
}

fn is_operator(character: char) -> bool {
    "+-*/^%<>=!&|(".contains(character)
}

impl Gauge {
    fn of_node(name: String, node: NodeInfo<'_>) -> Self {
        let origin = if node.is_real() { Origin::Real } else { Origin::Whole };
        Self { name, kind: node.kind(), is_real: node.is_real(), source: origin(node.handle()) }
    }

    /// The value in a world of this gauge's [`Setup`]; `None` if its instance is not alive.
    pub fn read(&self, world: &World) -> Option<Reading> {
        let target = match self.source {
            Origin::Whole(node) => return world.get(node).ok().map(Reading::Whole),
            Origin::Probe(index) => return Some(reading::probe(world, index).into()),
            Origin::Real(node) => node.into(),
            Origin::Member => world.locate(self.name.trim()).ok()?,
        };
        reading::value(world, target).ok().map(Reading::from)
    }

    /// Its place among the program's probes, if it is an expression.
    pub fn probe(&self) -> Option<usize> {
        if let Origin::Probe(index) = self.source { Some(index) } else { None }
    }

    /// The key of the row that it holds, if it reads a choice.
    pub fn key<'a>(&self, world: &'a World) -> Option<&'a str> {
        self.kind.filter(|&kind| kind == Kind::Choice)?;
        world.choice(world.locate(self.name.trim()).ok()?).ok()
    }
}
