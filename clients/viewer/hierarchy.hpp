// Works out where entities are in the world. A child's Position is in its parent's frame, and the
// server sends only local transforms.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <unordered_map>

#include <orrery/client/replica.hpp>

namespace orrery::viewer {

/// It is valid until the next snapshot is applied.
class Hierarchy {
 public:
  using Point = std::array<double, 3>;

  explicit Hierarchy(const client::Replica& replica);

  /// Nothing if it has no Position, or an ancestor is not in the replica.
  std::optional<Point> place(client::EntityView entity);

 private:
  using Field = std::optional<protocol::FieldIndex>;
  /// Three axes and the origin.
  using Frame = std::array<Point, 4>;

  struct Parent {
    std::optional<client::EntityView> entity;
    bool visited = false;
    std::optional<Frame> frame;
  };

  [[nodiscard]] std::uint64_t parent_of(client::EntityView entity) const;
  [[nodiscard]] Point position_of(client::EntityView entity) const;
  [[nodiscard]] Frame local_frame(client::EntityView entity) const;
  std::optional<Frame> world_frame(std::uint64_t parent);

  std::array<Field, 3> position_;
  std::array<Field, 4> rotation_;
  std::array<Field, 3> scale_;
  Field parent_;
  /// By id: the entities that others name as their Parent.
  std::unordered_map<std::uint64_t, Parent> parents_;
};

}  // namespace orrery::viewer
