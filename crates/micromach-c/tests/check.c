#include "check.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

const char *const FORGE = "auto source mine  pool gold max 100  mine -3-> gold\n"
                          "user instant converter smith  pool swords  gold -10-> smith  smith --> swords\n"
                          "let half = gold / 2\n"
                          "pool towers of Tower max 4\n"
                          "Tower() { pool xp  auto source train  train --> xp  let rank = xp * 10 }\n"
                          "end won : swords >= 3 \"An army\"\n";

static int checks;

void check_equal(int64_t found, int64_t expected, const char *what, const char *file, int line) {
  checks++;
  if (found != expected) {
    fprintf(stderr, "%s:%d: %s is %" PRId64 ", not %" PRId64 "\n", file, line, what, found, expected);
    exit(EXIT_FAILURE);
  }
}

void check_contains(const char *text, const char *part, const char *file, int line) {
  checks++;
  if (!strstr(text, part)) {
    fprintf(stderr, "%s:%d: \"%s\" lacks \"%s\"\n", file, line, text, part);
    exit(EXIT_FAILURE);
  }
}

mm_source source_of(const char *model) {
  mm_source source = {"test.mm", model, MM_NUL_TERMINATED, strlen(model)};
  return source;
}

mm_program *compile(const char *model) {
  mm_source source = source_of(model);
  mm_program *program = NULL;
  mm_report *report = NULL;
  if (mm_program_compile(&source, 1, &program, &report) != MM_OK) {
    fprintf(stderr, "%s\n", mm_report_text(report, NULL));
    exit(EXIT_FAILURE);
  }
  mm_report_free(report);
  return program;
}

// Frees the program at once, so that every test shows that a world keeps it alive.
mm_world *start(const char *model) {
  mm_program *program = compile(model);
  mm_world *world = NULL;
  OK(mm_world_new(program, NULL, &world, NULL));
  mm_program_free(program);
  return world;
}

mm_node node(const char *path) { return mm_node_from_path(path, MM_NUL_TERMINATED); }

int64_t value(mm_world *world, const char *path) {
  mm_node found;
  mm_instance instance;
  int64_t result;
  OK(mm_world_find(world, path, MM_NUL_TERMINATED, &found, &instance));
  OK(mm_world_get(world, found, instance, &result));
  return result;
}

uint64_t hash_of(mm_world *world) {
  uint64_t hash;
  OK(mm_world_hash(world, &hash));
  return hash;
}

void step(mm_world *world, int steps) {
  for (int taken = 0; taken < steps; taken++) OK(mm_world_step(world));
}

mm_event next_event(mm_world *world) {
  mm_event event = {0};
  uint32_t count;
  OK(mm_world_poll_events(world, &event, 1, sizeof event, &count));
  return event;
}

int main(void) {
  test_programs();
  test_play();
  test_instances();
  test_actions();
  test_events();
  test_saves();
  test_shop();
  test_native();
  test_arguments();
  test_counts();
  test_compatibility();
  test_rounding();
  test_allocator();
  printf("%d checks passed\n", checks);
  return EXIT_SUCCESS;
}
