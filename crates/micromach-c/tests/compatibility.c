// Games that were built against an older or a newer header.
#include <stdlib.h>

#include "check.h"

static void handles_and_layouts_are_as_released(void) {
  EQUAL(node("a"), 0xAF63DC4C8601EC8CU);
  EQUAL(sizeof(mm_source), 2 * sizeof(void *) + 16);
  EQUAL(sizeof(mm_text), sizeof(void *) + 8);
  EQUAL(offsetof(mm_options, event_capacity), 24);
  EQUAL(offsetof(mm_event, new_value), 48);
  EQUAL(offsetof(mm_refusal, text), 32);
  EQUAL(offsetof(mm_refusal, amount_big), 32 + sizeof(mm_text));
  EQUAL(offsetof(mm_diagnostic, rendered), 16 + 4 * sizeof(mm_text));
  EQUAL(offsetof(mm_diagnostic, missing_source), 16 + 5 * sizeof(mm_text));
  EQUAL(sizeof(mm_argument), 16);
  EQUAL(sizeof(mm_big), 24);
  EQUAL(sizeof(mm_amount), 32);
  EQUAL(sizeof(mm_range), 64);
  EQUAL(sizeof(mm_first), 40);
  EQUAL(sizeof(mm_override), 2 * sizeof(void *) + 16);
  EQUAL(offsetof(mm_quote_line, given), 80);
  EQUAL(offsetof(mm_total, lost), 72);
  EQUAL(offsetof(mm_parameter, name), 24);
  EQUAL(offsetof(mm_change, text), 24 + 2 * sizeof(mm_text));
  EQUAL(offsetof(mm_parked, text), 8 + sizeof(mm_text));
  EQUAL(offsetof(mm_node_info, definition), 32 + 3 * sizeof(mm_text));
}

static void an_older_struct_is_not_overrun(void) {
  typedef struct {
    uint32_t kind, detail;
    uint64_t step;
  } old_event;
  const uint32_t old_size = offsetof(mm_options, memory_budget);
  mm_options *old_options = malloc(old_size), in_force;
  old_event *events = malloc(2 * sizeof *events);
  mm_program *program = compile(FORGE);
  mm_world *world;
  uint32_t count;
  OK(mm_options_init(old_options, old_size));
  OK(mm_world_new(program, old_options, &world, NULL));
  OK(mm_world_options(world, &in_force, sizeof in_force));
  EQUAL(in_force.event_capacity, 1024);

  step(world, 1);
  OK(mm_world_set(world, node("towers"), MM_NO_INSTANCE, 3));
  OK(mm_world_poll_events(world, (mm_event *)events, 2, sizeof *events, &count));
  CHECK(count == 2 && events[1].kind == MM_EVENT_BEGAN && events[1].step == 1);
  EQUAL(next_event(world).kind, MM_EVENT_BEGAN);
  free(old_options);
  free(events);
  mm_world_free(world);
  mm_program_free(program);
}

static void a_newer_option_is_refused_only_when_set(void) {
  struct {
    mm_options known;
    uint64_t unknown;
  } options = {{0}, 1};
  mm_program *program = compile(FORGE);
  mm_world *world;
  OK(mm_options_init(&options.known, sizeof options));
  OK(mm_world_new(program, &options.known, &world, NULL));
  mm_world_free(world);
  options.unknown = 1;
  EQUAL(mm_world_new(program, &options.known, &world, NULL), MM_ERROR_INVALID_ARGUMENT);
  mm_program_free(program);
}

void test_compatibility(void) {
  handles_and_layouts_are_as_released();
  an_older_struct_is_not_overrun();
  a_newer_option_is_refused_only_when_set();
}
