include("${CMAKE_CURRENT_LIST_DIR}/micromach-stack.cmake")

# The targets that stand for the libraries. The caller names these in micromach_static_file, micromach_shared_file and
# micromach_import_file, and what the static one needs in micromach_system_libraries.
function(micromach_add_targets headers libraries shared_libraries)
  set(targets micromach::micromach)
  add_library(micromach::micromach STATIC IMPORTED ${ARGN})
  set_target_properties(micromach::micromach PROPERTIES
    IMPORTED_LOCATION "${libraries}/${micromach_static_file}"
    INTERFACE_LINK_LIBRARIES "${micromach_system_libraries}")
  micromach_reserve_stack(micromach::micromach)

  if(micromach_shared_file)
    list(APPEND targets micromach::shared)
    add_library(micromach::shared SHARED IMPORTED ${ARGN})
    set_target_properties(micromach::shared PROPERTIES IMPORTED_LOCATION "${shared_libraries}/${micromach_shared_file}")
    if(micromach_import_file)
      set_target_properties(micromach::shared PROPERTIES IMPORTED_IMPLIB "${libraries}/${micromach_import_file}")
    elseif(APPLE)
      set_target_properties(micromach::shared PROPERTIES IMPORTED_SONAME "@rpath/${micromach_shared_file}")
    endif()
  endif()

  # A project in plain C may not know the feature.
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  foreach(target ${targets})
    target_include_directories(${target} INTERFACE "${headers}")
    if("CXX" IN_LIST languages)
      target_compile_features(${target} INTERFACE cxx_std_17)
    endif()
  endforeach()
endfunction()
