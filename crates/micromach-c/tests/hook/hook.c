// Linked with the tests beside this folder, it runs them all under an allocator, and fails if any memory goes
// round that. It takes the place of glibc's `malloc` and its kin, so it also sees what the C library takes on
// our behalf. The tests' own `malloc` and `free` come to the `__wrap_` functions.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/types.h>

#include "micromach.h"

// NOLINTBEGIN(bugprone-reserved-identifier): glibc and the linker have chosen these names.
void *__libc_malloc(size_t size);
void __libc_free(void *memory);
void *__wrap_malloc(size_t size) { return __libc_malloc(size); }
void __wrap_free(void *memory) { __libc_free(memory); }
// NOLINTEND(bugprone-reserved-identifier)

static _Noreturn void fail(const char *fault) {
  fprintf(stderr, "hook.c: %s\n", fault);
  _Exit(EXIT_FAILURE);
}

#pragma GCC diagnostic ignored "-Wunused-parameter"
#define FORBID(type, name, ...)                                                                              \
  type name(__VA_ARGS__) { fail("`" #name "` went round the hook"); }

FORBID(void *, malloc, size_t size)
FORBID(void *, calloc, size_t count, size_t size)
FORBID(void *, realloc, void *memory, size_t size)
FORBID(void *, memalign, size_t alignment, size_t size)
FORBID(void *, aligned_alloc, size_t alignment, size_t size)
FORBID(int, posix_memalign, void **memory, size_t alignment, size_t size)
FORBID(void *, mmap, void *at, size_t size, int protection, int flags, int file, off_t offset)
FORBID(void *, mmap64, void *at, size_t size, int protection, int flags, int file, off_t offset)

void free(void *memory) {
  if (memory) fail("`free` went round the hook");
}

typedef struct {
  uint64_t requests, held;
} ledger;

// What lies just before each block.
typedef struct {
  void *start;
  uint64_t size, alignment;
} label;

static ledger books;

// It gives the least that the header allows: memory that is not zero, and no more aligned than was asked.
static void *allocate(void *context, uint64_t size, uint64_t alignment) {
  if (context != &books) fail("the context has changed");
  if (size == 0 || alignment == 0 || (alignment & (alignment - 1)))
    fail("a request breaks the header's rules");
  char *start = __libc_malloc(sizeof(label) + 2 * alignment + size);
  if (!start) return NULL;
  char *memory = start + sizeof(label);
  memory += (alignment - (uintptr_t)memory) & (2 * alignment - 1);
  memcpy(memory - sizeof(label), &(label){start, size, alignment}, sizeof(label));
  books.requests++;
  books.held += size;
  return memset(memory, 0xdb, size);
}

static void release(void *context, void *memory, uint64_t size, uint64_t alignment) {
  label given;
  memcpy(&given, (char *)memory - sizeof given, sizeof given);
  if (context != &books) fail("the context has changed");
  if (given.size != size || given.alignment != alignment)
    fail("a block came back with another size or alignment");
  books.held -= size;
  __libc_free(given.start);
}

// With `NO_HOOK` in the environment it sets none, which shows that the functions above do catch the library.
__attribute__((constructor)) static void set_hook(void) {
  setbuf(stdout, NULL);
  if (getenv("NO_HOOK")) return;
  if (mm_set_allocator(allocate, NULL, &books) != MM_ERROR_NULL_ARGUMENT) fail("half a hook was taken");
  if (mm_set_allocator(allocate, release, &books) != MM_OK) fail("the hook was refused");
}

__attribute__((destructor)) static void check_books(void) {
  if (books.requests == 0) fail("the hook was never asked");
  if (books.held != 0) fail("some memory never came back");
}
