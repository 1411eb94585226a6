// A tiny font, so that the sample needs nothing but SDL.
#pragma once

#include <string_view>

#include <SDL.h>

// Draws in the renderer's colour. A character is 4 dots wide, and a line 7 high.
void draw_text(SDL_Renderer *renderer, SDL_Point at, int dot, std::string_view text);
