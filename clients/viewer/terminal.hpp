// The screen and the keyboard. Curses is behind this file alone.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "map.hpp"

namespace orrery::viewer {

// clang-format off
enum class Key : std::uint8_t {
  left, right, up, down, zoom_in, zoom_out, fit, follow,
  click, pick, next, previous, deselect, page_up, page_down,
  play, steer_left, steer_right, steer_up, steer_down, halt,
  quit, other,
};
// clang-format on

struct Press {
  Key key = Key::other;
  /// For a click: where on the map.
  GridCell cell{};
};

struct Picture {
  std::string header;
  GridSize grid;
  std::vector<Mark> marks;
  /// Lines that are shown to the right of the map.
  std::vector<std::string> panel;
  std::string footer;
};

/// It takes the terminal over, and gives it back when it is destroyed.
class Terminal {
 public:
  Terminal();
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal();

  /// The space between the header and the footer, less a panel's if there is to be one.
  [[nodiscard]] GridSize map_size(bool with_panel) const;
  /// It does not wait. A resize counts as a key.
  [[nodiscard]] std::optional<Press> next_press() const;
  void show(const Picture& picture) const;

 private:
  struct Screen;

  std::unique_ptr<Screen> screen_;
  bool unicode_ = false;
};

}  // namespace orrery::viewer
