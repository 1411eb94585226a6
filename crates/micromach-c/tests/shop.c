// What a game's screens ask for: totals, quotes, transactions, overrides and first values.
#include <math.h>

#include "check.h"

static const char *const SHOP = "let wage = 3  auto any source mine  pool gold max 100  mine -wage-> gold\n"
                                "pool picks  user action buy { gold -10 + picks-> drain  source --> picks }\n"
                                "pool gems  user action dig { source -1..6-> gems }\n";

static mm_world *start_with_totals(void) {
  mm_program *plain = compile(SHOP), *counting;
  mm_node gold = node("gold");
  mm_world *world;
  OK(mm_program_with_totals(plain, &gold, 1, &counting, NULL));
  CHECK(mm_program_fingerprint(counting) == mm_program_fingerprint(plain));
  OK(mm_world_new(counting, NULL, &world, NULL));
  mm_program_free(plain);
  mm_program_free(counting);
  return world;
}

static mm_total total_of(mm_world *world, uint32_t period) {
  mm_total total;
  OK(mm_world_total(world, node("gold"), period, &total, sizeof total));
  return total;
}

static void totals_tell_what_happened_while_away(void) {
  mm_world *world = start_with_totals();
  mm_total causes[8];
  uint32_t count, found = 0;
  OK(mm_world_advance(world, 1000, MM_UNLIMITED, NULL));
  OK(mm_world_fire(world, node("buy"), MM_NO_INSTANCE, 2, NULL));
  step(world, 1);

  mm_total running = total_of(world, MM_PERIOD_RUNNING);
  CHECK(running.earned.whole == 103 && running.spent.whole == 21 && running.lost.whole == 2900);
  CHECK(running.lost.big.exponent == 3 && fabs(running.lost.big.mantissa - 2.9) < 1e-15);
  EQUAL(total_of(world, MM_PERIOD_LAST_STEP).earned.whole, 3);
  EQUAL(total_of(world, MM_PERIOD_LAST_FIRING).spent.whole, 21);
  OK(mm_world_totals(world, node("gold"), MM_PERIOD_RUNNING, causes, 8, sizeof *causes, &count));
  for (const mm_total *it = causes; it < causes + count; it++) {
    found += it->cause == node("mine") && it->earned.whole == 103;
    found += it->cause == node("buy") && it->spent.whole == 21;
  }
  EQUAL(found, 2);

  OK(mm_world_clear_totals(world));
  EQUAL(total_of(world, MM_PERIOD_RUNNING).earned.whole, 0);
  FAILS(world, mm_world_total(world, node("gems"), 0, causes, sizeof *causes), MM_ERROR_NO_TOTALS, "`gems`");
  FAILS(world, mm_world_total(world, node("gold"), 3, causes, sizeof *causes), MM_ERROR_INVALID_ARGUMENT,
        "`period`");
  mm_world_free(world);
}

static void a_button_is_labelled_without_a_change(void) {
  mm_world *world = start(SHOP);
  mm_node buy = node("buy");
  mm_quote_line lines[4];
  mm_refusal refusal;
  uint32_t possible, count, found;
  uint64_t wait;
  OK(mm_world_steps_until(world, buy, MM_NO_INSTANCE, NULL, 0, 3, MM_UNLIMITED, &wait, &found));
  CHECK(!found && wait == 3);
  OK(mm_world_steps_until(world, buy, MM_NO_INSTANCE, NULL, 0, 99, MM_UNLIMITED, &wait, &found));
  CHECK(found && wait == 4);
  step(world, 8);
  uint64_t before = hash_of(world);

  OK(mm_world_count_firings(world, buy, MM_NO_INSTANCE, NULL, 0, INT32_MAX, &possible));
  EQUAL(possible, 2);
  EQUAL(mm_world_quote(world, buy, MM_NO_INSTANCE, NULL, 0, 3, NULL, NULL, 0, 0, &count),
        MM_ERROR_BUFFER_TOO_SMALL);
  EQUAL(count, 2);
  OK(mm_world_quote(world, buy, MM_NO_INSTANCE, NULL, 0, 3, &possible, lines, 4, sizeof *lines, &count));
  CHECK(possible == 2 && lines[0].pool == node("gold") && lines[1].pool == node("picks"));
  CHECK(lines[0].taken.least.whole == 33 && lines[0].taken.most.whole == 33);
  EQUAL(lines[1].given.least.whole, 3);
  OK(mm_world_refusal(world, &refusal, sizeof refusal));
  CONTAINS(refusal.text.data, "`gold` lacks 9");

  OK(mm_world_quote(world, node("dig"), MM_NO_INSTANCE, NULL, 0, 2, NULL, lines, 4, sizeof *lines, &count));
  CHECK(count == 1 && lines->given.least.whole == 2 && lines->given.most.whole == 12);
  EQUAL(hash_of(world), before);
  mm_world_free(world);
}

