# Copies the libraries that cargo has built, if they have changed, and seals the static one.
cmake_minimum_required(VERSION 3.21)

file(MAKE_DIRECTORY "${STAGED}")
string(REPLACE "," ";" LIBRARIES "${LIBRARIES}")
foreach(library ${LIBRARIES})
  if(NOT "${BUILT}/${library}" IS_NEWER_THAN "${STAGED}/${library}")
    continue()
  elseif(SEAL AND library MATCHES "\\.a$")
    execute_process(COMMAND "${SH}" "${SEAL}" "${BUILT}/${library}" "${STAGED}/${library}" COMMAND_ERROR_IS_FATAL ANY)
  else()
    file(COPY_FILE "${BUILT}/${library}" "${STAGED}/${library}")
  endif()
endforeach()
