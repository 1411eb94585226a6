#include "font.hpp"

#include <cctype>

namespace {
constexpr std::string_view characters =
    " !\"#$%&'()*+,-./0123456789:;<=>?@ABCDEFGHIJKLMNOPQRSTUVWXYZ[\\]^_`{|}~";

// For each character, five rows of three dots: a row is an octal digit.
constexpr unsigned shapes[characters.size()] = {
    000000, 022202, 055000, 057575, 036736, 051245, 025253, 022000, 012221, 042224, 005250, 002720,
    000024, 000700, 000002, 011244, 075557, 026227, 071747, 071317, 055711, 074717, 074757, 071122,
    075757, 075717, 002020, 002024, 012421, 007070, 042124, 061202, 025743, 025755, 065656, 034443,
    065556, 074647, 074644, 034553, 055755, 072227, 011152, 055655, 044447, 057755, 065555, 025552,
    065644, 025573, 065655, 034216, 072222, 055557, 055552, 055775, 055255, 055222, 071247, 064446,
    044211, 031113, 025000, 000007, 022000, 032623, 022222, 062326, 003600};
} // namespace

void draw_text(SDL_Renderer *renderer, SDL_Point at, int dot, std::string_view text) {
  const int left = at.x;
  for (const char character : text) {
    if (character == '\n') {
      at = {left, at.y + 7 * dot};
      continue;
    }
    const auto index =
        characters.find(static_cast<char>(std::toupper(static_cast<unsigned char>(character))));
    const unsigned shape = shapes[index < characters.size() ? index : characters.find('?')];
    for (int bit = 0; bit < 15; bit++) {
      const SDL_Rect square{at.x + bit % 3 * dot, at.y + bit / 3 * dot, dot, dot};
      if (shape >> (14 - bit) & 1U) SDL_RenderFillRect(renderer, &square);
    }
    at.x += 4 * dot;
  }
}
