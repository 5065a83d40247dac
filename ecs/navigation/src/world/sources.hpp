// Reads from the world what its ground is made from.
#pragma once

#include <orrery/ecs/detail/selection.hpp>
#include <orrery/navigation/agent.hpp>

#include "grid/grid_builder.hpp"
#include "mesh/mesh_builder.hpp"
#include "world/fault_log.hpp"

namespace orrery::navigation::detail {

/// Null if the entity there lacks the component.
template <class T>
T* value_at(core::Location where, core::ComponentId component) {
  T* array = reinterpret_cast<T*>(where.chunk->array_of(component));
  return array != nullptr ? array + where.row : nullptr;
}

/// Whether the world has physics' components.
bool has_physics(const World& world);

class Sources {
 public:
  struct Mesh {
    Entity entity;
    NavMesh settings;
    Vec3 centre;
    const BakedMeshes* ahead;
  };

  explicit Sources(World& world);

  /// A digest that differs whenever the sources may. It takes a look at each obstacle and link, and
  /// is not the same from one run to the next.
  std::uint64_t look();
  /// Fills the lists below, without what is at fault.
  void read(FaultLog& faults);

  /// Only if there is a mesh, and the world has physics.
  std::optional<physics::CollisionWorld> colliders;
  std::optional<GridLayout> grid;
  /// In the order of their radii. There are none beside a grid.
  std::vector<Mesh> meshes;
  std::vector<Footprint> obstacles;
  std::vector<PlacedLink> links;
  std::vector<physics::detail::LevelPiece> pieces;

 private:
  template <class T>
  class Holders {
   public:
    explicit Holders(core::Storage& storage)
        : component_(storage.registry().id_of(component_type<T>)),
          selection_(storage, core::make_filter<With<T>>(storage.registry())) {}

    /// Calls `visit(entity, value, where)`.
    template <class Visit>
    void each(const Visit& visit) {
      selection_.each_run([&](const core::Rows& rows) {
        for (core::Location where{rows.chunk, rows.begin}; where.row < rows.end; ++where.row) {
          visit(rows.chunk->entities[where.row], *value_at<const T>(where, component_), where);
        }
      });
    }

   private:
    core::ComponentId component_;
    core::Selection selection_;
  };

  std::uint64_t look_at_level();
  void read_grid(const NavGrid& settings, core::Location where);
  /// Whether the entity, or one that it is a descendant of, moves by itself.
  [[nodiscard]] bool moves(Entity entity) const;
  template <class T>
  const T* asset(const AssetName<T>& name, core::Location where) const;

  World* world_;
  Holders<NavGrid> grids_;
  Holders<NavMesh> meshes_;
  Holders<NavObstacle> obstacles_;
  Holders<NavLink> links_;
  std::uint64_t level_revision_ = 0;
  std::vector<physics::detail::LevelPiece> level_;
  std::uint64_t sum_of_roots_ = 0;
  /// These are looked at each time, because physics does not notice what their ancestors gain.
  std::vector<const physics::detail::LevelPiece*> children_;
};

}  // namespace orrery::navigation::detail
