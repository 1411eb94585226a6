// The handles and records that calls take and give. Include micromach.hpp.
//
// SPDX-License-Identifier: MIT OR Apache-2.0

#ifndef MICROMACH_RECORDS_HPP
#define MICROMACH_RECORDS_HPP

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "../micromach.h"

namespace micromach {

enum class Node : mm_node { none = MM_NO_NODE };
enum class Instance : mm_instance { none = MM_NO_INSTANCE };

// The handle of a path such as `gold` or `towers.xp`. It holds in every world, through reload and load.
inline Node node(std::string_view path) { return Node{mm_node_from_path(path.data(), path.size())}; }

// What a call is about: `gold`, `{xp, tower}`, `"towers[2].xp"` or `{"towers.xp", tower}`. A handle is the
// quickest. A path is looked up by each call, is named in its errors, and is not copied.
struct Target {
  Target(Node of, Instance in = Instance::none) : node(of), instance(in) {}
  Target(std::string_view of, Instance in = Instance::none) : instance(in), path(of) {}
  Target(const char *of, Instance in = Instance::none) : instance(in), path(of ? of : "") {}
  Target(const std::string &of, Instance in = Instance::none) : instance(in), path(of) {}

  Node node = Node::none;
  Instance instance;
  std::optional<std::string_view> path;
};

// Ignore kinds that you do not know.
enum class EventKind : std::uint32_t {
  changed = MM_EVENT_CHANGED,
  acted = MM_EVENT_ACTED,
  began = MM_EVENT_BEGAN,
  ended = MM_EVENT_ENDED,
  assertion_failed = MM_EVENT_ASSERTION_FAILED,
  end_reached = MM_EVENT_END_REACHED,
  fault = MM_EVENT_FAULT,
};

// See `mm_event`.
struct Event {
  EventKind kind;
  std::uint32_t detail;
  std::uint64_t step;
  Node node;
  Instance instance;
  std::uint64_t tag;
  std::int64_t old_value, new_value;
};

enum class Reason : std::uint32_t {
  none = MM_REASON_NONE,
  ended = MM_REASON_ENDED,
  condition = MM_REASON_CONDITION,
  lacking = MM_REASON_LACKING,
  no_room = MM_REASON_NO_ROOM,
  closed = MM_REASON_CLOSED,
  nothing_to_move = MM_REASON_NOTHING_TO_MOVE,
  undefined = MM_REASON_UNDEFINED,
  required = MM_REASON_REQUIRED,
  out_of_bounds = MM_REASON_OUT_OF_BOUNDS,
  instance_ended = MM_REASON_INSTANCE_ENDED,
  no_member = MM_REASON_NO_MEMBER,
  bad_argument = MM_REASON_BAD_ARGUMENT,
  other = MM_REASON_OTHER,
};

// See `mm_big`. `{1.5, 400}` is 1.5e400.
struct BigNumber : mm_big {
  BigNumber(double times = 0, std::int64_t power_of_ten = 0) : mm_big{times, power_of_ten, 0} {}
  BigNumber(const mm_big &number) : mm_big(number) {}
};

// See `mm_amount` and `mm_range`.
using Amount = mm_amount;
using Range = mm_range;

// See `mm_refusal`. `text` lasts until the world's next `refusal` or `why_not`.
struct Refusal {
  Reason reason;
  Node node;
  Instance instance;
  std::int64_t amount;
  std::string_view text;
  BigNumber amount_big{};
};

// What an action is fired with: a number or an instance.
struct Argument : mm_argument {
  Argument(std::int64_t whole) : mm_argument{whole, MM_NO_INSTANCE} {}
  Argument(Instance of) : mm_argument{0, mm_instance(of)} {}
};

// What one pool of a new instance starts with: `{level, 3}`, `{speed, 2.5}` or `{mass, {1.5, 400}}`.
struct First : mm_first {
  First(Node of, std::int64_t whole) : mm_first{mm_node(of), whole, {}} {}
  First(Node of, const BigNumber &number) : mm_first{mm_node(of), 0, number} {}
  // Without this, a `double` would become a whole number.
  template <class Real, class = std::enable_if_t<std::is_floating_point_v<Real>>>
  First(Node of, Real number) : First(of, BigNumber(static_cast<double>(number))) {}
};

// A list in braces, or a vector. It is not copied.
template <class Item>
struct List {
  List(std::initializer_list<Item> all) : List(all.begin(), all.size()) {}
  List(const std::vector<Item> &all) : List(all.data(), all.size()) {}

  const Item *first;
  std::size_t count;

private:
  List(const Item *data, std::size_t size) : first(data), count(size) {}
};

// Such as `{hero, 3}`.
using Arguments = List<Argument>;

// See `mm_quote_line`. The library writes straight into this.
struct QuoteLine {
  Node pool;
  Instance instance;
  Range taken, given;
};
static_assert(offsetof(QuoteLine, given) == offsetof(mm_quote_line, given));

// What some firings would take and give, whether or not they can be afforded.
struct Quote {
  // How many of them would succeed now, however the dice fall.
  std::uint32_t possible = 0;
  std::vector<QuoteLine> lines;

  // Its amounts are 0 if the firings leave the pool alone.
  QuoteLine line(Node pool, Instance in = Instance::none) const {
    for (const QuoteLine &it : lines)
      if (it.pool == pool && it.instance == in) return it;
    return {pool, in, {}, {}};
  }
};

// A node can be fired after `steps` if `found`, and otherwise not within them.
struct Wait {
  bool found = false;
  std::uint64_t steps = 0;
};

// See `MM_PERIOD_*`.
enum class Period : std::uint32_t {
  running = MM_PERIOD_RUNNING,
  last_step = MM_PERIOD_LAST_STEP,
  last_firing = MM_PERIOD_LAST_FIRING,
};

// See `mm_total`. The library writes straight into this.
struct Total {
  Node cause;
  Amount earned, spent, lost;
};
static_assert(offsetof(Total, lost) == offsetof(mm_total, lost));

// It starts with the defaults.
struct Options : mm_options {
  Options() : mm_options() { mm_options_init(this, sizeof(mm_options)); }
};

// See `mm_parked`.
struct Parked {
  std::string path;
  std::int64_t amount;
  std::string text;
  BigNumber amount_big{};
  std::string key{};
};

// One file of a model, or a table.
struct Source {
  std::string_view name, bytes;
};

// See `mm_override`. Such as `{"items.sword.price", "12.5"}`.
struct Override {
  std::string_view path, number;
};

inline std::string_view view(const mm_text &text) { return {text.data, text.length}; }

} // namespace micromach

#endif
