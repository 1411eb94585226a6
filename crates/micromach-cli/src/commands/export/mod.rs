//! `micromach export`.

mod names;

use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use micromach::{Kind, Node, Program};
use micromach_tasks::files;

use crate::arguments::PolicyName;
use crate::exit::Exit;
use crate::input::ModelFiles;
use crate::output;
use names::Language;

#[derive(clap::Args)]
pub struct Arguments {
    /// What to write
    format: Format,
    #[command(flatten)]
    model: ModelFiles,
    /// Write to this file, in place of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// For `names`: the game's language
    #[arg(long = "for", value_name = "LANGUAGE", required_if_eq("format", "names"))]
    language: Option<Language>,
    /// For `c`: call its function NAME_native. For `names`: call their prefix, namespace or class NAME_names
    /// [default: from the first file's name]
    #[arg(long, value_parser = identifier)]
    name: Option<String>,
    /// For `c`: write code only for this policy [default: both]
    #[arg(long)]
    policy: Option<PolicyName>,
    /// For `c`: write code for the program that keeps totals of these pools or families
    #[arg(long, value_name = "PATH", value_delimiter = ',')]
    totals: Vec<String>,
    /// Also list the model's files and tables here, as a rule for make, Ninja or CMake
    #[arg(long, value_name = "FILE", requires = "output")]
    depfile: Option<PathBuf>,
}

#[derive(clap::ValueEnum, Clone, Copy, PartialEq, Eq)]
enum Format {
    /// A diagram in Machinations notation
    Svg,
    /// The same diagram, for Graphviz to lay out
    Dot,
    /// A model for the SPIN model checker
    Promela,
    /// Native code, which a game compiles beside the library
    C,
    /// A constant for each path, so that a rename breaks the game's build
    Names,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let Arguments { format, model, output, language, name, policy, totals, depfile } = arguments;
    ensure!(policy.is_none() || *format == Format::C, "only `export c` takes --policy");
    ensure!(totals.is_empty() || *format == Format::C, "only `export c` takes --totals");
    ensure!(language.is_none() || *format == Format::Names, "only `export names` takes --for");
    ensure!(
        name.is_none() || matches!(format, Format::C | Format::Names),
        "only `export c` and `export names` take --name"
    );
    ensure!(
        name.is_none() || *language != Some(Language::Rust),
        "`--for rust` takes no --name: the file is a module, which the game names"
    );
    let name = name.clone().unwrap_or_else(|| name_of(&model.files[0]));
    let program = with_totals(model.compile()?, totals)?;
    output.iter().chain(depfile).try_for_each(|path| output::check_spares(path, &program))?;
    let text = match format {
        Format::Svg => micromach_diagram::svg(&program)?,
        Format::Dot => micromach_diagram::dot(&program),
        Format::Promela => micromach_promela::export(&program)?,
        Format::C => micromach_native::export(&program, &format!("{name}_native"), policy.map(Into::into)),
        Format::Names => names::export(&program, language.expect("clap requires it"), &name)?,
    };
    if let (Some(depfile), Some(output)) = (depfile, output) {
        ensure!(output != "-", "--depfile needs --output to name a file");
        ensure!(
            path::absolute(depfile)? != path::absolute(output)?,
            "--depfile and --output name the same file"
        );
        output::write_file(depfile, rule(output, &program)?.as_bytes())?;
    }
    output::write_to(output.as_deref(), text.as_bytes())?;
    Ok(Exit::Holds)
}

fn with_totals(program: Program, paths: &[String]) -> Result<Program> {
    let mut pools = Vec::new();
    for path in paths.iter().map(|path| path.trim()) {
        let members = program.members(Node::from_path(path));
        for path in members.map_or(vec![path.into()], |members| members.map(|it| it.to_string()).collect()) {
            let node = micromach_balance::find_node(&program, &path).context("--totals")?;
            let is_pool = matches!(node.kind(), Some(Kind::Pool | Kind::Delay));
            ensure!(is_pool, "--totals: `{path}` is neither a pool nor a delay");
            pools.push(node.handle());
        }
    }
    Ok(if pools.is_empty() { program } else { program.with_totals(&pools)? })
}

/// C keeps names that start with `_` for itself.
fn identifier(text: &str) -> Result<String, &'static str> {
    if text == "mm" {
        return Err("`mm_native` is the name of a type in micromach.h");
    }
    let is_legal = text.starts_with(|first: char| first.is_ascii_alphabetic())
        && text.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    is_legal.then(|| text.into()).ok_or("it must start with a letter, and have only A-Z, a-z, 0-9 and _")
}

fn name_of(file: &Path) -> String {
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    let words = stem.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let name = words.collect::<Vec<_>>().join("_");
    identifier(&name).unwrap_or_else(|_| format!("model_{name}").trim_end_matches('_').into())
}

/// The sources have full paths, as the build tool may work in another folder. Each has an empty rule as well, or make
/// would stop at one that has been renamed since.
fn rule(target: &Path, program: &Program) -> Result<String> {
    let escaped = |path: &Path| files::name(path).replace(' ', "\\ ").replace('#', "\\#").replace('$', "$$");
    let (mut rule, mut empty_rules) = (escaped(target) + ":", String::new());
    for file in program.source_names().map(Path::new).filter(|file| file.is_file()) {
        let file = escaped(&path::absolute(file)?);
        rule += &format!(" {file}");
        empty_rules += &format!("{file}:\n");
    }
    Ok(rule + "\n" + &empty_rules)
}
