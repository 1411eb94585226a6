// Where things are on the screen: drawing them, and clicking on them.
#pragma once

#include <SDL.h>

#include "game.hpp"

constexpr int screen_width = 900, screen_height = 560;

void draw(SDL_Renderer *renderer, Game &game);
void click(Game &game, SDL_Point at, bool is_right_button);
