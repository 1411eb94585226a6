// Plays the clicker, whose buildings come from a CSV file: spends a gift in its shop, and lets time pass.
// `examples/c/run --clicker` builds and runs this.
#include <stdio.h>
#include <stdlib.h>

#include "start.h"

enum { MOST_BUILDINGS = 256, STEPS_IN_A_MINUTE = 1200 };

static void show(mm_world *world, const char *when, const char *pool) {
  mm_big amount;
  must(world, mm_world_get_big(world, node(pool), MM_NO_INSTANCE, &amount));
  printf("%s: %.3fe%lld %s\n", when, amount.mantissa, (long long)amount.exponent, pool);
}

// `building` is a member of the family `shop`, such as `shop.kiln`.
static void buy(mm_world *world, const char *building, int count) {
  const mm_argument how_many = {count, MM_NO_INSTANCE};
  char action[200];
  uint32_t fired;
  mm_refusal refusal;
  snprintf(action, sizeof action, "%s.buy", building);
  must(world, mm_world_fire_with(world, node(action), MM_NO_INSTANCE, &how_many, 1, 1, &fired));
  must(world, mm_world_refusal(world, &refusal, sizeof refusal));
  printf("%d of %s: %s\n", count, building, fired ? "bought" : refusal.text.data);
}

int main(int argc, char **argv) {
  const mm_big gift = {2.5, 24, 0};
  mm_text shop[MOST_BUILDINGS];
  uint32_t count = 0;
  uint64_t taken;
  mm_world *world = start(argc > 1 ? argv[1] : "examples/clicker/clicker.mm");
  if (!world) return EXIT_FAILURE;
  const mm_status status =
      mm_program_members(mm_world_program(world), node("shop"), shop, MOST_BUILDINGS, sizeof *shop, &count);
  if (status != MM_OK) {
    fprintf(stderr, "cannot list the family `shop`: %s\n", mm_status_text(status));
    mm_world_free(world);
    return EXIT_FAILURE;
  }

  must(world, mm_world_add_big(world, node("sparks"), MM_NO_INSTANCE, &gift));
  show(world, "with the gift", "sparks");
  for (uint32_t index = 0; index < count; index++) buy(world, shop[index].data, 10);
  show(world, "after shopping", "sparks");
  must(world, mm_world_advance(world, STEPS_IN_A_MINUTE, MM_UNLIMITED, &taken));
  show(world, "a minute later", "earned");
  mm_world_free(world);
  return EXIT_SUCCESS;
}
