// An allocator comes first or not at all. Under `hook/hook.c` this one is the second, and otherwise it is
// late.
#include <stdlib.h>

#include "check.h"

static void *allocate(void *context, uint64_t size, uint64_t alignment) {
  (void)context, (void)size, (void)alignment;
  abort();
}

static void release(void *context, void *memory, uint64_t size, uint64_t alignment) {
  (void)context, (void)memory, (void)size, (void)alignment;
  abort();
}

void test_allocator(void) {
  mm_world *world = start(FORGE);
  EQUAL(mm_set_allocator(NULL, release, NULL), MM_ERROR_NULL_ARGUMENT);
  EQUAL(mm_set_allocator(allocate, NULL, NULL), MM_ERROR_NULL_ARGUMENT);
  EQUAL(mm_set_allocator(allocate, release, NULL), MM_ERROR_ALLOCATOR_IN_USE);
  CONTAINS(mm_status_text(MM_ERROR_ALLOCATOR_IN_USE), "allocator is set already");
  mm_world_free(world);

  // It stays too late, even while the library holds nothing.
  EQUAL(mm_set_allocator(allocate, release, NULL), MM_ERROR_ALLOCATOR_IN_USE);
  mm_world_free(start(FORGE));
}
