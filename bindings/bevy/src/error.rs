//! What can go wrong with an economy.

use std::sync::Arc;

use bevy_asset::{AssetLoadError, ReadAssetBytesError};
use bevy_ecs::entity::Entity;
use micromach::{CompileError, Error, OverrideError, Program};

/// Why an economy did not do what it was asked. It is as it was before.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum EconomyError {
    /// Bevy could not load the model's own file.
    #[error(transparent)]
    Asset(Arc<AssetLoadError>),
    /// A table or used file is there, and cannot be read.
    #[error("cannot read `{name}`: {cause}")]
    Unreadable {
        /// Its path among the assets.
        name: String,
        /// What Bevy says.
        cause: Arc<ReadAssetBytesError>,
    },
    /// A table or used file of this name would lie outside the folder of assets.
    #[error("`{0}` is outside the folder of assets")]
    Outside(String),
    /// The model has errors, or a table or used file is missing.
    #[error(transparent)]
    Compile(#[from] CompileError),
    /// One of the overrides does not fit the model.
    #[error(transparent)]
    Override(#[from] OverrideError),
    /// The save does not open.
    #[error("the save is refused: {0}")]
    Save(Error),
    /// The entity in a [`NewInstance`](crate::NewInstance) is no economy and no instance.
    #[error("cannot begin an instance within {0}, which is no economy and no instance")]
    NoPlace(Entity),
    /// An entity with a [`NewInstance`](crate::NewInstance) has an instance already.
    #[error("cannot begin an instance for {0}, which has one")]
    Taken(Entity),
    /// The core refused a call.
    #[error("{message}")]
    Refused {
        /// The core's error.
        cause: Error,
        /// What was tried and why it failed, with the model's names.
        message: String,
    },
}

impl EconomyError {
    pub(crate) fn refused(attempt: &str, program: &Program, cause: Error) -> Self {
        Self::Refused { cause, message: format!("cannot {attempt}: {}", program.explain(cause)) }
    }
}
