#include "map.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "hierarchy.hpp"

namespace orrery::viewer {
namespace {

using client::EntityView;
using protocol::find_field;
using Field = std::optional<protocol::FieldIndex>;

template <class Visitor>
void each_placed(const client::Replica& replica, Visitor visit) {
  Hierarchy hierarchy(replica);
  replica.each([&](EntityView entity) {
    const auto place = hierarchy.place(entity);
    if (place && std::isfinite((*place)[0]) && std::isfinite((*place)[2])) {
      visit(entity, (*place)[0], (*place)[2]);
    }
  });
}

/// An entity with no Appearance is a grey speck.
class Stylist {
 public:
  explicit Stylist(const protocol::Schema& schema)
      : schema_(&schema),
        shape_(find_field(schema, "Appearance", "shape")),
        size_(find_field(schema, "Appearance", "size")),
        red_(find_field(schema, "Appearance", "colour.r")),
        green_(find_field(schema, "Appearance", "colour.g")),
        blue_(find_field(schema, "Appearance", "colour.b")) {}

  [[nodiscard]] Mark mark(EntityView entity, const Camera& camera) const {
    const double size = entity.number(size_).value_or(0);
    const auto channel = [&](const Field& field) {
      return static_cast<std::uint8_t>(
          std::fmax(0, std::fmin(255, entity.number(field).value_or(160))));
    };
    const bool tiny = size < camera.metres_per_column / 4;
    return {tiny ? Glyph::speck : glyph(entity), channel(red_), channel(green_), channel(blue_),
            size};
  }

 private:
  [[nodiscard]] Glyph glyph(EntityView entity) const {
    if (!shape_ || !entity.has(shape_->component)) {
      return Glyph::speck;
    }
    const protocol::FieldSchema& field = (*schema_)[shape_->component].fields[shape_->field];
    const std::string_view shape = field.name_of(entity.words(shape_->component)[shape_->field]);
    if (shape == "circle") {
      return Glyph::circle;
    }
    return shape == "triangle" ? Glyph::triangle : Glyph::square;
  }

  const protocol::Schema* schema_;
  Field shape_;
  Field size_;
  Field red_;
  Field green_;
  Field blue_;
};

}  // namespace

void Camera::pan(double columns, double rows) {
  x += columns * metres_per_column;
  z += rows * metres_per_column * row_height;
}

void Camera::zoom(double factor) {
  metres_per_column = std::clamp(metres_per_column / factor, 1e-3, 1e9);
}

std::vector<Mark> draw_map(const client::Replica& replica, const Camera& camera, GridSize grid,
                           std::uint64_t selected) {
  const auto columns = static_cast<std::size_t>(grid.columns);
  std::vector<Mark> marks(columns * static_cast<std::size_t>(grid.rows));
  const Stylist stylist(replica.schema());
  each_placed(replica, [&](EntityView entity, double x, double z) {
    const double column = ((x - camera.x) / camera.metres_per_column) + (grid.columns / 2.0);
    const double row =
        ((z - camera.z) / camera.metres_per_column / Camera::row_height) + (grid.rows / 2.0);
    if (column >= 0 && column < grid.columns && row >= 0 && row < grid.rows) {
      Mark& cell =
          marks[(static_cast<std::size_t>(row) * columns) + static_cast<std::size_t>(column)];
      Mark mark = stylist.mark(entity, camera);
      mark.id = entity.id();
      mark.selected = mark.id == selected;
      if (cell.glyph == Glyph::none || mark.selected || (!cell.selected && mark.size > cell.size)) {
        cell = mark;
      }
    }
  });
  return marks;
}

void centre_on(const client::Replica& replica, std::uint64_t id, Camera& camera) {
  const std::optional<EntityView> entity = replica.find(id);
  const auto place = entity ? Hierarchy(replica).place(*entity) : std::nullopt;
  if (place && std::isfinite((*place)[0]) && std::isfinite((*place)[2])) {
    camera.x = (*place)[0];
    camera.z = (*place)[2];
  }
}

Camera fit_everything(const client::Replica& replica, GridSize grid) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  double left = infinity;
  double right = -infinity;
  double top = infinity;
  double bottom = -infinity;
  each_placed(replica, [&](EntityView /*entity*/, double x, double z) {
    left = std::min(left, x);
    right = std::max(right, x);
    top = std::min(top, z);
    bottom = std::max(bottom, z);
  });
  if (left > right) {
    return {};
  }
  constexpr double closest = 0.1;
  const double across = (right - left) / std::max(1, grid.columns - 1);
  const double down = (bottom - top) / Camera::row_height / std::max(1, grid.rows - 1);
  return {(left + right) / 2, (top + bottom) / 2, std::max({across, down, closest})};
}

Camera first_view(const client::Replica& replica, GridSize grid) {
  constexpr int most_steps = 24;
  Camera camera = fit_everything(replica, grid);
  for (int step = 0; step < most_steps; ++step) {
    const std::vector<Mark> marks = draw_map(replica, camera, grid);
    if (std::ranges::count(marks, Glyph::none, &Mark::glyph) * 5 >= std::ssize(marks) * 4) {
      break;
    }
    camera.zoom(1.4);
  }
  return camera;
}

}  // namespace orrery::viewer
