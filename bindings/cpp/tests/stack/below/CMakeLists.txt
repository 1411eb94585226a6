program(8MB-variable micromach::micromach)
string(APPEND CMAKE_EXE_LINKER_FLAGS " -sSTACK_SIZE=8MB")
