// micromach for C++17: owners that free themselves, and results in place of exceptions. It needs neither
// exceptions nor RTTI. micromach.h is the reference for what each call does.
//
//     auto program = micromach::Program::compile("forge.mm", text);
//     if (!program.ok()) return log(program.error().message);
//     auto world = micromach::World::start(program.value()).value();
//
//     world.step().value();
//     std::int64_t gold = world.get("gold").value();
//
// A call that never allocates in C allocates here only for the message of a failure, or to grow a vector
// that you pass.
//
// SPDX-License-Identifier: MIT OR Apache-2.0

#ifndef MICROMACH_HPP
#define MICROMACH_HPP

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "micromach.h"

namespace micromach {

// ===========================================================================================================
// Results

struct Error {
  mm_status status = MM_OK;
  std::string message;
};

template <class T = void>
class Result;

// Success, or an error. It does not convert to `bool`, or `if (world.fire(buy))` would be true of a refusal.
template <>
class [[nodiscard]] Result<void> {
public:
  Result() = default;
  Result(Error error) : error_(std::move(error)) {}

  bool ok() const { return error_.status == MM_OK; }
  const Error &error() const { return error_; }

  // Prints the error and aborts, if there is one.
  void value() const {
    if (ok()) return;
    std::fprintf(stderr, "micromach: %s\n", error_.message.c_str());
    std::abort();
  }

private:
  Error error_;
};

// A value, or an error.
template <class T>
class [[nodiscard]] Result : private Result<> {
public:
  Result(T value) : value_(std::move(value)) {}
  Result(Error error) : Result<>(std::move(error)) {}

  using Result<>::error;
  using Result<>::ok;

  // Prints the error and aborts, if there is one.
  T &value() & { return present(value_); }
  const T &value() const & { return present(value_); }
  T value() && { return std::move(present(value_)); }

  T value_or(T fallback) const { return value_.value_or(std::move(fallback)); }

private:
  template <class Optional>
  auto &present(Optional &optional) const {
    Result<>::value();
    if (!optional) std::abort();
    return *optional;
  }

  std::optional<T> value_;
};

// ===========================================================================================================
// Handles and records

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

// `{hero, 3}` or a vector, which is not copied.
struct Arguments {
  Arguments(std::initializer_list<Argument> all) : Arguments(all.begin(), all.size()) {}
  Arguments(const std::vector<Argument> &all) : Arguments(all.data(), all.size()) {}

  const mm_argument *first;
  std::size_t count;

private:
  Arguments(const mm_argument *data, std::size_t size) : first(data), count(size) {}
};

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

inline std::string_view view(const mm_text &text) { return {text.data, text.length}; }

namespace detail {

struct Free {
  void operator()(mm_program *program) const { mm_program_free(program); }
  void operator()(mm_report *report) const { mm_report_free(report); }
  void operator()(mm_world *world) const { mm_world_free(world); }
};

inline std::uint32_t count_of(std::size_t size) {
  return size < UINT32_MAX ? static_cast<std::uint32_t>(size) : UINT32_MAX;
}

// Fills `items` by `call(data, capacity, &count)`, growing it if need be. A failure leaves it as it was.
template <class Count, class Items, class Call>
mm_status fill(Items &items, Call call) {
  Count count = 0;
  mm_status status = call(items.data(), static_cast<Count>(items.size()), &count);
  if (status == MM_OK || status == MM_ERROR_BUFFER_TOO_SMALL) items.resize(static_cast<std::size_t>(count));
  return status == MM_ERROR_BUFFER_TOO_SMALL ? call(items.data(), count, &count) : status;
}

template <class Record, class Owner, class Call>
std::vector<Record> list(const Owner *owner, Call call) {
  std::vector<Record> records;
  fill<std::uint32_t>(records, [&](Record *data, std::uint32_t capacity, std::uint32_t *count) {
    return call(owner, data, capacity, std::uint32_t{sizeof(Record)}, count);
  });
  return records;
}

template <class Call>
std::string text(Call call) {
  std::string copied;
  if (fill<std::uint64_t>(copied, call) == MM_OK) copied.pop_back();
  return copied;
}

} // namespace detail

// What came of compiling, loading or reloading. Its texts last as long as it does.
class Report {
public:
  Report() = default;
  explicit Report(mm_report *owned) : report_(owned) {}

  std::string_view text() const { return mm_report_text(report_.get(), nullptr); }
  std::vector<mm_diagnostic> diagnostics() const {
    return detail::list<mm_diagnostic>(report_.get(), mm_report_diagnostics);
  }
  std::vector<mm_change> changes() const { return detail::list<mm_change>(report_.get(), mm_report_changes); }

