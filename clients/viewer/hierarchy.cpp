#include "hierarchy.hpp"

#include <utility>
#include <vector>

namespace orrery::viewer {
namespace {

using Point = Hierarchy::Point;

constexpr std::array<Point, 4> identity{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}}};

// `weight` is 1 for a point and 0 for a direction.
Point through(const std::array<Point, 4>& frame, const Point& v, double weight) {
  Point result{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    result[axis] = (frame[0][axis] * v[0]) + (frame[1][axis] * v[1]) + (frame[2][axis] * v[2]) +
                   (frame[3][axis] * weight);
  }
  return result;
}

}  // namespace

Hierarchy::Hierarchy(const client::Replica& replica)
    : parent_(find_field(replica.schema(), "Parent", "entity")) {
  const std::array<std::string_view, 4> names{"x", "y", "z", "w"};
  for (std::size_t axis = 0; axis < names.size(); ++axis) {
    rotation_[axis] = find_field(replica.schema(), "Rotation", names[axis]);
    if (axis < position_.size()) {
      position_[axis] = find_field(replica.schema(), "Position", names[axis]);
      scale_[axis] = find_field(replica.schema(), "Scale", names[axis]);
    }
  }
  replica.each([&](client::EntityView entity) {
    if (const std::uint64_t parent = parent_of(entity); parent != 0) {
      parents_.try_emplace(parent);
    }
  });
  if (!parents_.empty()) {
    replica.each([&](client::EntityView entity) {
      if (const auto found = parents_.find(entity.id()); found != parents_.end()) {
        found->second.entity = entity;
      }
    });
  }
}

std::optional<Point> Hierarchy::place(client::EntityView entity) {
  if (!entity.number(position_[0])) {
    return std::nullopt;
  }
  const std::uint64_t parent = parent_of(entity);
  if (parent == 0) {
    return position_of(entity);
  }
  const std::optional<Frame> frame = world_frame(parent);
  return frame ? std::optional(through(*frame, position_of(entity), 1)) : std::nullopt;
}

std::uint64_t Hierarchy::parent_of(client::EntityView entity) const {
  return parent_ && entity.number(parent_)
             ? static_cast<std::uint64_t>(entity.words(parent_->component)[parent_->field])
             : 0;
}

Point Hierarchy::position_of(client::EntityView entity) const {
  return {entity.number(position_[0]).value_or(0), entity.number(position_[1]).value_or(0),
          entity.number(position_[2]).value_or(0)};
}

Hierarchy::Frame Hierarchy::local_frame(client::EntityView entity) const {
  const double x = entity.number(rotation_[0]).value_or(0);
  const double y = entity.number(rotation_[1]).value_or(0);
  const double z = entity.number(rotation_[2]).value_or(0);
  const double w = entity.number(rotation_[3]).value_or(1);
  Frame frame{{{1 - (2 * (y * y + z * z)), 2 * (x * y + w * z), 2 * (x * z - w * y)},
               {2 * (x * y - w * z), 1 - (2 * (x * x + z * z)), 2 * (y * z + w * x)},
               {2 * (x * z + w * y), 2 * (y * z - w * x), 1 - (2 * (x * x + y * y))},
               position_of(entity)}};
  for (std::size_t axis = 0; axis < scale_.size(); ++axis) {
    for (double& value : frame[axis]) {
      value *= entity.number(scale_[axis]).value_or(1);
    }
  }
  return frame;
}

// Each parent is worked out once, with no recursion. A cycle, which only a broken server can send,
// meets a parent that is visited and has no frame yet, and so its members get none.
std::optional<Hierarchy::Frame> Hierarchy::world_frame(std::uint64_t parent) {
  std::vector<std::pair<Parent*, Frame>> path;
  std::optional<Frame> frame = identity;
  while (parent != 0) {
    Parent& above = parents_.at(parent);
    if (std::exchange(above.visited, true) || !above.entity) {
      frame = above.frame;
      break;
    }
    path.emplace_back(&above, local_frame(*above.entity));
    parent = parent_of(*above.entity);
  }
  for (; frame && !path.empty(); path.pop_back()) {
    const auto& [below, local] = path.back();
    frame = Frame{through(*frame, local[0], 0), through(*frame, local[1], 0),
                  through(*frame, local[2], 0), through(*frame, local[3], 1)};
    below->frame = frame;
  }
  return frame;
}

}  // namespace orrery::viewer
