#include "screen.hpp"

#include <algorithm>
#include <string>

#include "font.hpp"
#include "shop_names.hpp"

using namespace shop_names;
using std::to_string;

namespace {
constexpr SDL_Color grass{28, 44, 36, 255}, earth{92, 76, 56, 255}, white{236, 236, 228, 255},
    yellow{244, 200, 72, 255}, red{220, 84, 72, 255}, green{64, 140, 84, 255}, blue{64, 104, 168, 255},
    grey{72, 78, 76, 255}, night{20, 26, 30, 255};
constexpr SDL_Rect road{0, 80, 900, 100}, buy_button{20, 320, 240, 44},
    shop{road.w, 0, screen_width - road.w, screen_height};

SDL_Rect plot(int place) { return {20 + place % 8 * 108, 200 + place / 8 % 2 * 52, 100, 48}; }
SDL_Rect ware_button(int row) { return {shop.x + 16, 80 + row * 52, 160, 44}; }
SDL_Rect most_button(int row) { return {shop.x + 184, ware_button(row).y, 160, 44}; }

struct Canvas {
  SDL_Renderer *renderer;
  std::string words;

  void use(SDL_Color colour) const {
    SDL_SetRenderDrawColor(renderer, colour.r, colour.g, colour.b, colour.a);
  }

  void box(SDL_Color colour, SDL_Rect area) const {
    use(colour);
    SDL_RenderFillRect(renderer, &area);
  }

  void text(SDL_Color colour, SDL_Point at, int dot, const std::string &lines) {
    use(colour);
    draw_text(renderer, at, dot, lines);
    words += lines + '|';
  }

  void button(SDL_Color colour, SDL_Rect area, const std::string &label) {
    box(colour, area);
    text(white, {area.x + 8, area.y + 10}, 2, label);
  }
};

int share_of(int length, std::int64_t part, std::int64_t whole) {
  const double share = whole > 0 ? static_cast<double>(part) / static_cast<double>(whole) : 0;
  return static_cast<int>(length * std::clamp(share, 0.0, 1.0));
}

std::string price_text(const Price &price) {
  const std::int64_t least = price.least.whole, most = price.most.whole;
  if (most == least) return to_string(least);
  return to_string(least) + (most == INT64_MAX ? " or more" : " to " + to_string(most));
}

std::string wait_text(const micromach::Wait &wait, std::uint32_t second) {
  const std::uint64_t seconds = (wait.steps + (wait.found ? second - 1 : 0)) / second;
  const std::string clock =
      to_string(seconds / 60) + (seconds % 60 < 10 ? ":0" : ":") + to_string(seconds % 60);
  return (wait.found ? "Affordable in\n" : "Not within\n") + clock;
}

void draw_creeps(Canvas &canvas, const Game &game) {
  canvas.box(earth, road);
  for (const auto &[creep, lane] : game.creeps()) {
    const int x =
        share_of(road.w - 20, game.value({kCreepsProgress, creep}), game.capacity({kCreepsProgress, creep}));
    const int y = road.y + 12 + lane % 3 * 30;
    const int health =
        share_of(20, game.value({kCreepsHealth, creep}), game.value({kCreepsFullHealth, creep}));
    canvas.box(red, {x, y, 20, 18});
    canvas.box(white, {x, y - 6, health, 3});
  }
}

void draw_towers(Canvas &canvas, Game &game) {
  for (const auto &[tower, place] : game.towers()) {
    canvas.button(game.why_not({kTowersUpgrade, tower}).empty() ? blue : grey, plot(place),
                  "Level " + to_string(game.value({kTowersLevel, tower})) + "\nNext " +
                      to_string(game.value({kTowersUpgradePrice, tower})));
  }
}

void draw_shop(Canvas &canvas, Game &game) {
  canvas.box(night, shop);
  int row = 0;
  for (const Ware &ware : game.wares()) {
    const bool is_affordable = ware.most > 0;
    canvas.button(is_affordable ? green : grey, ware_button(row),
                  ware.name + " x" + to_string(ware.owned) + "\nfor " + price_text(ware.price));
    canvas.button(is_affordable ? blue : night, most_button(row),
                  is_affordable
                      ? "Buy max: " + to_string(ware.most) + "\nfor " + price_text(ware.price_of_most)
                      : wait_text(ware.wait, steps_per_second(game.world())));
    row++;
  }

  std::int64_t income = 0;
  std::string causes;
  for (const auto &[cause, gold] : game.earnings()) {
    income += gold;
    causes += "+" + to_string(gold) + " " + cause + "\n";
  }
  canvas.text(yellow, {shop.x + 16, 28}, 4, "+" + to_string(income) + " a second");
  canvas.text(yellow, {shop.x + 16, ware_button(row).y + 12}, 2, causes);
}
} // namespace

std::string draw(SDL_Renderer *renderer, Game &game) {
  const auto number = [&](micromach::Node node) { return to_string(game.value(node)); };
  Canvas canvas{renderer, {}};
  canvas.box(grass, {0, 0, screen_width, screen_height});
  canvas.text(yellow, {20, 26}, 5, "Gold " + to_string(game.gold_label()));
  canvas.text(white, {340, 26}, 5,
              "Lives " + number(kLives) + "   Wave " + number(kWave) + "/" + number(kLastWave));
  draw_creeps(canvas, game);
  draw_towers(canvas, game);
  draw_shop(canvas, game);
  canvas.text(yellow, {20, road.y + 36}, 6, game.ending());

  const std::string reason = game.why_not(kBuyTower);
  canvas.box(reason.empty() ? green : grey, buy_button);
  canvas.text(white, {buy_button.x + 16, buy_button.y + 14}, 3, "Buy tower: " + number(kTowerPrice));
  canvas.text(red, {buy_button.x + buy_button.w + 16, buy_button.y + 14}, 3, reason);
  canvas.text(white, {20, 384}, 2,
              "Click a tower to upgrade it, right-click to sell.   S save   L load   R restart");
  canvas.text(yellow, {20, 416}, 2, game.message());
  std::replace(canvas.words.begin(), canvas.words.end(), '\n', ' ');
  return canvas.words;
}

void click(Game &game, SDL_Point at, bool is_right_button) {
  const auto is_on = [&](const SDL_Rect &area) { return SDL_PointInRect(&at, &area); };
  if (is_on(buy_button)) return game.press(kBuyTower);
  for (const auto &[tower, place] : game.towers())
    if (is_on(plot(place))) return game.press({is_right_button ? kTowersSell : kTowersUpgrade, tower});
  int row = 0;
  for (const Ware &ware : game.wares()) {
    if (is_on(ware_button(row))) return game.press(ware.button);
    if (is_on(most_button(row))) return game.press(ware.button, ware.most);
    row++;
  }
}