  // The names under which the used files and tables that are missing must be passed.
  std::vector<std::string> missing_sources() const {
    std::vector<std::string> names;
    for (const mm_diagnostic &it : diagnostics())
      if (it.missing_source.length > 0) names.emplace_back(view(it.missing_source));
    return names;
  }

private:
  std::unique_ptr<mm_report, detail::Free> report_;
};

// ===========================================================================================================
// Programs

class Program;

// A program that a `Program` or a `World` lends.
class ProgramView {
public:
  explicit ProgramView(const mm_program *lent) : program_(lent) {}

  const mm_program *raw() const { return program_; }
  std::uint64_t fingerprint() const { return mm_program_fingerprint(program_); }

  // See `mm_program_use_native`. It gives false if the code is null or does not fit.
  bool use_native(const mm_native *native) const {
    std::uint32_t is_used = 0;
    return mm_program_use_native(program_, native, &is_used) == MM_OK && is_used != 0;
  }

  // A new program: this model and a further section. `report` is as for `Program::compile`.
  Result<Program> amend(const std::vector<Source> &sources, Report *report = nullptr) const;

  // Their texts last as long as the program.
  std::vector<mm_node_info> nodes() const { return detail::list<mm_node_info>(program_, mm_program_nodes); }

  std::optional<mm_node_info> info(Node of) const {
    mm_node_info found;
    if (mm_program_node(program_, mm_node(of), &found, sizeof found) != MM_OK) return std::nullopt;
    return found;
  }

  // The paths of a family's members, a choice's keys, and an action's parameters. Each is empty for anything
  // else, and its texts last as long as the program.
  std::vector<std::string_view> members(Node family) const { return texts(mm_program_members, family); }
  std::vector<std::string_view> keys(Node choice) const { return texts(mm_program_keys, choice); }
  std::vector<mm_parameter> parameters(Node action) const {
    return list_of<mm_parameter>(mm_program_parameters, action);
  }

  // Empty if the model has no such thing.
  std::string path(Node of) const {
    return detail::text([&](auto... out) { return mm_program_path(program_, mm_node(of), out...); });
  }

  // The message of an `end` or an assertion, whose `nth` is its event's `detail`. Empty if there is none.
  std::string message(Node of, std::uint32_t nth = 0) const {
    return detail::text([&](auto... out) { return mm_program_message(program_, mm_node(of), nth, out...); });
  }

protected:
  template <class Call>
  static Result<Program> make(const std::vector<Source> &sources, Report *report, Call call);

private:
  template <class Record, class Call>
  std::vector<Record> list_of(Call call, Node of) const {
    return detail::list<Record>(program_,
                                [&](auto owner, auto... out) { return call(owner, mm_node(of), out...); });
  }

  template <class Call>
  std::vector<std::string_view> texts(Call call, Node of) const {
    std::vector<std::string_view> views;
    for (const mm_text &it : list_of<mm_text>(call, of)) views.push_back(view(it));
    return views;
  }

  const mm_program *program_;
};

// A compiled model. Copies share it, on any threads, and a world keeps it alive.
class Program : public ProgramView {
public:
  explicit Program(mm_program *owned) : ProgramView(owned), owner_(owned, detail::Free()) {}
  // With no move, no `Program` is left viewing what it does not own.
  Program(const Program &) = default;
  Program &operator=(const Program &) = default;

  // An error's message has every diagnostic. `report` gets them one by one, and the warnings on success.
  static Result<Program> compile(const std::vector<Source> &sources, Report *report = nullptr) {
    return make(sources, report, mm_program_compile);
  }

  static Result<Program> compile(std::string_view name, std::string_view bytes, Report *report = nullptr) {
    return compile({Source{name, bytes}}, report);
  }

private:
  std::shared_ptr<mm_program> owner_;
};

template <class Call>
Result<Program> ProgramView::make(const std::vector<Source> &sources, Report *report, Call call) {
  std::vector<mm_source> given;
  given.reserve(sources.size());
  for (const auto &[name, bytes] : sources)
    given.push_back({name.data(), bytes.data(), name.size(), bytes.size()});
  mm_program *program = nullptr;
  mm_report *raw_report = nullptr;
  const mm_status status = call(given.data(), detail::count_of(given.size()), &program, &raw_report);
  Report unwanted;
  const Report &made = (report ? *report : unwanted) = Report(raw_report);
  if (status != MM_OK) return Error{status, std::string(made.text())};
  return Program(program);
}

inline Result<Program> ProgramView::amend(const std::vector<Source> &sources, Report *report) const {
  return make(sources, report, [&](auto... rest) { return mm_program_amend(program_, rest...); });
}

// ===========================================================================================================
// Worlds

// A running economy. One thread uses it at a time, even to read. After a move, its calls give errors.
class World {
public:
  explicit World(mm_world *owned) : world_(owned) {}

