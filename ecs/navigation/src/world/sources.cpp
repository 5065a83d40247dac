#include "world/sources.hpp"

#include <orrery/physics/character.hpp>
#include <orrery/physics/rigid_body.hpp>

#include "ground/digest.hpp"
#include "world/validation.hpp"

namespace orrery::navigation::detail {
namespace {

namespace built_in = core::built_in;

template <class T>
T value_or_default(core::Location where, core::ComponentId component) {
  const T* value = value_at<const T>(where, component);
  return value != nullptr ? *value : T{};
}

LocalToWorld frame_at(core::Location where) {
  if (where.has(built_in::parent)) {
    return value_or_default<LocalToWorld>(where, built_in::local_to_world);
  }
  const auto [x, y, z] = value_or_default<Scale>(where, built_in::scale);
  const Quat turn = value_or_default<Rotation>(where, built_in::rotation);
  const Vec3 a = turn * Vec3{x, 0, 0};
  const Vec3 b = turn * Vec3{0, y, 0};
  const Vec3 c = turn * Vec3{0, 0, z};
  const Vec3 d = value_or_default<Position>(where, built_in::position);
  return {{a.x, a.y, a.z, 0, b.x, b.y, b.z, 0, c.x, c.y, c.z, 0, d.x, d.y, d.z, 1}};
}

/// A quick digest of what `frame_at` reads.
std::uint64_t digest_of_frame(core::Location where) {
  if (where.has(built_in::parent)) {
    return digest(value_or_default<LocalToWorld>(where, built_in::local_to_world));
  }
  return digest(value_or_default<Position>(where, built_in::position)) +
         digest(value_or_default<Rotation>(where, built_in::rotation)) +
         (3 * digest(value_or_default<Scale>(where, built_in::scale)));
}

LocalToWorld checked_frame_at(core::Location where) {
  const LocalToWorld frame = frame_at(where);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    check_point("its Rotation and Scale", frame.column(axis));
  }
  check_point("its Position", frame.position());
  return frame;
}

std::uint64_t digest_of_name(std::string_view name, core::Location where) {
  // The archetype stands for the sub-scene, whose file of that name it is.
  return digest(core::hash_name(name), where.chunk->archetype);
}

}  // namespace

bool has_physics(const World& world) {
  return world.storage().registry().find(component_type<physics::Collider>) != core::no_component;
}

Sources::Sources(World& world)
    : world_(&world),
      grids_(world.storage()),
      meshes_(world.storage()),
      obstacles_(world.storage()),
      links_(world.storage()) {}

std::uint64_t Sources::look() {
  std::uint64_t sum = 0;
  bool has_mesh = false;
  grids_.each([&](Entity /*entity*/, const NavGrid& value, core::Location where) {
    sum += digest(digest_of_name(value.asset.view(), where), value.cell, value.columns, value.rows,
                  digest_of_frame(where));
  });
  meshes_.each([&](Entity entity, const NavMesh& value, core::Location where) {
    has_mesh = true;
    sum += digest(entity, digest_of_name(value.baked.view(), where), value.radius, value.height,
                  value.step_height, value.max_slope, value.cell, value.mask, value.size,
                  digest_of_frame(where));
  });
  obstacles_.each([&](Entity /*entity*/, const NavObstacle& value, core::Location where) {
    sum += digest(std::array{value.size, value.centre}, value.round, digest_of_frame(where));
  });
  links_.each([&](Entity entity, const NavLink& value, core::Location where) {
    sum += digest(entity, std::array{value.from, value.to}, value.two_way, digest_of_frame(where));
  });
  colliders.reset();
  return has_mesh && has_physics(*world_) ? sum + look_at_level() : sum;
}

