//! Compiling, and what a compiled model says of itself.

use godot::prelude::*;
use micromach::{
    CompileError, Diagnostic, Domain, Error, Kind, Node, NodeInfo, Parameter, Program, Severity, Source, When,
};

use crate::float_mode::in_default_float_mode;
use crate::overrides::with_overrides;

/// A compiled model, or the errors of one that did not compile.
#[derive(GodotClass)]
#[class(init, tool)]
pub struct MicromachProgram {
    // The editor makes every object anew when it reloads the add-on.
    #[init(val = Err(Failure::of("the program is empty, as after the editor has reloaded the add-on: compile it")))]
    outcome: Result<Program, Failure>,
}

#[derive(Clone)]
pub struct Failure {
    pub text: String,
    pub diagnostics: Vec<Diagnostic>,
}

impl Failure {
    pub fn of(text: impl Into<String>) -> Self {
        Self { text: text.into(), diagnostics: Vec::new() }
    }
}

#[godot_api]
impl MicromachProgram {
    /// Compiles sources, read in order as one text. Each key is a name for messages, and each value
    /// a `String` or a `PackedByteArray`. Used files and tables must be among them; a `MicromachModel`
    /// fetches them by itself.
    #[func]
    fn compile(sources: AnyDictionary) -> Gd<Self> {
        Gd::from_object(Self { outcome: build(&sources, Program::compile) })
    }

    /// Compiles this model followed by a further section, as if after `modify`.
    #[func]
    fn amend(&self, sources: AnyDictionary) -> Gd<Self> {
        self.derive(|program| build(&sources, |more| program.amend(more)))
    }

    /// The same model with other numbers for constant `let`s and table cells, and a fingerprint of its own. Each key
    /// is a path such as `"rate"` or `"items.sword.price"`. Each value is an `int`, a `float`, a `MicromachBigNumber`
    /// or a `String` such as `"1e400"`. If one is refused, the result is not valid, and its error names the path.
    #[func]
    fn with_overrides(&self, numbers: AnyDictionary) -> Gd<Self> {
        self.derive(|program| with_overrides(program, &numbers))
    }

    /// The same model, whose worlds keep totals for these pools and delays, or families of them.
    #[func]
    fn with_totals(&self, pools: PackedStringArray) -> Gd<Self> {
        let paths: Vec<_> = pools.as_slice().iter().map(GString::to_string).collect();
        let nodes: Vec<_> = paths.iter().map(|path| Node::from_path(path)).collect();
        self.derive(|program| {
            program.with_totals(&nodes).map_err(|error| {
                let unknown = paths.iter().find(|path| error == Error::UnknownNode(Node::from_path(path)));
                Failure::of(match unknown {
                    Some(path) => format!("cannot keep totals: the model has no `{path}`"),
                    None => format!("cannot keep totals: {}", program.explain(error)),
                })
            })
        })
    }

    /// Whether it compiled.
    #[func]
    fn is_valid(&self) -> bool {
        self.outcome.is_ok()
    }

    /// Every error with its source line, ready to show. Empty if it compiled.
    #[func]
    fn get_error_text(&self) -> String {
        self.outcome.as_ref().err().map(|failure| failure.text.clone()).unwrap_or_default()
    }

    /// The errors and warnings, each with `is_error`, `code`, `file`, `line`, `column`, `message`,
    /// `help` and the whole as `text`. If a used file or table is missing, `missing_source` is the name
    /// to pass it under.
    #[func]
    fn get_diagnostics(&self) -> Array<VarDictionary> {
        let diagnostics =
            self.outcome.as_ref().map_or_else(|failure| &*failure.diagnostics, Program::warnings);
        diagnostics.iter().map(describe_diagnostic).collect()
    }

    /// Whether the model has a node or `let` of this path.
    #[func]
    fn has_path(&self, path: String) -> bool {
        self.outcome.as_ref().is_ok_and(|program| program.find(&path).is_some())
    }

    /// Every node and `let`, each with `path`, `kind`, `when`, `pushes`, `takes_all`, `is_instant`,
    /// `is_random`, `is_real`, `unit`, `definition`, `instance_pool`, `file`, `line` and `column`.
    #[func]
    fn get_nodes(&self) -> Array<VarDictionary> {
        let programs = self.outcome.iter();
        programs.flat_map(|program| program.nodes().map(|node| describe_node(program, node))).collect()
    }

    /// The paths of a family's members, such as `"stock.iron"` or `"cell[3]"`. Empty if there is no such family.
    #[func]
    fn get_members(&self, family: String) -> PackedStringArray {
        let members = self.outcome.iter().filter_map(|program| program.members(Node::from_path(&family)));
        members.flatten().map(|path| GString::from(&path.to_string())).collect()
    }

    /// A choice's keys in the order of its table. Empty for anything else.
    #[func]
    fn get_keys(&self, choice: String) -> PackedStringArray {
        let found = self.outcome.iter().filter_map(|program| program.node(Node::from_path(&choice)));
        found.flat_map(|node| node.keys()).map(GString::from).collect()
    }

