// Plays the tower defence without a screen: steps it, presses its buttons and prints what happens.
// `examples/c/run` builds and runs this.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "start.h"

enum { MOST_TOWERS = 64, MOST_FRAMES = 10000, EVENTS_AT_ONCE = 32 };

// A firing that the player cannot afford is refused, which is no failure.
static void press_buttons(mm_world *world) {
  mm_instance towers[MOST_TOWERS];
  uint32_t count;
  must(world, mm_world_fire(world, node("buyTower"), MM_NO_INSTANCE, 1, NULL));
  must(world, mm_world_instances(world, node("towers"), MM_NO_INSTANCE, towers, MOST_TOWERS, 8, &count));
  for (uint32_t index = 0; index < count; index++) {
    must(world, mm_world_fire(world, node("towers.upgrade"), towers[index], 1, NULL));
  }
}

static void tell(const mm_world *world, const mm_event *event) {
  char text[200];
  const mm_program *program = mm_world_program(world);
  if (event->kind == MM_EVENT_BEGAN && event->node == node("towers")) {
    printf("step %4" PRIu64 ": a tower is built\n", event->step);
  } else if (event->kind == MM_EVENT_CHANGED &&
             mm_program_path(program, event->node, text, sizeof text, NULL) == MM_OK) {
    printf("step %4" PRIu64 ": %s is now %" PRId64 "\n", event->step, text, event->new_value);
  } else if (event->kind == MM_EVENT_END_REACHED &&
             mm_program_message(program, event->node, 0, text, sizeof text, NULL) == MM_OK) {
    printf("step %4" PRIu64 ": %s\n", event->step, text);
  }
}

static void react(mm_world *world) {
  mm_event events[EVENTS_AT_ONCE];
  uint32_t count;
  do {
    must(world, mm_world_poll_events(world, events, EVENTS_AT_ONCE, sizeof *events, &count));
    for (uint32_t index = 0; index < count; index++) tell(world, &events[index]);
  } while (count > 0);
}

int main(int argc, char **argv) {
  mm_world *world = start(argc > 1 ? argv[1] : "examples/tower_defence.mm");
  if (!world) return EXIT_FAILURE;
  must(world, mm_world_watch(world, node("wave")));
  must(world, mm_world_watch(world, node("lives")));

  mm_node end = MM_NO_NODE;
  for (int frame = 0; frame < MOST_FRAMES && end == MM_NO_NODE; frame++) {
    press_buttons(world);
    must(world, mm_world_step(world));
    react(world);
    must(world, mm_world_ended(world, &end));
  }
  mm_world_free(world);
  return EXIT_SUCCESS;
}
