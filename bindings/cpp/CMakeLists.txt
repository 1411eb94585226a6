# Builds micromach with cargo, and offers it to C and C++ as micromach::micromach. See README.md.
cmake_minimum_required(VERSION 3.21)

get_filename_component(root "${CMAKE_CURRENT_SOURCE_DIR}/../.." ABSOLUTE)
file(STRINGS "${root}/Cargo.toml" version REGEX "^version = ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version}")
project(micromach VERSION ${version} LANGUAGES C)

set(MICROMACH_CARGO_TARGET_DIR "${CMAKE_CURRENT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")
set(MICROMACH_RUST_TARGET "" CACHE STRING "Rust's name for the target, when cross-compiling")
option(MICROMACH_INSTALL "Install the headers, the libraries and the packages" ${PROJECT_IS_TOP_LEVEL})

find_program(MICROMACH_CARGO cargo PATHS "$ENV{HOME}/.cargo/bin")
if(NOT MICROMACH_CARGO)
  message(FATAL_ERROR "micromach needs Rust's cargo to build. Install Rust, or use a release with find_package.")
endif()
if(CMAKE_CROSSCOMPILING AND NOT MICROMACH_RUST_TARGET)
  message(FATAL_ERROR "Set MICROMACH_RUST_TARGET to Rust's name for the target, such as aarch64-linux-android.")
endif()

# Only these formats can be sealed.
set(seal "")
if(CMAKE_EXECUTABLE_FORMAT MATCHES "ELF|MACHO")
  find_program(MICROMACH_SH sh PATHS "$ENV{ProgramFiles}/Git/bin" NO_CMAKE_FIND_ROOT_PATH REQUIRED)
  set(seal "${root}/crates/micromach-c/seal")
endif()

include(cmake/micromach-targets.cmake)
cmake_path(APPEND MICROMACH_CARGO_TARGET_DIR ${MICROMACH_RUST_TARGET} release OUTPUT_VARIABLE built)
set(staged "${CMAKE_CURRENT_BINARY_DIR}/lib")
set(libraries ${micromach_static_file} ${micromach_shared_file} ${micromach_import_file})
list(TRANSFORM libraries PREPEND "${staged}/" OUTPUT_VARIABLE staged_libraries)

# It always runs, as cargo knows best what is stale.
add_custom_target(micromach_build ALL
  COMMAND "${MICROMACH_CARGO}" build --release --package micromach-c --target-dir "${MICROMACH_CARGO_TARGET_DIR}"
          $<$<BOOL:${MICROMACH_RUST_TARGET}>:--target=${MICROMACH_RUST_TARGET}>
  COMMAND "${CMAKE_COMMAND}" -E env "LD=${CMAKE_LINKER}" "OBJCOPY=${CMAKE_OBJCOPY}" "AR=${CMAKE_AR}"
          "${CMAKE_COMMAND}" "-DBUILT=${built}" "-DSTAGED=${staged}" "-DLIBRARIES=$<JOIN:${libraries},$<COMMA>>"
          "-DSH=${MICROMACH_SH}" "-DSEAL=${seal}"
          -P "${CMAKE_CURRENT_SOURCE_DIR}/cmake/stage.cmake"
  BYPRODUCTS ${staged_libraries}
  WORKING_DIRECTORY "${root}"
  COMMAND_EXPAND_LISTS USES_TERMINAL VERBATIM)

micromach_add_targets("${root}/include" "${staged}" "${staged}" GLOBAL)
add_dependencies(micromach::micromach micromach_build)
add_dependencies(micromach::shared micromach_build)

# The command is built only to export a model, and for the host. Exporting is quick without optimisation.
set(command "${MICROMACH_CARGO_TARGET_DIR}/debug/micromach")
if(CMAKE_HOST_WIN32)
  string(APPEND command .exe)
endif()
add_custom_target(micromach_command
  COMMAND "${MICROMACH_CARGO}" build --package micromach-cli --target-dir "${MICROMACH_CARGO_TARGET_DIR}"
  BYPRODUCTS "${command}"
  WORKING_DIRECTORY "${root}"
  USES_TERMINAL VERBATIM)
set_property(TARGET micromach_command PROPERTY MICROMACH_FILE "${command}")
set_property(GLOBAL PROPERTY MICROMACH_VERSION "${version}")
include(cmake/micromach-export.cmake)

if(MICROMACH_INSTALL)
  # Always `lib`, and only relative paths in the packages, so that an install can be moved or archived.
  include(CMakePackageConfigHelpers)
  write_basic_package_version_file(micromach-config-version.cmake COMPATIBILITY SameMajorVersion)
  list(TRANSFORM micromach_system_libraries PREPEND "-l" OUTPUT_VARIABLE system_flags)
  list(JOIN system_flags " " system_flags)
  configure_file(cmake/micromach.pc.in micromach.pc @ONLY)

  install(DIRECTORY "${root}/include/" DESTINATION include)
  list(REMOVE_ITEM staged_libraries "${staged}/${micromach_shared_file}")
  install(FILES ${staged_libraries} DESTINATION lib)
  install(PROGRAMS "${staged}/${micromach_shared_file}" DESTINATION ${micromach_shared_folder})
  install(FILES cmake/micromach-config.cmake cmake/micromach-export.cmake cmake/micromach-targets.cmake
                "${CMAKE_CURRENT_BINARY_DIR}/micromach-config-version.cmake" DESTINATION lib/cmake/micromach)
  install(FILES "${CMAKE_CURRENT_BINARY_DIR}/micromach.pc" DESTINATION lib/pkgconfig)
  install(FILES "${root}/LICENSE-APACHE" "${root}/LICENSE-MIT" DESTINATION share/doc/micromach)
endif()
