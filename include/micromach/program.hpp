// Compiled models, and reports. Include micromach.hpp.
//
// SPDX-License-Identifier: MIT OR Apache-2.0

#ifndef MICROMACH_PROGRAM_HPP
#define MICROMACH_PROGRAM_HPP

#include <memory>

#include "detail.hpp"
#include "records.hpp"

namespace micromach {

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

  // A new program with other numbers for constant `let`s and table cells, and a fingerprint of its own.
  Result<Program> with_overrides(const std::vector<Override> &overrides, Report *report = nullptr) const;
  // A new program that plays alike, and whose worlds keep totals for these pools.
  Result<Program> with_totals(const std::vector<Node> &pools) const;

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
  static Result<Program> from_sources(const std::vector<Source> &sources, Report *report, Call call);

private:
  template <class Call>
  static Result<Program> make(Report *report, Call call);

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
    return from_sources(sources, report, mm_program_compile);
  }

  static Result<Program> compile(std::string_view name, std::string_view bytes, Report *report = nullptr) {
    return compile({Source{name, bytes}}, report);
  }

private:
  std::shared_ptr<mm_program> owner_;
};

template <class Call>
Result<Program> ProgramView::make(Report *report, Call call) {
  mm_program *program = nullptr;
  mm_report *raw_report = nullptr;
  const mm_status status = call(&program, &raw_report);
  Report unwanted;
  const Report &made = (report ? *report : unwanted) = Report(raw_report);
  if (status != MM_OK) return Error{status, std::string(made.text())};
  return Program(program);
}

template <class Call>
Result<Program> ProgramView::from_sources(const std::vector<Source> &sources, Report *report, Call call) {
  std::vector<mm_source> given;
  given.reserve(sources.size());
  for (const auto &[name, bytes] : sources)
    given.push_back({name.data(), bytes.data(), name.size(), bytes.size()});
  return make(report,
              [&](auto... out) { return call(given.data(), detail::count_of(given.size()), out...); });
}

inline Result<Program> ProgramView::amend(const std::vector<Source> &sources, Report *report) const {
  return from_sources(sources, report, [&](auto... rest) { return mm_program_amend(program_, rest...); });
}

inline Result<Program> ProgramView::with_overrides(const std::vector<Override> &overrides,
                                                   Report *report) const {
  std::vector<mm_override> given;
  given.reserve(overrides.size());
  for (const auto &[path, number] : overrides)
    given.push_back({path.data(), number.data(), path.size(), number.size()});
  return make(report, [&](auto... out) {
    return mm_program_with_overrides(program_, given.data(), detail::count_of(given.size()), out...);
  });
}

inline Result<Program> ProgramView::with_totals(const std::vector<Node> &pools) const {
  const auto *handles = reinterpret_cast<const mm_node *>(pools.data());
  return make(nullptr, [&](auto... out) {
    return mm_program_with_totals(program_, handles, detail::count_of(pools.size()), out...);
  });
}

} // namespace micromach

#endif
