// What programs and worlds share in calling C. Include micromach.hpp.
//
// SPDX-License-Identifier: MIT OR Apache-2.0

#ifndef MICROMACH_DETAIL_HPP
#define MICROMACH_DETAIL_HPP

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "result.hpp"

namespace micromach {

namespace detail {

struct Free {
  void operator()(mm_program *program) const { mm_program_free(program); }
  void operator()(mm_report *report) const { mm_report_free(report); }
  void operator()(mm_world *world) const { mm_world_free(world); }
};

inline Result<> checked(mm_world *world, mm_status status) {
  if (status == MM_OK) return {};
  return Error{status, mm_world_error(world, nullptr)};
}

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

} // namespace micromach

#endif
