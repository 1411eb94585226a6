//! `--native`: builds the C of a model, and has its worlds run that.

use anyhow::{Context, Result, ensure};
use micromach::tooling::ir;
use micromach::{Policy, Program};
use micromach_native::{Cache, Compiler, Error, Library};

use crate::messages;

pub struct Builder {
    compiler: Compiler,
    /// A home that cannot be written, as on some build servers, only costs time.
    cache: Option<Cache>,
}

impl Builder {
    pub fn new() -> Result<Self> {
        let compiler = Compiler::find().context("cannot use --native")?;
        Ok(Self { compiler, cache: Cache::of_user().inspect_err(warn_of_no_cache).ok() })
    }

    /// Leaves out the other policy, which would double the wait.
    pub fn attach(&mut self, program: &Program, policy: Policy) -> Result<()> {
        let library = self.load(&Library::source(program, Some(policy)));
        library.and_then(|library| library.attach(program)).context("cannot use --native")?;
        ensure!(ir::code(program, policy).is_native(), "cannot use --native: {}", Error::Unfit);
        Ok(())
    }

    fn load(&mut self, source: &str) -> Result<Library, Error> {
        match self.cache.as_ref().map(|cache| cache.load(&self.compiler, source)) {
            Some(Err(error @ (Error::Folder(..) | Error::Load(_)))) => warn_of_no_cache(&error),
            Some(outcome) => return outcome,
            None => {}
        }
        self.cache = None;
        self.compiler.load(source)
    }
}

fn warn_of_no_cache(error: &Error) {
    messages::warning(format_args!("native code is built anew each time, as {error}"));
}
