# A game's project, as `../test` builds it outside the checkout: against an install, or else by FetchContent.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES C CXX)

if(CHECKOUT)
  include(FetchContent)
  FetchContent_Declare(micromach SOURCE_DIR "${CHECKOUT}" SOURCE_SUBDIR bindings/cpp)
  FetchContent_MakeAvailable(micromach)
else()
  find_package(micromach 0.1 REQUIRED)
endif()

add_executable(header header.cpp)
target_link_libraries(header PRIVATE micromach::micromach)

# Each library, before and after each Rust static library in the folder NEIGHBOURS.
if(NEIGHBOURS)
  file(GLOB neighbours "${NEIGHBOURS}/*.a")
endif()
foreach(neighbour ${neighbours})
  get_filename_component(name "${neighbour}" NAME_WE)
  foreach(library micromach shared)
    add_executable(beside_${library}_${name} beside.c)
    target_link_libraries(beside_${library}_${name} PRIVATE micromach::${library} "${neighbour}" m pthread dl)
    add_executable(beside_${name}_${library} beside.c)
    target_link_libraries(beside_${name}_${library} PRIVATE "${neighbour}" micromach::${library} m pthread dl)
  endforeach()
endforeach()
