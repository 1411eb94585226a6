//! Game economies in Micro-Machinations, for Bevy. The crate's README is the manual.
//!
//! Add [`MicromachPlugin`], and spawn an [`Economy`] with a [`Model`] from the asset server. Once that has loaded, the
//! entity has a [`Running`], whose [`WorldMut`] has the calls of the core's world. It steps by its [`EconomyClock`],
//! observers hear of each [`EconomyEvent`], and each spawned instance is an entity with an [`InstanceOf`].

mod clock;
mod economy;
mod entities;
mod error;
mod events;
mod instances;
mod model;
mod news;
mod roll;
mod running;
mod sync;
mod world_mut;

use bevy_app::prelude::*;
use bevy_asset::{AssetApp, AssetServer, AssetTrackingSystems};
use bevy_ecs::prelude::*;
use bevy_time::{TimePlugin, TimeSystems};

pub use clock::EconomyClock;
pub use economy::Economy;
pub use error::EconomyError;
pub use events::{
    CaughtUp, EconomyEvent, EconomyFailed, EconomyReloaded, EconomyStarted, EventsDropped, StateReplaced,
};
pub use instances::{Contents, InstanceOf, NewInstance, Within};
pub use micromach;
pub use model::Model;
pub use running::Running;
pub use world_mut::WorldMut;

/// Runs every [`Economy`]. Add it after `DefaultPlugins`, or else after `TaskPoolPlugin`, `TimePlugin` and
/// `AssetPlugin`.
#[derive(Debug, Default)]
pub struct MicromachPlugin;

/// Where the plugin works. Each set ends with entities and events brought up to date.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EconomySystems {
    /// In `PreUpdate`: starts economies, and reloads them.
    Load,
    /// In `FixedUpdate`: takes the steps that are due. A run condition on it pauses all economies.
    Step,
    /// In `PostUpdate`: tells what the game's own calls have done.
    Sync,
}

impl Plugin for MicromachPlugin {
    fn build(&self, app: &mut App) {
        assert!(app.world().contains_resource::<AssetServer>(), "add `AssetPlugin` before `MicromachPlugin`");
        app.init_asset::<Model>()
            .init_asset::<model::Files>()
            .register_asset_loader(model::ModelLoader)
            .register_asset_loader(model::AbsenceLoader)
            .add_message::<EconomyEvent>()
            .init_resource::<clock::MissedTime>()
            .configure_sets(PreUpdate, EconomySystems::Load.after(AssetTrackingSystems))
            .add_systems(First, clock::note_missed_time.after(TimeSystems))
            .add_systems(PreUpdate, (economy::follow_models, sync::sync).chain().in_set(EconomySystems::Load))
            .add_systems(
                FixedUpdate,
                (sync::sync, clock::step, sync::sync).chain().in_set(EconomySystems::Step),
            )
            .add_systems(FixedLast, clock::forget_missed_time)
            .add_systems(PostUpdate, sync::sync.in_set(EconomySystems::Sync));
    }

    fn finish(&self, app: &mut App) {
        assert!(app.is_plugin_added::<TimePlugin>(), "`MicromachPlugin` needs `TimePlugin`");
    }
}
