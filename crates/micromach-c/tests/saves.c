// Saves, reload and rollback.
#include <stdlib.h>

#include "check.h"

static const char *const OLD = "auto source mine  pool gold  mine -3 dice-> gold  pool wood at 4\n"
                               "pool towers of Tower  Tower() { pool xp at 2 }";
static const char *const NEW = "auto source mine  pool coins was gold  mine --> coins  pool gems at 7\n"
                               "pool towers of Tower  Tower() { pool xp at 2 }";

typedef mm_status (*copy_call)(mm_world *, void *, uint64_t, uint64_t *);

// A buffer of exactly the size asked for, so that Valgrind sees any overrun.
static unsigned char *copy_state(mm_world *world, copy_call copy, uint64_t *size) {
  EQUAL(copy(world, NULL, 0, size), MM_ERROR_BUFFER_TOO_SMALL);
  unsigned char *bytes = malloc(*size);
  EQUAL(copy(world, bytes, *size - 1, size), MM_ERROR_BUFFER_TOO_SMALL);
  OK(copy(world, bytes, *size, size));
  return bytes;
}

static void check_carried_over(mm_world *world, mm_report *report, int64_t gold, mm_instance tower) {
  mm_change changes[4];
  uint32_t count;
  uint64_t tag;
  OK(mm_report_changes(report, changes, 4, sizeof *changes, &count));
  EQUAL(count, 3);
  CHECK(changes[0].kind == MM_CHANGE_PARKED && changes[0].amount == 4);
  CHECK(changes[1].kind == MM_CHANGE_RENAMED && changes[1].amount == gold);
  CHECK(changes[2].kind == MM_CHANGE_ADDED && changes[2].amount == 7);
  CONTAINS(changes[1].old_path.data, "gold");
  CONTAINS(changes[1].path.data, "coins");
  CONTAINS(mm_report_text(report, NULL), changes[2].text.data);
  EQUAL(value(world, "coins"), gold);
  OK(mm_world_get_tag(world, tower, &tag));
  EQUAL(tag, 77);
  mm_report_free(report);
}

static void load_and_reload_carry_state_over_alike(void) {
  mm_world *world = start(OLD), *later = start(NEW);
  mm_program *program = compile(NEW);
  mm_instance tower;
  mm_report *report;
  uint64_t size;
  step(world, 5);
  OK(mm_world_spawn(world, node("towers"), MM_NO_INSTANCE, 77, &tower));
  int64_t gold = value(world, "gold");
  unsigned char *save = copy_state(world, mm_world_save, &size);

  OK(mm_world_load(later, save, size, &report));
  check_carried_over(later, report, gold, tower);
  OK(mm_world_reload(world, program, &report));
  CHECK(mm_world_program(world) == program);
  mm_program_free(program);
  check_carried_over(world, report, gold, tower);
  OK(mm_world_reload(world, mm_world_program(world), NULL));
  EQUAL(hash_of(world), hash_of(later));
  free(save);
  mm_world_free(world);
  mm_world_free(later);
}

static void a_bad_save_changes_nothing(void) {
  mm_world *world = start(OLD);
  mm_report *report = NULL;
  uint64_t size;
  unsigned char *save = copy_state(world, mm_world_save, &size);
  step(world, 5);
  uint64_t before = hash_of(world);
  FAILS(world, mm_world_load(world, save, size - 1, &report), MM_ERROR_BAD_SAVE, "cut short");
  FAILS(world, mm_world_load(world, OLD, strlen(OLD), &report), MM_ERROR_BAD_SAVE, "not a");
  for (uint64_t index = 0; index < size; index++) {
    save[index] ^= 0x10;
    mm_status status = mm_world_load(world, save, size, &report);
    CHECK(status == MM_ERROR_BAD_SAVE || status == MM_ERROR_NEWER_SAVE);
    save[index] ^= 0x10;
  }
  CHECK(report == NULL);
  EQUAL(hash_of(world), before);
  free(save);
  mm_world_free(world);
}

static mm_report *reloaded(mm_world *world, const char *model) {
  mm_program *program = compile(model);
  mm_report *report;
  OK(mm_world_reload(world, program, &report));
  mm_program_free(program);
  return report;
}

static void check_only_change(mm_report *report, uint32_t kind, int64_t amount) {
  mm_change change;
  uint32_t count;
  OK(mm_report_changes(report, &change, 1, sizeof change, &count));
  EQUAL(count, 1);
  EQUAL(change.kind, kind);
  EQUAL(change.amount, amount);
  mm_report_free(report);
}

static void each_kind_of_change_has_its_number(void) {
  mm_world *world = start("pool gold  pool gems");
  OK(mm_world_set(world, node("gems"), MM_NO_INSTANCE, 5));
  check_only_change(reloaded(world, "pool gold"), MM_CHANGE_PARKED, 5);
  check_only_change(reloaded(world, "pool gold  pool gems"), MM_CHANGE_RETURNED, 5);
  check_only_change(reloaded(world, "pool gold  pool gems at 6 min 6"), MM_CHANGE_BELOW_MIN, 5);
  check_only_change(reloaded(world, "pool gold  delay gems by 2"), MM_CHANGE_CONVERTED, 5);
  mm_world_free(world);
}

