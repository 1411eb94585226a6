// Native code, which `.ci/c` exports from the first model here.
#include "check.h"

const mm_native *mine_native(void);

static const char *const SHIPPED = "auto source mine  pool gold  mine -3-> gold";
static const char *const PATCHED = "auto source mine  pool gold  mine -4-> gold";

static uint32_t is_native(mm_world *world) {
  uint32_t answer = 7;
  OK(mm_world_is_native(world, &answer));
  return answer;
}

void test_native(void) {
  mm_world *world = start(SHIPPED), *plain = start(SHIPPED);
  mm_program *patched = compile(PATCHED);
  uint32_t is_used = 7;
  EQUAL(mm_program_use_native(NULL, mine_native(), &is_used), MM_ERROR_NULL_ARGUMENT);
  EQUAL(mm_program_use_native(patched, NULL, &is_used), MM_ERROR_NULL_ARGUMENT);
  EQUAL(is_used, 7);
  FAILS(world, mm_world_is_native(world, NULL), MM_ERROR_NULL_ARGUMENT, "is_native");
  EQUAL(is_native(world), 0);

  OK(mm_program_use_native(mm_world_program(world), mine_native(), &is_used));
  EQUAL(is_used, 1);
  OK(mm_program_use_native(mm_world_program(world), mine_native(), NULL));
  step(world, 5);
  step(plain, 5);
  CHECK(is_native(world) && !is_native(plain) && hash_of(world) == hash_of(plain));

  OK(mm_program_use_native(patched, mine_native(), &is_used));
  EQUAL(is_used, 0);
  OK(mm_world_reload(world, patched, NULL));
  step(world, 1);
  EQUAL(is_native(world), 0);
  EQUAL(value(world, "gold"), 19);

  mm_program_free(patched);
  mm_world_free(plain);
  mm_world_free(world);
}
