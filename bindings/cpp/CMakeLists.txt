# Builds micromach with cargo, and offers it to C and C++ as micromach::micromach. See README.md.
cmake_minimum_required(VERSION 3.21)
include(cmake/libraries.cmake)
project(micromach VERSION ${micromach_version} LANGUAGES C)

set(MICROMACH_CARGO_TARGET_DIR "${CMAKE_CURRENT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")
set(MICROMACH_RUST_TARGET "" CACHE STRING "Rust's name for the target, if it is not to be derived from CMake's")
set(MICROMACH_RUSTC "$ENV{RUSTC}" CACHE STRING "The Rust compiler, if it is not cargo's own")
option(MICROMACH_SHARED "Build the shared library too, where the platform has one" ON)
option(MICROMACH_BUILD_STD "Build Rust's standard library from its source" OFF)
option(MICROMACH_INSTALL "Install the headers, the libraries and the packages" ${PROJECT_IS_TOP_LEVEL})

find_program(MICROMACH_CARGO cargo PATHS "$ENV{HOME}/.cargo/bin" NO_CMAKE_FIND_ROOT_PATH)
if(NOT MICROMACH_CARGO)
  message(FATAL_ERROR "micromach needs Rust's cargo to build. Install Rust, or use a release with find_package.")
endif()

include(cmake/rust.cmake)
micromach_rust_host(host)
micromach_rust_targets(${host} rust_targets)
list(GET rust_targets 0 platform)
micromach_name_libraries(${platform} "${MICROMACH_SHARED}")
micromach_compiler_program(compiler)

set(builds "")
set(built "")
foreach(rust_target ${rust_targets})
  micromach_native_static_libs(${rust_target} ${host} native_static_libs)
  micromach_cargo_rustc(${rust_target} ${host} cargo_rustc folder)
  list(APPEND built "${folder}")
  list(APPEND builds COMMAND ${cargo_rustc} --package micromach-c)
  if(micromach_shared_file)
    micromach_linker_flags(${rust_target} ${host} "${compiler}" linker_flags)
    list(APPEND builds -- ${linker_flags})
  else()
    list(APPEND builds --crate-type=staticlib)
  endif()
endforeach()
micromach_system_libraries("${native_static_libs}" micromach_system_libraries)

# Only ELF and Mach-O can be sealed.
set(seal "")
set(tools "LD=${CMAKE_LINKER}" "OBJCOPY=${CMAKE_OBJCOPY}" "AR=${CMAKE_AR}")
if(NOT platform MATCHES "-windows-|^wasm")
  find_program(MICROMACH_SH sh PATHS "$ENV{ProgramFiles}/Git/bin" NO_CMAKE_FIND_ROOT_PATH REQUIRED)
  set(seal "${micromach_root}/crates/micromach-c/seal")
endif()
if(platform MATCHES "-apple-")
  find_program(MICROMACH_LIPO NAMES lipo llvm-lipo NO_CMAKE_FIND_ROOT_PATH REQUIRED)
  find_program(MICROMACH_OTOOL NAMES otool llvm-otool NO_CMAKE_FIND_ROOT_PATH REQUIRED)
  list(APPEND tools "LIPO=${MICROMACH_LIPO}" "OTOOL=${MICROMACH_OTOOL}")
endif()

set(staged "${CMAKE_CURRENT_BINARY_DIR}/lib")
set(libraries ${micromach_static_file} ${micromach_shared_file} ${micromach_import_file})
list(TRANSFORM libraries PREPEND "${staged}/" OUTPUT_VARIABLE staged_libraries)
file(WRITE "${staged}/native-static-libs.txt" "${native_static_libs}\n")

# It always runs, as cargo knows best what is stale.
add_custom_target(micromach_build ALL
  ${builds}
  COMMAND "${CMAKE_COMMAND}" -E env ${tools}
          "${CMAKE_COMMAND}" "-DBUILT=${built}" "-DSTAGED=${staged}" "-DLIBRARIES=${libraries}"
          "-DSH=${MICROMACH_SH}" "-DSEAL=${seal}"
          -P "${CMAKE_CURRENT_SOURCE_DIR}/cmake/stage.cmake"
  BYPRODUCTS ${staged_libraries}
  WORKING_DIRECTORY "${micromach_root}"
  USES_TERMINAL VERBATIM)

include(cmake/micromach-targets.cmake)
micromach_add_targets("${micromach_root}/include" "${staged}" "${staged}" GLOBAL)
add_dependencies(micromach::micromach micromach_build)
if(micromach_shared_file)
  add_dependencies(micromach::shared micromach_build)
endif()

# The command is built only to export a model, and for the host. Exporting is quick without optimisation.
set(command "${MICROMACH_CARGO_TARGET_DIR}/debug/micromach")
if(CMAKE_HOST_WIN32)
  string(APPEND command .exe)
endif()
micromach_cargo(host cargo)
add_custom_target(micromach_command
  COMMAND ${cargo} build --package micromach-cli
  BYPRODUCTS "${command}"
  WORKING_DIRECTORY "${micromach_root}"
  USES_TERMINAL VERBATIM)
set_property(TARGET micromach_command PROPERTY MICROMACH_FILE "${command}")
set_property(GLOBAL PROPERTY MICROMACH_VERSION "${micromach_version}")
include(cmake/micromach-export.cmake)

if(MICROMACH_INSTALL)
  if(NOT platform STREQUAL rust_targets)
    string(REGEX REPLACE "^[^-]+(.*)" "universal\\1" platform ${platform})
  endif()
  install(CODE "
    set(micromach_platform ${platform})
    set(micromach_shared \"${MICROMACH_SHARED}\")
    set(micromach_folder [[${staged}]])
    set(micromach_scratch [[${CMAKE_CURRENT_BINARY_DIR}/packages]])
    include([[${CMAKE_CURRENT_SOURCE_DIR}/cmake/install.cmake]])")
endif()
