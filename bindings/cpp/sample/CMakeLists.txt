cmake_minimum_required(VERSION 3.21)
project(tower_defence LANGUAGES CXX)

# An installed micromach if there is one, and otherwise the checkout around this folder.
find_package(micromach QUIET)
if(NOT micromach_FOUND)
  add_subdirectory(.. micromach)
endif()
find_package(SDL2 REQUIRED)

add_executable(tower_defence main.cpp game.cpp shop.cpp files.cpp screen.cpp font.cpp)
target_link_libraries(tower_defence PRIVATE micromach::micromach SDL2::SDL2)
# A node that the code uses cannot be renamed without breaking the build.
micromach_add_names(tower_defence FILES ../../../examples/shop/shop.mm)
