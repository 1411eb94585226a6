// The game's side of the economy: entities, labels and buttons. Every rule is in the model.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "files.hpp"
#include "micromach_files.hpp"

// What the model does not know about an instance: a tower's plot, or a creep's lane. It is kept in the tag.
using Entities = std::map<micromach::Instance, int>;

class Game {
public:
  Game(micromach::World world, micromach::ModelFiles model, std::string save_path);

  void step();
  void press(const micromach::Target &button);
  void save();
  void load();
  void restart();
  // Swaps the model in if one of its files has changed. After an error, play goes on under the old one.
  void follow_model();

  // 0 if a designer has taken the node away.
  std::int64_t value(const micromach::Target &target) const { return world_.get(target).value_or(0); }
  // Empty if the button can be pressed.
  std::string why_not(const micromach::Target &button);
  // Empty while play goes on.
  std::string ending() const;

  const micromach::World &world() const { return world_; }
  const Entities &towers() const { return towers_; }
  const Entities &creeps() const { return creeps_; }
  std::int64_t gold_label() const { return gold_label_; }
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
};
