// Uses micromach and, if NEIGHBOUR is defined, another Rust static library.
#include "micromach.h"

int neighbour_catches_a_panic(void);

int main(void) {
  mm_source source = {"test.mm", "pool gold", MM_NUL_TERMINATED, 9};
  mm_program *program = 0;
  mm_status status = mm_program_compile(&source, 1, &program, 0);
  mm_program_free(program);
#ifdef NEIGHBOUR
  if (!neighbour_catches_a_panic()) return 1;
#endif
  return status;
}
