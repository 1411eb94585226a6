# Copies the libraries that cargo has built, if they have changed.
cmake_minimum_required(VERSION 3.21)

function(run)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY "${STAGED}" COMMAND_ERROR_IS_FATAL ANY)
endfunction()

# Every Rust static library defines some of the same symbols, such as rust_eh_personality. This makes ours
# one object that shows only the header's functions, so that it links beside any other.
function(seal archive sealed)
  file(STRINGS "${HEADER}" declarations REGEX "^[a-z].*mm_[a-z_]+\\(")
  string(REGEX MATCHALL "mm_[a-z_]+\\(" functions "${declarations}")
  list(TRANSFORM functions REPLACE "(.*)\\(" "--undefined=\\1")
  run("${LINKER}" -r --force-group-allocation ${functions} "${archive}" -o micromach.o)
  run("${OBJCOPY}" --wildcard --keep-global-symbol=mm_* --strip-debug --remove-section=.llvmbc
      --remove-section=.llvmcmd micromach.o)
  file(REMOVE "${sealed}")
  run("${AR}" rcs "${sealed}" micromach.o)
  file(REMOVE "${STAGED}/micromach.o")
endfunction()

file(MAKE_DIRECTORY "${STAGED}")
string(REPLACE "," ";" LIBRARIES "${LIBRARIES}")
foreach(library ${LIBRARIES})
  if(NOT "${BUILT}/${library}" IS_NEWER_THAN "${STAGED}/${library}")
    continue()
  elseif(FORMAT STREQUAL "ELF" AND library MATCHES "\\.a$")
    seal("${BUILT}/${library}" "${STAGED}/${library}")
  else()
    file(COPY_FILE "${BUILT}/${library}" "${STAGED}/${library}")
  endif()
endforeach()
