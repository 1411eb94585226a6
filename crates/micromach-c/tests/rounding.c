// The floating-point modes of the game's thread have no effect on a run.
#include <fenv.h>
#if defined(__x86_64__) || defined(_M_X64)
#include <xmmintrin.h>
#define FLUSH_TO_ZERO 0x8000U
#define DENORMALS_ARE_ZERO 0x0040U
#endif

#include "check.h"

// Each rate is scaled so that the last bits of an inexact number reach an amount.
static const char *const INEXACT =
    "auto source clock  pool time at 2  clock --> time\n"
    "let growth = 1.07 ^ (time / 3)\n"
    "let tiny = 0.5 ^ (1030.5 + time / 100)\n"
    "auto source a  pool powers  a -growth * 1e15-> powers\n"
    "auto source b  pool roots  b -sqrt(time) * 1e16-> roots\n"
    "auto source c  pool logs  c -ln(time) / 7 * 1e17-> logs\n"
    "auto source d  pool carried  d -carry sqrt(time) / 3 + ln(10)-> carried\n"
    "auto source e  pool constant  e -(sqrt(2) + 3 ^ 0.1) * 1e16-> constant\n"
    "auto source f  pool small  f -tiny * 2 ^ 515.25 * 2 ^ 515.25 * 1e16-> small\n"
    "auto source g  pool luck  g -if(chance(1 / sqrt(time)), 1, 0)-> luck\n"
    "pool towers of Tower at 9\n"
    "Tower() { pool xp at 1  auto source drill  drill -carry sqrt(xp) * 1.1 + 1..3-> xp }\n";

typedef struct {
  uint64_t fingerprint, hash, growth;
} outcome;

static outcome play(void) {
  mm_world *world = start(INEXACT);
  outcome result;
  double growth;
  step(world, 20);
  OK(mm_world_advance(world, 40, MM_UNLIMITED, NULL));
  OK(mm_world_get_real(world, node("growth"), MM_NO_INSTANCE, &growth));
  CHECK(value(world, "small") > 0);
  memcpy(&result.growth, &growth, sizeof growth);
  result.fingerprint = mm_program_fingerprint(mm_world_program(world));
  result.hash = hash_of(world);
  mm_world_free(world);
  return result;
}

static void check_same(outcome found, outcome expected) {
  EQUAL(found.fingerprint, expected.fingerprint);
  EQUAL(found.hash, expected.hash);
  EQUAL(found.growth, expected.growth);
}

void test_rounding(void) {
  const int modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO, FE_TONEAREST};
  const outcome expected = play();
  for (size_t index = 0; index < sizeof modes / sizeof *modes; index++) {
    EQUAL(fesetround(modes[index]), 0);
    check_same(play(), expected);
    EQUAL(fegetround(), modes[index]);
#ifdef FLUSH_TO_ZERO
    const unsigned before = _mm_getcsr();
    _mm_setcsr(before | FLUSH_TO_ZERO | DENORMALS_ARE_ZERO);
    check_same(play(), expected);
    _mm_setcsr(before);
#endif
  }
}
