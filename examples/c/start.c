#include "start.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Each owns its name and its bytes.
typedef struct {
  mm_source *items;
  uint32_t count;
} sources;

mm_node node(const char *path) { return mm_node_from_path(path, MM_NUL_TERMINATED); }

void must(const mm_world *world, mm_status status) {
  if (status != MM_OK) {
    fprintf(stderr, "%s\n", mm_world_error(world, NULL));
    exit(EXIT_FAILURE);
  }
}

static void *resized(void *memory, size_t size) {
  memory = realloc(memory, size);
  if (!memory) abort();
  return memory;
}

// Gives whether the file is new among the sources, and could be read.
static int add_file(sources *all, const char *name) {
  for (uint32_t index = 0; index < all->count; index++) {
    if (strcmp(all->items[index].name, name) == 0) return 0;
  }
  FILE *file = fopen(name, "rb");
  char *bytes = NULL;
  size_t size = 0;
  while (file && !feof(file) && !ferror(file)) {
    bytes = resized(bytes, 2 * size + BUFSIZ);
    size += fread(bytes + size, 1, size + BUFSIZ, file);
  }
  const int is_read = file && !ferror(file);
  if (is_read) {
    const size_t length = strlen(name);
    const mm_source source = {memcpy(resized(NULL, length + 1), name, length + 1), bytes, length, size};
    all->items = resized(all->items, (all->count + 1) * sizeof source);
    all->items[all->count++] = source;
  } else {
    perror(name);
    free(bytes);
  }
  if (file) fclose(file);
  return is_read;
}

// Gives whether the report names a missing file that could be read.
static int add_missing_files(sources *all, const mm_report *report) {
  uint32_t count = 0;
  int has_added = 0;
  mm_report_diagnostics(report, NULL, 0, 0, &count);
  mm_diagnostic *errors = resized(NULL, (count + 1) * sizeof *errors);
  mm_report_diagnostics(report, errors, count, sizeof *errors, &count);
  for (const mm_diagnostic *error = errors; error < errors + count; error++) {
    if (error->missing_source.length > 0) has_added |= add_file(all, error->missing_source.data);
  }
  free(errors);
  return has_added;
}

// Prints a report, if it says anything, and frees it.
static void show(mm_report *report) {
  const char *text = mm_report_text(report, NULL);
  if (*text) fprintf(stderr, "%s\n", text);
  mm_report_free(report);
}

static mm_program *compile(const char *path) {
  sources all = {NULL, 0};
  mm_program *program = NULL;
  mm_report *report = NULL;
  // A used file may use others, so this can take several rounds.
  for (int has_added = add_file(&all, path); has_added; has_added = add_missing_files(&all, report)) {
    mm_report_free(report);
    mm_program_compile(all.items, all.count, &program, &report);
  }
  show(report);
  for (uint32_t index = 0; index < all.count; index++) {
    free((void *)all.items[index].name);
    free((void *)all.items[index].bytes);
  }
  free(all.items);
  return program;
}

mm_world *start(const char *path) {
  mm_program *program = compile(path);
  mm_world *world = NULL;
  mm_report *report;
  if (!program) return NULL;
  mm_world_new(program, NULL, &world, &report);
  show(report);
  mm_program_free(program); // The world keeps it alive.
  return world;
}
