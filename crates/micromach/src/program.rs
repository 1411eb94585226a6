//! A compiled model.

use std::fmt;
use std::sync::{Arc, OnceLock};

use crate::compile::Compiled;
use crate::diagnostic::{Diagnostic, Severity};
use crate::error::Error;
use crate::exec::Code;
use crate::exec::native::Native;
use crate::graph::Graph;
use crate::handle::Node;
use crate::hash::chain;
use crate::ir::lower::Requests;
use crate::model;
use crate::options::Policy;
use crate::source::{Role, Source, Texts};

/// A compiled model. It never changes, clones cheaply, and may be shared between threads and worlds.
#[derive(Clone)]
pub struct Program(Arc<Parts>);

struct Parts {
    texts: Texts,
    warnings: Vec<Diagnostic>,
    compiled: Compiled,
    fingerprint: u64,
    stamp: u64,
    /// For each policy, made when a world first needs it.
    code: [OnceLock<Arc<Code>>; 2],
    code_for_any_request: [OnceLock<Arc<Code>>; 2],
    native: [OnceLock<&'static Native>; 2],
}

/// A model that does not compile.
#[derive(Clone, Debug)]
pub struct CompileError(Vec<Diagnostic>);

impl Program {
    /// Compiles sources, read in order as one text.
    ///
    /// The files that the model names with `use` and `table` must be among them. One that is not
    /// gives an error whose [`Diagnostic::missing_source`] is the name to pass it under.
    ///
    /// # Errors
    /// Every error in the model, with its warnings.
    pub fn compile(sources: &[Source<'_>]) -> Result<Self, CompileError> {
        Self::from_texts(Texts::of(sources))
    }

    /// Compiles this model followed by a further section, as if after `modify`. A table among the
    /// sources replaces the one of its name.
    ///
    /// # Errors
    /// As [`Program::compile`].
    pub fn amend(&self, sources: &[Source<'_>]) -> Result<Self, CompileError> {
        let mut texts = self.0.texts.clone();
        sources.iter().enumerate().for_each(|(index, &source)| texts.push(source, index == 0));
        Self::from_texts(texts)
    }

    /// The same model, whose worlds keep [totals](crate::World::totals) for these pools and delays, or families of them.
    ///
    /// It has the same fingerprint, and plays, hashes and saves alike. An amendment or override keeps the totals,
    /// and a further call adds to them. Its snapshots are its own, and so is its native code: export that with
    /// `--totals` for each of these pools.
    ///
    /// # Errors
    /// [`Error::UnknownNode`] and [`Error::NotPool`].
    pub fn with_totals(&self, pools: &[Node]) -> Result<Self, Error> {
        let mut texts = self.0.texts.clone();
        for pool in pools {
            self.compiled().graph.pools_of(pool.0).into_iter().try_for_each(|member| member.map(drop))?;
            texts.metered.push(pool.0);
        }
        Ok(Self::from_texts(texts).expect("the same text has compiled before"))
    }

    pub(crate) fn from_texts(texts: Texts) -> Result<Self, CompileError> {
        Self::from_edited(texts, |_| {})
    }

    pub(crate) fn from_edited(texts: Texts, edit: impl FnOnce(&mut Graph)) -> Result<Self, CompileError> {
        let mut built = model::build(&texts);
        if let Some(graph) = &mut built.0 {
            edit(graph);
        }
        Self::from_built(texts, built)
    }

    pub(crate) fn from_built(
        texts: Texts,
        built: (Option<Graph>, Vec<Diagnostic>),
    ) -> Result<Self, CompileError> {
        match built {
            (Some(mut graph), warnings) => {
                let fingerprint = crate::compile::fingerprint(&graph);
                graph.add_meters(&texts.metered);
                let counted = graph.nodes.entries().filter(|&(id, _)| graph.meters.account(id).is_some());
                let stamp = counted.map(|(_, pool)| pool.handle).fold(fingerprint, chain);
                let (compiled, code, native) = (Compiled::new(graph), Default::default(), Default::default());
                let code_for_any_request = Default::default();
                Ok(Self(Arc::new(Parts {
                    texts,
                    warnings,
                    compiled,
                    fingerprint,
                    stamp,
                    code,
                    code_for_any_request,
                    native,
                })))
            }
            (None, diagnostics) => Err(CompileError(diagnostics)),
        }
    }

    /// What is legal in the model but probably not meant.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.0.warnings
    }

    /// The name of every source, with its tables and used files, in the order in which they were passed.
    pub fn source_names(&self) -> impl Iterator<Item = &str> {
        let texts = self.texts();
        let was_passed = |&source: &u32| matches!(texts.role(source), Role::Continuation | Role::NewSection);
        (0..texts.count()).filter(was_passed).map(|source| texts.name(source))
    }

    /// A hash of what the model does, which peers in lockstep compare. It is the same on every
    /// platform, and comments, spacing, messages and file names have no part in it.
    pub fn fingerprint(&self) -> u64 {
        self.0.fingerprint
    }

    /// The fingerprint with the pools that have totals, as those decide where state lies too.
    pub(crate) fn stamp(&self) -> u64 {
        self.0.stamp
    }

    /// Has all its worlds run native code in place of the interpreter, with the same results.
    ///
    /// It gives false, and changes nothing, if the code was exported for another fingerprint, with other totals or by
    /// another version of the library. [`World::is_native`](crate::World::is_native) tells what a world runs.
    pub fn use_native(&self, native: &'static Native) -> bool {
        if !native.is_for(self.stamp()) {
            return false;
        }
        for place in native.policies() {
            _ = self.0.native[place].set(native);
            self.0.code[place].get().inspect(|code| code.link(self.compiled(), native));
        }
        true
    }

    #[inline]
    pub(crate) fn compiled(&self) -> &Compiled {
        &self.0.compiled
    }

    pub(crate) fn code(&self, policy: Policy) -> Arc<Code> {
        let make = || Arc::new(Code::new(self.compiled(), policy, Requests::Played));
        let place = usize::from(policy == Policy::Fair);
        let code = self.0.code[place].get_or_init(make);
        self.0.native[place].get().inspect(|native| code.link(self.compiled(), native));
        Arc::clone(code)
    }

    /// The code that also allows for the requests that only an earlier model could make.
    pub(crate) fn code_for_any_request(&self, policy: Policy) -> Arc<Code> {
        let make = || Arc::new(Code::new(self.compiled(), policy, Requests::Any));
        Arc::clone(self.0.code_for_any_request[usize::from(policy == Policy::Fair)].get_or_init(make))
    }

    /// Makes all that is otherwise made when it is first needed.
    pub(crate) fn finish_compiling(&self) {
        self.0.texts.index_lines();
        for policy in [Policy::Fair, Policy::Ordered] {
            self.code(policy);
            self.code_for_any_request(policy);
        }
    }

    pub(crate) fn texts(&self) -> &Texts {
        &self.0.texts
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Program").field("nodes", &self.compiled().graph.nodes.len()).finish_non_exhaustive()
    }
}

impl CompileError {
    /// The errors and warnings, in the order of the text.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0
    }
}

/// The errors, each with its source line.
impl fmt::Display for CompileError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, error) in self.0.iter().filter(|it| it.severity() == Severity::Error).enumerate() {
            write!(out, "{}{error}", if index == 0 { "" } else { "\n" })?;
        }
        Ok(())
    }
}

impl std::error::Error for CompileError {}
