#include "screen.hpp"

#include <algorithm>
#include <string>

#include "font.hpp"

namespace {
constexpr SDL_Color grass{28, 44, 36, 255}, earth{92, 76, 56, 255}, white{236, 236, 228, 255},
    yellow{244, 200, 72, 255}, red{220, 84, 72, 255}, green{64, 140, 84, 255}, blue{64, 104, 168, 255},
    grey{72, 78, 76, 255};
constexpr SDL_Rect road{0, 80, screen_width, 100}, buy_button{20, 320, 240, 44};

SDL_Rect plot(int place) { return {20 + place % 8 * 108, 200 + place / 8 % 2 * 52, 100, 48}; }

void use(SDL_Renderer *renderer, SDL_Color colour) {
  SDL_SetRenderDrawColor(renderer, colour.r, colour.g, colour.b, colour.a);
}

void box(SDL_Renderer *renderer, SDL_Color colour, SDL_Rect area) {
  use(renderer, colour);
  SDL_RenderFillRect(renderer, &area);
}

void text(SDL_Renderer *renderer, SDL_Color colour, SDL_Point at, int dot, const std::string &words) {
  use(renderer, colour);
  draw_text(renderer, at, dot, words);
}

int share_of(int length, std::int64_t part, std::int64_t whole) {
  const double share = whole > 0 ? static_cast<double>(part) / static_cast<double>(whole) : 0;
  return static_cast<int>(length * std::clamp(share, 0.0, 1.0));
}

void draw_creeps(SDL_Renderer *renderer, const Game &game) {
  box(renderer, earth, road);
  for (const auto &[creep, lane] : game.creeps()) {
    const int x = share_of(road.w - 20, game.value({"creeps.progress", creep}), 100);
    const int y = road.y + 12 + lane % 3 * 30;
    const int health =
        share_of(20, game.value({"creeps.health", creep}), game.value({"creeps.fullHealth", creep}));
    box(renderer, red, {x, y, 20, 18});
    box(renderer, white, {x, y - 6, health, 3});
  }
}

void draw_towers(SDL_Renderer *renderer, Game &game) {
  for (const auto &[tower, place] : game.towers()) {
    const SDL_Rect area = plot(place);
    box(renderer, game.why_not({"towers.upgrade", tower}).empty() ? blue : grey, area);
    text(renderer, white, {area.x + 8, area.y + 12}, 2,
         "Level " + std::to_string(game.value({"towers.level", tower})) + "\nNext " +
             std::to_string(game.value({"towers.upgradePrice", tower})));
  }
}
} // namespace

void draw(SDL_Renderer *renderer, Game &game) {
  const auto number = [&](const char *path) { return std::to_string(game.value(path)); };
  use(renderer, grass);
  SDL_RenderClear(renderer);
  text(renderer, yellow, {20, 26}, 5, "Gold " + std::to_string(game.gold_label()));
  text(renderer, white, {340, 26}, 5,
       "Lives " + number("lives") + "   Wave " + number("wave") + "/" + number("lastWave"));
  draw_creeps(renderer, game);
  draw_towers(renderer, game);
  text(renderer, yellow, {20, road.y + 36}, 6, game.ending());

  const std::string reason = game.why_not("buyTower");
  box(renderer, reason.empty() ? green : grey, buy_button);
  text(renderer, white, {buy_button.x + 16, buy_button.y + 14}, 3, "Buy tower: " + number("towerPrice"));
  text(renderer, red, {buy_button.x + buy_button.w + 16, buy_button.y + 14}, 3, reason);
  text(renderer, white, {20, 384}, 2,
       "Click a tower to upgrade it, right-click to sell.   S save   L load   R restart");
  text(renderer, yellow, {20, 416}, 2, game.message());
}

void click(Game &game, SDL_Point at, bool is_right_button) {
  if (SDL_PointInRect(&at, &buy_button)) return game.press("buyTower");
  for (const auto &[tower, place] : game.towers()) {
    const SDL_Rect area = plot(place);
    if (SDL_PointInRect(&at, &area))
      return game.press({is_right_button ? "towers.sell" : "towers.upgrade", tower});
  }
}
