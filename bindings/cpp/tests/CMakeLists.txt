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

# Each library beside NEIGHBOUR, which is another Rust static library.
if(NEIGHBOUR)
  foreach(library micromach shared)
    add_executable(beside_${library} beside.c)
    target_link_libraries(beside_${library} PRIVATE micromach::${library} "${NEIGHBOUR}" m pthread dl)
  endforeach()
endif()
