// Tables, families, choices, actions with arguments and real amounts.
#include <math.h>

#include "check.h"

static const char *const SHOP =
    "table items = \"data/items.csv\"\n"
    "real pool gold at 10.5 min 0.25 max 1e500  pool plain  choice last of items\n"
    "Hero { pool xp }  pool heroes of Hero at 1\n"
    "for item in items {\n"
    "  pool stock[item]\n"
    "  user action buy[item](n in 1..9) { gold -n * item.price-> drain  source -n-> stock[item]\n"
    "    set last = item }\n"
    "}\n"
    "user action train(hero in heroes, n in 1..5) { source -n-> hero.xp  require hero.xp < 6 \"Too wise\" }\n"
    "user action rob { set gold = 0 }\n";
static const char *const ITEMS = "Item,Price\nIron Ore,0.5\nRope,4\n";

static mm_world *open_shop(void) {
  const mm_source sources[] = {{"game/shop.mm", SHOP, MM_NUL_TERMINATED, strlen(SHOP)},
                               {"game/data/items.csv", ITEMS, MM_NUL_TERMINATED, strlen(ITEMS)}};
  mm_program *program = NULL;
  mm_world *world;
  mm_report *report;
  mm_diagnostic error;
  uint32_t count;
  EQUAL(mm_program_compile(sources, 1, &program, &report), MM_ERROR_COMPILE);
  OK(mm_report_diagnostics(report, &error, 1, sizeof error, &count));
  EQUAL(strcmp(error.missing_source.data, sources[1].name), 0);
  mm_report_free(report);
  OK(mm_program_compile(sources, 2, &program, NULL));
  OK(mm_world_new(program, NULL, &world, NULL));
  mm_program_free(program);
  return world;
}

static void a_program_lists_members_keys_and_parameters(mm_world *world) {
  const mm_program *program = mm_world_program(world);
  mm_text texts[2];
  mm_parameter parameters[2];
  mm_node_info info;
  mm_node found;
  uint32_t count;
  EQUAL(mm_program_members(program, node("stock"), texts, 1, sizeof *texts, &count),
        MM_ERROR_BUFFER_TOO_SMALL);
  OK(mm_program_members(program, node("stock"), texts, 2, sizeof *texts, &count));
  CHECK(count == 2 && strcmp(texts[0].data, "stock.iron_ore") == 0);
  EQUAL(mm_program_members(program, node("gold"), texts, 2, sizeof *texts, &count), MM_ERROR_UNKNOWN_NODE);
  FAILS(world, mm_world_find(world, "stock", 5, &found, NULL), MM_ERROR_UNKNOWN_NODE, "is a family");

  OK(mm_program_keys(program, node("last"), texts, 2, sizeof *texts, &count));
  CHECK(count == 2 && strcmp(texts[1].data, "rope") == 0);
  EQUAL(mm_program_keys(program, node("gold"), texts, 2, sizeof *texts, &count), MM_ERROR_NOT_CHOICE);

  OK(mm_program_parameters(program, node("train"), parameters, 2, sizeof *parameters, &count));
  CHECK(count == 2 && parameters[0].pool == node("heroes") && strcmp(parameters[0].name.data, "hero") == 0);
  CHECK(parameters[1].pool == MM_NO_NODE && parameters[1].min == 1 && parameters[1].max == 5);
  OK(mm_program_parameters(program, node("gold"), NULL, 0, 0, &count));
  EQUAL(count, 0);

  OK(mm_program_node(program, node("gold"), &info, sizeof info));
  CHECK(info.kind == MM_KIND_POOL && (info.modifiers & MM_MODIFIER_REAL));
  OK(mm_program_node(program, node("last"), &info, sizeof info));
  EQUAL(info.kind, MM_KIND_CHOICE);
  OK(mm_program_node(program, node("buy.rope"), &info, sizeof info));
  EQUAL(info.kind, MM_KIND_ACTION);
}

static void an_action_takes_numbers(mm_world *world) {
  const mm_node buy = node("buy.rope");
  const mm_argument one = {1, MM_NO_INSTANCE}, ten = {10, MM_NO_INSTANCE};
  mm_refusal refusal;
  char key[16];
  uint32_t count;
  OK(mm_world_can_fire_with(world, buy, MM_NO_INSTANCE, &one, 1, &count));
  CHECK(count == 1 && value(world, "stock.rope") == 0);
  OK(mm_world_fire_with(world, buy, MM_NO_INSTANCE, &one, 1, 5, &count));
  OK(mm_world_refusal(world, &refusal, sizeof refusal));
  CHECK(count == 2 && refusal.reason == MM_REASON_LACKING && refusal.node == node("gold"));
  CHECK(refusal.amount == 2 && refusal.amount_big.mantissa == 1.75 && refusal.amount_big.exponent == 0);
  EQUAL(strcmp(refusal.text.data, "`gold` lacks 1.75"), 0);
  OK(mm_world_get_choice(world, node("last"), MM_NO_INSTANCE, key, sizeof key, NULL));
  CHECK(strcmp(key, "rope") == 0 && value(world, "last") == 1 && value(world, "stock.rope") == 2);

  FAILS(world, mm_world_get_choice(world, buy, 0, key, sizeof key, NULL), MM_ERROR_NOT_CHOICE, "`buy.rope`");
  FAILS(world, mm_world_fire(world, buy, 0, 1, NULL), MM_ERROR_ARGUMENT_COUNT, "1 argument");
  FAILS(world, mm_world_activate(world, buy, 0), MM_ERROR_ARGUMENT_COUNT, "1 argument");
  FAILS(world, mm_world_fire_with(world, buy, 0, &ten, 1, 1, NULL), MM_ERROR_BAD_ARGUMENT, "argument 1");
  FAILS(world, mm_world_fire_with(world, buy, 0, NULL, 1, 1, NULL), MM_ERROR_NULL_ARGUMENT, "`arguments`");
  FAILS(world, mm_world_can_fire_with(world, buy, 0, &one, (uint32_t)-1, &count), MM_ERROR_INVALID_ARGUMENT,
        "negative");
}