    /// An action's parameters, each with `name`, and with either `min` and `max` or the path of an instance
    /// `pool`. Empty for anything else.
    #[func]
    fn get_parameters(&self, action: String) -> Array<VarDictionary> {
        let Ok(program) = &self.outcome else { return Array::new() };
        let parameters =
            program.node(Node::from_path(&action)).into_iter().flat_map(|node| node.parameters());
        parameters.map(|parameter| describe_parameter(program, parameter)).collect()
    }

    /// 16 hex digits that peers compare to know that they run the same rules. Empty if it did not compile.
    #[func]
    fn get_fingerprint(&self) -> String {
        self.outcome.as_ref().map(|program| format!("{:016x}", program.fingerprint())).unwrap_or_default()
    }

    /// The version of micromach.
    #[func]
    fn get_library_version() -> GString {
        micromach::VERSION.into()
    }

    /// Changes whenever the same model, seed and inputs could give another run.
    #[func]
    fn get_simulation_version() -> u32 {
        micromach::SIMULATION_VERSION
    }
}

impl MicromachProgram {
    pub fn wrap(program: &Program) -> Gd<Self> {
        Gd::from_object(Self { outcome: Ok(program.clone()) })
    }

    fn derive(&self, make: impl FnOnce(&Program) -> Result<Program, Failure>) -> Gd<Self> {
        let outcome = self.outcome.clone().and_then(|program| in_default_float_mode(|| make(&program)));
        Gd::from_object(Self { outcome })
    }

    /// The program, or its errors as text.
    pub fn checked(&self) -> Result<Program, String> {
        self.outcome.clone().map_err(|failure| failure.text)
    }
}

fn build(
    sources: &AnyDictionary,
    compile: impl FnOnce(&[Source<'_>]) -> Result<Program, CompileError>,
) -> Result<Program, Failure> {
    let texts: Vec<_> = sources.iter_shared().map(read_source).collect::<Result<_, _>>()?;
    let sources: Vec<_> = texts.iter().map(|(name, bytes)| Source::new(name, bytes)).collect();
    in_default_float_mode(|| compile(&sources))
        .map_err(|error| Failure { text: error.to_string(), diagnostics: error.diagnostics().into() })
}

fn read_source((name, text): (Variant, Variant)) -> Result<(String, Vec<u8>), Failure> {
    let bytes = match text.get_type() {
        VariantType::STRING | VariantType::STRING_NAME => text.to_string().into_bytes(),
        VariantType::PACKED_BYTE_ARRAY => text.to::<PackedByteArray>().to_vec(),
        _ => {
            let text = format!("the source `{name}` is neither a String nor a PackedByteArray");
            return Err(Failure::of(text));
        }
    };
    Ok((name.to_string(), bytes))
}

fn describe_diagnostic(diagnostic: &Diagnostic) -> VarDictionary {
    vdict! {
        "is_error" => diagnostic.severity() == Severity::Error,
        "code" => diagnostic.code(),
        "file" => diagnostic.file(),
        "line" => diagnostic.line(),
        "column" => diagnostic.column(),
        "message" => diagnostic.message(),
        "help" => diagnostic.help().unwrap_or_default(),
        "text" => diagnostic.to_string(),
        "missing_source" => diagnostic.missing_source().unwrap_or_default(),
    }
}

fn describe_parameter(program: &Program, parameter: Parameter<'_>) -> VarDictionary {
    match parameter.domain {
        Domain::Whole { min, max } => vdict! { "name" => parameter.name, "min" => min, "max" => max },
        Domain::Instance(pool) => vdict! { "name" => parameter.name, "pool" => path_of(program, pool) },
    }
}

fn describe_node(program: &Program, node: NodeInfo<'_>) -> VarDictionary {
    let kind = match node.kind() {
        None => "let",
        Some(Kind::Pool) => "pool",
        Some(Kind::Source) => "source",
        Some(Kind::Drain) => "drain",
        Some(Kind::Gate) => "gate",
        Some(Kind::Converter) => "converter",
        Some(Kind::Delay) => "delay",
        Some(Kind::Choice) => "choice",
        Some(Kind::Action) => "action",
    };
    let when = match node.when() {
        When::Passive => "passive",
        When::User => "user",
        When::Auto => "auto",
        When::Start => "start",
    };
    vdict! {
        "path" => node.path(),
        "kind" => kind,
        "when" => when,
        "pushes" => node.pushes(),
        "takes_all" => node.takes_all(),
        "is_instant" => node.is_instant(),
        "is_random" => node.is_random(),
        "is_real" => node.is_real(),
        "unit" => node.unit().unwrap_or_default(),
        "definition" => node.definition().unwrap_or_default(),
        "instance_pool" => node.instance_pool().map(|pool| path_of(program, pool)).unwrap_or_default(),
        "file" => node.position().file,
        "line" => node.position().line,
        "column" => node.position().column,
    }
}

pub fn path_of(program: &Program, node: Node) -> String {
    program.path(node).map(|path| path.to_string()).unwrap_or_default()
}
