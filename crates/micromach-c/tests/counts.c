// A negative number that has wrapped is refused as any count, and nothing changes.
#include "check.h"

static const uint32_t NEGATIVE[] = {(uint32_t)-1, (uint32_t)-5, (uint32_t)INT32_MIN};
static const uint64_t LONG_NEGATIVE[] = {(uint64_t)-2, (uint64_t)-5, (uint64_t)INT64_MIN};

#define REFUSED(call) EQUAL(call, MM_ERROR_INVALID_ARGUMENT)
#define NAMED(name, call) FAILS(world, call, MM_ERROR_INVALID_ARGUMENT, "`" name "` is negative")
#define REPORTED(name, call)                                                                                 \
  (REFUSED(call), CONTAINS(mm_report_text(report, NULL), "`" name "` is negative"), mm_report_free(report))

static void world_calls_refuse(mm_world *world, uint32_t bad, uint64_t long_bad) {
  mm_node gold = node("gold"), towers = node("towers"), xp = node("towers.xp");
  mm_instance instance;
  mm_event event;
  mm_refusal refusal;
  mm_options options;
  mm_parked parked;
  char bytes[8] = "gold";
  int64_t found = 7;
  uint64_t size = 7;
  uint32_t count = 7;
  NAMED("steps", mm_world_advance(world, long_bad, MM_UNLIMITED, &size));
  NAMED("work", mm_world_advance(world, 1, long_bad, &size));
  NAMED("times", mm_world_fire(world, node("smith"), MM_NO_INSTANCE, bad, &count));
  NAMED("count", mm_world_reserve(world, towers, bad));
  NAMED("size", mm_world_refusal(world, &refusal, bad));
  NAMED("size", mm_world_options(world, &options, bad));
  NAMED("length", mm_world_find(world, bytes, long_bad, &gold, NULL));
  NAMED("length", mm_world_forget(world, bytes, long_bad, &count));
  NAMED("count", mm_world_get_many(world, &gold, NULL, bad, &found, 8));
  NAMED("stride", mm_world_get_many(world, &gold, NULL, 1, &found, bad));
  NAMED("capacity", mm_world_get_all(world, xp, &found, bad, 8, &count));
  NAMED("stride", mm_world_get_all(world, xp, &found, 1, bad, &count));
  NAMED("stride", mm_world_get_all(world, xp, NULL, 0, bad, &count));
  NAMED("capacity", mm_world_instances(world, towers, MM_NO_INSTANCE, &instance, bad, 8, &count));
  NAMED("stride", mm_world_instances(world, towers, MM_NO_INSTANCE, &instance, 1, bad, &count));
  NAMED("capacity", mm_world_poll_events(world, &event, bad, sizeof event, &count));
  NAMED("stride", mm_world_poll_events(world, &event, 1, bad, &count));
  NAMED("capacity", mm_world_parked(world, &parked, bad, sizeof parked, &count));
  NAMED("stride", mm_world_parked(world, &parked, 1, bad, &count));
  NAMED("capacity", mm_world_save(world, bytes, long_bad, &size));
  NAMED("capacity", mm_world_snapshot(world, bytes, long_bad, &size));
  NAMED("size", mm_world_load(world, bytes, long_bad, NULL));
  NAMED("size", mm_world_restore(world, bytes, long_bad));
  CHECK(found == 7 && size == 7 && count == 7);
}

static void shop_calls_refuse(mm_world *world, uint32_t bad, uint64_t long_bad) {
  mm_node smith = node("smith");
  mm_quote_line line;
  mm_total total;
  mm_first first = {node("towers.xp"), 1, {0, 0, 0}};
  uint64_t wait = 7;
  uint32_t count = 7;
  NAMED("times", mm_world_quote(world, smith, MM_NO_INSTANCE, NULL, 0, bad, NULL, NULL, 0, 0, &count));
  NAMED("capacity", mm_world_quote(world, smith, MM_NO_INSTANCE, NULL, 0, 1, NULL, &line, bad, 8, &count));
  NAMED("most", mm_world_count_firings(world, smith, MM_NO_INSTANCE, NULL, 0, bad, &count));
  NAMED("steps", mm_world_steps_until(world, smith, MM_NO_INSTANCE, NULL, 0, long_bad, 9, &wait, &count));
  NAMED("work", mm_world_steps_until(world, smith, MM_NO_INSTANCE, NULL, 0, 9, long_bad, &wait, &count));
  NAMED("capacity", mm_world_totals(world, node("gold"), 0, &total, bad, sizeof total, &count));
  NAMED("size", mm_world_total(world, node("gold"), 0, &total, bad));
  NAMED("count", mm_world_spawn_with(world, node("towers"), MM_NO_INSTANCE, 0, &first, bad, NULL));
  CHECK(wait == 7 && count == 7);
}

