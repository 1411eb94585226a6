//! Writes a process out. Each run of statements without a choice becomes one `d_step`.

use std::fmt::{self, Write as _};
use std::rc::Rc;

use super::storage::Storage;
use super::{Block, Int, Process, Statement, Variable};

/// SPIN refuses a `d_step` of over 2,047 parts.
const MOST_PARTS: usize = 1500;

const HEADER: &str = "\
/* A Micro-Machinations model, written by `micromach export promela`.
 *
 *   spin -a model.pml && cc -O2 -DSAFETY -o pan pan.c && ./pan -m1000000
 *   spin -t -T model.pml | grep MM: > trace.mmt
 *
 * Give spin -DSTEPS=n to stop after n steps, and both spin and cc -DBFS to search breadth first.
 * If `amounts_fit` is violated, an amount outgrew what Promela can compute with: that is no verdict.
 */

#ifdef BFS
#define SCRATCH int
#else
#define SCRATCH hidden int
#endif

#ifdef STEPS
int steps_taken;
#endif";

impl fmt::Display for Process {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (storage, mut printer) = (Storage::of(self), Printer { out, depth: 0, in_d_step: false });
        printer.line(HEADER)?;
        printer.declare("The state", &storage.state, Variable::declaration)?;
        printer.declare(
            "Kept across choices, and 0 between steps",
            &storage.restored,
            Variable::declaration,
        )?;
        printer.declare("Not stored", &storage.hidden, |variable| format!("SCRATCH {}", variable.name))?;

        let mut step = self.step.clone();
        step.section("Equal states must look the same", clear(&storage.restored));
        printer.line("\nactive proctype economy() {\n  do\n  :: atomic {")?;
        printer.depth = 2;
        printer.statements(&self.checks.0)?;
        printer.line(format_args!("if :: {} -> break :: else fi;", self.stops))?;
        printer.only_if("STEPS", |printer| {
            printer.line("if :: steps_taken == STEPS -> break :: else -> steps_taken++ fi;")
        })?;
        printer.statements(&step.0)?;
        printer.only_if("BFS", |printer| printer.statements(&clear(&storage.hidden).0))?;
        printer.out.write_str("  }\n  od\n}\n")
    }
}

fn clear(variables: &[Rc<Variable>]) -> Block {
    Block::of(|block| variables.iter().for_each(|variable| block.set(&Int::variable(variable.clone()), 0)))
}

struct Printer<'a, 'f> {
    out: &'a mut fmt::Formatter<'f>,
    depth: usize,
    in_d_step: bool,
}

impl Printer<'_, '_> {
    fn line(&mut self, text: impl fmt::Display) -> fmt::Result {
        writeln!(self.out, "{:indent$}{text}", "", indent = 2 * self.depth)
    }

    fn declare(
        &mut self,
        title: &str,
        variables: &[Rc<Variable>],
        text: fn(&Variable) -> String,
    ) -> fmt::Result {
        if !variables.is_empty() {
            self.line(format_args!("\n/* {title} */"))?;
        }
        variables.iter().try_for_each(|variable| self.line(format_args!("{};", text(variable))))
    }

    fn only_if(&mut self, flag: &str, write: impl FnOnce(&mut Self) -> fmt::Result) -> fmt::Result {
        writeln!(self.out, "#ifdef {flag}")?;
        write(self)?;
        writeln!(self.out, "#endif")
    }

    fn statements(&mut self, mut rest: &[Statement]) -> fmt::Result {
        while let [first, others @ ..] = rest {
            let (run, after) = rest.split_at(if self.in_d_step { 0 } else { d_step_length(rest) });
            if run.is_empty() {
                self.statement(first)?;
                rest = others;
            } else {
                self.d_step("d_step {", run, "};")?;
                rest = after;
            }
        }
        Ok(())
    }

    fn d_step(&mut self, opening: impl fmt::Display, body: &[Statement], closing: &str) -> fmt::Result {
        self.in_d_step = true;
        self.nested(opening, body)?;
        self.in_d_step = false;
        self.line(closing)
    }

    fn nested(&mut self, opening: impl fmt::Display, body: &[Statement]) -> fmt::Result {
        self.line(opening)?;
        self.depth += 1;
        if body.is_empty() { self.line("skip;") } else { self.statements(body) }?;
        self.depth -= 1;
        Ok(())
    }

    fn statement(&mut self, statement: &Statement) -> fmt::Result {
        // A `skip` follows each loop, as a `break` may not jump into or out of a `d_step`.
        match statement {
            Statement::Comment(text) => self.line(format_args!("/* {text} */")),
            Statement::Set(place, value) => self.line(format_args!("{place} = {value};")),
            Statement::Merge => self.line("timeout; /* blocks for a moment, so SPIN stores the state */"),
            Statement::Assert(test) => self.line(format_args!("assert({test});")),
            Statement::Trace(text, value) => {
                let mut call = format!("printf(\"MM: {text}\\n\"");
                value.iter().try_for_each(|value| write!(call, ", {value}"))?;
                self.line(call + ");")
            }
            Statement::If(test, body) => {
                self.nested(format_args!("if :: {test} ->"), &body.0)?;
                self.line(":: else fi;")
            }
            Statement::While(test, body) => {
                self.nested(format_args!("do :: {test} ->"), &body.0)?;
                self.line(":: else -> break od; skip;")
            }
            Statement::Repeat(guard, body) => {
                self.line("do")?;
                self.option(guard, body)?;
                self.line(":: true -> break od; skip;")
            }
            Statement::Choose(options) => {
                self.line("if")?;
                options.iter().try_for_each(|(guard, body)| self.option(guard, body))?;
                self.line("fi;")
            }
        }
    }

    fn option(&mut self, guard: &Int, Block(body): &Block) -> fmt::Result {
        if d_step_length(body) == body.len() {
            self.d_step(format_args!(":: d_step {{ {guard} ->"), body, "}")
        } else {
            self.nested(format_args!(":: {guard} ->"), body)
        }
    }
}

/// How many of the first statements can go in one `d_step`. A comment stays with what follows it.
fn d_step_length(statements: &[Statement]) -> usize {
    let mut total = 0;
    let fitting = statements.iter().take_while(|statement| {
        total += parts(statement);
        total <= MOST_PARTS && !statement.has_choice()
    });
    let fitting = &statements[..fitting.count()];
    fitting
        .iter()
        .rposition(|statement| !matches!(statement, Statement::Comment(_)))
        .map_or(0, |last| last + 1)
}

fn parts(statement: &Statement) -> usize {
    1 + statement.blocks().iter().map(|block| 6 + block.0.iter().map(parts).sum::<usize>()).sum::<usize>()
}
