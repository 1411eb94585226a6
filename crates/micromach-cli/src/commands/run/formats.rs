//! How states are printed.

use std::io::{self, Write};

use anyhow::Result;
use micromach::{Error, Firing, Target, World};
use micromach_balance::{Amount, Call, Gauge, Reading};

use super::Arguments;
use super::plan::{Plan, Stage};
use super::table::Table;
use super::trace::Tracer;
use crate::output;

#[derive(clap::ValueEnum, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Aligned columns
    Table,
    /// A header, and a row a step
    Csv,
    /// An object a line
    Json,
    /// What moves in each step, as MMT, for `replay`
    Trace,
}

/// A run's output. Steps and actions go through it, so that a format can follow them from inside.
pub trait Printer {
    /// Shows a state.
    fn state(&mut self, world: &World, stage: &Stage) -> Result<()>;

    /// Writes what is still held back.
    fn finish(&mut self) -> Result<()>;

    /// Takes a step whose state will be shown.
    fn step(&mut self, world: &mut World) -> Result<(), Error> {
        world.step()
    }

    fn activate(&mut self, world: &mut World, node: Target) -> Result<(), Error> {
        world.activate(node)
    }

    /// Whether every firing must go through [`Self::fire`].
    fn follows_firings(&self) -> bool {
        false
    }

    /// Fires a node once.
    fn fire(&mut self, world: &mut World, call: &Call) -> Result<Firing, Error> {
        call.fire(world, 1)
    }

    fn set(&mut self, world: &mut World, pool: Target, amount: Amount) -> Result<(), Error> {
        amount.set(world, pool)
    }

    fn add(&mut self, world: &mut World, pool: Target, change: Amount) -> Result<(), Error> {
        change.add(world, pool)
    }
}

pub fn printer(plan: &Plan, arguments: &Arguments) -> Result<Box<dyn Printer>> {
    let out = Out { stdout: output::stdout(), outlives_reader: arguments.save.is_some() };
    let columns = Columns { of_all_stages: arguments.shows_every_state().then(|| plan.columns.clone()) };
    Ok(match arguments.format {
        _ if arguments.hash => Box::new(Hash(out)),
        Format::Table => Box::new(Table::new(out, columns)),
        Format::Csv => Box::new(Csv { out, columns, has_header: false }),
        Format::Json => Box::new(Json(out)),
        Format::Trace => Box::new(Tracer::new(out, plan, arguments)?),
    })
}

/// Standard output. If there is a save to write, the run goes on after its reader has left.
pub struct Out {
    stdout: io::BufWriter<io::Stdout>,
    outlives_reader: bool,
}

impl Out {
    fn checked(&self, written: io::Result<()>) -> io::Result<()> {
        if self.outlives_reader { output::unless_closed(written) } else { written }
    }
}

impl Write for Out {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.stdout.write_all(bytes);
        self.checked(written).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        let written = self.stdout.flush();
        self.checked(written)
    }
}

/// The columns of a table or CSV. They are those of all models of the run, unless only one state is shown.
pub struct Columns {
    of_all_stages: Option<Vec<String>>,
}

impl Columns {
    pub fn are_for_one_state(&self) -> bool {
        self.of_all_stages.is_none()
    }

    pub fn header(&self, stage: &Stage) -> Vec<String> {
        let of_stage = || stage.setup.gauges.iter().map(|gauge| gauge.name.clone()).collect();
        [vec!["step".into()], self.of_all_stages.clone().unwrap_or_else(of_stage)].concat()
    }

    /// A cell is empty where the model has no such value at present.
    pub fn cells<T: Clone>(&self, stage: &Stage, read: impl Fn(&Gauge) -> Option<T>) -> Vec<Option<T>> {
        let readings = stage.setup.gauges.iter().map(read);
        let Some(names) = &self.of_all_stages else { return readings.collect() };
        let mut cells = vec![None; names.len()];
        stage.columns.iter().zip(readings).for_each(|(&column, reading)| cells[column] = reading);
        cells
    }
}

struct Csv {
    out: Out,
    columns: Columns,
    has_header: bool,
}

impl Printer for Csv {
    fn state(&mut self, world: &World, stage: &Stage) -> Result<()> {
        if !std::mem::replace(&mut self.has_header, true) {
            let mut header = csv::Writer::from_writer(Vec::new());
            header.write_record(self.columns.header(stage))?;
            self.out.write_all(&header.into_inner()?)?;
        }
        write!(self.out, "{}", world.step_number())?;
        for cell in self.columns.cells(stage, |gauge| gauge.read(world)) {
            match cell {
                Some(reading) => write!(self.out, ",{reading}")?,
                None => self.out.write_all(b",")?,
            }
        }
        Ok(writeln!(self.out)?)
    }

    fn finish(&mut self) -> Result<()> {
        Ok(self.out.flush()?)
    }
}

struct Hash(Out);

impl Printer for Hash {
    fn state(&mut self, world: &World, _: &Stage) -> Result<()> {
        Ok(writeln!(self.0, "{:016x}", world.state_hash())?)
    }

    fn finish(&mut self) -> Result<()> {
        Ok(self.0.flush()?)
    }
}

struct Json(Out);

impl Printer for Json {
    fn state(&mut self, world: &World, stage: &Stage) -> Result<()> {
        let out = &mut self.0;
        write!(out, r#"{{"step":{},"values":{{"#, world.step_number())?;
        for (index, gauge) in stage.setup.gauges.iter().enumerate() {
            out.write_all(if index == 0 { b"" } else { b"," })?;
            serde_json::to_writer(&mut *out, &gauge.name)?;
            match gauge.read(world) {
                Some(Reading::Wide(wide)) => write!(out, r#":"{wide}""#)?,
                Some(reading) => write!(out, ":{reading}")?,
                None => out.write_all(b":null")?,
            }
        }
        out.write_all(b"}")?;
        let keys = stage.setup.gauges.iter().filter_map(|it| Some((it.name.clone(), it.key(world)?.into())));
        let keys: serde_json::Map<_, _> = keys.collect();
        if !keys.is_empty() {
            write!(out, r#","keys":{}"#, serde_json::Value::from(keys))?;
        }
        Ok(out.write_all(b"}\n")?)
    }

    fn finish(&mut self) -> Result<()> {
        Ok(self.0.flush()?)
    }
}