static void calls_that_make_something_refuse(const mm_program *program, uint32_t bad, uint64_t long_bad) {
  mm_source source = source_of("pool gold"), wrong = source;
  mm_program *compiled = NULL;
  mm_world *world = NULL;
  mm_report *report;
  mm_options options;
  REPORTED("count", mm_program_compile(&source, bad, &compiled, &report));
  REPORTED("count", mm_program_amend(program, &source, bad, &compiled, &report));
  wrong.size = long_bad;
  REPORTED("sources[].size", mm_program_compile(&wrong, 1, &compiled, &report));
  wrong = source;
  wrong.name_length = long_bad;
  REPORTED("sources[].name_length", mm_program_amend(program, &wrong, 1, &compiled, &report));

  REFUSED(mm_options_init(&options, bad));
  OK(mm_options_init(&options, sizeof options));
  options.memory_budget = long_bad;
  REPORTED("options.memory_budget", mm_world_new(program, &options, &world, &report));
  OK(mm_options_init(&options, sizeof options));
  options.event_capacity = bad;
  REPORTED("options.event_capacity", mm_world_new(program, &options, &world, &report));
  OK(mm_options_init(&options, sizeof options));
  options.size = bad;
  REFUSED(mm_world_new(program, &options, &world, NULL));

  REPORTED("size", mm_world_from_save(program, "", long_bad, MM_DEFAULT, MM_DEFAULT, &world, &report));
  REPORTED("memory_budget", mm_world_from_save(program, "", 0, long_bad, MM_DEFAULT, &world, &report));
  REPORTED("event_capacity", mm_world_from_save(program, "", 0, MM_DEFAULT, bad, &world, &report));
  CHECK(compiled == NULL && world == NULL);
}

static void inspecting_calls_refuse(const mm_program *program, uint32_t bad, uint64_t long_bad) {
  mm_source source = source_of("golf --> gold");
  mm_program *compiled;
  mm_report *report;
  mm_diagnostic diagnostic;
  mm_change change;
  mm_node_info info;
  char text[16];
  uint32_t count = 7;
  EQUAL(mm_node_from_path("gold", long_bad), MM_NO_NODE);
  REFUSED(mm_program_nodes(program, &info, bad, sizeof info, &count));
  REFUSED(mm_program_nodes(program, &info, 1, bad, &count));
  REFUSED(mm_program_node(program, node("gold"), &info, bad));
  REFUSED(mm_program_path(program, node("gold"), text, long_bad, NULL));
  REFUSED(mm_program_message(program, node("won"), 0, text, long_bad, NULL));
  REFUSED(mm_program_message(program, node("won"), bad, text, sizeof text, NULL));
  EQUAL(mm_program_compile(&source, 1, &compiled, &report), MM_ERROR_COMPILE);
  REFUSED(mm_report_diagnostics(report, &diagnostic, bad, sizeof diagnostic, &count));
  REFUSED(mm_report_diagnostics(report, &diagnostic, 1, bad, &count));
  REFUSED(mm_report_changes(report, &change, bad, sizeof change, &count));
  REFUSED(mm_report_changes(report, &change, 1, bad, &count));
  EQUAL(count, 7);
  mm_report_free(report);
}

static void minus_one_has_a_meaning_only_where_the_header_gives_it_one(mm_world *world) {
  mm_source source = source_of("pool gold");
  mm_program *compiled;
  mm_report *report;
  mm_options options;
  NAMED("steps", mm_world_advance(world, MM_UNLIMITED, MM_UNLIMITED, NULL));
  NAMED("size", mm_world_load(world, "", MM_NUL_TERMINATED, NULL));
  source.size = MM_NUL_TERMINATED;
  REPORTED("sources[].size", mm_program_compile(&source, 1, &compiled, &report));
  OK(mm_options_init(&options, sizeof options));
  options.memory_budget = MM_UNLIMITED;
  REPORTED("options.memory_budget", mm_world_new(mm_world_program(world), &options, &world, &report));
}

void test_counts(void) {
  mm_world *world = start(FORGE);
  uint32_t fired;
  uint64_t done;
  step(world, 5);
  OK(mm_world_spawn(world, node("towers"), MM_NO_INSTANCE, 0, NULL));
  uint64_t before = hash_of(world);
  for (size_t index = 0; index < sizeof NEGATIVE / sizeof *NEGATIVE; index++) {
    world_calls_refuse(world, NEGATIVE[index], LONG_NEGATIVE[index]);
    shop_calls_refuse(world, NEGATIVE[index], LONG_NEGATIVE[index]);
    calls_that_make_something_refuse(mm_world_program(world), NEGATIVE[index], LONG_NEGATIVE[index]);
    inspecting_calls_refuse(mm_world_program(world), NEGATIVE[index], LONG_NEGATIVE[index]);
  }
  minus_one_has_a_meaning_only_where_the_header_gives_it_one(world);
  EQUAL(hash_of(world), before);
  EQUAL(next_event(world).kind, MM_EVENT_BEGAN);

  // The greatest counts are taken.
  OK(mm_world_fire(world, node("smith"), MM_NO_INSTANCE, INT32_MAX, &fired));
  OK(mm_world_advance(world, INT64_MAX, 1, &done));
  CHECK(fired == 1 && done > 0);
  OK(mm_world_advance(world, 1, INT64_MAX, &done));
  mm_world_free(world);
}
