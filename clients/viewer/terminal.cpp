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

Key key_of(int code) {
  constexpr int escape = 0x1b;
  // clang-format off
  switch (code) {
    case KEY_LEFT: case 'h': return Key::left;
    case KEY_RIGHT: case 'l': return Key::right;
    case KEY_UP: case 'k': return Key::up;
    case KEY_DOWN: case 'j': return Key::down;
    case '+': case '=': return Key::zoom_in;
    case '-': case '_': return Key::zoom_out;
    case 'f': return Key::fit;
    case 'c': return Key::follow;
    case '\n': case KEY_ENTER: return Key::pick;
    case '\t': return Key::next;
    case KEY_BTAB: return Key::previous;
    case escape: return Key::deselect;
    case KEY_PPAGE: return Key::page_up;
    case KEY_NPAGE: return Key::page_down;
    case 'p': return Key::play;
    case 'a': return Key::steer_left;
    case 'd': return Key::steer_right;
    case 'w': return Key::steer_up;
    case 's': return Key::steer_down;
    case ' ': return Key::halt;
    case 'q': return Key::quit;
    default: return Key::other;
  }
  // clang-format on
}

// The text may be the server's. It is written a character at a time, and stops short of the right
// edge, so that it cannot wrap.
void draw_text(WINDOW* window, int row, int column, const std::string& text) {
  constexpr int widest_character = 2;
  wmove(window, row, column);
  for (const char byte : protocol::printable(text)) {
    const bool starts_character = (static_cast<unsigned char>(byte) & 0xc0U) != 0x80U;
    if (getcury(window) != row || (starts_character && getcurx(window) + widest_character > COLS)) {
      break;
    }
    waddch(window, static_cast<unsigned char>(byte));
  }
}

void draw_panel(WINDOW* window, const Picture& picture, const char* border) {
  for (int row = 0; row < picture.grid.rows; ++row) {
    wattr_set(window, A_NORMAL, 0, nullptr);
    mvwaddstr(window, 1 + row, picture.grid.columns, border);
    if (row < std::ssize(picture.panel)) {
      const std::string& line = picture.panel[static_cast<std::size_t>(row)];
      wattr_set(window, line.starts_with(' ') ? A_NORMAL : A_BOLD, 0, nullptr);
      draw_text(window, 1 + row, picture.grid.columns + 2, line);
    }
  }
}

void draw_bar(WINDOW* window, int row, const std::string& text) {
  wattr_set(window, A_REVERSE, 0, nullptr);
  mvwhline(window, row, 0, ' ' | A_REVERSE, COLS);
  draw_text(window, row, 0, text);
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
  set_escdelay(50);
  mousemask(BUTTON1_PRESSED | BUTTON1_RELEASED, nullptr);
  mouseinterval(0);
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

GridSize Terminal::map_size(bool with_panel) const {
  constexpr int panel_columns = 36;
  const int columns = getmaxx(screen_->window);
  return {columns - (with_panel ? std::min(panel_columns, columns / 2) : 0),
          std::max(getmaxy(screen_->window) - 2, 0)};
}

std::optional<Press> Terminal::next_press() const {
  constexpr int control_l = '\f';
  const int code = wgetch(screen_->window);
  if (code == ERR) {
    return std::nullopt;
  }
  if (MEVENT mouse{};
      code == KEY_MOUSE && getmouse(&mouse) == OK && (mouse.bstate & BUTTON1_RELEASED) != 0) {
    return Press{Key::click, {mouse.x, mouse.y - 1}};
  }
  if (code == control_l) {
    clearok(screen_->window, true);
  }
  return Press{key_of(code)};
}

void Terminal::show(const Picture& picture) const {
  WINDOW* window = screen_->window;
  const auto& glyphs = unicode_ ? unicode_glyphs : ascii_glyphs;
  const int columns = picture.grid.columns;
  werase(window);
  for (int cell = 0; const Mark& mark : picture.marks) {
    if (mark.glyph != Glyph::none) {
      wattr_set(window, mark.selected ? A_REVERSE : A_NORMAL,
                static_cast<short>(has_colors() && !mark.selected ? palette_index(mark) + 1 : 0),
                nullptr);
      mvwaddstr(window, 1 + (cell / columns), cell % columns,
                glyphs[static_cast<std::size_t>(mark.glyph)]);
    }
    ++cell;
  }
  if (!picture.panel.empty()) {
    draw_panel(window, picture, unicode_ ? "│" : "|");
  }
  draw_bar(window, 0, picture.header);
  draw_bar(window, LINES - 1, picture.footer);
  wrefresh(window);
}

}  // namespace orrery::viewer
