// The screen and the keyboard. Curses is behind this file alone.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "map.hpp"

namespace orrery::viewer {

enum class Key : std::uint8_t { left, right, up, down, zoom_in, zoom_out, fit, quit, other };

/// It takes the terminal over, and gives it back when it is destroyed.
class Terminal {
 public:
  Terminal();
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal();

  /// The space between the header and the footer.
  [[nodiscard]] GridSize map_size() const;
  /// It does not wait. A resize counts as a key.
  [[nodiscard]] std::optional<Key> next_key() const;
  void show(const std::string& header, std::span<const Mark> marks,
            const std::string& footer) const;

 private:
  struct Screen;

  std::unique_ptr<Screen> screen_;
  bool unicode_ = false;
};

}  // namespace orrery::viewer
