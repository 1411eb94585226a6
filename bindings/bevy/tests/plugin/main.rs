//! The plugin in an `App` with no renderer, on real files and Bevy's own file watcher.

mod assets;
mod clock;
mod events;
mod game;
mod games;
mod instances;
mod saves;
