/* Actions. */

INLINE int64_t *cell(const ActionHost *h, int table, int64_t column, int64_t row) {
  return table == 0 ? h->cells + column : h->tables[table].cells + column * h->tables[table].stride + row;
}

/* Changes a cell so that it can be undone. It tells whether memory was lacking for that. */
INLINE int change(ActionHost *h, int64_t *place, int64_t value) {
  if (RARELY(h->log_len == LOG_SIZE) && h->ask(h, ASK_FLUSH, 0, 0) != DONE) return 1;
  h->log[h->log_len].cell = place;
  h->log[h->log_len++].old = *place;
  *place = value;
  return 0;
}

INLINE int64_t mark_of(const ActionHost *h) { return (int64_t)h->journal_len + h->log_len; }

INLINE void undo_log(ActionHost *h, int64_t len) {
  for (; h->log_len > len; h->log_len--) *h->log[h->log_len - 1].cell = h->log[h->log_len - 1].old;
}

INLINE void undo(ActionHost *h, int64_t mark) {
  undo_log(h, greatest(mark - h->journal_len, 0));
  if (h->journal_len > mark) h->ask(h, ASK_UNDO, mark, 0);
}

/* Asks for a command, or for one of its expressions. */
INLINE int32_t ask_at(ActionHost *h, int32_t request, int64_t command, uint32_t nth, int64_t row, uint64_t *draws) {
  int32_t status;
  h->draws = *draws;
  h->nth = nth;
  status = h->ask(h, request, command, row);
  *draws = h->draws;
  return status;
}

INLINE int32_t set_local(ActionHost *h, int32_t request, int64_t local, int64_t above, int64_t below, int64_t real) {
  h->number.above = above;
  h->number.below = below;
  h->number.real = real;
  h->number.scale = 0;
  return h->ask(h, request, local, 0);
}

APART void conclude_with_library(ActionHost *h, int32_t status, int64_t action, int64_t row) {
  if (status == DONE && h->ask(h, ASK_COMMIT, action, row) == DONE) return;
  undo_log(h, 0);
  h->ask(h, status == REFUSED ? ASK_UNDO : ASK_REDO, status == REFUSED ? 0 : action, row);
}

/* Makes an outermost action stand, or undoes it. */
INLINE void conclude(ActionHost *h, int32_t status, int64_t action, int64_t row) {
  if (status == UNTOUCHED) return;
  if (RARELY(h->needs_library || status == RARE)) conclude_with_library(h, status, action, row);
  else if (status == REFUSED) undo_log(h, 0);
  else h->log_len = 0;
}

/* Ends an action that the library has started, and that it will conclude. */
APART int32_t hand_back(ActionHost *h, int32_t status) {
  if (status == DONE) status = h->ask(h, ASK_FLUSH, 0, 0);
  undo_log(h, 0);
  return status;
}

INLINE int is_any_due(const ActionHost *h, int64_t first, int64_t end) {
  if (!RARELY(h->any_is_due)) return 0;
  while (first < end && !h->is_due[first]) first++;
  return first < end;
}

/* A range has its lowest and its highest number. These two narrow it, so that `amount` stays on its side of `other`. */
INLINE void keep_side(int64_t *range, int64_t amount, int64_t other) {
  if (amount >= other) range[0] = greatest(range[0], other + (amount > other));
  if (amount <= other) range[1] = least(range[1], other - (amount < other));
}

/* The bits of inexact numbers that are not below 0 have their order, and those of two that are equal lie close. */
INLINE void keep_real_side(int64_t *range, int64_t amount, int64_t other) {
  const int64_t margin = 1024;
  if (amount < 0 || other < 0 || (amount >= other - margin && amount <= other + margin)) {
    keep_side(range, amount, amount);
  } else {
    keep_side(range, amount, amount < other ? other - margin : other + margin);
    range[0] = greatest(range[0], 0);
  }
}

INLINE int is_outside(const int64_t *range, int64_t amount) { return amount < range[0] || amount > range[1]; }

INLINE int has_ended(const Table *table, int64_t row) {
  return table->ended_count != 0 && (table->ended[row >> 6] >> (row & 63) & 1) != 0;
}

/* The rows of a pool that are left: a run, and then a chain of those that were appended before `len`. */
typedef struct Members {
  int64_t next, end, link, len;
} Members;

INLINE Members all_rows(const Table *table) {
  Members members = {0, 0, 0, 0};
  members.end = table->len;
  return members;
}

/* The first row in order that lies in `outer`, or in a later row. It is most often near the last that was found. */
APART int64_t first_inside(const Table *table, int64_t outer) {
  const int64_t *parents = table->cells + PARENT * table->stride;
  int64_t low = 0, high = table->len - table->appended, near = least(table->hint, high), count;
  if (near > 16 && parents[near - 17] < outer) low = near - 16;
  if (near + 16 < high && parents[near + 16] >= outer) high = near + 16;
  for (count = high - low; count > 1; count -= count / 2) low += parents[low + count / 2] < outer ? count / 2 : 0;
  return low + (low < high && parents[low] < outer);
}

/* The rows of a nested pool that has `count` instances. */
INLINE Members rows_inside(Table *table, int64_t outer, int64_t count) {
  const int64_t *parents = table->cells + PARENT * table->stride;
  int64_t sorted = table->len - table->appended, hint = table->hint;
  Members members = {0, 0, 0, 0};
  if (count == 0) return members;
  if (hint >= sorted || parents[hint] != outer || (hint > 0 && parents[hint - 1] == outer)) hint = first_inside(table, outer);
  members.next = members.end = hint;
  members.len = table->len;
  if (table->appended != 0 && outer < table->chain_count) members.link = table->chains[2 * outer];
  if (members.link == 0 && table->ended_count == 0) members.end += count;
  else while (members.end < sorted && parents[members.end] == outer) members.end++;
  table->hint = members.end;
  return members;
}

/* The next that is alive, or -1. Unless the table `churns`, no action ends or appends its rows. */
INLINE int64_t next_member(const Table *table, Members *members, int churns) {
  while (members->next < members->end) {
    int64_t row = members->next++;
    if (!churns || !RARELY(has_ended(table, row))) return row;
    if (table->ended[row >> 6] == UINT64_MAX) members->next = (row | 63) + 1;
  }
  while (churns && RARELY(members->link != 0) && members->link <= members->len) {
    int64_t row = members->link - 1;
    members->link = table->links[row + table->appended - table->len];
    if (!has_ended(table, row)) return row;
  }
  return -1;
}
