// Tying entities to instances.
#include "check.h"

static void a_handle_lasts_as_long_as_its_instance(void) {
  mm_world *world = start(FORGE);
  mm_node towers = node("towers"), xp = node("towers.xp");
  mm_instance first, second, listed[4];
  uint64_t tag, number;
  uint32_t count;
  int64_t found;
  OK(mm_world_spawn(world, towers, MM_NO_INSTANCE, 11, &first));
  OK(mm_world_spawn(world, towers, MM_NO_INSTANCE, 22, &second));
  OK(mm_world_set(world, xp, second, 5));
  OK(mm_world_despawn(world, first));
  OK(mm_world_instances(world, towers, MM_NO_INSTANCE, listed, 4, 8, &count));
  CHECK(count == 1 && listed[0] == second);
  OK(mm_world_get_tag(world, second, &tag));
  EQUAL(tag, 22);
  OK(mm_world_instance_number(world, second, &number));
  EQUAL(number, 2);
  EQUAL(value(world, "towers[2].xp"), 5);

  FAILS(world, mm_world_get(world, xp, first, &found), MM_ERROR_UNKNOWN_INSTANCE, "has ended");
  FAILS(world, mm_world_get(world, xp, MM_NO_INSTANCE, &found), MM_ERROR_NEEDS_INSTANCE, "`towers.xp`");
  FAILS(world, mm_world_set_tag(world, MM_NO_INSTANCE, 1), MM_ERROR_UNKNOWN_INSTANCE, "MM_NO_INSTANCE");
  FAILS(world, mm_world_reserve(world, node("gold"), 9), MM_ERROR_NOT_INSTANCE_POOL, "`gold`");
  OK(mm_world_set(world, towers, MM_NO_INSTANCE, 4));
  FAILS(world, mm_world_spawn(world, towers, MM_NO_INSTANCE, 0, NULL), MM_ERROR_OUT_OF_BOUNDS, "max is 4");
  mm_world_free(world);
}

static void members_are_read_into_a_games_own_structs(void) {
  mm_world *world = start(FORGE);
  struct {
    mm_instance instance;
    int64_t xp, own, rank;
  } towers[3] = {{0, 0, 7, 0}, {0, 0, 7, 0}, {0, 0, 7, 0}};
  int64_t packed[3] = {-1, -1, -1};
  uint32_t count;
  OK(mm_world_get_all(world, node("towers.xp"), NULL, 0, 0, &count));
  EQUAL(count, 0);
  for (int made = 0; made < 3; made++) {
    OK(mm_world_spawn(world, node("towers"), MM_NO_INSTANCE, 0, NULL));
    step(world, 1);
  }
  EQUAL(mm_world_get_all(world, node("towers.xp"), packed, 2, 8, &count), MM_ERROR_BUFFER_TOO_SMALL);
  CHECK(count == 3 && packed[0] == -1);
  OK(mm_world_get_all(world, node("towers.xp"), packed, 3, 8, &count));
  OK(mm_world_instances(world, node("towers"), MM_NO_INSTANCE, &towers->instance, 3, sizeof *towers, &count));
  OK(mm_world_get_all(world, node("towers.xp"), &towers->xp, 3, sizeof *towers, &count));
  OK(mm_world_get_all(world, node("towers.rank"), &towers->rank, 3, sizeof *towers, &count));
  for (int index = 0; index < 3; index++) {
    int64_t xp;
    OK(mm_world_get(world, node("towers.xp"), towers[index].instance, &xp));
    CHECK(xp == 3 - index && packed[index] == xp && towers[index].xp == xp);
    CHECK(towers[index].rank == 10 * xp && towers[index].own == 7);
  }
  mm_world_free(world);
}

static void pools_nest(void) {
  mm_world *world =
      start("pool camps of Camp at 2  Camp() { pool tents of Tent at 1 }  Tent() { pool beds }");
  mm_node tents = node("camps.tents");
  mm_instance camps[2], all[3], tent, outer;
  uint32_t count;
  OK(mm_world_instances(world, node("camps"), MM_NO_INSTANCE, camps, 2, 8, &count));
  OK(mm_world_spawn(world, tents, camps[0], 0, &tent));
  OK(mm_world_outer_instance(world, tent, &outer));
  EQUAL(outer, camps[0]);
  OK(mm_world_instances(world, tents, MM_NO_INSTANCE, all, 3, 8, &count));
  CHECK(count == 3 && all[1] == tent);
  OK(mm_world_despawn(world, camps[0]));
  EQUAL(mm_world_despawn(world, tent), MM_ERROR_UNKNOWN_INSTANCE);
  mm_world_free(world);
}

void test_instances(void) {
  a_handle_lasts_as_long_as_its_instance();
  members_are_read_into_a_games_own_structs();
  pools_nest();
}
