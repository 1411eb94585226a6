// What the C tests share. `.ci/c` builds and runs them.
#ifndef CHECK_H
#define CHECK_H

#include <stddef.h>
#include <string.h>

#include "micromach.h"

#define CHECK(condition) check_equal(!!(condition), 1, #condition, __FILE__, __LINE__)
#define EQUAL(found, expected) check_equal((int64_t)(found), (int64_t)(expected), #found, __FILE__, __LINE__)
#define OK(call) EQUAL(call, MM_OK)
#define CONTAINS(text, part) check_contains(text, part, __FILE__, __LINE__)

// The call fails with this status, and leaves a message with `part` in it on the world.
#define FAILS(world, call, status, part) (EQUAL(call, status), CONTAINS(mm_world_error(world, NULL), part))

void check_equal(int64_t found, int64_t expected, const char *what, const char *file, int line);
void check_contains(const char *text, const char *part, const char *file, int line);

// A model with something of every kind.
extern const char *const FORGE;

mm_source source_of(const char *model);
mm_program *compile(const char *model);
mm_world *start(const char *model);
mm_node node(const char *path);
int64_t value(mm_world *world, const char *path);
uint64_t hash_of(mm_world *world);
void step(mm_world *world, int steps);
// The next event, or one of kind 0.
mm_event next_event(mm_world *world);

void test_actions(void);
void test_allocator(void);
void test_arguments(void);
void test_compatibility(void);
void test_counts(void);
void test_events(void);
void test_instances(void);
void test_native(void);
void test_play(void);
void test_programs(void);
void test_rounding(void);
void test_saves(void);
void test_shop(void);

#endif
