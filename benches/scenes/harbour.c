/* harbour.mm as a game would write it, ordered policy. Usage: PROGRAM STEPS */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static inline int64_t min(int64_t a, int64_t b) { return a < b ? a : b; }

struct {
  int64_t clock, crews, fish, kippers, timber, boats, coin, swell, salt;
  /* What has taken its inputs, and delivers in the next step. */
  int smoked, traded, built, hired, stormed;
} s = {.crews = 4};

__attribute__((noinline)) void step(void) {
  s.clock++;
  int64_t haul = 2 * s.crews + 9, stolen = s.fish / 10, dried = 1 + s.crews / 10, eaten = s.crews / 3 + 1;
  int64_t dues = s.boats / 2, wind = 1 + s.coin / 50, drowned = s.crews / 4, sunk = s.coin / 2;
  int may_trade = s.fish > 60, may_hire = s.boats > 2;

  int smoked = s.fish >= 6 && s.salt >= 1;
  if (smoked) s.fish -= 6, s.salt--;
  if (s.kippers >= eaten) s.kippers -= eaten;
  int traded = may_trade && s.fish >= 10;
  if (traded) s.fish -= 10;
  int built = s.timber >= 9 && s.coin >= 14;
  if (built) s.timber -= 9, s.coin -= 14;
  int hired = may_hire && s.kippers >= 8;
  if (hired) s.boats--, s.kippers -= 8;
  int stormed = s.swell >= 61;
  if (stormed) s.swell -= 61;

  s.salt = min(s.salt + dried, 40);
  s.coin -= min(dues, s.coin);
  if (s.stormed) s.crews -= drowned, s.coin -= min(sunk, s.coin);

  /* What arrives in a step cannot leave in it. */
  int64_t old_fish = s.fish;
  if (s.fish + haul <= 300) s.fish += haul;
  if (s.smoked && s.kippers + 5 <= 80) s.kippers += 5;
  if (s.traded) s.coin += 5;
  if (s.built && s.boats < 12) s.boats++;
  if (s.hired && s.crews < 30) s.crews++;
  s.swell += wind;

  if (s.clock % 5 == 0) s.fish -= min(stolen, old_fish);
  if (s.clock % 4 == 0) s.timber = min(s.timber + 7, 60);
  s.smoked = smoked, s.traded = traded, s.built = built, s.hired = hired, s.stormed = stormed;
}

int main(int argc, char **argv) {
  for (long n = argc > 1 ? atol(argv[1]) : 0; n > 0; n--) step();
  puts("step,crews,fish,kippers,timber,boats,coin,swell,salt");
  printf("%ld,%ld,%ld,%ld,%ld,%ld,%ld,%ld,%ld\n", s.clock, s.crews, s.fish, s.kippers, s.timber, s.boats, s.coin, s.swell, s.salt);
}
