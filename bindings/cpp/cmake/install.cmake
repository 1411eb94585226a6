# Installs an SDK in CMAKE_INSTALL_PREFIX, for `cmake --install` and `pack` alike. It is given:
#
#   micromach_platform   the Rust target
#   micromach_shared     whether to take the shared library, if there is one
#   micromach_folder     the finished libraries, and native-static-libs.txt
#   micromach_scratch    a folder to write in
#
# It is always `lib`, and the packages hold only relative paths, so that an install can be moved or archived.
cmake_policy(VERSION 3.21)
include("${CMAKE_CURRENT_LIST_DIR}/libraries.cmake")

micromach_name_libraries("${micromach_platform}" "${micromach_shared}")
if(NOT EXISTS "${micromach_folder}/${micromach_shared_file}")
  micromach_name_libraries("${micromach_platform}" OFF)
endif()
foreach(file ${micromach_static_file} ${micromach_import_file} native-static-libs.txt)
  if(NOT EXISTS "${micromach_folder}/${file}")
    message(FATAL_ERROR "An SDK for ${micromach_platform} needs ${file}, which is not in ${micromach_folder}.")
  endif()
endforeach()
set(micromach_shared_folder lib)
if(micromach_import_file)
  set(micromach_shared_folder bin)
endif()

# The function keeps its variables from the install script of a game.
function(micromach_write_packages templates)
  file(READ "${micromach_folder}/native-static-libs.txt" flags)
  micromach_system_libraries("${flags}" micromach_system_libraries)
  configure_file("${templates}/micromach-config.cmake.in" "${micromach_scratch}/micromach-config.cmake" @ONLY)

  set(CMAKE_SIZEOF_VOID_P 4)
  if(micromach_platform MATCHES "^([^-]*64|s390x|universal)")
    set(CMAKE_SIZEOF_VOID_P 8)
  endif()
  include(CMakePackageConfigHelpers)
  write_basic_package_version_file("${micromach_scratch}/micromach-config-version.cmake"
    VERSION ${micromach_version} COMPATIBILITY SameMajorVersion)

  list(TRANSFORM micromach_system_libraries REPLACE "^([^-].*)" "-l\\1")
  list(JOIN micromach_system_libraries " " private_flags)
  set(public_flags -lmicromach)
  # There, -lmicromach is the static library even without --static.
  if(NOT micromach_shared_file OR micromach_platform MATCHES "-msvc$")
    string(APPEND public_flags " ${private_flags}")
    set(private_flags "")
  endif()
  if(micromach_platform MATCHES "-emscripten$")
    include("${templates}/micromach-stack.cmake")
    string(APPEND public_flags " ${micromach_stack_flag}")
  endif()
  configure_file("${templates}/micromach.pc.in" "${micromach_scratch}/micromach.pc" @ONLY)
endfunction()
micromach_write_packages("${CMAKE_CURRENT_LIST_DIR}")

file(INSTALL "${micromach_root}/include" DESTINATION "${CMAKE_INSTALL_PREFIX}")
foreach(file ${micromach_static_file} ${micromach_import_file})
  file(INSTALL "${micromach_folder}/${file}" DESTINATION "${CMAKE_INSTALL_PREFIX}/lib")
endforeach()
if(micromach_shared_file)
  file(INSTALL "${micromach_folder}/${micromach_shared_file}" TYPE PROGRAM
    DESTINATION "${CMAKE_INSTALL_PREFIX}/${micromach_shared_folder}")
endif()
file(INSTALL "${CMAKE_CURRENT_LIST_DIR}/micromach-export.cmake" "${CMAKE_CURRENT_LIST_DIR}/micromach-targets.cmake"
             "${CMAKE_CURRENT_LIST_DIR}/micromach-stack.cmake"
             "${micromach_scratch}/micromach-config.cmake" "${micromach_scratch}/micromach-config-version.cmake"
  DESTINATION "${CMAKE_INSTALL_PREFIX}/lib/cmake/micromach")
file(INSTALL "${micromach_scratch}/micromach.pc" DESTINATION "${CMAKE_INSTALL_PREFIX}/lib/pkgconfig")
file(INSTALL "${micromach_root}/LICENSE-APACHE" "${micromach_root}/LICENSE-MIT"
  DESTINATION "${CMAKE_INSTALL_PREFIX}/share/doc/micromach")