  static Result<World> start(const ProgramView &program, const Options &options = {}) {
    mm_world *world = nullptr;
    mm_report *raw_report = nullptr;
    const mm_status status = mm_world_new(program.raw(), &options, &world, &raw_report);
    const Report report(raw_report);
    if (status != MM_OK) return Error{status, std::string(report.text())};
    return World(world);
  }

  // See `mm_world_from_save`. `report` gets what differs in the model.
  static Result<World> from_save(const ProgramView &program, const void *bytes, std::size_t size,
                                 Report *report = nullptr, std::uint64_t memory_budget = MM_DEFAULT,
                                 std::uint32_t event_capacity = MM_DEFAULT) {
    mm_world *world = nullptr;
    mm_report *raw_report = nullptr;
    const mm_status status =
        mm_world_from_save(program.raw(), bytes, size, memory_budget, event_capacity, &world, &raw_report);
    Report unwanted;
    const Report &made = (report ? *report : unwanted) = Report(raw_report);
    if (status != MM_OK) return Error{status, std::string(made.text())};
    return World(world);
  }

  mm_world *raw() const { return world_.get(); }
  // It lasts until the world is reloaded or destroyed.
  ProgramView program() const { return ProgramView(mm_world_program(raw())); }
  Result<World> clone() const { return read<World, mm_world *>(mm_world_clone); }
  Result<> reset(std::uint64_t seed) { return call(mm_world_reset, seed); }

  Result<Options> options() const {
    Options in_force;
    return given(call(mm_world_options, &in_force, in_force.size), in_force);
  }

  // ---- Stepping ----

  Result<> step() { return call(mm_world_step); }
  // Gives how many steps have passed.
  Result<std::uint64_t> advance(std::uint64_t steps, std::uint64_t work = MM_UNLIMITED) {
    return read<std::uint64_t>(mm_world_advance, steps, work);
  }
  Result<std::uint64_t> step_number() const { return read<std::uint64_t>(mm_world_step_number); }
  // Whether it runs native code, and not the interpreter.
  Result<bool> is_native() const { return read<bool, std::uint32_t>(mm_world_is_native); }
  // The `end` that is true, or `Node::none`.
  Result<Node> ended() const { return read<Node, mm_node>(mm_world_ended); }

  // ---- Reading values ----

  // Looks a path up once, and gives its handles.
  Result<Target> find(const Target &target) const {
    mm_node found = 0;
    mm_instance in = 0;
    Result<> result = checked(resolve(target, found, in));
    return given(result, Target(Node{found}, Instance{in}));
  }

  Result<std::int64_t> get(const Target &target) const { return read_at<std::int64_t>(mm_world_get, target); }
  Result<double> get_real(const Target &target) const { return read_at<double>(mm_world_get_real, target); }
  Result<std::int64_t> capacity(const Target &pool) const {
    return read_at<std::int64_t>(mm_world_get_capacity, pool);
  }
  Result<BigNumber> get_big(const Target &target) const {
    return read_at<BigNumber>(mm_world_get_big, target);
  }
  Result<BigNumber> capacity_big(const Target &pool) const {
    return read_at<BigNumber>(mm_world_get_capacity_big, pool);
  }

  // The key of a choice's row.
  Result<std::string> choice(const Target &target) const {
    std::string key;
    const Result<> result = at(target, [&](mm_node of, mm_instance in) {
      return detail::fill<std::uint64_t>(
          key, [&](auto... out) { return mm_world_get_choice(raw(), of, in, out...); });
    });
    if (result.ok()) key.pop_back();
    return given(result, std::move(key));
  }

  // `values` gets one for each of `nodes`.
  Result<> get_many(const std::vector<Node> &nodes, std::vector<std::int64_t> &values) const {
    values.resize(nodes.size());
    const auto *handles = reinterpret_cast<const mm_node *>(nodes.data());
    return call(mm_world_get_many, handles, nullptr, detail::count_of(nodes.size()), values.data(), packed);
  }

  // One member of every instance, in the order of `instances`. Keep `values` from frame to frame.
  Result<> get_all(const Target &member, std::vector<std::int64_t> &values) const {
    return at(member, [&](mm_node of, mm_instance) {
      return detail::fill<std::uint32_t>(values, [&](auto data, auto room, auto count) {
        return mm_world_get_all(raw(), of, data, room, packed, count);
      });
    });
  }

  // ---- Events ----

