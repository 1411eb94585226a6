/* What this file and the library share. The library takes it only if both are of one version. */

/* The rows of an instance pool. A column has `stride` places, of which `len` are in use. */
typedef struct Table {
  int64_t *cells;
  uint8_t *flags;
  int64_t stride, len;
  /* For a step: the columns of the values that pass from one loop to another. */
  int64_t *words;
  int8_t *truths;
  int64_t scratch_stride;
  /* For actions: the last serial from before this step, the rows that have ended, and the rows at the end that are
     out of order. Those are chained for each pool, by their indices plus 1. */
  int64_t last_old, ended_count, appended, chain_count;
  const uint64_t *ended;
  const uint32_t *chains, *links;
  /* Where the last search for a pool's rows ended. */
  int64_t hint;
} Table;

/* How a function has ended. After `OUT_OF_RANGE` it has done nothing, and the interpreter runs it. */
enum { FINISHED, STOPPED, OUT_OF_RANGE };

enum { ASK_INSTRUCTION, ASK_REGION, ASK_REPORTS };

typedef struct StepHost {
  /* It gives 1 if the function must stop, as a firing is refused. */
  int32_t (*ask)(struct StepHost *host, int32_t request, int64_t subject, int64_t row);
  void *answerer;
  int64_t *cells;
  uint8_t *flags;
  Table *tables;
  int64_t *registers;
  const int64_t *memos;
  uint64_t step, seed;
  int32_t has_reports;
  uint64_t waves;
} StepHost;

/* How an action or a command has ended. `UNTOUCHED` is a refusal with nothing to undo. After `RARE`, all is
   undone and the library runs the action. */
enum { DONE, UNTOUCHED, REFUSED, RARE };

enum {
  ASK_FLUSH, ASK_COMMAND, ASK_TRUTH, ASK_CUT, ASK_REAL, ASK_SET_EXACT, ASK_SET_REAL, ASK_LOWERED, ASK_FINISH,
  ASK_UNDO, ASK_COMMIT, ASK_REDO, ASK_DECLARATION, ASK_SETTLE
};

/* A fraction unless `below` is 0, and the bits of the nearest inexact number if `scale` is. */
typedef struct Number {
  int64_t above, below, real, scale;
} Number;

typedef struct Memo {
  int64_t keys[4];
  Number number;
} Memo;

/* A cell, and what it held before. */
typedef struct Change {
  int64_t *cell;
  int64_t old;
} Change;

enum { LOG_SIZE = 64 };

typedef struct ActionHost {
  int32_t (*ask)(struct ActionHost *host, int32_t request, int64_t subject, int64_t row);
  void *answerer;
  int64_t *cells;
  uint8_t *flags;
  Table *tables;
  int64_t *locals;
  const Memo *memos;
  int64_t *lulls;
  uint8_t *is_due;
  uint64_t step;
  /* The library's journal goes on in the log, which it takes over whenever it is asked. */
  uint32_t journal_len, log_len;
  uint8_t any_is_due, is_watched, needs_library, is_unsettled, is_in_agenda, has_asked;
  /* These go with some requests: the draws of the action so far, which expression of a command is meant, and an
     operand or the answer. */
  uint64_t draws;
  uint32_t nth;
  Number number;
  Change log[LOG_SIZE];
} ActionHost;

typedef int32_t (*Function)(StepHost *host);
typedef int32_t (*Action)(ActionHost *host, int64_t row);

struct mm_native {
  uint64_t version, fingerprint, host_sizes;
  /* For `ordered` and for `fair`. There are no functions for a policy that was left out. */
  uint64_t signatures[2];
  const Function *functions[2];
  const Action *actions;
  void (*agenda)(ActionHost *host);
};
