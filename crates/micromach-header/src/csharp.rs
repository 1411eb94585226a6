//! The P/Invoke declarations of the Unity package.

use std::error::Error;
use std::path::Path;

use csbindgen::Builder;

use crate::{abi, topics};

pub fn write(out: &Path) -> Result<(), Box<dyn Error>> {
    topics()?
        .into_iter()
        // An allocator is native code, which C# could not supply under IL2CPP or on WebGL.
        .filter(|topic| *topic != abi("allocator"))
        .fold(Builder::new(), Builder::input_extern_file)
        .csharp_namespace("Micromach")
        .csharp_class_name("Native")
        .csharp_dll_name("micromach")
        .csharp_dll_name_if("(UNITY_IOS || UNITY_TVOS || UNITY_WEBGL) && !UNITY_EDITOR", "__Internal")
        .csharp_use_function_pointer(false)
        .csharp_generate_const_filter(|name| name.starts_with("MM_"))
        .generate_csharp_file(out)
}