static void what_is_parked_is_listed_and_forgotten(void) {
  mm_world *world = start("pool gold  pool gems at 5  pool wood at 4");
  mm_parked parked[2];
  uint32_t count, forgotten;
  mm_report_free(reloaded(world, "pool gold"));
  EQUAL(mm_world_parked(world, NULL, 0, 0, &count), MM_ERROR_BUFFER_TOO_SMALL);
  EQUAL(count, 2);
  OK(mm_world_parked(world, parked, 2, sizeof *parked, &count));
  CHECK(parked[0].amount == 5 && parked[1].amount == 4);
  OK(mm_world_forget(world, parked[0].path.data, parked[0].path.length, &forgotten));
  EQUAL(forgotten, 1);
  CONTAINS(parked[1].text.data, "wood");
  OK(mm_world_forget(world, "gems", MM_NUL_TERMINATED, &forgotten));
  OK(mm_world_parked(world, parked, 2, sizeof *parked, &count));
  CHECK(forgotten == 0 && count == 1 && strcmp(parked[0].path.data, "wood") == 0);
  OK(mm_world_forget_all(world));
  OK(mm_world_parked(world, NULL, 0, 0, &count));
  EQUAL(count, 0);
  mm_world_free(world);
}

static void another_games_save_is_refused(void) {
  mm_world *world = start(OLD), *other = start("pool stars at 3"), *made = NULL;
  uint64_t size, before = hash_of(other);
  unsigned char *save = copy_state(world, mm_world_save, &size);
  FAILS(other, mm_world_load(other, save, size, NULL), MM_ERROR_FOREIGN_SAVE, "another game");
  EQUAL(mm_world_from_save(mm_world_program(other), save, size, MM_DEFAULT, MM_DEFAULT, &made, NULL),
        MM_ERROR_FOREIGN_SAVE);
  CHECK(made == NULL && hash_of(other) == before);
  free(save);
  mm_world_free(world);
  mm_world_free(other);
}

static void check_options_and_free(mm_world *world, uint64_t memory_budget, uint32_t event_capacity) {
  mm_options options;
  OK(mm_world_options(world, &options, sizeof options));
  EQUAL(options.seed, 9);
  EQUAL(options.memory_budget, memory_budget);
  EQUAL(options.event_capacity, event_capacity);
  mm_world_free(world);
}

static void the_memory_budget_is_the_games_choice(void) {
  mm_program *program = compile(OLD);
  mm_world *world;
  mm_options options;
  uint64_t size;
  OK(mm_options_init(&options, sizeof options));
  const uint64_t usual = options.memory_budget;
  options.memory_budget = 5000;
  options.seed = 9;
  OK(mm_world_new(program, &options, &world, NULL));
  unsigned char *save = copy_state(world, mm_world_save, &size);
  mm_world_free(world);

  world = start(OLD);
  OK(mm_world_load(world, save, size, NULL));
  check_options_and_free(world, usual, 1024);
  OK(mm_world_from_save(program, save, size, MM_DEFAULT, MM_DEFAULT, &world, NULL));
  check_options_and_free(world, usual, 1024);
  OK(mm_world_from_save(program, save, size, 7000, 5, &world, NULL));
  check_options_and_free(world, 7000, 5);
  EQUAL(mm_world_from_save(program, save, size, 1, MM_DEFAULT, &world, NULL), MM_ERROR_OVER_BUDGET);
  free(save);
  mm_program_free(program);
}

static void a_replay_repeats_rolls_and_handles(void) {
  mm_world *world = start(OLD), *other = start(NEW);
  mm_instance tower, again;
  uint64_t size;
  unsigned char *snapshot = copy_state(world, mm_world_snapshot, &size);
  OK(mm_world_spawn(world, node("towers"), MM_NO_INSTANCE, 0, &tower));
  step(world, 9);
  uint64_t ahead = hash_of(world);

  FAILS(other, mm_world_restore(other, snapshot, size), MM_ERROR_BAD_SNAPSHOT, "another program");
  EQUAL(mm_world_restore(world, snapshot, size - 1), MM_ERROR_BAD_SNAPSHOT);
  EQUAL(hash_of(world), ahead);

  OK(mm_world_restore(world, snapshot, size));
  EQUAL(next_event(world).kind, 0);
  EQUAL(mm_world_despawn(world, tower), MM_ERROR_UNKNOWN_INSTANCE);
  OK(mm_world_spawn(world, node("towers"), MM_NO_INSTANCE, 1, &again));
  step(world, 9);
  EQUAL(again, tower);
  EQUAL(hash_of(world), ahead);
  free(snapshot);
  mm_world_free(world);
  mm_world_free(other);
}

void test_saves(void) {
  load_and_reload_carry_state_over_alike();
  a_bad_save_changes_nothing();
  each_kind_of_change_has_its_number();
  what_is_parked_is_listed_and_forgotten();
  another_games_save_is_refused();
  the_memory_budget_is_the_games_choice();
  a_replay_repeats_rolls_and_handles();
}
