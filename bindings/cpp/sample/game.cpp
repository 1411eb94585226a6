#include "game.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "shop_names.hpp"

using micromach::EventKind;
using micromach::Instance;
using namespace shop_names;

micromach::Result<micromach::Program> compile(micromach::ModelFiles &model) {
  const auto program = model.compile();
  return program.ok() ? program.value().with_totals({kGold}) : program;
}

template <class T>
bool Game::succeeded(const micromach::Result<T> &result) {
  if (!result.ok()) message_ = result.error().message;
  return result.ok();
}

Game::Game(micromach::World world, micromach::ModelFiles model, std::string save_path)
    : world_(std::move(world)), model_(std::move(model)), save_path_(std::move(save_path)) {
  succeeded(world_.watch(kGold));
  react();
  match_world();
}

void Game::step() {
  succeeded(world_.step());
  react();
  if (++steps_this_second_ < steps_per_second(world_)) return;
  steps_this_second_ = 0;
  const auto earnings = take_earnings(world_);
  if (succeeded(earnings)) earnings_ = earnings.value();
}

void Game::press(const micromach::Target &button, std::uint32_t times) {
  succeeded(world_.fire(button, times));
  react();
}

void Game::react() {
  wares_.reset();
  succeeded(world_.poll([&](const micromach::Event &event) {
    Entities *entities = event.node == kTowers ? &towers_ : event.node == kCreeps ? &creeps_ : nullptr;
    if (event.kind == EventKind::changed && event.node == kGold) gold_label_ = event.new_value;
    if (event.kind == EventKind::began && entities) make_entity(*entities, event.instance);
    if (event.kind == EventKind::ended && entities) entities->erase(event.instance);
  }));
}

void Game::make_entity(Entities &entities, Instance instance) {
  const auto tag = world_.tag(instance);
  if (!tag.ok()) return; // It has already ended.
  const auto is_taken = [&](int place) {
    return std::any_of(entities.begin(), entities.end(), [&](auto &other) { return other.second == place; });
  };
  int place = static_cast<int>(tag.value()) - 1;
  if (place < 0) {
    for (place = 0; is_taken(place);) place++;
    succeeded(world_.set_tag(instance, static_cast<std::uint64_t>(place) + 1));
  }
  entities[instance] = place;
}

// For when events do not tell the whole story: after a load or a restart.
void Game::match_world() {
  for (auto [pool, entities] : {std::pair{kTowers, &towers_}, std::pair{kCreeps, &creeps_}}) {
    std::vector<Instance> instances;
    entities->clear();
    succeeded(world_.instances(pool, instances));
    for (const Instance instance : instances) make_entity(*entities, instance);
  }
  gold_label_ = value(kGold);
  steps_this_second_ = 0;
  earnings_.clear();
  wares_.reset();
}

void Game::save() {
  const auto saved = world_.save();
  if (!succeeded(saved)) return;
  const std::string_view bytes(reinterpret_cast<const char *>(saved.value().data()), saved.value().size());
  message_ = write_file(save_path_, bytes) ? "Saved" : "Cannot write " + save_path_;
}

void Game::load() {
  const auto bytes = micromach::read_file(save_path_);
  if (!bytes) {
    message_ = "Cannot read " + save_path_;
    return;
  }
  const auto changes = world_.load(bytes->data(), bytes->size());
  if (!succeeded(changes)) return;
  message_ = "Loaded\n" + std::string(changes.value().text());
  match_world();
}

void Game::restart() {
  message_.clear();
  succeeded(world_.reset(world_.options().value_or({}).seed + 1));
  match_world();
}

void Game::follow_model() {
  if (!model_.poll()) return;
  const auto program = compile(model_);
  if (!succeeded(program)) return;
  const auto changes = world_.reload(program.value());
  if (!succeeded(changes)) return;
  message_ = "Reloaded\n" + std::string(changes.value().text());
  react();
}

const std::vector<Ware> &Game::wares() {
  if (!wares_) wares_ = list_wares(world_);
  return *wares_;
}

std::string Game::why_not(const micromach::Target &button) {
  const auto refusal = world_.why_not(button);
  return refusal.ok() ? std::string(refusal.value().text) : refusal.error().message;
}

std::string Game::ending() const {
  return world_.program().message(world_.ended().value_or(micromach::Node::none));
}
