//! Two worlds that get the same calls, of which one runs native code.

use std::collections::HashSet;
use std::fmt::Debug;
use std::sync::LazyLock;

use micromach::{Event, EventKind, Options, Policy, Program, World};
use micromach_native::{Compiler, Library};
use micromach_testkit::{Action, first_difference};

pub const STRICT: &str = "-Wall -Wextra -pedantic -Wconversion -Wshadow -Werror";

/// It builds fastest.
pub static PLAIN: LazyLock<Compiler> =
    LazyLock::new(|| Compiler::find().unwrap().with_flags(&format!("-O0 -std=c99 {STRICT}")));

/// One model twice, as native code belongs to a program.
pub struct Programs {
    pub native: Program,
    pub interpreted: Program,
}

impl Programs {
    pub fn new(program: &Program, policy: Policy) -> Self {
        Self::from_source(program, &PLAIN, &Library::source(program, Some(policy)))
    }

    pub fn from_source(program: &Program, compiler: &Compiler, source: &str) -> Self {
        let [native, interpreted] = [(); 2].map(|()| program.amend(&[]).unwrap());
        compiler.load(source).and_then(|it| it.attach(&native)).unwrap_or_else(|error| panic!("{error}"));
        Self { native, interpreted }
    }
}

pub struct Twins {
    pub native: World,
    pub interpreted: World,
    /// After a reload, the interpreter serves a request that only the old model could make.
    native_from: u64,
}

impl Twins {
    pub fn new(programs: &Programs, options: Options) -> Self {
        let start = |program| World::new(program, options).unwrap();
        Self { native: start(&programs.native), interpreted: start(&programs.interpreted), native_from: 0 }
    }

    /// Watches every so many names.
    pub fn watch(&mut self, every: usize) {
        for node in self.native.program().clone().nodes().step_by(every) {
            self.call("watching", |world| world.watch(node.handle())).unwrap();
        }
    }

    pub fn step(&mut self) {
        self.call("a step", World::step).unwrap();
    }

    pub fn act(&mut self, action: Action) {
        if let Action::Fire(target, arguments, _) = action {
            _ = self.call(("asking about", action), |world| world.can_fire_with(target, &arguments));
        }
        _ = self.call(action, |world| action.apply(world));
    }

    /// Tells whether the state has fitted the new model.
    pub fn reload(&mut self, next: &Programs) -> bool {
        let reload = |world: &mut World, program| world.reload(program).map(|report| report.to_string());
        let report = reload(&mut self.native, &next.native);
        assert_eq!(report, reload(&mut self.interpreted, &next.interpreted));
        self.native_from = self.native.step_number() + 2;
        self.assert_alike(&"a reload");
        report.is_ok()
    }

    /// Both must give the same, and be left the same.
    pub fn call<T: Debug + PartialEq>(&mut self, what: impl Debug, call: impl Fn(&mut World) -> T) -> T {
        let (found, expected) = (call(&mut self.native), call(&mut self.interpreted));
        assert_eq!(found, expected, "{what:?} at step {}", self.interpreted.step_number());
        self.assert_alike(&what);
        found
    }

    fn assert_alike(&mut self, what: &dyn Debug) {
        let Self { native, interpreted, native_from } = self;
        let when = (what, "at step", interpreted.step_number(), interpreted.options().policy);
        let is_native = native.is_native() || native.step_number() < *native_from;
        assert!(is_native && !interpreted.is_native(), "the wrong code runs after {when:?}");
        assert_eq!(first_difference(native, interpreted), None, "after {when:?}");
        let [found, expected] = [native, interpreted].map(|world| {
            let events = events(world);
            let (faults, end) = (world.faults(), world.ended().map(|end| end.handle()));
            world.clear_faults();
            ((world.state_hash(), faults, end, world.dropped_events()), events)
        });
        assert_eq!(found.0, expected.0, "after {when:?}");
        for place in 0..found.1.len().max(expected.1.len()) {
            let before = &found.1[place.saturating_sub(3)..place];
            assert_eq!(found.1.get(place), expected.1.get(place), "after {when:?}, and after {before:?}");
        }
    }
}

/// How often one place repeats a fault within a step is not promised.
fn events(world: &mut World) -> Vec<Event> {
    let mut told = HashSet::new();
    let is_new = |event: &Event| match event.kind {
        EventKind::Fault(faults) => told.insert((event.step, event.node, event.instance, faults)),
        _ => true,
    };
    std::iter::from_fn(|| world.poll_event()).filter(is_new).collect()
}
