#include "shop.hpp"

#include <algorithm>
#include <map>

#include "shop_names.hpp"

using namespace shop_names;

namespace {
// These keep a frame short, whatever the model says.
constexpr std::uint32_t most_at_once = 9999;
constexpr std::uint64_t seconds_ahead = 600, work_ahead = 10000;

std::string key_of(std::string_view member) { return std::string(member.substr(member.find('.') + 1)); }
} // namespace

std::uint32_t steps_per_second(const micromach::World &world) {
  return static_cast<std::uint32_t>(std::clamp<std::int64_t>(world.get(kSecond).value_or(1), 1, 1000));
}

std::vector<Ware> list_wares(micromach::World &world) {
  const std::uint64_t steps_ahead = seconds_ahead * steps_per_second(world);
  std::map<std::string, std::int64_t> owned;
  for (const std::string_view path : world.program().members(kOwned))
    owned[key_of(path)] = world.get(path).value_or(0);

  std::vector<Ware> wares;
  micromach::Quote one, many;
  for (const std::string_view path : world.program().members(kBuy)) {
    const micromach::Node button = micromach::node(path);
    const std::uint32_t most = world.count_firings(button, {}, most_at_once).value_or(0);
    if (!world.quote(button, {}, 1, one).ok() || !world.quote(button, {}, most, many).ok()) continue;
    const std::string name = key_of(path);
    const micromach::Wait wait = world.steps_until(button, {}, steps_ahead, work_ahead).value_or({});
    wares.push_back({name, button, owned[name], one.line(kGold).taken, most, many.line(kGold).taken, wait});
  }
  return wares;
}

micromach::Result<std::vector<Earning>> take_earnings(micromach::World &world) {
  std::vector<micromach::Total> totals;
  auto result = world.totals(kGold, micromach::Period::running, totals);
  if (result.ok()) result = world.clear_totals();
  if (!result.ok()) return result.error();
  std::vector<Earning> earnings;
  for (const micromach::Total &total : totals)
    if (total.earned.whole > 0) earnings.push_back({world.program().path(total.cause), total.earned.whole});
  return earnings;
}