  Result<> watch(const Target &target) { return call_on_node(mm_world_watch, target); }
  Result<> unwatch(const Target &target) { return call_on_node(mm_world_unwatch, target); }

  // Calls `handle(const Event &)` until no event waits. It may act on the world.
  template <class Handler>
  Result<> poll(Handler &&handle) {
    for (;;) {
      mm_event it;
      std::uint32_t count = 0;
      const mm_status status = mm_world_poll_events(raw(), &it, 1, sizeof it, &count);
      if (count == 0) return checked(status);
      handle(Event{EventKind{it.kind}, it.detail, it.step, Node{it.node}, Instance{it.instance}, it.tag,
                   it.old_value, it.new_value});
    }
  }

  Result<std::uint64_t> dropped_events() const { return read<std::uint64_t>(mm_world_dropped_events); }
  Result<> mute_events(bool muted) { return call(mm_world_mute_events, muted ? 1U : 0U); }
  // `MM_FAULT_*` flags.
  Result<std::uint32_t> faults() const { return read<std::uint32_t>(mm_world_faults); }
  Result<> clear_faults() { return call(mm_world_clear_faults); }

  // ---- Acting ----

  Result<> activate(const Target &target) { return call_at(mm_world_activate, target); }
  Result<> set(const Target &pool, std::int64_t amount) { return call_at(mm_world_set, pool, amount); }
  Result<> add(const Target &pool, std::int64_t change) { return call_at(mm_world_add, pool, change); }
  Result<> set_big(const Target &pool, const BigNumber &amount) {
    return call_at(mm_world_set_big, pool, &amount);
  }
  Result<> add_big(const Target &pool, const BigNumber &change) {
    return call_at(mm_world_add_big, pool, &change);
  }

  // Gives how many firings succeeded. If that is fewer than `times`, `refusal` says why.
  Result<std::uint32_t> fire(const Target &target, std::uint32_t times = 1) {
    return read_at<std::uint32_t>(mm_world_fire, target, times);
  }

  Result<bool> can_fire(const Target &target) {
    return read_at<bool, std::uint32_t>(mm_world_can_fire, target);
  }

  // The same two, for an action with parameters.
  Result<std::uint32_t> fire_with(const Target &action, Arguments arguments, std::uint32_t times = 1) {
    return read_at<std::uint32_t>(mm_world_fire_with, action, arguments.first,
                                  detail::count_of(arguments.count), times);
  }

  Result<bool> can_fire_with(const Target &action, Arguments arguments) {
    return read_at<bool, std::uint32_t>(mm_world_can_fire_with, action, arguments.first,
                                        detail::count_of(arguments.count));
  }

  // Why the last of those four was refused, or `Reason::none`.
  Result<Refusal> refusal() {
    mm_refusal it{};
    Result<> result = call(mm_world_refusal, &it, std::uint32_t{sizeof it});
    return given(result, Refusal{Reason{it.reason}, Node{it.node}, Instance{it.instance}, it.amount,
                                 view(it.text), it.amount_big});
  }

  // Why a node would be refused now, or `Reason::none`.
  Result<Refusal> why_not(const Target &target, Arguments arguments = {}) {
    const Result<bool> can = can_fire_with(target, arguments);
    return can.ok() ? refusal() : can.error();
  }

  // ---- Instances ----

  Result<Instance> spawn(const Target &pool, std::uint64_t tag = 0) {
    return read_at<Instance, mm_instance>(mm_world_spawn, pool, tag);
  }
  Result<> despawn(Instance instance) { return call(mm_world_despawn, mm_instance(instance)); }
  Result<> reserve(const Target &pool, std::uint32_t count) {
    return call_on_node(mm_world_reserve, pool, count);
  }

  // Oldest first. Keep `listed` from frame to frame.
  Result<> instances(const Target &pool, std::vector<Instance> &listed) const {
    return at(pool, [&](mm_node of, mm_instance outer) {
      return detail::fill<std::uint32_t>(listed, [&](auto data, auto room, auto count) {
        return mm_world_instances(raw(), of, outer, reinterpret_cast<mm_instance *>(data), room, packed,
                                  count);
      });
    });
  }

  Result<std::uint64_t> tag(Instance of) const {
    return read<std::uint64_t>(mm_world_get_tag, mm_instance(of));
  }
  Result<> set_tag(Instance of, std::uint64_t tag) { return call(mm_world_set_tag, mm_instance(of), tag); }
  Result<std::uint64_t> instance_number(Instance of) const {
    return read<std::uint64_t>(mm_world_instance_number, mm_instance(of));
  }
  Result<Instance> outer_instance(Instance of) const {
    return read<Instance, mm_instance>(mm_world_outer_instance, mm_instance(of));
  }

