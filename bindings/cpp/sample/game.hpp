// The game's side of the economy: entities, labels and buttons. Every rule is in the model.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "files.hpp"
#include "micromach_files.hpp"
#include "shop.hpp"

// What the model does not know about an instance: a tower's plot, or a creep's lane. It is kept in the tag.
using Entities = std::map<micromach::Instance, int>;

// The model, with the totals that the game shows.
micromach::Result<micromach::Program> compile(micromach::ModelFiles &model);

class Game {
public:
  Game(micromach::World world, micromach::ModelFiles model, std::string save_path);

  void step();
  void press(const micromach::Target &button, std::uint32_t times = 1);
  void save();
  void load();
  void restart();
  // Swaps the model in if one of its files has changed. After an error, play goes on under the old one.
  void follow_model();

  // 0 if a designer has taken the node away.
  std::int64_t value(const micromach::Target &target) const { return world_.get(target).value_or(0); }
  std::int64_t capacity(const micromach::Target &pool) const { return world_.capacity(pool).value_or(0); }
  const std::vector<Ware> &wares();
  // Empty if the button can be pressed.
  std::string why_not(const micromach::Target &button);
  // Empty while play goes on.
  std::string ending() const;

  const micromach::World &world() const { return world_; }
  const Entities &towers() const { return towers_; }
  const Entities &creeps() const { return creeps_; }
  std::int64_t gold_label() const { return gold_label_; }
  // What came in during the last whole second.
  const std::vector<Earning> &earnings() const { return earnings_; }
  const std::string &message() const { return message_; }

private:
  template <class T>
  bool succeeded(const micromach::Result<T> &result);
  void react();
  void match_world();
  void make_entity(Entities &entities, micromach::Instance instance);

  micromach::World world_;
  micromach::ModelFiles model_;
  std::string save_path_, message_;
  Entities towers_, creeps_;
  std::int64_t gold_label_ = 0;
  std::uint32_t steps_this_second_ = 0;
  std::vector<Earning> earnings_;
  // Kept until the world changes, as there are several frames to a step.
  std::optional<std::vector<Ware>> wares_;
};
