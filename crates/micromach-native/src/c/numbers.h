/* Arithmetic. */

#if defined(__GNUC__) || defined(__clang__)
#define HAS_BUILTINS 1
#define SPARE __attribute__((unused))
#define APART SPARE static __attribute__((noinline))
#define RARELY(test) __builtin_expect(!!(test), 0)
#define ASSUME(test) do { if (!(test)) __builtin_unreachable(); } while (0)
#else
#include <math.h>
#define HAS_BUILTINS 0
#define SPARE
#define APART static
#define RARELY(test) (test)
#define ASSUME(test) (void)0
#endif

#if HAS_BUILTINS && defined(__OPTIMIZE__)
#define INLINE SPARE static inline __attribute__((always_inline))
#else
#define INLINE SPARE static inline
#endif

/* It stands for a result that did not fit. */
#define POISON INT64_MIN

/* These three tell whether the result does not fit. */
#if HAS_BUILTINS
INLINE int add(int64_t a, int64_t b, int64_t *out) { return __builtin_add_overflow(a, b, out); }
INLINE int subtract(int64_t a, int64_t b, int64_t *out) { return __builtin_sub_overflow(a, b, out); }
INLINE int multiply(int64_t a, int64_t b, int64_t *out) { return __builtin_mul_overflow(a, b, out); }
#else
INLINE int add(int64_t a, int64_t b, int64_t *out) {
  *out = (int64_t)((uint64_t)a + (uint64_t)b);
  return ((a ^ *out) & (b ^ *out)) < 0;
}
INLINE int subtract(int64_t a, int64_t b, int64_t *out) {
  *out = (int64_t)((uint64_t)a - (uint64_t)b);
  return ((a ^ b) & (a ^ *out)) < 0;
}
INLINE int multiply(int64_t a, int64_t b, int64_t *out) {
  *out = (int64_t)((uint64_t)a * (uint64_t)b);
  if (a == (int32_t)a && b == (int32_t)b) return 0;
  return a == -1 ? b == INT64_MIN : a != 0 && *out / a != b;
}
#endif

INLINE int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }
INLINE int64_t greatest(int64_t a, int64_t b) { return a > b ? a : b; }

/* In these, `below` is above 0. */
INLINE int64_t floor_of(int64_t above, int64_t below) {
  return above >= 0 ? (int64_t)((uint64_t)above / (uint64_t)below) : ~(int64_t)((uint64_t)~above / (uint64_t)below);
}
INLINE int64_t ceil_of(int64_t above, int64_t below) { return above / below + (above % below > 0); }
INLINE int64_t round_of(int64_t above, int64_t below) {
  int64_t rest = above % below;
  return above / below + (rest >= below - greatest(rest, 0)) - (-rest >= below + least(rest, 0));
}
INLINE int64_t rest_of(int64_t above, int64_t below) {
  return above >= 0 ? (int64_t)((uint64_t)above % (uint64_t)below) : below - 1 - ~above % below;
}

/* How far `high` lies above `low`, up to the most that a flow carries. */
INLINE int64_t gap(int64_t high, int64_t low) {
  uint64_t difference = (uint64_t)high - (uint64_t)low;
  return high <= low ? 0 : RARELY(difference > INT64_MAX) ? INT64_MAX : (int64_t)difference;
}

/* How much of a rate fits in that gap, and whether all of it does. A rate below 0 is out of range. */
INLINE int64_t cut_to(int64_t rate, int64_t high, int64_t low) {
  uint64_t most = (uint64_t)gap(high, low);
  return (int64_t)((uint64_t)rate < most ? (uint64_t)rate : most);
}
INLINE int fits(int64_t rate, int64_t high, int64_t low) { return (uint64_t)rate <= (uint64_t)gap(high, low); }

/* The place of the greatest key that is not above `key`, of which there is one. */
APART int64_t place_of(const int64_t *keys, int64_t count, int64_t key) {
  int64_t low = 0;
  for (; count > 1; count -= count / 2) low += keys[low + count / 2] <= key ? count / 2 : 0;
  return low;
}

/* Each operation on inexact numbers must round once, to binary64. So every operand and result passes through
   `rounded`, which the compiler cannot see into: it can neither fuse nor reorder them, whatever its flags. */

#if FLT_EVAL_METHOD == 2 || (defined(__i386__) && !defined(__SSE2_MATH__))
#error "the x87 rounds otherwise than micromach does: compile this file with -msse2 -mfpmath=sse"
#endif
#if defined(__FAST_MATH__) && !(defined(__SSE2_MATH__) || defined(__aarch64__) || defined(__wasm__))
#error "on this processor -ffast-math may estimate a quotient: compile this file with -fno-fast-math"
#endif
#if defined(_MSC_VER) && !HAS_BUILTINS
#pragma float_control(precise, on)
#endif

INLINE double rounded(double number) {
#if HAS_BUILTINS && defined(__SSE2_MATH__)
  __asm__("" : "+x"(number));
  return number;
#elif HAS_BUILTINS && defined(__aarch64__)
  __asm__("" : "+w"(number));
  return number;
#else
  volatile double kept = number;
  return kept;
#endif
}

/* For some Arm processors, -ffast-math would put estimates in the place of these two. */
INLINE double quotient(double a, double b) {
#if HAS_BUILTINS && defined(__aarch64__)
  __asm__("fdiv %d0, %d0, %d1" : "+w"(a) : "w"(b));
  return a;
#else
  return rounded(rounded(a) / rounded(b));
#endif
}

INLINE double square_root(double number) {
#if HAS_BUILTINS && defined(__aarch64__)
  __asm__("fsqrt %d0, %d0" : "+w"(number));
  return number;
#elif HAS_BUILTINS
  return rounded(__builtin_sqrt(rounded(number)));
#else
  return rounded(sqrt(number));
#endif
}

INLINE double magnitude(double number) {
#if HAS_BUILTINS
  return __builtin_fabs(number);
#else
  return fabs(number);
#endif
}

typedef union Bits {
  int64_t whole;
  double real;
} Bits;

INLINE double real_of(int64_t whole) {
  Bits bits;
  bits.whole = whole;
  return bits.real;
}

INLINE int64_t bits_of(double real) {
  Bits bits;
  bits.real = real;
  return bits.whole;
}

/* Keeps a result, and tells whether it lies beyond 2^256 or within 2^-256, where the library gives it a scale. */
INLINE int is_scaled(double result, double *out) {
  uint64_t size = (uint64_t)bits_of(*out = rounded(result)) << 1;
  if (!RARELY((size >> 53) - (1023 - 256) >= 512)) return 0;
  *out = real_of(0);
  return size != 0;
}

/* Two numbers are equal if they differ by no more than this share of the larger. A product with it is exact. */
#define TOLERANCE real_of((int64_t)(1023 - 46) << 52)

/* -1, 0 or 1. */
INLINE int compare(double a, double b) {
  double difference = rounded(a - b), larger = magnitude(a) > magnitude(b) ? magnitude(a) : magnitude(b);
  return difference < larger * -TOLERANCE ? -1 : difference > larger * TOLERANCE;
}

/* Whether `a` compares as less than a number above 0. Wherever that is in doubt, that number is the larger. */
INLINE int falls_short(double a, double positive) { return rounded(a - positive) < positive * -TOLERANCE; }