  // ---- Saving, reloading and rollback ----

  Result<std::vector<std::byte>> save() const {
    std::vector<std::byte> bytes;
    Result<> result = copy_state(mm_world_save, bytes);
    return given(result, std::move(bytes));
  }

  // Empties the queue of events, so list the instances afterwards.
  Result<Report> load(const void *bytes, std::size_t size) {
    return read<Report, mm_report *>(mm_world_load, bytes, size);
  }
  Result<Report> load(const std::vector<std::byte> &bytes) { return load(bytes.data(), bytes.size()); }
  Result<Report> reload(const ProgramView &next) {
    return read<Report, mm_report *>(mm_world_reload, next.raw());
  }

  // The state of nodes that are gone, which comes back when a model has their paths again.
  Result<std::vector<Parked>> parked() const {
    std::vector<mm_parked> lent;
    const Result<> result = checked(detail::fill<std::uint32_t>(lent, [&](auto data, auto room, auto count) {
      return mm_world_parked(raw(), data, room, sizeof(mm_parked), count);
    }));
    std::vector<Parked> copied;
    copied.reserve(lent.size());
    for (const mm_parked &it : lent)
      copied.push_back({std::string(view(it.path)), it.amount, std::string(view(it.text)), it.amount_big,
                        std::string(view(it.key))});
    return given(result, std::move(copied));
  }
  // Gives whether anything was parked at the path or within it.
  Result<bool> forget(std::string_view path) {
    return read<bool, std::uint32_t>(mm_world_forget, path.data(), path.size());
  }
  Result<> forget_all() { return call(mm_world_forget_all); }

  // Keep `bytes` from frame to frame.
  Result<> snapshot(std::vector<std::byte> &bytes) const { return copy_state(mm_world_snapshot, bytes); }
  Result<> restore(const void *bytes, std::size_t size) { return call(mm_world_restore, bytes, size); }
  Result<> restore(const std::vector<std::byte> &bytes) { return restore(bytes.data(), bytes.size()); }
  Result<std::uint64_t> hash() const { return read<std::uint64_t>(mm_world_hash); }

private:
  static constexpr std::uint32_t packed = sizeof(std::int64_t);

  Result<> checked(mm_status status) const {
    if (status == MM_OK) return {};
    return Error{status, mm_world_error(raw(), nullptr)};
  }

  template <class T>
  static Result<T> given(const Result<> &result, T value) {
    if (!result.ok()) return result.error();
    return Result<T>(std::move(value));
  }

  mm_status resolve(const Target &target, mm_node &found, mm_instance &in) const {
    found = mm_node(target.node);
    const auto &path = target.path;
    const mm_status status = path ? mm_world_find(raw(), path->data(), path->size(), &found, &in) : MM_OK;
    if (in == MM_NO_INSTANCE) in = mm_instance(target.instance);
    return status;
  }

  template <class Call>
  Result<> at(const Target &target, Call with_handles) const {
    mm_node found = 0;
    mm_instance in = 0;
    const mm_status status = resolve(target, found, in);
    return checked(status == MM_OK ? with_handles(found, in) : status);
  }

  template <class Function, class... Rest>
  Result<> call(Function function, Rest... rest) const {
    return checked(function(raw(), rest...));
  }

  template <class Function, class... Rest>
  Result<> call_at(Function function, const Target &target, Rest... rest) const {
    return at(target, [&](mm_node of, mm_instance in) { return function(raw(), of, in, rest...); });
  }

  template <class Function, class... Rest>
  Result<> call_on_node(Function function, const Target &target, Rest... rest) const {
    return at(target, [&](mm_node of, mm_instance) { return function(raw(), of, rest...); });
  }

  // For a function whose last argument is its output.
  template <class T, class Raw = T, class Function, class... Rest>
  Result<T> read(Function function, Rest... rest) const {
    Raw out{};
    Result<> result = call(function, rest..., &out);
    return given(result, static_cast<T>(out));
  }

  template <class T, class Raw = T, class Function, class... Rest>
  Result<T> read_at(Function function, const Target &target, Rest... rest) const {
    Raw out{};
    Result<> result = call_at(function, target, rest..., &out);
    return given(result, static_cast<T>(out));
  }

  template <class Function>
  Result<> copy_state(Function function, std::vector<std::byte> &bytes) const {
    return checked(detail::fill<std::uint64_t>(bytes, [&](auto... out) { return function(raw(), out...); }));
  }

  std::unique_ptr<mm_world, detail::Free> world_;
};

} // namespace micromach

#endif
