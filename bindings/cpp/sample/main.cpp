// A tower defence whose rules are all in a model. Save the model while it runs, and the game changes.
#define SDL_MAIN_HANDLED
#include <iomanip>
#include <iostream>
#include <memory>
#include <sstream>

#include "screen.hpp"
#include "shop_names.hpp"

namespace {
// Gives false when the player quits.
bool handle_input(Game &game) {
  for (SDL_Event event; SDL_PollEvent(&event);) {
    const SDL_Keycode key = event.type == SDL_KEYDOWN ? event.key.keysym.sym : SDLK_UNKNOWN;
    if (event.type == SDL_QUIT || key == SDLK_ESCAPE) return false;
    if (event.type == SDL_MOUSEBUTTONDOWN) {
      click(game, {event.button.x, event.button.y}, event.button.button == SDL_BUTTON_RIGHT);
    }
    if (key == SDLK_s) game.save();
    if (key == SDLK_l) game.load();
    if (key == SDLK_r) game.restart();
  }
  return true;
}

void tick(Game &game) {
  game.follow_model();
  game.step();
}

void play(SDL_Renderer *renderer, Game &game) {
  for (Uint32 stepped = SDL_GetTicks(); handle_input(game); SDL_Delay(10)) {
    const Uint32 now = SDL_GetTicks(), step_milliseconds = 1000 / steps_per_second(game.world());
    if (now - stepped > 1000 + step_milliseconds) stepped = now; // The game was suspended.
    for (; now - stepped >= step_milliseconds; stepped += step_milliseconds) tick(game);
    draw(renderer, game);
    SDL_RenderPresent(renderer);
  }
}

void screenshot(SDL_Renderer *renderer, const std::string &path) {
  const std::unique_ptr<SDL_Surface, void (*)(SDL_Surface *)> picture(
      SDL_CreateRGBSurfaceWithFormat(0, screen_width, screen_height, 24, SDL_PIXELFORMAT_BGR24),
      SDL_FreeSurface);
  if (!picture ||
      SDL_RenderReadPixels(renderer, nullptr, SDL_PIXELFORMAT_BGR24, picture->pixels, picture->pitch) ||
      SDL_SaveBMP(picture.get(), path.c_str())) {
    std::cerr << SDL_GetError() << '\n';
  }
}

// Takes `steps N`, `click X Y`, `right-click X Y`, `key K` and `screenshot FILE` from standard input, and
// answers each with a line that says what is on the screen.
bool play_script(SDL_Renderer *renderer, Game &game) {
  for (std::string line, command, word; std::getline(std::cin, line);) {
    std::istringstream words(line);
    SDL_Event event{};
    words >> command;
    if (int steps = 0; command == "steps" && words >> steps) {
      while (steps-- > 0) tick(game);
    } else if ((command == "click" || command == "right-click") &&
               words >> event.button.x >> event.button.y) {
      event.type = SDL_MOUSEBUTTONDOWN;
      event.button.button = command == "click" ? SDL_BUTTON_LEFT : SDL_BUTTON_RIGHT;
    } else if (command == "key" && words >> word) {
      event.type = SDL_KEYDOWN;
      event.key.keysym.sym = SDL_GetKeyFromName(word.c_str());
    } else if (command == "screenshot" && words >> word) {
      screenshot(renderer, word);
    } else {
      std::cerr << "not a command: " << line << '\n';
      return false;
    }
    if (event.type) SDL_PushEvent(&event);
    if (!handle_input(game)) break;
    const std::string drawn = draw(renderer, game);
    std::cout << "gold=" << game.gold_label() << " towers=" << game.towers().size()
              << " creeps=" << game.creeps().size() << " buy=[" << game.why_not(shop_names::kBuyTower)
              << "] hash=" << std::hex << std::setw(16) << std::setfill('0') << game.world().hash().value()
              << std::dec << " message=[" << game.message().substr(0, game.message().find('\n'))
              << "] words=|" << drawn << std::endl;
  }
  return true;
}

int fail(const std::string &message) {
  std::cerr << message << '\n';
  return EXIT_FAILURE;
}
} // namespace

int main(int argc, char **argv) {
  const bool is_scripted = argc == 3 && std::string_view(argv[2]) == "--script";
  if (argc != 2 && !is_scripted) return fail("usage: tower_defence MODEL [--script]");
  micromach::ModelFiles model(argv[1]);
  const auto program = compile(model);
  if (!program.ok()) return fail(program.error().message);
  auto world = micromach::World::start(program.value());
  if (!world.ok()) return fail(world.error().message);
  Game game(std::move(world).value(), std::move(model), "tower_defence.save");

  SDL_Window *window = nullptr;
  SDL_Renderer *renderer = nullptr;
  if (SDL_Init(SDL_INIT_VIDEO) ||
      SDL_CreateWindowAndRenderer(screen_width, screen_height, 0, &window, &renderer)) {
    return fail(SDL_GetError());
  }
  SDL_SetWindowTitle(window, "micromach: tower defence");
  bool succeeded = true;
  if (is_scripted) {
    succeeded = play_script(renderer, game);
  } else {
    play(renderer, game);
  }
  SDL_DestroyRenderer(renderer);
  SDL_DestroyWindow(window);
  SDL_Quit();
  return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
