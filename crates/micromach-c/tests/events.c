// Events and faults.
#include "check.h"

static void watches_report_changes_and_acts(void) {
  mm_world *world = start(FORGE);
  mm_event event;
  OK(mm_world_watch(world, node("gold")));
  OK(mm_world_advance(world, 4, MM_UNLIMITED, NULL));
  event = next_event(world);
  CHECK(event.kind == MM_EVENT_CHANGED && event.node == node("gold"));
  CHECK(event.old_value == 0 && event.new_value == 12 && event.step == 4);

  OK(mm_world_unwatch(world, node("gold")));
  OK(mm_world_watch(world, node("smith")));
  OK(mm_world_fire(world, node("smith"), MM_NO_INSTANCE, 1, NULL));
  event = next_event(world);
  CHECK(event.kind == MM_EVENT_ACTED && event.node == node("smith"));
  EQUAL(next_event(world).kind, 0);

  OK(mm_world_set(world, node("swords"), MM_NO_INSTANCE, 3));
  event = next_event(world);
  CHECK(event.kind == MM_EVENT_END_REACHED && event.node == node("won"));
  mm_world_free(world);
}

static void instances_come_and_go_with_their_tags(void) {
  mm_world *world = start(FORGE);
  mm_instance tower;
  mm_event began, ended;
  OK(mm_world_spawn(world, node("towers"), MM_NO_INSTANCE, 5, &tower));
  OK(mm_world_set_tag(world, tower, 6));
  OK(mm_world_despawn(world, tower));
  began = next_event(world);
  ended = next_event(world);
  CHECK(began.kind == MM_EVENT_BEGAN && began.instance == tower && began.tag == 5);
  CHECK(ended.kind == MM_EVENT_ENDED && ended.node == node("towers") && ended.tag == 6);
  mm_world_free(world);
}

static void neither_muting_nor_a_full_queue_hides_a_fault(void) {
  mm_world *world = start("auto source mine  pool gold  pool none  mine -1 / none-> gold\n"
                          "assert rich : none == 0 \"First\"  assert rich : gold > 0 \"Second\"");
  mm_event event = next_event(world);
  char message[16];
  uint32_t faults;
  uint64_t dropped;
  EQUAL(event.kind, MM_EVENT_ASSERTION_FAILED);
  OK(mm_program_message(mm_world_program(world), event.node, event.detail, message, sizeof message, NULL));
  CONTAINS(message, "Second");

  OK(mm_world_clear_faults(world));
  OK(mm_world_faults(world, &faults));
  EQUAL(faults, 0);
  OK(mm_world_mute_events(world, 1));
  step(world, 1);
  EQUAL(next_event(world).kind, 0);
  OK(mm_world_faults(world, &faults));
  EQUAL(faults, MM_FAULT_UNDEFINED | MM_FAULT_ASSERTION);

  OK(mm_world_mute_events(world, 0));
  step(world, 600);
  event = next_event(world);
  CHECK(event.kind == MM_EVENT_FAULT && event.detail == MM_FAULT_UNDEFINED);
  OK(mm_world_dropped_events(world, &dropped));
  EQUAL(dropped, 2 * 600 - 1024);
  mm_world_free(world);
}

static void the_game_hears_of_the_last_creep(void) {
  mm_world *world = start("Creep { pool health }  pool creeps of Creep at 1100 max 1100\n"
                          "user drain storm  creeps -all-> storm  end won : creeps == 0 \"You win\"");
  int heard[MM_EVENT_FAULT + 1] = {0};
  int64_t creeps = 1100;
  mm_node end = MM_NO_NODE;
  OK(mm_world_watch(world, node("creeps")));
  OK(mm_world_fire(world, node("storm"), MM_NO_INSTANCE, 1, NULL));
  for (mm_event event = next_event(world); event.kind != 0; event = next_event(world)) {
    heard[event.kind]++;
    if (event.kind == MM_EVENT_CHANGED) creeps = event.new_value;
    if (event.kind == MM_EVENT_END_REACHED) end = event.node;
  }
  EQUAL(heard[MM_EVENT_BEGAN], 1100);
  EQUAL(heard[MM_EVENT_ENDED], 1100);
  CHECK(creeps == 0 && end == node("won"));
  mm_world_free(world);
}

void test_events(void) {
  the_game_hears_of_the_last_creep();
  watches_report_changes_and_acts();
  instances_come_and_go_with_their_tags();
  neither_muting_nor_a_full_queue_hides_a_fault();
}
