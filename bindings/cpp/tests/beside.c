// Uses micromach and another Rust static library, neither of which may get the other's allocator.
#undef NDEBUG
#include <assert.h>

#include "micromach.h"

int neighbour_works(void);
uint64_t neighbour_allocations(void);

int main(void) {
  mm_source source = {"test.mm", "pool gold", MM_NUL_TERMINATED, 9};
  mm_program *program = 0;
  const mm_status status = mm_program_compile(&source, 1, &program, 0);
  mm_program_free(program);
  assert(status == MM_OK && neighbour_allocations() == 0);

  const int works = neighbour_works();
  assert(works);
  return 0;
}
