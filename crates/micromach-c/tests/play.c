// Starting, stepping, reading and acting.
#include "check.h"

static void values_follow_the_steps(void) {
  mm_world *world = start(FORGE);
  mm_node nodes[] = {node("gold"), node("half"), node("nothing")};
  int64_t values[] = {-1, -1, -1}, capacity;
  double real;
  uint64_t number;
  step(world, 3);
  OK(mm_world_step_number(world, &number));
  EQUAL(number, 3);
  OK(mm_world_get_real(world, node("half"), MM_NO_INSTANCE, &real));
  CHECK(real == 4.5);
  FAILS(world, mm_world_get_many(world, nodes, NULL, 3, values, 8), MM_ERROR_UNKNOWN_NODE,
        "the model has no");
  EQUAL(values[0], -1);
  OK(mm_world_get_many(world, nodes, NULL, 2, values, 8));
  CHECK(values[0] == 9 && values[1] == 4 && values[2] == -1);
  OK(mm_world_get_capacity(world, node("gold"), MM_NO_INSTANCE, &capacity));
  EQUAL(capacity, 100);
  OK(mm_world_get_capacity(world, node("swords"), MM_NO_INSTANCE, &capacity));
  EQUAL(capacity, INT64_MAX);
  mm_world_free(world);
}

static void pools_keep_their_bounds(void) {
  mm_world *world = start(FORGE);
  mm_node gold = node("gold");
  OK(mm_world_set(world, gold, MM_NO_INSTANCE, 90));
  OK(mm_world_add(world, gold, MM_NO_INSTANCE, -5));
  FAILS(world, mm_world_add(world, gold, MM_NO_INSTANCE, 16), MM_ERROR_OUT_OF_BOUNDS,
        "`gold` cannot hold 101");
  FAILS(world, mm_world_set(world, node("mine"), MM_NO_INSTANCE, 1), MM_ERROR_NOT_POOL, "`mine`");
  EQUAL(value(world, "gold"), 85);
  CONTAINS(mm_world_error(world, NULL), "`mine`");
  mm_world_free(world);
}

static void a_refusal_is_a_result(void) {
  mm_world *world = start("pool gold  pool shops  user converter buy  gold -1 / shops-> buy");
  mm_node smith = node("smith"), end;
  mm_refusal refusal;
  uint32_t fired, can;
  OK(mm_world_fire(world, node("buy"), MM_NO_INSTANCE, 1, &fired));
  OK(mm_world_refusal(world, &refusal, sizeof refusal));
  CHECK(fired == 0 && refusal.reason == MM_REASON_UNDEFINED);
  mm_world_free(world);

  world = start(FORGE);
  OK(mm_world_set(world, node("gold"), MM_NO_INSTANCE, 24));
  OK(mm_world_fire(world, smith, MM_NO_INSTANCE, 5, &fired));
  EQUAL(fired, 2);
  OK(mm_world_refusal(world, &refusal, sizeof refusal));
  CHECK(refusal.reason == MM_REASON_LACKING && refusal.node == node("gold") && refusal.amount == 6);
  CONTAINS(refusal.text.data, "`gold` lacks 6");

  step(world, 2);
  OK(mm_world_can_fire(world, smith, MM_NO_INSTANCE, &can));
  OK(mm_world_refusal(world, &refusal, sizeof refusal));
  CHECK(can == 1 && refusal.reason == MM_REASON_NONE);
  FAILS(world, mm_world_activate(world, node("mine"), MM_NO_INSTANCE), MM_ERROR_NOT_USER, "`mine`");

  OK(mm_world_activate(world, smith, MM_NO_INSTANCE));
  step(world, 1);
  OK(mm_world_ended(world, &end));
  EQUAL(end, node("won"));
  OK(mm_world_can_fire(world, smith, MM_NO_INSTANCE, &can));
  OK(mm_world_refusal(world, &refusal, sizeof refusal));
  CHECK(can == 0 && refusal.reason == MM_REASON_ENDED);
  mm_world_free(world);
}

static void advance_clone_and_reset_agree_with_stepping(void) {
  mm_world *world = start("auto source mine  pool gold  mine -3 dice-> gold"), *copy;
  uint64_t done;
  OK(mm_world_clone(world, &copy));
  step(world, 100);
  // So few steps are never skipped, so each costs 1.
  OK(mm_world_advance(copy, 12, 7, &done));
  EQUAL(done, 7);
  OK(mm_world_advance(copy, 93, MM_UNLIMITED, NULL));
  EQUAL(hash_of(copy), hash_of(world));
  for (uint64_t seed = 0; seed < 2; seed++) {
    OK(mm_world_reset(copy, seed));
    step(copy, 100);
    EQUAL(hash_of(copy) == hash_of(world), seed == 0);
  }
  mm_world_free(world);
  mm_world_free(copy);
}

static void options_take_effect(void) {
  mm_program *program = compile("pool crowd of Person at 1000  Person() { pool age }");
  mm_world *world = NULL;
  mm_report *report;
  mm_options options, in_force;
  OK(mm_options_init(&options, sizeof options));
  options.memory_budget = 100;
  EQUAL(mm_world_new(program, &options, &world, &report), MM_ERROR_OVER_BUDGET);
  CHECK(world == NULL);
  CONTAINS(mm_report_text(report, NULL), "budget");
  mm_report_free(report);

  options.memory_budget = 1000000;
  options.seed = 7;
  options.policy = MM_POLICY_ORDERED;
  options.event_capacity = 5;
  OK(mm_world_new(program, &options, &world, NULL));
  OK(mm_world_options(world, &in_force, sizeof in_force));
  EQUAL(memcmp(&options, &in_force, sizeof options), 0);
  CHECK(mm_world_program(world) == program);
  mm_world_free(world);
  mm_program_free(program);
}

void test_play(void) {
  values_follow_the_steps();
  pools_keep_their_bounds();
  a_refusal_is_a_result();
  advance_clone_and_reset_agree_with_stepping();
  options_take_effect();
}
