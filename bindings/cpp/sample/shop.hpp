// What the shop's screen shows. The wares, their prices and the income are all asked of the world.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "micromach.hpp"

// A price in gold, which dice may decide.
using Price = micromach::Range;

struct Ware {
  std::string name;
  micromach::Node button;
  std::int64_t owned;
  Price price;
  // How many the player can afford now, and what those cost together.
  std::uint32_t most;
  Price price_of_most;
  micromach::Wait wait;
};

struct Earning {
  std::string cause;
  std::int64_t gold;
};

// The model pays its rents by this clock, so the game keeps the same.
std::uint32_t steps_per_second(const micromach::World &world);

// One for each member of the family `buy` that the world can quote.
std::vector<Ware> list_wares(micromach::World &world);

// The gold that has come in since this was last called, by cause.
micromach::Result<std::vector<Earning>> take_earnings(micromach::World &world);
