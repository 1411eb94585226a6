//! Models as assets.

use std::collections::{BTreeMap, BTreeSet};
use std::convert::Infallible;
use std::io;
use std::sync::Arc;

use bevy_asset::io::{AssetReaderError, Reader, VecReader};
use bevy_asset::{Asset, AssetLoader, AssetPath, Handle, LoadContext, ReadAssetBytesError};
use bevy_reflect::TypePath;
use micromach::{Diagnostic, Program, Source};

use crate::EconomyError;

/// A `.mm` or `.mmach` file, compiled with its tables and the files that it uses.
///
/// A model with errors loads too, and holds them. Bevy does not follow the files of an asset that failed to load, so it
/// would miss the edit that mends a table.
#[derive(Asset, TypePath, Clone, Debug)]
pub struct Model {
    compiled: Arc<Result<Program, EconomyError>>,
    #[dependency]
    files: Option<Handle<Files>>,
}

impl Model {
    /// The compiled model.
    ///
    /// # Errors
    /// Why there is none.
    pub fn program(&self) -> Result<&Program, EconomyError> {
        self.compiled.as_ref().as_ref().map_err(Clone::clone)
    }

    /// Whether both come of the same load.
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.compiled, &other.compiled)
    }
}

/// For a model that comes from no file.
impl From<Program> for Model {
    fn from(program: Program) -> Self {
        Self { compiled: Arc::new(Ok(program)), files: None }
    }
}

#[derive(TypePath)]
pub(crate) struct ModelLoader;

impl AssetLoader for ModelLoader {
    type Asset = Model;
    type Settings = ();
    type Error = io::Error;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        context: &mut LoadContext<'_>,
    ) -> io::Result<Model> {
        let mut text = Vec::new();
        reader.read_to_end(&mut text).await?;
        let mut files = context.begin_labeled_asset();
        let compiled = compile(&text, &mut files).await;
        let files = files.finish(Files);
        for warning in compiled.iter().flat_map(Program::warnings) {
            tracing::warn!("{warning}");
        }
        Ok(Model {
            compiled: Arc::new(compiled),
            files: Some(context.add_loaded_labeled_asset("files", files)),
        })
    }

    fn extensions(&self) -> &[&str] {
        &["mm", "mmach"]
    }
}

/// Compiles, reads the files that are missed, and compiles again, until there is no more to read.
async fn compile(text: &[u8], context: &mut LoadContext<'_>) -> Result<Program, EconomyError> {
    let own_name = context.path().path().to_string_lossy().into_owned();
    let mut files = BTreeMap::<String, Option<Vec<u8>>>::new();
    loop {
        let mut sources = vec![Source::new(&own_name, text)];
        sources.extend(files.iter().filter_map(|(name, bytes)| Some(Source::new(name, bytes.as_ref()?))));
        let errors = match Program::compile(&sources) {
            Ok(program) => return Ok(program),
            Err(errors) => errors,
        };
        let missed = errors.diagnostics().iter().filter_map(Diagnostic::missing_source);
        let untried: BTreeSet<_> = missed.filter(|&name| !files.contains_key(name)).collect();
        if untried.is_empty() {
            return Err(errors.into());
        }
        for name in untried {
            files.insert(name.into(), read(name, context).await?);
        }
    }
}

/// A file's bytes, if it is there. The model depends on it either way.
async fn read(name: &str, context: &mut LoadContext<'_>) -> Result<Option<Vec<u8>>, EconomyError> {
    // It is not parsed, as a `#` in a file's name is no label.
    let path = AssetPath::from_path_buf(name.into()).with_source(context.path().source().clone_owned());
    // Bevy checks this for the model's own path, but not for what a loader reads.
    if path.is_unapproved() && !context.path().is_unapproved() {
        return Err(EconomyError::Outside(name.into()));
    }
    let cause = match context.read_asset_bytes(&path).await {
        Ok(bytes) => return Ok(Some(bytes)),
        Err(cause) => cause,
    };
    let mut nothing = VecReader::new(Vec::new());
    if let Err(error) = context.load_builder().load_value_from_reader::<Files>(path, &mut nothing).await {
        tracing::warn!("cannot wait for `{name}`: {error}");
    }
    match cause {
        ReadAssetBytesError::AssetReaderError(AssetReaderError::NotFound(_)) => Ok(None),
        cause => Err(EconomyError::Unreadable { name: name.into(), cause: Arc::new(cause) }),
    }
}

/// The part of a model that depends on its other files, so that Bevy loads the model again when one changes. If the
/// model itself did, two that use each other would send Bevy round them until its stack overflows.
#[derive(Asset, TypePath)]
pub(crate) struct Files;

/// Pretends to load a file that could not be read. Bevy counts only what has loaded as a dependency, and the model must
/// load again when the file appears.
#[derive(TypePath)]
pub(crate) struct AbsenceLoader;

impl AssetLoader for AbsenceLoader {
    type Asset = Files;
    type Settings = ();
    type Error = Infallible;

    async fn load(&self, _: &mut dyn Reader, _: &(), _: &mut LoadContext<'_>) -> Result<Files, Infallible> {
        Ok(Files)
    }
}
