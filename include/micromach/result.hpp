// Results, in place of exceptions. Include micromach.hpp.
//
// SPDX-License-Identifier: MIT OR Apache-2.0

#ifndef MICROMACH_RESULT_HPP
#define MICROMACH_RESULT_HPP

#include <cstdio>
#include <cstdlib>
#include <optional>
#include <string>
#include <utility>

#include "../micromach.h"

namespace micromach {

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

} // namespace micromach

#endif
