// Where things are on the screen: drawing them, and clicking on them.
#pragma once

#include <string>

#include <SDL.h>

#include "game.hpp"

constexpr int screen_width = 1260, screen_height = 560;

// Gives the words that it has drawn, with `|` after each text.
std::string draw(SDL_Renderer *renderer, Game &game);
void click(Game &game, SDL_Point at, bool is_right_button);
