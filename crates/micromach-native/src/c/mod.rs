//! Writes a model's IR as C99, which is also C++.
//!
//! It knows nothing of the order of a step, which the IR has. For an operation or command it writes the common case,
//! and a request to the library for all else. So it is total, and whatever reports a fault is the interpreter's.

mod action;
mod body;
mod file;
mod lookup;
mod number;
mod step;

use std::fmt::Write;

use micromach::tooling::ir::{self, INTERFACE};
use micromach::tooling::model::compiled;
use micromach::tooling::storage::{CARRY_UNITS, TableLayout};
use micromach::{Policy, Program};

use file::File;

/// The C of a model, for one policy or else for both.
///
/// It defines `const struct mm_native *NAME(void)`, where `name` must be an identifier that ends in `_native`.
pub fn export(program: &Program, name: &str, policy: Option<Policy>) -> String {
    let (model, mut file) = (compiled(program), File::default());
    let ranges = step::Ranges::new(model);
    let codes = [Policy::Ordered, Policy::Fair]
        .map(|it| policy.is_none_or(|only| only == it).then(|| ir::code(program, it)));
    let [ordered, fair] = codes.each_ref().map(|code| match code {
        Some(code) => {
            let functions =
                code.routines.iter().map(|routine| step::function(model, &ranges, routine, &mut file));
            let functions: Vec<_> = functions.collect();
            (ir::signature(model, code), file.array("Function", functions))
        }
        None => (0, "0".into()),
    });
    // Actions and checks are the same under both policies.
    let code = codes.iter().flatten().next().expect("there is a policy");
    let (actions, agenda) = action::functions(model, code, &mut file);

    let mut text = format!(
        "/* Native code for the model with the fingerprint {fingerprint:016x}, from micromach {version}. Do not edit it.

   Compile it with your game, and hand it to the program:

     const struct mm_native *{name}(void);
     mm_program_use_native(program, {name}(), &is_used);
*/

#include <float.h>
#include <stdint.h>

{INTERFACE}
enum {{ SERIAL = {serial}, PARENT = {parent}, NUMBER = {number} }};
#define CARRY_UNITS UINT64_C({CARRY_UNITS})

",
        fingerprint = program.fingerprint(),
        version = micromach::VERSION,
        serial = TableLayout::SERIAL,
        parent = TableLayout::PARENT,
        number = TableLayout::NUMBER,
    );
    for part in [include_str!("numbers.h"), include_str!("step/prelude.h"), include_str!("action/prelude.h")]
    {
        _ = writeln!(text, "{part}");
    }
    text + &file.finish()
        + &format!(
            "#ifdef __cplusplus
extern \"C\"
#endif
const struct mm_native *{name}(void);

const struct mm_native *{name}(void) {{
  static const struct mm_native native = {{
    {version:#x}u, {stamp:#x}u, sizeof(Table) | sizeof(StepHost) << 8 | sizeof(ActionHost) << 16,
    {{{:#x}u, {:#x}u}}, {{{}, {}}}, {actions}, {agenda}
  }};
  return &native;
}}
",
            ordered.0,
            fair.0,
            ordered.1,
            fair.1,
            version = ir::version(),
            stamp = ir::stamp(program),
        )
}
