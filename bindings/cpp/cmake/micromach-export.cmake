# Functions that export a model whenever it changes, for a target to compile.
cmake_policy(PUSH)
cmake_policy(VERSION 3.16...3.21)

# The target can then include NAME_native.h, and has the model as C.
function(micromach_add_native target)
  cmake_parse_arguments(PARSE_ARGV 1 model "" "NAME;POLICY" FILES)
  micromach_check_export(native " [POLICY fair|ordered]")
  set(policy "")
  if(DEFINED model_POLICY)
    set(policy "--policy=${model_POLICY}")
  endif()

  # The file is C and C++ alike, and a game may have only one of those languages.
  set(extension cpp)
  if(CMAKE_C_COMPILER_LOADED)
    set(extension c)
  endif()
  set(symbol "${model_NAME}_native")
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}_native")
  set(source "${folder}/${symbol}.${extension}")
  file(CONFIGURE OUTPUT "${folder}/${symbol}.h" @ONLY CONTENT [[
#pragma once
#include <micromach.h>

#ifdef __cplusplus
extern "C"
#endif
const mm_native *@symbol@(void);
]])

  micromach_export(native "${source}" c ${policy})

  # Its short names would clash with the game's.
  set_source_files_properties("${source}" TARGET_DIRECTORY ${target}
    PROPERTIES GENERATED ON SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)
  if(UNIX)
    set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES m)
    # A static library is not linked by itself.
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES $<LINK_ONLY:m>)
  endif()
endfunction()

# The target can then include NAME_names.hpp, which has a constant for each path.
function(micromach_add_names target)
  cmake_parse_arguments(PARSE_ARGV 1 model "" NAME FILES)
  micromach_check_export(names "")
  set(header "${CMAKE_CURRENT_BINARY_DIR}/${target}_names/${model_NAME}_names.hpp")
  micromach_export(names "${header}" names --for=cpp)
  set_source_files_properties("${header}" TARGET_DIRECTORY ${target} PROPERTIES GENERATED ON)
endfunction()

# Checks the arguments of its caller, micromach_add_KIND, and sets `model_NAME` if they do not.
function(micromach_check_export kind further_usage)
  if(CMAKE_VERSION VERSION_LESS 3.21)
    message(FATAL_ERROR "micromach_add_${kind} needs CMake 3.21.")
  elseif(NOT model_FILES OR model_UNPARSED_ARGUMENTS OR model_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "Write micromach_add_${kind}(TARGET FILES model.mm... [NAME name]${further_usage}).")
  endif()
  if(NOT DEFINED model_NAME)
    list(GET model_FILES 0 first)
    micromach_name_of("${first}" model_NAME)
  endif()
  if(NOT model_NAME MATCHES "^[A-Za-z][A-Za-z0-9_]*$")
    message(FATAL_ERROR "The NAME `${model_NAME}` must start with a letter, and have only A-Z, a-z, 0-9 and _.")
  elseif(TARGET ${target}_${model_NAME}_${kind})
    message(FATAL_ERROR "${target} has a model called ${model_NAME} already. Give this one another NAME.")
  endif()
  set(model_NAME "${model_NAME}" PARENT_SCOPE)
endfunction()

# Has `micromach export`, with the further arguments, write its caller's model to a source of its caller's target.
function(micromach_export kind file)
  get_filename_component(folder "${file}" DIRECTORY)
  file(MAKE_DIRECTORY "${folder}")
  micromach_find_command(command builder)
  add_custom_command(OUTPUT "${file}"
    COMMAND "${command}" export ${ARGN} "--name=${model_NAME}" -o "${file}" --depfile "${file}.d" -- ${model_FILES}
    DEPENDS "${command}" ${builder} ${model_FILES}
    DEPFILE "${file}.d"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMENT "Exporting ${model_NAME}_${kind}"
    VERBATIM)
  # With this, the target may belong to another folder.
  add_custom_target(${target}_${model_NAME}_${kind} DEPENDS "${file}")
  add_dependencies(${target} ${target}_${model_NAME}_${kind})
  target_sources(${target} PRIVATE "${file}")
  target_include_directories(${target} PRIVATE "${folder}")
endfunction()

# The name that `micromach export` would choose.
function(micromach_name_of file result)
  get_filename_component(stem "${file}" NAME_WLE)
  string(REGEX MATCHALL "[A-Za-z0-9]+" words "${stem}")
  if(NOT words MATCHES "^[A-Za-z]" OR words STREQUAL "mm")
    list(PREPEND words model)
  endif()
  list(JOIN words _ name)
  set(${result} "${name}" PARENT_SCOPE)
endfunction()

# Gives the command's file, and the target that builds it, if any. The library refuses the C of any other version.
function(micromach_find_command command builder)
  if(TARGET micromach_command AND NOT MICROMACH_COMMAND)
    get_target_property(file micromach_command MICROMACH_FILE)
    set(${command} "${file}" PARENT_SCOPE)
    set(${builder} micromach_command PARENT_SCOPE)
    return()
  endif()
  find_program(MICROMACH_COMMAND micromach DOC "The micromach command, of the library's version")
  get_property(wanted GLOBAL PROPERTY MICROMACH_VERSION)
  execute_process(COMMAND "${MICROMACH_COMMAND}" --version OUTPUT_VARIABLE found OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(NOT found STREQUAL "micromach ${wanted}")
    message(FATAL_ERROR "Exporting a model needs the micromach command of version ${wanted}. "
                        "Put it on the PATH, or set MICROMACH_COMMAND, which is now ${MICROMACH_COMMAND}.")
  endif()
  set(${command} "${MICROMACH_COMMAND}" PARENT_SCOPE)
  set(${builder} "" PARENT_SCOPE)
endfunction()

cmake_policy(POP)
