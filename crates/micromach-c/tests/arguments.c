// Null and out-of-range arguments.
#include "check.h"

#define NULL_IS(name, call) FAILS(world, call, MM_ERROR_NULL_ARGUMENT, "`" name "` is null")

static void null_owners_are_refused(void) {
  mm_world *world = NULL;
  mm_program *program = NULL;
  mm_source source = source_of("pool gold");
  mm_report *report;
  uint32_t count;
  mm_world_free(NULL);
  mm_program_free(NULL);
  mm_report_free(NULL);
  EQUAL(*mm_report_text(NULL, NULL), 0);
  EQUAL(mm_program_fingerprint(NULL), 0);
  EQUAL(mm_node_from_path(NULL, MM_NUL_TERMINATED), MM_NO_NODE);
  CHECK(mm_world_program(NULL) == NULL);
  NULL_IS("world", mm_world_step(NULL));
  NULL_IS("world", mm_world_load(NULL, "", 0, NULL));
  EQUAL(mm_program_compile(NULL, 1, &program, NULL), MM_ERROR_NULL_ARGUMENT);
  EQUAL(mm_program_compile(&source, 1, NULL, NULL), MM_ERROR_NULL_ARGUMENT);
  EQUAL(mm_program_amend(NULL, &source, 1, &program, NULL), MM_ERROR_NULL_ARGUMENT);
  EQUAL(mm_program_nodes(NULL, NULL, 0, 0, &count), MM_ERROR_NULL_ARGUMENT);
  EQUAL(mm_report_changes(NULL, NULL, 0, 0, &count), MM_ERROR_NULL_ARGUMENT);
  EQUAL(mm_world_new(NULL, NULL, &world, &report), MM_ERROR_NULL_ARGUMENT);
  CONTAINS(mm_report_text(report, NULL), "`program` is null");
  mm_report_free(report);
}

static void null_pointers_are_named(void) {
  mm_world *world = start(FORGE);
  mm_node gold = node("gold");
  mm_event event;
  int64_t found;
  uint64_t size;
  uint32_t count;
  NULL_IS("value", mm_world_get(world, gold, MM_NO_INSTANCE, NULL));
  NULL_IS("nodes", mm_world_get_many(world, NULL, NULL, 1, &found, 8));
  NULL_IS("values", mm_world_get_all(world, gold, NULL, 1, 8, &count));
  NULL_IS("path", mm_world_find(world, NULL, 4, &gold, NULL));
  NULL_IS("can", mm_world_can_fire(world, node("smith"), MM_NO_INSTANCE, NULL));
  NULL_IS("count", mm_world_poll_events(world, &event, 1, sizeof event, NULL));
  NULL_IS("copy", mm_world_clone(world, NULL));
  NULL_IS("buffer", mm_world_snapshot(world, NULL, 8, &size));
  NULL_IS("size", mm_world_save(world, NULL, 0, NULL));
  NULL_IS("save", mm_world_load(world, NULL, 8, NULL));
  NULL_IS("snapshot", mm_world_restore(world, NULL, 8));
  NULL_IS("program", mm_world_reload(world, NULL, NULL));
  NULL_IS("hash", mm_world_hash(world, NULL));
  mm_world_free(world);
}

static void bad_sizes_and_text_are_named(void) {
  mm_world *world = start(FORGE);
  mm_node found = node("gold");
  char path[2000];
  int64_t values[2];
  uint64_t length;
  uint32_t count;
  FAILS(world, mm_world_get_all(world, found, values, 2, 4, &count), MM_ERROR_INVALID_ARGUMENT, "`stride`");
  FAILS(world, mm_world_find(world, "\xFF", 1, &found, NULL), MM_ERROR_INVALID_ARGUMENT, "UTF-8");
  FAILS(world, mm_world_find(world, "golden", 5, &found, NULL), MM_ERROR_UNKNOWN_NODE, "`golde`");
  memset(path, 'a', sizeof path);
  FAILS(world, mm_world_find(world, path, sizeof path, &found, NULL), MM_ERROR_UNKNOWN_NODE, "a\xE2\x80\xA6");
  const char *message = mm_world_error(world, &length);
  EQUAL(strlen(message), length);
  mm_world_free(world);
}

static void options_must_be_filled(void) {
  mm_program *program = compile(FORGE);
  mm_world *world;
  mm_report *report;
  mm_options options = {0};
  EQUAL(mm_world_new(program, &options, &world, &report), MM_ERROR_INVALID_ARGUMENT);
  CONTAINS(mm_report_text(report, NULL), "mm_options_init");
  OK(mm_options_init(&options, sizeof options));
  options.policy = 9;
  EQUAL(mm_world_new(program, &options, &world, NULL), MM_ERROR_INVALID_ARGUMENT);
  mm_report_free(report);
  mm_program_free(program);
}

void test_arguments(void) {
  null_owners_are_refused();
  null_pointers_are_named();
  bad_sizes_and_text_are_named();
  options_must_be_filled();
}