static void a_transaction_stands_or_leaves_nothing(void) {
  mm_world *world = start_with_totals();
  OK(mm_world_watch(world, node("gold")));
  uint64_t before = hash_of(world);
  FAILS(world, mm_world_commit(world), MM_ERROR_NO_TRANSACTION, "no transaction");
  for (int stands = 0; stands < 2; stands++) {
    EQUAL(hash_of(world), before);
    EQUAL(total_of(world, MM_PERIOD_RUNNING).spent.whole, 0);
    EQUAL(next_event(world).kind, 0);
    OK(mm_world_begin(world));
    OK(mm_world_add(world, node("gold"), MM_NO_INSTANCE, 25));
    OK(mm_world_fire(world, node("buy"), MM_NO_INSTANCE, 1, NULL));
    FAILS(world, mm_world_begin(world), MM_ERROR_IN_TRANSACTION, "transaction");
    FAILS(world, mm_world_reset(world, 1), MM_ERROR_IN_TRANSACTION, "transaction");
    EQUAL(next_event(world).kind, 0);
    OK(stands ? mm_world_commit(world) : mm_world_undo(world));
  }
  mm_event change = next_event(world);
  CHECK(change.kind == MM_EVENT_CHANGED && change.old_value == 0 && change.new_value == 15);
  EQUAL(total_of(world, MM_PERIOD_RUNNING).spent.whole, 10);
  mm_world_free(world);
}

static void overrides_give_another_program(void) {
  mm_world *world = start_with_totals();
  const mm_program *usual = mm_world_program(world);
  mm_override changes[] = {{"wage", "7", MM_NUL_TERMINATED, MM_NUL_TERMINATED}, {"wages", "7", 5, 1}};
  mm_program *weekend = NULL;
  mm_report *report;
  EQUAL(mm_program_with_overrides(usual, changes, 2, &weekend, &report), MM_ERROR_BAD_OVERRIDE);
  CONTAINS(mm_report_text(report, NULL), "cannot override `wages`");
  CHECK(weekend == NULL);
  mm_report_free(report);

  OK(mm_program_with_overrides(usual, changes, 1, &weekend, NULL));
  CHECK(mm_program_fingerprint(weekend) != mm_program_fingerprint(usual));
  step(world, 1);
  OK(mm_world_reload(world, weekend, NULL));
  step(world, 1);
  EQUAL(value(world, "gold"), 10);
  EQUAL(total_of(world, MM_PERIOD_RUNNING).earned.whole, 10);
  mm_program_free(weekend);
  mm_world_free(world);
}

static void an_entity_gets_an_instance_with_its_own_values(void) {
  mm_world *world = start(FORGE);
  mm_node towers = node("towers");
  mm_first first = {node("gold"), 40, {0, 0, 0}};
  mm_instance made, found;
  FAILS(world, mm_world_spawn_with(world, towers, MM_NO_INSTANCE, 77, &first, 1, &made), MM_ERROR_NOT_MEMBER,
        "`gold`");
  EQUAL(value(world, "towers"), 0);
  first.member = node("towers.xp");
  OK(mm_world_spawn_with(world, towers, MM_NO_INSTANCE, 77, &first, 1, &made));
  OK(mm_world_find_tag(world, towers, 77, &found));
  CHECK(found == made);
  OK(mm_world_find_tag(world, towers, 78, &found));
  EQUAL(found, MM_NO_INSTANCE);

  int64_t xp;
  OK(mm_world_get(world, first.member, made, &xp));
  EQUAL(xp, 40);
  first.amount_big.mantissa = 1;
  FAILS(world, mm_world_spawn_with(world, towers, MM_NO_INSTANCE, 78, &first, 1, NULL),
        MM_ERROR_INVALID_ARGUMENT, "both");
  mm_world_free(world);
}

void test_shop(void) {
  totals_tell_what_happened_while_away();
  a_button_is_labelled_without_a_change();
  a_transaction_stands_or_leaves_nothing();
  overrides_give_another_program();
  an_entity_gets_an_instance_with_its_own_values();
}
