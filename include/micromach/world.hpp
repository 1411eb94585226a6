// Running economies, and their transactions. Include micromach.hpp.
//
// SPDX-License-Identifier: MIT OR Apache-2.0

#ifndef MICROMACH_WORLD_HPP
#define MICROMACH_WORLD_HPP

#include <memory>

#include "program.hpp"

namespace micromach {

// The calls on a world while this lives are undone when it dies, unless it has been committed. It must not
// outlive the world.
class [[nodiscard]] Transaction {
public:
  Result<> commit() {
    if (!open_) return Error{MM_ERROR_NO_TRANSACTION, mm_status_text(MM_ERROR_NO_TRANSACTION)};
    mm_world *world = open_.release();
    return detail::checked(world, mm_world_commit(world));
  }

private:
  friend class World;
  explicit Transaction(mm_world *world) : open_(world) {}

  struct Undo {
    void operator()(mm_world *world) const { mm_world_undo(world); }
  };
  std::unique_ptr<mm_world, Undo> open_;
};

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

  // Why the last of those four and `quote` was refused, or `Reason::none`.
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

  Result<Transaction> transaction() {
    const Result<> result = call(mm_world_begin);
    if (!result.ok()) return result.error();
    return Transaction(raw());
  }

  // ---- Asking before acting ----

  // Keep `quoted` from frame to frame. A failure empties it.
  Result<> quote(const Target &target, Arguments arguments, std::uint32_t times, Quote &quoted) {
    // Offering all the room that there is saves working the quote out twice.
    quoted.lines.resize(quoted.lines.capacity());
    Result<> result = at(target, [&](mm_node of, mm_instance in) {
      return detail::fill<std::uint32_t>(quoted.lines, [&](auto data, auto room, auto count) {
        return mm_world_quote(raw(), of, in, arguments.first, detail::count_of(arguments.count), times,
                              &quoted.possible, reinterpret_cast<mm_quote_line *>(data), room, sizeof *data,
                              count);
      });
    });
    if (result.ok()) return result;
    quoted.possible = 0;
    quoted.lines.clear();
    return result;
  }

  // How many times it can be fired now, up to `most`.
  Result<std::uint32_t> count_firings(const Target &target, Arguments arguments, std::uint32_t most) {
    return read_at<std::uint32_t>(mm_world_count_firings, target, arguments.first,
                                  detail::count_of(arguments.count), most);
  }

  // How long until it could be fired if the player did nothing, looking no further than `steps` ahead.
  Result<Wait> steps_until(const Target &target, Arguments arguments, std::uint64_t steps,
                           std::uint64_t work = MM_UNLIMITED) {
    std::uint64_t wait = 0;
    std::uint32_t found = 0;
    const Result<> result = call_at(mm_world_steps_until, target, arguments.first,
                                    detail::count_of(arguments.count), steps, work, &wait, &found);
    return given(result, Wait{found != 0, wait});
  }

  // ---- Totals, for the pools of `Program::with_totals` ----

  Result<Total> total(const Target &pool, Period period) const {
    mm_total sum{};
    const Result<> result =
        call_on_node(mm_world_total, pool, std::uint32_t(period), &sum, std::uint32_t{sizeof sum});
    return given(result, Total{Node{sum.cause}, sum.earned, sum.spent, sum.lost});
  }

  // Keep `by_cause` from frame to frame.
  Result<> totals(const Target &pool, Period period, std::vector<Total> &by_cause) const {
    return at(pool, [&](mm_node of, mm_instance) {
      return detail::fill<std::uint32_t>(by_cause, [&](auto data, auto room, auto count) {
        return mm_world_totals(raw(), of, std::uint32_t(period), reinterpret_cast<mm_total *>(data), room,
                               sizeof *data, count);
      });
    });
  }

  Result<> clear_totals() { return call(mm_world_clear_totals); }

  // ---- Instances ----

  Result<Instance> spawn(const Target &pool, std::uint64_t tag = 0) {
    return read_at<Instance, mm_instance>(mm_world_spawn, pool, tag);
  }
  Result<Instance> spawn_with(const Target &pool, std::uint64_t tag, List<First> firsts) {
    return read_at<Instance, mm_instance>(mm_world_spawn_with, pool, tag, firsts.first,
                                          detail::count_of(firsts.count));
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
  // The oldest instance with this tag, or `Instance::none`. It looks through the pool.
  Result<Instance> find_tag(const Target &pool, std::uint64_t tag) const {
    mm_instance found = MM_NO_INSTANCE;
    const Result<> result = call_on_node(mm_world_find_tag, pool, tag, &found);
    return given(result, Instance{found});
  }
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

  Result<> checked(mm_status status) const { return detail::checked(raw(), status); }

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
