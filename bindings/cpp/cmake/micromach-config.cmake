# For find_package(micromach): micromach::micromach is the static library, and micromach::shared the other.
if(NOT TARGET micromach::micromach)
  cmake_policy(VERSION 3.16)
  get_filename_component(micromach_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
  include("${CMAKE_CURRENT_LIST_DIR}/micromach-targets.cmake")
  include("${CMAKE_CURRENT_LIST_DIR}/micromach-export.cmake")
  set_property(GLOBAL PROPERTY MICROMACH_VERSION "${micromach_VERSION}")
  micromach_add_targets(
    "${micromach_prefix}/include" "${micromach_prefix}/lib" "${micromach_prefix}/${micromach_shared_folder}")
endif()
