// What the two hosts share: starting a world from a model's files, and calling it.
#ifndef START_H
#define START_H

#include "micromach.h"

// Reads a model with the files and tables that it uses. Gives null, after saying why, if it has errors.
mm_world *start(const char *path);

mm_node node(const char *path);

// Ends the program, after saying why, if a call has failed.
void must(const mm_world *world, mm_status status);

#endif
