//! A model as it is played: tuned, and with the values that are watched.

use std::fmt;

use micromach::tooling::number::{self, Value};
use micromach::tooling::{model, reading};
use micromach::{Kind, Node, Program, Source, World};

use crate::{Error, Tuning, names};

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
    source: Origin,
}

#[derive(Clone, Copy, Debug)]
enum Origin {
    Node(Node),
    Probe(usize),
    /// The name has an instance's number, so it is looked up at each reading.
    Member,
}

/// What a gauge shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reading {
    /// A whole number.
    Whole(i64),
    /// Any other number that binary64 holds.
    Real(f64),
    /// A number beyond that. Statistics take the nearest binary64 for it.
    Wide(number::Real),
}

impl Setup {
    /// With no expressions, every pool outside spawned instances is watched.
    ///
    /// # Errors
    /// A tuning or an expression does not fit the model.
    pub fn new(program: &Program, tunings: &[Tuning], expressions: &[String]) -> Result<Self, Error> {
        let mut program = program.clone();
        for tuning in tunings {
            program = tuning.amend_let(program).map_err(|error| error.at(tuning))?;
        }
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
        let gauges = pools.map(|it| Gauge { name: it.path(), source: Origin::Node(it.handle()) }).collect();
        Self { program, gauges }
    }

    fn watching(mut program: Program, expressions: &[String]) -> Result<Self, Error> {
        let (mut gauges, mut probes) = (Vec::<Gauge>::new(), Vec::new());
        for name in expressions {
            if gauges.iter().any(|gauge| gauge.name == *name) {
                continue;
            }
            let source = match names::find_one(&program, name.trim()) {
                Ok(_) if name.contains('[') => Origin::Member,
                Ok(node) if node.kind().is_some() => Origin::Node(node.handle()),
                Err(_) if name.contains('[') && name.contains(is_operator) => {
                    let hint =
                        "an instance's member is watched by itself; an expression reads members with `sum`";
                    return Err(Error::new(format!("cannot watch `{name}`: {hint}")));
                }
                Err(error) if name.contains('[') => {
                    return Err(error.at(format_args!("cannot watch `{name}`")));
                }
                _ => {
                    probes.push(Source::new("<watch>", name));
                    Origin::Probe(probes.len() - 1)
                }
            };
            gauges.push(Gauge { name: name.clone(), source });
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
    /// The value in a world of this gauge's [`Setup`]; `None` if its instance is not alive.
    pub fn read(&self, world: &World) -> Option<Reading> {
        match self.source {
            Origin::Node(node) => world.get(node).ok().map(Reading::Whole),
            Origin::Probe(index) => Some(reading::probe(world, index).into()),
            Origin::Member => {
                let member = world.locate(self.name.trim()).ok()?;
                let real = world.get_real(member).ok()?;
                if real.fract() == 0.0 && real.abs() <= i64::MAX as f64 {
                    world.get(member).ok().map(Reading::Whole)
                } else {
                    Some(Reading::Real(real))
                }
            }
        }
    }
}

impl Reading {
    /// The nearest binary64.
    #[inline]
    pub fn as_real(self) -> f64 {
        match self {
            Self::Whole(whole) => whole as f64,
            Self::Real(real) => real,
            Self::Wide(wide) => Value::from(wide).as_real(),
        }
    }
}

impl From<Value> for Reading {
    fn from(value: Value) -> Self {
        let inexact = || value.to_inexact().to_plain().map_or(Self::Wide(value.to_inexact()), Self::from);
        value.as_whole().map_or_else(inexact, Self::Whole)
    }
}

impl From<f64> for Reading {
    fn from(real: f64) -> Self {
        if real.fract() == 0.0 && real.abs() < i64::MAX as f64 {
            Self::Whole(real as i64)
        } else {
            Self::Real(real)
        }
    }
}

/// A number that spreadsheets read, and JSON too unless it is wide.
impl fmt::Display for Reading {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Whole(whole) => whole.fmt(out),
            Self::Real(real) => write!(out, "{real:?}"),
            Self::Wide(wide) => wide.fmt(out),
        }
    }
}
