/* Steps, waves and checks. A truth has all bits set or none, and a rate below 0 is out of range. */

INLINE int64_t at_most(int64_t a, int64_t b) { return -(int64_t)(a <= b); }
INLINE int64_t differs(int64_t a, int64_t b) { return -(int64_t)(a != b); }
INLINE int64_t is_met_by(int64_t rate, int64_t moved) { return -(int64_t)(rate >= 0 && (uint64_t)rate <= (uint64_t)moved); }
INLINE int64_t minus(int64_t a, int64_t b) { return (int64_t)((uint64_t)a - (uint64_t)b); }
INLINE int64_t plus(int64_t a, int64_t b) { return (int64_t)((uint64_t)a + (uint64_t)b); }
INLINE int64_t plus_rates(int64_t a, int64_t b) { return (uint64_t)plus(a, b) < (uint64_t)a ? -1 : plus(a, b); }
INLINE int64_t greatest_or_poison(int64_t a, int64_t b) { return a == POISON || b == POISON ? POISON : greatest(a, b); }
INLINE int64_t floor_or_poison(int64_t a, int64_t b) { return a == POISON || b <= 0 ? POISON : floor_of(a, b); }
INLINE int64_t product_or_poison(int64_t a, int64_t b) {
  int64_t product;
  return a == POISON || b == POISON || multiply(a, b, &product) ? POISON : product;
}

INLINE int64_t rate_of(int64_t above, int64_t below) { return (int64_t)((uint64_t)greatest(above, 0) / (uint64_t)below); }

/* The fraction of a rate in the units of a remainder, rounded up. */
INLINE int64_t units_of(int64_t above, int64_t below) {
  uint64_t divisor = (uint64_t)below, rest = (uint64_t)greatest(above, 0) % divisor;
  return (int64_t)(rest * (CARRY_UNITS / divisor) + (rest * (CARRY_UNITS % divisor) + divisor - 1) / divisor);
}

INLINE void set_flag(uint8_t *flags, int mask, int64_t is_on) { *flags = (uint8_t)(is_on ? *flags | mask : *flags & ~mask); }

INLINE uint64_t mix(uint64_t word) {
  word = (word ^ word >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
  word = (word ^ word >> 27) * UINT64_C(0x94d049bb133111eb);
  return word ^ word >> 31;
}

INLINE uint64_t chain(uint64_t hash, uint64_t word) { return mix((hash + UINT64_C(0x9e3779b97f4a7c15)) ^ word); }
INLINE uint64_t moment_of(const StepHost *h) { return chain(chain(chain(0, h->seed), h->waves), h->step); }

/* Under `fair`, the lowest lot goes first. */
INLINE int64_t lot_of(uint64_t moment, uint64_t key, uint64_t instance) {
  uint64_t hash = mix(moment ^ key);
  uint32_t lot = (uint32_t)(instance ^ instance >> 32 ^ hash) * UINT32_C(0x9e3779b1);
  lot = ((lot ^ lot >> 16) + (uint32_t)(hash >> 32)) * UINT32_C(0x21f0aaad);
  lot = (lot ^ lot >> 15) * UINT32_C(0x735a2d97);
  return lot ^ lot >> 15;
}
