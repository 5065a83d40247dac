#include "terminal.hpp"

#define NCURSES_NOMACROS
#include <algorithm>
#include <array>
#include <clocale>
#include <stdexcept>

#include <curses.h>
#include <langinfo.h>

#include <orrery/protocol/printable.hpp>

namespace orrery::viewer {
namespace {

// By Glyph.
constexpr std::array unicode_glyphs{" ", "·", "■", "●", "▲"};
constexpr std::array ascii_glyphs{" ", ".", "#", "o", "A"};

// The nearest of the terminal's colours: the 6 x 6 x 6 cube of xterm's 256, or the basic 8.
int palette_index(const Mark& mark) {
  if (COLORS >= 256) {
    const auto level = [](int channel) {
      return channel < 48 ? 0 : std::max(1, (channel - 35) / 40);
    };
    return 16 + (36 * level(mark.red)) + (6 * level(mark.green)) + level(mark.blue);
  }
  const int half = std::max({mark.red, mark.green, mark.blue}) / 2;
  return (mark.red >= half ? COLOR_RED : 0) | (mark.green >= half ? COLOR_GREEN : 0) |
         (mark.blue >= half ? COLOR_BLUE : 0);
}

void draw_bar(WINDOW* window, int row, const std::string& text) {
  wattr_set(window, A_REVERSE, 0, nullptr);
  mvwhline(window, row, 0, ' ' | A_REVERSE, COLS);
  mvwaddnstr(window, row, 0, protocol::printable(text).c_str(), COLS);
}

}  // namespace

struct Terminal::Screen {
  SCREEN* handle = nullptr;
  WINDOW* window = nullptr;
};

Terminal::Terminal() : screen_(std::make_unique<Screen>()) {
  std::setlocale(LC_CTYPE, "");
  unicode_ = std::string_view(nl_langinfo(CODESET)) == "UTF-8";
  screen_->handle = newterm(nullptr, stdout, stdin);
  if (screen_->handle == nullptr) {
    throw std::runtime_error("cannot use this terminal: set TERM, for example to xterm-256color");
  }
  WINDOW* window = screen_->window = stdscr;
  cbreak();
  noecho();
  curs_set(0);
  keypad(window, true);
  nodelay(window, true);
  if (has_colors()) {
    start_color();
    use_default_colors();
    // Pair 0 is fixed, so colour c is pair c + 1.
    for (int colour = 0; colour < std::min({COLORS, COLOR_PAIRS - 1, 256}); ++colour) {
      init_extended_pair(colour + 1, colour, -1);
    }
  }
}

Terminal::~Terminal() {
  endwin();
  delscreen(screen_->handle);
}

GridSize Terminal::map_size() const {
  return {getmaxx(screen_->window), std::max(getmaxy(screen_->window) - 2, 0)};
}

std::optional<Key> Terminal::next_key() const {
  // clang-format off
  switch (wgetch(screen_->window)) {
    case ERR: return std::nullopt;
    case KEY_LEFT: case 'h': return Key::left;
    case KEY_RIGHT: case 'l': return Key::right;
    case KEY_UP: case 'k': return Key::up;
    case KEY_DOWN: case 'j': return Key::down;
    case '+': case '=': return Key::zoom_in;
    case '-': case '_': return Key::zoom_out;
    case 'f': return Key::fit;
    case 'q': return Key::quit;
    default: return Key::other;
  }
  // clang-format on
}

void Terminal::show(const std::string& header, std::span<const Mark> marks,
                    const std::string& footer) const {
  WINDOW* window = screen_->window;
  const auto& glyphs = unicode_ ? unicode_glyphs : ascii_glyphs;
  const int columns = map_size().columns;
  werase(window);
  for (int cell = 0; const Mark& mark : marks) {
    if (mark.glyph != Glyph::none) {
      wattr_set(window, A_NORMAL, static_cast<short>(has_colors() ? palette_index(mark) + 1 : 0),
                nullptr);
      mvwaddstr(window, 1 + (cell / columns), cell % columns,
                glyphs[static_cast<std::size_t>(mark.glyph)]);
    }
    ++cell;
  }
  draw_bar(window, 0, header);
  draw_bar(window, LINES - 1, footer);
  wrefresh(window);
}

}  // namespace orrery::viewer
