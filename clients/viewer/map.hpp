// A top-down picture of a replica as a grid of character cells, from Position and Appearance.
// X runs to the right and Z runs down, as seen from above with Y up.
#pragma once

#include <cstdint>
#include <vector>

#include <orrery/client/replica.hpp>

namespace orrery::viewer {

struct Camera {
  /// A character is about twice as tall as it is wide.
  static constexpr double row_height = 2;

  double x = 0;
  double z = 0;
  double metres_per_column = 1;

  void pan(double columns, double rows);
  /// A factor above 1 shows less of the world, larger.
  void zoom(double factor);
};

struct GridSize {
  int columns = 0;
  int rows = 0;
};

struct GridCell {
  int column = 0;
  int row = 0;
};

enum class Glyph : std::uint8_t { none, speck, square, circle, triangle };

struct Mark {
  Glyph glyph = Glyph::none;
  std::uint8_t red = 0;
  std::uint8_t green = 0;
  std::uint8_t blue = 0;
  /// In metres. Where entities share a cell, the largest shows.
  double size = 0;
  std::uint64_t id = 0;
  bool selected = false;
};

/// Row by row. The selected entity always wins its cell.
std::vector<Mark> draw_map(const client::Replica& replica, const Camera& camera, GridSize grid,
                           std::uint64_t selected = 0);

/// Moves the camera to the entity, if that has a finite position.
void centre_on(const client::Replica& replica, std::uint64_t id, Camera& camera);

/// Shows every entity that has a finite position.
Camera fit_everything(const client::Replica& replica, GridSize grid);

/// The same, but moved in until the cells are sparse enough to tell entities apart.
Camera first_view(const client::Replica& replica, GridSize grid);

}  // namespace orrery::viewer
