# micromach_add_native(TARGET FILES model.mm... [NAME name] [POLICY fair|ordered])
#
# Exports a model as C whenever it changes, and compiles that into the target, which can then include NAME_native.h.
cmake_policy(PUSH)
cmake_policy(VERSION 3.16...3.21)

function(micromach_add_native target)
  cmake_parse_arguments(PARSE_ARGV 1 model "" "NAME;POLICY" FILES)
  if(CMAKE_VERSION VERSION_LESS 3.21)
    message(FATAL_ERROR "micromach_add_native needs CMake 3.21.")
  elseif(NOT model_FILES OR model_UNPARSED_ARGUMENTS OR model_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "Write micromach_add_native(TARGET FILES model.mm... [NAME name] [POLICY fair|ordered]).")
  endif()
  if(NOT DEFINED model_NAME)
    list(GET model_FILES 0 first)
    micromach_name_of("${first}" model_NAME)
  endif()
  if(NOT model_NAME MATCHES "^[A-Za-z][A-Za-z0-9_]*$")
    message(FATAL_ERROR "The NAME `${model_NAME}` must start with a letter, and have only A-Z, a-z, 0-9 and _.")
  elseif(TARGET ${target}_${model_NAME}_native)
    message(FATAL_ERROR "${target} has a model called ${model_NAME} already. Give this one another NAME.")
  endif()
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

  micromach_find_command(command builder)
  add_custom_command(OUTPUT "${source}"
    COMMAND "${command}" export c "--name=${model_NAME}" ${policy} -o "${source}" --depfile "${source}.d" -- ${model_FILES}
    DEPENDS "${command}" ${builder} ${model_FILES}
    DEPFILE "${source}.d"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMENT "Exporting ${symbol}"
    VERBATIM)
  # With this, the target may belong to another folder.
  add_custom_target(${target}_${symbol} DEPENDS "${source}")
  add_dependencies(${target} ${target}_${symbol})

  target_sources(${target} PRIVATE "${source}")
  target_include_directories(${target} PRIVATE "${folder}")
  # Its short names would clash with the game's.
  set_source_files_properties("${source}" TARGET_DIRECTORY ${target}
    PROPERTIES GENERATED ON SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)
  if(UNIX)
    set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES m)
    # A static library is not linked by itself.
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES $<LINK_ONLY:m>)
  endif()
endfunction()

# The name that `micromach export c` would choose.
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
    message(FATAL_ERROR "micromach_add_native needs the micromach command of version ${wanted}. "
                        "Put it on the PATH, or set MICROMACH_COMMAND, which is now ${MICROMACH_COMMAND}.")
  endif()
  set(${command} "${MICROMACH_COMMAND}" PARENT_SCOPE)
  set(${builder} "" PARENT_SCOPE)
endfunction()

cmake_policy(POP)
