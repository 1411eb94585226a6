# Asks the C compiler and Rust what they can build, and runs cargo.
include("${CMAKE_CURRENT_LIST_DIR}/cargo-settings.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/rust-target.cmake")

# Gives the target that Rust itself runs on.
function(micromach_rust_host result)
  set(program "${MICROMACH_CARGO}")
  if(MICROMACH_RUSTC)
    set(program "${MICROMACH_RUSTC}")
  endif()
  execute_process(COMMAND "${program}" -vV WORKING_DIRECTORY "${micromach_root}" OUTPUT_VARIABLE about ERROR_VARIABLE errors)
  if(NOT about MATCHES "host: ([^\r\n]+)")
    message(FATAL_ERROR "micromach cannot run ${program}.\n${errors}")
  endif()
  set(${result} "${CMAKE_MATCH_1}" PARENT_SCOPE)
endfunction()

# Gives the Rust targets to build, which are more than one only for Apple's universal libraries.
function(micromach_rust_targets host result)
  set(targets "${MICROMACH_RUST_TARGET}")
  if(NOT targets)
    if(NOT MSVC)
      separate_arguments(first NATIVE_COMMAND "${CMAKE_C_COMPILER_ARG1}")
      micromach_compiler_flags(flags)
      execute_process(COMMAND "${CMAKE_C_COMPILER}" ${first} ${flags} -dumpmachine
        OUTPUT_VARIABLE machine OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
    endif()
    micromach_derive_rust_targets("${machine}" "${host}" targets)
  endif()
  if(NOT targets)
    string(JOIN " " platform ${CMAKE_SYSTEM_NAME} ${CMAKE_OSX_ARCHITECTURES} ${machine})
    message(FATAL_ERROR "micromach does not know Rust's name for this platform (${platform}). "
                        "Set MICROMACH_RUST_TARGET to one of those that `rustc --print target-list` prints.")
  endif()
  set(${result} "${targets}" PARENT_SCOPE)
endfunction()

# Gives one program that is the C compiler, as rustc cannot take a command such as `ccache gcc` for its linker.
# By its name, rustc knows that it takes GCC's flags, and leaves the choice of a linker to it.
function(micromach_compiler_program result)
  set(program "${CMAKE_C_COMPILER}")
  if(CMAKE_C_COMPILER_ARG1 AND CMAKE_HOST_WIN32)
    set(program "${CMAKE_CURRENT_BINARY_DIR}/wrapped-gcc.cmd")
    file(WRITE "${program}" "@\"${CMAKE_C_COMPILER}\" ${CMAKE_C_COMPILER_ARG1} %*\n")
  elseif(CMAKE_C_COMPILER_ARG1)
    set(program "${CMAKE_CURRENT_BINARY_DIR}/wrapped-gcc")
    file(WRITE "${program}" "#!/bin/sh\nexec \"${CMAKE_C_COMPILER}\" ${CMAKE_C_COMPILER_ARG1} \"$@\"\n")
    file(CHMOD "${program}" PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
  endif()
  set(${result} "${program}" PARENT_SCOPE)
endfunction()

# Gives the command that runs cargo for a target, with the further variables set.
function(micromach_cargo target result)
  micromach_cargo_environment(${target} environment)
  if(MICROMACH_RUSTC)
    list(APPEND environment "RUSTC=${MICROMACH_RUSTC}")
  endif()
  set(${result} "${CMAKE_COMMAND}" -E env --unset=CARGO_BUILD_TARGET "CARGO_TARGET_DIR=${MICROMACH_CARGO_TARGET_DIR}"
      ${environment} ${ARGN} "${MICROMACH_CARGO}" PARENT_SCOPE)
endfunction()

# Gives the start of the command that builds a library for a target, and the folder where that leaves it.
function(micromach_cargo_rustc target host result folder)
  set(options --target=${target})
  set(${folder} "${MICROMACH_CARGO_TARGET_DIR}/${target}/release" PARENT_SCOPE)
  if(MICROMACH_BUILD_STD OR target MATCHES "-emscripten$")
    micromach_cargo(${target} cargo RUSTC_BOOTSTRAP=1)
    list(APPEND options -Zbuild-std=std,panic_abort)
  else()
    micromach_cargo(${target} cargo)
    # This shares the work of a plain `cargo build --release`.
    if(target STREQUAL host AND NOT CMAKE_CROSSCOMPILING)
      set(options "")
      set(${folder} "${MICROMACH_CARGO_TARGET_DIR}/release" PARENT_SCOPE)
    endif()
  endif()
  set(${result} ${cargo} rustc --release ${options} PARENT_SCOPE)
endfunction()

# Gives rustc's `native-static-libs` for a target, and stops if Rust cannot build for it.
# Only the standard library asks for any, so an empty crate has the same as micromach.
function(micromach_native_static_libs target host result)
  # With the same profile, a standard library that is built from source is built once.
  file(READ "${micromach_root}/Cargo.toml" manifest)
  string(REGEX MATCH "\\[profile\\.release\\][^[]*" profile "${manifest}")
  set(crate "${CMAKE_CURRENT_BINARY_DIR}/probe")
  file(CONFIGURE OUTPUT "${crate}/src/lib.rs" CONTENT "")
  file(CONFIGURE OUTPUT "${crate}/Cargo.toml" @ONLY CONTENT [[
package = { name = "micromach-probe", edition = "2024" }
[workspace]
@profile@]])

  message(STATUS "Checking that Rust can build for ${target}")
  micromach_cargo_rustc(${target} ${host} command folder)
  execute_process(
    COMMAND ${command} "--manifest-path=${crate}/Cargo.toml" --color=never --crate-type=staticlib -- --print=native-static-libs
    WORKING_DIRECTORY "${micromach_root}" RESULT_VARIABLE failed ERROR_VARIABLE notes)
  if(NOT failed AND notes MATCHES "native-static-libs:([^\r\n]*)")
    string(STRIP "${CMAKE_MATCH_1}" flags)
    set(${result} "${flags}" PARENT_SCOPE)
    return()
  endif()

  set(advice "")
  if(notes MATCHES "E0463")
    set(advice "Run `rustup target add ${target}`. If rustup does not have it, set MICROMACH_BUILD_STD.")
  elseif(notes MATCHES "rust-src")
    set(advice "Run `rustup component add rust-src`, as the standard library is built from its source.")
  endif()
  string(REPLACE "\n" "\n  " notes "\n${notes}")
  message(FATAL_ERROR "Rust cannot build micromach for ${target}. ${advice}\n${notes}")
endfunction()
