//! Loads a built model into this process.

#![allow(unsafe_code, reason = "loading a library runs its code")]

use std::error::Error as _;
use std::path::Path;

use micromach::{Native, Policy, Program};

use crate::{Error, export};

/// A model's native code in a shared library. It stays loaded, as any world may go on running it.
#[derive(Clone, Copy, Debug)]
pub struct Library(&'static Native);

/// A name to load by, which shows even where symbols are hidden by default.
const ENTRY: &str = r#"
#ifdef __cplusplus
extern "C"
#endif
#ifdef _WIN32
__declspec(dllexport)
#else
__attribute__((visibility("default")))
#endif
const struct mm_native *micromach_entry(void) { return model_native(); }
"#;

impl Library {
    /// The C from which a [`Compiler`](crate::Compiler) or a [`Cache`](crate::Cache) makes one.
    pub fn source(program: &Program, policy: Option<Policy>) -> String {
        export(program, "model_native", policy) + ENTRY
    }

    /// Has the program's worlds run it.
    ///
    /// # Errors
    /// [`Error::Unfit`] if it is another model's, or the compiler has laid out its structs otherwise.
    pub fn attach(self, program: &Program) -> Result<(), Error> {
        if program.use_native(self.0) { Ok(()) } else { Err(Error::Unfit) }
    }

    /// Its code, as the C ABI takes it.
    pub fn native(self) -> &'static Native {
        self.0
    }

    /// The file was built from a [`Library::source`], in a folder that only this user can write to.
    pub(crate) fn open(file: &Path) -> Result<Self, Error> {
        let failure = |error: libloading::Error| Error::Load(error.source().unwrap_or(&error).to_string());
        // SAFETY: that source runs nothing as it loads, and has this entry. The library is never unloaded.
        unsafe {
            let library = Box::leak(Box::new(libloading::Library::new(file).map_err(failure)?));
            let entry = library.get::<extern "C" fn() -> &'static Native>("micromach_entry");
            Ok(Self(entry.map_err(failure)?()))
        }
    }
}
