# The C host on each library, as `.ci/cmake` builds it for other platforms: against an install, or else from the checkout.
cmake_minimum_required(VERSION 3.21)
project(host LANGUAGES C)

set(root ../../../..)
if(INSTALLED)
  find_package(micromach REQUIRED PATHS "${INSTALLED}" NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
else()
  add_subdirectory(../.. micromach)
endif()
get_target_property(libraries micromach::micromach INTERFACE_LINK_LIBRARIES)
message(STATUS "System libraries: ${libraries}")

foreach(library micromach shared)
  if(TARGET micromach::${library})
    add_executable(host_${library} ${root}/examples/c/host.c ${root}/examples/c/start.c)
    target_link_libraries(host_${library} PRIVATE micromach::${library})
  endif()
endforeach()

# NEIGHBOUR is another Rust static library.
if(NEIGHBOUR)
  add_executable(beside ../beside.c)
  target_link_libraries(beside PRIVATE micromach::micromach "${NEIGHBOUR}")
endif()