static void an_action_takes_instances_and_says_why_not(mm_world *world) {
  mm_argument arguments[] = {{0, MM_NO_INSTANCE}, {4, MM_NO_INSTANCE}};
  mm_refusal refusal;
  uint32_t count;
  FAILS(world, mm_world_fire_with(world, node("train"), 0, arguments, 2, 1, NULL), MM_ERROR_BAD_ARGUMENT,
        "argument 1");
  OK(mm_world_instances(world, node("heroes"), MM_NO_INSTANCE, &arguments->instance, 1, 8, &count));
  OK(mm_world_fire_with(world, node("train"), MM_NO_INSTANCE, arguments, 2, 2, &count));
  OK(mm_world_refusal(world, &refusal, sizeof refusal));
  CHECK(count == 1 && value(world, "heroes[1].xp") == 4 && refusal.reason == MM_REASON_REQUIRED);
  EQUAL(strcmp(refusal.text.data, "Too wise"), 0);
  OK(mm_world_can_fire(world, node("rob"), MM_NO_INSTANCE, &count));
  OK(mm_world_refusal(world, &refusal, sizeof refusal));
  CHECK(refusal.reason == MM_REASON_OUT_OF_BOUNDS && refusal.node == node("gold"));
}

static void a_real_amount_is_read_and_set_again_without_loss(mm_world *world) {
  const mm_node gold = node("gold");
  const mm_big more = {0.7, 400, 0}, least = {25, -2, 0}, too_much = {1, 501, 0}, no_number = {NAN, 0, 0};
  mm_big read;
  int rounded = 0;
  OK(mm_world_get_big(world, gold, MM_NO_INSTANCE, &read));
  CHECK(read.mantissa == 1.05 && read.exponent == 1 && read.rest == 0);
  for (int round = 0; round < 100; round++) {
    OK(mm_world_add_big(world, gold, MM_NO_INSTANCE, &more));
    const uint64_t before = hash_of(world);
    OK(mm_world_get_big(world, gold, MM_NO_INSTANCE, &read));
    OK(mm_world_set_big(world, gold, MM_NO_INSTANCE, &least));
    OK(mm_world_set_big(world, gold, MM_NO_INSTANCE, &read));
    EQUAL(hash_of(world), before);
    rounded += read.rest != 0;
  }
  CHECK(rounded > 0 && read.exponent == 401 && fabs(read.mantissa - 7) < 1e-9);

  FAILS(world, mm_world_set_big(world, gold, 0, &too_much), MM_ERROR_OUT_OF_BOUNDS, "more than 1e500");
  FAILS(world, mm_world_set_big(world, node("plain"), 0, &more), MM_ERROR_OUT_OF_BOUNDS, "`plain`");
  FAILS(world, mm_world_add_big(world, gold, 0, &no_number), MM_ERROR_INVALID_ARGUMENT, "not finite");
  FAILS(world, mm_world_set_big(world, gold, 0, NULL), MM_ERROR_NULL_ARGUMENT, "`amount`");
  OK(mm_world_get_capacity_big(world, gold, MM_NO_INSTANCE, &read));
  CHECK(read.mantissa == 1 && read.exponent == 500);
  OK(mm_world_get_capacity_big(world, node("plain"), MM_NO_INSTANCE, &read));
  CHECK(read.mantissa == INFINITY);
}

static void a_parked_fraction_and_key_are_told(mm_world *world) {
  mm_program *bare = compile("pool plain");
  mm_report *report;
  mm_change changes[16];
  mm_parked parked[16];
  uint32_t count;
  int found = 0;
  const mm_argument one = {1, MM_NO_INSTANCE};
  OK(mm_world_fire_with(world, node("buy.rope"), MM_NO_INSTANCE, &one, 1, 1, NULL));
  OK(mm_world_reload(world, bare, &report));
  OK(mm_report_changes(report, changes, 16, sizeof *changes, &count));
  for (const mm_change *it = changes; it < changes + count; it++)
    found += (it->amount_big.mantissa == 6.5) + (strcmp(it->key.data, "rope") == 0);
  OK(mm_world_parked(world, parked, 16, sizeof *parked, &count));
  for (const mm_parked *it = parked; it < parked + count; it++)
    found += (it->amount_big.mantissa == 6.5) + (strcmp(it->key.data, "rope") == 0);
  EQUAL(found, 4);
  mm_report_free(report);
  mm_program_free(bare);
}

void test_actions(void) {
  void (*const tests[])(mm_world *) = {a_program_lists_members_keys_and_parameters, an_action_takes_numbers,
                                       an_action_takes_instances_and_says_why_not,
                                       a_real_amount_is_read_and_set_again_without_loss,
                                       a_parked_fraction_and_key_are_told};
  for (size_t index = 0; index < sizeof tests / sizeof *tests; index++) {
    mm_world *world = open_shop();
    tests[index](world);
    mm_world_free(world);
  }
}
