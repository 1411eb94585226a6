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
  CHECK(changes[0].kind == MM_CHANGE_DROPPED && changes[0].amount == 4);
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
  a_replay_repeats_rolls_and_handles();
}