std::uint64_t Sources::look_at_level() {
  const auto term = [this](const physics::detail::LevelPiece& piece) {
    return moves(piece.entity) ? 0 : digest(piece.entity, piece.layers, piece.fingerprint);
  };
  const std::uint64_t revision = physics::detail::level_revision(colliders.emplace(*world_));
  if (std::exchange(level_revision_, revision) != revision) {
    level_ = physics::detail::level_pieces(*colliders);
    children_.clear();
    sum_of_roots_ = 0;
    for (const physics::detail::LevelPiece& piece : level_) {
      if (piece.has_parent) {
        children_.push_back(&piece);
      } else {
        sum_of_roots_ += term(piece);
      }
    }
  }
  std::uint64_t sum = sum_of_roots_;
  for (const physics::detail::LevelPiece* piece : children_) {
    sum += term(*piece);
  }
  return sum;
}

bool Sources::moves(Entity entity) const {
  const core::Storage& storage = world_->storage();
  while (entity) {
    if (world_->has<Agent>(entity) || world_->has<physics::RigidBody>(entity) ||
        world_->has<physics::Character>(entity)) {
      return true;
    }
    entity = value_or_default<Parent>(storage.entities().locate(entity), built_in::parent).entity;
  }
  return false;
}

template <class T>
const T* Sources::asset(const AssetName<T>& name, core::Location where) const {
  if (name.view().empty()) {
    return nullptr;
  }
  return static_cast<const T*>(world_->extension<core::AssetStore>()
                                   .get(core::asset_kind<T>, name.view())
                                   .value_for(*world_, where.chunk));
}

void Sources::read_grid(const NavGrid& settings, core::Location where) {
  check_grid(settings);
  const GridMap* map = asset(settings.asset, where);
  grid = {checked_frame_at(where).position(), settings.cell,
          map != nullptr ? map->columns : settings.columns,
          map != nullptr ? map->rows : settings.rows, map};
}

void Sources::read(FaultLog& faults) {
  const auto guarded = [&](const auto& take) {
    return [&, take](Entity entity, const auto& value, core::Location where) {
      try {
        take(entity, value, where);
      } catch (const Error& error) {
        faults.note(entity, std::string("it is left out, because ") + error.what());
      }
    };
  };
  grid.reset();
  grids_.each(guarded(
      [&](Entity, const NavGrid& value, core::Location where) { read_grid(value, where); }));

  meshes.clear();
  meshes_.each(guarded([&](Entity entity, const NavMesh& value, core::Location where) {
    if (grid || !colliders) {
      throw Error(grid ? "the world has a NavGrid, which takes the place of meshes"
                       : "a NavMesh is baked from colliders: add the module \"physics\"");
    }
    check_mesh(value);
    meshes.push_back(
        {entity, value, checked_frame_at(where).position(), asset(value.baked, where)});
  }));
  std::ranges::sort(meshes, {},
                    [](const Mesh& mesh) { return std::pair(mesh.settings.radius, mesh.entity); });
  for (; meshes.size() > NavMesh::max_meshes; meshes.pop_back()) {
    faults.note(meshes.back().entity, "it is left out, because a world has at most " +
                                          std::to_string(NavMesh::max_meshes) + " meshes");
  }

  obstacles.clear();
  obstacles_.each(guarded([&](Entity, const NavObstacle& value, core::Location where) {
    check_obstacle(value);
    obstacles.emplace_back(value, checked_frame_at(where));
  }));

  links.clear();
  links_.each(guarded([&](Entity entity, const NavLink& value, core::Location where) {
    const LocalToWorld frame = checked_frame_at(where);
    check_point("NavLink.from", frame.point(value.from));
    check_point("NavLink.to", frame.point(value.to));
    links.push_back({entity, frame.point(value.from), frame.point(value.to), value.two_way});
  }));

  pieces.clear();
  if (!meshes.empty()) {
    std::ranges::copy_if(level_, std::back_inserter(pieces),
                         [&](const auto& piece) { return !moves(piece.entity); });
    std::ranges::sort(pieces, {}, &physics::detail::LevelPiece::fingerprint);
  }
}

}  // namespace orrery::navigation::detail
