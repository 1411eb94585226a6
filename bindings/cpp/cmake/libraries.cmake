# What the libraries of a Rust target are called, and what they need.

get_filename_component(micromach_root "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
file(STRINGS "${micromach_root}/Cargo.toml" micromach_version REGEX "^version = ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" micromach_version "${micromach_version}")

# Sets micromach_KIND_file to cargo's name for the static, shared and import library, or to nothing if there is none.
function(micromach_name_libraries platform want_shared)
  set(static libmicromach.a)
  set(shared libmicromach.so)
  set(import "")
  if(platform MATCHES "-msvc$")
    set(static micromach.lib)
    set(shared micromach.dll)
    set(import micromach.dll.lib)
  elseif(platform MATCHES "-windows-")
    set(shared micromach.dll)
    set(import libmicromach.dll.a)
  elseif(platform MATCHES "-darwin$")
    set(shared libmicromach.dylib)
  endif()
  # Apple's other systems take a shared library only inside a framework.
  if(NOT want_shared OR platform MATCHES "-apple-(ios|tvos|visionos|watchos)|^wasm")
    set(shared "")
    set(import "")
  endif()
  foreach(kind static shared import)
    set(micromach_${kind}_file "${${kind}}" PARENT_SCOPE)
  endforeach()
endfunction()

# Gives the libraries that a game must name, of those in rustc's `native-static-libs`.
#
# The C runtime and the unwinder are left to the game's compiler. It knows which kind the game has chosen, and naming
# another would break a build with -static, /MT or /MDd.
function(micromach_system_libraries flags result)
  set(runtime "^(c|System|gcc.*|unwind|mingw.*|msvcrt|libcmt|/defaultlib:.*|:libpthread\\.a)$")
  string(REGEX MATCHALL "(-framework )?[^ \t\r\n]+" libraries "${flags}")
  list(TRANSFORM libraries REPLACE "^-l(.+)" "\\1")
  list(TRANSFORM libraries REPLACE "\\.lib$" "")
  list(FILTER libraries EXCLUDE REGEX "${runtime}")
  list(REMOVE_DUPLICATES libraries)
  set(${result} "${libraries}" PARENT_SCOPE)
endfunction()
