# Emscripten's stack is 64 KB, and nothing stops what outgrows it. A model may take 1 MiB to compile.
set(micromach_stack_flag -sSTACK_SIZE=2MB)

# Gives the flag to each program that links the library and names no size itself. The last size on the command line
# wins, and CMake puts a library's flags after the program's, so the project is searched once it has been read.
function(micromach_reserve_stack library)
  # Until then the stack was 5 MB.
  if(EMSCRIPTEN_VERSION VERSION_GREATER_EQUAL 3.1.27)
    target_link_libraries(${library} INTERFACE "$<$<NOT:$<BOOL:$<TARGET_PROPERTY:MICROMACH_OWN_STACK>>>:${micromach_stack_flag}>")
    cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL micromach_mark_own_stacks "${CMAKE_SOURCE_DIR}")
  endif()
endfunction()

# Sets MICROMACH_OWN_STACK on the targets in and below a directory whose flags name a size.
function(micromach_mark_own_stacks directory)
  string(TOUPPER "_${CMAKE_BUILD_TYPE}" config)
  set(common "")
  foreach(kind C CXX EXE_LINKER)
    get_directory_property(always DIRECTORY "${directory}" DEFINITION CMAKE_${kind}_FLAGS)
    get_directory_property(configured DIRECTORY "${directory}" DEFINITION CMAKE_${kind}_FLAGS${config})
    string(APPEND common " ${always} ${configured}")
  endforeach()

  get_directory_property(targets DIRECTORY "${directory}" BUILDSYSTEM_TARGETS)
  foreach(target ${targets})
    micromach_link_flags_of(${target} "${config}" flags)
    if("${common} ${flags}" MATCHES "-s[ ;]*(STACK_SIZE|TOTAL_STACK)=")
      set_property(TARGET ${target} PROPERTY MICROMACH_OWN_STACK ON)
    endif()
  endforeach()

  get_directory_property(children DIRECTORY "${directory}" SUBDIRECTORIES)
  foreach(child ${children})
    micromach_mark_own_stacks("${child}")
  endforeach()
endfunction()

# Gives the link flags that a target has itself and from its libraries, micromach aside.
function(micromach_link_flags_of target config result)
  set(flags "")
  foreach(property LINK_FLAGS LINK_FLAGS${config} LINK_OPTIONS)
    get_property(value TARGET ${target} PROPERTY ${property})
    string(APPEND flags " ${value}")
  endforeach()

  get_property(waiting TARGET ${target} PROPERTY LINK_LIBRARIES)
  set(seen micromach::micromach)
  while(NOT "${waiting}" STREQUAL "")
    list(POP_FRONT waiting item)
    string(REGEX REPLACE "^\\$<(LINK_ONLY|BUILD_INTERFACE):(.*)>$" "\\2" item "${item}")
    if(NOT TARGET "${item}")
      string(APPEND flags " ${item}")
    elseif(NOT item IN_LIST seen)
      list(APPEND seen ${item})
      get_property(options TARGET ${item} PROPERTY INTERFACE_LINK_OPTIONS)
      get_property(libraries TARGET ${item} PROPERTY INTERFACE_LINK_LIBRARIES)
      list(APPEND waiting ${options} ${libraries})
    endif()
  endwhile()
  set(${result} "${flags}" PARENT_SCOPE)
endfunction()
