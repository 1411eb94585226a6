//! An `App` whose time the test decides.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use bevy_app::prelude::*;
use bevy_asset::{AssetPlugin, AssetServer};
use bevy_ecs::prelude::*;
use bevy_micromach::micromach::{Node, World as Core};
use bevy_micromach::*;
use bevy_time::{Fixed, Time, TimePlugin, TimeUpdateStrategy};
use tempfile::TempDir;

pub const TICK: Duration = Duration::from_millis(10);
pub const GOLD: Node = Node::from_path("gold");
pub const MINE: &str = "let rate = 3  auto source mine  pool gold  mine -rate-> gold";

pub struct Game {
    pub app: App,
    /// The economy that the calls here are about.
    pub economy: Entity,
    folder: TempDir,
}

#[derive(Resource)]
struct Heard<E: Send + Sync + 'static>(Vec<E>);

impl Game {
    /// It does not follow the files, as a system allows few watchers at once.
    pub fn new(files: &[(&str, &str)]) -> Self {
        Self::with_watcher(files, false)
    }

    pub fn with_watcher(files: &[(&str, &str)], watches: bool) -> Self {
        let mut game =
            Self { app: App::new(), economy: Entity::PLACEHOLDER, folder: TempDir::new().unwrap() };
        fs::create_dir(game.folder.path().join("assets")).unwrap();
        files.iter().for_each(|(name, text)| game.write(name, text));
        let file_path = game.folder.path().canonicalize().unwrap().join("assets").to_str().unwrap().into();
        let assets =
            AssetPlugin { file_path, watch_for_changes_override: Some(watches), ..Default::default() };
        game.app.add_plugins((TaskPoolPlugin::default(), TimePlugin, assets, MicromachPlugin));
        game.app.insert_resource(Time::<Fixed>::from_duration(TICK));
        game.listen::<EconomyEvent>().listen::<EconomyStarted>().listen::<EconomyReloaded>();
        game.listen::<EconomyFailed>()
            .listen::<StateReplaced>()
            .listen::<EventsDropped>()
            .listen::<CaughtUp>();
        game.app.finish();
        game.frame(Duration::ZERO);
        game
    }

    /// A running economy of this text, at step 0.
    pub fn of(model: &str) -> Self {
        let mut game = Self::new(&[("game.mm", model)]);
        game.start("game.mm", |economy| economy);
        game
    }

    fn listen<E: Event + Clone>(&mut self) -> &mut Self {
        self.app.insert_resource(Heard::<E>(Vec::new()));
        self.app
            .add_observer(|event: On<E>, mut heard: ResMut<Heard<E>>| heard.0.push(event.event().clone()));
        self
    }

    pub fn path(&self, name: &str) -> impl AsRef<Path> + use<> {
        self.folder.path().join("assets").join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.as_ref().parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    pub fn spawn(&mut self, name: &str, settle: impl FnOnce(Economy) -> Economy) -> Entity {
        let model = self.app.world().resource::<AssetServer>().load(name.to_owned());
        self.economy = self.app.world_mut().spawn(settle(Economy::new(model))).id();
        self.economy
    }

    pub fn start(&mut self, name: &str, settle: impl FnOnce(Economy) -> Economy) -> Entity {
        self.spawn(name, settle);
        self.wait_until(Self::is_running);
        self.economy
    }

    pub fn is_running(&self) -> bool {
        self.app.world().get::<Running>(self.economy).is_some()
    }

    pub fn frame(&mut self, length: Duration) {
        self.app.insert_resource(TimeUpdateStrategy::ManualDuration(length)).update();
    }

    pub fn ticks(&mut self, count: u32) {
        (0..count).for_each(|_| self.frame(TICK));
    }

    /// Runs frames in which no time passes for the game.
    #[track_caller]
    pub fn wait_until(&mut self, is_done: impl Fn(&Self) -> bool) {
        let deadline = Instant::now() + Duration::from_secs(30);
        while !is_done(self) {
            assert!(Instant::now() < deadline, "waited in vain; the error is {:?}", self.error());
            std::thread::sleep(Duration::from_millis(2));
            self.frame(Duration::ZERO);
        }
    }

    /// Takes the events of one type that observers have heard.
    pub fn heard<E: Event>(&mut self) -> Vec<E> {
        std::mem::take(&mut self.app.world_mut().resource_mut::<Heard<E>>().0)
    }

    #[track_caller]
    pub fn wait_for<E: Event>(&mut self) -> E {
        self.wait_until(|game| !game.app.world().resource::<Heard<E>>().0.is_empty());
        self.heard().pop().unwrap()
    }

    pub fn error(&self) -> Option<String> {
        Some(self.app.world().get::<Economy>(self.economy)?.error()?.to_string())
    }

    #[track_caller]
    pub fn wait_for_error(&mut self, words: &str) {
        while !self.wait_for::<EconomyFailed>().error.to_string().contains(words) {}
        assert!(self.error().unwrap().contains(words));
    }

    pub fn settings(&mut self) -> Mut<'_, Economy> {
        self.app.world_mut().get_mut(self.economy).unwrap()
    }

    pub fn clock(&mut self) -> Mut<'_, EconomyClock> {
        self.app.world_mut().get_mut(self.economy).unwrap()
    }

    pub fn world(&mut self) -> WorldMut<'_> {
        self.app.world_mut().get_mut::<Running>(self.economy).unwrap().into_inner().world_mut()
    }

    pub fn running(&self) -> &Running {
        self.app.world().get(self.economy).unwrap()
    }

    pub fn get(&self, path: &str) -> i64 {
        self.running().get(Node::from_path(path)).unwrap()
    }

    pub fn step_number(&self) -> u64 {
        self.running().read(Core::step_number)
    }

    /// Waits for a reload that gives a value, and checks that it is told.
    #[track_caller]
    pub fn wait_for_value(&mut self, path: &str, value: i64) {
        let has_it =
            |game: &Self| game.is_running() && game.running().get(Node::from_path(path)) == Ok(value);
        self.wait_until(|game| has_it(game) && game.error().is_none());
        assert!(self.heard::<EconomyReloaded>().len() + self.heard::<EconomyStarted>().len() > 0);
    }

    /// Gives the economy another model, with no file.
    pub fn change_model(&mut self, text: &str) {
        let program = micromach::Program::compile(&[micromach::Source::new("other.mm", text)]).unwrap();
        let model = self.app.world_mut().resource_mut::<bevy_asset::Assets<Model>>().add(program);
        self.settings().model = model;
        self.frame(Duration::ZERO);
    }
}
